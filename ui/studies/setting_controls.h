// The control that suits each kind of a study's setting.
#pragma once

#include <QWidget>
#include <functional>
#include <memory>

#include "core/study/study.h"

namespace pinnscope {

// A menu, a tick box, a tick box for each word of a list, a field for numbers, or pairs of
// fields for what a sweep varies.
class SettingControl {
 public:
  // Gets the value as an override has it; an empty one asks for the default.
  using Edited = std::function<void(const QString&)>;

  SettingControl() = default;
  SettingControl(const SettingControl&) = delete;
  SettingControl& operator=(const SettingControl&) = delete;
  virtual ~SettingControl() = default;

  [[nodiscard]] virtual QWidget* widget() const = 0;  // for the caller to give a parent
  virtual void show(const StudySetting& setting) = 0;
  // Reports text that was typed but not yet entered, and returns whether there was any.
  virtual bool enter_typed() { return false; }
};

[[nodiscard]] std::unique_ptr<SettingControl> control_for(const StudySetting& setting,
                                                          SettingControl::Edited edited);
// Whether one control can show both.
[[nodiscard]] bool same_control(const StudySetting& first, const StudySetting& second);

}  // namespace pinnscope
