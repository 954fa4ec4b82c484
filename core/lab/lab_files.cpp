// Tells the kinds of file apart by what is in them.
#include "core/lab/lab_files.h"

#include "core/experiment/experiment_file.h"
#include "core/files/files.h"
#include "core/lab/edits.h"
#include "core/lab/monitor_log.h"
#include "core/study/study.h"
#include "core/support/limits.h"
#include "core/support/text.h"

namespace pinnscope {
namespace {

Session overridden(Session session, std::span<const std::string> overrides) {
  if (overrides.empty()) return session;
  // The saved run is no longer a run of this experiment.
  session.experiment = with_overrides(session.experiment, overrides);
  session.tracks.clear();
  session.previous.clear();
  session.rows.clear();
  session.history = {};
  return session;
}

}  // namespace

Opened open_text(const Source& source, const std::string& name,
                 std::span<const std::string> overrides) {
  if (looks_like_session(source.text)) {
    return overridden(decode_session(source.text, source.name), overrides);
  }
  Document document(source);
  const Section root = document.root();
  if (root.has("study")) return StudyToOpen{source, {overrides.begin(), overrides.end()}};
  if (root.has("lesson") || root.has("step")) {
    return LessonToOpen{source, {overrides.begin(), overrides.end()}};
  }
  Session session{.experiment = parse_experiment(source, overrides), .source = name};
  session.speed = watching_speed(session.experiment);
  return session;
}

Opened open_named(const std::string& name, std::span<const std::string> overrides) {
  if (name.empty()) {
    return overridden({.experiment = opening_example(), .source = opening_name}, overrides);
  }
  const std::filesystem::path path = path_of(name);
  const std::filesystem::path results =
      path.filename() == "summary.json" ? (path / "..").lexically_normal() : path;
  if (const std::optional<Source> study = stored_study(results)) {
    if (!overrides.empty())
      throw InputError(name, "holds the results of a study, which --set cannot change");
    return StudyToOpen{*study, {}, results};
  }
  std::error_code ignored;
  const char* folder = is_resource("studies", name)   ? "studies"
                       : is_resource("lessons", name) ? "lessons"
                                                      : "experiments";
  if (!std::filesystem::is_regular_file(path, ignored) || means_built_in(folder, name, path)) {
    return open_text(load_source(folder, name), name, overrides);
  }

  const std::string bytes = read_file(path, limits::binary_file_bytes);
  if (looks_like_checkpoint(bytes)) {
    auto [experiment, tracks, rows, columns] = decode_checkpoint(bytes, name);
    return overridden({.experiment = std::move(experiment),
                       .speed = unlimited_speed,
                       .tracks = std::move(tracks),
                       .rows = std::move(rows),
                       .columns = std::move(columns)},
                      overrides);
  }
  if (looks_like_monitor_log(bytes)) {
    if (!overrides.empty()) throw InputError(name, "is a monitor's log, which --set cannot change");
    return monitor_figure(bytes, name);
  }
  if (looks_like_session(bytes)) return overridden(decode_session(bytes, name), overrides);
  return open_text(load_source("experiments", name), name, overrides);
}

std::string command_arguments(const Experiment& experiment, const std::string& source) {
  std::string name = source.empty() ? opening_name : source;
  Experiment base;
  try {
    base = load_experiment(name);
  } catch (const InputError&) {
    // The file has gone or changed, and overrides can turn any experiment into any other.
    name = opening_name;
    base = load_experiment(name);
  }
  std::string arguments = shell_word(name);
  for (const std::string& assignment : overrides_between(base, experiment)) {
    arguments += " --set " + shell_word(assignment);
  }
  return arguments;
}

}  // namespace pinnscope
