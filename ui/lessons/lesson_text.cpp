// A few substitutions, after escaping.
#include "ui/lessons/lesson_text.h"

#include <QRegularExpression>

namespace pinnscope {
namespace {

// `formula` is already escaped.
QString printed(QString formula) {
  static const QRegularExpression subscript(R"(_(?:\{([^}]*)\}|(\p{L}+|\d+)))");
  static const QRegularExpression power(R"(\^(?:\{([^}]*)\}|(\p{L}+|\d+)))");
  static const QRegularExpression letter(R"((?<![a-zA-Z&])([a-zA-Z])(?![a-zA-Z]))");
  static const QRegularExpression hyphen(R"((?<!\de)-)");
  formula.replace(hyphen, "−").replace(subscript, R"(<sub>\1\2</sub>)");
  formula.replace(power, R"(<sup>\1\2</sup>)");
  static const QRegularExpression exponent(R"((\d)<i>e</i>(-?\d))");
  return formula.replace(letter, R"(<i>\1</i>)").replace(exponent, R"(\1e\2)");
}

// Qt breaks a line after | or /, even inside <nobr>, unless a word joiner follows.
QString unbroken(QString formula) {
  static const QRegularExpression opening(R"((\||(?<!<)/|−))");
  return formula.replace(' ', "&nbsp;").replace(opening, QString("\\1") + QChar(0x2060));
}

QString line(const QString& text, bool may_break_formulas) {
  static const QRegularExpression bold(R"(\*\*(.+?)\*\*)");
  const QStringList parts = text.simplified().toHtmlEscaped().split('$');
  QString rich;
  for (qsizetype part = 0; part < parts.size(); ++part) {
    if (part % 2 == 0) {
      rich += parts[part];
    } else if (part + 1 == parts.size()) {
      rich += '$' + parts[part];  // it closes nothing
    } else {
      const QString formula = printed(parts[part]);
      rich += may_break_formulas ? formula : unbroken(formula);
    }
  }
  return rich.replace(bold, R"(<b>\1</b>)");
}

}  // namespace

QString lesson_line(const std::string& text) { return line(QString::fromStdString(text), false); }

QString lesson_paragraphs(const std::string& text) {
  static const QRegularExpression blank_line(R"(\n\s*\n)");
  static const QRegularExpression lone_formula(R"(^\$[^$]+\$$)");
  QString rich;
  for (const QString& paragraph :
       QString::fromStdString(text).split(blank_line, Qt::SkipEmptyParts)) {
    const bool displayed = lone_formula.match(paragraph.trimmed()).hasMatch();
    rich += displayed ? "<p align='center' style='margin: 6px 0'><big>" + line(paragraph, true) +
                            "</big></p>"
                      : "<p style='margin: 6px 0'>" + line(paragraph, false) + "</p>";
  }
  return rich;
}

}  // namespace pinnscope
