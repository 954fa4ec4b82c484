// The menus that keep no state, with their keys and their buttons in the toolbar.
#pragma once

class QMenu;
class QToolBar;

namespace pinnscope {

class MainWindow;

void add_edit_commands(MainWindow& window, QMenu& menu);
void add_run_commands(MainWindow& window, QMenu& menu, QToolBar& toolbar);
void add_figure_commands(MainWindow& window, QMenu& menu, QToolBar& toolbar);

void add_help_commands(MainWindow& window, QMenu& menu);

}  // namespace pinnscope
