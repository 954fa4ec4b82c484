#include "core/model/objective.h"

#include <numeric>

namespace pinnscope {

std::vector<double> Objective::term_losses(const Vector& parameters) const {
  std::vector<double> losses;
  for (const Term& term : terms()) {
    losses.push_back(term.weight * residuals(parameters, losses.size()).squaredNorm() /
                     static_cast<double>(term.points));
  }
  return losses;
}

double Objective::loss(const Vector& parameters) const {
  const std::vector<double> losses = term_losses(parameters);
  return std::accumulate(losses.begin(), losses.end(), 0.0);
}

double Objective::relative_error(const Vector& parameters) const {
  if (truth().size() == 0) return std::numeric_limits<double>::quiet_NaN();
  return (solution(parameters) - truth()).norm() / truth().norm();
}

double Objective::full_cost() const {
  double cost = 0;
  for (std::size_t i = 0; i < terms().size(); ++i)
    cost += point_cost(i) * static_cast<double>(terms()[i].points);
  return cost;
}

void Objective::round(Vector& parameters) const {
  if (!single_precision()) return;
  for (double& value : parameters) value = static_cast<float>(value);
}

}  // namespace pinnscope
