// A session is JSON. It holds the experiment as its TOML text, and the run as a checkpoint.
#include "core/lab/session_file.h"

#include "core/experiment/experiment_file.h"
#include "core/lab/base64.h"
#include "core/lab/json_values.h"
#include "core/support/limits.h"
#include "core/support/text.h"

namespace pinnscope {
namespace {

using Texts = std::vector<std::string>;

// JSON has no NaN, and writes it as null.
Json array_of(const auto& range, const auto& convert) {
  Json array = Json::array();
  for (const auto& item : range) array.push_back(convert(item));
  return array;
}

Json method_json(Method method) { return name(method); }
Method method_in(const Json& value) {
  const auto found = std::ranges::find(method_names, value.get<std::string>());
  if (found == method_names.end())
    throw InputError(
        fmt::format("has {} in place of {}", value.dump(), listed(method_names, "or")));
  return static_cast<Method>(found - method_names.begin());
}

Json spread_json(const Spread& spread) {
  if (!std::isnan(spread.before)) return {spread.middle, spread.low, spread.high, spread.before};
  return spread.low < spread.high ? Json{spread.middle, spread.low, spread.high}
                                  : Json(spread.middle);
}

Spread spread_in(const Json& spread) {
  if (!spread.is_array()) return exactly(number_in(spread));
  return {number_in(spread.at(0)), number_in(spread.at(1)), number_in(spread.at(2)),
          spread.size() > 3 ? number_in(spread[3]) : not_measured};
}

std::string stored_name(std::size_t place) {
  return place < reading::first_term ? quantities()[place].name
                                     : fmt::format("term {}", place - reading::first_term + 1);
}

// The readings are named once, and each sample lists its own in that order.
Json history_json(const History& history) {
  Texts names;
  const auto readings = [&](const std::vector<Spread>& spreads) {
    while (names.size() < spreads.size()) names.push_back(stored_name(names.size()));
    return array_of(spreads, spread_json);
  };
  Json samples = array_of(history.samples(), [&](const Sample& sample) {
    return Json::array({sample.step, sample.step_size, array_of(sample.methods, readings)});
  });
  return {{"readings", names}, {"samples", std::move(samples)}};
}

// Where each stored reading belongs today; SIZE_MAX if it is not known.
std::vector<std::size_t> places_of(const Json& history, bool earlier) {
  constexpr std::size_t most = 1000;
  Texts known;
  while (known.size() < most) known.push_back(stored_name(known.size()));
  Texts stored{"loss", "covariance", "sharpness", "test_loss", "along", "across"};
  stored.insert(stored.end(), known.begin() + reading::first_term, known.end());
  if (history.is_object()) stored = history.at("readings");  // format 1 had no names
  if (earlier) {
    known[reading::covariance_norm] = "covariance";
    known[reading::relative_error] = "error";
    std::swap(known[reading::sharpness], known[reading::preconditioned_sharpness]);
  }
  std::vector<std::size_t> places;
  for (const std::string& name : std::span(stored).first(std::min(stored.size(), most))) {
    const auto place = static_cast<std::size_t>(std::ranges::find(known, name) - known.begin());
    places.push_back(place < most ? place : SIZE_MAX);
  }
  return places;
}

History history_in(const Json& value, bool earlier) {
  const std::vector<std::size_t> places = places_of(value, earlier);
  const auto readings = [&](const Json& stored) {
    std::vector<Spread> placed;
    for (std::size_t index = 0; index < std::min(stored.size(), places.size()); ++index) {
      if (places[index] == SIZE_MAX) continue;
      placed.resize(std::max(placed.size(), places[index] + 1));
      placed[places[index]] = spread_in(stored.at(index));
    }
    return placed;
  };
  History history;
  for (const Json& sample : value.is_object() ? value.at("samples") : value) {
    if (sample.at(0) >= 0 && sample.at(0) <= limits::steps)
      history.add({sample.at(0), number_in(sample.at(1)), list_in(sample.at(2), readings)});
  }
  return history;
}

Json pin_json(const Pin& pin) {
  const auto series_json = [](const Series& series) {
    return Json{{"method", name(series.style.method)}, {"x", series.x}, {"y", series.y}};
  };
  return {{"label", pin.label},
          {"methods", array_of(pin.methods, method_json)},
          {"history", history_json(pin.history)},
          {"solution", array_of(pin.solution, series_json)}};
}

Pin pin_in(const Json& value, bool earlier) {
  const auto series_in = [](const Json& entry) {
    Series series{.style = Style::of(method_in(entry.at("method"))),
                  .x = list_in(entry.at("x"), number_in),
                  .y = list_in(entry.at("y"), number_in)};
    series.style.faded = true;
    series.y.resize(series.x.size(), not_measured);
    return series;
  };
  return {value.at("label"), list_in(value.at("methods"), method_in),
          history_in(value.at("history"), earlier), list_in(value.at("solution"), series_in)};
}

Json view_json(const LabView& view) {
  Json json{{"axes", view.axes},
            {"slice", view.slice},
            {"plots", view.plots},
            {"large", view.large},
            {"quantity", view.quantity},
            {"whole_paths", view.whole_paths},
            {"sharpest_direction", view.sharpest_direction}};
  if (view.method) json["method"] = name(*view.method);
  if (view.reach) json["reach"] = {view.reach->along, view.reach->across};
  return json;
}

LabView view_in(const Json& value) {
  LabView view{.axes = value.value("axes", Texts()),
               .quantity = value.value("quantity", ""),
               .plots = value.value("plots", Texts()),
               .large = value.value("large", ""),
               .whole_paths = value.value("whole_paths", false),
               .sharpest_direction = value.value("sharpest_direction", false)};
  // Before format 3, a word could stand for a list of plots.
  if (const Json& detail = at(value, "detail"); view.plots.empty() && detail == "landscape") {
    view.plots = {"loss", "covariance", "sharpness", "profile", "landscape", "spectrum"};
  } else if (view.plots.empty() && detail == "terms") {
    view.plots = {"loss", "covariance", "sharpness", "term-loss", "term-sharpness"};
  }
  if (const auto reach = list_in(at(value, "reach"), number_in);
      reach.size() == 2 && reach[0] > 0 && reach[1] > 0)
    view.reach = {reach[0], reach[1]};
  if (value.contains("method")) view.method = method_in(value["method"]);
  for (const auto& [name, share] : at(value, "slice").items())
    view.slice[name] = std::clamp(share.get<double>(), 0.0, 1.0);
  return view;
}

Controls controls_in(const Json& value) {
  Controls controls{
      .speed = static_cast<int>(std::clamp(value.value("speed", 1.0 * usual_speed), 0.0, 1e9)),
      .step_size_locked = value.value("step_size_locked", false),
      .auto_kick = value.value("auto_kick", true)};
  if (const double target = number_in(at(value, "target_loss")); target > 0)
    controls.target_loss = target;
  return controls;
}

// They only add a faint curve, so any that do not fit are left out.
std::vector<Vector> previous_in(const Json& value, const Experiment& experiment) {
  std::vector<Vector> previous;
  for (const Json& entry : value) {
    const std::vector<double> weights = list_in(entry, number_in);
    if (std::ssize(weights) == experiment.parameter_count())
      previous.emplace_back(Eigen::Map<const Vector>(weights.data(), std::ssize(weights)));
  }
  if (previous.size() != experiment.training.methods.size()) previous.clear();
  return previous;
}

void read_extras(const Json& json, const std::string& name, Session& session) try {
  const bool earlier = json["format"] < 3;
  session.source = json.value("source", "");
  session.filling_panel = json.value("filling_panel", "");
  session.answers = json.value("answers", "");
  session.history = history_in(at(json, "history"), earlier);
  if (json.contains("view")) session.view = view_in(json["view"]);
  if (json.contains("controls")) session.controls = controls_in(json["controls"]);
  if (json.contains("pins"))
    session.pins = list_in(json["pins"], [&](const Json& pin) { return pin_in(pin, earlier); });
} catch (const InputError& mistake) {
  throw InputError(name, mistake.what());
}

}  // namespace

std::string encode_session(const Session& session) {
  Json json{{"format", session_format},
            {"experiment", to_toml(session.experiment)},
            {"source", session.source},
            {"filling_panel", session.filling_panel}};
  if (!session.answers.empty()) json["answers"] = session.answers;
  if (session.view) json["view"] = view_json(*session.view);
  if (session.pins) json["pins"] = array_of(*session.pins, pin_json);
  if (const auto& controls = session.controls) {
    json["controls"] = {{"speed", controls->speed},
                        {"step_size_locked", controls->step_size_locked},
                        {"auto_kick", controls->auto_kick},
                        {"target_loss", controls->target_loss.value_or(not_measured)}};
  }
  if (!session.tracks.empty()) {
    json["checkpoint"] = to_base64(encode_checkpoint({session.experiment, session.tracks}));
    json["history"] = history_json(session.history);
    json["previous"] = array_of(
        session.previous, [](const Vector& weights) { return array_of(weights, std::identity{}); });
  }
  return json.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n";
}

std::string recipe_text(std::string_view recipe) {
  if (recipe.size() > most_recipe_bytes) {
    throw InputError(fmt::format(
        "the experiment takes {} bytes, but a picture can carry at most {}; save it as PDF",
        recipe.size(), most_recipe_bytes));
  }
  return fmt::format("{}:{}", recipe_format, to_base64(std::string(recipe)));
}

bool looks_like_session(std::string_view text) {
  const std::size_t first = text.find_first_not_of("\xEF\xBB\xBF \t\r\n");
  return first != std::string_view::npos && text[first] == '{';
}

Session decode_session(std::string_view text, const std::string& name) {
  return read_json(text, name, "session", session_format, [&](const Json& json) {
    if (!at(json, "format").is_number() || !at(json, "experiment").is_string())
      throw InputError(name, "is JSON, but not a pinnscope session");
    Session session{.experiment = parse_experiment({name, json["experiment"], {}})};
    read_extras(json, name, session);
    if (!json.contains("checkpoint")) return session;
    Checkpoint checkpoint = decode_checkpoint(from_base64(json.value("checkpoint", "")), name);
    if (!(checkpoint.experiment == session.experiment))
      throw InputError(name, "has a run that belongs to another experiment");
    session.tracks = std::move(checkpoint.tracks);
    session.previous = previous_in(at(json, "previous"), session.experiment);
    return session;
  });
}

}  // namespace pinnscope
