// The live lab without its widgets. The window, the lessons and --export all drive it through this.
#pragma once

#include <QObject>
#include <QTimer>

#include "ui/session/errand.h"
#include "ui/session/session_file.h"
#include "ui/session/undo_history.h"
#include "ui/session/worker.h"

namespace pinnscope {

// No function waits for any computing. What it asks for shows up in scene() a frame or two later,
// and bad input comes back through failed(), with the current run untouched.
class Lab : public QObject {
  Q_OBJECT

 public:
  static constexpr int most_members = 1000;
  static constexpr std::size_t most_pins = 3;

  explicit Lab(QObject* parent = nullptr);
  ~Lab() override;

  // Both start playing, unless the session holds a run, which waits where it was saved.
  void load(Experiment experiment, std::string source = {});
  void open(Session session);

  // Each of these starts the run again, with the current step size and batch size. Calls in quick
  // succession with the same `gesture` are one step to undo.
  void edit(const std::function<void(Experiment&)>& change, const std::string& gesture = {});
  void reset();
  void choose_problem(const std::string& built_in_name);
  void choose_start(const Start& start);
  void set_split(double amount);
  void set_define(const std::string& name, const std::string& value);
  void take_problem(const Experiment& typed);  // its model, with the lab's own training settings
  void start_from(std::vector<double> weights);
  void start_from_current_state();  // of the shown method's first member

  // These change the run as it goes, and are logged in its experiment. A finished run goes on.
  void set_step_size(double step_size);
  void set_batch(int batch);
  void kick(double size);
  void set_steps(std::int64_t steps);

  void play();
  void pause();
  void step_once();
  void run_to(std::int64_t step);  // plays, and pauses there
  void go_to(std::int64_t step);   // at once, forwards or back, and pauses

  void set_speed(int steps_per_second);
  void set_controls(const Controls& controls);
  void set_view(const LabView& view);
  void pin();
  void clear_pins();
  void undo();
  void redo();

  // False until the first experiment has been prepared. Nothing below may be called before then,
  // apart from controls(), playing(), preparing() and settled().
  [[nodiscard]] bool ready() const { return latest_ != nullptr; }

  // As last asked for, with the changes logged so far.
  [[nodiscard]] const Experiment& experiment() const;
  [[nodiscard]] const StepSettings& settings() const { return settings_; }
  [[nodiscard]] const Controls& controls() const { return controls_; }
  [[nodiscard]] const std::string& source() const { return source_; }

  // The curves, limits and verdicts. lab_figure() and sentences() take it.
  [[nodiscard]] const Scene& scene() const { return scene_; }
  [[nodiscard]] std::int64_t step() const { return scene_.moment().step; }
  [[nodiscard]] std::int64_t furthest_step() const { return furthest_; }
  [[nodiscard]] bool playing() const { return !paused_ && (preparing() || (ready() && !at_end())); }
  [[nodiscard]] bool preparing() const { return pending_.has_value(); }

  // Whether the run stands still, and the scene has all that can be computed about it.
  [[nodiscard]] bool settled() const { return settled_; }

  [[nodiscard]] bool can_undo() const { return undo_.can_undo(); }
  [[nodiscard]] bool can_redo() const { return undo_.can_redo(); }

  // Whether there is work that would be missed: a typed problem, a minimizer, pins, or any edit of
  // a file of the user's own.
  [[nodiscard]] bool modified() const;
  void mark_saved(std::string source);

  // Everything, to go on from.
  [[nodiscard]] Session session() const;
  // Only what it takes to compute the present figure again.
  [[nodiscard]] Session recipe() const;

 signals:
  void requested();         // a new run is being prepared
  void started();           // a new run took the place of the old one
  void settings_changed();  // anything that a control shows
  void progressed();        // the scene changed; at most once a frame
  void came_to_rest();      // settled() became true
  void finished();          // … at the end of the run
  void failed(const QString& message);

 private:
  enum class Cause : std::uint8_t { opening, editing, undoing };

  // Keeps one part of the scene up to date.
  struct Follower {
    Errand errand;
    bool stale = false;
  };

  void request(Session session, Cause cause, const std::string& gesture = {});
  void begin(Session session, std::shared_ptr<LiveRun> run, Scene first, Cause cause,
             const std::string& gesture);
  [[nodiscard]] Experiment current_settings() const;
  [[nodiscard]] Experiment keeping_ratio(Experiment experiment) const;
  void restore(const UndoHistory::Entry& entry);
  void change(const Change& change);
  [[nodiscard]] bool needs_kick(double step_size) const;
  [[nodiscard]] bool at_end() const;
  void extend();
  void stir();

  [[nodiscard]] std::array<Errand*, 4> scene_errands();
  void tick();
  void pace();
  void receive(Frame frame);
  void deliver(Errand& errand);
  void follow();
  void follow_curvature();
  void survey();

  QTimer timer_;
  Controls controls_;
  Scene scene_;
  std::shared_ptr<const Moment> latest_;  // the scene's may be a little older
  StepSettings settings_;
  std::string source_;
  std::int64_t furthest_ = 0;
  std::int64_t extension_ = 0;  // how many steps a finished run is given to go on
  std::int64_t pause_at_ = 0;
  std::int64_t owed_ = 0;  // steps not yet asked for, times the frame rate
  int surveyed_batch_ = 0;
  bool paused_ = false;
  bool arrived_ = true;
  bool settled_ = false;
  bool redraw_ = false;
  std::uint64_t orders_done_ = 0;
  std::uint64_t last_change_ = 0;  // the order after which the frames' settings are current
  std::uint64_t last_kick_ = 0;

  std::optional<UndoHistory::Entry> pending_;
  std::uint64_t requests_ = 0;
  UndoHistory undo_;
  Experiment saved_;
  bool pins_changed_ = false;

  struct Contours;
  std::shared_ptr<const Contours> contours_;

  Worker worker_;
  Errand preparer_, surveyor_;
  Follower inspector_, judge_, curvature_;
};

}  // namespace pinnscope
