#include "core/model/fields.h"

#include <bit>
#include <numeric>
#include <utility>

#include "core/model/deep_pass.h"
#include "core/model/shallow_lanes.h"

namespace pinnscope {
namespace {

constexpr std::size_t most_shares = 32;

template <class T>
struct Scratch {
  // Of a call, which its shares read or fill on any thread.
  simd::Buffer<T> weights, tangents, gradients;
  simd::Buffer<double> shallow_gradients;
  // Of the share that this thread is working on.
  simd::Buffer<T> rows, kept, sums;
  bool sums_clear = true;
  DeepPass<T> pass;
  std::vector<simd::DualArray<const T>> seeds;

  static Scratch& of_thread() {
    thread_local Scratch scratch;
    return scratch;
  }
};

template <class T>
class PinnModel final : public Fields {
 public:
  // A term's code, bound to its points.
  struct Bound {
    PointSet points;
    TermBlocks<T> blocks;

    Bound(const std::shared_ptr<const TermProgram>& program, PointSet set)
        : points(std::move(set)), blocks(program, points) {}
  };

  // `bound` has each term's, and last the solution's at the test points.
  PinnModel(std::shared_ptr<const PinnParts> parts, std::vector<std::shared_ptr<const Bound>> bound)
      : parts_(std::move(parts)), layout_(parts_->experiment), bound_(std::move(bound)) {
    for (const TermFormulas& term : parts_->problem.terms) {
      const TermBlocks<T>& blocks = blocks_of(terms_.size());
      terms_.push_back({term.name, term.weight, static_cast<Index>(blocks.count()),
                        term.place.kind != Placing::Kind::interior});
      if (const auto shallow = shallow_form(blocks)) shallow_.push_back(*shallow);
    }
    if (shallow_.size() < terms_.size()) shallow_.clear();
    for (const auto& part : layout_.parts()) {
      channel_cost_ +=
          static_cast<double>(6 * part.units * part.input_stride + 60 * part.unit_stride);
    }
    shallow_cost_ = 80 * static_cast<double>(layout_.parts()[0].units) + 40;
  }

  static std::shared_ptr<const Fields> make(const std::shared_ptr<const PinnParts>& parts) {
    std::vector<std::shared_ptr<const Bound>> bound;
    for (const PointSet& points : parts->points)
      bound.push_back(std::make_shared<Bound>(parts->programs[bound.size()], points));
    bound.push_back(std::make_shared<Bound>(parts->solution, PointSet{parts->test_points}));
    return std::make_shared<PinnModel>(parts, std::move(bound));
  }

  [[nodiscard]] std::shared_ptr<const Fields> with_points(
      std::vector<PointSet> points) const override {
    auto bound = bound_;
    for (std::size_t i = 0; i < points.size(); ++i)
      bound[i] = std::make_shared<Bound>(parts_->programs[i], std::move(points[i]));
    return std::make_shared<PinnModel>(parts_, std::move(bound));
  }

  [[nodiscard]] std::shared_ptr<const Fields> with_layers(std::vector<std::int64_t> hidden,
                                                          Activation activation) const override {
    const auto parts = std::make_shared<PinnParts>(*parts_);
    parts->experiment.network.hidden = std::move(hidden);
    parts->experiment.network.activation = activation;
    return std::make_shared<PinnModel>(parts, bound_);
  }

  [[nodiscard]] std::shared_ptr<const Objective> reweighted(const Vector& factors) const override {
    const auto model = std::make_shared<PinnModel>(parts_, bound_);
    for (Index i = 0; Term& term : model->terms_) term.weight *= factors[i++];
    std::ranges::transform(factors, model->unweighting_.begin(),
                           [](double factor) { return 1 / factor; });
    return model;
  }

  [[nodiscard]] const PinnParts& parts() const override { return *parts_; }
  [[nodiscard]] const PointSet& points_of(std::size_t term) const override {
    return bound_[term]->points;
  }
  [[nodiscard]] Index parameter_count() const override { return layout_.parameter_count(); }
  [[nodiscard]] std::span<const Term> terms() const override { return terms_; }
  [[nodiscard]] bool single_precision() const override { return std::is_same_v<T, float>; }

  [[nodiscard]] double point_cost(std::size_t term) const override {
    return (shallow_.empty() ? deep_cost(blocks_of(term)) : shallow_cost_) *
           (blocks_of(term).periodic() ? 2 : 1);
  }
  [[nodiscard]] double curvature_cost(std::size_t term) const override {
    return 3 * deep_cost(blocks_of(term));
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

  [[nodiscard]] std::unique_ptr<MemberLanes> in_lanes(Batch like) const override {
    // With more parameters the sums leave the first-level cache, and more work pays its overhead.
    constexpr Index most_parameters = 128;
    constexpr double most_cost = 2e5;
    if (shallow_.empty() || kernels_.lanes == 1 || parameter_count() > most_parameters) return {};
    auto lanes = std::make_unique<ShallowLanes<T>>(parameter_count());
    double cost = 0;
    for (std::size_t i = 0; i < terms_.size(); ++i) {
      const std::size_t points = blocks_of(i).selected(like[i].points);
      cost += shallow_cost_ * static_cast<double>(points);
      if (cost > most_cost || unweighting_[i] != 1 ||
          !ShallowLanes<T>::fits(blocks_of(i), shallow_[i], points))
        return {};
      lanes->add_term(blocks_of(i), shallow_[i], points, scale_of(i, like[i]));
    }
    return lanes;
  }

  [[nodiscard]] Vector curvature_product(const Vector& parameters, const Vector& direction,
                                         Curvature curvature, Batch batch) const override {
    Vector product(parameter_count());
    accumulate(parameters, &direction, batch, product, [&](const Work& work, T* sum) {
      const TermProgram& term = work.term;
      const Block<T>& block = work.block;
      const bool exact = curvature == Curvature::hessian;
      const auto factor = static_cast<T>(2 * work.scale);
      run_tape(term.slopes, block);
      for (std::size_t k = 0; k < term.residuals; ++k) {
        if (exact) weigh(block, block.output(term.slopes, k), nullptr, factor, term.adjoint_row(k));
        weigh(block, block.output(term.slopes, term.residuals + k), nullptr, factor,
              exact ? term.adjoint_tangent_row(k) : term.adjoint_row(k));
      }
      const formula::Tape& tape = exact ? term.seed_tangents : term.seeds;
      run_tape(tape, block);
      work.scratch.pass.backward(seeds_of(work, tape), sum);
      return 0.0;
    });
    return product;
  }

  [[nodiscard]] Vector pull_back(const Vector& parameters, std::size_t term,
                                 const Vector& seeds) const override {
    std::vector<Selection> batch(terms_.size(), {.skipped = true});
    batch[term].skipped = false;
    Vector result(parameter_count());
    accumulate(parameters, nullptr, batch, result, [&](const Work& work, T* sum) {
      seed_with(work, [&](std::size_t point, std::size_t k) {
        return static_cast<T>(seeds[static_cast<Index>(point * work.term.residuals + k)]);
      });
      work.scratch.pass.backward(seeds_of(work, work.term.seeds), sum);
      return 0.0;
    });
    return result;
  }

  [[nodiscard]] Matrix jacobian(const Vector& parameters, std::size_t term,
                                std::span<const std::uint32_t> points) const override {
    return jacobian_of(parameters, blocks_of(term), points);
  }

  [[nodiscard]] Matrix point_gradients(const Vector& parameters, std::size_t term,
                                       std::span<const std::uint32_t> points) const override {
    Matrix columns(parameter_count(), static_cast<Index>(blocks_of(term).selected(points)));
    sweep(parameters, nullptr, blocks_of(term), points, [&](Work work) {
      work.scale = 0.5;
      seed(work);
      write_gradients(work, columns.col(static_cast<Index>(work.block.first)).data(), 1);
    });
    return columns;
  }

  [[nodiscard]] Vector residual_slopes(const Vector& parameters, std::size_t term,
                                       const Vector& direction) const override {
    Vector slopes(residual_count(blocks_of(term)));
    sweep(parameters, &direction, blocks_of(term), {},
          [&](const Work& work) { copy_outputs(work.term, work.term.slopes, work.block, slopes); });
    return slopes;
  }

  [[nodiscard]] Vector residuals(const Vector& parameters, std::size_t term) const override {
    return residuals_of(parameters, blocks_of(term), shallow_.empty() ? nullptr : &shallow_[term]);
  }

  [[nodiscard]] Vector solution(const Vector& parameters) const override {
    const Matrix own = table_of(parameters, bound_.back()->blocks);
    if (parts_->pieces.empty()) return own.reshaped();
    Matrix all = parts_->settled;
    all(parts_->own_rows, Eigen::indexing::all) = own(parts_->own_rows, Eigen::indexing::all);
    return all.reshaped();
  }

  [[nodiscard]] Matrix run(const Vector& parameters,
                           const std::shared_ptr<const TermProgram>& program,
                           const PointSet& points) const override {
    return table_of(parameters, TermBlocks<T>(program, points));
  }

  [[nodiscard]] Matrix run_slopes(const Vector& parameters,
                                  const std::shared_ptr<const TermProgram>& program,
                                  const PointSet& points) const override {
    return jacobian_of(parameters, TermBlocks<T>(program, points), {});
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

  [[nodiscard]] const TermBlocks<T>& blocks_of(std::size_t term) const {
    return bound_[term]->blocks;
  }
  static Index residual_count(const TermBlocks<T>& blocks) {
    return static_cast<Index>(blocks.count() * blocks.program().residuals);
  }
  [[nodiscard]] std::optional<ShallowTerm<T>> shallow_form(const TermBlocks<T>& blocks) const {
    return ShallowTerm<T>::make(parts_->experiment.network, blocks);
  }

  [[nodiscard]] double deep_cost(const TermBlocks<T>& blocks) const {
    return channel_cost_ * static_cast<double>(blocks.program().channels());
  }

  [[nodiscard]] bool is_narrow() const { return parameter_count() < 4000; }

  // A share has to outweigh the cost of handing it over, and of clearing and adding its gradient.
  [[nodiscard]] std::size_t share_count(double cost) const {
    if (cost < (shallow_.empty() && is_narrow() ? 5e5 : 8e6)) return 1;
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
    for (std::size_t i = 0; i < terms_.size(); ++i) {
      const Selection& selection = selection_of(batch, i);
      if (!selection.skipped)
        cost +=
            cost_of(blocks_of(i)) * static_cast<double>(blocks_of(i).selected(selection.points));
    }
    return share_count(cost);
  }

  [[nodiscard]] double scale_of(std::size_t term, const Selection& selection) const {
    return terms_[term].weight / static_cast<double>(blocks_of(term).selected(selection.points));
  }

  void run_tape(const formula::Tape& tape, const Block<T>& block) const {
    if (!tape.instructions.empty()) kernels_.run_tape(tape.instructions, block.rows, block.size);
  }

  // Runs the tape, and copies its last outputs, one a residual, to the block's place in `result`.
  void copy_outputs(const TermProgram& term, const formula::Tape& tape, const Block<T>& block,
                    Vector& result) const {
    run_tape(tape, block);
    for (std::size_t k = 0; k < term.residuals; ++k) {
      const T* values = block.output(tape, tape.outputs.size() - term.residuals + k);
      double* to = result.data() + block.first * term.residuals + k;
      for (std::size_t i = 0; i < block.count; ++i)
        to[i * term.residuals] =
            block.size > block.count ? values[i] - values[block.count + i] : values[i];
    }
  }

  // Writes factor·multiplier·r to a row, and returns Σr².
  double weigh(const Block<T>& block, const T* values, const T* multipliers, T factor,
               std::size_t row) const {
    T* to = block.row(row);
    const bool pairs = block.size > block.count;
    if (pairs) {
      std::copy_n(values, block.size, to);
      block.fold(to);
    }
    simd::Lanes<T> squares{};
    kernels_.weigh(pairs ? to : values, multipliers, factor, to, block.size, squares.data());
    const T total = std::accumulate(squares.data(), squares.data() + kernels_.lanes, T{0});
    return pairs ? total / 2 : total;
  }

  // Leaves the seeds of the loss's gradient in their rows, and returns the block's loss.
  double seed(const Work& work) const {
    const TermProgram& term = work.term;
    const Block<T>& block = work.block;
    run_tape(term.values, block);
    T* multipliers = work.multipliers.empty() ? nullptr : block.row(term.spare_row());
    if (multipliers != nullptr) {
      std::copy_n(&work.multipliers[block.first], block.count, multipliers);
      std::copy_n(multipliers, block.size - block.count, multipliers + block.count);
    }
    double squares = 0;
    for (std::size_t k = 0; k < term.residuals; ++k)
      squares += weigh(block, block.output(term.values, k), multipliers,
                       static_cast<T>(2 * work.scale), term.adjoint_row(k));
    run_tape(term.seeds, block);
    return work.scale * squares;
  }

  // The same for Σ adjoint(point, k)·r.
  template <class Adjoint>
  void seed_with(const Work& work, const Adjoint& adjoint) const {
    const Block<T>& block = work.block;
    for (std::size_t k = 0; k < work.term.residuals; ++k) {
      T* row = block.row(work.term.adjoint_row(k));
      std::fill_n(row, block.size, T{0});
      for (std::size_t i = 0; i < block.count; ++i) row[i] = adjoint(block.first + i, k);
      block.fold(row);
    }
    run_tape(work.term.seeds, block);
  }

  static typename DeepPass<T>::Seeds seeds_of(const Work& work, const formula::Tape& tape) {
    auto& seeds = work.scratch.seeds;
    const std::vector<std::size_t>& seeded = work.term.seeded;
    seeds.assign(work.term.variables(), {});
    for (std::size_t i = 0; i < seeded.size(); ++i) {
      seeds[seeded[i]].value = work.block.output(tape, i);
      if (tape.outputs.size() > seeded.size())
        seeds[seeded[i]].tangent = work.block.output(tape, seeded.size() + i);
    }
    return seeds;
  }

  // After seeding: each point's own gradient, into every `skip`-th column from `first` on.
  void write_gradients(const Work& work, double* first, std::size_t skip) const {
    const auto seeds = seeds_of(work, work.term.seeds);
    const Index size = parameter_count(), count = static_cast<Index>(work.block.count);
    const auto stride = static_cast<std::size_t>(size);
    if (work.block.size == work.block.count)
      return work.scratch.pass.point_gradients(seeds, first, skip * stride);
    Matrix halves(size, 2 * count);
    work.scratch.pass.point_gradients(seeds, halves.data(), stride);
    Eigen::Map<Matrix, 0, Eigen::OuterStride<>>(
        first, size, count, Eigen::OuterStride<>(static_cast<Index>(skip) * size)) =
        halves.leftCols(count) + halves.rightCols(count);
  }

  template <class Task>
  void for_layers(bool threaded, const Task& task) const {
    const auto parts = layout_.parts();
    const auto indexed = [&](std::size_t index) { task(parts[index]); };
    if (threaded && !is_narrow()) return parallel_for(parts.size(), std::cref(indexed));
    for (std::size_t index = 0; index < parts.size(); ++index) indexed(index);
  }

  simd::DualArray<const T> pack(const Vector& parameters, const Vector* direction,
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
  void forward_blocks(simd::DualArray<const T> weights, const TermBlocks<T>& blocks,
                      std::span<const std::uint32_t> points, Share share,
                      const Visit& visit) const {
    Scratch<T>& scratch = Scratch<T>::of_thread();
    const TermProgram& term = blocks.program();
    blocks.for_each(
        points, share, layout_.block_points(term), scratch.rows, [&](const Block<T>& block) {
          scratch.pass.forward(layout_, weights, term, block.rows, block.size,
                               {block.row(term.variable_row(0)), block.row(term.tangent_row(0))});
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
      for (std::size_t i = 0; i < terms_.size(); ++i) {
        const Selection& selection = selection_of(batch, i);
        if (selection.skipped) continue;
        forward_blocks(weights, blocks_of(i), selection.points, share, [&](Work work) {
          work.multipliers = selection.multipliers;
          work.scale = scale_of(i, selection);
          losses[share.index] += unweighting_[i] * visit(work, sum);
        });
      }
    });
    for_layers(shares > 1, [&](const auto& part) { layout_.unpack(part, sums, shares, result); });
    return std::accumulate(losses.begin(), losses.end(), 0.0);
  }

  [[nodiscard]] const T* spread(const Vector& parameters, const ShallowTerm<T>& shallow) const {
    const auto size = static_cast<std::size_t>(parameters.size());
    T* const vectors = simd::at_least(Scratch<T>::of_thread().weights, size * kernels_.lanes);
    shallow.kernels().spread(parameters.data(), size, vectors);
    return vectors;
  }

  double shallow_share(const T* parameters, Batch batch, Share share, Scratch<T>& scratch,
                       double* gradient) const {
    const auto size = static_cast<std::size_t>(parameter_count());
    T* sums = simd::at_least(scratch.sums, (size + kernels_.lanes) * kernels_.lanes);
    // Collecting clears them, unless a stop request cut the last call short.
    if (!std::exchange(scratch.sums_clear, false)) std::ranges::fill(scratch.sums, T{0});
    double loss = 0;
    for (std::size_t i = 0; i < terms_.size(); ++i) {
      const Selection& selection = selection_of(batch, i);
      if (selection.skipped) continue;
      const double scale = scale_of(i, selection);
      T* const kept = shallow_[i].room_in(scratch.kept);
      blocks_of(i).for_each(
          selection.points, share, shallow_[i].block_points(), scratch.rows,
          [&](const Block<T>& block) {
            shallow_[i].forward(parameters, block, kept);
            loss += unweighting_[i] *
                    seed({blocks_of(i).program(), block, scratch, selection.multipliers, scale});
            shallow_[i].backward(parameters, block, 0, block.size, kept, sums);
          });
    }
    shallow_[0].kernels().collect(sums, gradient, size);
    scratch.sums_clear = true;
    return loss;
  }

  double shallow_gradient(const Vector& parameters, Batch batch, Vector& gradient) const {
    Scratch<T>& scratch = Scratch<T>::of_thread();
    const T* weights = spread(parameters, shallow_[0]);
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
    Vector result(residual_count(blocks));
    if (shallow == nullptr) {
      sweep(parameters, nullptr, blocks, {},
            [&](const Work& work) { copy_outputs(term, term.values, work.block, result); });
      return result;
    }
    const FlushDenormals flush;
    const T* weights = spread(parameters, *shallow);
    for_shares(share_count(shallow_cost_ * static_cast<double>(blocks.count()) / 2),
               [&](Share share) {
                 Scratch<T>& scratch = Scratch<T>::of_thread();
                 T* const kept = shallow->room_in(scratch.kept);
                 blocks.for_each({}, share, shallow->block_points(), scratch.rows,
                                 [&](const Block<T>& block) {
                                   shallow->forward(weights, block, kept);
                                   copy_outputs(term, term.values, block, result);
                                 });
               });
    return result;
  }

  [[nodiscard]] Matrix jacobian_of(const Vector& parameters, const TermBlocks<T>& blocks,
                                   std::span<const std::uint32_t> points) const {
    const std::size_t each = blocks.program().residuals;
    Matrix columns(parameter_count(), static_cast<Index>(each * blocks.selected(points)));
    sweep(parameters, nullptr, blocks, points, [&](const Work& work) {
      for (std::size_t wanted = 0; wanted < each; ++wanted) {
        seed_with(work, [&](std::size_t /*point*/, std::size_t k) {
          return static_cast<T>(k == wanted);
        });
        write_gradients(
            work, columns.col(static_cast<Index>(work.block.first * each + wanted)).data(), each);
      }
    });
    return columns;
  }

  // A row per point, and a column per formula.
  [[nodiscard]] Matrix table_of(const Vector& parameters, const TermBlocks<T>& blocks) const {
    const auto shallow = shallow_form(blocks);
    return residuals_of(parameters, blocks, shallow ? &*shallow : nullptr)
        .reshaped(static_cast<Index>(blocks.program().residuals),
                  static_cast<Index>(blocks.count()))
        .transpose();
  }

  std::shared_ptr<const PinnParts> parts_;
  PackedLayout<T> layout_;
  std::vector<std::shared_ptr<const Bound>> bound_;
  std::vector<Term> terms_;
  std::vector<double> unweighting_ = std::vector(parts_->problem.terms.size(), 1.0);
  simd::RowKernels<T> kernels_ = simd::row_kernels<T>();
  std::vector<ShallowTerm<T>> shallow_;  // one per term, or none
  double channel_cost_ = 0, shallow_cost_ = 0;
};

}  // namespace

std::shared_ptr<const Fields> make_pinn(const Experiment& experiment, Precision precision) {
  return make_pinn(prepare_pinn(experiment), precision);
}

std::shared_ptr<const Fields> make_pinn(const std::shared_ptr<const PinnParts>& parts,
                                        Precision precision) {
  return (precision == Precision::f32 ? PinnModel<float>::make : PinnModel<double>::make)(parts);
}

}  // namespace pinnscope
