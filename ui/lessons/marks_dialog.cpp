// Three tabs: the students, their predictions as bars, and the files that were skipped.
#include "ui/lessons/marks_dialog.h"

#include <QDialogButtonBox>
#include <QHeaderView>
#include <QPushButton>
#include <QTabWidget>
#include <QTableView>
#include <QTextBrowser>
#include <QVBoxLayout>

#include "core/support/text.h"
#include "ui/plots/remark.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/path_dialog.h"
#include "ui/widgets/table_view.h"

namespace pinnscope {
namespace {

QString escaped(const std::string& text) { return to_qt(text).toHtmlEscaped(); }

QString poll_text(const Poll& poll, const Theme& theme) {
  constexpr int full_bar = 200;  // pixels
  QString text = "<p style='margin: 14px 0 4px'><span style='color:" + theme.faint_ink.name() +
                 "'>" + escaped(poll.lesson + " · " + poll.step) + "</span><br><b>" +
                 escaped(poll.question) + "</b></p>";
  if (poll.voters() == 0) return text + QObject::tr("Nobody predicted it.");
  for (std::size_t choice = 0; choice < poll.choices.size(); ++choice) {
    const bool expected = choice == poll.expected;
    const int bar = 1 + qRound(full_bar * poll.share(choice));
    text += QString(
                "<table cellspacing='0' style='margin-bottom: 3px'><tr>"
                "<td width='%1' bgcolor='%2'></td><td width='%3' bgcolor='%4'></td>"
                "<td width='120' align='right'>%5 of %6, %7%&nbsp;&nbsp;&nbsp;</td><td>")
                .arg(bar)
                .arg((expected ? theme.good : theme.faint_ink).name())
                .arg(full_bar + 2 - bar)
                .arg(theme.grid.name())
                .arg(poll.votes[choice])
                .arg(poll.voters())
                .arg(qRound(100 * poll.share(choice))) +
            escaped(poll.choices[choice]) + (expected ? " <b>✓</b>" : "") + "</td></tr></table>";
  }
  return text;
}

}  // namespace

MarksDialog::MarksDialog(Marks marks, QWidget* parent) : QDialog(parent), marks_(std::move(marks)) {
  setWindowTitle(tr("Marks"));
  setObjectName("Marks");
  QTableView* students =
      new_table(tr("Students"),
                tr("An exercise has 1 if its settings met the goal when they were run again."));
  fill(*students, marks_.students);
  students->setWordWrap(false);
  students->horizontalHeader()->setDefaultAlignment(Qt::AlignLeft);
  students->resizeColumnsToContents();

  auto* polls = described(new QTextBrowser, tr("Predictions"),
                          tr("The share of those who predicted. The expected answer has a tick."));
  QString text;
  for (const Poll& poll : marks_.polls) text += poll_text(poll, theme_of(*this));
  polls->setHtml(text);

  auto* notes = described(new QTextBrowser, tr("Notes"), tr("What could not be marked, and why."));
  QStringList lines;
  for (const std::string& note : marks_.notes) lines << to_qt(note);
  notes->setPlainText(lines.join("\n\n"));

  auto* tabs =
      described(new QTabWidget, tr("Views of the marks"), tr("By student or by question."));
  tabs->addTab(students, tr("Students (%1)").arg(marks_.students.rows.size()));
  tabs->setTabVisible(tabs->addTab(polls, tr("Predictions")), !marks_.polls.empty());
  tabs->setTabVisible(tabs->addTab(notes, tr("Notes (%1)").arg(lines.size())), !lines.isEmpty());

  auto* status = new Remark;
  status->setObjectName("Marks status");
  status->say(lines.isEmpty() ? tr("Marked against %1.").arg(to_qt(listed(marks_.lessons)))
                              : lines.front() + (lines.size() > 1 ? tr(" (more under Notes)") : ""),
              lines.isEmpty() ? &Theme::faint_ink : &Theme::caution);
  auto* buttons = new QDialogButtonBox(QDialogButtonBox::Close);
  auto* save =
      described(buttons->addButton(tr("&Save as CSV…"), QDialogButtonBox::ActionRole),
                tr("Save the marks"), tr("The students' rows, and the predictions beside."));
  connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
  connect(save, &QPushButton::clicked, this, [this, status] {
    const QString path =
        ask_to_save(this, tr("Save the marks"), tr("CSV table (*.csv)"), "marks.csv");
    if (path.isEmpty()) return;
    status->attempt([&] {
      status->say(tr("Saved %1").arg(both_names(path, save_marks(marks_, path.toStdU16String()))),
                  &Theme::good);
    });
  });

  auto* column = new QVBoxLayout(this);
  column->addWidget(tabs, 1);
  column->addWidget(status);
  column->addWidget(buttons);
  resize(QSize(960, 560).boundedTo(parent->size()));
}

}  // namespace pinnscope
