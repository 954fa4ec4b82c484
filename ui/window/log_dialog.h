// Shows the log of a Monitor, which has curves but no experiment that the lab could run.
#pragma once

#include <QDialog>

#include "core/figure/figure.h"
#include "ui/plots/theme.h"

namespace pinnscope {

// It deletes itself when it is closed.
[[nodiscard]] QDialog* log_dialog(Figure log, const Theme& theme, QWidget* parent);

}  // namespace pinnscope
