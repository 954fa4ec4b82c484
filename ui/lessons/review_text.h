// What the student is told after a run.
#pragma once

#include <QString>

namespace pinnscope {

class LessonPlayer;
struct Theme;

// Rich text. The player has to have a review.
[[nodiscard]] QString review_text(const LessonPlayer& player, const Theme& theme);

}  // namespace pinnscope
