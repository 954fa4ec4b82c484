// The forward and backward pass of any network over one block of points.
#pragma once

#include "core/experiment/layout.h"
#include "core/model/term_program.h"

namespace pinnscope {

// A network laid out for the kernels, with every row padded to whole vectors. Packed weights hold
// each layer's matrix and biases, the coefficients, and then each matrix transposed. A gradient is
// all but that last part.
template <class T>
class PackedLayout {
 public:
  struct Part {
    Layer layer;
    std::size_t inputs, units, input_stride, unit_stride;
    std::size_t weights, biases, transposed;  // offsets
  };

  explicit PackedLayout(const Experiment& experiment);

  [[nodiscard]] std::span<const Part> parts() const { return parts_; }
  [[nodiscard]] Index parameter_count() const {
    return parts_.back().layer.end() + static_cast<Index>(coefficient_count_);
  }
  [[nodiscard]] std::size_t coefficients() const { return coefficients_; }  // their offset
  [[nodiscard]] std::size_t gradient_size() const { return gradient_size_; }
  [[nodiscard]] std::size_t packed_size() const { return packed_size_; }
  [[nodiscard]] simd::Activation activation() const { return activation_; }
  [[nodiscard]] const simd::LayerKernels<T>& kernels() const { return kernels_; }
  void multiply(const simd::MatrixProduct<T>& product) const { multiply_(product); }
  [[nodiscard]] std::size_t lanes() const { return lanes_; }

  // So many points keep a block's activations in the cache.
  [[nodiscard]] std::size_t block_points(const TermProgram& term) const;

  // The coefficients go with the last part.
  void pack(const Part& part, const Vector& parameters, T* packed) const;
  // Adds up `count` gradients that follow each other, in order, and overwrites the first.
  void unpack(const Part& part, T* gradients, std::size_t count, Vector& sum) const;

 private:
  std::vector<Part> parts_;
  std::size_t gradient_size_ = 0, packed_size_ = 0, total_stride_ = 0;
  std::size_t coefficients_ = 0, coefficient_count_;
  simd::Activation activation_;
  simd::LayerKernels<T> kernels_ = simd::layer_kernels<T>();
  simd::Multiply<T> multiply_ = simd::multiply_kernel<T>();
  std::size_t lanes_ = simd::row_kernels<T>().lanes;
};

// One thread's scratch space. With tangents in the weights, every quantity carries its derivative.
template <class T>
class DeepPass {
 public:
  using Seeds = std::span<const simd::DualArray<const T>>;  // a row per variable; null for none

  // `columns` and `outputs` are consecutive rows; the outputs have one for each of the variables.
  void forward(const PackedLayout<T>& layout, simd::DualArray<const T> weights,
               const TermProgram& term, const T* columns, std::size_t points,
               simd::DualArray<T> outputs);

  // After forward. Adds the gradient to a packed one, or its tangent if the seeds have tangents.
  void backward(Seeds seeds, T* gradient);

  // After forward. Writes each point's own gradient in θ's order, `stride` entries after the last.
  void point_gradients(Seeds seeds, double* gradients, std::size_t stride);

 private:
  using Part = typename PackedLayout<T>::Part;

  struct Array {
    simd::Buffer<T> values, tangents;
    simd::DualArray<T> sized(std::size_t size, bool dual);
  };

  [[nodiscard]] std::size_t rows() const { return points_ * term_->channels(); }
  [[nodiscard]] simd::LayerBlock<T> layer_block(std::size_t layer) const;
  void fill_input(const T* columns, simd::DualArray<T> input) const;
  enum class Way : std::uint8_t { up, down };
  void multiply(simd::DualArray<T> result, simd::DualArray<T> left, const Part& part,
                Way way) const;
  void add_outer(const Part& part, const T* adjoints, const T* inputs, T* gradient);
  template <class Visit>
  void descend(Seeds seeds, const Visit& visit);

  const PackedLayout<T>* layout_ = nullptr;
  simd::DualArray<const T> weights_;
  const TermProgram* term_ = nullptr;
  std::size_t points_ = 0;
  std::vector<Array> storage_;
  std::vector<simd::DualArray<T>> inputs_, sums_;  // of each layer
  std::array<Array, 2> adjoints_;
  simd::Buffer<T> outer_;
};

}  // namespace pinnscope
