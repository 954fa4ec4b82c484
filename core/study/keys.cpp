#include "core/study/keys.h"
#include "core/files/document.h"
#include "core/support/text.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <boost/algorithm/string/split.hpp>
#include "core/experiment/keys.h"

namespace pinnscope {
namespace {

constexpr std::size_t longest_list = 50;

std::vector<std::string> parts_of(const std::string& text, char separator) {
  std::vector<std::string> parts;
  boost::split(parts, text, [separator](char letter) { return letter == separator; });
  for (std::string& part : parts) part = std::string(trimmed(part));
  std::erase(parts, "");
  return parts;
}

}  // namespace

bool Keys::allows(const std::string& name, double value, NumberRange bounds) const {
  if (value >= bounds.least && value <= bounds.greatest) return true;
  fail(name, fmt::format("is {}, but must be from {} to {}", value, bounds.least, bounds.greatest));
  return false;
}

void Keys::record(const Key& key, std::string value, std::vector<std::string> choices) {
  if (given(key.name)) {
    const bool word =
        section_.kind(key.name) == ValueKind::text && std::ranges::count(choices, value) > 0;
    assignments_.push_back(fmt::format("study.{}={}", key.name, word ? toml_text(value) : value));
  }
  settings_.push_back(
      {"study." + key.name, key.label, key.help, std::move(value), std::move(choices)});
}

void Keys::fail(const std::string& name, const std::string& message) const {
  section_.fail(name, message);
}

double Keys::number(const Key& key, double fallback, NumberRange bounds) {
  const auto found = section_.number(key.name);
  const double value = found && allows(key.name, *found, bounds) ? *found : fallback;
  record(key, fmt::to_string(value));
  return value;
}

std::size_t Keys::count(const Key& key, std::size_t fallback, NumberRange bounds) {
  const auto found = section_.integer(key.name);
  const bool valid = found && allows(key.name, static_cast<double>(*found), bounds);
  const std::size_t value = valid ? static_cast<std::size_t>(*found) : fallback;
  record(key, fmt::to_string(value));
  return value;
}

bool Keys::flag(const Key& key, bool fallback) {
  const bool value = section_.flag(key.name).value_or(fallback);
  record(key, value ? "true" : "false", {"false", "true"});
  return value;
}

std::size_t Keys::choice(const Key& key, const std::vector<std::string>& names) {
  const std::size_t index = section_.choice(key.name, names).value_or(0);
  record(key, names[index], names);
  return index;
}

std::vector<std::string> Keys::choices(const Key& key, std::span<const std::string> names) {
  std::vector<std::string> chosen, quoted;
  for (const std::size_t index :
       section_.choices(key.name, names).value_or(std::vector<std::size_t>{}))
    quoted.push_back(toml_text(chosen.emplace_back(names[index])));
  record(key, fmt::format("[{}]", fmt::join(quoted, ", ")), {names.begin(), names.end()});
  return chosen;
}

std::vector<Variation> Keys::variations(const Key& key) {
  const bool typed = section_.kind(key.name) == ValueKind::text;
  std::vector<Variation> all;
  std::vector<std::string> entries;
  for (const std::string& entry :
       typed ? parts_of(*section_.text(key.name), ';') : section_.as_overrides(key.name)) {
    const std::size_t equals = entry.find('=');
    if (equals == std::string::npos) {
      fail(key.name,
           fmt::format("has {}, but needs a key and its values, such as training.batch = 8, 32",
                       toml_text(entry)));
      continue;
    }
    const std::string values = entry.substr(equals + 1), list = typed ? "[" + values + "]" : values;
    Variation& variation = all.emplace_back(
        Variation{std::string(trimmed(entry.substr(0, equals))), toml_items(list)});
    if (typed && variation.values == std::vector{toml_text(list)})
      variation.values = parts_of(values, ',');  // bare words
    entries.push_back(fmt::format("{} = {}", variation.key, fmt::join(variation.values, ", ")));
  }
  const std::string line = fmt::to_string(fmt::join(entries, "; "));
  if (given(key.name))
    assignments_.push_back(fmt::format("study.{}={}", key.name, toml_text(line)));
  settings_.push_back({"study." + key.name, key.label, key.help, line});
  return all;
}

std::vector<double> Keys::numbers(const Key& key, const std::vector<double>& fallback,
                                  NumberRange bounds) {
  std::vector<double> values = section_.numbers(key.name).value_or(fallback);
  if (values.empty() || values.size() > longest_list) {
    fail(key.name,
         fmt::format("has {} entries, but must have from 1 to {}", values.size(), longest_list));
    values = fallback;
  }
  if (!std::ranges::all_of(values, [&](double value) { return allows(key.name, value, bounds); })) {
    values = fallback;
  }
  std::ranges::sort(values);
  values.erase(std::unique(values.begin(), values.end()), values.end());
  record(key, fmt::format("[{}]", fmt::join(values, ", ")));
  return values;
}

std::vector<double> Keys::step_sizes(const std::vector<double>& fallback) {
  return numbers({"step_sizes", "Step sizes",
                  "The values of η. Left as they are, they shrink to suit a sharper experiment."},
                 fallback, {1e-12, 1e6});
}

NumberRange Keys::range(const Key& key, NumberRange fallback, NumberRange bounds) {
  const std::string first = "least_" + key.name, last = "greatest_" + key.name;
  const NumberRange range{
      number({first, "Least " + key.label, key.help}, fallback.least, bounds),
      number({last, "Greatest " + key.label, key.help}, fallback.greatest, bounds)};
  if (range.least < range.greatest) return range;
  fail(given(last) ? last : first,
       fmt::format("leaves no range: study.{} is {}, and must be below study.{}, which is {}",
                   first, range.least, last, range.greatest));
  return fallback;
}

bool Keys::is_used(const std::string& key) const {
  const std::string plain = key == "training.step_ratio" ? "training.step_size" : key;
  return plain == "training.seed" ||
         std::ranges::any_of(used_, [&](const auto& name) { return "training." + name == plain; });
}

std::vector<StudySetting> Keys::training_settings(const Training& training) const {
  Experiment experiment = experiment_;
  experiment.training = training;
  std::vector<StudySetting> settings;
  for (const auto& [name, label] : {std::pair("start", "Start"),
                                    {"methods", "Methods"},
                                    {"step_ratio", "Step ratio"},
                                    {"step_size", "Step size"},
                                    {"members", "Runs"},
                                    {"steps", "Steps"},
                                    {"batch", "Batch size"},
                                    {"nudge", "Nudge"},
                                    {"nudged", "Nudged"},
                                    {"substeps", "Substeps"},
                                    {"seed", "Seed"}}) {
    const ExperimentKey& key = experiment_key(fmt::format("training.{}", name));
    if (!is_used(key.path) || !key.applies_to(experiment)) continue;
    StudySetting& setting =
        settings.emplace_back(StudySetting{key.path,
                                           label,
                                           key.help + '.',
                                           key.literal(experiment),
                                           {key.choices.begin(), key.choices.end()}});
    if (setting.value.starts_with('"'))
      setting.value = setting.value.substr(1, setting.value.size() - 2);
    if (key.path == "training.methods") setting.choices = method_names;
    if (key.path != "training.start") continue;
    for (const Minimizer& minimizer : experiment_.minimizers)
      setting.choices.push_back(minimizer.name);
    setting.choices.emplace_back("random");
  }
  return settings;
}

bool Keys::ignores(const std::string& key) const {
  static const std::vector<std::string> chosen_by_some{
      "training.step_size", "training.step_ratio",  "training.steps",  "training.methods",
      "training.batch",     "training.nudge",       "training.nudged", "training.polish",
      "training.changes",   "training.record_every"};
  return std::ranges::count(chosen_by_some, key) > 0 && !is_used(key);
}

}  // namespace pinnscope
