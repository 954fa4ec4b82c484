// A study's result under three tabs: its figure, its claims and its tables.
#pragma once

#include <QTabWidget>
#include <memory>

#include "core/study/result.h"

class QComboBox;
class QTableView;

namespace pinnscope {

class FigureView;
class Remark;

class ResultView : public QTabWidget {
  Q_OBJECT

 public:
  explicit ResultView(QWidget* parent = nullptr);

  // The chosen figure and table stay chosen as a result fills in.
  void show_result(std::shared_ptr<const StudyResult> result);

  [[nodiscard]] FigureView* figure_view() const { return figure_; }

 signals:
  void experiment_chosen(const pinnscope::Experiment& experiment);

 protected:
  void resizeEvent(QResizeEvent* event) override;

 private:
  void show_figure();
  void show_table();

  std::shared_ptr<const StudyResult> result_;
  QComboBox* figure_menu_;
  FigureView* figure_;
  Remark* notices_;
  QTableView* claims_;
  QComboBox* table_menu_;
  QTableView* table_;
};

}  // namespace pinnscope
