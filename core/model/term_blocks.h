// Feeds the points of one term to the kernels, a block at a time.
#pragma once

#include <algorithm>

#include "core/model/term_program.h"
#include "core/support/parallel.h"

namespace pinnscope {

// One of `count` equal shares of every term. Threads take whole shares, whose number depends on the
// work alone, and the shares are added in order: so no result depends on the thread count.
struct Share {
  std::size_t index = 0, count = 1;
};

template <class T>
struct Block {
  T* rows;
  std::size_t first;  // its position in the selection
  std::size_t count;  // of points, or of periodic pairs
  std::size_t size;   // twice `count` for pairs, whose partners fill the second half

  [[nodiscard]] T* row(std::size_t index) const { return rows + index * simd::row_length; }
  [[nodiscard]] T* output(const formula::Tape& tape, std::size_t index) const {
    return row(static_cast<std::size_t>(tape.outputs[index]));
  }

  // A pair's residual is the difference of its points'; each point then gets it with its own sign.
  void fold(T* values) const {
    for (std::size_t i = 0; i < size - count; ++i) {
      values[i] -= values[count + i];
      values[count + i] = -values[i];
    }
  }
};

template <class T>
class TermBlocks {
 public:
  // `columns` are the program's, with a row per point.
  TermBlocks(std::shared_ptr<const TermProgram> program, const Matrix& columns, bool periodic)
      : program_(std::move(program)),
        stride_(static_cast<std::size_t>(columns.rows())),
        periodic_(periodic),
        columns_(static_cast<std::size_t>(columns.size()) + kernels_.lanes) {
    std::ranges::transform(columns.reshaped(), columns_.begin(),
                           [](double value) { return static_cast<T>(value); });
  }
  TermBlocks(const std::shared_ptr<const TermProgram>& program, const PointSet& points)
      : TermBlocks(program, program->columns.at(points), points.periodic) {}

  [[nodiscard]] const TermProgram& program() const { return *program_; }
  [[nodiscard]] bool periodic() const { return periodic_; }
  [[nodiscard]] std::size_t count() const { return periodic_ ? stride_ / 2 : stride_; }
  [[nodiscard]] std::size_t selected(std::span<const std::uint32_t> points) const {
    return points.empty() ? count() : points.size();
  }
  [[nodiscard]] T largest_in(std::size_t column) const {
    T largest = 0;
    for (const T value : std::span(columns_).subspan(column * stride_, stride_))
      largest = std::max(largest, std::abs(value));
    return largest;
  }

  // Loads the columns of up to `capacity` points into `scratch`, and calls visit(block).
  template <class Visit>
  void for_each(std::span<const std::uint32_t> points, Share share, std::size_t capacity,
                simd::Buffer<T>& scratch, const Visit& visit) const {
    std::size_t first = 0, end = selected(points);
    if (share.count > 1) {
      first = end * share.index / share.count;
      end = end * (share.index + 1) / share.count;
    }
    T* const rows = simd::at_least(scratch, program_->row_count * simd::row_length);
    const std::size_t most = periodic_ ? capacity / 2 : capacity;
    for (; first < end; first += most) {
      throw_if_cancelled();
      const std::size_t count = std::min(most, end - first);
      const Block<T> block{rows, first, count, periodic_ ? 2 * count : count};
      load(points, block);
      visit(block);
    }
  }

 private:
  void load(std::span<const std::uint32_t> points, const Block<T>& block) const {
    const T* from = columns_.data() + (points.empty() ? block.first : 0);
    const std::uint32_t* chosen = points.empty() ? nullptr : &points[block.first];
    if (!periodic_)
      return kernels_.load(from, program_->column_count, stride_, chosen, block.count, block.rows);
    std::array<std::uint32_t, simd::row_length> both{};
    for (std::size_t i = 0; i < block.count; ++i) {
      both[i] = chosen == nullptr ? static_cast<std::uint32_t>(i) : chosen[i];
      both[block.count + i] = both[i] + static_cast<std::uint32_t>(count());
    }
    kernels_.load(from, program_->column_count, stride_, both.data(), block.size, block.rows);
  }

  std::shared_ptr<const TermProgram> program_;
  std::size_t stride_;
  bool periodic_;
  simd::RowKernels<T> kernels_ = simd::row_kernels<T>();
  std::vector<T> columns_;  // and room to read one vector past them
};

}  // namespace pinnscope
