// The operations of the formula language, and what each does to numbers.
#pragma once

#include <cmath>
#include <cstdint>

namespace pinnscope::formula {

// clang-format off
enum class Operation : std::uint8_t {
  number, input,
  add, subtract, multiply, divide, power, atan2, min, max,
  negate, sin, cos, tan, exp, log, sqrt, abs, tanh, sinh, cosh, atan, erf, step, sign,
  erfc, asin, acos,
  affine,  // only on a tape: a·factor + offset
};
// clang-format on

constexpr int operand_count(Operation operation) {
  if (operation <= Operation::input) return 0;
  return operation <= Operation::max ? 2 : 1;
}

// Every operation passes a NaN on, since the product has to see it.
template <class T>
T apply(Operation operation, T a, T b) {
  // clang-format off
  switch (operation) {
    case Operation::add:      return a + b;
    case Operation::subtract: return a - b;
    case Operation::multiply: return a * b;
    case Operation::divide:   return a / b;
    case Operation::power:    return std::pow(a, b);
    case Operation::atan2:    return std::atan2(a, b);
    case Operation::min:      return a < b || std::isnan(a) ? a : b;
    case Operation::max:      return a > b || std::isnan(a) ? a : b;
    case Operation::negate:   return -a;
    case Operation::sin:      return std::sin(a);
    case Operation::cos:      return std::cos(a);
    case Operation::tan:      return std::tan(a);
    case Operation::exp:      return std::exp(a);
    case Operation::log:      return std::log(a);
    case Operation::sqrt:     return std::sqrt(a);
    case Operation::abs:      return std::abs(a);
    case Operation::tanh:     return std::tanh(a);
    case Operation::sinh:     return std::sinh(a);
    case Operation::cosh:     return std::cosh(a);
    case Operation::atan:     return std::atan(a);
    case Operation::erf:      return std::erf(a);
    case Operation::erfc:     return std::erfc(a);
    case Operation::asin:     return std::asin(a);
    case Operation::acos:     return std::acos(a);
    case Operation::step:     return std::isnan(a) ? a : static_cast<T>(a >= 0);
    case Operation::sign:     return std::isnan(a) || a == 0 ? a : std::copysign(T{1}, a);
    default:                  return a;
  }
  // clang-format on
}

// One step of a tape, over rows of an array.
struct Instruction {
  Operation operation = Operation::number;  // `number` fills the row with `offset`
  int result = 0, a = 0, b = 0;
  double factor = 1, offset = 0;
};

}  // namespace pinnscope::formula
