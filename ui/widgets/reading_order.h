// The order in which Tab goes through a window.
#pragma once

#include <QList>

class QWidget;

namespace pinnscope {

// The controls under `root` that can take the focus now, as their layouts list them. Qt's own chain
// follows the order in which they were made, and so misses what is added or moved later.
[[nodiscard]] QList<QWidget*> controls_in_reading_order(QWidget& root);

// Gives the focus to the next or the previous of them, and scrolls it into view.
bool focus_in_reading_order(QWidget& root, bool forwards);

}  // namespace pinnscope
