// What every command needs of the terminal. Results go to standard output, all else to standard
// error.
#pragma once

#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "app/progress_bar.h"

namespace CLI {
class App;
}

namespace pinnscope {

class Setup;

struct CommonOptions {
  std::vector<std::string> overrides;
  bool json = false;
  int threads = 0;
};

// --set, --json and --threads, which takes effect as it is parsed.
void add_common_options(CLI::App& command, CommonOptions& options);

// From the first call on, Ctrl-C or a termination requests a stop; a second one ends the program.
std::stop_token interrupt_token();

// Throws if the write fails, so that a full disk or a closed pipe is no success.
void print_output(std::string_view text);
void print_note(std::string_view line);

// The first row is the header.
void print_table(const std::vector<std::vector<std::string>>& rows);

[[nodiscard]] std::string brief(double value, int digits = 6);  // "-" if it is not a number

// The notices and warnings of a model.
void print_messages(const Setup& setup);

}  // namespace pinnscope
