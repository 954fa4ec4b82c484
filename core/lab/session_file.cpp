// A session is JSON. It holds the experiment as its TOML text, and the run as a checkpoint.
#include "core/lab/session_file.h"

#include <fmt/format.h>

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <algorithm>
#include <array>
#include <cmath>

#include "core/experiment/experiment_file.h"
#include "core/support/text.h"

namespace pinnscope {
namespace {

const std::array<std::string, 3> detail_names{"solution", "landscape", "terms"};

QString text_of(const std::string& text) { return QString::fromStdString(text); }
std::string text_in(const QJsonValue& value) { return value.toString().toStdString(); }

// JSON has no NaN, and writes it as null.
double number_in(const QJsonValue& value) { return value.toDouble(not_measured); }

template <class Range, class Convert>
QJsonArray array_of(const Range& range, const Convert& convert) {
  QJsonArray array;
  for (const auto& item : range) array.append(convert(item));
  return array;
}

template <class Convert>
auto list_in(const QJsonValue& value, const Convert& convert) {
  std::vector<decltype(convert(value))> list;
  const QJsonArray array = value.toArray();
  for (const auto& item : array) list.push_back(convert(item));
  return list;
}

std::size_t choice_in(const QJsonValue& value, std::span<const std::string> names) {
  const auto found = std::ranges::find(names, text_in(value));
  if (found == names.end()) {
    throw InputError(fmt::format("has \"{}\" in place of {}", text_in(value), listed(names, "or")));
  }
  return static_cast<std::size_t>(found - names.begin());
}

QJsonValue method_json(Method method) { return text_of(name(method)); }
Method method_in(const QJsonValue& value) {
  return static_cast<Method>(choice_in(value, method_names));
}

QJsonValue spread_json(const Spread& spread) {
  if (!std::isnan(spread.before))
    return QJsonArray{spread.middle, spread.low, spread.high, spread.before};
  if (!(spread.low < spread.high)) return spread.middle;
  return QJsonArray{spread.middle, spread.low, spread.high};
}

Spread spread_in(const QJsonValue& spread) {
  if (!spread.isArray()) return {number_in(spread), number_in(spread), number_in(spread)};
  return {number_in(spread[0]), number_in(spread[1]), number_in(spread[2]), number_in(spread[3])};
}

// The readings are named once, and each sample lists its own in that order.
QJsonObject history_json(const History& history) {
  std::size_t count = 0;
  const QJsonArray samples = array_of(history.samples(), [&](const Sample& sample) {
    const auto readings = [&](const auto& spreads) {
      count = std::max(count, spreads.size());
      return array_of(spreads, spread_json);
    };
    return QJsonArray{static_cast<qint64>(sample.step), sample.step_size,
                      array_of(sample.methods, readings)};
  });
  QJsonArray names;
  for (std::size_t index = 0; index < count; ++index) names.append(text_of(reading::name(index)));
  return {{"readings", names}, {"samples", samples}};
}

// Where each stored reading belongs today; past the end if it is not known.
std::vector<std::size_t> places_of(const QJsonValue& history) {
  constexpr std::size_t most = 1000;
  std::vector<std::string> stored = list_in(history["readings"], text_in), known;
  for (std::size_t index = 0; index < most; ++index) known.push_back(reading::name(index));
  if (history.isArray()) {  // format 1 had no names
    stored = {"loss", "covariance", "sharpness", "test_loss", "along", "across"};
    stored.insert(stored.end(), known.begin() + reading::first_term, known.end());
  }
  std::vector<std::size_t> places;
  for (const std::string& name : std::span(stored).first(std::min(stored.size(), most))) {
    const auto found = std::ranges::find(known, name);
    places.push_back(found == known.end() ? SIZE_MAX
                                          : static_cast<std::size_t>(found - known.begin()));
  }
  return places;
}

History history_in(const QJsonValue& value) {
  const std::vector<std::size_t> places = places_of(value);
  const auto readings = [&](const QJsonValue& spreads) {
    const std::vector<Spread> stored = list_in(spreads, spread_in);
    std::vector<Spread> placed;
    for (std::size_t index = 0; index < std::min(stored.size(), places.size()); ++index) {
      if (places[index] == SIZE_MAX) continue;
      placed.resize(std::max(placed.size(), places[index] + 1));
      placed[places[index]] = stored[index];
    }
    return placed;
  };
  History history;
  const QJsonArray samples = (value.isArray() ? value : value["samples"]).toArray();
  for (const auto& entry : samples) {
    const QJsonValue sample = entry;
    history.add({sample[0].toInteger(-1), number_in(sample[1]), list_in(sample[2], readings)});
  }
  return history;
}

QJsonObject pin_json(const Pin& pin) {
  const auto series_json = [](const Series& series) {
    return QJsonObject{{"method", method_json(series.style.method)},
                       {"x", array_of(series.x, std::identity{})},
                       {"y", array_of(series.y, std::identity{})}};
  };
  return {{"label", text_of(pin.label)},
          {"methods", array_of(pin.methods, method_json)},
          {"history", history_json(pin.history)},
          {"solution", array_of(pin.solution, series_json)}};
}

Pin pin_in(const QJsonValue& value) {
  const auto series_in = [](const QJsonValue& entry) {
    Series series{.style = Style::of(method_in(entry["method"])),
                  .x = list_in(entry["x"], number_in),
                  .y = list_in(entry["y"], number_in)};
    series.style.faded = true;
    series.y.resize(series.x.size(), not_measured);
    return series;
  };
  return {text_in(value["label"]), list_in(value["methods"], method_in),
          history_in(value["history"]), list_in(value["solution"], series_in)};
}

QJsonObject view_json(const LabView& view) {
  QJsonObject slice;
  for (const auto& [name, share] : view.slice) slice[text_of(name)] = share;
  QJsonObject json{{"detail", text_of(detail_names[static_cast<std::size_t>(view.detail)])},
                   {"axes", array_of(view.axes, text_of)},
                   {"slice", slice}};
  if (view.method) json["method"] = method_json(*view.method);
  if (!view.plots.empty()) json["plots"] = array_of(view.plots, text_of);
  if (!view.large.empty()) json["large"] = text_of(view.large);
  if (!view.quantity.empty()) json["quantity"] = text_of(view.quantity);
  if (view.whole_paths) json["whole_paths"] = true;
  if (view.sharpest_direction) json["sharpest_direction"] = true;
  if (view.reach) json["reach"] = QJsonArray{view.reach->along, view.reach->across};
  return json;
}

LabView view_in(const QJsonValue& value) {
  LabView view{.detail = static_cast<Detail>(choice_in(value["detail"], detail_names)),
               .axes = list_in(value["axes"], text_in),
               .plots = list_in(value["plots"], text_in),
               .large = text_in(value["large"]),
               .whole_paths = value["whole_paths"].toBool(),
               .sharpest_direction = value["sharpest_direction"].toBool()};
  if (const Reach reach{number_in(value["reach"][0]), number_in(value["reach"][1])};
      reach.along > 0 && reach.across > 0)
    view.reach = reach;
  view.quantity = value["quantity"].toString().toStdString();
  if (value["method"].isString()) view.method = method_in(value["method"]);
  const QJsonObject slice = value["slice"].toObject();
  for (const QString& name : slice.keys()) {
    view.slice[name.toStdString()] = std::clamp(slice[name].toDouble(), 0.0, 1.0);
  }
  return view;
}

Controls controls_in(const QJsonValue& value) {
  Controls controls{.speed = std::max(value["speed"].toInt(usual_speed), 0),
                    .step_size_locked = value["step_size_locked"].toBool(),
                    .auto_kick = value["auto_kick"].toBool(true)};
  if (value["target_loss"].toDouble() > 0) controls.target_loss = value["target_loss"].toDouble();
  return controls;
}

// They only add a faint curve, so any that do not fit are left out.
std::vector<Vector> previous_in(const QJsonValue& value, const Experiment& experiment) {
  std::vector<Vector> previous = list_in(value, [](const QJsonValue& entry) -> Vector {
    const std::vector<double> weights = list_in(entry, number_in);
    return Eigen::Map<const Vector>(weights.data(), std::ssize(weights));
  });
  const auto fits = [&](const Vector& weights) {
    return weights.size() == experiment.parameter_count();
  };
  if (previous.size() != experiment.training.methods.size() || !std::ranges::all_of(previous, fits))
    previous.clear();
  return previous;
}

// A session's own messages say what is wrong, and leave naming the file to the caller.
void read_extras(const QJsonValue& json, Session& session) {
  session.source = text_in(json["source"]);
  session.filling_panel = text_in(json["filling_panel"]);
  session.answers = text_in(json["answers"]);
  session.history = history_in(json["history"]);
  if (json["view"].isObject()) session.view = view_in(json["view"]);
  if (json["controls"].isObject()) session.controls = controls_in(json["controls"]);
  if (json["pins"].isArray()) session.pins = list_in(json["pins"], pin_in);
}

}  // namespace

std::string encode_session(const Session& session) {
  QJsonObject json{{"format", session_format},
                   {"experiment", text_of(to_toml(session.experiment))},
                   {"source", text_of(session.source)},
                   {"filling_panel", text_of(session.filling_panel)}};
  if (!session.answers.empty()) json["answers"] = text_of(session.answers);
  if (session.view) json["view"] = view_json(*session.view);
  if (session.pins) json["pins"] = array_of(*session.pins, pin_json);
  if (const auto& controls = session.controls) {
    json["controls"] = QJsonObject{{"speed", controls->speed},
                                   {"step_size_locked", controls->step_size_locked},
                                   {"auto_kick", controls->auto_kick},
                                   {"target_loss", controls->target_loss.value_or(not_measured)}};
  }
  if (!session.tracks.empty()) {
    const std::string checkpoint = encode_checkpoint({session.experiment, session.tracks, {}});
    json["checkpoint"] = QString::fromLatin1(QByteArray::fromStdString(checkpoint).toBase64());
    json["history"] = history_json(session.history);
    json["previous"] = array_of(
        session.previous, [](const Vector& weights) { return array_of(weights, std::identity{}); });
  }
  return QJsonDocument(json).toJson(QJsonDocument::Compact).toStdString() + "\n";
}

bool looks_like_session(std::string_view text) {
  const std::size_t first = text.find_first_not_of("\xEF\xBB\xBF \t\r\n");
  return first != std::string_view::npos && text[first] == '{';
}

Session decode_session(std::string_view text, const std::string& name) {
  QJsonParseError error;
  const QJsonValue json =
      QJsonDocument::fromJson(QByteArrayView(text).toByteArray(), &error).object();
  if (error.error != QJsonParseError::NoError) {
    throw InputError(name, fmt::format("is not a whole session: {} at byte {}",
                                       error.errorString().toStdString(), error.offset));
  }
  if (!json["format"].isDouble() || !json["experiment"].isString()) {
    throw InputError(name, "is JSON, but not a pinnscope session");
  }
  if (json["format"].toDouble() > session_format) {
    throw InputError(name, fmt::format("has format {}, but this version reads up to {}",
                                       json["format"].toDouble(), session_format));
  }

  Session session{.experiment = parse_experiment({name, text_in(json["experiment"]), {}})};
  try {
    read_extras(json, session);
  } catch (const InputError& mistake) {
    throw InputError(name, mistake.what());
  }
  if (json["checkpoint"].isString()) {
    const QByteArray bytes = QByteArray::fromBase64(json["checkpoint"].toString().toLatin1());
    Checkpoint checkpoint = decode_checkpoint(bytes.toStdString(), name);
    if (!(checkpoint.experiment == session.experiment)) {
      throw InputError(name, "has a run that belongs to another experiment");
    }
    session.tracks = std::move(checkpoint.tracks);
    session.previous = previous_in(json["previous"], session.experiment);
  }
  return session;
}

}  // namespace pinnscope
