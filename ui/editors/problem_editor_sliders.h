// A slider and a field for each entry of problem.define that is a number.
#pragma once

#include <QWidget>
#include <map>
#include <string>
#include <vector>

namespace pinnscope {

class DefineSliders : public QWidget {
  Q_OBJECT

 public:
  explicit DefineSliders(QWidget* parent = nullptr);
  ~DefineSliders() override;

  // Emits nothing, and does not disturb a drag, so it may be called in answer to `changed`.
  void set_define(const std::map<std::string, std::string>& define);

  [[nodiscard]] bool empty() const { return rows_.empty(); }

 signals:
  // `value` is the digits for problem.define[name].
  void changed(const QString& name, const QString& value);

 private:
  class Row;
  std::vector<Row*> rows_;
};

}  // namespace pinnscope
