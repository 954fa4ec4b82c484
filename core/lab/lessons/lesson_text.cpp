// Formulas are set piece by piece, and every piece of the author's is escaped.
#include "core/lab/lessons/lesson_text.h"

#include <fmt/format.h>

#include <boost/algorithm/string.hpp>
#include <boost/range/adaptor/reversed.hpp>
#include <optional>
#include <utility>

#include "core/lab/lessons/latex.h"
#include "core/lab/lessons/unicode.h"
#include "core/support/text.h"

namespace pinnscope {
namespace {

using Text = std::string_view;
constexpr std::size_t nowhere = Text::npos;
constexpr Text digits = "0123456789",
               latin = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
constexpr std::array<std::pair<Text, Text>, 4> entities{
    {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}}};

std::size_t leading(Text text, Text characters) {
  return std::min(text.find_first_not_of(characters), text.size());
}

// The length of a number, with any exponent.
std::size_t leading_number(Text text) {
  const std::size_t whole = leading(text, digits),
                    power = whole + (text.substr(whole).starts_with("e-") ? 2 : 1);
  const std::size_t more =
      whole > 0 && text.substr(whole).starts_with('e') ? leading(text.substr(power), digits) : 0;
  return more > 0 ? power + more : whole;
}

// What stands after _ or ^: a group in braces, a word or a number. It is taken off `rest`.
Text take_script(Text& rest) {
  const bool group = rest.starts_with('{') && rest.find('}') != nowhere;
  const std::size_t length =
      group ? rest.find('}') + 1 : std::max(leading_letters(rest), leading(rest, digits));
  const Text script = std::exchange(rest, rest.substr(length)).substr(0, length);
  return group ? script.substr(1, length - 2) : script;
}

std::string printed(Text rest) {
  std::string rich;
  while (!rest.empty()) {
    const std::size_t word = leading(rest, latin),
                      length = std::max({word, leading_number(rest), std::size_t{1}});
    const Text piece = std::exchange(rest, rest.substr(length)).substr(0, length);
    if (const Text script = piece == "_" || piece == "^" ? take_script(rest) : "";
        !script.empty()) {
      rich += fmt::format("<{0}>{1}</{0}>", piece == "_" ? "sub" : "sup", printed(script));
    } else {
      rich += word == 1 ? fmt::format("<i>{}</i>", piece) : piece == "-" ? "−" : html_text(piece);
    }
  }
  return rich;
}

// Qt breaks a line after | or /, even inside <nobr>, unless a word joiner follows.
std::string unbroken(std::string rich) {
  boost::replace_all(rich, " ", "&nbsp;");
  for (const std::string sign : {"|", "/", "−"}) boost::replace_all(rich, sign, sign + "\u2060");
  return boost::replace_all_copy(rich, "</\u2060", "</");
}

// A formula, cut at its first fraction.
struct Fraction {
  std::string before, above, below, after;
};

std::optional<Fraction> fraction_in(const std::string& formula) {
  const std::size_t start = formula.find("frac(");
  if (start == nowhere) return {};
  std::size_t comma = 0;
  for (std::size_t at = start + 5, depth = 0; at < formula.size(); ++at) {
    if (formula[at] == ',' && depth == 0) comma = at;
    if (formula[at] == '(') ++depth;
    if (formula[at] != ')' || depth-- > 0) continue;
    if (comma == 0) break;
    return Fraction{formula.substr(0, start),
                    simplified(formula.substr(start + 5, comma - start - 5)),
                    simplified(formula.substr(comma + 1, at - comma - 1)), formula.substr(at + 1)};
  }
  return {};
}

// Within a line of text a fraction gets a slash, and the brackets that it then needs.
std::string slashed(std::string formula) {
  const auto bracketed = [](const std::string& part, bool needed) {
    return needed ? '(' + part + ')' : part;
  };
  while (const std::optional<Fraction> cut = fraction_in(formula)) {
    const Text below = Text(cut->below).substr(0, cut->below.find('_')),
               after = trimmed(cut->after);
    const bool sum = cut->above.find_first_of(" +/-") != nowhere || cut->above.find("−") != nowhere;
    const bool symbol = leading_letters(below) == below.size() &&
                        (below.size() <= 2 || leading(below, latin) == below.size());
    const bool simple =
        (symbol && cut->below.find_first_of(" +-/^(") == nowhere) || parse_number(cut->below);
    const bool factor = leading_letters(after) + leading(after, "0123456789(^_") > 0;
    formula = cut->before +
              bracketed(bracketed(cut->above, sum) + '/' + bracketed(cut->below, !simple), factor) +
              cut->after;
  }
  return formula;
}

// Qt's rich text can stack one thing on another only in a table.
std::string displayed(std::string formula) {
  const auto set = [](const std::string& part) {
    return "<big>" + printed(slashed(part)) + "</big>";
  };
  if (!fraction_in(formula))
    return "<p align='center' style='margin: 6px 0'>" + set(formula) + "</p>";
  std::string upper, lower;
  const auto beside = [&](const std::string& part) {
    if (!trimmed(part).empty()) upper += "<td rowspan='2' valign='middle'>" + set(part) + "</td>";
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

// Cuts at each `mark`, and joins again what `inner` makes of the parts that two marks enclose and
// `outer` of the others.
std::string between(const std::string& text, const std::string& mark, const auto& outer,
                    const auto& inner) {
  std::vector<std::string> parts;
  boost::iter_split(parts, text, boost::first_finder(mark));
  std::string rich;
  for (std::size_t i = 0; i < parts.size(); ++i)
    rich += i % 2 == 0             ? outer(parts[i])
            : i + 1 < parts.size() ? inner(parts[i])
                                   : mark + outer(parts[i]);
  return rich;
}

// A list begins a paragraph or follows a colon, so a line that merely wraps at a minus is none.
std::string prose(const std::vector<std::string>& lines) {
  std::string lead, tag;
  std::vector<std::string> items;
  for (const std::string& line : lines) {
    const std::size_t number = leading(line, digits);
    const bool item = number > 0 ? line.substr(number).starts_with(". ") : line.starts_with("- ");
    if (item && tag.empty() && (lead.empty() || lead.ends_with(':')) &&
        (number == 0 || line.starts_with("1.")))
      tag = number > 0 ? "ol" : "ul";
    if (item && !tag.empty()) {
      items.push_back(line.substr(number + 2));
    } else {
      (tag.empty() ? lead : items.back()) += ' ' + line;
    }
  }
  std::string rich = lead.empty() ? "" : "<p style='margin: 6px 0'>" + lesson_line(lead) + "</p>";
  if (tag.empty()) return rich;
  rich += "<" + tag + " style='margin: 4px 0'>";
  for (const std::string& item : items) rich += "<li>" + lesson_line(item) + "</li>";
  return rich + "</" + tag + ">";
}

std::string paragraph(const std::vector<std::string>& lines, const PictureTag& picture) {
  const std::string words = boost::join(lines, " ");
  const std::size_t joint = words.find("](");
  if (picture && words.starts_with("![") && words.ends_with(')') && joint == words.find(']') &&
      joint != nowhere) {
    const std::string image =
        picture(std::string(trimmed(words.substr(joint + 2, words.size() - joint - 3))));
    if (!image.empty()) {
      return fmt::format("<p align='center' style='margin: 6px 0'><img {} alt=\"{}\"></p>", image,
                         html_text(words.substr(2, joint - 2)));
    }
  }
  const bool formula =
      words.size() > 2 && words[0] == '$' && words.find('$', 1) == words.size() - 1;
  return formula ? displayed(simplified(words.substr(1, words.size() - 2))) : prose(lines);
}

}  // namespace

std::string html_text(Text text) {
  std::string escaped(text);
  for (const auto& [character, entity] : entities) boost::replace_all(escaped, character, entity);
  return escaped;
}

std::string lesson_line(const std::string& text) {
  const auto formula = [](const std::string& part) { return unbroken(printed(slashed(part))); };
  return between(between(simplified(from_latex(text)), "$", html_text, formula), "**",
                 std::identity{}, [](const std::string& part) { return "<b>" + part + "</b>"; });
}

std::string plain_line(const std::string& text) {
  std::string plain = lesson_line(text);
  for (const auto& [tag, sign] : {std::pair("<sub>", "_"), {"<sup>", "^"}, {"&nbsp;", " "}})
    boost::replace_all(plain, tag, sign);
  for (const char* tag : {"</sub>", "</sup>", "<i>", "</i>", "<b>", "</b>", "\u2060"})
    boost::erase_all(plain, tag);
  for (const auto& [letter, entity] : boost::adaptors::reverse(entities))
    boost::replace_all(plain, entity, letter);
  return plain;
}

std::string lesson_paragraphs(const std::string& text, const PictureTag& picture) {
  std::vector<std::string> all, lines;
  boost::split(all, from_latex(text) + '\n', [](char character) { return character == '\n'; });
  std::string rich;
  for (const std::string& line : all) {
    if (!trimmed(line).empty()) {
      lines.emplace_back(trimmed(line));
    } else if (!lines.empty()) {
      rich += paragraph(std::exchange(lines, {}), picture);
    }
  }
  return rich;
}

std::vector<std::string> pictures_in(const std::string& text) {
  std::vector<std::string> files;
  static_cast<void>(lesson_paragraphs(text, [&](const std::string& file) {
    files.push_back(file);
    return std::string();
  }));
  return files;
}

}  // namespace pinnscope
