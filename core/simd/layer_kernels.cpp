// The activations of any network, with their derivative channels. They are written once, over
// plain vectors or dual numbers. On dual numbers the backward pass gives an exact Hessian product.
#include <algorithm>

#include "core/simd/kernels.h"
#include "core/simd/targets.h"

// foreach_target.h includes this file again for each instruction set.
// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/simd/layer_kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
#include <hwy/contrib/math/math-inl.h>
#include "core/simd/tanh-inl.h"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace pinnscope::simd::HWY_NAMESPACE {
namespace {

template <class T>
struct Plain {
  static constexpr bool dual = false;
  Vec<T> value;

  static HWY_INLINE Plain of(double number) { return {splat<T>(number)}; }
  template <class Element>
  static HWY_INLINE Plain at(DualArray<Element> array, std::size_t i) {
    return {load<T>(array.value + i)};
  }
  HWY_INLINE void put(DualArray<T> array, std::size_t i) const { store(value, array.value + i); }
  // f(z), given its value and its slope.
  static HWY_INLINE Plain chained(Vec<T> value, Vec<T> /*slope*/, Plain /*z*/) { return {value}; }
  HWY_INLINE Plain operator+(Plain other) const { return {value + other.value}; }
  HWY_INLINE Plain operator*(Plain other) const { return {value * other.value}; }
  [[nodiscard]] HWY_INLINE Plain times(double number) const { return {value * splat<T>(number)}; }
  [[nodiscard]] HWY_INLINE Plain plus(Plain a, Plain b) const {
    return {hn::MulAdd(a.value, b.value, value)};
  }
};

template <class T>
struct Dual {
  static constexpr bool dual = true;
  Vec<T> value, tangent;

  static HWY_INLINE Dual of(double number) { return {splat<T>(number), splat<T>(0)}; }
  template <class Element>
  static HWY_INLINE Dual at(DualArray<Element> array, std::size_t i) {
    return {load<T>(array.value + i), load<T>(array.tangent + i)};
  }
  HWY_INLINE void put(DualArray<T> array, std::size_t i) const {
    store(value, array.value + i);
    store(tangent, array.tangent + i);
  }
  static HWY_INLINE Dual chained(Vec<T> value, Vec<T> slope, Dual z) {
    return {value, slope * z.tangent};
  }
  HWY_INLINE Dual operator+(Dual other) const {
    return {value + other.value, tangent + other.tangent};
  }
  HWY_INLINE Dual operator*(Dual other) const {
    return {value * other.value, hn::MulAdd(value, other.tangent, tangent * other.value)};
  }
  [[nodiscard]] HWY_INLINE Dual times(double number) const {
    return {value * splat<T>(number), tangent * splat<T>(number)};
  }
  [[nodiscard]] HWY_INLINE Dual plus(Dual a, Dual b) const {
    return {hn::MulAdd(a.value, b.value, value),
            hn::MulAdd(a.value, b.tangent, hn::MulAdd(a.tangent, b.value, tangent))};
  }
};

// SiLU and GELU are z times a gate. Their derivatives need z, where the others' need σ′.
HWY_INLINE bool is_gated(Activation activation) { return activation >= Activation::silu; }

// σ and its derivatives, by order. Backward needs one order more than the channels have.
template <class Number, std::size_t order>
using Derivatives = std::array<Number, order + 2>;

// Continues the derivatives of tanh, the sigmoid or the sine from the first two.
template <class Number, std::size_t size>
HWY_INLINE void continue_derivatives(Activation activation, std::array<Number, size>& d) {
  if (activation == Activation::sin) {
    for (std::size_t k = 2; k < size; ++k) d[k] = d[k - 2].times(-1);
    return;
  }
  const bool tanh = activation == Activation::tanh;
  const Number constant = Number::of(tanh ? 4 : 1);
  d[2] = tanh ? d[0].times(-2) * d[1] : d[1].plus(d[0].times(-2), d[1]);
  d[3] = d[1] * constant.plus(Number::of(-6), d[1]);
  if constexpr (size > 4) {
    const Number factor = constant.plus(Number::of(-12), d[1]);
    d[4] = factor * d[2];
    d[5] = (factor * d[3]).plus(d[2].times(-12), d[2]);
  }
}

// σ = z·G gives σ^(k) = z·G^(k) + k·G^(k−1).
template <class T, class Number, std::size_t size>
HWY_INLINE void gated_derivatives(Activation activation, Number z, Vec<T> gate,
                                  std::array<Number, size>& d) {
  std::array<Number, size> g;
  if (activation == Activation::silu) {
    g[0] = Number::chained(gate, gate * (splat<T>(1) - gate), z);
    g[1] = g[0].plus(g[0].times(-1), g[0]);
    continue_derivatives(Activation::sigmoid, g);
  } else {
    const Vec<T> exponent = hn::Max(splat<T>(-0.5) * z.value * z.value, splat<T>(-80));
    const Vec<T> bell =
        splat<T>(std::numbers::inv_sqrtpi / std::numbers::sqrt2) * hn::Exp(Tag<T>(), exponent);
    g[0] = Number::chained(gate, bell, z);
    g[1] = Number::chained(bell, hn::Neg(z.value) * bell, z);
    for (std::size_t k = 2; k < size; ++k)
      g[k] = (z.times(-1) * g[k - 1]).plus(Number::of(2 - static_cast<double>(k)), g[k - 2]);
  }
  for (std::size_t k = 1; k < size; ++k)
    d[k] = (z * g[k]).plus(Number::of(static_cast<double>(k)), g[k - 1]);
}

// From σ, and from what forward has left beside it.
template <class T, class Number, std::size_t order>
HWY_INLINE Derivatives<Number, order> derivatives(Activation activation, Number value,
                                                  Number kept) {
  Derivatives<Number, order> d;  // clearing it first would cost as much as filling it
  d[0] = value;
  d[1] = kept;
  if (order > 2 && is_gated(activation)) {
    const auto away_from_zero = hn::Gt(hn::Abs(kept.value), splat<T>(1e-18));
    gated_derivatives<T>(activation, kept,
                         hn::IfThenElse(away_from_zero, value.value / kept.value, splat<T>(0.5)),
                         d);
  } else {
    continue_derivatives(activation, d);
  }
  return d;
}

// Turns one row of z into σ(z), and writes beside it σ′(z), or z for a gated activation. Not tanh.
template <class T>
HWY_NOINLINE void apply_activation(Activation activation, T* HWY_RESTRICT values,
                                   T* HWY_RESTRICT kept, std::size_t size) {
  const Tag<T> tag;
  const Vec<T> half = splat<T>(0.5), one = splat<T>(1);
  if (is_gated(activation)) std::copy_n(values, size, kept);
  if (activation == Activation::sin) {
    for (std::size_t i = 0; i < size; i += lanes<T>) {
      const Vec<T> z = load(values + i);
      const Vec<T> carrier = z * splat<T>(0);  // NaN where z is not finite
      // Highway's sine needs its argument's multiple of π to fit an int.
      const Vec<T> angle = hn::IfThenElseZero(hn::Lt(hn::Abs(z), splat<T>(1e9)), z);
      store(hn::Sin(tag, angle) + carrier, values + i);
      store(hn::Cos(tag, angle) + carrier, kept + i);
    }
  } else if (activation == Activation::gelu) {
    // Highway has no error function.
    for (std::size_t i = 0; i < size; ++i)
      values[i] *= std::erfc(-values[i] / std::numbers::sqrt2_v<T>) / 2;
  } else {
    for (std::size_t i = 0; i < size; i += lanes<T>) store(half * load(values + i), values + i);
    tanh_array(values, size);
    for (std::size_t i = 0; i < size; i += lanes<T>) {
      const Vec<T> sigmoid = hn::MulAdd(half, load(values + i), half);
      store(activation == Activation::silu ? sigmoid * load(kept + i) : sigmoid, values + i);
      if (activation == Activation::sigmoid) store(sigmoid * (one - sigmoid), kept + i);
    }
  }
}

// The chain rule is a table, and a narrow layer is only two or three vectors. Taking four points
// at once pays for reading the table, and lets their chains of dependencies overlap.
// Dual numbers take twice the registers, and gain nothing by it.
template <class Number>
constexpr std::size_t group_size = Number::dual ? 1 : 4;

#undef PINNSCOPE_INLINE_LAMBDA
#define PINNSCOPE_INLINE_LAMBDA HWY_ATTR __attribute__((always_inline))

template <class Number>
struct Several {
  std::array<Number, group_size<Number>> parts;

  template <class Each>
  static HWY_INLINE Several from(const Each& each) {
    if constexpr (Number::dual) {
      return {{each(0)}};
    } else {
      return {{each(0), each(1), each(2), each(3)}};
    }
  }
  static HWY_INLINE Several of(double number) {
    return from([&](std::size_t /*n*/) PINNSCOPE_INLINE_LAMBDA { return Number::of(number); });
  }
  HWY_INLINE Several operator+(const Several& other) const {
    return from([&](std::size_t n) PINNSCOPE_INLINE_LAMBDA { return parts[n] + other.parts[n]; });
  }
  HWY_INLINE Several operator*(const Several& other) const {
    return from([&](std::size_t n) PINNSCOPE_INLINE_LAMBDA { return parts[n] * other.parts[n]; });
  }
  [[nodiscard]] HWY_INLINE Several times(double number) const {
    return from([&](std::size_t n) PINNSCOPE_INLINE_LAMBDA { return parts[n].times(number); });
  }
  [[nodiscard]] HWY_INLINE Several plus(const Several& a, const Several& b) const {
    return from([&](std::size_t n)
                    PINNSCOPE_INLINE_LAMBDA { return parts[n].plus(a.parts[n], b.parts[n]); });
  }
};

// Where a group's points begin. The last group repeats a point, which is then written twice alike.
template <class T, class Number>
struct Group {
  std::array<std::size_t, group_size<Number>> starts{};
  std::size_t distinct;

  HWY_INLINE Group(const LayerBlock<T>& block, std::size_t first)
      : distinct(std::min(group_size<Number>, block.points - first)) {
    PINNSCOPE_UNROLL
    for (std::size_t n = 0; n < group_size<Number>; ++n)
      starts[n] = (first + std::min(n, distinct - 1)) * block.rule->channels() * block.stride;
  }

  [[nodiscard]] HWY_INLINE Several<Number> at(DualArray<T> array, std::size_t i) const {
    return Several<Number>::from(
        [&](std::size_t n) PINNSCOPE_INLINE_LAMBDA { return Number::at(array, starts[n] + i); });
  }
  HWY_INLINE void put(const Several<Number>& values, DualArray<T> array, std::size_t i) const {
    PINNSCOPE_UNROLL
    for (std::size_t n = 0; n < group_size<Number>; ++n) values.parts[n].put(array, starts[n] + i);
  }

  template <std::size_t order>
  [[nodiscard]] HWY_INLINE Derivatives<Several<Number>, order> slopes(const LayerBlock<T>& block,
                                                                      std::size_t i) const {
    Derivatives<Several<Number>, order> all;
    PINNSCOPE_UNROLL
    for (std::size_t n = 0; n < group_size<Number>; ++n) {
      const auto d =
          derivatives<T, Number, order>(block.activation, Number::at(block.output, starts[n] + i),
                                        Number::at(block.input, starts[n] + i));
      PINNSCOPE_UNROLL
      for (std::size_t k = 1; k < order + 2; ++k) all[k].parts[n] = d[k];
    }
    return all;
  }
};

// Channel 0 of the output becomes σ(z + bias), and that of the input what apply_activation keeps.
template <class T>
HWY_NOINLINE void activate_values(const LayerBlock<T>& block, std::size_t first, const T* bias) {
  const Group<T, Plain<T>> group(block, first);
  T *const z = block.input.value, *const h = block.output.value;
  const std::size_t stride = block.stride;
  if (block.activation != Activation::tanh) {
    for (const std::size_t start : std::span(group.starts).first(group.distinct)) {
      for (std::size_t i = 0; i < stride; i += lanes<T>)
        store(load(z + start + i) + load(bias + i), h + start + i);
      apply_activation(block.activation, h + start, z + start, stride);
    }
    return;
  }
  for (std::size_t i = 0; i < stride; i += lanes<T>) {
    Vec<T> t[group_size<Plain<T>>];
    PINNSCOPE_UNROLL
    for (std::size_t n = 0; n < group_size<Plain<T>>; ++n)
      t[n] = load(z + group.starts[n] + i) + load(bias + i);
    tanh_in_place<T>(t);
    PINNSCOPE_UNROLL
    for (std::size_t n = 0; n < group_size<Plain<T>>; ++n) {
      store(t[n], h + group.starts[n] + i);
      store(hn::NegMulAdd(t[n], t[n], splat<T>(1)), z + group.starts[n] + i);
    }
  }
}

// `order` is 2 for the common case of second derivatives without a gate, and else 4.
template <class T, class Number, std::size_t order>
void activate_as(const LayerBlock<T>& given, DualArray<const T> bias) {
  const LayerBlock<T> block = given;  // a copy, which the stores below cannot alias
  const std::span<const std::vector<ChainRule::Product>> rule = block.rule->products;
  const std::size_t stride = block.stride;
  const DualArray<T> z = block.input, h = block.output;
  for (std::size_t point = 0; point < block.points; point += group_size<Number>) {
    if (point % group_size<Plain<T>> == 0) activate_values(given, point, bias.value);
    if (!Number::dual && rule.size() == 1) continue;
    const Group<T, Number> group(block, point);
    for (std::size_t i = 0; i < stride; i += lanes<T>) {
      for (std::size_t n = 0; Number::dual && n < group.distinct; ++n) {
        const std::size_t at = group.starts[n] + i;
        const auto d = derivatives<T, Plain<T>, order>(block.activation, Plain<T>::at(h, at),
                                                       Plain<T>::at(z, at));
        const Vec<T> change = load(z.tangent + at) + load(bias.tangent + i);
        store(d[1].value * change, h.tangent + at);
        store(is_gated(block.activation) ? change : d[2].value * change, z.tangent + at);
      }
      const auto d = group.template slopes<order>(block, i);
      for (std::size_t channel = 1, at = i + stride; channel < rule.size();
           ++channel, at += stride) {
        auto sum = d[1] * group.at(z, at);
        for (const auto& [count, factors, coefficient] : rule[channel]) {
          auto product =
              group.at(z, i + factors[0] * stride) * group.at(z, i + factors[1] * stride);
          for (std::size_t k = 2; order > 2 && k < count; ++k)
            product = product * group.at(z, i + factors[k] * stride);
          sum = sum.plus(d[order > 2 ? count : 2].times(coefficient), product);
        }
        group.put(sum, h, at);
      }
    }
  }
}

// A channel's adjoint is read before any later channel adds to it, so this works in place.
template <class T, class Number, std::size_t order>
void activate_backward_as(const LayerBlock<T>& given, DualArray<T> g) {
  using Numbers = Several<Number>;
  const LayerBlock<T> block = given;
  const std::span<const std::vector<ChainRule::Product>> rule = block.rule->products;
  const std::size_t stride = block.stride;
  const DualArray<T> z = block.input;
  for (std::size_t point = 0; point < block.points; point += group_size<Number>) {
    const Group<T, Number> group(block, point);
    for (std::size_t i = 0; i < stride; i += lanes<T>) {
      const auto d = group.template slopes<order>(block, i);
      Numbers through_first = Numbers::of(0), through_second = through_first,
              through_rest = d[1] * group.at(g, i);
      for (std::size_t channel = 1, at = i + stride; channel < rule.size();
           ++channel, at += stride) {
        const Numbers adjoint = group.at(g, at);
        through_first = through_first.plus(adjoint, group.at(z, at));
        group.put(d[1] * adjoint, g, at);
        for (const auto& [count, factors, coefficient] : rule[channel]) {
          Numbers share = adjoint.times(coefficient);
          if (order > 2 && count > 2) {
            // Each factor gets the product of those before it and of those after it.
            std::array<Numbers, order> before;
            for (std::size_t k = 0; k < count; ++k) {
              before[k] = share;
              share = share * group.at(z, i + factors[k] * stride);
            }
            through_rest = through_rest.plus(d[std::min(count + 1, order + 1)], share);
            Numbers after = d[std::min(count, order)];
            for (std::size_t k = count; k-- > 0;) {
              const std::size_t factor = i + factors[k] * stride;
              group.put(group.at(g, factor).plus(before[k], after), g, factor);
              after = after * group.at(z, factor);
            }
            continue;
          }
          const std::size_t a = i + factors[0] * stride, b = i + factors[1] * stride;
          const Numbers with_a = share * group.at(z, a), z_b = group.at(z, b);
          through_second = through_second.plus(with_a, z_b);
          if (a == b) {
            group.put(group.at(g, a).plus(d[2] + d[2], with_a), g, a);
          } else {
            group.put(group.at(g, a).plus(d[2], share * z_b), g, a);
            group.put(group.at(g, b).plus(d[2], with_a), g, b);
          }
        }
      }
      group.put(through_rest.plus(d[2], through_first).plus(d[3], through_second), g, i);
    }
  }
}

template <class T>
bool is_common(const LayerBlock<T>& block) {
  return block.rule->order <= 2 && !is_gated(block.activation);
}

template <class T>
void activate(const LayerBlock<T>& block, DualArray<const T> bias) {
  if (bias.tangent == nullptr)
    return (is_common(block) ? activate_as<T, Plain<T>, 2> : activate_as<T, Plain<T>, 4>)(block,
                                                                                          bias);
  (is_common(block) ? activate_as<T, Dual<T>, 2> : activate_as<T, Dual<T>, 4>)(block, bias);
}

template <class T>
void activate_backward(const LayerBlock<T>& block, DualArray<T> adjoints) {
  if (adjoints.tangent == nullptr)
    return (is_common(block) ? activate_backward_as<T, Plain<T>, 2>
                             : activate_backward_as<T, Plain<T>, 4>)(block, adjoints);
  (is_common(block) ? activate_backward_as<T, Dual<T>, 2>
                    : activate_backward_as<T, Dual<T>, 4>)(block, adjoints);
}

void layers_f32(LayerKernels<float>* table) {
  *table = {activate<float>, activate_backward<float>};
}
void layers_f64(LayerKernels<double>* table) {
  *table = {activate<double>, activate_backward<double>};
}

}  // namespace
}  // namespace pinnscope::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pinnscope::simd {

HWY_EXPORT(layers_f32);
HWY_EXPORT(layers_f64);

template <>
LayerKernels<float> layer_kernels() {
  LayerKernels<float> table{};
  HWY_DYNAMIC_DISPATCH(layers_f32)(&table);
  return table;
}

template <>
LayerKernels<double> layer_kernels() {
  LayerKernels<double> table{};
  HWY_DYNAMIC_DISPATCH(layers_f64)(&table);
  return table;
}

}  // namespace pinnscope::simd
#endif
