// The wording of a review: the verdict, the hints, the findings and the explanation.
#include "core/lab/lessons/review_text.h"

#include <QObject>

namespace pinnscope {
namespace {

QString tr(const char* text) { return QObject::tr(text); }

QString rich_paragraph(const QString& rich_text) {
  return "<p style='margin: 6px 0'>" + rich_text + "</p>";
}

QString bold(const QString& text, const QString& colour) {
  return QString("<b style='color:%1'>%2</b> ").arg(colour, text);
}

QString hint(const std::string& text, const Inks& inks) {
  return text.empty() ? "" : rich_paragraph(bold(tr("Hint:"), inks.plain) + lesson_line(text));
}

QString prediction_verdict(const Review& review, const Attempt& attempt, const Inks& inks) {
  if (!review.happened)
    return rich_paragraph(bold(tr("None of these answers fits this run."), inks.caution));
  const QString answer = lesson_line(review.choices[*review.happened].text);
  // No prediction could have known of a kick or a drag on the way.
  if (!attempt.prediction || review.goal == Review::Goal::changed_on_the_way)
    return rich_paragraph(bold(tr("What happened:"), inks.plain) + answer);
  if (attempt.prediction == review.happened)
    return rich_paragraph(bold(tr("You predicted it."), inks.good) + answer);
  return rich_paragraph(bold(tr("Not this time."), inks.bad) + tr("What happened: ") + answer) +
         (review.as_set_up ? hint(review.choices[*attempt.prediction].hint, inks) : "");
}

QString after_miss(const Review& review, const Attempt& attempt, const Inks& inks) {
  QString text = rich_paragraph(bold(tr("Not yet."), inks.caution) +
                                tr("Change the settings, and press Run again."));
  for (int given = 0; given < std::min<qsizetype>(attempt.misses, std::ssize(review.hints));
       ++given)
    text += hint(review.hints[static_cast<std::size_t>(given)], inks);
  if (attempt.misses > std::ssize(review.hints)) {
    text += rich_paragraph(
        bold(tr("Hint:"), inks.plain) +
        tr("The goal needs %1.").arg(QString::fromStdString(review.shortfall).toHtmlEscaped()));
  }
  return text;
}

QString goal_verdict(const Review& review, const Attempt& attempt, const Inks& inks) {
  switch (review.goal) {
    case Review::Goal::reached:
      return rich_paragraph(
          bold(attempt.is_solution ? tr("This solves it.") : tr("Solved."), inks.good));
    case Review::Goal::changed_on_the_way:
      return rich_paragraph(bold(tr("This run was changed on the way."), inks.caution) +
                            tr("Press Run again to try its last settings from the start."));
    case Review::Goal::other_problem:
      return rich_paragraph(bold(tr("This is not the exercise's problem."), inks.caution) +
                            tr("Press Set up again to go back to it."));
    default:
      return after_miss(review, attempt, inks);
  }
}

}  // namespace

QString review_text(const LessonStep& step, const Review& review, const Attempt& attempt,
                    const Inks& inks, const PictureTag& picture) {
  QString text = "<hr>";
  if (step.is_exercise()) {
    text += goal_verdict(review, attempt, inks);
    if (review.goal != Review::Goal::reached) return text;
  } else {
    if (!step.choices.empty()) text += prediction_verdict(review, attempt, inks);
    if (!review.as_set_up) {
      text +=
          rich_paragraph(tr("<i>You changed this step. The checks are of your run, and the "
                            "explanation is of the original.</i>"));
    }
  }
  text += "<table cellspacing='2'>";
  for (const Review::Finding& finding : review.findings) {
    const QString mark = finding.holds ? bold("✓", inks.good) : bold("✗", inks.bad);
    const QString lead = finding.holds ? "" : bold(tr("Not so in this run:"), inks.bad);
    text += "<tr><td valign='top'>" + mark.trimmed() + "&nbsp;</td><td>" + lead +
            lesson_line(finding.text) + "</td></tr>";
  }
  return text + "</table>" + lesson_paragraphs(review.explanation, picture);
}

}  // namespace pinnscope
