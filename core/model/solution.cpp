#include "core/model/solution.h"

#include "core/model/windows.h"

namespace pinnscope {

Matrix Solution::values(std::span<const std::string> formulas, const Matrix& points) const {
  if (fields_->parts().pieces.empty())
    return fields_->run(parameters_, fields_->program_of(formulas), {points});
  const Piece trained{.fields = fields_, .parameters = parameters_};
  return values_by_piece(fields_->parts().pieces, &trained, formulas, points);
}

Matrix values_by_piece(const std::vector<Piece>& pieces, const Piece* trained,
                       std::span<const std::string> formulas, const Matrix& points) {
  Matrix values = Matrix::Constant(points.rows(), std::ssize(formulas),
                                   std::numeric_limits<double>::quiet_NaN());
  for (std::size_t i = 0; const std::vector<Index>& rows : rows_by_piece(pieces, points)) {
    const Piece* piece = pieces[i].fields ? &pieces[i] : trained;
    ++i;
    if (piece == nullptr || rows.empty()) continue;
    values(rows, Eigen::indexing::all) =
        piece->fields->run(piece->parameters, piece->fields->program_of(formulas),
                           {points(rows, Eigen::indexing::all)});
  }
  return values;
}

}  // namespace pinnscope
