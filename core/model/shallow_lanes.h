// A small batch leaves lanes empty and is over before its overhead is paid. Several members at once
// fill the lanes and share that.
//
// Alone, a member's lane l sums over the points l, l + lanes, and so on, and the lanes are added up
// last. Here those points form strand l, which has sums of its own. So the order of every addition
// is the same, and a result does not depend on the number of members.
#pragma once

#include <cstring>

#include "core/model/objective.h"
#include "core/model/shallow_path.h"
#include "core/simd/targets.h"

namespace pinnscope {

template <class T>
class ShallowLanes final : public MemberLanes {
 public:
  explicit ShallowLanes(std::size_t parameter_count)
      : parameter_count_(parameter_count),
        parameters_(parameter_count * lanes_),
        sums_(parameters_.size() * lanes_) {}

  // Whether a member alone would take so many points of the term in one plain block.
  static bool fits(const TermBlocks<T>& blocks, const ShallowTerm<T>& shallow, std::size_t points) {
    return points <= shallow.block_points() && !blocks.periodic() &&
           blocks.program().residuals == 1;
  }

  // They have to outlive it.
  void add_term(const TermBlocks<T>& blocks, const ShallowTerm<T>& shallow, std::size_t points,
                double scale) {
    const std::size_t length = simd::padded(points, lanes_);
    Part part{&blocks, &shallow, points, length, scale};
    for (std::size_t strand = 0; strand < std::min(points, lanes_); ++strand) {
      for (std::size_t at = strand; at < length; at += lanes_) {
        const std::size_t place = at < points ? at : 0;  // a strand may be one short
        part.slots.insert(part.slots.end(), lanes_, static_cast<std::uint32_t>(place));
        for (std::size_t member = 0; member < lanes_; member += 2)
          part.sources.push_back(place * lanes_ + member);
      }
    }
    parts_.push_back(std::move(part));
  }

  [[nodiscard]] std::size_t members() const override { return lanes_; }

  void gradient(const Vector& parameters, Batch batch, Vector& gradient,
                std::span<double> losses) override {
    Eigen::Map<Eigen::Vector<T, Eigen::Dynamic>, Eigen::Aligned16>(
        parameters_.data(), parameters.size()) = parameters.cast<T>();
    std::ranges::fill(losses, 0);
    for (std::size_t i = 0; Part& part : parts_) {
      arrange(batch[i++].points, part);
      const simd::Lanes<T> squares = add_gradient(part);
      for (std::size_t member = 0; member < lanes_; ++member)
        losses[member] += part.scale * squares[member];
    }
    gradient.resize(parameters.size());
    parts_[0].shallow->kernels().collect_arrays(sums_.data(), gradient.data(), parameter_count_);
  }

 private:
  struct Part {
    const TermBlocks<T>* blocks;
    const ShallowTerm<T>* shallow;
    std::size_t points, strand_length;  // the latter in slots, one for each point and member
    double scale;
    std::vector<std::uint32_t> slots{};  // the point in each, strand by strand
    std::vector<std::size_t> sources{};  // where a batch has those of each two slots
  };

  static void arrange(std::span<const std::uint32_t> drawn, Part& part) {
    if (drawn.empty()) return;
    std::uint32_t* to = part.slots.data();
    PINNSCOPE_UNROLL
    for (const std::size_t source : part.sources) {
      std::memcpy(to, &drawn[source], 2 * sizeof *to);
      to += 2;
    }
  }

  // Returns each member's Σr².
  simd::Lanes<T> add_gradient(const Part& part) {
    const TermProgram& term = part.blocks->program();
    const std::size_t length = part.strand_length;
    T* const kept = part.shallow->room_in(kept_);
    simd::Lanes<T> squares{};
    std::size_t first = 0;
    const auto slots_of = [&](std::size_t strand) {
      return length - (strand + length - lanes_ < part.points ? 0 : lanes_);
    };
    part.blocks->for_each(
        part.slots, {}, part.shallow->block_points() / length * length, rows_,
        [&](const Block<T>& block) {
          part.shallow->forward(parameters_.data(), block, kept);
          kernels_.run_tape(term.values.instructions, block.rows, block.size);
          for (std::size_t at = 0, strand = first; at < block.size; at += length, ++strand)
            kernels_.weigh(block.output(term.values, 0) + at, nullptr,
                           static_cast<T>(2 * part.scale), block.row(term.adjoint_row(0)) + at,
                           slots_of(strand), squares.data());
          kernels_.run_tape(term.seeds.instructions, block.rows, block.size);
          for (std::size_t at = 0; at < block.size; at += length, ++first)
            part.shallow->backward(parameters_.data(), block, at, slots_of(first), kept,
                                   &sums_[first * parameters_.size()]);
        });
    return squares;
  }

  simd::RowKernels<T> kernels_ = simd::row_kernels<T>();
  std::size_t lanes_ = kernels_.lanes, parameter_count_;
  std::vector<Part> parts_;
  simd::Buffer<T> parameters_, sums_, rows_, kept_;
};

}  // namespace pinnscope
