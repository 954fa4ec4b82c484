// Only the table that is in front is filled.
#include "ui/studies/result_view.h"

#include <QComboBox>
#include <QHeaderView>
#include <QScrollArea>
#include <QTableView>
#include <QVBoxLayout>

#include "ui/plots/figure_view.h"
#include "ui/plots/remark.h"
#include "ui/studies/study_export.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/table_view.h"

namespace pinnscope {
namespace {

enum Tab : std::uint8_t { figure_tab, claims_tab, tables_tab };

void offer(QComboBox& menu, const QStringList& titles) {
  const QSignalBlocker blocker(menu);
  while (menu.count() > titles.size()) menu.removeItem(menu.count() - 1);
  for (int i = 0; i < titles.size(); ++i) {
    if (i == menu.count()) menu.addItem({});
    menu.setItemText(i, titles[i]);
  }
}

QWidget* stacked(std::initializer_list<QWidget*> widgets) {
  auto* page = new QWidget;
  auto* column = new QVBoxLayout(page);
  column->setContentsMargins(0, 4, 0, 0);
  for (QWidget* widget : widgets) column->addWidget(widget);
  return page;
}

}  // namespace

ResultView::ResultView(QWidget* parent)
    : QTabWidget(parent),
      result_(std::make_shared<StudyResult>()),
      figure_menu_(described(narrow_combo(), tr("Which figure"),
                             tr("Which of the study's figures to show."))),
      figure_(new FigureView),
      notices_(new Remark),
      claims_(new_table(
          tr("Claims"),
          tr("What the papers report or the theory predicts, beside what this run measured."))),
      table_menu_(
          described(narrow_combo(), tr("Which table"), tr("Which of the study's tables to show."))),
      table_(new_table(tr("Table"), tr("Numbers to four digits. Saved tables have all of them."))) {
  setDocumentMode(true);
  setAccessibleName(tr("Results"));
  auto* scroller = new QScrollArea;
  scroller->setWidget(figure_);
  scroller->setWidgetResizable(true);
  scroller->setFrameShape(QFrame::NoFrame);
  scroller->setFocusPolicy(Qt::NoFocus);
  addTab(stacked({figure_menu_, notices_, scroller}), tr("Figure"));
  addTab(stacked({claims_}), {});
  addTab(stacked({table_menu_, table_}), tr("Tables"));
  claims_->horizontalHeader()->setSectionResizeMode(QHeaderView::Stretch);
  claims_->verticalHeader()->setSectionResizeMode(QHeaderView::ResizeToContents);

  connect(figure_menu_, &QComboBox::currentIndexChanged, this, [this] {
    show_figure();
    figure_->reset_zoom();
  });
  connect(table_menu_, &QComboBox::currentIndexChanged, this, &ResultView::show_table);
  connect(this, &QTabWidget::currentChanged, this, &ResultView::show_table);
  connect(figure_, &FigureView::panel_clicked, this,
          [this](const QString& panel, double x, double y) {
            const auto found = result_->experiment_at.find(panel.toStdString());
            if (found != result_->experiment_at.end()) emit experiment_chosen(found->second(x, y));
          });
  connect(figure_, &FigureView::filling_changed, this, &ResultView::show_figure);
}

void ResultView::show_result(std::shared_ptr<const StudyResult> result) {
  result_ = std::move(result);
  QStringList titles;
  for (const Figure& figure : result_->figures) titles.append(to_qt(figure.title));
  offer(*figure_menu_, titles);
  figure_menu_->setVisible(titles.size() > 1);

  titles = QStringList{tr("Summary")};
  for (const Table& table : result_->tables) titles.append(to_qt(table.title));
  offer(*table_menu_, titles);

  QStringList notices;
  for (const std::string& notice : result_->notices) notices.append(to_qt(notice));
  notices_->say(notices.join(u' '), &Theme::caution);
  notices_->setVisible(!notices.isEmpty());

  const auto claims = result_->claims.size();
  fill(*claims_, claims_for_reading(*result_));
  claims_->horizontalHeader()->setSectionResizeMode(3, QHeaderView::ResizeToContents);
  setTabText(claims_tab, claims == 0 ? tr("Claims") : tr("Claims (%1)").arg(claims));
  setTabEnabled(tables_tab, result_->units > 0);
  setTabEnabled(claims_tab, claims > 0);
  if (result_->units_done == 0) setCurrentIndex(figure_tab);
  show_figure();
  show_table();
}

void ResultView::resizeEvent(QResizeEvent* event) {
  QTabWidget::resizeEvent(event);
  figure_->setMinimumHeight(figure_->readable_height());
}

void ResultView::show_figure() {
  const auto chosen = static_cast<std::size_t>(figure_menu_->currentIndex());
  figure_->set_figure(chosen < result_->figures.size() ? result_->figures[chosen] : Figure());
  figure_->setMinimumHeight(figure_->readable_height());
}

void ResultView::show_table() {
  if (currentIndex() != tables_tab) return;
  const auto chosen = static_cast<std::size_t>(table_menu_->currentIndex() - 1);
  if (chosen < result_->tables.size()) {
    fill(*table_, result_->tables[chosen]);
  } else {
    Table summary{.columns = {"quantity", "value"}};
    for (const SummaryEntry& entry : result_->summary)
      summary.rows.push_back({entry.key, entry.value});
    fill(*table_, std::move(summary));
  }
  table_->resizeColumnsToContents();
}

}  // namespace pinnscope
