// The built-in problems, lessons and studies, to pick by their pictures.
#pragma once

#include <QDialog>
#include <deque>

#include "ui/plots/theme.h"
#include "ui/session/latest_job.h"

class QAbstractButton;
class QStackedWidget;

namespace pinnscope {

class Gallery;

class GalleryDialog : public QDialog {
  Q_OBJECT

 public:
  enum class Shelf : std::uint8_t { problems, lessons, studies };

  explicit GalleryDialog(QWidget* parent);

  // With the card of this name marked.
  void open_at(Shelf shelf, const QString& name, const Theme& theme);

 signals:
  void chosen(pinnscope::GalleryDialog::Shelf shelf, const QString& name);
  void own_problem_wanted();

 protected:
  void hideEvent(QHideEvent* event) override;

 private:
  // The plot on a card. It is computed once, when its shelf is first looked at.
  struct Preview {
    Gallery* gallery;
    QString name;
    std::function<Panel()> compute;
    std::optional<Panel> panel;
  };

  [[nodiscard]] Gallery& gallery(Shelf shelf) const;
  void add_cards();
  void show_shelf(Shelf shelf);
  void show_preview(const Preview& preview) const;
  void compute_next();

  Theme theme_ = Theme::light();
  QStackedWidget* shelves_;
  std::vector<QAbstractButton*> tabs_;
  std::deque<Preview> previews_;
  LatestJob job_;
};

}  // namespace pinnscope
