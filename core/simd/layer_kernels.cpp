// The layers of any network: matrix products, and activations with their derivative channels.
// The activations are written once, over plain vectors or dual numbers. On dual numbers the
// backward pass gives an exact Hessian product.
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

// A tile of `rows` × `vectors` of C stays in registers while A and B stream past it.
template <class T, std::size_t rows, std::size_t vectors>
HWY_INLINE void multiply_tile(const MatrixProduct<T>& product, std::size_t row,
                              std::size_t column) {
  const Tag<T> tag;
  const std::size_t a_row = product.a_row_stride, a_inner = product.a_inner_stride;
  const std::size_t b_stride = product.b_stride, c_stride = product.c_stride;
  const T* HWY_RESTRICT a = product.a + row * a_row;
  const T* HWY_RESTRICT b = product.b + column;
  T* HWY_RESTRICT c = product.c + row * c_stride + column;
  Vec<T> sums[rows * vectors];
  PINNSCOPE_UNROLL
  for (std::size_t i = 0; i < rows * vectors; ++i) sums[i] = hn::Zero(tag);
  for (std::size_t k = product.inner; k > 0; --k, a += a_inner, b += b_stride) {
    Vec<T> from_b[vectors];
    PINNSCOPE_UNROLL
    for (std::size_t v = 0; v < vectors; ++v) from_b[v] = load(b + v * lanes<T>);
    PINNSCOPE_UNROLL
    for (std::size_t r = 0; r < rows; ++r) {
      const Vec<T> from_a = hn::Set(tag, a[r * a_row]);
      PINNSCOPE_UNROLL
      for (std::size_t v = 0; v < vectors; ++v) {
        sums[r * vectors + v] = hn::MulAdd(from_a, from_b[v], sums[r * vectors + v]);
      }
    }
  }
  const bool accumulate = product.accumulate;
  PINNSCOPE_UNROLL
  for (std::size_t i = 0; i < rows * vectors; ++i) {
    T* to = c + i / vectors * c_stride + i % vectors * lanes<T>;
    store(accumulate ? sums[i] + load(to) : sums[i], to);
  }
}

template <class T, std::size_t rows, std::size_t vectors>
HWY_NOINLINE void multiply_panel(const MatrixProduct<T>& product, std::size_t row,
                                 std::size_t column) {
  for (; row + rows <= product.rows; row += rows)
    multiply_tile<T, rows, vectors>(product, row, column);
  if constexpr (rows > 1) {
    if (row < product.rows) multiply_panel<T, (rows > 4 ? 4 : 1), vectors>(product, row, column);
  }
}

// A tile's sums take three quarters of the registers, which leaves the rest for its operands.
template <class T>
void multiply(const MatrixProduct<T>& product) {
  constexpr std::size_t sums = registers * 3 / 4, widest = registers > 16 ? 4 : 3;
  std::size_t column = 0;
  for (std::size_t left = padded(product.columns, lanes<T>) / lanes<T>; left > 0;) {
    // A panel of one vector is the slowest, so do not leave one over.
    const std::size_t vectors = left == widest + 1 ? widest - 1 : std::min(left, widest);
    if constexpr (widest == 4) {
      if (vectors == 4) multiply_panel<T, sums / 4, 4>(product, 0, column);
    }
    if (vectors == 3) multiply_panel<T, sums / 3, 3>(product, 0, column);
    if (vectors == 2) multiply_panel<T, 6, 2>(product, 0, column);
    if (vectors == 1) multiply_panel<T, 8, 1>(product, 0, column);
    left -= vectors;
    column += vectors * lanes<T>;
  }
}

template <class T>
struct Plain {
  static constexpr bool dual = false;
  Vec<T> value;

  static HWY_INLINE Plain of(double number) { return {splat<T>(number)}; }
  template <class Element>
  static HWY_INLINE Plain at(Paired<Element> array, std::size_t i) {
    return {load<T>(array.value + i)};
  }
  HWY_INLINE void put(Paired<T> array, std::size_t i) const { store(value, array.value + i); }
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
  static HWY_INLINE Dual at(Paired<Element> array, std::size_t i) {
    return {load<T>(array.value + i), load<T>(array.tangent + i)};
  }
  HWY_INLINE void put(Paired<T> array, std::size_t i) const {
    store(value, array.value + i);
    store(tangent, array.tangent + i);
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

// σ″ and σ‴ from σ and σ′.
template <class Number>
HWY_INLINE Number second_derivative(Curve curve, Number value, Number slope) {
  if (curve == Curve::tanh) return value.times(-2) * slope;
  return curve == Curve::sin ? value.times(-1) : slope.plus(value.times(-2), slope);
}

template <class Number>
HWY_INLINE Number third_derivative(Curve curve, Number slope) {
  if (curve == Curve::sin) return slope.times(-1);
  return slope * Number::of(curve == Curve::tanh ? 4 : 1).plus(Number::of(-6), slope);
}

// Turns one row of z into σ(z), and writes σ′(z).
template <class T>
HWY_NOINLINE void apply_curve(Curve curve, T* HWY_RESTRICT values, T* HWY_RESTRICT slopes,
                              std::size_t size) {
  const Tag<T> tag;
  const Vec<T> half = splat<T>(0.5), one = splat<T>(1);
  if (curve == Curve::tanh) {
    tanh_array(values, size);
    for (std::size_t i = 0; i < size; i += lanes<T>) {
      store(hn::NegMulAdd(load(values + i), load(values + i), one), slopes + i);
    }
  } else if (curve == Curve::sigmoid) {
    for (std::size_t i = 0; i < size; i += lanes<T>) store(half * load(values + i), values + i);
    tanh_array(values, size);
    for (std::size_t i = 0; i < size; i += lanes<T>) {
      const Vec<T> value = hn::MulAdd(half, load(values + i), half);
      store(value, values + i);
      store(value * (one - value), slopes + i);
    }
  } else {
    for (std::size_t i = 0; i < size; i += lanes<T>) {
      const Vec<T> z = load(values + i);
      const Vec<T> carrier = z * splat<T>(0);  // NaN where z is not finite
      // Highway's sine needs its argument's multiple of π to fit an int.
      const Vec<T> angle = hn::IfThenElseZero(hn::Lt(hn::Abs(z), splat<T>(1e9)), z);
      store(hn::Sin(tag, angle) + carrier, values + i);
      store(hn::Cos(tag, angle) + carrier, slopes + i);
    }
  }
}

// h = σ(z),   hᵢ = σ′zᵢ,   h₂ = σ′z₂ + σ″·Σ c·zₐzᵦ
template <class T, class Number>
void activate_as(const LayerBlock<T>& block, Paired<const T> bias) {
  const Channels& channels = *block.channels;
  const std::size_t stride = block.stride, firsts = channels.first.size(), count = channels.count();
  const Paired<T> z = block.input, h = block.output;
  const Curve curve = block.curve;
  for (std::size_t point = 0; point < block.points; ++point) {
    const std::size_t begin = point * count * stride, end = begin + stride;
    for (std::size_t i = begin; i < end; i += lanes<T>) {
      (Number::at(z, i) + Number::at(bias, i - begin)).put(h, i);
    }
    apply_curve(curve, h.value + begin, z.value + begin, stride);
    if constexpr (Number::dual) {
      for (std::size_t i = begin; i < end; i += lanes<T>) {
        const Plain<T> slope = Plain<T>::at(z, i);
        const Vec<T> change = load(h.tangent + i);
        store(slope.value * change, h.tangent + i);
        store(second_derivative(curve, Plain<T>::at(h, i), slope).value * change, z.tangent + i);
      }
    }
    for (std::size_t offset = stride; offset < count * stride; offset += stride) {
      for (std::size_t i = begin; i < end; i += lanes<T>) {
        (Number::at(z, i) * Number::at(z, i + offset)).put(h, i + offset);
      }
    }
    std::size_t offset = firsts * stride;
    for (const std::vector<Channels::Product>& products : channels.second) {
      offset += stride;
      for (const Channels::Product product : products) {
        const std::size_t a = product.a * stride, b = product.b * stride;
        for (std::size_t i = begin; i < end; i += lanes<T>) {
          const Number bend = second_derivative(curve, Number::at(h, i), Number::at(z, i));
          Number::at(h, i + offset)
              .plus(bend.times(product.coefficient), Number::at(z, i + a) * Number::at(z, i + b))
              .put(h, i + offset);
        }
      }
    }
  }
}

template <class T, class Number>
void activate_backward_as(const LayerBlock<T>& block, Paired<T> g) {
  const Channels& channels = *block.channels;
  const std::size_t stride = block.stride, firsts = channels.first.size(), count = channels.count();
  const Paired<T> z = block.input, h = block.output;
  const Curve curve = block.curve;
  for (std::size_t point = 0; point < block.points; ++point) {
    const std::size_t begin = point * count * stride, end = begin + stride;
    for (std::size_t i = begin; i < end; i += lanes<T>) {
      const Number slope = Number::at(z, i);
      const Number bend = second_derivative(curve, Number::at(h, i), slope);
      Number through_slope = Number::of(0), through_bend = Number::of(0);
      std::size_t at = i + stride;
      for (std::size_t channel = 0; channel < firsts; ++channel, at += stride) {
        const Number adjoint = Number::at(g, at);
        through_slope = through_slope.plus(adjoint, Number::at(z, at));
        (slope * adjoint).put(g, at);
      }
      for (const std::vector<Channels::Product>& products : channels.second) {
        const Number adjoint = Number::at(g, at);
        through_slope = through_slope.plus(adjoint, Number::at(z, at));
        (slope * adjoint).put(g, at);
        for (const Channels::Product& product : products) {
          const std::size_t a = i + product.a * stride, b = i + product.b * stride;
          const Number share = adjoint.times(product.coefficient);
          const Number with_a = share * Number::at(z, a), z_b = Number::at(z, b);
          through_bend = through_bend.plus(with_a, z_b);
          if (a == b) {
            Number::at(g, a).plus(bend + bend, with_a).put(g, a);
          } else {
            Number::at(g, a).plus(bend, share * z_b).put(g, a);
            Number::at(g, b).plus(bend, with_a).put(g, b);
          }
        }
        at += stride;
      }
      (slope * Number::at(g, i))
          .plus(bend, through_slope)
          .plus(third_derivative(curve, slope), through_bend)
          .put(g, i);
    }
  }
}

template <class T>
void activate(const LayerBlock<T>& block, Paired<const T> bias) {
  (bias.tangent == nullptr ? activate_as<T, Plain<T>> : activate_as<T, Dual<T>>)(block, bias);
}

template <class T>
void activate_backward(const LayerBlock<T>& block, Paired<T> adjoints) {
  (adjoints.tangent == nullptr ? activate_backward_as<T, Plain<T>>
                               : activate_backward_as<T, Dual<T>>)(block, adjoints);
}

void layers_f32(LayerKernels<float>* table) {
  *table = {multiply<float>, activate<float>, activate_backward<float>};
}
void layers_f64(LayerKernels<double>* table) {
  *table = {multiply<double>, activate<double>, activate_backward<double>};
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
