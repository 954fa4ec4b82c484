// The equation's residual at the points that training sees, and the batch among them.
#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "core/lab/inspect.h"
#include "core/model/fields.h"

namespace pinnscope {
namespace {

// The equations at the points that a track's next step draws from.
struct Misses {
  Misses(const Moment& moment, const Track& track) {
    const Setup& setup = moment.setup;
    const std::int64_t step = track.state.step, every = setup.objective().resample_every();
    const auto drawn =
        every > 0 && step > 0 && step % every == 0
            ? setup.objective().resampled(setup.random(track.member), step, track.state.parameters)
        : track.own.drawn_at.size() > 0 ? objective_of(setup, track)
                                        : nullptr;
    const Fields& fields = *fields_of(drawn ? *drawn : setup.analysis_objective());
    points = fields.points_of(0).coordinates;
    const Matrix all =
        fields.residuals(track.state.parameters, 0).reshaped(Eigen::AutoSize, points.rows());
    residuals = all.rows() == 1 ? Vector(all.row(0)) : Vector(all.colwise().norm());
  }

  Matrix points;
  Vector residuals;  // of a system, the length of all of them together
};

// Of the first term, as the track's next step draws them; empty if that takes all.
std::vector<std::uint32_t> next_batch(const Moment& moment, const Track& track, Index points) {
  if (!draws_batches(track.method)) return {};
  const Term& term = moment.setup.objective().terms().front();
  std::vector<std::uint32_t> batch(static_cast<std::size_t>(moment.settings.batch_of(term)));
  moment.setup.random(track.member)
      .fill_indices({Purpose::batch, track.state.step}, static_cast<std::uint32_t>(points), batch);
  return batch;
}

Series batch_series(const Track& track, std::size_t size) {
  return {.label = fmt::format("{}'s next batch of {}", label(track.method), size),
          .shape = Series::Shape::points,
          .style = Style::of(track.method)};
}

Axis axis_of(const Interval& interval) {
  return {.label = interval.name,
          .least = interval.low,
          .greatest = interval.high,
          .link = "coordinate " + interval.name};
}

constexpr std::size_t most_drawn_points = 500;

void add_curves(Panel& panel, const Moment& moment, const Fields& pinn) {
  panel.x = axis_of(pinn.domain().front());
  panel.y = {.label = pinn.residuals_per_point(0) > 1 ? "length of the residuals"
                                                      : "left side − right side"};

  std::vector<Series> batches;
  for (std::size_t index = 0; index < moment.setup.training().methods.size(); ++index) {
    const Track& track = moment.members(index).front();
    if (track.diverged) continue;
    const Misses misses(moment, track);
    const Matrix& points = misses.points;
    const Vector& residuals = misses.residuals;
    std::vector<Index> order(static_cast<std::size_t>(points.rows()));
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](Index row) { return points(row, 0); });
    Series curve{.label = moment.label_of(track.method), .style = Style::of(track.method)};
    for (const Index row : order) {
      curve.x.push_back(points(row, 0));
      curve.y.push_back(residuals[row]);
    }
    panel.series.push_back(std::move(curve));

    const std::vector<std::uint32_t> batch = next_batch(moment, track, points.rows());
    if (batch.empty() || batch.size() > most_drawn_points) continue;
    Series& drawn = batches.emplace_back(batch_series(track, batch.size()));
    for (const std::uint32_t row : batch) {
      drawn.x.push_back(points(row, 0));
      drawn.y.push_back(residuals[row]);
    }
  }
  panel.series.insert(panel.series.end(), batches.begin(), batches.end());

  // The two phases of a cycle then share one axis.
  double largest = 0;
  for (const Series& series : panel.series) {
    for (const double value : series.y) largest = std::fmax(largest, std::abs(value));
  }
  if (!(largest > 0)) return;
  panel.y.greatest = std::exp2(std::ceil(std::log2(1.05 * largest)));
  panel.y.least = -*panel.y.greatest;
}

// A cell for each line of a grid, and for scattered points few enough that most cells have one.
int cells_along(const Matrix& points, std::size_t axis) {
  std::set<double> nodes;
  for (const double value : points.col(static_cast<Index>(axis))) {
    if (nodes.insert(value).second && nodes.size() > 128) {
      return std::clamp(static_cast<int>(std::sqrt(static_cast<double>(points.rows()) / 5)), 2, 64);
    }
  }
  return std::max(static_cast<int>(nodes.size()), 2);
}

void add_map(Panel& panel, const Moment& moment, const Fields& pinn, const LabView& view) {
  const Track& track = moment.members(shown_method(moment.setup.training(), view)).front();
  panel.title += ", " + moment.label_of(track.method);
  if (track.diverged) {
    panel.note = moment.label_of(track.method) + " has diverged. The timeline goes back.";
    return;
  }
  const auto [points, residuals] = Misses(moment, track);
  std::vector<std::size_t> axes = plotted_axes(moment.setup, view);
  if (axes.size() == 1) axes.push_back(axes.front() == 0 ? 1 : 0);
  const auto x = points.col(static_cast<Index>(axes[0])),
             y = points.col(static_cast<Index>(axes[1]));
  panel.x = axis_of(pinn.domain()[axes[0]]);
  panel.y = axis_of(pinn.domain()[axes[1]]);
  panel.equal_scales = pinn.parts().problem.space_axes == 2 && axes[0] + axes[1] == 1;
  ColourMap map{.columns = cells_along(points, axes[0]),
                .rows = cells_along(points, axes[1]),
                .x_first = x.minCoeff(),
                .x_last = x.maxCoeff(),
                .y_first = y.minCoeff(),
                .y_last = y.maxCoeff(),
                .scale = {.label = "root mean square in each cell", .least = 0},
                .palette = ColourMap::Palette::backdrop};

  const auto cell = [](double value, double first, double last, int count) {
    return last > first ? std::lround((value - first) / (last - first) * (count - 1)) : 0;
  };
  Matrix squares = Matrix::Zero(map.columns, map.rows), counts = squares;
  for (Index point = 0; point < points.rows(); ++point) {
    const Index column = cell(x[point], map.x_first, map.x_last, map.columns);
    const Index row = cell(y[point], map.y_first, map.y_last, map.rows);
    squares(column, row) += residuals[point] * residuals[point];
    ++counts(column, row);
  }
  const Matrix sizes = squares.cwiseQuotient(counts).cwiseSqrt();
  map.values.assign(sizes.data(), sizes.data() + sizes.size());
  panel.map = std::move(map);

  const std::vector<std::uint32_t> batch = next_batch(moment, track, points.rows());
  if (batch.empty() || batch.size() > most_drawn_points) return;
  Series& drawn = panel.series.emplace_back(batch_series(track, batch.size()));
  for (const std::uint32_t row : batch) {
    drawn.x.push_back(x[row]);
    drawn.y.push_back(y[row]);
  }
}

}  // namespace

Panel residual_panel(const Moment& moment, const LabView& view) {
  const Fields& pinn = *fields_of(moment.setup.analysis_objective());
  const Problem& problem = moment.setup.experiment().problem;
  Panel panel{.id = "residual", .title = "Residual of the " + pinn.terms().front().name};
  if (problem.scale == Scaling::automatic || problem.equation_weights.size() > 1)
    panel.title += " as scaled";
  if (pinn.domain().size() == 1) {
    add_curves(panel, moment, pinn);
  } else {
    add_map(panel, moment, pinn, view);
  }
  if (moment.setup.training().members > 1) panel.title += ", first run";
  return panel;
}

}  // namespace pinnscope
