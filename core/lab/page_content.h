// What an exported web page carries besides the engine: one experiment, or one lesson.
#pragma once

#include <variant>
#include "core/lab/lessons/lesson.h"

namespace pinnscope {

using PageContent = std::variant<std::monostate, Session, Lesson>;

// JSON that needs no other file, and has no "<". A page holds the engine that reads it, so only
// that one has to.
[[nodiscard]] std::string encode_page_content(const PageContent& content);
// Empty text has no content. Throws InputError.
[[nodiscard]] PageContent decode_page_content(const std::string& text);

// `site` is the page that ./scripts/web builds. Throws InputError if it is something else.
[[nodiscard]] std::string page_with(std::string site, const PageContent& content);

}  // namespace pinnscope
