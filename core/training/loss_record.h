// What a run keeps of its batch losses.
#pragma once

#include <cstdint>
#include <limits>
#include <vector>

#include "core/support/types.h"

namespace pinnscope {

// Follows the batch losses of one run, in constant memory.
struct LossRecord {
  static constexpr std::size_t window = 200;

  std::int64_t count = 0;
  double first = 0;
  double peak = 0;
  std::vector<double> recent;  // a ring of the last `window`

  void add(double loss);
  bool operator==(const LossRecord&) const = default;
};

// The batch losses since a run's last change, in constant memory.
struct Stretch {
  static constexpr std::size_t most_blocks = 64;  // when they are full, each two become one

  static constexpr double burst = 1000;  // a rise that no batch makes by chance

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
// nothing, Setup::loss_scale(), and is 1e-3 for poisson-1d.
[[nodiscard]] constexpr double leaving_loss(double starting_loss, double loss_scale) {
  return 2 * starting_loss + loss_scale / 4500;
}

}  // namespace pinnscope
