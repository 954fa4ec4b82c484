// Takes the lab through a lesson, and holds each run against what the lesson says of it.
#pragma once

#include <QObject>

#include "ui/lessons/lesson.h"

namespace pinnscope {

class Lab;

// What a finished run made of a step. Its texts have the run's numbers filled in.
struct Review {
  struct Finding {
    std::string text;
    bool holds = false;
  };
  enum class Goal : std::uint8_t { none, reached, missed, changed_on_the_way };

  bool as_set_up = true;                // the student changed nothing but the seed
  std::optional<std::size_t> happened;  // the first choice that is true
  std::vector<Finding> findings;
  std::string explanation;
  Goal goal = Goal::none;
};

class LessonPlayer : public QObject {
  Q_OBJECT

 public:
  explicit LessonPlayer(Lab& lab, QObject* parent = nullptr);

  void open(Lesson lesson);  // at its first step
  void close();              // and leaves the lab as it is

  // The rest needs an open lesson.
  [[nodiscard]] const std::optional<Lesson>& lesson() const { return lesson_; }
  [[nodiscard]] std::size_t position() const { return position_; }
  [[nodiscard]] const LessonStep& step() const { return lesson_->steps[position_]; }

  // Sets the lab up for that step, and leaves it waiting at the start.
  void go_to(std::size_t position);
  void predict(std::size_t choice);
  // From the start, with whatever the student has changed.
  void run();
  void run_solution();

  [[nodiscard]] std::optional<std::size_t> prediction() const { return prediction_; }
  [[nodiscard]] const std::optional<Review>& review() const { return review_; }
  [[nodiscard]] bool showing_solution() const { return showing_solution_; }

  // With the numbers of the present run.
  [[nodiscard]] std::string filled_in(const std::string& text) const;

 signals:
  void moved();    // to another step or lesson, or out of one
  void changed();  // the prediction or the review

 private:
  void load(const Experiment& experiment);
  [[nodiscard]] bool runs(const Experiment& experiment) const;
  void make_review();

  Lab& lab_;
  std::optional<Lesson> lesson_;
  std::size_t position_ = 0;
  std::optional<std::size_t> prediction_;
  std::optional<Review> review_;
  bool showing_solution_ = false;
};

}  // namespace pinnscope
