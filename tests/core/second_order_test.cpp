// Gauss–Newton, SSBroyden and `solve`, against Eigen's dense algebra and closed forms.
#include <QJsonDocument>
#include <QJsonObject>

#include "core/experiment/experiment_file.h"
#include "core/numerics/symmetric.h"
#include "core/run/checkpoint.h"
#include "core/solve/solve.h"
#include "core/support/parallel.h"
#include "tests/support.h"

namespace pinnscope {
namespace {

using namespace testing;

Matrix normals(Index rows, Index columns, int member = 0) {
  Matrix values(rows, columns);
  RandomStream(3, member).fill_normal({}, {values.data(), static_cast<std::size_t>(values.size())});
  return values;
}

Experiment slope(const Overrides& overrides = {}) {
  return parse_experiment({"a.toml", R"([problem]
      domain = { x = [0, 1] }
      equation = "u_x = 2*x"
      exact = "x^2"
      boundary = { where = "x_min", condition = "u = 0" })"},
                          overrides);
}

}  // namespace

class SecondOrderTest : public QObject {
  Q_OBJECT
 private slots:
  void cleanup() { set_thread_count(0); }

  void products_and_factors_match_plain_ones_on_any_number_of_threads() {
    for (const Index size : {1, 23, 24, 49, 301}) {
      const Matrix tall = normals(300, size), wide = normals(size, 40, 1);
      const Vector side = normals(size, 1, 2);
      const Matrix expected =
          tall.transpose().lazyProduct(tall) + 4 * wide.lazyProduct(wide.transpose());
      const auto solved = [&](int threads) {
        set_thread_count(threads);
        Symmetric gram, factor;
        gram.clear(size);
        gram.add_transposed_gram(tall);
        gram.add_gram(wide, 2);
        const bool definite = !factor.factor(gram, -1e5) && factor.factor(gram, 0.5);
        return definite ? factor.solve(side) : Vector(Vector::Zero(size));
      };
      const Vector solution = solved(1);
      VERIFY_NEAR((expected * solution + 0.5 * solution - side).norm() / side.norm(), 0, 1e-11);
      QCOMPARE(solved(3), solution);
    }
  }

  // The update as its authors write it, with full matrices.
  void ssbroyden_takes_the_steps_of_its_formula() {
    const Setup setup(slope({"points.grid=[30]"}));
    const Objective& model = setup.objective();
    const auto stepper = make_stepper(Method::ssbroyden, model, {});
    State state{setup.centre()};
    const Index size = state.parameters.size();
    Vector g, next;
    model.gradient(state.parameters, {}, g);
    Matrix inverse = Matrix::Identity(size, size) / std::max(1.0, g.norm());
    for (int step = 0; step < 12; ++step, g = next) {
      const Vector before = state.parameters, direction = -inverse * g;
      stepper->advance(state, {0, 0});
      model.gradient(state.parameters, {}, next);
      const Vector s = state.parameters - before, y = next - g, by = inverse * y;
      VERIFY_NEAR((s.normalized() - direction.normalized()).norm(), 0, 1e-6);
      const double sy = s.dot(y), yby = y.dot(by), b = -s.norm() / direction.norm() * s.dot(g) / sy,
                   h = yby / sy, a = b * h - 1;
      const double rho = std::min(1.0, h * (1 - std::sqrt(std::abs(a) / (1 + a))));
      const double c = std::max((rho - 1) / a, std::min(1 / rho, (1 - b) / b)), sigma = 1 + c * a;
      const double q = std::pow(std::abs(sigma), 1.0 / static_cast<double>(1 - size)),
                   k = std::min(1.0, 1 / b);
      const double tau = c <= 0 ? std::min(k * q, sigma) : k * std::min(q, 1 / c);
      const Vector v = s / sy - by / yby;
      inverse =
          (inverse - by * by.transpose() / yby + (1 - c) / sigma * yby * v * v.transpose()) / tau +
          s * s.transpose() / sy;
    }
  }

  // With fewer residuals than parameters it works in their space, and with more in θ's.
  void both_reach_many_digits_and_resume_exactly_data() {
    QTest::addColumn<QString>("method");
    QTest::addColumn<int>("nodes");
    QTest::addColumn<int>("steps");
    QTest::newRow("Gauss–Newton, wide") << "gauss-newton" << 20 << 100;
    QTest::newRow("Gauss–Newton, tall") << "gauss-newton" << 100 << 100;
    QTest::newRow("SSBroyden") << "ssbroyden" << 100 << 1000;
  }
  void both_reach_many_digits_and_resume_exactly() {
    QFETCH(QString, method);
    QFETCH(int, nodes);
    QFETCH(int, steps);
    const Setup setup(slope(
        {"training.methods=" + method.toStdString(), fmt::format("points.grid=[{}]", nodes)}));
    Simulation whole(setup), part(setup);
    whole.advance_to(steps);
    part.advance_to(7);
    const Checkpoint saved =
        decode_checkpoint(encode_checkpoint({setup.experiment(), part.tracks()}), "saved");
    Simulation resumed(Setup(saved.experiment), saved.tracks);
    resumed.advance_to(steps);
    QVERIFY(resumed.tracks()[0].state.parameters == whole.tracks()[0].state.parameters);
    VERIFY_NEAR(measure(setup, whole.tracks()[0]).relative_error, 0, 1e-6);
  }

  void gauss_newton_finds_the_minimizer_of_a_regularized_loss() {
    for (const char* grid : {"points.grid=[10]", "points.grid=[100]"}) {
      const Setup setup(
          slope({grid, "training.regularization=1e-3", "training.regularization_power=1",
                 "training.steps=0", "training.polish=2000", "training.polish_method=gauss-newton",
                 "training.methods=gd"}));
      Simulation simulation(setup);
      simulation.advance_to(0);
      const Vector& end = simulation.tracks()[0].state.parameters;
      Vector gradient;
      setup.objective().gradient(end, {}, gradient);
      VERIFY_NEAR((gradient + 2e-3 * end).norm() / gradient.norm(), 0, 1e-2);
    }
  }

  void a_size_that_cannot_fit_is_refused_with_the_way_out() {
    VERIFY_CONTAINS(refusal([] {
                      Setup{slope({"network.hidden=[1000, 1000]", "training.methods=ssbroyden",
                                   "points.test=1"})};
                    }),
                    "or lbfgs");
    VERIFY_CONTAINS(refusal([] { slope({"training.polish_method=adam"}); }), "needs a step size");
  }

  // The time is only a cap here: it stops by itself long before.
  void solve_needs_no_tuning_and_is_not_steered_by_the_truth() {
    const Overrides small{"network.hidden=[6]", "problem.domain.x=[0, 1000]"};
    const SolveReport solution = solve(slope(small), 600);
    QVERIFY(solution.end == SolveReport::End::no_gain);
    VERIFY_NEAR(solution.relative_error, 0, 1e-7);
    QCOMPARE(solve(with_overrides(slope(small), Overrides{"problem.exact=5*x"}), 600).parameters,
             solution.parameters);

    const Setup written(parse_experiment({"", to_toml(solution.experiment)}));
    QCOMPARE(written.objective().loss(written.centre()), solution.loss);
    QCOMPARE(written.objective().relative_error(written.centre()), solution.relative_error);
    const QJsonObject json =
        QJsonDocument::fromJson(QByteArray::fromStdString(to_json(solution))).object();
    QCOMPARE(json["held_out_loss"].toDouble(), solution.held_out_loss);
    QCOMPARE(json["chosen"].toObject()["scale"].toString(), "automatic");
  }

  void a_stopped_solve_keeps_the_best_so_far() {
    std::stop_source stop;
    const CancelScope scope(stop.get_token());
    int calls = 0;
    const SolveReport solution = solve(slope(), 600, [&](double) {
      if (++calls == 12) stop.request_stop();
    });
    QVERIFY(solution.end == SolveReport::End::interrupted);
    QCOMPARE(solution.experiment.network.hidden.size(), 2U);  // the file names no network
    QVERIFY(solution.relative_error < 0.05);
  }
};

}  // namespace pinnscope

QTEST_APPLESS_MAIN(pinnscope::SecondOrderTest)
#include "second_order_test.moc"
