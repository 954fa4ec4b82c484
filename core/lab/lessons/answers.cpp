// An answer file is JSON.
#include "core/lab/lessons/answers.h"

#include <fstream>
#include <regex>

#include "core/lab/json_values.h"
#include "core/support/text.h"

namespace pinnscope {
namespace {

constexpr std::size_t most_answers = 10'000;

auto place_of(auto& list, const std::string& lesson, const std::string& step) {
  return std::ranges::find_if(
      list, [&](const Answer& answer) { return answer.lesson == lesson && answer.step == step; });
}

Json answer_json(const Answer& answer) {
  Json json{{"lesson", answer.lesson}, {"step", answer.step}};
  if (!answer.prediction.empty()) json["prediction"] = answer.prediction;
  if (!answer.prediction.empty() || answer.revealed) json["revealed"] = answer.revealed;
  if (answer.settings) json.update({{"settings", *answer.settings}, {"solved", answer.solved}});
  if (answer.saw_solution) json["saw_solution"] = true;
  return json;
}

Answer answer_in(const Json& json, std::size_t number, const std::string& name) {
  const auto refuse = [&](const char* key, const char* wanted) {
    throw InputError(name, fmt::format("in answer {}, \"{}\" must be {}", number, key, wanted));
  };
  const auto text = [&](const char* key, bool needed) {
    if (!at(json, key).is_string() && (needed || json.contains(key))) refuse(key, "text");
    return json.value(key, "");
  };
  Answer answer{.lesson = text("lesson", true),
                .step = text("step", true),
                .prediction = text("prediction", false),
                .revealed = at(json, "revealed") == true,
                .saw_solution = at(json, "saw_solution") == true};
  if (!json.contains("settings")) return answer;
  answer.solved = at(json, "solved") == true;
  answer.settings.emplace();
  if (!json["settings"].is_array()) refuse("settings", "a list of texts");
  for (const Json& setting : json["settings"]) {
    if (!setting.is_string()) refuse("settings", "a list of texts");
    const std::string_view words = trimmed(setting.get_ref<const std::string&>());
    if (const std::size_t sign = words.find('='); sign != std::string_view::npos) {
      answer.settings->push_back(
          fmt::format("{}={}", trimmed(words.substr(0, sign)), trimmed(words.substr(sign + 1))));
    } else if (!words.empty()) {
      answer.settings->emplace_back(words);
    }
  }
  return answer;
}

}  // namespace

Answer Answers::to(const std::string& lesson, const std::string& step) const {
  const Answer blank{.lesson = simplified(lesson), .step = simplified(step)};
  const auto found = place_of(list, blank.lesson, blank.step);
  return found == list.end() ? blank : *found;
}

void Answers::put(Answer answer) {
  answer.lesson = simplified(answer.lesson);
  answer.step = simplified(answer.step);
  const auto found = place_of(list, answer.lesson, answer.step);
  (found == list.end() ? list.emplace_back() : *found) = std::move(answer);
}

void Answers::merge(const Answers& other) {
  if (student.empty()) student = other.student;
  for (const Answer& theirs : other.list) {
    Answer own = to(theirs.lesson, theirs.step);
    // Once the run has been seen, only a prediction that has stood the test is taken in.
    if (own.revealed ? theirs.revealed && own.prediction.empty()
                     : theirs.revealed || own.prediction.empty()) {
      own.prediction = theirs.prediction;
      own.revealed = theirs.revealed;
    }
    own.saw_solution |= theirs.saw_solution && !own.solved;
    if (!own.settings || (theirs.solved && !own.solved)) {
      own.settings = theirs.settings;
      own.solved = theirs.solved;
    }
    put(std::move(own));
  }
}

bool is_answer_file(const std::filesystem::path& path) {
  static const std::regex opening("^(\xEF\xBB\xBF)?\\s*\\{[^\\[]*\"answers\"\\s*:\\s*\\[");
  std::string start(4096, ' ');
  if (std::error_code ignored; std::filesystem::is_regular_file(path, ignored))
    std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
  return std::regex_search(start, opening);
}

std::string answers_file_name(const std::string& student, const std::string& lesson) {
  constexpr std::size_t most_bytes = 60;  // of either
  std::string name = "answers";
  for (std::string_view rest : {student, lesson}) {
    const std::size_t end = name.size() + most_bytes;
    for (bool gap = true; !rest.empty() && name.size() < end;) {
      const Character next = first_character(rest);
      const bool kept = next.letter || (rest[0] >= '0' && rest[0] <= '9');
      if (kept) name.append(gap ? "-" : "").append(rest.substr(0, next.length));
      gap = !kept;
      rest.remove_prefix(next.length);
    }
  }
  return name + ".json";
}

std::string encode_answers(const Answers& answers) {
  Json json{{"format", answers_format}, {"student", answers.student}, {"answers", Json::array()}};
  for (const Answer& answer : answers.list) json["answers"].push_back(answer_json(answer));
  return json.dump(4, ' ', false, Json::error_handler_t::replace) + "\n";
}

Answers decode_answers(std::string_view text, const std::string& name) {
  return read_json(text, name, "answer file", answers_format, [&](const Json& json) {
    const Json& list = at(json, "answers");
    if (!at(json, "format").is_number() || json["format"] < 1 || !list.is_array() ||
        !at(json, "student").is_string())
      throw InputError(name, "is JSON, but not an answer file");
    if (list.size() > most_answers) {
      throw InputError(
          name, fmt::format("has {} answers, but may have at most {}", list.size(), most_answers));
    }
    Answers answers{.student = simplified(json.value("student", ""))};
    for (std::size_t number = 1; const Json& entry : list)
      answers.merge({.list = {answer_in(entry, number++, name)}});
    return answers;
  });
}

}  // namespace pinnscope
