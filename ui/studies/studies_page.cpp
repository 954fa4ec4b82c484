// The page keeps each study's settings and last result, so looking at another loses nothing.
#include "ui/studies/studies_page.h"

#include <QClipboard>
#include <QComboBox>
#include <QElapsedTimer>
#include <QFileDialog>
#include <QGuiApplication>
#include <QMenu>
#include <QProgressBar>
#include <QPushButton>
#include <QScrollArea>
#include <QVBoxLayout>
#include <cmath>

#include <QMessageBox>
#include "core/experiment/experiment_file.h"
#include "core/files/files.h"
#include "core/support/text.h"
#include "ui/export/export_dialog.h"
#include "ui/plots/figure_view.h"
#include "ui/plots/remark.h"
#include "ui/session/latest_job.h"
#include "ui/studies/result_view.h"
#include "ui/studies/settings_form.h"
#include "ui/studies/study_export.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/path_dialog.h"

namespace pinnscope {
namespace {

const std::string experiment_key = "study.experiment";
const std::string lab_choice = "the live lab's";

using Overrides = std::vector<std::string>;

QString duration_text(double seconds) {
  const int whole = static_cast<int>(std::ceil(std::min(seconds, 1e8)));
  if (whole < 100) return StudiesPage::tr("%1 s").arg(whole);
  if (whole < 6000) return StudiesPage::tr("%1 min").arg((whole + 30) / 60);
  return StudiesPage::tr("%1 h").arg(seconds / 3600, 0, 'f', 1);
}

std::shared_ptr<const StudyResult> invitation() {
  Panel panel{.id = "invitation",
              .note = "Press Run, and the figure fills in here as the runs finish."};
  return std::make_shared<StudyResult>(StudyResult{.figures = {{.panels = {std::move(panel)}}}});
}

}  // namespace

// A study in the menu.
struct StudyEntry {
  Source source;
  Overrides overrides;
  std::optional<Study> run;  // as it was set up for `result`
  std::shared_ptr<const StudyResult> result = invitation();
  std::filesystem::path stored;  // has its results, until a setting changes
  bool unsaved = false;
};

struct StudiesPage::Parts {
  explicit Parts(StudiesPage* page) : page(page) {}

  [[nodiscard]] StudyEntry& entry() {
    return entries[static_cast<std::size_t>(menu->currentIndex())];
  }

  [[nodiscard]] bool uses_lab() {
    return std::ranges::count(entry().overrides, experiment_key + '=' + lab_choice) > 0;
  }

  // For a command, which has to name the lab's experiment by a file.
  [[nodiscard]] Overrides overrides_with(const std::string& lab_file) {
    Overrides overrides = entry().overrides;
    std::ranges::replace(overrides, experiment_key + '=' + lab_choice,
                         experiment_key + '=' + lab_file);
    return overrides;
  }

  // Reads the study as it is set up. A mistake is shown, and leaves the form as it was typed.
  bool reload() {
    study.reset();
    const bool read = status->attempt([&] {
      if (uses_lab()) {
        study.emplace(entry().source, *lab_experiment, entry().overrides);
      } else {
        study.emplace(entry().source, entry().overrides);
      }
    });
    if (read) show_study();
    return read;
  }

  void show_study() {
    std::vector<StudySetting> settings = study->settings();
    for (StudySetting& setting : settings) {
      if (setting.key != experiment_key) continue;
      if (lab_experiment) setting.choices.push_back(lab_choice);
      if (uses_lab()) setting.value = lab_choice;
    }
    form->show_settings(std::move(settings));
    description->say(to_qt(study->description()), &Theme::ink);
    if (entry().run && entry().run->to_toml() != study->to_toml()) {
      status->say(tr("The result shown is from other settings. Press Run to renew it."),
                  &Theme::caution);
    } else {
      status->say(to_qt(tally(*entry().result)), &Theme::ink);
    }
  }

  void show_entry() {
    reload();
    results->show_result(entry().result);
    results->figure_view()->reset_zoom();
    update_controls();
  }

  // The other defaults depend on the experiment, so choosing one drops their overrides.
  void edit(const std::string& key, const std::string& value) {
    std::erase_if(entry().overrides, [&](const std::string& assignment) {
      return key == experiment_key || assignment.starts_with(key + '=');
    });
    entry().stored.clear();
    if (!value.empty()) entry().overrides.push_back(key + '=' + value);
    reload();
    update_controls();
  }

  void update_controls() {
    const bool busy = job.busy();
    for (QWidget* control : std::initializer_list<QWidget*>{menu, open, form})
      control->setEnabled(!busy);
    defaults->setEnabled(!busy && !entry().overrides.empty());
    run->setText(busy ? tr("Cancel") : tr("Run"));
    run->setAccessibleName(busy ? tr("Cancel the study") : tr("Run the study"));
    progress->setVisible(busy);
    for (QAction* action : saving) action->setEnabled(entry().result->units_done > 0);
  }

  void show_progress(double share) {
    const double left = static_cast<double>(clock.elapsed()) / 1000 * (1 - share) / share;
    progress->setValue(static_cast<int>(share * progress->maximum()));
    status->say(tr("About %1 left.").arg(duration_text(left)));
  }

  [[nodiscard]] LatestJob::Delivery showing(StudyResult result) {
    return [this, shown = std::make_shared<const StudyResult>(std::move(result))] {
      entry().run = study;
      entry().result = shown;
      entry().unsaved = shown->complete && entry().stored.empty();
      results->show_result(shown);
      update_controls();
    };
  }

  void tell_end() {
    const StudyResult& result = *entry().result;
    if (!failure.isEmpty()) {
      status->say(std::exchange(failure, {}), &Theme::bad);
    } else if (cancelled && !(result.complete && entry().run->to_toml() == study->to_toml())) {
      status->say(tr("Cancelled. The figure shows what had finished."), &Theme::caution);
    } else {
      const QString more =
          result.experiment_at.empty() ? QString()
          : result.figures.front().panels.front().map
              ? tr("Click a cell to open it in the live lab.")
              : tr("Click in the plot of the final loss to open that step size in the live lab.");
      status->say(tr("Finished in %1. %2 %3")
                      .arg(duration_text(static_cast<double>(clock.elapsed()) / 1000),
                           to_qt(tally(result)), more),
                  &Theme::ink);
    }
  }

  [[nodiscard]] QString file_stem() {
    return QFileInfo(to_qt(entry().source.name)).completeBaseName();
  }

  void save_to(const QString& path,
               const std::function<void(const std::filesystem::path&)>& write) {
    if (!path.isEmpty() && status->attempt([&] { write(path.toStdU16String()); })) tell_saved(path);
  }

  void save_results() {
    save_to(QFileDialog::getExistingDirectory(page, tr("Choose a folder for the results"),
                                              working_folder()),
            [&](const auto& path) {
              const StudyResult& result = *entry().result;
              result.store ? result.store(result, path) : write_result(result, path);
              entry().unsaved = false;
            });
  }

  void tell_saved(const QString& path) const {
    status->say(tr("Saved %1").arg(path), &Theme::good);
  }

  void export_figure() {
    ExportDialog dialog(results->figure_view()->shown_figure(), {.recipe = page->recipe()},
                        file_stem(), page);
    connect(&dialog, &ExportDialog::saved, page, [this](const QString& path) { tell_saved(path); });
    dialog.exec();
  }

  void copy_command() {
    QGuiApplication::clipboard()->setText(to_qt(page->command()));
    status->say(uses_lab() ? tr("The command is on the clipboard. It expects the live lab's "
                                "experiment saved as experiment.toml.")
                           : tr("The command is on the clipboard."),
                &Theme::good);
  }

  [[nodiscard]] QMenu* save_menu() {
    auto* actions = new QMenu(page);
    saving = {actions->addAction(tr("&Figure…"), page, [this] { export_figure(); }),
              actions->addAction(tr("Results and &tables…"), page, [this] { save_results(); }),
              actions->addAction(tr("&Report as PDF…"), page, [this] {
                save_to(ask_to_save(page, tr("Save the report"), tr("PDF document (*.pdf)"),
                                    file_stem() + ".pdf"),
                        [&](const auto& path) {
                          write_file(path, study_report(*entry().run, *entry().result));
                        });
              })};
    actions->addSeparator();
    actions->addAction(tr("&Study with these settings…"), page, [this] {
      form->enter_typed();
      if (!study) return;
      save_to(ask_to_save(page, tr("Save the study"), tr("Study (*.toml)"), file_stem() + ".toml"),
              [&](const auto& path) { write_file(path, study->to_toml()); });
    });
    actions->addAction(tr("&Copy as command"), page, [this] { copy_command(); });
    return actions;
  }

  [[nodiscard]] QWidget* sidebar() const {
    auto* settings = new QWidget;
    auto* inner = new QVBoxLayout(settings);
    inner->setContentsMargins(0, 0, 4, 0);
    inner->addWidget(description);
    inner->addWidget(form);
    inner->addWidget(defaults, 0, Qt::AlignRight);
    inner->addStretch();
    auto* scroller = new QScrollArea;
    scroller->setWidget(settings);
    scroller->setWidgetResizable(true);
    scroller->setFrameShape(QFrame::NoFrame);
    scroller->setFocusPolicy(Qt::NoFocus);
    scroller->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);

    auto* side = new QWidget;
    auto* grid = new QGridLayout(side);
    grid->setContentsMargins({});
    grid->addWidget(menu, 0, 0);
    grid->addWidget(open, 0, 1);
    grid->addWidget(scroller, 1, 0, 1, 2);
    grid->addWidget(status, 2, 0, 1, 2);
    grid->addWidget(progress, 3, 0, 1, 2);
    grid->addWidget(run, 4, 0);
    grid->addWidget(save, 4, 1);
    grid->setColumnStretch(0, 1);
    grid->setRowStretch(1, 1);
    return side;
  }

  StudiesPage* page;
  std::vector<StudyEntry> entries;
  std::optional<Study> study;  // none while a setting is wrong
  std::optional<Experiment> lab_experiment;

  QElapsedTimer clock;
  bool cancelled = false;
  QString failure;

  QComboBox* menu =
      described(narrow_combo(), tr("Study"),
                tr("A study is many runs of one experiment, with a figure, tables and claims."));
  QPushButton* open = described(new QPushButton(tr("Open…")), tr("Open a study"),
                                tr("Open a study file of your own."));
  Remark* description = new Remark;
  SettingsForm* form = new SettingsForm;
  QPushButton* defaults = described(new QPushButton(tr("Defaults")), tr("Defaults"),
                                    tr("Put every setting back as the study has it."));
  Remark* status =
      described(new Remark, tr("Study status"), tr("How far the study is, or what went wrong."));
  QProgressBar* progress = described(new QProgressBar, tr("Study progress"),
                                     tr("The share of the runs that have finished."));
  QPushButton* run =
      described(new QPushButton, tr("Run the study"),
                tr("Run the study on all cores, or stop it and keep what has finished."));
  QPushButton* save = described(new QPushButton(tr("Save")), tr("Save the study"),
                                tr("Save the figure, the tables, a report or the study."));
  ResultView* results = new ResultView;
  QWidget* side = sidebar();
  std::vector<QAction*> saving;  // those that need a result
  LatestJob job;                 // last, so that it stops before the rest goes
};

StudiesPage::StudiesPage(QWidget* parent) : QWidget(parent), parts_(std::make_unique<Parts>(this)) {
  Parts* parts = parts_.get();
  auto* row = new QHBoxLayout(this);
  row->addWidget(parts->side);
  row->addWidget(parts->results, 1);
  parts->save->setMenu(parts->save_menu());
  parts->progress->setRange(0, 1000);
  for (const std::string& name : study_names()) {
    const Source source = load_source("studies", name);
    parts->entries.push_back({.source = source});
    parts->menu->addItem(to_qt(Document(source).root().text("title").value_or(name)));
  }

  connect(parts->menu, &QComboBox::currentIndexChanged, this, [=] { parts->show_entry(); });
  connect(parts->form, &SettingsForm::edited, this, [=](const QString& key, const QString& value) {
    parts->edit(key.toStdString(), value.toStdString());
  });
  connect(parts->defaults, &QPushButton::clicked, this, [=] { parts->edit(experiment_key, ""); });
  connect(parts->run, &QPushButton::clicked, this, [this] { running() ? cancel() : run(); });
  connect(parts->open, &QPushButton::clicked, this, [this] {
    const QString path = ask_to_open(this, tr("Open a study"), tr("Studies (*.toml)"));
    if (!path.isEmpty())
      parts_->status->attempt([&] { open_study(load_source("studies", path.toStdString())); });
  });
  connect(&parts->job, &LatestJob::progressed, this,
          [=](double share) { parts->show_progress(share); });
  connect(&parts->job, &LatestJob::failed, this, [=](const QString& why) { parts->failure = why; });
  connect(&parts->job, &LatestJob::ended, this, [this] {
    parts_->tell_end();
    parts_->update_controls();
    emit finished();
  });
  connect(parts->results, &ResultView::experiment_chosen, this, &StudiesPage::experiment_chosen);
  connect(figure_view(), &FigureView::panel_menu_requested, this,
          [this](const QString& panel, QPoint position) {
            FigureView* view = figure_view();
            const bool filled = !view->filling_panel().isEmpty();
            QMenu menu(this);
            menu.addAction(filled ? tr("Show all panels") : tr("Enlarge this panel"),
                           [&] { view->fill_with(filled ? QString() : panel); });
            menu.addAction(tr("Reset the zoom"), view, &FigureView::reset_zoom)
                ->setEnabled(view->zoomed());
            menu.addMenu(parts_->save->menu())->setText(tr("Save"));
            menu.exec(position);
          });
  set_theme(Theme::light());
  parts->show_entry();
}

StudiesPage::~StudiesPage() { parts_->form->disconnect(this); }

void StudiesPage::open_study(const Source& source, std::span<const std::string> overrides,
                             const std::filesystem::path& stored) {
  const Study study(source, overrides);
  Parts& parts = *parts_;
  parts.job.cancel();
  const auto known = std::ranges::find(parts.entries, source.name,
                                       [](const StudyEntry& entry) { return entry.source.name; });
  const auto index = static_cast<int>(known - parts.entries.begin());
  const QSignalBlocker blocker(parts.menu);
  if (known == parts.entries.end()) {
    parts.entries.emplace_back();
    parts.menu->addItem(QFileInfo(to_qt(source.name)).fileName());
  }
  parts.menu->setCurrentIndex(index);
  parts.entry().source = source;
  parts.entry().stored = stored;
  parts.entry().overrides.assign(overrides.begin(), overrides.end());
  parts.show_entry();
}

bool StudiesPage::may_close() {
  for (int index = 0; const StudyEntry& entry : parts_->entries) {
    ++index;
    if (!entry.unsaved) continue;
    const auto answer = QMessageBox::question(
        this, tr("Unsaved results"),
        tr("The results of \"%1\" are not saved. Save them in a folder?")
            .arg(parts_->menu->itemText(index - 1).toHtmlEscaped())
            .prepend("<qt>"),
        QMessageBox::Save | QMessageBox::Discard | QMessageBox::Cancel, QMessageBox::Save);
    if (answer == QMessageBox::Discard) continue;
    if (answer == QMessageBox::Cancel) return false;
    parts_->job.cancel();
    parts_->menu->setCurrentIndex(index - 1);
    parts_->save_results();
    if (entry.unsaved) return false;
  }
  return true;
}

void StudiesPage::set_lab_experiment(const Experiment& experiment) {
  const bool first = !parts_->lab_experiment;
  parts_->lab_experiment = experiment;
  if (first && parts_->study && !running()) parts_->show_study();
}

void StudiesPage::set_theme(const Theme& theme) {
  figure_view()->set_theme(theme);
  parts_->side->setFixedWidth(std::min(26 * theme.font_size, 400));
}

void StudiesPage::run() {
  Parts& parts = *parts_;
  if (running()) return;
  parts.form->enter_typed();
  if (!parts.reload()) return;
  parts.cancelled = false;
  parts.clock.start();
  parts.job.submit([&parts, study = *parts.study,
                    stored = parts.entry().stored](const Progress& progress) {
    return parts.showing(study.run(
        {.progress = [&](const StudyProgress& now) { progress(now.share); },
         .partial = [&](StudyResult so_far) { parts.job.tell(parts.showing(std::move(so_far))); },
         .stored = stored}));
  });
  parts.progress->setValue(0);
  parts.status->say(tr("Preparing…"));
  parts.run->setFocus();
  parts.update_controls();
}

void StudiesPage::cancel() {
  if (!running()) return;
  parts_->cancelled = true;
  parts_->job.interrupt();
}

bool StudiesPage::running() const { return parts_->job.busy(); }

FigureView* StudiesPage::figure_view() const { return parts_->results->figure_view(); }

std::string StudiesPage::recipe() const {
  const std::optional<Study>& run = parts_->entry().run;
  return run ? run->to_toml() : "";
}

std::string StudiesPage::command() const {
  std::string command = "pinnscope-cli study " + shell_word(parts_->entry().source.name);
  for (const std::string& assignment : parts_->overrides_with("experiment.toml")) {
    command += " --set " + shell_word(assignment);
  }
  return command;
}

}  // namespace pinnscope
