// The text inside an exported PNG or SVG from which its figure can be made again.
// Nothing here needs a widget or an application object.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include "core/lab/lab_files.h"

class QByteArray;
class QImage;

namespace pinnscope {

// As open_named, and also a picture that was exported.
[[nodiscard]] Opened open_anything(const std::string& name,
                                   std::span<const std::string> overrides = {});

// From the bytes of a PNG or SVG. Throws InputError, naming `name`, if it is neither, has no
// recipe, or has a damaged or newer one.
[[nodiscard]] std::string read_recipe(std::string_view bytes, const std::string& name);

// An empty recipe adds nothing. Both throw InputError for one over most_recipe_bytes.
void embed_recipe(QImage& png, std::string_view recipe);
void embed_recipe(QByteArray& svg, std::string_view recipe);

}  // namespace pinnscope
