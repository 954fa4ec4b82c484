#include "ui/widgets/reading_order.h"

#include <QAbstractItemView>
#include <QAbstractSpinBox>
#include <QComboBox>
#include <QLayout>
#include <QMainWindow>
#include <QScrollArea>
#include <QTabBar>
#include <algorithm>

namespace pinnscope {
namespace {

void list_widgets(const QLayout& layout, QList<QWidget*>& widgets) {
  for (int index = 0; const QLayoutItem* item = layout.itemAt(index); ++index) {
    if (item->widget() != nullptr) widgets.append(item->widget());
    if (const QLayout* inner = layout.itemAt(index)->layout()) list_widgets(*inner, widgets);
  }
}

QList<QWidget*> children_in_order(const QWidget& parent) {
  QList<QWidget*> children = parent.findChildren<QWidget*>(Qt::FindDirectChildrenOnly);
  std::ranges::stable_sort(children, {},
                           [](const QWidget* child) { return std::pair(child->y(), child->x()); });
  // A main window's layout lists its bars in no useful order.
  if (parent.layout() == nullptr || qobject_cast<const QMainWindow*>(&parent) != nullptr)
    return children;
  QList<QWidget*> listed;
  list_widgets(*parent.layout(), listed);
  std::ranges::stable_sort(children, {}, [&](QWidget* child) {
    return static_cast<std::size_t>(listed.indexOf(child));
  });
  return children;
}

void collect(const QWidget& parent, QList<QWidget*>& controls) {
  for (QWidget* child : children_in_order(parent)) {
    if (!child->isVisible() || !child->isEnabled() || child->isWindow()) continue;
    const bool whole = qobject_cast<QAbstractSpinBox*>(child) != nullptr ||
                       qobject_cast<QComboBox*>(child) != nullptr ||
                       qobject_cast<QAbstractItemView*>(child) != nullptr ||
                       qobject_cast<QTabBar*>(child) != nullptr;
    if ((child->focusPolicy() & Qt::TabFocus) != 0 && (whole || child->focusProxy() == nullptr))
      controls.append(child);
    if (!whole) collect(*child, controls);
  }
}

}  // namespace

QList<QWidget*> controls_in_reading_order(QWidget& root) {
  QList<QWidget*> controls;
  collect(root, controls);
  return controls;
}

bool focus_in_reading_order(QWidget& root, bool forwards) {
  const QList<QWidget*> controls = controls_in_reading_order(root);
  if (controls.isEmpty()) return false;
  const qsizetype count = controls.size(), at = controls.indexOf(root.focusWidget());
  QWidget* next = controls[forwards ? (at + 1) % count : at <= 0 ? count - 1 : at - 1];
  root.window()->setAttribute(Qt::WA_KeyboardFocusChange);
  next->setFocus(forwards ? Qt::TabFocusReason : Qt::BacktabFocusReason);
  for (QWidget* outer = next->parentWidget(); outer != nullptr; outer = outer->parentWidget()) {
    if (auto* area = qobject_cast<QScrollArea*>(outer)) area->ensureWidgetVisible(next, 0, 20);
  }
  return true;
}

}  // namespace pinnscope
