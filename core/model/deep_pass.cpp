#include "core/model/deep_pass.h"

#include <algorithm>

namespace pinnscope {
namespace {

template <class T>
using Flat = Eigen::Map<Eigen::Array<T, Eigen::Dynamic, 1>>;

simd::Curve curve_of(Activation activation) {
  if (activation == Activation::tanh) return simd::Curve::tanh;
  return activation == Activation::sin ? simd::Curve::sin : simd::Curve::sigmoid;
}

}  // namespace

template <class T>
PackedLayout<T>::PackedLayout(const Experiment& experiment)
    : curve_(curve_of(experiment.network.activation)) {
  const std::size_t lanes = simd::row_kernels<T>().lanes;
  for (const Layer& layer : layers_of(experiment)) {
    const auto inputs = static_cast<std::size_t>(layer.inputs);
    const auto units = static_cast<std::size_t>(layer.units);
    Part part{layer, inputs, units, simd::padded(inputs, lanes), simd::padded(units, lanes)};
    part.weights = gradient_size_;
    part.biases = part.weights + units * part.input_stride;
    gradient_size_ = part.biases + part.unit_stride;
    total_stride_ += part.unit_stride;
    parts_.push_back(part);
  }
  packed_size_ = gradient_size_;
  for (Part& part : parts_) {
    part.transposed = packed_size_;
    packed_size_ += part.inputs * part.unit_stride;
  }
}

template <class T>
std::size_t PackedLayout<T>::block_points(const simd::Channels& channels) const {
  // Processors with wider vectors have larger second-level caches.
  const std::size_t cache_bytes = simd::row_kernels<float>().lanes * (std::size_t{24} << 10U);
  const std::size_t point_bytes = 2 * total_stride_ * channels.count() * sizeof(T);
  return std::clamp<std::size_t>(cache_bytes / point_bytes / 8 * 8, 16, simd::row_length);
}

template <class T>
void PackedLayout<T>::pack(const Part& part, const Vector& parameters, T* packed) const {
  const Layer& layer = part.layer;
  using Strided = Eigen::Map<Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic>>;
  Strided weights(packed + part.weights, static_cast<Index>(part.input_stride), layer.units);
  Strided transposed(packed + part.transposed, static_cast<Index>(part.unit_stride), layer.inputs);
  Flat<T> biases(packed + part.biases, static_cast<Index>(part.unit_stride));
  weights.topRows(layer.inputs) =
      Eigen::Map<const Matrix>(&parameters[layer.first], layer.inputs, layer.units)
          .template cast<T>();
  weights.bottomRows(weights.rows() - layer.inputs).setZero();
  transposed.topRows(layer.units) = weights.topRows(layer.inputs).transpose();
  transposed.bottomRows(transposed.rows() - layer.units).setZero();
  biases.setZero();
  if (layer.biased)
    biases.head(layer.units) = parameters.segment(layer.bias(0), layer.units).template cast<T>();
}

template <class T>
void PackedLayout<T>::unpack(const Part& part, T* gradients, std::size_t count, Vector& sum) const {
  const Layer& layer = part.layer;
  const auto size = static_cast<Index>(part.biases + part.unit_stride - part.weights);
  Flat<T> total(gradients + part.weights, size);
  for (std::size_t i = 1; i < count; ++i) {
    total += Flat<T>(gradients + i * gradient_size_ + part.weights, size);
  }
  const auto stride = static_cast<Index>(part.input_stride);
  for (Index unit = 0; unit < layer.units; ++unit) {
    sum.segment(layer.weight(unit, 0), layer.inputs) =
        total.segment(unit * stride, layer.inputs).template cast<double>();
  }
  if (layer.biased) {
    sum.segment(layer.bias(0), layer.units) =
        total.segment(layer.units * stride, layer.units).template cast<double>();
  }
}

template <class T>
simd::Paired<T> DeepPass<T>::Array::sized(std::size_t size, bool dual) {
  return {simd::at_least(values, size), dual ? simd::at_least(tangents, size) : nullptr};
}

template <class T>
simd::LayerBlock<T> DeepPass<T>::layer_block(std::size_t layer) const {
  return {layout_->curve(), channels_,         points_, layout_->parts()[layer].unit_stride,
          sums_[layer],     inputs_[layer + 1]};
}

// The input's own channels: x, then unit vectors, then zeros. It does not depend on θ.
template <class T>
void DeepPass<T>::fill_input(const T* coordinates, simd::Paired<T> input) const {
  const Part& part = layout_->parts().front();
  std::fill_n(input.value, rows() * part.input_stride, T{0});
  for (std::size_t point = 0; point < points_; ++point) {
    T* row = input.value + point * channels_->count() * part.input_stride;
    for (std::size_t axis = 0; axis < part.inputs; ++axis)
      row[axis] = coordinates[axis * simd::row_length + point];
    for (const std::size_t axis : channels_->first) (row += part.input_stride)[axis] = 1;
  }
}

// result = left · the matrix at the offset `weights`, with the product rule for tangents.
template <class T>
void DeepPass<T>::multiply(simd::Paired<T> result, simd::Paired<T> left, std::size_t left_stride,
                           std::size_t inner, std::size_t weights, std::size_t stride) const {
  const auto product = [&](T* c, const T* a, const T* b, bool accumulate) {
    layout_->kernels().multiply(
        {c, stride, a, left_stride, 1, b + weights, stride, rows(), inner, stride, accumulate});
  };
  product(result.value, left.value, weights_.value, false);
  if (result.tangent == nullptr) return;
  product(result.tangent, left.value, weights_.tangent, false);
  if (left.tangent != nullptr) product(result.tangent, left.tangent, weights_.value, true);
}

template <class T>
void DeepPass<T>::forward(const PackedLayout<T>& layout, simd::Paired<const T> weights,
                          const simd::Channels& channels, const T* coordinates, std::size_t points,
                          simd::Paired<T> outputs) {
  layout_ = &layout;
  weights_ = weights;
  channels_ = &channels;
  points_ = points;
  const std::span<const Part> parts = layout.parts();
  const bool dual = weights.tangent != nullptr;
  if (storage_.size() < 2 * parts.size()) storage_.resize(2 * parts.size());
  inputs_.resize(parts.size());
  sums_.resize(parts.size());
  for (std::size_t i = 0; i < parts.size(); ++i) {
    inputs_[i] = storage_[2 * i].sized(rows() * parts[i].input_stride, dual && i > 0);
    sums_[i] = storage_[2 * i + 1].sized(rows() * parts[i].unit_stride, dual);
  }
  fill_input(coordinates, inputs_[0]);
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const Part& part = parts[i];
    multiply(sums_[i], inputs_[i], part.input_stride, part.inputs, part.transposed,
             part.unit_stride);
    if (i + 1 == parts.size()) break;
    layout.kernels().activate(layer_block(i), {weights.value + part.biases,
                                               dual ? weights.tangent + part.biases : nullptr});
  }
  const Part& last = parts.back();
  const auto write_rows = [&](const T* sums, const T* packed, T* to) {
    for (std::size_t point = 0; point < points; ++point) {
      for (std::size_t channel = 0; channel < channels.count();
           ++channel, sums += last.unit_stride) {
        to[channel * simd::row_length + point] = *sums;
      }
      to[point] += packed[last.biases];
    }
  };
  write_rows(sums_.back().value, weights.value, outputs.value);
  if (dual) write_rows(sums_.back().tangent, weights.tangent, outputs.tangent);
}

// Calls visit(layer, adjoints of its sums) from the output down.
template <class T>
template <class Visit>
void DeepPass<T>::descend(Seeds seeds, const Visit& visit) {
  const std::span<const Part> parts = layout_->parts();
  const bool dual = std::ranges::any_of(seeds, [](auto seed) { return seed.tangent != nullptr; });
  const std::size_t stride = parts.back().unit_stride;
  simd::Paired<T> adjoints = adjoints_[parts.size() % 2].sized(rows() * stride, dual);
  for (std::size_t point = 0, at = 0; point < points_; ++point) {
    for (const simd::Paired<const T> seed : seeds) {
      adjoints.value[at] = seed.value == nullptr ? T{0} : seed.value[point];
      if (dual) adjoints.tangent[at] = seed.tangent == nullptr ? T{0} : seed.tangent[point];
      at += stride;
    }
  }
  for (std::size_t i = parts.size() - 1; i > 0; --i) {
    const Part& part = parts[i];
    visit(i, adjoints);
    const simd::Paired<T> below = adjoints_[i % 2].sized(rows() * part.input_stride, dual);
    multiply(below, adjoints, part.unit_stride, part.units, part.weights, part.input_stride);
    layout_->kernels().activate_backward(layer_block(i - 1), below);
    adjoints = below;
  }
  visit(0, adjoints);
}

template <class T>
void DeepPass<T>::backward(Seeds seeds, T* gradient) {
  descend(seeds, [&](std::size_t layer, simd::Paired<T> adjoints) {
    const Part& part = layout_->parts()[layer];
    const auto multiply_add = layout_->kernels().multiply;
    const auto add_outer = [&](const T* left, const T* right) {
      multiply_add({gradient + part.weights, part.input_stride, left, 1, part.unit_stride, right,
                    part.input_stride, part.units, rows(), part.input_stride, true});
    };
    const T* wanted = adjoints.tangent == nullptr ? adjoints.value : adjoints.tangent;
    add_outer(wanted, inputs_[layer].value);
    if (adjoints.tangent != nullptr && layer > 0) add_outer(adjoints.value, inputs_[layer].tangent);
    const T one = 1;
    multiply_add({gradient + part.biases, 0, &one, 0, 0, wanted,
                  channels_->count() * part.unit_stride, 1, points_, part.unit_stride, true});
  });
}

template <class T>
void DeepPass<T>::point_gradients(Seeds seeds, double* gradients) {
  const auto size = static_cast<std::size_t>(layout_->parts().back().layer.end());
  const std::size_t count = channels_->count();
  descend(seeds, [&](std::size_t layer, simd::Paired<T> adjoints) {
    const Part& part = layout_->parts()[layer];
    for (std::size_t point = 0; point < points_; ++point) {
      const T* left = adjoints.value + point * count * part.unit_stride;
      const T* right = inputs_[layer].value + point * count * part.input_stride;
      double* to = gradients + point * size + part.layer.first;
      for (std::size_t input = 0; input < part.inputs; ++input) {
        for (std::size_t unit = 0; unit < part.units; ++unit) {
          T sum = left[unit] * right[input];
          for (std::size_t c = 1; c < count; ++c) {
            sum += left[c * part.unit_stride + unit] * right[c * part.input_stride + input];
          }
          to[unit * part.inputs + input] = sum;
        }
      }
      if (part.layer.biased) std::copy_n(left, part.units, to + part.units * part.inputs);
    }
  });
}

template class PackedLayout<float>;
template class PackedLayout<double>;
template class DeepPass<float>;
template class DeepPass<double>;

}  // namespace pinnscope
