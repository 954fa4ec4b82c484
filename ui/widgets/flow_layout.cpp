// The items of a row stand on its bottom line.
#include "ui/widgets/flow_layout.h"

#include <algorithm>

namespace pinnscope {

FlowLayout::FlowLayout(QWidget* parent, QSize gap) : QLayout(parent), gap_(gap) {
  setContentsMargins({});
}

FlowLayout::~FlowLayout() { qDeleteAll(items_); }

QSize FlowLayout::minimumSize() const {
  QSize size(0, 0);
  for (const QLayoutItem* item : items_) size = size.expandedTo(item->minimumSize());
  return size;
}

void FlowLayout::setGeometry(const QRect& rect) {
  QLayout::setGeometry(rect);
  arrange(rect, true);
}

int FlowLayout::arrange(const QRect& rect, bool move) const {
  const auto size_of = [&](int index) {
    const QLayoutItem& item = *items_[index];
    const int width = std::min(item.sizeHint().width(), rect.width());
    return QSize(width,
                 item.hasHeightForWidth() ? item.heightForWidth(width) : item.sizeHint().height());
  };
  int top = 0;
  for (int first = 0, end = 0; first < count(); first = end) {
    int used = 0, height = 0;
    for (; end < count(); ++end) {
      if (items_[end]->isEmpty()) continue;
      if (used > 0 && used + size_of(end).width() > rect.width()) break;
      used += size_of(end).width() + gap_.width();
      height = std::max(height, size_of(end).height());
    }
    int left = 0;
    for (int index = first; move && index < end; ++index) {
      if (index == first_pushed_) left += rect.width() + gap_.width() - used;
      if (items_[index]->isEmpty()) continue;
      const QSize size = size_of(index);
      items_[index]->setGeometry(
          {rect.topLeft() + QPoint(left, top + height - size.height()), size});
      left += size.width() + gap_.width();
    }
    if (height > 0) top += height + gap_.height();
  }
  return std::max(top - gap_.height(), 0);
}

}  // namespace pinnscope
