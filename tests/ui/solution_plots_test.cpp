// The plots of systems, shapes, data and references, against closed forms.

#include "core/experiment/experiment_file.h"
#include "core/lab/plots/cut.h"
#include "core/lab/plots/streamlines.h"
#include "core/training/setup.h"
#include "tests/support.h"

namespace pinnscope {

using testing::Overrides;

class SolutionPlotsTest : public QObject {
  Q_OBJECT
 private slots:
  void any_formula_is_plotted_with_its_truth() {
    const Setup setup(load_experiment("schrodinger"));
    const Fields& fields = *fields_of(setup.objective());
    const Cut cut(fields, {.slice = {{"t", 0}}, .quantity = "sqrt(density)"}, {0});
    VERIFY_NEAR((cut.truth().array() - 1 / cut.nodes().array().cosh()).abs().maxCoeff(), 0, 1e-14);
    QCOMPARE(Cut(fields, {.quantity = "pressure"}, {0}).quantity(), "u");
    VERIFY_CONTAINS(QString::fromStdString(quantity_fault(fields, "pressure")), "not defined");
    QVERIFY(!Cut(fields, {}, {0, 1}).streamlines({fields, setup.centre()}));
  }

  void the_estimated_error_stands_in_for_an_unknown_one() {
    const Setup known(load_experiment("heat")),
        unknown(with_overrides(
            known.experiment(),
            Overrides{"problem.exact=''",
                      "problem.boundary=[{ where = 'boundary', condition = 'u = 0' }, "
                      "{ where = 't_min', condition = 'u = sin(pi*x)' }]"}));
    const Fields& fields = *fields_of(unknown.objective());
    const LabView view{
        .estimate = std::make_shared<ErrorEstimate>(estimate_error(fields, unknown.centre(), 3e9))};
    for (const std::vector<std::size_t>& axes : {std::vector<std::size_t>{0}, {0, 1}}) {
      const Vector truth = Cut(*fields_of(known.objective()), {}, axes)
                               .errors({*fields_of(known.objective()), known.centre()});
      const Cut cut(fields, view, axes);
      VERIFY_NEAR((cut.estimated_errors(unknown.centre()) - truth).norm() / truth.norm(), 0, 0.01);
      QCOMPARE(cut.estimated_errors(2 * unknown.centre()).size(), 0);
    }
  }

  void holes_are_masked_and_outlined() {
    const Setup setup(load_experiment("plate-with-holes"));
    const Cut cut(*fields_of(setup.objective()), {}, {0, 1});
    const Vector values = cut.values(cut.solution(setup.centre()));
    const double holes = M_PI * (0.2 * 0.2 + 0.25 * 0.15);
    VERIFY_NEAR(values.array().isNaN().cast<double>().mean(), holes / 2, 0.005);
    const Series ring = cut.outlines().at(0);
    double length = 0;
    for (std::size_t i = 1; i < ring.x.size(); ++i)
      length += std::fmax(std::hypot(ring.x[i] - ring.x[i - 1], ring.y[i] - ring.y[i - 1]), 0);
    VERIFY_NEAR(length, 0.4 * M_PI, 0.002);
  }

  void a_reference_gives_an_error_map_and_moves_a_slice_to_its_rows() {
    Experiment experiment =
        load_experiment("heat", Overrides{"problem.exact=''", "problem.boundary=none"});
    DataTable& table = experiment.problem.reference = {{"x", "t", "u"}};
    for (int i = 0; i <= 30; ++i) {
      for (const double t : {0.0, 0.3, 1.0})
        table.values.insert(table.values.end(), {i / 30.0, t, i / 30.0 + t});
    }
    const Setup setup(experiment);
    const Fields& fields = *fields_of(setup.objective());
    const Cut line(fields, {}, {0}), plane(fields, {}, {0, 1});
    QCOMPARE(line.where(), " at t = 0.3");
    const Vector zero = Vector::Zero(fields.parameter_count());
    QVERIFY(line.errors(line.solution(zero)).isApprox((line.truth_nodes().array() + 0.3).matrix()));
    const Matrix errors = plane.errors(plane.solution(zero)).reshaped(64, 64);
    QCOMPARE(errors(0, 0), 0.0);
    QCOMPARE(errors(63, 32), 1.3);
    QCOMPARE(errors(0, 63), 1.0);
  }

  void data_lie_over_the_plotted_unknown() {
    const Setup setup(load_experiment("lorenz"));
    const std::optional<Series> data =
        Cut(*fields_of(setup.objective()), {.quantity = "z"}, {0}).measurements();
    QVERIFY(data && data->x.size() == 21 && data->y[0] == 27);
  }

  void the_streamlines_of_a_vortex_are_circles() {
    constexpr Index side = 41;
    Matrix velocity(side * side, 2);
    const Vector nodes = Vector::LinSpaced(side, -1, 1);
    for (Index i = 0; i < velocity.rows(); ++i)
      velocity.row(i) << -nodes[i / side], nodes[i % side];
    const Series lines = trace_streamlines(velocity, side, {"x", -1, 1}, {"y", -1, 1});
    int long_lines = 0;
    for (std::size_t first = 0, i = 0; i < lines.x.size(); ++i) {
      if (!std::isnan(lines.x[i])) continue;
      if (i - first > 3) {
        VERIFY_NEAR(std::hypot(lines.x[i - 1], lines.y[i - 1]),
                    std::hypot(lines.x[first], lines.y[first]), 1e-3);
        QVERIFY(lines.x[first] * lines.y[first + 1] >
                lines.y[first] * lines.x[first + 1]);  // anticlockwise
        ++long_lines;
      }
      first = i + 1;
    }
    QVERIFY(long_lines > 5);
    const Setup cavity(load_experiment("cavity"));
    QVERIFY(Cut(*fields_of(cavity.objective()), {}, {0, 1})
                .streamlines({*fields_of(cavity.objective()), cavity.centre()}));
  }
};

}  // namespace pinnscope

QTEST_APPLESS_MAIN(pinnscope::SolutionPlotsTest)
#include "solution_plots_test.moc"
