#include "ui/window/log_dialog.h"

#include <QDialogButtonBox>
#include <QPushButton>
#include <QVBoxLayout>

#include "ui/export/export_dialog.h"
#include "ui/plots/figure_view.h"
#include "ui/widgets/controls.h"

namespace pinnscope {

QDialog* log_dialog(Figure log, const Theme& theme, QWidget* parent) {
  auto* dialog = new QDialog(parent);
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  dialog->setObjectName("Monitor's log");
  dialog->setWindowTitle(to_qt(log.title));
  auto* view = new FigureView;
  view->set_theme(theme);
  view->set_figure(std::move(log));
  auto* buttons = new QDialogButtonBox(QDialogButtonBox::Close);
  QObject::connect(buttons, &QDialogButtonBox::rejected, dialog, &QDialog::close);
  QObject::connect(buttons->addButton(QObject::tr("Export figure…"), QDialogButtonBox::ActionRole),
                   &QPushButton::clicked, dialog, [dialog, view] {
                     auto* exporter =
                         new ExportDialog(view->shown_figure(), {}, "training", dialog);
                     exporter->setAttribute(Qt::WA_DeleteOnClose);
                     exporter->open();
                   });
  auto* layout = new QVBoxLayout(dialog);
  layout->addWidget(view, 1);
  layout->addWidget(buttons);
  return dialog;
}

}  // namespace pinnscope
