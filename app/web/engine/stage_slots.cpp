// The controls around the plots.
#include <fmt/format.h>

#include <cmath>

#include "app/web/engine/slots.h"
#include "core/lab/equation_text.h"
#include "core/lab/inspect.h"
#include "core/lab/plots/cut.h"
#include "core/lab/problem_draft.h"
#include "core/lab/sentences.h"
#include "core/support/number_text.h"

namespace pinnscope::web {
namespace {

using Mode = PageLab::Mode;
using Drawer = PageLab::Drawer;

void change_view(PageLab& lab, const std::function<void(LabView&)>& change) {
  LabView view = lab.scene().view;
  change(view);
  lab.set_view(view);
}

Slot transport(PageLab& lab) {
  const Scene& scene = lab.scene();
  Entries entries{.chosen = std::to_string(lab.controls().speed)};
  for (const int speed : speeds) entries.all.push_back({speed_text(speed), std::to_string(speed)});
  if (std::ranges::count(speeds, lab.controls().speed) == 0)
    entries.all.insert(entries.all.begin(), {speed_text(lab.controls().speed), entries.chosen});
  const std::int64_t step = lab.sought_step().value_or(lab.step());
  return {
      button("reset", "Reset", "Starts the run again.", [&lab] { lab.reset(); })
          .looking("icon reset"),
      lab.playing()
          ? button("play", "Stop", "Stops the run where it is (Space).", [&lab] { lab.pause(); })
                .looking("icon stop")
          : button("play", "Play", "Lets the run go on (Space).", [&lab] { lab.play(); })
                .looking("icon play"),
      button("step", "One step", "Takes a single step.", [&lab] { lab.step_once(); })
          .looking("icon step"),
      range("timeline", "Timeline", "Goes back through the run, and all plots follow.", step,
            scene.scrubbed || lab.sought_step() ? lab.furthest_step() : step,
            [&lab](std::int64_t to) { lab.go_to(to); })
          .looking("bare"),
      plain("counter", fmt::format("step {} of {}", count_text(lab.step()),
                                   count_text(scene.experiment().training.steps))),
      list("speed", "Speed", "How fast the run is played. It changes no result.", entries,
           [&lab](const std::string& speed) {
             lab.set_speed(static_cast<int>(field_value("Speed", speed, NumberKind::whole)));
           })
          .looking("bare")};
}

Slot step_fields(PageLab& lab) {
  const GdLimit limit = gd_limit_of(lab.scene());
  const double size = lab.step_size_in_use();
  return {
      number("step-size", "Step size η",
             "By which each step multiplies the gradient. Type any number, such as 1.75e-5.", size,
             NumberKind::real, [&lab](double typed) { lab.set_step_size_in_use(typed); }),
      number("ratio", "× " + limit.name, "The step size as a multiple of GD's limit, 2/λ.",
             lab.replacing() ? not_measured : size / limit.step_size, NumberKind::real,
             [&lab, of = limit.step_size](double ratio) { lab.set_step_size_in_use(ratio * of); })
          .enabled(limit.step_size > 0)};
}

void add_outcomes(Slots& slots, PageLab& lab, const drawing::Styling& styling) {
  constexpr std::array tones{"neutral", "good", "caution", "bad"};
  const Training& training = lab.scene().experiment().training;
  const std::size_t focus = shown_method(training, lab.scene().view);
  const bool withheld = lab.layout().question_open;
  Slot& badges = slots["badges"];
  for (Sentence sentence : sentences(lab.scene(), lab.settings())) {
    if (withheld || lab.replacing()) sentence = sentence.without_verdict(withheld);
    const bool in_focus = badges.size() == focus;
    if (in_focus) slots["story"] = {plain("story", sentence.story())};
    badges.push_back(
        {.kind = "badge",
         .name = "badge " + name(sentence.method),
         .label = sentence.name,
         .help = sentence.text(),
         .value = sentence.badge(styling.font_size > 12 && training.methods.size() <= 3),
         .look = tones.at(static_cast<std::size_t>(sentence.tone())),
         .colour = styling.colour(Style::of(sentence.method)).css(),
         .on = in_focus && training.methods.size() > 1,
         .set = [&lab, method = sentence.method](const std::string&) {
           change_view(lab, [&](LabView& view) { view.method = method; });
         }});
  }
  if (lab.mode() == Mode::lesson || methods_with_lanes(training).size() < 2) return;
  badges.push_back(
      toggle("chip", "all-lanes", "All lanes",
             "Gives the slider a lane for each method, and not only for the one in focus.",
             lab.all_lanes, [&lab](bool on) { lab.all_lanes = on; }));
}

void add_slice_controls(Slot& slot, PageLab& lab) {
  constexpr int notches = 100;
  const Scene& scene = lab.scene();
  const Fields* fields = fields_of(scene.moment().setup.objective());
  if (fields != nullptr && fields->unknowns().size() > 1) {
    Entries entries;
    for (const std::string& each : usual_quantities(*fields)) entries.all.push_back({each, each});
    const std::string& quantity = scene.view.quantity;
    entries.chosen = !quantity.empty() && quantity_fault(*fields, quantity).empty()
                         ? quantity
                         : entries.all.front().key;
    if (std::ranges::count(entries.all, entries.chosen, &Entry::key) == 0)
      entries.all.push_back({quantity, quantity});
    slot.push_back(list("quantity", "Plot", "The unknown in the solution's plots.", entries,
                        [&lab](const std::string& key) {
                          change_view(lab, [&](LabView& view) { view.quantity = key; });
                        })
                       .looking("inline"));
  }
  if (!shows_slice(scene)) return;
  slot.push_back(list("axes", "Plot over", "The coordinates of the solution's plots.",
                      axes_entries(scene),
                      [&lab](const std::string& key) {
                        change_view(lab, [&](LabView& view) { view.axes = split_list(key, ' '); });
                      })
                     .looking("bare"));
  const std::vector<std::size_t> plotted = plotted_axes(scene.moment().setup, scene.view);
  for (std::size_t axis = 0; axis < fields->whole_domain().size(); ++axis) {
    if (std::ranges::count(plotted, axis) > 0) continue;
    const Interval& held = fields->whole_domain()[axis];
    const double share = held_share(*fields, scene.view, axis);
    slot.push_back(range("slice " + held.name,
                         held.name + " = " + number_text(std::lerp(held.low, held.high, share), 3),
                         "Where that coordinate is held, such as the time.",
                         std::lround(share * notches), notches,
                         [&lab, name = held.name](std::int64_t notch) {
                           change_view(lab, [&](LabView& view) {
                             view.slice[name] = static_cast<double>(notch) / notches;
                           });
                         })
                       .looking("inline"));
  }
}

Slot views(PageLab& lab) {
  Slot slot;
  if (!lab.layout().plots.empty()) return slot;
  for (const Arrangement& arrangement : arrangements()) {
    if (arrangement.plots.front() == "network" && lab.scene().experiment().kind != ModelKind::pinn)
      continue;
    slot.push_back(toggle(
        "chip", "view " + arrangement.name, arrangement.name, arrangement.explanation,
        std::ranges::is_permutation(lab.scene().view.plots, arrangement.plots),
        [&lab, &arrangement](bool) { lab.set_view(arranged(lab.scene().view, arrangement)); }));
  }
  add_slice_controls(slot, lab);
  return slot;
}

Slot notice_slot(PageLab& lab) {
  if (!lab.notice) return {};
  constexpr std::array kinds{"note", "warning", "error"};
  const Notice& notice = *lab.notice;
  Slot slot{plain("notice", notice.text).looking(kinds.at(static_cast<std::size_t>(notice.kind)))};
  if (notice.accept) {
    slot.push_back(button("accept", notice.offer, "", [&lab, accept = notice.accept] {
                     lab.notice.reset();
                     accept();
                   }).looking("primary"));
  }
  slot.push_back(button("dismiss", "Close", "Hides this message.", [&lab] { lab.notice.reset(); }));
  return slot;
}

Slot tools(PageLab& lab) {
  if (lab.mode() != Mode::lab) return {};
  return {toggle("chip", "edit", "Your own PDE", "Change this equation, or type one of your own.",
                 lab.drawer == Drawer::editor,
                 [&lab](bool on) {
                   lab.drawer = on ? Drawer::editor : Drawer::none;
                   // What was typed and has not been run is kept.
                   if (on && !(lab.editor && lab.editor->edited()))
                     lab.editor.emplace(lab.experiment());
                 })
              .looking("outlined"),
          toggle("chip", "settings", "Settings",
                 "The methods, the batch size, the start, the plots and all the rest.",
                 lab.drawer == Drawer::settings,
                 [&lab](bool on) { lab.drawer = on ? Drawer::settings : Drawer::none; })
              .looking("outlined")};
}

}  // namespace

Slots running_slots(PageLab& lab, const drawing::Styling& styling) {
  if (!lab.ready()) return {};
  Slots slots{{"transport", transport(lab)}, {"step-fields", step_fields(lab)}};
  add_outcomes(slots, lab, styling);
  return slots;
}

Slots resting_slots(PageLab& lab, const drawing::Styling& styling) {
  Slots slots{{"notice", notice_slot(lab)}};
  if (!lab.ready()) return slots;
  slots["tabs"] = {
      toggle("chip", "tab lab", "Live lab", "Choose any problem, and drag its step size.",
             lab.mode() == Mode::lab, [&lab](bool) { lab.show(Mode::lab); }),
      toggle("chip", "tab lessons", "Lessons", "Predict what will happen, and then see.",
             lab.mode() != Mode::lab, [&lab](bool) { lab.show(Mode::lessons); })};
  static const std::vector<std::string> in_front{"problem", "minimizer"};
  const LessonLayout layout = lab.layout();
  Slot& front = slots["front"];
  for (const std::string& name : layout.shown ? layout.controls : in_front)
    add_named_control(front, lab, name);
  slots["equation"] = {rich("equation", equations_text(lab.experiment(), ", &nbsp;"))};
  slots["tools"] = tools(lab);
  slots["views"] = views(lab);
  slots["drawer"] = lab.drawer == Drawer::settings ? settings_slot(lab)
                    : lab.drawer == Drawer::editor ? editor_slot(lab)
                                                   : Slot();
  Slot& words = slots["glossary"];
  for (const std::string& entry : glossary(lab.scene())) words.push_back(plain(entry, entry));
  add_lesson_slots(slots, lab, styling);
  return slots;
}

}  // namespace pinnscope::web
