#include "core/run/array_export.h"

#include "core/dynamics/stepper_parts.h"
#include "core/model/points.h"
#include "core/support/npy.h"

namespace pinnscope {

std::string weights_npy(const Vector& parameters) {
  const auto size = static_cast<std::size_t>(parameters.size());
  return encode_npy({parameters.data(), size}, {&size, 1});
}

std::string solution_npy(const Setup& setup, const Vector& parameters) {
  const Objective& objective = setup.objective();
  check_size(objective, parameters);
  const auto* pinn = dynamic_cast<const Pinn*>(&objective);
  const Vector solution = objective.solution(parameters);
  const Index dimensions = pinn == nullptr ? 0 : pinn->test_points().cols();
  const bool known = objective.truth().size() > 0;
  Matrix table(dimensions + (known ? 2 : 1), solution.size());  // a column per point gives C order
  if (pinn != nullptr) table.topRows(dimensions) = pinn->test_points().transpose();
  table.row(dimensions) = solution;
  if (known) table.row(dimensions + 1) = objective.truth();

  const Experiment& experiment = setup.experiment();
  const bool from_reference =
      experiment.problem.exact.empty() && experiment.problem.reference.rows() > 0;
  std::vector<std::size_t> shape;
  if (pinn != nullptr && !from_reference) {
    for (const std::int64_t nodes : test_nodes(experiment.points, pinn->domain().size()))
      shape.push_back(static_cast<std::size_t>(nodes));
  }
  if (shape.empty()) shape.push_back(static_cast<std::size_t>(table.cols()));
  shape.push_back(static_cast<std::size_t>(table.rows()));
  return encode_npy({table.data(), static_cast<std::size_t>(table.size())}, shape);
}

}  // namespace pinnscope
