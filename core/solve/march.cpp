// Solves an initial-value problem window by window. A first pass finds lengths at which each window
// is solved roughly, as an integrator finds its steps. Later passes spend the time that is left.
#include <numeric>

#include "core/experiment/problem/initial_values.h"
#include "core/model/layers.h"
#include "core/model/solution.h"
#include "core/solve/abrupt.h"
#include "core/solve/fit.h"
#include "core/solve/rescaling.h"
#include "core/solve/search.h"
#include "core/support/limits.h"

namespace pinnscope {
namespace {

constexpr double march_check_share = 0.08;  // of the time, at most
// Past it a window may have fallen to a trivial solution.
constexpr double loosest_tolerance = 1e-4;
// A window's error counts against its largest values, and so is too large for a start that is this
// much smaller and then grows.
constexpr double most_growth = 30;

// An ordinary equation's rounds cost next to nothing, so it is marched with more care.
struct Pacing {
  double tolerance;    // of the loss on fresh points, which the first pass aims at
  double whole;        // a loss at which one network for all times gets the time that is left
  int patience;        // rounds for one window
  int tries;           // lengths for one window
  double hurry_share;  // the first pass loosens its own aim if it would take more of the time
  double loosening;    // by this factor
  double gain;         // a later pass leaves a window that gains less than this
  int gain_rounds;     // in so many rounds
  double need_power;   // and shares its time by this power of their losses
};
constexpr Pacing ordinary_pacing{1e-14, 1e-11, 12, 40, 0.7, 1000, 2, 6, 0},
    partial_pacing{1e-9, 1e-7, 6, 6, 0.35, 10, 1.3, 8, 0.1};

struct Stage {
  TimeWindow window;
  double loss = HUGE_VAL, held_out = HUGE_VAL, damping = 0;
  int rounds = 0;
  bool stalled = false;
  std::shared_ptr<const Fields> model{};  // kept only while it is needed

  [[nodiscard]] double length() const { return window.until - window.from; }
  [[nodiscard]] Vector parameters() const {
    return Vector::Map(window.parameters.data(), std::ssize(window.parameters));
  }
};

class Marcher {
 public:
  Marcher(const Posed& posed, CompiledProblem problem, Budget& budget, const Front& front)
      : posed_(posed),
        budget_(budget),
        front_(front),
        time_(problem.domain.back()),
        carried_(carried_formulas(problem)),
        ordinary_(problem.axes() == 1),
        breaks_(breaks_in_time(problem)),
        base_(posed.experiment),
        pacing_(ordinary_ ? ordinary_pacing : partial_pacing),
        tolerance_(pacing_.tolerance) {
    breaks_.push_back(time_.high);
    base_.problem.reference = {};
    base_.problem.windows.resize(1);
    base_.points.test = 16;
    base_.points.test_layout = Layout::sobol;
    const std::int64_t narrow = std::min<std::int64_t>(8 + std::ssize(problem.unknowns), 16);
    if (posed.own_network)
      base_.network.hidden =
          ordinary_ ? std::vector{narrow, narrow} : std::vector<std::int64_t>{16, 16, 16};
    choose_points(base_);
  }

  std::variant<HeadStart, Found> run() {
    try {
      scout();
      if (stages_.empty()) return {};
      if (stages_[0].window.until == time_.high)
        return HeadStart{stages_[0].model, stages_[0].parameters()};
      if (reached() == time_.high) refine();
      check(check_seconds());
    } catch (const Cancelled&) {
      if (stages_.empty()) return first_try_;
      found_.end = SolveReport::End::interrupted;
    }
    const CancelScope shield({});
    if (!found_.estimate) check(std::min(check_seconds(), Budget::brief_check_seconds));
    found_.experiment = so_far();
    found_.parameters = stages_[0].parameters();
    found_.loss = std::ranges::max(stages_, {}, &Stage::loss).loss;
    found_.held_out_loss = std::ranges::max(stages_, {}, &Stage::held_out).held_out;
    return std::move(found_);
  }

 private:
  [[nodiscard]] double reached() const {
    return stages_.empty() ? time_.low : stages_.back().window.until;
  }
  [[nodiscard]] bool is_whole(const Stage& stage) const {
    return stage.length() == time_.high - time_.low;
  }
  [[nodiscard]] double aim_of(const Stage& stage) const {
    return is_whole(stage) ? pacing_.whole : tolerance_;
  }
  [[nodiscard]] double check_seconds() const {
    const double most = march_check_share * budget_.seconds();
    if (reached() < time_.high) return most;
    const double each = estimate_cost(*stages_[0].model) / budget_.check_speed();
    return std::min(most, each * static_cast<double>(stages_.size()));
  }
  [[nodiscard]] double seconds_left() const {
    constexpr double to_rebuild = 0.002;  // each window of the result
    return budget_.left() - check_seconds() - to_rebuild * static_cast<double>(stages_.size());
  }

  [[nodiscard]] Experiment so_far() const {
    Experiment experiment = posed_.experiment;
    experiment.network = base_.network;
    Points& points = experiment.points;
    points.interior = base_.points.interior;
    points.boundary = base_.points.boundary;
    points.resample = 0;
    points.adaptive = false;
    for (const Stage& stage : stages_) experiment.problem.windows.push_back(stage.window);
    experiment.training.start = {solved_name};
    return in_window(std::move(experiment), 1);
  }

  // A window needs only the one before it, which is stage `index` − 1.
  [[nodiscard]] Experiment experiment_of(const TimeWindow& window, std::size_t index) const {
    Experiment experiment = base_;
    experiment.problem.windows = {window};
    if (index > 0) experiment.problem.windows = {stages_[index - 1].window, window};
    experiment.problem.window = std::ssize(experiment.problem.windows);
    return experiment;
  }

  static void take_best(const Fit& fit, Stage& stage) {
    const Vector& best = fit.best().parameters;
    stage.window = *fit.setup().experiment().problem.trained_window();
    stage.window.parameters.assign(best.begin(), best.end());
    stage.loss = fit.model().loss(best);
    stage.held_out = fit.best().held_out;
    stage.damping = fit.damping();
    stage.model = fit.model().with_points({fit.model().points_of(0).thinned(64)});
  }

  // The last window's sizes, about the values at which it ends.
  [[nodiscard]] Typical next_ranges(double length) const {
    const Stage& last = stages_.back();
    Typical ranges = last.window.typical;
    if (!ordinary_) return ranges;
    const Matrix ends =
        Solution(*last.model, last.parameters()).unknowns(Matrix::Constant(1, 1, reached()));
    for (Index i = 0; const std::string& name : last.model->unknowns()) {
      const double size = (ranges[name][1] - ranges[name][0]) / 2;
      ranges[name] = range_about(ends(0, i++), size * std::min(length / last.length(), 1.0));
    }
    return ranges;
  }

  // The last window's weights suit what repeats itself, and its function, carried on, what travels.
  // Which it is shows after a round of each.
  void start_from_last(Fit& fit) const {
    const Stage& last = stages_.back();
    const auto start_at = [&](const Vector& start) {
      fit.start_at(start, fit.model().loss(start) / 100);
    };
    start_at(last.parameters());
    if (ordinary_) return;
    fit.take_round(seconds_left());
    start_at(carried_over(last.parameters(), *last.model, fit.model()));
    fit.take_round(seconds_left());
    if (fit.best().held_out < fit.held_out()) start_at(fit.best().parameters);
  }

  // A fresh attempt takes neither its scales nor its weights from the last window.
  Stage attempt(double until, bool fresh) {
    Stage stage{{reached(), until}};
    const Vector random = random_start(base_, {base_.training.seed, budget_.starts++});
    stage.window.parameters.assign(random.begin(), random.end());
    stage.window.typical = fresh ? base_.problem.typical : next_ranges(stage.length());
    if (fresh) {
      stage.window.typical =
          ranges_of(*make_pinn(experiment_of(stage.window, stages_.size()), Precision::f64));
      for (auto& [name, range] : stage.window.typical)
        range = range.size() == 1
                    ? range_about(0, range[0])
                    : range_about(std::midpoint(range[0], range[1]), (range[1] - range[0]) / 2);
    }
    Fit fit(experiment_of(stage.window, stages_.size()), budget_);
    fresh ? fit.start_at(random) : start_from_last(fit);
    constexpr int most_rescalings = 6;
    int rescalings = 0;
    if (!fresh && !ordinary_) stage.rounds = 1;
    const int patience = ordinary_ ? pacing_.patience
                         : fresh   ? 2 * pacing_.patience
                                   : pacing_.patience + 1;
    while (stage.rounds < patience && fit.take_round(seconds_left()) && std::isfinite(fit.loss())) {
      if (is_whole(stage)) first_try_ = {fit.model().shared_from_this(), fit.best().parameters};
      if (rescalings < most_rescalings && fit.rescale({})) {
        ++rescalings;
        continue;
      }
      ++stage.rounds;
      if (fit.held_out() <= aim_of(stage) || fit.resting()) break;
      if (2 * stage.rounds >= patience && fit.held_out() > std::sqrt(aim_of(stage))) break;
      fit.redraw_if_overfitted();
    }
    take_best(fit, stage);
    return stage;
  }

  // Whether an unknown grows ever faster, from a start that is small but not 0.
  [[nodiscard]] static bool outgrows_start(const Stage& stage) {
    Matrix points = stage.model->points_of(0).coordinates;
    std::vector<Eigen::ArrayXd> sizes;
    for (const double share : {0.0, 0.5, 1.0}) {
      points.rightCols(1).setConstant(std::lerp(stage.window.from, stage.window.until, share));
      const Matrix values = stage.model->run(
          stage.parameters(), stage.model->program_of(stage.model->unknowns()), {points});
      sizes.emplace_back(values.cwiseAbs().colwise().maxCoeff().transpose());
    }
    const double noise = 100 * std::sqrt(stage.held_out);
    return (sizes[2] > most_growth * sizes[0] && sizes[2] > 4 * sizes[1] &&
            sizes[0] > noise * sizes[2])
        .any();
  }

  // Scales that are only guessed can hide an error from the loss. For an ordinary equation, asking
  // the check costs little.
  [[nodiscard]] bool is_misled(const Stage& stage) const {
    if (!ordinary_ || stage.held_out > 1e4 * tolerance_) return false;
    const ErrorEstimate estimate = estimate_error(*stage.model, stage.parameters(), 2e8);
    return std::ranges::any_of(estimate.unknowns, [&](const ErrorEstimate::Part& part) {
      return !(part.error < 1000 * std::sqrt(tolerance_));
    });
  }

  // No window crosses a break, and none leaves a sliver before one.
  [[nodiscard]] double end_of(double length) const {
    const double from = reached(), next = *std::ranges::upper_bound(breaks_, from);
    return next - from < 1.2 * length ? next : from + std::min(length, (next - from) / 2);
  }

  // Ever shorter ones, until one is solved. If shortening does not help, the network is too small
  // for the tolerance, which then gives way.
  std::optional<Stage> next_stage(double length) {
    const bool at_break = stages_.empty() || std::ranges::binary_search(breaks_, reached());
    const double shortest = 1e-12 * std::max(time_.high - time_.low, std::abs(reached()));
    Stage longer;
    for (int tries = 0; tries < pacing_.tries && length > shortest && seconds_left() > 0; ++tries) {
      const bool fresh = at_break || tries >= 2;
      Stage stage = attempt(end_of(length), fresh);
      const bool sound = stage.held_out < loosest_tolerance && !outgrows_start(stage) &&
                         !(fresh && is_misled(stage));
      if (sound && stage.held_out <= aim_of(stage)) return stage;
      if (sound && longer.held_out < (ordinary_ ? 1e4 * pacing_.tolerance : HUGE_VAL) &&
          stage.held_out > longer.held_out / 3) {
        tolerance_ = std::min((ordinary_ ? 10 : 2) * longer.held_out, loosest_tolerance);
        longer.rounds = pacing_.patience / 2;
        return longer;
      }
      if (stages_.empty() && !ordinary_ && budget_.elapsed() > budget_.seconds() / 4)
        return sound ? std::optional(stage) : std::nullopt;
      length = stage.length() * (sound && stage.held_out < 1e3 * tolerance_ ? 0.5 : 0.3);
      longer = sound ? std::move(stage) : Stage();
    }
    return longer.model ? std::optional(longer) : std::nullopt;
  }

  void scout() {
    double length = time_.high - time_.low, paced_at = 0, paced_from = time_.low;
    while (reached() < time_.high && stages_.size() < limits::windows) {
      std::optional<Stage> stage = next_stage(length);
      if (!stage) break;
      const double ease = static_cast<double>(stage->rounds) / pacing_.patience;
      const double grown = stage->length() * (stages_.empty() ? 1
                                              : ease <= 0.35  ? 2
                                              : ease <= 0.7   ? 1.3
                                              : ease < 1      ? 1
                                                              : 0.85);
      // A window that a break cut short says nothing against a longer one.
      length = std::ranges::binary_search(breaks_, stage->window.until) ? std::max(length, grown)
                                                                        : grown;
      if (ordinary_ && stage->held_out < tolerance_ / 10)
        tolerance_ = std::max(tolerance_ / 3, pacing_.tolerance);
      if (stages_.size() > 1) stages_.back().model.reset();
      stages_.push_back(std::move(*stage));
      show_front();
      // At a pace that would leave the later passes no time, this one gets rougher.
      const double spent = budget_.elapsed() - paced_at;
      if (spent < budget_.seconds() / 10) continue;
      const double needed = spent * (time_.high - reached()) / (reached() - paced_from);
      const double share = tolerance_ < pacing_.whole ? pacing_.hurry_share : 0.7;
      if (needed > share * seconds_left() && paced_at > 0)
        tolerance_ = std::min(pacing_.loosening * tolerance_, loosest_tolerance / 10);
      paced_at = budget_.elapsed();
      paced_from = reached();
    }
    if (reached() < time_.high && seconds_left() > 0) found_.end = SolveReport::End::no_gain;
  }

  void show_front() {
    if (!front_ || budget_.elapsed() < shown_until_) return;
    const double before = budget_.elapsed();
    front_(so_far());
    shown_until_ = budget_.elapsed() + 0.2 + 20 * (budget_.elapsed() - before);
  }

  void improve(std::size_t index, double seconds) {
    const double deadline = budget_.elapsed() + seconds;
    Stage& stage = stages_[index];
    Fit fit(experiment_of(stage.window, index), budget_);
    fit.start_at(stage.parameters(), stage.damping);
    if (!ordinary_) fit.redraw();
    double mark = HUGE_VAL;
    stage.stalled = false;
    for (int round = 1, marked_at = 0; fit.take_round(deadline - budget_.elapsed()); ++round) {
      if (fit.held_out() < mark / pacing_.gain)
        std::tie(mark, marked_at) = std::pair(fit.held_out(), round);
      stage.stalled = fit.resting() || round > marked_at + pacing_.gain_rounds;
      if (stage.stalled) break;
      fit.redraw_if_overfitted();
    }
    take_best(fit, stage);
    if (index > 0) stage.model.reset();
  }

  // Each window moves the start of the next, so a pass has to reach the end. The worse a window
  // is, the more of the time it gets. True if none had any use for more.
  bool take_pass() {
    Vector needs(std::ssize(stages_));
    for (Index i = 0; const Stage& stage : stages_)
      needs[i++] = std::pow(std::max(stage.held_out, 1e-30), pacing_.need_power);
    for (Index i = 0; i < needs.size(); ++i)
      improve(static_cast<std::size_t>(i),
              seconds_left() * needs[i] / needs.tail(needs.size() - i).sum());
    return std::ranges::all_of(stages_, &Stage::stalled);
  }

  bool widen() {
    const std::optional<Experiment> wider = with_wider_network(base_);
    if (!wider || !posed_.own_network || ordinary_) return false;
    for (Stage& stage : stages_) {
      const Vector parameters = widened(stage.parameters(), base_, *wider);
      stage.window.parameters.assign(parameters.begin(), parameters.end());
    }
    base_ = *wider;
    return true;
  }

  void refine() {
    bool stalled = take_pass();
    while (!ordinary_ && seconds_left() > budget_.seconds() / 4 && (!stalled || widen()))
      stalled = take_pass();
    if (stalled) found_.end = SolveReport::End::no_gain;
  }

  void check(double seconds) {
    const double operations = seconds * budget_.check_speed() / static_cast<double>(stages_.size());
    std::vector<ErrorEstimate> estimates;
    for (const Stage& stage : stages_) {
      budget_.report();
      std::shared_ptr<const Fields> model =
          make_pinn(experiment_of(stage.window, estimates.size()), Precision::f64);
      if (!estimates.empty()) {
        std::vector<PointSet> points = model->parts().points;
        PointSet& start = points.back();
        for (Index i = 0; const Carried& each : carried_)
          start.columns.col(i++) +=
              correction_of(*estimates.back().correction, each.formula, start.coordinates);
        model = model->with_points(std::move(points));
      }
      if (!estimates.emplace_back(estimate_error(*model, stage.parameters(), operations))
               .correction)
        break;
    }
    found_.estimate = std::make_shared<ErrorEstimate>(joined(estimates));
  }

  const Posed& posed_;
  Budget& budget_;
  const Front& front_;
  Interval time_;
  std::vector<Carried> carried_;
  bool ordinary_;               // time is the only coordinate
  std::vector<double> breaks_;  // ascending, with the end last
  Experiment base_;
  Pacing pacing_;
  double tolerance_, shown_until_ = 0;
  std::vector<Stage> stages_;
  HeadStart first_try_;  // on all times at once
  Found found_;
};

}  // namespace

std::variant<HeadStart, Found> march(const Posed& posed, Budget& budget, const Front& front) {
  const Experiment& experiment = posed.experiment;
  if (!experiment.training.start.random() || experiment.points.file.rows() > 0 ||
      !experiment.problem.data.empty())
    return {};
  CompiledProblem problem = compile_problem(experiment);
  if (carried_formulas(problem).empty()) return {};
  return Marcher(posed, std::move(problem), budget, front).run();
}

}  // namespace pinnscope
