// Cards to choose from, each with a picture, a title and a line or two.
#pragma once

#include <QListWidget>

namespace pinnscope {

class Gallery : public QListWidget {
  Q_OBJECT

 public:
  static constexpr QSize picture_size{208, 104};

  explicit Gallery(QWidget* parent = nullptr);

  // The title is plain, and `about` is rich text, which ends in dots if the card has no room for
  // all.
  void add_card(const QString& key, const QString& title, const QString& about);
  void set_picture(const QString& key, const QImage& picture);
  void select(const QString& key);

 signals:
  void chosen(const QString& key);  // by a click, or by Enter

 protected:
  void keyPressEvent(QKeyEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;

 private:
  [[nodiscard]] QListWidgetItem* card(const QString& key) const;
};

}  // namespace pinnscope
