// A table as NumPy's arrays: one in a .npy file, or several by name in a .npz. Shapes are judged
// from the arrays' headers, before anything is unpacked.
#include <fmt/ranges.h>
#include <zip.h>

#include <algorithm>
#include <boost/algorithm/string/split.hpp>
#include <cmath>
#include <memory>

#include "core/files/npy.h"
#include "core/support/text.h"
#include "core/tables/sheet.h"

namespace pinnscope {
namespace {

using Sizes = std::vector<std::size_t>;

// A .npy file counts as an archive of one array without a name.
class ArrayArchive {
 public:
  ArrayArchive(std::string_view bytes, const TableRequest& request)
      : bytes_(bytes), request_(request) {
    if (!bytes.starts_with("PK")) return;
    zip_source_t* source = zip_source_buffer_create(bytes.data(), bytes.size(), 0, nullptr);
    zip_.reset(zip_open_from_source(source, ZIP_RDONLY, nullptr));
    if (!zip_) {
      zip_source_free(source);
      refuse_damaged();
    }
    names_.clear();
    for (zip_int64_t i = 0; i < zip_get_num_entries(zip_.get(), 0); ++i) {
      const char* entry = zip_get_name(zip_.get(), static_cast<zip_uint64_t>(i), 0);
      const std::string_view name = entry == nullptr ? "" : entry;
      if (!name.ends_with(".npy"))
        request.refuse("is a zip archive, but no .npz file; save a workbook as CSV");
      names_.emplace_back(name.substr(0, name.size() - 4));
    }
  }

  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }

  [[nodiscard]] std::optional<NpyHeader> header(std::size_t index) const {
    return NpyHeader::of(front(index, NpyHeader::most_bytes));
  }

  [[nodiscard]] std::string unpacked(std::size_t index, const NpyHeader& header) const {
    // Asking for one byte more reaches the end, where the checksum is compared.
    const auto size = static_cast<std::size_t>(header.file_bytes());
    if (header.start > 1U << 20U) refuse_damaged();
    std::string bytes = front(index, size + 1);
    if (bytes.size() < size) refuse_damaged();
    if (bytes.size() > size)
      request_.refuse("has more than its one array; save several with numpy.savez");
    return bytes;
  }

 private:
  [[noreturn]] void refuse_damaged() const { request_.refuse("is cut off or damaged"); }

  [[nodiscard]] std::string front(std::size_t index, std::size_t most) const {
    if (!zip_) return std::string(bytes_.substr(0, most));
    const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> stream(
        zip_fopen_index(zip_.get(), index, 0), zip_fclose);
    std::string bytes(most, '\0');
    const zip_int64_t size = stream ? zip_fread(stream.get(), bytes.data(), most) : -1;
    if (size < 0) refuse_damaged();
    bytes.resize(static_cast<std::size_t>(size));
    return bytes;
  }

  std::string_view bytes_;
  const TableRequest& request_;
  std::unique_ptr<zip_t, decltype(&zip_discard)> zip_{nullptr, zip_discard};
  std::vector<std::string> names_{""};
};

// An array or a part of one, without its axes of length 1.
struct Slice {
  std::size_t array = 0;
  NpyHeader header;
  Sizes shape, strides;
  std::size_t first = 0;

  // Where the value is that comes at this place in C order.
  [[nodiscard]] std::size_t offset(std::size_t place) const {
    std::size_t at = first;
    for (std::size_t axis = shape.size(); axis-- > 0; place /= shape[axis])
      at += place % shape[axis] * strides[axis];
    return at;
  }
};

class ArrayReader {
 public:
  ArrayReader(std::string_view bytes, const TableRequest& request)
      : request_(request), archive_(bytes, request) {}

  NumberTable read() {
    select();
    const Sizes shape =
        std::ranges::max(slices_, {}, [](const Slice& each) { return each.shape.size(); }).shape;
    double count = 1;
    for (const std::size_t side : shape) count *= static_cast<double>(side);
    request_.check_size(count, slices_.size());
    spread_over(shape);

    const std::size_t rows = static_cast<std::size_t>(count), width = slices_.size();
    table_.values.resize(rows * width);
    std::string bytes;
    for (std::size_t i = 0; i < width; ++i) {
      const Slice& slice = slices_[i];
      if (i == 0 || slice.array != slices_[i - 1].array)
        bytes = archive_.unpacked(slice.array, slice.header);
      const bool gaps = request_.wanted.gaps && !request_.wanted.is_coordinate(table_.header[i]);
      for (std::size_t row = 0; row < rows; ++row) {
        const double value = table_.values[row * width + i] =
            slice.header.value(bytes, slice.offset(row));
        if (!std::isfinite(value) && !(gaps && std::isnan(value)))
          request_.refuse(fmt::format("has no finite value for {} in row {}", label(i), row + 1));
      }
    }
    for (const auto& [one, other] : doubts_) check_symmetric(shape, one, other);
    drop_empty_parts(request_, table_);
    return std::move(table_);
  }

 private:
  [[nodiscard]] std::string label(std::size_t i) const {
    return table_.header[i].empty() ? fmt::format("column {}", i + 1) : table_.header[i];
  }

  [[nodiscard]] NpyHeader header_of(std::size_t array) const {
    const auto header = archive_.header(array);
    const std::string name =
        archive_.names()[array].empty() ? "an array" : "the array " + archive_.names()[array];
    if (!header)
      request_.refuse(fmt::format("has {} that is not one of plain floats or integers", name));
    if (header->count() == 0) request_.refuse("has no rows of numbers");
    if (header->count() > limits::table_values)
      request_.refuse(
          fmt::format("has {} of more than the limit of {} values", name, limits::table_values));
    return *header;
  }

  // `indices` are NumPy's, each a number from 0 or a colon.
  [[nodiscard]] Slice slice_of(std::size_t array, const NpyHeader& header,
                               std::vector<std::string> indices) const {
    Slice slice{array, header};
    const std::string given =
        fmt::format("{}[{}]", archive_.names()[array], fmt::join(indices, ","));
    bool fits = indices.size() <= header.shape.size();
    indices.resize(header.shape.size(), ":");
    for (std::size_t axis = 0; axis < indices.size() && fits; ++axis) {
      const std::size_t side = header.shape[axis];
      if (trimmed(indices[axis]) != ":") {
        const double index = parse_number(indices[axis]).value_or(-1);
        fits = index >= 0 && index < static_cast<double>(side) && index == std::floor(index);
        if (fits) slice.first += static_cast<std::size_t>(index) * header.strides[axis];
      } else if (side > 1) {
        slice.shape.push_back(side);
        slice.strides.push_back(header.strides[axis]);
      }
    }
    if (!fits)
      request_.refuse(fmt::format("has no part {} in an array of shape ({})", given,
                                  fmt::join(header.shape, ", ")));
    return slice;
  }

  // The columns on offer are the arrays, or those of a lone one, and the parts that the user names.
  void select() {
    std::vector<std::string> headings = archive_.names();
    const std::vector<std::string> wanted = request_.wanted.all();
    const bool lone = headings.size() == 1 && std::ranges::count(wanted, headings[0]) == 0 &&
                      (headings[0].empty() || header_of(0).shape.size() > 1);
    const NpyHeader only = lone ? header_of(0) : NpyHeader();
    if (lone && only.shape.size() > 1 && only.shape.back() > limits::table_rows)
      request_.refuse("has too many columns");
    if (lone) headings.assign(only.shape.size() < 2 ? 1 : only.shape.back(), "");
    const std::size_t whole = headings.size();
    std::vector<Slice> parts;
    std::vector<bool> parted(archive_.names().size());
    for (const auto& [name, column] : request_.layout.columns) {
      const std::string& text = column.heading;
      const std::size_t open = text.find('[');
      const auto array = static_cast<std::size_t>(
          std::ranges::find(archive_.names(), text.substr(0, open)) - archive_.names().begin());
      if (open == std::string::npos || !text.ends_with(']') || array == parted.size()) continue;
      std::vector<std::string> indices;
      boost::split(indices, text.substr(open + 1, text.size() - open - 2),
                   [](char c) { return c == ','; });
      parts.push_back(slice_of(array, header_of(array), indices));
      headings.push_back(text);
      parted[array] = true;
      if (!lone) headings[array].clear();
    }
    ChosenColumns selection = select_columns(request_, headings, [&](std::size_t i) {
      if (i >= whole || parted[lone ? 0 : i]) return false;
      const auto header = lone ? only : archive_.header(i);
      return header && header->count() > 1;
    });
    if (selection.names.empty() || !selection.times.empty())
      request_.refuse("has no columns of numbers");
    for (const Sizes& columns : selection.columns) {
      const std::size_t i = columns[0];
      std::vector<std::string> indices(only.shape.size(), ":");
      if (indices.size() > 1) indices.back() = std::to_string(i);
      slices_.push_back(i >= whole ? parts[i - whole]
                        : lone     ? slice_of(0, only, indices)
                                   : slice_of(i, header_of(i), {}));
    }
    table_ = {.header = std::move(selection.names), .notes = std::move(selection.notes)};
  }

  [[noreturn]] void refuse_shapes() const {
    std::vector<std::string> shapes;
    shapes.reserve(slices_.size());
    for (std::size_t i = 0; i < slices_.size(); ++i)
      shapes.push_back(fmt::format("{} is ({})", label(i), fmt::join(slices_[i].shape, ", ")));
    const std::vector<std::string>& order = request_.layout.order;
    request_.refuse(
        fmt::format("has neither columns of one length nor a grid's axes and values{}: {}. A part "
                    "of an array is "
                    "named as in {}",
                    order.empty() ? "" : " in the order " + listed(order), listed(shapes),
                    request_.with(R"(columns = { u = "y[:, 0]" })")));
  }

  // Gives every slice the whole shape: a coordinate's vector runs along the axis of its length.
  void spread_over(const Sizes& shape) {
    const std::vector<std::string>& order = request_.layout.order;
    const auto is_known = [&](const std::string& name) {
      return request_.wanted.is_coordinate(name) && std::ranges::count(table_.header, name) == 1 &&
             std::ranges::count(order, name) == 1;
    };
    if (!order.empty() && (order.size() != shape.size() || !std::ranges::all_of(order, is_known)))
      refuse_shapes();
    axes_.resize(shape.size());
    bool meshed = request_.wanted.coordinates.empty();
    std::vector<Sizes> strides;
    for (std::size_t i = 0; i < slices_.size(); ++i) {
      const Slice& slice = slices_[i];
      const std::string& name = table_.header[i];
      const bool coordinate = request_.wanted.is_coordinate(name);
      strides.push_back(slice.shape == shape ? slice.strides : Sizes(shape.size()));
      meshed |= coordinate && slice.shape == shape;
      if (slice.shape == shape || (slice.shape.empty() && coordinate)) continue;
      if (!coordinate || slice.shape.size() != 1) refuse_shapes();
      Sizes fitting;
      for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        const bool stated = std::ranges::count(order, name) > 0;
        if (shape[axis] == slice.shape[0] && (!stated || order[axis] == name))
          fitting.push_back(axis);
      }
      if (fitting.empty() || (fitting.size() > 1 && !order.empty())) refuse_shapes();
      const auto free =
          std::ranges::find_if(fitting, [&](std::size_t axis) { return axes_[axis].empty(); });
      if (free == fitting.end() && fitting.size() > 1) refuse_shapes();
      const std::size_t axis = free == fitting.end() ? fitting[0] : *free;
      for (const std::size_t other : fitting) {
        if (other > axis) doubts_.emplace_back(axis, other);
      }
      if (axes_[axis].empty()) axes_[axis] = name;
      strides.back()[axis] = slice.strides[0];
    }
    if (!meshed && std::ranges::count(axes_, "") > 0) refuse_shapes();
    for (std::size_t i = 0; i < slices_.size(); ++i) {
      if (slices_[i].shape == shape) full_.push_back(i);
      slices_[i].shape = shape;
      slices_[i].strides = strides[i];
    }
  }

  // Two axes of one length could be either way round, which matters unless nothing then changes.
  void check_symmetric(const Sizes& shape, std::size_t one, std::size_t other) const {
    const std::size_t width = slices_.size();
    Slice mirrored{.shape = shape, .strides = Sizes(shape.size(), 1)};
    for (std::size_t axis = shape.size() - 1; axis-- > 0;)
      mirrored.strides[axis] = mirrored.strides[axis + 1] * shape[axis + 1];
    std::swap(mirrored.strides[one], mirrored.strides[other]);
    for (std::size_t row = 0; row < table_.values.size() / width; ++row) {
      for (const std::size_t i : full_) {
        const double as_is = table_.values[row * width + i],
                     transposed = table_.values[mirrored.offset(row) * width + i];
        if (as_is == transposed || (std::isnan(as_is) && std::isnan(transposed))) continue;
        std::vector<std::string> point, swapped = axes_;
        std::swap(swapped[one], swapped[other]);
        for (std::size_t k = 0; k < width && request_.wanted.is_coordinate(table_.header[k]); ++k)
          point.push_back(fmt::format("{} = {:.6g}", label(k), table_.values[row * width + k]));
        request_.refuse(fmt::format(
            "has two axes of one length, so their order is unknown: at {}, {} is {:.6g} if it is "
            "indexed "
            "[{}], and {:.6g} if [{}]. Say which, as in {}",
            fmt::join(point, ", "), label(i), as_is, fmt::join(axes_, ", "), transposed,
            fmt::join(swapped, ", "), request_.with(fmt::format("order = {}", swapped))));
      }
    }
  }

  const TableRequest& request_;
  ArrayArchive archive_;
  NumberTable table_;
  std::vector<Slice> slices_;                                // by column
  Sizes full_;                                               // the columns that had the whole shape
  std::vector<std::string> axes_;                            // a coordinate along each
  std::vector<std::pair<std::size_t, std::size_t>> doubts_;  // axes that might be swapped
};

}  // namespace

NumberTable read_array_table(std::string_view bytes, const TableRequest& request) {
  return ArrayReader(bytes, request).read();
}

}  // namespace pinnscope
