// Asks for a file's path, starting in the folder that was last used.
#pragma once

#include <QString>

class QWidget;

#include "core/files/companion_file.h"

namespace pinnscope {

// Empty if the user cancels. `suggestion` is a file name, whose ending is added to one without.
[[nodiscard]] QString ask_to_save(QWidget* parent, const QString& title, const QString& filter,
                                  const QString& suggestion);
[[nodiscard]] QString ask_to_open(QWidget* parent, const QString& title, const QString& filter);

[[nodiscard]] QString working_folder();

// "run.csv and run_plot.py", and why if the second has not got its usual name.
[[nodiscard]] QString both_names(const QString& path, const CompanionFile& companion);

}  // namespace pinnscope
