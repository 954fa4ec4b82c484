// One term of the loss, compiled: what the network has to carry, what is evaluated once per point,
// and the tapes that run for each block of points.
#pragma once

#include "core/model/points.h"
#include "core/simd/kernels.h"

namespace pinnscope {

// The tapes share one array of rows: the columns, then the rows that the functions below name.
struct TermProgram {
  simd::Channels channels;
  std::vector<bool> used;  // whether the formula reads each channel, or it is only carried
  Matrix columns;          // a row per point: the coordinates, then whatever does not depend on u
  std::size_t column_count = 0;
  std::size_t points = 0;
  bool paired = false;

  formula::Tape residual;       // r
  formula::Tape seeds;          // adjoint·∂r/∂channel, for each channel that is used
  formula::Tape slope;          // r, and its tangent
  formula::Tape seed_tangents;  // the seeds, then their tangents

  [[nodiscard]] std::size_t channel_row(std::size_t channel) const {
    return column_count + channel;
  }
  [[nodiscard]] std::size_t tangent_row(std::size_t channel) const {
    return channel_row(used.size() + channel);
  }
  [[nodiscard]] std::size_t adjoint_row() const { return tangent_row(used.size()); }
  [[nodiscard]] std::size_t adjoint_tangent_row() const { return adjoint_row() + 1; }
  [[nodiscard]] std::size_t spare_row() const { return adjoint_row() + 2; }
  std::size_t row_count = 0;
};

[[nodiscard]] TermProgram compile_term(formula::Graph& graph, formula::Node residual,
                                       const PointSet& points);

// The first row of the points at which the formula is not finite whatever u is.
[[nodiscard]] std::optional<Index> first_singular_point(const TermProgram& term);

}  // namespace pinnscope
