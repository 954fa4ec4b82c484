// The live lab as one file for a browser, opened at an experiment or a lesson.
#pragma once

#include <filesystem>

#include "core/lab/page_content.h"

namespace pinnscope {

// Throws InputError, which names the command that builds the engine if there is none.
void save_web_page(const PageContent& content, const std::filesystem::path& file);

}  // namespace pinnscope
