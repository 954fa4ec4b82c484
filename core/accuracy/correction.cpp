#include "core/accuracy/correction.h"

#include "core/accuracy/error_estimate.h"
#include "core/model/windows.h"

namespace pinnscope {
namespace {

double length_of(const ErrorEstimate& window) {
  const Interval& time = window.correction->pieces[0].fields->domain().back();
  return time.high - time.low;
}

ErrorEstimate::Part joined_part(const std::vector<ErrorEstimate>& windows, std::size_t unknown) {
  ErrorEstimate::Part whole{.name = windows[0].unknowns[unknown].name,
                            .vanishes = true,
                            .free_constant = windows[0].unknowns[unknown].free_constant};
  double length = 0;
  for (const ErrorEstimate& window : windows) {
    length += length_of(window);
    whole.vanishes = whole.vanishes && window.unknowns[unknown].vanishes;
  }
  for (const ErrorEstimate& window : windows)
    whole.mean += length_of(window) / length * window.unknowns[unknown].mean;
  for (const ErrorEstimate& window : windows) {
    const ErrorEstimate::Part& part = window.unknowns[unknown];
    const double share = std::sqrt(length_of(window) / length);
    whole.error = std::hypot(whole.error, share * part.size * part.error);
    whole.bound = std::hypot(whole.bound, share * part.size * part.bound);
    whole.freedom = std::max(whole.freedom, part.freedom);
    const double own = part.vanishes == whole.vanishes ? share : 0;
    whole.size = std::hypot(whole.size, own * part.size);
    whole.variation =
        std::hypot(whole.variation, own * part.variation, share * (part.mean - whole.mean));
  }
  whole.error /= whole.size;
  whole.bound /= whole.size;
  return whole;
}

}  // namespace

Vector correction_of(const Correction& correction, const std::string& formula,
                     const Matrix& points) {
  Vector changes = Vector::Constant(points.rows(), std::numeric_limits<double>::quiet_NaN());
  for (std::size_t i = 0;
       const std::vector<Index>& rows : rows_by_piece(correction.pieces, points)) {
    const Correction::Stretch& piece = correction.pieces[i++];
    if (rows.empty()) continue;
    CompiledProblem problem = piece.fields->parts().problem;
    const Node node = compile_formula(formula, piece.fields->parts().experiment, problem);
    const LinearForm form(*piece.fields, piece.parameters, {node}, problem,
                          {points(rows, Eigen::indexing::all)});
    changes(rows) = piece.space.change(form, piece.weights).col(0);
  }
  return changes;
}

bool ErrorEstimate::is_about(const Experiment& experiment, const Vector& parameters) const {
  if (!correction) return false;
  const std::vector<Correction::Stretch>& pieces = correction->pieces;
  const Experiment& own = pieces[0].fields->parts().experiment;
  const Problem& problem = experiment.problem;
  if (own.network != experiment.network) return false;
  if (problem.windows.empty()) return own.problem == problem && pieces[0].parameters == parameters;
  const auto same = [](const Correction::Stretch& piece, const TimeWindow& window) {
    return std::ranges::equal(piece.parameters, window.parameters);
  };
  return own.problem.define == problem.define &&
         std::ranges::equal(pieces, problem.windows, same) &&
         std::ranges::equal(parameters, problem.trained_window()->parameters);
}

ErrorEstimate joined(const std::vector<ErrorEstimate>& windows) {
  for (const ErrorEstimate& window : windows) {
    if (!window.correction) return window;
  }
  ErrorEstimate whole = std::ranges::max(windows, {}, &ErrorEstimate::residual);
  const ErrorEstimate& freest = *std::ranges::max_element(
      windows, {}, [](const auto& window) { return std::pair(window.singular, window.stability); });
  whole.stability = freest.stability;
  whole.singular = freest.singular;
  whole.freest_place = freest.freest_place;
  const auto correction = std::make_shared<Correction>();
  for (const ErrorEstimate& window : windows) {
    Correction::Stretch& piece = correction->pieces.emplace_back(window.correction->pieces[0]);
    piece.from = piece.fields->domain().back().low;
    piece.until = piece.fields->domain().back().high;
    if (window.feature && (!whole.feature || window.feature->error > whole.feature->error))
      whole.feature = window.feature;
  }
  whole.correction = correction;
  whole.overall = 0;
  for (std::size_t i = 0; i < whole.unknowns.size(); ++i) {
    whole.unknowns[i] = joined_part(windows, i);
    whole.overall = std::max(whole.overall, whole.unknowns[i].error);
  }
  return whole;
}

}  // namespace pinnscope
