// The View menu, and what it does to the window.
#include "ui/window/appearance.h"

#include <QApplication>
#include <QMenuBar>
#include <QSettings>
#include <QToolBar>
#include <array>

#include <QScreen>
#include "core/lab/plots/plot_list.h"
#include "ui/plots/figure_view.h"
#include "ui/session/lab.h"
#include "ui/window/control_style.h"
#include "ui/window/lab_page.h"
#include "ui/window/main_window.h"
#include "ui/window/message_bar.h"

namespace pinnscope {
namespace {

struct AppearanceChoice {
  const char* key;
  const char* text;
  bool usual;

  [[nodiscard]] bool made() const { return QSettings().value(key, usual).toBool(); }
};

constexpr AppearanceChoice sidebar{"settings_column", "&Settings column", false};
constexpr AppearanceChoice with_toolbar{"presenting/toolbar", "Play, reset and timeline", true};
constexpr AppearanceChoice with_step_size{"presenting/step_size", "Step size", true};
constexpr AppearanceChoice with_sentences{"presenting/sentences", "Predictions and outcomes", true};
constexpr AppearanceChoice with_settings{"presenting/settings", "Settings column", false};
constexpr AppearanceChoice with_view_bar{"presenting/view_bar", "Choice of plots", false};

}  // namespace

Appearance::Appearance(MainWindow& window)
    : QObject(&window), window_(window), dark_(QSettings().value("dark").toBool()) {
  QApplication::setStyle(new ControlStyle);
}

void Appearance::add_commands(QMenu& menu, QToolBar& toolbar) {
  using Page = MainWindow::Page;
  toolbar_ = &toolbar;
  const auto add_choice = [this](QMenu& to, const AppearanceChoice& choice,
                                 const QKeySequence& key) {
    QAction* action =
        window_.add_command(to, tr(choice.text), key, tr("Shows or hides it."), [this, &choice] {
          QSettings().setValue(choice.key, !choice.made());
          apply();
        });
    action->setCheckable(true);
    connect(this, &Appearance::changed, action,
            [action, &choice] { action->setChecked(choice.made()); });
  };

  window_.add_command(menu, tr("Live &lab"), tr("Ctrl+1"), tr("Watch one setting train."),
                      [this] { window_.show_page(Page::lab); });
  window_.add_command(menu, tr("L&essons"), tr("Ctrl+2"),
                      tr("Predict, run and check, step by step."),
                      [this] { window_.show_page(Page::lessons); });
  window_.add_command(menu, tr("S&tudies"), tr("Ctrl+3"), tr("Map out many settings."),
                      [this] { window_.show_page(Page::studies); });
  menu.addSeparator();
  QAction* gallery =
      window_.add_command(menu, tr("G&allery…"), Qt::Key_G,
                          tr("The built-in problems, lessons and studies, with pictures."),
                          [this] { window_.open_gallery(); });
  gallery->setIconText(tr("Gallery"));
  set_icon(*gallery, Icon::gallery);
  toolbar.insertAction(toolbar.actions().at(1), gallery);
  QAction* present = window_.add_command(
      menu, tr("&Present"), Qt::Key_F11,
      tr("Full screen, with large text, thick lines and only the chosen controls. Esc ends it."),
      [this] { set_presenting(!presenting_); });
  set_icon(*present, Icon::present);
  toolbar.addAction(present);
  QMenu* controls = menu.addMenu(tr("&Controls when presenting"));
  for (const AppearanceChoice* choice :
       {&with_toolbar, &with_step_size, &with_sentences, &with_settings, &with_view_bar}) {
    add_choice(*controls, *choice, {});
  }
  QAction* dark = window_.add_command(menu, tr("&Dark theme"), Qt::Key_D, tr("Light or dark."),
                                      [this] { set_dark(!dark_); });
  dark->setCheckable(true);
  connect(this, &Appearance::changed, dark, [this, dark] { dark->setChecked(dark_); });
  add_choice(menu, sidebar, Qt::Key_F9);
  menu.addSeparator();

  window_.add_lab_command(
      menu, tr("Make this plot the lar&ge one"), Qt::Key_L, tr("The plot that was last clicked."),
      [this] {
        window_.lab().set_view(with_large_plot(
            window_.lab().scene(), window_.figure_view().current_panel().toStdString()));
      });
  window_.add_lab_command(
      menu, tr("&Hide this plot"), Qt::Key_H, tr("The plot that was last clicked."), [this] {
        window_.lab().set_view(with_plot(
            window_.lab().scene(), window_.figure_view().current_panel().toStdString(), false));
      });
  window_.add_command(menu, tr("&Fill the window with this plot"), Qt::Key_F,
                      tr("The plot that was last clicked, or all of them again."), [this] {
                        FigureView& view = window_.figure_view();
                        view.fill_with(view.filling_panel().isEmpty() ? view.current_panel() : "");
                      });
  window_.add_command(menu, tr("Reset &zoom"), Qt::Key_Z, tr("Shows all of the data again."),
                      [this] { window_.figure_view().reset_zoom(); });
  window_.add_command(menu, tr("&Back to the whole view"), Qt::Key_Escape,
                      tr("Shows all plots again, or else ends presenting."), [this] {
                        FigureView& view = window_.figure_view();
                        view.filling_panel().isEmpty() ? set_presenting(false) : view.fill_with("");
                      });
}

void Appearance::set_icon(QAction& action, Icon icon) {
  const auto known = icons_.find(&action);
  if (known != icons_.end() && known->second == icon) return;
  icons_[&action] = icon;
  action.setIcon(drawn_icon(icon, theme().ink));
}

void Appearance::set_dark(bool dark) {
  dark_ = dark;
  QSettings().setValue("dark", dark);
  apply();
}

void Appearance::toggle_settings() {
  QSettings().setValue(sidebar.key, !sidebar.made());
  apply();
}

void Appearance::fit_toolbar() {
  toolbar_->setToolButtonStyle(presenting_ || window_.width() < 1180
                                   ? Qt::ToolButtonIconOnly
                                   : Qt::ToolButtonTextBesideIcon);
}

void Appearance::set_presenting(bool presenting) {
  if (std::exchange(presenting_, presenting) == presenting) return;
  window_.setWindowState(window_.windowState().setFlag(Qt::WindowFullScreen, presenting));
  apply();
}

Theme Appearance::theme() const {
  const Theme theme = dark_ ? Theme::dark() : Theme::light();
  return presenting_ ? theme.presenting(window_.screen()->size().height()) : theme;
}

void Appearance::apply() {
  const Theme look = theme();
  QApplication::setPalette(look.palette());
  QApplication::setFont(look.font());
  for (const auto& [action, icon] : icons_) action->setIcon(drawn_icon(icon, look.ink));

  const auto shown = [this](const AppearanceChoice& choice) {
    return !presenting_ || choice.made();
  };
  window_.menuBar()->setVisible(!presenting_);

  toolbar_->setVisible(shown(with_toolbar));
  const int icon_side = look.font_size / 3 * 4;
  toolbar_->setIconSize({icon_side, icon_side});
  fit_toolbar();
  window_.messages().set_theme(look);
  window_.lab_page().set_look(look, presenting_,
                              {.settings = (presenting_ ? with_settings : sidebar).made(),

                               .step_size = shown(with_step_size),
                               .outcomes = shown(with_sentences),
                               .view_bar = shown(with_view_bar)});
  emit changed(look);
}

}  // namespace pinnscope
