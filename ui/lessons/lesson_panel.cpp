// Shows the player's state, and hands it the student's clicks.
#include "ui/lessons/lesson_panel.h"

#include <QBoxLayout>
#include <QButtonGroup>
#include <QPushButton>
#include <QRadioButton>
#include <QScrollArea>
#include <QScrollBar>
#include <QTextDocumentFragment>
#include <QTimer>
#include <QToolButton>
#include <algorithm>

#include "ui/lessons/lesson_player.h"
#include "ui/lessons/lesson_text.h"
#include "ui/lessons/review_text.h"
#include "ui/session/lab.h"
#include "ui/widgets/controls.h"

namespace pinnscope {
namespace {

// A button's own text can neither wrap nor hold a formula, so this stands beside or on it.
class ButtonLabel : public QLabel {
 public:
  explicit ButtonLabel(QAbstractButton& button) : button_(button) {}

 protected:
  void mousePressEvent(QMouseEvent* /*event*/) override { button_.click(); }

 private:
  QAbstractButton& button_;
};

QLabel* rich(QLabel* label, const QString& name = {}) {
  label->setObjectName(name);
  label->setTextFormat(Qt::RichText);
  label->setWordWrap(true);
  label->setAlignment(Qt::AlignLeft | Qt::AlignTop);
  return label;
}

QString spoken(const QString& rich_text) {
  return QTextDocumentFragment::fromHtml(rich_text).toPlainText();
}

QScrollArea* scrolling(QVBoxLayout* column) {
  auto* content = new QWidget;
  content->setLayout(column);
  content->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  column->setContentsMargins(12, 4, 12, 8);
  auto* area = new QScrollArea;
  area->setWidget(content);
  area->setWidgetResizable(true);
  area->setFrameShape(QFrame::NoFrame);
  area->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  return area;
}

QPushButton* button(const QString& text, const QString& name, const QString& explanation) {
  auto* made = described(new QPushButton(text), name, explanation);
  made->setMinimumWidth(40);
  return made;
}

QToolButton* flat_button(const QString& text, const QString& explanation) {
  auto* made = described(new QToolButton, text, explanation);
  made->setText(text);
  return made;
}

}  // namespace

LessonPanel::LessonPanel(Lab& lab, LessonPlayer& player, std::function<void(const Lesson&)> begin,
                         std::function<void()> open_file)
    : player_(player),
      begin_(std::move(begin)),
      built_in_(std::make_shared<const std::vector<Lesson>>(built_in_lessons())) {
  addWidget(make_list(std::move(open_file)));
  addWidget(make_step_page());
  connect(&player, &LessonPlayer::moved, this, &LessonPanel::show_step);
  connect(&player, &LessonPlayer::changed, this, &LessonPanel::show_review);
  on_any(lab, {&Lab::settings_changed, &Lab::geometry_changed, &Lab::playing_changed}, this,
         [this] { show_texts(); });
}

QWidget* LessonPanel::make_list(std::function<void()> open_file) {
  auto* column = new QVBoxLayout;
  column->setSpacing(8);
  QLabel* introduction = rich(new QLabel);
  introduction->setText(
      tr("<h3>Lessons</h3>Each step sets up the lab and asks what will happen. Predict, run, and "
         "see whether the run agrees."));
  column->addSpacing(4);
  column->addWidget(introduction);
  int number = 0;
  for (const Lesson& lesson : *built_in_) {
    QToolButton* start = flat_button(tr("Start"), to_qt(lesson.title));
    describe(*start, tr("Lesson %1").arg(++number), to_qt(lesson.title));
    QLabel* label = rich(new ButtonLabel(*start));
    label->setText(
        QString("<b>%1. %2</b><br>%3")
            .arg(QString::number(number), lesson_line(lesson.title), lesson_line(lesson.summary)));
    label->setCursor(Qt::PointingHandCursor);
    auto* row = new QHBoxLayout;
    row->addWidget(label, 1);
    row->addWidget(start, 0, Qt::AlignTop);
    column->addLayout(row);
    connect(start, &QToolButton::clicked, this, [this, &lesson] { begin_(lesson); });
  }
  QPushButton* own = button(tr("Open a lesson file…"), tr("Open a lesson file"),
                            tr("A lesson is a TOML file, which anyone can write."));
  connect(own, &QPushButton::clicked, this, std::move(open_file));
  column->addStretch();
  column->addWidget(own);
  QScrollArea* area = scrolling(column);
  area->setFocusPolicy(Qt::NoFocus);
  return area;
}

LessonPanel::Choice LessonPanel::make_choice(int index) {
  auto* radio = described(new QRadioButton, tr("Prediction %1").arg(index + 1),
                          tr("Your prediction, which is checked against the run."));
  const Choice choice{new QWidget, radio, rich(new ButtonLabel(*radio))};
  auto* row = new QHBoxLayout(choice.row);
  row->setContentsMargins(4, 0, 0, 0);
  row->setSpacing(6);
  row->addWidget(radio, 0, Qt::AlignTop);
  row->addWidget(choice.label, 1);
  group_->addButton(radio, index);
  return choice;
}

QWidget* LessonPanel::make_step_page() {
  QToolButton* all = flat_button(tr("All lessons"), tr("Leaves this lesson, for the list."));
  QToolButton* again = flat_button(
      tr("Set up again"), tr("Undoes your changes to this step, and asks its question again."));
  heading_ = plain_label();
  heading_->setObjectName("Lesson heading");
  heading_->setForegroundRole(QPalette::PlaceholderText);
  heading_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  heading_->setWordWrap(true);
  text_ = rich(new QLabel, "Lesson text");
  review_ = rich(new QLabel, "Lesson review");
  group_ = new QButtonGroup(this);
  solution_ =
      button(tr("Show a solution"), tr("Show a solution"), tr("Runs one, and explains it."));
  back_ = button(tr("Back"), tr("Previous step"), tr("The step before this one (B)."));
  run_ = button(tr("Run"), tr("Run this step"),
                tr("Runs from the start, with any changes that you have made (Ctrl+R)."));
  next_ = button(tr("Next"), tr("Next step"), tr("The step after this one (N)."));

  auto* column = new QVBoxLayout;
  column->addWidget(heading_);
  column->addWidget(text_);
  for (std::size_t index = 0; index < LessonStep::most_choices; ++index) {
    column->addWidget(choices_.emplace_back(make_choice(static_cast<int>(index))).row);
  }
  column->addWidget(review_);
  column->addWidget(solution_, 0, Qt::AlignLeft);
  column->addStretch();
  scroll_ = scrolling(column);
  scroll_->setAccessibleName(tr("Lesson step"));
  scroll_->setFocusPolicy(Qt::TabFocus);

  auto* top = new QHBoxLayout;
  top->setContentsMargins(12, 8, 12, 0);
  top->addWidget(all);
  top->addStretch();
  top->addWidget(again);
  auto* bottom = new QHBoxLayout;
  bottom->setContentsMargins(12, 0, 12, 6);
  for (QPushButton* one : {back_, run_, next_}) bottom->addWidget(one);
  auto* page = new QWidget;
  auto* frame = new QVBoxLayout(page);
  frame->setContentsMargins(0, 0, 0, 0);
  frame->addLayout(top);
  frame->addWidget(scroll_, 1);
  frame->addLayout(bottom);

  connect(all, &QToolButton::clicked, &player_, &LessonPlayer::close);
  connect(again, &QToolButton::clicked, this, [this] { player_.go_to(player_.position()); });
  connect(group_, &QButtonGroup::idClicked, this,
          [this](int choice) { player_.predict(static_cast<std::size_t>(choice)); });
  connect(solution_, &QPushButton::clicked, &player_, &LessonPlayer::run_solution);
  connect(back_, &QPushButton::clicked, this, &LessonPanel::go_back);
  connect(run_, &QPushButton::clicked, &player_, &LessonPlayer::run);
  connect(next_, &QPushButton::clicked, this, &LessonPanel::go_on);
  // The review's height is known only after the next layout, which is what changes the range.
  connect(scroll_->verticalScrollBar(), &QScrollBar::rangeChanged, this, [this] {
    if (!player_.review()) return;
    QTimer::singleShot(0, this, [this] {
      scroll_->verticalScrollBar()->setValue(player_.review() ? review_->y() : 0);
    });
  });
  return page;
}

void LessonPanel::set_theme(const Theme& theme) {
  theme_ = theme;
  // Prose wants larger type than a plot's labels do.
  QFont font = theme.font();
  font.setPixelSize(std::max(theme.font_size, 14));
  for (QWidget* text : {widget(0), static_cast<QWidget*>(scroll_)}) text->setFont(font);
  show_review();
}

const Lesson* LessonPanel::following_lesson() const {
  const auto present = std::ranges::find(*built_in_, player_.lesson()->name, &Lesson::name);
  return built_in_->end() - present > 1 ? &*std::next(present) : nullptr;
}

void LessonPanel::go_on() {
  if (!player_.lesson()) return;
  if (player_.position() + 1 < player_.lesson()->steps.size()) {
    player_.go_to(player_.position() + 1);
  } else if (const Lesson* following = following_lesson()) {
    begin_(*following);
  } else {
    player_.close();
  }
}

void LessonPanel::go_back() {
  if (player_.lesson() && player_.position() > 0) player_.go_to(player_.position() - 1);
}

void LessonPanel::show_step() {
  const std::optional<Lesson>& lesson = player_.lesson();
  setCurrentIndex(lesson ? 1 : 0);
  if (!lesson) return;
  const std::size_t number = player_.position() + 1;
  heading_->setText(to_qt(lesson->title) +
                    tr(" · step %1 of %2").arg(number).arg(lesson->steps.size()));
  back_->setEnabled(number > 1);
  next_->setText(number < lesson->steps.size()   ? tr("Next")
                 : following_lesson() != nullptr ? tr("Next lesson")
                                                 : tr("Finish"));
  // An exclusive group lets nothing uncheck its button.
  group_->setExclusive(false);
  for (std::size_t index = 0; index < choices_.size(); ++index) {
    choices_[index].button->setChecked(false);
    choices_[index].row->setVisible(index < player_.step().choices.size());
  }
  group_->setExclusive(true);
  show_texts();
  show_review();
  scroll_->verticalScrollBar()->setValue(0);
}

void LessonPanel::show_texts() {
  if (!player_.lesson()) return;
  const LessonStep& step = player_.step();
  QString text = "<p style='margin: 0 0 6px'><big><b>" + lesson_line(step.title) +
                 "</b></big></p>" + lesson_paragraphs(player_.filled_in(step.text));
  if (!step.question.empty()) {
    text += "<p style='margin: 10px 0 0'><b>" + tr("Predict: ") +
            lesson_line(player_.filled_in(step.question)) + "</b></p>";
  }
  text_->setText(text);
  for (std::size_t index = 0; index < step.choices.size(); ++index) {
    const QString choice = lesson_line(player_.filled_in(step.choices[index].text));
    choices_[index].label->setText(choice);
    choices_[index].button->setAccessibleName(spoken(choice));
  }
}

void LessonPanel::show_review() {
  if (!player_.lesson()) return;
  const std::optional<Review>& review = player_.review();
  review_->setText(review ? review_text(player_, theme_) : QString());
  review_->setVisible(review.has_value());
  for (const Choice& choice : choices_) choice.button->setEnabled(!review);
  solution_->setVisible(player_.step().solution && !player_.showing_solution() &&
                        !(review && review->goal == Review::Goal::reached));
  run_->setText(review ? tr("Run again") : tr("Run"));
  // The button to press next stands out.
  const bool done =
      review && (review->goal == Review::Goal::none || review->goal == Review::Goal::reached);
  QFont weight;
  weight.setBold(!done);
  run_->setFont(weight);
  weight.setBold(done);
  next_->setFont(weight);
}

}  // namespace pinnscope
