#include "core/study/definition.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/experiment/experiment_file.h"
#include "core/support/text.h"

namespace pinnscope {
namespace {

using Overrides = std::vector<std::string>;

struct Kind {
  const char* name;
  const char* experiment;  // unless the file names another
  Prepare (*read)(Keys&);  // null for a collection
};

constexpr std::array kinds{
    Kind{"critical-step", "poisson-1d", read_critical_step},
    Kind{"error-bands", "poisson-1d", read_error_bands},
    Kind{"covariance-tracking", "poisson-1d", read_covariance_tracking},
    Kind{"sharp-regime", "poisson-1d", read_sharp_regime},
    Kind{"stability-map", "poisson-1d", read_stability_map},
    Kind{"edge-of-stability", "ripple", read_edge_of_stability},
    Kind{"sweep", "ripple", read_sweep},
    Kind{"collection", "", nullptr},
    Kind{"weak-order", "one-neuron", read_weak_order},
    Kind{"exit-time", "one-neuron", read_exit_time},
    Kind{"moments", "helmholtz-2d", read_moments},
    Kind{"invariant-measure", "one-neuron", read_invariant_measure},
    Kind{"error-estimate", "one-neuron", read_error_estimate},
    Kind{"escape-time", "one-neuron", read_escape_time},
    Kind{"implicit-bias", "diagonal-linear", read_implicit_bias},
};

constexpr std::size_t most_parts = 200;

std::string key_of(const std::string& assignment) {
  return lowered(trimmed(std::string_view(assignment).substr(0, assignment.find('='))));
}

bool sets(std::span<const std::string> overrides, const std::string& key) {
  return std::ranges::any_of(overrides, [&](const auto& given) { return key_of(given) == key; });
}

Overrides joined(Overrides first, std::span<const std::string> second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

const Kind& kind_in(const Section& study, const Document& document) {
  std::vector<std::string> names;
  names.reserve(kinds.size());
  for (const Kind& kind : kinds) names.emplace_back(kind.name);
  if (const auto index = study.choice("kind", names)) return kinds[*index];
  if (!study.has("kind")) {
    throw InputError(
        {document.origin().diagnose("study.kind", "is missing; it can be " + listed(names, "or"))});
  }
  // Without a kind no other key is known, and it would mislead to report them all.
  auto mistakes = document.mistakes();
  std::erase_if(mistakes, [](const Diagnostic& mistake) { return mistake.key != "study.kind"; });
  throw InputError(std::move(mistakes));
}

// A file beside the study's if there is one, and otherwise the name as it is.
std::string beside(const Source& source, std::string_view folder, const std::string& name) {
  const auto path = std::filesystem::path(source.directory) / name;
  std::error_code ignored;
  const bool there = std::filesystem::is_regular_file(path, ignored);
  return there && !means_built_in(folder, name, path) ? path.string() : name;
}

StudySetting experiment_setting(const std::string& value, const std::string& help) {
  return {.key = "study.experiment",
          .label = "Experiment",
          .help = help,
          .value = value,
          .choices = resource_names("experiments"),
          .open_choice = true};
}

class Reader {
 public:
  Reader(const Source& source, std::span<const std::string> overrides, const Experiment* given)
      : source_(source), document_(source), overrides_(overrides), given_(given) {
    for (const std::string& assignment : overrides) {
      if (key_of(assignment).starts_with("study.")) {
        document_.set(assignment);
      } else {
        from_user_.push_back(assignment);
      }
    }
  }

  Study::Data read(bool may_collect) {
    document_.check_format(study_format);
    const Section root = document_.root(), study = root.table("study");
    if (!root.has("study")) {
      throw InputError(source_.name,
                       "has no [study] table, so it is not a study. To study an "
                       "experiment, name a study and set study.experiment to it");
    }
    const Kind& kind = kind_in(study, document_);
    data_.name = source_.name;
    data_.title = root.text("title").value_or(kind.name);
    data_.description = root.text("description").value_or("");
    for (const char* table : {"model", "problem", "points", "network", "minimizers", "training"}) {
      take_overrides(root, table);
    }
    if (kind.read != nullptr) {
      read_single(kind, study);
    } else if (may_collect) {
      read_collection(study);
    } else {
      throw InputError(source_.name, "is a collection, which cannot be part of another");
    }
    return std::move(data_);
  }

 private:
  void take_overrides(const Section& root, const std::string& table) {
    if (!root.has(table)) return;
    const Section section = root.table(table);
    if (root.kind(table) != ValueKind::table) return;
    for (const std::string& assignment : root.as_overrides(table)) {
      from_file_.push_back(fmt::format("{}.{}", table, assignment));
    }
    // Asking for a key is what records its line.
    for (const std::string& key : section.keys()) static_cast<void>(section.has(lowered(key)));
  }

  [[nodiscard]] std::string experiment_in(const Section& study, const char* fallback) const {
    const std::string name = study.text("experiment").value_or(fallback);
    if (given_ != nullptr) return "experiment";
    return sets(overrides_, "study.experiment") ? name : beside(source_, "experiments", name);
  }

  // The study's own tables reach the experiment as overrides, so their mistakes need its lines.
  [[nodiscard]] Experiment parse(const Source& source, const Overrides& preferred) const {
    try {
      return parse_experiment(source, joined(joined(preferred, from_file_), from_user_));
    } catch (const InputError& error) {
      std::vector<Diagnostic> mistakes = error.diagnostics();
      for (Diagnostic& mistake : mistakes) {
        if (sets(from_file_, lowered(mistake.key)) && !sets(from_user_, lowered(mistake.key))) {
          mistake = document_.origin().diagnose(mistake.key, mistake.message, mistake.column);
        }
      }
      throw InputError(std::move(mistakes));
    }
  }

  void read_single(const Kind& kind, const Section& study) {
    // A saved study carries its experiment, with every default already applied.
    const auto text = study.text("experiment_text");
    const bool carried = text && !study.has("experiment") && given_ == nullptr;
    const std::string name = carried ? source_.name : experiment_in(study, kind.experiment);
    const Source source =
        given_ != nullptr ? Source{name, to_toml(*given_)}
        : carried         ? Source{name + " (study.experiment_text)", *text, source_.directory}
        : is_resource("studies", source_.name) && !sets(overrides_, "study.experiment")
            ? built_in_source("experiments", name)
            : load_source("experiments", name);
    const Experiment plain = parse(source, {});
    Keys keys(study, plain);
    Part part{.prepare = kind.read(keys)};
    document_.finish();

    part.experiment = carried ? plain : parse(source, keys.preferred());
    Experiment& experiment = part.experiment;
    if (experiment.title.empty()) experiment.title = std::filesystem::path(name).stem().string();
    if (keys.ignores("training.changes")) experiment.training.changes.clear();
    if (keys.ignores("training.polish")) experiment.training.polish = 0;
    part.recipe = {.title = data_.title,
                   .kind = kind.name,
                   .assignments = keys.assignments(),
                   .experiment = to_toml(experiment)};

    data_.settings = {experiment_setting(carried ? experiment.title : name,
                                         "A built-in experiment, or the path of a file.")};
    for (const auto& more : {keys.training_settings(experiment.training), keys.settings()}) {
      data_.settings.insert(data_.settings.end(), more.begin(), more.end());
    }
    for (const std::string& assignment : joined(from_file_, from_user_)) {
      if (!keys.ignores(key_of(assignment))) continue;
      data_.notices.push_back(
          fmt::format("{} has no effect on {}.", key_of(assignment), kind.name));
    }
    data_.parts.push_back(std::move(part));
  }

  struct Entry {
    std::string name;
    Source study;
    std::string experiment;  // empty leaves the study its own
    Overrides overrides;
  };

  std::vector<Entry> entries_in(const Section& study) const {
    std::vector<Entry> entries;
    for (const Section& part : study.tables("parts")) {
      const auto member = part.text("study"), text = part.text("text");
      const std::string name = part.text("name").value_or(member.value_or("part"));
      const auto experiments = part.texts("experiments").value_or(Overrides{""});
      const Overrides overrides = part.texts("set").value_or(Overrides{});
      if (!member && !text) {
        part.fail("study", "is missing");
        continue;
      }
      const Source source =
          member ? load_source("studies", beside(source_, "studies", *member))
                 : Source{source_.name + " (" + name + ")", *text, source_.directory};
      for (const std::string& experiment : experiments) {
        entries.push_back({name, source, beside(source_, "experiments", experiment), overrides});
      }
    }
    if (entries.empty() || entries.size() > most_parts) {
      study.fail("parts", fmt::format("makes {} studies, but must make from 1 to {}",
                                      entries.size(), most_parts));
    }
    return entries;
  }

  // It becomes part of file names and of dotted keys.
  static std::string name_of(const Entry& entry) {
    const std::string stem = std::filesystem::path(entry.experiment).stem().string();
    std::string name =
        lowered(stem.empty() && !entry.name.empty() ? entry.name : stem + "-" + entry.name);
    const auto unsafe = [](char c) { return (c < 'a' || c > 'z') && (c < '0' || c > '9'); };
    std::ranges::replace_if(name, unsafe, '-');
    return name;
  }

  void read_collection(const Section& study) {
    std::vector<Entry> entries = entries_in(study);
    const std::string chosen = experiment_in(study, "all");
    document_.finish();
    if (chosen != "all") {
      // An experiment that the collection does not list takes the place of its first.
      const bool known = std::ranges::count(entries, chosen, &Entry::experiment) > 0;
      const std::string kept = known ? chosen : entries.front().experiment;
      std::erase_if(entries, [&](const Entry& entry) { return entry.experiment != kept; });
      for (Entry& entry : entries) entry.experiment = chosen;
    }
    for (const Entry& entry : entries) {
      Overrides overrides = joined(joined(from_file_, entry.overrides), from_user_);
      if (!entry.experiment.empty()) {
        overrides.push_back("study.experiment=" + toml_text(entry.experiment));
      }
      Part part = std::move(Reader(entry.study, overrides, given_).read(false).parts.front());
      part.recipe.name = name_of(entry);
      const auto same_name = [&](const Part& other) {
        return other.recipe.name == part.recipe.name;
      };
      if (std::ranges::any_of(data_.parts, same_name)) {
        throw InputError({document_.origin().diagnose(
            "study.parts",
            fmt::format("has two named {}; give each its own name", part.recipe.name))});
      }
      data_.parts.push_back(std::move(part));
    }
    StudySetting experiment = experiment_setting(chosen, "All that it lists, or only this one.");
    experiment.choices.insert(experiment.choices.begin(), "all");
    const Experiment& first = data_.parts.front().experiment;
    data_.settings = Keys(study, first).training_settings(first.training);
    data_.settings.insert(data_.settings.begin(), std::move(experiment));
  }

  const Source& source_;
  Document document_;
  std::span<const std::string> overrides_;
  const Experiment* given_;          // in place of the one that is named, or null
  Overrides from_file_, from_user_;  // for the experiment
  Study::Data data_;
};

}  // namespace

Study::Data read_study(const Source& source, std::span<const std::string> overrides,
                       const Experiment* experiment) {
  return Reader(source, overrides, experiment).read(true);
}

Part part_from(const Recipe& recipe, const std::string& file) {
  const auto* kind = std::ranges::find(kinds, recipe.kind, &Kind::name);
  if (kind == kinds.end() || kind->read == nullptr) {
    throw InputError(file, fmt::format("holds a study of the unknown kind {}", recipe.kind));
  }
  Part part{.recipe = recipe,
            .experiment = parse_experiment({.name = file, .text = recipe.experiment})};
  Document document({.name = file, .text = "[study]"});
  for (const std::string& assignment : recipe.assignments) document.set(assignment);
  Keys keys(document.root().table("study"), part.experiment);
  part.prepare = kind->read(keys);
  document.finish();
  return part;
}

std::vector<std::string> study_names() {
  const auto rank = [](const std::string& name) {
    Document document(built_in_source("studies", name));
    const Kind& kind = kind_in(document.root().table("study"), document);
    return std::pair(&kind, name != kind.name);
  };
  std::vector<std::string> names = resource_names("studies");
  std::ranges::stable_sort(names, {}, rank);
  return names;
}

}  // namespace pinnscope
