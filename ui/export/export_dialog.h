// Chooses a figure's panels, size and text beside a preview, and saves or copies it.
#pragma once

#include <QDialog>
#include <memory>

#include "ui/export/figure_export.h"

namespace pinnscope {

// It asks for the file, writes it and shows any failure itself, and is accepted once that worked.
class ExportDialog : public QDialog {
  Q_OBJECT

 public:
  // `options` are the first settings, with the recipe. `suggested_name` has no ending.
  ExportDialog(Figure figure, const ExportOptions& options, const QString& suggested_name,
               QWidget* parent = nullptr);
  ~ExportDialog() override;

  [[nodiscard]] ExportOptions options() const;

  // What the Save button does once it has a path: .png, .svg, .pdf, or .csv for the data and
  // script.
  bool save_as(const QString& path);

 signals:
  void saved(const QString& path);

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace pinnscope
