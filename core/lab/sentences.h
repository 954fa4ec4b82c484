// In plain words: what each method should do, and what it did.
#pragma once

#include "core/lab/scene.h"
#include "core/lab/step_marks.h"

namespace pinnscope {

struct Sentence {
  Method method = Method::gd;
  std::string name;  // the method's, or that of its polish
  Forecast forecast = Forecast::unknown;
  std::string prediction;          // "should leave: η is 1.10 × its limit."
  std::string cause;               // of that forecast, in plain words
  std::optional<Outcome> outcome;  // the commonest, once it has been judged
  std::string result;              // "Oscillating", "12 burst, 8 converged"
  std::string reason;              // "the loss …"
  bool provisional = false;        // the run is still going
  bool in_the_red = false;  // the loss is down or falling, at a step size that its lane warns of

  // "GD should leave: η is 1.10 × its limit. So far oscillating: the loss …"
  [[nodiscard]] std::string text() const;
  // "oscillating", "12 burst, …", or before any outcome "should leave"
  [[nodiscard]] std::string badge(bool whole = false) const;
  // What is happening and why: "GD is oscillating, because η is 1.10 × its limit, so that …"
  [[nodiscard]] std::string story() const;
  [[nodiscard]] Tone tone() const;
  // While a lesson asks for it, or else while its run is being replaced.
  [[nodiscard]] Sentence without_verdict(bool asked) const {
    return {.method = method,
            .name = name,
            .prediction = asked ? "is for you to predict." : "is being set up."};
  }
};

// One for each method. `settings` may be newer than the scene's.
[[nodiscard]] std::vector<Sentence> sentences(const Scene& scene, const StepSettings& settings);

// Takes in newer judgements. While the run plays, a word has to hold for a while before it is
// shown.
void take_judgements(Scene& scene, Dated<std::vector<Judgement>> judgements);

// What the words on the first screen mean, a few plain words each.
[[nodiscard]] std::vector<std::string> glossary(const Scene& scene);

}  // namespace pinnscope
