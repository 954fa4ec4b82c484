#include "app/web/engine/link.h"

#include <fmt/ranges.h>

#include <cmath>

#include "core/formula/lexer.h"
#include "core/lab/choices.h"
#include "core/lab/plots/plot_list.h"
#include "core/lab/problem_draft.h"
#include "core/support/text.h"

namespace pinnscope::web {
namespace {

int count_in(const std::string& key, const std::string& value, int least) {
  constexpr int most = 1'000'000;
  const double count = field_value(key, value, NumberKind::whole);
  if (count < least || count > most)
    throw InputError(fmt::format("{} is {}, but must be from {} to {}", key, value, least, most));
  return static_cast<int>(count);
}

bool read_view(const std::string& key, const std::string& value, LabView& view) {
  if (key == "plots") {
    view.plots = split_list(value, ',');
    view.large.clear();
  } else if (key == "large") {
    view.large = value;
  } else if (key == "axes") {
    view.axes = split_list(value, ',');
  } else if (key == "quantity") {
    view.quantity = value;
  } else if (key.starts_with("slice.")) {
    view.slice[key.substr(6)] = std::clamp(field_value(key, value, NumberKind::real), 0.0, 1.0);
  } else if (key == "method") {
    const auto named = std::ranges::find(method_names, value);
    if (named == method_names.end()) throw InputError(fmt::format("\"{}\" is no method", value));
    view.method = static_cast<Method>(named - method_names.begin());
  } else {
    return false;
  }
  return true;
}

}  // namespace

Pairs pairs_of(const Link& link) {
  Pairs pairs{{"v", std::to_string(link_format)}};
  const auto add = [&](const std::string& key, const std::string& value) {
    if (!value.empty()) pairs.emplace_back(key, value);
  };
  add("problem", link.problem);
  add("lesson", link.lesson);
  if (!link.lesson.empty() && link.lesson != "all") add("step", std::to_string(link.step));
  if (link.speed) add("speed", std::to_string(*link.speed));
  if (const auto& view = link.view) {
    const LabView usual = arranged({}, arrangements().front());
    if (view->plots != usual.plots || view->large != usual.large) {
      add("plots", fmt::format("{}", fmt::join(view->plots, ",")));
      add("large", view->large);
    }
    if (view->method) add("method", name(*view->method));
    add("axes", fmt::format("{}", fmt::join(view->axes, ",")));
    add("quantity", view->quantity);
    for (const auto& [coordinate, share] : view->slice)
      add("slice." + coordinate, fmt::format("{}", share));
  }
  for (const std::string& assignment : link.overrides) {
    const std::size_t sign = assignment.find('=');
    // A plain word needs no quotes.
    const std::string value = assignment.substr(sign + 1);
    const std::string word =
        value.size() > 2 && value.starts_with('"') ? value.substr(1, value.size() - 2) : "";
    const bool plain =
        formula::is_name(word) && word != "true" && word != "false" && !parse_number(word);
    pairs.emplace_back(assignment.substr(0, sign), plain ? word : value);
  }
  return pairs;
}

Link link_from(const Pairs& pairs) {
  Link link;
  for (const auto& [key, value] : pairs) {
    LabView view = link.view.value_or(arranged({}, arrangements().front()));
    if (key == "v") {
      if (count_in(key, value, 1) > link_format)
        throw InputError(
            fmt::format("it has format {}, but this page reads up to {}", value, link_format));
    } else if (key == "problem") {
      link.problem = value;
    } else if (key == "lesson") {
      link.lesson = value;
    } else if (key == "step") {
      link.step = count_in(key, value, 1);
    } else if (key == "speed") {
      link.speed = count_in(key, value, 0);
    } else if (read_view(key, value, view)) {
      link.view = std::move(view);
    } else {
      link.overrides.push_back(fmt::format("{}={}", key, value));
    }
  }
  return link;
}

}  // namespace pinnscope::web
