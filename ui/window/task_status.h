// A long job's progress in the status bar, with a button that stops it.
#pragma once

#include <QWidget>
#include <functional>

class QLabel;
class QProgressBar;

namespace pinnscope {

class TaskStatus : public QWidget {
 public:
  explicit TaskStatus(QWidget* parent = nullptr);

  // Hide it when the job ends.
  void show_task(const QString& task, double share, std::function<void()> stop);

 private:
  QLabel* task_;
  QProgressBar* progress_;
  std::function<void()> stop_;
};

}  // namespace pinnscope
