// The arrays that the core passes around.
#pragma once

#include <Eigen/Core>

namespace pinnscope {

using Index = Eigen::Index;
using Vector = Eigen::VectorXd;
using Matrix = Eigen::MatrixXd;

}  // namespace pinnscope
