// One network on its way down one loss, with the best weights that it has had on fresh points.
#pragma once

#include "core/dynamics/stepper.h"
#include "core/model/fields.h"
#include "core/solve/budget.h"
#include "core/training/setup.h"

namespace pinnscope {

// Enough points that fitting them says something about those between.
void choose_points(Experiment& experiment);

// Half as wide again; nothing if Gauss–Newton could no longer afford that.
[[nodiscard]] std::optional<Experiment> with_wider_network(Experiment experiment);

class Fit {
 public:
  Fit(const Experiment& experiment, Budget& budget);

  // `damping` is that of an earlier fit, or 0 for a start that is far off.
  void start_at(Vector parameters, double damping = 0);
  // A few iterations, and then both losses. False if `seconds` were too few for them.
  bool take_round(double seconds);

  // New points, where the residual is large. That is due if the two losses have parted, and there
  // are then more of them if new ones alone have not helped.
  void redraw();
  void redraw_if_overfitted();
  // False if all rows of the tables are in use, or `seconds` are too few for more.
  bool take_more_rows(double seconds);
  // Both keep the function. The first is false if the scales suit it already.
  bool rescale(const Typical& given);
  void change_to(const Experiment& experiment);

  [[nodiscard]] const Setup& setup() const { return setup_; }
  [[nodiscard]] const Fields& model() const { return *model_; }  // on the points in use
  [[nodiscard]] const Fields& held_out_model() const { return *held_out_model_; }
  [[nodiscard]] const Vector& parameters() const { return state_.parameters; }
  [[nodiscard]] double damping() const;
  [[nodiscard]] double loss() const { return loss_; }
  [[nodiscard]] double held_out() const { return held_out_; }
  [[nodiscard]] bool overfitted() const;
  [[nodiscard]] bool resting() const;  // no step can gain anything
  [[nodiscard]] double preparing_seconds() const { return preparing_seconds_; }
  [[nodiscard]] Index rows() const { return rows_; }  // of each table, at most
  [[nodiscard]] Index most_rows() const;

  struct Best {
    Vector parameters;
    double held_out = HUGE_VAL;
    std::int64_t boundary = 0;  // the number of points there
    Matrix interior;            // the points themselves
  };
  [[nodiscard]] const Best& best() const { return best_; }

 private:
  [[nodiscard]] const Fields& whole() const { return *fields_of(setup_.objective()); }
  [[nodiscard]] bool is_table(std::size_t term) const;
  [[nodiscard]] PointSet fitted(std::size_t term, PointSet points) const;
  void take_points();
  void renew_stepper();

  Budget& budget_;
  double preparing_seconds_, step_seconds_ = 0;
  Setup setup_;
  std::int64_t most_points_;
  // Of a large table, so many rows are fitted first, and then four times as many while time lasts.
  Index rows_ = 4000;
  std::shared_ptr<const Fields> model_, held_out_model_;
  Method method_ = Method::lbfgs;
  std::unique_ptr<Stepper> stepper_;
  State state_;
  double loss_ = HUGE_VAL, held_out_ = HUGE_VAL;
  int parted_ = 0;  // rounds in a row that ended overfitted
  Best best_;
};

}  // namespace pinnscope
