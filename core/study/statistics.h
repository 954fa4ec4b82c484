// Estimates with their uncertainty, and the verdicts that follow from them.
// Too few values give NaN or an endless interval, and so an inconclusive verdict.
#pragma once

#include <limits>
#include <span>
#include <string>
#include <vector>

#include "core/numerics/quantile.h"
#include "core/study/result.h"

namespace pinnscope {

inline constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();
inline constexpr double infinity = std::numeric_limits<double>::infinity();

struct Estimate {
  double value = not_a_number;
  double low = not_a_number, high = not_a_number;  // a 95% interval
  double error = not_a_number;                     // the standard error, where there is one

  [[nodiscard]] static Estimate normal(double value, double error);
  [[nodiscard]] Estimate times(double factor) const;  // which is positive
  [[nodiscard]] Estimate plus(double shift) const;
  [[nodiscard]] std::string text() const;  // "0.947 [0.921, 0.973]"
};

[[nodiscard]] double correlation(std::span<const double> x, std::span<const double> y);

[[nodiscard]] Estimate mean_of(std::span<const double> values);  // Student's interval
[[nodiscard]] Estimate median_of(std::vector<double> values);    // between two order statistics

// Of independent estimates. A ratio's are positive, and its interval is symmetric in the logarithm.
[[nodiscard]] Estimate difference_of(const Estimate& first, const Estimate& second);
[[nodiscard]] Estimate ratio_of(const Estimate& above, const Estimate& below);

// The least-squares slope of log y against x, with the errors of the y carried through.
[[nodiscard]] Estimate slope_of_log(std::span<const double> x, std::span<const Estimate> y);

// The fitted y at each x, given that slope.
[[nodiscard]] std::vector<double> fitted_line(std::span<const double> x,
                                              std::span<const Estimate> y, double slope);

struct Tally {
  int hits = 0, count = 0;

  [[nodiscard]] static Tally of(std::span<const double> flags);
  void add(bool hit);
  [[nodiscard]] Tally misses() const { return {.hits = count - hits, .count = count}; }
  [[nodiscard]] Estimate share() const;    // Wilson's interval
  [[nodiscard]] Finding majority() const;  // whether the true share is above a half
  [[nodiscard]] std::string text() const;  // "48 of 50 [87%, 99%]"
};

// Each holds if the whole interval does, and fails if none of it does.
[[nodiscard]] Finding exceeds(const Estimate& estimate, double least);
[[nodiscard]] Finding lies_within(const Estimate& estimate, double least, double greatest);

// Whether several estimates all agree with their exact values within their errors.
class Agreement {
 public:
  void compare(const Estimate& measured, double exact);

  // Fails if chance would give so large a deviation less than once in a hundred.
  [[nodiscard]] Finding verdict(std::size_t runs) const;
  [[nodiscard]] double worst() const { return count_ > 0 ? worst_ : not_a_number; }
  [[nodiscard]] std::string text() const;  // "at most 1.8 standard errors apart, in 4 comparisons"

 private:
  double worst_ = 0;
  int count_ = 0;
};

}  // namespace pinnscope
