// Keeps a command's outputs from harming its inputs, or each other.
#pragma once

#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <vector>

namespace pinnscope {

// Throws InputError for an output that cannot be written, is one of the inputs, or is named twice.
// Empty paths are passed over.
void check_outputs(std::span<const std::filesystem::path> outputs,
                   std::span<const std::string> inputs);

// Lets the other outputs be written when one fails.
class Attempts {
 public:
  void operator()(const std::function<void()>& write);
  // Throws std::runtime_error with every failure, if there was any.
  void finish() const;

 private:
  std::vector<std::string> failures_;
};

}  // namespace pinnscope
