// Advancing, recording and rewinding.
#include "core/lab/live_run.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace pinnscope {
namespace {

constexpr std::size_t most_keyframes = 128;
constexpr std::size_t keyframe_bytes = 32U << 20U;

std::size_t bytes_of(std::span<const Track> tracks) {
  std::size_t numbers = 0;
  for (const Track& track : tracks) {
    numbers +=
        LossRecord::window + 3 * Stretch::most_blocks +
        static_cast<std::size_t>(track.state.parameters.size()) * (2 + track.state.memory.size());
  }
  return numbers * sizeof(double);
}

}  // namespace

std::string Moment::label_of(Method method) const {
  const auto polished = [method](const Track& track) {
    return track.method == method && track.polished;
  };
  if (std::ranges::none_of(tracks, polished)) return label(method);
  return label(setup.training().polish_method) + " after " + label(method);
}

bool Moment::can_go_on() const {
  const bool polished = finished && setup.training().polish > 0;
  return !polished && !std::ranges::all_of(tracks, &Track::diverged);
}

void Recording::apply_to(History& history) && {
  if (discard_after) history.discard_after(*discard_after);
  for (Sample& sample : samples) history.add(std::move(sample));
}

LiveRun::LiveRun(const Setup& setup, std::vector<Track> tracks, std::int64_t recorded,
                 std::vector<Vector> previous)
    : simulation_(tracks.empty() ? Simulation(setup) : Simulation(setup, std::move(tracks))),
      schedule_(setup),
      plane_(plane_of(setup)),
      ranges_(simulation_.tracks().size()),
      previous_(std::move(previous)),
      recorded_(recorded) {
  for (std::size_t index = 0; step() > 0 && index < ranges_.size(); ++index) {
    const Track& track = simulation_.tracks()[index];
    ranges_[index] = {track.least_lately, track.peak_lately};
  }
  if (!is_small(setup.objective())) directions_.resize(ranges_.size());
  // A checkpoint from an interrupted run may have left some tracks behind.
  std::int64_t furthest = 0;
  for (const Track& track : simulation_.tracks()) furthest = std::max(furthest, track.state.step);
  if (furthest > step()) simulation_.advance_to(furthest);
  // Going on from the middle, it takes up the schedule where an unbroken run would be.
  for (std::int64_t next = 0; next <= step();
       next = schedule_.next_after(next, setup.training().changes)) {
    last_sample_ = next;
  }
  if (step() == 0) record({.sharpness = is_small(setup.objective())});
  if (step() > 0) keep_keyframe();
}

bool LiveRun::at(std::int64_t goal) const {
  return goal == step() || (goal > step() && simulation_.finished());
}

void LiveRun::move_towards(std::int64_t goal) {
  if (goal < step()) rewind_before(goal);
  if (at(goal)) return;
  const Training& training = simulation_.setup().training();
  const std::int64_t next_sample = schedule_.next_after(last_sample_, training.changes);
  const std::int64_t end =
      std::min({goal, next_sample, step() + schedule_.slice(), training.steps});
  const auto members = static_cast<std::size_t>(training.members);

  advance_to(end - 1);
  previous_.clear();
  for (std::size_t first = 0; first < simulation_.tracks().size(); first += members) {
    previous_.push_back(simulation_.tracks()[first].state.parameters);
  }
  std::optional<Sample> before;
  if (end == next_sample && end > recorded_) {
    if (const auto extras = schedule_.extras_before(end, last_sample_)) before = sample(*extras);
  }
  advance_to(end);
  // Nothing else measures such a model where it ends.
  if (simulation_.finished() && (!directions_.empty() || schedule_.streams()) &&
      step() == training.steps) {
    Extras extras = schedule_.extras_at(step(), last_sample_);
    extras.loss = extras.covariance = extras.sharpness = true;
    record(extras, before);
  } else if (step() == next_sample) {
    record(schedule_.extras_at(next_sample, last_sample_), before);
  }
  // A run that was opened midway gains its earlier keyframes on the first way back.
  const auto later = std::ranges::upper_bound(keyframes_, step(), {}, &Keyframe::step);
  const std::int64_t last_keyframe = later == keyframes_.begin() ? 0 : std::prev(later)->step;
  if (step() >= last_keyframe + keyframe_gap_) keep_keyframe();
}

void LiveRun::advance_to(std::int64_t step) {
  if (step <= this->step()) return;
  simulation_.advance_to(step);
  for (std::size_t index = 0; index < ranges_.size(); ++index) {
    const Track& track = simulation_.tracks()[index];
    ranges_[index].least = std::fmin(ranges_[index].least, track.least_lately);
    ranges_[index].peak = std::fmax(ranges_[index].peak, track.peak_lately);
  }
}

std::vector<Track> LiveRun::tracks_with_ranges() const {
  std::vector<Track> tracks = simulation_.tracks();
  for (std::size_t index = 0; index < tracks.size(); ++index) {
    tracks[index].least_lately = ranges_[index].least;
    tracks[index].peak_lately = ranges_[index].peak;
  }
  return tracks;
}

Sample LiveRun::sample(Extras extras) {
  return take_sample(simulation_.setup(), tracks_with_ranges(), step(), plane_.get(), extras,
                     directions_);
}

void LiveRun::record(Extras extras, const std::optional<Sample>& before) {
  // Samples one step apart miss nothing.
  if (step() <= last_sample_ + 1) std::ranges::fill(ranges_, Range{});
  if (step() > recorded_) {
    recording_.samples.push_back(sample(extras));
    if (before) add_step_before(recording_.samples.back(), *before);
    recorded_ = step();
  }
  last_sample_ = step();
  std::ranges::fill(ranges_, Range{});
}

void LiveRun::keep_keyframe() {
  if (simulation_.finished()) return;
  const std::size_t most =
      std::clamp<std::size_t>(keyframe_bytes / bytes_of(simulation_.tracks()), 2, most_keyframes);
  while (keyframes_.size() >= most) {
    keyframe_gap_ *= 2;
    std::int64_t kept = 0;
    std::vector<Keyframe> spaced;
    for (Keyframe& keyframe : keyframes_) {
      if (keyframe.step < kept + keyframe_gap_) continue;
      kept = keyframe.step;
      spaced.push_back(std::move(keyframe));
    }
    keyframes_ = std::move(spaced);
  }
  keyframes_.insert(std::ranges::upper_bound(keyframes_, step(), {}, &Keyframe::step),
                    {step(), last_sample_, simulation_.tracks(), ranges_});
}

void LiveRun::rewind_before(std::int64_t goal) {
  // Strictly before, so that the last step can be taken again and its previous iterate seen.
  const auto later = std::ranges::lower_bound(keyframes_, goal, {}, &Keyframe::step);
  previous_.clear();
  if (later == keyframes_.begin()) {
    simulation_ = Simulation(simulation_.setup());
    last_sample_ = 0;
    std::ranges::fill(ranges_, Range{});
  } else {
    const Keyframe& keyframe = *std::prev(later);
    simulation_ = Simulation(simulation_.setup(), keyframe.tracks);
    last_sample_ = keyframe.last_sample;
    ranges_ = keyframe.ranges;
  }
}

void LiveRun::change(const Change& change) {
  simulation_.change(change);
  forget_after(step());
}

void LiveRun::rewrite(const Training& training) {
  const std::vector<Change>& logged = simulation_.setup().training().changes;
  const auto [own, other] = std::ranges::mismatch(logged, training.changes);
  std::int64_t same_until = std::min(recorded_, training.steps);
  if (own != logged.end()) same_until = std::min(same_until, own->step);
  if (other != training.changes.end()) same_until = std::min(same_until, other->step);
  if (same_until <= step()) rewind_before(same_until);
  simulation_ = Simulation(simulation_.setup().with_training(training), simulation_.tracks());
  forget_after(same_until);
}

void LiveRun::forget_after(std::int64_t now) {
  recorded_ = now;
  recording_.discard_after = std::min(recording_.discard_after.value_or(now), now);
  std::erase_if(recording_.samples, [now](const Sample& sample) { return sample.step > now; });
  std::erase_if(keyframes_, [now](const Keyframe& keyframe) { return keyframe.step > now; });
}

std::shared_ptr<const Moment> LiveRun::moment() const {
  return std::make_shared<const Moment>(Moment{.setup = simulation_.setup(),
                                               .step = step(),
                                               .settings = simulation_.settings(),
                                               .finished = simulation_.finished(),
                                               .tracks = tracks_with_ranges(),
                                               .previous = previous_,
                                               .plane = plane_});
}

Recording LiveRun::take_recording() { return std::exchange(recording_, {}); }

}  // namespace pinnscope
