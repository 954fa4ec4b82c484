// Every keystroke builds the experiment anew from the fields, and validates it as a file would be.
#include "ui/editors/problem_editor.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <QCheckBox>
#include <QDialogButtonBox>
#include <QFormLayout>
#include <QRegularExpression>
#include <QScrollArea>
#include <algorithm>

#include "core/experiment/validate.h"
#include "core/support/text.h"
#include "ui/editors/problem_editor_draft.h"
#include "ui/editors/problem_editor_lists.h"

namespace pinnscope {
namespace {

QString joined(const std::vector<std::int64_t>& numbers) {
  return to_qt(fmt::format("{}", fmt::join(numbers, ", ")));
}

Coordinate usual_range(const std::string& name) { return {name, name == "t" ? "0" : "-1", "1"}; }

bool is_name(const QString& word) {
  static const QRegularExpression name(R"(^[^\W\d]\w*$)",
                                       QRegularExpression::UseUnicodePropertiesOption);
  return word.contains(name);
}

// Where the mistakes of a key are shown, and what the message calls it.
struct Spot {
  FieldRow* row;
  FormulaField* field;
  QString subject;
};

}  // namespace

struct ProblemEditor::Parts {
  Parts() {
    for (const std::string& name : layout_names()) layout->addItem(to_qt(name));
    for (const std::string& name : activation_names()) activation->addItem(to_qt(name));
    points_row->add(new QWidget, 1);
    equation_row->set_hint(
        tr("Write derivatives as u_x, u_xx, u_t or laplace(u), and products with *, as in u_t + "
           "u*u_x = nu*u_xx."));
    exact_row->set_hint(
        tr("Optional. It gives the error, and an f that you do not define is worked out from it."));
    grid->setPlaceholderText(tr("automatic"));
    title->setPlaceholderText(tr("Optional"));
  }

  void show_experiment(const Experiment& experiment) {
    title->setText(to_qt(experiment.title));
    equation->setText(to_qt(experiment.problem.equation));
    exact->setText(to_qt(experiment.problem.exact));
    domain->set(experiment.problem.domain);
    define->set(experiment.problem.define);
    boundary->set(experiment.problem.boundary);
    layout->setCurrentIndex(static_cast<int>(experiment.points.layout));
    grid->setText(joined(experiment.points.grid));
    interior->setText(QString::number(experiment.points.interior));
    on_faces->setText(QString::number(experiment.points.boundary));
    hidden->setText(joined(experiment.network.hidden));
    activation->setCurrentIndex(static_cast<int>(experiment.network.activation));
    bias->setChecked(experiment.network.output_bias);
    shown_title = experiment.title;
    shown_equation = experiment.problem.equation;
    shown_grid = grid->text();
    dimensions = shown_dimensions = experiment.problem.domain.size();
    guessed.clear();
    check();
  }

  void read_domain() {
    std::vector<Coordinate>& coordinates = draft.problem.domain;
    coordinates.clear();
    spots["problem.domain"] = {domain->footer, nullptr, tr("The domain")};
    for (CoordinateRow* row : domain->rows) {
      const Coordinate& coordinate = coordinates.emplace_back(row->value());
      spots["problem.domain." + coordinate.name] = {row, nullptr, to_qt(coordinate.name)};
    }
    std::ranges::stable_sort(coordinates, {},
                             [](const Coordinate& one) { return coordinate_rank(one.name); });
    // Counts of nodes mean nothing for another number of coordinates.
    if (std::exchange(dimensions, coordinates.size()) != coordinates.size()) {
      grid->setText(dimensions == shown_dimensions ? shown_grid : QString());
    }
  }

  void read_define() {
    draft.problem.define.clear();
    for (DefineRow* row : define->rows) {
      const std::string name = row->name->value();
      if (name.empty() && row->formula->value().empty()) continue;
      if (!is_name(to_qt(name))) {
        fail({row, row->name, tr("A name")},
             tr("starts with a letter, and has only letters, digits and _"));
      } else if (!draft.problem.define.emplace(name, row->formula->value()).second) {
        fail({row, row->name, to_qt(name)}, tr("is defined twice"));
      } else {
        spots["problem.define." + name] = {row, row->formula, to_qt(name)};
      }
    }
  }

  void read_boundary() {
    std::vector<BoundaryBlock>& blocks = draft.problem.boundary;
    blocks.clear();
    spots["problem.boundary"] = {boundary->footer, nullptr, tr("The boundary")};
    for (ConditionRow* row : boundary->rows) {
      const std::string key = fmt::format("problem.boundary[{}].", blocks.size());
      spots[key + "condition"] = {row, row->condition, tr("The condition")};
      spots[key + "where"] = {row, nullptr, tr("The condition")};
      const Spot& spot = spots[key + "weight"] = {row, row->weight, tr("The weight")};
      const auto weight = parse_number(row->weight->value());
      if (!weight) fail(spot, tr("must be a number, such as 1 or 0.5"));
      row->offer_faces(faces_of(draft.problem.domain));
      blocks.push_back(
          {row->where, row->condition->value(), weight.value_or(1), row->periodic_order});
    }
    if (blocks.empty() && draft.problem.exact.empty()) {
      fail({boundary->footer, nullptr, tr("The problem")},
           tr("needs a condition, or else an exact solution"));
    }
    boundary->footer->set_hint(
        blocks.empty()
            ? tr("With none, u is held to the exact solution on the boundary and at the start.")
        : lacks_start() ? tr("Nothing holds on t_min yet. Add a condition there, or the problem "
                             "has many solutions.")
                        : QString());
  }

  [[nodiscard]] bool lacks_start() const {
    const auto starts = [](const BoundaryBlock& block) {
      return std::ranges::count(block.where, "t_min") > 0;
    };
    return std::ranges::count(draft.problem.domain, "t", &Coordinate::name) > 0 &&
           std::ranges::none_of(draft.problem.boundary, starts);
  }

  void read_sizes() {
    const auto read = [&](const std::string& key, const Spot& spot, bool one,
                          std::vector<std::int64_t> kept) {
      spots[key] = spot;
      if (spot.field->isHidden()) return kept;
      const auto numbers = whole_numbers(spot.field->value());
      if (numbers && (!one || numbers->size() == 1)) return *numbers;
      fail(spot, one ? tr("must be a whole number") : tr("must be whole numbers, such as 20, 20"));
      return kept;
    };
    Points& points = draft.points;
    points.layout = static_cast<Layout>(layout->currentIndex());
    const bool on_grid = points.layout == Layout::grid;
    for (QWidget* widget : std::initializer_list<QWidget*>{grid, grid_words})
      widget->setVisible(on_grid);
    for (QWidget* widget :
         std::initializer_list<QWidget*>{interior, interior_words, on_faces, on_faces_words}) {
      widget->setVisible(!on_grid);
    }
    spots["points"] = {points_row, nullptr, tr("The points")};
    points.grid = read("points.grid", {points_row, grid, tr("The grid")}, false, points.grid);
    points.interior = read("points.interior", {points_row, interior, tr("The count")}, true,
                           {points.interior})[0];
    points.boundary = read("points.boundary", {points_row, on_faces, tr("The count")}, true,
                           {points.boundary})[0];
    Network& network = draft.network;
    network.hidden = read("network.hidden", {network_row, hidden, tr("The list of widths")}, false,
                          network.hidden);
    network.activation = static_cast<Activation>(activation->currentIndex());
    network.output_bias = bias->isChecked();
  }

  // Typing u_t adds t. Such a coordinate goes again with its derivative, unless it was touched.
  void guess_coordinates() {
    const std::vector<std::string> used = differentiated_by(equation->value());
    std::erase_if(guessed, [&](const std::string& name) {
      if (std::ranges::count(used, name) > 0) return false;
      const auto row = std::ranges::find(domain->rows, usual_range(name), &CoordinateRow::value);
      if (row != domain->rows.end()) domain->remove(*row);
      return true;
    });
    for (const std::string& name : used) {
      if (std::ranges::any_of(domain->rows, [&](auto* row) { return row->value().name == name; }))
        continue;
      domain->add(usual_range(name));
      guessed.push_back(name);
    }
  }

  void fail(const Spot& spot, const QString& message, int column = 0) {
    ++mistakes;
    spot.row->show_mistake(spot.subject + ' ' + message + (message.endsWith('?') ? "" : "."),
                           spot.field, column);
  }

  void check() {
    for (FieldRow* row : {equation_row, exact_row, points_row, network_row}) row->clear_mistake();
    domain->clear_mistakes();
    define->clear_mistakes();
    boundary->clear_mistakes();
    mistakes = 0;
    spots = {{"problem.equation", {equation_row, equation, tr("The equation")}},
             {"problem.exact", {exact_row, exact, tr("The exact solution")}}};

    // The old title would mislabel a new equation.
    if (!title->isModified()) {
      title->setText(equation->value() == shown_equation ? to_qt(shown_title) : tr("Your own PDE"));
    }
    draft = base;
    draft.title = title->text().toStdString();
    draft.problem.equation = equation->value();
    draft.problem.exact = exact->value();
    read_domain();
    read_define();
    read_boundary();
    read_sizes();
    drop_outdated(draft, base);
    show_diagnostics();
  }

  void show_diagnostics() {
    QStringList elsewhere;
    undefined.clear();
    for (const Diagnostic& mistake : validate(draft)) {
      const auto spot = spots.find(mistake.key);
      if (spot == spots.end()) {
        ++mistakes;
        elsewhere.append(to_qt(mistake.text()));
        continue;
      }
      const QString message = to_qt(mistake.message);
      fail(spot->second, message, mistake.column);
      if (const FormulaField* field = spot->second.field;
          field != nullptr && message.contains("defin") && mistake.column > 0) {
        const auto [first, end] = field->marked();
        if (const QString word = field->text().mid(first, end - first); is_name(word))
          undefined = word;
      }
    }
    define->adder->setText(undefined.isEmpty() ? tr("Define a name")
                                               : tr("Define %1").arg(undefined.left(20)));
    run->setEnabled(mistakes == 0);
    if (mistakes > 0) {
      status->say(elsewhere.isEmpty() ? tr("Mend what is marked in red, and then run it.")
                                      : elsewhere.join('\n'),
                  elsewhere.isEmpty() ? &Theme::faint_ink : &Theme::bad);
      return;
    }
    const bool restarts = draft.training.start != base.training.start;
    status->say(
        tr("The network has %1 parameters.").arg(draft.parameter_count()) +
        (restarts
             ? tr(" The old minimizers do not fit this problem, so it starts from random weights.")
             : ""));
  }

  void add_coordinate() {
    const std::vector<Coordinate>& present = draft.problem.domain;
    const bool numbered =
        std::ranges::any_of(present, [](const Coordinate& one) { return one.name.size() > 1; });
    std::vector<std::string> names{"x", "y", "t", "z"};
    if (numbered) names.assign(coordinate_names().begin() + 3, coordinate_names().end());
    const auto name = std::ranges::find_if(names, [&](const std::string& candidate) {
      return std::ranges::count(present, candidate, &Coordinate::name) == 0;
    });
    domain->add(usual_range(name == names.end() ? "x1" : *name))->name->setFocus();
    check();
  }

  void add_definition() {
    DefineRow* row = define->add(
        std::pair(undefined.toStdString(), std::string(undefined.isEmpty() ? "" : "1")));
    FormulaField* next = undefined.isEmpty() ? row->name : row->formula;
    next->setFocus();
    next->selectAll();
    check();
  }

  void add_condition() {
    boundary->add(next_condition(draft.problem))->condition->setFocus();
    check();
  }

  [[nodiscard]] QWidget* form() const {
    auto* widget = new QWidget;
    auto* rows = new QFormLayout(widget);
    rows->setFieldGrowthPolicy(QFormLayout::AllNonFixedFieldsGrow);
    rows->setVerticalSpacing(10);
    rows->addRow(tr("Equation"), equation_row);
    rows->addRow(tr("Exact solution"), exact_row);
    rows->addRow(tr("Domain"), domain);
    rows->addRow(tr("Definitions"), define);
    rows->addRow(tr("Conditions"), boundary);
    rows->addRow(tr("Points"), points_row);
    rows->addRow(tr("Network"), network_row);
    rows->addRow(tr("Title"), title);
    auto* scroller = new QScrollArea;
    scroller->setWidget(widget);
    scroller->setWidgetResizable(true);
    scroller->setFrameShape(QFrame::NoFrame);
    scroller->setFocusPolicy(Qt::NoFocus);
    return scroller;
  }

  Experiment base, draft;
  Experiment unmodified;  // the draft as it was set or applied
  std::string shown_title, shown_equation;
  QString shown_grid;
  std::size_t dimensions = 0, shown_dimensions = 0;
  std::vector<std::string> guessed;  // coordinates that were added for a derivative
  std::map<std::string, Spot> spots;
  int mistakes = 0;
  QString undefined;  // a name that a formula uses

  Edited edited = [this] { check(); };
  FieldRow* equation_row = new FieldRow;
  FormulaField* equation = add_field(
      *equation_row,
      new FormulaField(tr("Equation"),
                       tr("The PDE for u. It may use + - * / ^, pi, e, sin, cos, tan, exp, log, "
                          "sqrt, abs, tanh, sinh, cosh, atan, erf, min, max and step.")),
      0, [this] {
        guess_coordinates();
        check();
      });
  FieldRow* exact_row = new FieldRow;
  FormulaField* exact =
      add_field(*exact_row,
                new FormulaField(tr("Exact solution"),
                                 tr("A formula in the coordinates, if you know the solution.")),
                0, edited);
  RowList<CoordinateRow>* domain = new RowList<CoordinateRow>(
      tr("Add a coordinate"), tr("Give the domain another dimension of space, or time."), edited);
  RowList<DefineRow>* define = new RowList<DefineRow>(
      tr("Define a name"), tr("A constant or a formula that the others can use."), edited);
  RowList<ConditionRow>* boundary = new RowList<ConditionRow>(
      tr("Add a condition"), tr("A boundary condition, or an initial one."), edited);

  FieldRow* points_row = new FieldRow;
  QComboBox* layout =
      points_row->add(described(new QComboBox, tr("Layout of the points"),
                                tr("Where the loss tests the equation: on a grid, at random, or at "
                                   "evenly spread Sobol points.")));
  FormulaField* grid = add_field(
      *points_row,
      new FormulaField(
          tr("Nodes per coordinate"),
          tr("One count per coordinate, such as 32, 32. Empty gives about 1,000 nodes in all.")),
      14, edited);
  QLabel* grid_words = points_row->add(new QLabel(tr("nodes per coordinate")));
  FormulaField* interior = add_field(
      *points_row, new FormulaField(tr("Points inside"), tr("How many points test the equation.")),
      8, edited);
  QLabel* interior_words = points_row->add(new QLabel(tr("inside, and")));
  FormulaField* on_faces = add_field(
      *points_row,
      new FormulaField(tr("Points on the boundary"), tr("How many points the conditions share.")),
      8, edited);
  QLabel* on_faces_words = points_row->add(new QLabel(tr("on the boundary")));

  FieldRow* network_row = new FieldRow;
  QComboBox* activation = network_row->add(described(
      new QComboBox, tr("Activation"), tr("The function that each hidden neuron applies.")));
  FormulaField* hidden = add_field(
      *network_row,
      new FormulaField(
          tr("Neurons per hidden layer"),
          tr("10 is one hidden layer of ten neurons, and 20, 20, 20 is three of twenty.")),
      14, edited);
  QLabel* hidden_words = network_row->add(new QLabel(tr("neurons per hidden layer")), 1);
  QCheckBox* bias =
      network_row->add(described(new QCheckBox(tr("Output bias")), tr("Output bias"),
                                 tr("Whether the output has a constant of its own.")));

  QLineEdit* title = described(new QLineEdit, tr("Title"),
                               tr("Names the experiment in the window and in figures."));
  Remark* status = described(new Remark, tr("Status"), tr("Whether the problem can run."));
  QPushButton* run = described(new QPushButton(tr("&Run")), tr("Run"),
                               tr("Train on this problem in the live lab."));
};

ProblemEditor::ProblemEditor(QWidget* parent) : QDialog(parent), parts_(std::make_unique<Parts>()) {
  Parts* parts = parts_.get();
  setWindowTitle(tr("Edit the problem"));
  auto* starters = described(new QPushButton(tr("&New")), tr("New problem"),
                             tr("Start afresh from a small example."));
  starters->setMenu(new QMenu(starters));
  for (const Experiment& starter : starter_problems()) {
    starters->menu()->addAction(to_qt(starter.title), this, [=] {
      parts->show_experiment(starter);
      parts->equation->setFocus();
    });
  }
  auto* buttons = new QDialogButtonBox(QDialogButtonBox::Close);
  buttons->addButton(parts->run, QDialogButtonBox::AcceptRole);
  buttons->addButton(starters, QDialogButtonBox::ResetRole);
  auto* column = new QVBoxLayout(this);
  column->addWidget(parts->form(), 1);
  column->addWidget(parts->status);
  column->addWidget(buttons);
  for (QAbstractButton* button : buttons->buttons())
    static_cast<QPushButton*>(button)->setAutoDefault(false);
  parts->run->setDefault(true);
  resize(fontMetrics().horizontalAdvance('0') * 100, 620);

  for (QComboBox* menu : {parts->layout, parts->activation})
    connect(menu, &QComboBox::activated, this, parts->edited);
  connect(parts->bias, &QCheckBox::clicked, this, parts->edited);
  connect(parts->title, &QLineEdit::textEdited, this, parts->edited);
  connect(parts->domain->adder, &QPushButton::clicked, this, [=] { parts->add_coordinate(); });
  connect(parts->define->adder, &QPushButton::clicked, this, [=] { parts->add_definition(); });
  connect(parts->boundary->adder, &QPushButton::clicked, this, [=] { parts->add_condition(); });
  connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
  connect(parts->run, &QPushButton::clicked, this, [this] {
    parts_->base = parts_->unmodified = parts_->draft;
    parts_->status->say(tr("It is running in the live lab."), &Theme::good);
    emit applied(experiment());
  });
  set_experiment(starter_problems().front());
}

ProblemEditor::~ProblemEditor() = default;

void ProblemEditor::set_experiment(const Experiment& experiment) {
  parts_->base = experiment.kind == ModelKind::pinn ? experiment : starter_problems().front();
  parts_->base.origin = {};  // the file's lines no longer apply
  parts_->show_experiment(parts_->base);
  parts_->unmodified = parts_->draft;
  parts_->equation->setFocus();
}

Experiment ProblemEditor::experiment() const { return parts_->draft; }

bool ProblemEditor::valid() const { return parts_->mistakes == 0; }

bool ProblemEditor::modified() const { return !(parts_->draft == parts_->unmodified); }

void ProblemEditor::show_failure(const QString& message) {
  parts_->status->say(message, &Theme::bad);
}

}  // namespace pinnscope
