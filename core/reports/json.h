// What a run gives, and its JSON and CSV forms.
#pragma once

#include <span>

#include "core/analysis/minimize.h"
#include "core/training/simulation.h"

namespace pinnscope {

struct Row {
  std::int64_t step = 0;
  double time = 0;
  Method method = Method::gd;
  int member = 0;
  Measurement measurement;
};

struct RunResult {
  Method method = Method::gd;
  int member = 0;
  std::int64_t steps = 0;
  Verdict verdict;
  Measurement measurement;
};

[[nodiscard]] std::vector<RunResult> results_of(const Simulation& simulation);

inline constexpr int results_format = 1;

[[nodiscard]] std::string to_json(const Setup& setup, std::span<const RunResult> results,
                                  bool interrupted);
[[nodiscard]] std::string to_json(const Minimum& minimum, double relative_error, double sharpness,
                                  std::span<const Warning> warnings = {});
[[nodiscard]] std::string to_csv(std::span<const Row> rows);

}  // namespace pinnscope
