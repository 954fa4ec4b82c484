#include "core/reports/analysis_report.h"

#include "core/analysis/covariance.h"
#include "core/analysis/curvature_measures.h"

namespace pinnscope {

AnalysisReport analyze(const Setup& setup, const Progress& progress) {
  const auto reached = [&](double share) {
    if (progress) progress(share);
  };
  const Objective& objective = setup.analysis_objective();
  const Vector& centre = setup.centre();
  AnalysisReport report{.parameters = centre.size()};
  reached(0);
  const Mode& mode = setup.mode();
  report.settings = setup.settings();
  report.at_minimizer = setup.at_minimizer();
  reached(0.15);
  const Vector eigenvalues = top_spectrum(objective, centre, 10).values;
  report.eigenvalues.assign(eigenvalues.begin(), eigenvalues.end());
  report.eigenvalues[0] = mode.sharpness;  // to the last digit the one that the limits use
  reached(0.55);
  report.limits = setup.limits(report.settings.rule);
  reached(0.75);
  report.momentum = setup.limits(Method::momentum, report.settings.rule);
  report.warnings = setup.warnings();
  reached(0.85);
  Vector gradient;
  const double loss = objective.gradient(centre, {}, gradient);
  const CovarianceSize covariance = covariance_size(objective, centre, report.settings);
  report.measurement = {loss, covariance.norm, objective.relative_error(centre),
                        covariance.estimate};
  report.gradient_norm = gradient.norm();
  const std::vector<double> losses = objective.term_losses(centre);
  const std::vector<double> parts = sharpness_by_term(objective, centre, mode.direction);
  for (std::size_t i = 0; i < losses.size(); ++i)
    report.terms.push_back({objective.terms()[i].name, losses[i], parts[i]});
  for (std::size_t i = 0; i < losses.size(); ++i)
    report.residual_losses.push_back(objective.residual_losses(centre, i));
  report.relative_errors = objective.relative_errors(centre);
  report.inferred = objective.inferred(centre);
  report.noise = setup.noise();
  report.batch_sharpness = batch_sharpness(objective, centre, report.settings.rule);
  return report;
}

std::vector<NamedDensity> densities_of(const Setup& setup, const Progress& progress) {
  const FlushDenormals flush;
  const Objective& objective = setup.analysis_objective();
  std::vector<NamedDensity> all{{"whole loss", spectral_density(objective, setup.centre())}};
  for (std::size_t i = 0; i < objective.terms().size(); ++i) {
    if (progress)
      progress(static_cast<double>(i + 1) / static_cast<double>(objective.terms().size() + 1));
    all.push_back(
        {objective.terms()[i].name, spectral_density(objective, setup.centre(), {.term = i})});
  }
  return all;
}

}  // namespace pinnscope
