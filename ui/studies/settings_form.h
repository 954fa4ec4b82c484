// A study's settings as a form.
#pragma once

#include <QWidget>

#include "ui/studies/setting_controls.h"

class QFormLayout;

namespace pinnscope {

class SettingsForm : public QWidget {
  Q_OBJECT

 public:
  explicit SettingsForm(QWidget* parent = nullptr);

  // Keeps the controls, and so the focus, while the keys stay the same.
  void show_settings(std::vector<StudySetting> settings);
  // Emits `edited` for text that was typed but not yet entered.
  void enter_typed();

 signals:
  // An empty value asks for the default.
  void edited(const QString& key, const QString& value);

 private:
  void make_controls();

  QFormLayout* rows_;
  std::vector<StudySetting> settings_;
  std::vector<std::shared_ptr<SettingControl>> controls_;
};

}  // namespace pinnscope
