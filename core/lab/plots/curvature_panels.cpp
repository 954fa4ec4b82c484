// The plots of the loss's shape: its contours, its spectrum, and where its sharpness comes from.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numbers>
#include <numeric>
#include <tuple>

#include "core/analysis/covariance.h"
#include "core/analysis/curvature_measures.h"
#include "core/dynamics/method_kind.h"
#include "core/lab/inspect.h"
#include "core/lab/plots/plot_list.h"
#include "core/support/number_text.h"
#include "core/support/parallel.h"

namespace pinnscope {
namespace {

constexpr Index shown_eigenvalues = 6;

// Marching squares: one piece for each cell that the level crosses, with a gap after it.
void trace_level(const Matrix& height, const Vector& x, const Vector& y, double level,
                 Series& contour) {
  constexpr std::array<std::array<Index, 2>, 5> corners{{{0, 0}, {1, 0}, {1, 1}, {0, 1}, {0, 0}}};
  for (Index column = 0; column + 1 < x.size(); ++column) {
    for (Index row = 0; row + 1 < y.size(); ++row) {
      if (!height.block<2, 2>(column, row).allFinite()) continue;
      int crossings = 0;
      for (std::size_t side = 0; side < 4; ++side) {
        const Index i = column + corners[side][0];
        const Index j = row + corners[side][1];
        const Index next_i = column + corners[side + 1][0];
        const Index next_j = row + corners[side + 1][1];
        if ((height(i, j) < level) == (height(next_i, next_j) < level)) continue;
        const double share = (level - height(i, j)) / (height(next_i, next_j) - height(i, j));
        contour.x.push_back(std::lerp(x[i], x[next_i], share));
        contour.y.push_back(std::lerp(y[j], y[next_j], share));
        if (++crossings % 2 == 0) {
          contour.x.push_back(not_measured);
          contour.y.push_back(not_measured);
        }
      }
    }
  }
}

// Where SGD's next step lands, to two standard deviations.
Series noise_ellipse(const Moment& moment, const Track& track) {
  const Objective& objective = moment.setup.precise_objective();
  const Vector& parameters = track.state.parameters;
  const Matrix& directions = moment.plane->directions;
  StepSettings settings = moment.settings;
  settings.step_size = settings.step_size_at(moment.step);
  const double step_size = settings.step_size;

  Vector gradient(parameters.size());
  objective.gradient(parameters, {}, gradient);
  add_regularizer_gradient(settings.rule, parameters, gradient);
  const Vector landing = parameters - step_size * gradient - moment.plane->centre;
  const Matrix noise = covariance(objective, parameters, settings);
  Matrix spread(2, 2);
  for (Index column = 0; column < 2; ++column) {
    const Vector image = step_size * step_size * (noise * directions.col(column));
    for (Index row = 0; row < 2; ++row) spread(row, column) = directions.col(row).dot(image);
    spread(column, column) += step_size * settings.injected_diffusion();
  }

  Series ellipse{.label = fmt::format("{}'s next step, 2σ", label(Method::sgd)),
                 .shape = Series::Shape::path,
                 .style = Style::reference()};
  if (!spread.allFinite()) return ellipse;
  const auto [variances, axes] = symmetric_eigenpairs(spread);
  constexpr int sides = 48;
  for (int side = 0; side <= sides; ++side) {
    const double angle = 2 * std::numbers::pi * side / sides;
    const double major = 2 * std::sqrt(std::max(variances[0], 0.0)) * std::cos(angle);
    const double minor = 2 * std::sqrt(std::max(variances[1], 0.0)) * std::sin(angle);
    ellipse.x.push_back(directions.col(0).dot(landing) + axes(0, 0) * major + axes(0, 1) * minor);
    ellipse.y.push_back(directions.col(1).dot(landing) + axes(1, 0) * major + axes(1, 1) * minor);
  }
  return ellipse;
}

void draw_contours(Panel& panel, const Objective& objective, const Plane& plane, Reach reach,
                   Index nodes) {
  panel.x = {.label = "sharpest direction", .least = -reach.along, .greatest = reach.along};
  panel.y = {.label = "second sharpest", .least = -reach.across, .greatest = reach.across};

  const Vector x = Vector::LinSpaced(nodes, -reach.along, reach.along);
  const Vector y = Vector::LinSpaced(nodes, -reach.across, reach.across);
  Matrix height(nodes, nodes);
  const auto& [centre, directions] = plane;
  for (Index column = 0; column < nodes; ++column) {
    throw_if_cancelled();
    for (Index row = 0; row < nodes; ++row) {
      height(column, row) =
          objective.loss(centre + x[column] * directions.col(0) + y[row] * directions.col(1));
    }
  }
  panel.map = ColourMap{.columns = static_cast<int>(nodes),
                        .rows = static_cast<int>(nodes),
                        .x_first = -reach.along,
                        .x_last = reach.along,
                        .y_first = -reach.across,
                        .y_last = reach.across,
                        .values = {height.data(), height.data() + height.size()},
                        .scale = {.label = "L"},
                        .palette = ColourMap::Palette::backdrop,
                        .smooth = true};
  // A steep corner would leave one colour for all the rest.
  if (const double high = spread_of(panel.map->values).high; high > height.minCoeff())
    panel.map->scale.greatest = high;

  // On a bowl, the root of the height is linear in the distance, so the rings are evenly spaced.
  height = (height.array() - height.minCoeff()).sqrt();
  std::vector<double> heights(height.data(), height.data() + height.size());
  const double top = spread_of(std::move(heights)).high;
  Series contours{.shape = Series::Shape::path, .style = Style::guide()};
  constexpr int levels = 9;
  for (int level = 1; level <= levels; ++level) {
    trace_level(height, x, y, top * level / (levels - 1), contours);
  }
  panel.series.push_back(std::move(contours));
}

// The sharpness past which this run's method is unstable, if it has one.
std::optional<Marker> threshold_of(const Moment& moment, const Track& track) {
  const MethodKind& kind = kind_of(track.method);
  const StepRule& rule = moment.settings.rule;
  const double threshold = stability_threshold(modelled(track.method), rule);
  if (std::isnan(threshold) || (kind.preconditioner != nullptr && track.state.step == 0)) return {};
  const bool unknown = threshold != 2 && is_stochastic(track.method, rule);
  return Marker{
      Marker::Direction::horizontal, threshold / moment.settings.step_size_at(moment.step),
      fmt::format("{}/η{}", number_text(threshold, 3), unknown ? ", for the full batch" : ""),
      Style::reference(threshold == 2 ? 1 : 3)};
}

// The profile and the landscape of a model without a Plane: around the shown method where it is
// now.
std::pair<Panel, Panel> local_landscape(const Moment& moment, const LabView& view) {
  const Track& track = moment.members(shown_method(moment.setup.training(), view)).front();
  const auto weighted = descended(moment.setup.analysis_objective(), track);
  const Objective& objective = *weighted;
  const Vector& centre = track.state.parameters;
  const std::string where =
      fmt::format("{} at step {}", label(track.method), count_text(track.state.step));
  Panel profile{.id = "profile", .title = "Sharpest direction, " + where},
      landscape{.id = "landscape", .title = "Loss around " + where};
  const auto refuse = [&](const char* why) {
    profile.note = landscape.note = why;
    return std::pair(profile, landscape);
  };
  if (centre.size() < 2) return refuse("One parameter has no landscape.");
  if (objective.full_cost() > 1e10)
    return refuse("This network is too large for its landscape to be drawn live.");
  const Preconditioner preconditioner =
      preconditioner_of(track.method, track.state, moment.settings.rule);
  auto [values, directions] = preconditioned_spectrum(objective, centre, preconditioner, 2);
  Vector gradient;
  objective.gradient(centre, {}, gradient);
  const double here = objective.loss(centre);
  // Far enough for the sharpest parabola to rise to several times the loss.
  const double reach = std::sqrt(8 * std::max(here, 1e-10 * moment.setup.loss_scale()) / values[0]);
  if (track.diverged || !std::isfinite(reach))
    return refuse(track.diverged ? "The run has diverged."
                                 : "The loss has no positive curvature here.");
  // A preconditioned method feels the curvature in these coordinates.
  for (Index i = 0; preconditioner && i < 2; ++i)
    directions.col(i) = preconditioner(directions.col(i));
  const std::string kind = preconditioner ? ", preconditioned" : "";

  const std::optional<Marker> threshold = threshold_of(moment, track);
  Series loss{.label = "L", .style = Style::of(track.method)}, limit{.style = Style::reference(1)};
  for (const double distance : Vector::LinSpaced(31, -reach, reach)) {
    loss.x.push_back(distance);
    loss.y.push_back(objective.loss(centre + distance * directions.col(0)));
    if (threshold)
      limit.y.push_back(here + distance * gradient.dot(directions.col(0)) +
                        threshold->position * distance * distance / 2);
  }
  profile.x = {.label = "distance s" + kind, .least = -reach, .greatest = reach};
  profile.y = {.label = "L", .least = 0};
  if (const double top = std::ranges::max(loss.y); top > 0 && std::isfinite(top))
    profile.y.greatest = 1.05 * top;
  profile.series = {loss};
  if (threshold) {
    limit.label = "curvature " + threshold->label;
    limit.x = loss.x;
    profile.series.push_back(std::move(limit));
  }
  draw_contours(landscape, objective, {centre, directions}, {reach, reach},
                objective.full_cost() < 1e9 ? 15 : 9);
  landscape.x.label += kind;
  landscape.series.push_back(
      {.shape = Series::Shape::points, .style = Style::of(track.method), .x = {0}, .y = {0}});
  return {profile, landscape};
}

Panel profile_in_plane(const Moment& moment, Reach reach) {
  Panel panel{.id = "profile", .title = "Loss along the sharpest direction"};
  const Objective& objective = moment.setup.precise_objective();
  const auto& [centre, directions] = *moment.plane;
  const double bottom = objective.loss(centre);
  const double sharpness = moment.setup.mode().sharpness;
  Series loss{.label = "L", .style = Style::reference()};
  Series parabola{.label = "½λs²", .style = Style::reference(1)};
  double top = 0;
  for (const double distance : Vector::LinSpaced(81, -reach.along, reach.along)) {
    throw_if_cancelled();
    loss.x.push_back(distance);
    loss.y.push_back(objective.loss(centre + distance * directions.col(0)));
    parabola.y.push_back(bottom + sharpness * distance * distance / 2);
    top = std::fmax(top, loss.y.back());
  }
  parabola.x = loss.x;
  panel.x = {.label = "distance s", .least = -reach.along, .greatest = reach.along};
  panel.y = {.label = "L", .least = 0};
  if (top > 0 && std::isfinite(top)) panel.y.greatest = 1.05 * top;
  panel.series.push_back(std::move(loss));
  if (moment.setup.at_minimizer()) panel.series.push_back(std::move(parabola));
  return panel;
}

Panel contour_panel(const Moment& moment, Reach reach) {
  Panel panel{.id = "landscape", .title = "Loss landscape"};
  const Objective& objective = moment.setup.precise_objective();
  draw_contours(panel, objective, *moment.plane, reach, objective.full_cost() < 1e7 ? 45 : 25);
  return panel;
}

}  // namespace

Panel spectrum_panel(const Moment& moment, const LabView& /*view*/) {
  Panel panel{.id = "spectrum",
              .title = "Largest eigenvalues of the Hessian",
              .x = {.label = "rank", .least = 0.5, .greatest = shown_eigenvalues + 0.5},
              .y = {.label = "eigenvalue", .logarithmic = true}};
  double scale = std::numeric_limits<double>::infinity();
  for (std::size_t index = 0; index < moment.setup.training().methods.size(); ++index) {
    const Track& track = moment.members(index).front();
    if (track.diverged) continue;
    const auto weighted = descended(moment.setup.analysis_objective(), track);
    const Objective& objective = *weighted;
    const Preconditioner preconditioner =
        preconditioner_of(track.method, track.state, moment.settings.rule);
    const Vector values = (!preconditioner && is_small(objective)
                               ? top_spectrum(objective, track.state.parameters, shown_eigenvalues)
                               : preconditioned_spectrum(objective, track.state.parameters,
                                                         preconditioner, shown_eigenvalues))
                              .values;
    Series series{.label = label(track.method) + (preconditioner ? ", preconditioned" : ""),
                  .shape = Series::Shape::line_points,
                  .style = Style::of(track.method),
                  .y = {values.begin(), values.end()}};
    series.x.resize(series.y.size());
    std::iota(series.x.begin(), series.x.end(), 1.0);
    panel.series.push_back(std::move(series));
    if (values[0] > 0) scale = std::min(scale, values[0]);
    const std::optional<Marker> threshold = threshold_of(moment, track);
    if (!threshold || std::ranges::count(panel.markers, *threshold) > 0) continue;
    panel.markers.push_back(*threshold);
    scale = std::min(scale, threshold->position);
  }
  if (std::isfinite(scale)) panel.y.floor = 1e-4 * scale;
  return panel;
}

Panel density_panel(const Moment& moment, const LabView& view) {
  const Track& track = moment.members(shown_method(moment.setup.training(), view)).front();
  const auto weighted = descended(moment.setup.analysis_objective(), track);
  const Objective& objective = *weighted;
  const Preconditioner preconditioner =
      preconditioner_of(track.method, track.state, moment.settings.rule);
  Panel panel{.id = "density",
              .title = fmt::format("Spectral density, {} (estimate)", label(track.method)),
              .x = {.label = preconditioner ? "preconditioned eigenvalue" : "eigenvalue",
                    .logarithmic = true},
              .y = {.label = "eigenvalues per decade", .logarithmic = true, .floor = 0.1}};
  const auto density_of = [&](std::optional<std::size_t> term) {
    return spectral_density(objective, track.state.parameters,
                            {.term = term, .preconditioner = preconditioner});
  };
  const SpectralDensity whole = density_of({});
  if (track.diverged || whole.nodes.empty() || !(whole.nodes.back() > 0)) {
    panel.note =
        track.diverged ? "The run has diverged." : "The loss has no positive curvature here.";
    return panel;
  }
  // Further down, so few iterations of Lanczos cannot tell the eigenvalues apart.
  const Vector decades = Vector::LinSpaced(140, -3, 0.5).array() + std::log10(whole.nodes.back());
  const auto add = [&](const SpectralDensity& density, std::string name, Style style) {
    constexpr double width = 0.15;  // of the Gaussian that smooths it, in decades
    Series& series = panel.series.emplace_back(Series{.label = std::move(name), .style = style});
    for (const double decade : decades) {
      double sum = 0;
      for (std::size_t i = 0; i < density.nodes.size(); ++i) {
        if (density.nodes[i] > 0)
          sum += density.weights[i] *
                 std::exp(-std::pow((std::log10(density.nodes[i]) - decade) / width, 2) / 2);
      }
      series.x.push_back(std::pow(10.0, decade));
      series.y.push_back(static_cast<double>(objective.parameter_count()) * sum /
                         (width * std::sqrt(2 * std::numbers::pi)));
    }
  };
  add(whole, "whole loss", Style::reference());
  for (std::size_t term = 0; term < objective.terms().size() && objective.terms().size() > 1;
       ++term)
    add(density_of(term), fmt::format("{}: {}", term + 1, objective.terms()[term].name),
        Style::category(static_cast<int>(term)));
  if (std::optional<Marker> threshold = threshold_of(moment, track)) {
    threshold->direction = Marker::Direction::vertical;
    panel.markers.push_back(*threshold);
  }
  return panel;
}

Panel profile_panel(const Moment& /*moment*/, const CurvaturePlots& kept) { return kept.profile; }

Panel landscape_panel(const Moment& moment, const CurvaturePlots& kept) {
  Panel landscape = kept.contours;
  const auto sgd = std::ranges::find(moment.tracks, Method::sgd, &Track::method);
  if (moment.plane && sgd != moment.tracks.end() && !sgd->diverged) {
    landscape.series.push_back(noise_ellipse(moment, *sgd));
  }
  return landscape;
}

Panel term_sharpness_panel(const Moment& moment, const LabView& view) {
  const Track& track = moment.members(shown_method(moment.setup.training(), view)).front();
  const auto weighted = descended(moment.setup.analysis_objective(), track);
  const Objective& objective = *weighted;
  const auto terms = static_cast<double>(objective.terms().size());
  Panel panel{.id = "term-sharpness",
              .title = fmt::format("Sharpness by term, {}", label(track.method)),
              .x = {.label = "term", .least = 0.4, .greatest = terms + 0.6},
              .y = {.label = "part of λ"}};
  const Mode mode = quick_mode(objective, track.state.parameters);
  if (track.diverged || !std::isfinite(mode.sharpness)) {
    panel.note = "The run has diverged.";
    return panel;
  }
  const std::vector<double> parts =
      sharpness_by_term(objective, track.state.parameters, mode.direction);
  for (std::size_t term = 0; term < parts.size(); ++term) {
    panel.series.push_back({.label = fmt::format("{}: {}", term + 1, objective.terms()[term].name),
                            .shape = Series::Shape::bars,
                            .style = Style::category(static_cast<int>(term)),
                            .x = {static_cast<double>(term + 1)},
                            .y = {parts[term]},
                            .bar_width = 0.6});
  }
  const auto cause = std::ranges::max_element(parts);
  const double total = std::accumulate(parts.begin(), parts.end(), 0.0);
  if (total > 0) {
    panel.title =
        fmt::format("Term {} causes {:.0f}% of {}'s sharpness, {}", cause - parts.begin() + 1,
                    100 * *cause / total, label(track.method), number_text(total, 3));
  }
  return panel;
}

Reach reach_of(const Scene& scene) {
  const Moment& moment = scene.moment();
  if (!moment.plane) return {};
  if (scene.view.reach && (scene.aiming || !moment.setup.training().offset.empty()))
    return *scene.view.reach;
  Reach reach;
  for (const Sample& sample : scene.history.samples()) {
    for (std::size_t method = 0; method < sample.methods.size(); ++method) {
      reach.along = std::fmax(reach.along, std::abs(sample.at(method, reading::along).middle));
      reach.across = std::fmax(reach.across, std::abs(sample.at(method, reading::across).middle));
    }
  }
  // A run that blows up leaves the picture, instead of shrinking the rest to a point.
  const double farthest = std::max(moment.plane->centre.norm(), 1.0);
  // Any nearer, and the loss would differ from its value at the centre only by rounding.
  const double blur =
      scene.geometry ? std::sqrt(1e-6 * scene.geometry->loss / scene.geometry->sharpness) : 0;
  const double nearest = std::fmin(std::fmax(blur, 1e-12), farthest);
  const auto rounded = [nearest, farthest](double distance) {
    return std::exp2(std::ceil(2 * std::log2(std::clamp(1.1 * distance, nearest, farthest))) / 2);
  };
  return {rounded(std::max(reach.along, reach.across / 2)),
          rounded(std::max(reach.across, reach.along / 2))};
}

bool CurvaturePlots::wanted(const LabView& view) {
  return !plots_from(PlotSource::plane, view).empty() ||
         !plots_from(PlotSource::curvature, view).empty();
}

std::vector<Panel> CurvaturePlots::panels(const Moment& moment, const LabView& view, Reach reach) {
  const bool planar = !plots_from(PlotSource::plane, view).empty();
  if (planar && !moment.plane) {
    std::tie(profile, contours) = local_landscape(moment, view);
  } else if (planar && reach_ != reach) {
    reach_.reset();  // in case this is cancelled halfway
    profile = profile_in_plane(moment, reach);
    contours = contour_panel(moment, reach);
    reach_ = reach;
  }
  std::vector<Panel> panels;
  for (const Plot* plot : plots_from(PlotSource::plane, view))
    panels.push_back(std::get<builder::plane*>(plot->build)(moment, *this));
  for (const Plot* plot : plots_from(PlotSource::curvature, view))
    panels.push_back(std::get<builder::curvature*>(plot->build)(moment, view));
  return panels;
}

}  // namespace pinnscope
