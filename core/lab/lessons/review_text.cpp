// The wording of a review: the verdict, the hints, the findings and the explanation.
#include "core/lab/lessons/review_text.h"
#include <fmt/format.h>

namespace pinnscope {
namespace {

std::string rich_paragraph(const std::string& rich_text) {
  return "<p style='margin: 6px 0'>" + rich_text + "</p>";
}

std::string bold(const std::string& text, const std::string& colour) {
  return "<b style='color:" + colour + "'>" + text + "</b> ";
}

std::string hint(const std::string& text, const Inks& inks) {
  return text.empty() ? "" : rich_paragraph(bold("Hint:", inks.plain) + lesson_line(text));
}

std::string prediction_verdict(const Review& review, const Attempt& attempt, const Inks& inks) {
  if (!review.happened)
    return rich_paragraph(bold("None of these answers fits this run.", inks.caution));
  const std::string answer = lesson_line(review.choices[*review.happened].text);
  // No prediction could have known of a kick or a drag on the way.
  if (!attempt.prediction || review.goal == Review::Goal::changed_on_the_way)
    return rich_paragraph(bold("What happened:", inks.plain) + answer);
  if (attempt.prediction == review.happened) {
    return rich_paragraph((attempt.foreseen ? bold("You predicted it.", inks.good)
                                            : bold("As you saw before:", inks.plain)) +
                          answer);
  }
  return rich_paragraph(bold("Not this time.", inks.bad) + "What happened: " + answer) +
         (review.as_set_up ? hint(review.choices[*attempt.prediction].hint, inks) : "");
}

std::string after_miss(const Review& review, const Attempt& attempt, const Inks& inks) {
  std::string text =
      rich_paragraph(bold("Not yet.", inks.caution) + "Change the settings, and press Run again.");
  for (int given = 0; given < std::min<std::ptrdiff_t>(attempt.misses, std::ssize(review.hints));
       ++given)
    text += hint(review.hints[static_cast<std::size_t>(given)], inks);
  if (attempt.misses > std::ssize(review.hints)) {
    text += rich_paragraph(bold("Hint:", inks.plain) + "The goal needs " +
                           html_text(review.shortfall) + ".");
  }
  return text;
}

std::string goal_verdict(const Review& review, const Attempt& attempt, const Inks& inks) {
  switch (review.goal) {
    case Review::Goal::reached:
      return rich_paragraph(bold(attempt.is_solution ? "This solves it." : "Solved.", inks.good));
    case Review::Goal::changed_on_the_way:
      return rich_paragraph(bold("This run was changed on the way.", inks.caution) +
                            "Press Run again to try its last settings from the start.");
    case Review::Goal::other_problem:
      return rich_paragraph(bold("This is not the exercise's problem.", inks.caution) +
                            "Press Set up again to go back to it.");
    default:
      return after_miss(review, attempt, inks);
  }
}

bool is_answered(const Lesson& lesson, const LessonStep& step, const Answers& answers) {
  const Answer answer = answers.to(lesson.title, step.key);
  return step.is_exercise() ? answer.solved : !answer.prediction.empty();
}

}  // namespace

std::string progress_text(const Lesson& lesson, const Answers& answers) {
  int questions = 0, predicted = 0, exercises = 0, solved = 0;
  for (const LessonStep& step : lesson.steps) {
    if (step.choices.empty() && !step.is_exercise()) continue;
    ++(step.is_exercise() ? exercises : questions);
    (step.is_exercise() ? solved : predicted) += is_answered(lesson, step, answers) ? 1 : 0;
  }
  if (predicted + solved == 0) return "";
  return (questions > 0 ? fmt::format("{} of {} predicted", predicted, questions) : "") +
         (questions > 0 && exercises > 0 ? ", " : "") +
         (exercises > 0 ? fmt::format("{} of {} solved", solved, exercises) : "");
}

std::string entry_text(const Lesson& lesson, int number, const Answers& answers, const Inks& inks) {
  constexpr std::size_t most_ticks = 12;
  std::string text = fmt::format("<b>{}. {}</b>", number, lesson_line(lesson.title));
  if (!lesson.summary.empty()) text += "<br>" + lesson_line(lesson.summary);
  const std::string words = progress_text(lesson, answers);
  if (words.empty()) return text;
  text += "<br><small style='color:" + inks.faint + "'>";
  for (const LessonStep& step : lesson.steps) {
    if (lesson.steps.size() <= most_ticks && (!step.choices.empty() || step.is_exercise()))
      text += is_answered(lesson, step, answers) ? "<b style='color:" + inks.good + "'>✓</b>" : "○";
  }
  return text + ' ' + words + "</small>";
}

std::string remark_text(const std::string& text, const Inks& inks) {
  return "<span style='color:" + inks.faint + "'>" + html_text(text) + "</span>";
}

std::string review_text(const LessonStep& step, const Review& review, const Attempt& attempt,
                        const Inks& inks, const PictureTag& picture) {
  std::string text = "<hr>";
  if (step.is_exercise()) {
    text += goal_verdict(review, attempt, inks);
    if (review.goal != Review::Goal::reached) return text;
  } else {
    if (!step.choices.empty()) text += prediction_verdict(review, attempt, inks);
    if (!review.as_set_up) {
      text += rich_paragraph(
          "<i>You changed this step. The checks are of your run, and the "
          "explanation is of the original.</i>");
    }
  }
  text += "<table cellspacing='2'>";
  for (const Review::Finding& finding : review.findings) {
    const std::string mark = finding.holds ? bold("✓", inks.good) : bold("✗", inks.bad);
    const std::string lead = finding.holds ? "" : bold("Not so in this run:", inks.bad);
    text += "<tr><td valign='top'>" + mark.substr(0, mark.size() - 1) + "&nbsp;</td><td>" + lead +
            lesson_line(finding.text) + "</td></tr>";
  }
  return text + "</table>" + lesson_paragraphs(review.explanation, picture);
}

}  // namespace pinnscope
