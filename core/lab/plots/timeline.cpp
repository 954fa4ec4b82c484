#include "core/lab/plots/timeline.h"

#include <fmt/format.h>

#include "core/analysis/covariance.h"
#include "core/support/number_text.h"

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
  // It may add the exact values to a sample of the streams.
  if (scene.now.sample.step >= (samples.empty() ? 0 : samples.back()->step))
    samples.push_back(&scene.now.sample);
  return samples;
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

}  // namespace

Series curve(const Samples& samples, std::size_t method, std::size_t reading, Style style,
             std::string label) {
  constexpr std::size_t fewest_to_join = 16;
  Series series{.label = std::move(label), .style = style};
  bool banded = false;
  double last_mean = not_measured;
  for (const Sample* sample : samples) {
    const auto [middle, low, high, before] = sample->at(method, reading);
    if (std::isnan(middle)) continue;
    const auto step = static_cast<double>(sample->step);

    // It swings if one step moves it further than all those since the last sample have.
    const double mean = std::isnan(before) ? middle : (middle + before) / 2;
    const bool swings = std::abs(middle - before) > std::abs(mean - last_mean);
    last_mean = mean;
    series.x.push_back(step);
    series.y.push_back(swings ? mean : middle);
    series.low.push_back(low);
    series.high.push_back(high);
    banded = banded || low < high;
  }
  if (!banded || style.faded) {
    series.low.clear();
    series.high.clear();
  }
  const auto count = static_cast<double>(series.x.size());
  if (count > 0 && count < fewest_to_join &&
      (count == 1 || series.x.back() - series.x.front() >= count))
    series.shape = Series::Shape::points;
  return series;
}

Series running_mean(const Series& series, std::size_t reach, double power) {
  Series mean{.label = series.label, .shape = series.shape, .style = series.style, .x = series.x};
  const std::span<const double> all = series.y;
  for (std::size_t at = 0; at < all.size(); ++at) {
    const std::size_t back = std::min(at, reach);
    const auto near = all.subspan(at - back, std::min(2 * back + 1, all.size() - at + back));
    double sum = 0;
    for (const double value : near) sum += power == 1 ? value : std::pow(value, power);
    mean.y.push_back(std::pow(sum / static_cast<double>(near.size()), 1 / power));
    mean.low.push_back(std::ranges::min(near));
    mean.high.push_back(std::ranges::max(near));
  }
  return mean;
}

Timeline::Timeline(const Scene& shown) : scene(shown), past(samples_up_to_now(shown)) {
  const std::int64_t now = scene.moment().step;
  const std::int64_t last = scene.scrubbed ? std::max(now, scene.history.last_step()) : now;
  if (scene.scrubbed) future = samples_between(scene.history, now, last);
  marks = change_marks(scene.moment().setup, last);
  if (last > now) marks.push_back({.position = static_cast<double>(now)});

  // The axis grows in jumps, so that it holds still in between.
  end = 100;
  while (end < last) end += end / 2 / 50 * 50;
  end = std::max<std::int64_t>(std::min(end, scene.experiment().training.steps), 1);

  // The polish follows the last step, an iteration for a step.
  for (const Track& track : scene.moment().tracks) {
    if (track.polished) end = std::max(end, track.state.step + track.stretch.count);
  }
  const double first = past.empty() ? 1 : past.front()->at(0, reading::loss).middle;
  starting_loss = std::isfinite(first) ? first : scale;
}

Axis Timeline::loss_axis(std::string label) const {
  return {
      .label = std::move(label),
      .logarithmic = true,
      .floor = power_of_ten_below(std::clamp(1e-12 * starting_loss, 1e-34 * scale, 1e-16 * scale))};
}

Panel Timeline::frame(std::string title, Axis y) const {
  return {

      .title = std::move(title),
      .x = {.label = "step", .least = 0, .greatest = static_cast<double>(end), .link = "step"},
      .y = std::move(y),
      .markers = marks};
}

namespace {

// The reading's stream, or the reading itself where it has none.
Series whole_curve(const Samples& samples, std::size_t method, std::size_t place, Style style,
                   const std::string& label) {
  const bool noise = place == reading::covariance_norm;
  if (noise || place == reading::loss) {
    Series stream =
        curve(samples, method, noise ? reading::batch_covariance_norm : reading::batch_loss, style,
              label);
    if (noise) stream = running_mean(stream, 4, 2);
    if (style.faded) stream.low = stream.high = {};
    stream.shape = Series::Shape::line;
    stream.estimate = true;
    if (!stream.x.empty()) return stream;
  }
  return curve(samples, method, place, style, label);
}

// The exact values on a stream, no nearer to each other than `gap`.
Series marks_on(const Series& exact, double gap) {
  Series marks{.shape = Series::Shape::open_points, .style = exact.style};
  for (std::size_t at = 0; at < exact.x.size(); ++at) {
    if (!marks.x.empty() && exact.x[at] < marks.x.back() + gap && at + 1 < exact.x.size()) continue;
    marks.x.push_back(exact.x[at]);
    marks.y.push_back(exact.y[at]);
  }
  return marks;
}

}  // namespace

Panel Timeline::curves(std::string title, Axis y, std::size_t reading) const {
  Panel panel = frame(std::move(title), std::move(y));
  for (std::size_t number = 0; number < scene.pins.size(); ++number) {
    const Pin& pin = scene.pins[number];
    const Samples samples = samples_between(pin.history, 0, pin.history.last_step());
    for (std::size_t index = 0; index < pin.methods.size(); ++index) {
      Series series = whole_curve(samples, index, reading, pinned(pin.methods[index], number),
                                  index == 0 ? pin.label : "");
      // What lies past the axis would stretch the range of what is seen.
      const auto beyond = std::ranges::upper_bound(series.x, static_cast<double>(end));
      series.x.erase(beyond, series.x.end());
      series.y.resize(series.x.size());
      panel.series.push_back(std::move(series));
    }
  }
  for (std::size_t index = 0; index < methods.size() && future.size() > 1; ++index) {
    panel.series.push_back(
        whole_curve(future, index, reading, faded(Style::of(methods[index])), ""));
  }
  for (std::size_t index = 0; index < methods.size(); ++index) {
    const Method method = methods[index];
    const Style style = Style::of(method);
    if (!panel.series.emplace_back(whole_curve(past, index, reading, style, label(method)))
             .estimate)
      continue;
    const bool sampled =
        reading == reading::covariance_norm || is_stochastic(method, scene.moment().settings.rule);
    if (!sampled) {
      panel.series.back().estimate = false;
      continue;
    }
    Series& marks = panel.series.emplace_back(
        marks_on(curve(past, index, reading, style, ""), static_cast<double>(end) / 30));
    marks.estimate =
        reading == reading::covariance_norm &&
        covariance_is_estimated(scene.moment().setup.objective(), scene.moment().settings);
    marks.label = label(method) + (marks.estimate ? ", many points" : ", all points");
  }
  return panel;
}

}  // namespace pinnscope
