// Lays out the live lab.
#include "ui/window/lab_page.h"

#include <QBoxLayout>
#include <QScrollArea>
#include <algorithm>

#include "ui/editors/lab_panels.h"
#include "ui/editors/step_size_control.h"
#include "ui/plots/figure_view.h"
#include "ui/session/lab.h"
#include "ui/session/lab_figure.h"
#include "ui/widgets/controls.h"

namespace pinnscope {

LabPage::LabPage(Lab& lab, LabTasks& tasks, QWidget* lesson_column,
                 std::function<void(const QString&)> choose_problem,
                 std::function<void()> edit_problem)
    : lab_(lab),
      lesson_column_(lesson_column),
      sidebar_(new QScrollArea),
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
  row->addWidget(lesson_column_, 1);
  row->addWidget(stage, 2);
  setFocusProxy(step_size_);

  setEnabled(false);
  connect(&lab, &Lab::started, this, [this] {
    if (!isEnabled()) {
      setEnabled(true);
      setFocus();
    }
    figure_view_->reset_zoom();
  });
  connect(&lab, &Lab::progressed, this, &LabPage::show_figure);
}

void LabPage::show_figure() {
  Figure figure = lab_figure(lab_.scene());
  std::vector<Panel> chosen;
  for (const std::string& id : lesson_.plots) {
    const auto found = std::ranges::find(figure.panels, id, &Panel::id);
    if (found != figure.panels.end()) chosen.push_back(*found);
  }
  if (!chosen.empty() && chosen.size() == lesson_.plots.size()) {
    figure.columns = chosen.size() == 1 ? 1 : chosen.size() <= 4 ? 2 : 3;
    figure.panels = std::move(chosen);
  }
  figure_view_->set_figure(std::move(figure));
}

void LabPage::set_lesson_layout(const LessonLayout& layout) {
  if (layout == lesson_) return;
  const bool other_plots = std::exchange(lesson_, layout).plots != layout.plots;
  show_parts();
  // A run that is being prepared brings its own figure in a moment.
  if (other_plots && lab_.ready() && !lab_.preparing()) show_figure();
}

void LabPage::show_parts() {
  // One goes before the other comes, or the window would widen to hold both.
  (lesson_.shown ? sidebar_ : lesson_column_)->hide();
  sidebar_->setVisible(parts_.settings && !lesson_.shown);
  lesson_column_->setVisible(lesson_.shown);
  step_size_->setVisible(parts_.step_size);
  sentences_->setVisible(parts_.sentences);
  sentences_->set_withheld(lesson_.question_open);
  view_bar_->setVisible(parts_.view_bar && lesson_.plots.empty());
}

void LabPage::set_look(const Theme& theme, bool presenting, Parts parts) {
  figure_view_->set_theme(theme);
  step_size_->set_theme(theme, presenting);
  sentences_->set_theme(theme, presenting);
  const int letter = QFontMetrics(theme.font()).horizontalAdvance('0');
  sidebar_->setFixedWidth(34 * letter);
  lesson_column_->setMinimumWidth(300);
  lesson_column_->setMaximumWidth(56 * letter);
  parts_ = parts;
  show_parts();
}

}  // namespace pinnscope
