// Draws a run's frames, packs them, and fills in the page's template.
#include "ui/export/web_page.h"

#include <fmt/format.h>

#include <QFile>
#include <QJsonDocument>
#include <cmath>

#include "core/lab/plots/lab_figure.h"
#include "core/support/parallel.h"
#include "ui/export/drawings.h"
#include "ui/plots/panel_plot.h"
#include "ui/widgets/controls.h"

namespace pinnscope {
namespace {

constexpr QSize plot_size(400, 310);
constexpr std::array slider_widths{380, 700, 1150};

PanelLayout layout_of(const Panel& panel, const Typeset& type) {
  const Figure alone{.columns = 1, .panels = {panel}};
  return lay_out(alone, fit_ranges(alone.panels), plot_size, type).panels.front();
}

int drawing_of(const Panel& panel, const PanelLayout& layout, Drawings& drawings) {
  return drawings.add(plot_size, to_qt(panel.title), [&](QPainter& painter, const Typeset& type) {
    draw_panel(painter, panel, layout, type);
  });
}

// A curve against the step only grows, so one drawing of it serves a stretch of frames.
void add_plot(std::size_t place, std::span<const WebFrame> frames, Drawings& drawings,
              std::vector<QJsonArray>& plots) {
  const auto panel_at = [&](std::size_t frame) -> const Panel& {
    return frames[frame].figure.panels.at(place);
  };
  for (std::size_t first = 0, last = 0; first < frames.size(); first = ++last) {
    throw_if_cancelled();
    const Axis& x = panel_at(first).x;
    while (x.link == "step" && last + 1 < frames.size() &&
           panel_at(last + 1).x.greatest <= 4 * x.greatest.value_or(0)) {
      ++last;
    }
    Panel panel = panel_at(last);
    for (Series& series : panel.series) series.handle = false;
    const PanelLayout layout = layout_of(panel, drawings.type());
    const int whole = drawing_of(panel, layout, drawings);
    panel.series.clear();
    const int axes = first < last ? drawing_of(panel, layout, drawings) : whole;
    for (std::size_t frame = first; frame < last; ++frame) {
      const double until = std::ceil(layout.area().x_of(static_cast<double>(frames[frame].step)));
      plots[frame].append(QJsonObject{{"drawing", whole}, {"axes", axes}, {"until", until}});
    }
    plots[last].append(QJsonObject{{"drawing", whole}});
  }
}

QJsonObject badge_of(const Sentence& sentence) {
  const Tone tone = sentence.tone();
  return {
      {"method", to_qt(label(sentence.method))},
      {"colours", QJsonArray{Theme::light().colour(sentence.method).name(),
                             Theme::dark().colour(sentence.method).name()}},
      {"word", to_qt(sentence.badge())},
      {"tone", std::array{"faint", "good", "caution", "bad"}.at(static_cast<std::size_t>(tone))},
      {"sentence", to_qt(sentence.text())}};
}

QJsonObject run_json(std::span<const WebFrame> frames, StepTrack slider, double seconds) {
  Drawings drawings;
  QJsonArray sliders, frames_json;
  slider.theme = drawings.type().theme;
  for (const int width : slider_widths) {
    slider.width = width;
    const auto paint = [&](QPainter& painter, const Typeset& type) {
      slider.theme = type.theme;
      slider.paint(painter);
    };
    sliders.append(QJsonObject{{"drawing", drawings.add({width, slider.height()}, {}, paint)}});
  }
  std::vector<QJsonArray> plots(frames.size());
  for (std::size_t place = 0; place < frames.front().figure.panels.size(); ++place)
    add_plot(place, frames, drawings, plots);
  for (auto own = plots.begin(); const WebFrame& frame : frames) {
    QJsonArray badges;
    for (const Sentence& sentence : frame.sentences) badges.append(badge_of(sentence));
    frames_json.append(QJsonObject{{"step", static_cast<qint64>(frame.step)},
                                   {"caption", to_qt(frame.figure.caption)},
                                   {"plots", *own++},
                                   {"badges", badges}});
  }
  QJsonObject json = drawings.json();
  json["sliders"] = sliders;
  json["frames"] = frames_json;
  json["pause"] = std::min(qRound(1000 * seconds / static_cast<double>(frames.size())), 500);
  return json;
}

std::string css_colours(const Theme& theme) {
  const auto name = [](const QColor& colour) { return colour.name().toStdString(); };
  return fmt::format(
      ":root {{ color-scheme: {}; --paper: {}; --ink: {}; --faint: {}; --grid: {}; --good: {}; "
      "--caution: {}; --bad: {}; --accent: {}; }}",
      theme.is_dark ? "dark" : "light", name(theme.paper), name(theme.ink), name(theme.faint_ink),
      name(theme.grid), name(theme.good), name(theme.caution), name(theme.bad),
      name(theme.colour(Method::gd)));
}

std::string template_file(const QString& ending) {
  QFile file(":/web/page." + ending);
  if (!file.open(QIODevice::ReadOnly)) throw std::logic_error("the page's template is missing");
  return file.readAll().toStdString();
}

}  // namespace

WebFrame frame_of(const Scene& scene) {
  return {scene.moment().step, lab_figure(scene), sentences(scene, scene.moment().settings)};
}

std::vector<WebFrame> frames_of(OfflineRun& run, std::int64_t steps, int count) {
  std::vector<WebFrame> frames;
  for (std::int64_t step = 0;;) {
    const Scene& scene = run.scene_at(step);
    frames.push_back(frame_of(scene));
    if (scene.moment().finished) return frames;
    const double share = static_cast<double>(frames.size()) / count;
    const std::int64_t wanted = std::llround(static_cast<double>(steps) * std::pow(share, 3));
    // By an odd number, so that a two-step cycle is seen to swing.
    step += steps <= count ? 1 : std::max<std::int64_t>(wanted - step, 0) | 1;
  }
}

QJsonArray handle_places(StepTrack slider) {
  QJsonArray places;
  slider.theme = Drawings().type().theme;
  for (const int width : slider_widths) {
    slider.width = width;
    places.append(slider.point_of(slider.step_size).x() / width);
  }
  return places;
}

QString packed_run(std::vector<WebFrame> frames, const StepTrack& slider, double seconds,
                   std::size_t most_bytes) {
  while (true) {
    const QByteArray json =
        QJsonDocument(run_json(frames, slider, seconds)).toJson(QJsonDocument::Compact);
    // Qt puts the length in front of zlib's stream.
    const QByteArray packed = qCompress(json, 7).mid(4).toBase64();
    const auto bytes = static_cast<std::size_t>(packed.size());
    if (bytes <= most_bytes || frames.size() <= 2) return QString::fromLatin1(packed);
    const std::size_t count =
        std::max<std::size_t>(frames.size() * most_bytes * 4 / (5 * bytes), 2);
    std::vector<WebFrame> fewer;
    fewer.reserve(count);
    for (std::size_t kept = 0; kept < count; ++kept)
      fewer.push_back(std::move(frames[kept * (frames.size() - 1) / (count - 1)]));
    frames = std::move(fewer);
  }
}

std::string web_page(const std::string& title, QJsonObject data) {
  data["grain"] = Drawings::grain;
  // With no < in it, nothing in the data can end its element.
  const QByteArray json =
      QJsonDocument(data).toJson(QJsonDocument::Compact).replace("<", "\\u003c");
  std::string page = fmt::format(
      fmt::runtime(template_file("html")), fmt::arg("version", PINNSCOPE_VERSION),
      fmt::arg("title", to_qt(title).toHtmlEscaped().toStdString()),
      fmt::arg("colours", fmt::format("{}\n@media (prefers-color-scheme: dark) {{ {} }}",
                                      css_colours(Theme::light()), css_colours(Theme::dark()))),
      fmt::arg("style", template_file("css")), fmt::arg("script", template_file("js")),
      fmt::arg("data", json.toStdString()));
  if (page.size() >= most_page_bytes) {
    throw InputError(
        fmt::format("the page would take {:.1f} MB, but must stay under {}; give it fewer plots, "
                    "steps or pictures",
                    static_cast<double>(page.size()) / 1e6, most_page_bytes / 1'000'000));
  }
  return page;
}

}  // namespace pinnscope
