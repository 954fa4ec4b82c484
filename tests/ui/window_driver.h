// Works the real window as a user would, for its tests and its benchmark.
#pragma once

#include <QAbstractButton>
#include <QAction>
#include <QApplication>
#include <QComboBox>
#include <QLabel>
#include <QLineEdit>
#include <QMessageBox>
#include <QSettings>
#include <QTabBar>
#include <QTemporaryDir>
#include <random>

#include "core/lab/plots/plot_list.h"
#include "tests/session/lab_support.h"
#include "ui/editors/step_slider.h"
#include "ui/lessons/lesson_player.h"
#include "ui/plots/figure_view.h"
#include "ui/window/file_commands.h"
#include "ui/window/lab_page.h"
#include "ui/window/main_window.h"

namespace pinnscope {

// A window with settings and a working folder of its own.
class WindowDriver {
 public:
  explicit WindowDriver(Experiment experiment) {
    QApplication::setAttribute(Qt::AA_DontUseNativeDialogs);
    QApplication::setOrganizationName("pinnscope-test");
    QSettings::setDefaultFormat(QSettings::IniFormat);
    QSettings::setPath(QSettings::IniFormat, QSettings::UserScope, folder.filePath("settings"));
    QSettings().setValue("folder", folder.path());
    launch(std::move(experiment));
  }

  // Again, it is a new window with the settings that the last one left.
  void launch(Experiment experiment) {
    window = std::make_unique<MainWindow>();
    window->files().open_session({.experiment = std::move(experiment), .source = opening_name});
    window->show();
    window->activateWindow();
    const auto shows_a_run = [this] {
      return window->isActiveWindow() && !figure().panels.empty();
    };
    if (!QTest::qWaitFor(shows_a_run, patience)) throw std::runtime_error("no run came up");
  }

  [[nodiscard]] Lab& lab() const { return window->lab(); }
  [[nodiscard]] const Figure& figure() const { return window->lab_page().figure_view().figure(); }

  template <class Widget>
  [[nodiscard]] Widget& find(const QString& name) const {
    auto* found = window->findChild<Widget*>(name);
    if (found == nullptr) throw std::out_of_range("nothing is called " + name.toStdString());
    return *found;
  }

  // What the message bar says; empty while it is hidden.
  [[nodiscard]] QString message() const {
    const auto& label = find<QLabel>("Message");
    return label.isVisible() ? label.text() : QString();
  }

  void press(Qt::Key key, Qt::KeyboardModifiers modifiers = {}) const {
    QTest::keyClick(window.get(), key, modifiers);
  }

  void click(const QString& button) const { click(find<QAbstractButton>(button)); }

  static void click(QWidget& widget) {
    QTest::mouseClick(&widget, Qt::LeftButton, {}, {8, widget.height() / 2});
  }

  void type(const QString& field, const QString& text) const {
    auto& edit = find<QLineEdit>(field);
    edit.selectAll();
    QTest::keyClicks(&edit, text);
    QTest::keyClick(&edit, Qt::Key_Return);
  }

  static void pick(QComboBox& list, int index) {
    list.setCurrentIndex(index);
    emit list.activated(index);
  }

  void pick(const QString& list, const QString& key) const {
    auto& combo = find<QComboBox>(list);
    pick(combo, combo.findData(key));
  }

  static void drag(QWidget& widget, QPoint from, QPoint to) {
    QTest::mousePress(&widget, Qt::LeftButton, {}, from);
    for (int part = 1; part <= 4; ++part) QTest::mouseMove(&widget, from + (to - from) * part / 4);
    QTest::mouseRelease(&widget, Qt::LeftButton, {}, to);
  }

  void drag_step_size(double step_size, int pixels_off = 0) const {
    auto& slider = find<StepSlider>("Step size slider");
    drag(slider, slider.point_of(slider.step_size()).toPoint(),
         slider.point_of(step_size).toPoint() + QPoint(pixels_off, 0));
  }

  QTemporaryDir folder;
  std::unique_ptr<MainWindow> window;
};

// Clicks, drags, types and restarts at random, on the lab's controls and the lessons'.
class Monkey {
 public:
  Monkey(WindowDriver& driver, unsigned seed) : driver_(driver), random_(seed) {
    QObject::connect(&answerer_, &QTimer::timeout, [this] {
      if (auto* prompt = qobject_cast<QMessageBox*>(QApplication::activeModalWidget())) {
        prompt->button(QMessageBox::Discard)->click();
        driver_.window->activateWindow();
      }
    });
    answerer_.start(20);
  }

  void act() {
    switch (below(9)) {
      case 0:
      case 1:
        drag_on(*any(visible<QAbstractSlider>()));
        break;
      case 2:
        driver_.press(any<Qt::Key>({Qt::Key_Space, Qt::Key_R, Qt::Key_R, Qt::Key_K, Qt::Key_Period,
                                    Qt::Key_Comma, Qt::Key_BracketLeft, Qt::Key_BracketRight,
                                    Qt::Key_F, Qt::Key_Z, Qt::Key_L, Qt::Key_H, Qt::Key_Tab,
                                    Qt::Key_F9, Qt::Key_Escape}));
        break;
      case 3:
        driver_.click(
            any<QString>({"GD", "SGD", "SDE", "Momentum", "Adam", "L-BFGS", "Lock step size",
                          "Kick past a limit", "More settings", "Noise floor", "Dismiss"}));
        break;
      case 4: {
        auto& list = driver_.find<QComboBox>(
            any<QString>({"Minimizer", "Nudge", "Speed", "Shown method", "Precision"}));
        WindowDriver::pick(list, below(list.count()));
        break;
      }
      case 5:
        driver_.type(
            any<QString>({"Step size", "Step ratio", "Batch size", "Runs per method", "Seed",
                          "Steps", "Nudge size", "Injected noise ε", "Target loss"}),
            any<QString>({"1", "2", "3", "0.5", "1e-3", "0", "-1", "nan", "all", "1e300"}));
        break;
      case 6:
        driver_
            .find<QAction>(any<QString>(
                {"Undo", "Undo", "Redo", "Pin", "Unpin", "Take this state as the start"}))
            .trigger();
        driver_.click(
            QString::fromStdString(
                arrangements()[static_cast<std::size_t>(below(std::ssize(arrangements())))].name) +
            " view");
        break;
      case 7:
        driver_.window->show_page(below(3) == 0 ? MainWindow::Page::lab
                                                : MainWindow::Page::lessons);
        if (below(8) == 0) driver_.window->files().open_lesson(any(lessons_));
        if (const auto& lesson = driver_.window->lessons().lesson(); lesson && below(4) == 0) {
          driver_.window->lessons().go_to(
              static_cast<std::size_t>(below(std::ssize(lesson->steps))));
        }
        if (auto& button = driver_.find<QAbstractButton>(
                any<QString>({"Run this step", "Prediction 1", "Prediction 3", "Previous step",
                              "Set up again", "Show a solution", "All lessons"}));
            button.isVisible()) {
          WindowDriver::click(button);
        }
        break;
      default: {
        const FigureView& view = driver_.window->figure_view();
        QWidget* plot = view.panel_widget(QString::fromStdString(any(view.figure().panels).id));
        if (plot != nullptr) drag_on(*plot);
      }
    }
  }

 private:
  int below(qsizetype count) { return static_cast<int>(random_() % static_cast<unsigned>(count)); }

  template <class Item>
  Item any(const std::vector<Item>& items) {
    return items[static_cast<std::size_t>(below(std::ssize(items)))];
  }

  template <class Widget>
  [[nodiscard]] std::vector<Widget*> visible() const {
    std::vector<Widget*> widgets;
    for (Widget* widget : driver_.window->findChildren<Widget*>()) {
      if (widget->isVisible()) widgets.push_back(widget);
    }
    return widgets;
  }

  void drag_on(QWidget& widget) {
    const auto point = [&] {
      return QPoint(below(widget.width() + 1), below(widget.height() + 1));
    };
    const QPoint from = point();
    WindowDriver::drag(widget, from, point());
  }

  WindowDriver& driver_;
  std::mt19937 random_;
  QTimer answerer_;  // of the prompt about unsaved work
  std::vector<Lesson> lessons_ = built_in_lessons();
};

}  // namespace pinnscope
