// A lesson's state, with no widgets.
#include "core/lab/session/tutor.h"

#include <algorithm>

#include "core/experiment/experiment_file.h"
#include "core/lab/lessons/run_numbers.h"
#include "core/lab/session/laboratory.h"

namespace pinnscope {

LabView LessonLayout::applied_to(LabView view) const {
  view.limits_hidden = limits_hidden;
  if (plots.empty()) return view;
  if (!std::ranges::is_permutation(view.plots, plots)) {
    view.plots = plots;
    view.large.clear();
  }
  view.whole_paths = !question_open;
  return view;
}

LessonLayout Tutor::layout() const {
  if (!lesson_) return {.shown = true};
  const LessonStep& now = step();
  const bool question_open = !now.choices.empty() && !review_;
  return {.shown = true,
          .plots = now.plots,
          .controls = now.controls,
          .question_open = question_open,
          .colours_hidden = question_open && now.hides_colours && !prediction_,
          .limits_hidden = now.is_exercise() && now.hides_colours && !has_tried()};
}

void Tutor::run_started() {
  if (!lesson_) return;
  review_.reset();
  showing_solution_ = step().solution && showing_solution_ && runs(*step().solution);
  changed();
}

// From its first step on the run gives the answer away, so whatever was predicted by then stands.
void Tutor::run_progressed() {
  if (!lesson_ || seen_ || step().choices.empty() || lab_.preparing() || lab_.step() == 0) return;
  seen_ = true;
  Answer made = answer();
  made.revealed = true;
  record(std::move(made));
  changed();
}

bool Tutor::done() const {
  return review_ && (review_->goal == Review::Goal::none || review_->goal == Review::Goal::reached);
}

bool Tutor::offers_solution() const {
  return step().solution && has_tried() && !showing_solution_ &&
         !(review_ && review_->goal == Review::Goal::reached);
}

std::string Tutor::statement(const PictureTag& picture) const {
  std::string text = "<p style='margin: 0 0 6px'><big><b>" + lesson_line(step().title) +
                     "</b></big></p>" + lesson_paragraphs(filled_in(step().text), picture);
  if (!step().question.empty())
    text += "<p style='margin: 10px 0 0'><b>Predict: " + lesson_line(filled_in(step().question)) +
            "</b></p>";
  return text;
}

std::string Tutor::feedback(const Inks& inks, const PictureTag& picture) const {
  const Answer made = answer();
  if (review_) {
    const bool foreseen = prediction_ == step().choice_of(made.prediction);
    return review_text(step(), *review_, {prediction_, foreseen, showing_solution_, misses_}, inks,
                       picture);
  }
  if (made.solved) return remark_text("✓ You have solved this one.", inks);
  if (!made.revealed || seen_) return "";
  return remark_text(made.prediction.empty()
                         ? "You have seen this run, so a prediction now is only for practice."
                         : "✓ Your answers keep the prediction that you made first.",
                     inks);
}

void Tutor::open(Lesson lesson, std::size_t position) {
  lesson_ = std::move(lesson);
  opened();
  go_to(position);
}

void Tutor::close() {
  lesson_.reset();
  review_.reset();
  moved();
}

void Tutor::load(const Experiment& experiment) {
  Session session = step().session;
  session.experiment = experiment;
  review_.reset();
  lab_.open(std::move(session));
}

void Tutor::go_to(std::size_t position) {
  position_ = std::min(position, lesson_->steps.size() - 1);
  prediction_ = step().choice_of(answer().prediction);
  misses_ = 0;
  seen_ = false;
  showing_solution_ = false;
  load(step().session.experiment);
  lab_.pause();
  moved();
}

void Tutor::set_up_again() {
  go_to(position_);
  if (answer().revealed) prediction_.reset();
  changed();
}

void Tutor::set_answers(Answers answers) {
  answers_ = std::move(answers);
  answers_changed();
}

void Tutor::record(Answer answer) {
  if (answer == this->answer()) return;
  answers_.put(std::move(answer));
  answers_changed();
}

void Tutor::predict(std::size_t choice) {
  if (!can_predict() || choice >= step().choices.size()) return;
  prediction_ = choice;
  if (Answer made = answer(); !made.revealed) {
    made.prediction = step().choices[choice].text;
    record(std::move(made));
  }
  changed();
}

bool Tutor::runs(const Experiment& experiment) const {
  return same_but_for_seed(experiment, lab_.experiment());
}

void Tutor::run() {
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
  changed();
}

void Tutor::run_solution() {
  if (!step().solution) return;
  showing_solution_ = true;
  Answer made = answer();
  made.saw_solution |= !made.solved;
  record(std::move(made));
  load(*step().solution);
  changed();
}

std::string Tutor::filled_in(const std::string& text) const {
  if (text.find('{') == std::string::npos) return text;
  const bool current = lab_.ready() && !lab_.preparing();
  if (!current) return Quantities::of_any_run().filled_in(text);
  // These texts come before the run, so they speak of the steps that it will take.
  return Quantities(lab_.scene(), lab_.settings())
      .with("steps", static_cast<double>(step().session.experiment.training.steps))
      .filled_in(text);
}

void Tutor::run_finished() {
  if (!lesson_) return;
  const LessonStep& now = step();
  // The question was about the run as it first ended, not about what a kick or a drag made of it.
  if (review_ && !now.is_exercise()) return;
  Review review = review_of(now, lab_.scene(), lab_.settings());
  Answer made = answer();
  made.revealed = !now.choices.empty();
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
  changed();
}

}  // namespace pinnscope
