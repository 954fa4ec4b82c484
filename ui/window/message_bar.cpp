// The message bar.
#include "ui/window/message_bar.h"

#include <QHBoxLayout>
#include <QPainter>
#include <QPushButton>
#include <array>

#include <QEvent>
#include "ui/widgets/controls.h"

namespace pinnscope {

MessageBar::MessageBar(QWidget* parent)
    : QFrame(parent),
      text_(plain_label()),
      offer_(described(new QPushButton, tr("Accept"), tr("Does what the message suggests."))) {
  text_->setObjectName("Message");
  text_->setTextInteractionFlags(Qt::TextSelectableByMouse);
  text_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  text_->setWordWrap(true);
  auto* dismiss =
      described(new QPushButton(tr("Dismiss")), tr("Dismiss"), tr("Hides this message."));
  auto* row = new QHBoxLayout(this);
  row->setContentsMargins(14, 5, 8, 5);
  row->addWidget(text_, 1);
  row->addWidget(offer_);
  row->addWidget(dismiss);
  connect(dismiss, &QPushButton::clicked, this, &QWidget::hide);
  connect(offer_, &QPushButton::clicked, this, [this] {
    hide();
    if (const auto accept = std::exchange(accept_, {})) accept();
  });
  hide();
}

void MessageBar::float_over(QWidget& page) {
  setParent(&page);
  hide();
  page.installEventFilter(this);
}

bool MessageBar::eventFilter(QObject* /*watched*/, QEvent* event) {
  if (event->type() == QEvent::Resize) place();
  return false;
}

void MessageBar::place() {
  const int wide = parentWidget()->width();
  layout()->invalidate();
  setGeometry(0, 0, wide, std::max(heightForWidth(wide), minimumSizeHint().height()));
  raise();
}

void MessageBar::show_message(Kind kind, const QString& text, const QString& offer,
                              std::function<void()> accept) {
  // A file with many mistakes must not push the plots off the screen.
  constexpr qsizetype most_lines = 5;
  constexpr qsizetype most_characters = 900;
  QStringList lines = text.left(most_characters).split('\n');
  if (lines.size() > most_lines || text.size() > most_characters) {
    lines = lines.mid(0, most_lines) << "…";
  }
  kind_ = kind;
  accept_ = std::move(accept);
  text_->setText(lines.join('\n'));
  offer_->setText(offer);
  offer_->setHidden(offer.isEmpty());
  show();
  place();
  update();
}

bool MessageBar::attempt(const std::function<void()>& work) {
  try {
    work();
    return true;
  } catch (const std::exception& error) {
    show_message(Kind::error, QString::fromUtf8(error.what()));
    return false;
  }
}

void MessageBar::set_theme(const Theme& theme) {
  theme_ = theme;
  place();
  update();
}

void MessageBar::paintEvent(QPaintEvent* /*event*/) {
  QColor colour =
      std::array{theme_.good, theme_.caution, theme_.bad}.at(static_cast<std::size_t>(kind_));
  QPainter painter(this);
  painter.fillRect(rect(), theme_.paper);
  painter.fillRect(0, 0, 4, height(), colour);
  colour.setAlpha(36);
  painter.fillRect(rect(), colour);
}

}  // namespace pinnscope
