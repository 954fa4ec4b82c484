#include "core/lab/monitor_log.h"

#include <regex>

#include "core/lab/json_values.h"

namespace pinnscope {
namespace {

constexpr int monitor_format = 1;

class LogDrawer {
 public:
  LogDrawer(const Json& history, const std::string& name)
      : history_(history), name_(name), steps_(list_in(history.at("step"), number_in)) {}

  // `columns` are the names in the history, each with its label.
  [[nodiscard]] Panel panel(std::string id, std::string title, Axis y,
                            const std::vector<std::pair<std::string, std::string>>& columns) const {
    Panel panel{.id = std::move(id),
                .title = std::move(title),
                .x = {.label = "step", .link = "step"},
                .y = std::move(y)};
    for (const auto& [column, label] : columns) {
      const std::vector<double> values = list_in(history_.at(column), number_in);
      if (values.size() != steps_.size())
        throw InputError(name_, fmt::format("has {} values of {} for {} steps", values.size(),
                                            column, steps_.size()));
      if (std::ranges::none_of(values, [](double value) { return std::isfinite(value); })) continue;
      // An energy may well be negative.
      panel.y.logarithmic &= std::ranges::none_of(values, [](double value) { return value <= 0; });
      panel.series.push_back({label, Series::Shape::line_points,
                              Style::category(static_cast<int>(panel.series.size())), steps_,
                              values});
    }
    return panel;
  }

  // Those such as "loss[equation]".
  [[nodiscard]] std::vector<std::pair<std::string, std::string>> by_term(
      const std::string& prefix) const {
    std::vector<std::pair<std::string, std::string>> columns;
    for (const auto& item : history_.items()) {
      const std::string& key = item.key();
      if (key.starts_with(prefix + '[') && key.ends_with(']'))
        columns.emplace_back(key, key.substr(prefix.size() + 1, key.size() - prefix.size() - 2));
    }
    return columns;
  }

 private:
  const Json& history_;
  const std::string& name_;
  std::vector<double> steps_;
};

}  // namespace

bool looks_like_monitor_log(std::string_view text) {
  static const std::regex opening("^(\xEF\xBB\xBF)?\\s*\\{\\s*\"monitor\"");
  return std::regex_search(std::string(text.substr(0, 100)), opening);
}

Figure monitor_figure(std::string_view text, const std::string& name) {
  return read_json(text, name, "monitor's log", monitor_format, [&](const Json& json) {
    const Json& history = json.at("history");
    const LogDrawer log(history, name);
    auto losses = log.by_term("loss");
    losses.emplace_back("loss", losses.empty() ? "" : "sum");
    std::vector<std::pair<std::string, std::string>> sharpnesses{{"sharpness", "plain"}};
    if (history.at("preconditioned_sharpness") != history.at("sharpness"))
      sharpnesses.emplace_back("preconditioned_sharpness", "preconditioned");
    Panel ratio = log.panel("limit", "Step size over its full-batch limit",
                            {.label = "ratio", .least = 0}, {{"limit_ratio", ""}});
    if (ratio.series.empty()) {
      ratio.note = "No limit is known.";
    } else {
      ratio.markers.push_back({Marker::Direction::horizontal, 1, "limit", Style::reference(1)});
    }
    Figure figure{.title = "A watched training run",
                  .caption = json.at("monitor").get<std::string>(),
                  .panels = {log.panel("loss", "Loss", {.label = "L", .logarithmic = true}, losses),
                             log.panel("sharpness", "Sharpness",
                                       {.label = "λ", .logarithmic = true}, sharpnesses),
                             std::move(ratio)}};
    if (const auto shares = log.by_term("share"); !shares.empty())
      figure.panels.push_back(
          log.panel("term-sharpness", "Sharpness by term", {.label = "share"}, shares));
    return figure;
  });
}

}  // namespace pinnscope
