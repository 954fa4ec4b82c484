// The geometry at an experiment's start, before any nudge.
#pragma once

#include <optional>

#include "core/analysis/curvature_measures.h"
#include "core/analysis/minimize.h"
#include "core/support/parallel.h"
#include "core/training/simulation.h"

namespace pinnscope {

struct TermReport {
  std::string name;
  double loss = 0;
  double sharpness = 0;  // its part of λ
};

struct AnalysisReport {
  Index parameters = 0;
  Measurement measurement;
  double gradient_norm = 0;
  std::vector<double> eigenvalues;  // the largest ten
  std::vector<TermReport> terms;
  StepSettings settings;
  StepLimits limits;
  bool at_minimizer = false;
  NoiseModel noise;
  MethodLimits momentum;
  std::vector<Warning> warnings;
  double batch_sharpness = 0;  // the mean of gᵀH_B·g/|g|² over batches, to 2%
  NamedValues relative_errors{}, inferred{};
  std::vector<NamedValues> residual_losses{};  // by term
};

[[nodiscard]] AnalysisReport analyze(const Setup& setup, const Progress& progress = {});

struct NamedDensity {
  std::string name;
  SpectralDensity density;
};
// Of the whole loss, and then of each term.
[[nodiscard]] std::vector<NamedDensity> densities_of(const Setup& setup,
                                                     const Progress& progress = {});

// With a target loss, it also gives the largest step size and the smallest batch that reach it.
[[nodiscard]] std::string to_json(const AnalysisReport& report, std::optional<double> target_loss,
                                  std::span<const NamedDensity> densities);
[[nodiscard]] std::string to_json(const Minimum& minimum, double relative_error, double sharpness,
                                  std::span<const Warning> warnings);

}  // namespace pinnscope
