#include "app/web/engine/page_lab.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include "core/experiment/experiment_file.h"
#include "core/lab/edits.h"
#include "core/lab/plots/plot_list.h"

namespace pinnscope::web {

PageLab::PageLab(PageContent content) : Laboratory([] {}), content_(std::move(content)) {
  set_view(arranged({}, arrangements().front()));
}

const std::vector<Lesson>& PageLab::lessons() {
  if (!lessons_.empty()) return lessons_;
  lessons_ = built_in_lessons();
  if (const auto* own = std::get_if<Lesson>(&content_)) {
    const auto same = std::ranges::find(lessons_, own->name, &Lesson::name);
    *(same == lessons_.end() ? lessons_.emplace(lessons_.begin()) : same) = *own;
  }
  return lessons_;
}

Session PageLab::session_of(const std::string& problem) const {
  if (!problem.empty()) {
    Session session{.experiment = parse_experiment(built_in_source("experiments", problem)),
                    .source = problem};
    session.speed = watching_speed(session.experiment);
    return session;
  }
  if (own_session() != nullptr) return *own_session();
  return {.experiment = opening_example(), .source = opening_name, .speed = usual_speed};
}

void PageLab::follow(const Pairs& link, std::optional<std::int64_t> stopped_at) {
  try {
    Link wanted = link_from(link);
    if (const auto* own = std::get_if<Lesson>(&content_); own != nullptr && link.empty())
      wanted.lesson = own->name;
    open_link(wanted);
    stopped_at_ = stopped_at;
    if (stopped_at) pause();
  } catch (const InputError& error) {
    std::string causes;
    for (Diagnostic mistake : error.diagnostics()) {
      if (mistake.file == "--set" || !mistake.key.empty()) mistake.file.clear();
      mistake.line = 0;
      causes += (causes.empty() ? "" : "\n") + mistake.text();
    }
    refused("This link cannot be opened: " + causes);
  }
}

// Nothing changes until all of the link has been read.
void PageLab::open_link(const Link& link) {
  const auto overridden = [&](const Experiment& experiment) {
    return link.overrides.empty() ? experiment : with_overrides(experiment, link.overrides);
  };
  if (link.lesson == "all") {
    if (!ready()) open(session_of(""));
    return show(Mode::lessons);
  }
  if (link.lesson.empty()) {
    Session session = session_of(link.problem);
    session.experiment = overridden(session.experiment);
    if (link.speed) session.speed = link.speed;
    if (link.view || !session.view)
      session.view = link.view.value_or(arranged({}, arrangements().front()));
    level_ = false;
    show(Mode::lab);
    return open(std::move(session));
  }
  const auto* own = std::get_if<Lesson>(&content_);
  // A page that opens at a lesson need not wait for all the others to be read.
  const Lesson lesson = own != nullptr && own->name == link.lesson
                            ? *own
                            : parse_lesson(built_in_source("lessons", link.lesson));
  if (std::cmp_greater(link.step, lesson.steps.size()))
    throw InputError(
        fmt::format("step is {}, but that lesson has {}", link.step, lesson.steps.size()));
  const auto position = static_cast<std::size_t>(link.step - 1);
  Session session = lesson.steps[position].session;
  session.experiment = overridden(session.experiment);
  begin(lesson, position);
  if (link.overrides.empty()) return;
  open(std::move(session));
  pause();
}

Link PageLab::link() const {
  if (mode_ == Mode::lessons) return {.lesson = "all"};
  if (mode_ == Mode::lesson) {
    const Experiment& as_set_up = tutor.step().session.experiment;
    Link link{.lesson = tutor.lesson()->name, .step = static_cast<int>(tutor.position()) + 1};
    Experiment now = restarted(experiment(), settings());
    now.training.steps = as_set_up.training.steps;
    // Opened again, the author's solution would pass for the student's.
    if (!tutor.showing_solution()) link.overrides = overrides_between(as_set_up, now);
    return link;
  }
  const bool own = own_session() != nullptr && own_session()->source == source();
  Link link{.problem = own && source().empty() ? ""
                       : source().empty()      ? opening_name
                                               : source(),
            .view = scene().view};
  const Session base = session_of(link.problem);
  link.overrides = overrides_between(base.experiment, experiment());
  if (base.speed != controls().speed) link.speed = controls().speed;
  return link;
}

void PageLab::show(Mode mode) {
  if (std::exchange(mode_, mode) == Mode::lesson) {
    tutor.close();
    set_view(arranged(LessonLayout{}.applied_to(scene().view), arrangements().front()));
    level_ = false;
  }
  drawer = Drawer::none;
  changes.controls = changes.link = changes.scene = true;
}

void PageLab::begin(const Lesson& lesson, std::size_t position) {
  mode_ = Mode::lesson;
  drawer = Drawer::none;
  tutor.open(lesson, position);
}

void PageLab::PageTutor::changed() {
  page.changes.controls = page.changes.link = page.changes.scene = true;
  if (lesson()) page.set_view(layout().applied_to(page.scene().view));
}

void PageLab::PageTasks::diagnosed(const Diagnosis& diagnosis, const Experiment& experiment) {
  Notice said{.text = diagnosis.summary};
  for (const Diagnosis::Finding& finding : diagnosis.findings) {
    said.text += '\n' + finding.message;
    if (finding.remedies.empty() || said.accept) continue;
    said.text += ' ' + describe(finding.remedies.front());
    said.offer = "Apply";
    said.accept = [this, experiment, set = finding.remedies.front().set] {
      page.edit([&](Experiment& edited) { edited = with_overrides(experiment, set); });
      page.play();
    };
  }
  page.say(std::move(said));
}

void PageLab::run_draft() {
  take_problem(editor->draft());
  running_draft_ = preparing();
}

void PageLab::take_stored(const std::string& text) {
  Answers stored;
  try {
    if (!text.empty()) stored = decode_answers(text, "The browser's storage");
  } catch (const InputError& error) {
    return say({Notice::Kind::warning, error.what()});
  }
  // Nothing is stored once another tab has been told to forget.
  Answers all = stored;
  if (!text.empty()) all.merge(tutor.answers());
  const bool more = all != stored;
  tutor.set_answers(std::move(all));
  changes.answers = more;
}

void PageLab::save_answers() {
  Answers answers = tutor.answers();
  const std::string lesson = mode_ == Mode::lesson ? simplified(tutor.lesson()->title) : "";
  if (!lesson.empty())
    std::erase_if(answers.list, [&](const Answer& answer) { return answer.lesson != lesson; });
  if (answers.list.empty())
    throw InputError("There are no answers yet: make a prediction or try an exercise first");
  if (answers.student.empty()) throw InputError("An answer file needs your name");
  download = {answers_file_name(answers.student, plain_line(lesson)), encode_answers(answers)};
  say({.text = "Saved as " + download->name + ". Hand that file in."});
}

void PageLab::save_numbers() {
  const Geometry& start = *scene().geometry;
  const Moment& now = scene().moment();
  nlohmann::ordered_json json{{"format", 1},
                              {"loss", start.loss},
                              {"sharpness", start.sharpness},
                              {"batch", start.batch},
                              {"step_limit",
                               {{"gd", start.limits.gd},
                                {"sgd_mean_square", start.limits.sgd_mean_square},
                                {"sgd_typical", start.limits.sgd_typical},
                                {"sde_mean_square", start.limits.sde_mean_square}}},
                              {"step_size", now.settings.step_size},
                              {"step", now.step}};
  for (const Track& track : now.tracks) {
    json["runs"].push_back({{"method", name(track.method)},
                            {"member", track.member},
                            {"loss", now.setup.precise_objective().loss(track.state.parameters)}});
  }
  download = {"numbers.json", json.dump(2) + '\n'};
}

void PageLab::say(Notice said) {
  notice = std::move(said);
  changes.controls = true;
}

void PageLab::deliver_all() {
  deliver();
  tasks.deliver();
}

void PageLab::requested() {
  if (notice && notice->kind != Notice::Kind::warning && (ready() || !gave_up_)) notice.reset();
  stopped_at_.reset();
  changes.controls = changes.scene = true;
}

void PageLab::started() {
  tutor.run_started();
  if (const auto step = std::exchange(stopped_at_, {})) go_to(*step);
  if (std::exchange(running_draft_, false)) {
    drawer = Drawer::none;
    editor.reset();
    if (experiment().training.start.random()) set_speed(watching_speed(experiment()));
  }
  const bool level = has_level_solution(scene().moment().setup);
  const LabView& view = scene().view;
  if (mode_ == Mode::lesson || level == level_ || (level && view.large != "solution")) return;
  level_ = level;
  set_view(level ? with_profile(view) : arranged(view, arrangements().front()));
}

void PageLab::progressed() {
  changes.scene = true;
  tutor.run_progressed();
  const std::string warnings = warnings_text(scene());
  if (std::exchange(warnings_, warnings) == warnings) return;
  if (notice && notice->kind == Notice::Kind::warning) notice.reset();
  changes.controls = true;
  if (!warnings.empty() && !(notice && notice->kind == Notice::Kind::error))
    say({Notice::Kind::warning, warnings});
}

void PageLab::limit_moved() {
  if (auto said = moved_limit_notice(*this)) say(std::move(*said));
}

void PageLab::refused(const std::string& message) {
  say({Notice::Kind::error, message});
  running_draft_ = false;
  changes.scene = changes.link = true;
  // With no run to keep, the page opens as it would with no link.
  if (!ready() && !preparing() && !std::exchange(gave_up_, true)) follow({});
}

}  // namespace pinnscope::web
