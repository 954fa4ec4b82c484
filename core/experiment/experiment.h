// Everything that an experiment file says, as plain data. docs/experiments.md describes each key.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/experiment/method.h"
#include "core/files/document.h"

namespace pinnscope {

enum class ModelKind : std::uint8_t { pinn, diagonal_linear };
enum class Activation : std::uint8_t { tanh, sigmoid, sin, silu, gelu };
enum class Scaling : std::uint8_t { none, automatic };
enum class Layout : std::uint8_t { grid, random, sobol };
enum class Precision : std::uint8_t { f64, f32 };
enum class Nudged : std::uint8_t { all, idle, sharpest };
enum class NoiseScaling : std::uint8_t { step, gradient };
enum class StepSchedule : std::uint8_t { constant, cosine };

enum class Balancing : std::uint8_t { none, gradients };

// A batch size that stands for every point once.
inline constexpr int batch_all = 0;

struct Coordinate {
  std::string name;
  std::string low, high;  // constant formulas
  bool operator==(const Coordinate&) const = default;
};

// A coordinate with its bounds worked out.
struct Interval {
  std::string name;
  double low = 0, high = 1;
};

using Formulas = std::vector<std::string>;

// A formula for each of some unknowns. The one under the empty name is for all the others.
using ByUnknown = std::map<std::string, std::string>;
[[nodiscard]] std::string formula_for(const ByUnknown& formulas, const std::string& unknown);

// Numbers from a CSV file. They travel with the experiment, so a saved one needs no other file.
struct DataTable {
  std::vector<std::string> columns;
  std::vector<double> values;  // row after row; NaN where nothing was measured
  // Neither is stored, and == ignores both.
  bool from_file = false;
  std::vector<std::string> notes{};  // on what the reader left out or assumed

  [[nodiscard]] std::size_t rows() const {
    return columns.empty() ? 0 : values.size() / columns.size();
  }
  bool operator==(const DataTable& other) const;
};

struct BoundaryBlock {
  std::vector<std::string> where;  // faces such as "x_min", shapes, or "boundary"
  Formulas conditions;             // or the one word "periodic"
  double weight = 1;
  int periodic_order = 1;
  std::string only{};          // a comparison that keeps some of the points
  std::vector<Formulas> at{};  // listed points, in place of `where`
  DataTable points{};          // or a table of them
  bool operator==(const BoundaryBlock&) const = default;
};

// An ellipsoid, a box, a polygon, or where a comparison holds: the other fields stay empty.
struct RegionShape {
  std::string name;
  Formulas centre, radius;
  Formulas low, high;
  std::vector<Formulas> polygon;
  std::string inside;
  bool operator==(const RegionShape&) const = default;
};

struct DataBlock {
  DataTable table;  // the coordinates, then what was measured
  Formulas conditions;
  double weight = 1;
  bool operator==(const DataBlock&) const = default;
};

// An unknown's range, or its size.
using Typical = std::map<std::string, std::vector<double>>;

// A box in the domain that needs more points than its volume would get.
struct Focus {
  std::vector<double> low, high;
  bool operator==(const Focus&) const = default;
};

// A stretch of the last coordinate that has a network of its own.
struct TimeWindow {
  double from = 0, until = 0;
  Typical typical{};
  std::vector<double> parameters{};
  bool operator==(const TimeWindow&) const = default;
};

struct Problem {
  std::vector<Coordinate> domain;  // x, y, z or x1 … x10, then other names, then t
  Formulas equations;
  ByUnknown exact;
  std::map<std::string, std::string> define;  // a number is kept as its digits
  std::vector<BoundaryBlock> boundary;        // empty asks for the default blocks
  std::vector<double> equation_weights{1};    // one for all, or one each
  DataTable reference;                        // the coordinates, then some of the unknowns

  std::vector<std::string> unknowns{};        // empty leaves them to be found in the equations
  std::map<std::string, double> infer{};      // first guesses
  std::map<std::string, DataTable> fields{};  // some of the coordinates, then the values
  std::vector<RegionShape> shapes{};
  std::string region{};      // empty is the whole domain
  bool no_boundary = false;  // not even the default blocks
  std::vector<DataBlock> data{};
  Scaling scale = Scaling::none;
  Typical typical{};
  bool cartesian = false;  // laplace, div and grad are taken even with an angle for a coordinate

  std::vector<Focus> focus{};
  std::vector<TimeWindow> windows{};  // of a solution that was marched, in their order
  std::int64_t window = 1;            // the one whose loss is trained, from 1

  // Null if there are no windows.
  [[nodiscard]] const TimeWindow* trained_window() const {
    return window >= 1 && window <= std::ssize(windows) ? &windows.begin()[window - 1] : nullptr;
  }
  // The weight of their term in the loss. Weights that differ go to each residual instead.
  [[nodiscard]] double shared_weight() const {
    return equation_weights.size() == 1 ? equation_weights[0] : 1;
  }
  [[nodiscard]] std::vector<std::string> all_unknowns() const;
  bool operator==(const Problem&) const = default;
};

struct Points {
  Layout layout = Layout::grid;
  std::vector<std::int64_t> grid;  // empty gives about 1,000 nodes
  std::int64_t interior = 1000;    // for the random and Sobol layouts
  std::int64_t boundary = 200;     // shared among the blocks
  std::int64_t test = 10000;
  Layout test_layout = Layout::grid;
  std::int64_t seed = 0;      // apart from training.seed, so that a minimizer stays one
  DataTable file{};           // the interior points themselves
  std::int64_t resample = 0;  // steps between new interior points; 0 is never
  bool adaptive = false;
  bool operator==(const Points&) const = default;
};

struct Fourier {
  std::int64_t count = 0;  // of frequencies, each with a sine and a cosine; 0 is none
  double scale = 1;
  bool operator==(const Fourier&) const = default;
};

struct Network {
  std::vector<std::int64_t> hidden{10};
  Activation activation = Activation::tanh;
  bool output_bias = true;
  ByUnknown transform{};
  Formulas features{};
  Fourier fourier{};
  bool normalize = false;

  bool operator==(const Network&) const = default;
};

// β = w₊ᵖ − w₋ᵖ, fitted to generated sparse data or to `data`.
struct DiagonalModel {
  int depth = 2;       // p
  double scale = 0.1;  // α, where every weight starts
  std::int64_t samples = 40, features = 100, nonzero = 5, test_samples = 1000;
  std::int64_t seed = 0;
  DataTable data;  // the features, then y
  DataTable test_data;
  bool operator==(const DiagonalModel&) const = default;
};

struct Minimizer {
  std::string name;
  std::vector<double> parameters;
  bool operator==(const Minimizer&) const = default;
};

struct Start {
  std::string name = "random";     // a minimizer's name, or "random"
  std::vector<double> parameters;  // if not empty, these are the start
  [[nodiscard]] bool random() const { return parameters.empty() && name == "random"; }
  bool operator==(const Start&) const = default;
};

// Takes effect just before the step from `step` to `step` + 1.
struct Change {
  std::int64_t step = 0;
  std::optional<double> step_size;
  std::optional<int> batch;
  std::optional<double> kick;  // max|Δu| along the sharpest direction of each run
  bool operator==(const Change&) const = default;
};

// What a step depends on, apart from its size.
struct StepRule {
  int batch = 32;  // n
  int boundary_batch = batch_all;
  int substeps = 0;  // of the SDE per step; 0 is automatic
  double noise = 0;  // ε
  NoiseScaling noise_scaling = NoiseScaling::step;
  double regularization = 0;         // δ
  double regularization_power = 10;  // s
  double momentum = 0.9;             // μ
  std::int64_t warmup = 0;           // steps over which η rises from 0
  double decay = 1;                  // η shrinks by this factor every `decay_steps`
  std::int64_t decay_steps = 1000;
  double clip = 0;                     // the largest norm of a gradient; 0 is no clipping
  std::optional<double> beta1, beta2;  // the decay rates of the moments; else the method's own
  double epsilon = 1e-8;               // the least that Adam and SOAP divide by
  StepSchedule schedule = StepSchedule::constant;
  std::int64_t schedule_steps = 0;  // over which the cosine falls; 0 is the whole run

  [[nodiscard]] bool sampled() const { return batch != batch_all || boundary_batch != batch_all; }
  bool operator==(const StepRule&) const = default;
};

struct Training {
  Start start;
  std::vector<Method> methods{Method::gd, Method::sgd, Method::sde};
  double step_size = 0.001;          // η
  std::optional<double> step_ratio;  // if set, η is this multiple of GD's limit at the start
  StepRule rule;
  std::int64_t steps = 3000;
  int members = 1;
  double nudge = 1e-8;
  Nudged nudged = Nudged::all;
  std::int64_t seed = 0;
  Precision precision = Precision::f64;
  std::int64_t record_every = 0;  // 0 is automatic
  std::int64_t polish = 0;
  std::vector<Change> changes;  // by step
  Method polish_method = Method::lbfgs;
  // In place of the nudge: how far the start moves along its sharpest direction, the next, and so
  // on.
  std::vector<double> offset{};
  Balancing balance = Balancing::none;
  std::int64_t balance_every = 100;
  bool operator==(const Training&) const = default;
};

struct Experiment {
  std::string title;
  ModelKind kind = ModelKind::pinn;
  Problem problem;
  Points points;
  Network network;
  DiagonalModel diagonal;
  std::vector<Minimizer> minimizers;  // in the file's order
  Training training;
  Origin origin;                         // only for messages; == ignores it
  std::vector<std::string> input_files;  // all that it was read from; likewise
  bool scale_open = false;     // the file leaves problem.scale to choose_scaling; likewise
  std::string scale_notice{};  // why that chose to scale; likewise

  [[nodiscard]] std::int64_t parameter_count() const;
  [[nodiscard]] const Minimizer* minimizer(const std::string& name) const;  // or null

  // Whether both have the same loss function.
  [[nodiscard]] bool same_model(const Experiment& other) const;
  bool operator==(const Experiment& other) const;
};

// The minimizer at which `solve` leaves an experiment.
inline const std::string solved_name = "solved";

// The same experiment with another of its windows to train, whose weights are the solved ones.
[[nodiscard]] Experiment in_window(Experiment experiment, std::int64_t window);

// Pointers to all the tables of an Experiment, const or not.
template <class Whole>
[[nodiscard]] auto tables_of(Whole& experiment) {
  std::vector tables{&experiment.problem.reference, &experiment.points.file,
                     &experiment.diagonal.data, &experiment.diagonal.test_data};
  for (auto& field : experiment.problem.fields) tables.push_back(&field.second);
  for (auto& block : experiment.problem.boundary) tables.push_back(&block.points);
  for (auto& block : experiment.problem.data) tables.push_back(&block.table);
  return tables;
}

// As in files, in the order of each enum.
inline const std::vector<std::string> model_kind_names{"pinn", "diagonal-linear"};
inline const std::vector<std::string> activation_names{"tanh", "sigmoid", "sin", "silu", "gelu"};
inline const std::vector<std::string> schedule_names{"constant", "cosine"};
inline const std::vector<std::string> balancing_names{"none", "gradients"};
inline const std::vector<std::string> scaling_names{"none", "automatic"};
inline const std::vector<std::string> layout_names{"grid", "random", "sobol"};
inline const std::vector<std::string> precision_names{"f64", "f32"};
inline const std::vector<std::string> nudged_names{"all", "idle", "sharpest"};
inline const std::vector<std::string> noise_scaling_names{"step", "gradient"};

}  // namespace pinnscope
