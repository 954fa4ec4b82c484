// The Hessian's spectral density at an experiment's start, whole and by term.
#pragma once

#include "core/analysis/curvature_measures.h"
#include "core/run/analysis_report.h"

namespace pinnscope {

struct NamedDensity {
  std::string name;
  SpectralDensity density;
};

// The whole loss's first.
[[nodiscard]] std::vector<NamedDensity> densities_of(const Setup& setup,
                                                     const Progress& progress = {});

[[nodiscard]] std::string to_json(const AnalysisReport& report, std::optional<double> target_loss,
                                  std::span<const NamedDensity> densities);

}  // namespace pinnscope
