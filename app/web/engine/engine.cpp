// Carries out the page's commands.
#include "app/web/engine/engine.h"

namespace pinnscope::web {

Engine::Engine(const std::string& content, std::vector<double> widths)
    : widths_(std::move(widths)) {
  set_thread_count(1);
  Strand::share_one_thread();
  try {
    lab_ = std::make_unique<PageLab>(decode_page_content(content));
  } catch (const InputError& error) {
    lab_ = std::make_unique<PageLab>(PageContent{});
    waiting_.push_back({{"do", "say"}, {"text", error.what()}});
  }
}

Strand::Time Engine::work(std::chrono::milliseconds slice) {
  const Strand::Time end = Strand::Clock::now() + slice;
  while (true) {
    Strand::take_turn();
    lab_->deliver_all();
    obey_waiting();
    const Strand::Time next = Strand::next_turn(), now = Strand::Clock::now();
    if (next > now || now > end) return next;
  }
}

Engine::Json Engine::answer(const Json& request) {
  reply_ = Json::object();
  marks_.clear();
  const Json& shown = request.at("screen");
  const Screen screen{shown.at("dark"),   shown.at("touch"), shown.at("scale"),
                      shown.at("slider"), shown.at("width"), shown.at("height")};
  const bool redraw = std::exchange(screen_, screen) != screen;
  PageLab::Changes& changes = lab_->changes;
  if (redraw) changes.scene = changes.controls = true;

  for (const Json& command : request.at("commands")) obey(command);
  try {
    constexpr double longest_frame = 100;
    if (lab_->awake())
      lab_->tick(std::chrono::milliseconds(
          std::llround(std::min(request.at("elapsed").get<double>(), longest_frame))));
    if (lab_->ready()) {
      tell_slider(redraw);
      if (std::exchange(changes.scene, false)) tell_plots();
      tell_link();
    }
    tell_slots();
  } catch (const std::exception& error) {
    lab_->pause();
    lab_->say({Notice::Kind::error, failure_text(error)});
  }
  const Answers& answers = lab_->tutor.answers();
  if (std::exchange(changes.answers, false))
    reply_["answers"] = answers == Answers{} ? "" : encode_answers(answers);
  if (const auto file = std::exchange(lab_->download, {}))
    reply_["file"] = {{"name", file->name}, {"text", file->text}};
  reply_["task"] = lab_->preparing() ? "Setting up" : lab_->tasks.name;
  reply_["awake"] =
      lab_->awake() || lab_->tasks.busy() || changes.controls || (changes.link && lab_->ready());
  return std::move(reply_);
}

void Engine::obey(const Json& command) try {
  const std::string action = command.at("do");
  if (action == "answers") return lab_->take_stored(command.at("text"));
  if (action == "open") {
    place_.clear();
    return lab_->follow(command.at("link").get<Pairs>(),
                        command.contains("step")
                            ? std::optional(command["step"].get<std::int64_t>())
                            : std::nullopt);
  }
  if (!lab_->ready()) return waiting_.push_back(command);
  if (action == "set") use_control(command.at("name"), command.at("value"));
  if (action == "slider") move_slider(command);
  if (action == "start") move_start(command);
  if (action == "picture") tell_picture(command.at("format"));
  if (action == "stop") {
    lab_->pause();
    lab_->tasks.stop();
  }
  if (action == "say")
    lab_->say({command.value("error", true) ? Notice::Kind::error : Notice::Kind::note,
               command.at("text")});
} catch (const std::exception& error) {
  lab_->say({Notice::Kind::error, failure_text(error)});
}

void Engine::obey_waiting() {
  if (!lab_->ready()) return;
  for (const Json& command : std::exchange(waiting_, {})) obey(command);
}

// The control is made afresh, since the page's may be a frame old.
void Engine::use_control(const std::string& name, const std::string& value) {
  lab_->changes.controls = true;
  for (const auto make : {running_slots, resting_slots}) {
    for (const auto& [id, slot] : make(*lab_, styling())) {
      const auto control = std::ranges::find(slot, name, &Control::name);
      if (control == slot.end() || !control->set) continue;
      // Whatever comes of it, the page has to show the value that is in force.
      told_.erase(id);
      if (!control->disabled) control->set(value);
      return;
    }
  }
}

void Engine::move_slider(const Json& command) {
  const drawing::Sheet measure = slider_sheet();
  const std::string move = command.at("move");
  const drawing::Point place{command.value("x", 0.0), command.value("y", 0.0)};
  std::optional<double> size;
  if (move == "press") size = track_.limit_named_at(measure, place);
  dragging_ = move == "press" ? !size : dragging_ && move == "drag";
  if (dragging_) size = track_.dragged_to(measure, place.x);
  if (move == "up" || move == "down")
    size = track_.at_notch(
        std::clamp(track_.notch() + (move == "up" ? 1 : -1), 0, drawing::StepTrack::notches));
  if (move == "next" || move == "previous") size = track_.limit_beyond(move == "next");
  if (!size || *size == track_.step_size) return;
  track_.show(*size, track_.marks, dragging_);
  told_.erase("slider");
  lab_->set_step_size_in_use(*size);
}

void Engine::move_start(const Json& command) {
  const std::string move = command.at("move");
  if (const std::size_t index = command.at("handle");
      move == "press" && index < figure_.handles.size())
    held_ = figure_.handles[index];
  if (!held_ || move == "press") return;
  const auto& [box, ranges] = held_->area;
  const double along =
      ranges.x.value(std::clamp((command.value("x", 0.0) - box.left) / box.width, 0.0, 1.0));
  const double across =
      ranges.y.value(std::clamp((box.bottom() - command.value("y", 0.0)) / box.height, 0.0, 1.0));
  // The ball stays on its parabola, whose height is the loss.
  const Offset start{along, held_->panel == "profile" ? 0 : across};
  if (move == "drag") return lab_->aim_start(start);
  held_.reset();
  lab_->move_start(start);
}

}  // namespace pinnscope::web
