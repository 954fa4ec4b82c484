#include "core/lab/page_content.h"

#include <boost/algorithm/string/replace.hpp>

#include "core/experiment/experiment_file.h"
#include "core/lab/base64.h"
#include "core/lab/json_values.h"

namespace pinnscope {

// The library finds these by their arguments, so they cannot be private to the file.
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Statement, text, when)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Choice, text, when, hint)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LessonStep, title, key, text, plots, controls, hides_colours,
                                   question, choices, expected, findings, explanation, goal, hints)

namespace {

constexpr int content_format = 1;
constexpr const char* content_name = "This page";

// A path would say where its author keeps files.
Json session_json(const Session& session) {
  return {{"text", encode_session(
                       {.experiment = session.experiment,
                        .source = is_resource("experiments", session.source) ? session.source : "",
                        .view = session.view})},
          {"speed", session.speed.value_or(watching_speed(session.experiment))}};
}

Session session_in(const Json& json) {
  Session session = decode_session(json.at("text").get<std::string>(), content_name);
  session.experiment.origin = {};
  session.speed = json.at("speed");
  session.pins.reset();
  return session;
}

Json lesson_json(const Lesson& lesson) {
  Json json{{"name", is_resource("lessons", lesson.name) ? lesson.name : "own"},
            {"title", lesson.title},
            {"summary", lesson.summary},
            {"pictures", Json::object()}};
  for (const LessonStep& step : lesson.steps) {
    Json& entry = json["steps"].emplace_back(step);
    entry["session"] = session_json(step.session);
    if (step.solution) entry["solution"] = to_toml(*step.solution);
  }
  for (const auto& [file, picture] : lesson.pictures)
    json["pictures"][file] = {picture.format, to_base64(picture.bytes)};
  return json;
}

Lesson lesson_in(const Json& json) {
  Lesson lesson{json.at("name"), json.at("title"), json.at("summary")};
  for (const Json& entry : json.at("steps")) {
    LessonStep& step = lesson.steps.emplace_back(entry.get<LessonStep>());
    step.session = session_in(entry.at("session"));
    if (entry.contains("solution"))
      step.solution = parse_experiment({content_name, entry["solution"], {}});
  }
  if (lesson.steps.empty()) throw InputError(content_name, "has a lesson with no steps");
  for (const auto& [file, picture] : json.at("pictures").items())
    lesson.pictures[file] = {picture.at(0), from_base64(picture.at(1).get<std::string>())};
  return lesson;
}

}  // namespace

std::string encode_page_content(const PageContent& content) {
  Json json{{"format", content_format}};
  if (const auto* session = std::get_if<Session>(&content))
    json["session"] = session_json(*session);
  if (const auto* lesson = std::get_if<Lesson>(&content)) json["lesson"] = lesson_json(*lesson);
  return boost::replace_all_copy(json.dump(-1, ' ', false, Json::error_handler_t::replace), "<",
                                 "\\u003c");
}

PageContent decode_page_content(const std::string& text) {
  if (text.empty()) return {};
  return read_json(text, content_name, "page", content_format, [](const Json& json) -> PageContent {
    if (json.contains("lesson")) return lesson_in(json["lesson"]);
    return session_in(json.at("session"));
  });
}

std::string page_with(std::string site, const PageContent& content) {
  constexpr std::string_view opening = R"(<script id="content" type="application/json">)";
  const std::size_t place = site.find(std::string(opening) + "</script>");
  if (place == std::string::npos)
    throw InputError("The browser's engine is damaged. Build it again with ./scripts/web --build");
  return site.insert(place + opening.size(), encode_page_content(content));
}

}  // namespace pinnscope
