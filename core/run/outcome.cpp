#include "core/run/outcome.h"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>
#include <utility>

namespace pinnscope {
namespace {

double mean_of(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

}  // namespace

void LossRecord::add(double loss) {
  if (count == 0) first = loss;
  peak = std::max(peak, loss);
  burst |= loss > 1000 * std::max(least, 1e-20);
  least = std::min(least, loss);
  if (recent.size() < window) {
    recent.push_back(loss);
  } else {
    recent[static_cast<std::size_t>(count) % window] = loss;
  }
  if (std::has_single_bit(static_cast<std::uint64_t>(++count))) {
    earlier_level = std::exchange(later_level, mean_of(recent));
  }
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
  if (group_peak > 1000 * quietest && group_peak > rise_to) {
    rise_from = quietest;
    rise_to = group_peak;
  }
  quietest = std::min(quietest, std::exchange(group_peak, 0));
}

const std::string& name(Status status) {
  static const std::array<std::string, 3> names{"finished", "diverged", "frozen"};
  return names[static_cast<std::size_t>(status)];
}

const std::string& name(Outcome outcome) {
  static const std::array<std::string, outcome_count> names{
      "converged", "descending", "burst", "oscillating", "catapulted", "lost", "diverged",
      "frozen",    "growing",    "noisy", "stalled",     "undecided",  "edge"};
  return names[static_cast<std::size_t>(outcome)];
}

const std::string& explanation(Outcome outcome) {
  static const std::array<std::string, outcome_count> explanations{
      "the loss is down, and nothing is known to be left to gain",
      "the loss is still falling",
      "the loss shot up over a thousandfold and came back",
      "the loss keeps going up and down",
      "the loss rose, and the run settled in a flatter place",
      "the run is far off, and little better than doing nothing, or worse",
      "the loss is no longer a usable number",
      "the step is past the limit, but the error is below rounding and cannot grow; this says "
      "nothing about stability",
      "the loss is rising",
      "noise holds the loss at a floor",
      "the run has settled, but not on the solution",
      "it is too early to tell",
      "the run oscillates at its step limit, while its mean loss still falls"};
  return explanations[static_cast<std::size_t>(outcome)];
}

}  // namespace pinnscope
