#include "core/files/files.h"

#include <fmt/ranges.h>

#include <cerrno>
#include <cstdio>
#include <fstream>
#include <memory>
#include <random>
#include <system_error>

#ifdef _WIN32
#include <io.h>
#else
#include <unistd.h>
#include <algorithm>
#include <optional>
#include <set>
#endif

#include "core/files/outputs.h"
#include "core/support/error.h"

namespace pinnscope {
namespace {

namespace fs = std::filesystem;

std::string last_error() { return std::generic_category().message(errno); }

struct CloseFile {
  void operator()(std::FILE* file) const { static_cast<void>(std::fclose(file)); }
};
using File = std::unique_ptr<std::FILE, CloseFile>;

File open_for_writing(const fs::path& path, const char* mode, const fs::path& shown) {
  File file(std::fopen(path.string().c_str(), mode));
  if (!file) throw InputError(shown.string(), "cannot be written: " + last_error());
  return file;
}

[[noreturn]] void fail_writing(const fs::path& path, const std::string& cause) {
  throw std::runtime_error(fmt::format("{}: writing failed: {}", path.string(), cause));
}

void put(std::FILE* file, std::string_view content, const fs::path& shown) {
  const bool whole =
      content.empty() || std::fwrite(content.data(), 1, content.size(), file) == content.size();
  if (!whole || std::fflush(file) != 0) fail_writing(shown, last_error());
}

bool reach_disk(std::FILE* file) {
#ifdef _WIN32
  return _commit(_fileno(file)) == 0;
#else
  return fsync(fileno(file)) == 0;
#endif
}

// Where a chain of links ends, whether or not a file is there yet. Nothing if it passes through one
// of the process's own descriptors, as /dev/fd/3 does.
std::optional<fs::path> link_target(fs::path path) {
  std::error_code error;
  for (int hops = 0; hops < 40; ++hops) {
    const fs::path folder = fs::absolute(path, error).parent_path();
    if (fs::equivalent(folder, "/dev/fd", error)) return {};
    if (!fs::is_symlink(path, error)) return folder / path.filename();
    path = folder / fs::read_symlink(path, error);
  }
  throw InputError(path.string(), "cannot be written: its links go round in a circle");
}

// The standard stream that already writes to this file, or null.
std::FILE* standard_stream_to(const fs::path& path) {
  std::error_code ignored;
  if (fs::equivalent(path, "/dev/stdout", ignored)) return stdout;
  return fs::equivalent(path, "/dev/stderr", ignored) ? stderr : nullptr;
}

// A pipe, a device or a file that the shell has opened for us is added to, never replaced.
bool is_stream(const fs::path& path) {
  std::error_code ignored;
  return fs::is_other(path, ignored) || standard_stream_to(path) != nullptr || !link_target(path);
}

// A new file beside the target, which is removed unless it takes the target's place.
class Draft {
 public:
  explicit Draft(const fs::path& path) : shown_(path) {
    std::error_code error;
    if (!path.has_filename() || fs::is_directory(path, error)) {
      throw InputError(fmt::format("\"{}\" cannot be written: it names no file", path.string()));
    }
    // Through a link, it is the file that is replaced and not the link.
    target_ = *link_target(path);
    if (fs::exists(target_, error)) open_for_writing(target_, "ab", shown_);
    draft_ = target_.parent_path() / fmt::format(".pinnscope-{:08x}.tmp", std::random_device()());
    file_ = open_for_writing(draft_, "wbx", shown_);
  }

  ~Draft() {
    file_.reset();
    std::error_code ignored;
    fs::remove(draft_, ignored);
  }
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;

  void commit(std::string_view content) {
    put(file_.get(), content, shown_);
    if (!reach_disk(file_.get()) || std::fclose(file_.release()) != 0) {
      fail_writing(shown_, last_error());
    }
    std::error_code error;
    const fs::file_status old = fs::status(target_, error);
    if (!error) fs::permissions(draft_, old.permissions(), error);
    fs::rename(draft_, target_, error);
    if (error) fail_writing(shown_, error.message());
  }

 private:
  fs::path shown_, target_, draft_;
  File file_;
};

}  // namespace

std::string read_file(const fs::path& path, std::uintmax_t most_bytes) {
  const auto refuse_size = [&] {
    return InputError(path.string(),
                      fmt::format("is larger than the limit of {} MiB", most_bytes >> 20U));
  };
  std::error_code error;
  if (fs::is_directory(path, error)) throw InputError(path.string(), "is a folder, not a file");
  if (const auto size = fs::file_size(path, error); !error && size > most_bytes) {
    throw refuse_size();
  }
  std::ifstream stream(path, std::ios::binary);
  if (!stream) throw InputError(path.string(), "cannot be read: " + last_error());
  // In pieces, since a pipe has no size.
  std::string content;
  std::string piece(std::size_t{1} << 16U, '\0');
  while (stream) {
    stream.read(piece.data(), static_cast<std::streamsize>(piece.size()));
    content.append(piece, 0, static_cast<std::size_t>(stream.gcount()));
    if (content.size() > most_bytes) throw refuse_size();
  }
  if (stream.bad()) throw InputError(path.string(), "cannot be read: " + last_error());
  return content;
}

void write_file(const fs::path& path, std::string_view content) {
  if (std::FILE* stream = standard_stream_to(path)) {
    put(stream, content, path);
  } else if (is_stream(path)) {
    put(open_for_writing(path, "ab", path).get(), content, path);
  } else {
    Draft(path).commit(content);
  }
}

void check_writable(const fs::path& path) {
  if (!is_stream(path)) const Draft trial(path);
}

void check_outputs(std::span<const fs::path> outputs, std::span<const std::string> inputs) {
  std::error_code ignored;
  std::set<fs::path> taken;
  for (const fs::path& path : outputs) {
    if (path.empty() || is_stream(path)) continue;
    for (const std::string& input : inputs) {
      if (!fs::equivalent(path, input, ignored)) continue;
      throw InputError(path.string(),
                       "is one of the command's own inputs, and would be overwritten; choose "
                       "another name for the output");
    }
    check_writable(path);
    if (!taken.insert(fs::weakly_canonical(*link_target(path), ignored)).second) {
      throw InputError(path.string(), "is named twice, and one output would overwrite the other");
    }
  }
}

void Attempts::operator()(const std::function<void()>& write) {
  try {
    write();
  } catch (const std::runtime_error& error) {
    if (std::ranges::count(failures_, error.what()) == 0) failures_.emplace_back(error.what());
  }
}

void Attempts::finish() const {
  if (!failures_.empty()) throw std::runtime_error(fmt::to_string(fmt::join(failures_, "\n")));
}

}  // namespace pinnscope
