#include "app/cli/study_commands.h"

#include <fmt/format.h>

#include <CLI/CLI.hpp>

#include "app/cli/console.h"
#include "core/study/study.h"
#include "core/support/parallel.h"

namespace pinnscope {
namespace {

using Rows = std::vector<std::vector<std::string>>;

// A collection's summary has hundreds of entries, which only a program would read.
constexpr std::size_t longest_printed_summary = 40;

struct StudyArguments {
  CommonOptions common;
  std::string study, directory, shard = "1/1";
  bool settings = false;
};

struct MergeArguments {
  std::vector<std::string> shards;
  std::string directory;
  bool json = false;
};

void print_heading(const std::string& text) { print_table({{""}, {text}}); }

void print_claims(const StudyResult& result) {
  const Claim* previous = nullptr;
  for (const Claim& claim : result.claims) {
    if (previous == nullptr || previous->statement != claim.statement) {
      print_table(
          {{""}, {claim.statement}, {"  by " + result.claimant(claim) + ": " + claim.reported}});
    }
    Rows rows{{fmt::format("  {:<13}", name(claim.verdict)), claim.setting}, {"", claim.measured}};
    if (!claim.remark.empty()) rows.push_back({"", claim.remark});
    print_table(rows);
    previous = &claim;
  }
}

void print_result(const StudyResult& result, bool json) {
  for (const std::string& notice : result.notices) print_note("note: " + notice);
  if (json) {
    print_output(to_json(result));
    return;
  }
  print_table({{result.title}});
  if (!result.summary.empty() && result.summary.size() <= longest_printed_summary) {
    Rows rows;
    for (const auto& [key, value] : result.summary) rows.push_back({key, brief(value)});
    print_heading("Summary");
    print_table(rows);
  }
  for (const Table& table : result.tables) {
    if (table.detail) continue;
    Rows rows{table.columns};
    for (const auto& cells : table.rows) {
      std::ranges::transform(cells, std::back_inserter(rows.emplace_back()), display);
    }
    print_heading(table.title);
    print_table(rows);
  }
  print_claims(result);
}

void print_settings(const Study& study) {
  print_table({{study.title()}, {study.description()}, {""}});
  Rows rows{{"key", "value", "meaning"}};
  for (const StudySetting& setting : study.settings()) {
    rows.push_back({setting.key, setting.value, setting.help});
  }
  print_table(rows);
}

void run_study(const StudyArguments& arguments) {
  const Study study = load_study(arguments.study, arguments.common.overrides);
  if (arguments.settings) {
    print_settings(study);
    return;
  }
  const Shard shard = parse_shard(arguments.shard);
  if (shard.count > 1 && arguments.directory.empty()) {
    throw InputError("--shard needs --out DIR, to keep its units for `merge`");
  }
  bool finished = false;
  ProgressBar bar(study.name());
  const CancelScope scope(interrupt_token());
  const StudyResult result = study.run({.progress =
                                            [&](const StudyProgress& progress) {
                                              finished = progress.share == 1;
                                              bar.show(progress.share);
                                            },
                                        .shard = shard,
                                        .directory = arguments.directory});
  bar.clear();
  if (shard.count == 1 || arguments.common.json) {
    print_result(result, arguments.common.json);
  } else if (finished) {
    print_table(
        {{fmt::format("Shard {}/{} is done: {} of the study's {} units are in {}", shard.index,
                      shard.count, result.units_done, result.units, arguments.directory)}});
  }
  if (finished) return;
  throw std::runtime_error(fmt::format(
      "stopped after {} of {} units; {}", result.units_done, result.units,
      arguments.directory.empty() ? "with --out DIR, a study can go on from where it stopped"
                                  : "the same command goes on from there"));
}

void run_merge(const MergeArguments& arguments) {
  const std::vector<std::filesystem::path> shards(arguments.shards.begin(), arguments.shards.end());
  print_result(merge_shards(shards, arguments.directory), arguments.json);
}

}  // namespace

void add_study_commands(CLI::App& app) {
  const auto arguments = std::make_shared<StudyArguments>();
  CLI::App* study = app.add_subcommand("study", "Run a sweep, an ensemble or a test of the theory");
  study->add_option("STUDY", arguments->study, "A built-in name (see `list`) or a study file")
      ->required();
  add_common_options(*study, arguments->common);
  study
      ->add_option("--out", arguments->directory,
                   "Write the tables and the summary here; an interrupted study goes on from it")
      ->type_name("DIR");
  study->add_option("--shard", arguments->shard, "Compute only the K-th of N shares, for `merge`")
      ->type_name("K/N");
  study->add_flag("--settings", arguments->settings,
                  "List the study's keys with their values instead of running it");
  study->footer(
      "--set takes the study's own keys (study.*) and those of its experiment. Examples:\n"
      "  pinnscope-cli study critical-step --set training.steps=3000 --set training.batch=8\n"
      "  pinnscope-cli study stability-map --set study.experiment=helmholtz-2d --out map");
  study->callback([arguments] { run_study(*arguments); });

  const auto merging = std::make_shared<MergeArguments>();
  CLI::App* merge = app.add_subcommand("merge", "Join the shards of a study into its tables");
  merge->add_option("DIR", merging->shards, "The --out directories of all its shards")->required();
  merge->add_option("--out", merging->directory, "Write the tables and the summary here")
      ->type_name("DIR")
      ->required();
  merge->add_flag("--json", merging->json, "Print JSON with full precision instead of tables");
  merge->callback([merging] { run_merge(*merging); });
}

}  // namespace pinnscope
