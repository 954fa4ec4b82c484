// Each step is run here, and reviewed once for every prediction that a student could make.
#include "ui/lessons/lesson_page.h"

#include <QJsonArray>
#include <algorithm>

#include "core/lab/lessons/answers.h"
#include "core/lab/lessons/review_text.h"
#include "core/lab/lessons/run_numbers.h"
#include "core/lab/plots/plot_list.h"
#include "ui/export/web_page.h"
#include "ui/widgets/controls.h"

namespace pinnscope {
namespace {

constexpr int frame_count = 60;

QJsonObject step_json(const LessonStep& step, const PictureTag& picture, std::size_t room) {
  const LabView view = step.session.view.value_or(LabView{});
  OfflineRun run(Setup(step.session.experiment),
                 view.plots.empty() ? arranged(view, arrangements().front()) : view);
  const Scene& start = run.scene_at(0);
  const Quantities numbers(start, start.moment().settings);
  QJsonArray choices;
  for (const Choice& choice : step.choices) {
    choices.append(QJsonObject{{"key", to_qt(choice.text)},
                               {"html", to_qt(lesson_line(numbers.filled_in(choice.text)))}});
  }
  QJsonObject json{{"key", to_qt(step.key)},
                   {"title", to_qt(lesson_line(step.title))},
                   {"text", to_qt(lesson_paragraphs(numbers.filled_in(step.text), picture))},
                   {"question", "Predict: " + to_qt(lesson_line(numbers.filled_in(step.question)))},
                   {"choices", choices},
                   {"exercise", step.is_exercise()}};

  StepTrack slider{.step_size = start.moment().settings.step_size,
                   .marks = finished_marks_of(start)};
  slider.rescale();
  // The badges would give the answer away.
  WebFrame first = frame_of(start);
  first.sentences.clear();
  slider.colours_hidden = step.hides_colours;
  const QString before = packed_run({first}, slider, 0, room);
  json["start"] = before;
  if (step.is_exercise()) return json;

  const std::int64_t steps = step.session.experiment.training.steps;
  const int speed = step.session.speed.value_or(usual_speed);
  const double seconds =
      speed == unlimited_speed ? 2 : std::clamp(static_cast<double>(steps) / speed, 2.0, 8.0);
  slider.colours_hidden = false;
  json["run"] = packed_run(frames_of(run, steps, frame_count), slider, seconds,
                           room - std::min(room, static_cast<std::size_t>(before.size())));
  const Scene& end = run.last_scene();
  const Review review = review_of(step, end, end.moment().settings);
  const Inks inks{"var(--ink)", "var(--good)", "var(--caution)", "var(--bad)"};
  QJsonArray reviews{to_qt(review_text(step, review, {}, inks, picture))};
  for (std::size_t choice = 0; choice < step.choices.size(); ++choice)
    reviews.append(to_qt(review_text(step, review, {.prediction = choice}, inks, picture)));
  json["reviews"] = reviews;
  return json;
}

}  // namespace

std::string lesson_page(const Lesson& lesson, const Progress& progress) {
  QJsonArray pictures, steps;
  std::size_t room = page_room;
  for (const auto& [file, picture] : lesson.pictures) {
    const QString address = "data:image/" +
                            to_qt(picture.format == "svg" ? "svg+xml" : picture.format) +
                            ";base64," + QByteArray::fromStdString(picture.bytes).toBase64();
    room -= std::min(room, static_cast<std::size_t>(address.size()));
    pictures.append(address);
  }
  const PictureTag picture = [&](const std::string& file) {
    const auto found = lesson.pictures.find(file);
    if (found == lesson.pictures.end()) return std::string();
    return fmt::format("data-picture='{}'", std::distance(lesson.pictures.begin(), found));
  };
  for (const LessonStep& step : lesson.steps) {
    steps.append(step_json(step, picture, room / lesson.steps.size()));
    if (progress)
      progress(static_cast<double>(steps.size()) / static_cast<double>(lesson.steps.size()));
  }
  return web_page(plain_line(lesson.title), {{"lesson", to_qt(lesson.title)},
                                             {"summary", to_qt(lesson_line(lesson.summary))},
                                             {"answers_format", answers_format},
                                             {"pictures", pictures},
                                             {"steps", steps}});
}

}  // namespace pinnscope
