// The commands, each with the functions that the command line calls.
#include "core/advice/advice.h"
#include "core/advice/diagnosis.h"
#include "core/facade/facade.h"
#include "core/reports/analysis_report.h"
#include "core/run/runner.h"
#include "core/solve/solve.h"
#include "core/study/study.h"

namespace pinnscope::facade {

Report analyze(const Model& model, bool density, const Progress& progress) {
  const AnalysisReport report = pinnscope::analyze(model.setup(), progress);
  return {to_json(report, {},
                  density ? densities_of(model.setup(), progress) : std::vector<NamedDensity>{})};
}

Report run(const Model& model, bool record, const Texts& measures, const Progress& progress) {
  record = record || !measures.empty();
  const RunReport run =
      run_experiment(model.setup(), {.record = record, .progress = progress, .measures = measures});
  const CancelScope shield({});
  Report report{to_json(run), record ? to_csv(run) : ""};

  for (const Track& track : run.simulation.tracks()) {
    const Vector& end = track.state.parameters;
    auto& trained = report.models.emplace_back();
    if (end.allFinite()) trained = model.with_starts({{"trained", end}});
  }
  return report;
}

Report solve(const Model& model, double seconds, const Progress& progress) {
  const SolveReport solution = pinnscope::solve(model.setup().experiment(), seconds, progress);
  const CancelScope shield({});
  return {.json = to_json(solution), .models = {Model(Setup(solution.experiment))}};
}

Report advise(const Model& model, const Progress& progress) {
  return {to_json(pinnscope::advise(model.setup(), progress))};
}

Report diagnose(const Model& model, const Progress& progress) {
  return {to_json(pinnscope::diagnose(model.setup(), progress))};
}

Report study(const Source& study, const Model* model, const Texts& overrides,
             const std::filesystem::path& directory, const Progress& progress) {
  const Study plan = model == nullptr ? Study(study, overrides)
                                      : Study(study, model->setup().experiment(), overrides);
  const auto tell = [&](const StudyProgress& now) {
    if (progress) progress(now.share);
  };
  StudyResult result = plan.run({.progress = tell, .directory = directory});
  return {.json = to_json(result), .figures = std::move(result.figures)};
}

}  // namespace pinnscope::facade
