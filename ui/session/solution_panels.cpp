// The plots of what the model predicts.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/model/diagonal_network.h"
#include "core/model/pinn.h"
#include "core/support/number_text.h"
#include "ui/session/inspect.h"

namespace pinnscope {
namespace {

constexpr Index curve_nodes = 201;
constexpr Index map_nodes = 64;
constexpr std::size_t members_in_curves = 50;
constexpr std::size_t members_in_maps = 5;

std::vector<double> to_list(const Vector& vector) { return {vector.begin(), vector.end()}; }

// The first members that are still running, or else the first one, where it stopped.
std::vector<const Vector*> shown_members(const Moment& moment, std::size_t method,
                                         std::size_t most) {
  std::vector<const Vector*> shown;
  for (const Track& track : moment.members(method)) {
    if (!track.diverged && shown.size() < most) shown.push_back(&track.state.parameters);
  }
  if (shown.empty()) shown.push_back(&moment.members(method).front().state.parameters);
  return shown;
}

template <class Evaluate>
std::vector<Vector> each_of(const std::vector<const Vector*>& members, const Evaluate& evaluate) {
  std::vector<Vector> values;
  values.reserve(members.size());
  for (const Vector* parameters : members) values.push_back(evaluate(*parameters));
  return values;
}

// The median over members, with a band if there are several.
Series across_members(const std::vector<Vector>& members, Method method, std::vector<double> x) {
  Series series{.label = label(method), .style = Style::of(method), .x = std::move(x)};
  if (members.size() == 1) {
    series.y = to_list(members.front());
    return series;
  }
  for (Index node = 0; node < members.front().size(); ++node) {
    std::vector<double> values;
    values.reserve(members.size());
    for (const Vector& member : members) values.push_back(member[node]);
    const Spread spread = spread_of(std::move(values));
    series.y.push_back(spread.middle);
    series.low.push_back(spread.low);
    series.high.push_back(spread.high);
  }
  return series;
}

// Empty for an ensemble, whose band already spans both phases of a cycle.
const Vector* previous_iterate(const Moment& moment, std::size_t method) {
  const bool known = !moment.previous.empty() && moment.setup.training().members == 1;
  return known ? &moment.previous[method] : nullptr;
}

// Holds the axis still around the truth, and lets a wild solution widen it only so far.
void frame_around(Panel& panel, const Vector& truth) {
  if (truth.size() == 0) return;
  const double size = truth.cwiseAbs().maxCoeff(), range = truth.maxCoeff() - truth.minCoeff();
  const double span = range > 1e-9 * size ? range : size > 0 ? size / 4 : 1;
  double margin = 0.2 * span;
  for (const Series& series : panel.series) {
    for (const double value : series.y) {
      const double outside = std::max(value - truth.maxCoeff(), truth.minCoeff() - value);
      while (outside > margin && margin < span) margin *= 2;
    }
  }
  panel.y.least = truth.minCoeff() - margin;
  panel.y.greatest = truth.maxCoeff() + margin;
}

// The power of ten nearest to the size of the truth.
double magnitude_of(const Vector& truth) {
  const double size = truth.size() > 0 ? truth.cwiseAbs().maxCoeff() : 0;
  return size > 0 ? std::pow(10.0, std::floor(std::log10(size) + 0.5)) : 1;
}

Panel error_panel(const Axis& x, const std::string& quantity, const Vector& truth) {
  return {.id = "error",
          .title = "Error",
          .x = x,
          .y = {.label = quantity, .logarithmic = true, .floor = 1e-17 * magnitude_of(truth)}};
}

void cap_errors(Panel& panel, const Vector& truth) {
  const double largest = 1e4 * magnitude_of(truth);
  for (const Series& series : panel.series) {
    if (std::ranges::any_of(series.y, [&](double error) { return error > largest; })) {
      panel.y.greatest = largest;
      panel.y.least = 1e-12 * largest;
    }
  }
}

// ", of 5 of the 20 runs", if a plot does not show all.
std::string share_of_runs(const Moment& moment, std::size_t most) {
  const int members = moment.setup.training().members;
  return std::cmp_greater(members, most) ? fmt::format(", of {} of the {} runs", most, members)
                                         : "";
}

std::string relative_error_text(const Moment& moment, std::size_t method,
                                std::size_t most_members) {
  const Objective& objective = moment.setup.objective();
  if (objective.truth().size() == 0) return {};
  std::vector<double> errors;
  for (const Vector* parameters : shown_members(moment, method, most_members)) {
    errors.push_back(objective.relative_error(*parameters));
  }
  return number_text(spread_of(errors).middle, 2);
}

// The points of the domain that are plotted.
class Cut {
 public:
  Cut(const Pinn& pinn, const LabView& view, std::vector<std::size_t> axes)
      : domain_(pinn.domain()), axes_(std::move(axes)) {
    const bool map = axes_.size() == 2;
    points_.resize(map ? map_nodes * map_nodes : curve_nodes, std::ssize(domain_));
    for (std::size_t index = 0; index < domain_.size(); ++index) {
      const auto& [name, low, high] = domain_[index];
      auto column = points_.col(static_cast<Index>(index));
      const Vector nodes = Vector::LinSpaced(map ? map_nodes : curve_nodes, low, high);
      if (index == axes_.front()) {
        for (Index row = 0; row < column.size(); ++row) column[row] = nodes[row % nodes.size()];
      } else if (index == axes_.back()) {
        for (Index row = 0; row < column.size(); ++row) column[row] = nodes[row / nodes.size()];
      } else {
        const double held = std::lerp(low, high, view.held_at(name));
        column.setConstant(held);
        held_.push_back(fmt::format("{} = {}", name, number_text(held, 3)));
      }
    }
  }

  [[nodiscard]] const Matrix& points() const { return points_; }
  [[nodiscard]] Vector nodes() const { return points_.col(static_cast<Index>(axes_.front())); }

  // " at t = 0.5"
  [[nodiscard]] std::string where() const {
    if (held_.empty()) return {};
    return held_.size() > 2 ? " on a slice" : fmt::format(" at {}", fmt::join(held_, ", "));
  }

  [[nodiscard]] Axis axis(std::size_t which) const {
    const auto& [name, low, high] = domain_[axes_[which]];
    return {.label = name, .least = low, .greatest = high, .link = "coordinate " + name};
  }

  [[nodiscard]] Panel map_panel(std::string id, std::string title,
                                std::vector<double> values) const {
    Panel panel{.id = std::move(id), .title = std::move(title), .x = axis(0), .y = axis(1)};
    panel.map = ColourMap{.columns = map_nodes,
                          .rows = map_nodes,
                          .x_first = *panel.x.least,
                          .x_last = *panel.x.greatest,
                          .y_first = *panel.y.least,
                          .y_last = *panel.y.greatest,
                          .values = std::move(values),
                          .smooth = true};
    return panel;
  }

 private:
  std::span<const Interval> domain_;
  std::vector<std::size_t> axes_;
  Matrix points_;
  std::vector<std::string> held_;
};

std::vector<Panel> curve_panels(const Moment& moment, const Pinn& pinn, const Cut& cut,
                                std::size_t shown) {
  const auto evaluate = [&](const Vector& parameters) {
    return pinn.values(parameters, cut.points());
  };
  const std::vector<double> x = to_list(cut.nodes());
  const Vector exact = pinn.exact_values(cut.points());
  const std::vector<Method>& methods = moment.setup.training().methods;
  Panel solution{
      .id = "solution", .title = "Solution" + cut.where(), .x = cut.axis(0), .y = {.label = "u"}};
  Panel error = error_panel(cut.axis(0), "|u − exact|", exact);

  if (exact.size() > 0) {
    solution.series.push_back(
        {.label = "exact", .style = Style::reference(), .x = x, .y = to_list(exact)});
  } else if (pinn.truth().size() > 0 && pinn.domain().size() == 1) {
    solution.series.push_back({.label = "reference",
                               .shape = Series::Shape::cloud,
                               .style = Style::reference(),
                               .x = to_list(pinn.test_points().col(0)),
                               .y = to_list(pinn.truth())});
  }
  for (std::size_t index = 0; index < methods.size(); ++index) {
    if (const Vector* previous = previous_iterate(moment, index)) {
      Series earlier = across_members({evaluate(*previous)}, methods[index], x);
      earlier.label.clear();
      earlier.style.faded = true;
      solution.series.insert(solution.series.begin(), std::move(earlier));
      solution.title = fmt::format("Solution{}, and faintly one step earlier", cut.where());
    }
    std::vector<Vector> values = each_of(shown_members(moment, index, members_in_curves), evaluate);
    solution.series.push_back(across_members(values, methods[index], x));
    if (exact.size() == 0) continue;
    for (Vector& value : values) value = (value - exact).cwiseAbs();
    error.series.push_back(across_members(values, methods[index], x));
  }
  frame_around(solution, exact);
  cap_errors(error, exact);
  for (Panel* panel : {&solution, &error}) panel->title += share_of_runs(moment, members_in_curves);

  if (const std::string relative = relative_error_text(moment, shown, members_in_curves);
      !relative.empty()) {
    (exact.size() > 0 ? error : solution).title +=
        fmt::format(" ({}: relative {})", label(methods[shown]), relative);
  }
  if (exact.size() == 0) return {solution};
  return {solution, error};
}

std::vector<Panel> map_panels(const Moment& moment, const Pinn& pinn, const Cut& cut,
                              std::size_t shown) {
  const auto evaluate = [&](const Vector& parameters) {
    return pinn.values(parameters, cut.points());
  };
  const Method method = moment.setup.training().methods[shown];
  const bool diverged = std::ranges::all_of(moment.members(shown), &Track::diverged);
  // What is left of such a run would fill the map with one colour.
  const auto unless_diverged = [&](Panel panel, std::string title) {
    if (!diverged) return panel;
    return Panel{.id = panel.id,
                 .title = std::move(title),
                 .note = label(method) + " has diverged. The timeline goes back."};
  };
  const std::string own_title = "Predicted u, " + label(method);
  std::vector<Vector> values = each_of(shown_members(moment, shown, members_in_maps), evaluate);
  Panel predicted = cut.map_panel("predicted",
                                  fmt::format("Predicted u, {}{}{}", label(method), cut.where(),
                                              share_of_runs(moment, members_in_maps)),
                                  across_members(values, method, {}).y);
  const std::string relative = relative_error_text(moment, shown, members_in_maps);
  const Vector exact = pinn.exact_values(cut.points());
  if (exact.size() == 0) {
    if (!relative.empty()) predicted.title += fmt::format(" (relative error {})", relative);
    return {unless_diverged(predicted, own_title)};
  }

  Panel truth = cut.map_panel("exact", "Exact u" + cut.where(), to_list(exact));
  if (exact.maxCoeff() > exact.minCoeff()) {
    truth.map->scale = {.least = exact.minCoeff(), .greatest = exact.maxCoeff()};
    // On the truth's scale, a prediction that is far off would be one flat colour.
    const double slack = (exact.maxCoeff() - exact.minCoeff()) / 10;
    const std::vector<double>& field = predicted.map->values;
    const auto on_scale = [&](double value) {
      return value > exact.minCoeff() - slack && value < exact.maxCoeff() + slack;
    };
    if (2 * std::ranges::count_if(field, on_scale) > std::ssize(field)) {
      predicted.map->scale = truth.map->scale;
    } else {
      predicted.title += ", on its own scale";
    }
  }
  for (Vector& value : values) value = (value - exact).cwiseAbs();
  // The larger of the last two errors, so that a two-step cycle neither hides nor strobes.
  const Vector* previous = previous_iterate(moment, shown);
  if (previous != nullptr && !moment.members(shown).front().polished) {
    values.front() = values.front().cwiseMax((evaluate(*previous) - exact).cwiseAbs());
  }
  Panel error = cut.map_panel(
      "error-map",
      fmt::format("|Error|, relative {}{}", relative, share_of_runs(moment, members_in_maps)),
      across_members(values, method, {}).y);
  error.map->scale.least = 0;
  return {unless_diverged(predicted, own_title), truth, unless_diverged(error, "|Error|")};
}

std::vector<Panel> coefficient_panels(const Moment& moment, const DiagonalNetwork& network) {
  const auto evaluate = [&](const Vector& parameters) { return network.solution(parameters); };
  const Vector& truth = network.truth();
  std::vector<double> x(static_cast<std::size_t>(network.parameter_count() / 2));
  std::iota(x.begin(), x.end(), 1.0);
  const Axis feature{.label = "feature", .link = "feature"};
  Panel solution{.id = "solution", .title = "Coefficients", .x = feature, .y = {.label = "β"}};
  Panel error = error_panel(feature, "|β − truth|", truth);
  if (truth.size() > 0) {
    solution.series.push_back({.label = "truth",
                               .shape = Series::Shape::open_points,
                               .style = Style::reference(),
                               .x = x,
                               .y = to_list(truth)});
  }
  const std::vector<Method>& methods = moment.setup.training().methods;
  for (std::size_t index = 0; index < methods.size(); ++index) {
    std::vector<Vector> values = each_of(shown_members(moment, index, members_in_curves), evaluate);
    solution.series.push_back(across_members(values, methods[index], x));
    if (truth.size() == 0) continue;
    for (Vector& value : values) value = (value - truth).cwiseAbs();
    error.series.push_back(across_members(values, methods[index], x));
  }
  frame_around(solution, truth);
  cap_errors(error, truth);
  for (Panel* panel : {&solution, &error}) panel->title += share_of_runs(moment, members_in_curves);
  if (truth.size() == 0) return {solution};
  return {solution, error};
}

}  // namespace

std::vector<std::size_t> plotted_axes(const Setup& setup, const LabView& view) {
  const std::vector<Coordinate>& domain = setup.experiment().problem.domain;
  std::vector<std::size_t> axes;
  for (const std::string& name : view.axes) {
    const auto found = std::ranges::find(domain, name, &Coordinate::name);
    if (found != domain.end()) axes.push_back(static_cast<std::size_t>(found - domain.begin()));
  }
  const bool usable = axes.size() == 1 || (axes.size() == 2 && axes[0] != axes[1]);
  if (usable && axes.size() == view.axes.size()) return axes;
  const bool moving_curve =
      domain.size() == 2 && domain[1].name == "t" && is_small(setup.objective());
  if (domain.size() < 2 || moving_curve) return {0};
  return {0, 1};
}

std::vector<Panel> solution_panels(const Moment& moment, const LabView& view) {
  const Objective& objective = moment.setup.analysis_objective();
  if (const auto* network = dynamic_cast<const DiagonalNetwork*>(&objective)) {
    return coefficient_panels(moment, *network);
  }
  const auto& pinn = dynamic_cast<const Pinn&>(objective);
  const std::size_t shown = shown_method(moment.setup.training(), view);
  const std::vector<std::size_t> axes = plotted_axes(moment.setup, view);
  const Cut cut(pinn, view, axes);
  if (axes.size() == 2) return map_panels(moment, pinn, cut, shown);

  std::vector<Panel> panels = curve_panels(moment, pinn, cut, shown);
  if (pinn.domain().size() == 2) {
    // The whole field, with a line where the curves cut it.
    const std::size_t other = 1 - axes.front();
    const auto& [name, low, high] = pinn.domain()[other];
    Panel field = map_panels(moment, pinn, Cut(pinn, view, {axes.front(), other}), shown).front();
    if (field.map) {
      field.markers.push_back({.direction = Marker::Direction::horizontal,
                               .position = std::lerp(low, high, view.held_at(name))});
    }
    panels.push_back(std::move(field));
  }
  return panels;
}

}  // namespace pinnscope
