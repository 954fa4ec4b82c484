// What became of a run. docs/science.md has the rules.
#pragma once

#include <cstdint>
#include <string>

namespace pinnscope {

enum class Status : std::uint8_t { finished, diverged, frozen };

enum class Outcome : std::uint8_t {
  converged,
  descending,
  burst,
  oscillating,
  catapulted,
  lost,
  diverged,
  frozen,
  growing,
  noisy,
  stalled,
  undecided,
  edge,
};
inline constexpr std::size_t outcome_count = 13;

[[nodiscard]] const std::string& name(Status status);
[[nodiscard]] const std::string& name(Outcome outcome);

// What the word means, as a clause that can follow it.
[[nodiscard]] const std::string& explanation(Outcome outcome);

}  // namespace pinnscope
