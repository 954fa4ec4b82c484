// Connects the step size's widgets and the sentences to the lab.
#include "ui/editors/step_size_control.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QPushButton>
#include <QResizeEvent>
#include <algorithm>
#include <cmath>

#include "ui/editors/step_slider.h"
#include "ui/session/lab.h"
#include "ui/session/lab_tasks.h"
#include "ui/session/sentences.h"
#include "ui/widgets/controls.h"

namespace pinnscope {
namespace {

bool usable(double limit) { return limit > 0 && std::isfinite(limit); }

StepMarks marks_of(const Lab& lab) {
  const std::optional<Geometry>& geometry = lab.scene().geometry;
  if (!geometry || !usable(geometry->limits.gd)) return {};
  StepMarks marks{.binding = geometry->binding};
  const std::vector<Method>& methods = lab.scene().experiment().training.methods;
  const bool like_sgd = std::ranges::any_of(
      methods, [](Method method) { return method == Method::sgd || is_continuous(method); });
  for (const auto& [method, limits] : geometry->method_limits) {
    if (!usable(limits.mean_square) || !usable(limits.typical) ||
        (method == Method::sgd && !like_sgd))
      continue;
    const std::size_t lane = marks.lanes.size();
    const QString name = to_qt(label(method)), about = limits.approximate ? " ≈" : "";
    marks.lanes.push_back({method, limits.mean_square, limits.typical});
    if (limits.mean_square == limits.typical) {
      marks.limits.push_back({name, limits.typical, lane});
    } else {
      marks.limits.push_back(
          {QObject::tr("%1 mean-square").arg(name) + about, limits.mean_square, lane});
      marks.limits.push_back({QObject::tr("%1 typical").arg(name) + about, limits.typical, lane});
    }
  }
  // With room for the lens around every minimizer's limits, the scale's ends stay put.
  for (const auto& [name, sharpness] : geometry->minimizer_sharpness) {
    if (usable(2 / sharpness))
      marks.in_range.insert(marks.in_range.end(), {0.5 / sharpness, 7 / sharpness});
  }
  return marks;
}

}  // namespace

StepSizeControl::StepSizeControl(Lab& lab, LabTasks& tasks, QWidget* parent)
    : QWidget(parent),
      lab_(lab),
      field_(described(new NumberField, tr("Step size"),
                       tr("η, by which each step multiplies the gradient. Type any number, such as "
                          "1.75e-5."))),
      ratio_(described(new NumberField, tr("Step ratio"),
                       tr("The step size as a multiple of GD's limit at the start, 2/λ."))),
      slider_(described(
          new StepSlider, tr("Step size slider"),
          tr("Drag it while the run goes on. Past its limit GD leaves the minimizer. Past the "
             "mean-square limit a method with batches has rare bursts, and past the typical one "
             "most of its runs "
             "leave. "
             "The scale is logarithmic, and stretched around the limits. Click a limit's name, or "
             "press Page Up or Page Down, to go exactly to it."))),
      lock_(described(new QCheckBox(tr("Lock η")), tr("Lock step size"),
                      tr("Keeps the step size when the minimizer changes. Otherwise its ratio to "
                         "GD's limit is kept."))),
      kick_(
          described(new QCheckBox(tr("Kick past a limit")), tr("Kick past a limit"),
                    tr("A run that has converged to rounding sits still even past its limit. With "
                       "this on, dragging past a limit gives it a small, marked kick."))) {
  auto* advise =
      described(new QPushButton(tr("Advise")), tr("Advise"),
                tr("Recommends a step size for the first method, from short pilot runs."));
  auto* options = new QHBoxLayout(options_);
  options->setContentsMargins(0, 0, 0, 0);
  options->addWidget(lock_);
  options->addWidget(kick_);
  options->addWidget(advise);

  auto* row = new QHBoxLayout;
  row->addWidget(new QLabel("<b>" + tr("Step size η") + "</b>"));
  row->addWidget(field_);
  row->addWidget(new QLabel("="));
  row->addWidget(ratio_);
  row->addWidget(new QLabel(tr("× GD's limit")));
  row->addStretch(1);
  row->addWidget(options_);
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins(0, 0, 0, 0);
  column->setSpacing(4);
  column->addLayout(row);
  column->addWidget(slider_);
  setFocusProxy(slider_);

  on_any(lab, {&Lab::settings_changed, &Lab::geometry_changed, &Lab::controls_changed}, this,
         [this] { refresh(); });
  connect(slider_, &StepSlider::moved_to, &lab, &Lab::set_step_size);
  connect(field_, &NumberField::entered, &lab, &Lab::set_step_size);
  connect(ratio_, &NumberField::entered, &lab, [&lab](double ratio) {
    if (lab.scene().geometry) lab.set_step_size(ratio * lab.scene().geometry->limits.gd);
  });
  connect(advise, &QPushButton::clicked, &tasks, &LabTasks::advise);
  for (const QCheckBox* box : {lock_, kick_}) {
    connect(box, &QCheckBox::clicked, this, [this] {
      Controls controls = lab_.controls();
      controls.step_size_locked = lock_->isChecked();
      controls.auto_kick = kick_->isChecked();
      lab_.set_controls(controls);
    });
  }
}

void StepSizeControl::set_theme(const Theme& theme, bool brief) {
  slider_->set_theme(theme);
  options_->setHidden(brief);
}

void StepSizeControl::refresh() {
  const double step_size = lab_.settings().step_size;
  const std::optional<Geometry>& geometry = lab_.scene().geometry;
  const bool limited = geometry && usable(geometry->limits.gd);
  field_->show_value(step_size);
  ratio_->show_value(limited ? step_size / geometry->limits.gd : not_measured);
  ratio_->setEnabled(limited);
  slider_->show_state(slider_->isSliderDown() ? slider_->step_size() : step_size, marks_of(lab_));
  lock_->setChecked(lab_.controls().step_size_locked);
  kick_->setChecked(lab_.controls().auto_kick);
}

SentenceList::SentenceList(Lab& lab, QWidget* parent)
    : QWidget(parent), lab_(lab), label_(new QLabel(this)) {
  describe(*label_, tr("Predictions and outcomes"),
           tr("What the limits predict for each method at this step size, and what its run did."));
  label_->setTextFormat(Qt::RichText);
  label_->setWordWrap(true);
  label_->setAlignment(Qt::AlignLeft | Qt::AlignTop);
  connect(&lab, &Lab::settings_changed, this, &SentenceList::refresh);
  connect(&lab, &Lab::progressed, this, &SentenceList::refresh);
}

void SentenceList::set_theme(const Theme& theme, bool brief) {
  theme_ = theme;
  brief_ = brief;
  lines_ = 0;
  if (lab_.ready()) refresh();
}

void SentenceList::set_withheld(bool withheld) {
  if (std::exchange(withheld_, withheld) != withheld && lab_.ready()) refresh();
}

void SentenceList::refresh() {
  const auto bold = [](const std::string& text, const QColor& colour) {
    return QString("<b style='color:%1'>%2</b>").arg(colour.name(), to_qt(text));
  };
  const std::array tones{theme_.ink, theme_.good, theme_.caution, theme_.bad};
  std::vector<Sentence> all = sentences(lab_.scene(), lab_.settings());
  QString rows;
  QStringList spoken;
  for (Sentence& sentence : all) {
    if (withheld_) sentence = {.method = sentence.method, .prediction = "is for you to predict."};
    QString text = to_qt(sentence.prediction);
    if (sentence.outcome) {
      text += (sentence.provisional ? tr(" So far: ") : tr(" Result: ")) +
              bold(sentence.result, tones.at(static_cast<std::size_t>(tone_of(*sentence.outcome))));
      text += brief_ ? "." : " – " + to_qt(sentence.reason) + '.';
    }
    rows += QString("<tr><td align='right'>%1&nbsp;</td><td>%2</td></tr>")
                .arg(bold(label(sentence.method), theme_.colour(sentence.method)), text);
    spoken << to_qt(sentence.text());
  }
  const QString table = "<table cellspacing='1'>" + rows + "</table>";
  const bool other_lines = std::exchange(lines_, all.size()) != all.size();
  if (table == label_->text() && !other_lines) return;
  label_->setText(table);
  label_->setAccessibleDescription(spoken.join(' '));
  fit_height(other_lines);
}

// A sentence that wraps now and then must not make the plots jump each time.
void SentenceList::fit_height(bool may_shrink) {
  const int needed = label_->heightForWidth(width());
  if (may_shrink || needed > height()) setFixedHeight(std::max(needed, 0));
}

void SentenceList::resizeEvent(QResizeEvent* event) {
  label_->setGeometry(rect());
  if (event->size().width() != event->oldSize().width()) fit_height(true);
}

}  // namespace pinnscope
