// Puts widgets side by side, and starts another row where they do not fit.
#pragma once

#include <QLayout>
#include <optional>

namespace pinnscope {

class FlowLayout : public QLayout {
 public:
  FlowLayout(QWidget* parent, QSize gap);
  ~FlowLayout() override;

  // What follows is pushed to the right of its row.
  void add_stretch() { first_pushed_ = count(); }

  void addItem(QLayoutItem* item) override { items_.append(item); }
  [[nodiscard]] int count() const override { return static_cast<int>(items_.size()); }
  [[nodiscard]] QLayoutItem* itemAt(int index) const override { return items_.value(index); }
  QLayoutItem* takeAt(int index) override {
    return itemAt(index) != nullptr ? items_.takeAt(index) : nullptr;
  }
  [[nodiscard]] Qt::Orientations expandingDirections() const override { return {}; }
  [[nodiscard]] bool hasHeightForWidth() const override { return true; }
  [[nodiscard]] int heightForWidth(int width) const override {
    return arrange({0, 0, width, 0}, false);
  }
  [[nodiscard]] QSize sizeHint() const override { return minimumSize(); }
  [[nodiscard]] QSize minimumSize() const override;
  void setGeometry(const QRect& rect) override;

 private:
  // Returns the height that it takes.
  int arrange(const QRect& rect, bool move) const;

  QList<QLayoutItem*> items_;
  QSize gap_;
  std::optional<int> first_pushed_;
};

}  // namespace pinnscope
