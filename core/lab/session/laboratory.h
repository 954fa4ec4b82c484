// The live lab with no widgets. The window, the browser's page and --export all drive it through
// this.
#pragma once

#include "core/lab/session/lab_document.h"
#include "core/lab/session/playback.h"
#include "core/lab/session/scene_updater.h"

namespace pinnscope {

// No function waits for any computing. What it asks for shows up in scene() a frame or two later,
// and bad input comes back through refused(), with the current run untouched.
class Laboratory {
 public:
  // Whoever makes one calls deliver() when `bell` rings, and tick() once a frame while it is awake.
  explicit Laboratory(const BackgroundJob::Bell& bell);
  virtual ~Laboratory();
  Laboratory(const Laboratory&) = delete;
  Laboratory& operator=(const Laboratory&) = delete;

  void deliver();
  void tick(std::chrono::milliseconds since_last);
  // Whether anything can still happen.
  [[nodiscard]] bool awake() const { return awake_; }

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
  // A drag of the start: aim_start shows the paths from there, and move_start runs from there.
  void aim_start(Offset start);
  void move_start(Offset start);
  void start_from_current_state();  // of the shown method's first member

  // These change the run as it goes, and are logged in its experiment. A finished run goes on.
  void set_step_size(double step_size);
  void set_step_size_in_use(double step_size);  // after any schedule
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
  [[nodiscard]] bool ready() const { return playback_.started(); }

  // As last asked for, with the changes logged so far.
  [[nodiscard]] const Experiment& experiment() const;
  [[nodiscard]] const StepSettings& settings() const { return playback_.settings(); }
  [[nodiscard]] double step_size_in_use() const;
  [[nodiscard]] const Controls& controls() const { return document_.controls; }
  [[nodiscard]] const std::string& source() const { return document_.source(); }

  // The curves, limits and verdicts. lab_figure() and sentences() take it.
  [[nodiscard]] const Scene& scene() const { return updater_.scene(); }
  [[nodiscard]] std::int64_t step() const { return scene().moment().step; }
  [[nodiscard]] std::int64_t furthest_step() const { return playback_.furthest_step(); }
  // While go_to has yet to get there.
  [[nodiscard]] std::optional<std::int64_t> sought_step() const { return playback_.sought_step(); }
  [[nodiscard]] bool playing() const;
  [[nodiscard]] bool preparing() const { return document_.requested.has_value(); }

  // Whether the scene is still that of another problem than experiment().
  [[nodiscard]] bool replacing() const;
  // The scene's, or empty plots while it is being replaced.
  [[nodiscard]] Figure figure() const;
  // Whether the run stands still, and the scene has all that can be computed about it.
  [[nodiscard]] bool settled() const { return settled_; }

  [[nodiscard]] bool can_undo() const { return document_.history.can_undo(); }
  [[nodiscard]] bool can_redo() const { return document_.history.can_redo(); }

  [[nodiscard]] bool modified() const { return document_.modified(experiment()); }
  void mark_saved(std::string source);

  // Everything, to go on from.
  [[nodiscard]] Session session() const;
  // Only what it takes to compute the present figure again.
  [[nodiscard]] Session recipe() const;

 protected:
  virtual void woken() {}
  virtual void requested() {}  // a new run is being prepared
  virtual void started() {}    // a new run took the place of the old one

  // Each of these also follows started(), and none comes before the lab is ready.
  virtual void settings_changed() {}  // experiment(), settings(), source(), modified() or undoing
  virtual void controls_changed() {}
  virtual void playing_changed() {}
  virtual void view_changed() {}      // the scene's view or pins
  virtual void geometry_changed() {}  // the scene's limits or noise model

  virtual void seeking() {}       // for sought_step()
  virtual void progressed() {}    // the scene changed; at most once a frame
  virtual void came_to_rest() {}  // settled() became true
  virtual void finished() {}      // … at the end of the run
  virtual void limit_moved() {}   // by the choice of another minimizer
  virtual void refused(const std::string& message) = 0;

 private:
  enum class Cause : std::uint8_t { opening, editing, undoing };

  void request(Session session, Cause cause, const std::string& gesture = {});
  void begin(Session session, std::shared_ptr<LiveRun> run, Scene first, Cause cause,
             const std::string& gesture);
  [[nodiscard]] const Moment& latest() const { return *playback_.latest(); }
  [[nodiscard]] Experiment current_settings() const;
  [[nodiscard]] Experiment keeping_ratio(Experiment experiment, bool locked) const;
  [[nodiscard]] UndoHistory::Entry present() const;
  void restore(const UndoHistory::Entry& entry);
  void change(const Change& change);
  [[nodiscard]] bool needs_kick(double step_size) const;

  void wake();
  void announce_playing();
  void announce_settings();
  void announce_geometry();

  LabDocument document_;
  Playback playback_;
  BackgroundJob preparer_;
  SceneUpdater updater_;
  std::optional<UndoHistory::Entry> restoring_;  // until the run has got there
  bool awake_ = false;
  bool announced_playing_ = false;
  bool settled_ = false;
  bool new_minimizer_ = false;  // until its limits are known
};

}  // namespace pinnscope
