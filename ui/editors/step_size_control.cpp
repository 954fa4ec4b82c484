// Connects the step size's widgets to the lab.
#include "ui/editors/step_size_control.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QPushButton>
#include <algorithm>
#include <cmath>

#include "core/lab/edits.h"
#include "core/support/number_text.h"
#include "ui/editors/lab_panels.h"
#include "ui/session/lab.h"
#include "ui/session/lab_tasks.h"
#include "ui/widgets/controls.h"

namespace pinnscope {

StepSizeControl::StepSizeControl(Lab& lab, QWidget* parent) : StepSlider(parent), lab_(lab) {
  describe(*this, tr("Step size slider"),
           tr("Drag it while the run goes on. At a minimizer, GD leaves past its limit; past the "
              "mean-square limit a method with batches has rare bursts, and past the typical one "
              "most of its runs leave. Elsewhere a lane has the limit at the step on show, or the "
              "colours of short runs that were tried from there. The scale is logarithmic, and "
              "stretched around a minimizer's limits. Click a limit's name, or press Page Up or "
              "Page Down, to go exactly to it."));
  on_any(lab,
         {&Lab::settings_changed, &Lab::geometry_changed, &Lab::progressed, &Lab::view_changed},
         this, [this] { refresh(); });
  connect(this, &StepSlider::moved_to, &lab,
          [&lab](double size) { lab.set_step_size_in_use(size); });
}

void StepSizeControl::show_all_lanes(bool all) {
  if (std::exchange(all_lanes_, all) != all && lab_.ready()) refresh();
}

void StepSizeControl::refresh() {
  const Scene& scene = lab_.scene();
  const Training& training = scene.experiment().training;
  const Method focus = training.methods[shown_method(training, scene.view)];
  show_state(isSliderDown() ? step_size() : lab_.step_size_in_use(),
             lab_.replacing() ? StepMarks()
                              : marks_of(scene, all_lanes_ ? std::nullopt : std::optional(focus)));
}

QWidget* step_size_fields(Lab& lab) {
  auto* field = described(
      new NumberField, QObject::tr("Step size"),
      QObject::tr(
          "η, by which each step multiplies the gradient. Type any number, such as 1.75e-5."));
  auto* ratio = described(new NumberField, QObject::tr("Step ratio"),
                          QObject::tr("The step size as a multiple of GD's limit, 2/λ."));
  field->set_width_of("0.0000e-0");
  ratio->set_width_of("0.00000");
  auto* fields = new QWidget;
  auto* row = new QHBoxLayout(fields);
  row->setContentsMargins({});
  row->setSpacing(4);
  row->addWidget(field);
  row->addWidget(new QLabel("="));
  row->addWidget(ratio);
  auto* limit_name = new QLabel;
  row->addWidget(limit_name);
  auto* from = new QLabel(QObject::tr("· scheduled from"));
  auto* unscheduled =
      described(new NumberField, QObject::tr("Step size before the schedule"),
                QObject::tr("The step size that the warm-up and the decay are applied to."));
  unscheduled->set_width_of("0.00000");
  row->addWidget(from);
  row->addWidget(unscheduled);

  on_any(lab, {&Lab::settings_changed, &Lab::geometry_changed, &Lab::progressed}, fields,
         [=, &lab] {
           const auto [limit, name] = gd_limit_of(lab.scene());
           const StepRule& rule = lab.settings().rule;
           field->show_value(lab.step_size_in_use());
           ratio->show_value(lab.replacing() ? not_measured : lab.step_size_in_use() / limit);
           ratio->setEnabled(limit > 0);
           limit_name->setText("× " + to_qt(name));
           unscheduled->show_value(lab.settings().step_size);
           for (QWidget* part : std::initializer_list<QWidget*>{from, unscheduled})
             part->setVisible(rule.warmup > 0 || rule.decay != 1 ||
                              rule.schedule == StepSchedule::cosine);
         });
  QObject::connect(field, &NumberField::entered, &lab,
                   [&lab](double size) { lab.set_step_size_in_use(size); });
  QObject::connect(unscheduled, &NumberField::entered, &lab,
                   [&lab](double size) { lab.set_step_size(size); });
  QObject::connect(ratio, &NumberField::entered, &lab, [&lab](double multiple) {
    lab.set_step_size_in_use(multiple * gd_limit_of(lab.scene()).step_size);
  });
  return fields;
}

QWidget* step_size_panel(Lab& lab, LabTasks& tasks) {
  auto* lock = described(new QCheckBox(QObject::tr("Lock η")), QObject::tr("Lock step size"),
                         QObject::tr("Keeps the step size when the minimizer changes. Otherwise "
                                     "its ratio to GD's limit is kept."));
  auto* auto_kick = described(
      new QCheckBox(QObject::tr("Kick past a limit")), QObject::tr("Kick past a limit"),
      QObject::tr("A run that has converged to rounding sits still even past its limit. With "
                  "this on, dragging past a limit gives it a small, marked kick."));
  auto* advise = described(
      new QPushButton(QObject::tr("Advise")), QObject::tr("Advise"),
      QObject::tr("Recommends a step size for the first method, from a race of pilot runs."));
  auto* diagnose = described(
      new QPushButton(QObject::tr("Diagnose")), QObject::tr("Diagnose"),
      QObject::tr("Says why the first method's run is stuck or spiky, and tries what to change."));
  auto* kick = described(
      new QPushButton(QObject::tr("Kick")), QObject::tr("Kick now"),
      QObject::tr(
          "Pushes every run along its sharpest direction, to see whether it comes back (K)."));
  auto* panel = new QWidget;
  auto* grid = new QGridLayout(panel);
  grid->setContentsMargins({});
  grid->addWidget(lock, 0, 0);
  grid->addWidget(auto_kick, 0, 1);
  grid->addWidget(advise, 1, 0);
  grid->addWidget(kick, 1, 1);
  grid->addWidget(diagnose, 2, 0);

  QObject::connect(&lab, &Lab::controls_changed, panel, [=, &lab] {
    lock->setChecked(lab.controls().step_size_locked);
    auto_kick->setChecked(lab.controls().auto_kick);
  });
  for (const QCheckBox* box : {lock, auto_kick}) {
    QObject::connect(box, &QCheckBox::clicked, &lab, [=, &lab] {
      Controls controls = lab.controls();
      controls.step_size_locked = lock->isChecked();
      controls.auto_kick = auto_kick->isChecked();
      lab.set_controls(controls);
    });
  }
  QObject::connect(advise, &QPushButton::clicked, &tasks, [&tasks] { tasks.advise(); });
  QObject::connect(diagnose, &QPushButton::clicked, &tasks, [&tasks] { tasks.diagnose(); });
  QObject::connect(kick, &QPushButton::clicked, &lab, [&lab] { lab.kick(visible_kick); });
  return panel;
}

}  // namespace pinnscope
