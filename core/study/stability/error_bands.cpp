// How far the solutions of many runs spread, at step sizes well inside the stable range.
#include <fmt/format.h>

#include "core/study/stability/solutions.h"
#include "core/study/stability/stability_plan.h"

namespace pinnscope {
namespace {

struct ErrorBandsOptions {
  bool sharp;
  std::vector<double> sizes;
  bool sizes_given;
};

// The cells are SGD at each step size, and then GD at the largest.
class ErrorBands final : public StabilityPlan {
 public:
  ErrorBands(const Setup& setup, const ErrorBandsOptions& options)
      : StabilityPlan(setup, options.sharp), sizes_(options.sizes), solutions_(setup_) {
    const double scale = options.sizes_given ? 1 : step_scale(sizes_.back(), 0.5);
    for (double& size : sizes_) size *= scale;
    if (sizes_.back() > gd_limit()) {
      notices_.push_back(fmt::format(
          "The step size {:.4g} is past GD's limit of {:.4g}, so it is outside the stable range.",
          sizes_.back(), gd_limit()));
    }
    for (std::string& notice : solutions_.notices()) notices_.push_back(std::move(notice));
  }

  [[nodiscard]] Extent extent() const override {
    return {members(), sizes_.size() + 1, static_cast<std::size_t>(setup_.centre().size())};
  }

  [[nodiscard]] Unit compute(int member, std::size_t cell) const override {
    Trial trial(setup_, method_of(cell), settings_at(size_of(cell)), member);
    trial.advance_to(training().steps);
    Unit unit;
    trial.append_end(unit);
    return unit;
  }

  [[nodiscard]] StudyResult report(const Units& units) const override {
    std::vector<Ensemble> ensembles;
    Table errors = Solutions::error_table();
    for (std::size_t cell = 0; cell <= sizes_.size(); ++cell) {
      const Method method = method_of(cell);
      ensembles.push_back(solutions_.of(
          units, cell, fmt::format("{}, η = {:.3g}", label(method), size_of(cell)),
          cell + 1 >= sizes_.size() ? Style::of(method) : Style::category(static_cast<int>(cell))));
      Solutions::add_row(errors, method, size_of(cell), ensembles.back());
    }
    const Ensemble &smallest = ensembles.front(), &largest = ensembles[sizes_.size() - 1];
    const Ensemble& gd = ensembles.back();
    const std::vector<Ensemble> pair{gd, largest};

    StudyResult result{
        .summary = {{"error_of_mean.sgd_smallest_step", smallest.error_of_mean.value},
                    {"error_of_mean.sgd", largest.error_of_mean.value},
                    {"error_of_mean.gd", gd.error_of_mean.value},
                    {"median_error.sgd", quantile(largest.errors, 0.5)},
                    {"median_error.gd", quantile(gd.errors, 0.5)}},
        .tables = {std::move(errors), solutions_.profile_table(ensembles)},
        .claims = claims(smallest, largest, gd)};
    result.figures.push_back(
        {.caption = fmt::format(
             "{} runs of {} steps at each step size. The mean solution and its error are those at "
             "the largest. The relative error of the mean solution has its 95% interval, and that "
             "of single runs their median and middle 80%; GD's stand a little aside.",
             members(), training().steps),
         .panels = {solutions_.solution_panel(pair), solutions_.error_panel(pair),
                    solutions_.variance_panel(ensembles), error_by_step(ensembles)}});
    if (solutions_.at_rounding_level(largest)) {
      result.figures.front().caption += " At the largest step size the errors are only rounding.";
    }
    return result;
  }

 private:
  [[nodiscard]] Method method_of(std::size_t cell) const {
    return cell < sizes_.size() ? Method::sgd : Method::gd;
  }
  [[nodiscard]] double size_of(std::size_t cell) const {
    return sizes_[std::min(cell, sizes_.size() - 1)];
  }

  [[nodiscard]] Panel error_by_step(const std::vector<Ensemble>& ensembles) const {
    Panel panel{.id = "error-by-step",
                .title = "Error against step size",
                .x = {.label = "step size η", .least = 0, .greatest = 1.1 * sizes_.back()},
                .y = log_axis("relative error")};
    panel.y.floor = epsilon_of(setup_) / 100;
    for (const Method method : {Method::sgd, Method::gd}) {
      Series mean = series_of(method, method == Method::sgd ? Shape::line_points : Shape::points);
      Series single = series_of(method, Shape::open_points);
      mean.label += ", mean solution";
      single.label += ", single runs";
      // GD stands a little aside, or its bars would hide SGD's.
      const double shift = method == Method::gd ? 0.02 * sizes_.back() : 0;
      for (std::size_t cell = 0; cell < ensembles.size(); ++cell) {
        if (method_of(cell) != method) continue;
        add_point(mean, size_of(cell) + shift, ensembles[cell].error_of_mean);
        add_spread(single, size_of(cell) + shift, ensembles[cell].errors);
      }
      panel.series.push_back(std::move(mean));
      panel.series.push_back(std::move(single));
    }
    return panel;
  }

  [[nodiscard]] std::vector<Claim> claims(const Ensemble& smallest, const Ensemble& largest,
                                          const Ensemble& gd) const {
    const auto claim = [&](const char* statement, const char* reported, const Ensemble& above,
                           const Ensemble& below, Estimate Ensemble::* quantity, double least) {
      const bool still = solutions_.at_rounding_level(above) && solutions_.at_rounding_level(below);
      const Estimate ratio = ratio_of(above.*quantity, below.*quantity);
      return Claim{.statement = statement,
                   .reported = reported,
                   .measured = fmt::format("{:.3g} against {:.3g}{}", (above.*quantity).value,
                                           (below.*quantity).value,
                                           still ? "" : ": a ratio of " + ratio.text()),
                   .verdict = still ? Finding::fails : exceeds(ratio, least),
                   .remark = still
                                 ? "Both are at rounding level. At an exact minimizer the gradient "
                                   "and its noise are zero, so nothing drives the runs away."
                                 : ""};
    };
    std::vector<Claim> claims;
    if (sizes_.size() > 1) {
      claims.push_back(
          claim("SGD's mean solution is at least ten times worse at the largest step than at the "
                "smallest",
                "3.51e-5 at η = 0.005 against 3.60e-7 at 0.001 (Poisson)", largest, smallest,
                &Ensemble::error_of_mean, 10));
      claims.push_back(
          claim("The variance between SGD's runs is at least ten times larger at the largest step "
                "than at the smallest",
                "one or more orders of magnitude", largest, smallest, &Ensemble::variance, 10));
    }
    claims.push_back(
        claim("At the largest step, SGD's mean solution is at least twice as far off as GD's",
              "3.51e-5 against 7.45e-6 (Poisson)", largest, gd, &Ensemble::error_of_mean, 2));
    return claims;
  }

  std::vector<double> sizes_;
  Solutions solutions_;
};

}  // namespace

Prepare read_error_bands(Keys& keys) {
  keys.uses({"start", "members", "steps", "batch", "nudge", "nudged"});
  return preparing<ErrorBands>(
      ErrorBandsOptions{.sharp = read_sharp(keys, false),
                        .sizes = keys.step_sizes({0.001, 0.002, 0.003, 0.004, 0.005}),
                        .sizes_given = keys.given("step_sizes")});
}

}  // namespace pinnscope
