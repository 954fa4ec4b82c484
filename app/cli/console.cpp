#include "app/cli/console.h"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <atomic>
#include <condition_variable>
#include <csignal>
#include <thread>

#include "core/support/parallel.h"
#include "core/training/setup.h"

namespace pinnscope {
namespace {

std::atomic<bool> signalled = false;

void on_signal(int number) {
  signalled = true;
  std::signal(number, SIG_DFL);
}

// A signal handler may not request a stop itself, so a thread watches for its flag.
class InterruptWatch {
 public:
  InterruptWatch() {
    std::signal(SIGINT, on_signal);
    std::signal(SIGTERM, on_signal);
  }
  [[nodiscard]] std::stop_token token() const { return source_.get_token(); }

 private:
  std::stop_source source_;
  std::jthread watcher_{[this](const std::stop_token& done) {
    std::mutex mutex;
    std::condition_variable_any idle;
    std::unique_lock lock(mutex);
    while (!done.stop_requested() && !signalled) {
      idle.wait_for(lock, done, std::chrono::milliseconds(50), [] { return false; });
    }
    if (signalled) source_.request_stop();
  }};
};

void to_standard_error(std::string_view text) {
  static_cast<void>(std::fwrite(text.data(), 1, text.size(), stderr));
}

// A title from a file must not steer the terminal.
std::string printable(std::string_view text) {
  std::string result(text);
  std::ranges::replace_if(
      result,
      [](unsigned char letter) { return (letter < ' ' && letter != '\n') || letter == 0x7F; }, ' ');
  return result;
}

std::size_t width_of(std::string_view text) {
  return static_cast<std::size_t>(
      std::ranges::count_if(text, [](unsigned char byte) { return (byte & 0xC0U) != 0x80; }));
}

}  // namespace

void add_common_options(CLI::App& command, CommonOptions& options) {
  command
      .add_option("--set", options.overrides,
                  "Override one key, as in training.step_size=0.05; may be repeated")
      ->type_name("KEY=VALUE")
      ->allow_extra_args(false);
  command.add_flag("--json", options.json, "Print JSON with full precision instead of a table");
  command
      .add_option_function<int>(
          "--threads", [&options](int count) { set_thread_count(options.threads = count); },
          "Threads to use (default: all cores); results do not depend on it")
      ->check(CLI::Range(1, 1024));
}

std::stop_token interrupt_token() {
  static const InterruptWatch watch;
  return watch.token();
}

void print_output(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw std::system_error(errno, std::generic_category(), "writing to standard output failed");
  }
}

void print_note(std::string_view line) { to_standard_error(printable(line) + "\n"); }

void print_table(const std::vector<std::vector<std::string>>& rows) {
  std::vector<std::size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i + 1 < row.size(); ++i)
      widths[i] = std::max(widths[i], width_of(row[i]));
  }
  std::string text;
  for (const auto& row : rows) {
    std::string line;
    for (std::size_t i = 0; i < row.size(); ++i) {
      line += row[i];
      if (i + 1 < row.size()) line.append(widths[i] + 2 - width_of(row[i]), ' ');
    }
    text += line.substr(0, line.find_last_not_of(' ') + 1) + "\n";
  }
  print_output(printable(text));
}

std::string brief(double value, int digits) {
  return std::isnan(value) ? "-" : fmt::format("{:.{}g}", value, digits);
}

void print_messages(const Setup& setup) {
  for (const std::string& notice : setup.notices()) print_note("note: " + notice);
  for (const Warning& warning : setup.warnings()) print_note("warning: " + warning.message);
}

}  // namespace pinnscope
