// A study file, read and checked: one part, or for a collection one for each study in it.
#pragma once

#include "core/study/plan.h"

namespace pinnscope {

// All that a part's numbers depend on, in a form that needs no other file.
struct Recipe {
  std::string name;  // within a collection; otherwise empty
  std::string title;
  std::string kind;
  std::vector<std::string> assignments;  // "study.rows=8"
  std::string experiment;                // as TOML
  bool operator==(const Recipe&) const = default;
};

struct Part {
  Recipe recipe;
  Experiment experiment;
  Prepare prepare;
};

struct Study::Data {
  std::string name, title, description;
  std::vector<Part> parts;
  std::vector<StudySetting> settings;
  std::vector<std::string> notices;
};

// Both throw InputError.
[[nodiscard]] Study::Data read_study(const Source& source, std::span<const std::string> overrides,
                                     const Experiment* experiment = nullptr);
[[nodiscard]] Part part_from(const Recipe& recipe, const std::string& file);

}  // namespace pinnscope
