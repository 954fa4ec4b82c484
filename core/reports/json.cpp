
#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "core/advice/advice.h"
#include "core/advice/diagnosis.h"
#include "core/reports/analysis_report.h"
#include "core/run/runner.h"
#include "core/solve/solve.h"
#include "core/support/text.h"

// Every JSON form is written here, since that library is slow to compile.
#include <algorithm>

namespace pinnscope {
namespace {

using Json = nlohmann::ordered_json;

constexpr int results_format = 1;

std::string text_of(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

void add_measurement(const Measurement& measurement, Json& json) {
  json["loss"] = measurement.loss;
  json["relative_error"] = measurement.relative_error;
  json["covariance_norm"] = measurement.covariance_norm;
  json["covariance_estimated"] = measurement.covariance_estimated;
}

template <class Value>
Json or_null(const std::optional<Value>& value) {
  return value ? Json(*value) : Json();
}

Json batch_of(const StepRule& rule) {
  return rule.batch == batch_all ? Json("all") : Json(rule.batch);
}

// Only a PDE's unknowns have names.
void add_by_name(const NamedValues& errors, const NamedValues& inferred, Json& json) {
  for (const char* key : {"relative_errors", "inferred"}) json[key] = Json::object();
  for (const auto& [name, error] : errors) {
    if (!name.empty()) json["relative_errors"][name] = error;
  }
  for (const auto& [name, value] : inferred) json["inferred"][name] = value;
}

Json json_of(const NamedValues& losses) {
  Json list = Json::array();
  for (const auto& [name, loss] : losses) list.push_back({{"name", name}, {"loss", loss}});
  return list;
}

Json json_of(std::span<const Warning> warnings) {
  Json list = Json::array();
  for (const auto& [code, message] : warnings)
    list.push_back({{"code", code}, {"message", message}});
  return list;
}

}  // namespace

std::string to_csv(const RunReport& report) {
  const std::vector<Row>& rows = report.rows;
  const bool estimates = std::ranges::any_of(
      rows, [](const Row& row) { return row.measurement.covariance_estimated; });
  std::string text = fmt::format("step,time,method,member,loss,covariance_norm,relative_error{}",
                                 estimates ? ",covariance_estimated" : "");
  for (const std::string& name : report.columns) text += "," + csv_text(name);
  text += '\n';
  for (const Row& row : rows) {
    const Measurement& measured = row.measurement;
    fmt::format_to(std::back_inserter(text), "{},{},{},{},{},{},{}{}", row.step,
                   csv_number(row.time), name(row.method), row.member, csv_number(measured.loss),
                   csv_number(measured.covariance_norm), csv_number(measured.relative_error),
                   !estimates                      ? ""
                   : measured.covariance_estimated ? ",1"
                                                   : ",0");
    for (const double value : row.columns) text += "," + csv_number(value);
    text += '\n';
  }
  return text;
}

std::string to_json(const RunReport& report) {
  const Setup& setup = report.simulation.setup();
  const Objective& objective = setup.objective();
  Json json{{"format", results_format},
            {"title", setup.experiment().title},
            {"step_size", setup.step_size()},
            {"interrupted", report.interrupted},
            {"warnings", json_of(report.warnings())},
            {"runs", Json::array()}};
  for (std::size_t i = 0; const RunResult& result : report.results) {
    const Vector& parameters = report.simulation.tracks()[i++].state.parameters;
    Json run{{"method", name(result.method)},
             {"member", result.member},
             {"steps", result.steps},
             {"status", name(result.judgement.status)},
             {"outcome", name(result.judgement.outcome)}};
    add_measurement(result.measurement, run);
    run["reason"] = result.judgement.reason;
    run["held_out_loss"] = result.held_out_loss;
    add_by_name(objective.relative_errors(parameters), objective.inferred(parameters), run);
    if (objective.residuals_per_point(0) > 1)
      run["equations"] = json_of(objective.residual_losses(parameters, 0));
    if (predicts_oscillation(result.method)) run["predicted_loss"] = result.predicted_loss;
    json["runs"].push_back(std::move(run));
  }
  return text_of(json);
}

std::string to_json(const AnalysisReport& report, std::optional<double> target_loss,
                    std::span<const NamedDensity> densities) {
  Json json{{"format", results_format}, {"parameters", report.parameters}};
  add_measurement(report.measurement, json);
  json["gradient_norm"] = report.gradient_norm;
  json["at_minimizer"] = report.at_minimizer;
  json["sharpness"] = report.eigenvalues.front();
  json["eigenvalues"] = report.eigenvalues;
  json["batch_sharpness"] = report.batch_sharpness;
  for (const TermReport& term : report.terms) {
    json["terms"].push_back(
        {{"name", term.name}, {"loss", term.loss}, {"sharpness", term.sharpness}});
  }
  add_by_name(report.relative_errors, report.inferred, json);
  for (std::size_t i = 0; i < report.residual_losses.size(); ++i) {
    if (report.residual_losses[i].size() > 1)
      json["terms"][i]["residuals"] = json_of(report.residual_losses[i]);
  }
  for (std::size_t i = 0; i < densities.size(); ++i) {
    const SpectralDensity& density = densities[i].density;
    (i == 0 ? json : json["terms"][i - 1])["spectral_density"] = {{"nodes", density.nodes},
                                                                  {"weights", density.weights}};
  }
  const StepSettings& settings = report.settings;
  const StepLimits& limits = report.limits;
  json["step_size"] = settings.step_size;
  json["batch"] = batch_of(settings.rule);
  json["step_limit"] = {{"gd", limits.gd},
                        {"sgd_mean_square", limits.sgd_mean_square},
                        {"sgd_typical", limits.sgd_typical},
                        {"sde_mean_square", limits.sde_mean_square},
                        {"momentum", limit_of(Method::momentum, limits, settings.rule)},
                        {"momentum_mean_square", report.momentum.mean_square},
                        {"momentum_typical", report.momentum.typical},
                        {"approximate", limits.approximate}};
  json["warnings"] = json_of(report.warnings);
  json["noise_floor"] = {{"loss", report.noise.floor(settings)},
                         {"excess_loss", report.noise.excess(settings)},
                         {"minimizer_loss", report.noise.loss},
                         {"at_minimizer", report.noise.at_minimizer}};
  if (target_loss) {
    json["target"] = {
        {"loss", *target_loss},
        {"largest_step_size", or_null(report.noise.largest_step_size(settings, *target_loss))},
        {"smallest_batch", or_null(report.noise.smallest_batch(settings, *target_loss))}};
  }
  return text_of(json);
}

std::string to_json(const Minimum& minimum, double relative_error, double sharpness,
                    std::span<const Warning> warnings) {
  return text_of({{"format", results_format},
                  {"algorithm", minimum.algorithm},
                  {"iterations", minimum.iterations},
                  {"converged", minimum.stop == Stop::converged},
                  {"stop", name(minimum.stop)},
                  {"loss", minimum.loss},
                  {"gradient_norm", minimum.gradient_norm},
                  {"relative_error", relative_error},
                  {"sharpness", sharpness},
                  {"inferred", Json::object_t(minimum.inferred.begin(), minimum.inferred.end())},
                  {"warnings", json_of(warnings)}});
}

std::string to_json(const Advice& advice) {
  Json json{{"format", results_format},
            {"method", name(advice.method)},
            {"step_size", advice.step_size},
            {"reason", advice.reason},
            {"sharpness_at_start", advice.sharpness_at_start},
            {"sharpness_after_pilot", advice.sharpness_after_pilot},
            {"pilot_steps", advice.pilot_steps},
            {"cost", advice.cost},
            {"warnings", json_of(advice.warnings)},
            {"pilots", Json::array()}};
  for (const Pilot& pilot : advice.pilots) {
    json["pilots"].push_back({{"step_size", pilot.step_size},
                              {"median_loss", pilot.median_loss},
                              {"steps", pilot.steps},
                              {"runs", pilot.runs},
                              {"failed", pilot.failed}});
  }
  return text_of(json);
}

std::string to_json(const Diagnosis& diagnosis) {
  Json json{{"format", results_format},
            {"method", name(diagnosis.method)},
            {"outcome", name(diagnosis.outcome)},
            {"healthy", diagnosis.healthy},
            {"summary", diagnosis.summary},
            {"loss", diagnosis.loss},
            {"held_out_loss", diagnosis.held_out_loss},
            {"error_estimate", diagnosis.error},
            {"runs", diagnosis.runs},
            {"warnings", json_of(diagnosis.warnings)},
            {"findings", Json::array()}};
  const auto list_of = [](std::span<const Remedy> remedies) {
    Json list = Json::array();
    for (const Remedy& remedy : remedies) {
      list.push_back({{"set", remedy.set},
                      {"description", remedy.description},
                      {"held_out_loss", remedy.held_out_loss},
                      {"error_estimate", remedy.error},
                      {"gain", remedy.gain},
                      {"cost", remedy.cost},
                      {"trivial", remedy.trivial}});
    }
    return list;
  };
  for (const Diagnosis::Finding& finding : diagnosis.findings) {
    json["findings"].push_back({{"code", finding.code},
                                {"message", finding.message},
                                {"remedies", list_of(finding.remedies)},
                                {"did_not_help", list_of(finding.did_not_help)}});
  }
  if (const auto& trial = diagnosis.solved) {
    json["solve"] = {{"verdict", name(trial->trust)},
                     {"error_estimate", trial->error},
                     {"seconds", trial->seconds},
                     {"set", trial->set}};
  }
  return text_of(json);
}

std::string to_json(const SolveReport& solution) {
  const Experiment& chosen = solution.experiment;
  Json json{{"format", results_format},
            {"title", chosen.title},
            {"verdict", name(solution.assessment.trust)},
            {"reasons", solution.assessment.reasons},
            {"error_estimates", Json::object()},
            {"loss", solution.loss},
            {"held_out_loss", solution.held_out_loss},
            {"relative_error", solution.relative_error}};
  for (const auto& [name, error] : solution.assessment.errors)
    json["error_estimates"][name] = std::min(error, std::numeric_limits<double>::max());
  add_by_name(solution.relative_errors, solution.inferred, json);
  json["standard_errors"] = Json::object();
  for (const auto& [name, error] : solution.standard_errors) json["standard_errors"][name] = error;
  json["reached"] = solution.reached;
  json["iterations"] = solution.iterations;
  json["seconds"] = solution.seconds;
  json["stop"] = name(solution.end);
  Json methods = Json::array();
  for (const Method method : solution.methods) methods.push_back(name(method));
  json["chosen"] = {{"methods", methods},
                    {"scale", scaling_names[static_cast<std::size_t>(chosen.problem.scale)]},
                    {"hidden", chosen.network.hidden},
                    {"parameters", solution.parameters.size()},
                    {"interior", chosen.points.file.rows() > 0
                                     ? static_cast<std::int64_t>(chosen.points.file.rows())
                                     : chosen.points.interior},
                    {"boundary", chosen.points.boundary},
                    {"features", chosen.network.features},
                    {"windows", std::max<std::size_t>(chosen.problem.windows.size(), 1)},
                    {"redraws", solution.redraws},
                    {"starts", solution.starts}};
  for (Index i = 0; i < solution.sizes.size(); ++i) {
    json["chosen"]["scaling"][solution.assessment.errors[static_cast<std::size_t>(i)].first] = {
        {"offset", solution.offsets[i]}, {"size", solution.sizes[i]}};
  }
  json["warnings"] = json_of(solution.warnings);
  return text_of(json);
}

}  // namespace pinnscope
