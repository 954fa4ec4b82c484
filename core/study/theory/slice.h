// The SDE of one parameter while the others stay fixed: dx = −L′(x) dt + √D(x) dW.
// In one dimension its stationary density and its mean exit time are integrals, and so exact tests.
#pragma once

#include <vector>

#include "core/dynamics/stepper.h"

namespace pinnscope {

struct SlicePoint {
  double slope = 0;     // L_δ′
  double variance = 0;  // Σ
};

[[nodiscard]] SlicePoint point_on_slice(const Objective& objective, const StepSettings& settings,
                                        const Vector& parameters, Index parameter);

// The same at evenly spaced offsets from the centre, which is the middle node.
struct SliceTable {
  double reach = 0;  // the offsets run from −reach to reach
  std::vector<SlicePoint> points;
};

[[nodiscard]] SliceTable tabulate_slice(const Objective& objective, const StepSettings& settings,
                                        const Vector& centre, Index parameter, double reach);

class Slice {
 public:
  Slice(const SliceTable& table, const StepSettings& settings);

  [[nodiscard]] const std::vector<double>& offsets() const { return offsets_; }
  // φ = ∫2L′/D from the centre, at each offset.
  [[nodiscard]] const std::vector<double>& potential() const { return potential_; }

  // At each offset, integrating to 1: exp(−φ)/D, and WKB's leading order exp(−φ).
  [[nodiscard]] std::vector<double> exact_density() const;
  [[nodiscard]] std::vector<double> wkb_density() const;
  // The integral of such a density between two offsets.
  [[nodiscard]] double mass(const std::vector<double>& density, double from, double to) const;

  [[nodiscard]] double mean_exit_time() const;  // from the centre, to either end

  // A path of the SDE from the centre. Each advance is one step of η, in the settings' substeps.
  class Walker {
   public:
    Walker(const Slice& slice, const RandomStream& random) : slice_(slice), random_(random) {}

    void advance();
    // Also ends at either end of the slice, or between two substeps by the Brownian bridge's
    // chance of having touched one. Returns false once it has.
    bool advance_inside();

    [[nodiscard]] double offset() const { return offset_; }
    [[nodiscard]] double exit_time() const;

   private:
    double substep();  // returns the diffusion that it used

    const Slice& slice_;
    RandomStream random_;
    std::vector<double> normals_ = std::vector<double>(256);
    std::int64_t substeps_ = 0;
    double offset_ = 0;
  };

 private:
  [[nodiscard]] double interpolated(const std::vector<double>& values, double offset) const;
  [[nodiscard]] std::vector<double> running_integral(const std::vector<double>& values) const;
  [[nodiscard]] std::vector<double> normalised(std::vector<double> weights) const;

  double reach_, spacing_;
  int substeps_;
  double substep_length_;
  std::vector<double> offsets_, slopes_, diffusions_, potential_;
};

}  // namespace pinnscope
