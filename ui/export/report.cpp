// The report is set from top to bottom in the units of the print theme, with text at 8 pt.
#include "ui/export/report.h"

#include <QBuffer>
#include <QPainter>
#include <algorithm>
#include <cmath>
#include <numeric>

#include "ui/export/page.h"

namespace pinnscope {
namespace {

constexpr QSizeF a4(595, 842);  // points
constexpr double margin = 48;   // points
constexpr double font_size = 8;

using Row = std::vector<std::string>;

QStringList lines_of(const std::string& text) { return QString::fromStdString(text).split(u'\n'); }

QFont title_font(QFont font) {
  font.setBold(true);
  font.setPixelSize(2 * font.pixelSize());
  return font;
}

class Typesetter {
 public:
  explicit Typesetter(QPdfWriter& writer) : writer_(writer), figures_(&writer, Medium::vectors) {
    painter().setRenderHint(QPainter::LosslessImageRendering);
    painter().translate(margin, margin);
    painter().scale(scale_, scale_);
    number_page();
  }

  void add_title(const std::string& title) {
    add_text(Lettering(title_font(type_.theme.font())), title);
  }
  void add_paragraph(const std::string& text) { add_text(type_.plain, text); }

  void add_table(const ReportTable& table) {
    const std::vector<double> widths = column_widths(table);
    const auto header = wrapped_cells(table.columns, widths, type_.bold);
    y_ += type_.em(1);
    make_room(type_.em(10));
    add_text(type_.bold, table.heading);
    if (!table.lead.empty()) add_text(type_.plain, table.lead);
    add_row(header, widths, type_.bold, type_.theme.ink);
    for (const Row& row : table.rows) {
      const auto cells = wrapped_cells(row, widths, type_.plain);
      if (make_room(row_height(cells))) add_row(header, widths, type_.bold, type_.theme.ink);
      add_row(cells, widths, type_.plain, type_.theme.grid.darker(115));
    }
    y_ += type_.em(1);
  }

  void add_figure(const Figure& figure) {
    ExportOptions options{.width = width_ * scale_ / points_per_cm, .font_size = font_size};
    Page page(figure, options);
    // It gives up a little height if one more figure then fits on a page.
    const double wanted = page.points().height() / scale_, gap = type_.em(1.5);
    const double per_page = std::max(1.0, std::floor(height_ / (0.85 * wanted + gap)));
    if (const double share = (height_ + gap) / per_page - gap - 1; wanted > share) {
      options.height = share * scale_ / points_per_cm;
      options.columns = page.columns();
      page = Page(figure, options);
    }
    const double height = page.points().height() / scale_;
    make_room(height);
    painter().save();
    painter().translate(0, y_);
    page.draw(figures_, 1 / scale_);
    painter().restore();
    y_ += height + gap;
  }

 private:
  QPainter& painter() { return figures_.painter(); }

  void number_page() {
    type_.plain.draw(painter(), {QString::number(++page_)}, {width_ / 2, height_ + type_.em(1.5)},
                     type_.theme.faint_ink, 0.5);
  }

  // Returns whether that took a new page.
  bool make_room(double height) {
    if (y_ == 0 || y_ + height <= height_) return false;
    writer_.newPage();
    number_page();
    y_ = 0;
    return true;
  }

  void add_text(const Lettering& lettering, const std::string& text) {
    const QStringList lines = lettering.wrapped(QString::fromStdString(text), width_, 30);
    make_room(lettering.height(lines));
    lettering.draw(painter(), lines, {0, y_}, type_.theme.ink);
    y_ += lettering.height(lines) + lettering.line_height() / 2.0;
  }

  // Columns that need less than an even share get what they need, and the others share the rest.
  [[nodiscard]] std::vector<double> column_widths(const ReportTable& table) const {
    std::vector<double> widths;
    for (std::size_t i = 0; i < table.columns.size(); ++i) {
      double widest = type_.bold.width(QString::fromStdString(table.columns[i]).split(u' '));
      for (const Row& row : table.rows) {
        if (i < row.size()) widest = std::max(widest, type_.plain.width(lines_of(row[i])));
      }
      widths.push_back(widest + gap_ + 1);
    }
    std::vector<std::size_t> order(widths.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](std::size_t i) { return widths[i]; });
    double left = width_;
    for (auto others = static_cast<double>(widths.size()); const std::size_t i : order) {
      widths[i] = std::min(widths[i], left / others--);
      left -= widths[i];
    }
    for (double& width : widths) width += left / static_cast<double>(widths.size());
    return widths;
  }

  [[nodiscard]] std::vector<QStringList> wrapped_cells(const Row& row,
                                                       std::span<const double> widths,
                                                       const Lettering& lettering) const {
    std::vector<QStringList> cells(widths.size());
    for (std::size_t i = 0; i < std::min(row.size(), widths.size()); ++i) {
      for (const QString& line : lines_of(row[i]))
        cells[i] += lettering.wrapped(line, widths[i] - gap_, 25);
    }
    return cells;
  }

  [[nodiscard]] double row_height(const std::vector<QStringList>& cells) const {
    int height = 0;
    for (const QStringList& lines : cells) height = std::max(height, type_.plain.height(lines));
    return height + type_.em(0.5);
  }

  void add_row(const std::vector<QStringList>& cells, std::span<const double> widths,
               const Lettering& lettering, const QColor& rule) {
    double x = 0;
    for (std::size_t i = 0; i < cells.size(); x += widths[i++]) {
      lettering.draw(painter(), cells[i], {x, y_ + type_.em(0.25)}, type_.theme.ink);
    }
    y_ += row_height(cells);
    painter().setPen(QPen(rule, 0.7));
    painter().drawLine(QLineF(0, y_, width_, y_));
  }

  QPdfWriter& writer_;
  FigurePainter figures_;
  Typeset type_{Theme::print()};
  double scale_ = font_size / type_.theme.font_size;  // points per unit
  double width_ = (a4.width() - 2 * margin) / scale_;
  double height_ = (a4.height() - 2 * margin) / scale_;
  double gap_ = type_.em(0.9);
  double y_ = 0;
  int page_ = 0;
};

}  // namespace

std::string report_bytes(const Report& report) {
  QBuffer buffer;
  buffer.open(QIODevice::WriteOnly);
  {
    QPdfWriter writer(&buffer);
    set_up_pdf(writer, a4, report.title);
    Typesetter typesetter(writer);
    typesetter.add_title(report.title);
    for (const std::string& paragraph : report.paragraphs) typesetter.add_paragraph(paragraph);
    for (const ReportTable& table : report.tables) typesetter.add_table(table);
    for (const Figure& figure : report.figures) typesetter.add_figure(figure);
    for (const ReportTable& table : report.appendix) typesetter.add_table(table);
  }
  return buffer.data().toStdString();
}

}  // namespace pinnscope
