#include "core/lab/drawing/sheet.h"

namespace pinnscope::drawing {

std::vector<double> spread_out(std::span<const double> wanted, std::span<const double> sizes,
                               double low, double high) {
  // Boxes that touch move as one block, which starts where its members on average want it to.
  struct Block {
    double sum_of_starts, size;
    int count;
  };
  const auto start_of = [&](const Block& block) {
    return std::max(low, std::min(block.sum_of_starts / block.count, high - block.size));
  };
  std::vector<Block> blocks;
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    Block block{wanted[i] - sizes[i] / 2, sizes[i], 1};
    while (!blocks.empty() && start_of(blocks.back()) + blocks.back().size > start_of(block)) {
      const Block before = blocks.back();
      blocks.pop_back();
      block = {before.sum_of_starts + block.sum_of_starts - block.count * before.size,
               before.size + block.size, before.count + block.count};
    }
    blocks.push_back(block);
  }
  std::vector<double> centres;
  for (const Block& block : blocks) {
    double edge = start_of(block);
    for (int member = 0; member < block.count; ++member) {
      const double size = sizes[centres.size()];
      centres.push_back(edge + size / 2);
      edge += size;
    }
  }
  return centres;
}

std::string elided(const Sheet& sheet, std::string text, const Font& font, double room) {
  constexpr std::size_t most_bytes = 600;
  if (text.size() <= most_bytes && sheet.width_of(text, font) <= room) return text;
  while (!text.empty()) {
    std::size_t end = std::min(text.size() - 1 - text.size() / 20, most_bytes);
    while (end > 0 && (static_cast<unsigned char>(text[end]) & 0xc0U) == 0x80) --end;
    text.resize(end);
    if (sheet.width_of(text + "…", font) <= room) break;
  }
  return text + "…";
}

}  // namespace pinnscope::drawing
