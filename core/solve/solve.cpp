#include "core/solve/solve.h"

#include "core/experiment/validate.h"
#include "core/solve/fit.h"
#include "core/solve/restate.h"
#include "core/solve/search.h"
#include "core/support/number_text.h"
#include "core/support/text.h"

namespace pinnscope {
namespace {

// Given weights keep their meaning, and so their scaling and their network.
Posed pose(Experiment experiment, std::vector<std::string>& notices) {
  if (experiment.kind != ModelKind::pinn)
    throw InputError(experiment.origin.file,
                     "is no PDE, so there is nothing to solve; minimize finds a minimizer");
  const Start start = experiment.problem.windows.empty() ? experiment.training.start : Start();
  experiment.training = {
      .start = start, .nudge = start.random() ? 0 : 1e-8, .seed = experiment.training.seed};
  bool own_network = false;
  if (start.random()) {
    experiment.minimizers.clear();
    experiment.problem.windows.clear();
    experiment.problem.window = 1;
    experiment.problem.scale = Scaling::automatic;
    if (auto mistakes = validate(experiment); !mistakes.empty())
      throw InputError(std::move(mistakes));
    notices = restate(experiment);
    own_network = experiment.network.hidden == Network().hidden &&
                  !experiment.origin.places.contains("network.hidden");
    if (own_network) experiment.network.hidden = usual_hidden_layers(experiment.problem);
  }
  choose_points(experiment);
  return {std::move(experiment), own_network};
}

// Without the constant that the problem leaves free, if any.
void add_true_errors(const Fields& fields, SolveReport& result) {
  if (fields.truth().size() == 0) return;
  const std::vector<int>& solved = fields.parts().solved;
  Matrix truth = fields.truth().reshaped(Eigen::AutoSize, std::ssize(solved));
  Matrix misses = fields.solution(result.parameters).reshaped(truth.rows(), truth.cols()) - truth;
  for (Index i = 0; const int unknown : solved) {
    const ErrorEstimate::Part& part = result.estimate->unknowns[static_cast<std::size_t>(unknown)];
    for (Matrix* table : {&truth, &misses})
      table->col(i).array() -= part.free_constant ? table->col(i).mean() : 0;
    result.relative_errors.emplace_back(part.name, misses.col(i).norm() / truth.col(i).norm());
    ++i;
  }
  result.relative_error = misses.reshaped().norm() / truth.reshaped().norm();
}

// For a reason that explains the others of its grade.
void object_first(Assessment& assessment, Trust most, std::string reason) {
  const bool appended = assessment.trust == most;
  assessment.object(most, std::move(reason));
  if (appended) std::ranges::rotate(assessment.reasons, assessment.reasons.end() - 1);
}

// `stated` is the model of the whole problem, and `model` that of the result.
void add_verdict(const Fields& stated, const Fields& model, const Found& found,
                 SolveReport& result) {
  Assessment& assessment = result.assessment = assess(stated, *result.estimate);
  result.warnings = stated.posing_warnings();
  // A source that lies between the points makes 0 look like the solution.
  if (assessment.trust == Trust::trusted &&
      !std::ranges::all_of(result.estimate->unknowns, &ErrorEstimate::Part::vanishes))
    std::erase_if(result.warnings,
                  [](const Warning& each) { return each.code == "trivial-solution"; });
  std::ranges::copy(assessment.warnings, std::back_inserter(result.warnings));
  if (const auto fault = model.domain_fault(result.parameters)) {
    result.warnings.push_back(*fault);
    assessment.object(Trust::failed, fault->message + ".");
  }
  if (found.collapse) {
    result.warnings.push_back(
        {"trivial-solution", "The result is no solution: " + *found.collapse});
    assessment.object(Trust::failed, "It fell to a trivial solution: " + *found.collapse + ".");
  }
  // A network that has not solved its equation misses the data for that reason.
  if (found.misfit && result.estimate->residual < 0.01) {
    result.warnings.push_back(*found.misfit);
    object_first(assessment, Trust::doubtful, found.misfit->message);
  }
  if (const auto& [name, low, high] = stated.domain().back(); result.reached < high) {
    constexpr std::array causes{
        "no window that followed could be solved. The solution may blow up there",
        "the time ran out", "it was stopped"};
    object_first(
        assessment, Trust::failed,
        fmt::format("The march got only to {} = {} of {}, since {}. The estimates are of that "
                    "part, and beyond it there are no values.",
                    name, number_text(result.reached, digits_to_tell(result.reached, high)),
                    number_text(high), causes.at(static_cast<std::size_t>(found.end))));
  }
  if (!found.remark.empty()) assessment.reasons.push_back(found.remark);
}

void add_found(const Posed& posed, const Found& found, SolveReport& result) {
  result.experiment = found.experiment;
  result.parameters = found.parameters;
  result.held_out_loss = found.held_out_loss;
  result.estimate = found.estimate;
  result.end = found.end;
  result.standard_errors = found.standard_errors;
  const Setup setup(result.experiment);
  const Fields& model = *fields_of(setup.objective());
  const std::vector<TimeWindow>& windows = result.experiment.problem.windows;
  add_true_errors(model, result);
  result.inferred = model.inferred(result.parameters);
  if (windows.empty()) {
    result.loss = model.loss(result.parameters);
    result.reached = model.domain().back().high;
    result.offsets = model.parts().problem.output_offsets;
    result.sizes = model.parts().problem.output_sizes;
    std::ranges::copy(setup.notices(), std::back_inserter(result.notices));
    return add_verdict(model, model, found, result);
  }
  result.loss = found.loss;
  result.reached = windows.back().until;
  const Setup whole(posed.experiment);
  // Each window has scales of its own.
  std::ranges::copy_if(
      whole.notices(), std::back_inserter(result.notices),
      [](const std::string& notice) { return !notice.starts_with("Automatic scaling"); });
  add_verdict(*fields_of(whole.objective()), model, found, result);
}

}  // namespace

std::vector<std::int64_t> usual_hidden_layers(const Problem& problem) {
  if (problem.domain.size() == 1) return {16, 16};
  return {20, 20, 20};
}

std::string SolveReport::verdict() const {
  std::vector<std::string> errors;
  errors.reserve(assessment.errors.size());
  for (const auto& [unknown, error] : assessment.errors)
    errors.push_back(fmt::format("{} for {}", error_text(error), unknown));
  constexpr std::array openings{"The solution is trusted", "The solution is doubtful",
                                "Solving failed, and this is no solution"};
  return fmt::format("{}. The estimated error is {}.",
                     openings[static_cast<std::size_t>(assessment.trust)], listed(errors));
}

std::string SolveReport::summary() const {
  std::vector<std::string> labels;
  labels.reserve(methods.size());
  for (const Method method : methods) labels.push_back(label(method));
  const std::size_t windows = experiment.problem.windows.size();
  std::string text = fmt::format(
      "{}{} reached a loss of {}{}, and {} on fresh points, in {} iterations and {} seconds.",
      windows == 0
          ? ""
          : fmt::format("It marched through {} window{}. ", windows, windows == 1 ? "" : "s"),
      listed(labels), windows == 0 ? "" : "at most ", number_text(loss, 2),
      number_text(held_out_loss, 2), count_text(iterations), number_text(seconds, 2));
  if (std::isfinite(relative_error))
    text += fmt::format(" Against the given truth, the error is {}.", error_text(relative_error));
  for (std::size_t i = 0; const auto& [coefficient, value] : inferred) {
    const double noise = i < standard_errors.size() ? standard_errors[i].second : NAN;
    // Only the digits that its errors support.
    const double error = std::fmax(estimate->correction ? estimate->coefficients[i].error : 1,
                                   noise / std::abs(value));
    const int digits = static_cast<int>(std::clamp(1.5 - std::log10(error), 2.0, 12.0));
    text +=
        fmt::format(" {} is {}{}.", coefficient, number_text(value, digits),
                    std::isnan(noise) ? "" : ", with a standard error of " + number_text(noise, 2));
    ++i;
  }
  constexpr std::array endings{" It stopped when the loss fell no further.", " The time ran out.",
                               " It was stopped, and this is the best so far."};
  return text + endings[static_cast<std::size_t>(end)];
}

SolveReport solve(const Experiment& experiment, double seconds, const Progress& progress,
                  const Front& front) {
  if (!(seconds > 0))
    throw InputError(
        fmt::format("the time to solve in is {} seconds, but must be above 0", seconds));
  const FlushDenormals flush;
  Budget budget(seconds, progress);
  SolveReport result;
  const Posed posed = pose(experiment, result.notices);
  std::variant<HeadStart, Found> found = march(posed, budget, front);
  if (const HeadStart* start = std::get_if<HeadStart>(&found)) {
    budget.starts = 0;
    found = fit_one_network(posed, *start, budget);
  }
  const CancelScope shield({});
  add_found(posed, std::get<Found>(found), result);
  result.methods = budget.methods;
  result.iterations = budget.iterations;
  result.starts = budget.starts;
  result.redraws = budget.redraws;
  result.seconds = budget.elapsed();
  return result;
}

const std::string& name(SolveReport::End end) {
  static const std::array<std::string, 3> names{"no-gain", "time", "interrupted"};
  return names[static_cast<std::size_t>(end)];
}

}  // namespace pinnscope
