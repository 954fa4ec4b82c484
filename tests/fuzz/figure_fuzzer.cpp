// An exported PNG or SVG, or the session that one carries: through base64 and a PNG's checksums
// the fuzzer would hardly reach it.
#include "core/lab/session_file.h"
#include "tests/fuzz/fuzzer.h"
#include "ui/session/recipe.h"

void pinnscope::read_fuzzed(const std::string& bytes) {
  const std::string recipe = looks_like_session(bytes) ? bytes : read_recipe(bytes, "fuzzed");
  require(!encode_session(decode_session(recipe, "fuzzed")).empty(), "it can be saved again");
}
