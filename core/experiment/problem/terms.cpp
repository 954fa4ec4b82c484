// Compiles the terms of the loss: the equations, the boundary blocks or their defaults, and data.
#include <fmt/ranges.h>
#include <algorithm>
#include <utility>

#include "core/experiment/problem/stages.h"
#include "core/support/text.h"

namespace pinnscope {
namespace {

using formula::Error;
using Kind = FormulaSymbol::Kind;

std::string key_of(const std::string& key, std::size_t index, std::size_t count) {
  return count == 1 ? key : fmt::format("{}[{}]", key, index);
}

class TermCompiler {
 public:
  TermCompiler(const Experiment& experiment, Names& names, CompiledProblem& compiled)
      : problem_(experiment.problem),
        names_(names),
        compiled_(compiled),
        algebra_(compiled.algebra) {}

  void run() {
    add_equations();
    for (std::size_t i = 0; i < problem_.boundary.size(); ++i)
      add_block(problem_.boundary[i], fmt::format("problem.boundary[{}]", i));
    if (problem_.boundary.empty() && !problem_.no_boundary && compiled_.mistakes.empty())
      names_.attempt("problem.boundary", [&] { add_default_blocks(); });
    for (std::size_t i = 0; i < problem_.data.size(); ++i) add_data(i);
    if (compiled_.mistakes.empty()) check_all_are_used();
  }

 private:
  [[nodiscard]] int unknown_count() const { return static_cast<int>(compiled_.unknowns.size()); }
  [[nodiscard]] const std::string& name_of(int unknown) const {
    return compiled_.unknowns[static_cast<std::size_t>(unknown)];
  }

  Node involving_unknowns(Node residual) const {
    if (!algebra_.is_trained(residual))
      throw Error(fmt::format("does not involve {}, so there is nothing to solve for",
                              listed(compiled_.unknowns, "or")));
    return residual;
  }

  Node with_source(Node residual, Node source) {
    return algebra_.replaced(residual, [&](const FormulaSymbol& symbol) {
      return symbol.kind == Kind::source ? std::optional(source) : std::nullopt;
    });
  }

  // With r = r₀ + c·f, the f for which the exact solution gives r = 0 is −r₀/c.
  Node manufactured(Node residual) {
    if (!algebra_.uses(residual, Kind::source)) return residual;
    if (!compiled_.has_exact()) throw AlreadyReported();
    const Node coefficient = algebra_.slope(residual, {Kind::source});
    if (algebra_.uses(coefficient, Kind::source) || algebra_.constant(coefficient) == 0.0)
      throw Error("must be linear in f for f to be manufactured; define f instead");
    if (algebra_.uses(residual, Kind::coefficient))
      throw Error(
          "has a coefficient to infer, which a manufactured f would hide; define f instead");
    if (!source_)
      compiled_.notices.emplace_back(
          "f is not defined, so it is manufactured from the exact solution.");
    compiled_.posed_by_exact = true;
    const Node rest = with_source(residual, algebra_.number(0));
    source_ = compiled_.on_exact(algebra_.divide(rest, algebra_.negate(coefficient)));
    return with_source(residual, *source_);
  }

  void add_equations() {
    const Formulas& texts = problem_.equations;
    TermFormulas term{texts.size() == 1 ? "equation" : "equations", "problem.equation",
                      problem_.shared_weight()};
    for (std::size_t i = 0; i < texts.size(); ++i) {
      const std::string key = key_of(term.key, i, texts.size());
      names_.attempt(key, [&] {
        const Node residual = involving_unknowns(manufactured(names_.residual(texts[i])));
        if (algebra_.uses(residual, Kind::normal))
          throw Error("uses a normal derivative, which exists only in a boundary condition");
        term.residuals.push_back({std::string(trimmed(texts[i])), key, residual,
                                  problem_.equation_weights.size() == texts.size()
                                      ? problem_.equation_weights[i] / term.weight
                                      : 1});
      });
    }
    if (texts.size() > 1) source_.reset();
    compiled_.terms.push_back(std::move(term));
  }

  // All of the boundary in space.
  [[nodiscard]] std::vector<BoundaryPart> whole_boundary() const {
    std::vector<BoundaryPart> parts = compiled_.parts();
    std::erase_if(parts, [&](const BoundaryPart& part) {
      return part.is_face() ? part.axis >= compiled_.space_axes : !compiled_.region;
    });
    for (BoundaryPart& part : parts) part.named = false;
    return parts;
  }

  [[nodiscard]] std::vector<BoundaryPart> parts_named(const std::vector<std::string>& where) const {
    const std::vector<BoundaryPart> all = compiled_.parts();
    std::vector<std::string> names;
    names.reserve(all.size());
    for (const BoundaryPart& part : all) names.push_back(part.name);
    const char* things = compiled_.bodies.empty() ? "faces" : "faces and shapes";
    std::vector<BoundaryPart> parts;
    for (const std::string& name : where) {
      const bool whole = lowered(trimmed(name)) == "boundary";
      const bool exactly = std::ranges::count(names, trimmed(name)) > 0;
      std::vector<std::size_t> found;
      for (std::size_t i = 0; i < names.size(); ++i) {
        if (exactly ? names[i] == trimmed(name) : lowered(names[i]) == lowered(trimmed(name)))
          found.push_back(i);
      }
      if (whole && compiled_.space_axes == 0)
        throw Error("has \"boundary\", which is in space, but the domain has only t; write t_min");
      if (!whole && found.size() != 1)
        throw Error(fmt::format("has \"{}\", but the {} are {}", name, things, listed(names)));
      if (!whole && !all[found[0]].is_face() && !compiled_.region)
        throw Error(
            fmt::format("has the shape {0}, but there is no region for it to bound; write region = "
                        "\"domain - {0}\" for a hole",
                        name));
      std::vector<BoundaryPart> named;
      whole ? void(named = whole_boundary()) : named.push_back(all[found[0]]);
      for (const BoundaryPart& part : named) {
        if (std::ranges::count(parts, part.name, &BoundaryPart::name) == 0) parts.push_back(part);
      }
    }
    if (parts.empty())
      throw Error(fmt::format("must list some of the {} {}", things, listed(names)));
    return parts;
  }

  Placing listed_points(const std::vector<Formulas>& points) {
    Placing place{.kind = Placing::Kind::listed,
                  .coordinates = Matrix(std::ssize(points), compiled_.axes())};
    for (Index row = 0; const Formulas& point : points) {
      if (std::ssize(point) != compiled_.axes())
        throw Error(fmt::format("has a point of {} numbers, but the domain has {} coordinates",
                                point.size(), compiled_.axes()));
      for (Index axis = 0; const std::string& text : point)
        place.coordinates(row, axis++) = names_.constant(text);
      ++row;
    }
    return place;
  }

  // Column i of the table is symbol 2i. FormulaSymbol 2i + 1 is 1 where it was measured, and else
  // 0.
  Placing table_points(const DataTable& table, Names::Local& columns) {
    const Eigen::Map<const Matrix> rows(table.values.data(), std::ssize(table.columns),
                                        static_cast<Index>(table.rows()));
    const Index own = rows.rows() - compiled_.axes();
    Placing place{.kind = Placing::Kind::listed,
                  .coordinates = rows.topRows(compiled_.axes()).transpose(),
                  .columns = Matrix(rows.cols(), 2 * own)};
    for (int i = 0; i < own; ++i) {
      const Eigen::ArrayXd values = rows.row(compiled_.axes() + i);
      const auto measured =
          std::ranges::find_if(values, [](double value) { return !std::isnan(value); });
      // Any real value keeps a formula finite, so that a zero can then remove it.
      place.columns.col(Index{2} * i) =
          values.isNaN().select(measured == values.end() ? 1 : *measured, values);
      place.columns.col(Index{2} * i + 1) = (!values.isNaN()).cast<double>();
      columns[table.columns[static_cast<std::size_t>(compiled_.axes()) +
                            static_cast<std::size_t>(i)]] = algebra_.symbol({Kind::column, 2 * i});
    }
    return place;
  }

  Node where_measured(Node residual, const Placing& place) {
    for (const FormulaSymbol& symbol : algebra_.symbols_in({&residual, 1})) {
      if (symbol.kind == Kind::column && place.columns.col(symbol.index + 1).minCoeff() == 0)
        residual = algebra_.multiply(residual, algebra_.symbol({Kind::column, symbol.index + 1}));
    }
    return residual;
  }

  void add_conditions(const Formulas& texts, Names::Local columns, TermFormulas& term) {
    std::erase_if(columns, [&](const auto& column) { return names_.defines(column.first); });
    for (std::size_t i = 0; i < texts.size(); ++i) {
      const std::string key = key_of(term.key + ".condition", i, texts.size());
      names_.attempt(key, [&] {
        Node residual = names_.residual(texts[i], columns);
        if (algebra_.uses(residual, Kind::source) && !source_)
          throw Error("uses f, which is neither defined nor manufactured from the one equation");
        if (algebra_.uses(residual, Kind::normal) && term.place.kind == Placing::Kind::listed)
          throw Error(
              "uses a normal, which listed points do not have; write the derivative along a "
              "coordinate");
        if (source_) residual = with_source(residual, *source_);
        term.residuals.push_back({std::string(trimmed(texts[i])), key,
                                  where_measured(involving_unknowns(residual), term.place)});
      });
    }
  }

  static std::string joined_names(const TermFormulas& term) {
    std::vector<std::string> names;
    names.reserve(term.residuals.size());
    for (const Residual& residual : term.residuals) names.push_back(residual.name);
    return fmt::format("{}", fmt::join(names, ", "));
  }

  void add_block(const BoundaryBlock& block, const std::string& key) {
    TermFormulas term{.key = key, .weight = block.weight};
    Names::Local columns;
    const bool tabled = !block.points.columns.empty();
    const bool placed = names_.attempt(key + (block.at.empty() ? ".where" : ".at"), [&] {
      if (std::ranges::count(std::array{!block.where.empty(), !block.at.empty(), tabled}, true) > 1)
        throw Error("is one of several places in this block; keep one of where, at and file");
      term.place = tabled             ? table_points(block.points, columns)
                   : block.at.empty() ? Placing{Placing::Kind::boundary, parts_named(block.where)}
                                      : listed_points(block.at);
    });
    if (!placed) return;
    std::string where = term.place.kind == Placing::Kind::boundary
                            ? fmt::format("on {}", fmt::join(block.where, ", "))
                        : block.at.size() == 1
                            ? fmt::format("at ({})", fmt::join(block.at[0], ", "))
                            : fmt::format("at {} points", term.place.coordinates.rows());
    if (!trimmed(block.only).empty()) {
      where += fmt::format(" where {}", trimmed(block.only));
      names_.attempt(key + ".only", [&] {
        term.place.only = names_.comparison(block.only).holds;
        const std::vector<FormulaSymbol> symbols = algebra_.symbols_in({&*term.place.only, 1});
        const Kind last =
            term.place.kind == Placing::Kind::listed ? Kind::coordinate : Kind::normal;
        if (!symbols.empty() && symbols.back().kind > last)
          throw Error("may use only the coordinates, and on a boundary its normal");
      });
    }
    if (block.conditions.size() == 1 && lowered(trimmed(block.conditions[0])) == "periodic") {
      names_.attempt(key + ".condition", [&] { add_periodic(term, block.periodic_order, where); });
      return;
    }
    add_conditions(block.conditions, columns, term);
    term.name = fmt::format("{} {}", joined_names(term), where);
    compiled_.terms.push_back(std::move(term));
  }

  void add_periodic(TermFormulas term, int highest, const std::string& where) {
    std::vector<BoundaryPart>& parts = term.place.parts;
    const auto paired = [&](const BoundaryPart& part) {
      return part.is_face() && std::ranges::count(parts, part.axis, &BoundaryPart::axis) == 2;
    };
    if (parts.empty() || !std::ranges::all_of(parts, paired))
      throw Error("is periodic, so `where` must list both faces of each coordinate");
    std::erase_if(parts, [](const BoundaryPart& part) { return part.upper; });
    term.place.periodic = true;
    constexpr std::array orders{"", "slope", "second derivative", "third derivative"};
    for (std::size_t order = 0; order < orders.size() && std::cmp_less_equal(order, highest);
         ++order) {
      term.name = fmt::format(
          "periodic {} {}",
          order == 0 ? fmt::format("{}", fmt::join(compiled_.unknowns, ", ")) : orders[order],
          where);
      term.residuals.clear();
      for (int unknown = 0; unknown < unknown_count(); ++unknown) {
        Node across = order == 0 ? compiled_.unknown(unknown) : algebra_.number(0);
        for (const BoundaryPart& part : std::span(parts).first(order == 0 ? 0 : parts.size())) {
          const Node normal = algebra_.symbol({Kind::normal, part.axis});
          across = algebra_.add(
              across, algebra_.multiply(normal, algebra_.symbol({Kind::unknown, unknown,
                                                                 Axes(order, part.axis)})));
        }
        term.residuals.push_back({"periodic " + name_of(unknown), term.key + ".condition", across});
      }
      compiled_.terms.push_back(term);
    }
  }

  // Ties derive(unknown − exact) on `parts`, for each known unknown of which an equation has a
  // derivative that `needs` it.
  void tie_to_exact(const std::string& subscript, const char* where,
                    std::vector<BoundaryPart> parts, const std::function<bool(const Axes&)>& needs,
                    const std::function<Node(Node)>& derive) {
    const std::vector<FormulaSymbol> symbols = algebra_.trained_in(compiled_.terms[0].formulas());
    TermFormulas term{.key = "problem.boundary",
                      .place = {Placing::Kind::boundary, std::move(parts)}};
    for (int unknown = 0; unknown < unknown_count(); ++unknown) {
      const auto exact = compiled_.exact[static_cast<std::size_t>(unknown)];
      const auto asks = [&](const FormulaSymbol& symbol) {
        return symbol.kind == Kind::unknown && symbol.index == unknown && needs(symbol.axes);
      };
      if (!exact || std::ranges::none_of(symbols, asks)) continue;
      const std::string left = name_of(unknown) + subscript;
      term.residuals.push_back({unknown_count() == 1 ? fmt::format("{} = exact{}", left, subscript)
                                                     : fmt::format("{0} = exact({0})", left),
                                "problem.exact",
                                derive(algebra_.subtract(compiled_.unknown(unknown), *exact))});
    }
    term.name = fmt::format("{} on {}", joined_names(term), where);
    if (!term.residuals.empty()) compiled_.terms.push_back(std::move(term));
  }

  // The model drops those that a transform or data makes needless.
  void add_default_blocks() {
    if (!compiled_.has_exact()) {
      if (!problem_.data.empty() || std::ranges::count(compiled_.transformed, true) > 0) return;
      throw Error(
          R"(is missing: give at least one boundary block, or problem.exact, or write boundary = "none")");
    }
    compiled_.posed_by_exact = true;
    const int time = compiled_.space_axes;
    const BoundaryPart start{"t_min", time, false};
    std::vector<BoundaryPart> parts = whole_boundary();
    if (time < compiled_.axes()) parts.push_back(start);
    tie_to_exact("", "the boundary", parts, [](const Axes&) { return true; }, std::identity());
    for (std::size_t order = 1; order < 4; ++order) {
      tie_to_exact(
          "_" + std::string(order, 't'), "t_min", {start},
          [&](const Axes& axes) { return std::cmp_greater(std::ranges::count(axes, time), order); },
          [&](Node node) { return algebra_.along(node, Axes(order, time)); });
    }
    tie_to_exact(
        "_n", "the boundary", whole_boundary(),
        [&](const Axes& axes) { return axes.size() == 4 && axes.back() != time; },
        [&](Node node) { return names_.normal_derivative(node); });
  }

  void add_data(std::size_t index) {
    const DataBlock& block = problem_.data[index];
    TermFormulas term{
        .name = problem_.data.size() == 1 ? "data" : fmt::format("data {}", index + 1),
        .key = fmt::format("problem.data[{}]", index),
        .weight = block.weight};
    Names::Local columns;
    term.place = table_points(block.table, columns);
    for (int unknown = 0; unknown < unknown_count(); ++unknown) {
      if (const auto column = columns.extract(name_of(unknown))) {
        const Node miss = algebra_.subtract(compiled_.unknown(unknown), column.mapped());
        term.residuals.push_back(
            {"measured " + name_of(unknown), term.key + ".file", where_measured(miss, term.place)});
      }
    }
    names_.attempt(term.key + ".file", [&] {
      for (const auto& [name, node] : columns) {
        if (block.conditions.empty())
          compiled_.notices.push_back(
              fmt::format("The column {} of {} is not used.", toml_text(name), term.key));
        else if (names_.defines(name))
          throw Error(fmt::format(
              "has the column {}, a name that the file also defines; rename one of them", name));
      }
      if (block.conditions.empty() && term.residuals.empty())
        throw Error(fmt::format("has no column named {}", listed(compiled_.unknowns, "or")));
    });
    add_conditions(block.conditions, columns, term);
    compiled_.terms.push_back(std::move(term));
  }

  void check_all_are_used() {
    const auto is_in = [&](Kind kind, int index, std::span<const Node> formulas) {
      return std::ranges::any_of(algebra_.trained_in(formulas), [&](const FormulaSymbol& symbol) {
        return symbol.kind == kind && symbol.index == index;
      });
    };
    for (int unknown = 0; unknown < unknown_count(); ++unknown) {
      names_.attempt("problem.unknowns", [&] {
        if (!is_in(Kind::unknown, unknown, compiled_.terms[0].formulas()))
          throw Error(fmt::format("has {}, which no equation uses, so nothing would determine it",
                                  name_of(unknown)));
      });
    }
    std::vector<Node> all = compiled_.transforms;
    for (const TermFormulas& term : compiled_.terms)
      std::ranges::copy(term.formulas(), std::back_inserter(all));
    for (int index = 0; const auto& [name, guess] : problem_.infer) {
      names_.attempt("problem.infer." + name, [&] {
        if (!is_in(Kind::coefficient, index++, all))
          throw Error("is in no equation or condition, so nothing would determine it");
      });
    }
  }

  const Problem& problem_;
  Names& names_;
  CompiledProblem& compiled_;
  Algebra& algebra_;
  std::optional<Node> source_;
};

}  // namespace

void compile_terms(const Experiment& experiment, Names& names, CompiledProblem& compiled) {
  TermCompiler(experiment, names, compiled).run();
}

}  // namespace pinnscope
