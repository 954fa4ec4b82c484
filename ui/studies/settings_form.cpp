// A row for each setting.
#include "ui/studies/settings_form.h"

#include <QFormLayout>
#include <algorithm>

#include "ui/widgets/controls.h"

namespace pinnscope {

SettingsForm::SettingsForm(QWidget* parent) : QWidget(parent), rows_(new QFormLayout(this)) {
  rows_->setContentsMargins({});
  rows_->setFieldGrowthPolicy(QFormLayout::AllNonFixedFieldsGrow);
  rows_->setRowWrapPolicy(QFormLayout::WrapLongRows);
}

void SettingsForm::show_settings(std::vector<StudySetting> settings) {
  const bool same = std::ranges::equal(settings, settings_, same_control);
  settings_ = std::move(settings);
  if (!same) make_controls();
  for (std::size_t row = 0; row < settings_.size(); ++row) {
    const StudySetting& setting = settings_[row];
    describe(*controls_[row]->widget(), to_qt(setting.label),
             to_qt(setting.help + " (" + setting.key + ")"));
    controls_[row]->show(setting);
  }
}

void SettingsForm::make_controls() {
  // One of the old controls may be the sender of the signal that led here.
  auto* bin = new QWidget(this);
  bin->hide();
  bin->deleteLater();
  connect(bin, &QObject::destroyed, [old = std::exchange(controls_, {})] {});
  while (rows_->rowCount() > 0) {
    const auto row = rows_->takeRow(0);
    for (QLayoutItem* item : {row.labelItem, row.fieldItem}) {
      item->widget()->blockSignals(true);
      item->widget()->setParent(bin);
      delete item;
    }
  }
  for (QWidget* widget : bin->findChildren<QWidget*>()) widget->setObjectName({});

  for (const StudySetting& setting : settings_) {
    controls_.push_back(control_for(
        setting,
        [this, key = to_qt(setting.key)](const QString& value) { emit edited(key, value); }));
    rows_->addRow(to_qt(setting.label), controls_.back()->widget());
  }
}

void SettingsForm::enter_typed() {
  for (const auto& control : std::vector(controls_)) {
    if (control->enter_typed()) return;
  }
}

}  // namespace pinnscope
