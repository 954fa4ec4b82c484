// SOAP (Vyas and others, 2024): Adam in the eigenvectors of each weight matrix's own gradient
// statistics. Biases and coefficients are not rotated.
#include "core/dynamics/stepper_parts.h"
#include "core/numerics/symmetric.h"
#include "core/support/parallel.h"

namespace pinnscope {
namespace {

constexpr std::int64_t steps_per_basis = 10;

// The parts of State::memory. Both moments are kept rotated. Each weight matrix has its place in
// θ, its rows and its columns under `shapes`, and two squares under each of the last two.
enum Part : std::uint8_t { first_moment, second_moment, shapes, statistics, bases, part_count };

// A weight matrix, with a column for each unit.
struct Weights {
  Index first = 0, rows = 0, columns = 0;
  Index square = 0;  // where its left square begins

  [[nodiscard]] auto in(auto& vector) const { return Matrix::Map(&vector[first], rows, columns); }
  [[nodiscard]] auto side(auto& squares, bool left) const {
    const Index size = left ? rows : columns;
    return Matrix::Map(&squares[square + (left ? 0 : rows * rows)], size, size);
  }
  [[nodiscard]] Index end() const { return square + rows * rows + columns * columns; }
};

Vector shapes_of(const Objective& objective) {
  std::vector<double> numbers;
  Index first = 0;
  for (const auto& [rows, columns, weights] : objective.blocks()) {
    for (const Index each : {first, columns, rows}) {
      if (weights) numbers.push_back(static_cast<double>(each));
    }
    first += rows * columns;
  }
  return Vector::Map(numbers.data(), std::ssize(numbers));
}

std::vector<Weights> matrices_in(const Vector& numbers) {
  std::vector<Weights> all;
  for (Index i = 0; i + 2 < numbers.size(); i += 3) {
    all.push_back({static_cast<Index>(numbers[i]), static_cast<Index>(numbers[i + 1]),
                   static_cast<Index>(numbers[i + 2]), all.empty() ? 0 : all.back().end()});
  }
  return all;
}

// A checkpoint may hold anything, so every size is looked at.
bool has_bases(const State& state) {
  const std::vector<Vector>& memory = state.memory;
  const Index size = state.parameters.size();
  if (memory.size() != part_count || memory[first_moment].size() != size ||
      memory[second_moment].size() != size ||
      !(memory[shapes].array() >= 0 && memory[shapes].array() <= static_cast<double>(size)).all())
    return false;
  Index squares = 0;
  for (const Weights& matrix : matrices_in(memory[shapes])) {
    if (std::min(matrix.rows, matrix.columns) < 1 ||
        matrix.first + matrix.rows * matrix.columns > size)
      return false;
    squares = matrix.end();
  }
  return memory[statistics].size() == squares && memory[bases].size() == squares;
}

// Into the eigenvectors, or back out of them.
Vector rotated(Vector vector, std::span<const Weights> matrices, const Vector& turns, bool back) {
  for (const Weights& matrix : matrices) {
    const auto left = matrix.side(turns, true), right = matrix.side(turns, false);
    matrix.in(vector) =
        back ? quick_product(quick_product(left, matrix.in(vector)), right.transpose())
             : quick_product(quick_product(left.transpose(), matrix.in(vector)), right);
  }
  return vector;
}

Preconditioner soap_preconditioner(const State& state, const StepRule& rule) {
  if (!has_bases(state)) return {};
  const Vector root = adaptive_divisor(state.memory[second_moment], state.step,
                                       betas_of(Method::soap, rule).second, rule.epsilon)
                          .sqrt();
  return [root, matrices = matrices_in(state.memory[shapes]),
          turns = state.memory[bases]](const Vector& vector) {
    return rotated(rotated(vector, matrices, turns, false).cwiseQuotient(root), matrices, turns,
                   true);
  };
}

class Soap final : public GradientStepper {
 public:
  Soap(const Objective& objective, const StepSettings& settings)
      : GradientStepper(objective, settings),
        shapes_(shapes_of(objective)),
        matrices_(matrices_in(shapes_)) {}

 private:
  void update(State& state, const Vector& gradient, double step_size,
              const RandomStream& /*random*/) override {
    std::vector<Vector>& memory = state.memory;
    const bool fresh = !has_bases(state) || !std::ranges::equal(memory[shapes], shapes_);
    if (fresh) {
      const Vector moment = Vector::Zero(gradient.size()),
                   squares = Vector::Zero(matrices_.empty() ? 0 : matrices_.back().end());
      memory = {moment, moment, shapes_, squares, squares};
    }
    const auto [beta1, beta2] = betas_of(Method::soap, rule());
    for (const Weights& matrix : matrices_) {
      const Matrix own = matrix.in(gradient), turned = own.transpose();
      for (const bool left : {true, false}) {
        auto square = matrix.side(memory[statistics], left);
        square = beta2 * square +
                 (1 - beta2) * (left ? quick_product(own, turned) : quick_product(turned, own));
      }
    }
    if (fresh || state.step % steps_per_basis == 0) renew_bases(memory);
    const Vector turned = rotated(gradient, matrices_, memory[bases], false);
    Vector &first = memory[first_moment], &second = memory[second_moment];
    first = beta1 * first + (1 - beta1) * turned;
    second = beta2 * second + (1 - beta2) * turned.cwiseAbs2();
    const double unbiased = step_size / (1 - std::pow(beta1, static_cast<double>(state.step + 1)));
    state.parameters -= unbiased * rotated(first.array() / adaptive_divisor(second, state.step + 1,
                                                                            beta2, rule().epsilon),
                                           matrices_, memory[bases], true);
  }

  void renew_bases(std::vector<Vector>& memory) const {
    const CancelScope shield({});  // the step has begun to change its state
    const Vector mean = rotated(memory[first_moment], matrices_, memory[bases], true);
    const auto renew = [&](std::size_t index) {
      const Weights& matrix = matrices_[index / 2];
      matrix.side(memory[bases], index % 2 == 0) =
          symmetric_eigenpairs(matrix.side(memory[statistics], index % 2 == 0)).vectors;
    };
    if (memory[bases].size() > 2000) {
      parallel_for(2 * matrices_.size(), renew);
    } else {
      for (std::size_t index = 0; index < 2 * matrices_.size(); ++index) renew(index);
    }
    memory[first_moment] = rotated(mean, matrices_, memory[bases], false);
  }

  Vector shapes_;
  std::vector<Weights> matrices_;
};

double basis_bytes(const Objective& objective) {
  double entries = 0;
  for (const auto& [rows, columns, weights] : objective.blocks())
    entries += weights ? std::pow(rows, 2) + std::pow(columns, 2) : 0;
  return 4 * sizeof(double) * entries;
}

// Three pairs of products, and a tenth of two decompositions, which are not vectorised.
double rotation_cost(const Objective& objective) {
  double cost = 0;
  for (const auto& [rows, columns, weights] : objective.blocks()) {
    const auto m = static_cast<double>(rows), n = static_cast<double>(columns);
    cost += weights ? 6 * m * n * (m + n) + 5 * (m * m * m + n * n * n) + 2e4 : 0;
  }
  return cost;
}

}  // namespace

namespace methods {

MethodKind soap() {
  return {.help = "Adam, turned into the eigenvectors of each layer's recent gradients.",
          .stepper = stepper_of<Soap>,
          .checks_memory = true,
          .matrix_bytes = basis_bytes,
          .matrix_cost = rotation_cost,
          .threshold = adaptive_threshold<Method::soap>,
          .preconditioner = soap_preconditioner,
          .betas = {0.95, 0.95}};
}

}  // namespace methods
}  // namespace pinnscope
