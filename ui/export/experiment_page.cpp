// The step sizes are evenly spaced along the slider, whose scale is stretched around the limits.
#include "ui/export/experiment_page.h"

#include <QJsonArray>
#include <algorithm>
#include <mutex>

#include "core/lab/plots/lab_figure.h"
#include "core/lab/plots/plot_list.h"
#include "core/support/number_text.h"
#include "core/support/text.h"
#include "ui/export/figure_export.h"
#include "ui/export/web_page.h"
#include "ui/widgets/controls.h"

namespace pinnscope {
namespace {

constexpr std::size_t step_size_count = 40, most_starts = 4;
constexpr int frame_count = 40;
constexpr double seconds_to_play = 6;

// The runs from one minimizer.
struct Sweep {
  QString name;
  Setup setup;
  Geometry geometry;
  StepTrack slider;  // at the experiment's own step size
  std::vector<double> step_sizes;
};

Sweep sweep_from(const Setup& setup, const LabView& view) {
  OfflineRun run(setup, view);
  const Scene& scene = run.scene_at(0);
  const Start& start = setup.training().start;
  Sweep sweep{start.parameters.empty() ? to_qt(start.name) : "its own weights",
              setup,
              *scene.geometry,
              {.step_size = scene.moment().settings.step_size, .marks = finished_marks_of(scene)}};
  // The other minimizers have sliders of their own.
  sweep.slider.marks.in_range.clear();
  sweep.slider.rescale();
  const StepScale& scale = sweep.slider.scale;
  constexpr double gaps = step_size_count - 1;
  for (std::size_t index = 0; index < step_size_count; ++index) {
    const double step_size = scale.step_size(static_cast<double>(index) / gaps);
    sweep.step_sizes.push_back(parse_number(number_text(step_size)).value_or(step_size));
  }
  const auto own =
      static_cast<std::size_t>(std::lround(gaps * scale.position(sweep.slider.step_size)));
  sweep.step_sizes[own] = sweep.slider.step_size;
  return sweep;
}

std::vector<Sweep> all_sweeps(const Experiment& experiment, const LabView& view) {
  std::vector<Sweep> all{sweep_from(Setup(experiment), view)};
  const double ratio = all.front().slider.step_size / all.front().geometry.limits.gd;
  for (const Minimizer& minimizer : experiment.minimizers) {
    const Start& own = experiment.training.start;
    if (all.size() == most_starts || minimizer.parameters == own.parameters ||
        (own.parameters.empty() && minimizer.name == own.name)) {
      continue;
    }
    Experiment other = experiment;
    other.training.start = {.name = minimizer.name};
    if (ratio > 0 && !own.random()) other.training.step_ratio = ratio;
    all.push_back(sweep_from(all.front().setup.changed_to(other), view));
  }
  return all;
}

QJsonObject run_json(const Sweep& sweep, double step_size, const LabView& view, std::size_t room) {
  Training training = sweep.setup.training();
  training.step_size = step_size;
  training.step_ratio.reset();
  OfflineRun run(sweep.setup.with_training(training), view, sweep.geometry);
  const QString setting = to_qt(step_size_text(run.scene_at(0)));
  StepTrack slider = sweep.slider;
  slider.step_size = step_size;
  const double limit = sweep.geometry.limits.gd;
  return {{"setting", setting},
          {"ratio", limit > 0 ? step_size / limit : step_size},
          {"places", handle_places(slider)},
          {"packed",
           packed_run(frames_of(run, training.steps, frame_count), slider, seconds_to_play, room)}};
}

}  // namespace

std::string experiment_page(Experiment experiment, LabView view,
                            const std::vector<std::string>& panels, const Progress& progress) {
  // The slider takes the place of changes on the way.
  experiment.training.changes.clear();
  if (!panels.empty()) view.plots = panels;
  view.whole_paths = false;
  const std::vector<Sweep> all = all_sweeps(experiment, view);
  static_cast<void>(
      chosen_part(lab_figure(OfflineRun(all.front().setup, view).scene_at(0)), {.panels = panels}));

  std::vector<QJsonObject> runs(all.size() * step_size_count);
  std::mutex mutex;
  double done = 0;
  parallel_for(runs.size(), [&](std::size_t index) {
    const Sweep& sweep = all[index / step_size_count];
    runs[index] =
        run_json(sweep, sweep.step_sizes[index % step_size_count], view, page_room / runs.size());
    const std::scoped_lock lock(mutex);
    if (progress) progress(++done / static_cast<double>(runs.size()));
  });

  QJsonArray starts;
  for (auto run = runs.begin(); const Sweep& sweep : all) {
    QJsonArray own;
    for (std::size_t index = 0; index < step_size_count; ++index) own.append(*run++);
    const qint64 first =
        std::ranges::find(sweep.step_sizes, sweep.slider.step_size) - sweep.step_sizes.begin();
    starts.append(QJsonObject{{"name", sweep.name}, {"runs", own}, {"first", first}});
  }
  return web_page(
      experiment.title.empty() ? "An experiment" : experiment.title,
      {{"summary",
        "How large a step can training take? Drag the slider, and watch what each method does."},
       {"starts", starts}});
}

}  // namespace pinnscope
