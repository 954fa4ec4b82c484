// A lesson's state, with no widgets.
#include "ui/lessons/lesson_player.h"

#include <algorithm>

#include "core/experiment/experiment_file.h"
#include "core/lab/lessons/run_numbers.h"
#include "ui/session/lab.h"

namespace pinnscope {

LessonPlayer::LessonPlayer(Lab& lab, QObject* parent) : QObject(parent), lab_(lab) {
  connect(&lab, &Lab::finished, this, &LessonPlayer::make_review);
  connect(&lab, &Lab::started, this, [this] {
    if (!lesson_) return;
    review_.reset();
    showing_solution_ = step().solution && showing_solution_ && runs(*step().solution);
    emit changed();
  });
}

void LessonPlayer::open(Lesson lesson) {
  lesson_ = std::move(lesson);
  emit opened();
  go_to(0);
}

void LessonPlayer::close() {
  lesson_.reset();
  review_.reset();
  emit moved();
}

void LessonPlayer::load(const Experiment& experiment) {
  Session session = step().session;
  session.experiment = experiment;
  review_.reset();
  lab_.open(std::move(session));
}

void LessonPlayer::go_to(std::size_t position) {
  position_ = std::min(position, lesson_->steps.size() - 1);
  prediction_ = step().choice_of(answer().prediction);
  misses_ = 0;
  showing_solution_ = false;
  load(step().session.experiment);
  lab_.pause();
  emit moved();
}

void LessonPlayer::set_up_again() {
  go_to(position_);
  if (answer().revealed) prediction_.reset();
  emit changed();
}

void LessonPlayer::set_answers(Answers answers) {
  answers_ = std::move(answers);
  emit answers_changed();
}

void LessonPlayer::record(Answer answer) {
  if (answer == this->answer()) return;
  answers_.put(std::move(answer));
  emit answers_changed();
}

void LessonPlayer::predict(std::size_t choice) {
  if (review_ || choice >= step().choices.size()) return;
  prediction_ = choice;
  if (Answer made = answer(); !made.revealed) {
    made.prediction = step().choices[choice].text;
    record(std::move(made));
  }
  emit changed();
}

bool LessonPlayer::runs(const Experiment& experiment) const {
  return same_but_for_seed(experiment, lab_.experiment());
}

void LessonPlayer::run() {
  if (!lab_.ready() && !lab_.preparing()) return;
  const Training& own = step().session.experiment.training;
  // A step size or a batch size reaches the experiment's log only a frame after it is set.
  const bool logged =
      lab_.preparing() || (lab_.settings().step_size == lab_.scene().moment().settings.step_size &&
                           lab_.settings().rule == lab_.scene().moment().settings.rule);
  const bool untouched = logged && runs(step().session.experiment);
  const bool at_start = lab_.preparing() || lab_.furthest_step() == 0;
  review_.reset();
  if (!untouched || !at_start) {
    const Experiment as_it_is = lab_.experiment();
    // Moving the slider lets a finished run go on, which must not lengthen every later one.
    lab_.edit([&](Experiment& experiment) {
      if (untouched) experiment = as_it_is;
      if (step().is_exercise() || !as_it_is.training.changes.empty())
        experiment.training.steps = own.steps;
    });
  }
  lab_.play();
  emit changed();
}

void LessonPlayer::run_solution() {
  if (!step().solution) return;
  showing_solution_ = true;
  Answer made = answer();
  made.saw_solution |= !made.solved;
  record(std::move(made));
  load(*step().solution);
  emit changed();
}

std::string LessonPlayer::filled_in(const std::string& text) const {
  if (text.find('{') == std::string::npos) return text;
  const bool current = lab_.ready() && !lab_.preparing();
  return (current ? Quantities(lab_.scene(), lab_.settings()) : Quantities::of_any_run())
      .filled_in(text);
}

void LessonPlayer::make_review() {
  if (!lesson_) return;
  const LessonStep& now = step();
  // The question was about the run as it first ended, not about what a kick or a drag made of it.
  if (review_ && !now.is_exercise()) return;
  Review review = review_of(now, lab_.scene(), lab_.settings());
  Answer made = answer();
  made.revealed = !made.prediction.empty();
  const bool reached = review.goal == Review::Goal::reached;
  if (!showing_solution_ && !made.solved && (reached || review.goal == Review::Goal::missed)) {
    made.settings = overrides_between(now.session.experiment, lab_.scene().experiment());
    made.solved = reached;
  }
  record(std::move(made));
  if (!review_ && review.goal == Review::Goal::missed) ++misses_;
  // The student's next try starts afresh, so a new step size should not set this run going again.
  if (now.is_exercise() && !review_) lab_.pause();
  review_ = std::move(review);
  emit changed();
}

}  // namespace pinnscope
