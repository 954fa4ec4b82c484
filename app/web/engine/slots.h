// What stands in each slot of the page. Their names are the ids in app/web/page/index.html.
#pragma once

#include "app/web/engine/control.h"
#include "app/web/engine/page_lab.h"
#include "core/lab/drawing/styling.h"

namespace pinnscope::web {

using Slots = std::map<std::string, Slot>;

// Those that follow the run from frame to frame.
[[nodiscard]] Slots running_slots(PageLab& lab, const drawing::Styling& styling);
// Those that change only with Changes::controls.
[[nodiscard]] Slots resting_slots(PageLab& lab, const drawing::Styling& styling);

// Parts of the above. `name` is one of control_names().
void add_named_control(Slot& slot, PageLab& lab, const std::string& name);
[[nodiscard]] Slot settings_slot(PageLab& lab);
[[nodiscard]] Slot editor_slot(PageLab& lab);
void add_lesson_slots(Slots& slots, PageLab& lab, const drawing::Styling& styling);

}  // namespace pinnscope::web
