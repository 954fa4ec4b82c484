// There is one of each control, which moves, so none can fall out of step with a copy.
#include "ui/window/choice_bar.h"

#include <QVBoxLayout>
#include <algorithm>

#include "core/lab/equation_text.h"
#include "core/lab/lessons/named_controls.h"
#include "ui/editors/lab_panels.h"
#include "ui/session/lab.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/flow_layout.h"

namespace pinnscope {
namespace {

constexpr QSize gap(16, 4);

QWidget* captioned(const QString& caption, QWidget* control) {
  auto* frame = new QWidget;
  auto* column = new QVBoxLayout(frame);
  column->setContentsMargins({});
  column->setSpacing(1);
  if (!caption.isEmpty()) column->addWidget(caption_label(caption));
  column->addWidget(control);
  return frame;
}

}  // namespace

ChoiceBar::ChoiceBar(Lab& lab, QWidget& settings, QWidget* problems, QWidget* last)
    : settings_(settings),
      problem_(captioned(tr("PDE"), problems)),
      minimizer_(captioned(tr("Minimizer"), minimizer_list(lab))),
      last_(last),
      equation_(new QLabel),
      row_(new FlowLayout(this, gap)) {
  equation_->setTextFormat(Qt::RichText);
  for (QWidget* part : std::initializer_list<QWidget*>{
           problem_, equation_, minimizer_, captioned(tr("Step size η"), step_size_fields(lab))})
    row_->addWidget(part);
  row_->add_stretch();
  row_->addWidget(last);
  connect(&lab, &Lab::started, this, [this, &lab] {
    equation_->setText("<span style='font-family: serif; font-size: x-large'>" +
                       to_qt(equations_text(lab.experiment(), ", &nbsp;")) + "</span>");
    QTimer::singleShot(0, this, &ChoiceBar::fit_equation);
  });
}

// It is left out where it would take another row. The settings always have it.
void ChoiceBar::fit_equation() {
  int needed = equation_->sizeHint().width();
  for (int index = 0; const QLayoutItem* item = row_->itemAt(index); ++index) {
    if (item->widget() != equation_ && !item->isEmpty())
      needed += item->sizeHint().width() + gap.width();
  }
  equation_->setVisible(!problem_->isHidden() && (needed <= width() || keeps_equation_));
}

void ChoiceBar::keep_equation(bool keep) {
  keeps_equation_ = keep;
  fit_equation();
}

void ChoiceBar::resizeEvent(QResizeEvent* /*event*/) { fit_equation(); }

void ChoiceBar::show_controls(std::span<const std::string> names) {
  if (std::ranges::equal(names, names_) && !names.empty()) return;
  names_.assign(names.begin(), names.end());
  for (const auto& [control, stand_in, frame] : std::exchange(loans_, {})) {
    const bool hidden = control->isHidden();
    delete stand_in->parentWidget()->layout()->replaceWidget(stand_in, control);
    control->setHidden(hidden);
    delete stand_in;
    delete frame;
  }
  problem_->setVisible(std::ranges::count(names, "problem") > 0);
  minimizer_->setVisible(std::ranges::count(names, "minimizer") > 0);

  row_->removeWidget(last_);
  for (const auto& [name, widget, caption] : named_controls()) {
    auto* control = settings_.findChild<QWidget*>(QString::fromUtf8(widget));
    if (control == nullptr || std::ranges::count(names, name) == 0) continue;
    auto* stand_in = new QWidget;
    delete control->parentWidget()->layout()->replaceWidget(control, stand_in);
    QWidget* frame = captioned(tr(caption), control);
    if (control->sizePolicy().horizontalPolicy() == QSizePolicy::Expanding &&
        !control->inherits("QLineEdit"))
      frame->setMinimumWidth(24 * fontMetrics().averageCharWidth());
    control->show();
    row_->addWidget(frame);
    loans_.push_back({control, stand_in, frame});
  }
  row_->add_stretch();
  row_->addWidget(last_);
  fit_equation();
}

}  // namespace pinnscope
