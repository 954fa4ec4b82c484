// The forward and backward pass of any network over one block of points.
#pragma once

#include "core/model/layers.h"
#include "core/simd/kernels.h"

namespace pinnscope {

// A network laid out for the kernels, with every row padded to whole vectors. Packed weights hold
// each layer's matrix and biases, and then each matrix transposed. A gradient is the first part.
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
  [[nodiscard]] std::size_t gradient_size() const { return gradient_size_; }
  [[nodiscard]] std::size_t packed_size() const { return packed_size_; }
  [[nodiscard]] simd::Curve curve() const { return curve_; }
  [[nodiscard]] const simd::LayerKernels<T>& kernels() const { return kernels_; }

  // So many points keep a block's activations in the cache.
  [[nodiscard]] std::size_t block_points(const simd::Channels& channels) const;

  void pack(const Part& part, const Vector& parameters, T* packed) const;
  // Adds up `count` gradients that follow each other, in order, and overwrites the first.
  void unpack(const Part& part, T* gradients, std::size_t count, Vector& sum) const;

 private:
  std::vector<Part> parts_;
  std::size_t gradient_size_ = 0, packed_size_ = 0, total_stride_ = 0;
  simd::Curve curve_;
  simd::LayerKernels<T> kernels_ = simd::layer_kernels<T>();
};

// One thread's scratch space. With tangents in the weights, every quantity carries its derivative.
template <class T>
class DeepPass {
 public:
  using Seeds = std::span<const simd::Paired<const T>>;  // a row per channel; null for none

  // `coordinates` and `outputs` are consecutive rows; the outputs have one per channel.
  void forward(const PackedLayout<T>& layout, simd::Paired<const T> weights,
               const simd::Channels& channels, const T* coordinates, std::size_t points,
               simd::Paired<T> outputs);

  // After forward. Adds the gradient to a packed one, or its tangent if the seeds have tangents.
  void backward(Seeds seeds, T* gradient);

  // After forward. Writes each point's own gradient, one after another in θ's order.
  void point_gradients(Seeds seeds, double* gradients);

 private:
  using Part = typename PackedLayout<T>::Part;

  struct Array {
    simd::Buffer<T> values, tangents;
    simd::Paired<T> sized(std::size_t size, bool dual);
  };

  [[nodiscard]] std::size_t rows() const { return points_ * channels_->count(); }
  [[nodiscard]] simd::LayerBlock<T> layer_block(std::size_t layer) const;
  void fill_input(const T* coordinates, simd::Paired<T> input) const;
  void multiply(simd::Paired<T> result, simd::Paired<T> left, std::size_t left_stride,
                std::size_t inner, std::size_t weights, std::size_t stride) const;
  template <class Visit>
  void descend(Seeds seeds, const Visit& visit);

  const PackedLayout<T>* layout_ = nullptr;
  simd::Paired<const T> weights_;
  const simd::Channels* channels_ = nullptr;
  std::size_t points_ = 0;
  std::vector<Array> storage_;
  std::vector<simd::Paired<T>> inputs_, sums_;  // of each layer
  std::array<Array, 2> adjoints_;
};

}  // namespace pinnscope
