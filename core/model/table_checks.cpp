#include "core/model/table_checks.h"

#include <fmt/format.h>

#include "core/model/region.h"

namespace pinnscope {
namespace {

class TableChecker {
 public:
  explicit TableChecker(const PinnParts& parts) : parts_(parts) {}

  std::vector<Warning> run() {
    check_tables();
    return std::move(warnings_);
  }

 private:
  void warn(const char* code, const std::string& key, const std::string& message) {
    warnings_.push_back({code, experiment_.origin.diagnose(key, message).text()});
  }

  void check_rows(const std::string& key, const Matrix& points, bool in_region = true) {
    constexpr double slack = 1e-3;  // for coordinates that were saved with few digits
    for (Index axis = 0; axis < problem_.axes() && points.rows() > 0; ++axis) {
      const auto& [name, low, high] = problem_.domain[static_cast<std::size_t>(axis)];
      const auto values = points.col(axis).array();
      const Index outside =
          (values < low - slack * (high - low) || values > high + slack * (high - low)).count();
      if (outside == 0) continue;
      return warn(
          "outside-domain", key,
          fmt::format(
              "has {} of its {} rows outside the domain: {} runs from {:.4g} to {:.4g} there, "
              "and from {:.4g} to {:.4g} in the domain; check the table's units and the order of "
              "its columns",
              outside, points.rows(), name, values.minCoeff(), values.maxCoeff(), low, high));
    }
    const Index outside =
        in_region ? points.rows() - std::ssize(Region(problem_).rows_inside(points, slack)) : 0;
    if (outside == 0) return;
    warn("outside-domain", key,
         fmt::format("has {} of its {} rows outside the region; delete them, or correct the region",
                     outside, points.rows()));
  }

  void check_tables() {
    const DataTable& reference = experiment_.problem.reference;
    check_rows("problem.reference",
               Eigen::Map<const Matrix>(reference.values.data(), std::ssize(reference.columns),
                                        static_cast<Index>(reference.rows()))
                   .transpose(),
               false);
    if (experiment_.points.file.rows() > 0) check_rows("points.file", parts_.points[0].coordinates);
    for (const TermFormulas& term : problem_.terms) {
      if (term.place.kind == Placing::Kind::listed) check_rows(term.key, term.place.coordinates);
    }
    for (std::size_t field = 0; const auto& [name, table] : experiment_.problem.fields) {
      const Interpolant& known = *problem_.fields[field];
      for (Index i = 0; const int axis : problem_.algebra.field_axes[field++]) {
        const auto& [along, low, high] = problem_.domain[static_cast<std::size_t>(axis)];
        const double from = known.low()[i], to = known.high()[i++];
        if (std::max(from - low, high - to) <= 0.1 * (high - low)) continue;
        warn("outside-domain", "problem.fields." + name,
             fmt::format("covers {} from {:.4g} to {:.4g}, but the domain runs from {:.4g} to "
                         "{:.4g}, so the rest is a guess; check the table's units",
                         along, from, to, low, high));
      }
    }
  }

  const PinnParts& parts_;
  const Experiment& experiment_ = parts_.experiment;
  const CompiledProblem& problem_ = parts_.problem;
  std::vector<Warning> warnings_;
};

}  // namespace

std::vector<Warning> check_tables(const PinnParts& parts) { return TableChecker(parts).run(); }

}  // namespace pinnscope
