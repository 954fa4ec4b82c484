// The line or plane through the domain that the solution is plotted over, and what is drawn on it
// besides.
#pragma once

#include "core/lab/scene.h"
#include "core/model/solution.h"

namespace pinnscope {

class Cut {
 public:
  // One axis gives a line, and two a plane.
  Cut(const Fields& fields, const LabView& view, std::vector<std::size_t> axes);

  // The view's formula, or the first unknown if this problem cannot evaluate it.
  [[nodiscard]] const std::string& quantity() const { return quantity_; }
  [[nodiscard]] Solution solution(const Vector& parameters) const { return {fields_, parameters}; }
  // At the cut's nodes, and NaN outside the region.
  [[nodiscard]] Vector values(const Solution& solution) const;
  [[nodiscard]] Vector nodes() const { return along(points_); }

  // From the exact solution at each node, or from the reference's rows that lie on the cut. On a
  // plane each node takes the nearest. Empty if neither is known.
  [[nodiscard]] const Vector& truth() const { return truth_; }
  // With that of all other slices, for a range that holds still while the slice moves.
  [[nodiscard]] Vector whole_truth() const;
  [[nodiscard]] Vector truth_nodes() const { return along(truth_points_); }
  [[nodiscard]] bool from_reference() const { return fields_.parts().from_reference; }
  [[nodiscard]] Vector errors(const Solution& solution) const;
  // At the cut's nodes, if the view has an estimate for these very weights; else empty.
  [[nodiscard]] Vector estimated_errors(const Vector& parameters) const;
  [[nodiscard]] std::string estimate_title() const;

  // On a line, the quantity's measurements near it; on a plane, where they were taken.
  [[nodiscard]] std::optional<Series> measurements() const;
  [[nodiscard]] std::vector<Series> outlines() const;  // of the shapes, on a plane of space
  [[nodiscard]] std::optional<Series> streamlines(const Solution& solution) const;  // of a flow

  [[nodiscard]] std::string where() const;  // " at t = 0.5"
  [[nodiscard]] Axis axis(std::size_t which) const;
  [[nodiscard]] Panel map_panel(std::string id, std::string title,
                                std::vector<double> values) const;

 private:
  [[nodiscard]] Vector along(const Matrix& points) const {
    return points.col(static_cast<Index>(axes_.front()));
  }
  [[nodiscard]] bool is_held(Index axis) const;
  [[nodiscard]] bool is_plane_of_space() const;
  [[nodiscard]] Vector distances_to(const Matrix& points) const;
  [[nodiscard]] std::vector<Index> nearest_rows(const std::vector<Index>& rows) const;
  void take_reference();

  const Fields& fields_;
  std::shared_ptr<const ErrorEstimate> estimate_;
  std::span<const Interval> domain_;
  std::vector<std::size_t> axes_;
  Index side_;
  std::string quantity_;
  Matrix points_, truth_points_;
  Vector mask_, truth_;  // the mask is 0 or NaN
};

// Where a coordinate is held, from 0 to 1: as the view says, or else near the middle, but not where
// the exact solution vanishes.
[[nodiscard]] double held_share(const Fields& fields, const LabView& view, std::size_t axis);

// The unknowns, and for a flow its speed.
[[nodiscard]] std::vector<std::string> usual_quantities(const Fields& fields);
// Why a formula cannot be plotted; empty if it can.
[[nodiscard]] std::string quantity_fault(const Fields& fields, const std::string& formula);

}  // namespace pinnscope
