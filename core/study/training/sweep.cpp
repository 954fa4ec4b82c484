// Any keys of the experiment in every combination, with anything measured along each run.
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "core/dynamics/method_kind.h"
#include "core/experiment/experiment_file.h"
#include "core/run/quantities.h"
#include "core/study/drawing.h"
#include "core/support/text.h"

namespace pinnscope {
namespace {

constexpr std::size_t most_settings = 200, most_quantities_drawn = 6;

struct SweepOptions {
  std::vector<Variation> vary;
  std::vector<std::string> measures;
  std::size_t samples = 0;
};

using Choice = std::vector<std::string>;  // one value of each variation

std::vector<Choice> combinations(std::span<const Variation> vary) {
  std::vector<Choice> all{{}};
  for (const Variation& variation : vary) {
    for (const Choice& earlier : std::exchange(all, {})) {
      for (const std::string& value : variation.values) all.emplace_back(earlier).push_back(value);
    }
  }
  return all;
}

Experiment varied(const Experiment& experiment, std::span<const Variation> vary,
                  const Choice& choice) {
  std::vector<std::string> overrides;
  overrides.reserve(vary.size());
  for (std::size_t i = 0; i < vary.size(); ++i) overrides.push_back(vary[i].key + "=" + choice[i]);
  return with_overrides(experiment, overrides);
}

// A value as a legend has it.
std::string plain(std::string value) {
  if (const auto number = parse_number(value)) return fmt::format("{:g}", *number);
  std::erase_if(value, [](char letter) { return letter == '"' || letter == '\''; });
  return value;
}

std::string spaced(std::string name) {
  std::ranges::replace(name, '_', ' ');
  return name;
}

// "problem.boundary.0.weight" is "boundary weight".
std::string short_name(const std::string& key) {
  std::string name = key.substr(key.rfind('.') + 1);
  if (key.starts_with("problem.boundary.")) return "boundary " + spaced(name);
  return key.starts_with("problem.define.") ? name : spaced(name);
}

// A cell is a setting with one of its methods. A unit has each quantity at the first sampled step,
// then each at the second, and so on.
class Sweep final : public Plan {
  struct Setting {
    Choice choice;
    Setup setup;
    Method method;
    Measures measures;
    std::size_t place;  // among the combinations
  };

 public:
  Sweep(const Setup& setup, SweepOptions options)
      : Plan(setup), options_(std::move(options)), quantities_{"loss"} {
    for (std::size_t place = 0; const Choice& choice : combinations(options_.vary)) {
      const Setup own = setup.changed_to(varied(setup.experiment(), options_.vary, choice));
      const Measures measures(own, options_.measures);
      for (const Method method : own.training().methods)
        settings_.push_back({choice, own, method, measures, place});
      ++place;
      several_methods_ |= own.training().methods.size() > 1;
      one_method_ &= own.training().methods == std::vector{settings_[0].method};
      for (const std::string& column : measures.columns()) add_quantity(column);
    }
    if (setup.objective().truth().size() > 0) add_quantity("relative_error");
    for (std::size_t i = 0; i < options_.vary.size(); ++i) {
      const std::vector<std::string>& values = options_.vary[i].values;
      const bool numbers = std::ranges::all_of(
          values, [](const auto& value) { return parse_number(value).has_value(); });
      if (numbers && values.size() > 1 &&
          (!across_ || values.size() > options_.vary[*across_].values.size()))
        across_ = i;
    }
  }

  [[nodiscard]] Extent extent() const override {
    return {members(), settings_.size(), field(options_.samples + 1, 0)};
  }

  [[nodiscard]] Unit compute(int member, std::size_t cell) const override {
    const Setting& setting = settings_[cell];
    const Objective& objective = setting.setup.objective();
    Unit unit(extent().fields, not_a_number);
    Track track = start_track(setting.setup, setting.method, member);
    for (std::size_t sample = 0; sample <= options_.samples; ++sample) {
      advance_track(setting.setup, track, step_of(setting, sample));
      if (sample == options_.samples) polish_track(setting.setup, track);
      const auto put = [&](const std::string& name, double value) {
        const auto place = std::ranges::find(quantities_, name);
        if (place != quantities_.end())
          unit[field(sample, static_cast<std::size_t>(place - quantities_.begin()))] = value;
      };
      put("loss", track.diverged ? infinity : objective.loss(track.state.parameters));
      put("relative_error",
          track.diverged ? infinity : objective.relative_error(track.state.parameters));
      const std::vector<double> values = setting.measures.of(track);
      for (std::size_t i = 0; i < values.size(); ++i) put(setting.measures.columns()[i], values[i]);
    }
    return unit;
  }

  [[nodiscard]] StudyResult report(const Units& units) const override {
    StudyResult result{.tables = {ends(units), curves(units)}};
    Figure figure;
    for (std::size_t quantity = 0; quantity < quantities_.size(); ++quantity) {
      for (std::size_t cell = 0; cell < settings_.size(); ++cell)
        result.summary.push_back({fmt::format("{}.{}", quantities_[quantity], cell + 1),
                                  median(units.of(cell, last(quantity)))});
    }
    std::erase_if(result.summary, [](const SummaryEntry& entry) {
      return entry.key.find('[') != std::string::npos;
    });
    // What was asked for comes first, and the loss and the error after it.
    std::vector<std::size_t> drawn;
    const auto error = static_cast<std::size_t>(std::ranges::find(quantities_, "relative_error") -
                                                quantities_.begin());
    for (std::size_t i = 1; i < quantities_.size() && drawn.size() + 2 < most_quantities_drawn;
         ++i) {
      if (i != error) drawn.push_back(i);
    }
    drawn.push_back(0);
    if (error < quantities_.size()) drawn.push_back(error);
    const bool mapped = options_.vary.size() == 2 && options_.vary[0].values.size() > 1 &&
                        options_.vary[1].values.size() > 1;
    for (const std::size_t quantity : drawn) {
      if (mapped) {
        std::ranges::move(heat_maps(units, quantity), std::back_inserter(figure.panels));
        continue;
      }
      figure.panels.push_back(over_steps(units, quantity));
      figure.panels.push_back(at_the_end(units, quantity, figure.panels.back().y));
    }
    figure.caption = fmt::format(
        "{}{} of each setting. {}Each quantity is over all points.",
        one_method_ ? label(settings_[0].method) + ", " : "With ",
        members() == 1 ? "one run" : fmt::format("{} runs", members()),
        members() == 1 ? ""
        : mapped
            ? "Cells are medians, and blank where those are not finite. "
            : "Lines and points are medians, and bands and bars hold the middle 80% of the runs. ");
    std::ptrdiff_t diverged = 0;
    for (std::size_t cell = 0; cell < settings_.size(); ++cell)
      diverged += std::ranges::count(units.of(cell, last(0)), infinity);
    if (diverged > 0)
      figure.caption += fmt::format(
          " {} of the runs diverged: their loss counts as infinite, and their other measures are "
          "left out from there on.",
          diverged);
    result.figures = {std::move(figure)};
    return result;
  }

 private:
  void add_quantity(const std::string& name) {
    if (std::ranges::count(quantities_, name) == 0) quantities_.push_back(name);
  }
  [[nodiscard]] std::size_t field(std::size_t sample, std::size_t quantity) const {
    return sample * quantities_.size() + quantity;
  }
  [[nodiscard]] std::size_t last(std::size_t quantity) const {
    return field(options_.samples, quantity);
  }
  [[nodiscard]] std::int64_t step_of(const Setting& setting, std::size_t sample) const {
    return setting.setup.training().steps * static_cast<std::int64_t>(sample) /
           static_cast<std::int64_t>(options_.samples);
  }

  [[nodiscard]] std::string label_of(const Setting& setting,
                                     std::optional<std::size_t> without = {}) const {
    std::vector<std::string> parts;
    if (several_methods_ || options_.vary.empty()) parts.push_back(label(setting.method));
    for (std::size_t i = 0; i < options_.vary.size(); ++i) {
      if (i != without)
        parts.push_back(short_name(options_.vary[i].key) + " " + plain(setting.choice[i]));
    }
    return fmt::format("{}", fmt::join(parts, ", "));
  }

  [[nodiscard]] Table table_of(std::string name, std::string title) const {
    Table table{std::move(name), std::move(title), {"setting"}};
    for (const Variation& variation : options_.vary) table.columns.push_back(variation.key);
    table.columns.emplace_back("method");
    return table;
  }

  std::vector<Cell>& add_row(Table& table, std::size_t cell) const {
    std::vector<Cell>& row = table.rows.emplace_back(1, static_cast<double>(cell + 1));
    for (const std::string& value : settings_[cell].choice) {
      const auto number = parse_number(value);
      row.push_back(number ? Cell(*number) : Cell(plain(value)));
    }
    row.emplace_back(name(settings_[cell].method));
    return row;
  }

  [[nodiscard]] Table ends(const Units& units) const {
    Table table = table_of("ends", "Medians at the last step");
    table.columns.emplace_back("diverged");
    std::ranges::copy(quantities_, std::back_inserter(table.columns));
    for (std::size_t cell = 0; cell < settings_.size(); ++cell) {
      std::vector<Cell>& row = add_row(table, cell);
      row.emplace_back(static_cast<double>(std::ranges::count(units.of(cell, last(0)), infinity)));
      for (std::size_t quantity = 0; quantity < quantities_.size(); ++quantity)
        row.emplace_back(median(units.of(cell, last(quantity))));
    }
    return table;
  }

  [[nodiscard]] Table curves(const Units& units) const {
    Table table = table_of("runs", "Each run at each sampled step");
    table.detail = true;
    table.columns.insert(table.columns.end(), {"member", "step"});
    std::ranges::copy(quantities_, std::back_inserter(table.columns));
    for (std::size_t cell = 0; cell < settings_.size(); ++cell) {
      for (std::size_t member = 0; member < members(); ++member) {
        const Unit& unit = units.at(member, cell);
        for (std::size_t sample = 0; sample <= options_.samples && !unit.empty(); ++sample) {
          std::vector<Cell>& row = add_row(table, cell);
          row.emplace_back(static_cast<double>(member));
          row.emplace_back(static_cast<double>(step_of(settings_[cell], sample)));
          for (std::size_t quantity = 0; quantity < quantities_.size(); ++quantity)
            row.emplace_back(unit[field(sample, quantity)]);
        }
      }
    }
    return table;
  }

  [[nodiscard]] Panel over_steps(const Units& units, std::size_t quantity) const {
    const std::string& name = quantities_[quantity];
    Panel panel{.id = "course-" + name,
                .title = "Over training",
                .x = {.label = "step", .link = "step"},
                .y = {.label = spaced(name)}};
    double least = infinity, greatest = 0;
    for (std::size_t cell = 0; cell < settings_.size(); ++cell) {
      Series& series = panel.series.emplace_back(Series{
          .label = label_of(settings_[cell]), .style = Style::category(static_cast<int>(cell))});
      for (std::size_t sample = 0; sample <= options_.samples; ++sample) {
        add_spread(series, static_cast<double>(step_of(settings_[cell], sample)),
                   units.of(cell, field(sample, quantity)));
        if (!std::isfinite(series.y.back())) continue;
        least = std::min(least, series.y.back());
        greatest = std::max(greatest, series.y.back());
      }
    }
    panel.y.logarithmic = least > 0 && (greatest > 30 * least || name == "relative_error");
    if (name == "sharpness" || name == "batch_sharpness" || name == "preconditioned_sharpness")
      mark_thresholds(panel, name, greatest);
    return panel;
  }

  // Those that stay put, belong to this kind of sharpness, and lie near the curves.
  void mark_thresholds(Panel& panel, const std::string& name, double greatest) const {
    for (const Setting& setting : settings_) {
      const StepSettings settings = setting.setup.settings();
      const MethodKind& kind = kind_of(setting.method);
      const double threshold =
                       stability_threshold(kind.models.value_or(setting.method), settings.rule),
                   level = threshold / settings.step_size;
      const bool applies =
          kind.preconditioner == nullptr ||
          (name == "preconditioned_sharpness" && !is_stochastic(setting.method, settings.rule));
      if (!applies || !(level < 2 * greatest) ||
          settings.step_size_at(setting.setup.training().steps) != settings.step_size ||
          !setting.setup.training().changes.empty() ||
          std::ranges::count(panel.markers, level, &Marker::position) > 0)
        continue;
      panel.markers.push_back(horizontal(level, fmt::format("{:.3g}/η = {:.3g}", threshold, level),
                                         Style::reference(1)));
    }
  }

  // Over two keys, one map for each method that a setting has beside others.
  [[nodiscard]] std::vector<Panel> heat_maps(const Units& units, std::size_t quantity) const {
    const std::string& name = quantities_[quantity];
    const auto axis = [&](std::size_t key) {
      Axis made{.label = short_name(options_.vary[key].key)};
      std::ranges::transform(options_.vary[key].values, std::back_inserter(made.categories), plain);
      return made;
    };
    const std::size_t columns = options_.vary[0].values.size(),
                      rows = options_.vary[1].values.size();
    std::map<std::string, Panel> maps;
    double least = infinity, greatest = -infinity;
    for (std::size_t cell = 0; cell < settings_.size(); ++cell) {
      const Setting& setting = settings_[cell];
      const std::string method = several_methods_ ? label(setting.method) : "";
      Panel& panel = maps[method];
      if (!panel.map) {
        panel = {
            .id = "end-" + name + (method.empty() ? "" : '-' + pinnscope::name(setting.method)),
            .title = method.empty() ? "At the last step" : method + ", at the last step",
            .x = axis(0),
            .y = axis(1),
            .map = ColourMap{.columns = static_cast<int>(columns),
                             .rows = static_cast<int>(rows),
                             .x_last = static_cast<double>(columns - 1),
                             .y_last = static_cast<double>(rows - 1),
                             .values = std::vector(columns * rows, not_a_number)}};
      }
      const double value = median(units.of(cell, last(quantity)));
      panel.map->values[setting.place % rows * columns + setting.place / rows] = value;
      if (!std::isfinite(value)) continue;
      least = std::min(least, value);
      greatest = std::max(greatest, value);
    }
    std::vector<Panel> panels;
    for (auto& [method, panel] : maps) {
      panel.map->scale = {
          .label = spaced(name),
          .logarithmic = least > 0 && (greatest > 30 * least || name == "relative_error"),
          .link = "scale " + name};
      panels.push_back(std::move(panel));
    }
    return panels;
  }

  // Against the key that takes the most numbers, or else against the settings in their order.
  [[nodiscard]] Panel at_the_end(const Units& units, std::size_t quantity, const Axis& y) const {
    Panel panel{.id = "end-" + quantities_[quantity],
                .title = "At the last step",
                .x = {.label = across_ ? short_name(options_.vary[*across_].key)
                                       : "setting, in the order of the legend"},
                .y = y};
    std::multimap<double, std::size_t> cells;
    for (std::size_t cell = 0; cell < settings_.size(); ++cell)
      cells.emplace(
          across_ ? *parse_number(settings_[cell].choice[*across_]) : static_cast<double>(cell + 1),
          cell);
    panel.x.logarithmic =
        across_ && cells.begin()->first > 0 && cells.rbegin()->first >= 8 * cells.begin()->first;
    for (const auto& [x, cell] : cells) {
      const std::string group = label_of(settings_[cell], across_);
      auto series = std::ranges::find(panel.series, group, &Series::label);
      if (series == panel.series.end()) {
        series = panel.series.insert(
            series, {.label = group,
                     .shape = across_ ? Shape::line_points : Shape::points,
                     .style = across_ ? Style::reference(static_cast<int>(panel.series.size()))
                                      : Style::category(static_cast<int>(cell))});
      }
      add_spread(*series, x, units.of(cell, last(quantity)));
    }
    return panel;
  }

  SweepOptions options_;
  std::vector<std::string> quantities_;
  std::vector<Setting> settings_;
  bool several_methods_ = false;       // in one setting
  bool one_method_ = true;             // in all
  std::optional<std::size_t> across_;  // the variation on the horizontal axis
};

void check(Keys& keys, std::span<const Variation> vary) {
  double count = 1;
  for (const Variation& variation : vary) {
    count *= static_cast<double>(variation.values.size());
    if (lowered(variation.key) == "training.members")
      return keys.fail("vary", "cannot vary training.members, the number of seeds of each setting");
  }
  if (count < 1 || count > most_settings)
    return keys.fail(
        "vary", fmt::format("makes {} settings, but must make from 1 to {}", count, most_settings));
  for (const Choice& choice : combinations(vary)) {
    try {
      static_cast<void>(varied(keys.experiment(), vary, choice));
    } catch (const InputError& error) {
      const Diagnostic& mistake = error.diagnostics().front();
      return keys.fail("vary", fmt::format("makes a mistake: {}{}{}", mistake.key,
                                           mistake.key.empty() ? "" : " ", mistake.message));
    }
  }
}

}  // namespace

Prepare read_sweep(Keys& keys) {
  keys.uses({"start", "methods", "step_size", "members", "steps", "batch", "nudge", "nudged",
             "polish", "changes"});
  const SweepOptions options{
      .vary = keys.variations({"vary", "Vary",
                               "Keys of the experiment with their values, as in training.batch = "
                               "8, 32; training.methods = sgd, adam. Every combination is run."}),
      .measures =
          keys.choices({"measure", "Measure",
                        "Beside the loss and the error, any of " + listed(measure_names()) + "."},
                       measure_names()),
      .samples = keys.count(
          {"samples", "Samples", "The steps of a run at which it is measured, after the start."},
          100, {1, 10'000})};
  check(keys, options.vary);
  return preparing<Sweep>(options);
}

}  // namespace pinnscope
