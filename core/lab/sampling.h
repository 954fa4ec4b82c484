// When a live run is measured, and the measuring. Neither looks at a clock or at the speed setting,
// so an experiment with its changes always gives the same curves.
#pragma once

#include <memory>
#include <span>

#include "core/lab/history.h"
#include "core/run/runner.h"

namespace pinnscope {

// Whether a few thousand evaluations of the loss take no more than seconds.
[[nodiscard]] bool is_small(const Objective& objective);
// Whether all of its geometry takes no longer than a few frames.
[[nodiscard]] bool is_tiny(const Objective& objective);

// Null for a model that is not small.
[[nodiscard]] std::shared_ptr<const Plane> plane_of(const Setup& setup);

// What a sample takes, by the Pace of each quantity.
struct Extras {
  bool loss = true, covariance = true, sharpness = true;
  bool loss_stream = false, covariance_stream = false;
  std::int64_t since = 1;  // the steps since the sample before
};

inline constexpr int members_with_sharpness = 3;

// A sample is taken at every step after the start and after each change, and then at uneven strides
// that grow with the distance. What is too costly for that is measured within a share of the work
// of training, and the loss and the covariance then stream from the batches in between.
class Schedule {
 public:
  explicit Schedule(const Setup& setup);

  [[nodiscard]] std::int64_t next_after(std::int64_t sample, std::span<const Change> changes) const;
  [[nodiscard]] Extras extras_at(std::int64_t step, std::int64_t previous_sample) const;

  // What to measure one step before this sample too, so that a two-step cycle shows both its
  // phases.
  [[nodiscard]] std::optional<Extras> extras_before(std::int64_t step,
                                                    std::int64_t previous_sample) const;

  [[nodiscard]] bool streams() const { return loss_streams_ || covariance_streams_; }
  // About as many steps as take a few milliseconds.
  [[nodiscard]] std::int64_t slice() const { return slice_; }

 private:
  bool small_ = false, follows_changes_ = false;
  bool dense_sharpness_ = false, loss_streams_ = false, covariance_streams_ = false;
  std::int64_t least_stride_ = 1, loss_stride_ = 1, stream_stride_ = 1, covariance_stride_ = 1,
               sharpness_stride_ = 1, slice_ = 1;
};

// The tracks of the experiment's `method`-th method.
[[nodiscard]] std::span<const Track> members_of(const Setup& setup, std::span<const Track> tracks,
                                                std::size_t method);

// Over the members that are still running. `plane` may be null. `directions` is empty, or has one
// for each track, from which the search for its sharpness starts and where it is left.
[[nodiscard]] Sample take_sample(const Setup& setup, std::span<const Track> tracks,
                                 std::int64_t step, const Plane* plane, Extras extras,
                                 std::span<Vector> directions = {});

// Widens the bands of a sample by the one from a step before it.
void add_step_before(Sample& sample, const Sample& before);

// From the rows of a checkpoint, with the names of their columns.
[[nodiscard]] History history_of(const Setup& setup, std::span<const Row> rows,
                                 std::span<const std::string> columns);

}  // namespace pinnscope
