// The plots against the step.
#include <fmt/format.h>

#include "core/analysis/covariance.h"
#include "core/lab/plots/lab_figure.h"
#include "core/lab/plots/plot_list.h"
#include "core/lab/plots/timeline.h"
#include "core/support/number_text.h"

namespace pinnscope {
namespace {

// On a floor the loss scatters far more than it lies above the least, so its mean is drawn over it.
void show_floor(const Timeline& run, Panel& panel, double floor) {
  panel.markers.push_back(
      {Marker::Direction::horizontal, floor, "noise floor", Style::reference(2)});
  if (run.scene.experiment().training.members > 1) return;
  std::vector<Series> means;
  double highest = floor;
  for (Series& series : panel.series) {
    if (series.shape != Series::Shape::line || series.style != Style::of(series.style.method) ||
        series.estimate)
      continue;
    series.low = series.high = {};
    if (series.y.size() < 100 || !uses_batch(series.style.method) || run.starting_loss > 2 * floor)
      continue;
    Series& mean =
        means.emplace_back(running_mean(series, std::min<std::size_t>(series.y.size() / 10, 100)));
    mean.label += ", running mean";
    mean.low = mean.high = {};
    highest = std::max(highest, std::ranges::max(mean.y));
    series.label.clear();
    series.style.faded = true;
  }
  if (means.empty() || highest > 10 * floor) return;
  std::ranges::move(means, std::back_inserter(panel.series));
  const double least = std::min(run.scene.noise->loss, run.starting_loss);
  panel.y = {.label = panel.y.label, .least = least, .greatest = least + 2.5 * (highest - least)};
}

// Its iterations follow the last step. An ensemble shows those of its first run.
void add_polish(const Timeline& run, Panel& panel, std::size_t method) {
  const Track& track = run.scene.moment().members(method).front();
  if (!track.polished || track.stretch.count == 0) return;
  const Method polish = run.scene.experiment().training.polish_method;
  Series series{.label = label(polish) + " polish",
                .style = Style::of(polish),
                .x = {static_cast<double>(track.state.step)},
                .y = {track.stretch.first_loss}};
  for (std::int64_t done = 0; const Stretch::Block& block : track.stretch.blocks) {
    done = std::min(done + track.stretch.block_length, track.stretch.count);
    series.x.push_back(static_cast<double>(track.state.step + done));
    series.y.push_back(block.least);
  }
  panel.series.push_back(std::move(series));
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

void mark_divergence(const Timeline& run, Panel& panel, std::size_t method) {
  const std::span<const Track> members = run.scene.moment().members(method);
  if (!std::ranges::all_of(members, &Track::diverged)) return;
  std::int64_t last = 0;
  for (const Track& track : members) last = std::max(last, track.state.step);
  panel.markers.push_back({.position = static_cast<double>(last),
                           .label = label(run.methods[method]) + " diverged",
                           .style = Style::of(run.methods[method], 2)});
}

// Along the step sizes that were taken, and on from now with the present one.
Series threshold_line(const Timeline& run, Method method, double threshold, double step_size) {
  const bool own = threshold != 2;
  Series line{
      .label = own ? fmt::format("{}/η, full-batch {}", number_text(threshold, 3), label(method))
                   : "2/η",
      .style = Style::reference(!own                                        ? 1
                                : method == Method::soap                    ? 4
                                : kind_of(method).preconditioner != nullptr ? 3
                                                                            : 2)};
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
  const std::int64_t warmup = run.scene.moment().settings.rule.warmup;
  for (const Sample* sample : run.past) {
    if (sample->step >= warmup / 4) extend(sample->step, sample->step_size);
  }
  extend(run.scene.moment().step, step_size);
  extend(run.end, step_size);
  return line;
}

Panel panel_by_term(const Timeline& run, const char* title, const Axis& y,
                    std::size_t first_reading) {
  const std::size_t method = shown_method(run.scene.experiment().training, run.scene.view);
  Panel panel = run.frame(fmt::format("{}, {}", title, label(run.methods[method])), y);
  const std::span<const Term> terms = run.scene.moment().setup.objective().terms();
  for (std::size_t term = 0; term < terms.size(); ++term) {
    panel.series.push_back(curve(run.past, method, first_reading + term,
                                 Style::category(static_cast<int>(term)),
                                 fmt::format("{}: {}", term + 1, terms[term].name)));
  }
  return panel;
}

}  // namespace

Panel loss_panel(const Timeline& run) {
  Panel panel = run.curves("Loss", run.loss_axis("L"), reading::loss);
  for (std::size_t index = 0; index < run.methods.size(); ++index) {
    const Method method = run.methods[index];
    Series test =
        curve(run.past, index, reading::test_loss, Style::of(method, 1), label(method) + ", test");
    if (!test.x.empty()) {
      panel.title = "Training and test loss";
      panel.series.push_back(std::move(test));
    }
    Series predicted =
        curve(run.past, index, reading::predicted_loss, Style::reference(),
              lost_track(run.scene.moment().tracks) ? "GD's mean, predicted (lost track)"
                                                    : "GD's mean, predicted");
    if (!predicted.x.empty()) panel.series.push_back(std::move(predicted));
    // A median hides the bursts of single runs.
    for (const auto& [place, name] : {std::pair(reading::mean_loss, ", mean of the runs"),
                                      {reading::highest_loss, ", highest run"}}) {
      Series all = curve(run.past, index, place, Style::of(method, 1), label(method) + name);
      all.low = all.high = {};
      if (draws_batches(method) && run.scene.moment().settings.rule.sampled() && !all.x.empty())
        panel.series.push_back(std::move(all));
    }
    add_polish(run, panel, index);
    mark_divergence(run, panel, index);
  }
  cap(panel, run.loss_ceiling());
  if (std::ranges::any_of(panel.series, &Series::estimate)) panel.title += ", mean of batches";
  if (const auto floor = noise_floor(run.scene, run.scene.moment().settings))
    show_floor(run, panel, *floor);
  return panel;
}

Panel covariance_panel(const Timeline& run) {
  Panel panel =
      run.curves("Gradient noise", run.loss_axis("covariance norm ‖ηΣ‖"), reading::covariance_norm);
  const StepSettings& settings = run.scene.moment().settings;
  if (settings.rule.batch != batch_all && std::ranges::none_of(run.methods, uses_batch))
    panel.title = fmt::format("Noise that a batch of {} would have", settings.rule.batch);
  if (std::ranges::any_of(panel.series, &Series::estimate)) {
    panel.title += ", running estimate";
  } else if (covariance_is_estimated(run.scene.moment().setup.objective(), settings)) {
    panel.title += " (estimate)";
    for (Series& series : panel.series) series.estimate = true;
  }
  if (greatest_in(panel) == 0 && !settings.rule.sampled()) {
    panel.series.clear();
    panel.note = "A full batch has no noise.";
  }
  // Σ is in other units than the loss, so its own start has a say.
  const double first =
      run.past.empty() ? 0 : run.past.front()->at(0, reading::covariance_norm).middle;
  cap(panel, std::fmax(run.loss_ceiling(), 1e6 * first));
  if (first > 0) panel.y.floor = std::min(*panel.y.floor, power_of_ten_below(1e-3 * first));
  return panel;
}

Panel sharpness_panel(const Timeline& run) {
  Panel panel = run.curves("Sharpness", {.label = "λ"}, reading::preconditioned_sharpness);
  const auto is_adaptive = [](Method method) { return kind_of(method).preconditioner != nullptr; };
  const auto preconditioned = std::ranges::find_if(run.methods, is_adaptive);
  if (preconditioned != run.methods.end()) {
    panel.title = run.methods.size() == 1 ? "Preconditioned sharpness"
                  : std::count_if(preconditioned, run.methods.end(), is_adaptive) > 1
                      ? "Sharpness (preconditioned, where a method is)"
                      : fmt::format("Sharpness ({}: preconditioned)", label(*preconditioned));
  }
  if (const int members = run.scene.experiment().training.members; members > members_with_sharpness)
    panel.title += fmt::format(", of {} of the {} runs", members_with_sharpness, members);
  // As in a checkpoint from the command line, which does not record it.
  if (run.past.size() > 1 &&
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

  const double step_size = run.scene.moment().settings.step_size_at(run.scene.moment().step);
  // Adam's moves over decades, and says nothing of a blow-up.
  double scale = preconditioned != run.methods.end() ? greatest_in(panel) : first;
  std::vector<double> drawn;
  for (const Method method : run.methods) {
    const double threshold =
        stability_threshold(modelled(method), run.scene.moment().settings.rule);
    if (std::isnan(threshold) || std::ranges::count(drawn, threshold) > 0) continue;
    drawn.push_back(threshold);
    panel.series.push_back(threshold_line(run, method, threshold, step_size));
    for (const double value : panel.series.back().y) scale = std::fmax(scale, value);
    least = std::min(least, threshold / step_size);
  }
  panel.y.logarithmic = scale > 30 * least;
  if (panel.y.logarithmic) panel.y.floor = power_of_ten_below(least);
  cap(panel, (panel.y.logarithmic ? 100 : 3) * scale);
  if (panel.y.greatest && !panel.y.logarithmic) panel.y.least = 0;
  return panel;
}

Panel error_history_panel(const Timeline& run) {
  Panel panel = run.curves("Relative error",
                           {.label = "‖error‖ / ‖truth‖", .logarithmic = true, .floor = 1e-16},
                           reading::relative_error);
  if (const int members = run.scene.experiment().training.members; members > members_with_sharpness)
    panel.title += fmt::format(", of {} of the {} runs", members_with_sharpness, members);
  panel.note = "Not measured in this run.";
  cap(panel, 1e4);
  return panel;
}

Panel inferred_panel(const Timeline& run) {
  const std::size_t method = shown_method(run.scene.experiment().training, run.scene.view);
  Panel panel =
      run.frame("Inferred coefficients, " + label(run.methods[method]), {.label = "value"});
  std::size_t place = reading::first_term + run.scene.moment().setup.objective().terms().size();
  for (const auto& [name, guess] : run.scene.experiment().problem.infer) {
    Series series = curve(run.past, method, place++,
                          Style::category(static_cast<int>(panel.series.size())), name);
    if (!series.y.empty() && std::isfinite(series.y.back()))
      series.label += " = " + number_text(series.y.back(), 4);
    panel.series.push_back(std::move(series));
  }
  return panel;
}

Panel oscillation_panel(const Timeline& run) {
  Panel panel = run.curves("Size of the oscillation", {.label = "distance in θ", .least = 0},
                           reading::oscillation);
  std::erase_if(panel.series, [](const Series& series) { return series.y.empty(); });
  return panel;
}

Panel term_loss_panel(const Timeline& run) {
  Panel panel = panel_by_term(run, "Loss by term", run.loss_axis("L"), reading::first_term);
  cap(panel, run.loss_ceiling());
  return panel;
}

Panel weights_panel(const Timeline& run) {
  const Setup& setup = run.scene.moment().setup;
  return panel_by_term(run, "Weights of the terms", {.label = "factor", .logarithmic = true},
                       reading::first_term + setup.objective().terms().size() +
                           setup.experiment().problem.infer.size());
}

}  // namespace pinnscope
