// A lab of its own plays the session, so these files show the same curves as the window.
#include "ui/export/replay.h"

#include <fmt/format.h>
#include <QEventLoop>
#include <algorithm>
#include <cmath>

#include "core/files/files.h"
#include "core/files/outputs.h"
#include "core/lab/plots/lab_figure.h"
#include "core/lab/plots/plot_list.h"
#include "core/support/text.h"
#include "ui/export/data_export.h"
#include "ui/export/gif_writer.h"
#include "ui/export/web_page.h"
#include "ui/session/lab.h"

namespace pinnscope {
namespace {

constexpr std::int64_t usual_frames = 60, most_frames = 200;
constexpr double most_frames_a_second = 15;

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
                const ExportListener& listener, const Animation& animation) {
  const std::string ending = lowered(file.extension().string());
  const auto report = [&](double share) {
    if (listener.progress) listener.progress(share);
  };
  check_outputs({&file, 1}, session.experiment.input_files);
  // A page is for playing with, so it has the plots that the window opens with.
  const LabView usual = !is_page_name(file) ? LabView{}
                        : has_level_solution(Setup(session.experiment))
                            ? with_profile({})
                            : arranged({}, arrangements().front());
  session.view = showing(session.view.value_or(usual), options.panels);
  if (is_page_name(file)) {
    for (const Warning& warning : Setup(session.experiment).warnings()) {
      if (listener.warn) listener.warn(warning.message);
    }

    if (!options.panels.empty()) session.view->plots = options.panels;
    return save_web_page(std::move(session), file);
  }
  if (ending == ".gif") {
    const GifRecorder recorder(std::move(session), file, options, animation);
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
    const CompanionFile script = save_figure_data(chosen_part(figure, options), file);
    if (!script.note.empty() && listener.warn) listener.warn(script.note);
  } else {
    options.recipe = encode_session(lab.recipe());
    options.run = setting_of(lab.scene());
    save_figure(figure, file, options);
  }
}

GifRecorder::GifRecorder(Session session, std::filesystem::path file, const ExportOptions& options,
                         const Animation& animation, QObject* parent)
    : QObject(parent),
      file_(std::move(file)),
      lab_(std::make_unique<Lab>()),
      writer_(std::make_unique<GifWriter>(options)),
      first_(animation.first),
      last_(animation.last.value_or(session.experiment.training.steps)) {
  check_writable(file_);
  check_options(options);
  if (first_ < 0 || first_ > last_ || last_ > session.experiment.training.steps) {
    throw InputError(
        fmt::format("the animation goes from step {} to {}, but the run has the steps 0 to {}",
                    first_, last_, session.experiment.training.steps));
  }
  const auto span = static_cast<double>(last_ - first_);
  const double speed = animation.speed.value_or(std::max(span / Animation::usual_seconds, 5.0));
  const auto frames = static_cast<double>(animation.speed ? most_frames : usual_frames);
  // Odd, so that a two-step cycle is seen to swing.
  stride_ = std::llround(std::min(std::max(span / frames, speed / most_frames_a_second), span)) | 1;
  pause_ = static_cast<double>(stride_) / speed;
  expected_ = static_cast<std::size_t>((last_ - first_) / stride_ + 2);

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
  const bool finished = lab_->scene().moment().finished;
  if (lab_->step() < first_ && !finished) return lab_->go_to(first_);
  frames_.push_back(lab_figure(lab_->scene()));
  settings_.push_back(setting_of(lab_->scene()));
  report(frames_.size());
  if (!finished && lab_->step() < last_) {
    lab_->go_to(std::min(lab_->step() + stride_, last_));
    return;
  }
  hold_axes(frames_);
  QTimer::singleShot(0, this, &GifRecorder::draw_frame);
}

// One frame per turn of the event loop, so that the window stays alive.
void GifRecorder::draw_frame() {
  try {
    if (drawn_ == 0) {
      writer_->expect(frames_[frames_.size() / 2]);
      writer_->expect(frames_.back());
    }
    const bool last = drawn_ + 1 == frames_.size();
    writer_->add(frames_[drawn_], last ? std::max(pause_, 2.0) : pause_, settings_[drawn_]);
    ++drawn_;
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
