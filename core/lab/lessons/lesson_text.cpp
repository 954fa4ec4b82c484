// A few substitutions, after escaping.
#include "core/lab/lessons/lesson_text.h"

#include <QRegularExpression>
#include <QTextDocumentFragment>
#include <optional>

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

// A formula, cut at its first fraction.
struct Fraction {
  QString before, above, below, after;
};

std::optional<Fraction> fraction_in(const QString& formula) {
  static const QRegularExpression fraction(
      R"((?<![a-z])frac\(((?:[^(),]|(\((?:[^()]|(?2))*+\)))++),((?:[^(),]|(?2))++)\))");
  const QRegularExpressionMatch match = fraction.match(formula);
  if (!match.hasMatch()) return {};
  return Fraction{formula.left(match.capturedStart()), match.captured(1).trimmed(),
                  match.captured(3).trimmed(), formula.mid(match.capturedEnd())};
}

// Within a line of text a fraction gets a slash, and the brackets that it then needs.
QString slashed(QString formula) {
  static const QRegularExpression sum("[ +−/-]"), simple(R"(^([\d.]+|\p{L}(_\w+)?|[a-z]+)$)");
  static const QRegularExpression factor(R"(^ *[\w(^]|^ *\p{L})");
  const auto bracketed = [](const QString& part, bool needed) {
    return needed ? '(' + part + ')' : part;
  };
  while (const std::optional<Fraction> cut = fraction_in(formula)) {
    const QString quotient = bracketed(cut->above, cut->above.contains(sum)) + '/' +
                             bracketed(cut->below, !cut->below.contains(simple));
    formula = cut->before + bracketed(quotient, cut->after.contains(factor)) + cut->after;
  }
  return formula;
}

// Qt's rich text can stack one thing on another only in a table.
QString displayed(QString formula) {
  const auto set = [](const QString& part) { return "<big>" + printed(slashed(part)) + "</big>"; };
  if (!fraction_in(formula))
    return "<p align='center' style='margin: 6px 0'>" + set(formula) + "</p>";
  QString upper, lower;
  const auto beside = [&](const QString& part) {
    if (part.trimmed().isEmpty()) return;
    upper += "<td rowspan='2' valign='middle'>" + set(part) + "</td>";
  };
  while (const std::optional<Fraction> cut = fraction_in(formula)) {
    beside(cut->before);
    upper +=
        "<td align='center' valign='bottom' style='border-bottom: 1px solid gray; "
        "white-space: nowrap'>" +
        set(cut->above) + "</td>";
    lower +=
        "<td align='center' valign='top' style='white-space: nowrap'>" + set(cut->below) + "</td>";
    formula = cut->after;
  }
  beside(formula);
  return "<table align='center' cellspacing='0' cellpadding='3' style='margin-top: 2px; "
         "margin-bottom: 2px'><tr>" +
         upper + "</tr><tr>" + lower + "</tr></table>";
}

QString line(const QString& text) {
  static const QRegularExpression bold(R"(\*\*(.+?)\*\*)");
  const QStringList parts = text.simplified().toHtmlEscaped().split('$');
  QString rich;
  for (qsizetype part = 0; part < parts.size(); ++part) {
    if (part % 2 == 0) {
      rich += parts[part];
    } else if (part + 1 == parts.size()) {
      rich += '$' + parts[part];  // it closes nothing
    } else {
      rich += unbroken(printed(slashed(parts[part])));
    }
  }
  return rich.replace(bold, R"(<b>\1</b>)");
}

QString paragraph(const QString& text) { return "<p style='margin: 6px 0'>" + line(text) + "</p>"; }

// A list begins a paragraph or follows a colon, so a line that merely wraps at a minus is none.
QString prose(const QString& text) {
  static const QRegularExpression start(R"((?:^|(?<=:) *\n) *(-|1\.) +)");
  static const QRegularExpression item(R"(\n *(?:-|\d+\.) +)");
  const QRegularExpressionMatch list = start.match(text);
  if (!list.hasMatch()) return paragraph(text);
  const QString tag = list.captured(1) == "-" ? "ul" : "ol";
  QString rich = list.capturedStart() == 0 ? "" : paragraph(text.left(list.capturedStart()));
  rich += "<" + tag + " style='margin: 4px 0'>";
  for (const QString& entry : text.mid(list.capturedEnd()).split(item))
    rich += "<li>" + line(entry) + "</li>";
  return rich + "</" + tag + ">";
}

}  // namespace

QString lesson_line(const std::string& text) { return line(QString::fromStdString(text)); }

QString plain_line(const std::string& text) {
  const QString rich = lesson_line(text).replace("<sub>", "_").replace("<sup>", "^");
  return QTextDocumentFragment::fromHtml("<p>" + rich).toPlainText().remove(QChar(0x2060));
}

QString lesson_paragraphs(const std::string& text, const PictureTag& picture) {
  static const QRegularExpression blank_line(R"(\n\s*\n)");
  static const QRegularExpression lone_formula(R"(^\$([^$]+)\$$)");
  static const QRegularExpression lone_picture(R"(^!\[([^\]]*)\]\(([^\n]+)\)$)");
  QString rich;
  for (const QString& part : QString::fromStdString(text).split(blank_line, Qt::SkipEmptyParts)) {
    const QString words = part.trimmed();
    const QRegularExpressionMatch named = lone_picture.match(words);
    const QString image =
        named.hasMatch() && picture ? picture(named.captured(2).trimmed().toStdString()) : "";
    if (!image.isEmpty()) {
      rich += "<p align='center' style='margin: 6px 0'><img " + image + " alt=\"" +
              named.captured(1).toHtmlEscaped() + "\"></p>";
    } else if (const auto formula = lone_formula.match(words); formula.hasMatch()) {
      rich += displayed(formula.captured(1).simplified().toHtmlEscaped());
    } else {
      rich += prose(words);
    }
  }
  return rich;
}

std::vector<std::string> pictures_in(const std::string& text) {
  std::vector<std::string> files;
  static_cast<void>(lesson_paragraphs(text, [&](const std::string& file) {
    files.push_back(file);
    return QString();
  }));
  return files;
}

}  // namespace pinnscope
