// What makes a step fast must not change it: members in lanes, idle neurons, the last columns of a
// layer, and an update on several threads. On every instruction set that this machine has.
#include <fmt/ranges.h>
#include <hwy/targets.h>

#include <numbers>
#include <set>

#include "core/dynamics/lane_stepper.h"
#include "core/experiment/experiment_file.h"
#include "core/model/solution.h"
#include "core/training/simulation.h"
#include "tests/support.h"

namespace pinnscope {
namespace {

using namespace testing;

Vector normals(Index size, int member, double scale) {
  Vector values(size);
  RandomStream(5, member).fill_normal({}, span_of(values));
  return scale * values;
}

void add_targets() {
  QTest::addColumn<qint64>("target");
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets())
    QTest::addRow("%s", hwy::TargetName(target)) << qint64{target};
}

void use_target() {
  QFETCH(qint64, target);
  hwy::SetSupportedTargetsForTest(target | HWY_STATIC_TARGET);
}

Setup ensemble(const char* name, const Overrides& more) {
  Overrides overrides{"training.methods=['sgd']", "training.members=17", "training.steps=90",
                      "training.step_size=0.004", "training.nudged=all", "training.nudge=0.05"};
  overrides.insert(overrides.end(), more.begin(), more.end());
  return Setup(load_experiment(name, overrides));
}

bool same_as_alone(const Setup& setup, const Track& track, std::int64_t step) {
  Track alone = start_track(setup, track.method, track.member);
  advance_track(setup, alone, step);
  return track.state.parameters == alone.state.parameters && track.state.step == alone.state.step &&
         track.state.memory == alone.state.memory && track.losses == alone.losses &&
         track.stretch.blocks == alone.stretch.blocks && track.diverged == alone.diverged &&
         track.changes_applied == alone.changes_applied;
}

// From the Jacobian, which the general kernels compute, and the residuals.
Vector gradient_by_jacobian(const Objective& model, const Vector& at) {
  Vector sum = Vector::Zero(at.size());
  for (std::size_t i = 0; const Term& term : model.terms()) {
    sum += 2 * term.weight / static_cast<double>(term.points) *
           (model.jacobian(at, i, {}) * model.residuals(at, i));
    ++i;
  }
  return sum;
}

}  // namespace

class LanesTest : public QObject {
  Q_OBJECT
 private slots:
  void cleanup() {
    hwy::SetSupportedTargetsForTest(0);
    set_thread_count(0);
  }

  void members_in_lanes_have_the_bits_that_they_have_alone_data() { add_targets(); }
  void members_in_lanes_have_the_bits_that_they_have_alone() {
    use_target();
    set_thread_count(1);
    if (simd::row_kernels<double>().lanes == 1) QSKIP("this instruction set has no lanes");
    const std::vector<std::pair<const char*, Overrides>> cases{
        {"poisson-1d", {}},
        {"poisson-1d", {"training.batch=1"}},
        {"poisson-1d", {"training.batch=37", "training.boundary_batch=3"}},
        {"poisson-1d", {"training.batch=128", "training.precision=f32"}},
        {"poisson-1d",
         {"training.batch=21", "training.precision=f32", "training.methods=['adam']"}},
        {"poisson-1d", {"training.methods=['momentum', 'gd', 'adam']", "training.warmup=30"}},
        {"poisson-1d", {"problem.equation=u_xx + u*u_x - sin(u) = f"}},
        {"poisson-1d",
         {"training.changes=[{ step = 20, batch = 5 }, { step = 21, kick = 0.01 },"
          "{ step = 50, step_size = 0.002, batch = 300 }, { step = 70, batch = 8 }]"}},
        {"helmholtz-2d", {}}};
    for (const auto& [name, overrides] : cases) {
      const Setup setup = ensemble(name, overrides);
      const std::string label = fmt::format("{} {}", name, fmt::join(overrides, " "));
      QVERIFY2(LaneStepper::make(setup.training().methods[0], setup.objective(), setup.settings()),
               label.c_str());
      Simulation simulation(setup);
      simulation.advance_to(90);
      for (const Track& track : simulation.tracks())
        QVERIFY2(same_as_alone(setup, track, 90), label.c_str());
    }
  }

  void members_in_lanes_diverge_each_at_its_own_step() {
    set_thread_count(1);
    const Setup setup = ensemble("poisson-1d", {"training.step_size=20", "training.nudge=1"});
    Simulation simulation(setup);
    simulation.advance_to(90);
    std::set<std::int64_t> steps;
    for (const Track& track : simulation.tracks()) {
      QVERIFY(track.diverged && same_as_alone(setup, track, 90));
      steps.insert(track.state.step);
    }
    QVERIFY(steps.size() > 1 && *steps.begin() > 1);
  }

  void a_nan_shows_in_its_own_lane_only() {
    const Setup setup = ensemble("poisson-1d", {});
    const std::vector<Selection> batch{{}, {}};
    const auto model =
        make_pinn(load_experiment("poisson-1d", Overrides{"points.grid=[40]"}), Precision::f64);
    const auto lanes = model->in_lanes(batch);
    if (!lanes) QSKIP("this instruction set has no lanes");
    Matrix all = setup.start(0).transpose().replicate(static_cast<Index>(lanes->members()), 1);
    all(1, 3) = NAN;
    std::vector<double> losses(lanes->members());
    Vector gradient;
    lanes->gradient(all.reshaped(), batch, gradient, losses);
    QVERIFY(std::isnan(losses[1]));
    VERIFY_NEAR(losses[0] / model->loss(setup.start(0)), 1, 1e-13);
  }

  void members_that_are_stopped_in_their_lanes_are_whole() {
    set_thread_count(1);
    const Setup setup =
        ensemble("poisson-1d", {"training.steps=1000000000", "training.methods=['adam']"});
    Simulation simulation(setup);
    while (simulation.tracks()[0].state.step < 50) {
      const CancelScope scope({}, std::chrono::steady_clock::now() + std::chrono::milliseconds(20));
      QVERIFY_THROWS_EXCEPTION(Cancelled, simulation.advance_to(setup.training().steps));
    }
    for (const Track& track : simulation.tracks())
      QVERIFY(same_as_alone(setup, track, track.state.step));
  }

  void batches_drawn_in_lanes_are_those_of_the_library_data() { add_targets(); }
  void batches_drawn_in_lanes_are_those_of_the_library() {
    use_target();
    std::vector<RandomStream> members;
    members.reserve(16);
    for (int member = 0; member < 16; ++member)
      members.emplace_back(-77'000'000'001, 1000 * member + 3);
    const Draw draw{Purpose::batch, 123'456'789'012, 0, 5};
    for (const std::uint32_t count : {1U, 1000U, 4'000'000'000U}) {
      std::vector<std::uint32_t> together(members.size() * 29), alone(29);
      RandomStream::fill_indices(members, draw, count, together);
      for (std::size_t member = 0; member < members.size(); ++member) {
        members[member].fill_indices(draw, count, alone);
        for (std::size_t i = 0; i < alone.size(); ++i)
          QCOMPARE(together[i * members.size() + member], alone[i]);
      }
    }
  }

  // fill_indices gives the library's words, less their last bit.
  void normals_are_box_muller_of_the_librarys_words_data() { add_targets(); }
  void normals_are_box_muller_of_the_librarys_words() {
    use_target();
    set_thread_count(2);
    const RandomStream random(12, 34);
    const Draw draw{Purpose::diffusion, 56, 7, 8};
    std::vector<double> drawn(9001);
    std::vector<std::uint32_t> words(9024);
    random.fill_normal(draw, drawn);
    random.fill_indices(draw, 1U << 31U, words);
    for (std::size_t i = 0; i < drawn.size(); ++i) {
      const std::size_t own = i / 32 * 32 + i % 16;
      const double radius = std::sqrt(-2 * std::log((words[own] + 0.5) * 0x1p-31));
      const double angle = words[own + 16] * 0x1p-30 * std::numbers::pi;
      VERIFY_NEAR(drawn[i], radius * (i % 32 < 16 ? std::cos(angle) : std::sin(angle)), 1e-5);
    }
  }

  void an_idle_neuron_is_right_to_rounding_and_keeps_nan_data() { add_targets(); }
  void an_idle_neuron_is_right_to_rounding_and_keeps_nan() {
    use_target();
    const Experiment experiment =
        parse_experiment({}, Overrides{"problem.domain={ x = [-1, 1] }", "problem.equation=u",
                                       "problem.exact=x", "network.hidden=[1]"});
    const Matrix points = Vector::LinSpaced(2000, -1, 1);
    for (const auto& [precision, tolerance] :
         {std::pair{Precision::f64, 8e-16}, {Precision::f32, 4e-7}}) {
      const auto model = make_pinn(experiment, precision);
      // The last two lie just either side of where a neuron stops being idle.
      for (const double w : {0x1p-40, 0x1p-7, 0x1.fffp-4, 0x1.001p-3}) {
        const Vector values = Solution(*model, Eigen::Vector4d(w, 0, 1, 0)).values("u", points);
        for (Index i = 0; i < points.rows(); ++i)
          VERIFY_NEAR(values[i] / std::tanh(w * points(i, 0)), 1, tolerance);
      }
      QVERIFY(
          std::isnan(Solution(*model, Eigen::Vector4d(0.01, NAN, 1, 0)).values("u", points)[0]));
      QVERIFY(
          std::isnan(Solution(*model, Eigen::Vector4d(0.01, 0, NAN, 0)).values("u", points)[0]));
    }
  }

  void idle_neurons_have_the_gradient_of_the_general_kernels_data() { add_targets(); }
  void idle_neurons_have_the_gradient_of_the_general_kernels() {
    use_target();
    for (const auto& [name, width] :
         {std::pair{"poisson-1d", "10"}, {"helmholtz-2d", "10"}, {"helmholtz-2d", "71"}}) {
      const auto model =
          make_pinn(load_experiment(name, Overrides{fmt::format("network.hidden=[{}]", width)}),
                    Precision::f64);
      const Vector at = normals(model->parameter_count(), 0, 0.04);
      Vector gradient;
      model->gradient(at, {}, gradient);
      VERIFY_NEAR((gradient - gradient_by_jacobian(*model, at)).norm() / gradient.norm(), 0, 1e-13);
    }
  }

  void layers_that_end_within_a_vector_match_differences_data() { add_targets(); }
  void layers_that_end_within_a_vector_match_differences() {
    use_target();
    for (const char* hidden : {"[33, 50]", "[51, 36]", "[100, 49]", "[18, 200]"}) {
      const Experiment experiment = load_experiment(
          "heat", Overrides{std::string("network.hidden=") + hidden, "points.grid=[9, 7]"});
      const auto model = make_pinn(experiment, Precision::f64);
      const Vector at = normals(model->parameter_count(), 1, 0.15),
                   along = normals(at.size(), 2, 0.1);
      constexpr double step = 1e-5;
      Vector gradient, ahead, behind, single;
      model->gradient(at, {}, gradient);
      const double rise = model->gradient(at + step * along, {}, ahead) -
                          model->gradient(at - step * along, {}, behind);
      VERIFY_NEAR(rise / (2 * step) / gradient.dot(along), 1, 1e-7);
      const Vector product = model->curvature_product(at, along, Curvature::hessian, {});
      VERIFY_NEAR((product - (ahead - behind) / (2 * step)).norm() / product.norm(), 0, 1e-7);
      VERIFY_NEAR((gradient - gradient_by_jacobian(*model, at)).norm() / gradient.norm(), 0, 1e-13);
      make_pinn(experiment, Precision::f32)->gradient(at, {}, single);
      VERIFY_NEAR((single - gradient).norm() / gradient.norm(), 0, 1e-5);
    }
  }

  void a_large_update_has_the_same_bits_on_any_number_of_threads() {
    const Setup setup(load_experiment("deep-helmholtz",
                                      Overrides{"training.batch=8", "training.step_size=0.001"}));
    for (const Method method : {Method::sgd, Method::momentum, Method::adam}) {
      std::vector<Vector> ends;
      for (const int threads : {1, 2, 5}) {
        set_thread_count(threads);
        Track track = start_track(setup, method, 0);
        advance_track(setup, track, 3);
        ends.push_back(track.state.parameters);
      }
      QVERIFY(ends[0] != setup.start(0) && ends[0] == ends[1] && ends[0] == ends[2]);
    }
  }
};

}  // namespace pinnscope

QTEST_APPLESS_MAIN(pinnscope::LanesTest)
#include "lanes_test.moc"
