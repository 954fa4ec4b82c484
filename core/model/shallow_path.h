// Gradients and residuals of a network with one hidden layer of tanh, on the fused kernels.
#pragma once

#include <utility>

#include "core/model/term_blocks.h"

namespace pinnscope {

template <class T>
class ShallowTerm {
 public:
  // Nothing if the network or the term needs the general path.
  static std::optional<ShallowTerm> make(const Network& network, const TermBlocks<T>& blocks) {
    const TermProgram& term = blocks.program();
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
    // What a wide layer keeps of a whole row would fall out of the cache.
    if (shape.width > 64) shape.block_points = simd::row_length / 4;
    shape.output_bias = network.output_bias;
    for (std::size_t i = 0; i < shape.dimensions; ++i) shape.reach[i] = blocks.largest_in(i);
    shape.output_rows.fill(term.spare_row());
    const std::array wanted{&shape.value, &shape.first, &shape.second};
    for (std::size_t seed = 0; const std::size_t channel : term.seeded) {
      const std::size_t order = order_of(channels[channel]);
      if (std::exchange(*wanted[order], true)) return {};
      shape.output_rows[order] = term.variable_row(channel);
      shape.seed_rows[order] = static_cast<std::size_t>(term.seeds.outputs[seed++]);
      for (const auto& [axes, coefficient] : channels[channel]) {
        if (order == 1) shape.first_axis = static_cast<std::size_t>(axes[0]);
        if (order < 2) continue;
        const auto a = static_cast<std::size_t>(axes[0]), b = static_cast<std::size_t>(axes[1]);
        shape.form[a][b] += static_cast<T>(coefficient / 2);
        shape.form[b][a] += static_cast<T>(coefficient / 2);
      }
    }
    if (term.seeded.empty()) return {};
    result.kernels_ = simd::shallow_kernels(shape);
    return result;
  }

  [[nodiscard]] std::size_t block_points() const { return shape_.block_points; }
  [[nodiscard]] T* room_in(simd::Buffer<T>& kept) const {
    return simd::at_least(kept, shape_.width * kernels_.kept_each * block_points());
  }
  [[nodiscard]] const simd::ShallowKernels<T>& kernels() const { return kernels_; }

  void forward(const T* parameters, const Block<T>& block, T* kept) const {
    kernels_.forward(shape_, parameters, block.rows, block.size, kept);
  }

  // After the term's tape of seeds has run, for `count` of the block's points from `first` on.
  void backward(const T* parameters, const Block<T>& block, std::size_t first, std::size_t count,
                const T* kept, T* sums) const {
    kernels_.backward(shape_, parameters, block.rows + first, count,
                      kept + kernels_.kept_each * first, sums);
  }

 private:
  simd::ShallowShape<T> shape_;
  simd::ShallowKernels<T> kernels_{};
};

}  // namespace pinnscope
