// Takes the lab through a lesson, reviews each run, and keeps the answers.
#pragma once

#include <QObject>

#include "core/lab/lessons/answers.h"
#include "core/lab/lessons/review.h"

namespace pinnscope {

class Lab;

class LessonPlayer : public QObject {
  Q_OBJECT

 public:
  explicit LessonPlayer(Lab& lab, QObject* parent = nullptr);

  void open(Lesson lesson);  // at its first step
  void close();              // and leaves the lab as it is

  // To every lesson so far.
  [[nodiscard]] const Answers& answers() const { return answers_; }
  void set_answers(Answers answers);

  // The rest needs an open lesson.
  [[nodiscard]] const std::optional<Lesson>& lesson() const { return lesson_; }
  [[nodiscard]] std::size_t position() const { return position_; }
  [[nodiscard]] const LessonStep& step() const { return lesson_->steps[position_]; }

  // Sets the lab up for that step, and leaves it waiting at the start.
  void go_to(std::size_t position);
  // The same, and the question is open again. The first prediction stays in the answers.
  void set_up_again();
  void predict(std::size_t choice);
  // From the start, with whatever the student has changed.
  void run();
  void run_solution();

  [[nodiscard]] std::optional<std::size_t> prediction() const { return prediction_; }
  [[nodiscard]] const std::optional<Review>& review() const { return review_; }
  [[nodiscard]] bool showing_solution() const { return showing_solution_; }

  [[nodiscard]] int misses() const { return misses_; }  // of this exercise's goal
  [[nodiscard]] bool has_tried() const { return misses_ > 0 || answer().settings.has_value(); }
  [[nodiscard]] Answer answer() const { return answers_.to(lesson_->title, step().key); }
  // With the numbers of the present run.
  [[nodiscard]] std::string filled_in(const std::string& text) const;

 signals:
  void opened();
  void moved();    // to another step or lesson, or out of one
  void changed();  // the prediction or the review
  void answers_changed();

 private:
  void load(const Experiment& experiment);
  [[nodiscard]] bool runs(const Experiment& experiment) const;
  void make_review();
  void record(Answer answer);

  Lab& lab_;
  std::optional<Lesson> lesson_;
  std::size_t position_ = 0;
  std::optional<std::size_t> prediction_;
  std::optional<Review> review_;
  bool showing_solution_ = false;
  int misses_ = 0;
  Answers answers_;
};

}  // namespace pinnscope
