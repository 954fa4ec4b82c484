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

  // A neuron keeps a vector of t if there is a value, and of s and t·s if there is a second order.
  static constexpr std::size_t kept_each = (value ? 1 : 0) + (second ? 2 : 0);
  static constexpr std::size_t t_at = 0, s_at = value ? step : 0, ts_at = s_at + step;
  static constexpr bool single = value != second;  // one output

  struct Neuron {
    V a, b, w_first, w[dimensions];
    V curvature;                    // −2·wᵀFw
    V curvature_slope[dimensions];  // half of its gradient in w
  };

  static HWY_INLINE V all(T number) { return hn::Set(Tag<T>(), number); }
  static HWY_INLINE void add_to(T* sum, V a, V b) { store(hn::MulAdd(a, b, load(sum)), sum); }

  static HWY_INLINE Neuron neuron(const ShallowShape<T>& shape, const T* parameters,
                                  std::size_t j) {
    Neuron n;
    n.a = load(parameters + (shape.width * (dimensions + 1) + j) * step);
    n.b = load(parameters + (shape.width * dimensions + j) * step);
    n.w_first = load(parameters + (j * dimensions + shape.first_axis) * step);
    PINNSCOPE_UNROLL
    for (std::size_t i = 0; i < dimensions; ++i)
      n.w[i] = load(parameters + (j * dimensions + i) * step);
    PINNSCOPE_UNROLL
    for (std::size_t i = 0; i < dimensions; ++i) {
      V& slope = n.curvature_slope[i] = all(-2 * shape.form[i][0]) * n.w[0];
      PINNSCOPE_UNROLL
      for (std::size_t k = 1; k < dimensions; ++k)
        slope = hn::MulAdd(all(-2 * shape.form[i][k]), n.w[k], slope);
      n.curvature = i == 0 ? slope * n.w[i] : hn::MulAdd(slope, n.w[i], n.curvature);
    }
    return n;
  }

  // An idle neuron stays near 0 at every point. It may be idle for only some of the members.
  enum class Idle : std::uint8_t { never, always, where_marked };
  using Marks = hn::Mask<Tag<T>>;

  template <Idle idle, std::size_t vectors>
  static HWY_INLINE void activate_at(const Neuron& n, Marks marks, const T* HWY_RESTRICT x,
                                     T* HWY_RESTRICT to) {
    V t[vectors], small[vectors];
    PINNSCOPE_UNROLL
    for (std::size_t v = 0; v < vectors; ++v) {
      t[v] = n.b;
      PINNSCOPE_UNROLL
      for (std::size_t i = 0; i < dimensions; ++i)
        t[v] = hn::MulAdd(n.w[i], load(x + i * row_length + v * step), t[v]);
      small[v] = t[v];
    }
    if constexpr (idle != Idle::never) tanh_near_zero<T>(small);
    if constexpr (idle != Idle::always) tanh_in_place<T>(t);
    PINNSCOPE_UNROLL
    for (std::size_t v = 0; v < vectors; ++v, to += kept_each * step) {
      if constexpr (idle == Idle::always) t[v] = small[v];
      if constexpr (idle == Idle::where_marked) t[v] = hn::IfThenElse(marks, small[v], t[v]);
      if constexpr (value) store(t[v], to + t_at);
      if constexpr (second) {
        const V s = hn::NegMulAdd(t[v], t[v], all(1));
        store(s, to + s_at);
        store(t[v] * s, to + ts_at);
      }
    }
  }

  template <Idle idle>
  static HWY_INLINE void activate(const Neuron& n, Marks marks, const T* x, std::size_t size,
                                  T* to) {
    std::size_t p = 0;
    for (; idle != Idle::where_marked && p + 4 * step <= size; p += 4 * step)
      activate_at<idle, 4>(n, marks, x + p, to + kept_each * p);
    for (; p < size; p += step) activate_at<idle, 1>(n, marks, x + p, to + kept_each * p);
  }

  // Adds up the neurons at `vectors` of points.
  template <std::size_t vectors>
  static HWY_INLINE void add_neurons(const ShallowShape<T>& shape, const T* parameters,
                                     const T* from, T* rows) {
    V sums[3][vectors];
    PINNSCOPE_UNROLL
    for (std::size_t v = 0; v < vectors; ++v) {
      sums[0][v] =
          shape.output_bias ? load(parameters + shape.width * (dimensions + 2) * step) : all(0);
      sums[1][v] = sums[2][v] = all(0);
    }
    for (std::size_t j = 0; j < shape.width; ++j, from += kept_each * shape.block_points) {
      const Neuron n = neuron(shape, parameters, j);
      const V slope = n.a * n.w_first, bent = n.a * n.curvature;
      PINNSCOPE_UNROLL
      for (std::size_t v = 0, at = 0; v < vectors; ++v, at += kept_each * step) {
        if constexpr (value) sums[0][v] = hn::MulAdd(n.a, load(from + t_at + at), sums[0][v]);
        if constexpr (first) sums[1][v] = hn::MulAdd(slope, load(from + s_at + at), sums[1][v]);
        if constexpr (second) sums[2][v] = hn::MulAdd(bent, load(from + ts_at + at), sums[2][v]);
      }
    }
    const std::array to = shape.output_rows;
    PINNSCOPE_UNROLL
    for (std::size_t v = 0; v < vectors; ++v, rows += step) {
      if constexpr (value) store(sums[0][v], rows + to[0] * row_length);
      if constexpr (first) store(sums[1][v], rows + to[1] * row_length);
      if constexpr (second) store(sums[2][v], rows + to[2] * row_length);
    }
  }

  static HWY_INLINE void forward_over(const ShallowShape<T>& given, const T* parameters, T* rows,
                                      std::size_t size, T* kept) {
    const ShallowShape<T> shape = given;  // a copy, which the stores cannot alias
    for (std::size_t j = 0; j < shape.width; ++j) {
      const Neuron n = neuron(shape, parameters, j);
      V largest = hn::Abs(n.b);
      PINNSCOPE_UNROLL
      for (std::size_t i = 0; i < dimensions; ++i)
        largest = hn::MulAdd(hn::Abs(n.w[i]), all(shape.reach[i]), largest);
      const Marks idle = hn::Lt(largest, splat<T>(near_zero));
      T* const to = kept + kept_each * j * shape.block_points;
      if (hn::AllTrue(Tag<T>(), idle)) {
        activate<Idle::always>(n, idle, rows, size, to);
      } else if (hn::AllFalse(Tag<T>(), idle)) {
        activate<Idle::never>(n, idle, rows, size, to);
      } else {
        activate<Idle::where_marked>(n, idle, rows, size, to);
      }
    }
    std::size_t p = 0;
    for (; single && p + 8 * step <= size; p += 8 * step)
      add_neurons<8>(given, parameters, kept + kept_each * p, rows + p);
    for (; p + 4 * step <= size; p += 4 * step)
      add_neurons<4>(given, parameters, kept + kept_each * p, rows + p);
    for (; p < size; p += step) add_neurons<1>(given, parameters, kept + kept_each * p, rows + p);
  }

  // Seeds times t, s and t·s, and the adjoint of z, alone and times each coordinate.
  struct Moments {
    V t, s, ts, z, zx[dimensions];
  };

  template <std::size_t neurons>
  static HWY_INLINE void backward_from(const ShallowShape<T>& shape, const T* parameters,
                                       const T* kept, std::size_t size,
                                       const std::array<const T*, 3>& seeds, const T* seeded_x,
                                       std::size_t first_neuron, T* HWY_RESTRICT sums) {
    const std::size_t width = shape.width;
    const V zero = all(0), one = all(1);
    Neuron ns[neurons];
    Moments on[neurons];
    PINNSCOPE_UNROLL
    for (std::size_t k = 0; k < neurons; ++k) {
      ns[k] = neuron(shape, parameters, first_neuron + k);
      on[k].t = on[k].s = on[k].ts = on[k].z = zero;
      PINNSCOPE_UNROLL
      for (std::size_t i = 0; i < dimensions; ++i) on[k].zx[i] = zero;
    }
    for (std::size_t p = 0; p < size; p += step) {
      const V of_value = value ? load_once(seeds[0] + p) : zero,
              of_second = second ? load_once(seeds[2] + p) : zero;
      V x[dimensions];
      PINNSCOPE_UNROLL
      for (std::size_t i = 0; i < dimensions; ++i) x[i] = load_once(seeded_x + i * row_length + p);
      PINNSCOPE_UNROLL
      for (std::size_t k = 0; k < neurons; ++k) {
        const T* from = kept + kept_each * ((first_neuron + k) * shape.block_points + p);
        const V t = value ? load_once(from + t_at) : zero;
        const V s = second ? load_once(from + s_at) : hn::NegMulAdd(t, t, one);
        Moments& m = on[k];
        if constexpr (value) m.t = hn::MulAdd(of_value, t, m.t);
        if constexpr (second) m.ts = hn::MulAdd(of_second, load(from + ts_at), m.ts);
        V adjoint;
        if constexpr (value && second) {
          const V curvature = ns[k].curvature;
          adjoint = s * hn::MulAdd(of_second, hn::MulSub(all(3) * curvature, s, all(2) * curvature),
                                   of_value);
          if constexpr (first) {
            m.s = hn::MulAdd(load(seeds[1] + p), s, m.s);
            adjoint = hn::NegMulAdd(load(seeds[1] + p) * load(from + ts_at), all(2) * ns[k].w_first,
                                    adjoint);
          }
          m.z = m.z + adjoint;
        } else {
          adjoint = value ? s : s * (s - splat<T>(2.0 / 3));  // a third of (t·s)′
          m.z = hn::MulAdd(adjoint, value ? of_value : of_second, m.z);
        }
        PINNSCOPE_UNROLL
        for (std::size_t i = 0; i < dimensions; ++i) m.zx[i] = hn::MulAdd(adjoint, x[i], m.zx[i]);
      }
    }
    PINNSCOPE_UNROLL
    for (std::size_t k = 0; k < neurons; ++k) {
      const std::size_t j = first_neuron + k;
      const Neuron& n = ns[k];
      const Moments& m = on[k];
      const V factor = value ? n.a : all(3) * n.a * n.curvature;
      PINNSCOPE_UNROLL
      for (std::size_t i = 0; i < dimensions; ++i) {
        T* sum = sums + (j * dimensions + i) * step;
        if constexpr (second) add_to(sum, (n.a + n.a) * n.curvature_slope[i], m.ts);
        add_to(sum, factor, m.zx[i]);
      }
      add_to(sums + (width * dimensions + j) * step, factor, m.z);
      T* sum = sums + (width * (dimensions + 1) + j) * step;
      if constexpr (value) store(load(sum) + m.t, sum);
      if constexpr (second) add_to(sum, n.curvature, m.ts);
      if constexpr (first) {
        add_to(sum, n.w_first, m.s);
        add_to(sums + (j * dimensions + shape.first_axis) * step, factor, m.s);
      }
    }
  }

  static HWY_INLINE void backward_over(const ShallowShape<T>& given, const T* parameters,
                                       const T* rows, std::size_t size, const T* kept, T* sums) {
    const ShallowShape<T> shape = given;
    // The kernel for a first derivative has all three outputs, whether they are wanted or not.
    alignas(alignment) static constexpr std::array<T, row_length> zeros{};
    const std::array seeds{
        !first || shape.value ? rows + shape.seed_rows[0] * row_length : zeros.data(),
        rows + shape.seed_rows[1] * row_length,
        !first || shape.second ? rows + shape.seed_rows[2] * row_length : zeros.data()};
    // With one output, the seeds go into the coordinates once, and not for each neuron.
    alignas(alignment) T products[dimensions * row_length];
    for (std::size_t i = 0; single && i < dimensions * row_length; i += row_length) {
      for (std::size_t p = 0; p < size; p += step)
        store(load(rows + i + p) * load(seeds[value ? 0 : 2] + p), products + i + p);
    }
    const T* seeded_x = single ? products : rows;
    std::size_t j = 0;
    for (; !first && j + 2 <= shape.width; j += 2)
      backward_from<2>(shape, parameters, kept, size, seeds, seeded_x, j, sums);
    for (; j < shape.width; ++j)
      backward_from<1>(shape, parameters, kept, size, seeds, seeded_x, j, sums);
    if (value && shape.output_bias) {
      T* sum = sums + shape.width * (dimensions + 2) * step;
      for (std::size_t p = 0; p < size; p += step) store(load(sum) + load(seeds[0] + p), sum);
    }
  }

  // The two ends of an interval get code of their own, in which the loops over points are gone.
  static constexpr bool has_ends = dimensions == 1 && !second;

  static void forward(const ShallowShape<T>& shape, const T* parameters, T* rows, std::size_t count,
                      T* kept) {
    if (has_ends && count <= step) return forward_over(shape, parameters, rows, step, kept);
    forward_over(shape, parameters, rows, padded(count, step), kept);
  }

  static void backward(const ShallowShape<T>& shape, const T* parameters, const T* rows,
                       std::size_t count, const T* kept, T* sums) {
    if (has_ends && count <= step) return backward_over(shape, parameters, rows, step, kept, sums);
    backward_over(shape, parameters, rows, padded(count, step), kept, sums);
  }
};

template <class T>
void spread(const double* own, std::size_t count, T* parameters) {
  for (std::size_t i = 0; i < count; ++i) store(splat<T>(own[i]), parameters + i * lanes<T>);
}

// Takes a vector from each of as many places as there are lanes, and leaves 0 there.
template <class T>
HWY_INLINE void take(T* sums, std::size_t stride, Vec<T> (&taken)[lanes<T>]) {
  PINNSCOPE_UNROLL
  for (std::size_t k = 0; k < lanes<T>; ++k, sums += stride) {
    taken[k] = load_once(sums);
    store(hn::Zero(Tag<T>()), sums);
  }
}

template <class T>
HWY_INLINE void store_doubles(Vec<T> values, std::size_t count, double* to) {
  if constexpr (std::is_same_v<T, double>) {
    if (count >= lanes<T>) return hn::StoreU(values, Tag<T>(), to);
  }
  alignas(alignment) T each[lanes<T>];
  store(values, each);
  PINNSCOPE_UNROLL
  for (std::size_t k = 0; k < lanes<T>; ++k) {
    if (k < count) to[k] = each[k];
  }
}

template <class T>
void collect(T* sums, double* gradient, std::size_t count) {
  for (std::size_t i = 0; i < count; i += lanes<T>) {
    Vec<T> taken[lanes<T>];
    take(sums + i * lanes<T>, lanes<T>, taken);
    store_doubles<T>(totals_of<T, lanes<T>>(taken), count - i, gradient + i);
  }
}

template <class T>
void collect_arrays(T* sums, double* gradients, std::size_t count) {
  for (std::size_t i = 0; i < count * lanes<T>; i += lanes<T>) {
    Vec<T> taken[lanes<T>];
    take(sums + i, count * lanes<T>, taken);
    store_doubles<T>(sum_of<T, lanes<T>>(taken), lanes<T>, gradients + i);
  }
}

template <class T, std::size_t dimensions, bool value, bool first, bool second>
ShallowKernels<T> table_of() {
  using Kernel = Shallow<T, dimensions, value, first, second>;
  return {Kernel::kept_each, spread<T>,  Kernel::forward,
          Kernel::backward,  collect<T>, collect_arrays<T>};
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
