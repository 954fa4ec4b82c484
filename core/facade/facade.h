// All that the Python package sees of the core, and the shortest way into it from C++. Every entry
// checks the sizes of what it is given and throws InputError. Reports are the command line's JSON.
// A call stops through CancelScope, as any other does.
#pragma once

#include "core/study/result.h"
#include "core/support/parallel.h"
#include "core/training/setup.h"

namespace pinnscope::facade {

using Texts = std::vector<std::string>;

// A unit's output is σ(weights.row(unit)·input + biases[unit]).
struct Dense {
  Matrix weights;  // units × inputs
  Vector biases;   // one for each unit; the last layer may have none
};

// An experiment at its start. It never changes, and is cheap to copy.
class Model {
 public:
  explicit Model(Setup setup) : setup_(std::move(setup)) {}

  // Each override is "dotted.key=value".
  [[nodiscard]] static Model load(const std::string& name_or_path, const Texts& overrides = {});
  [[nodiscard]] static Model parse(const std::string& toml, const Texts& overrides = {});
  [[nodiscard]] Model with_overrides(const Texts& overrides) const;

  // With this network in place of its own, and without automatic scaling.
  [[nodiscard]] Model with_layers(const std::vector<Dense>& layers,
                                  const std::string& activation) const;
  // Points have a row each and a column for each coordinate. Term 0 is the equation, and the
  // boundary blocks follow.
  [[nodiscard]] Model with_points(std::size_t term, const Matrix& points) const;
  // With these as its only named starts, beginning at the last.
  [[nodiscard]] Model with_starts(const std::vector<std::pair<std::string, Vector>>& starts) const;

  [[nodiscard]] const Setup& setup() const { return setup_; }
  [[nodiscard]] std::string to_toml() const;
  void save(const std::filesystem::path& path) const;
  [[nodiscard]] const Vector& parameters() const { return setup_.centre(); }
  [[nodiscard]] double loss() const;
  // The loss, the error, the sharpness and the step limits, by their names in analyze's JSON.
  [[nodiscard]] NamedValues stability() const;

  // H·direction, of the loss on all points.
  [[nodiscard]] Vector curvature_product(const Vector& direction) const;

  // The rest is for PDEs only.
  [[nodiscard]] std::vector<Interval> domain() const;
  [[nodiscard]] Texts unknowns() const;
  [[nodiscard]] Texts coefficients() const;  // that are inferred
  [[nodiscard]] std::string activation() const;
  // With the output's automatic scaling folded in, so that they map inputs() to a transform's
  // `net`.
  [[nodiscard]] std::vector<Dense> layers() const;
  [[nodiscard]] Matrix inputs(const Matrix& points) const;
  [[nodiscard]] bool has_features() const;  // if not, inputs() is affine
  // A column for each formula, such as "u_xx". `masked` gives NaN outside the region.
  [[nodiscard]] Matrix values(const Texts& formulas, const Matrix& points,
                              bool masked = false) const;
  [[nodiscard]] Vector exact(const std::string& formula, const Matrix& points) const;  // or empty

 private:
  Setup setup_;
};

struct Report {
  std::string json;
  std::string csv;  // of a run that was recorded
  std::vector<std::optional<Model>>
      models;  // the solution, or where each run ended if that is finite
  std::vector<Figure> figures;
};

[[nodiscard]] Report analyze(const Model& model, bool density = false,
                             const Progress& progress = {});
// After a stop request, run, solve and study return what they have.
[[nodiscard]] Report run(const Model& model, bool record = false, const Texts& measures = {},
                         const Progress& progress = {});
[[nodiscard]] Report solve(const Model& model, double seconds, const Progress& progress = {});
[[nodiscard]] Report advise(const Model& model, const Progress& progress = {});
[[nodiscard]] Report diagnose(const Model& model, const Progress& progress = {});
// Of `model` in place of the study's own experiment, unless that is null.
[[nodiscard]] Report study(const Source& study, const Model* model, const Texts& overrides = {},
                           const std::filesystem::path& directory = {},
                           const Progress& progress = {});

// The largest eigenvalue of any symmetric map to about four digits, with its vector. `guess` is an
// earlier one, or empty. The map is called on this thread alone.
[[nodiscard]] std::pair<double, Vector> top_eigenpair(const LinearMap& map, Index size,
                                                      const Vector& guess);

// Whole or not at all, as every file is written.
void save_text(const std::filesystem::path& path, const std::string& text);

// The keys below the table `set` of a TOML text.
[[nodiscard]] Texts overrides_in(const std::string& toml);

}  // namespace pinnscope::facade
