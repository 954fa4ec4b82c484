// Lays out the live lab: a question, three choices, the slider, and the plots that answer it.
#include "ui/window/lab_page.h"

#include <QHBoxLayout>
#include <QScrollArea>
#include <QSettings>
#include <algorithm>

#include "core/lab/plots/lab_figure.h"
#include "core/lab/plots/plot_list.h"
#include "ui/editors/lab_panels.h"
#include "ui/editors/outcome_badges.h"
#include "ui/editors/step_size_control.h"
#include "ui/plots/figure_view.h"
#include "ui/session/lab.h"
#include "ui/widgets/chip.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/flow_layout.h"
#include "ui/window/choice_bar.h"

namespace pinnscope {
namespace {

void remember(const LabView& view) {
  QStringList plots;
  for (const std::string& id : view.plots) plots << to_qt(id);
  QSettings settings;
  settings.setValue("view/plots", plots);
  settings.setValue("view/large", to_qt(view.large));
}

LabView with_remembered_plots(LabView view) {
  view = arranged(std::move(view), arrangements().front());
  const QSettings settings;
  const QStringList plots = settings.value("view/plots").toStringList();
  if (plots.isEmpty()) return view;
  view.plots.clear();
  for (const QString& id : plots) view.plots.push_back(id.toStdString());
  view.large = settings.value("view/large").toString().toStdString();
  return view;
}

QWidget* settings_column(Lab& lab, LabTasks& tasks, std::function<void()> edit_problem) {
  auto* settings = new QWidget;
  auto* sections = new QVBoxLayout(settings);
  sections->setContentsMargins(12, 10, 12, 8);
  sections->setSpacing(4);
  add_section(*sections, QObject::tr("Problem"), problem_panel(lab, std::move(edit_problem)));
  add_section(*sections, QObject::tr("Training"), training_panel(lab));
  add_section(*sections, QObject::tr("Start"), start_panel(lab, tasks));
  add_section(*sections, QObject::tr("Step size"), step_size_panel(lab, tasks));
  add_section(*sections, QObject::tr("More settings"), more_settings_panel(lab), true);
  add_section(*sections, QObject::tr("Noise floor"), noise_panel(lab), true);
  sections->addStretch();
  QSizePolicy policy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  policy.setHeightForWidth(true);
  settings->setSizePolicy(policy);
  return settings;
}

}  // namespace

LabPage::LabPage(Lab& lab, LabTasks& tasks, QWidget* lesson_column, const Requests& requests)
    : lab_(lab),
      lesson_column_(lesson_column),
      sidebar_(new QScrollArea),
      settings_button_(
          described(new Chip(tr("Settings"), Chip::Kind::outlined), tr("Settings"),
                    tr("The methods, the batch size, the start and all the rest (F9)."))),
      step_size_(new StepSizeControl(lab)),
      outcomes_(new OutcomeBadges(lab)),
      figure_view_(new FigureView),
      view_bar_(view_bar(lab, *figure_view_)),
      more_plots_(plot_chooser(lab, *figure_view_)) {
  sidebar_->setWidget(settings_column(lab, tasks, requests.edit_problem));
  sidebar_->setWidgetResizable(true);
  sidebar_->setFrameShape(QFrame::NoFrame);
  sidebar_->setFocusPolicy(Qt::NoFocus);
  sidebar_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  settings_button_->setCheckable(true);
  connect(settings_button_, &Chip::clicked, this, requests.toggle_settings);
  heading_ = make_heading(requests);
  auto* last = new QWidget;
  auto* buttons = new QHBoxLayout(last);
  buttons->setContentsMargins({});
  buttons->addWidget(more_plots_);
  buttons->addWidget(settings_button_);
  more_plots_->setObjectName("Plots left out");
  connect(figure_view_, &FigureView::left_out_changed, this, &LabPage::show_parts,
          Qt::QueuedConnection);
  choices_ = new ChoiceBar(lab, *sidebar_->widget(),
                           problem_list(lab, requests.choose_problem, requests.open_gallery), last);

  auto* stage = new QWidget;
  stage->setBackgroundRole(QPalette::Base);
  stage->setAutoFillBackground(true);
  auto* column = new QVBoxLayout(stage);
  column->setContentsMargins(14, 6, 14, 2);
  column->setSpacing(4);
  for (QWidget* part : std::initializer_list<QWidget*>{heading_, choices_, step_size_, outcomes_})
    column->addWidget(part);
  column->addWidget(figure_view_, 1);
  column->addWidget(view_bar_);

  auto* row = new QHBoxLayout(this);
  row->setContentsMargins({});
  row->setSpacing(0);
  row->addWidget(lesson_column_, 1);
  row->addWidget(stage, 2);
  row->addWidget(sidebar_);

  setFocusProxy(step_size_);
  setEnabled(false);
  connect(&lab, &Lab::started, this, [this] {
    if (isEnabled()) return;
    setEnabled(true);
    setFocus();
  });
  connect_figure();
  lab.set_view(with_remembered_plots({}));
}

QWidget* LabPage::make_heading(const Requests& requests) {
  question_ = new QLabel(tr("How large a step can training take?"));
  question_->setObjectName("Question");
  invitation_ = caption_label({});
  invitation_->setObjectName("Invitation");
  invitation_->setContentsMargins(0, 0, 0, 3);
  first_lesson_ =
      described(new Chip(tr("New here? Start with lesson 1 →"), Chip::Kind::suggested),
                tr("Start with lesson 1"), tr("A few minutes on why there is a limit at all."));
  first_lesson_->setHidden(QSettings().contains("geometry"));
  connect(first_lesson_, &Chip::clicked, this, requests.begin_lessons);

  auto* heading = new QWidget;
  auto* row = new FlowLayout(heading, {14, 0});
  row->addWidget(question_);
  row->addWidget(invitation_);
  row->add_stretch();
  row->addWidget(first_lesson_);
  connect(&lab_, &Lab::view_changed, this, &LabPage::show_invitation);
  return heading;
}

void LabPage::connect_figure() {
  figure_view_->set_least_plot_height(least_plot_height);
  on_any(lab_, {&Lab::progressed}, this, [this] { show_figure(); });
  const auto show_at_once = [this] {
    if (lab_.ready() && !figure_view_->figure().panels.empty()) show_figure();
  };
  connect(&lab_, &Lab::requested, this, show_at_once);
  connect(&lab_, &Lab::failed, this, show_at_once);
  connect(&lab_, &Lab::started, this, &LabPage::suit_plots);
  connect(&outcomes_->all_lanes(), &QAbstractButton::toggled, this, &LabPage::show_parts);
  connect(&lab_, &Lab::started, figure_view_, &FigureView::reset_zoom);
  connect(&lab_, &Lab::view_changed, this, [this] {
    if (!lesson_.shown && !level_ && lab_.scene().view.whole_paths) remember(lab_.scene().view);
  });
  connect(figure_view_, &FigureView::title_clicked, this, [this](const QString& panel) {
    lab_.set_view(with_large_plot(lab_.scene(), panel.toStdString()));
  });
  // The ball stays on its parabola, whose height is the loss.
  const auto start_at = [](const QString& panel, double x, double y) {
    return Offset{x, panel == "profile" ? 0 : y};
  };
  connect(figure_view_, &FigureView::handle_dragged, this,
          [=, this](const QString& panel, double x, double y) {
            lab_.aim_start(start_at(panel, x, y));
          });
  connect(figure_view_, &FigureView::handle_dropped, this,
          [=, this](const QString& panel, double x, double y) {
            lab_.move_start(start_at(panel, x, y));
          });
}

void LabPage::show_figure() { figure_view_->set_figure(lab_.figure()); }

void LabPage::suit_plots() {
  const bool level = has_level_solution(lab_.scene().moment().setup);
  const LabView& view = lab_.scene().view;
  if (lesson_.shown || level == level_ || (level && view.large != "solution")) return;
  level_ = level;
  lab_.set_view(level ? with_profile(view) : with_remembered_plots(view));
}

void LabPage::show_invitation() {
  const LabView& view = lab_.scene().view;
  const bool draggable = lab_.scene().moment().plane && !view.plots.empty() &&
                         (shows(view, "landscape") || shows(view, "profile"));
  invitation_->setText(draggable ? tr("Drag the slider, or the start.")
                                 : tr("Drag the slider to find out."));
}

void LabPage::set_lesson_layout(const LessonLayout& layout) {
  const LessonLayout before = std::exchange(lesson_, layout);
  if (layout != before) show_parts();

  if (!layout.plots.empty()) first_lesson_->hide();
  LabView view = layout.applied_to(lab_.scene().view);
  if (!layout.shown && before.shown) view = with_remembered_plots(std::move(view));
  lab_.set_view(view);
}

void LabPage::show_parts() {
  const bool settings = parts_.settings && !lesson_.shown;
  // One goes before the other comes, or the window would widen to hold both.
  (lesson_.shown ? sidebar_ : lesson_column_)->hide();
  sidebar_->setVisible(settings);
  lesson_column_->setVisible(lesson_.shown);
  settings_button_->setChecked(settings);
  settings_button_->setVisible(!lesson_.shown && !presenting_);
  // On a low screen the plots need the room more than the question does.
  heading_->setVisible(!lesson_.shown && !presenting_ && height() >= (settings ? 620 : 520));

  static const std::vector<std::string> in_front{"problem", "minimizer"};
  choices_->show_controls(lesson_.shown ? lesson_.controls : in_front);
  step_size_->setVisible(parts_.step_size);
  step_size_->set_colours_hidden(lesson_.colours_hidden);
  // A lesson compares the lanes.
  outcomes_->all_lanes().setEnabled(!lesson_.shown);
  step_size_->show_all_lanes(lesson_.shown || outcomes_->all_lanes().isChecked());
  outcomes_->setVisible(parts_.outcomes);
  outcomes_->show_sentence(!settings || height() >= 520);
  outcomes_->set_withheld(lesson_.question_open);
  view_bar_->setVisible(parts_.view_bar && lesson_.plots.empty());
  more_plots_->setVisible(view_bar_->isHidden() && figure_view_->left_out() > 0);
}

void LabPage::resizeEvent(QResizeEvent* /*event*/) { show_parts(); }

void LabPage::set_look(const Theme& theme, bool presenting, Parts parts) {
  figure_view_->set_theme(theme);
  step_size_->set_theme(theme);
  outcomes_->set_theme(theme);
  QFont large = theme.font();
  large.setPixelSize(theme.font_size * 3 / 2);
  large.setBold(true);
  question_->setFont(large);
  const int letter = QFontMetrics(theme.font()).horizontalAdvance('0');
  sidebar_->setFixedWidth(34 * letter);
  lesson_column_->setMinimumWidth(presenting ? 21 * theme.font_size : 290);
  lesson_column_->setMaximumWidth(56 * letter);
  presenting_ = presenting;
  choices_->keep_equation(presenting);
  parts_ = parts;
  show_parts();
}

}  // namespace pinnscope
