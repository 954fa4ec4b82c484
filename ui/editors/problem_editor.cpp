#include "ui/editors/problem_editor.h"

#include <QDialogButtonBox>
#include <QGridLayout>
#include <QMenu>
#include <QScreen>
#include <QScrollArea>
#include <QTimer>

#include "core/lab/problem_draft.h"
#include "ui/editors/problem_form.h"
#include "ui/editors/region_view.h"
#include "ui/session/latest_job.h"

namespace pinnscope {

struct ProblemEditor::Parts {
  // Placing the points may take a while, so the drawing and what it finds come a moment later.
  void checked() {
    show_status();
    sketcher.cancel();
    sketcher.submit([this, draft = form->draft](const Progress&) -> LatestJob::Delivery {
      return [this, sketch = sketch_of(draft)] {
        form->show_mistakes(sketch.mistakes);
        if (!sketch.mistakes.empty()) show_status();
        QStringList lines;
        for (const std::string& remark : sketch.remarks) lines << to_qt(remark);
        remarks->say(lines.isEmpty() ? tr("Click a part of the boundary to give it a condition.")
                                     : lines.join("\n\n"),
                     lines.isEmpty() ? &Theme::faint_ink : &Theme::caution);
        drawing->show_sketch(sketch);
      };
    });
  }

  void show_status() const {
    run->setEnabled(form->mistakes == 0);
    if (form->mistakes > 0) {
      const bool marked = form->elsewhere.isEmpty();
      status->say(
          marked ? tr("Mend what is marked in red, and then run it.") : form->elsewhere.join('\n'),
          marked ? &Theme::faint_ink : &Theme::bad);
      return;
    }
    const bool restarts = form->draft.training.start != form->base.training.start;
    status->say(
        tr("The network has %1 parameters.").arg(form->draft.parameter_count()) +
        (restarts
             ? tr(" The old minimizers do not fit this problem, so it starts from random weights.")
             : ""));
  }

  Experiment unmodified;  // the draft as it was set or applied
  ProblemForm* form = new ProblemForm([this] { checked(); });
  RegionView* drawing = new RegionView;
  Remark* remarks = described(new Remark, tr("Warnings"),
                              tr("What may be wrong with the problem as it is posed."));
  Remark* status = described(new Remark, tr("Status"), tr("Whether the problem can run."));
  QPushButton* run = described(new QPushButton(tr("&Run")), tr("Run"),
                               tr("Train on this problem in the live lab."));
  LatestJob sketcher;
};

ProblemEditor::ProblemEditor(QWidget* parent) : QDialog(parent), parts_(std::make_unique<Parts>()) {
  ProblemForm* form = parts_->form;
  setWindowTitle(tr("Edit the problem"));
  auto* starters = described(new QPushButton(tr("&New")), tr("New problem"),
                             tr("Start afresh from a small example."));
  starters->setMenu(new QMenu(starters));
  for (const Experiment& starter : starter_problems()) {
    starters->menu()->addAction(to_qt(starter.title), this, [=] {
      form->base = starter;
      form->show_experiment(starter);
      form->focus_equation();
    });
  }
  auto* buttons = new QDialogButtonBox(QDialogButtonBox::Close);
  buttons->addButton(parts_->run, QDialogButtonBox::AcceptRole);
  buttons->addButton(starters, QDialogButtonBox::ResetRole);

  auto* scroller = new QScrollArea;
  scroller->setWidget(form);
  scroller->setWidgetResizable(true);
  scroller->setFrameShape(QFrame::NoFrame);
  scroller->setFocusPolicy(Qt::NoFocus);
  auto* grid = new QGridLayout(this);
  grid->addWidget(scroller, 0, 0, 2, 1);
  grid->addWidget(parts_->drawing, 0, 1);
  grid->addWidget(parts_->remarks, 1, 1);
  grid->addWidget(parts_->status, 2, 0, 1, 2);
  grid->addWidget(buttons, 3, 0, 1, 2);
  grid->setColumnStretch(0, 5);
  grid->setColumnStretch(1, 3);
  grid->setRowStretch(0, 1);
  for (QAbstractButton* button : buttons->buttons())
    static_cast<QPushButton*>(button)->setAutoDefault(false);
  parts_->run->setDefault(true);
  resize(
      QSize(fontMetrics().horizontalAdvance('0') * 145, 680).boundedTo(screen()->availableSize()));

  connect(parts_->drawing, &RegionView::part_clicked, this, [=](const QString& part) {
    form->edit_condition_on(part.toStdString());
    QTimer::singleShot(0, scroller, [=] { scroller->ensureWidgetVisible(form->focusWidget()); });
  });
  connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
  connect(parts_->run, &QPushButton::clicked, this, [this, form] {
    form->base = parts_->unmodified = form->draft;
    parts_->status->say(tr("It is running in the live lab."), &Theme::good);
    emit applied(experiment());
  });
  set_experiment(starter_problems().front());
}

ProblemEditor::~ProblemEditor() = default;

void ProblemEditor::set_experiment(const Experiment& experiment) {
  ProblemForm& form = *parts_->form;
  form.base = experiment.kind == ModelKind::pinn ? experiment : starter_problems().front();
  form.base.origin = {};  // the file's lines no longer apply
  form.show_experiment(form.base);
  parts_->unmodified = form.draft;
  form.focus_equation();
}

Experiment ProblemEditor::experiment() const { return parts_->form->draft; }
bool ProblemEditor::valid() const { return parts_->form->mistakes == 0; }
bool ProblemEditor::modified() const { return !(parts_->form->draft == parts_->unmodified); }

void ProblemEditor::show_failure(const QString& message) {
  parts_->status->say(message, &Theme::bad);
}

}  // namespace pinnscope
