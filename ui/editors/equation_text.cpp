// A few substitutions, from a typed formula to rich text.
#include "ui/editors/equation_text.h"
#include "core/experiment/experiment.h"

#include <QHash>
#include <QRegularExpression>

namespace pinnscope {
namespace {

// "nu" is ν and "T" is in italics, while "sin" stays as it is.
QString symbol(const QString& name) {
  static const QHash<QString, QString> greek = [] {
    const QStringList names =
        QString(
            "alpha beta gamma delta epsilon eps zeta eta theta kappa lambda mu nu xi pi rho "
            "sigma tau phi chi psi omega Gamma Theta Lambda Phi Psi Omega laplace")
            .split(' ');
    const QString letters = "αβγδεεζηθκλμνξπρστφχψωΓΘΛΦΨΩΔ";
    QHash<QString, QString> all{{"sqrt", "√"}};
    for (qsizetype index = 0; index < names.size(); ++index) all[names[index]] = letters[index];
    return all;
  }();
  static const QRegularExpression numbered("^([a-zA-Z]+)([0-9]+)$");
  if (const auto match = numbered.match(name);
      match.hasMatch() && (match.capturedLength(1) == 1 || greek.contains(match.captured(1))))
    return symbol(match.captured(1)) + "<sub>" + match.captured(2) + "</sub>";
  return greek.value(name, name.size() == 1 && name[0].isLetter() ? "<i>" + name + "</i>" : name);
}

}  // namespace

QString equation_text(QString formula) {
  constexpr qsizetype most_characters = 240;
  static const QRegularExpression lone_argument(R"(\b(laplace|sqrt)\((\w+)\))");
  static const QRegularExpression token(
      R"((?<power> ?\^ ?(?:(?<exponent>-?[\w.]++)(?!\()|\((?<bracket>[^()]*)\)))|(?<number>[0-9.]+(?:[eE][-+]?[0-9]+)?)|)"
      R"((?<name>[a-zA-Z][a-zA-Z0-9]*)|_(?<index>\w+)|(?<times> ?\* ?)|.)");

  formula = formula.simplified().replace("**", "^");
  if (formula.size() > most_characters) formula = formula.left(most_characters) + "…";
  formula.replace(lone_argument, "\\1\u200B\\2");

  QString text;
  for (const QRegularExpressionMatch& match : token.globalMatch(formula)) {
    if (match.hasCaptured("power")) {
      text += "<sup>" + equation_text(match.captured("exponent") + match.captured("bracket")) +
              "</sup>";
    } else if (match.hasCaptured("name")) {
      text += symbol(match.captured());
    } else if (match.hasCaptured("index")) {
      text += "<sub>" + symbol(match.captured("index")).remove("<i>").remove("</i>") + "</sub>";
    } else if (match.hasCaptured("times")) {
      // A product needs no sign unless a number follows. The thin space is where a line may break.
      const QChar next = (formula + ' ').at(match.capturedEnd());
      text += next.isLetter() || next == '(' ? "\u2009" : "·";
    } else {
      text += match.captured().toHtmlEscaped().replace('-', "−").remove(QChar(0x200B));
    }
  }
  return text;
}

QStringList equation_lines(const Experiment& experiment) {
  if (experiment.kind == ModelKind::diagonal_linear) {
    return {QString("β = <i>w</i><sub>+</sub><sup>%1</sup> − <i>w</i><sub>−</sub><sup>%1</sup>, "
                    "fitted to <i>X</i>β = <i>y</i>")
                .arg(experiment.diagonal.depth)};
  }
  QStringList lines;
  for (const std::string& equation : experiment.problem.equations)
    lines << equation_text(QString::fromStdString(equation));
  return lines;
}

}  // namespace pinnscope
