// How a kind of study reads its [study] table. Reading a key also lists it as a setting.
#pragma once

#include <initializer_list>

#include "core/study/study.h"

namespace pinnscope {

struct Key {
  std::string name, label, help;
};

struct NumberRange {
  double least = 0, greatest = 0;
};

// The values that one key of the experiment takes in turn.
struct Variation {
  std::string key;                  // dotted
  std::vector<std::string> values;  // as TOML
};

// A value that is not allowed is reported to the Document, and the fallback takes its place.
class Keys {
 public:
  Keys(Section section, const Experiment& experiment)
      : section_(std::move(section)), experiment_(experiment) {}

  [[nodiscard]] double number(const Key& key, double fallback, NumberRange bounds);
  [[nodiscard]] std::size_t count(const Key& key, std::size_t fallback, NumberRange bounds);
  [[nodiscard]] bool flag(const Key& key, bool fallback);
  [[nodiscard]] std::size_t choice(const Key& key, const std::vector<std::string>& names);
  [[nodiscard]] std::vector<std::string> choices(const Key& key,
                                                 std::span<const std::string> names);
  [[nodiscard]] std::vector<Variation> variations(
      const Key& key);  // a table of lists, or "a = 1, 2; b = x, y"
  // Ascending, and without repeats.
  [[nodiscard]] std::vector<double> numbers(const Key& key, const std::vector<double>& fallback,
                                            NumberRange bounds);
  [[nodiscard]] std::vector<double> step_sizes(const std::vector<double>& fallback);
  // The keys least_NAME and greatest_NAME, in that order.
  [[nodiscard]] NumberRange range(const Key& key, NumberRange fallback, NumberRange bounds);

  [[nodiscard]] bool given(const std::string& name) const { return section_.has(name); }
  void fail(const std::string& name, const std::string& message) const;

  [[nodiscard]] const Experiment& experiment() const { return experiment_; }
  [[nodiscard]] bool one_dimensional() const { return experiment_.problem.domain.size() < 2; }

  // An override of the experiment that yields to the study's file and to --set.
  void prefer(std::string assignment) { preferred_.push_back(std::move(assignment)); }
  // The keys of [training] that matter to this study, from those that training_settings knows.
  void uses(std::initializer_list<std::string> names) { used_ = names; }

  [[nodiscard]] const std::vector<std::string>& preferred() const { return preferred_; }
  [[nodiscard]] const std::vector<StudySetting>& settings() const { return settings_; }
  // The keys that were given, as overrides in one spelling.
  [[nodiscard]] const std::vector<std::string>& assignments() const { return assignments_; }

  [[nodiscard]] std::vector<StudySetting> training_settings(const Training& training) const;
  // Whether this dotted key of the experiment has no effect on the study.
  [[nodiscard]] bool ignores(const std::string& key) const;

 private:
  bool allows(const std::string& name, double value, NumberRange bounds) const;
  void record(const Key& key, std::string value, std::vector<std::string> choices = {});
  [[nodiscard]] bool is_used(const std::string& key) const;

  Section section_;
  const Experiment& experiment_;
  std::vector<std::string> preferred_, used_, assignments_;
  std::vector<StudySetting> settings_;
};

}  // namespace pinnscope
