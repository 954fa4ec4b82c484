// A reader may refuse its input with an InputError. Any other exception, or a crash, is a finding.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

#include "core/support/error.h"

namespace pinnscope {

void read_fuzzed(const std::string& bytes);  // each fuzzer defines it

inline void require(bool holds, const char* what) {
  if (!holds) throw std::logic_error(what);
}

}  // namespace pinnscope

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    pinnscope::read_fuzzed({data, data + size});
  } catch (const pinnscope::InputError& error) {
    pinnscope::require(*error.what() != '\0', "a refusal has to say why");
  }
  return 0;
}
