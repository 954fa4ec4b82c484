// A hidden file beside each companion holds its checksum, since a CSV file has no room for one.
#include "core/files/companion_file.h"

#include <fmt/format.h>

#include <boost/crc.hpp>

#include "core/files/files.h"
#include "core/files/outputs.h"
#include "core/support/error.h"

namespace pinnscope {
namespace {

constexpr std::uintmax_t most_companion_bytes = 64U << 20U;

std::filesystem::path checksum_path(const std::filesystem::path& companion) {
  return companion.parent_path() / ("." + companion.filename().string() + ".checksum");
}

std::string checksum_line(std::string_view content) {
  boost::crc_32_type crc;
  crc.process_bytes(content.data(), content.size());
  return fmt::format("{:08x} {}\n", crc.checksum(), content.size());
}

bool replacing_loses_nothing(const std::filesystem::path& path, std::string_view content) {
  std::error_code ignored;
  if (!std::filesystem::exists(std::filesystem::symlink_status(path, ignored))) return true;
  if (!std::filesystem::is_regular_file(path, ignored)) return false;
  try {
    const std::string old = read_file(path, most_companion_bytes);
    return old == content ||
           read_file(checksum_path(path), most_companion_bytes) == checksum_line(old);
  } catch (const InputError&) {
    return false;  // nothing shows that pinnscope wrote it
  }
}

}  // namespace

CompanionFile write_with_companion(const std::filesystem::path& named, std::string_view content,
                                   std::string_view ending, std::string_view companion) {
  std::filesystem::path usual = named;
  usual.replace_extension() += ending;
  CompanionFile file{usual};
  for (int number = 2; !replacing_loses_nothing(file.path, companion); ++number) {
    file.path.replace_filename(
        fmt::format("{}_{}{}", usual.stem().string(), number, usual.extension().string()));
  }
  if (file.path != usual) {
    file.note = fmt::format("{} is not as pinnscope wrote it, so it is kept; the new one is {}",
                            usual.filename().string(), file.path.filename().string());
  }
  check_writable(file.path);
  Attempts attempt;
  attempt([&] { write_file(named, content); });
  attempt([&] {
    write_file(file.path, companion);
    write_file(checksum_path(file.path), checksum_line(companion));
  });
  attempt.finish();
  return file;
}

}  // namespace pinnscope
