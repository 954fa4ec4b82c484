// The wording of a review: the verdict, the findings and the explanation.
#include "ui/lessons/review_text.h"

#include "ui/lessons/lesson_player.h"
#include "ui/lessons/lesson_text.h"
#include "ui/plots/theme.h"

namespace pinnscope {
namespace {

QString tr(const char* text) { return QObject::tr(text); }

QString paragraph(const QString& rich_text) {
  return "<p style='margin: 6px 0'>" + rich_text + "</p>";
}

QString bold(const QString& text, const QColor& colour) {
  return QString("<b style='color:%1'>%2</b> ").arg(colour.name(), text);
}

QString prediction_verdict(const LessonPlayer& player, const Theme& theme) {
  const std::optional<std::size_t> happened = player.review()->happened;
  if (!happened) return bold(tr("None of these answers fits this run."), theme.caution);
  const QString answer = lesson_line(player.filled_in(player.step().choices[*happened].text));
  // No prediction could have known of a kick or a drag on the way.
  if (!player.prediction() || player.review()->goal == Review::Goal::changed_on_the_way)
    return bold(tr("What happened:"), theme.ink) + answer;
  return player.prediction() == happened
             ? bold(tr("You predicted it."), theme.good) + answer
             : bold(tr("Not this time."), theme.bad) + tr("What happened: ") + answer;
}

QString goal_verdict(const LessonPlayer& player, const Theme& theme) {
  switch (player.review()->goal) {
    case Review::Goal::reached:
      return bold(player.showing_solution() ? tr("This solves it.") : tr("Solved."), theme.good);
    case Review::Goal::changed_on_the_way:
      return bold(tr("This run was changed on the way."), theme.caution) +
             tr("Press Run again to try its last settings from the start.");
    default:
      return bold(tr("Not yet."), theme.caution) + tr("Change the settings, and press Run again.");
  }
}

}  // namespace

QString review_text(const LessonPlayer& player, const Theme& theme) {
  const Review& review = *player.review();
  const LessonStep& step = player.step();
  QString text = "<hr>";
  if (step.is_exercise()) {
    text += paragraph(goal_verdict(player, theme));
    if (review.goal != Review::Goal::reached) return text;
  } else {
    if (!step.choices.empty()) text += paragraph(prediction_verdict(player, theme));
    if (!review.as_set_up) {
      text +=
          paragraph(tr("<i>You changed this step. The checks are of your run, and the "
                       "explanation is of the original.</i>"));
    }
  }
  text += "<table cellspacing='2'>";
  for (const Review::Finding& finding : review.findings) {
    const QString said = lesson_line(finding.text);
    text += finding.holds
                ? "<tr><td>" + bold("✓", theme.good) + "&nbsp;</td><td>" + said + "</td></tr>"
                : "<tr><td>" + bold("✗", theme.bad) + "&nbsp;</td><td>" +
                      bold(tr("Not so in this run:"), theme.bad) + said + "</td></tr>";
  }
  return text + "</table>" + lesson_paragraphs(review.explanation);
}

}  // namespace pinnscope
