// What was measured along a run, in bounded memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <vector>

namespace pinnscope {

inline constexpr double not_measured = std::numeric_limits<double>::quiet_NaN();

// A median, and the band around it.
struct Spread {
  double middle = not_measured, low = not_measured, high = not_measured;
  double before = not_measured;  // the median one step earlier, where that step has no sample
};

// The median and the 10th and 90th percentiles, leaving out NaN.
[[nodiscard]] Spread spread_of(std::vector<double> values);

// Where each quantity stands in a method's readings. The loss of each term follows, and after those
// each inferred coefficient.
namespace reading {
inline constexpr std::size_t loss = 0;        // its band also spans the batch losses on the way
inline constexpr std::size_t covariance = 1;  // ‖ηΣ‖_F
inline constexpr std::size_t sharpness = 2;   // preconditioned, for Adam
inline constexpr std::size_t test_loss = 3;   // of a diagonal linear network
inline constexpr std::size_t along = 4;       // the first member, in the landscape's plane
inline constexpr std::size_t across = 5;
inline constexpr std::size_t highest_loss = 6;    // of any member, batch losses on the way included
inline constexpr std::size_t error = 7;           // relative, where the sharpness is measured too
inline constexpr std::size_t predicted_loss = 8;  // by the central flow, of GD's mean
inline constexpr std::size_t oscillation =
    9;  // the distance from its middle: GD's, and as predicted
inline constexpr std::size_t first_term = 10;

// As in a session: "loss", …, and "term 1" on.
[[nodiscard]] std::string name(std::size_t reading);
}  // namespace reading

struct Sample {
  std::int64_t step = 0;
  double step_size = 0;                      // of the step that led here
  std::vector<std::vector<Spread>> methods;  // in the experiment's order

  [[nodiscard]] Spread at(std::size_t method, std::size_t reading) const;
};

// A number below `count` that looks random, but depends on `step` alone. Samples at even distances
// would turn any cycle of the run into a slower one.
[[nodiscard]] std::int64_t jitter(std::int64_t step, std::int64_t count);

class History {
 public:
  static constexpr std::size_t capacity = 4500;

  // Ignores a step that it has passed. When full, it joins the older samples in groups of two to
  // four, whose band keeps the least and the greatest.
  void add(Sample sample);
  void discard_after(std::int64_t step);

  [[nodiscard]] const std::vector<Sample>& samples() const { return samples_; }
  [[nodiscard]] std::int64_t last_step() const {
    return samples_.empty() ? -1 : samples_.back().step;
  }

 private:
  std::vector<Sample> samples_;
};

}  // namespace pinnscope
