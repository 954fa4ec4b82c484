// Reads the form into a draft, and shows each mistake by its field.
#include "ui/editors/problem_form.h"

#include <fmt/ranges.h>
#include <set>

#include "core/experiment/keys.h"
#include "core/experiment/literals.h"
#include "core/experiment/problem/units.h"
#include "core/experiment/validate.h"
#include "core/formula/lexer.h"
#include "core/lab/problem_draft.h"
#include "core/support/limits.h"
#include "core/support/text.h"

namespace pinnscope {
namespace {

void colour(QLabel& swatch, std::size_t block) {
  QPalette palette;
  palette.setColor(QPalette::WindowText,
                   theme_of(swatch).colour(Style::category(static_cast<int>(block))));
  swatch.setPalette(palette);
}

std::string block_with(const std::string& quoted_path, const Formulas& conditions) {
  return fmt::format("{{ file = {}, condition = {} }}", quoted_path,
                     list_literal(conditions, toml_text));
}

}  // namespace

void ProblemForm::check() {
  for (FieldRow* row : {region_row_, reference_row_, scale_row_, points_row_, resample_row_,
                        network_row_, inputs_row_})
    row->clear_mistake();
  std::apply([](auto*... list) { (list->clear_mistakes(), ...); },
             std::tuple(equations_, domain_, shapes_, define_, boundary_, data_));
  mistakes = 0;
  spots_.clear();
  draft = base;
  read_domain();
  read_define();
  read_equations();
  read_shapes();
  read_boundary();
  read_data();
  read_scale();
  read_points();
  read_network();
  // The old title would mislabel a new equation.
  if (!title_->isModified())
    title_->setText(draft.problem.equations == shown_.problem.equations ? to_qt(shown_.title)
                                                                        : tr("Your own PDE"));
  draft.title = title_->text().toStdString();
  drop_outdated(draft, base);
  if (draft.problem.reference != reference_->table())
    reference_row_->set_hint(tr("It is of the problem as it was, so it is left out."));
  elsewhere.clear();
  undefined_.clear();
  const std::vector<Diagnostic> faults = validate(draft);
  if (chosen_scale_ && faults.empty()) {
    if (!draft.same_model(base)) choose_scaling(draft);
    chosen_scale_ = draft.problem.scale == Scaling::automatic;
    scale_->setChecked(*chosen_scale_);
    typical_->setVisible(*chosen_scale_);
  }
  show_mistakes(faults);
  checked_();
}

void ProblemForm::fail(const Spot& spot, const QString& message, int column) {
  ++mistakes;
  unfold(spot.row);
  spot.row->show_mistake(spot.subject + ' ' + message + (message.endsWith('?') ? "" : "."),
                         spot.field, column == 0 ? 0 : column + spot.offset);
}

void ProblemForm::show_mistakes(const std::vector<Diagnostic>& found) {
  for (const Diagnostic& mistake : found) {
    const auto spot = spots_.find(mistake.key);
    if (spot == spots_.end()) {
      ++mistakes;
      elsewhere.append(to_qt(mistake.text()));
      continue;
    }
    fail(spot->second, to_qt(mistake.message), mistake.column);
    if (const FormulaField* field = spot->second.field;
        field != nullptr && mistake.code == "undefined-name") {
      const auto [first, end] = field->marked();
      undefined_ = field->text().mid(first, end - first);
    }
  }
  // Only an unknown has derivatives.
  const QString stem = undefined_.section('_', 0, 0);
  const bool derivative =
      stem != undefined_ &&
      !differentiated_by("u_" + undefined_.section('_', 1).toStdString()).empty();
  const bool may_be_unknown = derivative || (stem == undefined_ && !stem.isEmpty());
  solve_for_->setText(tr("Solve for %1 too").arg(stem.left(20)));
  solve_for_->setVisible(may_be_unknown);
  if (derivative) {
    define_->adder->setText(tr("Define a name"));
    return;
  }
  define_->adder->setText(undefined_.isEmpty() ? tr("Define a name")
                                               : tr("Define %1").arg(undefined_.left(20)));
  if (!undefined_.isEmpty()) unfold(define_);
}

double ProblemForm::number_in(const Spot& spot) {
  const auto number = parse_number(spot.field->value());
  if (!number) fail(spot, tr("must be a number, such as 1 or 0.5"));
  return number.value_or(1);
}

std::vector<std::int64_t> ProblemForm::counts_in(const std::string& key, const Spot& spot, bool one,
                                                 std::vector<std::int64_t> kept) {
  spots_[key] = spot;
  const bool optional = !spot.field->placeholderText().isEmpty() && spot.field->value().empty();
  if (spot.field->isHidden()) return kept;
  if (one && optional) return {0};
  const auto numbers = whole_numbers(spot.field->value());
  if (numbers && (!one || numbers->size() == 1)) return *numbers;
  fail(spot, one ? tr("must be a whole number") : tr("must be whole numbers, such as 20, 20"));
  return kept;
}

DataTable ProblemForm::table_in(FieldRow* row, TableButton* button, const TableButton::Read& read,
                                const Formulas& conditions) {
  button->read = read;
  button->follow(conditions);
  row->set_hint(button->isHidden()
                    ? QString()
                    : to_qt(fmt::format("{}", fmt::join(button->table().notes, " "))));
  if (!button->failure.isEmpty() && !button->isHidden())
    fail({row, nullptr, tr("The file")}, button->failure);
  return button->table();
}

// Formulas that share a field, with ; between them.
void ProblemForm::spot_list(const std::string& key, const Spot& spot, std::size_t count,
                            bool always_indexed) {
  spots_[key] = spot;
  const QString text = spot.field->text().trimmed();
  qsizetype from = 0;
  for (std::size_t i = 0; i < count && (count > 1 || always_indexed); ++i) {
    while (from < text.size() && (text[from].isSpace() || text[from] == ';')) ++from;
    (spots_[fmt::format("{}[{}]", key, i)] = spot).offset = static_cast<int>(from);
    from = text.indexOf(';', from) + 1;
  }
}

void ProblemForm::read_by_unknown(const std::string& key, const QString& subject,
                                  UnknownFields& fields, ByUnknown& formulas) {
  std::vector<std::string> unknowns = draft.problem.all_unknowns();
  unknowns.resize(std::min(unknowns.size(), limits::unknowns));
  const auto texts = fields.texts_for(unknowns);
  for (std::size_t i = 0; i < unknowns.size(); ++i)
    spots_[key] = spots_[fmt::format("{}.{}", key, unknowns[i])] = {fields.rows[i].first,
                                                                    fields.rows[i].second, subject};
  // What is typed keeps the form that the file had, if it can.
  const auto same = [&](const auto& entry) { return entry.second == texts.begin()->second; };
  const bool shared = texts.size() == unknowns.size() && std::ranges::all_of(texts, same) &&
                      (formulas.contains("") || (unknowns.size() == 1 && formulas.empty()));
  formulas = shared ? ByUnknown{{"", texts.begin()->second}} : texts;
}

void ProblemForm::read_domain() {
  std::vector<Coordinate>& coordinates = draft.problem.domain;
  coordinates.clear();
  spots_["problem.domain"] = {domain_->footer, nullptr, tr("The domain")};
  for (CoordinateRow* row : domain_->rows) {
    const Coordinate& coordinate = coordinates.emplace_back(row->value());
    spots_["problem.domain." + coordinate.name] = {row, nullptr, to_qt(coordinate.name)};
  }
  std::ranges::stable_sort(coordinates, {},
                           [](const Coordinate& one) { return coordinate_order(one.name); });
  // Counts of nodes mean nothing for another number of coordinates.
  if (std::exchange(dimensions_, coordinates.size()) == coordinates.size()) return;
  grid_->setText(dimensions_ == shown_.problem.domain.size()
                     ? to_qt(fmt::format("{}", fmt::join(shown_.points.grid, ", ")))
                     : QString());
}

void ProblemForm::read_equations() {
  Problem& problem = draft.problem;
  Formulas texts;
  std::vector<double> weights;
  for (EquationRow* row : equations_->rows) {
    spots_[equations_->rows.size() == 1 ? "problem.equation"
                                        : fmt::format("problem.equation[{}]", texts.size())] = {
        row, row->formula, tr("The equation")};
    texts.push_back(row->formula->value());
    weights.push_back(number_in({row, row->weight, tr("The weight")}));
  }
  spots_["problem.equation_weight"] = {equations_->footer, nullptr, tr("A weight")};
  spots_["problem.unknowns"] = {equations_->footer, unknowns_, tr("The list of unknowns")};
  problem.equations = texts;
  // Equal weights are one, unless the file listed them.
  if (std::ranges::count(weights, weights[0]) == std::ssize(weights) &&
      problem.equation_weights != weights)
    weights.resize(1);
  problem.equation_weights = weights;
  problem.unknowns = split_list(unknowns_->text().replace(' ', ',').toStdString(), ',');
  unknowns_->setPlaceholderText(to_qt(fmt::format("{}", fmt::join(problem.all_unknowns(), ", "))));
  read_by_unknown("problem.exact", tr("The exact solution"), *exact_, problem.exact);
}

void ProblemForm::read_define() {
  Problem& problem = draft.problem;
  problem.define.clear();
  problem.infer.clear();
  problem.fields.clear();
  for (std::set<std::string> seen; DefineRow* row : define_->rows) {
    const std::string name = row->name->value();
    const Spot spot{row, row->formula, to_qt(name)};
    const auto read = [this, row](const std::string& path) {
      const std::string own = row->name->value();
      return with_key(draft, "problem.fields", fmt::format("{{ {} = {} }}", toml_text(own), path))
          .problem.fields[own];
    };
    const DataTable table = table_in(row, row->table, read);
    if (name.empty() && row->formula->value().empty()) continue;
    if (!formula::is_name(name)) {
      fail({row, row->name, tr("A name")},
           tr("starts with a letter, and has only letters, digits and _"));
    } else if (!seen.insert(name).second) {
      fail({row, row->name, to_qt(name)}, tr("is defined twice"));
    } else if (row->kind->currentIndex() == DefineRow::defined) {
      problem.define[name] = row->formula->value();
      spots_["problem.define." + name] = spot;
    } else if (row->kind->currentIndex() == DefineRow::inferred) {
      problem.infer[name] = number_in(spots_["problem.infer." + name] = spot);
    } else {
      problem.fields[name] = table;
      spots_["problem.fields." + name] = {row, nullptr, to_qt(name)};
    }
  }
}

void ProblemForm::read_shapes() {
  draft.problem.shapes.clear();
  spots_["problem.shapes"] = {shapes_->footer, nullptr, tr("The list of shapes")};
  for (ShapeRow* row : shapes_->rows) {
    const std::string key =
        "problem.shapes." + draft.problem.shapes.emplace_back(row->value()).name;
    spots_[key] = {row, nullptr, tr("The shape")};
    spots_[key + ".centre"] = {row, row->first, tr("The centre")};
    spots_[key + ".radius"] = {row, row->second, tr("The radius")};
    spots_[key + ".low"] = {row, row->first, tr("The corner")};
    spots_[key + ".high"] = {row, row->second, tr("The corner")};
    spots_[key + ".polygon"] = spots_[key + ".inside"] = {row, row->first, tr("The shape")};
  }
  draft.problem.region = region_->value();
  spots_["problem.region"] = {region_row_, region_, tr("The region")};
}

void ProblemForm::read_boundary() {
  Problem& problem = draft.problem;
  problem.boundary.clear();
  spots_["problem.boundary"] = {boundary_->footer, nullptr, tr("The boundary")};
  for (ConditionRow* row : boundary_->rows) {
    const std::string key = fmt::format("problem.boundary[{}]", problem.boundary.size());
    colour(*row->swatch, problem.boundary.size());
    row->offer_parts(part_names(problem));
    const Formulas conditions = row->value().conditions;
    const auto read = [this, conditions](const std::string& path) {
      return with_key(draft, "problem.boundary", block_with(path, conditions))
          .problem.boundary.back()
          .points;
    };
    table_in(row, row->table, read, conditions);
    BoundaryBlock& block = problem.boundary.emplace_back(row->value());
    block.weight = number_in(spots_[key + ".weight"] = {row, row->weight, tr("The weight")});
    spot_list(key + ".condition", {row, row->condition, tr("The condition")},
              block.conditions.size());
    spots_[key] = spots_[key + ".where"] =
        spots_[key + ".file"] = {row, nullptr, tr("The condition")};
    spots_[key + ".at"] = {row, row->at, tr("The list")};
    spots_[key + ".only"] = {row, row->only, tr("The comparison")};
  }
  no_boundary_->setVisible(problem.boundary.empty());
  problem.no_boundary = problem.boundary.empty() && no_boundary_->isChecked();
  const auto is_typed = [](const auto& row) { return !row.second->value().empty(); };
  const bool by_default = problem.boundary.empty() && !problem.no_boundary && data_->rows.empty() &&
                          std::ranges::none_of(transform_->rows, is_typed);
  if (by_default && problem.exact.empty())
    fail(
        {boundary_->footer, nullptr, tr("The problem")},
        tr("needs a condition, or else an exact solution. Click a part in the drawing to add one"));
  boundary_->footer->set_hint(
      by_default ? tr("With none, the exact solution is imposed on the boundary and at the start.")
                 : QString());
}

void ProblemForm::read_data() {
  Problem& problem = draft.problem;
  problem.data.clear();
  for (DataRow* row : data_->rows) {
    const std::string key = fmt::format("problem.data[{}]", problem.data.size());
    colour(*row->swatch, problem.boundary.size() + problem.data.size());
    const Formulas conditions = split_list(row->condition->value(), ';');
    const auto read = [this, conditions](const std::string& path) {
      return with_key(draft, "problem.data", block_with(path, conditions))
          .problem.data.back()
          .table;
    };
    const DataTable table = table_in(row, row->table, read, conditions);
    if (table.columns.empty()) fail({row, nullptr, tr("Choose")}, tr("the table of measurements"));
    problem.data.push_back(
        {table, conditions,
         number_in(spots_[key + ".weight"] = {row, row->weight, tr("The weight")})});
    spots_[key] = spots_[key + ".file"] = {row, nullptr, tr("The table")};
    spot_list(key + ".condition", {row, row->condition, tr("The condition")},
              problem.data.back().conditions.size());
  }
  spots_["problem.reference"] = {reference_row_, nullptr, tr("The reference")};
  problem.reference = table_in(reference_row_, reference_, [this](const std::string& path) {
    return with_key(draft, "problem.reference", path).problem.reference;
  });
}

void ProblemForm::read_scale() {
  Problem& problem = draft.problem;
  ByUnknown ranges{{problem.all_unknowns().front(), ""}};  // so that they stay by name
  read_by_unknown("problem.typical", tr("The range"), *typical_, ranges);
  typical_->setVisible(scale_->isChecked());
  problem.typical.clear();
  for (const auto& [name, text] : ranges) {
    for (const std::string& bound : split_list(scale_->isChecked() ? text : "", ','))
      problem.typical[name].push_back(parse_number(bound).value_or(NAN));
  }
  if (chosen_scale_ != scale_->isChecked()) chosen_scale_.reset();
  draft.scale_open = chosen_scale_.has_value();
  if (draft.scale_open && problem.typical.empty()) return;
  problem.scale = scale_->isChecked() ? Scaling::automatic : Scaling::none;
  draft.scale_notice.clear();
}

void ProblemForm::read_points() {
  Points& points = draft.points;
  points.layout = static_cast<Layout>(layout_->currentIndex());
  for (QWidget* widget : grid_widgets_) widget->setVisible(points.layout == Layout::grid);
  for (QWidget* widget : scattered_widgets_) widget->setVisible(points.layout != Layout::grid);
  spots_["points"] = {points_row_, nullptr, tr("The points")};
  spots_["points.file"] = {resample_row_, nullptr, tr("The table")};
  points.grid = counts_in("points.grid", {points_row_, grid_, tr("The grid")}, false, points.grid);
  points.interior = counts_in("points.interior", {points_row_, interior_, tr("The count")}, true,
                              {points.interior})[0];
  points.boundary = counts_in("points.boundary", {points_row_, on_boundary_, tr("The count")}, true,
                              {points.boundary})[0];
  points.file = table_in(resample_row_, points_file_, [this](const std::string& path) {
    return with_key(draft, "points.file", path).points.file;
  });
  points.resample =
      counts_in("points.resample", {resample_row_, resample_, tr("The count")}, true, {0})[0];
  adaptive_->setEnabled(points.resample > 0);
  points.adaptive = adaptive_->isEnabled() && adaptive_->isChecked();
}

void ProblemForm::read_network() {
  Network& network = draft.network;
  network.hidden = counts_in("network.hidden", {network_row_, hidden_, tr("The list of widths")},
                             false, network.hidden);
  network.activation = static_cast<Activation>(activation_->currentIndex());
  network.output_bias = bias_->isChecked();
  network.normalize = normalize_->isChecked();
  network.features = split_list(features_->value(), ';');
  spot_list("network.features", {inputs_row_, features_, tr("The feature")},
            network.features.size(), true);
  network.fourier = {
      counts_in("network.fourier.count", {inputs_row_, fourier_count_, tr("The count")}, true,
                {0})[0],
      number_in(spots_["network.fourier.scale"] = {inputs_row_, fourier_scale_, tr("The scale")})};
  read_by_unknown("network.transform", tr("The transform"), *transform_, network.transform);
}

}  // namespace pinnscope
