// The problem editor's fields. Every keystroke builds the experiment anew from them, and validates
// it as a file would be.
#pragma once

#include <QCheckBox>

#include "ui/editors/problem_editor_rows.h"

namespace pinnscope {

class ProblemForm : public QWidget {
 public:
  // `checked` is called after each edit.
  explicit ProblemForm(Edited checked);

  void show_experiment(const Experiment& experiment);
  void focus_equation();
  // Goes to the condition on a part of the boundary, and adds one if it has none.
  void edit_condition_on(const std::string& part);
  // Shows each by its field.
  void show_mistakes(const std::vector<Diagnostic>& found);

  Experiment base, draft;
  int mistakes = 0;
  QStringList elsewhere;  // the mistakes that have no field

 private:
  // Where the mistakes of a key are shown, and what the message calls it.
  struct Spot {
    FieldRow* row;
    FormulaField* field;
    QString subject;
    int offset = 0;  // of the formula among those in the field, in characters
  };

  void lay_out();
  void connect_lists();
  void check();
  void fail(const Spot& spot, const QString& message, int column = 0);
  double number_in(const Spot& spot);
  DataTable table_in(FieldRow* row, TableButton* button, const TableButton::Read& read,
                     const Formulas& conditions = {});
  void spot_list(const std::string& key, const Spot& spot, std::size_t count,
                 bool always_indexed = false);
  void read_by_unknown(const std::string& key, const QString& subject, UnknownFields& fields,
                       ByUnknown& formulas);

  void read_domain();
  void read_equations();
  void read_define();
  void read_shapes();
  void read_boundary();
  void read_data();
  void read_scale();
  void read_points();
  void read_network();
  std::vector<std::int64_t> counts_in(const std::string& key, const Spot& spot, bool one,
                                      std::vector<std::int64_t> kept);

  void guess_coordinates();
  void add_coordinate();
  void add_definition();
  void add_shape();
  void add_unknown();
  void unfold(const QWidget* part);

  Edited checked_;
  Edited edited_ = [this] { check(); };
  Experiment shown_;
  std::size_t dimensions_ = 0;
  std::vector<std::string> guessed_;  // coordinates that were added for a derivative
  std::map<std::string, Spot> spots_;
  QString undefined_;  // a name that a formula uses
  std::vector<std::pair<QAbstractButton*, QWidget*>> folds_;
  QPushButton* solve_for_;

  RowList<EquationRow>* equations_;
  RowList<CoordinateRow>* domain_;
  RowList<DefineRow>* define_;
  RowList<ShapeRow>* shapes_;
  RowList<ConditionRow>* boundary_;
  RowList<DataRow>* data_;
  UnknownFields *exact_, *transform_, *typical_;
  FieldRow *region_row_, *reference_row_, *scale_row_, *points_row_, *resample_row_, *network_row_,
      *inputs_row_;
  FormulaField *unknowns_, *region_, *grid_, *interior_, *on_boundary_, *resample_, *hidden_,
      *features_, *fourier_count_, *fourier_scale_;
  std::vector<QWidget*> grid_widgets_, scattered_widgets_;
  TableButton *reference_, *points_file_;
  QComboBox *layout_, *activation_;
  std::optional<bool> chosen_scale_;  // what its box shows, until the user decides
  QCheckBox *no_boundary_, *scale_, *adaptive_, *bias_, *normalize_;
  QLineEdit* title_;
};

}  // namespace pinnscope
