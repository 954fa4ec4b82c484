// The fast path for u = Σ a·tanh(w·x + b). With t = tanh and s = 1 − t², a neuron adds
//   a·t to u,   a·wᵢ·s to ∂ᵢu,   and −2a·(wᵀFw)·t·s to the second-order output with form F.
#include "core/simd/kernels.h"
#include "core/simd/targets.h"

// foreach_target.h includes this file again for each instruction set.
// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/simd/shallow_kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
#include "core/simd/tanh-inl.h"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace pinnscope::simd::HWY_NAMESPACE {
namespace {

template <class T, std::size_t dimensions, bool value, bool first, bool second>
struct Shallow {
  static constexpr std::size_t step = lanes<T>;
  using V = Vec<T>;

  struct Neuron {
    T a, w[dimensions];
    T curvature;                    // −2·wᵀFw
    T curvature_slope[dimensions];  // its gradient in w
  };

  static HWY_INLINE Neuron neuron(const ShallowShape<T>& shape, const T* parameters,
                                  std::size_t j) {
    Neuron result{};
    result.a = parameters[shape.width * (dimensions + 1) + j];
    PINNSCOPE_UNROLL
    for (std::size_t i = 0; i < dimensions; ++i) result.w[i] = parameters[j * dimensions + i];
    if constexpr (second) {
      PINNSCOPE_UNROLL
      for (std::size_t i = 0; i < dimensions; ++i) {
        T row = shape.form[i][0] * result.w[0];
        PINNSCOPE_UNROLL
        for (std::size_t k = 1; k < dimensions; ++k) row += shape.form[i][k] * result.w[k];
        result.curvature_slope[i] = -4 * row;
        result.curvature += -2 * row * result.w[i];
      }
    }
    return result;
  }

  static HWY_INLINE V all(T number) { return hn::Set(Tag<T>(), number); }
  static HWY_INLINE void add_to(T* sum, V a, V b) { store(hn::MulAdd(a, b, load(sum)), sum); }

  static HWY_INLINE V input_of(const T* parameters, std::size_t width, std::size_t j, const T* x) {
    V z = all(parameters[width * dimensions + j]);
    PINNSCOPE_UNROLL
    for (std::size_t i = 0; i < dimensions; ++i) {
      z = hn::MulAdd(all(parameters[j * dimensions + i]), load(x + i * row_length), z);
    }
    return z;
  }

  // Takes `neurons` at a time at `vectors` of points, so that the tanh of several vectors overlap,
  // and the sums hide behind their divisions.
  template <std::size_t neurons, std::size_t vectors>
  static HWY_INLINE void add_neurons(const ShallowShape<T>& shape, const T* HWY_RESTRICT parameters,
                                     std::size_t first_neuron, const T* HWY_RESTRICT x,
                                     T* HWY_RESTRICT activations, V (&sums)[3][vectors]) {
    V t[neurons * vectors];
    PINNSCOPE_UNROLL
    for (std::size_t i = 0; i < neurons * vectors; ++i) {
      t[i] = input_of(parameters, shape.width, first_neuron + i / vectors, x + i % vectors * step);
    }
    tanh_in_place<T>(t);
    PINNSCOPE_UNROLL
    for (std::size_t i = 0; i < neurons * vectors; ++i) {
      const std::size_t j = first_neuron + i / vectors, v = i % vectors;
      const Neuron n = neuron(shape, parameters, j);
      const V s = hn::NegMulAdd(t[i], t[i], all(1));
      store(t[i], activations + j * row_length + v * step);
      if constexpr (value) sums[0][v] = hn::MulAdd(all(n.a), t[i], sums[0][v]);
      if constexpr (first) {
        const T slope = n.a * parameters[j * dimensions + shape.first_axis];
        sums[1][v] = hn::MulAdd(all(slope), s, sums[1][v]);
      }
      if constexpr (second) sums[2][v] = hn::MulAdd(all(n.a * n.curvature), t[i] * s, sums[2][v]);
    }
  }

  template <std::size_t neurons, std::size_t vectors>
  static HWY_INLINE void forward_at(const ShallowShape<T>& shape, const ShallowBlock<T>& block,
                                    const std::array<T*, 3>& outputs, std::size_t p) {
    const std::size_t width = shape.width;
    const T* x = block.coordinates + p;
    V sums[3][vectors];
    PINNSCOPE_UNROLL
    for (std::size_t v = 0; v < vectors; ++v) {
      sums[0][v] = all(shape.output_bias ? block.parameters[width * (dimensions + 2)] : T{0});
      sums[1][v] = sums[2][v] = all(0);
    }
    std::size_t j = 0;
    for (; j + neurons <= width; j += neurons) {
      add_neurons<neurons>(shape, block.parameters, j, x, block.activations + p, sums);
    }
    for (; neurons > 1 && j < width; ++j) {
      add_neurons<1>(shape, block.parameters, j, x, block.activations + p, sums);
    }
    PINNSCOPE_UNROLL
    for (std::size_t v = 0; v < vectors; ++v) {
      if constexpr (value) store(sums[0][v], outputs[0] + p + v * step);
      if constexpr (first) store(sums[1][v], outputs[1] + p + v * step);
      if constexpr (second) store(sums[2][v], outputs[2] + p + v * step);
    }
  }

  static void forward(const ShallowShape<T>& shape, const ShallowBlock<T>& block,
                      std::array<T*, 3> outputs) {
    const std::size_t size = padded(block.count, step);
    std::size_t p = 0;
    for (; p + 4 * step <= size; p += 4 * step) forward_at<1, 4>(shape, block, outputs, p);
    for (; p < size; p += step) forward_at<4, 1>(shape, block, outputs, p);
  }

  static void backward(const ShallowShape<T>& shape, const ShallowBlock<T>& block,
                       std::array<const T*, 3> seeds, T* HWY_RESTRICT sums) {
    const std::size_t size = padded(block.count, step), width = shape.width;
    const T* HWY_RESTRICT x = block.coordinates;
    const V zero = all(0), one = all(1);
    for (std::size_t j = 0; j < width; ++j) {
      const Neuron n = neuron(shape, block.parameters, j);
      const V a = all(n.a), curvature = all(n.curvature), thrice = all(3 * n.curvature),
              twice = all(2 * n.curvature);
      const V w_first = all(block.parameters[j * dimensions + shape.first_axis]);
      const V w_first2 = w_first + w_first;
      const T* HWY_RESTRICT activations = block.activations + j * row_length;
      // Seeds times t, s and t·s, and the adjoint of z over a, alone and times each coordinate.
      V on_t = zero, on_s = zero, on_ts = zero, on_z = zero, on_zx[dimensions];
      PINNSCOPE_UNROLL
      for (std::size_t i = 0; i < dimensions; ++i) on_zx[i] = zero;
      for (std::size_t p = 0; p < size; p += step) {
        const V t = load(activations + p);
        const V s = hn::NegMulAdd(t, t, one);
        V adjoint;
        if constexpr (second) {
          const V seeded = load(seeds[2] + p) * s;
          on_ts = hn::MulAdd(seeded, t, on_ts);
          adjoint = seeded * hn::MulSub(thrice, s, twice);  // (t·s)′ = s·(3s − 2)
        }
        if constexpr (value) {
          const V seed = load(seeds[0] + p);
          on_t = hn::MulAdd(seed, t, on_t);
          if constexpr (second) {
            adjoint = hn::MulAdd(seed, s, adjoint);
          } else {
            adjoint = seed * s;
          }
        }
        if constexpr (first) {
          const V seeded = load(seeds[1] + p) * s;
          on_s = on_s + seeded;
          adjoint = hn::NegMulAdd(seeded * t, w_first2, adjoint);
        }
        on_z = on_z + adjoint;
        PINNSCOPE_UNROLL
        for (std::size_t i = 0; i < dimensions; ++i) {
          on_zx[i] = hn::MulAdd(adjoint, load(x + i * row_length + p), on_zx[i]);
        }
      }
      PINNSCOPE_UNROLL
      for (std::size_t i = 0; i < dimensions; ++i) {
        if constexpr (second) on_zx[i] = hn::MulAdd(all(n.curvature_slope[i]), on_ts, on_zx[i]);
        add_to(sums + (j * dimensions + i) * step, a, on_zx[i]);
      }
      add_to(sums + (width * dimensions + j) * step, a, on_z);
      if constexpr (second) on_t = hn::MulAdd(curvature, on_ts, on_t);
      if constexpr (first) {
        add_to(sums + (j * dimensions + shape.first_axis) * step, a, on_s);
        on_t = hn::MulAdd(w_first, on_s, on_t);
      }
      add_to(sums + (width * (dimensions + 1) + j) * step, one, on_t);
    }
    if (value && shape.output_bias) {
      T* sum = sums + width * (dimensions + 2) * step;
      for (std::size_t p = 0; p < size; p += step) add_to(sum, one, load(seeds[0] + p));
    }
  }
};

template <class T>
void collect(T* HWY_RESTRICT sums, double* HWY_RESTRICT gradient, std::size_t parameters) {
  const Tag<T> tag;
  for (std::size_t i = 0; i < parameters; ++i, sums += lanes<T>) {
    gradient[i] = hn::GetLane(hn::SumOfLanes(tag, load(sums)));
    store(hn::Zero(tag), sums);
  }
}

template <class T, std::size_t dimensions, bool value, bool first, bool second>
ShallowKernels<T> table_of() {
  using Kernel = Shallow<T, dimensions, value, first, second>;
  return {Kernel::forward, Kernel::backward, collect<T>};
}

template <class T, std::size_t dimensions>
ShallowKernels<T> for_outputs(const ShallowShape<T>& shape) {
  if (shape.first) return table_of<T, dimensions, true, true, true>();
  if (!shape.second) return table_of<T, dimensions, true, false, false>();
  return shape.value ? table_of<T, dimensions, true, false, true>()
                     : table_of<T, dimensions, false, false, true>();
}

template <class T>
ShallowKernels<T> for_shape(const ShallowShape<T>& shape) {
  if (shape.dimensions == 1) return for_outputs<T, 1>(shape);
  return shape.dimensions == 2 ? for_outputs<T, 2>(shape) : for_outputs<T, 3>(shape);
}

void shallow_f32(const ShallowShape<float>* shape, ShallowKernels<float>* table) {
  *table = for_shape(*shape);
}
void shallow_f64(const ShallowShape<double>* shape, ShallowKernels<double>* table) {
  *table = for_shape(*shape);
}

}  // namespace
}  // namespace pinnscope::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pinnscope::simd {

HWY_EXPORT(shallow_f32);
HWY_EXPORT(shallow_f64);

template <>
ShallowKernels<float> shallow_kernels(const ShallowShape<float>& shape) {
  ShallowKernels<float> table{};
  HWY_DYNAMIC_DISPATCH(shallow_f32)(&shape, &table);
  return table;
}

template <>
ShallowKernels<double> shallow_kernels(const ShallowShape<double>& shape) {
  ShallowKernels<double> table{};
  HWY_DYNAMIC_DISPATCH(shallow_f64)(&shape, &table);
  return table;
}

}  // namespace pinnscope::simd
#endif
