#include "core/lab/lessons/named_controls.h"

#include <vector>

namespace pinnscope {

std::span<const NamedControl> named_controls() {
  static const std::vector<NamedControl> controls{{"problem", "Problem", "PDE"},
                                                  {"minimizer", "Minimizer", "Minimizer"},
                                                  {"constants", "Constants", "Constants"},
                                                  {"sharpen", "Sharpness", "Sharpen"},
                                                  {"nudge", "Nudge", "Nudge"},
                                                  {"nudge-size", "Nudge size", "Nudge size"},
                                                  {"find-minimizer", "Find a minimizer", ""},
                                                  {"lock", "Lock step size", ""},
                                                  {"auto-kick", "Kick past a limit", ""},
                                                  {"kick", "Kick now", ""},
                                                  {"advise", "Advise", ""},
                                                  {"methods", "Methods", ""},
                                                  {"batch", "Batch size", "Batch size"},
                                                  {"runs", "Runs per method", "Runs per method"},
                                                  {"steps", "Steps", "Steps"},
                                                  {"seed", "Seed", "Seed"},
                                                  {"precision", "Precision", "Precision"},
                                                  {"noise", "Injected noise ε", "Injected noise ε"},
                                                  {"momentum", "Momentum μ", "Momentum μ"},
                                                  {"noise-floor", "Noise floor and target", ""}};
  return controls;
}

std::span<const std::string> control_names() {
  static const std::vector<std::string> names = [] {
    std::vector<std::string> all;
    for (const NamedControl& control : named_controls()) all.push_back(control.name);
    return all;
  }();
  return names;
}

}  // namespace pinnscope
