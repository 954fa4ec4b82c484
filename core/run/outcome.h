// What became of a run. docs/science.md has the rules.
#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <vector>

namespace pinnscope {

// Follows the batch losses of one run, in constant memory.
struct LossRecord {
  static constexpr std::size_t window = 200;

  std::int64_t count = 0;
  double first = 0;
  double peak = 0;
  double least = std::numeric_limits<double>::infinity();
  bool burst = false;          // it once rose a thousandfold over its running minimum
  double earlier_level = 0;    // the mean of `recent` a quarter to a half of the way through
  double later_level = 0;      // the same at the last power of two
  std::vector<double> recent;  // a ring of the last `window`

  void add(double loss);
  bool operator==(const LossRecord&) const = default;
};

// A run has left once a batch loss exceeds this.
[[nodiscard]] constexpr double leaving_loss(double starting_loss) {
  return 2 * starting_loss + 1e-3;
}

enum class Status : std::uint8_t { finished, diverged, frozen };

enum class Outcome : std::uint8_t {
  converged,
  descending,
  burst,
  oscillating,
  catapulted,
  lost,
  diverged,
  frozen,
};

[[nodiscard]] const std::string& name(Status status);
[[nodiscard]] const std::string& name(Outcome outcome);

// Why, as a clause that can follow the name: "the loss rose and then settled in a flatter place".
[[nodiscard]] const std::string& explanation(Outcome outcome);

}  // namespace pinnscope
