// Makes the form's controls, and fills them from an experiment.
#include <fmt/ranges.h>

#include <QFormLayout>

#include <QVBoxLayout>
#include "core/experiment/keys.h"
#include "core/experiment/validate.h"
#include "core/lab/problem_draft.h"
#include "core/support/text.h"
#include "ui/editors/problem_form.h"
#include "ui/widgets/chip.h"
#include "ui/widgets/flow_layout.h"

namespace pinnscope {
namespace {

QString help_for(std::string_view key) { return to_qt(experiment_key(key).help + "."); }

template <class Range>
QString joined(const Range& values, std::string_view between = ", ") {
  return to_qt(fmt::format("{}", fmt::join(values, between)));
}

Coordinate usual_range(const std::string& name) { return {name, name == "t" ? "0" : "-1", "1"}; }

ByUnknown by_unknown(const Problem& problem, const ByUnknown& formulas) {
  ByUnknown each;
  for (const std::string& name : problem.all_unknowns()) each[name] = formula_for(formulas, name);
  return each;
}

}  // namespace

ProblemForm::ProblemForm(Edited checked) : checked_(std::move(checked)) {
  const auto field = [this](FieldRow* row, const QString& name, std::string_view key, int width,
                            const QString& placeholder = {}) {
    FormulaField* made = add_field(*row, new FormulaField(name, help_for(key)), width, edited_);
    made->setPlaceholderText(placeholder);
    return made;
  };
  const auto flag = [this](FieldRow* row, const QString& name, const QString& help) {
    QCheckBox* box = row->add(described(new QCheckBox(name), name, help));
    connect(box, &QCheckBox::clicked, this, edited_);
    return box;
  };
  const auto choice = [this](FieldRow* row, const QString& name, std::string_view key) {
    QComboBox* menu = row->add(described(new QComboBox, name, help_for(key)));
    for (const std::string& each : experiment_key(key).choices) menu->addItem(to_qt(each));
    connect(menu, &QComboBox::activated, this, edited_);
    return menu;
  };
  for (FieldRow** row : {&region_row_, &reference_row_, &scale_row_, &points_row_, &resample_row_,
                         &network_row_, &inputs_row_})
    *row = new FieldRow;

  equations_ = new RowList<EquationRow>(tr("Add an equation"),
                                        tr("For a system with several unknowns."), [this] {
                                          if (equations_->rows.empty())
                                            equations_->add(std::pair(std::string(), 1.0));
                                          guess_coordinates();
                                          check();
                                        });
  equations_->footer->add_text(tr("Solve for"));
  unknowns_ = field(equations_->footer, tr("Unknowns"), "problem.unknowns", 14);
  solve_for_ = equations_->footer->add(
      described(new QPushButton, tr("Add an unknown"),
                tr("Takes the name that is not defined as one more function to solve for.")));
  solve_for_->setAutoDefault(false);
  equations_->footer->set_hint(
      tr("Write derivatives as u_x, u_xx, u_t or laplace(u), and products with *, as in u_t + "
         "u*u_x = nu*u_xx."));
  exact_ =
      new UnknownFields(tr("Exact solution"),
                        tr("A formula in the coordinates, if you know the solution. It gives the "
                           "error, and an f that you do not define is worked out from it."),
                        tr("optional"), edited_);
  domain_ = new RowList<CoordinateRow>(
      tr("Add a coordinate"), tr("Give the domain another dimension of space, or time."), edited_);
  shapes_ = new RowList<ShapeRow>(tr("Add a shape"), tr("A hole, or an outline for the region."),
                                  edited_);
  region_ = field(region_row_, tr("Formula of the region"), "problem.region", 0, "domain");
  define_ = new RowList<DefineRow>(
      tr("Define a name"),
      tr("A constant, a formula, a coefficient to infer, or a tabulated function."), edited_);
  boundary_ = new RowList<ConditionRow>(tr("Add a condition"),
                                        tr("A boundary condition, or an initial one."), edited_);
  no_boundary_ =
      flag(boundary_->footer, tr("None at all"), tr("Leaves out even the default conditions."));
  data_ = new RowList<DataRow>(tr("Add data"), help_for("problem.data"), edited_);
  reference_ = reference_row_->add(
      new TableButton(tr("Reference"), help_for("problem.reference"), {}, edited_));
  scale_ = flag(scale_row_, tr("Scale automatically"), help_for("problem.scale"));
  typical_ = new UnknownFields(tr("Typical range"), help_for("problem.typical"),
                               tr("typical range, if the automatic one is off"), edited_);

  layout_ = choice(points_row_, tr("Layout of the points"), "points.layout");
  grid_ = field(points_row_, tr("Nodes per coordinate"), "points.grid", 12, tr("automatic"));
  grid_widgets_ = {grid_, points_row_->add(new QLabel(tr("nodes per coordinate")))};
  interior_ = field(points_row_, tr("Points inside"), "points.interior", 6);
  scattered_widgets_ = {interior_, points_row_->add(new QLabel(tr("inside, and")))};
  on_boundary_ = field(points_row_, tr("Points on the boundary"), "points.boundary", 6);
  scattered_widgets_.insert(scattered_widgets_.end(),
                            {on_boundary_, points_row_->add(new QLabel(tr("on the boundary")))});
  points_file_ = resample_row_->add(
      new TableButton(tr("Table of the points"), help_for("points.file"), {}, edited_));
  resample_row_->add_text(tr("Renew every"));
  resample_ =
      field(resample_row_, tr("Steps between new points"), "points.resample", 5, tr("never"));
  resample_row_->add_text(tr("steps"));
  adaptive_ = flag(resample_row_, tr("Adaptive"), help_for("points.adaptive"));

  activation_ = choice(network_row_, tr("Activation"), "network.activation");
  hidden_ = field(network_row_, tr("Neurons per hidden layer"), "network.hidden", 12);
  network_row_->add_text(tr("neurons per layer"));
  bias_ = flag(network_row_, tr("Output bias"), help_for("network.output_bias"));
  features_ = field(inputs_row_, tr("Features"), "network.features", 0, tr("the coordinates"));
  normalize_ = flag(inputs_row_, tr("Normalize"), help_for("network.normalize"));
  inputs_row_->add_text(tr("Fourier"));
  fourier_count_ =
      field(inputs_row_, tr("Count of Fourier features"), "network.fourier", 4, tr("none"));
  inputs_row_->add_text(tr("of scale"));
  fourier_scale_ = field(inputs_row_, tr("Scale of Fourier features"), "network.fourier", 3);
  transform_ = new UnknownFields(tr("Transform"), help_for("network.transform"), "net", edited_);
  title_ = described(new QLineEdit, tr("Title"), help_for("title"));
  title_->setPlaceholderText(tr("optional"));
  connect(title_, &QLineEdit::textEdited, this, edited_);
  lay_out();
  connect_lists();
}

void ProblemForm::lay_out() {
  for (FieldRow* row : {reference_row_, scale_row_, points_row_, resample_row_, network_row_})
    row->add(new QWidget, 1);
  auto* rows = new QFormLayout(this);
  rows->setFieldGrowthPolicy(QFormLayout::AllNonFixedFieldsGrow);
  rows->setVerticalSpacing(8);
  rows->addRow(tr("Equation"), equations_);
  rows->addRow(tr("Domain"), domain_);
  rows->addRow(tr("Conditions"), boundary_);
  auto* more = new QWidget;
  auto* chips = new FlowLayout(more, {4, 2});
  rows->addRow(tr("More"), more);
  const std::vector<std::pair<QString, std::vector<QWidget*>>> sections{
      {tr("Exact"), {exact_}},
      {tr("Names"), {define_}},
      {tr("Shapes"), {shapes_, region_row_}},
      {tr("Data"), {data_}},
      {tr("Reference"), {reference_row_}},
      {tr("Units"), {scale_row_, typical_}},
      {tr("Points"), {points_row_, resample_row_}},
      {tr("Network"), {network_row_}},
      {tr("Inputs"), {inputs_row_}},
      {tr("Transform"), {transform_}},
      {tr("Title"), {title_}}};
  for (const auto& [label, parts] : sections) {
    auto* content = new QWidget;
    auto* column = new QVBoxLayout(content);
    column->setContentsMargins({});
    for (QWidget* part : parts) column->addWidget(part);
    rows->addRow(label, content);
    rows->setRowVisible(content, false);
    auto* chip = described(new Chip(label, Chip::Kind::outlined), tr("%1 section").arg(label),
                           tr("Shows or folds it. A dot marks one that this problem uses."));
    chip->setCheckable(true);
    chips->addWidget(chip);
    connect(chip, &Chip::toggled, this,
            [rows, content](bool open) { rows->setRowVisible(content, open); });
    folds_.emplace_back(chip, content);
  }
}

void ProblemForm::unfold(const QWidget* part) {
  for (const auto& [chip, content] : folds_) {
    if (content->isAncestorOf(part)) chip->setChecked(true);
  }
}

void ProblemForm::add_unknown() {
  std::vector<std::string> names = draft.problem.all_unknowns();
  names.push_back(undefined_.section('_', 0, 0).toStdString());
  unknowns_->setText(joined(names));
}

void ProblemForm::connect_lists() {
  const auto on_add = [this](QPushButton* adder, auto action) {
    connect(adder, &QPushButton::clicked, this, [this, action] {
      action();
      check();
    });
  };
  on_add(equations_->adder,
         [this] { equations_->add(std::pair(std::string(), 1.0))->formula->setFocus(); });
  on_add(domain_->adder, [this] { add_coordinate(); });
  on_add(solve_for_, [this] { add_unknown(); });
  on_add(shapes_->adder, [this] { add_shape(); });
  on_add(define_->adder, [this] { add_definition(); });
  on_add(boundary_->adder,
         [this] { boundary_->add(next_condition(draft.problem))->condition->setFocus(); });
  on_add(data_->adder, [this] { data_->add(DataBlock())->table->setFocus(); });
}

void ProblemForm::show_experiment(const Experiment& experiment) {
  const auto& [problem, points, network] =
      std::tie(experiment.problem, experiment.points, experiment.network);
  shown_ = experiment;
  title_->setText(to_qt(experiment.title));
  std::vector<std::pair<std::string, double>> equations;
  for (const std::string& text : problem.equations) {
    const std::size_t i = equations.size();
    equations.emplace_back(
        text, problem.equation_weights[std::min(i, problem.equation_weights.size() - 1)]);
  }
  equations_->set(equations);
  unknowns_->setText(joined(problem.unknowns));
  exact_->set_texts(by_unknown(problem, problem.exact));
  domain_->set(problem.domain);
  shapes_->set(problem.shapes);
  region_->setText(to_qt(problem.region));
  std::vector<std::pair<std::string, DefineRow::Meaning>> names(problem.define.begin(),
                                                                problem.define.end());
  names.insert(names.end(), problem.infer.begin(), problem.infer.end());
  names.insert(names.end(), problem.fields.begin(), problem.fields.end());
  define_->set(names);
  boundary_->set(problem.boundary);
  no_boundary_->setChecked(problem.no_boundary);
  data_->set(problem.data);
  reference_->set_table(problem.reference);
  scale_->setChecked(problem.scale == Scaling::automatic);
  chosen_scale_ = experiment.scale_open ? std::optional(scale_->isChecked()) : std::nullopt;
  std::map<std::string, std::string> ranges;
  for (const auto& [name, range] : problem.typical) ranges[name] = joined(range).toStdString();
  typical_->set_texts(ranges);

  layout_->setCurrentIndex(static_cast<int>(points.layout));
  grid_->setText(joined(points.grid));
  interior_->setText(QString::number(points.interior));
  on_boundary_->setText(QString::number(points.boundary));
  points_file_->set_table(points.file);
  resample_->setText(points.resample == 0 ? QString() : QString::number(points.resample));
  adaptive_->setChecked(points.adaptive);
  hidden_->setText(joined(network.hidden));
  activation_->setCurrentIndex(static_cast<int>(network.activation));
  bias_->setChecked(network.output_bias);
  features_->setText(joined(network.features, "; "));
  normalize_->setChecked(network.normalize);
  fourier_count_->setText(network.fourier.count == 0 ? QString()
                                                     : QString::number(network.fourier.count));
  fourier_scale_->setText(to_qt(toml_number(network.fourier.scale)));
  transform_->set_texts(by_unknown(problem, network.transform));
  dimensions_ = problem.domain.size();
  guessed_.clear();
  const std::vector<std::pair<const QWidget*, bool>> used{
      {exact_, !problem.exact.empty()},
      {define_, !names.empty()},
      {shapes_, !problem.shapes.empty() || !problem.region.empty()},
      {data_, !problem.data.empty()},
      {reference_, problem.reference.rows() > 0},
      {inputs_row_, !network.features.empty() || network.fourier.count > 0},
      {transform_, !network.transform.empty()}};
  for (const auto& [part, in_use] : used) {
    for (const auto& [chip, content] : folds_) {
      if (content->isAncestorOf(part))
        chip->setText(chip->text().remove(" •") + (in_use ? " •" : ""));
    }
  }
  check();
}

void ProblemForm::focus_equation() { equations_->rows.front()->formula->setFocus(); }

void ProblemForm::edit_condition_on(const std::string& part) {
  const auto holds_there = [&](const ConditionRow* row) {
    return std::ranges::count(row->block.where, part) > 0;
  };
  const auto found = std::ranges::find_if(boundary_->rows, holds_there);
  FormulaField* field =
      (found == boundary_->rows.end() ? boundary_->add(condition_on({part}, draft.problem))
                                      : *found)
          ->condition;
  check();
  field->setFocus();
  field->selectAll();
}

// Typing u_t adds t. Such a coordinate goes again with its derivative, unless it was touched.
void ProblemForm::guess_coordinates() {
  std::string all;
  for (const EquationRow* row : equations_->rows) all += row->formula->value() + " ";
  std::vector<std::string> used = differentiated_by(all);
  std::erase_if(guessed_, [&](const std::string& name) {
    if (std::ranges::count(used, name) > 0) return false;
    const auto row = std::ranges::find(domain_->rows, usual_range(name), &CoordinateRow::value);
    if (row != domain_->rows.end()) domain_->remove(*row);
    return true;
  });
  for (const std::string& name : used) {
    if (std::ranges::any_of(domain_->rows, [&](auto* row) { return row->value().name == name; }))
      continue;
    domain_->add(usual_range(name));
    guessed_.push_back(name);
  }
}

void ProblemForm::add_coordinate() {
  const std::vector<std::string> present = axis_names(draft.problem);
  std::vector<std::string> names{"x", "y", "t", "z"};
  if (std::ranges::count(present, "x1") > 0)
    names.assign(coordinate_names().begin() + 3, coordinate_names().end());
  const auto name = std::ranges::find_if(
      names, [&](const std::string& each) { return std::ranges::count(present, each) == 0; });
  domain_->add(usual_range(name == names.end() ? "w" : *name))->name->setFocus();
}

void ProblemForm::add_definition() {
  DefineRow* row = define_->add(std::pair(
      undefined_.toStdString(), DefineRow::Meaning(std::string(undefined_.isEmpty() ? "" : "1"))));
  FormulaField* next = undefined_.isEmpty() ? row->name : row->formula;
  next->setFocus();
  next->selectAll();
}

// A hole in the middle, so that something shows at once.
void ProblemForm::add_shape() {
  RegionShape hole{.name = "hole"};
  for (int number = 2; std::ranges::count(draft.problem.shapes, hole.name, &RegionShape::name) > 0;
       ++number)
    hole.name = fmt::format("hole{}", number);
  double least = std::numeric_limits<double>::infinity();
  for (const Coordinate& coordinate : draft.problem.domain) {
    if (coordinate.name == "t") continue;
    const double low = parse_number(coordinate.low).value_or(0),
                 high = parse_number(coordinate.high).value_or(low + 1);
    hole.centre.push_back(fmt::format("{:.6g}", (low + high) / 2));
    least = std::min(least, high - low);
  }
  hole.radius = {fmt::format("{:.2g}", least / 10)};
  region_->setText(to_qt(
      fmt::format("{} - {}", region_->value().empty() ? "domain" : region_->value(), hole.name)));
  FormulaField* centre = shapes_->add(hole)->first;
  centre->setFocus();
  centre->selectAll();
}

}  // namespace pinnscope
