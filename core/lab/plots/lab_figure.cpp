// Turns the history into curves, and puts them beside the panels that were computed elsewhere.
#include "core/lab/plots/lab_figure.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/analysis/covariance.h"
#include "core/dynamics/method_kind.h"
#include "core/support/number_text.h"
#include "core/support/text.h"
#include "core/lab/plots/curves.h"
#include "core/lab/plots/plot_list.h"

namespace pinnscope {
namespace {

Samples samples_between(const History& history, std::int64_t first, std::int64_t last) {
  Samples samples;
  for (const Sample& sample : history.samples()) {
    if (sample.step >= first && sample.step <= last) samples.push_back(&sample);
  }
  return samples;
}

Samples samples_up_to_now(const Scene& scene) {
  Samples samples = samples_between(scene.history, 0, scene.moment().step);
  if (scene.now.sample.step > (samples.empty() ? -1 : samples.back()->step)) {
    samples.push_back(&scene.now.sample);
  }
  return samples;
}

Style faded(Style style) {
  style.faded = true;
  return style;
}

// Dashed, unlike the faint lines of one step earlier and of the steps to come.
Style pinned(Method method, std::size_t number) {
  return faded(Style::of(method, 1 + static_cast<int>(number)));
}

// On a noise floor the batch losses scatter far more than the loss does, and would hide it.
void keep_only_bursts(Series& series) {
  for (std::size_t at = 0; at < series.low.size(); ++at) {
    series.low[at] = series.y[at];
    if (series.high[at] < 4 * series.y[at]) series.high[at] = series.y[at];
  }
}

Series tip_of(const Series& path) {
  return {.shape = Series::Shape::points,
          .style = path.style,
          .x = {path.x.back()},
          .y = {path.y.back()}};
}

double greatest_in(const Panel& panel) {
  double greatest = 0;
  for (const Series& series : panel.series) {
    for (const double value : series.high.empty() ? series.y : series.high) {
      greatest = std::fmax(greatest, value);
    }
  }
  return greatest;
}

// Keeps a blow-up from flattening all that came before it.
void cap(Panel& panel, double ceiling) {
  if (ceiling > 0 && greatest_in(panel) > ceiling) panel.y.greatest = ceiling;
}

// The changes of one drag share a mark, which stands where its last setting took effect.
std::vector<Marker> change_marks(const Setup& setup, std::int64_t last_step) {
  constexpr std::size_t most_marks = 24;
  const std::int64_t gap = std::max<std::int64_t>(10, last_step / 40);
  std::vector<Change> drags;
  for (const Change& change : setup.training().changes) {
    if (change.step > last_step) break;
    if (drags.empty() || change.step > drags.back().step + gap) drags.emplace_back();
    Change& drag = drags.back();
    drag.step = change.step;
    if (change.step_size) drag.step_size = change.step_size;
    if (change.batch) drag.batch = change.batch;
    if (change.kick) drag.kick = change.kick;
  }
  const auto resized = [](const Change& drag) { return drag.step_size.has_value(); };
  if (std::ranges::any_of(drags, resized) && drags.front().step > 0)
    drags.insert(drags.begin(), {.step_size = setup.step_size()});
  std::vector<Marker> marks;
  for (const Change& drag : std::span(drags).last(std::min(drags.size(), most_marks))) {
    std::vector<std::string> parts;
    if (drag.step_size) parts.push_back("η = " + number_text(*drag.step_size, 3));
    if (drag.batch)
      parts.push_back(*drag.batch > 0 ? fmt::format("n = {}", *drag.batch) : "n = all");
    if (drag.kick) parts.emplace_back("kick");
    marks.push_back({.position = static_cast<double>(drag.step),
                     .label = fmt::to_string(fmt::join(parts, ", ")),
                     .style = Style::guide()});
  }
  return marks;
}

double power_of_ten_below(double value) { return std::pow(10.0, std::floor(std::log10(value))); }

// The panels whose horizontal axis is the step.
class Timeline {
 public:
  explicit Timeline(const Scene& scene)
      : scene_(scene),
        methods_(scene.experiment().training.methods),
        past_(samples_up_to_now(scene)) {
    const std::int64_t now = scene.moment().step;
    const std::int64_t last = scene.scrubbed ? std::max(now, scene.history.last_step()) : now;
    if (scene.scrubbed) future_ = samples_between(scene.history, now, last);
    marks_ = change_marks(scene.moment().setup, last);
    if (last > now) marks_.push_back({.position = static_cast<double>(now)});

    // The axis grows in jumps, so that it holds still in between.
    end_ = 100;
    while (end_ < last) end_ += end_ / 2 / 50 * 50;
    end_ = std::max<std::int64_t>(std::min(end_, scene.experiment().training.steps), 1);

    const double first = past_.empty() ? 1 : past_.front()->at(0, reading::loss).middle;
    starting_loss_ = std::isfinite(first) ? first : scale_;
  }

  [[nodiscard]] Panel loss() const {
    Panel panel = curves("loss", "Loss", loss_axis("L"), reading::loss);
    for (std::size_t index = 0; index < methods_.size(); ++index) {
      const Method method = methods_[index];
      Series test =
          curve(past_, index, reading::test_loss, Style::of(method, 1), label(method) + ", test");
      if (!test.x.empty()) {
        panel.title = "Training and test loss";
        panel.series.push_back(std::move(test));
      }
      Series predicted =
          curve(past_, index, reading::predicted_loss, Style::reference(),
                lost_track(scene_.moment().tracks) ? "GD's mean, predicted (lost track)"
                                                   : "GD's mean, predicted");
      if (!predicted.x.empty()) panel.series.push_back(std::move(predicted));
      // A median hides the bursts of single runs.
      Series highest = curve(past_, index, reading::highest_loss, Style::of(method, 1),
                             label(method) + ", highest run");
      if (draws_batches(method) && scene_.moment().settings.rule.sampled() &&
          !highest.x.empty()) {
        if (!highest.high.empty()) highest.y = std::exchange(highest.high, {});
        highest.low.clear();
        panel.series.push_back(std::move(highest));
      }
      mark_divergence(panel, index);
    }
    if (const auto floor = noise_floor(scene_, scene_.moment().settings)) {
      if (scene_.experiment().training.members == 1)
        std::ranges::for_each(panel.series, keep_only_bursts);
      panel.markers.push_back(
          {Marker::Direction::horizontal, *floor, "noise floor", Style::reference(2)});
    }
    cap(panel, loss_ceiling());
    return panel;
  }

  [[nodiscard]] Panel covariance() const {
    Panel panel = curves("covariance", "Gradient noise", loss_axis("covariance norm ‖ηΣ‖"),
                         reading::covariance);
    const StepSettings& settings = scene_.moment().settings;
    if (settings.rule.batch != batch_all && std::ranges::none_of(methods_, uses_batch))
      panel.title = fmt::format("Noise that a batch of {} would have", settings.rule.batch);
    if (covariance_is_estimated(scene_.moment().setup.objective(), settings)) {
      panel.title += " (estimate, 95% interval)";
      for (Series& series : panel.series) series.estimate = true;
    }
    if (greatest_in(panel) == 0 && !settings.rule.sampled()) {
      panel.series.clear();
      panel.note = "A full batch has no noise.";
    }
    // Σ is in other units than the loss, so its own start has a say.
    const double first = past_.empty() ? 0 : past_.front()->at(0, reading::covariance).middle;
    cap(panel, std::fmax(loss_ceiling(), 1e6 * first));
    if (first > 0) panel.y.floor = std::min(*panel.y.floor, power_of_ten_below(1e-3 * first));
    return panel;
  }

  [[nodiscard]] Panel sharpness() const {
    Panel panel = curves("sharpness", "Sharpness", {.label = "λ"}, reading::sharpness);
    const auto preconditioned = std::ranges::find_if(
        methods_, [](Method method) { return kind_of(method).preconditioner != nullptr; });
    if (preconditioned != methods_.end()) {
      panel.title = methods_.size() == 1
                        ? "Preconditioned sharpness"
                        : fmt::format("Sharpness ({}: preconditioned)", label(*preconditioned));
    }
    if (const int members = scene_.experiment().training.members; members > members_with_sharpness)
      panel.title += fmt::format(", of {} of the {} runs", members_with_sharpness, members);
    // As in a checkpoint from the command line, which does not record it.
    if (past_.size() > 1 &&
        std::ranges::all_of(panel.series, [](const Series& series) { return series.y.empty(); })) {
      panel.series.clear();
      panel.note = "Not measured in this run.";
      return panel;
    }
    double first = 0;
    double least = std::numeric_limits<double>::infinity();
    for (const Series& series : panel.series) {
      if (!series.y.empty()) first = std::fmax(first, series.y.front());
      for (const double value : series.y) least = value > 0 ? std::min(least, value) : least;
    }

    const double step_size = scene_.moment().settings.step_size_at(scene_.moment().step);
    // Adam's moves over decades, and says nothing of a blow-up.
    double scale = preconditioned != methods_.end() ? greatest_in(panel) : first;
    std::vector<double> drawn;
    for (const Method method : methods_) {
      const double threshold = stability_threshold(modelled(method),
                                                   scene_.moment().settings.rule);
      const bool unknown =
          kind_of(method).preconditioner != nullptr && scene_.moment().settings.rule.sampled();
      if (std::isnan(threshold) || unknown || std::ranges::count(drawn, threshold) > 0) continue;
      drawn.push_back(threshold);
      panel.series.push_back(threshold_line(method, threshold, step_size));
      for (const double value : panel.series.back().y) scale = std::fmax(scale, value);
      least = std::min(least, threshold / step_size);
    }
    panel.y.logarithmic = scale > 30 * least;
    if (panel.y.logarithmic) panel.y.floor = power_of_ten_below(least);
    cap(panel, (panel.y.logarithmic ? 100 : 3) * scale);
    if (panel.y.greatest && !panel.y.logarithmic) panel.y.least = 0;
    return panel;
  }

  [[nodiscard]] Panel errors() const {
    Panel panel =
        curves("error-history", "Relative error",
               {.label = "‖error‖ / ‖truth‖", .logarithmic = true, .floor = 1e-16}, reading::error);
    if (const int members = scene_.experiment().training.members; members > members_with_sharpness)
      panel.title += fmt::format(", of {} of the {} runs", members_with_sharpness, members);
    panel.note = "Not measured in this run.";
    cap(panel, 1e4);
    return panel;
  }

  [[nodiscard]] Panel coefficients() const {
    const std::size_t method = shown_method(scene_.experiment().training, scene_.view);
    Panel panel =
        frame("inferred", "Inferred coefficients, " + label(methods_[method]), {.label = "value"});
    std::size_t place = reading::first_term + scene_.moment().setup.objective().terms().size();
    for (const auto& [name, guess] : scene_.experiment().problem.infer) {
      Series series = curve(past_, method, place++,
                            Style::category(static_cast<int>(panel.series.size())), name);
      if (!series.y.empty() && std::isfinite(series.y.back()))
        series.label += " = " + number_text(series.y.back(), 4);
      panel.series.push_back(std::move(series));
    }
    return panel;
  }

  [[nodiscard]] Panel oscillation() const {
    Panel panel = curves("oscillation", "Size of the oscillation",
                         {.label = "distance in θ", .least = 0}, reading::oscillation);
    std::erase_if(panel.series, [](const Series& series) { return series.y.empty(); });
    return panel;
  }

  [[nodiscard]] Panel term_losses() const {
    const std::size_t method = shown_method(scene_.experiment().training, scene_.view);
    Panel panel = frame("term-loss", "Loss by term, " + label(methods_[method]), loss_axis("L"));
    const std::span<const Term> terms = scene_.moment().setup.objective().terms();
    for (std::size_t term = 0; term < terms.size(); ++term) {
      panel.series.push_back(curve(past_, method, reading::first_term + term,
                                   Style::category(static_cast<int>(term)),
                                   fmt::format("{}: {}", term + 1, terms[term].name)));
    }
    cap(panel, loss_ceiling());
    return panel;
  }

  void add_paths(Panel& landscape) const {
    constexpr std::size_t most_corners = 500;
    std::ptrdiff_t drawn = 0;
    for (std::size_t index = 0; index < methods_.size(); ++index) {
      const Style style = Style::of(methods_[index]);
      Series path{.label = label(methods_[index]), .shape = Series::Shape::path, .style = style};
      const std::size_t stride = (past_.size() / most_corners + 1) | 1U;
      for (std::size_t at = 0; at < past_.size(); ++at) {
        const double along = past_[at]->at(index, reading::along).middle;
        if (std::isnan(along) || (at % stride != 0 && at + 20 < past_.size())) continue;
        path.x.push_back(along);
        path.y.push_back(past_[at]->at(index, reading::across).middle);
      }
      if (path.x.empty()) continue;
      Series tip = tip_of(path);
      // Over the contours, and under the ellipse.
      landscape.series.insert(landscape.series.begin() + ++drawn, std::move(path));
      landscape.series.push_back(std::move(tip));
    }
  }

  // The last steps of a single run. An ensemble's median loss belongs to no one path.
  void add_hops(Panel& profile) const {
    if (scene_.experiment().training.members > 1) return;
    for (std::size_t index = 0; index < methods_.size(); ++index) {
      const Style style = Style::of(methods_[index]);
      Series path{.label = label(methods_[index]), .shape = Series::Shape::path, .style = style};
      for (const Sample* sample :
           std::span(past_).last(std::min<std::size_t>(past_.size(), most_hops))) {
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

 private:
  [[nodiscard]] Axis loss_axis(std::string label) const {
    return {.label = std::move(label),
            .logarithmic = true,
            .floor = power_of_ten_below(
                std::clamp(1e-12 * starting_loss_, 1e-34 * scale_, 1e-16 * scale_))};
  }

  [[nodiscard]] double loss_ceiling() const { return 1e6 * std::max(starting_loss_, scale_); }

  [[nodiscard]] Panel frame(std::string id, std::string title, Axis y) const {
    return {
        .id = std::move(id),
        .title = std::move(title),
        .x = {.label = "step", .least = 0, .greatest = static_cast<double>(end_), .link = "step"},
        .y = std::move(y),
        .markers = marks_};
  }

  [[nodiscard]] Panel curves(std::string id, std::string title, Axis y, std::size_t reading) const {
    Panel panel = frame(std::move(id), std::move(title), std::move(y));
    for (std::size_t number = 0; number < scene_.pins.size(); ++number) {
      const Pin& pin = scene_.pins[number];
      const Samples samples = samples_between(pin.history, 0, pin.history.last_step());
      for (std::size_t index = 0; index < pin.methods.size(); ++index) {
        Series series = curve(samples, index, reading, pinned(pin.methods[index], number),
                              index == 0 ? pin.label : "");
        // What lies past the axis would stretch the range of what is seen.
        const auto beyond = std::ranges::upper_bound(series.x, static_cast<double>(end_));
        series.x.erase(beyond, series.x.end());
        series.y.resize(series.x.size());
        panel.series.push_back(std::move(series));
      }
    }
    for (std::size_t index = 0; index < methods_.size() && future_.size() > 1; ++index) {
      panel.series.push_back(curve(future_, index, reading, faded(Style::of(methods_[index])), ""));
    }
    for (std::size_t index = 0; index < methods_.size(); ++index) {
      panel.series.push_back(
          curve(past_, index, reading, Style::of(methods_[index]), label(methods_[index])));
    }
    return panel;
  }

  void mark_divergence(Panel& panel, std::size_t method) const {
    const std::span<const Track> members = scene_.moment().members(method);
    if (!std::ranges::all_of(members, &Track::diverged)) return;
    std::int64_t last = 0;
    for (const Track& track : members) last = std::max(last, track.state.step);
    panel.markers.push_back({.position = static_cast<double>(last),
                             .label = label(methods_[method]) + " diverged",
                             .style = Style::of(methods_[method], 2)});
  }

  // Along the step sizes that were taken, and on from now with the present one.
  [[nodiscard]] Series threshold_line(Method method, double threshold, double step_size) const {
    const bool own = threshold != 2;
    Series line{
        .label = own ? fmt::format("{}/η, full-batch {}", number_text(threshold, 3), label(method))
                     : "2/η",
        .style = Style::reference(own ? (kind_of(method).preconditioner != nullptr ? 3 : 2) : 1)};
    const auto extend = [&](std::int64_t step, double size) {
      const std::size_t count = line.y.size();
      if (count >= 2 && line.y[count - 1] == threshold / size &&
          line.y[count - 2] == threshold / size) {
        line.x.back() = static_cast<double>(step);
        return;
      }
      line.x.push_back(static_cast<double>(step));
      line.y.push_back(threshold / size);
    };
    const std::int64_t warmup = scene_.moment().settings.rule.warmup;
    for (const Sample* sample : past_) {
      if (sample->step >= warmup / 4) extend(sample->step, sample->step_size);
    }
    extend(scene_.moment().step, step_size);
    extend(end_, step_size);
    return line;
  }

  const Scene& scene_;
  const std::vector<Method>& methods_;
  Samples past_, future_;
  std::vector<Marker> marks_;
  std::int64_t end_ = 0;
  double scale_ = scene_.moment().setup.loss_scale();
  double starting_loss_ = 1;
};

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
  if (id == "loss") return timeline.loss();
  if (id == "covariance") return timeline.covariance();
  if (id == "sharpness") return timeline.sharpness();
  if (id == "error-history") return timeline.errors();
  if (id == "inferred") return timeline.coefficients();
  if (id == "oscillation") return timeline.oscillation();
  if (id == "term-loss") return timeline.term_losses();
  for (const std::vector<Panel>* panels : {&scene.now.solution, &scene.now.model}) {
    if (const auto found = std::ranges::find(*panels, id, &Panel::id); found != panels->end()) {
      Panel panel = *found;
      add_pinned_solutions(scene, panel);
      return panel;
    }
  }
  Panel panel = computed(scene, id);
  if (panel.series.empty() || (id != "profile" && id != "landscape")) return panel;
  if (!scene.aiming) id == "profile" ? timeline.add_hops(panel) : timeline.add_paths(panel);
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
  if (moment.finished && training.polish > 0)
    caption += " The last point is after the " + label(training.polish_method) + " polish.";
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
  const auto noisy = [](Method method) {
    return modelled(method) == Method::sgd;
  };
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
  if (step_size != moment.settings.step_size) {
    text += fmt::format(" (scheduled from {})", number_text(moment.settings.step_size));
  } else if (scene.geometry && scene.geometry->limits.gd > 0) {
    text += fmt::format(" ({} × GD's limit at the start)",
                        ratio_text(step_size / scene.geometry->limits.gd));
  }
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
  for (const Sample* sample : samples_up_to_now(scene)) pin.history.add(*sample);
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
