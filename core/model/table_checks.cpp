#include "core/model/table_checks.h"

#include <fmt/format.h>

#include <set>

#include "core/model/points.h"
#include "core/model/region.h"

namespace pinnscope {
namespace {

class TableChecker {
 public:
  explicit TableChecker(const PinnParts& parts) : parts_(parts) {}

  std::vector<Warning> run() {
    const Problem& stated = experiment_.problem;
    check_rows("problem.reference", stated.reference.from_file, rows_of(stated.reference), false);
    check_rows("points.file", experiment_.points.file.from_file, rows_of(experiment_.points.file));
    std::set<std::string> from_files;
    for (std::size_t i = 0; i < stated.boundary.size(); ++i) {
      if (stated.boundary[i].points.from_file)
        from_files.insert(fmt::format("problem.boundary[{}]", i));
    }
    for (std::size_t i = 0; i < stated.data.size(); ++i) {
      if (stated.data[i].table.from_file) from_files.insert(fmt::format("problem.data[{}]", i));
    }
    for (const TermFormulas& term : problem_.terms) {
      if (term.place.kind == Placing::Kind::listed)
        check_rows(term.key, from_files.contains(term.key), term.place.coordinates);
    }
    for (std::size_t field = 0; const auto& [name, table] : stated.fields) {
      const std::string fault = field_fault(rows_of(table), field++);
      if (!fault.empty()) report("problem.fields." + name, table.from_file, fault);
    }
    return std::move(warnings_);
  }

 private:
  static Matrix rows_of(const DataTable& table) {
    return Eigen::Map<const Matrix>(table.values.data(), std::ssize(table.columns),
                                    static_cast<Index>(table.rows()))
        .transpose();
  }

  void report(const std::string& key, bool refuse, const std::string& message) {
    const Diagnostic fault = experiment_.origin.diagnose(key, message);
    if (refuse) throw InputError(std::vector{fault});
    warnings_.push_back({"outside-domain", fault.text()});
  }

  void check_rows(const std::string& key, bool from_file, const Matrix& points,
                  bool in_region = true) {
    constexpr double slack = 1e-3;  // for coordinates that were saved with few digits
    if (points.rows() == 0) return;
    Eigen::ArrayX<bool> outside = Eigen::ArrayX<bool>::Zero(points.rows());
    std::string ranges;
    for (Index axis = 0, most = 0; const auto& [name, low, high] : problem_.domain) {
      const auto values = points.col(axis++).array();
      const Eigen::ArrayX<bool> beyond =
          values < low - slack * (high - low) || values > high + slack * (high - low);
      outside = outside || beyond;
      if (beyond.count() <= most) continue;
      most = beyond.count();
      ranges = fmt::format(
          "{} runs from {:.4g} to {:.4g} there, and from {:.4g} to {:.4g} in the domain", name,
          values.minCoeff(), values.maxCoeff(), low, high);
    }
    Index count = outside.count();
    if (count == 0 && in_region)
      count = points.rows() - std::ssize(Region(problem_).rows_inside(points, slack));
    if (count == 0) return;
    report(
        key, from_file && 2 * count > points.rows(),
        fmt::format("has {} of its {} rows outside the {}", count, points.rows(),
                    ranges.empty() ? "region; delete them, or correct the region"
                                   : "domain: " + ranges +
                                         "; check the table's units and the order of its columns"));
  }

  // Past its last sample a field is a guess. A grid of cell centres, or a periodic one, stops short
  // of the edge by up to its own spacing, and is let pass.
  [[nodiscard]] std::string field_fault(const Matrix& rows, std::size_t field) const {
    const Axes& axes = problem_.algebra.field_axes[field];
    const Matrix& used = parts_.points[0].coordinates;
    Eigen::RowVectorXd lengths(std::ssize(axes));
    for (Index i = 0; const int axis : axes) {
      const auto& [along, low, high] = problem_.domain[static_cast<std::size_t>(axis)];
      Vector nodes = rows.col(i);
      std::sort(nodes.begin(), nodes.end());
      const Index gaps = nodes.size() - 1;
      const double from = nodes[0], to = nodes[gaps], length = lengths[i++] = high - low;
      const double spacing = (nodes.tail(gaps) - nodes.head(gaps)).maxCoeff();
      const double bare = problem_.region ? std::max(from - used.col(axis).minCoeff(),
                                                     used.col(axis).maxCoeff() - to)
                                          : std::max(from - low, high - to);
      const bool too_short = bare > std::clamp(1.5 * spacing, 0.02 * length, 0.13 * length);
      if (!too_short && to - from < 9.99 * length) continue;
      return fmt::format(
          "covers {} from {:.4g} to {:.4g}, but the domain runs from {:.4g} to {:.4g}, so {}; "
          "check the table's units",
          along, from, to, low, high,
          too_short ? "it does not cover the domain, and outside it the field is a guess"
                    : "the table lies mostly outside it");
    }
    if (problem_.fields[field]->is_grid()) return "";
    const auto samples = rows.leftCols(lengths.size());
    std::set<std::vector<double>> places;
    for (const auto& row : samples.rowwise()) places.emplace(row.begin(), row.end());
    if (2 * std::ssize(places) <= rows.rows())
      return fmt::format(
          "has {} rows at only {} points; is a coordinate's column missing, or named otherwise?",
          rows.rows(), places.size());
    // Few samples, or many coordinates, leave wide gaps even when they are spread evenly.
    const auto dimension = static_cast<double>(lengths.size());
    const double reach =
        std::max(0.3, std::sqrt(dimension) * 1.5 *
                          std::pow(static_cast<double>(rows.rows()), -1 / dimension));
    for (Index row = 0; row < used.rows(); row += 1 + used.rows() / 200) {
      const Eigen::RowVectorXd point = used(row, axes);
      const double nearest = ((samples.rowwise() - point) * lengths.cwiseInverse().asDiagonal())
                                 .rowwise()
                                 .norm()
                                 .minCoeff();
      if (nearest > reach)
        return fmt::format(
            "does not cover the domain: it has no row near {}, so the field is a guess there",
            describe_point(problem_.domain, used, row));
    }
    return "";
  }

  const PinnParts& parts_;
  const Experiment& experiment_ = parts_.experiment;
  const CompiledProblem& problem_ = parts_.problem;
  std::vector<Warning> warnings_;
};

}  // namespace

std::vector<Warning> check_tables(const PinnParts& parts) { return TableChecker(parts).run(); }

}  // namespace pinnscope
