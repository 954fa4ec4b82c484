// Lays out the live lab.
#include "ui/window/lab_page.h"

#include <QBoxLayout>
#include <QScrollArea>

#include "ui/editors/controls.h"
#include "ui/editors/lab_panels.h"
#include "ui/editors/step_size_control.h"
#include "ui/plots/figure_view.h"
#include "ui/session/lab.h"
#include "ui/session/lab_figure.h"

namespace pinnscope {

LabPage::LabPage(Lab& lab, LabTasks& tasks, std::function<void(const QString&)> choose_problem,
                 std::function<void()> edit_problem)
    : sidebar_(new QScrollArea),
      step_size_(new StepSizeControl(lab, tasks)),
      sentences_(new SentenceList(lab)),
      figure_view_(new FigureView),
      view_bar_(view_bar(lab)) {
  auto* settings = new QWidget;
  auto* sections = new QVBoxLayout(settings);
  sections->setContentsMargins(10, 8, 10, 8);
  sections->setSpacing(4);
  add_section(*sections, tr("Problem"),
              problem_panel(lab, std::move(choose_problem), std::move(edit_problem)));
  add_section(*sections, tr("Start"), start_panel(lab, tasks));
  add_section(*sections, tr("Training"), training_panel(lab));
  add_section(*sections, tr("More settings"), more_settings_panel(lab), true);
  add_section(*sections, tr("Noise floor"), noise_panel(lab), true);
  sections->addStretch();
  settings->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  sidebar_->setWidget(settings);
  sidebar_->setWidgetResizable(true);
  sidebar_->setFrameShape(QFrame::NoFrame);
  sidebar_->setFocusPolicy(Qt::NoFocus);
  sidebar_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);

  auto* stage = new QWidget;
  stage->setBackgroundRole(QPalette::Base);
  stage->setAutoFillBackground(true);
  auto* column = new QVBoxLayout(stage);
  column->setContentsMargins(10, 8, 10, 2);
  column->setSpacing(3);
  column->addWidget(step_size_);
  column->addWidget(sentences_);
  column->addWidget(figure_view_, 1);
  column->addWidget(view_bar_);

  auto* row = new QHBoxLayout(this);
  row->setContentsMargins(0, 0, 0, 0);
  row->setSpacing(0);
  row->addWidget(sidebar_);
  row->addWidget(stage, 1);
  setFocusProxy(step_size_);

  setEnabled(false);
  connect(&lab, &Lab::started, this, [this] {
    if (!isEnabled()) {
      setEnabled(true);
      setFocus();
    }
    figure_view_->reset_zoom();
  });
  connect(&lab, &Lab::progressed, this,
          [this, &lab] { figure_view_->set_figure(lab_figure(lab.scene())); });
}

void LabPage::set_look(const Theme& theme, bool presenting, Parts parts) {
  figure_view_->set_theme(theme);
  step_size_->set_theme(theme, presenting);
  sentences_->set_theme(theme, presenting);
  sidebar_->setFixedWidth(QFontMetrics(theme.font()).horizontalAdvance('0') * 34);
  sidebar_->setVisible(parts.settings);
  step_size_->setVisible(parts.step_size);
  sentences_->setVisible(parts.sentences);
  view_bar_->setVisible(parts.view_bar);
}

}  // namespace pinnscope
