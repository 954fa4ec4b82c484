// The kinds of file that the lab opens, and the command line that stands for it.
#pragma once

#include <variant>

#include "core/files/files.h"
#include "core/lab/session_file.h"

namespace pinnscope {

struct StudyToOpen {
  Source source;
  std::vector<std::string> overrides;
  std::filesystem::path stored;  // the folder that has its results, if any
};

struct LessonToOpen {
  Source source;
  std::vector<std::string> overrides;
};

// A Figure is the log of a Monitor.
using Opened = std::variant<Session, StudyToOpen, LessonToOpen, Figure>;

// A built-in experiment, study or lesson, or the path of one, or of a session, a checkpoint or a
// study's folder. An empty name is the opening example. Both throw InputError.
[[nodiscard]] Opened open_named(const std::string& name,
                                std::span<const std::string> overrides = {});
// `name` is the built-in name or the file that the text came from, if any.
[[nodiscard]] Opened open_text(const Source& source, const std::string& name,
                               std::span<const std::string> overrides);

// "poisson-1d --set …", quoted for a shell: the arguments that give this experiment.
[[nodiscard]] std::string command_arguments(const Experiment& experiment,
                                            const std::string& source);

}  // namespace pinnscope
