// The controls for what is solved, and from where.
#include <QComboBox>
#include <QFormLayout>
#include <QPushButton>
#include <QSlider>
#include <QWheelEvent>
#include <cmath>

#include "core/experiment/experiment_file.h"
#include "core/lab/edits.h"
#include "core/lab/equation_text.h"
#include "core/support/number_text.h"
#include "ui/editors/lab_panels.h"
#include "ui/editors/problem_editor_sliders.h"
#include "ui/session/lab.h"
#include "ui/session/lab_tasks.h"
#include "ui/widgets/controls.h"

namespace pinnscope {
namespace {

class ProblemList : public QComboBox {
 public:
  explicit ProblemList(std::function<void()> open_gallery)
      : open_gallery_(std::move(open_gallery)) {}
  void showPopup() override { open_gallery_(); }

 protected:
  void wheelEvent(QWheelEvent* event) override { event->ignore(); }

 private:
  std::function<void()> open_gallery_;
};

// Its width changes in jumps, so that its neighbours seldom move.
void fit_to_text(QComboBox& list) {
  const QFontMetrics metrics = list.fontMetrics();
  const int letters =
      metrics.horizontalAdvance(list.currentText()) / metrics.horizontalAdvance('X');
  list.setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);

  list.setMinimumContentsLength(std::clamp((letters + 1) / 3 * 3, 9, 33));
  list.updateGeometry();
}

QString statement(const Experiment& experiment) {
  std::string text = "<big>" + equations_text(experiment, "<br>") + "</big>";
  for (const auto& [name, formula] : experiment.problem.exact) {
    const std::string unknown = name.empty() ? experiment.problem.all_unknowns().front() : name;
    text += "<br>exact: " + equation_text(fmt::format("{} = {}", unknown, formula));
  }
  return to_qt(text);
}

QComboBox* nudge_list(Lab& lab) {
  auto* list =
      described(narrow_combo(), QObject::tr("Nudge"),
                QObject::tr("Exactly at a minimizer nothing moves, so each run is nudged. "
                            "The paper nudges only idle neurons, which can freeze a run."));
  QObject::connect(list, &QComboBox::activated, &lab, [&lab, list] {
    const std::string key = list->currentData().toString().toStdString();
    if (!key.empty())
      lab.edit([&](Experiment& experiment) { choose_nudge(experiment.training, key); });
  });
  QObject::connect(&lab, &Lab::settings_changed, list,
                   [&lab, list] { set_entries(*list, nudge_entries(lab.experiment().training)); });
  return list;
}

}  // namespace

QWidget* problem_list(Lab& lab, std::function<void(const QString&)> choose,
                      std::function<void()> open_gallery) {
  auto* problems = described(
      new ProblemList(std::move(open_gallery)), QObject::tr("Problem"),
      QObject::tr(
          "The equation that the network is trained to satisfy. A click opens the gallery."));
  const auto show = [=, &lab] {
    set_entries(*problems, problem_entries(lab.experiment().title, lab.source()));
    fit_to_text(*problems);
  };
  QObject::connect(&lab, &Lab::settings_changed, problems, show);
  QObject::connect(problems, &QComboBox::activated, &lab, [=, &lab, choose = std::move(choose)] {
    if (const QString name = problems->currentData().toString(); !name.isEmpty()) choose(name);
    if (!lab.preparing()) show();
  });
  return problems;
}

QWidget* minimizer_list(Lab& lab) {
  auto* starts = described(
      narrow_combo(), QObject::tr("Minimizer"),
      QObject::tr("Where training starts. The sharpness λ is the largest eigenvalue of the loss's "
                  "Hessian there, and GD's step limit is 2/λ."));
  on_any(lab, {&Lab::settings_changed, &Lab::geometry_changed}, starts, [starts, &lab] {
    set_entries(*starts, start_entries(lab.experiment(), lab.scene().geometry));
    fit_to_text(*starts);
  });
  QObject::connect(starts, &QComboBox::activated, &lab, [&lab, starts] {
    const std::string name = starts->currentData().toString().toStdString();
    if (!name.empty()) lab.choose_start({.name = name});
  });
  return starts;
}

QWidget* problem_panel(Lab& lab, std::function<void()> edit) {
  auto* panel = new QWidget;
  auto* edit_button =
      described(new QPushButton(QObject::tr("Edit the problem…")), QObject::tr("Edit problem"),
                QObject::tr("Change this equation, or type one of your own."));
  auto* equation = described(new QLabel, QObject::tr("Equation"),
                             QObject::tr("The loss is the mean square of its left side minus its "
                                         "right side, plus the same for the boundary conditions."));
  equation->setTextFormat(Qt::RichText);
  equation->setWordWrap(true);
  equation->setAlignment(Qt::AlignCenter);
  QLabel* summary = plain_label();
  summary->setForegroundRole(QPalette::PlaceholderText);
  auto* constants = new DefineSliders;
  constants->setObjectName("Constants");

  // A form would give the wrapped labels too little height.
  auto* column = new QVBoxLayout(panel);
  column->setContentsMargins({});
  for (QWidget* row : std::initializer_list<QWidget*>{equation, constants, summary, edit_button})
    column->addWidget(row);

  QObject::connect(&lab, &Lab::settings_changed, panel, [=, &lab] {
    equation->setText(statement(lab.experiment()));
    summary->setText(to_qt(model_summary(lab.scene())));
    constants->set_define(lab.experiment().problem.define);
    constants->setHidden(constants->empty());
  });
  QObject::connect(edit_button, &QPushButton::clicked, panel, std::move(edit));
  QObject::connect(constants, &DefineSliders::changed, &lab,
                   [&lab](const QString& name, const QString& value) {
                     lab.set_define(name.toStdString(), value.toStdString());
                   });
  return panel;
}

QWidget* start_panel(Lab& lab, LabTasks& tasks) {
  auto* panel = new QWidget;
  auto* sharpness = described(
      new QSlider(Qt::Horizontal), QObject::tr("Sharpness"),
      QObject::tr(
          "Splits a neuron into three that add up to it. The solution stays the same, while "
          "the minimizer gets sharper and the limits slide down."));
  sharpness->setRange(0, split_notches);
  auto* find = described(
      new QPushButton(QObject::tr("Find a minimizer")), QObject::tr("Find a minimizer"),
      QObject::tr("Descends this very loss with a second-order method, and starts the lab at the "
                  "result, where the step limits hold."));

  QFormLayout* form = tight_form(panel);

  form->addRow(QObject::tr("Sharpen"), sharpness);
  form->addRow(QObject::tr("Nudge"), nudge_list(lab));
  auto* solve = described(new QPushButton(QObject::tr("Solve")), QObject::tr("Solve"),
                          QObject::tr("Solves the PDE to many digits within half a minute. It "
                                      "chooses the scaling, the method and the points itself."));
  form->addRow(find);
  form->addRow(solve);
  QObject::connect(solve, &QPushButton::clicked, &tasks, [&tasks] { tasks.solve(); });

  QObject::connect(&lab, &Lab::settings_changed, panel, [=, &lab] {
    const std::optional<Split> split = split_of(lab.experiment());
    sharpness->setEnabled(split.has_value());
    solve->setEnabled(lab.experiment().kind == ModelKind::pinn);
    const QSignalBlocker quiet(sharpness);
    if (!sharpness->isSliderDown()) sharpness->setValue(split ? split_notch(split->amount) : 0);
  });
  QObject::connect(sharpness, &QSlider::valueChanged, &lab,
                   [&lab](int notch) { lab.set_split(split_at(notch)); });
  QObject::connect(find, &QPushButton::clicked, &tasks, [&tasks] { tasks.find_minimizer(); });
  return panel;
}

}  // namespace pinnscope
