#include "core/accuracy/assessment.h"

#include <fmt/format.h>

#include "core/accuracy/correction.h"
#include "core/accuracy/freedom.h"
#include "core/support/number_text.h"
#include "core/support/text.h"

namespace pinnscope {
namespace {

using Part = ErrorEstimate::Part;

// Half of the 1% that `trusted` promises, since an estimate may be low by as much.
constexpr double trusted_error = 0.005;
// The bound takes the unexplained residual to be of the most harmful shape, which it seldom is.
constexpr double trusted_bound = 0.03;
constexpr double failed_error = 0.1, failed_residual = 0.1;
// An offset, as in 300 ± 1 K, must not hide an error of this share of the variation. Below
// `negligible_error` the variation may be only that error itself.
constexpr double hidden_error = 0.05, negligible_error = 1e-5;
// With a plainly missing condition, a C this large needs no further proof.
constexpr double suspect_stability = 300;

class Assessor {
 public:
  Assessor(const Fields& fields, const ErrorEstimate& estimate)
      : fields_(fields),
        estimate_(estimate),
        worst_(*std::ranges::max_element(estimate.unknowns, {}, &Part::error)) {}

  Assessment run() {
    for (const Part& part : estimate_.unknowns) {
      const double doubt = part.bound < trusted_bound ? 0 : std::min(part.bound, 1.0);
      result_.errors.emplace_back(part.name, std::max(part.error, doubt));
    }
    if (!estimate_.correction) {
      result_.object(Trust::failed, "The residual is not finite on fresh points.");
      return result_;
    }
    const bool undetermined = check_freedom();
    check_feature();
    check_jumps();
    if (!undetermined || worst_.error > failed_error) check_errors();
    if (result_.trust != Trust::failed && estimate_.residual > failed_residual)
      result_.object(Trust::failed, "The problem is not met. " + residual_text());
    if (result_.trust == Trust::trusted) check_bound();
    if (result_.trust == Trust::trusted) {
      result_.reasons.push_back(fmt::format(
          "The residual on fresh points is {} of the equation's terms, and the problem magnifies a "
          "residual at most about {}-fold{}.",
          number_text(estimate_.residual, 2), number_text(estimate_.stability, 2),
          estimate_.correction->pieces.size() > 1 ? " within a window" : ""));
    }
    add_remarks();
    return result_;
  }

 private:
  [[nodiscard]] std::string residual_text() const {
    return fmt::format(
        "On fresh points the residual is {} of the equation's terms, most of all in "
        "\"{}\" near {}.",
        error_text(estimate_.residual), estimate_.worst_term, estimate_.worst_place);
  }

  void raise_errors(double least) {
    result_.blind |= least > failed_error;
    for (auto& [name, error] : result_.errors) error = std::max(error, std::min(least, 1.0));
  }

  bool check_freedom() {
    std::string message = missing_constraint(
        fields_, estimate_, estimate_.singular || estimate_.stability >= suspect_stability);
    if (message.empty() && (!estimate_.singular || worst_.error > failed_error)) return false;
    const Part& freest = *std::ranges::max_element(estimate_.unknowns, {}, &Part::freedom);
    if (message.empty()) {
      message = fmt::format(
          "{} can change, most of all near {}, while the residual changes over {} times less. "
          "Either a condition is missing, or the problem is too sensitive to be solved this way.",
          freest.name, estimate_.freest_place, number_text(estimate_.stability, 1));
    }
    message.insert(0, "The problem does not determine its solution. ");
    result_.warnings.push_back({"undetermined", message});
    result_.object(Trust::doubtful, message);
    raise_errors(1);
    return true;
  }

  void check_feature() {
    const auto& feature = estimate_.feature;
    if (!feature || feature->error < std::max(trusted_error, worst_.error / 10)) return;
    result_.object(
        feature->error > 1 ? Trust::failed : Trust::doubtful,
        fmt::format(
            "The solution misses something narrow in \"{}\" near {}, which could change it by "
            "{}. Widen that feature, or solve on each side of it.",
            feature->term, feature->place, error_text(feature->error)));
    raise_errors(feature->error);
  }

  // No residual feels a jump of a coefficient.
  void check_jumps() {
    for (const Warning& warning : fields_.posing_warnings()) {
      if (warning.code != "jump") continue;
      result_.object(Trust::doubtful, warning.message + ".");
      raise_errors(1);
    }
  }

  void check_errors() {
    const std::string cure = " More time or a larger network may help.";
    const bool noisy = !fields_.parts().experiment.problem.data.empty() &&
                       estimate_.stability * estimate_.residual < worst_.error / 10;
    if (worst_.error > trusted_error && noisy) {
      result_.object(
          Trust::doubtful,
          fmt::format("The equation is met, but the scatter of the data about the fit leaves {} "
                      "uncertain by {}.",
                      worst_.name, error_text(worst_.error)));
      return;
    }
    if (worst_.error > trusted_error) {
      result_.object(
          worst_.error > failed_error ? Trust::failed : Trust::doubtful,
          fmt::format("The correction that {} needs is {} of its size. {}{}", worst_.name,
                      error_text(worst_.error), residual_text(), sensitivity_or(cure)));
      return;
    }
    for (const Part& part : estimate_.unknowns) {
      const double share = part.error * part.size / part.variation;
      if (part.error < negligible_error || share < hidden_error) continue;
      result_.object(
          Trust::doubtful,
          fmt::format("The error of {} is small beside its mean, but {} of its variation.{}",
                      part.name, error_text(share), cure));
    }
    for (const Part& part : estimate_.coefficients) {
      if (part.error < 2 * trusted_error) continue;
      result_.object(
          Trust::doubtful,
          fmt::format("The coefficient {} is uncertain by {}. More or better data may help.",
                      part.name, error_text(part.error)));
    }
  }

  [[nodiscard]] std::string sensitivity_or(const std::string& cure) const {
    if (estimate_.stability < suspect_stability) return cure;
    return fmt::format(" The problem magnifies a residual {}-fold or more{}.",
                       number_text(estimate_.stability, 1),
                       fields_.domain().back().name == "t" ? ", so try a shorter time" : "");
  }

  void check_bound() {
    const Part& part = *std::ranges::max_element(estimate_.unknowns, {}, &Part::bound);
    if (part.bound < trusted_bound) return;
    result_.object(
        Trust::doubtful,
        fmt::format("The error of {} seems to be {}, but it could be {}. {}{}", part.name,
                    error_text(part.error), error_text(part.bound), residual_text(),
                    sensitivity_or(" More time or a larger network may help.")));
  }

  void add_remarks() {
    for (const Part& part : estimate_.unknowns) {
      if (part.vanishes) {
        result_.reasons.push_back(fmt::format(
            "{} cannot be told from 0, so its error is relative to its natural size, {}.",
            part.name, number_text(part.size, 2)));
      }
      if (!part.free_constant) continue;
      result_.warnings.push_back(
          {"free-constant",
           fmt::format(
               "Only the derivatives of {0} enter the problem, so any constant may be added "
               "to it, and its errors are taken without one. A condition on {0} at one point "
               "would fix it.",
               part.name)});
    }
  }

  const Fields& fields_;
  const ErrorEstimate& estimate_;
  const Part& worst_;
  Assessment result_;
};

}  // namespace

void Assessment::object(Trust most, std::string reason) {
  if (trust == Trust::trusted) reasons.clear();
  reasons.insert(most > trust ? reasons.begin() : reasons.end(), std::move(reason));
  trust = std::max(trust, most);
}

const std::string& name(Trust trust) {
  static const std::array<std::string, 3> names{"trusted", "doubtful", "failed"};
  return names[static_cast<std::size_t>(trust)];
}

Assessment assess(const Fields& fields, const ErrorEstimate& estimate) {
  return Assessor(fields, estimate).run();
}

std::string error_text(double error) {
  if (!(error < 1)) return "over 100%";
  return error < 1e-3 ? number_text(error, 2) : number_text(100 * error, 2) + "%";
}

}  // namespace pinnscope
