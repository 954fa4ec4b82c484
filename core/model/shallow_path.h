// Gradients and residuals of a network with one hidden layer of tanh, on the fused kernels.
#pragma once

#include "core/model/term_blocks.h"

namespace pinnscope {

template <class T>
class ShallowTerm {
 public:
  // Nothing if the network or the term needs the general path.
  static std::optional<ShallowTerm> make(const Network& network, const TermProgram& term) {
    const auto& channels = term.plan.channels;
    ShallowTerm result;
    simd::ShallowShape<T>& shape = result.shape_;
    shape.dimensions = term.inputs;
    const auto order_of = [](const DerivativePlan::Channel& sum) { return sum[0].first.size(); };
    if (network.hidden.size() != 1 || network.activation != Activation::tanh ||
        shape.dimensions > simd::most_shallow_dimensions || term.variables() > channels.size() ||
        term.plan.rule.order > 2 || std::ranges::count(channels, 2U, order_of) > 1 ||
        !network.features.empty() || network.fourier.count > 0) {
      return {};
    }
    shape.width = static_cast<std::size_t>(network.hidden[0]);
    shape.output_bias = network.output_bias;
    result.output_rows_.fill(term.spare_row());
    for (std::size_t seed = 0; const std::size_t channel : term.seeded) {
      const std::size_t order = order_of(channels[channel]);
      if (result.seed_rows_[order]) return {};
      result.output_rows_[order] = term.variable_row(channel);
      result.seed_rows_[order] = static_cast<std::size_t>(term.seeds.outputs[seed++]);
      for (const auto& [axes, coefficient] : channels[channel]) {
        if (order == 1) shape.first_axis = static_cast<std::size_t>(axes[0]);
        if (order < 2) continue;
        const auto a = static_cast<std::size_t>(axes[0]), b = static_cast<std::size_t>(axes[1]);
        shape.form[a][b] += static_cast<T>(coefficient / 2);
        shape.form[b][a] += static_cast<T>(coefficient / 2);
      }
    }
    if (term.seeded.empty()) return {};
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
