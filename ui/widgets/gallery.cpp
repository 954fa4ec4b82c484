// A list in rows, with a delegate that paints the cards.
#include "ui/widgets/gallery.h"

#include <QAbstractTextDocumentLayout>
#include <QKeyEvent>
#include <QPainter>
#include <QPainterPath>
#include <QStyledItemDelegate>
#include <QTextCursor>
#include <QTextDocumentFragment>

#include "ui/plots/theme.h"

namespace pinnscope {
namespace {

enum Role : std::uint16_t { key_role = Qt::UserRole, words_role, picture_role };
constexpr int gap = 7, padding = 9;

void shorten_to(QTextDocument& words, double height) {
  QTextCursor end(&words);
  while (words.size().height() > height && words.characterCount() > 8) {
    end.movePosition(QTextCursor::End);
    end.movePosition(QTextCursor::PreviousCharacter, QTextCursor::KeepAnchor, 4);
    end.insertText("…");
  }
}

class CardPainter : public QStyledItemDelegate {
 public:
  using QStyledItemDelegate::QStyledItemDelegate;

  [[nodiscard]] QSize sizeHint(const QStyleOptionViewItem& option,
                               const QModelIndex& /*index*/) const override {
    return Gallery::picture_size +
           QSize(2 * gap, 2 * gap + 2 * padding + 4 * option.fontMetrics.lineSpacing() + 4);
  }

  void paint(QPainter* painter, const QStyleOptionViewItem& option,
             const QModelIndex& index) const override {
    const QPalette& palette = option.palette;
    const QRectF card = QRectF(option.rect).adjusted(gap, gap, -gap, -gap);
    const QRectF picture(card.topLeft(), Gallery::picture_size);
    QPainterPath outline;
    outline.addRoundedRect(card, 8, 8);

    painter->save();
    painter->setRenderHints(QPainter::Antialiasing | QPainter::SmoothPixmapTransform);
    painter->fillPath(outline, palette.base());
    painter->setClipPath(outline);
    painter->drawImage(picture, index.data(picture_role).value<QImage>());
    painter->setClipping(false);
    const QColor line = mixed(palette.base().color(), palette.text().color(), 0.18F);
    painter->setPen(line);
    painter->drawLine(picture.bottomLeft(), picture.bottomRight());
    const bool marked = option.state.testAnyFlags(QStyle::State_Selected | QStyle::State_MouseOver);
    painter->strokePath(
        outline,
        marked ? QPen(palette.color(QPalette::Active, QPalette::Highlight), 2.5) : QPen(line, 1));

    QTextDocument words;
    words.setDefaultFont(option.font);
    words.setDocumentMargin(0);
    words.setTextWidth(card.width() - 2 * padding);
    words.setHtml(index.data(words_role)
                      .toString()
                      .replace("%faint", palette.placeholderText().color().name()));
    shorten_to(words, card.height() - picture.height() - 1.5 * padding);
    painter->translate(picture.bottomLeft() + QPointF(padding, padding));
    QAbstractTextDocumentLayout::PaintContext context;
    context.palette = palette;
    words.documentLayout()->draw(painter, context);
    painter->restore();
  }
};

}  // namespace

Gallery::Gallery(QWidget* parent) : QListWidget(parent) {
  setItemDelegate(new CardPainter(this));
  setViewMode(IconMode);
  setMovement(Static);
  setResizeMode(Adjust);
  setUniformItemSizes(true);
  setFrameShape(NoFrame);
  setVerticalScrollMode(ScrollPerPixel);
  setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOn);
  viewport()->setBackgroundRole(QPalette::Window);
  viewport()->setAttribute(Qt::WA_Hover);
  viewport()->setCursor(Qt::PointingHandCursor);
  connect(this, &QListWidget::itemClicked, this,
          [this](const QListWidgetItem* item) { emit chosen(item->data(key_role).toString()); });
}

void Gallery::add_card(const QString& key, const QString& title, const QString& about) {
  auto* item = new QListWidgetItem(title, this);
  item->setData(key_role, key);
  item->setData(words_role, "<b>" + title.toHtmlEscaped() +
                                "</b><p style='margin-top: 3px; color: %faint'>" + about + "</p>");
  item->setData(Qt::AccessibleDescriptionRole,
                QTextDocumentFragment::fromHtml(about).toPlainText());
  item->setToolTip("<p>" + about + "</p>");
}

QListWidgetItem* Gallery::card(const QString& key) const {
  for (int row = 0; row < count(); ++row) {
    if (item(row)->data(key_role) == key) return item(row);
  }
  return nullptr;
}

void Gallery::set_picture(const QString& key, const QImage& picture) {
  if (QListWidgetItem* found = card(key)) found->setData(picture_role, picture);
}

void Gallery::select(const QString& key) {
  setCurrentItem(card(key) != nullptr ? card(key) : item(0));
}

void Gallery::keyPressEvent(QKeyEvent* event) {
  const bool enter = event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter ||
                     event->key() == Qt::Key_Space;
  if (!enter || currentItem() == nullptr) return QListWidget::keyPressEvent(event);
  emit chosen(currentItem()->data(key_role).toString());
}

// The cards stand in the middle.
void Gallery::resizeEvent(QResizeEvent* event) {
  QListWidget::resizeEvent(event);
  const int room = viewport()->width() + viewportMargins().left() - 4;
  const int margin = room % (picture_size.width() + 2 * gap) / 2;
  if (margin != viewportMargins().left()) setViewportMargins(margin, 0, 0, 0);
}

}  // namespace pinnscope
