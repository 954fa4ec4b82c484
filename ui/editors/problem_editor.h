// The dialog in which a user types a PDE, with its domain, conditions, points and network.
#pragma once

#include <QDialog>
#include <memory>

namespace pinnscope {

struct Experiment;

// It is meant to be shown without being modal, and stays open after Run.
class ProblemEditor : public QDialog {
  Q_OBJECT

 public:
  explicit ProblemEditor(QWidget* parent = nullptr);
  ~ProblemEditor() override;

  // Replaces what is typed. For a model that is no PDE, it offers a new problem.
  void set_experiment(const Experiment& experiment);

  // As typed, valid or not. Once the problem or the network differs from the one that was set,
  // it has no minimizers and starts from random weights.
  [[nodiscard]] Experiment experiment() const;

  [[nodiscard]] bool valid() const;
  [[nodiscard]] bool modified() const;  // since set_experiment or Run

  // Shows a mistake that only running finds, such as a formula that is not finite at a point.
  void show_failure(const QString& message);

 signals:
  // Run was pressed. The experiment has passed validate.
  void applied(const pinnscope::Experiment& experiment);

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace pinnscope
