// Whether a solution can be trusted, and why. docs/solving.md has the rules.
#pragma once

#include "core/accuracy/error_estimate.h"

namespace pinnscope {

enum class Trust : std::uint8_t {
  trusted,  // the error is estimated to be under 1%, and the estimate can be relied on
  doubtful,
  failed,  // this is no solution
};

[[nodiscard]] const std::string& name(Trust trust);

struct Assessment {
  Trust trust = Trust::trusted;
  std::vector<std::string> reasons;  // sentences, with the evidence and what to change
  NamedValues errors;                // by unknown; 1 or more means that no digit is known
  std::vector<Warning> warnings;     // "undetermined" and "free-constant"
  bool blind = false;                // there is an error that the residual cannot show

  // Lowers the verdict to `most`. The gravest reasons come first.
  void object(Trust most, std::string reason);
};

[[nodiscard]] Assessment assess(const Fields& fields, const ErrorEstimate& estimate);

// "0.3%", or "over 100%"
[[nodiscard]] std::string error_text(double error);

}  // namespace pinnscope
