#include "core/study/trial.h"

#include <algorithm>
#include <cmath>

#include "core/study/statistics.h"
#include "core/support/limits.h"

namespace pinnscope {

Trial::Trial(const Setup& setup, Method method, const StepSettings& settings, int member)
    : Trial(setup, method, settings, setup.start(member), member) {}

Trial::Trial(const Setup& setup, Method method, const StepSettings& settings, Vector start,
             int stream)
    : objective_(setup.objective()),
      track_{.method = method, .member = stream, .state = {std::move(start)}},
      trainer_(setup, track_, settings),
      leaving_loss_(leaving_loss(objective_.loss(parameters()), setup.loss_scale())) {}

double Trial::peak() const { return diverged() ? infinity : track_.losses.peak; }

double Trial::loss() const {
  const double loss = diverged() ? infinity : objective_.loss(parameters());
  return has_diverged(loss) ? infinity : loss;
}

void Trial::append_end(std::vector<double>& numbers) const {
  const bool sound = std::isfinite(loss());
  for (const double value : parameters()) numbers.push_back(sound ? value : not_a_number);
}

double epsilon_of(const Setup& setup) {
  return setup.training().precision == Precision::f32 ? std::numeric_limits<float>::epsilon()
                                                      : std::numeric_limits<double>::epsilon();
}

std::int64_t steps_in(double time, double step_size) {
  return std::llround(std::clamp(time / step_size, 1.0, static_cast<double>(limits::steps)));
}

std::vector<std::int64_t> sampled_steps(std::int64_t last, std::size_t count) {
  std::vector<std::int64_t> steps{1};
  while (steps.back() < last) {
    // The ratio that would reach `last` with the samples that remain.
    const auto now = static_cast<double>(steps.back());
    const auto remaining = static_cast<double>(std::max(count, steps.size() + 1) - steps.size());
    const double next = now * std::pow(static_cast<double>(last) / now, 1 / remaining);
    steps.push_back(std::clamp<std::int64_t>(std::llround(next), steps.back() + 1, last));
  }
  return steps;
}

std::vector<double> evenly_spaced(double first, double last, std::size_t count) {
  std::vector<double> values(count);
  for (std::size_t i = 0; i < count; ++i) {
    const auto gaps = static_cast<double>(std::max<std::size_t>(count - 1, 1));
    values[i] = std::lerp(first, last, static_cast<double>(i) / gaps);
  }
  return values;
}

std::vector<double> log_spaced(double first, double last, std::size_t count) {
  std::vector<double> values = evenly_spaced(0, 1, count);
  for (double& value : values) value = value == 1 ? last : first * std::pow(last / first, value);
  return values;
}

}  // namespace pinnscope
