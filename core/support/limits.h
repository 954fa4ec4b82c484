// Input past these is refused before anything is allocated for it. docs/limits.md lists them.
#pragma once

#include <cstddef>
#include <cstdint>

namespace pinnscope::limits {

inline constexpr std::uintmax_t text_file_bytes = 64U << 20U;
inline constexpr std::uintmax_t binary_file_bytes = 2ULL << 30U;
inline constexpr std::size_t table_values = 32'000'000;  // of a table, or an array that it is in
inline constexpr int key_depth = 16;
inline constexpr std::size_t keys_per_table = 1000;
inline constexpr std::size_t formula_characters = 10'000;
inline constexpr int formula_nesting = 50;
inline constexpr std::size_t define_depth = 20;  // definitions that use each other in a chain
inline constexpr std::size_t formula_nodes = 200'000;
inline constexpr std::int64_t points = 10'000'000;
inline constexpr std::int64_t width = 10'000;
inline constexpr std::size_t layers = 100;
inline constexpr std::int64_t parameters = 20'000'000;
inline constexpr std::int64_t members = 1'000'000;
inline constexpr std::int64_t batch = 1'000'000;
inline constexpr std::int64_t steps = 1'000'000'000'000;
inline constexpr std::int64_t substeps = 10'000;
inline constexpr std::size_t boundary_blocks = 100;
inline constexpr std::size_t windows = 5000;
inline constexpr std::size_t focus_boxes = 100;
inline constexpr std::size_t data_blocks = 20;
inline constexpr std::size_t coordinates = 11;
inline constexpr std::size_t unknowns = 32;
inline constexpr std::size_t residuals = 64;  // equations, or conditions of one block
inline constexpr std::size_t coefficients = 100;
inline constexpr std::size_t derivative_order = 4;
inline constexpr int series_terms = 1000;
inline constexpr std::size_t shapes = 100;
inline constexpr std::size_t corners = 2000;          // of all polygons together
inline constexpr std::size_t table_rows = 1'000'000;  // of data, a field or points
inline constexpr std::size_t scattered_field_rows = 50'000;
inline constexpr std::int64_t features = 512;

// This machine's memory in bytes.
[[nodiscard]] double memory();

}  // namespace pinnscope::limits
