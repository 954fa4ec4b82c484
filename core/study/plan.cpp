#include "core/study/plan.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/analysis/minimize.h"

namespace pinnscope {

std::vector<double> Units::of(std::size_t cell, std::size_t field) const {
  std::vector<double> values;
  for (std::size_t member = 0; member < extent_.members; ++member) {
    if (const Unit& unit = at(member, cell); !unit.empty()) values.push_back(unit[field]);
  }
  return values;
}

StepSettings settings_for(const Setup& setup, double step_size) {
  StepSettings settings{.step_size = step_size, .rule = setup.training().rule};
  if (settings.rule.schedule_steps == 0) settings.rule.schedule_steps = setup.training().steps;
  if (settings.rule.substeps == 0) {
    const double wanted = std::fmax(1, setup.wanted_substeps(step_size));
    settings.rule.substeps = static_cast<int>(std::fmin(wanted, Setup::most_substeps));
  }
  return settings;
}

void Plan::move_to_minimizer() {
  if (!training().start.random() && setup_.at_minimizer()) return;
  const Minimum found = minimize(setup_.precise_objective(), setup_.centre());
  if (found.stop == Stop::interrupted) throw Cancelled();
  setup_ = setup_.changed_to(starting_from(setup_.experiment(), found.parameters, "found"));
  if (!(setup_.mode().sharpness > 0)) {
    throw Unsuitable(
        "This study needs a minimizer, and none was found from the experiment's start. Try another "
        "training.start or training.seed.");
  }
  notices_.push_back(fmt::format(
      "The study begins at the minimizer that {} found from the experiment's start, with a loss of "
      "{:.4g} and a sharpness of {:.4g}.",
      found.algorithm, found.loss, setup_.mode().sharpness));
  if (!setup_.at_minimizer()) {
    notices_.emplace_back(
        "The loss could still fall from there, so the predictions are rough. For a better start, "
        "run `pinnscope-cli minimize` for longer and give its file as study.experiment.");
  }
}

double Plan::step_scale(double largest_step_size, double share) {
  const double limit = 2 / setup_.mode().sharpness;
  if (!(limit > 0 && largest_step_size > share * limit)) return 1;
  const double scale = std::pow(10, std::floor(std::log10(share * limit / largest_step_size)));
  notices_.push_back(
      fmt::format("GD's limit is {:.4g} here, so the default step sizes were multiplied by {:.3g}. "
                  "study.step_sizes sets others.",
                  limit, scale));
  return scale;
}

}  // namespace pinnscope
