// Problems and lessons are drawn from short runs. A study takes too long for that, so its picture
// is one that scripts/thumbnails has stored.
#include "ui/window/gallery_dialog.h"

#include <QHBoxLayout>
#include <QPushButton>
#include <QStackedWidget>
#include <algorithm>
#include <set>

#include "core/experiment/experiment_file.h"
#include "core/lab/edits.h"
#include "core/lab/equation_text.h"
#include "core/lab/lessons/lesson.h"
#include "core/lab/lessons/lesson_text.h"
#include "core/lab/plots/previews.h"
#include "core/study/study.h"
#include "ui/plots/panel_plot.h"
#include "ui/widgets/chip.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/gallery.h"

namespace pinnscope {
namespace {

// The last question's run, in a kind of plot that no earlier card has, if it shows one.
std::function<Panel()> preview_of(const Lesson& lesson, std::set<std::string>& used) {
  const LessonStep* step = &lesson.steps.front();
  for (const LessonStep& each : lesson.steps) {
    if (!each.is_exercise() && !each.plots.empty()) step = &each;
  }
  std::string id = step->plots.empty() ? "loss" : step->plots.front();
  for (const char* telling : {"profile", "network", "landscape", "solution", "sharpness"}) {
    if (std::ranges::count(step->plots, telling) == 0 || !used.insert(telling).second) continue;
    id = telling;
    break;
  }
  return [experiment = step->session.experiment, id] { return run_preview(experiment, id); };
}

}  // namespace

GalleryDialog::GalleryDialog(QWidget* parent) : QDialog(parent), shelves_(new QStackedWidget) {
  setWindowTitle(tr("Gallery"));
  auto* top = new QHBoxLayout;
  const std::array<std::pair<QString, QString>, 3> names{
      {{tr("Problems"), tr("Equations to watch a network learn.")},
       {tr("Lessons"), tr("Predict, run and check, step by step.")},
       {tr("Studies"), tr("Many runs, with a figure, tables and claims.")}}};
  for (const auto& [name, explanation] : names) {
    const auto shelf = static_cast<Shelf>(tabs_.size());
    QAbstractButton* tab = tabs_.emplace_back(described(
        new Chip(name, Chip::Kind::outlined), tr("Show %1").arg(name.toLower()), explanation));
    tab->setCheckable(true);
    top->addWidget(tab);
    connect(tab, &Chip::clicked, this, [this, shelf] { show_shelf(shelf); });

    auto* cards = new Gallery;
    cards->setObjectName(name);
    cards->setAccessibleName(name);
    shelves_->addWidget(cards);
    connect(cards, &Gallery::chosen, this, [this, shelf](const QString& key) {
      accept();
      emit chosen(shelf, key);
    });
  }
  auto* own = described(new Chip(tr("Type your own PDE…"), Chip::Kind::suggested),
                        tr("Type your own PDE"), tr("Opens the editor."));
  connect(own, &Chip::clicked, this, [this] {
    accept();
    emit own_problem_wanted();
  });
  top->addStretch();
  top->addWidget(own);

  auto* column = new QVBoxLayout(this);
  column->addLayout(top);
  column->addWidget(shelves_);
  add_cards();
  connect(&job_, &LatestJob::ended, this, &GalleryDialog::compute_next);
}

Gallery& GalleryDialog::gallery(Shelf shelf) const {
  return *static_cast<Gallery*>(shelves_->widget(static_cast<int>(shelf)));
}

void GalleryDialog::add_cards() {
  Gallery &problems = gallery(Shelf::problems), &lessons = gallery(Shelf::lessons);
  for (const std::string& name : built_in_names()) {
    const Experiment experiment = parse_experiment(built_in_source("experiments", name));
    problems.add_card(to_qt(name), to_qt(experiment.title),
                      to_qt(equations_text(experiment, "<br>")));
    previews_.push_back(
        {&problems, to_qt(name), [experiment] { return solution_preview(experiment); }, {}});
  }
  std::set<std::string> used;
  for (const Lesson& lesson : built_in_lessons()) {
    lessons.add_card(to_qt(lesson.name),
                     QString("%1. %2").arg(lessons.count() + 1).arg(to_qt(lesson.title)),
                     to_qt(lesson_line(lesson.summary)));
    previews_.push_back({&lessons, to_qt(lesson.name), preview_of(lesson, used), {}});
  }
  for (const std::string& name : study_names()) {
    const Source source = built_in_source("studies", name);
    Document document(source);
    gallery(Shelf::studies)
        .add_card(to_qt(name), to_qt(document.root().text("title").value_or(name)),
                  to_qt(document.root().text("description").value_or("")).toHtmlEscaped());
  }
}

void GalleryDialog::open_at(Shelf shelf, const QString& name, const Theme& theme) {
  theme_ = theme.is_dark ? Theme::dark() : Theme::light();
  for (const Preview& preview : previews_) show_preview(preview);
  for (const std::string& study : study_names()) {
    gallery(Shelf::studies)
        .set_picture(to_qt(study),
                     QImage(QString(":/thumbnails/%1-%2.png")
                                .arg(to_qt(study), theme.is_dark ? "dark" : "light")));
  }
  resize((parentWidget()->size() * 0.92).boundedTo({1170, 900}));
  open();
  show_shelf(shelf);
  gallery(shelf).select(name);
}

void GalleryDialog::show_shelf(Shelf shelf) {
  shelves_->setCurrentWidget(&gallery(shelf));
  for (std::size_t index = 0; index < tabs_.size(); ++index)
    tabs_[index]->setChecked(index == static_cast<std::size_t>(shelf));
  gallery(shelf).setFocus();
  job_.cancel();
  compute_next();
}

void GalleryDialog::show_preview(const Preview& preview) const {
  if (preview.panel)
    preview.gallery->set_picture(preview.name,
                                 thumbnail(*preview.panel, Gallery::picture_size, theme_));
}

void GalleryDialog::compute_next() {
  const auto next = std::ranges::find_if(previews_, [this](const Preview& preview) {
    return !preview.panel && preview.gallery == shelves_->currentWidget();
  });
  if (next == previews_.end()) return;
  job_.submit([this, preview = &*next](const Progress&) {
    Panel panel;
    try {
      panel = preview->compute();
    } catch (const InputError&) {
      // The card stays bare, and choosing it shows the cause.
      panel = {};
    }
    return [this, preview, panel] {
      preview->panel = panel;
      show_preview(*preview);
    };
  });
}

void GalleryDialog::hideEvent(QHideEvent* event) {
  job_.cancel();
  QDialog::hideEvent(event);
}

}  // namespace pinnscope
