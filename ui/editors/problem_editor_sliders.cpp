// A slider steps through round numbers, from a tenth of its entry's value to ten times it.
#include "ui/editors/problem_editor_sliders.h"

#include <fmt/format.h>

#include <QHBoxLayout>
#include <QSlider>
#include <algorithm>
#include <cmath>
#include <utility>

#include "core/support/text.h"
#include "ui/widgets/controls.h"

namespace pinnscope {
namespace {

constexpr std::size_t most_sliders = 20;

// Ascending, and with `centre` among them. Around zero they run evenly from −1 to 1.
std::vector<double> stops_around(double centre) {
  std::vector<double> stops{centre};
  if (centre == 0) {
    for (int i = 1; i <= 20; ++i) stops.insert(stops.end(), {i / 20.0, -i / 20.0});
  } else {
    const int decade = static_cast<int>(std::floor(std::log10(std::abs(centre))));
    for (int power = decade - 2; power <= decade + 1; ++power) {
      for (const int digits : {10, 11, 12, 13, 14, 15, 16, 18, 20, 22, 25,
                               28, 30, 35, 40, 45, 50, 55, 60, 70, 80, 90}) {
        const double size = parse_number(fmt::format("{}e{}", digits, power)).value_or(0);
        const double ratio = size / std::abs(centre);
        if (ratio > 0.0999 && ratio < 10.001 && ratio != 1)
          stops.push_back(std::copysign(size, centre));
      }
    }
  }
  std::ranges::sort(stops);
  return stops;
}

}  // namespace

class DefineSliders::Row : public QWidget {
 public:
  Row(const std::string& name, DefineSliders* owner) : QWidget(owner), name(name) {
    const QString shown = to_qt(name);
    auto* label = new QLabel(fontMetrics().elidedText(shown, Qt::ElideRight, 80));
    label->setTextFormat(Qt::PlainText);
    label->setMinimumWidth(fontMetrics().horizontalAdvance("000"));
    const QString help =
        tr("The constant %1 of the problem. Changing it starts the run again.").arg(shown);
    slider_ = described(new QSlider(Qt::Horizontal), shown, help);
    field_ = described(new NumberField, tr("Value of %1").arg(shown), help);
    field_->setSizePolicy(QSizePolicy::Fixed, QSizePolicy::Fixed);
    auto* row = new QHBoxLayout(this);
    row->setContentsMargins({});
    row->addWidget(label);
    row->addWidget(slider_, 1);
    row->addWidget(field_);

    const auto choose = [this, owner, shown](double value) {
      const bool differs = value != value_;
      show_value(value);
      if (differs) emit owner->changed(shown, to_qt(fmt::format("{}", value)));
    };
    connect(slider_, &QSlider::valueChanged, this,
            [this, choose](int stop) { choose(stops_[static_cast<std::size_t>(stop)]); });
    connect(field_, &NumberField::entered, this, choose);
  }

  // Neither a drag nor typing is disturbed.
  void follow(double value) {
    if (stops_.empty() || (value != value_ && !slider_->isSliderDown())) show_value(value);
  }

  const std::string name;

 private:
  void show_value(double value) {
    value_ = value;
    if (std::ranges::count(stops_, value) == 0) stops_ = stops_around(value);
    const QSignalBlocker blocker(slider_);
    slider_->setMaximum(static_cast<int>(stops_.size()) - 1);
    slider_->setValue(static_cast<int>(std::ranges::find(stops_, value) - stops_.begin()));
    field_->show_value(value, 6);
  }

  QSlider* slider_;
  NumberField* field_;
  std::vector<double> stops_;
  double value_ = 0;
};

DefineSliders::DefineSliders(QWidget* parent) : QWidget(parent) {
  (new QVBoxLayout(this))->setContentsMargins({});
}

DefineSliders::~DefineSliders() {
  for (Row* row : rows_) row->findChild<QLineEdit*>()->disconnect(row);
}

void DefineSliders::set_define(const std::map<std::string, std::string>& define) {
  std::vector<std::string> names;
  std::vector<double> values;
  for (const auto& [name, formula] : define) {
    const auto value = parse_number(formula);
    if (!value || !std::isfinite(*value) || names.size() == most_sliders) continue;
    names.push_back(name);
    values.push_back(*value);
  }
  if (!std::ranges::equal(names, rows_, {}, {}, &Row::name)) {
    const QSignalBlocker blocker(this);
    for (Row* row : std::exchange(rows_, {})) {
      row->setParent(nullptr);
      row->deleteLater();
    }
    for (const std::string& name : names)
      layout()->addWidget(rows_.emplace_back(new Row(name, this)));
  }
  for (std::size_t i = 0; i < rows_.size(); ++i) rows_[i]->follow(values[i]);
}

}  // namespace pinnscope
