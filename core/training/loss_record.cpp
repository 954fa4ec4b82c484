#include "core/training/loss_record.h"

#include <algorithm>
#include <utility>

namespace pinnscope {

void LossRecord::add(double loss) {
  if (count == 0) first = loss;
  peak = std::max(peak, loss);
  if (recent.size() < window) {
    recent.push_back(loss);
  } else {
    recent[static_cast<std::size_t>(count) % window] = loss;
  }
  ++count;
}

void Stretch::add(double loss) {
  if (count == 0) first_loss = loss;
  if (count == block_length * std::ssize(blocks)) {
    if (blocks.size() == most_blocks) {
      for (std::size_t i = 0; i < most_blocks / 2; ++i) {
        const Block &one = blocks[2 * i], &other = blocks[2 * i + 1];
        blocks[i] = {one.sum + other.sum, std::min(one.least, other.least),
                     std::max(one.peak, other.peak)};
      }
      blocks.resize(most_blocks / 2);
      block_length *= 2;
    }
    blocks.push_back({0, loss, loss});
  }
  Block& block = blocks.back();
  block = {block.sum + loss, std::min(block.least, loss), std::max(block.peak, loss)};
  group_peak = std::max(group_peak, loss);
  if (++count % 2 != 0) return;
  if (group_peak > burst * quietest && group_peak > rise_to) {
    rise_from = quietest;
    rise_to = group_peak;
  }
  quietest = std::min(quietest, std::exchange(group_peak, 0));
}

}  // namespace pinnscope
