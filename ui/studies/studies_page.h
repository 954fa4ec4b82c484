// The window's Studies page: pick a study, set it up, run it and watch its figure fill in.
#pragma once

#include <QWidget>
#include <memory>
#include <span>
#include <string>

namespace pinnscope {

class FigureView;
struct Experiment;
struct Source;
struct Theme;

class StudiesPage : public QWidget {
  Q_OBJECT

 public:
  explicit StudiesPage(QWidget* parent = nullptr);
  ~StudiesPage() override;  // cancels a running study

  // Shows a study's settings, without running it. Throws InputError, and then changes nothing.
  void open_study(const Source& source, std::span<const std::string> overrides = {},
                  const std::filesystem::path& stored = {});
  // Offers to save each result that would be lost. False if the user wants to stay.
  [[nodiscard]] bool may_close();

  // Offered among the experiments as "The live lab's". Cheap, so call it whenever that changes.
  void set_lab_experiment(const Experiment& experiment);

  void set_theme(const Theme& theme);

  void run();
  void cancel();
  [[nodiscard]] bool running() const;

  // For the window's snapshot keys: the figure, and the text that makes it again.
  [[nodiscard]] FigureView* figure_view() const;
  [[nodiscard]] std::string recipe() const;

  // The pinnscope-cli command for the study as it is set up.
  [[nodiscard]] std::string command() const;

 signals:
  // A cell of a stability map was clicked.
  void experiment_chosen(const pinnscope::Experiment& experiment);
  void finished();

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace pinnscope
