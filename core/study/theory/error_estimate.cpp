// SGD's long-run loss against β = η/n, beside the estimate from the SDE's stationary law.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/study/theory/theory_plan.h"

namespace pinnscope {
namespace {

struct ErrorEstimateOptions {
  double time;
  std::vector<double> sizes;
  bool sizes_given;
  std::vector<double> batches;
};

struct Pair {
  StepSettings settings;
  double beta;
  double predicted, linearised;  // the excess loss of the SDE, and of linearised SGD
};

// Up to this ηλ, linearised SGD is within 8% of the SDE.
constexpr double small_step = 0.15;
constexpr double tolerance = 0.12;
constexpr std::int64_t samples = 2000;

// A cell is a pair of a step size and a batch size. Its one field is the mean excess loss.
class ErrorEstimate final : public TheoryPlan {
 public:
  ErrorEstimate(const Setup& setup, const ErrorEstimateOptions& options)
      : TheoryPlan(setup), batch_count_(options.batches.size()) {
    require_small_model();
    StepRule rule = training().rule;
    rule.batch = static_cast<int>(options.batches.front());
    move_to_noisy_minimizer(rule);
    least_loss_ = objective().loss(setup_.centre());
    const double scale = options.sizes_given ? 1 : step_scale(options.sizes.back(), 0.75);
    time_ = options.time * scale;
    const Matrix hessian = Landscape(objective(), {.rule = rule}).hessian(setup_.centre());
    for (const double size : options.sizes) {
      for (const double batch : options.batches) {
        StepSettings settings = settings_at(size * scale);
        settings.rule.batch = static_cast<int>(batch);
        const Matrix diffusion = Landscape(objective(), settings).diffusion(setup_.centre());
        const StationaryLaw law =
            pairs_.empty() ? checked_law(settings, time_ / 3) : StationaryLaw(hessian, diffusion);
        pairs_.push_back({settings, settings.step_size / batch, diffusion.trace() / 4,
                          law.excess_loss(settings.step_size)});
      }
    }
    if (rule.noise > 0 || rule.boundary_batch != batch_all) {
      notices_.emplace_back(
          "Injected noise and sampled boundary points do not shrink with the batch, so here even "
          "the prediction does not depend on β alone.");
    }
  }

  [[nodiscard]] Extent extent() const override { return {members(), pairs_.size(), 1}; }

  [[nodiscard]] Unit compute(int member, std::size_t cell) const override {
    const StepSettings& settings = pairs_[cell].settings;
    Trial trial(setup_, Method::sgd, settings, setup_.centre(),
                member * static_cast<int>(pairs_.size()) + static_cast<int>(cell));
    const std::int64_t steps = steps_in(time_, settings.step_size);
    const std::int64_t stride = std::max<std::int64_t>(1, steps / samples);
    double sum = 0, count = 0;
    for (std::int64_t step = steps / 3 + 1; step <= steps; step += stride) {
      trial.advance_to(step);
      sum += trial.loss() - least_loss_;
      ++count;
    }
    return {sum / count};
  }

  [[nodiscard]] StudyResult report(const Units& units) const override {
    StudyResult result;
    Table table{.name = "pairs",
                .title = "The long-run excess loss of each pair",
                .columns = {"step_size", "batch", "beta", "excess", "standard_error", "predicted",
                            "linearised_sgd", "ratio"}};
    std::vector<Estimate> excesses;
    std::ptrdiff_t diverged = 0;
    for (std::size_t cell = 0; const Pair& pair : pairs_) {
      const auto values = units.of(cell++, 0);
      diverged += std::ranges::count(values, infinity);
      const Estimate& excess = excesses.emplace_back(mean_of(values));
      table.rows.push_back({pair.settings.step_size, static_cast<double>(pair.settings.rule.batch),
                            pair.beta, excess.value, excess.error, pair.predicted, pair.linearised,
                            excess.value / pair.predicted});
    }
    if (diverged > 0) {
      result.notices.push_back(
          fmt::format("{} runs diverged, so their pairs have no long-run loss.", diverged));
    }
    result.tables = {std::move(table)};
    result.figures = {figure(excesses)};
    add_claims(result, excesses);
    return result;
  }

 private:
  [[nodiscard]] double stiffness(const Pair& pair) const {
    return pair.settings.step_size * setup_.mode().sharpness;
  }

  [[nodiscard]] Figure figure(const std::vector<Estimate>& excesses) const {
    Axis beta = log_axis("β = η/n");
    beta.link = "beta";
    Panel losses{.id = "loss",
                 .title = "Long-run expected loss",
                 .x = beta,
                 .y = {.label = "E[L]"},
                 .markers = {horizontal(least_loss_, "L(θ*)", Style::reference(1))}};
    Panel above{
        .id = "excess", .title = "Excess over L(θ*)", .x = beta, .y = log_axis("E[L] − L(θ*)")};
    Panel ratios{.id = "ratio",
                 .title = "Where β stops being enough",
                 .x = log_axis("ηλ"),
                 .y = {.label = "excess over its estimate"},
                 .markers = {horizontal(1, "")}};

    std::vector<Pair> by_beta = pairs_;
    std::ranges::stable_sort(by_beta, {}, &Pair::beta);
    Series estimate{.label = "Laplace estimate", .style = Style::reference()}, total = estimate;
    for (const Pair& pair : by_beta) {
      add_point(estimate, pair.beta, pair.predicted);
      add_point(total, pair.beta, least_loss_ + pair.predicted);
    }
    losses.series = {total};
    above.series = {estimate};
    ratios.series = {{.label = "linearised SGD", .style = Style::reference(2)}};
    for (std::size_t cell = 0; cell < pairs_.size(); ++cell) {
      const Pair& pair = pairs_[cell];
      if (cell % batch_count_ == 0) {
        const Series series{.label = fmt::format("η = {:.3g}", pair.settings.step_size),
                            .shape = Shape::points,
                            .style = Style::category(static_cast<int>(cell / batch_count_))};
        for (Panel* panel : {&losses, &above, &ratios}) panel->series.push_back(series);
        add_point(ratios.series.front(), stiffness(pair), pair.linearised / pair.predicted);
      }
      add_point(losses.series.back(), pair.beta, excesses[cell].plus(least_loss_));
      add_point(above.series.back(), pair.beta, excesses[cell]);
      add_point(ratios.series.back(), stiffness(pair), excesses[cell].times(1 / pair.predicted));
    }
    return {.caption = fmt::format(
                "SGD's loss averaged from time {:.3g} to {:.3g} over {} runs, with 95% intervals; "
                "each symbol is one step size at {} batch sizes. The estimate is L(θ*) + tr(ηΣ + "
                "vI)/4. Pairs with the same β share it while ηλ is small, and rise above it as η "
                "nears GD's limit, ηλ = 2.",
                time_ / 3, time_, members(), batch_count_),
            .panels = {std::move(losses), std::move(above), std::move(ratios)}};
  }

  // Of the pairs with ηλ up to `most`, the two with the same β that differ most.
  [[nodiscard]] Claim collapse(const std::vector<Estimate>& excesses, double most,
                               std::string statement) const {
    Claim claim{.statement = std::move(statement),
                .reported = "the long-run loss depends on β alone",
                .measured = "no two such pairs share a β"};
    double widest = -1;
    for (std::size_t high = 0; high < pairs_.size() && stiffness(pairs_[high]) <= most; ++high) {
      for (std::size_t low = 0; low < high; ++low) {
        if (std::abs(pairs_[high].beta / pairs_[low].beta - 1) > 1e-9) continue;
        const Estimate ratio = ratio_of(excesses[high], excesses[low]);
        if (!(std::abs(std::log(ratio.value)) > widest)) continue;
        widest = std::abs(std::log(ratio.value));
        claim.measured =
            fmt::format("the widest ratio is {}, for η = {:.3g} against {:.3g}", ratio.text(),
                        pairs_[high].settings.step_size, pairs_[low].settings.step_size);
        claim.verdict = lies_within(ratio, 0.8, 1.2);
      }
    }
    return claim;
  }

  void add_claims(StudyResult& result, const std::vector<Estimate>& excesses) const {
    std::vector<double> logs;
    std::vector<Estimate> small;
    double sum = 0, variance = 0, agreeing = not_a_number;
    bool all_agree = true;
    for (std::size_t cell = 0; const Pair& pair : pairs_) {
      const Estimate ratio = excesses[cell].times(1 / pair.predicted);
      if (stiffness(pair) <= small_step) {
        logs.push_back(std::log(pair.beta));
        small.push_back(excesses[cell]);
        sum += ratio.value;
        variance += ratio.error * ratio.error;
      }
      all_agree = all_agree && std::abs(ratio.value - 1) <= 0.2;
      if (++cell % batch_count_ == 0 && all_agree) agreeing = pair.settings.step_size;
    }
    const auto count = static_cast<double>(small.size());
    const Estimate ratio = Estimate::normal(sum / count, std::sqrt(variance) / count);
    const Estimate slope = slope_of_log(logs, small);
    result.summary = {{"least_loss", least_loss_},
                      {"slope", slope.value},
                      {"ratio_to_estimate", ratio.value},
                      {"largest_agreeing_step_size", agreeing}};
    const std::string regime = fmt::format("While ηλ ≤ {}, ", small_step);
    result.claims = {
        {.statement = regime + "the loss falls to L(θ*) in proportion to β",
         .reported = "a slope of 1 on log axes",
         .measured = slope.text(),
         .verdict = lies_within(slope, 0.85, 1.15)},
        {.statement = regime + "the excess loss is within 12% of the Laplace estimate",
         .reported = "tr(ηΣ + vI)/4",
         .measured = "a mean ratio of " + ratio.text(),
         .verdict = lies_within(ratio, 1 - tolerance, 1 + tolerance)},
        collapse(excesses, small_step, regime + "pairs with the same β agree to within 20%"),
        collapse(excesses, infinity,
                 "At every step size, pairs with the same β agree to within 20%")};
    result.claimants = {{result.claims[1].statement, "Laplace's method"},
                        {result.claims.back().statement, "a guess beyond the theory"}};
    result.claims.back().remark =
        "The theory is a limit of small steps, and does not promise this.";
  }

  std::size_t batch_count_;
  double time_ = 0, least_loss_ = 0;
  std::vector<Pair> pairs_;  // by step size, then by batch size
};

}  // namespace

Prepare read_error_estimate(Keys& keys) {
  keys.uses({"start", "members"});
  const ErrorEstimateOptions options{
      .time =
          keys.number({"time", "Time", "The length of a run; its last two thirds are averaged."},
                      30, {1e-12, 1e6}),
      .sizes = keys.step_sizes({0.00125, 0.0025, 0.005, 0.01, 0.02, 0.04}),
      .sizes_given = keys.given("step_sizes"),
      .batches =
          keys.numbers({"batches", "Batch sizes", "The values of n."}, {8, 16, 32, 64}, {1, 1e6})};
  for (const double batch : options.batches) {
    if (batch != std::floor(batch)) {
      keys.fail("batches", fmt::format("has {}, but must have whole numbers", batch));
    }
  }
  return preparing<ErrorEstimate>(options);
}

}  // namespace pinnscope
