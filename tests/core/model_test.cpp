// The models' values against closed forms, and their derivatives against finite differences, on
// every instruction set that this machine has.
#include <hwy/targets.h>

#include "core/analysis/covariance.h"
#include "core/experiment/experiment_file.h"
#include "core/model/points.h"
#include "core/model/solution.h"
#include "core/support/parallel.h"
#include "core/training/setup.h"
#include "tests/support.h"

namespace pinnscope {
namespace {

using namespace testing;

Vector normals(Index size, int member, double scale = 0.6) {
  Vector values(size);
  RandomStream(7, member).fill_normal({}, {values.data(), static_cast<std::size_t>(size)});
  return scale * values;
}

Experiment problem(const std::string& domain, const std::string& equation,
                   const Overrides& more = {}) {
  Overrides overrides{"problem.domain=" + domain, "problem.equation=" + equation,
                      "problem.exact=sin(x)",     "points.interior=141",
                      "points.boundary=22",       "network.hidden=[5]"};
  overrides.insert(overrides.end(), more.begin(), more.end());
  return parse_experiment({}, overrides);
}

const std::string line = "{ x = [-1, 1] }", plane = "{ x = [-1, 1], t = [0, 1] }";
const std::string box = "{ x = [-1, 1], y = [0, 1], t = [0, 1] }";

// Two unknowns with all that a term can have: weights, a coefficient, periodic pairs and data.
Experiment coupled(const Overrides& more = {}) {
  Overrides overrides{"problem.unknowns=['u', 'v']",
                      "problem.exact={}",
                      "problem.infer={ a = 0.7, b = 2 }",
                      "problem.equation_weight=[1, 3]",
                      R"(problem.boundary=[{ where = ['x_min', 'x_max'], condition = 'periodic' },
                         { where = 't_min', condition = ['u = b*x', 'v_t = u*v'] }])",
                      R"(problem.data=[{ file = { columns = ['x', 't', 'u', 'v'], values = [0, 0.5,
                         1, nan, 0.3, 0.2, 2, -1] } }])",
                      "network.hidden=[6, 5]"};
  overrides.insert(overrides.end(), more.begin(), more.end());
  return problem(plane, "['u_t + a*u*v_x = u_xx', 'v_t = sin(b)*v_xx + u^2']", overrides);
}

std::vector<std::pair<const char*, Experiment>> problems() {
  const std::string fourth = "u_xxxx + 2*u_xxtt + u_tttt + u*u_xxt + u_xt^2 = f";
  const auto high = [&](const char* activation) {
    return problem(plane, fourth,
                   {"network.hidden=[5, 3]", std::string("network.activation=") + activation});
  };
  const std::string blocks =
      "problem.boundary=[{ where = ['x_min', 'x_max'], condition = 'periodic', weight = 3 },"
      "{ where = ['t_min', 't_max'], condition = 'u_n + u^2 = x' }]";
  const std::string mixed = "u_xt*u + (1 + t)*u_tt + sin(u_x) + u_xx^2 = x";
  return {
      {"shallow 1D", problem(line, "u_xx = f")},
      {"shallow 2D", problem(plane, "u_xx - 2*u_tt + u_xt - u^3 = f")},
      {"shallow 3D",
       problem(box, "u_t*u = (1 + x^2)*laplace(u) + f", {"problem.equation_weight=2"})},
      {"shallow periodic",
       problem(plane, "u_t + u_xx",
               {"problem.boundary=[{ where = ['x_min', 'x_max'], condition = 'periodic' }]"})},
      {"deep tanh", problem(plane, mixed, {"network.hidden=[19, 3, 5]", blocks})},
      {"deep sigmoid", problem(box, "u_t = laplace(u) + u*u_y",
                               {"network.hidden=[4, 6]", "network.activation=sigmoid"})},
      {"deep sin",
       problem(plane, mixed,
               {"network.hidden=[3, 4]", "network.activation=sin", "network.output_bias=false"})},
      {"system", coupled()},
      {"scaled system", coupled({"problem.scale=automatic", "problem.domain.x=[-1, 3]"})},
      {"shallow with two conditions",
       problem(line, "u_xx = f",
               {"network.normalize=true", "network.transform=x*net + net^2",
                "problem.boundary=[{ where = 'boundary', condition = ['u = 1', 'u^2 = x'] }]"})},
      {"fourth order tanh", high("tanh")},
      {"fourth order sigmoid", high("sigmoid")},
      {"fourth order sin", high("sin")},
      {"fourth order silu", high("silu")},
      {"fourth order gelu", high("gelu")},
      {"features", problem(plane, "u_t + u_xxx = u^2",
                           {"network.features=['cos(x)', 'x*t', 't']",
                            "network.transform=x + t*net", "network.hidden=[4, 4]"})},
      {"fourier", problem(plane, "u_tt = u_xx + f", {"network.fourier={ count = 3, scale = 1 }"})},
      {"region and field",
       problem(box, "u_t = div(k*grad(u))",
               {"problem.shapes.hole={ centre = [0, 0.5], radius = 0.3 }",
                "problem.region=domain - hole",
                "problem.fields.k={ columns = ['x', 'k'], values = [-1, 1, 0, 3, 1, 2] }",
                "problem.boundary=[{ where = ['hole', 't_min'], condition = 'k*u_n = u' }]"})},
      {"diagonal",
       load_experiment("diagonal-linear", Overrides{"model.depth=3", "model.features=9"})}};
}

template <class Function>
Vector central_difference(const Function& function, const Vector& at, const Vector& direction) {
  constexpr double step = 1e-5;
  return (Vector(function(at + step * direction)) - Vector(function(at - step * direction))) /
         (2 * step);
}

double mismatch(const Vector& got, const Vector& wanted) {
  return (got - wanted).norm() / wanted.norm();
}

void add_instruction_sets() {
  QTest::addColumn<qint64>("target");
  QTest::addColumn<int>("index");
  const auto all = problems();
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    for (std::size_t i = 0; i < all.size(); ++i) {
      QTest::addRow("%s, %s", all[i].first, hwy::TargetName(target))
          << qint64{target} << static_cast<int>(i);
    }
  }
}

}  // namespace

class ModelTest : public QObject {
  Q_OBJECT
 private slots:
  void cleanup() {
    hwy::SetSupportedTargetsForTest(0);
    set_thread_count(0);
  }

  void derivatives_match_finite_differences_data() { add_instruction_sets(); }
  void derivatives_match_finite_differences() {
    QFETCH(qint64, target);
    QFETCH(int, index);
    Experiment experiment = problems()[static_cast<std::size_t>(index)].second;
    experiment.training.precision = Precision::f32;
    hwy::SetSupportedTargetsForTest(target | HWY_STATIC_TARGET);
    const Setup setup(experiment);
    const Objective& model = setup.precise_objective();
    const Vector at = normals(model.parameter_count(), 0), direction = normals(at.size(), 1, 0.2);
    const auto gradient_of = [&](const Vector& parameters) {
      Vector gradient;
      model.gradient(parameters, {}, gradient);
      return gradient;
    };
    constexpr double tolerance = 1e-7;  // a central difference's own error at this step

    Vector differences(at.size());
    for (Index i = 0; i < at.size(); ++i) {
      const auto loss = [&](const Vector& parameters) {
        return Vector::Constant(1, model.loss(parameters));
      };
      differences[i] = central_difference(loss, at, Vector::Unit(at.size(), i))[0];
    }
    VERIFY_NEAR(mismatch(gradient_of(at), differences), 0, tolerance);
    VERIFY_NEAR(mismatch(model.curvature_product(at, direction, Curvature::hessian, {}),
                         central_difference(gradient_of, at, direction)),
                0, tolerance);

    Vector gauss_newton = Vector::Zero(at.size());
    for (std::size_t i = 0; i < model.terms().size(); ++i) {
      const Vector slopes = central_difference(
          [&](const Vector& parameters) { return model.residuals(parameters, i); }, at, direction);
      const Matrix jacobian = model.jacobian(at, i, {});
      VERIFY_NEAR(mismatch(model.residual_slopes(at, i, direction), slopes), 0, tolerance);
      VERIFY_NEAR(mismatch(jacobian.transpose() * direction, slopes), 0, tolerance);
      VERIFY_NEAR(mismatch(model.pull_back(at, i, slopes), jacobian * slopes), 0, 1e-13);
      gauss_newton += 2 * model.terms()[i].weight / static_cast<double>(model.terms()[i].points) *
                      (jacobian * slopes);
    }
    VERIFY_NEAR(
        mismatch(model.curvature_product(at, direction, Curvature::gauss_newton, {}), gauss_newton),
        0, tolerance);

    Vector single;
    VERIFY_NEAR(setup.objective().gradient(at, {}, single) / model.loss(at), 1, 1e-5);
    VERIFY_NEAR(mismatch(single, differences), 0, 1e-5);
    VERIFY_NEAR(
        mismatch(setup.objective().curvature_product(at, direction, Curvature::gauss_newton, {}),
                 gauss_newton),
        0, 1e-5);
  }

  void a_batch_is_the_weighted_mean_of_its_points() {
    for (const auto& [name, experiment] : problems()) {
      const Setup setup(experiment);
      const Objective& model = setup.objective();
      const Vector at = normals(model.parameter_count(), 2);
      const std::vector<std::uint32_t> points{1, 0, 1};
      const std::vector<double> multipliers{0.5, -2, 3};
      const std::vector<Selection> batch(model.terms().size(), {points, multipliers});
      Vector expected = Vector::Zero(at.size()), gradient;
      double loss = 0;
      for (std::size_t i = 0; i < batch.size(); ++i) {
        const Matrix residuals =
            model.residuals(at, i).reshaped(model.residuals_per_point(i), Eigen::AutoSize);
        const Matrix drawn = residuals(Eigen::indexing::all, points);
        const double scale = model.terms()[i].weight / 3;
        loss += scale * drawn.squaredNorm();
        expected += 2 * scale * model.jacobian(at, i, points) *
                    (drawn * Eigen::Vector3d(0.5, -2, 3).asDiagonal()).reshaped();
      }
      VERIFY_NEAR(model.gradient(at, batch, gradient) / loss, 1, 1e-13);
      QVERIFY2(mismatch(gradient, expected) < 1e-12, name);
    }
  }

  // With batches of one, Σ is the scatter of the gradients of every possible batch.
  void the_covariance_is_that_of_all_batches() {
    for (const auto& [name, experiment] : problems()) {
      const Setup setup(experiment);
      const Objective& model = setup.objective();
      const Vector at = normals(model.parameter_count(), 2);
      Matrix expected = Matrix::Zero(at.size(), at.size());
      for (std::size_t i = 0; i < model.terms().size(); ++i) {
        Matrix gradients(at.size(), model.terms()[i].points);
        for (std::uint32_t point = 0; point < gradients.cols(); ++point) {
          std::vector<Selection> batch(model.terms().size(), {.skipped = true});
          batch[i] = {.points = {&point, 1}};
          Vector gradient;
          model.gradient(at, batch, gradient);
          gradients.col(point) = gradient;
        }
        gradients.colwise() -= Vector(gradients.rowwise().mean());
        expected += gradients.lazyProduct(gradients.transpose()) / gradients.cols();
      }
      const Matrix got = covariance(model, at, {.rule = {.batch = 1, .boundary_batch = 1}});
      QVERIFY2(mismatch(got.reshaped(), expected.reshaped()) < 1e-11, name);
    }
  }

  void work_in_several_shares_gives_the_derivatives_of_the_loss() {
    for (auto [name, experiment] : problems()) {
      if (experiment.kind != ModelKind::pinn) continue;
      experiment.points.interior = experiment.network.hidden.size() == 1 ? 20'000 : 4000;
      const auto model = make_pinn(experiment, Precision::f64);
      QVERIFY2(model->full_cost() > 8e6, name);
      const Vector at = normals(model->parameter_count(), 0),
                   direction = normals(at.size(), 1, 0.2);
      const auto loss_and_gradient = [&](const Vector& parameters) {
        Vector both;
        const double loss = model->gradient(parameters, {}, both);
        return Vector((Vector(both.size() + 1) << both, loss).finished());
      };
      const Vector slopes = central_difference(loss_and_gradient, at, direction);
      VERIFY_NEAR(loss_and_gradient(at).head(at.size()).dot(direction) / slopes[at.size()], 1,
                  1e-6);
      QVERIFY2(mismatch(model->curvature_product(at, direction, Curvature::hessian, {}),
                        slopes.head(at.size())) < 1e-6,
               name);
    }
  }

  // Each derivative against a difference of the one below it, and so by induction of u itself.
  void high_derivatives_match_differences_of_lower_ones() {
    for (const auto& [name, experiment] : problems()) {
      if (experiment.problem.domain.size() != 2) continue;
      const auto model = make_pinn(experiment, Precision::f64);
      const Vector at = normals(model->parameter_count(), 3);
      const Matrix points = grid_points(model->domain(), std::vector<std::int64_t>{3, 3});
      const auto value = [&](const std::string& formula, const Vector& shift) -> Vector {
        return Solution(*fields_of(*model), at)
            .values(formula, points.rowwise() + shift.transpose());
      };
      for (const std::string lower :
           {"u", "u_x", "u_xt", "u_xx", "u_xxx", "u_xtt", "u_xx - 3*u_tt", "u*u_t"}) {
        for (const Index axis : {0, 1}) {
          const Vector slope =
              central_difference([&](const Vector& shift) { return value(lower, shift); },
                                 Vector::Zero(2), Vector::Unit(2, axis));
          const std::string higher = "(" + lower + (axis == 0 ? ")_x" : ")_t");
          QVERIFY2(mismatch(value(higher, Vector::Zero(2)), slope) < 1e-6, (name + higher).c_str());
        }
      }
    }
  }

  void gated_activations_have_their_closed_forms() {
    const Matrix points = Vector::LinSpaced(41, -10, 10);
    const auto values = [&](const char* activation) {
      const auto model =
          make_pinn(problem(line, "u", {"network.hidden=[1]", activation}), Precision::f64);
      return Solution(*model, Eigen::Vector4d(1, 0, 1, 0)).values("u", points);
    };
    const auto silu = [](double z) { return z / (1 + std::exp(-z)); };
    const auto gelu = [](double z) { return z * (1 + std::erf(z / std::sqrt(2.0))) / 2; };
    VERIFY_NEAR(mismatch(values("network.activation=swish"), points.unaryExpr(silu)), 0, 1e-15);
    VERIFY_NEAR(mismatch(values("network.activation=gelu"), points.unaryExpr(gelu)), 0, 1e-15);
  }

  void tanh_is_right_to_rounding_and_keeps_nan() {
    Matrix points(4000, 1);
    for (Index i = 0; i < points.rows(); ++i)
      points(i, 0) = (i % 2 == 0 ? 1 : -1) * std::exp(-30 + 0.009 * static_cast<double>(i));
    for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
      hwy::SetSupportedTargetsForTest(target | HWY_STATIC_TARGET);
      const auto model = make_pinn(problem(line, "u", {"network.hidden=[1]"}), Precision::f64);
      const Vector values = Solution(*model, Eigen::Vector4d(1, 0, 1, 0)).values("u", points);
      for (Index i = 0; i < points.rows(); ++i)
        VERIFY_NEAR(values[i] / std::tanh(points(i, 0)), 1, 8e-16);
      QVERIFY(std::isnan(Solution(*model, Eigen::Vector4d(1, NAN, 1, 0)).values("u", points)[0]));
    }
  }

  void derivatives_of_u_match_differences_of_its_values() {
    const Overrides deep{"network.hidden=[6, 5]", "points.grid=[3, 3]"};
    const auto model =
        make_pinn(problem(plane, "u_xx + 2*u_xt + 3*u_t + x*u_tt", deep), Precision::f64);
    const Vector at = normals(model->parameter_count(), 3);
    const Matrix points = grid_points(model->domain(), std::vector<std::int64_t>{3, 3});
    constexpr double h = 1e-4;
    const auto u = [&](double dx, double dt) -> Vector {
      return Solution(*model, at)
          .values("u", points.rowwise() + Eigen::RowVector2d(dx * h, dt * h));
    };
    const Vector expected = (u(1, 0) - 2 * u(0, 0) + u(-1, 0)) / (h * h) +
                            (u(1, 1) - u(1, -1) - u(-1, 1) + u(-1, -1)) / (2 * h * h) +
                            3 * (u(0, 1) - u(0, -1)) / (2 * h) +
                            points.col(0).cwiseProduct(u(0, 1) - 2 * u(0, 0) + u(0, -1)) / (h * h);
    VERIFY_NEAR(mismatch(model->residuals(at, 0), expected), 0, 1e-6);
  }

  void conditions_have_their_closed_forms() {
    // u = 3·sin(2x + 0.5) + 1
    const auto model = make_pinn(
        problem(line, "u_xx",
                {"network.hidden=[1]", "network.activation=sin",
                 "problem.boundary=[{ where = 'x_min', condition = 'u_n = 2*u', weight = 5 },"
                 "{ where = ['x_min', 'x_max'], condition = 'periodic' }]"}),
        Precision::f64);
    const std::vector<double> losses = model->term_losses(Eigen::Vector4d(2, 0.5, 3, 1));
    VERIFY_NEAR(losses[1], 5 * std::pow(-6 * std::cos(-1.5) - 2 * (3 * std::sin(-1.5) + 1), 2),
                1e-12);
    VERIFY_NEAR(losses[2], std::pow(3 * (std::sin(-1.5) - std::sin(2.5)), 2), 1e-12);
    VERIFY_NEAR(losses[3], std::pow(6 * (std::cos(-1.5) - std::cos(2.5)), 2), 1e-12);
  }

  void default_blocks_take_each_node_once_and_leave_out_the_last_time() {
    const auto model =
        make_pinn(problem(plane, "u_tt = u_xx + f", {"points.grid=[5, 4]"}), Precision::f64);
    QCOMPARE(model->terms().size(), 3U);
    QCOMPARE(model->terms()[0].points, 20);
    QCOMPARE(model->terms()[1].points, 4 + 4 + 3);
    QCOMPARE(model->terms()[2].points, 5);
    QCOMPARE(model->parts().problem.notices.size(), 1U);
    QVERIFY(model->posing_warnings().empty());
  }

  void scattered_points_integrate_the_domain() {
    // With u = 0 the loss is the mean of (x·t)², whose integral gives 1/9. For random points the
    // tolerance is four standard errors.
    for (const auto& [layout, tolerance] :
         {std::pair("sobol", 5e-5), std::pair("random", 2.6e-3)}) {
      const auto model =
          make_pinn(problem(plane, "u = x*t",
                            {"points.interior=65536", std::string("points.layout=") + layout}),
                    Precision::f64);
      VERIFY_NEAR(model->term_losses(Vector::Zero(model->parameter_count()))[0], 1.0 / 9,
                  tolerance);
    }
  }

  void a_wrong_exact_solution_gets_a_warning_and_no_built_in_one_does() {
    VERIFY_CONTAINS(
        QString::fromStdString(Setup(problem(line, "u_xx = u")).warnings().at(0).message),
        "does not satisfy the equation");
    for (const std::string& name : resource_names("experiments"))
      QVERIFY2(Setup(load_experiment(name)).warnings().empty(), name.c_str());
  }

  void gradients_have_the_same_bits_on_any_number_of_threads() {
    for (const char* hidden : {"network.hidden=[40]", "network.hidden=[40, 40]"}) {
      const auto model = make_pinn(
          problem(plane, "u_xx + u_tt = f", {hidden, "points.interior=5000"}), Precision::f32);
      const Vector at = normals(model->parameter_count(), 4, 0.2);
      Vector alone, shared;
      set_thread_count(1);
      const double loss = model->gradient(at, {}, alone);
      set_thread_count(3);
      QVERIFY(model->gradient(at, {}, shared) == loss && shared == alone);
      VERIFY_NEAR(model->loss(at) / loss, 1, 1e-5);
    }
  }

  void normals_have_the_moments_of_a_gaussian() {
    const Eigen::ArrayXd values = normals(400'001, 5, 1);
    const double error = 4 / std::sqrt(static_cast<double>(values.size()));  // four standard errors
    VERIFY_NEAR(values.mean(), 0, error);
    VERIFY_NEAR(values.square().mean(), 1, std::sqrt(2.0) * error);
    VERIFY_NEAR(values.square().square().mean(), 3, std::sqrt(96.0) * error);
    VERIFY_NEAR((values.head(400'000 - 16) * values.segment(16, 400'000 - 16)).mean(), 0, error);
  }
};

}  // namespace pinnscope

QTEST_APPLESS_MAIN(pinnscope::ModelTest)
#include "model_test.moc"
