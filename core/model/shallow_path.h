// Gradients and residuals of a network with one hidden layer of tanh, on the fused kernels.
#pragma once

#include "core/model/term_blocks.h"

namespace pinnscope {

template <class T>
class ShallowTerm {
 public:
  // Nothing if the network or the term needs the general path.
  static std::optional<ShallowTerm> make(const Experiment& experiment, const TermProgram& term) {
    const Network& network = experiment.network;
    const simd::Channels& channels = term.channels;
    ShallowTerm result;
    simd::ShallowShape<T>& shape = result.shape_;
    shape.dimensions = experiment.problem.domain.size();
    if (network.hidden.size() != 1 || network.activation != Activation::tanh ||
        shape.dimensions > simd::most_shallow_dimensions || channels.second.size() > 1) {
      return {};
    }
    shape.width = static_cast<std::size_t>(network.hidden[0]);
    shape.output_bias = network.output_bias;
    result.output_rows_.fill(term.spare_row());
    for (std::size_t channel = 0, seed = 0; channel < channels.count(); ++channel) {
      if (!term.used[channel]) continue;
      const std::size_t order = channel == 0 ? 0 : channel <= channels.first.size() ? 1 : 2;
      if (result.seed_rows_[order]) return {};
      result.output_rows_[order] = term.channel_row(channel);
      result.seed_rows_[order] = static_cast<std::size_t>(term.seeds.outputs[seed++]);
      if (order == 1) shape.first_axis = channels.first[channel - 1];
    }
    for (const auto& products : channels.second) {
      for (const auto [a, b, coefficient] : products) {
        shape.form[channels.first[a - 1]][channels.first[b - 1]] += static_cast<T>(coefficient / 2);
        shape.form[channels.first[b - 1]][channels.first[a - 1]] += static_cast<T>(coefficient / 2);
      }
    }
    shape.value = result.seed_rows_[0].has_value();
    shape.first = result.seed_rows_[1].has_value();
    shape.second = result.seed_rows_[2].has_value();
    result.kernels_ = simd::shallow_kernels(shape);
    return result;
  }

  [[nodiscard]] std::size_t activation_size() const { return shape_.width * simd::row_length; }
  [[nodiscard]] const simd::ShallowKernels<T>& kernels() const { return kernels_; }

  void forward(const T* parameters, const Block<T>& block, T* activations) const {
    kernels_.forward(
        shape_, {parameters, block.rows, activations, block.size},
        {block.row(output_rows_[0]), block.row(output_rows_[1]), block.row(output_rows_[2])});
  }

  // After the term's tape of seeds has run.
  void backward(const T* parameters, const Block<T>& block, T* activations, T* sums) const {
    alignas(simd::alignment) static constexpr std::array<T, simd::row_length> zeros{};
    const auto seeds = [&](std::size_t order) -> const T* {
      return seed_rows_[order] ? block.row(*seed_rows_[order]) : zeros.data();
    };
    kernels_.backward(shape_, {parameters, block.rows, activations, block.size},
                      {seeds(0), seeds(1), seeds(2)}, sums);
  }

 private:
  simd::ShallowShape<T> shape_;
  simd::ShallowKernels<T> kernels_{};
  std::array<std::size_t, 3> output_rows_{};  // by order of derivative
  std::array<std::optional<std::size_t>, 3> seed_rows_;
};

}  // namespace pinnscope
