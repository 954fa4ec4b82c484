// All that is open in one tab: the lab, a lesson, the editor and the message on show.
#pragma once

#include "app/web/engine/link.h"
#include "app/web/engine/problem_fields.h"
#include "core/lab/page_content.h"
#include "core/lab/session/laboratory.h"
#include "core/lab/session/long_tasks.h"
#include "core/lab/session/tutor.h"

namespace pinnscope::web {

// Strands have to share one thread before one is made.
class PageLab : public Laboratory {
 public:
  enum class Mode : std::uint8_t { lab, lessons, lesson };
  enum class Drawer : std::uint8_t { none, settings, editor };

  // What has changed since the page was last told.
  struct Changes {
    bool controls = true, scene = true, link = true, answers = false;
  };
  struct File {
    std::string name, text;
  };

  explicit PageLab(PageContent content);

  // A link that cannot be opened gets a notice, and leaves the run as it is. With `stopped_at` the
  // run waits at that step.
  void follow(const Pairs& link, std::optional<std::int64_t> stopped_at = {});
  [[nodiscard]] Link link() const;  // once it is ready

  [[nodiscard]] Mode mode() const { return mode_; }
  void show(Mode mode);  // the lab, or the list of lessons
  void begin(const Lesson& lesson, std::size_t position = 0);
  [[nodiscard]] const std::vector<Lesson>& lessons();  // the page's own first
  [[nodiscard]] LessonLayout layout() const {
    return mode_ == Mode::lesson ? tutor.layout() : LessonLayout{};
  }
  [[nodiscard]] const Session* own_session() const { return std::get_if<Session>(&content_); }
  void run_draft();

  // The answers as the browser has stored them, which another tab may have added to.
  void take_stored(const std::string& text);
  void save_answers();
  // Under the names that `pinnscope-cli analyze --json` has.
  void save_numbers();

  void say(Notice said);
  // Of the lab and of its tasks.
  void deliver_all();

  struct PageTutor : Tutor {
    explicit PageTutor(PageLab& page) : Tutor(page), page(page) {}
    void moved() override { changed(); }
    void changed() override;
    void answers_changed() override { page.changes.answers = page.changes.controls = true; }
    PageLab& page;
  } tutor{*this};

  struct PageTasks : LongTasks {
    explicit PageTasks(PageLab& page) : LongTasks(page, [] {}), page(page) {}
    void progressed(const std::string& task, double /*share*/) override { name = task; }
    void ended() override { name.clear(); }
    void noticed(const Notice& said) override { page.say(said); }
    void diagnosed(const Diagnosis& diagnosis, const Experiment& experiment) override;
    PageLab& page;
    std::string name;  // of the one that is running
  } tasks{*this};

  Changes changes;
  Drawer drawer = Drawer::none;
  std::optional<ProblemFields> editor;
  std::optional<Notice> notice;
  std::optional<File> download;
  bool all_lanes = false;

 private:
  void requested() override;
  void started() override;
  void settings_changed() override { changes.controls = changes.link = true; }
  void controls_changed() override { settings_changed(); }
  void view_changed() override { settings_changed(); }
  void geometry_changed() override { changes.controls = true; }
  void progressed() override;
  void finished() override { tutor.run_finished(); }
  void limit_moved() override;
  void refused(const std::string& message) override;

  void open_link(const Link& link);
  [[nodiscard]] Session session_of(const std::string& problem) const;

  PageContent content_;
  std::vector<Lesson> lessons_;
  Mode mode_ = Mode::lab;
  std::optional<std::int64_t> stopped_at_;
  std::string warnings_;
  bool running_draft_ = false;
  bool level_ = false;    // the plots are those for a level solution
  bool gave_up_ = false;  // on the first link
};

}  // namespace pinnscope::web
