// The file is the magic line, 64-bit little-endian fields in the order of the transfer functions
// below, and a CRC-32 of all that. A text or a list is its length and then its items.
#include "core/run/checkpoint.h"

#include <fmt/format.h>

#include <bit>
#include <boost/crc.hpp>
#include <boost/endian/conversion.hpp>
#include <utility>

#include "core/dynamics/method_kind.h"
#include "core/experiment/experiment_file.h"
#include "core/files/files.h"
#include "core/support/limits.h"

namespace pinnscope {
namespace {

constexpr std::string_view magic = "pinnscope checkpoint\n";
constexpr std::uint64_t checkpoint_format = 3;
constexpr std::size_t field_bytes = 8;

using NamedSection = std::pair<std::string_view, Vector OwnLoss::*>;
constexpr std::array own_sections{NamedSection{"drawn_at", &OwnLoss::drawn_at},
                                  NamedSection{"weights", &OwnLoss::weights}};

class Writer {
 public:
  template <class Value>
  void field(const Value& value) {
    std::array<unsigned char, field_bytes> raw{};
    if constexpr (std::is_floating_point_v<Value>) {
      boost::endian::store_little_u64(raw.data(), std::bit_cast<std::uint64_t>(value));
    } else {
      boost::endian::store_little_u64(raw.data(), static_cast<std::uint64_t>(value));
    }
    bytes.append(raw.begin(), raw.end());
  }

  template <class List, class Each>
  void list(const List& items, std::size_t /*fields_per_item*/, const Each& each) {
    field(items.size());
    for (const auto& item : items) each(item);
  }

  // By its place among the names that the saved experiment lists.
  void method(Method method, std::span<const Method> listed) {
    field(std::ranges::find(listed, method) - listed.begin());
  }
  void sections(const OwnLoss& own) {
    const auto each = [this](const auto& item) { field(item); };
    field(std::size(own_sections));
    for (const auto& [name, member] : own_sections) {
      list(name, 1, each);
      list(own.*member, 1, each);
    }
  }

  std::string bytes{magic};
};

class Reader {
 public:
  Reader(std::string_view bytes, std::string name) : rest_(bytes), name_(std::move(name)) {}

  void require(bool holds) const {
    if (!holds) throw InputError(name_, "is a checkpoint that is cut off or damaged");
  }

  std::string_view take(std::uint64_t count) {
    require(count <= rest_.size());
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return taken;
  }

  std::uint64_t word() {
    return boost::endian::load_little_u64(
        reinterpret_cast<const unsigned char*>(take(field_bytes).data()));
  }

  template <class Value>
  void field(Value& value) {
    if constexpr (std::is_floating_point_v<Value>) {
      value = std::bit_cast<double>(word());
    } else {
      value = static_cast<Value>(word());
    }
  }

  template <class List, class Each>
  void list(List& items, std::size_t fields_per_item, const Each& each) {
    const std::uint64_t count = word();
    require(count <= rest_.size() / (field_bytes * fields_per_item));
    items.resize(static_cast<decltype(items.size())>(count));
    for (auto& item : items) each(item);
  }

  void method(Method& method, std::span<const Method> listed) {
    const std::uint64_t place = word();
    require(place < listed.size());
    method = listed[place];
  }
  void sections(OwnLoss& own) {
    const auto each = [this](auto& item) { field(item); };
    for (std::uint64_t count = word(); count > 0; --count) {
      std::string name;
      list(name, 1, each);
      const auto section = std::ranges::find(own_sections, name, &NamedSection::first);
      require(section != own_sections.end());
      list(own.*section->second, 1, each);
    }
  }
  [[nodiscard]] std::size_t left() const { return rest_.size(); }

 private:
  std::string_view rest_;
  std::string name_;
};

// One description serves both directions.
template <class Archive, class Saved>
void transfer(Archive& archive, Saved& checkpoint, std::uint64_t format) {
  const auto fields = [&](auto&... values) { (archive.field(values), ...); };
  const auto items = [&](auto& list) { archive.list(list, 1, fields); };
  using enum Method;  // which had these numbers before format 3
  const std::vector<Method> methods =
      format >= 3 ? checkpoint.experiment.training.methods
                  : std::vector{gd,   sgd,         sde,     momentum,     adam,     lbfgs,
                                flow, flow_sample, central, gauss_newton, ssbroyden};
  archive.list(checkpoint.tracks, 14, [&](auto& track) {
    archive.method(track.method, methods);
    fields(track.member, track.state.step, track.changes_applied, track.diverged, track.polished,
           track.least_lately, track.peak_lately, track.losses.count, track.losses.first,
           track.losses.peak);
    if (double unused = 0; format < 3) fields(unused, unused, unused, unused);
    items(track.losses.recent);
    items(track.state.parameters);
    archive.list(track.state.memory, 1, items);
    if (format == 1) return;
    if (format == 2 && checkpoint.experiment.points.resample > 0) items(track.own.drawn_at);
    if (format >= 3) archive.sections(track.own);

    auto& stretch = track.stretch;
    fields(stretch.first_step, stretch.first_loss, stretch.count, stretch.block_length,
           stretch.rise_from, stretch.rise_to, stretch.quietest, stretch.group_peak);
    items(stretch.start);
    archive.list(stretch.blocks, 3,
                 [&](auto& block) { fields(block.sum, block.least, block.peak); });
  });
  archive.list(checkpoint.rows, 8, [&](auto& row) {
    auto& measured = row.measurement;
    fields(row.step, row.time);
    archive.method(row.method, methods);
    fields(row.member, measured.loss, measured.covariance_norm, measured.relative_error,
           measured.covariance_estimated);
  });
}

// They follow only where something was measured.
template <class Archive, class Saved>
void transfer_columns(Archive& archive, Saved& checkpoint) {
  const auto items = [&](auto& list) {
    archive.list(list, 1, [&](auto& item) { archive.field(item); });
  };
  archive.list(checkpoint.columns, 1, items);
  archive.list(checkpoint.rows, 1, [&](auto& row) { items(row.columns); });
}

std::uint64_t checksum(std::string_view bytes) {
  boost::crc_32_type crc;
  crc.process_bytes(bytes.data(), bytes.size());
  return crc.checksum();
}

// Format 1 kept only the last losses, so those since the last change stand for the stretch.
void recover_stretch(Track& track, const Training& training) {
  const LossRecord& losses = track.losses;
  const std::size_t changes = track.changes_applied;
  const std::int64_t changed = changes == 0 ? 0 : training.changes[changes - 1].step;
  const std::int64_t since =
      track.polished ? losses.count - track.state.step : track.state.step - changed;
  const std::int64_t known = std::clamp<std::int64_t>(since, 0, std::ssize(losses.recent));
  track.stretch.first_step = track.state.step - known;
  for (std::int64_t i = losses.count - known; i < losses.count; ++i)
    track.stretch.add(losses.recent[static_cast<std::size_t>(i) % LossRecord::window]);
  if (changes > 0 || track.polished) return;
  track.stretch.first_step = 0;
  track.stretch.first_loss = losses.first;
}

bool fits(const Stretch& stretch, Index size) {
  const std::int64_t length = stretch.block_length;
  return (stretch.start.size() == 0 || stretch.start.size() == size) && length >= 1 &&
         length <= std::max<std::int64_t>(stretch.count, 1) && stretch.count >= 0 &&
         stretch.count <= limits::steps && stretch.blocks.size() <= Stretch::most_blocks &&
         std::ssize(stretch.blocks) == (stretch.count + length - 1) / length &&
         std::ranges::all_of(stretch.blocks,
                             [](const Stretch::Block& block) { return block.sum >= 0; });
}

bool fits(const Track& track, std::size_t index, const Experiment& experiment) {
  const Training& training = experiment.training;
  const auto members = static_cast<std::size_t>(training.members);
  const Index size = experiment.parameter_count();
  const LossRecord& losses = track.losses;

  const auto sized = [&](const Vector& vector) {
    return kind_of(track.method).checks_memory || vector.size() == size;
  };
  return track.method == training.methods[index / members] &&
         std::cmp_equal(track.member, index % members) && track.state.parameters.size() == size &&
         (track.own.drawn_at.size() == 0 ||
          (track.own.drawn_at.size() == size && track.state.step > 0)) &&
         std::ranges::all_of(track.state.memory, sized) && track.state.step >= 0 &&
         track.state.step <= limits::steps && track.changes_applied <= training.changes.size() &&
         losses.count >= 0 && losses.count <= 4 * limits::steps &&
         losses.recent.size() ==
             std::min(static_cast<std::size_t>(losses.count), LossRecord::window) &&
         std::ranges::none_of(losses.recent, has_diverged) && fits(track.stretch, size);
}

}  // namespace

std::string encode_checkpoint(const Checkpoint& checkpoint) {
  Writer writer;
  const std::string experiment = to_toml(checkpoint.experiment);
  writer.field(checkpoint_format);
  writer.field(experiment.size());
  writer.bytes += experiment;
  transfer(writer, checkpoint, checkpoint_format);
  if (!checkpoint.columns.empty()) transfer_columns(writer, checkpoint);
  writer.field(checksum(writer.bytes));
  return std::move(writer.bytes);
}

bool looks_like_checkpoint(std::string_view bytes) { return bytes.starts_with(magic); }

Checkpoint decode_checkpoint(std::string_view bytes, const std::string& name) {
  if (!looks_like_checkpoint(bytes)) throw InputError(name, "is not a pinnscope checkpoint");
  Reader reader(bytes.substr(magic.size()), name);
  const std::uint64_t format = reader.word();
  if (format < 1 || format > checkpoint_format) {
    throw InputError(name, fmt::format("is a checkpoint of format {}, but this version of "
                                       "pinnscope reads formats from 1 up to {}",
                                       format, checkpoint_format));
  }
  const std::size_t sealed = bytes.size() - field_bytes;
  reader.require(Reader(bytes.substr(sealed), name).word() == checksum(bytes.substr(0, sealed)));
  Checkpoint checkpoint{parse_experiment({name, std::string(reader.take(reader.word()))})};
  transfer(reader, checkpoint, format);
  const std::size_t rows = checkpoint.rows.size();
  if (format > 1 && reader.left() > field_bytes) transfer_columns(reader, checkpoint);
  const Training& training = checkpoint.experiment.training;
  reader.require(reader.left() == field_bytes && checkpoint.rows.size() == rows &&
                 checkpoint.tracks.size() ==
                     training.methods.size() * static_cast<std::size_t>(training.members));
  for (std::size_t i = 0; i < checkpoint.tracks.size(); ++i)
    reader.require(fits(checkpoint.tracks[i], i, checkpoint.experiment));
  for (Track& track : checkpoint.tracks) {
    if (format == 1) recover_stretch(track, training);
  }
  for (const Row& row : checkpoint.rows) {
    reader.require(row.columns.size() == checkpoint.columns.size() && row.member >= 0 &&
                   row.member < training.members &&
                   std::ranges::count(training.methods, row.method) > 0);
  }
  return checkpoint;
}

Checkpoint load_checkpoint(const std::filesystem::path& path) {
  return decode_checkpoint(read_file(path, limits::binary_file_bytes), path.string());
}

}  // namespace pinnscope
