// The share of runs that leave a minimizer, over step size and either batch size or sharpness.
#include <fmt/format.h>

#include <algorithm>
#include <boost/math/tools/toms748_solve.hpp>
#include <cmath>

#include "core/analysis/minimize.h"
#include "core/judge/outcome.h"
#include "core/study/stability/stability_plan.h"

namespace pinnscope {
namespace {

struct StabilityMapOptions {
  bool over_sharpness;
  bool sharp = false;
  NumberRange batches;
  double split = 0;
  NumberRange ratios;
  std::size_t rows = 0, columns = 0;
};

struct MapRow {
  Setup setup;
  double position;  // its batch size or its sharpness
  std::vector<NamedLimit> limits;

  [[nodiscard]] double gd_limit() const { return limits[0].step_size; }
  [[nodiscard]] double mean_square_limit() const { return limits[1].step_size; }
  [[nodiscard]] double typical_limit() const { return limits[2].step_size; }
};

// One coloured panel. Every sheet has the same rows, and columns of its own.
struct Sheet {
  std::string id, title;
  Axis axis;
  std::vector<double> columns;
  bool relative = false;  // the columns are multiples of each row's GD limit

  [[nodiscard]] double scale(const MapRow& row) const { return relative ? row.gd_limit() : 1; }
};

// The place of the nearest of `count` evenly spaced cells.
std::size_t nearest(double value, double first, double last, std::size_t count, bool logarithmic) {
  const double share = logarithmic ? std::log(value / first) / std::log(last / first)
                                   : (value - first) / (last - first);
  const double place = std::round(share * static_cast<double>(count - 1));
  return static_cast<std::size_t>(std::fmin(std::fmax(place, 0), static_cast<double>(count - 1)));
}

// A cell is a column of a row of a sheet, and its one field is whether the run left.
class StabilityMap final : public StabilityPlan {
 public:
  StabilityMap(const Setup& setup, const StabilityMapOptions& options)
      : StabilityPlan(setup, options.sharp), options_(options) {
    check_leaving_rule();
    if (training().methods.size() > 1) {
      notices_.push_back(fmt::format("The map shows only the first method, {}.", label(method())));
    }
    const auto [least, greatest] = options.ratios;
    if (options.over_sharpness) {
      add_sharpness_rows();
      sheets_.push_back({.id = "ratio-map",
                         .title = "Against each row's own GD limit",
                         .axis = {.label = "step size over GD's limit, ηλ/2"},
                         .columns = evenly_spaced(least, greatest, options.columns),
                         .relative = true});
      sheets_.insert(sheets_.begin(),
                     {.id = "map",
                      .title = "Share of runs that left",
                      .axis = log_axis("step size η"),
                      .columns = log_spaced(least * rows_.back().gd_limit() / 2,
                                            greatest * gd_limit() * 2, options.columns)});
    } else {
      add_batch_rows();
      sheets_.push_back(
          {.id = "map",
           .title = "Share of runs that left",
           .axis = {.label = "step size η"},
           .columns = evenly_spaced(least * gd_limit(), greatest * gd_limit(), options.columns)});
    }
  }

  [[nodiscard]] std::string setting() const override {
    return fmt::format("{}, {}", StabilityPlan::setting(), label(method()));
  }

  [[nodiscard]] std::string claimant() const override { return "linear stability theory"; }

  [[nodiscard]] Extent extent() const override {
    return {members(), sheets_.size() * rows_.size() * options_.columns, 1};
  }

  [[nodiscard]] Unit compute(int member, std::size_t cell) const override {
    const std::size_t line = cell / options_.columns;
    const Sheet& sheet = sheets_[line / rows_.size()];
    const MapRow& row = rows_[line % rows_.size()];
    const double step_size = sheet.columns[cell % options_.columns] * sheet.scale(row);
    Trial trial(row.setup, method(), settings_for(row.setup, step_size), member);
    while (trial.step() < training().steps && !trial.left()) trial.advance();
    return {trial.left() ? 1.0 : 0.0};
  }

  [[nodiscard]] StudyResult report(const Units& units) const override {
    StudyResult result;
    Figure& figure = result.figures.emplace_back();
    figure.caption = fmt::format(
        "Each cell has {} runs of {} steps; a run has left once its batch loss passes 2L₀ + "
        "{:.2g}. "
        "The curves are the limits that the linearised dynamics predict.{}",
        members(), training().steps, leaving_loss(0, setup_.loss_scale()),
        options_.over_sharpness
            ? " Every row is an exact minimizer with the same solution, made by splitting a neuron."
            : " The measured edge is the step size at which half of the runs leave, with the range "
              "from a tenth to nine tenths.");
    for (std::size_t sheet = 0; sheet < sheets_.size(); ++sheet) {
      figure.panels.push_back(map_panel(units, sheet));
      result.experiment_at[sheets_[sheet].id] = link(sheets_[sheet]);
    }
    if (!options_.over_sharpness) figure.panels.push_back(edge_panel(units));
    add_edges(result, units);
    result.tables.push_back(cells_table(units));
    return result;
  }

 private:
  [[nodiscard]] Method method() const { return training().methods.front(); }
  [[nodiscard]] const char* row_name() const {
    return options_.over_sharpness ? "sharpness" : "batch";
  }
  [[nodiscard]] Axis row_axis() const {
    return log_axis(options_.over_sharpness ? "sharpness λ" : "batch size n");
  }
  [[nodiscard]] Tally tally(const Units& units, std::size_t sheet, std::size_t row,
                            std::size_t column) const {
    return Tally::of(units.of((sheet * rows_.size() + row) * options_.columns + column, 0));
  }

  void add_row(const Setup& setup, double position) {
    rows_.push_back({setup, position, named_limits(setup.limits(setup.training().rule))});
  }

  void add_batch_rows() {
    for (const double batch :
         log_spaced(options_.batches.least, options_.batches.greatest, options_.rows)) {
      Training changed = training();
      changed.rule.batch = static_cast<int>(std::lround(batch));
      add_row(setup_.with_training(changed), changed.rule.batch);
    }
  }

  void add_sharpness_rows() {
    if (setup_.experiment().kind != ModelKind::pinn) {
      throw Unsuitable("This model has no neuron to split, so its sharpness cannot be varied.");
    }
    const auto split_by = [&](double split) {
      return setup_.changed_to(split_neuron(setup_.experiment(), setup_.centre(), split));
    };
    const double flattest = setup_.mode().sharpness;
    const double sharpest = split_by(options_.split).mode().sharpness;
    if (!(sharpest > 1.01 * flattest)) {
      throw Unsuitable(
          "Splitting a neuron does not make this minimizer sharper; raise study.split.");
    }
    for (const double wanted : log_spaced(flattest, sharpest, options_.rows)) {
      const auto excess = [&](double split) {
        return std::log(split_by(split).mode().sharpness / wanted);
      };
      double split = wanted == flattest ? 0 : options_.split;
      if (wanted > flattest && wanted < sharpest) {
        std::uintmax_t evaluations = 40;
        split = boost::math::tools::toms748_solve(
                    excess, 0.0, options_.split, std::log(flattest / wanted),
                    std::log(sharpest / wanted), boost::math::tools::eps_tolerance<double>(24),
                    evaluations)
                    .second;
      }
      const Setup setup = split_by(split);
      add_row(setup, setup.mode().sharpness);
    }
  }

  [[nodiscard]] std::function<Experiment(double, double)> link(const Sheet& sheet) const {
    return [sheet, rows = rows_](double x, double y) {
      const MapRow& row =
          rows[nearest(y, rows.front().position, rows.back().position, rows.size(), true)];
      const auto& columns = sheet.columns;
      Experiment experiment = row.setup.experiment();
      experiment.training.step_ratio.reset();
      experiment.training.step_size =
          sheet.scale(row) * columns[nearest(x, columns.front(), columns.back(), columns.size(),
                                             sheet.axis.logarithmic)];
      return experiment;
    };
  }

  [[nodiscard]] Panel map_panel(const Units& units, std::size_t index) const {
    const Sheet& sheet = sheets_[index];
    ColourMap map{.columns = static_cast<int>(sheet.columns.size()),
                  .rows = static_cast<int>(rows_.size()),
                  .x_first = sheet.columns.front(),
                  .x_last = sheet.columns.back(),
                  .y_first = rows_.front().position,
                  .y_last = rows_.back().position,
                  .scale = {.label = "share that left", .least = 0, .greatest = 1}};
    for (std::size_t row = 0; row < rows_.size(); ++row) {
      for (std::size_t column = 0; column < sheet.columns.size(); ++column) {
        map.values.push_back(tally(units, index, row, column).share().value);
      }
    }
    Panel panel{.id = sheet.id, .title = sheet.title, .x = sheet.axis, .y = row_axis(), .map = map};
    for (std::size_t i = 0; const NamedLimit& limit : rows_.front().limits) {
      Series& curve = panel.series.emplace_back(
          Series{.label = limit.label, .shape = Shape::path, .style = limit.style});
      for (const MapRow& row : rows_) {
        add_point(curve, row.limits[i].step_size / sheet.scale(row), row.position);
      }
      ++i;
    }
    // Over decades of step size the three curves would be one blot.
    if (sheet.axis.logarithmic) panel.series.resize(1);
    return panel;
  }

  // Where the share that left first passes `level` on the finest sheet, between two columns.
  [[nodiscard]] double edge(const Units& units, std::size_t row, double level) const {
    const Sheet& sheet = sheets_.back();
    double before = not_a_number;
    for (std::size_t column = 0; column < sheet.columns.size(); ++column) {
      const double share = tally(units, sheets_.size() - 1, row, column).share().value;
      if (std::isnan(share) || (share >= level && column == 0)) break;
      if (share >= level) {
        return sheet.scale(rows_[row]) * std::lerp(sheet.columns[column - 1], sheet.columns[column],
                                                   (level - before) / (share - before));
      }
      before = share;
    }
    return not_a_number;
  }

  [[nodiscard]] Panel edge_panel(const Units& units) const {
    Panel panel{.id = "edge",
                .title = "The measured edge",
                .x = row_axis(),
                .y = {.label = "step size over GD's limit"}};
    Series measured = series_of(method(), Shape::points);
    for (std::size_t row = 0; row < rows_.size(); ++row) {
      const Estimate range{edge(units, row, 0.5), edge(units, row, 0.1), edge(units, row, 0.9)};
      add_point(measured, rows_[row].position, range.times(1 / gd_limit()));
    }
    for (std::size_t i = 0; const NamedLimit& limit : rows_.front().limits) {
      Series& curve = panel.series.emplace_back(Series{.label = limit.label, .style = limit.style});
      for (const MapRow& row : rows_) {
        add_point(curve, row.position, row.limits[i].step_size / gd_limit());
      }
      ++i;
    }
    panel.series.push_back(std::move(measured));
    return panel;
  }

  void add_edges(StudyResult& result, const Units& units) const {
    Table table{.name = "edges",
                .title = "The step size at which half of the runs leave, and the predicted limits",
                .columns = {row_name(), "edge", "gd", "sgd_mean_square", "sgd_typical",
                            "edge_over_typical"}};
    std::vector<double> ratios;
    Tally early;
    const Sheet& sheet = sheets_.back();
    for (std::size_t r = 0; const MapRow& row : rows_) {
      const double measured = edge(units, r, 0.5);
      ratios.push_back(measured / row.typical_limit());
      table.rows.push_back({row.position, measured, row.gd_limit(), row.mean_square_limit(),
                            row.typical_limit(), ratios.back()});
      for (std::size_t column = 0; column < sheet.columns.size(); ++column) {
        if (sheet.columns[column] * sheet.scale(row) >= row.mean_square_limit()) break;
        const Tally cell = tally(units, sheets_.size() - 1, r, column);
        early = {.hits = early.hits + cell.hits, .count = early.count + cell.count};
      }
      ++r;
    }
    const Estimate ratio = median_of(ratios);
    result.summary = {{"edge_over_typical", ratio.value},
                      {"share_left_below_mean_square", early.share().value}};
    result.tables.push_back(std::move(table));
    if (method() != Method::sgd) return;
    result.claims = {
        {.statement = "Half of SGD's runs leave within 6% of its typical limit",
         .reported = "a ratio of 1, by the linearised dynamics",
         .measured = fmt::format("median ratio over the rows {}; from {:.3g} to {:.3g}",
                                 ratio.text(), quantile(ratios, 0), quantile(ratios, 1)),
         .verdict = lies_within(ratio, 0.94, 1.06)},
        {.statement = "Below its mean-square limit, SGD leaves in under 1% of runs",
         .reported = "stable, by the linearised dynamics",
         .measured = "it left in " + early.text(),
         .verdict = lies_within(early.share(), 0, 0.01)}};
  }

  [[nodiscard]] Table cells_table(const Units& units) const {
    Table table{.name = "cells",
                .title = "Every cell",
                .columns = {"panel", row_name(), "step_size", "ratio_to_gd_limit", "runs", "left"},
                .detail = true};
    for (std::size_t s = 0; s < sheets_.size(); ++s) {
      for (std::size_t r = 0; r < rows_.size(); ++r) {
        for (std::size_t column = 0; column < options_.columns; ++column) {
          const double step_size = sheets_[s].columns[column] * sheets_[s].scale(rows_[r]);
          const Tally cell = tally(units, s, r, column);
          table.rows.push_back({sheets_[s].id, rows_[r].position, step_size,
                                step_size / rows_[r].gd_limit(), static_cast<double>(cell.count),
                                static_cast<double>(cell.hits)});
        }
      }
    }
    return table;
  }

  StabilityMapOptions options_;
  std::vector<MapRow> rows_;
  std::vector<Sheet> sheets_;  // the last is the finest
};

}  // namespace

Prepare read_stability_map(Keys& keys) {
  StabilityMapOptions options{
      .over_sharpness =
          keys.choice({"against", "Against", "What the rows vary."}, {"batch", "sharpness"}) == 1};
  if (options.over_sharpness) {
    keys.uses({"start", "methods", "members", "steps", "batch", "nudge", "nudged"});
    options.split = keys.number(
        {"split", "Split", "The c of the top row; 25 gives the paper's sharp minimizers."},
        paper_split, {0.1, 1e4});
  } else {
    keys.uses({"start", "methods", "members", "steps", "nudge", "nudged"});
    options.sharp = read_sharp(keys, false);
    options.batches =
        keys.range({"batch", "batch size", "An end of the rows."}, {2, 256}, {1, 1e6});
  }
  options.ratios = keys.range(
      {"ratio", "step ratio", "An end of the columns, as a multiple of GD's limit."},
      options.over_sharpness ? NumberRange{0.8, 1.25} : NumberRange{0.35, 1.35}, {1e-6, 1000});
  options.rows = keys.count({"rows", "Rows", "How many, spaced geometrically."},
                            options.over_sharpness ? 10 : 8, {2, 200});
  options.columns = keys.count({"columns", "Columns", "How many step sizes."}, 41, {2, 1000});
  return preparing<StabilityMap>(options);
}

}  // namespace pinnscope
