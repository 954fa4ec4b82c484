// Every method and member of an experiment, advancing in step with each other.
#pragma once

#include "core/training/loss_record.h"
#include "core/training/setup.h"

namespace pinnscope {

// How the loss that a track descends differs from its setup's.
struct OwnLoss {
  Vector drawn_at;  // with points.resample: θ when the present points were drawn
  Vector weights;   // a factor for each term; empty for none
  // The loss on those points, and the step at which they were drawn. It is not stored, since it
  // can be made again.
  std::shared_ptr<const Objective> resampled;
  std::int64_t drawn_step = 0;
};

// One run. A copy of all tracks is a keyframe, from which the simulation can go on.
struct Track {
  Method method = Method::gd;
  int member = 0;
  State state;
  LossRecord losses;
  std::size_t changes_applied = 0;
  bool diverged = false;  // and so stopped, at state.step
  bool polished = false;

  // The range of the batch losses during the last advance, so that sampling cannot hide a burst.
  double least_lately = 0, peak_lately = 0;
  Stretch stretch;  // what the outcome is judged on

  OwnLoss own{};

  void begin_advance();
  void record(double loss);  // of a step that it has taken
};

[[nodiscard]] Track start_track(const Setup& setup, Method method, int member);

// `objective` under the weights that the track has balanced its terms with, if any.
[[nodiscard]] std::shared_ptr<const Objective> descended(const Objective& objective,
                                                         const Track& track);
// The experiment's loss on the points of the track's last step.
[[nodiscard]] std::shared_ptr<const Objective> objective_of(const Setup& setup, const Track& track);

// Steps one track up to `step`, replaying training.changes on the way.
void advance_track(const Setup& setup, Track& track, std::int64_t step);

// Takes training.polish iterations of training.polish_method, once.
void polish_track(const Setup& setup, Track& track);

struct Measurement {
  double loss = 0;             // the full L, without δ
  double covariance_norm = 0;  // ‖ηΣ‖_F
  double relative_error = 0;   // NaN if there is no truth
  bool covariance_estimated = false;
};

[[nodiscard]] Measurement measure(const Setup& setup, const Track& track);

class Simulation {
 public:
  explicit Simulation(Setup setup);
  Simulation(Setup setup, std::vector<Track> tracks);  // goes on from a keyframe or checkpoint

  // Its experiment includes the changes made so far, so saving that saves the run.
  [[nodiscard]] const Setup& setup() const { return setup_; }
  // By method in the experiment's order, then by member.
  [[nodiscard]] const std::vector<Track>& tracks() const { return tracks_; }

  // Where the tracks that are still running stand; once all have diverged, where the last did.
  [[nodiscard]] std::int64_t step() const;
  [[nodiscard]] bool finished() const;

  // For the next step, with every change up to now.
  [[nodiscard]] StepSettings settings() const;

  // At most to training.steps, where it also polishes. After Cancelled, each track is whole but
  // some may be behind; a later call brings them level.
  // `advance`, if given, is called first for each track on that track's thread, and may take it
  // part or all of the way with advance_track, to measure it in between.
  using Advance = std::function<void(std::size_t index, Track& track)>;
  void advance_to(std::int64_t step, const Advance& advance = {});

  // Stamps the change with the current step, and logs it in place of any later ones.
  // Throws InputError for a bad value, and then changes nothing.
  void change(Change change);

  // Moves the end, so that a finished run can go on.
  void set_steps(std::int64_t steps);

 private:
  Setup setup_;
  std::vector<Track> tracks_;
};

}  // namespace pinnscope
