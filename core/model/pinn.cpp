#include "core/model/pinn.h"

#include <bit>
#include <numeric>
#include <utility>

#include "core/model/deep_pass.h"
#include "core/model/domain_fault.h"
#include "core/model/pinn_parts.h"
#include "core/model/shallow_path.h"

namespace pinnscope {
namespace {

constexpr std::size_t most_shares = 32;

template <class T>
struct Scratch {
  // Of a call, which its shares read or fill on any thread.
  simd::Buffer<T> weights, tangents, gradients;
  simd::Buffer<double> shallow_gradients;
  // Of the share that this thread is working on.
  simd::Buffer<T> rows, activations, sums;
  bool sums_clear = true;
  DeepPass<T> pass;
  std::vector<simd::Paired<const T>> seeds;

  static Scratch& of_thread() {
    thread_local Scratch scratch;
    return scratch;
  }
};

template <class T>
class PinnModel final : public Pinn {
 public:
  explicit PinnModel(const Experiment& experiment)
      : parts_(prepare_pinn(experiment)), layout_(experiment) {
    const TermProgram values = value_program(parts_.test_points);
    shallow_values_ = ShallowTerm<T>::make(experiment, values);
    test_blocks_.emplace(values);
    for (TermProgram& program : parts_.programs) {
      if (auto shallow = ShallowTerm<T>::make(experiment, program)) shallow_.push_back(*shallow);
      blocks_.emplace_back(std::move(program));
    }
    if (shallow_.size() < blocks_.size()) shallow_.clear();
    for (const Warning& warning : parts_.warnings) messages_.push_back(warning.message);
    for (const auto& part : layout_.parts()) {
      channel_cost_ +=
          static_cast<double>(6 * part.units * part.input_stride + 60 * part.unit_stride);
    }
    shallow_cost_ = 80 * static_cast<double>(layout_.parts()[0].units) + 40;
  }

  [[nodiscard]] Index parameter_count() const override {
    return layout_.parts().back().layer.end();
  }
  [[nodiscard]] std::span<const Term> terms() const override { return parts_.terms; }
  [[nodiscard]] const Vector& truth() const override { return parts_.truth; }
  [[nodiscard]] bool single_precision() const override { return std::is_same_v<T, float>; }
  [[nodiscard]] std::span<const Interval> domain() const override { return parts_.formulas.domain; }
  [[nodiscard]] const Matrix& test_points() const override { return parts_.test_points; }
  [[nodiscard]] std::span<const std::string> notices() const override { return parts_.notices; }
  [[nodiscard]] std::span<const std::string> warnings() const override { return messages_; }
  [[nodiscard]] std::vector<Warning> posing_warnings() const override { return parts_.warnings; }

  [[nodiscard]] std::optional<Warning> domain_fault(const Vector& parameters) const override {
    return find_domain_fault(parts_, [&](TermProgram program) {
      return residuals_of(parameters, TermBlocks<T>(std::move(program)), nullptr);
    });
  }

  // With an output bias, doing nothing is the best constant: an offset in u is no work.
  [[nodiscard]] double loss_scale() const override {
    const double plain = Objective::loss_scale();
    if (!layout_.parts().back().layer.biased) return plain;
    const Vector bias = Vector::Unit(parameter_count(), parameter_count() - 1);
    double constant = 0, least = plain;
    for (int iteration = 0; iteration < 3; ++iteration) {
      double slope = 0, curvature = 0;
      for (std::size_t i = 0; i < blocks_.size(); ++i) {
        const Vector slopes = residual_slopes(constant * bias, i, bias);
        slope += scale_of(i, {}) * slopes.dot(residuals(constant * bias, i));
        curvature += scale_of(i, {}) * slopes.squaredNorm();
      }
      constant -= slope / curvature;
      const double there = loss(constant * bias);
      if (!(there < 0.999 * least)) break;
      // A constant that solves the problem gives no scale.
      if (there < 1e6 * std::pow(std::numeric_limits<T>::epsilon(), 2) * plain) return plain;
      least = there;
    }
    return least;
  }

  [[nodiscard]] double point_cost(std::size_t term) const override {
    return (shallow_.empty() ? deep_cost(blocks_[term]) : shallow_cost_) *
           (blocks_[term].program().paired ? 2 : 1);
  }

  [[nodiscard]] double curvature_cost(std::size_t term) const override {
    return 3 * deep_cost(blocks_[term]);
  }

  double gradient(const Vector& parameters, Batch batch, Vector& gradient) const override {
    gradient.resize(parameter_count());
    if (!shallow_.empty()) return shallow_gradient(parameters, batch, gradient);
    return accumulate(parameters, nullptr, batch, gradient, [&](const Work& work, T* sum) {
      const double loss = seed(work);
      work.scratch.pass.backward(seeds_of(work, work.term.seeds), sum);
      return loss;
    });
  }

  [[nodiscard]] Vector curvature_product(const Vector& parameters, const Vector& direction,
                                         Curvature curvature, Batch batch) const override {
    Vector product(parameter_count());
    accumulate(parameters, &direction, batch, product, [&](const Work& work, T* sum) {
      const TermProgram& term = work.term;
      const Block<T>& block = work.block;
      const auto weigh = [&](std::size_t output, std::size_t row) {
        block.fold(block.output(term.slope, output));
        kernels_.weigh(block.output(term.slope, output), nullptr, static_cast<T>(2 * work.scale),
                       block.row(row), block.size);
      };
      const bool exact = curvature == Curvature::hessian;
      run(term.slope, block);
      if (exact) weigh(0, term.adjoint_row());
      weigh(1, exact ? term.adjoint_tangent_row() : term.adjoint_row());
      const formula::Tape& tape = exact ? term.seed_tangents : term.seeds;
      run(tape, block);
      work.scratch.pass.backward(seeds_of(work, tape), sum);
      return 0.0;
    });
    return product;
  }

  [[nodiscard]] Vector pull_back(const Vector& parameters, std::size_t term,
                                 const Vector& seeds) const override {
    std::vector<Selection> batch(blocks_.size(), {.skipped = true});
    batch[term].skipped = false;
    Vector result(parameter_count());
    accumulate(parameters, nullptr, batch, result, [&](const Work& work, T* sum) {
      seed_with(work, [&](std::size_t i) { return static_cast<T>(seeds[static_cast<Index>(i)]); });
      work.scratch.pass.backward(seeds_of(work, work.term.seeds), sum);
      return 0.0;
    });
    return result;
  }

  [[nodiscard]] Matrix jacobian(const Vector& parameters, std::size_t term,
                                std::span<const std::uint32_t> points) const override {
    Matrix columns(parameter_count(), static_cast<Index>(blocks_[term].selected(points)));
    sweep(parameters, nullptr, blocks_[term], points, [&](const Work& work) {
      const Block<T>& block = work.block;
      const auto count = static_cast<Index>(block.count), first = static_cast<Index>(block.first);
      seed_with(work, [](std::size_t /*point*/) { return T{1}; });
      Matrix halves(work.term.paired ? columns.rows() : 0, 2 * count);
      work.scratch.pass.point_gradients(
          seeds_of(work, work.term.seeds),
          work.term.paired ? halves.data() : columns.col(first).data());
      if (work.term.paired)
        columns.middleCols(first, count) = halves.leftCols(count) + halves.rightCols(count);
    });
    return columns;
  }

  [[nodiscard]] Vector residual_slopes(const Vector& parameters, std::size_t term,
                                       const Vector& direction) const override {
    Vector slopes(parts_.terms[term].points);
    sweep(parameters, &direction, blocks_[term], {},
          [&](const Work& work) { copy_output(work.term.slope, work.block, slopes); });
    return slopes;
  }

  [[nodiscard]] Vector residuals(const Vector& parameters, std::size_t term) const override {
    return residuals_of(parameters, blocks_[term], shallow_.empty() ? nullptr : &shallow_[term]);
  }

  [[nodiscard]] Vector solution(const Vector& parameters) const override {
    return residuals_of(parameters, *test_blocks_, shallow_values_ ? &*shallow_values_ : nullptr);
  }

  [[nodiscard]] Vector values(const Vector& parameters, const Matrix& points) const override {
    return residuals_of(parameters, TermBlocks<T>(value_program(points)),
                        shallow_values_ ? &*shallow_values_ : nullptr);
  }

  [[nodiscard]] Vector exact_values(const Matrix& points) const override {
    const ProblemFormulas& formulas = parts_.formulas;
    return formulas.exact ? Vector(evaluate(formulas.graph, {&*formulas.exact, 1}, {points}))
                          : Vector();
  }

 private:
  // A block that has been through the network.
  struct Work {
    const TermProgram& term;
    const Block<T>& block;
    Scratch<T>& scratch;
    std::span<const double> multipliers = {};
    double scale = 1;  // the term's weight over its number of points
  };

  [[nodiscard]] double deep_cost(const TermBlocks<T>& blocks) const {
    return channel_cost_ * static_cast<double>(blocks.program().used.size());
  }

  // A share has to outweigh the cost of handing it over, and of clearing and adding its gradient.
  [[nodiscard]] std::size_t share_count(double cost) const {
    if (cost < 8e6) return 1;
    const double room = 6.4e7 / static_cast<double>(parameter_count());
    return std::bit_floor(
        static_cast<std::size_t>(std::clamp(std::min(cost / 3e7, room), 2.0, double{most_shares})));
  }

  template <class Task>
  static void for_shares(std::size_t count, const Task& task) {
    const auto indexed = [&](std::size_t index) { task(Share{index, count}); };
    if (count == 1) return indexed(0);
    parallel_for(count, std::cref(indexed));
  }

  static const Selection& selection_of(Batch batch, std::size_t term) {
    static constexpr Selection whole{};
    return batch.empty() ? whole : batch[term];
  }

  template <class CostOf>
  [[nodiscard]] std::size_t share_count(Batch batch, const CostOf& cost_of) const {
    double cost = 0;
    for (std::size_t i = 0; i < blocks_.size(); ++i) {
      const Selection& selection = selection_of(batch, i);
      if (!selection.skipped)
        cost += cost_of(blocks_[i]) * static_cast<double>(blocks_[i].selected(selection.points));
    }
    return share_count(cost);
  }

  [[nodiscard]] double scale_of(std::size_t term, const Selection& selection) const {
    return parts_.terms[term].weight /
           static_cast<double>(blocks_[term].selected(selection.points));
  }

  void run(const formula::Tape& tape, const Block<T>& block) const {
    if (!tape.instructions.empty()) kernels_.run_tape(tape.instructions, block.rows, block.size);
  }

  // Runs the tape, and copies its last output to the block's place in `result`.
  void copy_output(const formula::Tape& tape, const Block<T>& block, Vector& result) const {
    run(tape, block);
    T* values = block.output(tape, tape.outputs.size() - 1);
    block.fold(values);
    std::copy_n(values, block.count, result.data() + block.first);
  }

  // Leaves the seeds of the loss's gradient in their rows, and returns the block's loss.
  [[nodiscard]] double seed(const Work& work) const {
    const TermProgram& term = work.term;
    const Block<T>& block = work.block;
    run(term.residual, block);
    T* residuals = block.output(term.residual, 0);
    block.fold(residuals);
    T* multipliers = work.multipliers.empty() ? nullptr : block.row(term.spare_row());
    if (multipliers != nullptr) {
      std::ranges::transform(work.multipliers.subspan(block.first, block.count), multipliers,
                             [](double value) { return static_cast<T>(value); });
      if (term.paired) std::copy_n(multipliers, block.count, multipliers + block.count);
    }
    const double squares = kernels_.weigh(residuals, multipliers, static_cast<T>(2 * work.scale),
                                          block.row(term.adjoint_row()), block.size);
    run(term.seeds, block);
    return work.scale * (term.paired ? squares / 2 : squares);
  }

  // The same for Σ adjoint(i)·r_i.
  template <class Adjoint>
  void seed_with(const Work& work, const Adjoint& adjoint) const {
    const Block<T>& block = work.block;
    T* row = block.row(work.term.adjoint_row());
    std::fill_n(row, block.size, T{0});
    for (std::size_t i = 0; i < block.count; ++i) row[i] = adjoint(block.first + i);
    block.fold(row);
    run(work.term.seeds, block);
  }

  static typename DeepPass<T>::Seeds seeds_of(const Work& work, const formula::Tape& tape) {
    auto& seeds = work.scratch.seeds;
    const std::size_t used = work.term.seeds.outputs.size();
    seeds.assign(work.term.used.size(), {});
    for (std::size_t channel = 0, output = 0; channel < seeds.size(); ++channel) {
      if (!work.term.used[channel]) continue;
      seeds[channel].value = work.block.output(tape, output);
      if (tape.outputs.size() > used)
        seeds[channel].tangent = work.block.output(tape, used + output);
      ++output;
    }
    return seeds;
  }

  template <class Task>
  void for_layers(bool threaded, const Task& task) const {
    const auto parts = layout_.parts();
    const auto indexed = [&](std::size_t index) { task(parts[index]); };
    if (threaded) return parallel_for(parts.size(), std::cref(indexed));
    for (std::size_t index = 0; index < parts.size(); ++index) indexed(index);
  }

  simd::Paired<const T> pack(const Vector& parameters, const Vector* direction,
                             bool threaded) const {
    Scratch<T>& scratch = Scratch<T>::of_thread();
    T* weights = simd::at_least(scratch.weights, layout_.packed_size());
    T* tangents =
        direction == nullptr ? nullptr : simd::at_least(scratch.tangents, layout_.packed_size());
    for_layers(threaded, [&](const auto& part) {
      layout_.pack(part, parameters, weights);
      if (direction != nullptr) layout_.pack(part, *direction, tangents);
    });
    return {weights, tangents};
  }

  template <class Visit>
  void forward_blocks(simd::Paired<const T> weights, const TermBlocks<T>& blocks,
                      std::span<const std::uint32_t> points, Share share,
                      const Visit& visit) const {
    Scratch<T>& scratch = Scratch<T>::of_thread();
    const TermProgram& term = blocks.program();
    blocks.for_each(points, share, layout_.block_points(term.channels), scratch.rows,
                    [&](const Block<T>& block) {
                      scratch.pass.forward(
                          layout_, weights, term.channels, block.rows, block.size,
                          {block.row(term.channel_row(0)), block.row(term.tangent_row(0))});
                      visit(Work{term, block, scratch});
                    });
  }

  // For results with an entry per point.
  template <class Visit>
  void sweep(const Vector& parameters, const Vector* direction, const TermBlocks<T>& blocks,
             std::span<const std::uint32_t> points, const Visit& visit) const {
    const FlushDenormals flush;
    const std::size_t shares =
        share_count(deep_cost(blocks) * static_cast<double>(blocks.selected(points)));
    const auto weights = pack(parameters, direction, shares > 1);
    for_shares(shares, [&](Share share) { forward_blocks(weights, blocks, points, share, visit); });
  }

  // For results with an entry per parameter. visit(work, packed sum) returns a block's loss.
  template <class Visit>
  double accumulate(const Vector& parameters, const Vector* direction, Batch batch, Vector& result,
                    const Visit& visit) const {
    const FlushDenormals flush;
    const std::size_t shares =
        share_count(batch, [&](const auto& blocks) { return deep_cost(blocks); });
    const auto weights = pack(parameters, direction, shares > 1);
    const std::size_t size = layout_.gradient_size();
    T* sums = simd::at_least(Scratch<T>::of_thread().gradients, shares * size);
    std::array<double, most_shares> losses{};
    for_shares(shares, [&](Share share) {
      T* sum = sums + share.index * size;
      std::fill_n(sum, size, T{0});
      for (std::size_t i = 0; i < blocks_.size(); ++i) {
        const Selection& selection = selection_of(batch, i);
        if (selection.skipped) continue;
        forward_blocks(weights, blocks_[i], selection.points, share, [&](Work work) {
          work.multipliers = selection.multipliers;
          work.scale = scale_of(i, selection);
          losses[share.index] += visit(work, sum);
        });
      }
    });
    for_layers(shares > 1, [&](const auto& part) { layout_.unpack(part, sums, shares, result); });
    return std::accumulate(losses.begin(), losses.end(), 0.0);
  }

  static const T* in_precision(const Vector& parameters, Scratch<T>& scratch) {
    if constexpr (std::is_same_v<T, double>) {
      return parameters.data();
    } else {
      T* copy = simd::at_least(scratch.weights, static_cast<std::size_t>(parameters.size()));
      Eigen::Map<Eigen::VectorXf>(copy, parameters.size()) = parameters.cast<float>();
      return copy;
    }
  }

  double shallow_share(const T* parameters, Batch batch, Share share, Scratch<T>& scratch,
                       double* gradient) const {
    const auto size = static_cast<std::size_t>(parameter_count());
    T* activations = simd::at_least(scratch.activations, shallow_[0].activation_size());
    T* sums = simd::at_least(scratch.sums, size * kernels_.lanes);
    // Collecting clears them, unless a stop request cut the last call short.
    if (!std::exchange(scratch.sums_clear, false)) std::ranges::fill(scratch.sums, T{0});
    double loss = 0;
    for (std::size_t i = 0; i < blocks_.size(); ++i) {
      const Selection& selection = selection_of(batch, i);
      if (selection.skipped) continue;
      const double scale = scale_of(i, selection);
      blocks_[i].for_each(
          selection.points, share, simd::row_length, scratch.rows, [&](const Block<T>& block) {
            shallow_[i].forward(parameters, block, activations);
            loss += seed({blocks_[i].program(), block, scratch, selection.multipliers, scale});
            shallow_[i].backward(parameters, block, activations, sums);
          });
    }
    shallow_[0].kernels().collect(sums, gradient, size);
    scratch.sums_clear = true;
    return loss;
  }

  double shallow_gradient(const Vector& parameters, Batch batch, Vector& gradient) const {
    Scratch<T>& scratch = Scratch<T>::of_thread();
    const T* weights = in_precision(parameters, scratch);
    const std::size_t shares =
        share_count(batch, [&](const auto& /*blocks*/) { return shallow_cost_; });
    if (shares == 1) return shallow_share(weights, batch, {}, scratch, gradient.data());
    const auto size = static_cast<std::size_t>(gradient.size());
    double* sums = simd::at_least(scratch.shallow_gradients, shares * size);
    std::array<double, most_shares> losses{};
    for_shares(shares, [&](Share share) {
      losses[share.index] =
          shallow_share(weights, batch, share, Scratch<T>::of_thread(), sums + share.index * size);
    });
    gradient.setZero();
    for (std::size_t i = 0; i < shares; ++i)
      gradient += Eigen::Map<Vector>(sums + i * size, gradient.size());
    return std::accumulate(losses.begin(), losses.end(), 0.0);
  }

  [[nodiscard]] Vector residuals_of(const Vector& parameters, const TermBlocks<T>& blocks,
                                    const ShallowTerm<T>* shallow) const {
    const TermProgram& term = blocks.program();
    Vector result(static_cast<Index>(term.points));
    if (shallow == nullptr) {
      sweep(parameters, nullptr, blocks, {},
            [&](const Work& work) { copy_output(term.residual, work.block, result); });
      return result;
    }
    const FlushDenormals flush;
    const T* weights = in_precision(parameters, Scratch<T>::of_thread());
    for_shares(share_count(shallow_cost_ * static_cast<double>(term.points) / 2), [&](Share share) {
      Scratch<T>& scratch = Scratch<T>::of_thread();
      T* activations = simd::at_least(scratch.activations, shallow->activation_size());
      blocks.for_each({}, share, simd::row_length, scratch.rows, [&](const Block<T>& block) {
        shallow->forward(weights, block, activations);
        copy_output(term.residual, block, result);
      });
    });
    return result;
  }

  PinnParts parts_;
  std::vector<std::string> messages_;
  PackedLayout<T> layout_;
  simd::RowKernels<T> kernels_ = simd::row_kernels<T>();
  std::vector<TermBlocks<T>> blocks_;
  std::optional<TermBlocks<T>> test_blocks_;
  std::vector<ShallowTerm<T>> shallow_;  // one per term, or none
  std::optional<ShallowTerm<T>> shallow_values_;
  double channel_cost_ = 0, shallow_cost_ = 0;
};

}  // namespace

std::shared_ptr<const Pinn> make_pinn(const Experiment& experiment, Precision precision) {
  if (precision == Precision::f32) return std::make_shared<PinnModel<float>>(experiment);
  return std::make_shared<PinnModel<double>>(experiment);
}

}  // namespace pinnscope
