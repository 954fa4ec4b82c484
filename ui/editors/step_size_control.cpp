// Connects the step size's widgets to the lab.
#include "ui/editors/step_size_control.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QPushButton>
#include <algorithm>
#include <cmath>
#include <limits>

#include "core/dynamics/method_kind.h"
#include "core/support/number_text.h"
#include "ui/editors/lab_panels.h"
#include "ui/session/edits.h"
#include "ui/session/lab.h"
#include "ui/session/lab_tasks.h"
#include "ui/widgets/controls.h"

namespace pinnscope {
namespace {

bool usable(double limit) { return limit > 0 && std::isfinite(limit); }

using Look = StepMarks::Range::Look;
constexpr double endless = std::numeric_limits<double>::infinity();

void add_lane_at_minimizer(StepMarks& marks, Method method, const MethodLimits& limits) {
  if (!usable(limits.mean_square) || !usable(limits.typical)) return;
  const std::size_t lane = marks.lanes.size();
  const QString name = to_qt(label(method)), about = limits.approximate ? " ≈" : "";
  marks.lanes.push_back(
      {method,
       {},
       {{0, limits.mean_square, Look::good, QObject::tr("stable")},
        {limits.mean_square, limits.typical, Look::caution, QObject::tr("bursts")},
        {limits.typical, endless, Look::bad, QObject::tr("unstable")}}});
  if (limits.mean_square == limits.typical) {
    marks.limits.push_back({name, limits.typical, lane});
  } else {
    marks.limits.push_back(
        {QObject::tr("%1 mean-square").arg(name) + about, limits.mean_square, lane});
    marks.limits.push_back({QObject::tr("%1 typical").arg(name) + about, limits.typical, lane});
  }
}

// Past a limit that moves, training may well go on at the edge of stability.
void add_lane_with_limit(StepMarks& marks, const Lane& lane, bool scheduled) {
  marks.limits.push_back(
      {to_qt(label(lane.method)) + (scheduled ? QObject::tr(", before the schedule") : ""),
       lane.limit, marks.lanes.size()});
  marks.lanes.push_back(
      {lane.method,
       QObject::tr("limit"),
       {{0, lane.limit, Look::good, QObject::tr("stable here")},
        {lane.limit, endless, Look::caution, QObject::tr("oscillates or leaves")}}});
  marks.in_range.insert(marks.in_range.end(), {lane.limit / 30, 3 * lane.limit});
}

void add_tried_lane(StepMarks& marks, const Lane& lane) {
  const std::vector<Fork>& forks = lane.ahead.forks;
  const double best = std::ranges::min(forks, {}, &Fork::loss).step_size,
               half_gap = std::sqrt(forks[1].step_size / forks[0].step_size);
  std::vector<StepMarks::Range> ranges;
  for (const auto& [size, loss, outlook] : forks) {
    StepMarks::Range range{size / half_gap, size * half_gap, Look::good,
                           QObject::tr("lowest loss")};
    if (outlook == Outlook::slow)
      range = {range.from, range.to, Look::plain,
               size < best ? QObject::tr("slower") : QObject::tr("noisier")};
    if (outlook == Outlook::rises)
      range = {range.from, range.to, Look::caution, QObject::tr("loss rises")};
    if (outlook == Outlook::fails) range = {range.from, range.to, Look::bad, QObject::tr("fails")};
    if (!ranges.empty() && ranges.back().word == range.word) {
      ranges.back().to = range.to;
    } else {
      ranges.push_back(range);
    }
  }
  marks.lanes.push_back({lane.method, QObject::tr("tried"), ranges});
  marks.in_range.insert(marks.in_range.end(), {forks.front().step_size, forks.back().step_size});
}

StepMarks marks_of(const Lab& lab) {
  const Scene& scene = lab.scene();
  const std::optional<Geometry>& geometry = scene.geometry;
  StepMarks marks{.binding = geometry && geometry->binding};
  for (const Method method : methods_with_lanes(scene.experiment().training)) {
    const auto lane = std::ranges::find(scene.lanes.value, method, &Lane::method);
    if (marks.binding && kind_of(method).stability != Stability::none) {
      add_lane_at_minimizer(marks, method, geometry->method_limits.at(method));
    } else if (lane == scene.lanes.value.end()) {
      marks.lanes.push_back(
          {method,
           {},
           {{0, endless, Look::plain,
             scene.lanes.moment ? QObject::tr("diverged") : QObject::tr("computing…")}}});
    } else {
      const Moment& then = *scene.lanes.moment;
      const bool tried = !lane->ahead.forks.empty();
      tried ? add_tried_lane(marks, *lane)
            : add_lane_with_limit(marks, *lane,
                                  then.settings.step_size_at(then.step) != then.settings.step_size);
      if (tried || marks.caption.isEmpty()) {
        marks.caption =
            QObject::tr("at step %1").arg(to_qt(count_text(then.step))) +
            (tried ? QObject::tr(", looking %1 steps ahead").arg(lane->ahead.steps) : "");
      }
    }
  }
  if (!marks.binding) return marks;
  // With room for the lens around every minimizer's limits, the scale's ends stay put.
  for (const auto& [name, sharpness] : geometry->minimizer_sharpness) {
    if (usable(2 / sharpness))
      marks.in_range.insert(marks.in_range.end(), {0.5 / sharpness, 7 / sharpness});
  }
  return marks;
}

}  // namespace

StepSizeControl::StepSizeControl(Lab& lab, QWidget* parent) : StepSlider(parent) {
  describe(*this, tr("Step size slider"),
           tr("Drag it while the run goes on. At a minimizer, GD leaves past its limit; past the "
              "mean-square limit a method with batches has rare bursts, and past the typical one "
              "most of its runs leave. Elsewhere a lane has the limit at the step on show, or the "
              "colours "
              "of short runs that were tried from there. Click a limit's name, or press Page Up or "
              "Page Down, to go exactly to it."));
  on_any(lab, {&Lab::settings_changed, &Lab::geometry_changed, &Lab::progressed}, this,
         [this, &lab] {
           show_state(isSliderDown() ? step_size() : lab.settings().step_size, marks_of(lab));
         });
  connect(this, &StepSlider::moved_to, &lab, &Lab::set_step_size);
}

QWidget* step_size_fields(Lab& lab) {
  auto* field = described(
      new NumberField, QObject::tr("Step size"),
      QObject::tr(
          "η, by which each step multiplies the gradient. Type any number, such as 1.75e-5."));
  auto* ratio =
      described(new NumberField, QObject::tr("Step ratio"),
                QObject::tr("The step size as a multiple of GD's limit at the start, 2/λ."));
  field->set_width_of("0.0000e-0");
  ratio->set_width_of("0.0000");
  auto* fields = new QWidget;
  auto* row = new QHBoxLayout(fields);
  row->setContentsMargins({});
  row->setSpacing(4);
  row->addWidget(field);
  row->addWidget(new QLabel("="));
  row->addWidget(ratio);
  row->addWidget(new QLabel(QObject::tr("× GD's limit")));

  on_any(lab, {&Lab::settings_changed, &Lab::geometry_changed}, fields, [=, &lab] {
    const std::optional<Geometry>& geometry = lab.scene().geometry;
    const bool limited = geometry && usable(geometry->limits.gd);
    field->show_value(lab.settings().step_size);
    ratio->show_value(limited ? lab.settings().step_size / geometry->limits.gd : not_measured);
    ratio->setEnabled(limited);
  });
  QObject::connect(field, &NumberField::entered, &lab, &Lab::set_step_size);
  QObject::connect(ratio, &NumberField::entered, &lab, [&lab](double multiple) {
    if (lab.scene().geometry) lab.set_step_size(multiple * lab.scene().geometry->limits.gd);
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
  QObject::connect(advise, &QPushButton::clicked, &tasks, &LabTasks::advise);
  QObject::connect(diagnose, &QPushButton::clicked, &tasks, &LabTasks::diagnose);
  QObject::connect(kick, &QPushButton::clicked, &lab, [&lab] { lab.kick(visible_kick); });
  return panel;
}

}  // namespace pinnscope
