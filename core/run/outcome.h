// What became of a run. docs/science.md has the rules.
#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <vector>

#include "core/support/types.h"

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

// The batch losses since a run's last change, in constant memory.
struct Stretch {
  static constexpr std::size_t most_blocks = 64;  // when they are full, each two become one

  struct Block {
    double sum = 0, least = 0, peak = 0;
    bool operator==(const Block&) const = default;
  };

  std::int64_t first_step = 0;
  Vector start;           // θ then, after any kick; empty if that is not known
  double first_loss = 0;  // of the first batch
  std::int64_t count = 0;
  std::int64_t block_length = 1;
  std::vector<Block> blocks;  // the last may not be full
  // The highest rise by over a thousandfold, if any. It counts from the quietest two steps in a
  // row, since one loss may be tiny by chance.
  double rise_from = 1, rise_to = 0;
  double quietest = std::numeric_limits<double>::infinity(), group_peak = 0;

  void add(double loss);
};

// A run has left once a batch loss exceeds this. The margin is in proportion to the loss of doing
// nothing, Setup::loss_scale(), and is 1e-3 for poisson-1d, which the default stands for.
[[nodiscard]] constexpr double leaving_loss(double starting_loss, double loss_scale = 4.5) {
  return 2 * starting_loss + loss_scale / 4500;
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
  growing,
  noisy,
  stalled,
  undecided,
  edge,
};
inline constexpr std::size_t outcome_count = 13;

[[nodiscard]] const std::string& name(Status status);
[[nodiscard]] const std::string& name(Outcome outcome);

// What the word means, as a clause that can follow it.
[[nodiscard]] const std::string& explanation(Outcome outcome);

}  // namespace pinnscope
