// Chooses a figure's panels, size and text beside a preview, and saves or copies it.
#pragma once

#include <QDialog>
#include <memory>

#include "ui/export/replay.h"
#include "ui/export/web_page.h"

namespace pinnscope {

// What a run in the lab can also be saved as.
struct RunExports {
  std::int64_t steps = 0;
  // Begins the recording, or throws InputError.
  std::function<void(const QString& path, const ExportOptions&, const Animation&)> animate;
  Session page;
  std::optional<Lesson> lesson;  // that is open
};

// It asks for the file, writes it and shows any failure itself, and is accepted once that worked.
class ExportDialog : public QDialog {
  Q_OBJECT

 public:
  enum class Kind : std::uint8_t { picture, animation, page, lesson_page };

  // `options` are the first settings, with the recipe. `suggested_name` has no ending.
  ExportDialog(Figure figure, const ExportOptions& options, const QString& suggested_name,
               QWidget* parent = nullptr);
  ~ExportDialog() override;

  // Without this it offers only a picture.
  void offer(RunExports exports, Kind chosen);

  [[nodiscard]] ExportOptions options() const;

  // What the Save button does once it has a path. A picture's may end in .csv, for the data and
  // script.
  bool save_as(const QString& path);

 signals:
  void saved(const QString& path);

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace pinnscope
