// What each kind of study supplies to the engine. To add one, write a Plan and a function that
// reads its keys, list that in definition.cpp, and add a file under resources/studies.
#pragma once

#include "core/study/keys.h"
#include "core/study/statistics.h"
#include "core/training/setup.h"

namespace pinnscope {

// The numbers from one unit of work; empty until it is done.
using Unit = std::vector<double>;

// There is a unit for each member in each cell. A cell is one setting, such as a method and a step
// size, and the members repeat it with other random numbers.
struct Extent {
  std::size_t members = 0, cells = 0;
  std::size_t fields = 0;  // numbers in a unit; the engine fills up a shorter one with NaN

  [[nodiscard]] std::size_t units() const { return members * cells; }
};

class Units {
 public:
  Units(std::span<const Unit> units, Extent extent) : units_(units), extent_(extent) {}

  [[nodiscard]] std::size_t members() const { return extent_.members; }
  [[nodiscard]] const Unit& at(std::size_t member, std::size_t cell) const {
    return units_[member * extent_.cells + cell];
  }
  // One field, from each member that is done.
  [[nodiscard]] std::vector<double> of(std::size_t cell, std::size_t field) const;

 private:
  std::span<const Unit> units_;
  Extent extent_;
};

// With this step size, and the number of substeps that suits it unless the experiment has one.
[[nodiscard]] StepSettings settings_for(const Setup& setup, double step_size);

class Plan {
 public:
  explicit Plan(Setup setup) : setup_(std::move(setup)) {}
  Plan(const Plan&) = delete;
  Plan& operator=(const Plan&) = delete;
  virtual ~Plan() = default;

  [[nodiscard]] virtual Extent extent() const = 0;

  // Depends on its arguments alone, and is called from many threads at once.
  [[nodiscard]] virtual Unit compute(int member, std::size_t cell) const = 0;

  // From the units that are done, which may be none. The engine adds the titles, the notices below
  // and each claim's setting.
  [[nodiscard]] virtual StudyResult report(const Units& units) const = 0;

  [[nodiscard]] virtual std::string setting() const { return setup_.experiment().title; }
  // Whose its claims are, apart from those that its report names in StudyResult::claimants.
  [[nodiscard]] virtual std::string claimant() const { return "the paper"; }
  [[nodiscard]] const std::vector<std::string>& notices() const { return notices_; }

 protected:
  [[nodiscard]] const Training& training() const { return setup_.training(); }
  [[nodiscard]] std::size_t members() const { return static_cast<std::size_t>(training().members); }

  [[nodiscard]] StepSettings settings_at(double step_size) const {
    return settings_for(setup_, step_size);
  }

  // Makes the start a minimizer, by descending from it if it is none.
  void move_to_minimizer();

  // The factor, at most 1, that brings a study's default step sizes below `share` of GD's limit.
  [[nodiscard]] double step_scale(double largest_step_size, double share);

  Setup setup_;
  std::vector<std::string> notices_;
};

// Belongs on a worker thread: it may find a minimizer, or compute step limits.
using Prepare = std::function<std::unique_ptr<Plan>(const Setup&)>;

template <class Kind, class Options>
[[nodiscard]] Prepare preparing(const Options& options) {
  return [options](const Setup& setup) { return std::make_unique<Kind>(setup, options); };
}

// Thrown while preparing, when the study has nothing to measure on this experiment. The result then
// has no units, and gives this reason.
struct Unsuitable : std::runtime_error {
  using std::runtime_error::runtime_error;
};

[[nodiscard]] Prepare read_critical_step(Keys& keys);
[[nodiscard]] Prepare read_error_bands(Keys& keys);
[[nodiscard]] Prepare read_covariance_tracking(Keys& keys);
[[nodiscard]] Prepare read_sharp_regime(Keys& keys);
[[nodiscard]] Prepare read_stability_map(Keys& keys);
[[nodiscard]] Prepare read_edge_of_stability(Keys& keys);
[[nodiscard]] Prepare read_sweep(Keys& keys);

[[nodiscard]] Prepare read_weak_order(Keys& keys);
[[nodiscard]] Prepare read_exit_time(Keys& keys);
[[nodiscard]] Prepare read_moments(Keys& keys);
[[nodiscard]] Prepare read_invariant_measure(Keys& keys);
[[nodiscard]] Prepare read_error_estimate(Keys& keys);
[[nodiscard]] Prepare read_escape_time(Keys& keys);
[[nodiscard]] Prepare read_implicit_bias(Keys& keys);

}  // namespace pinnscope
