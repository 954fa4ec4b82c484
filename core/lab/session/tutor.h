// Takes the lab through a lesson, reviews each run, and keeps the answers.
#pragma once

#include "core/lab/lessons/answers.h"
#include "core/lab/lessons/review_text.h"

namespace pinnscope {

class Laboratory;

// What a lesson changes around the plots.
struct LessonLayout {
  bool shown = false;                 // its column stands beside the plots, and the settings do not
  std::vector<std::string> plots;     // only these
  std::vector<std::string> controls;  // of control_names(), to stand beside the step size
  bool question_open = false;         // the badges and the whole paths would give the answer away
  bool colours_hidden = false;        // and so would the slider
  bool limits_hidden = false;         // an exercise asks for them

  [[nodiscard]] LabView applied_to(LabView view) const;
  bool operator==(const LessonLayout&) const = default;
};

class Tutor {
 public:
  explicit Tutor(Laboratory& lab) : lab_(lab) {}
  virtual ~Tutor() = default;
  Tutor(const Tutor&) = delete;
  Tutor& operator=(const Tutor&) = delete;

  // Whoever makes one passes on these announcements of the lab.
  void run_started();
  void run_progressed();
  void run_finished();

  void open(Lesson lesson, std::size_t position = 0);
  void close();  // and leaves the lab as it is

  // To every lesson so far.
  [[nodiscard]] const Answers& answers() const { return answers_; }
  void set_answers(Answers answers);

  [[nodiscard]] LessonLayout layout() const;

  // The rest needs an open lesson.
  [[nodiscard]] const std::optional<Lesson>& lesson() const { return lesson_; }
  [[nodiscard]] std::size_t position() const { return position_; }
  [[nodiscard]] const LessonStep& step() const { return lesson_->steps[position_]; }

  // Sets the lab up for that step, and leaves it waiting at the start.
  void go_to(std::size_t position);
  // The same, and the question is open again. The first prediction stays in the answers.
  void set_up_again();
  void predict(std::size_t choice);  // while can_predict()
  // From the start, with whatever the student has changed.
  void run();
  void run_solution();

  [[nodiscard]] std::optional<std::size_t> prediction() const { return prediction_; }
  // Until the run shows its first step.
  [[nodiscard]] bool can_predict() const { return !seen_ && !review_; }
  [[nodiscard]] const std::optional<Review>& review() const { return review_; }
  // Rich text: the title, the text and the question.
  [[nodiscard]] std::string statement(const PictureTag& picture) const;
  // Rich text: the review, or before it what the answers already hold.
  [[nodiscard]] std::string feedback(const Inks& inks, const PictureTag& picture) const;
  [[nodiscard]] bool showing_solution() const { return showing_solution_; }
  [[nodiscard]] bool offers_solution() const;
  // Whether the next step is the thing to do.
  [[nodiscard]] bool done() const;

  [[nodiscard]] int misses() const { return misses_; }  // of this exercise's goal
  [[nodiscard]] bool has_tried() const { return misses_ > 0 || answer().settings.has_value(); }
  [[nodiscard]] Answer answer() const { return answers_.to(lesson_->title, step().key); }
  // With the numbers of the present run.
  [[nodiscard]] std::string filled_in(const std::string& text) const;

 protected:
  virtual void opened() {}
  virtual void moved() = 0;    // to another step or lesson, or out of one
  virtual void changed() = 0;  // the prediction or the review
  virtual void answers_changed() = 0;

 private:
  void load(const Experiment& experiment);
  [[nodiscard]] bool runs(const Experiment& experiment) const;

  void record(Answer answer);

  Laboratory& lab_;
  std::optional<Lesson> lesson_;
  std::size_t position_ = 0;
  std::optional<std::size_t> prediction_;
  std::optional<Review> review_;
  bool seen_ = false;  // the run has moved since the step was set up
  bool showing_solution_ = false;
  int misses_ = 0;
  Answers answers_;
};

}  // namespace pinnscope
