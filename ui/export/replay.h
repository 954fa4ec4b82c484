// Runs a session with no window, for --export and for animations.
#pragma once

#include <QObject>
#include <filesystem>
#include <functional>
#include <memory>

#include "core/figure/figure.h"
#include "core/support/parallel.h"
#include "ui/export/figure_export.h"

namespace pinnscope {

class GifWriter;
class Lab;
struct Session;

// Which steps a GIF shows, and how fast.
struct Animation {
  static constexpr double usual_seconds = 6;

  std::int64_t first = 0;
  std::optional<std::int64_t> last;  // or the run's
  std::optional<double> speed;       // in steps a second, or so that it takes `usual_seconds`
};

struct ExportListener {
  std::function<void(const std::string&)> warn;
  Progress progress;
};

// Plays to the end in an event loop of its own, and writes the figure with its recipe: a .png,
// .svg or .pdf, an animated .gif, the data as .csv, or a web page as .html. Throws InputError, for
// a bad path before any work.
void export_run(Session session, const std::filesystem::path& file, ExportOptions options = {},
                const ExportListener& listener = {}, const Animation& animation = {});

// Runs the session again from its start, and writes an animated GIF of it.
class GifRecorder : public QObject {
  Q_OBJECT

 public:
  // Throws InputError for a path that cannot be written, or for steps that the run does not have.
  GifRecorder(Session session, std::filesystem::path file, const ExportOptions& options,
              const Animation& animation, QObject* parent = nullptr);
  ~GifRecorder() override;

 signals:
  void progressed(double share);
  void finished();
  void failed(const QString& message);

 private:
  void take_frame();
  void draw_frame();
  void report(std::size_t done);

  std::filesystem::path file_;
  std::unique_ptr<Lab> lab_;
  std::unique_ptr<GifWriter> writer_;
  std::int64_t first_, last_, stride_ = 1;
  double pause_ = 0.1;  // seconds
  std::size_t expected_ = 1;
  std::vector<Figure> frames_;
  std::vector<RunSetting> settings_;
  std::size_t drawn_ = 0;
};

}  // namespace pinnscope
