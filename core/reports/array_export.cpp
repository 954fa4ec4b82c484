#include "core/reports/array_export.h"

#include <numeric>
#include <utility>
#include "core/dynamics/stepper_parts.h"
#include "core/experiment/experiment_file.h"
#include "core/experiment/layout.h"
#include "core/files/npy.h"
#include "core/model/solution.h"

namespace pinnscope {

std::string weights_npy(const Vector& parameters, Scaling scale) {
  const auto size = static_cast<std::size_t>(parameters.size());
  return encode_npy({parameters.data(), size}, {&size, 1})
      .append(scale == Scaling::automatic ? scaled_weights_mark : "");
}

std::string solution_npy(const Setup& setup, const Vector& parameters) {
  const Objective& objective = setup.objective();
  check_size(objective, parameters);
  const Fields* fields = fields_of(objective);
  const Matrix points = fields == nullptr ? Matrix() : fields->test_points();
  const Matrix values = fields == nullptr ? Matrix(objective.solution(parameters))
                                          : Solution(*fields, parameters).unknowns(points);
  const Index known = objective.truth().size() / values.rows();
  Matrix table(points.cols() + values.cols() + known,
               values.rows());  // a column per point gives C order
  if (fields != nullptr) table.topRows(points.cols()) = points.transpose();
  table.middleRows(points.cols(), values.cols()) = values.transpose();
  table.bottomRows(known) = objective.truth().reshaped(values.rows(), known).transpose();

  std::vector<std::size_t> shape;
  if (fields != nullptr && !fields->parts().from_reference) {
    for (const std::int64_t nodes : test_nodes(setup.experiment().points, fields->domain().size()))
      shape.push_back(static_cast<std::size_t>(nodes));
  }
  // A grid with nodes left out is a list.
  if (shape.empty() ||
      std::cmp_not_equal(std::reduce(shape.begin(), shape.end(), std::size_t{1}, std::multiplies()),
                         table.cols()))
    shape = {static_cast<std::size_t>(table.cols())};
  shape.push_back(static_cast<std::size_t>(table.rows()));
  return encode_npy({table.data(), static_cast<std::size_t>(table.size())}, shape);
}

}  // namespace pinnscope
