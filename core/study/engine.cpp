#include "core/study/engine.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <cmath>
#include <numeric>
#include <regex>

#include "core/study/drawing.h"
#include "core/support/parallel.h"

namespace pinnscope {
namespace {

constexpr double most_units = 4e6;
constexpr double most_numbers = 5e7;

class NothingToMeasure final : public Plan {
 public:
  NothingToMeasure(const Setup& setup, const std::string& reason) : Plan(setup) {
    notices_.push_back(reason);
  }
  [[nodiscard]] Extent extent() const override { return {}; }
  [[nodiscard]] Unit compute(int /*member*/, std::size_t /*cell*/) const override { return {}; }
  [[nodiscard]] StudyResult report(const Units& /*units*/) const override {
    const Panel panel{.id = "nothing", .note = "The study's assumptions fail on this experiment."};
    return {.figures = {{.caption = notices_.front(), .columns = 1, .panels = {panel}}}};
  }
};

std::unique_ptr<Plan> prepare(const Part& part, const Setup& setup) {
  try {
    return part.prepare(setup);
  } catch (const Unsuitable& reason) {
    return std::make_unique<NothingToMeasure>(setup, reason.what());
  }
}

// Too few or too short runs leave some of a sentence's numbers undefined.
void word_missing_numbers(std::string& text) {
  static const std::regex missing(R"([-+]?\bnan\b)");
  text = std::regex_replace(text, missing, "undefined");
}

// Adds one part's result, with its names set apart from the other parts' by a prefix.
void absorb(StudyResult& whole, StudyResult part, const std::string& name) {
  const auto prefixed = [&](const std::string& text, const char* joint) {
    return name.empty() ? text : name + joint + text;
  };
  for (const auto& [key, value] : part.summary)
    whole.summary.push_back({prefixed(key, "."), value});
  for (const std::string& notice : part.notices) whole.notices.push_back(prefixed(notice, ": "));
  for (auto& [id, link] : part.experiment_at) whole.experiment_at[prefixed(id, "-")] = link;
  for (Table& table : part.tables) {
    table.name = prefixed(table.name, "-");
    table.title = prefixed(table.title, ": ");
    table.detail = table.detail || !name.empty();  // a collection's report has the claims instead
    whole.tables.push_back(std::move(table));
  }
  for (Figure& figure : part.figures) {
    for (Panel& panel : figure.panels) panel.id = prefixed(panel.id, "-");
    whole.figures.push_back(std::move(figure));
  }
  whole.claimants.merge(part.claimants);
  for (Claim& claim : part.claims) {
    // The same claim in other settings belongs next to it.
    const auto last_alike =
        std::find_if(whole.claims.rbegin(), whole.claims.rend(),
                     [&](const Claim& c) { return c.statement == claim.statement; });
    whole.claims.insert(last_alike == whole.claims.rend() ? whole.claims.end() : last_alike.base(),
                        std::move(claim));
  }
}

// Without their file and line, which differ where the study is read back from its store.
std::vector<std::string> placeless_warnings(const Setup& setup) {
  std::vector<std::string> warnings;
  for (const Warning& warning : setup.warnings()) warnings.push_back(warning.message);
  const std::string& file = setup.experiment().origin.file;
  for (std::string& warning : warnings) {
    const std::size_t place = warning.starts_with("--set: ")    ? 1
                              : warning.starts_with(file + ':') ? file.size()
                                                                : 0;
    if (place > 0) warning.erase(0, warning.find(": ", place) + 2);
  }
  return warnings;
}

}  // namespace

Engine::Engine(const Study::Data& study) : study_(study) {
  const FlushDenormals flush;
  std::size_t count = 0;
  double numbers = 0;
  for (const Part& part : study.parts) {
    const Setup setup(part.experiment);
    std::unique_ptr<Plan> plan = prepare(part, setup);
    const Extent extent = plan->extent();
    parts_.push_back({&part.recipe, std::move(plan), placeless_warnings(setup), extent, count});
    count += extent.units();
    numbers += static_cast<double>(extent.units()) * static_cast<double>(extent.fields);
    if (static_cast<double>(count) > most_units || numbers > most_numbers) {
      throw InputError(study.name,
                       fmt::format("would keep {:.0f} numbers from {} runs, but the limits are "
                                   "{:.0f} and {:.0f}; lower training.members",
                                   numbers, count, most_numbers, most_units));
    }
  }
  units_.resize(count);
  order_.resize(count);
  std::iota(order_.begin(), order_.end(), std::size_t{0});
  if (parts_.size() == 1) return;
  std::ranges::stable_sort(order_, {}, [&](std::size_t unit) {
    const Prepared& part = part_of(unit);
    return static_cast<double>(unit - part.first_unit) / static_cast<double>(part.extent.units());
  });
}

Manifest Engine::manifest(Shard shard) const {
  Manifest manifest{.title = study_.title, .shard = shard};
  for (const Part& part : study_.parts) manifest.recipes.push_back(part.recipe);
  return manifest;
}

const Engine::Prepared& Engine::part_of(std::size_t unit) const {
  return *std::prev(std::ranges::upper_bound(parts_, unit, {}, &Prepared::first_unit));
}

std::vector<std::size_t> Engine::all_of(Shard shard) const {
  const auto count = static_cast<std::size_t>(shard.count);
  std::vector<std::size_t> units;
  for (std::size_t place = 0; place < order_.size(); ++place) {
    // Each round of dealing starts one shard later, or one might get all the costly cells.
    if ((place + place / count) % count + 1 == static_cast<std::size_t>(shard.index)) {
      units.push_back(order_[place]);
    }
  }
  return units;
}

std::size_t Engine::share_of(Shard shard) const { return all_of(shard).size(); }

std::vector<std::size_t> Engine::pending(Shard shard) const {
  std::vector<std::size_t> units = all_of(shard);
  std::erase_if(units, [&](std::size_t unit) { return !units_[unit].empty(); });
  return units;
}

Unit Engine::compute(std::size_t unit) const {
  const Prepared& part = part_of(unit);
  const std::size_t place = unit - part.first_unit, cells = part.extent.cells;
  Unit numbers = part.plan->compute(static_cast<int>(place / cells), place % cells);
  numbers.resize(part.extent.fields, not_a_number);
  return numbers;
}

void Engine::keep(StoredShard stored) {
  for (auto& [unit, numbers] : stored.units) {
    if (unit >= units_.size() || numbers.size() > part_of(unit).extent.fields) {
      throw InputError(stored.file, "has units that do not fit its study");
    }
    // An earlier release may have measured less.
    numbers.resize(part_of(unit).extent.fields, not_a_number);
    keep(unit, std::move(numbers));
  }
}

StudyResult Engine::report(const Prepared& part) const {
  const auto own = units().subspan(part.first_unit, part.extent.units());
  StudyResult result = part.plan->report(
      Units(own, part.extent));  // A figure may be shown alone, so what qualifies a claim belongs
                                 // in its caption too. A collection
  // would have too many such notices to read.
  std::erase_if(result.notices, [&](const std::string& notice) {
    if (std::ranges::count(result.claims, notice, &Claim::remark) == 0) return false;
    for (Figure& figure : result.figures) figure.caption += " " + notice;
    return parts_.size() > 1;
  });
  for (const auto* more : {&part.plan->notices(), &part.warnings}) {
    result.notices.insert(result.notices.begin(), more->begin(), more->end());
  }
  const auto done = static_cast<std::size_t>(
      std::ranges::count_if(own, [](const Unit& unit) { return !unit.empty(); }));
  const std::string setting = part.plan->setting();
  for (Claim& claim : result.claims) {
    claim.setting = setting;
    result.claimants.try_emplace(claim.statement, part.plan->claimant());
    for (std::string* text : {&claim.reported, &claim.measured, &claim.remark})
      word_missing_numbers(*text);
  }
  std::ranges::for_each(result.notices, word_missing_numbers);
  for (Figure& figure : result.figures) {
    figure.title = fmt::format("{}: {}", part.recipe->title, setting);
    if (done < own.size()) {
      figure.caption += fmt::format(
          " Unfinished: it has only {:.0f}% of these runs.",
          std::floor(100.0 * static_cast<double>(done) / static_cast<double>(own.size())));
    }
    word_missing_numbers(figure.caption);
    figure.caption = boost::replace_all_copy(typeset(figure.caption), " = ", "\u00a0=\u00a0");
    for (Panel& panel : figure.panels) {
      for (Series& series : panel.series) series.label = typeset(series.label);
    }
  }
  return result;
}

StudyResult Engine::report() const {
  const FlushDenormals flush;
  StudyResult result{.title = study_.title, .units = units_.size(), .notices = study_.notices};
  for (const Unit& unit : units_) result.units_done += unit.empty() ? 0 : 1;
  result.complete = result.units_done == result.units;
  for (const Prepared& part : parts_) absorb(result, report(part), part.recipe->name);
  if (!result.complete) result.claims.clear();
  return result;
}

}  // namespace pinnscope
