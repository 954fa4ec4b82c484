#include "core/run/outcome.h"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>
#include <utility>

#include "core/run/simulation.h"
#include "core/support/parallel.h"

namespace pinnscope {
namespace {

double mean_of(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

// The last losses of a run, and of a short one only its second half.
struct Tail {
  explicit Tail(const LossRecord& record) {
    std::vector<double> losses = record.recent;
    std::ranges::rotate(losses, losses.begin() + record.count % std::ssize(losses));
    const std::int64_t kept = std::max<std::int64_t>(record.count / 2, 4);
    if (kept < std::ssize(losses)) losses.erase(losses.begin(), losses.end() - kept);
    mean = mean_of(losses);
    for (std::size_t i = 1; i < losses.size(); ++i) rises += losses[i] > losses[i - 1] ? 1 : 0;
    rises /= static_cast<double>(losses.size());
    std::ranges::sort(losses);
    median = losses[losses.size() / 2];
    greatest = losses.back();
  }

  double mean = 0, median = 0, greatest = 0;
  double rises = 0;  // the share of its steps
};

// Decides from the losses where it can, since a sharpness costs as much as thousands of steps.
class Judge {
 public:
  Judge(const Setup& setup, const Track& track)
      : setup_(setup),
        track_(track),
        losses_(track.losses),
        tail_(losses_),
        settings_(setup.settings(track.changes_applied)),
        zero_loss_(setup.zero_loss()) {
    const double epsilon = setup.objective().single_precision()
                               ? std::numeric_limits<float>::epsilon()
                               : std::numeric_limits<double>::epsilon();
    rounding_ = 1e6 * epsilon * epsilon;
  }

  Verdict verdict() {
    if (losses_.peak <= rounding_ && past_limit()) return {Status::frozen, Outcome::frozen};
    return {Status::finished, outcome()};
  }

 private:
  Outcome outcome() {
    if (descending()) return Outcome::descending;
    if (zero_loss_ > 0 && tail_.median > 0.1 * zero_loss_) return Outcome::lost;
    if (oscillating()) return Outcome::oscillating;
    if (catapulted()) return Outcome::catapulted;
    // The loss of a few points is often a thousandth of the mean by chance.
    const bool tiny_batch =
        sampled() && settings_.rule.batch != batch_all && settings_.rule.batch < 4;
    if (losses_.burst && !tiny_batch) return Outcome::burst;
    // It converged to rounding, and then the step was raised past the limit.
    if (tail_.greatest <= rounding_ && track_.changes_applied > 0 && past_limit() && !flatter())
      return Outcome::frozen;
    return Outcome::converged;
  }

  [[nodiscard]] bool sampled() const {
    return draws_batches(track_.method) &&
           (settings_.rule.batch != batch_all || settings_.rule.boundary_batch != batch_all);
  }

  [[nodiscard]] bool has_step_limit() const {
    return track_.method != Method::adam &&
           std::isfinite(stability_threshold(track_.method, settings_.rule));
  }

  [[nodiscard]] bool past_limit() const {
    if (!has_step_limit()) return false;
    const StepLimits limits = track_.method == Method::sgd
                                  ? setup_.limits(settings_.rule)
                                  : StepLimits{.gd = 2 / setup_.mode().sharpness};
    return settings_.step_size > limit_of(track_.method, limits, settings_.rule);
  }

  [[nodiscard]] bool descending() const {
    const bool from_scratch = setup_.training().start.random() || losses_.first > 0.25 * zero_loss_;
    if (!from_scratch && losses_.peak > leaving_loss(losses_.first)) return false;
    const bool smooth = tail_.rises == 0;
    const double earlier = losses_.count < 4 ? losses_.first : losses_.earlier_level;
    const double negligible = (from_scratch ? 1e-10 : 1e-4) * zero_loss_;
    const double now = smooth ? std::ranges::min(losses_.recent) : tail_.mean;
    return now > negligible && now < losses_.first && now < (smooth ? 0.999 : 0.8) * earlier;
  }

  bool oscillating() {
    if (tail_.rises < 0.25 || tail_.greatest <= 1e-4 * std::max(zero_loss_, losses_.peak))
      return false;
    if (is_continuous(track_.method) || track_.method == Method::lbfgs) return false;
    if (!sampled()) return tail_.greatest > (1 + 1e-9) * std::ranges::min(losses_.recent);
    // A batch's loss goes up and down at any step size: that is the noise floor, unless η is large.
    return !has_step_limit() || settings_.step_size * sharpness() > 0.75;
  }

  bool catapulted() {
    return has_step_limit() && losses_.peak > losses_.first &&
           (!sampled() || losses_.peak > leaving_loss(losses_.first)) && flatter();
  }

  bool flatter() {
    const bool own_start = setup_.training().start.random();
    const double at_start =
        own_start ? quick_mode(setup_.analysis_objective(), setup_.start(track_.member)).sharpness
                  : setup_.mode().sharpness;
    return sharpness() < 0.98 * at_start;
  }

  double sharpness() {
    if (!sharpness_)
      sharpness_ = quick_mode(setup_.analysis_objective(), track_.state.parameters).sharpness;
    return *sharpness_;
  }

  const Setup& setup_;
  const Track& track_;
  const LossRecord& losses_;
  Tail tail_;
  StepSettings settings_;
  double zero_loss_, rounding_ = 0;
  std::optional<double> sharpness_;
};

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

Verdict judge(const Setup& setup, const Track& track) {
  if (track.diverged) return {Status::diverged, Outcome::diverged};
  if (!track.state.parameters.allFinite()) return {Status::finished, Outcome::diverged};
  if (track.losses.recent.empty()) return {Status::finished, Outcome::descending};
  const FlushDenormals flush;
  return Judge(setup, track).verdict();
}

const std::string& name(Status status) {
  static const std::array<std::string, 3> names{"finished", "diverged", "frozen"};
  return names[static_cast<std::size_t>(status)];
}

const std::string& name(Outcome outcome) {
  static const std::array<std::string, 8> names{"converged",   "descending", "burst",
                                                "oscillating", "catapulted", "lost",
                                                "diverged",    "frozen"};
  return names[static_cast<std::size_t>(outcome)];
}

const std::string& explanation(Outcome outcome) {
  static const std::array<std::string, 8> explanations{
      "the loss fell and stayed down",
      "the loss is still falling",
      "the loss shot up over a thousandfold and came back",
      "the steps overshoot, so the loss keeps going up and down",
      "the loss rose, and the run settled in a flatter place",
      "it ended little better than u = 0",
      "the loss grew without bound",
      "the step is past the limit, but the error is below rounding and cannot grow; this says "
      "nothing about stability"};
  return explanations[static_cast<std::size_t>(outcome)];
}

}  // namespace pinnscope
