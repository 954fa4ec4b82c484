// A simulation that records samples as it goes, and can be taken back to any earlier step.
#pragma once

#include <optional>

#include "core/lab/sampling.h"

namespace pinnscope {

inline constexpr int most_live_members = 1000;

// A run as it stood at one step. It never changes, so any thread may read it.
struct Moment {
  Setup setup;  // with the changes logged so far
  std::int64_t step = 0;
  StepSettings settings;  // of the next step
  bool finished = false;
  std::vector<Track> tracks;     // their ranges of losses go back to the last sample
  std::vector<Vector> previous;  // each method's first member, one step earlier; may be empty
  std::shared_ptr<const Plane> plane;

  [[nodiscard]] std::span<const Track> members(std::size_t method) const {
    return members_of(setup, tracks, method);
  }
  // "Adam", or once it has been polished "SSBroyden after Adam".
  [[nodiscard]] std::string label_of(Method method) const;
  // The step size after any schedule, over the one that is set.
  [[nodiscard]] double schedule_factor() const {
    return settings.step_size_at(step) / settings.step_size;
  }
  // Whether more steps could follow: something is still running, and nothing has been polished.
  [[nodiscard]] bool can_go_on() const;
};

// What a History has to do to catch up: first discard, then add.
struct Recording {
  std::optional<std::int64_t> discard_after;
  std::vector<Sample> samples;

  void apply_to(History& history) &&;
};

// One thread at a time. After Cancelled it is of no more use.
class LiveRun {
 public:
  // From the start, or else from `tracks`. Steps up to `recorded` are not measured again.
  explicit LiveRun(const Setup& setup, std::vector<Track> tracks = {}, std::int64_t recorded = -1,
                   std::vector<Vector> previous = {});

  [[nodiscard]] std::int64_t step() const { return simulation_.step(); }
  [[nodiscard]] bool at(std::int64_t goal) const;  // or as near as it can get

  // Does a few milliseconds of the work, or one step of it, forwards or back.
  void move_towards(std::int64_t goal);

  // What was recorded after the current step no longer holds. Throws InputError for a bad value.
  void change(const Change& change);
  // Takes other changes and another number of steps, and goes back to where they first differ.
  void rewrite(const Training& training);
  void set_steps(std::int64_t steps) { simulation_.set_steps(steps); }

  [[nodiscard]] std::shared_ptr<const Moment> moment() const;
  [[nodiscard]] Recording take_recording();

 private:
  // The batch losses that no sample has seen.
  struct Range {
    double least = not_measured, peak = not_measured;
  };
  struct Keyframe {
    std::int64_t step = 0;
    std::int64_t last_sample = 0;
    std::vector<Track> tracks;
    std::vector<Range> ranges;
  };

  [[nodiscard]] std::vector<Track> tracks_with_ranges() const;
  void advance_to(std::int64_t step);
  [[nodiscard]] Sample sample(Extras extras);
  void record(Extras extras, const std::optional<Sample>& before = {});
  void keep_keyframe();
  void rewind_before(std::int64_t goal);
  void forget_after(std::int64_t now);

  Simulation simulation_;
  Schedule schedule_;
  std::shared_ptr<const Plane> plane_;
  std::vector<Range> ranges_;
  std::vector<Vector> previous_;
  std::vector<Vector> directions_;  // of a large model: each track's sharpest when last measured
  std::int64_t last_sample_ = 0;
  std::int64_t recorded_;
  Recording recording_;
  std::vector<Keyframe> keyframes_;  // by step; the start needs none
  std::int64_t keyframe_gap_ = 16;
};

}  // namespace pinnscope
