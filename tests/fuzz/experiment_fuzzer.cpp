// An experiment file. Whatever is accepted has to survive being saved and opened again.
#include "core/experiment/experiment_file.h"
#include "tests/fuzz/fuzzer.h"

void pinnscope::read_fuzzed(const std::string& bytes) {
  // Relative paths in it start from a folder that does not exist.
  const Experiment experiment = parse_experiment({"fuzzed.toml", bytes, "build/no-such-folder"});
  try {
    require(parse_experiment({"saved.toml", to_toml(experiment)}) == experiment,
            "saving changed the experiment");
  } catch (const InputError& error) {
    require(false, error.what());
  }
}
