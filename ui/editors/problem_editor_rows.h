// The parts of a problem that come in any number, each as one row that reads as a phrase.
#pragma once

#include <QComboBox>
#include <variant>

#include "core/experiment/experiment.h"
#include "ui/editors/problem_editor_lists.h"

namespace pinnscope {

// Shows the size of a table, and lets the user choose another file or none.
class TableButton : public QPushButton {
 public:
  using Read = std::function<DataTable(const std::string& quoted_path)>;  // throws InputError
  TableButton(const QString& name, const QString& help, DataTable table, Edited edited);

  void set_table(DataTable table);
  void choose();
  void open(const QString& path);
  // Reads the file again if `conditions` have changed, since only the columns that they use are
  // kept.
  void follow(const Formulas& conditions);
  [[nodiscard]] const DataTable& table() const { return table_; }

  Read read;
  QString failure;  // why the last file could not be read

 private:
  void load(const QString& path);

  DataTable table_;
  QString path_;  // empty unless a file was chosen here
  Formulas conditions_;
  Edited edited_;
};

struct EquationRow : FieldRow {
  EquationRow(const std::pair<std::string, double>& equation, const Edited& edited);

  FormulaField *formula, *weight;
};

struct CoordinateRow : FieldRow {
  CoordinateRow(const Coordinate& coordinate, const Edited& edited);
  [[nodiscard]] Coordinate value() const;

  QComboBox* name;
  FormulaField *low, *high;
};

// A formula, a coefficient's first guess, or a field's table.
struct DefineRow : FieldRow {
  using Meaning = std::variant<std::string, double, DataTable>;
  enum Kind : std::uint8_t { defined, inferred, tabulated };
  DefineRow(const std::pair<std::string, Meaning>& entry, const Edited& edited);

  FormulaField* name;
  QComboBox* kind;
  FormulaField* formula;
  TableButton* table;
};

struct ShapeRow : FieldRow {
  ShapeRow(const RegionShape& shape, const Edited& edited);
  [[nodiscard]] RegionShape value() const;

  FormulaField* name;
  QComboBox* kind;
  QLabel *first_words, *second_words;
  FormulaField *first, *second;

 private:
  void show_kind() const;
};

struct ConditionRow : FieldRow {
  ConditionRow(const BoundaryBlock& given, const Edited& edited);
  // Parts that are ticked but gone from the problem are forgotten.
  void offer_parts(const std::vector<std::string>& parts);
  [[nodiscard]] BoundaryBlock value() const;  // without its weight

  BoundaryBlock block;  // what has no field of its own
  QLabel* swatch;       // the colour of its points in the drawing
  FormulaField *condition, *at, *only, *weight;
  QPushButton* parts_button;
  TableButton* table;

 private:
  enum class Placed : std::uint8_t { on_parts, at_points, by_table };

  Edited edited_;
  Placed placed_;
  std::vector<std::string> offered_;
};

struct DataRow : FieldRow {
  DataRow(const DataBlock& block, const Edited& edited);

  QLabel* swatch;
  TableButton* table;
  FormulaField *condition, *weight;
};

// A field for each unknown. What was typed for one comes back if its name does.
class UnknownFields : public QWidget {
 public:
  UnknownFields(QString name, QString help, QString placeholder, Edited edited);

  void set_texts(const std::map<std::string, std::string>& texts);
  // Makes a row for each, and gives the texts that are not empty.
  std::map<std::string, std::string> texts_for(const std::vector<std::string>& unknowns);

  std::vector<std::pair<FieldRow*, FormulaField*>> rows;

 private:
  QString name_, help_, placeholder_;
  Edited edited_;
  std::vector<std::string> unknowns_;
  std::map<std::string, std::string> texts_;
};

}  // namespace pinnscope
