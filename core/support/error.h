// Bad input, as opposed to a fault of ours or of the machine: programs exit with 2 for it.
#pragma once

#include <stdexcept>
#include <string>
#include <vector>

namespace pinnscope {

struct Diagnostic {
  std::string file;     // or "--set"; empty when the input came from no file
  int line = 0;         // from 1; 0 when unknown
  std::string key;      // dotted, such as "problem.boundary[0].condition"
  std::string message;  // reads on from the key: "is -0.05, but must be above 0"
  int column = 0;       // the character within a formula, from 1; 0 when it is about no character
  // The kind of mistake: "syntax", "unknown-key", "formula", "undefined-name" or "value".
  std::string code = "value";

  // "helmholtz.toml:31: training.step_size is -0.05, but must be above 0"
  [[nodiscard]] std::string text() const;
};

// Something that stops no run, but that its user should know first. The message names the cure.
struct Warning {
  std::string code;  // such as "missing-condition"
  std::string message;
  bool operator==(const Warning&) const = default;
};

// Carries every mistake that was found; what() has one line for each.
class InputError : public std::runtime_error {
 public:
  explicit InputError(std::vector<Diagnostic> diagnostics);
  explicit InputError(const std::string& message);
  InputError(const std::string& file, const std::string& message);

  [[nodiscard]] const std::vector<Diagnostic>& diagnostics() const { return diagnostics_; }

 private:
  std::vector<Diagnostic> diagnostics_;
};

}  // namespace pinnscope
