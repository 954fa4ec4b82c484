// Claims on training at the edge of stability, put to the test from random starts.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "core/analysis/curvature_measures.h"
#include "core/dynamics/central_flow.h"
#include "core/dynamics/method_kind.h"
#include "core/judge/judge.h"
#include "core/study/drawing.h"
#include "core/study/trial.h"

namespace pinnscope {
namespace {

struct EdgeOfStabilityOptions {
  std::size_t windows;
  double sgd_share;
};

constexpr std::array methods{Method::gd, Method::central, Method::sgd};
constexpr std::size_t gd = 0, central = 1, sgd = 2;
constexpr std::size_t blocks_per_window = 5;
constexpr double at_edge = 0.95;  // ηλ/2

// The methods with a preconditioner, each with the cell that runs it as well.
constexpr std::array adaptive{std::pair(Method::adam, gd), std::pair(Method::soap, sgd)};

// A cell is a method. A unit has these fields for each block of steps in turn, and then for each
// block the adaptive method's preconditioned sharpness over its threshold.
class EdgeOfStability final : public Plan {
  enum Field : std::uint8_t { mean_loss, sharpness, batch, field_count };  // the last two times η/2

 public:
  EdgeOfStability(const Setup& setup, const EdgeOfStabilityOptions& options)
      : Plan(setup),
        options_(options),
        blocks_(options.windows * blocks_per_window),
        block_steps_(
            std::max<std::int64_t>(training().steps / static_cast<std::int64_t>(blocks_), 1)),
        step_size_(setup.step_size()) {
    const StepRule& rule = training().rule;
    if (rule.warmup > 0 || rule.decay != 1 || rule.schedule != StepSchedule::constant ||
        rule.clip > 0)
      notices_.emplace_back(
          "The claims are about a constant step size, so the schedule and the clipping are left "
          "out.");
  }

  [[nodiscard]] Extent extent() const override {
    return {members(), methods.size(), blocks_ * (field_count + 1)};
  }

  [[nodiscard]] Unit compute(int member, std::size_t cell) const override {
    const StepSettings settings{
        step_size_of(cell),
        {.batch = training().rule.batch, .boundary_batch = training().rule.boundary_batch}};
    const Objective& objective = setup_.analysis_objective();
    Trial trial(setup_, methods[cell], settings, member);
    const Track& track = trial.track();
    Unit unit(blocks_ * field_count, not_a_number);
    for (const auto& [method, host] : adaptive) {
      if (host == cell) add_ratios(method, member, unit);
    }
    for (std::size_t block = 0; block < blocks_; ++block) {
      double sum = 0;
      Vector before;
      for (std::int64_t step = 0; step < block_steps_; ++step) {
        if (step + 1 == block_steps_) before = trial.parameters();
        if (!trial.advance()) return unit;
        sum += cell == central
                   ? kind_of(Method::central).recent_prediction(track.state, 1)
                   : track.losses.recent[static_cast<std::size_t>(track.losses.count - 1) %
                                         LossRecord::window];
      }
      unit[place(block, mean_loss)] = sum / static_cast<double>(block_steps_);
      // GD's sharpness swings with θ, so it is taken in the middle of a step.
      unit[place(block, sharpness)] =
          settings.step_size / 2 *
          measured_sharpness(objective, cell == gd ? Vector((before + trial.parameters()) / 2)
                                                   : trial.parameters());
      if (cell == sgd)
        unit[place(block, batch)] =
            settings.step_size / 2 *
            batch_sharpness(objective, trial.parameters(), settings.rule, 0.03);
    }
    return unit;
  }

  [[nodiscard]] StudyResult report(const Units& units) const override {
    Table runs{
        .name = "runs",
        .title =
            "Each seed: late sharpness over 2/η, and the central flow's gap from GD's mean loss",
        .columns = {"member", "gd_sharpness", "windows_at_edge", "median_gap", "worst_gap",
                    "sgd_batch_sharpness", "sgd_sharpness"}};
    std::vector<double> settled, gaps, batches;
    int reached = 0, lost = 0, windows = 0;
    for (std::size_t member = 0; member < members(); ++member) {
      const Unit &descent = units.at(member, gd), &noisy = units.at(member, sgd);
      std::vector<double> own;
      for (std::size_t window = 0; window < options_.windows; ++window) {
        if (const double value = gap(units, member, window);
            window_mean(descent, window, sharpness) > at_edge && !std::isnan(value))
          own.push_back(value);
      }
      reached += own.empty() ? 0 : 1;
      windows += static_cast<int>(own.size());
      lost += static_cast<int>(
          std::ranges::count_if(own, [](double value) { return value > tracking_tolerance; }));
      settled.push_back(late(descent, sharpness));
      gaps.push_back(median(own));
      batches.push_back(late(noisy, batch));
      runs.rows.push_back({static_cast<double>(member), settled.back(),
                           static_cast<double>(own.size()), gaps.back(), quantile(own, 1),
                           batches.back(), late(noisy, sharpness)});
    }
    const Estimate gd_ratio = mean_of_known(settled), gap = mean_of_known(gaps),
                   sgd_ratio = mean_of_known(batches);
    StudyResult result{.summary = {{"step_size", step_size_},
                                   {"sharpness_ratio.gd", gd_ratio.value},
                                   {"central_flow_gap", gap.value},
                                   {"batch_sharpness_ratio.sgd", sgd_ratio.value}},
                       .figures = {figure(units)}};
    result.tables = {
        std::move(runs),
        series_table("sharpness", "ηλ/2 against the step", result.figures[0].panels[0]),
        series_table("losses", "The mean loss against the step", result.figures[0].panels[1])};

    const std::string unreached = reached == 0 && gd_ratio.value > 0
                                      ? fmt::format(
                                            "GD never reached the edge. At the sharpness that it "
                                            "ends with, that would take a step size of {:.2g}.",
                                            step_size_ / gd_ratio.value)
                                      : "";
    result.claims = {
        {.statement = "GD's sharpness settles at 2/η",
         .reported = "it hovers at or just above  2/η",
         .measured = "ηλ/2 in the last third is " + gd_ratio.text(),
         .verdict = reached == 0 ? Finding::inconclusive : lies_within(gd_ratio, 0.9, 1.1),
         .remark = unreached.empty() ? divergence(settled) : unreached},
        {.statement = "The central flow tracks GD's mean loss at the edge, to 10%",
         .reported = "it predicts the time-averaged loss",
         .measured = "the gap in the median window, in percent, is " + gap.times(100).text(),
         .verdict = lies_within(gap, -infinity, 0.1),
         .remark = lost == 0
                       ? ""
                       : fmt::format(
                             "It lost track, by over {:.0f}%, in {} of the {} windows at the edge.",
                             100 * tracking_tolerance, lost, windows)},
        {.statement = "SGD's batch sharpness settles at 2/η",
         .reported = "it hovers round 2/η, with λ below",
         .measured = "η/2 times the batch sharpness in the last third is " + sgd_ratio.text(),
         .verdict = lies_within(sgd_ratio, 0.9, 1.1),
         .remark = sgd_ratio.high < 0.9
                       ? "It stays below in these runs; longer ones may rise further. " +
                             divergence(batches)
                       : divergence(batches)}};
    for (const auto& [method, host] : adaptive) add_claim(units, method, host, result);
    const std::array claimants{"Cohen et al. (2021)", "Cohen et al. (2025)",
                               "Andreyev and Beneventano (2024)", "Cohen et al. (2022)",
                               "this project's prototype"};
    for (std::size_t i = 0; i < claimants.size(); ++i)
      result.claimants[result.claims[i].statement] = claimants[i];
    for (const Claim& claim : std::span(result.claims).first(2)) {
      if (!claim.remark.empty() && units.of(central, 0).size() == members())
        result.notices.push_back(claim.remark);
    }
    return result;
  }

 private:
  [[nodiscard]] static std::size_t place(std::size_t block, Field field) {
    return block * field_count + field;
  }
  [[nodiscard]] std::size_t ratio_place(std::size_t block) const {
    return blocks_ * field_count + block;
  }

  // On all points, and with the method's own decay rates.
  void add_ratios(Method method, int member, Unit& unit) const {
    const StepSettings settings{step_size_, {.batch = batch_all}};
    Trial trial(setup_, method, settings, member);
    for (std::size_t block = 0; block < blocks_; ++block) {
      for (std::int64_t step = 0; step < block_steps_; ++step) {
        if (!trial.advance()) return;
      }
      unit.push_back(
          step_size_ / stability_threshold(method, settings.rule) *
          measured_sharpness(setup_.analysis_objective(), trial.parameters(),
                             preconditioner_of(method, trial.track().state, settings.rule)));
    }
  }

  void add_claim(const Units& units, Method method, std::size_t host, StudyResult& result) const {
    std::vector<double> ratios;
    for (std::size_t member = 0; member < members(); ++member) {
      const Unit& unit = units.at(member, host);
      const bool whole = !unit.empty() && !std::isnan(unit.back());
      ratios.push_back(
          whole ? median({unit.end() - static_cast<Index>(blocks_ - 2 * blocks_ / 3), unit.end()})
                : not_a_number);
      result.tables[0].rows[member].emplace_back(ratios.back());
    }
    result.tables[0].columns.push_back(name(method) + "_sharpness");
    const Estimate ratio = mean_of_known(ratios);
    result.summary.emplace_back("sharpness_ratio." + name(method), ratio.value);
    const bool soap = method == Method::soap;
    const auto missing =
        std::ranges::count_if(ratios, [](double each) { return std::isnan(each); });
    result.claims.push_back(
        {.statement =
             fmt::format("{}'s preconditioned sharpness settles {} {:.0f}/η", label(method),
                         soap ? "just under" : "at", stability_threshold(method, {})),
         .reported =
             soap ? "at 0.86 to 0.92 of it, in six runs of six" : "it hovers at that threshold",
         .measured = "its share of that in the last third is " + ratio.text(),
         .verdict = soap ? lies_within(ratio, 0.8, 1) : lies_within(ratio, 0.9, 1.1),
         .remark = missing == 0
                       ? ""
                       : fmt::format("{} of {} runs diverged or were not made, and are left out.",
                                     missing, ratios.size())});
  }

  [[nodiscard]] double step_size_of(std::size_t cell) const {
    return cell == sgd ? options_.sgd_share * step_size_ : step_size_;
  }
  [[nodiscard]] double step_after(std::size_t blocks) const {
    return static_cast<double>(blocks) * static_cast<double>(block_steps_);
  }

  [[nodiscard]] static double window_mean(const Unit& unit, std::size_t window, Field field) {
    if (unit.empty()) return not_a_number;
    double sum = 0;
    for (std::size_t i = 0; i < blocks_per_window; ++i)
      sum += unit[place(window * blocks_per_window + i, field)];
    return sum / blocks_per_window;
  }

  // Infinite where only the flow has diverged.
  [[nodiscard]] static double gap(const Units& units, std::size_t member, std::size_t window) {
    const double real = window_mean(units.at(member, gd), window, mean_loss),
                 predicted = window_mean(units.at(member, central), window, mean_loss);
    if (std::isnan(predicted) && !std::isnan(real) && !units.at(member, central).empty())
      return infinity;
    return std::abs(predicted / real - 1);
  }

  // NaN for a run that diverged.
  [[nodiscard]] double late(const Unit& unit, Field field) const {
    if (unit.empty() || std::isnan(unit[place(blocks_ - 1, mean_loss)])) return not_a_number;
    std::vector<double> values;
    for (std::size_t block = 2 * blocks_ / 3; block < blocks_; ++block)
      values.push_back(unit[place(block, field)]);
    return median(values);
  }

  [[nodiscard]] static Estimate mean_of_known(std::vector<double> values) {
    std::erase_if(values, [](double value) { return std::isnan(value); });
    return mean_of(values);
  }

  [[nodiscard]] static std::string divergence(std::span<const double> values) {
    const auto count =
        std::ranges::count_if(values, [](double value) { return std::isnan(value); });
    return count == 0
               ? ""
               : fmt::format("{} of {} runs diverged, and are left out.", count, values.size());
  }

  [[nodiscard]] Series course(const Units& units, std::size_t cell, Field field) const {
    Series series = series_of(methods[cell]);
    for (std::size_t block = 0; block < blocks_; ++block)
      add_spread(series, step_after(block + 1), units.of(cell, place(block, field)));
    return series;
  }

  [[nodiscard]] Figure figure(const Units& units) const {
    const Axis steps{.label = "step", .link = "step"};
    const Marker edge = horizontal(1, "2/η", Style::reference(1));
    Series gaps = series_of(Method::central, Shape::line_points);
    gaps.label.clear();
    for (std::size_t window = 0; window < options_.windows; ++window) {
      std::vector<double> values;
      values.reserve(members());
      for (std::size_t member = 0; member < members(); ++member)
        values.push_back(100 * gap(units, member, window));
      add_spread(gaps, step_after((2 * window + 1) * blocks_per_window) / 2, values);
    }
    Series batches = course(units, sgd, batch), whole = course(units, sgd, sharpness);
    batches.label = "batch sharpness";
    whole.label = "λ";
    whole.style = Style::category(0);
    std::vector<Series> ratios;
    for (const auto& [method, host] : adaptive) {
      Series& series = ratios.emplace_back(series_of(method));
      for (std::size_t block = 0; block < blocks_; ++block)
        add_spread(series, step_after(block + 1), units.of(host, ratio_place(block)));
    }
    const int size = training().rule.batch;
    return {
        .caption = fmt::format(
            "{} runs of {:.0f} steps: GD, its central flow, Adam and SOAP on every point at η = "
            "{:.3g}, and SGD at {:.3g} "
            "with {}. Lines are medians, and bands hold the middle 80% of the runs. Losses are "
            "means over {} steps, and gaps over windows of {:.0f}.",
            members(), step_after(blocks_), step_size_, step_size_of(sgd),
            size == batch_all ? "every point" : fmt::format("batches of {}", size), block_steps_,
            step_after(blocks_per_window)),
        .panels = {{.id = "sharpness",
                    .title = "GD's sharpness",
                    .x = steps,
                    .y = {.label = "ηλ/2"},
                    .series = {course(units, gd, sharpness), course(units, central, sharpness)},
                    .markers = {edge}},
                   {.id = "loss",
                    .title = "GD's mean loss, and its prediction",
                    .x = steps,
                    .y = log_axis("mean loss"),
                    .series = {course(units, gd, mean_loss), course(units, central, mean_loss)}},
                   {.id = "batch-sharpness",
                    .title = "SGD's sharpness",
                    .x = steps,
                    .y = {.label = "η/2 × sharpness"},
                    .series = {batches, whole},
                    .markers = {edge}},
                   {.id = "gap",
                    .title = "The prediction's gap from GD",
                    .x = steps,
                    .y = {.label = "gap in percent", .least = 0},
                    .series = {gaps},
                    .markers = {horizontal(10, "10%", Style::reference(1))}},
                   {.id = "preconditioned",
                    .title = "Preconditioned sharpness",
                    .x = steps,
                    .y = {.label = "share of the threshold", .least = 0, .greatest = 1.5},
                    .series = ratios,
                    .markers = {horizontal(1, "threshold", Style::reference(1))}}}};
  }

  EdgeOfStabilityOptions options_;
  std::size_t blocks_;
  std::int64_t block_steps_;
  double step_size_;
};

}  // namespace

Prepare read_edge_of_stability(Keys& keys) {
  keys.uses({"start", "step_size", "members", "steps", "batch"});
  keys.prefer("training.start=" + Start().name);  // random
  return preparing<EdgeOfStability>(EdgeOfStabilityOptions{
      .windows = keys.count(
          {"windows", "Windows", "The stretches of a run over which GD's loss is averaged."}, 10,
          {2, 1000}),
      .sgd_share =
          keys.number({"sgd_share", "SGD's share",
                       "SGD's step size as a multiple of GD's, since batches lower the limit."},
                      0.4, {1e-6, 100})});
}

}  // namespace pinnscope
