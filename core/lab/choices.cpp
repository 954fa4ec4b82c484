#include "core/lab/choices.h"

#include <fmt/ranges.h>

#include <boost/algorithm/string/replace.hpp>
#include <cmath>

#include "core/lab/inspect.h"
#include "core/lab/session_file.h"
#include "core/support/number_text.h"
#include "core/support/text.h"

namespace pinnscope {
namespace {

constexpr double greatest_split = 25;

}  // namespace

Entries problem_entries(const std::string& title, const std::string& source) {
  static const std::vector<Entry> problems = [] {
    std::vector<Entry> all;
    for (const std::string& name : built_in_names()) {
      const Source source = built_in_source("experiments", name);
      all.push_back({Document(source).root().text("title").value_or(name), name});
    }
    return all;
  }();
  if (std::ranges::count(problems, Entry{title, source}) > 0) return {problems, source};
  Entries entries{problems, ""};
  entries.all.push_back({title.empty() ? "Your problem" : title, ""});
  return entries;
}

Entries start_entries(const Experiment& experiment, const std::optional<Geometry>& geometry) {
  const auto with_sharpness = [](const std::string& name, double sharpness) {
    return name + ", sharpness " + number_text(sharpness);
  };
  const Start& start = experiment.training.start;
  Entries entries{.chosen = start.parameters.empty() ? start.name : ""};
  const Problem& problem = experiment.problem;
  for (std::int64_t number = 1; const TimeWindow& window : problem.windows) {
    const std::string key = fmt::format("window {}", number);
    entries.all.push_back({fmt::format("{}, {} {}", key, problem.domain.back().name,
                                       change_text(window.from, window.until)),
                           key});
    if (number++ == problem.window && entries.chosen == solved_name) entries.chosen = key;
  }
  for (const auto& [name, parameters] : experiment.minimizers) {
    if (name == solved_name && !problem.windows.empty()) continue;
    const bool known = geometry && geometry->minimizer_sharpness.contains(name);
    entries.all.push_back(
        {known ? with_sharpness(name, geometry->minimizer_sharpness.at(name)) : name, name});
  }
  const auto add_own = [&](const std::string& name, const std::string& key, bool current) {
    entries.all.push_back(
        {current && geometry ? with_sharpness(name, geometry->sharpness) : name, key});
  };
  if (!start.parameters.empty()) {
    const std::optional<Split> split = split_of(experiment);
    add_own(split && split->amount > 0 ? "split" : "given weights", "", true);
  }
  add_own(experiment.kind == ModelKind::pinn ? "random" : "all at α", "random", start.random());
  return entries;
}

void choose_start(Experiment& experiment, const Start& start) {
  experiment.training.start = start;
  experiment.training.offset.clear();
  for (std::int64_t number = 1; number <= std::ssize(experiment.problem.windows); ++number) {
    if (start.name != fmt::format("window {}", number)) continue;
    experiment.training.start = {solved_name};
    experiment = in_window(std::move(experiment), number);
  }
}

Entries nudge_entries(const Training& training) {
  const auto size = [&](Nudged nudged, double usual) {
    return number_text(training.nudged == nudged ? training.nudge : usual);
  };
  Entries entries{{{size(Nudged::sharpest, visible_nudge) + ", sharpest direction", "sharpest"},
                   {size(Nudged::all, tiny_nudge) + " on every weight", "all"},
                   {size(Nudged::idle, tiny_nudge) + " on idle neurons", "idle"}}};
  if (training.offset.empty()) {
    entries.chosen = nudged_names[static_cast<std::size_t>(training.nudged)];
  } else {
    entries.all.push_back({"as dragged", ""});
  }
  return entries;
}

void choose_nudge(Training& training, const std::string& key) {
  const auto named = std::ranges::find(nudged_names, key);
  if (named == nudged_names.end()) return;
  training.offset.clear();
  training.nudged = static_cast<Nudged>(named - nudged_names.begin());
  training.nudge = training.nudged == Nudged::sharpest ? visible_nudge : tiny_nudge;
}

void choose_method(Training& training, Method method, bool wanted) {
  std::erase(training.methods, method);
  if (wanted) training.methods.push_back(method);
  if (training.methods.empty()) throw InputError("At least one method has to stay chosen");
  std::ranges::sort(training.methods);
}

Betas shown_betas(const Training& training) {
  const auto runs = [&](Method method) { return std::ranges::count(training.methods, method) > 0; };
  return betas_of(runs(Method::soap) && !runs(Method::adam) ? Method::soap : Method::adam,
                  training.rule);
}

double split_at(int notch) {
  if (notch == split_notches) return greatest_split;
  return std::expm1(std::log1p(greatest_split) * notch / split_notches);
}

int split_notch(double amount) {
  return static_cast<int>(
      std::lround(split_notches * std::log1p(amount) / std::log1p(greatest_split)));
}

Entries axes_entries(const Scene& scene) {
  const Setup& setup = scene.moment().setup;
  const std::span<const Interval> domain = fields_of(setup.objective())->whole_domain();
  Entries entries;
  for (std::size_t first = 0; first < domain.size(); ++first) {
    const std::string& name = domain[first].name;
    entries.all.push_back({"curves over " + name, name});
    for (const Interval& second : domain.subspan(first + 1))
      entries.all.push_back({"maps over " + name + ", " + second.name, name + ' ' + second.name});
  }
  for (const std::size_t axis : plotted_axes(setup, scene.view))
    entries.chosen += (entries.chosen.empty() ? "" : " ") + domain[axis].name;
  return entries;
}

bool shows_slice(const Scene& scene) {
  const auto over_domain = [&](const std::string& id) {
    return id == "network" || std::ranges::count(scene.now.solution, id, &Panel::id) > 0;
  };
  const Fields* fields = fields_of(scene.moment().setup.objective());
  return fields != nullptr && fields->whole_domain().size() > 1 &&
         std::ranges::any_of(shown_plots(scene), over_domain);
}

std::string speed_text(int speed) {
  return speed == unlimited_speed ? "full speed" : fmt::format("{} steps/s", speed);
}

std::string model_summary(const Scene& scene) {
  const Experiment& experiment = scene.experiment();
  std::vector<std::string> lines = scene.moment().setup.notices();
  if (const Network& network = experiment.network; experiment.kind == ModelKind::pinn) {
    lines.insert(lines.begin(),
                 fmt::format("{} {} neuron{}, {} parameters.", fmt::join(network.hidden, " + "),
                             activation_names[static_cast<std::size_t>(network.activation)],
                             network.hidden == std::vector<std::int64_t>{1} ? "" : "s",
                             count_text(experiment.parameter_count())));
  }
  return fmt::format("{}", fmt::join(lines, " "));
}

std::string floor_text(const Scene& scene, const StepSettings& settings) {
  const std::optional<NoiseModel>& noise = scene.noise;
  if (!noise) return "The noise floor is still being computed.";
  const double floor = noise->floor(settings);
  if (!std::isfinite(floor)) return "The noise floor is not known here.";
  if (floor <= 1e4 * scene.moment().setup.rounding_loss())
    return "There is no floor: at this minimizer every residual is zero, and so is the noise.";
  return fmt::format(
      "The SDE predicts that the loss settles at {}: the minimizer's {}, plus {} from the noise.{}",
      number_text(floor), number_text(noise->loss), number_text(noise->excess(settings), 3),
      noise->at_minimizer ? "" : " No minimizer was reached, so this is a rough guide.");
}

std::string field_text(double value, NumberKind kind, int digits) {
  if (std::isnan(value)) return "";
  if (kind == NumberKind::real) return number_text(value, digits);
  return kind == NumberKind::whole_or_all && value == 0 ? "all" : fmt::format("{:.0f}", value);
}

double field_value(const std::string& field, const std::string& typed, NumberKind kind) {
  if (kind == NumberKind::whole_or_all && lowered(trimmed(typed)) == "all") return 0;
  // A comma is the decimal mark in a real number, and groups thousands in a whole one.
  std::string digits = boost::replace_all_copy(typed, "−", "-");
  boost::replace_all(digits, ",", kind == NumberKind::real ? "." : "");
  const double value = parse_number(digits).value_or(not_measured);
  const bool whole = value == std::floor(value) && std::abs(value) < 1e15;
  if (kind == NumberKind::real ? std::isfinite(value)
                               : whole && (kind == NumberKind::whole || value > 0))
    return value;
  throw InputError(fmt::format("{} is \"{}\", but must be {}", field, trimmed(typed),
                               kind == NumberKind::real    ? "a number, such as 0.05 or 1.75e-5"
                               : kind == NumberKind::whole ? "a whole number"
                                                           : "a whole number above 0, or \"all\""));
}

}  // namespace pinnscope
