// Puts the view's panels together, with the paths and pins on them and the caption under them.
#include "core/lab/plots/lab_figure.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/dynamics/method_kind.h"
#include "core/lab/plots/plot_list.h"
#include "core/lab/plots/timeline.h"
#include "core/lab/step_marks.h"
#include "core/support/number_text.h"
#include "core/support/text.h"

namespace pinnscope {
namespace {

Series tip_of(const Series& path) {
  return {.shape = Series::Shape::points,
          .style = path.style,
          .x = {path.x.back()},
          .y = {path.y.back()}};
}

void add_paths(const Timeline& run, Panel& landscape) {
  constexpr std::size_t most_corners = 500;
  std::ptrdiff_t drawn = 0;
  for (std::size_t index = 0; index < run.methods.size(); ++index) {
    const Style style = Style::of(run.methods[index]);
    Series path{.label = label(run.methods[index]), .shape = Series::Shape::path, .style = style};
    const std::size_t stride = (run.past.size() / most_corners + 1) | 1U;
    for (std::size_t at = 0; at < run.past.size(); ++at) {
      const double along = run.past[at]->at(index, reading::along).middle;
      if (std::isnan(along) || (at % stride != 0 && at + 20 < run.past.size())) continue;
      path.x.push_back(along);
      path.y.push_back(run.past[at]->at(index, reading::across).middle);
    }
    if (path.x.empty()) continue;
    Series tip = tip_of(path);
    // Over the contours, and under the ellipse.
    landscape.series.insert(landscape.series.begin() + ++drawn, std::move(path));
    landscape.series.push_back(std::move(tip));
  }
}

// The last steps of a single run. An ensemble's median loss belongs to no one path.
void add_hops(const Timeline& run, Panel& profile) {
  if (run.scene.experiment().training.members > 1) return;
  for (std::size_t index = 0; index < run.methods.size(); ++index) {
    const Style style = Style::of(run.methods[index]);
    Series path{.label = label(run.methods[index]), .shape = Series::Shape::path, .style = style};
    for (const Sample* sample :
         std::span(run.past).last(std::min<std::size_t>(run.past.size(), most_hops))) {
      const double along = sample->at(index, reading::along).middle;
      if (std::isnan(along)) continue;
      path.x.push_back(along);
      path.y.push_back(sample->at(index, reading::loss).middle);
    }
    if (path.x.empty()) continue;
    Series tip = tip_of(path);
    profile.series.push_back(std::move(path));
    profile.series.push_back(std::move(tip));
  }
}

Panel computed(const Scene& scene, const std::string& id) {
  const auto& [moment, panels] = scene.curvature;
  const auto found = std::ranges::find(panels, id, &Panel::id);
  if (found == panels.end()) return {.id = id, .note = "Computing…"};
  // The loss's own shape is the same at every step.
  if ((scene.current(scene.curvature) && !scene.aiming) || id == "profile") return *found;
  // Its title gives its step.
  if (id == "landscape" && !scene.moment().plane) return *found;
  if (id != "landscape" || found->series.empty()) return {.id = id, .note = "Computing…"};
  Panel contours = *found;
  contours.series.resize(1);
  return contours;
}

void add_pinned_solutions(const Scene& scene, Panel& panel) {
  if (panel.id != "solution" || panel.series.empty()) return;
  const std::vector<double> nodes = panel.series.back().x;
  for (std::size_t number = 0; number < scene.pins.size(); ++number) {
    const Pin& pin = scene.pins[number];
    for (std::string label = pin.label; Series series : pin.solution) {
      series.style = pinned(series.style.method, number);
      series.label = std::exchange(label, {});
      if (series.x == nodes) panel.series.insert(panel.series.begin(), std::move(series));
    }
  }
}

// The steps that are computed ahead of the run, and the start, which can be dragged.
void add_whole_paths(const Scene& scene, Panel& panel) {
  const bool profile = panel.id == "profile";
  Series start{.label = "start",
               .shape = Series::Shape::open_points,
               .style = Style::reference(),
               .handle = true};
  if (scene.aiming && !scene.paths.empty()) {
    const Path& path = scene.paths.front();
    start.x = {path.along.front()};
    start.y = {profile ? path.loss.front() : path.across.front()};
  } else if (const auto& samples = scene.history.samples();
             !samples.empty() && samples.front().step == 0) {
    start.x = {samples.front().at(0, reading::along).middle};
    start.y = {samples.front().at(0, profile ? reading::loss : reading::across).middle};
  }
  for (const Path& path : scene.paths) {
    if (!scene.view.whole_paths && !scene.aiming) break;
    Series series{.label = scene.aiming ? label(path.method) : "",
                  .shape = Series::Shape::path,
                  .style = Style::of(path.method),
                  .x = path.along,
                  .y = profile ? path.loss : path.across};
    series.x.resize(series.y.size());
    series.style.faded = !scene.aiming;
    panel.series.push_back(std::move(series));
  }
  if (!profile && !scene.paths.empty() && (scene.view.whole_paths || scene.aiming)) {
    std::vector<std::size_t> counts;
    counts.reserve(scene.paths.size());
    for (const Path& path : scene.paths) counts.push_back(path.along.size() - 1);
    const auto [fewest, most] = std::ranges::minmax(counts);
    panel.title += fmt::format(", and {}the first {}{} steps", scene.aiming ? "" : "faintly ",
                               fewest < most ? fmt::format("{} to ", fewest) : "", most);
  }
  if (!start.x.empty() && !scene.view.plots.empty()) panel.series.push_back(std::move(start));
}

Panel panel_of(const Scene& scene, const Timeline& timeline, const std::string& id) {
  if (const Plot* plot = plot_with(id); plot != nullptr && plot->source == PlotSource::history) {
    Panel panel = std::get<builder::history*>(plot->build)(timeline);
    panel.id = id;
    return panel;
  }
  for (std::size_t place = 0; place < reading::first_term; ++place) {
    const Quantity& quantity = quantities()[place];
    if (id != plot_id(quantity)) continue;
    Panel panel =
        timeline.curves(quantity.title, {.label = quantity.name, .logarithmic = true}, place);
    panel.id = id;
    return panel;
  }
  for (const std::vector<Panel>* panels : {&scene.now.solution, &scene.now.model}) {
    if (const auto found = std::ranges::find(*panels, id, &Panel::id); found != panels->end()) {
      Panel panel = *found;
      add_pinned_solutions(scene, panel);
      return panel;
    }
  }
  Panel panel = computed(scene, id);
  if (panel.series.empty() || (id != "profile" && id != "landscape")) return panel;
  if (!scene.aiming) id == "profile" ? add_hops(timeline, panel) : add_paths(timeline, panel);
  add_whole_paths(scene, panel);
  return panel;
}

std::string caption_of(const Scene& scene) {
  const Moment& moment = scene.moment();
  const Training& training = moment.setup.training();
  const std::vector<Method>& methods = training.methods;
  const StepRule& rule = moment.settings.rule;
  std::vector<std::string> parts;
  if (std::string step_size = step_size_text(scene); !step_size.empty()) parts.push_back(step_size);
  std::vector<std::string> batched;
  for (const Method method : methods) {
    if (uses_batch(method) && rule.batch != batch_all) batched.push_back(label(method));
  }
  parts.push_back(batched.empty() ? "full batch"
                  : batched.size() == methods.size()
                      ? fmt::format("batch {}", rule.batch)
                      : fmt::format("batch {} for {}", rule.batch, listed(batched)));
  std::string caption = fmt::format("At step {}: {}, seed {}.", count_text(moment.step),
                                    fmt::join(parts, ", "), training.seed);
  if (std::ranges::any_of(moment.tracks, &Track::polished))
    caption += fmt::format(" Then {} polished the result.", label(training.polish_method));
  if (training.members == 1) return caption;
  caption += fmt::format(
      " Medians of {} runs unless a plot says fewer, with bands {}.", training.members,
      training.members < 10 ? "over all of them" : "from the 10th to the 90th percentile");
  for (std::size_t index = 0; index < methods.size(); ++index) {
    if (const auto gone = std::ranges::count_if(moment.members(index), &Track::diverged); gone > 0)
      caption += fmt::format(" {} of {}'s diverged, and count only until then.", gone,
                             label(methods[index]));
  }
  return caption;
}

}  // namespace

std::optional<double> noise_floor(const Scene& scene, const StepSettings& settings) {
  const auto noisy = [](Method method) { return modelled(method) == Method::sgd; };
  if (!scene.noise || !scene.noise->at_minimizer ||
      std::ranges::none_of(scene.experiment().training.methods, noisy)) {
    return {};
  }
  const double floor = scene.noise->floor(settings);
  return floor > 1e4 * scene.moment().setup.rounding_loss() && std::isfinite(floor)
             ? std::optional(floor)
             : std::nullopt;
}

std::string step_size_text(const Scene& scene) {
  const Moment& moment = scene.moment();
  const auto has_one = [](Method method) { return has_step_size(method); };
  if (std::ranges::none_of(moment.setup.training().methods, has_one)) return {};
  const double step_size = moment.settings.step_size_at(moment.step);
  std::string text = "η = " + number_text(step_size);
  std::vector<std::string> notes;
  if (step_size != moment.settings.step_size)
    notes.push_back("scheduled from " + number_text(moment.settings.step_size));
  if (const GdLimit limit = gd_limit_of(scene); limit.step_size > 0)
    notes.push_back(ratio_text(step_size / limit.step_size) + " × " + limit.name);
  if (!notes.empty()) text += fmt::format(" ({})", fmt::join(notes, "; "));
  return text;
}

Figure lab_figure(const Scene& scene) {
  const Timeline timeline(scene);
  Figure figure{.title = scene.experiment().title, .caption = caption_of(scene), .columns = 3};
  const std::string large = large_plot(scene);
  for (const std::string& id : shown_plots(scene)) {
    figure.panels.push_back(panel_of(scene, timeline, id));
    figure.panels.back().large = id == large;
  }
  if (const std::size_t count = figure.panels.size(); !scene.view.plots.empty()) {
    const bool beside = std::ranges::any_of(figure.panels, &Panel::large);
    figure.columns = count == 1 ? 1 : count <= (beside ? 3U : 4U) ? 2 : 3;
  }
  return figure;
}

Pin pin_of(const Scene& scene) {
  const Training& training = scene.experiment().training;
  Pin pin{.label = "pinned: η = " + number_text(scene.moment().settings.step_size, 3),
          .methods = training.methods};
  if (scene.geometry && !training.start.random()) {
    pin.label += ", λ = " + number_text(scene.geometry->sharpness, 3);
  }
  for (const Timeline run(scene); const Sample* sample : run.past) pin.history.add(*sample);
  for (const Panel& panel : scene.now.solution) {
    for (const Series& series : panel.series) {
      if (panel.id == "solution" && series.style.role == Style::Role::method &&
          !series.style.faded) {
        pin.solution.push_back({.style = faded(series.style), .x = series.x, .y = series.y});
      }
    }
  }
  return pin;
}

}  // namespace pinnscope
