// The plots of what the model predicts.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/lab/inspect.h"
#include "core/lab/plots/cut.h"
#include "core/support/number_text.h"

namespace pinnscope {
namespace {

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
  const bool known = !moment.previous.empty() && !moment.members(method).front().polished &&
                     moment.setup.training().members == 1;
  return known ? &moment.previous[method] : nullptr;
}

Vector finite_part(const Vector& values) {
  return values(indices_where(values.size(), [&](Index i) { return std::isfinite(values[i]); }));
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

// Of the plotted unknown over the whole domain. Empty for a formula, or without its truth.
std::string relative_error_text(const Moment& moment, std::size_t method, std::size_t most_members,
                                const Cut& cut) {
  std::vector<double> errors;
  for (const Vector* parameters : shown_members(moment, method, most_members)) {
    for (const auto& [name, error] : moment.setup.objective().relative_errors(*parameters)) {
      if (name == cut.quantity()) errors.push_back(error);
    }
  }
  return errors.empty() ? "" : number_text(spread_of(errors).middle, 2);
}

// What is drawn of a polished run is the polish's work.
void credit_polish(const Moment& moment, Panel& panel) {
  for (Series& series : panel.series) {
    const Method method = series.style.method;
    if (series.style != Style::of(method) || moment.label_of(method) == label(method)) continue;
    series.label = moment.label_of(method);
    if (moment.setup.training().methods.size() == 1)
      series.style = Style::of(moment.setup.training().polish_method);
  }
}

std::vector<Panel> curve_panels(const Moment& moment, const Cut& cut, std::size_t shown) {
  const auto evaluate = [&](const Vector& parameters) {
    return cut.values(cut.solution(parameters));
  };
  const auto errors = [&](const Vector& parameters) {
    return cut.errors(cut.solution(parameters));
  };
  const std::vector<double> x = to_list(cut.nodes());
  const Vector known = finite_part(cut.truth()),
               whole = known.size() > 0 ? finite_part(cut.whole_truth()) : known;
  const std::string truth = cut.from_reference() ? "reference" : "exact";
  const std::vector<Method>& methods = moment.setup.training().methods;

  Panel solution{.id = "solution",
                 .title = "Solution" + cut.where(),
                 .x = cut.axis(0),
                 .y = {.label = cut.quantity()}};
  Panel error = error_panel(cut.axis(0), fmt::format("|{} − {}|", cut.quantity(), truth), whole);
  if (known.size() > 0) {
    solution.series.push_back(
        {.label = truth,
         .shape = cut.from_reference() ? Series::Shape::cloud : Series::Shape::line,
         .style = Style::reference(),
         .x = to_list(cut.truth_nodes()),
         .y = to_list(cut.truth())});
  }
  for (std::size_t index = 0; index < methods.size(); ++index) {
    if (const Vector* previous = previous_iterate(moment, index)) {
      Series earlier = across_members({evaluate(*previous)}, methods[index], x);
      earlier.label.clear();
      earlier.style.faded = true;
      solution.series.insert(solution.series.begin(), std::move(earlier));
      solution.title = fmt::format("Solution{}, and faintly one step earlier", cut.where());
    }
    const std::vector<const Vector*> members = shown_members(moment, index, members_in_curves);
    solution.series.push_back(across_members(each_of(members, evaluate), methods[index], x));
    if (known.size() > 0)
      error.series.push_back(
          across_members(each_of(members, errors), methods[index], to_list(cut.truth_nodes())));
  }
  if (auto data = cut.measurements()) solution.series.push_back(std::move(*data));
  frame_around(solution, whole);
  cap_errors(error, whole);
  for (Panel* panel : {&solution, &error}) panel->title += share_of_runs(moment, members_in_curves);
  if (const std::string relative = relative_error_text(moment, shown, members_in_curves, cut);
      !relative.empty()) {
    (known.size() > 0 ? error : solution).title +=
        fmt::format(" ({}: relative {})", moment.label_of(methods[shown]), relative);
  }
  if (known.size() > 0) return {solution, error};
  const Vector& parameters = moment.members(shown).front().state.parameters;
  const Vector estimated = cut.estimated_errors(parameters);
  if (estimated.size() == 0) return {solution};
  error = error_panel(cut.axis(0), fmt::format("|error of {}|", cut.quantity()),
                      finite_part(cut.values(cut.solution(parameters))));
  error.title = cut.estimate_title();
  error.series.push_back(
      {.label = "estimate", .style = Style::reference(), .x = x, .y = to_list(estimated)});
  return {solution, error};
}

// On the truth's scale, a prediction that is far off would be one flat colour.
void share_scale(Panel& predicted, Panel& truth, const Vector& known) {
  const double least = known.minCoeff(), greatest = known.maxCoeff(),
               slack = (greatest - least) / 10;
  if (!(greatest > least)) return;
  truth.map->scale = {.least = least, .greatest = greatest};
  const auto on_scale = [&](double value) {
    return value > least - slack && value < greatest + slack;
  };
  if (2 * std::ranges::count_if(predicted.map->values, on_scale) >
      std::ranges::count_if(predicted.map->values,
                            [](double value) { return !std::isnan(value); })) {
    predicted.map->scale = truth.map->scale;
  } else {
    predicted.title += ", on its own scale";
  }
}

std::vector<Panel> map_panels(const Moment& moment, const Cut& cut, std::size_t shown) {
  const Method method = moment.setup.training().methods[shown];
  const std::vector<const Vector*> members = shown_members(moment, shown, members_in_maps);
  const std::string name = fmt::format("Predicted {}, {}", cut.quantity(), moment.label_of(method));
  const std::string runs = share_of_runs(moment, members_in_maps),
                    relative = relative_error_text(moment, shown, members_in_maps, cut);
  const std::vector<Vector> values = each_of(
      members, [&](const Vector& parameters) { return cut.values(cut.solution(parameters)); });
  std::vector<Panel> panels{
      cut.map_panel("predicted", name + cut.where() + runs, across_members(values, method, {}).y)};
  if (auto lines = cut.streamlines(cut.solution(*members.front()))) {
    if (members.size() > 1) lines->label += " of one run";
    panels[0].series.push_back(std::move(*lines));
  }
  if (auto data = cut.measurements()) panels[0].series.push_back(std::move(*data));

  if (const Vector known = finite_part(cut.truth()); known.size() > 0) {
    panels.push_back(cut.map_panel(
        "exact", (cut.from_reference() ? "Reference " : "Exact ") + cut.quantity() + cut.where(),
        to_list(cut.truth())));
    share_scale(panels[0], panels[1], finite_part(cut.whole_truth()));
    std::vector<Vector> errors = each_of(
        members, [&](const Vector& parameters) { return cut.errors(cut.solution(parameters)); });
    // The larger of the last two errors, so that a two-step cycle neither hides nor strobes.
    const Vector* previous = previous_iterate(moment, shown);
    if (previous != nullptr)
      errors.front() = errors.front().cwiseMax(cut.errors(cut.solution(*previous)));
    panels.push_back(cut.map_panel(
        "error-map",
        fmt::format("|Error|{}{}", relative.empty() ? "" : ", relative " + relative, runs),
        across_members(errors, method, {}).y));
    panels[2].map->scale.least = 0;
  } else if (const Vector errors = cut.estimated_errors(*members.front()); errors.size() > 0) {
    panels.push_back(cut.map_panel("error-map", cut.estimate_title(), to_list(errors)));
    panels.back().map->scale.least = 0;
  } else if (!relative.empty()) {
    panels[0].title += fmt::format(" (relative error {})", relative);
  }
  const std::vector<Series> outlines = cut.outlines();
  for (Panel& panel : panels) {
    panel.series.insert(panel.series.end(), outlines.begin(), outlines.end());
    // What is left of a run that has diverged would fill the map with one colour.
    if (panel.id == "exact" || !std::ranges::all_of(moment.members(shown), &Track::diverged))
      continue;
    panel = {.id = panel.id,
             .title = panel.id == "predicted" ? name : "|Error|",
             .note = label(method) + " has diverged. The timeline goes back."};
  }
  return panels;
}

// The first unknown against the plotted one, or against the second.
Panel phase_panel(const Moment& moment, const Fields& fields, const std::string& quantity) {
  const Formulas pair{fields.unknowns()[0],
                      quantity == fields.unknowns()[0] ? fields.unknowns()[1] : quantity};
  const Matrix times =
      Vector::LinSpaced(601, fields.whole_domain()[0].low, fields.whole_domain()[0].high);
  Panel panel{.id = "phase",
              .title = moment.setup.training().members > 1 ? "Phase plane, one run" : "Phase plane",
              .x = {.label = pair[0]},
              .y = {.label = pair[1]}};
  const auto add = [&](std::string name, Series::Shape shape, Style style, const Vector& x,
                       const Vector& y) {
    if (x.size() > 0 && y.size() > 0)
      panel.series.push_back({std::move(name), shape, style, to_list(x), to_list(y)});
  };
  add("exact", Series::Shape::path, Style::reference(), fields.exact_of(pair[0], times),
      fields.exact_of(pair[1], times));
  if (fields.parts().from_reference)
    add("reference", Series::Shape::cloud, Style::reference(), fields.truth_of(pair[0]),
        fields.truth_of(pair[1]));
  for (std::size_t index = 0; const Method method : moment.setup.training().methods) {
    const Matrix values =
        Solution(fields, *shown_members(moment, index++, 1).front()).values(pair, times);
    add(label(method), Series::Shape::path, Style::of(method), values.col(0), values.col(1));
  }
  for (const auto& [table, conditions, weight] : moment.setup.experiment().problem.data) {
    const Eigen::Map<const Matrix> rows(table.values.data(), std::ssize(table.columns),
                                        static_cast<Index>(table.rows()));
    const auto measured = [&](const std::string& name) {
      const Index column = std::ranges::find(table.columns, name) - table.columns.begin();
      return column < rows.rows() ? Vector(rows.row(column)) : Vector();
    };
    add("data", Series::Shape::open_points, Style::reference(), measured(pair[0]),
        measured(pair[1]));
  }
  return panel;
}

std::vector<Panel> coefficient_panels(const Moment& moment, const Objective& network) {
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

// The run's own curves and maps give way to those of the march, as far as that has come.
void show_front(const Setup& front, LabView view, const std::vector<std::size_t>& axes,
                std::vector<Panel>& panels) {
  const Fields& fields = *fields_of(front.objective());
  const Solution solution(fields, front.centre());
  const auto& [time, low, high] = fields.whole_domain().back();
  const double reached = front.experiment().problem.windows.back().until;
  view.slice[time] = (reached - low) / (high - low);
  const std::string title = fmt::format("Solved up to {} = {}", time, number_text(reached, 3));
  for (Panel& panel : panels) {
    if (panel.id == "solution") {
      const Cut cut(fields, view, axes);
      panel = {.id = panel.id, .title = title, .x = cut.axis(0), .y = {.label = cut.quantity()}};
      panel.series.push_back({.label = "march" + cut.where(),
                              .style = Style::of(Method::gauss_newton),
                              .x = to_list(cut.nodes()),
                              .y = to_list(cut.values(solution))});
    } else if (panel.id == "predicted") {
      const Cut cut(fields, view, axes.size() == 2 ? axes : std::vector{axes[0], 1 - axes[0]});
      panel = cut.map_panel(panel.id, title, to_list(cut.values(solution)));
    }
  }
}

std::vector<Panel> field_panels(const Moment& moment, const Fields& pinn, const LabView& view) {
  const std::size_t shown = shown_method(moment.setup.training(), view);
  const std::vector<std::size_t> axes = plotted_axes(moment.setup, view);
  const Cut cut(pinn, view, axes);
  if (axes.size() == 2) return map_panels(moment, cut, shown);

  std::vector<Panel> panels = curve_panels(moment, cut, shown);
  if (pinn.parts().problem.space_axes == 0 && pinn.unknowns().size() > 1)
    panels.push_back(phase_panel(moment, pinn, cut.quantity()));
  for (Panel& panel : panels) credit_polish(moment, panel);
  if (pinn.whole_domain().size() == 2) {
    // The whole field, with a line where the curves cut it.
    const std::size_t other = 1 - axes.front();
    const auto& [name, low, high] = pinn.whole_domain()[other];
    Panel field = map_panels(moment, Cut(pinn, view, {axes.front(), other}), shown).front();
    if (field.map) {
      field.markers.push_back({.direction = Marker::Direction::horizontal,
                               .position = std::lerp(low, high, held_share(pinn, view, other))});
    }
    panels.push_back(std::move(field));
  }
  return panels;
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
  if (fields_of(objective) == nullptr) return coefficient_panels(moment, objective);
  const Fields& pinn = *fields_of(objective);
  std::vector<Panel> panels = field_panels(moment, pinn, view);
  if (view.front) show_front(*view.front, view, plotted_axes(moment.setup, view), panels);
  return panels;
}

}  // namespace pinnscope
