// What callers see of the kernels: plain arrays, and no Highway. Each family is a table of
// functions for the best instruction set that the processor has.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <new>
#include <span>
#include <vector>

#include "core/simd/operation.h"

namespace pinnscope::simd {

// Points go through the kernels in blocks. A row holds one number for each point of a block.
inline constexpr std::size_t row_length = 128;
inline constexpr std::size_t alignment = 64;

// Room for the widest vector.
template <class T>
struct alignas(alignment) Lanes : std::array<T, alignment / sizeof(T)> {};

constexpr std::size_t padded(std::size_t count, std::size_t multiple) {
  return (count + multiple - 1) / multiple * multiple;
}

template <class T>
struct AlignedAllocator {
  using value_type = T;
  AlignedAllocator() = default;
  template <class Other>
  explicit AlignedAllocator(const AlignedAllocator<Other>& /*other*/) {}
  T* allocate(std::size_t count) {
    return static_cast<T*>(::operator new(count * sizeof(T), std::align_val_t{alignment}));
  }
  void deallocate(T* memory, std::size_t /*count*/) {
    ::operator delete(memory, std::align_val_t{alignment});
  }
  bool operator==(const AlignedAllocator&) const = default;
};

template <class T>
using Buffer = std::vector<T, AlignedAllocator<T>>;

// Scratch space only grows, so that a step allocates nothing.
template <class T>
inline T* at_least(Buffer<T>& buffer, std::size_t size) {
  if (buffer.size() < size) [[unlikely]]
    buffer.resize(size);
  return buffer.data();
}

// Kernels work on whole vectors: entries up to padded(count, lanes) have to be there.
template <class T>
struct RowKernels {
  std::size_t lanes;
  // Copies `count` entries of each column to a row: the first ones, or those at `points`. The
  // padding repeats a real point, so that it is finite wherever that one is. It reads whole
  // vectors.
  void (*load)(const T* columns, std::size_t column_count, std::size_t stride,
               const std::uint32_t* points, std::size_t count, T* rows);
  void (*run_tape)(std::span<const formula::Instruction> tape, T* rows, std::size_t count);
  // Writes scale·multiplier·r, and 0 in the padding. `multipliers` may be null. It adds each lane's
  // Σr² to the vector `squares`.
  void (*weigh)(const T* residuals, const T* multipliers, T scale, T* weighed, std::size_t count,
                T* squares);
};

// ---- One hidden layer of tanh, with every derivative of u in closed form ----

inline constexpr std::size_t most_shallow_dimensions = 3;

template <class T>
struct ShallowShape {
  std::size_t dimensions = 1, width = 1;
  bool output_bias = false;
  bool value = false, first = false, second = false;  // the outputs
  std::size_t first_axis = 0;
  // The second-order output is Σ form[a][b]·∂ₐ∂ᵦu; symmetric.
  std::array<std::array<T, most_shallow_dimensions>, most_shallow_dimensions> form{};
  std::array<T, most_shallow_dimensions> reach{};  // the largest size of each coordinate
  std::size_t block_points = row_length;
  std::array<std::size_t, 3> output_rows{}, seed_rows{};  // by order of derivative
};

// `parameters` and `sums` have a vector for each parameter, so that lanes may belong to different
// members. The first of `rows` are the coordinates, and forward leaves `kept` to backward.
template <class T>
struct ShallowKernels {
  std::size_t
      kept_each;  // numbers for each neuron and point; a neuron's are in the order of the points
  // Gives every lane the same parameters.
  void (*spread)(const double* own, std::size_t count, T* parameters);
  void (*forward)(const ShallowShape<T>&, const T* parameters, T* rows, std::size_t count, T* kept);
  void (*backward)(const ShallowShape<T>&, const T* parameters, const T* rows, std::size_t count,
                   const T* kept, T* sums);  // adds to them
  // Adds up each vector of `sums`, and clears it. Their number is padded to the lanes.
  void (*collect)(T* sums, double* gradient, std::size_t count);
  // Adds up as many arrays of sums as there are lanes, in the same order, and clears them.
  void (*collect_arrays)(T* sums, double* gradients, std::size_t count);
};

// ---- Any network: a matrix has a row for each point and channel, and a column for each unit ----

enum class Activation : std::uint8_t { tanh, sigmoid, sin, silu, gelu };

// The channels that are carried through the layers, and the chain rule that takes each through an
// activation h = σ(z). Channel 0 is the value. Any other is a derivative, or a fixed sum of them:
//   h_c = σ′·z_c + Σ over its products of coefficient · σ^(order) · z_f₁ ⋯ z_f_order
// The factors of a product are earlier channels.
struct ChainRule {
  struct Product {
    std::size_t order;  // from 2 to 4
    std::array<std::size_t, 4> factors;
    double coefficient;
  };
  std::vector<std::vector<Product>> products{{}};  // by channel
  std::size_t order = 0;                           // of the highest derivative

  [[nodiscard]] std::size_t channels() const { return products.size(); }
};

// C = A·B or C += A·B. A may have any strides; the rows of B and C are aligned whole vectors.
template <class T>
struct MatrixProduct {
  T* c;
  std::size_t c_stride;
  const T* a;
  std::size_t a_row_stride, a_inner_stride;
  const T* b;
  std::size_t b_stride;
  std::size_t rows, inner, columns;
  bool accumulate;
  // With it, columns that do not fill a vector cost only their share. Its rows and those of A then
  // have one stride, and are aligned whole vectors: its own padding is 0, and A's is finite if a
  // row is longer than one vector.
  const T* b_transposed = nullptr;
};

template <class T>
using Multiply = void (*)(const MatrixProduct<T>&);

// An array with its derivative along a direction in θ, which is null unless that is wanted.
template <class T>
struct DualArray {
  T* value = nullptr;
  T* tangent = nullptr;
};

template <class T>
struct LayerBlock {
  Activation activation;
  const ChainRule* rule;
  std::size_t points, stride;
  DualArray<T> input;  // forward leaves in channel 0 what backward needs beside σ
  DualArray<T> output;
};

template <class T>
struct LayerKernels {
  void (*activate)(const LayerBlock<T>&, DualArray<const T> bias);
  // Turns the adjoints of the output into those of the input, in place.
  void (*activate_backward)(const LayerBlock<T>&, DualArray<T> adjoints);
};

template <class T>
[[nodiscard]] RowKernels<T> row_kernels();
template <class T>
[[nodiscard]] ShallowKernels<T> shallow_kernels(const ShallowShape<T>& shape);
template <class T>
[[nodiscard]] LayerKernels<T> layer_kernels();
template <class T>
[[nodiscard]] Multiply<T> multiply_kernel();

// Over arrays of any length and alignment.
struct DenseKernels {
  double (*dot)(const double* a, const double* b, std::size_t count);
  // row ← f₀·row + f₁·(the first `count` of `pair`) + f₂·(the next `count`). Returns row·vector.
  double (*update_and_dot)(double* row, std::array<double, 3> f, const double* pair,
                           const double* vector, std::size_t count);
  void (*round_to_single)(double* values, std::size_t count);
};
[[nodiscard]] DenseKernels dense_kernels();

// ---- Random numbers from consecutive blocks of Philox4x64, whose key is a seed and a member ----

inline constexpr std::size_t philox_rounds = 7;  // the fewest with which it passes BigCrush
inline constexpr std::size_t words_per_block = 8;

struct PhiloxBlocks {
  std::array<std::uint64_t, 4> counter;  // of the first block; its first entry counts them
  std::uint64_t seed;
  std::span<const std::uint64_t> members;
};

// Of one member, by Box–Muller in single precision. Each takes a word.
void normals_of(const PhiloxBlocks& blocks, std::span<double> normals);
// Scales each word to an index below `count`, and interleaves those of the members, who fill whole
// vectors.
void indices_in_lanes(const PhiloxBlocks& blocks, std::uint32_t count,
                      std::span<std::uint32_t> indices);

}  // namespace pinnscope::simd
