// The theme, and presentation mode.
#pragma once

#include <QObject>
#include <map>

#include "ui/plots/theme.h"
#include "ui/window/icons.h"

class QAction;
class QMenu;
class QToolBar;

namespace pinnscope {

class MainWindow;

class Appearance : public QObject {
  Q_OBJECT

 public:
  explicit Appearance(MainWindow& window);

  void add_commands(QMenu& menu, QToolBar& toolbar);

  // The action's icon follows the theme from now on.
  void set_icon(QAction& action, Icon icon);

  void set_dark(bool dark);
  void toggle_settings();
  // Full screen, with large text, thick lines and only the chosen controls.
  void set_presenting(bool presenting);
  [[nodiscard]] bool presenting() const { return presenting_; }
  [[nodiscard]] Theme theme() const;

  void apply();
  // Leaves out the toolbar's words where the window is too narrow for them.
  void fit_toolbar();

 signals:
  void changed(const pinnscope::Theme& theme);

 private:
  MainWindow& window_;
  QToolBar* toolbar_ = nullptr;
  std::map<QAction*, Icon> icons_;
  bool dark_;
  bool presenting_ = false;
};

}  // namespace pinnscope
