// An answer file is JSON, so that a lesson's web page can write one too.
#include "core/lab/lessons/answers.h"

#include <fmt/format.h>

#include <QFileInfo>
#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QRegularExpression>
#include <algorithm>

#include "core/support/error.h"

namespace pinnscope {
namespace {

constexpr qsizetype most_answers = 10'000;

auto place_of(auto& list, const std::string& lesson, const std::string& step) {
  return std::ranges::find_if(
      list, [&](const Answer& answer) { return answer.lesson == lesson && answer.step == step; });
}

QJsonObject answer_json(const Answer& answer) {
  QJsonObject json{{"lesson", QString::fromStdString(answer.lesson)},
                   {"step", QString::fromStdString(answer.step)}};
  if (!answer.prediction.empty()) {
    json["prediction"] = QString::fromStdString(answer.prediction);
    json["revealed"] = answer.revealed;
  }
  if (answer.settings) {
    QJsonArray settings;
    for (const std::string& one : *answer.settings) settings.append(QString::fromStdString(one));
    json["settings"] = settings;
    json["solved"] = answer.solved;
  }
  if (answer.saw_solution) json["saw_solution"] = true;
  return json;
}

Answer answer_in(const QJsonValue& json, std::size_t number, const std::string& name) {
  const auto refuse = [&](const char* key, const char* wanted) {
    throw InputError(name, fmt::format("in answer {}, \"{}\" must be {}", number, key, wanted));
  };
  const auto text = [&](const char* key, bool needed) {
    if (!json[key].isString() && (needed || !json[key].isUndefined())) refuse(key, "text");
    return json[key].toString().toStdString();
  };
  Answer answer{.lesson = text("lesson", true),
                .step = text("step", true),
                .prediction = text("prediction", false),
                .revealed = json["revealed"].toBool(),
                .saw_solution = json["saw_solution"].toBool()};
  if (json["settings"].isUndefined()) return answer;
  if (!json["settings"].isArray()) refuse("settings", "a list of texts");
  answer.solved = json["solved"].toBool();
  answer.settings.emplace();
  const QJsonArray settings = json["settings"].toArray();
  for (const auto& setting : settings) {
    if (!setting.isString()) refuse("settings", "a list of texts");
    const QString words = setting.toString().trimmed();
    const qsizetype sign = words.indexOf('=');
    if (words.isEmpty()) continue;
    answer.settings->push_back(
        (sign < 0 ? words : words.left(sign).trimmed() + '=' + words.mid(sign + 1).trimmed())
            .toStdString());
  }
  return answer;
}

}  // namespace

std::string simplified(std::string_view text) {
  return QString::fromUtf8(QByteArrayView(text)).simplified().toStdString();
}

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
    if (own.prediction.empty() || (theirs.revealed && !own.revealed)) {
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

bool same_student(const std::string& first, const std::string& second) {
  const auto plain = [](const std::string& name) {
    return QString::fromStdString(name)
        .simplified()
        .normalized(QString::NormalizationForm_C)
        .toCaseFolded();
  };
  return plain(first) == plain(second);
}

bool is_answer_file(const std::filesystem::path& path) {
  static const QRegularExpression start(R"(^\x{FEFF}?\s*\{[^\[]*"answers"\s*:\s*\[)");
  QFile file(path);
  return QFileInfo(file).isFile() && file.open(QIODevice::ReadOnly) &&
         QString::fromUtf8(file.read(4096)).contains(start);
}

std::string encode_answers(const Answers& answers) {
  QJsonArray list;
  for (const Answer& answer : answers.list) list.append(answer_json(answer));
  return QJsonDocument({{"format", answers_format},
                        {"student", QString::fromStdString(answers.student)},
                        {"answers", list}})
      .toJson()
      .toStdString();
}

Answers decode_answers(std::string_view text, const std::string& name) {
  QJsonParseError error;
  const QJsonValue json =
      QJsonDocument::fromJson(QByteArrayView(text).toByteArray(), &error).object();
  if (error.error != QJsonParseError::NoError) {
    throw InputError(name, fmt::format("is not a whole answer file: {} at byte {}",
                                       error.errorString().toStdString(), error.offset));
  }
  if (json["format"].toDouble() < 1 || !json["answers"].isArray() || !json["student"].isString()) {
    throw InputError(name, "is JSON, but not an answer file");
  }
  if (json["format"].toDouble() > answers_format) {
    throw InputError(name, fmt::format("has format {}, but this version reads up to {}",
                                       json["format"].toDouble(), answers_format));
  }
  const QJsonArray list = json["answers"].toArray();
  if (list.size() > most_answers) {
    throw InputError(
        name, fmt::format("has {} answers, but may have at most {}", list.size(), most_answers));
  }
  Answers answers{.student = json["student"].toString().simplified().toStdString()};
  for (std::size_t number = 1; const auto& entry : list)
    answers.merge({.list = {answer_in(entry, number++, name)}});
  return answers;
}

}  // namespace pinnscope
