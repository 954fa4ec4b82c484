#include "core/training/setup.h"

#include <fmt/format.h>

#include <limits>
#include <mutex>
#include <tuple>

#include "core/analysis/minimize.h"
#include "core/dynamics/method_kind.h"
#include "core/experiment/validate.h"
#include "core/model/diagonal_network.h"
#include "core/model/fields.h"
#include "core/model/layers.h"
#include "core/support/lazy.h"
#include "core/support/number_text.h"
#include "core/training/start_warnings.h"

namespace pinnscope {
namespace {

std::shared_ptr<const Objective> make_objective(const Experiment& experiment, Precision precision) {
  if (experiment.kind == ModelKind::pinn) return make_pinn(experiment, precision);
  return std::make_shared<DiagonalNetwork>(experiment.diagonal, precision);
}

Vector centre_of(const Experiment& experiment, int member) {
  const Start& start = experiment.training.start;
  if (start.random()) return random_start(experiment, {experiment.training.seed, member});
  const std::vector<double>& values =
      start.parameters.empty() ? experiment.minimizer(start.name)->parameters : start.parameters;
  return Eigen::Map<const Vector>(values.data(), std::ssize(values));
}

}  // namespace

struct Setup::Model {
  std::shared_ptr<const Objective> precise, training;
  Lazy<double> zero_loss, loss_scale;
};

struct Setup::Geometry {
  Vector centre;
  Lazy<Mode> mode;
  Lazy<bool> at_minimizer;
  Lazy<Linearisation> linearisation;
  LazyMap<std::pair<int, int>, StepLimits> limits;
  LazyMap<std::tuple<int, int, double>, MethodLimits> momentum_limits;
  LazyMap<double, Vector> visible_starts;
  LazyMap<Index, Matrix> sharpest_directions;
  Lazy<NoiseModel> noise;

  const Linearisation& linearised(const Setup& setup) {
    return linearisation.get(
        [&] { return Linearisation(setup.analysis_objective(), centre, setup.mode().sharpness); });
  }
};

struct Setup::Warnings : Lazy<std::vector<Warning>> {};

Setup::Setup(Experiment experiment) : Setup(std::move(experiment), nullptr) {}

Setup::Setup(Experiment experiment, const Setup* earlier) {
  if (auto mistakes = validate(experiment); !mistakes.empty())
    throw InputError(std::move(mistakes));
  const Precision precision = experiment.training.precision;
  const bool same_model = earlier != nullptr && earlier->experiment().same_model(experiment);
  if (same_model && earlier->training().precision == precision) {
    model_ = earlier->model_;
  } else {
    model_ = std::make_shared<Model>();
    model_->precise =
        same_model ? earlier->model_->precise : make_objective(experiment, Precision::f64);
    model_->training =
        precision == Precision::f64 ? model_->precise : make_objective(experiment, precision);
  }
  const auto check_memory = [&](const char* key, Method method) {
    const std::string fault = memory_fault(method, *model_->precise, experiment.training.members);
    if (!fault.empty()) throw InputError(std::vector{experiment.origin.diagnose(key, fault)});
  };
  for (const Method method : experiment.training.methods) check_memory("training.methods", method);
  if (experiment.training.polish > 0)
    check_memory("training.polish_method", experiment.training.polish_method);
  Vector centre = centre_of(experiment, 0);
  if (earlier != nullptr && model_ == earlier->model_ && centre == earlier->centre()) {
    geometry_ = earlier->geometry_;
  } else {
    geometry_ = std::make_shared<Geometry>();
    geometry_->centre = std::move(centre);
  }
  warnings_ = std::make_shared<Warnings>();
  experiment_ = std::make_shared<const Experiment>(std::move(experiment));
}

Setup Setup::changed_to(Experiment experiment) const { return {std::move(experiment), this}; }

Setup Setup::with_training(Training training) const {
  Experiment changed = experiment();
  changed.training = std::move(training);
  return changed_to(std::move(changed));
}

const std::shared_ptr<const Objective>& Setup::shared_objective() const { return model_->training; }
const Objective& Setup::precise_objective() const { return *model_->precise; }

const Objective& Setup::analysis_objective() const {
  return objective().full_cost() > 5e8 && centre().size() > 1000 ? objective()
                                                                 : precise_objective();
}

std::vector<std::string> Setup::notices() const {
  std::vector<std::string> all;
  for (const DataTable* table : tables_of(experiment()))
    all.insert(all.end(), table->notes.begin(), table->notes.end());
  if (const Fields* pinn = fields_of(precise_objective()))
    std::ranges::copy(pinn->parts().problem.notices, std::back_inserter(all));
  return all;
}

const std::vector<Warning>& Setup::warnings() const {
  return warnings_->get([&] {
    std::vector<Warning> all = precise_objective().posing_warnings();
    for (const std::optional<Warning>& warning :
         {not_finite_at_start(*this), strong_regularizer(*this)}) {
      if (warning) all.push_back(*warning);
    }
    return all;
  });
}

const Vector& Setup::centre() const { return geometry_->centre; }

const Mode& Setup::mode() const {
  return geometry_->mode.get([&] { return sharpest_mode(analysis_objective(), centre()); });
}

bool Setup::at_minimizer() const {
  return geometry_->at_minimizer.get([&] {
    // The first test spares a start that is none its sharpness.
    return is_stationary(analysis_objective(), centre(), loss_scale()) &&
           is_near_minimizer(analysis_objective(), centre(), mode().sharpness);
  });
}

StepLimits Setup::limits(const StepRule& rule) const {
  return geometry_->limits.get({rule.batch, rule.boundary_batch},
                               [&] { return geometry_->linearised(*this).limits(rule); });
}

MethodLimits Setup::limits(Method method, const StepRule& rule) const {
  const Stability stability = kind_of(method).stability;
  if (stability == Stability::heavy_ball) {
    return geometry_->momentum_limits.get({rule.batch, rule.boundary_batch, rule.momentum}, [&] {
      return geometry_->linearised(*this).momentum_limits(rule);
    });
  }
  if (stability == Stability::sgd || stability == Stability::sde)
    return limits_of(method, limits(rule), rule);
  const double sharpness = mode().sharpness;
  return limits_of(method,
                   {.gd = sharpness > 0 ? 2 / sharpness : std::numeric_limits<double>::quiet_NaN()},
                   rule);
}

bool Setup::limits_bind() const {
  return !balances() && at_minimizer() &&
         std::ranges::count(warnings(), "regularizer", &Warning::code) == 0;
}

const NoiseModel& Setup::noise() const {
  return geometry_->noise.get(
      [&] { return noise_model(analysis_objective(), centre(), mode().sharpness); });
}

double Setup::zero_loss() const {
  return model_->zero_loss.get([&] { return objective().loss(Vector::Zero(centre().size())); });
}

double Setup::loss_scale() const {
  return model_->loss_scale.get([&] { return analysis_objective().loss_scale(); });
}

double Setup::rounding_loss() const {
  const double epsilon = objective().single_precision() ? std::numeric_limits<float>::epsilon()
                                                        : std::numeric_limits<double>::epsilon();
  // An offset in u is no work to learn, but it does cost digits.
  const double size =
      std::isfinite(zero_loss()) ? std::max(zero_loss(), loss_scale()) : loss_scale();
  return std::pow(1000 * epsilon, 2) * size;
}

Vector Setup::start(int member) const {
  const FlushDenormals flush;
  const bool own_centre = member > 0 && training().start.random();
  Vector start = own_centre ? centre_of(experiment(), member) : centre();
  const double size = training().nudge;
  if (const std::vector<double>& offset = training().offset; !offset.empty()) {
    const Index count = std::max<Index>(std::ssize(offset), 2);
    const auto find = [&] { return top_spectrum(precise_objective(), start, count).vectors; };
    const Matrix directions = own_centre ? find() : geometry_->sharpest_directions.get(count, find);
    for (Index index = 0; index < std::min(std::ssize(offset), directions.cols()); ++index)
      start += offset[static_cast<std::size_t>(index)] * directions.col(index);
  } else if (size > 0 && training().nudged == Nudged::sharpest) {
    const Objective& model = analysis_objective();
    start = own_centre ? displaced(model, start, sharpest_mode(model, start).direction, size)
                       : geometry_->visible_starts.get(size, [&] {
                           return displaced(model, centre(), mode().direction, size);
                         });
  } else if (size > 0) {
    Vector nudge(start.size());
    random(member).fill_normal({Purpose::nudge},
                               {nudge.data(), static_cast<std::size_t>(nudge.size())});
    if (training().nudged == Nudged::idle) nudge.array() *= idle_mask(experiment(), start).array();
    start += size * nudge;
  }
  objective().round(start);
  return start;
}

double Setup::step_size() const {
  if (!training().step_ratio) return training().step_size;
  const double size = *training().step_ratio * (2 / mode().sharpness);
  if (size > 0 && std::isfinite(size)) return size;
  if (const auto fault = precise_objective().domain_fault(centre()))
    throw InputError(fault->message);
  throw InputError(std::vector{experiment().origin.diagnose(
      "training.step_ratio",
      fmt::format("needs a limit to be a multiple of, but the sharpness at the start is {}; "
                  "give step_size instead",
                  number_text(mode().sharpness)))});
}

double Setup::wanted_substeps(double step_size) const {
  const double wanted = std::ceil(step_size * mode().sharpness / 0.2);
  return wanted >= 1 ? wanted : 1;
}

StepSettings Setup::settings(std::size_t changes) const {
  StepSettings settings{step_size(), training().rule};
  for (const Change& change : std::span(training().changes).first(changes)) {
    settings.step_size = change.step_size.value_or(settings.step_size);
    settings.rule.batch = change.batch.value_or(settings.rule.batch);
  }
  if (settings.rule.schedule == StepSchedule::cosine && settings.rule.schedule_steps == 0)
    settings.rule.schedule_steps = training().steps;
  if (settings.rule.substeps == 0 && std::ranges::any_of(training().methods, is_continuous)) {
    settings.rule.substeps =
        static_cast<int>(std::min<double>(wanted_substeps(settings.step_size), most_substeps));
  }
  return settings;
}

double Setup::time_at(std::int64_t step) const {
  double time = 0, size = step_size();
  std::int64_t since = 0;
  for (const Change& change : training().changes) {
    if (change.step >= step) break;
    if (!change.step_size) continue;
    time += static_cast<double>(change.step - since) * size;
    since = change.step;
    size = *change.step_size;
  }
  return time + static_cast<double>(step - since) * size;
}

}  // namespace pinnscope
