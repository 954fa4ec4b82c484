// The pages of docs/, which the build embeds, in a window of their own.
#pragma once

#include <QDialog>

class QListWidget;
class QTextBrowser;

namespace pinnscope {

class Manual : public QDialog {
 public:
  explicit Manual(QWidget* parent);

  // Such as "window.md".
  void open_at(const QString& page);

 private:
  QListWidget* pages_;
  QTextBrowser* text_;
};

}  // namespace pinnscope
