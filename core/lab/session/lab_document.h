// What the user has set in the lab, what can be undone, and what is saved.
#pragma once

#include "core/lab/session/undo_history.h"
#include "core/lab/session_file.h"

namespace pinnscope {

// The experiment itself is the run's, which logs each change in it, and so is handed in.
class LabDocument {
 public:
  Controls controls;
  UndoHistory history;
  std::optional<UndoHistory::Entry> requested;  // until its run has been prepared

  [[nodiscard]] const std::string& source() const { return source_; }

  // Takes what the session sets. One that is `opened` counts as saved.
  void take(const Session& session, bool opened);
  void note_pins(bool unsaved) { unsaved_pins_ = unsaved; }
  void mark_saved(Experiment experiment, std::string source);

  // Whether there is work that would be missed: a typed problem, a minimizer, pins, or any edit of
  // a file of the user's own.
  [[nodiscard]] bool modified(const Experiment& now) const;

 private:
  std::string source_;
  Experiment saved_;
  bool unsaved_pins_ = false;
};

}  // namespace pinnscope
