#include "core/experiment/problem/angles.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <numbers>

#include "core/support/text.h"

namespace pinnscope {
namespace {

// In any letter case, and with a number after it.
bool is_among(const std::string& name, std::initializer_list<std::string_view> words) {
  return std::ranges::count(words,
                            lowered(name.substr(0, name.find_last_not_of("0123456789_") + 1))) > 0;
}

bool is_azimuth(const std::string& name) {
  return is_among(name, {"phi", "varphi", "φ", "ϕ", "azimuth", "lon", "longitude"});
}

bool is_latitude(const std::string& name) { return is_among(name, {"lat", "latitude"}); }

struct Curvilinear {
  std::string radius;
  std::vector<std::string> angles;  // the one from the pole first
};

Curvilinear curvilinear(const Problem& problem, const CompiledProblem& compiled) {
  Curvilinear found;
  const auto space = std::span(problem.domain).first(static_cast<std::size_t>(compiled.space_axes));
  for (const auto& [name, low, high] : space) {
    if (is_among(name, {"r", "rho", "ρ", "radius"})) found.radius = name;
  }
  std::vector<double> spans;
  for (std::size_t axis = 0; axis < space.size(); ++axis) {
    const auto& [name, low, high] = space[axis];
    if (name == found.radius || is_among(name, {"x", "y", "z"})) continue;
    const bool in_radians = lowered(high).find("pi") != std::string::npos || high.ends_with("π");
    if (is_azimuth(name) || is_latitude(name) || (in_radians && !found.radius.empty()) ||
        is_among(name, {"theta", "vartheta", "θ", "ϑ", "psi", "ψ", "angle", "colatitude"})) {
      found.angles.push_back(name);
      const bool known = axis < compiled.domain.size();
      spans.push_back(known ? compiled.domain[axis].high - compiled.domain[axis].low : 0);
    } else if (found.radius.empty()) {
      found.radius = name;
    }
  }
  // Conventions differ on the names, but only an azimuth goes more than half way round.
  const auto round = [&](std::size_t i) { return spans[i] > 1.01 * std::numbers::pi; };
  if (spans.size() > 1 && (round(0) != round(1) ? round(0) : is_azimuth(found.angles[0])))
    std::swap(found.angles[0], found.angles[1]);
  return found;
}

}  // namespace

std::string angle_fault(const Problem& problem, const CompiledProblem& compiled,
                        const std::string& operation) {
  const auto [radius, angles] = curvilinear(problem, compiled);
  if (angles.empty()) return "";
  const bool spherical = angles.size() > 1, of_vector = operation == "div";
  const std::string r = radius.empty() ? "R" : radius, &u = compiled.unknowns[0];
  const std::string sine = fmt::format("{}({})", is_latitude(angles[0]) ? "cos" : "sin", angles[0]);
  const std::string power = of_vector ? "" : "^2", factor = operation == "grad" ? "k*" : "";
  std::vector<std::string> terms, components;
  bool axial = false;
  for (const Coordinate& coordinate : problem.domain) {
    const std::string& name = coordinate.name;
    if (name == "t") continue;
    components.push_back(fmt::format("a{}", components.size() + 1));
    std::string weight, divisor;
    if (name == radius) {
      weight = divisor = spherical ? r + "^2" : r;
    } else if (name == angles[0]) {
      weight = spherical ? sine : "";
      divisor = spherical ? fmt::format("({}{}*{})", r, power, sine) : r + power;
    } else if (spherical && name == angles[1]) {
      divisor = fmt::format("({}*{}){}", r, sine, power);
    } else {
      axial = true;
    }
    const std::string inner = fmt::format("{}{}{}", weight, weight.empty() ? "" : "*", factor);
    terms.push_back((of_vector ? fmt::format("diff({}{}, {})", inner, components.back(), name)
                     : inner.empty()
                         ? fmt::format("diff({}, {}, 2)", u, name)
                         : fmt::format("diff({0}diff({1}, {2}), {2})", inner, u, name)) +
                    (divisor.empty() ? "" : "/" + divisor));
  }
  return fmt::format(
      "uses {}, which is Cartesian, but {} looks like an angle. In {} coordinates{}, {} is {}; "
      "write that out, or rename {} if it is no angle",
      operation, angles[0],
      spherical ? "spherical"
      : axial   ? "cylindrical"
                : "polar",
      radius.empty() ? " at the radius R" : "",
      of_vector        ? fmt::format("div({})", fmt::join(components, ", "))
      : factor.empty() ? fmt::format("laplace({})", u)
                       : fmt::format("div(k*grad({}))", u),
      fmt::join(terms, " + "), angles[0]);
}

}  // namespace pinnscope
