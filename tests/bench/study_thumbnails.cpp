// Runs the named built-in studies, or all, and stores a picture of each for the gallery.
#include <fmt/format.h>

#include <QGuiApplication>
#include <QImage>
#include <algorithm>

#include "core/study/study.h"
#include "core/support/parallel.h"
#include "ui/plots/panel_plot.h"
#include "ui/widgets/gallery.h"

using namespace pinnscope;

namespace {

// Only the first figure is wanted, so a collection is stopped after this long.
constexpr std::chrono::seconds patience(30);

Panel first_plot(const std::string& name) {
  std::stop_source stop;
  const auto began = std::chrono::steady_clock::now();
  const Study study = load_study(name);
  const CancelScope scope(stop.get_token());
  const StudyResult result = study.run({.progress = [&](const StudyProgress&) {
    if (study.figure_count() > 5 && std::chrono::steady_clock::now() > began + patience)
      stop.request_stop();
  }});
  const std::vector<Panel>& panels = result.figures.at(0).panels;
  const auto map = std::ranges::find_if(panels, has_map);
  return map != panels.end() ? *map : panels.at(0);
}

}  // namespace

int main(int argc, char** argv) {
  const QGuiApplication application(argc, argv);
  for (const std::string& name :
       argc > 1 ? std::vector<std::string>(argv + 1, argv + argc) : study_names()) {
    const Panel panel = first_plot(name);
    for (const Theme& theme : {Theme::light(), Theme::dark()}) {
      const std::string file =
          fmt::format("resources/thumbnails/{}-{}.png", name, theme.is_dark ? "dark" : "light");
      if (!thumbnail(panel, Gallery::picture_size, theme).save(QString::fromStdString(file)))
        return 1;
      fmt::print("{}\n", file);
    }
  }
}
