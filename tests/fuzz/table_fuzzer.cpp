// A table, as text, .npy or .npz. Whatever is accepted is also used as data and as a field.
#include "core/tables/table.h"
#include "core/training/setup.h"
#include "tests/fuzz/fuzzer.h"

void pinnscope::read_fuzzed(const std::string& bytes) {
  const NumberTable table = parse_table(bytes, "fuzzed.csv",
                                        {.coordinates = {"x", "t"},
                                         .values = {"u"},
                                         .mentioned = {"q"},
                                         .some_values = true,
                                         .gaps = true});
  require(table.values.size() % table.header.size() == 0, "every row is full");
  Experiment experiment{.problem = {.domain = {{"x", "-1", "1"}, {"t", "0", "1"}},
                                    .equations = {"u_t = k_x"},
                                    .data = {{{table.header, table.values}}}},
                        .points = {.grid = {2, 2}, .test = 16},
                        .network = {.hidden = {2}}};
  (experiment.problem.fields["k"] = {table.header, table.values, bytes.size() % 2 == 0})
      .columns.back() = "k";
  const Setup setup(experiment);
  require(!(setup.objective().loss(setup.centre()) < 0), "a loss is not negative");
}
