// A row for each lesson. The paths of the files are kept in the settings.
#include "ui/lessons/lesson_list.h"

#include <QAction>
#include <QFileInfo>
#include <QGridLayout>
#include <QPushButton>
#include <QSettings>
#include <QToolButton>
#include <algorithm>

#include "core/lab/lessons/lesson_text.h"
#include "ui/lessons/column_parts.h"
#include "ui/lessons/lesson_player.h"
#include "ui/widgets/controls.h"

namespace pinnscope {
namespace {

constexpr auto files_key = "lesson_files";
constexpr qsizetype most_files = 12;

}  // namespace

LessonList::LessonList(const LessonPlayer& player, std::function<void(const Lesson&)> begin)
    : player_(player),
      begin_(std::move(begin)),
      rows_(new QVBoxLayout),
      commands_(new QGridLayout) {
  auto* introduction = new RichLabel;
  introduction->setText(
      tr("<h3>Lessons</h3>Each step sets up the lab and asks what will happen. Predict, run, and "
         "see whether the run agrees."));
  auto* column = new QVBoxLayout;
  column->setSpacing(8);
  column->addSpacing(4);
  column->addWidget(introduction);
  column->addLayout(rows_);
  column->addStretch();
  QScrollArea* area = scrolling(column);
  area->setFocusPolicy(Qt::NoFocus);
  commands_->setContentsMargins(12, 0, 12, 6);
  auto* frame = new QVBoxLayout(this);
  frame->setContentsMargins({});
  frame->addWidget(area, 1);
  frame->addLayout(commands_);

  for (Lesson& lesson : built_in_lessons()) add(std::move(lesson));
  built_in_ = entries_.size();
  connect(&player, &LessonPlayer::answers_changed, this, &LessonList::show_entries);
  connect(&player, &LessonPlayer::opened, this, [this] {
    const QFileInfo file(to_qt(player_.lesson()->name));
    if (is_resource("lessons", player_.lesson()->name) || !file.isFile()) return;
    QStringList paths = QSettings().value(files_key).toStringList();
    paths.prepend(file.absoluteFilePath());
    paths.removeDuplicates();
    QSettings().setValue(files_key, paths.mid(0, most_files));
    remembered_ = false;
  });
}

void LessonList::add(Lesson lesson) {
  const auto own = entries_.begin() + static_cast<std::ptrdiff_t>(built_in_);
  if (const auto known = std::ranges::find(own, entries_.end(), lesson.name,
                                           [](const Entry& entry) { return entry.lesson.name; });
      known != entries_.end()) {
    known->lesson = std::move(lesson);
    return;
  }
  auto* start = new QToolButton;
  start->setText(tr("Start"));
  start->setFocusPolicy(Qt::TabFocus);
  const Entry& entry =
      entries_.emplace_back(Entry{std::move(lesson), start, new RichLabel({}, start)});
  auto* row = new QHBoxLayout;
  row->addWidget(entry.label, 1);
  row->addWidget(start, 0, Qt::AlignTop);
  rows_->addLayout(row);
  if (entries_.size() > 1) setTabOrder(entries_.end()[-2].start, start);
  connect(start, &QToolButton::clicked, this, [this, &entry] { begin_(entry.lesson); });
}

void LessonList::add_remembered() {
  if (std::exchange(remembered_, true)) return;
  for (const QString& path : QSettings().value(files_key).toStringList()) {
    try {
      add(parse_lesson(load_source("lessons", path.toStdString())));
    } catch (const InputError&) {
      continue;  // it was moved or spoilt, which opening it will say
    }
  }
}

void LessonList::showEvent(QShowEvent* /*event*/) {
  add_remembered();
  show_entries();
}

void LessonList::show_entries() {
  for (int number = 1; const auto& [lesson, start, label] : entries_) {
    describe(*start, tr("Lesson %1").arg(number),
             to_qt(plain_line(lesson.title) + ". " + progress_text(lesson, player_.answers())));
    label->setText(to_qt(entry_text(lesson, number++, player_.answers(), Inks(theme_.styling()))));
  }
}

void LessonList::set_theme(const Theme& theme) {
  theme_ = theme;
  QFont font = theme.font();
  font.setPixelSize(std::max(theme.font_size, 14));
  rows_->parentWidget()->setFont(font);
  show_entries();
}

void LessonList::offer(const QList<QAction*>& commands) {
  for (QAction* command : commands) {
    auto* button = new QPushButton(command->iconText());
    button->setObjectName(command->objectName());
    button->setAccessibleName(command->objectName());
    button->setToolTip(command->toolTip());
    button->setMinimumWidth(40);
    connect(button, &QPushButton::clicked, command, &QAction::trigger);
    commands_->addWidget(button, commands_->count() / 2, commands_->count() % 2);
  }
}

const Lesson* LessonList::after(const Lesson& lesson) const {
  for (std::size_t next = 1; next < built_in_; ++next) {
    if (entries_[next - 1].lesson.name == lesson.name) return &entries_[next].lesson;
  }
  return nullptr;
}

std::vector<Lesson> LessonList::from_files() {
  add_remembered();
  std::vector<Lesson> lessons;
  for (std::size_t at = built_in_; at < entries_.size(); ++at)
    lessons.push_back(entries_[at].lesson);
  return lessons;
}

}  // namespace pinnscope
