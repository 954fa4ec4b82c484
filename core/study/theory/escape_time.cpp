// How long one parameter takes to leave an interval round its minimum, against 1/η.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/study/theory/slice.h"
#include "core/study/theory/theory_plan.h"

namespace pinnscope {
namespace {

struct EscapeTimeOptions {
  Index parameter;
  double half_width;
  bool width_given;
  std::vector<double> sizes;
  bool sizes_given;
};

constexpr std::array escaping_methods{Method::sde, Method::sgd};
constexpr double most_mean_steps = 1e7;
constexpr double patience = 100;  // a run is given up after this many exact mean times

// A cell is one step size with one method.
class EscapeTime final : public TheoryPlan {
  enum Field : std::uint8_t { time, escaped, field_count };

 public:
  EscapeTime(const Setup& setup, const EscapeTimeOptions& options)
      : TheoryPlan(setup), parameter_(options.parameter), sizes_(options.sizes) {
    move_to_noisy_minimizer(training().rule);
    const double scale = options.sizes_given ? 1 : step_scale(sizes_.back(), 0.5);
    for (double& size : sizes_) size *= scale;
    half_width_ = options.half_width;
    const double fitting = width_for_barrier();
    if (!options.width_given && std::abs(std::log(fitting / half_width_)) > 0.15) {
      half_width_ = fitting;
      notices_.push_back(
          fmt::format("The interval's half-width was set to {:.3g}, so that escapes are rare but "
                      "can be waited for. study.half_width sets another.",
                      half_width_));
    }
    const SliceTable table = tabulate(half_width_);
    for (const double size : sizes_) {
      exact_.push_back(slices_.emplace_back(table, settings_at(size)).mean_exit_time());
      if (!(exact_.back() / size <= most_mean_steps)) {
        throw InputError(
            fmt::format("study.half_width is {}, which takes more than {:.0f} steps to escape at η "
                        "= {}; lower it, or raise study.step_sizes",
                        half_width_, most_mean_steps, size));
      }
    }
    const auto& potential = slices_.front().potential();
    barrier_ = sizes_.front() * std::min(potential.front(), potential.back());
    if (training().rule.noise > 0 && training().rule.noise_scaling == NoiseScaling::step) {
      notices_.emplace_back(
          "With noise_scaling = \"step\", the injected noise does not shrink with η, so there is "
          "no one barrier and log E[T] is not linear in 1/η. Use noise_scaling = \"gradient\".");
    }
  }

  [[nodiscard]] std::string claimant() const override { return "the SDE's theory"; }

  [[nodiscard]] Extent extent() const override {
    return {members(), sizes_.size() * escaping_methods.size(), field_count};
  }

  [[nodiscard]] Unit compute(int member, std::size_t cell) const override {
    const std::size_t index = cell / escaping_methods.size();
    const double step_size = sizes_[index];
    const int stream = member * static_cast<int>(sizes_.size()) + static_cast<int>(index);
    const std::int64_t most = 100 + steps_in(patience * exact_[index], step_size);
    if (escaping_methods[cell % escaping_methods.size()] == Method::sde) {
      Slice::Walker walker(slices_[index], setup_.random(stream));
      for (std::int64_t step = 0; step < most; ++step) {
        if (!walker.advance_inside()) return {walker.exit_time(), 1};
      }
    } else {
      Trial trial(setup_, Method::sgd, settings_at(step_size), setup_.centre(), stream);
      for (std::int64_t step = 1; step <= most; ++step) {
        if (std::abs(advance_on_slice(trial, setup_.centre(), parameter_)) < half_width_) continue;
        return {static_cast<double>(step) * step_size, 1};
      }
    }
    return {static_cast<double>(most) * step_size, 0};
  }

  [[nodiscard]] StudyResult report(const Units& units) const override {
    StudyResult result;
    std::vector<double> inverses;
    std::vector<Estimate> exact, sde, sgd;
    Table table{.name = "escape_times",
                .title = "Mean escape times",
                .columns = {"step_size", "exact", "sde", "sde_error", "sgd", "sgd_error"}};
    Agreement agreement;
    int given_up = 0;
    for (std::size_t i = 0; i < sizes_.size(); ++i) {
      inverses.push_back(1 / sizes_[i]);
      exact.push_back(Estimate::normal(exact_[i], 0));
      sde.push_back(mean_of(units.of(2 * i, time)));
      sgd.push_back(mean_of(units.of(2 * i + 1, time)));
      for (const std::size_t cell : {2 * i, 2 * i + 1}) {
        given_up += Tally::of(units.of(cell, escaped)).misses().hits;
      }
      agreement.compare(sde[i], exact_[i]);
      table.rows.push_back(
          {sizes_[i], exact_[i], sde[i].value, sde[i].error, sgd[i].value, sgd[i].error});
    }
    if (given_up > 0) {
      result.notices.push_back(
          fmt::format("{} runs had not escaped after {} exact mean times, and count with that "
                      "time, so their means are too low.",
                      given_up, patience));
    }
    const Estimate slope = slope_of_log(inverses, sde), sgd_slope = slope_of_log(inverses, sgd);
    const double exact_slope = slope_of_log(inverses, exact).value;
    const Estimate slowness = ratio_of(sgd.front(), exact.front());
    result.summary = {{"barrier", barrier_},
                      {"slope", slope.value},
                      {"slope_error", slope.error},
                      {"slope_over_barrier", slope.value / barrier_},
                      {"exact_slope", exact_slope},
                      {"sgd_slope", sgd_slope.value},
                      {"worst_deviation", agreement.worst()}};
    result.tables = {std::move(table)};
    result.figures = {figure(inverses, sde, sgd)};
    result.claims = {
        {.statement = "The SDE's mean escape time is that of the exact integral",
         .reported = "equal within the error bars",
         .measured = agreement.text(),
         .verdict = agreement.verdict(members())},
        {.statement = "The slope of log E[T] against 1/η is the barrier, to within 10%",
         .reported = display(barrier_),
         .measured = slope.text(),
         .verdict = lies_within(slope.times(1 / barrier_), 0.9, 1.1),
         .remark =
             fmt::format("The exact times have a slope of {:.4g}. η·log E[T] itself is only {:.3g} "
                         "at the smallest step, because of the factor before the exponential.",
                         exact_slope, sizes_.front() * std::log(exact_.front()))},
        {.statement = "SGD escapes as fast as its SDE, to within 20%",
         .reported = "the SDE describes SGD at small steps",
         .measured = fmt::format("at the smallest step it takes {} times as long; its slope is {}",
                                 slowness.text(), sgd_slope.text()),
         .verdict = lies_within(slowness, 0.8, 1.2),
         .remark = "SGD can escape only at whole steps, while the SDE also does between them."}};
    return result;
  }

 private:
  [[nodiscard]] SliceTable tabulate(double reach) const {
    return tabulate_slice(objective(), settings_at(sizes_.front()), setup_.centre(), parameter_,
                          reach);
  }

  // The half-width at which the barrier is 6.5 η at the smallest step, if the loss is quadratic.
  [[nodiscard]] double width_for_barrier() const {
    const double deviation = slice_deviation(settings_at(sizes_.front()), parameter_);
    return std::sqrt(2 * 6.5) * deviation;
  }

  [[nodiscard]] Figure figure(const std::vector<double>& inverses, const std::vector<Estimate>& sde,
                              const std::vector<Estimate>& sgd) const {
    Series exact{.label = "exact integral", .style = Style::reference()};
    Series law{.label = fmt::format("slope of the barrier, {:.3g}", barrier_),
               .style = Style::reference(1)};
    Series sde_times = series_of(Method::sde, Shape::points);
    Series sgd_times = series_of(Method::sgd, Shape::points);
    Series sde_ratios = sde_times, sgd_ratios = sgd_times;
    for (std::size_t i = sizes_.size(); i-- > 0;) {
      add_point(exact, inverses[i], exact_[i]);
      // A third of the exact time, only to set the line apart.
      add_point(law, inverses[i], exact_[0] / 3 * std::exp(barrier_ * (inverses[i] - inverses[0])));
      add_point(sde_times, inverses[i], sde[i]);
      add_point(sgd_times, inverses[i], sgd[i]);
      add_point(sde_ratios, inverses[i], sde[i].times(1 / exact_[i]));
      add_point(sgd_ratios, inverses[i], sgd[i].times(1 / exact_[i]));
    }
    Series profile{.style = Style::reference(), .x = slices_.front().offsets()};
    for (const double value : slices_.front().potential())
      profile.y.push_back(sizes_.front() * value);
    const Axis inverse{.label = "1/η", .link = "inverse"};
    return {.caption = fmt::format(
                "Parameter {} starts at its minimum and moves alone, until it is {:.3g} away. "
                "Means over {} runs, with 95% intervals. The barrier is the lower end of the "
                "quasi-potential η∫2L′/D, where D is the diffusion.",
                parameter_ + 1, half_width_, members()),
            .panels = {{.id = "escape-time",
                        .title = "Mean escape time",
                        .x = inverse,
                        .y = log_axis("E[T]"),
                        .series = {exact, law, sde_times, sgd_times}},
                       {.id = "against-exact",
                        .title = "Against the exact integral",
                        .x = inverse,
                        .y = {.label = "E[T] over the exact time"},
                        .series = {sde_ratios, sgd_ratios},
                        .markers = {horizontal(1, "exact integral")}},
                       {.id = "barrier",
                        .title = "Quasi-potential",
                        .x = {.label = fmt::format("offset of parameter {}", parameter_ + 1)},
                        .y = {.label = "η∫2L′/D"},
                        .series = {profile},
                        .markers = {horizontal(barrier_, "barrier", Style::reference(1))}}}};
  }

  Index parameter_;
  std::vector<double> sizes_, exact_;
  double half_width_ = 0, barrier_ = 0;
  std::vector<Slice> slices_;
};

}  // namespace

Prepare read_escape_time(Keys& keys) {
  keys.uses({"start", "members", "batch", "substeps"});
  return preparing<EscapeTime>(EscapeTimeOptions{
      .parameter = read_slice(keys),
      .half_width = keys.number(
          {"half_width", "Half-width",
           "The distance that counts as an escape. Left as it is, it adapts to the experiment."},
          0.02, {1e-12, 1e6}),
      .width_given = keys.given("half_width"),
      .sizes = keys.step_sizes({0.005, 0.006, 0.008, 0.012}),
      .sizes_given = keys.given("step_sizes")});
}

}  // namespace pinnscope
