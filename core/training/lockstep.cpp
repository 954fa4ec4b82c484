#include "core/training/lockstep.h"

#include "core/dynamics/lane_stepper.h"
#include "core/training/trainer.h"

namespace pinnscope {
namespace {

constexpr std::int64_t fewest_steps = 16;  // that pay for interleaving the states

using Group = std::vector<Track*>;

// Calls visit(a member's own vector, its lane of the interleaved one) for θ and for the memory.
template <class Visit>
void for_lanes(const Group& group, State& all, const Visit& visit) {
  for (Index lane = 0; Track* track : group) {
    const auto lane_of = [&](Vector& vector) {
      return vector.reshaped(std::ssize(group), Eigen::AutoSize).row(lane).transpose();
    };
    visit(track->state.parameters, lane_of(all.parameters));
    for (std::size_t i = 0; i < all.memory.size(); ++i)
      visit(track->state.memory[i], lane_of(all.memory[i]));
    ++lane;
  }
}

// Over steps with no change among them. It ends early if a member is about to diverge.
void step_together(const Setup& setup, const Group& group, LaneStepper& stepper,
                   std::int64_t until) {
  const State& first = group[0]->state;
  const Vector room(first.parameters.size() * std::ssize(group));
  State all{room, first.step, std::vector(first.memory.size(), room)};
  for_lanes(group, all, [](const Vector& own, auto lane) { lane = own; });
  const auto hand_back = [&] {
    for_lanes(group, all, [](Vector& own, const auto& lane) { own = lane; });
    for (Track* track : group) track->state.step = all.step;
  };
  std::vector<RandomStream> randoms;
  for (const Track* track : group) randoms.push_back(setup.random(track->member));
  std::vector<double> losses(group.size());
  try {
    while (all.step < until && stepper.advance(all, randoms, losses)) {
      for (std::size_t lane = 0; lane < group.size(); ++lane) group[lane]->record(losses[lane]);
    }
  } catch (const Cancelled&) {
    hand_back();
    throw;
  }
  hand_back();
}

void advance_group(const Setup& setup, const Group& group, std::int64_t step) {
  const Track& first = *group[0];
  const std::vector<Change>& changes = setup.training().changes;
  for (Track* track : group) track->begin_advance();
  while (first.state.step < step) {
    // One step alone applies the changes that are due, and gives the method its memory.
    if (!std::ranges::all_of(group, [&](Track* track) { return Trainer(setup, *track).advance(); }))
      break;
    const auto stepper =
        LaneStepper::make(first.method, setup.objective(), setup.settings(first.changes_applied));
    if (!stepper) break;
    const bool last = first.changes_applied == changes.size();
    step_together(setup, group, *stepper,
                  last ? step : std::min(step, changes[first.changes_applied].step));
  }
  for (Track* track : group) Trainer(setup, *track).advance_to(step);
}

// Whole groups, and as many for each thread.
void add_groups(const Setup& setup, std::span<Track> members, std::int64_t step,
                std::vector<Group>& groups) {
  Group level;
  for (Track& track : members) {
    const State &own = track.state, &first = level.empty() ? own : level[0]->state;
    const auto fits = [&](const Vector& kept) { return kept.size() == own.parameters.size(); };
    if (!track.diverged && own.step == first.step && own.memory.size() == first.memory.size() &&
        std::ranges::all_of(own.memory, fits))
      level.push_back(&track);
  }
  const auto threads = static_cast<std::size_t>(thread_count());
  if (level.size() < 2 * threads || step - level[0]->state.step < fewest_steps) return;
  const auto stepper = LaneStepper::make(level[0]->method, setup.objective(),
                                         setup.settings(level[0]->changes_applied));
  if (!stepper) return;
  const std::size_t size = stepper->members();
  for (std::size_t i = 0; i < level.size() / (size * threads) * threads; ++i) {
    const auto group = std::span(level).subspan(i * size, size);
    groups.emplace_back(group.begin(), group.end());
  }
}

}  // namespace

void advance_in_lanes(const Setup& setup, std::span<Track> tracks, std::int64_t step) {
  // Each member would have a loss of its own.
  if (setup.balances() || setup.objective().resample_every() > 0) return;
  std::vector<Group> groups;
  while (!tracks.empty()) {
    const auto count = static_cast<std::size_t>(
        std::ranges::find_if(tracks,
                             [&](const Track& track) { return track.method != tracks[0].method; }) -
        tracks.begin());
    add_groups(setup, tracks.first(count), step, groups);
    tracks = tracks.subspan(count);
  }
  parallel_for(groups.size(), [&](std::size_t i) { advance_group(setup, groups[i], step); });
}

}  // namespace pinnscope
