// What can be measured of a run: for `run --measure`, sweeps, the window's curves and lessons.
#pragma once

#include "core/dynamics/method_kind.h"
#include "core/training/simulation.h"

namespace pinnscope {

inline constexpr double not_measured = std::numeric_limits<double>::quiet_NaN();

// A value, and the band around it.
struct Spread {
  double middle = not_measured, low = not_measured, high = not_measured;
  double before = not_measured;  // the value one step earlier, where that step has no sample
};
inline Spread exactly(double value) { return {value, value, value}; }

// Through the start, spanned by its two sharpest directions.
struct Plane {
  Vector centre;
  Matrix directions;  // two columns
};

// How often the window measures a quantity.
enum class Pace : std::uint8_t {
  with_loss,
  with_covariance,
  with_sharpness,
  loss_stream,  // the streams are cheap, and fill in where the others are too seldom for a curve
  covariance_stream,
  never,
};

// A track that is being measured.
struct Probe {
  const Setup& setup;
  const Track& track;
  const Plane* plane = nullptr;
  // Given by the window, for a quick estimate of the sharpness that starts here and is left here.
  Vector* direction = nullptr;
  std::int64_t since = 1;  // the steps that this measurement stands for
  const Vector& parameters = track.state.parameters;
  StepSettings settings = setup.settings(track.changes_applied);
  // Kept, since several quantities need them.
  std::optional<std::vector<double>> term_losses;
  std::optional<Oscillation> oscillation;
};

// The name of a quantity and of its function, what lessons call it, the title of a plot that has no
// code of its own, its pace, and about how many gradients it costs if `--measure` takes it, else 0.
#define PINNSCOPE_QUANTITIES(QUANTITY)                                    \
  QUANTITY(loss, "loss", "", with_loss, 0)                                \
  QUANTITY(covariance_norm, "noise", "", with_covariance, 0)              \
  QUANTITY(relative_error, "error", "", with_loss, 0)                     \
  QUANTITY(sharpness, "", "Sharpness, not preconditioned", never, 40)     \
  QUANTITY(preconditioned_sharpness, "sharpness", "", with_sharpness, 40) \
  QUANTITY(batch_sharpness, "", "Batch sharpness", never, 50)             \
  QUANTITY(gradient_norm, "", "Gradient norm", never, 1)                  \
  QUANTITY(held_out_loss, "", "Held-out loss", never, 4)                  \
  QUANTITY(predicted_loss, "", "", with_loss, 0)                          \
  QUANTITY(oscillation, "", "", with_loss, 0)                             \
  QUANTITY(test_loss, "", "", with_loss, 0)                               \
  QUANTITY(along, "", "", with_loss, 0)                                   \
  QUANTITY(across, "", "", with_loss, 0)                                  \
  QUANTITY(batch_loss, "", "", loss_stream, 0)                            \
  QUANTITY(batch_covariance_norm, "", "", covariance_stream, 0)           \
  QUANTITY(mean_loss, "mean_loss", "", never, 0)                          \
  QUANTITY(highest_loss, "", "", never, 0)

#define DECLARATION(name, ...) Spread name(Probe& probe);
#define IDENTIFIER(name, ...) name,
namespace quantity {
PINNSCOPE_QUANTITIES(DECLARATION)
}
// Where each stands in a method's readings. After them come each term's loss, each inferred
// coefficient, each term's weight if they are balanced, and each term's gradient norm.
namespace reading {
enum Place : std::uint8_t { PINNSCOPE_QUANTITIES(IDENTIFIER) first_term };
}
#undef DECLARATION
#undef IDENTIFIER

struct Quantity {
  std::string name, in_lessons, title;
  Pace pace;
  double gradients;
  Spread (*measure)(Probe&);
};
[[nodiscard]] std::span<const Quantity> quantities();

// Of all readings, by their place: "loss", …, "loss[equation]", ….
[[nodiscard]] std::vector<std::string> reading_names(const Setup& setup);
[[nodiscard]] Spread read(Probe& probe, std::size_t place);

// The experiment's loss on points that no run of it trains on; NaN if the model has no others.
[[nodiscard]] double held_out_loss(const Setup& setup, const Vector& parameters);

[[nodiscard]] std::span<const std::string> measure_names();

// The readings that were asked for by name, each over all points. Safe to share between threads.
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
  std::vector<std::size_t> places_;
  std::vector<std::string> columns_;
  double cost_ = 0;
};

}  // namespace pinnscope
