#include "ui/editors/diagnosis_dialog.h"

#include <QDialog>
#include <QDialogButtonBox>
#include <QGridLayout>
#include <QLabel>
#include <QPushButton>
#include <QScrollArea>
#include <QVBoxLayout>
#include <algorithm>

#include "core/experiment/experiment_file.h"
#include "ui/session/lab.h"
#include "ui/widgets/controls.h"

namespace pinnscope {

void show_diagnosis(QWidget& window, Lab& lab, const Diagnosis& diagnosis,
                    const Experiment& experiment) {
  delete window.findChild<QDialog*>("Diagnosis");
  auto* dialog = new QDialog(&window);
  dialog->setObjectName("Diagnosis");
  dialog->setWindowTitle(QObject::tr("Diagnosis"));
  dialog->setAttribute(Qt::WA_DeleteOnClose);

  auto* page = new QWidget;
  auto* grid = new QGridLayout(page);
  grid->setColumnStretch(0, 1);
  const auto add_line = [grid](const QString& text, int indent, int columns = 2) {
    QLabel* line = plain_label();
    line->setText(text);
    line->setIndent(indent);
    grid->addWidget(line, grid->rowCount(), 0, 1, columns);
    return line;
  };
  add_line(to_qt(diagnosis.summary), 0);
  for (const Diagnosis::Finding& finding : diagnosis.findings) {
    QString title = to_qt(finding.code).replace('-', ' ');
    title[0] = title[0].toUpper();
    QLabel* heading = add_line(title, 0);
    QFont bold = heading->font();
    bold.setBold(true);
    heading->setFont(bold);
    heading->setContentsMargins(0, 10, 0, 0);
    add_line(to_qt(finding.message), 0);
    for (const Remedy& remedy : finding.remedies) {
      add_line(to_qt(describe(remedy)), 14, 1);
      auto* apply =
          described(new QPushButton(QObject::tr("Apply")),
                    QObject::tr("Apply %1").arg(to_qt(remedy.description)),
                    QObject::tr("Runs the experiment again with this change. Undo takes it back."));
      apply->setAutoDefault(false);
      grid->addWidget(apply, grid->rowCount() - 1, 1);
      QObject::connect(apply, &QPushButton::clicked, &lab, [&lab, experiment, set = remedy.set] {
        lab.edit([&](Experiment& edited) { edited = with_overrides(experiment, set); });
        lab.play();
      });
    }
    for (const Remedy& remedy : finding.did_not_help)
      add_line(QObject::tr("Did not help. ") + to_qt(describe(remedy)), 14)
          ->setForegroundRole(QPalette::PlaceholderText);
  }
  grid->setRowStretch(grid->rowCount(), 1);

  auto* scroll = new QScrollArea;
  scroll->setWidget(page);
  scroll->setWidgetResizable(true);
  scroll->setFrameShape(QFrame::NoFrame);
  auto* buttons = new QDialogButtonBox(QDialogButtonBox::Close);
  QObject::connect(buttons, &QDialogButtonBox::rejected, dialog, &QDialog::close);
  auto* column = new QVBoxLayout(dialog);
  column->addWidget(scroll);
  column->addWidget(buttons);
  const int width = std::min(90 * window.fontMetrics().horizontalAdvance('0'), window.width());
  dialog->resize(width, std::min(page->heightForWidth(width - 40) + 80, window.height()));
  dialog->show();
}

}  // namespace pinnscope
