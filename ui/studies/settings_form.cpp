// A setting with choices is a menu, and any other a line of text in the words of a study file.
#include "ui/studies/settings_form.h"

#include <QComboBox>
#include <QFileInfo>
#include <QFormLayout>
#include <QLineEdit>
#include <algorithm>

#include "ui/widgets/controls.h"
#include "ui/widgets/path_dialog.h"

namespace pinnscope {
namespace {

void show_choices(QComboBox& menu, const StudySetting& setting) {
  menu.clear();
  std::vector<std::string> choices = setting.choices;
  if (std::ranges::count(choices, setting.value) == 0) choices.push_back(setting.value);
  for (const std::string& choice : choices) {
    const QString value = to_qt(choice);
    menu.addItem(QFileInfo(value).fileName(), value);
  }
  menu.setCurrentIndex(menu.findData(to_qt(setting.value)));
  if (setting.open_choice) menu.addItem(SettingsForm::tr("A file…"));
}

}  // namespace

SettingsForm::SettingsForm(QWidget* parent) : QWidget(parent), rows_(new QFormLayout(this)) {
  rows_->setContentsMargins({});
  rows_->setFieldGrowthPolicy(QFormLayout::AllNonFixedFieldsGrow);
}

void SettingsForm::show_settings(std::vector<StudySetting> settings) {
  const bool same = std::ranges::equal(settings, settings_, [](auto& one, auto& other) {
    return one.key == other.key && one.label == other.label &&
           one.choices.empty() == other.choices.empty();
  });
  settings_ = std::move(settings);
  if (!same) {
    // One of the controls may be the sender of the signal that led here.
    while (rows_->rowCount() > 0) {
      const auto row = rows_->takeRow(0);
      for (QLayoutItem* item : {row.labelItem, row.fieldItem}) {
        item->widget()->disconnect(this);
        item->widget()->setObjectName({});
        item->widget()->hide();
        item->widget()->deleteLater();
        delete item;
      }
    }
    controls_.clear();
    for (const StudySetting& setting : settings_) {
      controls_.push_back(new_control(setting));
      rows_->addRow(to_qt(setting.label), controls_.back());
    }
  }
  for (std::size_t i = 0; i < settings_.size(); ++i) {
    const StudySetting& setting = settings_[i];
    describe(*controls_[i], to_qt(setting.label), to_qt(setting.help + " (" + setting.key + ")"));
    if (auto* menu = qobject_cast<QComboBox*>(controls_[i])) {
      show_choices(*menu, setting);
    } else if (auto* line = qobject_cast<QLineEdit*>(controls_[i])) {
      line->setText(to_qt(setting.value));
      line->setCursorPosition(0);
    }
  }
}

void SettingsForm::enter_typed() {
  const auto typed = std::ranges::find_if(controls_, [](QWidget* control) {
    const auto* line = qobject_cast<QLineEdit*>(control);
    return line != nullptr && line->isModified();
  });
  if (typed == controls_.end()) return;
  auto* line = qobject_cast<QLineEdit*>(*typed);
  line->setModified(false);
  QString value = line->text().trimmed();
  const StudySetting& setting = settings_[static_cast<std::size_t>(typed - controls_.begin())];
  const bool list = setting.value.starts_with('[');
  if (list && !value.isEmpty() && !value.startsWith('[')) value = '[' + value + ']';
  emit edited(to_qt(setting.key), value);
}

QWidget* SettingsForm::new_control(const StudySetting& setting) {
  if (setting.choices.empty()) {
    auto* line = new QLineEdit;
    connect(line, &QLineEdit::editingFinished, this, &SettingsForm::enter_typed);
    return line;
  }
  auto* menu = narrow_combo();
  connect(menu, &QComboBox::activated, this, [this, menu, key = to_qt(setting.key)] {
    QString value = menu->currentData().toString();
    if (value.isEmpty()) {
      value = ask_to_open(this, tr("Open an experiment"), tr("Experiments (*.toml)"));
    }
    if (value.isEmpty()) {
      show_settings(settings_);
    } else {
      emit edited(key, value);
    }
  });
  return menu;
}

}  // namespace pinnscope
