// The list of lessons, a lesson's step, and handing in.
#include <fmt/format.h>

#include "app/web/engine/slots.h"
#include "core/lab/base64.h"

namespace pinnscope::web {
namespace {

void add_handing_in(Slot& slot, PageLab& lab) {
  slot.push_back(heading("Hand in"));
  slot.push_back({.kind = "field",
                  .name = "student",
                  .label = "Your name",
                  .help = "As your lecturer knows it.",
                  .value = lab.tutor.answers().student,
                  .look = "wide",
                  .set = [&lab](const std::string& name) {
                    Answers answers = lab.tutor.answers();
                    answers.student = simplified(name);
                    lab.tutor.set_answers(std::move(answers));
                  }});
  slot.push_back(button("save-answers", "Save my answers",
                        "One file with your predictions and exercises.",
                        [&lab] { lab.save_answers(); }));
}

Slot lesson_list(PageLab& lab, const Inks& inks) {
  Slot slot{heading("Lessons"), plain("introduction",
                                      "Each step sets up the lab and asks what will happen. "
                                      "Predict, run, and see whether the run agrees.")};
  for (int number = 1; const Lesson& lesson : lab.lessons()) {
    Control card =
        button("lesson " + lesson.name, entry_text(lesson, number++, lab.tutor.answers(), inks), "",
               [&lab, &lesson] { lab.begin(lesson); });
    card.kind = "card";
    slot.push_back(std::move(card));
  }
  add_handing_in(slot, lab);
  slot.push_back(button("forget", "Forget my answers",
                        "Starts afresh, as for the next student on this computer.", [&lab] {
                          lab.say({Notice::Kind::warning,
                                   "Forget your name, and every prediction and exercise? Files "
                                   "that you have saved stay as they are.",
                                   "Forget", [&lab] { lab.tutor.set_answers({}); }});
                        }));
  return slot;
}

Slot lesson_step(PageLab& lab, const Inks& inks) {
  Tutor& tutor = lab.tutor;
  const Lesson& lesson = *tutor.lesson();
  const PictureTag picture = [&](const std::string& file) {
    const auto found = lesson.pictures.find(file);
    if (found == lesson.pictures.end()) return std::string();
    const auto& [format, bytes] = found->second;
    return fmt::format("src='data:image/{};base64,{}'",
                       format == "svg"   ? "svg+xml"
                       : format == "png" ? "png"
                                         : "jpeg",
                       to_base64(bytes));
  };
  Slot slot{plain("lesson-heading", fmt::format("{} · step {} of {}", plain_line(lesson.title),
                                                tutor.position() + 1, lesson.steps.size())),
            rich("statement", tutor.statement(picture))};
  for (std::size_t index = 0; index < tutor.step().choices.size(); ++index) {
    slot.push_back(toggle("choice", fmt::format("choice {}", index + 1),
                          lesson_line(tutor.filled_in(tutor.step().choices[index].text)), "",
                          tutor.prediction() == index,
                          [&tutor, index](bool) { tutor.predict(index); })
                       .enabled(tutor.can_predict()));
  }
  slot.push_back(
      rich("review", tutor.feedback(inks, picture)).looking(tutor.review() ? "fresh" : ""));
  if (tutor.offers_solution())
    slot.push_back(button("solution", "Show a solution", "Runs one, and explains it.",
                          [&tutor] { tutor.run_solution(); }));
  slot.push_back(button("again", "Set up again",
                        "Undoes your changes to this step, and asks its question again.",
                        [&tutor] { tutor.set_up_again(); }));
  add_handing_in(slot, lab);
  return slot;
}

Slot lesson_buttons(PageLab& lab) {
  Tutor& tutor = lab.tutor;
  const std::size_t position = tutor.position();
  const bool last = position + 1 == tutor.lesson()->steps.size();
  return {
      button("back", "Back", "The step before this one.",
             [&tutor, position] { tutor.go_to(position - 1); })
          .enabled(position > 0),
      button("run", tutor.review() ? "Run again" : "Run",
             "Runs from the start, with any changes that you have made.", [&tutor] { tutor.run(); })
          .looking(tutor.done() ? "" : "primary"),
      button("next", last ? "Finish" : "Next",
             last ? "Goes to the list of lessons." : "The step after this one.",
             [&lab, position, last] {
               last ? lab.show(PageLab::Mode::lessons) : lab.tutor.go_to(position + 1);
             })
          .looking(tutor.done() ? "primary" : "")};
}

}  // namespace

void add_lesson_slots(Slots& slots, PageLab& lab, const drawing::Styling& styling) {
  const PageLab::Mode mode = lab.mode();
  slots["lesson"] = mode == PageLab::Mode::lessons  ? lesson_list(lab, Inks(styling))
                    : mode == PageLab::Mode::lesson ? lesson_step(lab, Inks(styling))
                                                    : Slot();
  slots["lesson-buttons"] = mode == PageLab::Mode::lesson ? lesson_buttons(lab) : Slot();
}

}  // namespace pinnscope::web
