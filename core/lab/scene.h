// All that the lab shows, as plain data. The figure and the sentences are made from it alone.
#pragma once

#include <map>
#include <string>

#include <utility>
#include "core/accuracy/error_estimate.h"
#include "core/figure/figure.h"
#include "core/judge/judge.h"
#include "core/lab/lanes.h"
#include "core/lab/live_run.h"

namespace pinnscope {

// A place in the plane of the start's two sharpest directions.
struct Offset {
  double along = 0, across = 0;
  bool operator==(const Offset&) const = default;
};
// Half the sides of the part of that plane that is shown.
using Reach = Offset;

struct LabView {
  std::optional<Method> method;  // of the plots that have room for one; else the first
  // The coordinates that the solution is plotted over: one for curves and two for maps.
  // If the problem lacks any of them, it gets its own default.
  std::vector<std::string> axes;
  std::map<std::string, double> slice;  // where the others are held, from 0 to 1
  std::string quantity;                 // an unknown, or a formula of them; empty for the first

  std::vector<std::string> plots;   // their ids; empty for the run's three, and the solution's
  std::string large;                // one of them, or empty for equal sizes
  bool whole_paths = false;         // the landscape shows the first steps before they are played
  bool sharpest_direction = false;  // is laid over the network
  std::optional<Reach> reach;       // held, for as long as the start is one that was dragged
  bool limits_hidden = false;       // an exercise asks for them
  // From solving. Where no truth is known it is drawn in place of the error, until a step is taken.
  std::shared_ptr<const ErrorEstimate> estimate;
  // While solving marches: what it has so far, which is drawn in place of the run's solution.
  std::shared_ptr<const Setup> front;

  bool operator==(const LabView&) const = default;
};

// At the start, before any nudge.
struct Geometry {
  double loss = 0;
  double sharpness = 0;
  bool binding = false;  // whether the limits say what will happen
  int batch = 0;         // that the limits are for
  StepLimits limits;
  std::map<Method, MethodLimits> method_limits;  // of GD, SGD and each that is running
  std::map<std::string, double> minimizer_sharpness;
};

// A run kept to compare later ones against.
struct Pin {
  std::string label;
  std::vector<Method> methods;
  History history;
  std::vector<Series> solution;
};

// What the history lacks of one moment.
struct Inspection {
  std::shared_ptr<const Moment> moment;
  Sample sample;  // measured at that very step, whatever the schedule says
  std::vector<Panel> solution;
  std::vector<Panel> model;  // "network" and "residual", where the view has them
};

// The first steps of a method from the start, at the present step size and batch size.
struct Path {
  Method method = Method::gd;
  std::vector<double> along, across;
  std::vector<double> loss;  // of the first most_hops steps
};
inline constexpr int most_hops = 100;

// Something that takes a while to compute, and so may be of an earlier moment than the one on show.
template <class Value>
struct Dated {
  std::shared_ptr<const Moment> moment;
  Value value;
};

// What is said of a method while its run plays.
struct HeldWord {
  std::vector<Judgement> shown;  // of each member; empty for none
  Outcome candidate = Outcome::undecided;
  std::int64_t since = 0;  // the last step at which it was not yet the commonest
};

struct Scene {
  Inspection now;
  History history;        // may reach past `now`
  bool scrubbed = false;  // `now` was reached by going back, so the rest is drawn faintly
  bool playing = false;
  std::int64_t played_from = 0;  // where it last stood still
  LabView view;
  std::vector<Pin> pins;
  std::vector<Warning> warnings;  // of the setup

  // These take longer, and are empty until they come.
  std::optional<Geometry> geometry;
  std::optional<NoiseModel> noise;
  Dated<std::vector<Judgement>> judgements;  // one per track
  std::vector<HeldWord> words;               // one per method, or none
  Dated<std::vector<Panel>> curvature;       // the view's plots of the loss's shape
  Dated<std::vector<Lane>> lanes;  // of the slider, where the limits at the start do not serve
  std::vector<Path> paths;         // for view.whole_paths
  bool aiming = false;             // they are from a start that is still being dragged

  // Whether it may be shown: it is of this very step, or the run is only just ahead of it.
  template <class Value>
  [[nodiscard]] bool current(const Dated<Value>& part) const {
    if (!part.moment) return false;
    const Moment& then = *part.moment;
    const bool same_stretch =
        then.tracks.front().changes_applied == moment().tracks.front().changes_applied &&
        then.settings.step_size == moment().settings.step_size;
    return then.step == moment().step
               ? same_stretch
               : playing && then.step < moment().step && then.step >= played_from && same_stretch;
  }

  [[nodiscard]] const Moment& moment() const { return *now.moment; }
  [[nodiscard]] const Experiment& experiment() const { return moment().setup.experiment(); }
};

// The position of view.method among the experiment's methods.
[[nodiscard]] std::size_t shown_method(const Training& training, const LabView& view);

}  // namespace pinnscope
