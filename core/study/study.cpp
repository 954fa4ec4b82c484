#include "core/study/study.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <mutex>

#include "core/files/outputs.h"
#include "core/study/engine.h"
#include "core/support/parallel.h"
#include "core/support/text.h"

namespace pinnscope {
namespace {

using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

constexpr int most_shards = 100'000;

// Does a chore now and then, and so seldom that it takes no more than a tenth of the time.
class Throttle {
 public:
  explicit Throttle(Clock::duration pause) : pause_(pause), due_(Clock::now() + pause) {}

  void operator()(const std::function<void()>& chore) {
    const auto begun = Clock::now();
    if (begun < due_) return;
    chore();
    const auto ended = Clock::now();
    due_ = ended + std::max(pause_, 10 * (ended - begun));
  }

 private:
  Clock::duration pause_;
  Clock::time_point due_;
};

void check_same_study(const StoredShard& stored, const Manifest& manifest) {
  const std::string difference = difference_between(stored.manifest, manifest);
  if (!difference.empty()) {
    throw InputError(stored.file, fmt::format("belongs to another study, with {}; choose another "
                                              "directory, or delete this one",
                                              difference));
  }
}

Study::Data data_of(const StoredShard& stored) {
  Study::Data study{.name = stored.file, .title = stored.manifest.title};
  for (const Recipe& recipe : stored.manifest.recipes)
    study.parts.push_back(part_from(recipe, study.name));
  return study;
}

// Takes up this shard's units, and refuses to mix its results with those of another study.
// Returns a notice for a store that was damaged.
std::vector<std::string> resume(Engine& engine, const Manifest& manifest,
                                const std::filesystem::path& directory) {
  std::vector<std::string> notices;
  make_directory(directory);
  for (const auto& file : shard_files(directory)) {
    StoredShard stored = load_units(file);
    check_same_study(stored, manifest);
    if (stored.manifest.shard != manifest.shard) continue;
    if (stored.damaged_lines > 0) {
      notices.push_back(fmt::format(
          "{} was cut off or damaged. Its {} whole units were kept, and the others computed again.",
          stored.file, stored.units.size()));
    }
    engine.keep(std::move(stored));
  }
  return notices;
}

// A study's tables may have the names of its own files.
void check_tables(const Study& study, const Engine& engine,
                  const std::filesystem::path& directory) {
  const std::vector<std::string> inputs = study.input_files();
  if (inputs.empty()) return;
  std::vector<std::filesystem::path> outputs{directory / "claims.csv", directory / "summary.json"};
  for (const Table& table : engine.report().tables)
    outputs.push_back(directory / (table.name + ".csv"));
  check_outputs(outputs, inputs);
}

void compute_pending(Engine& engine, const StudyOptions& options,
                     const std::function<void()>& store) {
  const std::vector<std::size_t> pending = engine.pending(options.shard);
  const auto total = static_cast<double>(engine.share_of(options.shard));
  const auto begun = Clock::now();
  Throttle telling(100ms), drawing(300ms), storing(500ms);
  std::mutex mutex;
  std::size_t done = 0;

  const auto progress = [&] {
    const std::chrono::duration<double> spent = Clock::now() - begun;
    const auto remaining = static_cast<double>(pending.size() - done);
    const double pace = spent > 500ms ? spent.count() / static_cast<double>(done) : not_a_number;
    options.progress({.share = 1 - remaining / total, .seconds_left = remaining * pace});
  };
  parallel_for(pending.size(), [&](std::size_t place) {
    throw_if_cancelled();
    Unit numbers = engine.compute(pending[place]);
    const std::scoped_lock lock(mutex);
    engine.keep(pending[place], std::move(numbers));
    ++done;
    storing(store);
    if (options.progress) telling(progress);
    if (options.partial) drawing([&] { options.partial(engine.report()); });
  });
  if (options.progress) options.progress({.share = 1});
}

}  // namespace

Shard parse_shard(const std::string& text) {
  const std::size_t slash = text.find('/');
  const double index = parse_number(text.substr(0, slash)).value_or(0);
  const double count =
      slash == std::string::npos ? 0 : parse_number(text.substr(slash + 1)).value_or(0);
  if (!(index >= 1 && index <= count && count <= most_shards) || index != std::floor(index) ||
      count != std::floor(count)) {
    throw InputError(
        fmt::format("--shard is \"{}\", but must be K/N with whole numbers and "
                    "1 ≤ K ≤ N ≤ {}, such as 2/8",
                    text, most_shards));
  }
  return {.index = static_cast<int>(index), .count = static_cast<int>(count)};
}

Study::Study(const Source& source, std::span<const std::string> overrides)
    : data_(std::make_shared<Data>(read_study(source, overrides))) {}

Study::Study(const Source& source, const Experiment& experiment,
             std::span<const std::string> overrides)
    : data_(std::make_shared<Data>(read_study(source, overrides, &experiment))) {}

const std::string& Study::name() const { return data_->name; }
const std::string& Study::title() const { return data_->title; }
const std::string& Study::description() const { return data_->description; }
const std::vector<StudySetting>& Study::settings() const { return data_->settings; }
std::size_t Study::figure_count() const { return data_->parts.size(); }

std::vector<std::string> Study::input_files() const {
  std::vector<std::string> files;
  if (std::error_code ignored; std::filesystem::is_regular_file(name(), ignored)) files = {name()};
  for (const Part& part : data_->parts)
    std::ranges::copy(part.experiment.input_files, std::back_inserter(files));
  return files;
}

std::string Study::to_toml() const {
  const auto heading = [](const std::string& title, const std::string& description,
                          const std::string& kind) {
    return fmt::format("format = {}\ntitle = {}\ndescription = {}\n\n[study]\nkind = {}\n",
                       study_format, toml_text(title), toml_text(description), toml_text(kind));
  };
  const auto single = [&](const Recipe& recipe, const std::string& description) {
    std::string text = heading(recipe.title, description, recipe.kind);
    for (const std::string& assignment : recipe.assignments) {
      text += assignment.substr(assignment.find('.') + 1) + '\n';
    }
    return text + fmt::format("experiment_text = {}\n", toml_text(recipe.experiment));
  };
  if (const Recipe& first = data_->parts.front().recipe; first.name.empty()) {
    return single(first, description());
  }
  std::string text = heading(title(), description(), "collection");
  for (const Part& part : data_->parts) {
    text += fmt::format("\n[[study.parts]]\nname = {}\ntext = {}\n", toml_text(part.recipe.name),
                        toml_text(single(part.recipe, "")));
  }
  return text;
}

StudyResult Study::run(const StudyOptions& options) const {
  Engine engine(*data_);
  const Manifest manifest = engine.manifest(options.shard);
  const bool keeping = !options.directory.empty();
  const auto store = [&] {
    if (keeping) store_units(options.directory, manifest, engine.units());
  };
  std::vector<std::string> repairs;
  if (keeping) {
    repairs = resume(engine, manifest, options.directory);
    check_tables(*this, engine, options.directory);
  }
  if (!options.stored.empty()) {
    for (StoredShard& stored : load_shards({&options.stored, 1})) {
      check_same_study(stored, manifest);
      engine.keep(std::move(stored));
    }
  }
  store();  // so that a directory that cannot be written is refused before the work
  Attempts attempt;
  try {
    if (options.partial) options.partial(engine.report());
    compute_pending(engine, options, [&] { attempt(store); });
  } catch (const Cancelled&) {  // NOLINT(bugprone-empty-catch): what is done is kept below
  }
  const CancelScope shield{std::stop_token()};
  attempt(store);
  StudyResult result = engine.report();
  if (keeping && result.complete) attempt([&] { write_result(result, options.directory); });
  attempt.finish();
  result.store = [manifest, units = std::vector(engine.units().begin(), engine.units().end())](
                     const StudyResult& whole, const std::filesystem::path& directory) {
    make_directory(directory);
    for (const auto& file : shard_files(directory)) check_same_study(load_units(file), manifest);
    store_units(directory, manifest, units);
    write_result(whole, directory);
  };
  std::ranges::copy(repairs, std::back_inserter(result.notices));
  return result;
}

Study load_study(const std::string& name_or_path, std::span<const std::string> overrides) {
  return Study(load_source("studies", name_or_path), overrides);
}

std::optional<Source> stored_study(const std::filesystem::path& directory) {
  std::error_code ignored;
  if (!std::filesystem::is_directory(directory, ignored) || shard_files(directory).empty())
    return {};
  const Study study(
      std::make_shared<const Study::Data>(data_of(load_units(shard_files(directory).front()))));
  return Source{directory.string(), study.to_toml()};
}

StudyResult merge_shards(std::span<const std::filesystem::path> shards,
                         const std::filesystem::path& directory) {
  std::vector<StoredShard> stored = load_shards(shards);
  const Study::Data study = data_of(stored.front());
  Engine engine(study);
  std::vector<Diagnostic> unfinished;
  for (StoredShard& one : stored) {
    const Shard shard = one.manifest.shard;
    const std::string file = one.file;
    engine.keep(std::move(one));
    if (const std::size_t lacking = engine.pending(shard).size(); lacking > 0) {
      unfinished.push_back(
          {.file = file,
           .message = fmt::format("shard {}/{} is unfinished, with {} of its {} "
                                  "units to go; run its command again",
                                  shard.index, shard.count, lacking, engine.share_of(shard))});
    }
  }
  if (!unfinished.empty()) throw InputError(std::move(unfinished));

  const Manifest whole = engine.manifest({});
  resume(engine, whole, directory);
  store_units(directory, whole, engine.units());
  StudyResult result = engine.report();
  write_result(result, directory);
  return result;
}

}  // namespace pinnscope
