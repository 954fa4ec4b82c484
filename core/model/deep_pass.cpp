#include "core/model/deep_pass.h"

#include <algorithm>
#include <numeric>

namespace pinnscope {
namespace {

template <class T>
using Flat = Eigen::Map<Eigen::Array<T, Eigen::Dynamic, 1>>;

static_assert(static_cast<simd::Activation>(Activation::gelu) == simd::Activation::gelu);

}  // namespace

template <class T>
PackedLayout<T>::PackedLayout(const Experiment& experiment)
    : coefficient_count_(experiment.problem.infer.size()),
      activation_(static_cast<simd::Activation>(experiment.network.activation)) {
  for (const Layer& layer : layers_of(experiment)) {
    const auto inputs = static_cast<std::size_t>(layer.inputs);
    const auto units = static_cast<std::size_t>(layer.units);
    Part part{layer, inputs, units, simd::padded(inputs, lanes_), simd::padded(units, lanes_)};
    part.weights = gradient_size_;
    part.biases = part.weights + units * part.input_stride;
    gradient_size_ = part.biases + part.unit_stride;
    total_stride_ += part.unit_stride;
    parts_.push_back(part);
  }
  coefficients_ = gradient_size_;
  packed_size_ = gradient_size_ += simd::padded(coefficient_count_, lanes_);
  for (Part& part : parts_) {
    part.transposed = packed_size_;
    packed_size_ += part.inputs * part.unit_stride;
  }
}

template <class T>
std::size_t PackedLayout<T>::block_points(const TermProgram& term) const {
  // Processors with wider vectors have larger second-level caches.
  const std::size_t cache_bytes = lanes_ * sizeof(T) * (std::size_t{6} << 10U);
  const std::size_t point_bytes = 2 * total_stride_ * term.channels() * sizeof(T);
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
  if (&part == &parts_.back()) {
    const auto count = static_cast<Index>(coefficient_count_);
    Flat<T>(packed + coefficients_, count) = parameters.tail(count).template cast<T>();
  }
  if (layer.biased)
    biases.head(layer.units) = parameters.segment(layer.bias(0), layer.units).template cast<T>();
}

template <class T>
void PackedLayout<T>::unpack(const Part& part, T* gradients, std::size_t count, Vector& sum) const {
  const Layer& layer = part.layer;
  const bool last = &part == &parts_.back();
  const auto size =
      static_cast<Index>((last ? gradient_size_ : part.biases + part.unit_stride) - part.weights);
  Flat<T> total(gradients + part.weights, size);
  for (std::size_t i = 1; i < count; ++i) {
    total += Flat<T>(gradients + i * gradient_size_ + part.weights, size);
  }
  if (last) {
    const auto inferred = static_cast<Index>(coefficient_count_);
    sum.tail(inferred) = Flat<T>(gradients + coefficients_, inferred).template cast<double>();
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
simd::DualArray<T> DeepPass<T>::Array::sized(std::size_t size, bool dual) {
  return {simd::at_least(values, size), dual ? simd::at_least(tangents, size) : nullptr};
}

template <class T>
simd::LayerBlock<T> DeepPass<T>::layer_block(std::size_t layer) const {
  return {layout_->activation(), &term_->plan.rule, points_, layout_->parts()[layer].unit_stride,
          sums_[layer],          inputs_[layer + 1]};
}

// The inputs with their own derivatives, which do not depend on θ.
template <class T>
void DeepPass<T>::fill_input(const T* columns, simd::DualArray<T> input) const {
  const Part& part = layout_->parts().front();
  std::fill_n(input.value, rows() * part.input_stride, T{0});
  for (std::size_t point = 0; point < points_; ++point) {
    T* row = input.value + point * term_->channels() * part.input_stride;
    for (std::size_t i = 0; i < part.inputs; ++i) row[i] = columns[i * simd::row_length + point];
    for (const auto& [channel, index, column, constant] : term_->input_slopes) {
      row[channel * part.input_stride + index] =
          column ? columns[*column * simd::row_length + point] : static_cast<T>(constant);
    }
  }
}

// Takes `left` through a layer's matrix, with the product rule for tangents.
template <class T>
void DeepPass<T>::multiply(simd::DualArray<T> result, simd::DualArray<T> left, const Part& part,
                           Way way) const {
  const auto product = [&](T* c, const T* a, const T* packed, bool accumulate) {
    const T *matrix = packed + part.weights, *transposed = packed + part.transposed;
    if (way == Way::up) {
      layout_->multiply({c, part.unit_stride, a, part.input_stride, 1, transposed, part.unit_stride,
                         rows(), part.inputs, part.units, accumulate, matrix});
    } else {
      layout_->multiply({c, part.input_stride, a, part.unit_stride, 1, matrix, part.input_stride,
                         rows(), part.units, part.inputs, accumulate, transposed});
    }
  };
  product(result.value, left.value, weights_.value, false);
  if (result.tangent == nullptr) return;
  product(result.tangent, left.value, weights_.tangent, false);
  if (left.tangent != nullptr) product(result.tangent, left.tangent, weights_.value, true);
}

template <class T>
void DeepPass<T>::forward(const PackedLayout<T>& layout, simd::DualArray<const T> weights,
                          const TermProgram& term, const T* columns, std::size_t points,
                          simd::DualArray<T> outputs) {
  layout_ = &layout;
  weights_ = weights;
  term_ = &term;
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
  fill_input(columns, inputs_[0]);
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const Part& part = parts[i];
    multiply(sums_[i], inputs_[i], part, Way::up);
    if (i + 1 == parts.size()) break;
    layout.kernels().activate(layer_block(i), {weights.value + part.biases,
                                               dual ? weights.tangent + part.biases : nullptr});
  }
  const Part& last = parts.back();
  const std::size_t channels = term.channels();
  const auto write_rows = [&](const T* sums, const T* packed, T* to) {
    for (std::size_t unit = 0; unit < last.units; ++unit) {
      for (std::size_t channel = 0; channel < channels; ++channel, to += simd::row_length) {
        const T* from = sums + channel * last.unit_stride + unit;
        const T bias = channel == 0 ? packed[last.biases + unit] : T{0};
        for (std::size_t point = 0; point < points; ++point)
          to[point] = from[point * channels * last.unit_stride] + bias;
      }
    }
    for (std::size_t i = 0; i < term.coefficients; ++i, to += simd::row_length)
      std::fill_n(to, points, packed[layout.coefficients() + i]);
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
  simd::DualArray<T> adjoints = adjoints_[parts.size() % 2].sized(rows() * stride, dual);
  for (T* const array : {adjoints.value, adjoints.tangent}) {
    // A product may read the padding too, once the outputs are more than a vector has lanes.
    if (array != nullptr && stride > layout_->lanes()) std::fill_n(array, rows() * stride, T{0});
  }
  const std::size_t channels = term_->channels();
  for (std::size_t variable = 0; variable < term_->first_coefficient(); ++variable) {
    const auto [value, tangent] = seeds[variable];
    std::size_t at = variable % channels * stride + variable / channels;
    for (std::size_t point = 0; point < points_; ++point, at += channels * stride) {
      adjoints.value[at] = value == nullptr ? T{0} : value[point];
      if (dual) adjoints.tangent[at] = tangent == nullptr ? T{0} : tangent[point];
    }
  }
  for (std::size_t i = parts.size() - 1; i > 0; --i) {
    const Part& part = parts[i];
    visit(i, adjoints);
    const simd::DualArray<T> below = adjoints_[i % 2].sized(rows() * part.input_stride, dual);
    multiply(below, adjoints, part, Way::down);
    layout_->kernels().activate_backward(layer_block(i - 1), below);
    adjoints = below;
  }
  visit(0, adjoints);
}

// Inputs that would fill half a vector at most are taken the other way round, with units in the
// lanes.
template <class T>
void DeepPass<T>::add_outer(const Part& part, const T* adjoints, const T* inputs, T* gradient) {
  const std::size_t lanes = layout_->lanes(), rest = part.inputs % lanes;
  const std::size_t tail = 2 * rest <= lanes && part.units > lanes && rows() >= 32 ? rest : 0;
  const std::size_t head = part.inputs - tail;
  T* const to = gradient + part.weights;
  layout_->multiply({to, part.input_stride, adjoints, 1, part.unit_stride, inputs,
                     part.input_stride, part.units, rows(), head, true});
  if (tail == 0) return;
  T* const turned = simd::at_least(outer_, tail * part.unit_stride);
  layout_->multiply({turned, part.unit_stride, inputs + head, 1, part.input_stride, adjoints,
                     part.unit_stride, tail, rows(), part.units, false});
  for (std::size_t unit = 0; unit < part.units; ++unit) {
    for (std::size_t i = 0; i < tail; ++i)
      to[unit * part.input_stride + head + i] += turned[i * part.unit_stride + unit];
  }
}

template <class T>
void DeepPass<T>::backward(Seeds seeds, T* gradient) {
  for (T* to = gradient + layout_->coefficients();
       const auto [value, tangent] : seeds.last(term_->coefficients)) {
    const T* row = tangent == nullptr ? value : tangent;
    *to++ += row == nullptr ? T{0} : std::accumulate(row, row + points_, T{0});
  }
  descend(seeds, [&](std::size_t layer, simd::DualArray<T> adjoints) {
    const Part& part = layout_->parts()[layer];
    const T* wanted = adjoints.tangent == nullptr ? adjoints.value : adjoints.tangent;
    add_outer(part, wanted, inputs_[layer].value, gradient);
    if (adjoints.tangent != nullptr && layer > 0)
      add_outer(part, adjoints.value, inputs_[layer].tangent, gradient);
    const T one = 1;
    layout_->multiply({gradient + part.biases, 0, &one, 0, 0, wanted,
                       term_->channels() * part.unit_stride, 1, points_, part.unit_stride, true});
  });
}

template <class T>
void DeepPass<T>::point_gradients(Seeds seeds, double* gradients, std::size_t stride) {
  for (double* to = gradients + layout_->parts().back().layer.end();
       const auto seed : seeds.last(term_->coefficients)) {
    for (std::size_t point = 0; point < points_; ++point)
      to[point * stride] = seed.value == nullptr ? 0 : seed.value[point];
    ++to;
  }
  const std::size_t channels = term_->channels();
  descend(seeds, [&](std::size_t layer, simd::DualArray<T> adjoints) {
    const Part& part = layout_->parts()[layer];
    T* outer = simd::at_least(outer_, part.units * part.input_stride);
    for (std::size_t point = 0; point < points_; ++point) {
      const T* left = adjoints.value + point * channels * part.unit_stride;
      const T* right = inputs_[layer].value + point * channels * part.input_stride;
      layout_->multiply({outer, part.input_stride, left, 1, part.unit_stride, right,
                         part.input_stride, part.units, channels, part.input_stride, false});
      double* to = gradients + point * stride + part.layer.first;
      for (std::size_t unit = 0; unit < part.units; ++unit)
        to = std::copy_n(outer + unit * part.input_stride, part.inputs, to);
      if (part.layer.biased) std::copy_n(left, part.units, to);
    }
  });
}

template class PackedLayout<float>;
template class PackedLayout<double>;
template class DeepPass<float>;
template class DeepPass<double>;

}  // namespace pinnscope
