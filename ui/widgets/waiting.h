// Long work that the user waits for, with its progress and a way out.
#pragma once

#include "core/support/parallel.h"

class QString;
class QWidget;

namespace pinnscope {

// Runs `work` on another thread, behind a modal dialog. Returns false if the user cancelled it, and
// throws InputError if it failed.
[[nodiscard]] bool wait_for(QWidget* parent, const QString& what,
                            const std::function<void(const Progress&)>& work);

}  // namespace pinnscope
