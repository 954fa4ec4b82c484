// A few substitutions, from a typed formula to rich text.
#include "ui/editors/equation_text.h"

#include <QRegularExpression>

namespace pinnscope {

QString equation_text(QString formula) {
  constexpr qsizetype most_characters = 240;
  static const QRegularExpression subscript(R"(\b(u|exact)_(\w+))");
  static const QRegularExpression power(R"( ?\^ ?(-?[\w.]+)(?![\w.(<]))");
  static const QRegularExpression pi(R"(\bpi\b)");
  static const QRegularExpression letter(R"((?<![\w&])([a-zA-Z])(?![\w(]))");
  static const QRegularExpression product(R"( ?\* ?)");

  formula = formula.simplified();
  if (formula.size() > most_characters) formula = formula.left(most_characters) + "…";
  formula = formula.toHtmlEscaped().replace("**", "^").replace("laplace(u)", "Δu").replace(pi, "π");
  formula.replace(subscript, R"(\1<sub>\2</sub>)").replace(power, R"(<sup>\1</sup>)");
  return formula.replace(letter, R"(<i>\1</i>)").replace(product, "·").replace('-', "−");
}

}  // namespace pinnscope
