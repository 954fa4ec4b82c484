// The controls for what is solved, and from where.
#include <QComboBox>
#include <QFormLayout>
#include <QPushButton>
#include <QSlider>
#include <QWheelEvent>
#include <cmath>

#include "core/experiment/experiment_file.h"
#include "core/lab/edits.h"
#include "core/support/number_text.h"
#include "ui/editors/equation_text.h"
#include "ui/editors/lab_panels.h"
#include "ui/editors/problem_editor_sliders.h"
#include "ui/session/lab.h"
#include "ui/session/lab_tasks.h"
#include "ui/widgets/controls.h"

namespace pinnscope {
namespace {

using Entries = QList<std::pair<QString, QString>>;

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
  QString text = "<big>" + equation_lines(experiment).join("<br>") + "</big>";
  for (const auto& [name, formula] : experiment.problem.exact) {
    const std::string unknown = name.empty() ? experiment.problem.all_unknowns().front() : name;
    text +=
        "<br>" + QObject::tr("exact: ") + equation_text(to_qt(unknown) + " = " + to_qt(formula));
  }
  return text;
}

QString model_summary(const Lab& lab) {
  const Experiment& experiment = lab.scene().experiment();
  QStringList lines;
  if (experiment.kind == ModelKind::pinn) {
    QStringList widths;
    for (const std::int64_t width : experiment.network.hidden) widths << QString::number(width);
    lines << QObject::tr(widths == QStringList{"1"} ? "%1 %2 neuron, %3 parameters."
                                                    : "%1 %2 neurons, %3 parameters.")
                 .arg(
                     widths.join(" + "),
                     to_qt(
                         activation_names[static_cast<std::size_t>(experiment.network.activation)]),
                     to_qt(count_text(experiment.parameter_count())));
  }
  for (const std::string& notice : lab.scene().moment().setup.notices()) lines << to_qt(notice);
  return lines.join(' ');
}

// The slider's notches are even in log(1 + c), and its last is the paper's c = 25.
constexpr int split_notches = 100;
constexpr double greatest_split = 25;

double split_at(int notch) {
  if (notch == split_notches) return greatest_split;
  return std::expm1(std::log1p(greatest_split) * notch / split_notches);
}

int notch_of(double split) {
  return static_cast<int>(
      std::lround(split_notches * std::log1p(split) / std::log1p(greatest_split)));
}

void show_starts(QComboBox& starts, const Lab& lab, const std::optional<Split>& split) {
  const Experiment& experiment = lab.experiment();
  const std::optional<Geometry>& geometry = lab.scene().geometry;
  const auto with_sharpness = [](const QString& name, double sharpness) {
    return QString("%1, sharpness %2").arg(name, to_qt(number_text(sharpness)));
  };
  Entries entries;
  for (const Minimizer& minimizer : experiment.minimizers) {
    const QString name = to_qt(minimizer.name);
    const bool known = geometry && geometry->minimizer_sharpness.contains(minimizer.name);
    entries.emplace_back(
        known ? with_sharpness(name, geometry->minimizer_sharpness.at(minimizer.name)) : name,
        name);
  }
  const Start& start = experiment.training.start;
  const auto add_own = [&](const QString& name, const QString& key, bool current) {
    entries.emplace_back(current && geometry ? with_sharpness(name, geometry->sharpness) : name,
                         key);
  };
  if (!start.parameters.empty()) {
    add_own(split && split->amount > 0 ? QObject::tr("split") : QObject::tr("given weights"), "",
            true);
  }
  add_own(experiment.kind == ModelKind::pinn ? QObject::tr("random") : QObject::tr("all at α"),
          "random", start.random());
  set_entries(starts, entries, start.parameters.empty() ? to_qt(start.name) : "");
}

QComboBox* nudge_list(Lab& lab) {
  auto* list =
      described(narrow_combo(), QObject::tr("Nudge"),
                QObject::tr("Exactly at a minimizer nothing moves, so each run is nudged. "
                            "The paper nudges only idle neurons, which can freeze a run."));
  QObject::connect(list, &QComboBox::activated, &lab, [&lab](int index) {
    if (index >= std::ssize(nudged_names)) return;
    const auto nudged =
        std::array{Nudged::sharpest, Nudged::all, Nudged::idle}.at(static_cast<std::size_t>(index));
    lab.edit([nudged](Experiment& experiment) {
      experiment.training.offset.clear();
      experiment.training.nudged = nudged;
      experiment.training.nudge = nudged == Nudged::sharpest ? visible_nudge : tiny_nudge;
    });
  });
  QObject::connect(&lab, &Lab::settings_changed, list, [&lab, list] {
    const Training& training = lab.experiment().training;
    const auto size = [&](Nudged nudged, double usual) {
      return to_qt(number_text(training.nudged == nudged ? training.nudge : usual));
    };
    Entries entries{
        {QObject::tr("%1, sharpest direction").arg(size(Nudged::sharpest, visible_nudge)),
         "sharpest"},
        {QObject::tr("%1 on every weight").arg(size(Nudged::all, tiny_nudge)), "all"},
        {QObject::tr("%1 on idle neurons").arg(size(Nudged::idle, tiny_nudge)), "idle"}};
    if (!training.offset.empty()) entries.emplace_back(QObject::tr("as dragged"), "");
    set_entries(*list, entries,
                training.offset.empty()
                    ? to_qt(nudged_names[static_cast<std::size_t>(training.nudged)])
                    : "");
  });
  return list;
}

}  // namespace

QWidget* problem_list(Lab& lab, std::function<void(const QString&)> choose,
                      std::function<void()> open_gallery) {
  auto* problems = described(
      new ProblemList(std::move(open_gallery)), QObject::tr("Problem"),
      QObject::tr(
          "The equation that the network is trained to satisfy. A click opens the gallery."));
  Entries built_in;
  for (const std::string& name : built_in_names()) {
    const Source source = built_in_source("experiments", name);
    built_in.emplace_back(to_qt(Document(source).root().text("title").value_or(name)), to_qt(name));
  }
  const auto show = [=, &lab] {
    const std::pair current{to_qt(lab.experiment().title), to_qt(lab.source())};
    Entries entries = built_in;
    const bool listed = entries.contains(current);
    if (!listed)
      entries.emplace_back(current.first.isEmpty() ? QObject::tr("Your problem") : current.first,
                           "");
    set_entries(*problems, entries, listed ? current.second : "");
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
    show_starts(*starts, lab, split_of(lab.experiment()));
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
    summary->setText(model_summary(lab));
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
  QObject::connect(solve, &QPushButton::clicked, &tasks, &LabTasks::solve);

  QObject::connect(&lab, &Lab::settings_changed, panel, [=, &lab] {
    const std::optional<Split> split = split_of(lab.experiment());
    sharpness->setEnabled(split.has_value());
    solve->setEnabled(lab.experiment().kind == ModelKind::pinn);
    const QSignalBlocker quiet(sharpness);
    if (!sharpness->isSliderDown()) sharpness->setValue(split ? notch_of(split->amount) : 0);
  });
  QObject::connect(sharpness, &QSlider::valueChanged, &lab,
                   [&lab](int notch) { lab.set_split(split_at(notch)); });
  QObject::connect(find, &QPushButton::clicked, &tasks, &LabTasks::find_minimizer);
  return panel;
}

}  // namespace pinnscope
