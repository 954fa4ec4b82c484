// A setting comes as the text of a study file, which the user never has to see.
#include "ui/studies/setting_controls.h"

#include <QCheckBox>
#include <QComboBox>
#include <QFileInfo>
#include <QGridLayout>
#include <QRegularExpression>
#include <algorithm>

#include "core/files/document.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/path_dialog.h"

namespace pinnscope {
namespace {

enum class Kind : std::uint8_t { field, menu, flag, ticks, variations };

Kind kind_of(const StudySetting& setting) {
  if (setting.choices.empty()) return setting.key == "study.vary" ? Kind::variations : Kind::field;
  if (setting.choices == std::vector<std::string>{"false", "true"}) return Kind::flag;
  return setting.value.starts_with("[\"") || setting.value == "[]" ? Kind::ticks : Kind::menu;
}

template <class Widget>
class Control : public SettingControl {
 public:
  Control(Widget* widget, Edited edited) : widget_(widget), edited_(std::move(edited)) {}
  [[nodiscard]] QWidget* widget() const override { return widget_; }

 protected:
  Widget* widget_;
  Edited edited_;
  QObject context_;  // of its connections, which so end with it
};

class Field final : public Control<QLineEdit> {
 public:
  explicit Field(Edited edited) : Control(new QLineEdit, std::move(edited)) {
    QObject::connect(widget_, &QLineEdit::editingFinished, &context_, [this] { enter_typed(); });
  }

  void show(const StudySetting& setting) override {
    const QString value = to_qt(setting.value);
    list_ = value.startsWith('[') && value.count('[') == 1;
    widget_->setText(list_ ? value.mid(1).chopped(1) : value);
    widget_->setCursorPosition(0);
  }

  bool enter_typed() override {
    static const QRegularExpression gap(R"([\s,;\[\]]+)");
    if (!widget_->isModified()) return false;
    widget_->setModified(false);
    const QString value = widget_->text().trimmed().replace(QChar(0x2212), '-');
    edited_(list_ && !value.isEmpty() ? '[' + value.split(gap, Qt::SkipEmptyParts).join(", ") + ']'
                                      : value);
    return true;
  }

 private:
  bool list_ = false;
};

class Menu final : public Control<QComboBox> {
 public:
  explicit Menu(Edited edited) : Control(narrow_combo(), std::move(edited)) {
    QObject::connect(widget_, &QComboBox::activated, &context_, [this] {
      QString value = widget_->currentData().toString();
      if (value.isEmpty()) {
        value = ask_to_open(widget_, QObject::tr("Open an experiment"),
                            QObject::tr("Experiments (*.toml)"));
      }
      value.isEmpty() ? widget_->setCurrentIndex(shown_) : edited_(value);
    });
  }

  void show(const StudySetting& setting) override {
    widget_->clear();
    std::vector<std::string> choices = setting.choices;
    if (std::ranges::count(choices, setting.value) == 0) choices.push_back(setting.value);
    for (const std::string& choice : choices) {
      const QString value = to_qt(choice);
      widget_->addItem(value.startsWith('[') ? QObject::tr("its own weights")
                       : setting.open_choice ? QFileInfo(value).fileName()
                                             : value,
                       value);
    }
    widget_->setCurrentIndex(shown_ = widget_->findData(to_qt(setting.value)));
    if (setting.open_choice) widget_->addItem(QObject::tr("A file…"));
  }

 private:
  int shown_ = 0;
};

class Flag final : public Control<QCheckBox> {
 public:
  explicit Flag(Edited edited) : Control(new QCheckBox, std::move(edited)) {
    QObject::connect(widget_, &QCheckBox::clicked, &context_,
                     [this](bool on) { edited_(on ? "true" : "false"); });
  }

  void show(const StudySetting& setting) override { widget_->setChecked(setting.value == "true"); }
};

// The list keeps its order, since some studies go by its first entry.
class Ticks final : public Control<QWidget> {
 public:
  Ticks(const StudySetting& setting, Edited edited) : Control(new QWidget, std::move(edited)) {
    const bool methods = setting.key == "training.methods";
    const int columns = methods ? 2 : 1;
    auto* grid = new QGridLayout(widget_);
    grid->setContentsMargins({});
    grid->setSpacing(2);
    for (int index = 0; const std::string& choice : setting.choices) {
      const QString text =
          methods ? to_qt(label(static_cast<Method>(index))) : to_qt(choice).replace('_', ' ');
      auto* box =
          described(new QCheckBox(text), to_qt(setting.label) + ": " + text, to_qt(setting.help));
      grid->addWidget(box, index / columns, index % columns);
      boxes_[to_qt(choice)] = box;
      QObject::connect(box, &QCheckBox::clicked, &context_, [this, word = to_qt(choice)](bool on) {
        ticked_.removeAll(word);
        if (on) ticked_.append(word);
        edited_(ticked_.isEmpty() ? "[]" : "[\"" + ticked_.join("\", \"") + "\"]");
      });
      ++index;
    }
  }

  void show(const StudySetting& setting) override {
    static const QRegularExpression gap(R"([\s,"\[\]]+)");
    ticked_ = to_qt(setting.value).split(gap, Qt::SkipEmptyParts);
    for (const auto& [word, box] : boxes_) box->setChecked(ticked_.contains(word));
  }

 private:
  std::map<QString, QCheckBox*> boxes_;
  QStringList ticked_;
};

// A key and its values for each that a sweep varies, and an empty pair for one more.
class Variations final : public Control<QWidget> {
 public:
  explicit Variations(Edited edited) : Control(new QWidget, std::move(edited)) {
    column_ = new QVBoxLayout(widget_);
    column_->setContentsMargins({});
    column_->setSpacing(2);
  }

  void show(const StudySetting& setting) override {
    static const QRegularExpression word(R"(^["']([a-z][\w-]*)["']$)");
    const QStringList entries = to_qt(setting.value).split("; ", Qt::SkipEmptyParts);
    const auto count = static_cast<std::size_t>(entries.size());
    while (pairs_.size() <= count) add_pair();
    for (std::size_t row = 0; row < pairs_.size(); ++row) {
      const QString entry = entries.value(static_cast<qsizetype>(row));
      QStringList values;
      for (const std::string& item : toml_items('[' + entry.section('=', 1).toStdString() + ']'))
        values << to_qt(item).replace(word, R"(\1)");
      const auto [key, list] = pairs_[row];
      key->setText(entry.section('=', 0, 0).trimmed());
      list->setText(values.join(", "));
      for (QLineEdit* field : {key, list}) {
        field->setCursorPosition(0);
        field->setHidden(row > count);
      }
    }
  }

  bool enter_typed() override {
    static const QRegularExpression word(R"((^|,) *(?!true\b|false\b)([a-zA-Z][\w-]*) *(?=,|$))");
    bool typed = false;
    QStringList entries;
    for (const auto& [key, list] : pairs_) {
      const std::string name = key->text().trimmed().toStdString();
      QString values = list->text().trimmed();
      // Half of a pair is still being typed.
      if (name.empty() != values.isEmpty()) return false;
      typed |= key->isModified() || list->isModified();
      if (!name.empty())
        entries << to_qt(toml_text(name)) + " = [" + values.replace(word, R"(\1"\2")") + ']';
    }
    for (QLineEdit* field : widget_->findChildren<QLineEdit*>()) field->setModified(false);
    if (typed) edited_("{ " + entries.join(", ") + " }");
    return typed;
  }

 private:
  void add_pair() {
    const std::size_t number = pairs_.size() + 1;
    auto* key = described(new QLineEdit, QObject::tr("Varied key %1").arg(number),
                          QObject::tr("Any key of an experiment file, such as network.hidden."));
    auto* list =
        described(new QLineEdit, QObject::tr("Values %1").arg(number),
                  QObject::tr("With commas between them. Empty both fields to drop the key."));
    key->setPlaceholderText(QObject::tr("another key"));
    list->setPlaceholderText(QObject::tr("its values"));
    if (!pairs_.empty()) column_->addSpacing(4);
    for (QLineEdit* field : {key, list}) {
      column_->addWidget(field);
      QObject::connect(field, &QLineEdit::editingFinished, &context_, [this] { enter_typed(); });
    }
    pairs_.emplace_back(key, list);
  }

  QVBoxLayout* column_;
  std::vector<std::pair<QLineEdit*, QLineEdit*>> pairs_;
};

}  // namespace

std::unique_ptr<SettingControl> control_for(const StudySetting& setting,
                                            SettingControl::Edited edited) {
  switch (kind_of(setting)) {
    case Kind::menu:
      return std::make_unique<Menu>(std::move(edited));
    case Kind::flag:
      return std::make_unique<Flag>(std::move(edited));
    case Kind::ticks:
      return std::make_unique<Ticks>(setting, std::move(edited));
    case Kind::variations:
      return std::make_unique<Variations>(std::move(edited));
    default:
      return std::make_unique<Field>(std::move(edited));
  }
}

bool same_control(const StudySetting& first, const StudySetting& second) {
  return first.key == second.key && first.label == second.label &&
         kind_of(first) == kind_of(second) &&
         (kind_of(first) != Kind::ticks || first.choices == second.choices);
}

}  // namespace pinnscope
