// Why a run is stuck or spiky, and what to change. docs/diagnosis.md has the rules.
#pragma once

#include "core/accuracy/assessment.h"
#include "core/judge/outcome.h"
#include "core/support/parallel.h"
#include "core/training/setup.h"

namespace pinnscope {

// A change, and what a trial of it measured.
struct Remedy {
  std::string description;       // "a cosine schedule from a step size of 0.004"
  std::vector<std::string> set;  // overrides
  double held_out_loss = 0;      // with the experiment's own weights; the median over the runs
  double error = 0;              // estimated, and the median likewise; NaN if the model is no PDE
  double gain = 0;               // the experiment's error over this one; without one, its loss
  double cost = 1;               // of a run, over the experiment's
  bool trivial = false;          // most runs ended at a trivial solution
};

struct Diagnosis {
  struct Finding {
    std::string code;
    std::string message;           // a sentence, with its evidence in numbers
    std::vector<Remedy> remedies;  // its own cures, the best first, and then the general ones
    std::vector<Remedy> did_not_help;
  };

  // What `solve` made of the same problem.
  struct Solved {
    Trust trust = Trust::failed;
    double error = 0, seconds = 0;
    std::vector<std::string> set;  // overrides
  };

  Method method = Method::gd;
  Outcome outcome = Outcome::undecided;
  double loss = 0, held_out_loss = 0;  // the second is the median over the runs
  double error = 0;                    // as for a remedy
  int runs = 1;                        // seeds of each trial
  bool healthy = false;
  std::string summary;
  std::vector<Finding> findings;  // the worst first
  std::optional<Solved> solved;   // tried unless the run is healthy
  std::vector<Warning> warnings;
};

// Trains the first method as the experiment says, and then once more for each change that it tries.
// Remedies and health are judged by the estimated error, and never by a true solution.
[[nodiscard]] Diagnosis diagnose(const Setup& setup, const Progress& progress = {});

// What was tried and what came of it, as a sentence.
[[nodiscard]] std::string describe(const Remedy& remedy);

[[nodiscard]] std::string to_json(const Diagnosis& diagnosis);

}  // namespace pinnscope
