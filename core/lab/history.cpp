// Medians, bands and the thinning of old samples.
#include "core/lab/history.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "core/numerics/quantile.h"
#include "core/numerics/random.h"

namespace pinnscope {
namespace {

void absorb(Sample& later, const Sample& earlier) {
  for (std::size_t method = 0; method < later.methods.size(); ++method) {
    for (std::size_t reading = 0; reading < later.methods[method].size(); ++reading) {
      Spread& kept = later.methods[method][reading];
      const Spread other = earlier.at(method, reading);
      if (std::isnan(kept.middle)) {
        kept = other;
      } else if (earlier.step + 1 == later.step) {
        kept.before = other.middle;
      }
      kept.low = std::fmin(kept.low, other.low);
      kept.high = std::fmax(kept.high, other.high);
    }
  }
}

}  // namespace

Spread spread_of(std::vector<double> values) {
  std::erase_if(values, [](double value) { return std::isnan(value); });
  if (values.empty()) return {};
  std::ranges::sort(values);
  const std::size_t last = values.size() - 1;
  const std::size_t tenth = values.size() / 10;
  return {.middle = median(values), .low = values[tenth], .high = values[last - tenth]};
}

std::int64_t jitter(std::int64_t step, std::int64_t count) {
  double share = 0;
  RandomStream(0, 0).fill_uniform({Purpose::analysis, step}, {&share, 1});
  return static_cast<std::int64_t>(share * static_cast<double>(count));
}

Spread Sample::at(std::size_t method, std::size_t reading) const {
  const bool present = method < methods.size() && reading < methods[method].size();
  return present ? methods[method][reading] : Spread{};
}

void History::add(Sample sample) {
  if (sample.step <= last_step()) return;
  if (samples_.size() >= capacity) {
    std::size_t kept = 1;  // the start stays as it is
    std::size_t next = 1;
    while (next < capacity / 2) {
      const std::size_t last = next + 1 + static_cast<std::size_t>(jitter(samples_[next].step, 3));
      for (std::size_t at = last; at-- > next;) absorb(samples_[last], samples_[at]);
      samples_[kept++] = std::move(samples_[last]);
      next = last + 1;
    }
    samples_.erase(samples_.begin() + static_cast<std::ptrdiff_t>(kept),
                   samples_.begin() + static_cast<std::ptrdiff_t>(next));
  }
  samples_.push_back(std::move(sample));
}

bool History::has_loss_at(std::int64_t step) const {
  const auto found = std::ranges::lower_bound(samples_, step, {}, &Sample::step);
  return found != samples_.end() && found->step == step &&
         std::ranges::any_of(found->methods, [](const std::vector<Spread>& readings) {
           return !readings.empty() && !std::isnan(readings[reading::loss].middle);
         });
}

void History::discard_after(std::int64_t step) {
  while (last_step() > step) samples_.pop_back();
}

}  // namespace pinnscope
