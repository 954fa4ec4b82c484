#include "core/support/error.h"

#include <fmt/format.h>

namespace pinnscope {
namespace {

std::string lines_of(const std::vector<Diagnostic>& diagnostics) {
  std::string lines;
  for (const Diagnostic& diagnostic : diagnostics) {
    lines += (lines.empty() ? "" : "\n") + diagnostic.text();
  }
  return lines;
}

}  // namespace

std::string Diagnostic::text() const {
  std::string result = file;
  if (line > 0) result += fmt::format("{}{}", file.empty() ? "line " : ":", line);
  if (!result.empty()) result += ": ";
  if (!key.empty()) result += key + " ";
  result += message;
  if (column > 0) result += fmt::format(" (at character {})", column);
  return result;
}

InputError::InputError(std::vector<Diagnostic> diagnostics)
    : std::runtime_error(lines_of(diagnostics)), diagnostics_(std::move(diagnostics)) {}

InputError::InputError(const std::string& message) : InputError("", message) {}

InputError::InputError(const std::string& file, const std::string& message)
    : InputError(std::vector<Diagnostic>{{.file = file, .message = message}}) {}

}  // namespace pinnscope
