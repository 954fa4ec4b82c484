// The toolbar's icons. They are drawn, since fonts lack some of these signs.
#pragma once

#include <QIcon>
#include <cstdint>

namespace pinnscope {

enum class Icon : std::uint8_t { play, pause, step, reset, gallery, pin, camera, present };

[[nodiscard]] QIcon drawn_icon(Icon icon, const QColor& ink);

}  // namespace pinnscope
