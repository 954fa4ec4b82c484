// What can be measured along a run, by name: for `run --measure` and for sweeps.
#pragma once

#include "core/run/checkpoint.h"

namespace pinnscope {

// The experiment's loss on points that no run of it trains on; NaN if the model has no others.
[[nodiscard]] double held_out_loss(const Setup& setup, const Vector& parameters);

[[nodiscard]] std::span<const std::string> measure_names();

// Safe to share between threads. Every value is over all points.
class Measures {
 public:
  // Throws InputError for a name that is unknown. A run of the central flow adds its predictions.
  Measures(const Setup& setup, std::span<const std::string> names);

  // A measure may have several, such as "loss[equation]".
  [[nodiscard]] const std::vector<std::string>& columns() const { return columns_; }
  [[nodiscard]] std::vector<double> of(const Track& track) const;  // NaN where it has none
  [[nodiscard]] double cost() const { return cost_; }              // as Objective::point_cost

 private:
  Setup setup_;

  std::vector<std::size_t> chosen_;
  std::vector<std::string> columns_;
  double cost_ = 0;
};

// The measured columns that go with a list of rows.
struct Columns {
  std::vector<std::string> names;
  std::vector<std::vector<double>> rows;  // empty if there are no names
};

[[nodiscard]] std::string to_csv(std::span<const Row> rows, const Columns& columns);
[[nodiscard]] std::string encode_checkpoint(const Checkpoint& checkpoint, const Columns& columns);
[[nodiscard]] Checkpoint decode_checkpoint(std::string_view bytes, const std::string& name,
                                           Columns& columns);

}  // namespace pinnscope
