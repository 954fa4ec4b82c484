// The Lessons menu, and the answers' way to and from the settings, sessions and files.
#pragma once

#include <string>

class QMenu;
class QString;

namespace pinnscope {

class MainWindow;

void add_lesson_commands(MainWindow& window, QMenu& menu);

// Marks a folder, or adds an answer file to the student's own. False for any other path.
[[nodiscard]] bool open_homework(MainWindow& window, const QString& path);

// For Session::answers: empty if there are none.
[[nodiscard]] std::string answers_text(const MainWindow& window);
// Adds them to the student's own, unless they are another student's. Throws InputError.
void take_answers(MainWindow& window, const std::string& text, const std::string& name);

}  // namespace pinnscope
