// SOAP and balanced weights, against their definitions.
#include <QTemporaryDir>

#include "core/advice/symptoms.h"
#include "core/experiment/experiment_file.h"
#include "core/experiment/layout.h"
#include "core/run/quantities.h"
#include "core/run/runner.h"
#include "core/training/trainer.h"
#include "tests/support.h"

namespace pinnscope {
namespace {

using namespace testing;

Setup heat(Overrides overrides) {
  overrides.insert(overrides.begin(),
                   {"network.hidden=[4, 3]", "points.grid=[7, 6]", "training.polish=0",
                    "training.decay=1", "training.step_size=0.01"});
  return Setup(load_experiment("heat", overrides));
}

Vector gradient_of(const Objective& objective, const Vector& parameters,
                   std::optional<std::size_t> term = {}) {
  std::vector<Selection> batch(objective.terms().size(), {.skipped = term.has_value()});
  if (term) batch[*term].skipped = false;
  Vector gradient;
  objective.gradient(parameters, batch, gradient);
  return gradient;
}

}  // namespace

class SoapTest : public QObject {
  Q_OBJECT

 private slots:
  // After 20 steps the statistics have full rank, so that their eigenvectors are unique.
  void a_step_is_adams_in_the_eigenvectors_of_the_gradients() {
    const Setup setup = heat({"training.methods=soap", "training.batch=all"});
    const Layer layer = layers_of(setup.experiment())[1];
    const auto matrix_in = [&](const Vector& vector) -> Matrix {
      return vector.segment(layer.first, layer.units * layer.inputs)
          .reshaped(layer.inputs, layer.units)
          .transpose();
    };
    Track track = start_track(setup, Method::soap, 0);
    Matrix left = Matrix::Zero(3, 3), right = Matrix::Zero(4, 4), mean = Matrix::Zero(3, 4),
           gradient;
    Vector before;
    Matrix squares;
    for (int step = 0; step <= 20; ++step) {
      before = track.state.parameters;
      if (step == 20) squares = matrix_in(track.state.memory[1]);
      gradient = matrix_in(gradient_of(setup.objective(), before));
      left = 0.95 * left + 0.05 * gradient * gradient.transpose();
      right = 0.95 * right + 0.05 * gradient.transpose() * gradient;
      mean = 0.95 * mean + 0.05 * gradient;
      advance_track(setup, track, step + 1);
    }
    const Matrix to_left = symmetric_eigenpairs(left).vectors,
                 to_right = symmetric_eigenpairs(right).vectors;
    squares = 0.95 * squares + 0.05 * (to_left.transpose() * gradient * to_right).cwiseAbs2();
    const double unbiasing = 1 - std::pow(0.95, 21);
    const Matrix divisor = (squares / unbiasing).array().sqrt() + 1e-8;
    const auto divided = [&](const Matrix& matrix) -> Matrix {
      return to_left * (to_left.transpose() * matrix * to_right).cwiseQuotient(divisor) *
             to_right.transpose();
    };
    const Matrix expected = -0.01 * divided(mean / unbiasing);
    VERIFY_NEAR((matrix_in(track.state.parameters - before) - expected).norm(), 0,
                1e-8 * expected.norm());

    const Preconditioner root = preconditioner_of(Method::soap, track.state, setup.training().rule);
    VERIFY_NEAR((matrix_in(root(root(before))) - divided(matrix_in(before))).norm(), 0,
                1e-8 * divided(matrix_in(before)).norm());
    VERIFY_NEAR(stability_threshold(Method::soap, setup.training().rule), 78, 1e-12);
    VERIFY_NEAR(stability_threshold(Method::adam, setup.training().rule), 38, 1e-12);
  }

  void weights_follow_the_gradients_and_leave_the_reported_loss_alone() {
    const Setup setup = heat({"training.methods=gd", "training.balance=gradients",
                              "training.balance_every=5", "training.step_size=1e-3"});
    const Objective& objective = setup.objective();
    Track track = start_track(setup, Method::gd, 0);
    advance_track(setup, track, 5);
    const Vector at = track.state.parameters;
    std::vector<Vector> gradients;
    Eigen::ArrayXd norms(std::ssize(objective.terms()));
    for (Index i = 0; i < norms.size(); ++i)
      norms[i] = gradients.emplace_back(gradient_of(objective, at, i)).norm();
    const Vector weights = 0.9 + 0.1 * norms.mean() / (norms + 1e-5 * norms.mean());
    VERIFY_NEAR((track.own.weights - weights).norm(), 0, 1e-12);

    const Measures measures(setup, Overrides{"sharpness", "terms"});
    const std::vector<double> measured = measures.of(track);
    VERIFY_NEAR(measured[0] / sharpest_mode(*objective.reweighted(weights), at).sharpness, 1, 2e-3);
    QVERIFY(measures.columns()[2].starts_with("weight["));
    QCOMPARE(measured[2], weights[0]);

    advance_track(setup, track, 6);
    Vector expected = at;
    for (Index i = 0; const Vector& gradient : gradients)
      expected -= 1e-3 * weights[i++] * gradient;
    VERIFY_NEAR((track.state.parameters - expected).norm(), 0, 1e-13);
    VERIFY_NEAR(track.losses.recent[5] / objective.loss(at), 1, 1e-12);
  }

  void both_resume_exactly() {
    const auto run_to = [](int steps, const std::filesystem::path& checkpoint) {
      const Setup setup =
          heat({R"(training.methods=["sgd", "soap"])", "training.balance=gradients",
                "training.balance_every=7", "points.resample=10", "training.step_size=1e-3",
                "training.steps=" + std::to_string(steps)});
      return run_experiment(setup, {.checkpoint = checkpoint}).simulation.tracks();
    };
    const std::vector<Track> whole = run_to(40, {});
    for (const int stop : {14, 23}) {
      const QTemporaryDir folder;
      const std::filesystem::path file = folder.filePath("a.checkpoint").toStdString();
      static_cast<void>(run_to(stop, file));
      const std::vector<Track> resumed = run_to(40, file);
      for (std::size_t i = 0; i < whole.size(); ++i) {
        QVERIFY(resumed[i].state.parameters == whole[i].state.parameters);
        QVERIFY(resumed[i].own.weights == whole[i].own.weights);
      }
    }
  }

  void a_diagnosis_tries_what_the_run_lacks() {
    const auto tried = [](const Overrides& overrides) {
      std::string all;
      for (const Remedy& remedy : general_remedies(heat(overrides))) all += remedy.set[0];
      return all;
    };
    QCOMPARE(tried({"training.methods=adam"}),
             R"(training.methods=["soap"]training.balance=gradients)");
    QCOMPARE(tried({"training.methods=soap", "training.balance=gradients"}), "");
    QCOMPARE(tried({"training.methods=lbfgs"}), "");
  }
};

}  // namespace pinnscope

QTEST_APPLESS_MAIN(pinnscope::SoapTest)
#include "soap_test.moc"
