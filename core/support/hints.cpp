#include "core/support/hints.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <vector>

#include "core/support/text.h"

namespace pinnscope {
namespace {

// Our words, and what PyTorch, Keras, Optax, DeepXDE and NumPy call the same thing.
const std::map<std::string, std::vector<std::string>>& synonyms() {
  static const std::map<std::string, std::vector<std::string>> all{
      {"step_size", {"lr", "learningrate", "eta", "steplength"}},
      {"steps",
       {"epochs", "nepochs", "numepochs", "iterations", "iters", "maxiter", "nsteps", "numsteps",
        "maxsteps"}},
      {"methods", {"optimizer", "optimiser", "optimizers", "solver", "algorithm"}},
      {"batch", {"batchsize", "minibatch"}},
      {"members", {"seeds", "runs", "repeats", "trials", "ensemble"}},
      {"seed", {"randomseed", "randomstate"}},
      {"precision", {"dtype"}},
      {"clip", {"clipnorm", "gradclip", "maxgradnorm"}},
      {"warmup", {"warmupsteps"}},
      {"decay", {"decayrate", "lrdecay"}},
      {"start", {"init", "initializer"}},
      {"hidden", {"layers", "hiddenlayers", "hiddensizes", "layersizes", "neurons", "widths"}},
      {"activation", {"nonlinearity", "act"}},
      {"equation", {"pde", "ode", "residual"}},
      {"exact", {"solution", "analytic", "analytical"}},
      {"boundary", {"bc", "bcs", "conditions", "numboundary", "boundaries"}},
      {"domain", {"geometry", "geom", "bounds"}},
      {"define", {"constants", "params"}},
      {"interior", {"numdomain", "collocation"}},
      {"test", {"numtest"}},
      {"training", {"train"}},
      {"network", {"net", "nn"}},
      {"silu", {"swish"}},
      {"centre", {"center"}},
      {"unknowns", {"outputs", "variables"}},
      {"transform", {"outputtransform", "ansatz"}},
      {"f32", {"float32", "single"}},
      {"f64", {"float64", "double"}},
      {"step", {"heaviside"}},
      {"abs", {"fabs"}},
      {"min", {"minimum"}},
      {"max", {"maximum"}},
      {"sign", {"sgn"}},
      {"laplace", {"laplacian", "lap"}}};
  return all;
}

std::string letters_and_digits(std::string_view word) {
  std::string plain = lowered(word);
  std::erase_if(plain, [](char letter) { return letter == '_' || letter == '-' || letter == ' '; });
  return plain;
}

// One slip apart. A short word, a digit or a letter at either end may well carry the meaning.
bool is_slip(std::string_view typed, std::string_view meant) {
  if (typed.size() > meant.size()) std::swap(typed, meant);
  const auto at = static_cast<std::size_t>(std::ranges::mismatch(typed, meant).in1 - typed.begin());
  if (typed.size() < 3 || meant.size() > typed.size() + 1 || at == meant.size()) return false;
  if (meant[at] >= '0' && meant[at] <= '9') return false;
  if (typed.size() == meant.size()) {
    const bool swapped = at + 1 < typed.size() && typed[at] == meant[at + 1] &&
                         typed[at + 1] == meant[at] && typed.substr(at + 2) == meant.substr(at + 2);
    return swapped || (typed.size() > 5 && typed.substr(at + 1) == meant.substr(at + 1));
  }
  if (typed.substr(at) != meant.substr(at + 1)) return false;
  const bool doubled = at > 0 && meant[at] == meant[at - 1];
  const bool plural = at == typed.size() && meant[at] == 's' && typed.size() > 3;
  return doubled || plural || typed.size() > 5 || (typed.size() > 3 && at > 0 && at < typed.size());
}

}  // namespace

std::string suggestion(std::string_view word, std::span<const std::string> known) {
  const std::string typed = letters_and_digits(word);
  const auto closeness = [&](const std::string& name) {
    if (typed == letters_and_digits(name)) return 4;
    if (synonyms().contains(name) && std::ranges::count(synonyms().at(name), typed) > 0) return 3;
    if (is_slip(typed, letters_and_digits(name))) return 2;
    return name.starts_with(lowered(word) + '-') ? 1 : 0;  // "poisson" for "poisson-1d"
  };
  const auto best = std::ranges::max_element(known, {}, closeness);
  if (best == known.end() || closeness(*best) == 0) return "";
  return fmt::format("; did you mean \"{}\"?", *best);
}

}  // namespace pinnscope
