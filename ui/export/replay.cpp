// A lab of its own plays the session, so these files show the same curves as the window.
#include "ui/export/replay.h"

#include <QEventLoop>
#include <algorithm>

#include "core/support/files.h"
#include "core/support/outputs.h"
#include "core/support/text.h"
#include "ui/export/data_export.h"
#include "ui/export/gif_writer.h"
#include "ui/session/lab.h"
#include "ui/session/lab_figure.h"
#include "ui/session/plot_list.h"

namespace pinnscope {
namespace {

constexpr std::int64_t gif_frames = 60;

template <class Player>
void wait_for(const Player& player) {
  QEventLoop loop;
  std::string failure;
  QObject::connect(&player, &Player::finished, &loop, &QEventLoop::quit);
  QObject::connect(&player, &Player::failed, &loop, [&](const QString& message) {
    failure = message.toStdString();
    loop.quit();
  });
  loop.exec();
  if (!failure.empty()) throw InputError(failure);
}

}  // namespace

void export_run(Session session, const std::filesystem::path& file, ExportOptions options,
                const ExportListener& listener) {
  const std::string ending = lowered(file.extension().string());
  const auto report = [&](double share) {
    if (listener.progress) listener.progress(share);
  };
  check_outputs({&file, 1}, session.experiment.input_files);
  session.view = showing(session.view.value_or(LabView{}), options.panels);
  if (ending == ".gif") {
    const GifRecorder recorder(std::move(session), file, options.panels);
    QObject::connect(&recorder, &GifRecorder::progressed, &recorder, report);
    wait_for(recorder);
    return;
  }
  if (ending != ".csv") static_cast<void>(format_of(file));

  if (options.panels.empty() && !session.filling_panel.empty()) {
    options.panels = {session.filling_panel};
  }
  const bool at_end = std::ranges::all_of(session.tracks, [&](const Track& track) {
    return track.diverged || track.state.step >= session.experiment.training.steps;
  });
  const bool waits = !session.tracks.empty() && !at_end;
  session.speed = unlimited_speed;
  Lab lab;
  QObject::connect(&lab, &Lab::started, &lab, [&] {
    for (const Warning& warning : lab.scene().warnings) {
      if (listener.warn) listener.warn(warning.message);
    }
  });
  QObject::connect(&lab, &Lab::progressed, &lab, [&] {
    report(static_cast<double>(lab.step()) /
           static_cast<double>(std::max<std::int64_t>(lab.experiment().training.steps, 1)));
  });
  lab.open(std::move(session));
  if (waits) lab.play();
  wait_for(lab);

  const Figure figure = lab_figure(lab.scene());
  if (ending == ".csv") {
    save_figure_data(chosen_part(figure, options), file);
  } else {
    options.recipe = encode_session(lab.recipe());
    save_figure(figure, file, options);
  }
}

GifRecorder::GifRecorder(Session session, std::filesystem::path file,
                         std::vector<std::string> panels, QObject* parent)
    : QObject(parent), file_(std::move(file)), lab_(std::make_unique<Lab>()) {
  check_writable(file_);
  ExportOptions options = GifWriter::default_options();
  options.panels = std::move(panels);
  writer_ = std::make_unique<GifWriter>(options);

  // Odd, so that a two-step cycle is seen to swing.
  const std::int64_t steps = session.experiment.training.steps;
  stride_ = (steps / gif_frames) | 1;
  expected_ = static_cast<std::size_t>(steps / stride_ + 2);

  connect(lab_.get(), &Lab::came_to_rest, this, &GifRecorder::take_frame);
  connect(lab_.get(), &Lab::failed, this, &GifRecorder::failed);
  lab_->open({.experiment = std::move(session.experiment), .view = session.view});
  lab_->pause();
}

GifRecorder::~GifRecorder() = default;

void GifRecorder::report(std::size_t done) {
  emit progressed(static_cast<double>(done) / static_cast<double>(2 * expected_));
}

void GifRecorder::take_frame() {
  frames_.push_back(lab_figure(lab_->scene()));
  report(frames_.size());
  if (!lab_->scene().moment().finished) {
    lab_->go_to(lab_->step() + stride_);
    return;
  }
  hold_axes(frames_);
  QTimer::singleShot(0, this, &GifRecorder::draw_frame);
}

// One frame per turn of the event loop, so that the window stays alive.
void GifRecorder::draw_frame() {
  try {
    const bool last = drawn_ + 1 == frames_.size();
    writer_->add(frames_[drawn_++], last ? 2.0 : 0.1);
    report(expected_ + drawn_);
    if (!last) {
      QTimer::singleShot(0, this, &GifRecorder::draw_frame);
      return;
    }
    write_file(file_, writer_->finish());
  } catch (const std::exception& error) {
    emit failed(QString::fromUtf8(error.what()));
    return;
  }
  emit finished();
}

}  // namespace pinnscope
