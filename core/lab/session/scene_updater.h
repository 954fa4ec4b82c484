// Keeps the scene up with the run, by computing its parts in the background.
#pragma once

#include <array>
#include <utility>

#include "core/lab/scene.h"
#include "core/lab/session/background_job.h"

namespace pinnscope {

class CurvaturePlots;

class SceneUpdater {
 public:
  static constexpr std::size_t most_pins = 3;

  explicit SceneUpdater(const BackgroundJob::Bell& bell);
  ~SceneUpdater();
  SceneUpdater(const SceneUpdater&) = delete;
  SceneUpdater& operator=(const SceneUpdater&) = delete;

  struct News {
    bool geometry_changed = false;  // or the noise model
    bool aimed = false;             // the paths have caught up with the drag
    std::string failure;
  };
  // Takes what the jobs have computed into the scene.
  [[nodiscard]] News deliver();

  // The first picture of a new run. `view` and `pins` stay as they are unless given.
  void begin(Scene first, const std::optional<LabView>& view, std::optional<std::vector<Pin>> pins);
  // The run has moved. It is `scrubbed` if it has been further.
  void follow(std::shared_ptr<const Moment> moment, bool scrubbed);
  // The limits and the whole paths follow these, which may be ahead of the run's.
  void set_settings(const StepSettings& settings);
  // Shows the paths from a start that is being dragged, until the next run begins or this is empty.
  void aim(std::optional<Offset> start);
  // Once a frame.
  void set_playing(bool playing);
  // What was computed for the steps before a jump must not be shown after it.
  void note_jump() { scene_.playing = false; }

  void set_view(const LabView& view);
  void pin();
  void clear_pins();

  [[nodiscard]] const Scene& scene() const { return scene_; }
  [[nodiscard]] History& history() { return scene_.history; }
  // Whether the scene has changed since this was last asked.
  [[nodiscard]] bool take_change() { return std::exchange(changed_, false); }
  [[nodiscard]] bool busy() const;

 private:
  [[nodiscard]] std::array<BackgroundJob*, 7> jobs();
  void update_inspection();
  void update_judgements();
  void update_curvature();
  void update_geometry();
  void update_paths();
  void update_lanes();
  [[nodiscard]] bool streaming() const;
  [[nodiscard]] bool has_landscape_of(const Moment& moment) const;

  Scene scene_;
  std::shared_ptr<const Moment> latest_;  // the scene's may be a little older
  StepSettings settings_;
  std::optional<Offset> aim_;
  bool scrubbed_ = false, playing_ = false;
  bool changed_ = false;
  News news_;

  std::shared_ptr<CurvaturePlots> curvature_plots_;  // only the curvature's thread looks inside
  BackgroundJob geometry_, inspection_, judgements_, curvature_, paths_, slow_paths_, lanes_;
};

}  // namespace pinnscope
