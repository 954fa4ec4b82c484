// A table as NumPy's arrays: one in a .npy file, or several by name in a .npz.
#include <fmt/ranges.h>
#include <zip.h>

#include <algorithm>
#include <cmath>
#include <memory>

#include "core/support/limits.h"
#include "core/support/npy.h"
#include "core/support/sheet.h"
#include "core/support/text.h"

namespace pinnscope {
namespace {

Column column_of(std::string name, std::vector<double> values, const std::string& file,
                 std::size_t position) {
  Column column{std::move(name), std::move(values)};
  for (std::size_t row = 0; row < column.values.size(); ++row) {
    const double value = column.values[row];
    std::optional<Diagnostic>& first = std::isnan(value) ? column.gap : column.flaw;
    if (std::isfinite(value) || first) continue;
    const std::string which =
        column.name.empty() ? fmt::format("column {}", position + 1) : column.name;
    first = {.file = file, .message = fmt::format("{} is not finite in row {}", which, row + 1)};
  }
  return column;
}

class Archive {
 public:
  Archive(std::string_view bytes, std::string file) : file_(std::move(file)) {
    zip_source_t* source = zip_source_buffer_create(bytes.data(), bytes.size(), 0, nullptr);
    zip_.reset(zip_open_from_source(source, ZIP_RDONLY, nullptr));
    if (!zip_) {
      zip_source_free(source);
      throw damaged();
    }
    for (zip_int64_t i = 0; i < zip_get_num_entries(zip_.get(), 0); ++i) {
      const char* entry = zip_get_name(zip_.get(), static_cast<zip_uint64_t>(i), 0);
      const std::string_view name = entry == nullptr ? "" : entry;
      if (!name.ends_with(".npy")) {
        throw InputError(file_, "is a zip archive, but no .npz file; save a workbook as CSV");
      }
      names_.emplace_back(name.substr(0, name.size() - 4));
    }
  }

  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }

  // Without its dimensions of length 1, so that a column is a vector however it was shaped.
  [[nodiscard]] NumberArray array(std::size_t index) const {
    zip_stat_t entry;
    if (zip_stat_index(zip_.get(), index, 0, &entry) != 0) throw damaged();
    if (entry.size > limits::array_bytes) {
      throw InputError(
          file_, fmt::format("has an array past the limit of {} MiB", limits::array_bytes >> 20U));
    }
    const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> stream(
        zip_fopen_index(zip_.get(), index, 0), zip_fclose);
    // Asking for one byte more reaches the end, where the checksum is compared.
    std::string bytes(entry.size + 1, '\0');
    if (!stream || zip_fread(stream.get(), bytes.data(), bytes.size()) != std::ssize(bytes) - 1)
      throw damaged();
    NumberArray array = decode_npy_array(bytes, fmt::format("{}, array {}", file_, names_[index]));
    std::erase(array.shape, std::size_t{1});
    return array;
  }

 private:
  [[nodiscard]] InputError damaged() const {
    return {file_, "is a .npz file that is cut off or damaged"};
  }

  std::string file_;
  std::unique_ptr<zip_t, decltype(&zip_discard)> zip_{nullptr, zip_discard};
  std::vector<std::string> names_;
};

// The array's value at each node of a grid, given how far apart its entries lie along each axis.
std::vector<double> over_grid(const std::vector<double>& values, std::span<const std::size_t> sides,
                              std::span<const std::size_t> strides) {
  std::size_t nodes = 1;
  for (const std::size_t side : sides) nodes *= side;
  std::vector<double> spread(nodes);
  for (std::size_t node = 0; node < nodes; ++node) {
    std::size_t at = 0;
    for (std::size_t axis = sides.size(), rest = node; axis-- > 0; rest /= sides[axis])
      at += rest % sides[axis] * strides[axis];
    spread[node] = values[at];
  }
  return spread;
}

// Turns the axes of a grid, and the values on it, into columns. False if they are no such thing.
bool unroll_grid(std::span<NumberArray> axes, std::span<NumberArray> fields) {
  std::vector<std::size_t> sides;
  for (const NumberArray& axis : axes) {
    if (axis.shape.size() > 1) return false;
    sides.push_back(axis.values.size());
  }
  std::vector<std::size_t> upright = sides;
  std::erase(upright, std::size_t{1});
  for (NumberArray& field : fields) {
    if (field.shape == upright) continue;
    if (!std::equal(upright.rbegin(), upright.rend(), field.shape.begin(), field.shape.end()))
      return false;
    std::vector<std::size_t> strides{1};
    for (const std::size_t side : sides) strides.push_back(strides.back() * side);
    field.values = over_grid(field.values, sides, strides);
  }
  for (std::size_t axis = 0; axis < axes.size(); ++axis) {
    std::vector<std::size_t> strides(sides.size());
    strides[axis] = 1;
    axes[axis].values = over_grid(axes[axis].values, sides, strides);
  }
  return true;
}

}  // namespace

Sheet read_npy_sheet(std::string_view bytes, const std::string& name) {
  const NumberArray array = decode_npy_array(bytes, name);
  const std::size_t width = array.shape.size() < 2 ? 1 : array.shape.back();
  Sheet sheet;
  for (std::size_t i = 0; i < width && !array.values.empty(); ++i) {
    std::vector<double> values;
    for (std::size_t at = i; at < array.values.size(); at += width)
      values.push_back(array.values[at]);
    sheet.push_back(column_of("", std::move(values), name, i));
  }
  return sheet;
}

Sheet read_npz_sheet(std::string_view bytes, const std::string& name, const WantedColumns& wanted) {
  const Archive archive(bytes, name);
  std::vector<std::string> names = wanted.all();
  std::erase_if(names, [&](const std::string& each) {
    return !wanted.needs(each) && matches(archive.names(), each).empty();
  });
  const auto axes =
      static_cast<std::size_t>(std::ranges::count_if(names, [&](const std::string& each) {
        return std::ranges::count(wanted.coordinates, each) > 0;
      }));
  for (const std::string& each : archive.names()) {
    if (wanted.all().empty() || (wanted.others && matches(names, each).empty()))
      names.push_back(each);
  }
  std::vector<NumberArray> arrays;
  std::vector<std::string> shapes;
  for (const std::string& each : names) {
    const std::vector<std::size_t> found = matches(archive.names(), each);
    if (found.size() != 1) {
      throw InputError(name, fmt::format("needs one array each for {}, but has {}", listed(names),
                                         listed(archive.names())));
    }
    arrays.push_back(archive.array(found[0]));
    shapes.push_back(fmt::format("{} is ({})", each, fmt::join(arrays.back().shape, ", ")));
  }
  const std::span all(arrays);

  const bool columns = std::ranges::all_of(
      arrays, [&](const NumberArray& array) { return array.shape == arrays[0].shape; });
  if (!columns &&
      !(axes > 0 && axes < all.size() && unroll_grid(all.first(axes), all.subspan(axes)))) {
    throw InputError(name, fmt::format("has neither columns of one length nor a grid's axes and "
                                       "values: {}",
                                       listed(shapes)));
  }
  Sheet sheet;
  for (std::size_t i = 0; i < names.size(); ++i)
    sheet.push_back(column_of(names[i], std::move(arrays[i].values), name, i));
  return sheet;
}

}  // namespace pinnscope
