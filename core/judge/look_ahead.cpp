#include "core/judge/look_ahead.h"

#include <algorithm>
#include <limits>

#include "core/judge/collapse.h"
#include "core/judge/thresholds.h"
#include "core/support/parallel.h"
#include "core/training/trainer.h"

namespace pinnscope {

double late_loss(const Track& track) {
  const Stretch& stretch = track.stretch;
  if (track.diverged || stretch.count == 0) return std::numeric_limits<double>::infinity();
  const std::size_t skipped = 2 * stretch.blocks.size() / 3;
  double sum = 0;
  for (const Stretch::Block& block : std::span(stretch.blocks).subspan(skipped)) sum += block.sum;
  return sum / static_cast<double>(stretch.count -
                                   static_cast<std::int64_t>(skipped) * stretch.block_length);
}

LookAhead look_ahead(const Setup& setup, const Track& track, const StepRule& rule,
                     std::span<const double> step_sizes, std::int64_t steps) {
  const FlushDenormals flush;
  LookAhead ahead{track.state.step, steps, setup.objective().loss(track.state.parameters),
                  std::vector<Fork>(step_sizes.size())};
  std::vector<int> collapsed(step_sizes.size());
  double best = std::numeric_limits<double>::infinity();
  // One at a time, so that the pool's threads stay with the run itself.
  for (std::size_t i = 0; i < step_sizes.size(); ++i) {
    Track copy = track;
    copy.changes_applied = setup.training().changes.size();
    copy.stretch = {};
    Trainer(setup, copy, StepSettings{step_sizes[i], rule}).advance_to(track.state.step + steps);
    ahead.forks[i] = {step_sizes[i], late_loss(copy)};
    collapsed[i] = collapse_of(setup, copy.state.parameters, ahead.forks[i].loss) ? 1 : 0;
    best = std::min(best, ahead.forks[i].loss);
  }
  const double negligible =
                   std::max(threshold::negligible_loss * setup.loss_scale(), setup.rounding_loss()),
               now = ahead.loss + negligible;
  for (std::size_t i = 0; i < step_sizes.size(); ++i) {
    Fork& fork = ahead.forks[i];
    const double level = std::max(now, best);
    if (has_diverged(fork.loss) || (fork.loss > 2 * level && fork.loss > setup.loss_scale() / 2) ||
        (collapsed[i] != 0 && fork.loss > 1.5 * best &&
         fork.step_size > std::ranges::min(ahead.forks, {}, &Fork::loss).step_size)) {
      fork.outlook = Outlook::fails;
    } else if (fork.loss > 2 * level) {
      fork.outlook = Outlook::rises;
    } else if (fork.loss > 3 * best + negligible) {
      fork.outlook = Outlook::slow;
    }
  }
  return ahead;
}

}  // namespace pinnscope
