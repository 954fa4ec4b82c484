// In plain words: what each method should do, and what it did.
#pragma once

#include "core/lab/scene.h"

namespace pinnscope {

enum class Tone : std::uint8_t { neutral, good, caution, bad };

struct Sentence {
  Method method = Method::gd;
  Forecast forecast = Forecast::unknown;
  std::string prediction;          // "should leave: η is 1.10 × its limit."
  std::optional<Outcome> outcome;  // the commonest, once it has been judged
  std::string result;              // "Oscillating", "12 burst, 8 converged"
  std::string reason;              // "the loss …"
  bool provisional = false;        // the run is still going

  // "GD should leave: η is 1.10 × its limit. So far oscillating: the loss …"
  [[nodiscard]] std::string text() const;
  // "oscillating", "12 burst, …", or before any outcome "should leave"
  [[nodiscard]] std::string badge() const;
};

// One for each method. `settings` may be newer than the scene's.
[[nodiscard]] std::vector<Sentence> sentences(const Scene& scene, const StepSettings& settings);

[[nodiscard]] Tone tone_of(Forecast forecast);
[[nodiscard]] Tone tone_of(Outcome outcome);

}  // namespace pinnscope
