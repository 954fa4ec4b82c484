// Records what the renderer paints, for a web page to paint again.
#pragma once

#include <QHash>
#include <QJsonArray>
#include <QJsonObject>
#include <functional>

#include "ui/plots/lettering.h"

namespace pinnscope {

// A drawing is a list of strokes for the light theme and one for the dark. A stroke is two numbers:
// its style and its shape, each of which is stored only once. It needs no widget, so any one thread
// may use it.
class Drawings {
 public:
  static constexpr int grain = 4;  // a line's points are in these parts of a pixel

  using Paint = std::function<void(QPainter&, const Typeset&)>;

  Drawings();

  // Returns the drawing's number.
  [[nodiscard]] int add(QSize size, const QString& title, const Paint& paint);
  // With "drawings", "styles" and "shapes".
  [[nodiscard]] QJsonObject json() const;

  [[nodiscard]] const Typeset& type() const { return light_; }

 private:
  class Pool {
   public:
    [[nodiscard]] int number_of(const QJsonValue& value);
    [[nodiscard]] const QJsonArray& values() const { return values_; }

   private:
    QJsonArray values_;
    QHash<QByteArray, int> numbers_;
  };
  class Recorder;

  Typeset light_, dark_;
  Pool drawings_, styles_, shapes_;
};

}  // namespace pinnscope
