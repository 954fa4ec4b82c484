// A line each for an equation, the exact solution, a boundary condition, a definition, a comparison
// for the block, one for a shape, the region, a transform, and a second equation.
// Whatever parses is also differentiated, compiled and evaluated.
#include <sstream>

#include "core/training/setup.h"
#include "tests/fuzz/fuzzer.h"

void pinnscope::read_fuzzed(const std::string& bytes) {
  std::istringstream lines(bytes);
  const auto next_line = [&](const char* otherwise) {
    std::string line;
    return std::getline(lines, line) ? line : otherwise;
  };
  Experiment experiment;
  Problem& problem = experiment.problem;
  problem.domain = {{"x", "-1", "1"}, {"t", "0", "1"}};
  problem.equations = {next_line("u_xx = f")};
  problem.exact[""] = next_line("sin(x)*t");
  problem.boundary = {{{"x_min"}, {next_line("u = exact")}}};
  problem.define = {{"k", next_line("2")}};
  problem.boundary[0].only = next_line("");
  problem.shapes = {{.name = "hole", .inside = next_line("abs(x) < 0.3")}};
  problem.region = next_line("");
  experiment.network.transform[""] = next_line("");
  if (const std::string second = next_line(""); !second.empty()) {
    problem.unknowns = {"u", "v"};
    problem.equations.push_back(second);
    problem.exact = {{"u", problem.exact[""]}};
    problem.scale = Scaling::automatic;
  }
  experiment.points.grid = {2, 2};
  experiment.points.test = 16;
  experiment.network.hidden = {2};
  const Setup setup(experiment);
  Vector gradient;
  setup.objective().gradient(setup.centre(), {}, gradient);
  require(gradient.size() == setup.centre().size(), "the gradient has an entry per parameter");
}
