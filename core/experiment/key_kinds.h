// Makes the ExperimentKey of a plain field from a pointer to it.
#pragma once

#include <utility>

#include "core/experiment/keys.h"
#include "core/experiment/literals.h"

namespace pinnscope {

// The keys under [problem], which mostly have a structure of their own.
[[nodiscard]] std::vector<ExperimentKey> problem_keys();

// Calls a member pointer on the part of an experiment that it belongs to.
template <class Part, class Value>
auto field(Value Part::* member) {
  return [member](auto& whole) -> auto& {
    const auto parts = std::tie(whole, whole.problem, whole.points, whole.network, whole.diagonal,
                                whole.training, whole.training.rule);
    constexpr bool fixed = std::is_const_v<std::remove_reference_t<decltype(whole)>>;
    return std::get<std::conditional_t<fixed, const Part, Part>&>(parts).*member;
  };
}

inline void read_value(const Section& section, std::string_view key, double& value) {
  value = section.number(key).value_or(value);
}
inline void read_value(const Section& section, std::string_view key, std::int64_t& value) {
  value = section.integer(key).value_or(value);
}
inline void read_value(const Section& section, std::string_view key, bool& value) {
  value = section.flag(key).value_or(value);
}
inline void read_value(const Section& section, std::string_view key, std::string& value) {
  value = section.text(key).value_or(value);
}
inline void read_value(const Section& section, std::string_view key, Formulas& value) {
  value = section.formulas(key).value_or(value);
}
inline void read_value(const Section& section, std::string_view key,
                       std::vector<std::int64_t>& value) {
  value = section.integers(key).value_or(value);
}
inline void read_value(const Section& section, std::string_view key, int& value) {
  const std::int64_t wide = section.integer(key).value_or(value);
  if (std::in_range<int>(wide)) {
    value = static_cast<int>(wide);
  } else {
    section.fail(key, fmt::format("is {}, far past its limit", wide));
  }
}

// A count from 1, or a word that stands for 0.
template <class Count>
void read_count(const Section& section, std::string_view key, Count& value, std::string_view word) {
  if (!section.has(key)) return;
  if (section.kind(key) == ValueKind::text) {
    const std::string text = *section.text(key);
    value = 0;
    if (lowered(trimmed(text)) == word) return;
    if (!parse_number(text)) {
      section.fail(
          key, fmt::format("is {}, but must be a whole number or \"{}\"", toml_text(text), word));
      return;
    }
  }
  value = 1;
  read_value(section, key, value);
  if (value < 1)
    section.fail(key, fmt::format("is {}, but must be at least 1, or \"{}\"", value, word));
  value = std::max<Count>(value, 1);
}

inline std::string literal_of(double value) { return toml_number(value); }
inline std::string literal_of(std::int64_t value) { return whole(value); }
inline std::string literal_of(int value) { return whole(value); }
inline std::string literal_of(bool value) { return value ? "true" : "false"; }
inline std::string literal_of(const std::string& value) { return toml_text(value); }
inline std::string literal_of(const Formulas& value) { return list_literal(value, toml_text); }
inline std::string literal_of(const std::vector<std::int64_t>& value) {
  return list_literal(value, whole);
}

template <class Part, class Value>
ExperimentKey plain_key(std::string path, Value Part::* member, std::string help) {
  const auto at = field(member);
  return {std::move(path), std::move(help),
          [at](FileReading& reading, const Section& section, const std::string& name) {
            read_value(section, name, at(reading.experiment));
          },
          [at](const Experiment& experiment) { return literal_of(at(experiment)); }};
}

template <class Part, class Value>
ExperimentKey number_key(std::string path, Value Part::* member, Bounds range, std::string help) {
  ExperimentKey key = plain_key(std::move(path), member, std::move(help));
  key.range = range;
  key.fault = [at = field(member), range](const Experiment& experiment) {
    using Wide = std::conditional_t<std::is_integral_v<Value>, std::int64_t, double>;
    return range.fault(Wide{at(experiment)});
  };
  return key;
}

// A count from 1 to `most`, or a word that stands for 0.
template <class Part, class Value>
ExperimentKey count_key(std::string path, Value Part::* member, std::int64_t most,
                        std::string_view word, std::string help) {
  ExperimentKey key = number_key(std::move(path), member, from_to(0, most), std::move(help));
  const auto at = field(member);
  key.read = [at, word](FileReading& reading, const Section& section, const std::string& name) {
    read_count(section, name, at(reading.experiment), word);
  };
  key.literal = [at, word](const Experiment& experiment) { return count_or(at(experiment), word); };
  return key;
}

template <class Part, class Choice>
ExperimentKey choice_key(std::string path, Choice Part::* member,
                         std::span<const std::string> names, std::string help) {
  const auto at = field(member);
  ExperimentKey key{std::move(path), std::move(help)};
  key.read = [at, names](FileReading& reading, const Section& section, const std::string& name) {
    if (const auto index = section.choice(name, names))
      at(reading.experiment) = static_cast<Choice>(*index);
  };
  key.literal = [at, names](const Experiment& experiment) {
    return toml_text(names[static_cast<std::size_t>(at(experiment))]);
  };
  key.choices = names;
  return key;
}

// One formula, or a table of them by unknown.
template <class Part>
ExperimentKey by_unknown_key(std::string path, ByUnknown Part::* member, std::string help) {
  return {std::move(path), std::move(help),
          [member](FileReading& reading, const Section& section, const std::string& name) {
            ByUnknown& formulas = field(member)(reading.experiment);
            if (section.kind(name) != ValueKind::table) {
              if (const std::string all = section.text(name).value_or(""); !all.empty())
                formulas = {{"", all}};
              return;
            }
            const Section table = section.table(name);
            for (const std::string& unknown : table.keys())
              formulas[std::string(trimmed(unknown))] = table.formula(unknown).value_or("0");
          },
          [member](const Experiment& experiment) {
            const ByUnknown& formulas = field(member)(experiment);
            return formulas.size() == formulas.count("") ? toml_text(formula_for(formulas, ""))
                                                         : named_literal(formulas, toml_text);
          }};
}

}  // namespace pinnscope
