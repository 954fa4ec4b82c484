// A line over the top of the page for errors, warnings and advice. It never blocks the run, nor
// moves the plots.
#pragma once

#include <QFrame>
#include <functional>

#include "core/lab/session/notices.h"
#include "ui/plots/theme.h"

class QLabel;
class QPushButton;

namespace pinnscope {

class MessageBar : public QFrame {
 public:
  using Kind = Notice::Kind;

  explicit MessageBar(QWidget* parent = nullptr);

  void float_over(QWidget& page);
  // The text is plain. With an `offer`, a button of that name calls `accept`.
  void show_message(Kind kind, const QString& text, const QString& offer = {},
                    std::function<void()> accept = {});

  void show_notice(const Notice& notice) {
    show_message(notice.kind, QString::fromStdString(notice.text),
                 QString::fromStdString(notice.offer), notice.accept);
  }

  // Runs `work`, and shows what it throws. Returns whether it went well.
  bool attempt(const std::function<void()>& work);

  [[nodiscard]] Kind kind() const { return kind_; }
  void set_theme(const Theme& theme);

 protected:
  void paintEvent(QPaintEvent* event) override;
  bool eventFilter(QObject* watched, QEvent* event) override;

 private:
  void place();

  Theme theme_ = Theme::light();
  Kind kind_ = Kind::note;
  QLabel* text_;
  QPushButton* offer_;
  std::function<void()> accept_;
};

}  // namespace pinnscope
