// Shows the player's state, and hands it the student's clicks.
#include "ui/lessons/lesson_panel.h"

#include <QApplication>
#include <QBuffer>
#include <QImageReader>
#include <QPainter>
#include <QPushButton>
#include <QRadioButton>
#include <QScrollBar>
#include <QTimer>
#include <QToolButton>
#include <algorithm>

#include "core/lab/lessons/lesson_text.h"
#include "core/lab/lessons/review_text.h"
#include "ui/lessons/column_parts.h"
#include "ui/lessons/lesson_list.h"
#include "ui/lessons/lesson_player.h"
#include "ui/session/lab.h"
#include "ui/widgets/controls.h"

namespace pinnscope {
namespace {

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

LessonPanel::LessonPanel(Lab& lab, LessonPlayer& player, std::function<void(const Lesson&)> begin)
    : lab_(lab), player_(player), begin_(std::move(begin)), list_(new LessonList(player, begin_)) {
  addWidget(list_);
  addWidget(make_step_page());
  connect(&player, &LessonPlayer::opened, this, [this] { picture_tags_.clear(); });
  connect(&player, &LessonPlayer::moved, this, &LessonPanel::show_step);
  connect(&player, &LessonPlayer::changed, this, &LessonPanel::show_review);
  connect(&player, &LessonPlayer::answers_changed, this, &LessonPanel::show_review);
  on_any(lab, {&Lab::settings_changed, &Lab::geometry_changed, &Lab::playing_changed}, this,
         [this] { show_texts(); });
}

// The buttons form no group, in which Tab would reach only one of them.
LessonPanel::ChoiceRow LessonPanel::make_choice(std::size_t index) {
  auto* radio = described(new QRadioButton, tr("Prediction %1").arg(index + 1),
                          tr("Your prediction, which is checked against the run."));
  radio->setAutoExclusive(false);
  const ChoiceRow choice{new QWidget, radio, new RichLabel({}, radio)};
  auto* row = new QHBoxLayout(choice.row);
  row->setContentsMargins(4, 0, 0, 0);
  row->setSpacing(6);
  row->addWidget(radio);
  row->addWidget(choice.label, 1);
  connect(radio, &QRadioButton::clicked, this, [this, index] { player_.predict(index); });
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
  text_ = new RichLabel("Lesson text");
  review_ = new RichLabel("Lesson review");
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
    column->addWidget(choices_.emplace_back(make_choice(index)).row);
  }
  column->addWidget(review_);
  column->addWidget(solution_, 0, Qt::AlignLeft);
  column->addStretch();
  scroll_ = scrolling(column);
  scroll_->setObjectName("Lesson step");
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

  connect(all, &QToolButton::clicked, this, [this] { player_.close(); });
  connect(again, &QToolButton::clicked, this, [this] { player_.set_up_again(); });
  connect(solution_, &QPushButton::clicked, this, [this] { player_.run_solution(); });
  connect(back_, &QPushButton::clicked, this, &LessonPanel::go_back);
  connect(run_, &QPushButton::clicked, this, [this] { player_.run(); });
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
  QFont font = theme.font();
  font.setPixelSize(std::max(theme.font_size, 14));  // prose wants more than a plot's labels do
  scroll_->setFont(font);
  list_->set_theme(theme);
  show_review();
}

void LessonPanel::resizeEvent(QResizeEvent* event) {
  QStackedWidget::resizeEvent(event);
  show_texts();
  show_review();
}

void LessonPanel::go_on() {
  if (!player_.lesson()) return;
  if (player_.position() + 1 < player_.lesson()->steps.size()) {
    player_.go_to(player_.position() + 1);
  } else if (const Lesson* following = list_->after(*player_.lesson())) {
    begin_(*following);
  } else {
    player_.close();
  }
}

void LessonPanel::go_back() {
  if (player_.lesson() && player_.position() > 0) player_.go_to(player_.position() - 1);
}

void LessonPanel::advance() {
  if (!player_.lesson()) return;
  QScrollBar& bar = *scroll_->verticalScrollBar();
  if (bar.value() < bar.maximum()) {
    bar.triggerAction(QAbstractSlider::SliderPageStepAdd);
  } else if (player_.review() || player_.step().is_exercise()) {
    go_on();
  } else if (lab_.playing()) {
    lab_.set_speed(unlimited_speed);
  } else {
    player_.run();
  }
}

// Scaled here, since a label would do it coarsely, and on white, as its author will have seen it.
std::string LessonPanel::picture_tag(const std::string& file) {
  const auto picture = player_.lesson()->pictures.find(file);
  if (picture == player_.lesson()->pictures.end()) return {};
  const QSize room(std::max(width() - 48, 100), std::max(height() / 2, 100));
  QString& tag = picture_tags_[{file, room.width()}];
  if (!tag.isEmpty()) return tag.toStdString();
  QBuffer stored, scaled;
  stored.setData(QByteArray::fromStdString(picture->second.bytes));
  QImageReader reader(&stored);
  const QSize size =
      reader.size()
          .scaled(room.boundedTo(reader.size() * theme_.font_size / 12), Qt::KeepAspectRatio)
          .expandedTo({1, 1});
  reader.setScaledSize(size * devicePixelRatioF());
  QImage image(reader.scaledSize(), QImage::Format_RGB32);
  image.fill(Qt::white);
  QPainter(&image).drawImage(0, 0, reader.read());
  image.save(&scaled, "PNG");
  tag = QString("width='%1' height='%2' src='data:image/png;base64,%3'")
            .arg(size.width())
            .arg(size.height())
            .arg(scaled.data().toBase64());
  return tag.toStdString();
}

void LessonPanel::show_step() {
  const std::optional<Lesson>& lesson = player_.lesson();
  // A keyboard's user goes on from the top of the new text.
  const bool focused = isAncestorOf(QApplication::focusWidget());

  setCurrentIndex(lesson ? 1 : 0);
  if (!lesson) return;
  if (focused && QApplication::focusWidget() != back_) scroll_->setFocus();
  const std::size_t number = player_.position() + 1;
  heading_->setText(to_qt(plain_line(lesson->title)) +
                    tr(" · step %1 of %2").arg(number).arg(lesson->steps.size()));
  back_->setEnabled(number > 1);
  next_->setText(number < lesson->steps.size()      ? tr("Next")
                 : list_->after(*lesson) != nullptr ? tr("Next lesson")
                                                    : tr("Finish"));
  for (std::size_t index = 0; index < choices_.size(); ++index)
    choices_[index].row->setVisible(index < player_.step().choices.size());
  show_texts();
  show_review();
  scroll_->verticalScrollBar()->setValue(0);
}

void LessonPanel::show_texts() {
  if (!player_.lesson()) return;
  const LessonStep& step = player_.step();
  const QString text = to_qt(player_.statement(std::bind_front(&LessonPanel::picture_tag, this)));
  for (std::size_t index = 0; index < step.choices.size(); ++index) {
    const std::string choice = player_.filled_in(step.choices[index].text);
    choices_[index].label->setText(to_qt(lesson_line(choice)));
    choices_[index].button->setAccessibleName(to_qt(plain_line(choice)));
  }
  if (text == text_->text()) return;
  text_->setText(text);
}

void LessonPanel::show_review() {
  if (!player_.lesson()) return;
  const std::optional<Review>& review = player_.review();
  const QString text = to_qt(
      player_.feedback(Inks(theme_.styling()), std::bind_front(&LessonPanel::picture_tag, this)));
  review_->setText(text);
  review_->setVisible(!text.isEmpty());
  for (std::size_t index = 0; index < choices_.size(); ++index) {
    // The focus would otherwise fall on whatever comes next.
    if (!player_.can_predict() && choices_[index].button->hasFocus()) next_->setFocus();
    choices_[index].button->setChecked(player_.prediction() == index);
    choices_[index].button->setEnabled(player_.can_predict());
  }
  solution_->setVisible(player_.offers_solution());
  run_->setText(review ? tr("Run again") : tr("Run"));

  // The button to press next stands out.
  const bool done = player_.done();
  QFont weight;
  weight.setBold(!done);
  run_->setFont(weight);
  weight.setBold(done);
  next_->setFont(weight);
}

}  // namespace pinnscope
