// A paint engine that knows three things: a polyline, a line of text and an image.
#include "ui/export/drawings.h"

#include <QCborValue>
#include <QPaintEngine>
#include <QPainterPath>
#include <QTextItem>
#include <algorithm>
#include <bit>
#include <cmath>

namespace pinnscope {
namespace {

Theme for_web(Theme theme) {
  theme.font_size = 13;
  return theme;
}

double rounded(double length) { return std::round(100 * length) / 100; }

QString css(const QColor& colour) {
  return colour.name() + QString("%1").arg(colour.alpha(), 2, 16, QChar('0'));
}

// Each number as its difference from the one `back` places before, which packs far smaller.
QJsonArray moves_of(const std::vector<int>& numbers, std::size_t back) {
  QJsonArray moves;
  for (std::size_t at = 0; at < numbers.size(); ++at)
    moves.append(numbers[at] - (at < back ? 0 : numbers[at - back]));
  return moves;
}

}  // namespace

int Drawings::Pool::number_of(const QJsonValue& value) {
  int& number = numbers_[QCborValue::fromJsonValue(value).toCbor()];  // from 1
  if (number == 0) {
    values_.append(value);
    number = static_cast<int>(values_.size());
  }
  return number - 1;
}

class Drawings::Recorder final : public QPaintDevice, public QPaintEngine {
 public:
  Recorder(Drawings& drawings, QSize size)
      : QPaintEngine(AllFeatures), drawings_(drawings), size_(size) {}

  [[nodiscard]] QPaintEngine* paintEngine() const override { return const_cast<Recorder*>(this); }
  bool begin(QPaintDevice* /*device*/) override { return true; }
  bool end() override { return true; }
  void updateState(const QPaintEngineState& /*state*/) override {}
  [[nodiscard]] Type type() const override { return User; }

  void drawPath(const QPainterPath& path) override {
    // Curves are cut into pieces by their size, so they are cut while enlarged.
    const QTransform enlarged = QTransform::fromScale(grain, grain);
    for (const QPolygonF& part : path.toSubpathPolygons(enlarged))
      add_line(enlarged.inverted().map(part), part.isClosed());
  }

  using QPaintEngine::drawPolygon;
  void drawPolygon(const QPointF* points, int count, PolygonDrawMode mode) override {
    add_line(QList<QPointF>(points, points + count), mode != PolylineMode);
  }

  void drawTextItem(const QPointF& place, const QTextItem& item) override {
    const QTransform transform = painter()->transform();
    const QFont font = painter()->font();
    const QPointF start = transform.map(place);
    add({css(painter()->pen().color()),
         QString("%1%2%3px")
             .arg(font.italic() ? "italic " : "", font.bold() ? "bold " : "")
             .arg(font.pixelSize())},
        {"text", item.text(), rounded(start.x()), rounded(start.y()), rounded(item.width()),
         std::atan2(transform.m12(), transform.m11())});
  }

  void drawPixmap(const QRectF& place, const QPixmap& pixmap, const QRectF& part) override {
    drawImage(place, pixmap.toImage(), part, {});
  }

  void drawImage(const QRectF& place, const QImage& image, const QRectF& part,
                 Qt::ImageConversionFlags /*flags*/) override {
    const QImage plain = image.convertToFormat(QImage::Format_ARGB32);
    const std::span pixels(reinterpret_cast<const QRgb*>(plain.constBits()),
                           static_cast<std::size_t>(plain.sizeInBytes()) / sizeof(QRgb));
    // By lightness, so that neighbours on a colour scale get neighbouring numbers.
    const auto rank = [](QRgb colour) { return std::pair(qGray(colour), colour); };
    std::vector<QRgb> palette(pixels.begin(), pixels.end());
    std::ranges::sort(palette, {}, rank);
    palette.erase(std::unique(palette.begin(), palette.end()), palette.end());
    std::vector<int> numbers;
    for (const QRgb pixel : pixels) {
      numbers.push_back(static_cast<int>(std::ranges::lower_bound(palette, rank(pixel), {}, rank) -
                                         palette.begin()));
    }
    QJsonArray colours, rectangles;
    for (const QRgb colour : palette) colours.append(qint64{std::rotl(colour, 8)});  // as RGBA
    for (const QRectF& each : {part, painter()->transform().mapRect(place)}) {
      for (const double length : {each.x(), each.y(), each.width(), each.height()})
        rectangles.append(rounded(length));
    }
    add({painter()->testRenderHint(QPainter::SmoothPixmapTransform)},
        {"image", plain.width(), colours, moves_of(numbers, 1), rectangles});
  }

  QJsonArray strokes;

 protected:
  [[nodiscard]] int metric(PaintDeviceMetric which) const override {
    if (which == PdmWidth || which == PdmHeight)
      return which == PdmWidth ? size_.width() : size_.height();
    return which == PdmDevicePixelRatioScaled ? static_cast<int>(devicePixelRatioFScale())
           : which == PdmDevicePixelRatio     ? 1
                                              : 96;
  }

 private:
  void add(const QJsonArray& style, const QJsonArray& shape) {
    strokes << drawings_.styles_.number_of(style) << drawings_.shapes_.number_of(shape);
  }

  void add_line(const QPolygonF& line, bool closed) {
    std::vector<int> points;
    for (const QPointF point : painter()->transform().map(line))
      points.insert(points.end(), {qRound(grain * point.x()), qRound(grain * point.y())});
    const QPen pen = painter()->pen();
    const QBrush brush = painter()->brush();
    const double width = pen.widthF() > 0 ? pen.widthF() : 1;
    QJsonArray dashes;
    for (const double dash : pen.dashPattern()) dashes.append(rounded(dash * width));
    add({pen.style() == Qt::NoPen ? "" : css(pen.color()), rounded(width), dashes,
         pen.capStyle() == Qt::RoundCap ? "round" : "butt",
         closed && brush.style() != Qt::NoBrush ? css(brush.color()) : ""},
        {"line", closed, moves_of(points, 2)});
  }

  Drawings& drawings_;
  QSize size_;
};

Drawings::Drawings() : light_(for_web(Theme::light())), dark_(for_web(Theme::dark())) {}

int Drawings::add(QSize size, const QString& title, const Paint& paint) {
  const auto strokes = [&](const Typeset& type) {
    Recorder recorder(*this, size);
    QPainter painter(&recorder);
    paint(painter, type);
    return recorder.strokes;
  };
  return drawings_.number_of(QJsonObject{{"width", size.width()},
                                         {"height", size.height()},
                                         {"title", title},
                                         {"light", strokes(light_)},
                                         {"dark", strokes(dark_)}});
}

QJsonObject Drawings::json() const {
  return {
      {"drawings", drawings_.values()}, {"styles", styles_.values()}, {"shapes", shapes_.values()}};
}

}  // namespace pinnscope
