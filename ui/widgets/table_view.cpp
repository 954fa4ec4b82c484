// Tables can have thousands of rows, so their cells are formatted only as they scroll into view.
#include "ui/widgets/table_view.h"

#include <QHeaderView>
#include <QTableView>

#include "ui/plots/remark.h"
#include "ui/widgets/controls.h"

namespace pinnscope {
namespace {

class TableModel : public QAbstractTableModel {
 public:
  explicit TableModel(QTableView* view) : QAbstractTableModel(view), view_(view) {}

  void show_table(Table table) {
    beginResetModel();
    table_ = std::move(table);
    endResetModel();
  }

  [[nodiscard]] int rowCount(const QModelIndex& parent) const override {
    return parent.isValid() ? 0 : static_cast<int>(table_.rows.size());
  }
  [[nodiscard]] int columnCount(const QModelIndex& parent) const override {
    return parent.isValid() ? 0 : static_cast<int>(table_.columns.size());
  }

  [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override {
    const std::vector<Cell>& row = table_.rows[static_cast<std::size_t>(index.row())];
    if (index.column() >= std::ssize(row)) return {};
    const Cell& cell = row[static_cast<std::size_t>(index.column())];
    const auto* text = std::get_if<std::string>(&cell);
    if (role == Qt::DisplayRole) return to_qt(display(cell));
    if (role == Qt::TextAlignmentRole) {
      return ((text != nullptr ? Qt::AlignLeft : Qt::AlignRight) | Qt::AlignVCenter).toInt();
    }
    if (role == Qt::ForegroundRole && text != nullptr) {
      if (*text == name(Finding::holds)) return theme_of(*view_).good;
      if (*text == name(Finding::fails)) return theme_of(*view_).bad;
      if (*text == name(Finding::inconclusive)) return theme_of(*view_).caution;
    }
    return {};
  }

  [[nodiscard]] QVariant headerData(int section, Qt::Orientation orientation,
                                    int role) const override {
    if (role != Qt::DisplayRole || orientation != Qt::Horizontal || section >= columnCount({}))
      return {};
    return to_qt(table_.columns[static_cast<std::size_t>(section)]).replace(u'_', u' ');
  }

 private:
  QTableView* view_;
  Table table_;
};

}  // namespace

QTableView* new_table(const QString& name, const QString& help) {
  auto* view = described(new QTableView, name, help);
  view->setModel(new TableModel(view));
  view->setAlternatingRowColors(true);
  view->setTabKeyNavigation(false);
  view->setVerticalScrollMode(QAbstractItemView::ScrollPerPixel);
  view->verticalHeader()->hide();
  view->horizontalHeader()->setResizeContentsPrecision(50);
  return view;
}

void fill(QTableView& view, Table table) {
  static_cast<TableModel*>(view.model())->show_table(std::move(table));
}

}  // namespace pinnscope
