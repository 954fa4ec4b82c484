// Measures the real window: its first picture, frame rate, pauses and memory. It needs Linux for
// the memory figures. docs/performance.md has the results.
#include <fmt/format.h>

#include <QElapsedTimer>
#include <QProcess>
#include <fstream>

#include "tests/ui/window_driver.h"

using namespace pinnscope;

namespace {

double megabytes(const std::string& field) {
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word;) {
    if (double kilobytes = 0; word == field && status >> kilobytes) return kilobytes / 1024;
  }
  return not_measured;
}

// Counts the times that a widget is painted.
class PaintCounter : public QObject {
 public:
  explicit PaintCounter(QWidget& widget) { widget.installEventFilter(this); }
  int paints = 0;

 protected:
  bool eventFilter(QObject* /*watched*/, QEvent* event) override {
    if (event->type() == QEvent::Paint) ++paints;
    return false;
  }
};

void spin(int milliseconds) {
  QEventLoop loop;
  QTimer::singleShot(milliseconds, &loop, &QEventLoop::quit);
  loop.exec();
}

QWidget& plot(const WindowDriver& driver, const char* id) {
  return *driver.window->figure_view().panel_widget(id);
}

// From starting a process, its libraries included, until it has painted its plots.
void time_launch() {
  std::vector<double> times;
  for (int launch = 0; launch < 5; ++launch) {
    QProcess process;
    QElapsedTimer clock;
    clock.start();
    process.start(QApplication::applicationFilePath(), {"first-picture"});
    process.waitForReadyRead();
    times.push_back(static_cast<double>(clock.elapsed()));
    process.waitForFinished();
  }
  const Spread spread = spread_of(times);
  fmt::print("first picture: {:.0f} ms (median of 5, at most {:.0f})\n", spread.middle,
             spread.high);
}

void time_frames(const char* problem, const char* pace, int speed) {
  Experiment experiment = built_in_like(problem, opening_example());
  experiment.training.steps = 10'000'000;
  const WindowDriver driver(experiment);
  driver.click("Network view");
  driver.lab().set_speed(speed);
  spin(1000);

  const PaintCounter counter(plot(driver, "network"));
  QElapsedTimer whole;
  QElapsedTimer gap;
  qint64 longest = 0;
  QTimer probe;
  probe.setTimerType(Qt::PreciseTimer);
  QObject::connect(&probe, &QTimer::timeout, [&] { longest = std::max(longest, gap.restart()); });
  whole.start();
  gap.start();
  probe.start(2);
  spin(8000);
  fmt::print(
      "{}, three methods, {}: {:.1f} frames/s, longest gap {} ms, step {}, peak {:.0f} "
      "MB\n",
      problem, pace, 1000.0 * counter.paints / static_cast<double>(whole.elapsed()), longest,
      driver.lab().step(), megabytes("VmHWM:"));
}

// Three layers of 50 with Adam on batches, beside the same steps without a window.
void time_training() {
  const Experiment experiment = load_experiment(
      "convection", std::vector<std::string>{"network.hidden=[50, 50, 50]", "points.grid=[64, 64]",
                                             "training.batch=256", "training.steps=30000",
                                             "training.step_size=0.001", "training.decay=1"});
  const Setup setup(experiment);
  Track track = start_track(setup, Method::adam, 0);
  QElapsedTimer clock;
  clock.start();
  advance_track(setup, track, 5000);
  const double alone = 6e-3 * static_cast<double>(clock.elapsed());

  const WindowDriver driver(experiment);
  driver.click("Sharpness view");
  driver.lab().set_speed(unlimited_speed);
  driver.lab().play();
  spin(200);
  const PaintCounter counter(plot(driver, "loss"));
  clock.restart();
  while (driver.lab().step() < 30000) spin(100);
  const double seconds = 1e-3 * static_cast<double>(clock.elapsed());
  const auto samples =
      std::ranges::count_if(driver.lab().scene().history.samples(), [](const Sample& sample) {
        return !std::isnan(sample.at(0, reading::preconditioned_sharpness).middle);
      });
  fmt::print(
      "3 × 50 with Adam, 30,000 steps: {:.1f} frames/s, {} samples of the sharpness, {:.0f} s "
      "against {:.0f} s of training alone\n",
      counter.paints / seconds, samples, seconds, alone);
}

// From a move of the mouse until the paths from there have been painted.
void time_drags() {
  const WindowDriver driver(opening_example());
  Lab& lab = driver.lab();
  driver.click("Landscape view");
  lab.pause();
  if (!settles(lab)) return;
  QWidget& landscape = plot(driver, "landscape");
  const FigureView& view = driver.window->figure_view();
  const Series start = series_in(panel_in(driver.figure(), "landscape"), "start");
  QTest::mousePress(&landscape, Qt::LeftButton, {},
                    view.position_of("landscape", start.x[0], start.y[0]).toPoint());

  const PaintCounter counter(landscape);
  std::vector<double> first, all;
  for (int move = 0; move < 60; ++move) {
    QElapsedTimer clock;
    clock.start();
    QTest::mouseMove(&landscape, view.position_of("landscape", 0.15 * std::cos(0.1 * move),
                                                  0.1 * std::sin(0.1 * move))
                                     .toPoint());
    const auto painted = [&](const auto& shown) {
      while (!shown()) QApplication::processEvents(QEventLoop::WaitForMoreEvents);
      for (const int paints = counter.paints; counter.paints == paints && clock.elapsed() < 1000;)
        QApplication::processEvents();
      return static_cast<double>(clock.nsecsElapsed()) / 1e6;
    };
    const auto paths_drawn = [&] {
      return std::ranges::count_if(
          panel_in(driver.figure(), "landscape").series,
          [](const Series& series) { return series.style.role == Style::Role::method; });
    };
    first.push_back(painted([&] { return lab.scene().aiming && paths_drawn() == 2; }));
    all.push_back(painted([&] { return paths_drawn() == 3; }));
    if (!settles(lab)) return;
  }
  fmt::print(
      "dragged start, 300 steps: GD and SGD in {:.1f} ms (median of 60; 90th percentile {:.1f}), "
      "the SDE too in {:.1f} ms\n",
      spread_of(first).middle, spread_of(first).high, spread_of(all).middle);
}

void weigh_long_run() {
  const WindowDriver driver(
      with_overrides(opening_example(),
                     std::vector<std::string>{"training.methods=sgd", "training.steps=10000000"}));
  for (const std::int64_t step : {100'000, 1'000'000, 10'000'000}) {
    if (!runs_to(driver.lab(), step)) return;
    fmt::print("SGD at step {}: {:.1f} MB\n", driver.lab().step(), megabytes("VmRSS:"));
  }
}

void weigh_random_actions() {
  WindowDriver driver(quick_example({"training.steps=300"}));
  Monkey monkey(driver, 2);
  for (int action = 1; action <= 20'000; ++action) {
    monkey.act();
    if (action % 20 == 0) spin(35);
    if (action % 5000 == 0) {
      fmt::print("after {} random actions: {:.1f} MB\n", action, megabytes("VmRSS:"));
    }
  }
}

}  // namespace

int main(int argc, char** argv) {
  const QApplication application(argc, argv);
  const QString part = QApplication::arguments().value(1);
  if (part == "first-picture") {
    const WindowDriver driver(opening_example());
    plot(driver, "loss").repaint();
    fmt::print("painted\n");
    return std::fflush(stdout);
  }
  if (part.isEmpty() || part == "frames") {
    time_launch();
    for (const char* problem : {"poisson-1d", "helmholtz-2d"}) {
      time_frames(problem, "90 steps/s", 90);
      time_frames(problem, "full speed", unlimited_speed);
    }
  }
  if (part.isEmpty() || part == "training") time_training();
  if (part.isEmpty() || part == "drag") time_drags();
  if (part.isEmpty() || part == "long-run") weigh_long_run();
  if (part.isEmpty() || part == "random") weigh_random_actions();
}
