// Puts what has changed into the reply. app/web/page/marks.ts reads the drawings.
#include <fmt/format.h>

#include "app/web/engine/engine.h"

#include "core/lab/plots/lab_figure.h"
#include "core/lab/plots/plot_list.h"
#include "core/support/number_text.h"

namespace pinnscope::web {
namespace {

using Json = nlohmann::json;

Json control_json(const Control& control) {
  Json entries = Json::array();
  for (const auto& [label, key] : control.entries) entries.push_back(Json::array({label, key}));
  return {{"kind", control.kind}, {"name", control.name},     {"label", control.label},
          {"help", control.help}, {"value", control.value},   {"entries", entries},
          {"look", control.look}, {"colour", control.colour}, {"error", control.error},
          {"most", control.most}, {"on", control.on},         {"disabled", control.disabled}};
}

struct MarkWriter {
  void put(std::initializer_list<double> some) const { numbers.insert(numbers.end(), some); }
  void put(drawing::Colour colour) const { numbers.push_back(colour.argb()); }
  void put(const drawing::Box& box) const { put({box.left, box.top, box.width, box.height}); }
  void put(const drawing::Pen& pen) const {
    put(pen.colour);
    put({pen.width, static_cast<double>(pen.dashes.size())});
    for (const double dash : pen.dashes) numbers.push_back(dash * pen.width);
  }

  void operator()(const drawing::Line& line) const {
    put(line.pen);
    put(line.fill);
    numbers.push_back(2 * static_cast<double>(line.points.size()));
    for (const auto& [x, y] : line.points) put({x, y});
  }
  void operator()(const drawing::Patch& patch) const {
    put(patch.pen);
    put(patch.fill);
    put(patch.box);
    numbers.push_back(patch.corner);
  }
  void operator()(const drawing::Text& text) const {
    words.push_back(text.words);
    put(text.colour);
    put({text.at.x, text.at.y, text.align, text.font.size});
    for (const bool flag : {text.font.bold, text.font.italic, text.upright})
      numbers.push_back(flag ? 1 : 0);
  }
  void operator()(const drawing::Pixels& pixels) const {
    put(pixels.box);
    put(pixels.shown);
    put({pixels.smooth ? 1.0 : 0.0, static_cast<double>(pixels.columns),
         static_cast<double>(pixels.colours.size())});
    numbers.insert(numbers.end(), pixels.colours.begin(), pixels.colours.end());
  }

  std::vector<double>& numbers;
  std::vector<std::string>& words;
};

}  // namespace

drawing::Styling Engine::styling() const {
  drawing::Styling styling = screen_.dark ? drawing::Styling::dark() : drawing::Styling::light();
  styling.font_size = screen_.plots_width < 560 ? 11 : screen_.plots_width < 1500 ? 13 : 15;
  return styling;
}

drawing::Sheet Engine::sheet(const drawing::Styling& styling) const {
  const auto width_of = [this](const std::string& text, const drawing::Font& font) {
    const std::size_t known = widths_.size() / 2;
    double ems = 0;
    for (const char letter : text) {
      const auto byte = static_cast<unsigned char>(letter);
      // Beyond ASCII, the first byte tells Greek and signs from the wide scripts of East Asia.
      ems += byte >= ' ' && byte - 32U < known ? widths_[byte - 32U + (font.bold ? known : 0)]
             : byte < 0xc0                     ? 0
             : byte < 0xe3                     ? 0.6
                                               : 1.05;
    }
    return ems * font.size;
  };
  return {styling, width_of, 1 / std::clamp(screen_.scale, 1.0, 2.0)};
}

drawing::Sheet Engine::slider_sheet() const {
  drawing::Sheet made = sheet(styling());
  made.styling.font_size = std::max(made.styling.font_size, 12.0);
  return made;
}

Json Engine::encoded(const drawing::Sheet& sheet, double width, double height) {
  const std::size_t from = marks_.size();
  std::vector<std::string> words;
  for (const drawing::Mark& mark : sheet.marks) {
    marks_.push_back(static_cast<double>(mark.index()));
    std::visit(MarkWriter{marks_, words}, mark);
  }
  return {{"from", from},
          {"to", marks_.size()},
          {"words", words},
          {"width", width},
          {"height", height}};
}

void Engine::tell_slots() {
  Slots slots = running_slots(*lab_, styling());
  if (std::exchange(lab_->changes.controls, false)) {
    slots.merge(resting_slots(*lab_, styling()));
    const drawing::Styling colours = styling();
    reply_["page"] = {
        {"mode", std::array{"lab", "lessons", "lesson"}.at(static_cast<std::size_t>(lab_->mode()))},
        {"title", lab_->tutor.lesson() ? plain_line(lab_->tutor.lesson()->title)
                  : lab_->ready()      ? lab_->experiment().title
                                       : ""},
        {"colours",
         {{"paper", colours.paper.css()},
          {"ink", colours.ink.css()},
          {"faint", colours.faint_ink.css()},
          {"grid", colours.grid.css()},
          {"good", colours.good.css()},
          {"caution", colours.caution.css()},
          {"bad", colours.bad.css()},
          {"accent", colours.colour(Style::of(Method::gd)).css()}}}};
  }
  for (const auto& [id, slot] : slots) {
    Json controls = Json::array();
    for (const Control& control : slot) controls.push_back(control_json(control));
    if (std::exchange(told_[id], controls) != controls) reply_["slots"][id] = std::move(controls);
  }
}

void Engine::tell_slider(bool redraw) {
  const Scene& scene = lab_->scene();
  const Training& training = scene.experiment().training;
  const LessonLayout layout = lab_->layout();
  // A lesson compares the lanes.
  const std::optional<Method> focus =
      layout.shown || lab_->all_lanes
          ? std::nullopt
          : std::optional(training.methods[shown_method(training, scene.view)]);
  const double size = dragging_ ? track_.step_size : lab_->step_size_in_use();
  StepMarks marks = lab_->replacing() ? StepMarks() : marks_of(scene, focus);
  const bool same = size == track_.step_size && marks == track_.marks &&
                    layout.colours_hidden == track_.colours_hidden;
  if (!told_.emplace("slider", true).second && same && !redraw) return;
  track_.show(size, std::move(marks), dragging_);
  track_.colours_hidden = layout.colours_hidden;
  track_.width = std::max(screen_.slider_width, 200.0);
  track_.for_touch = screen_.touch || track_.width < 560;
  drawing::Sheet drawn = slider_sheet();
  track_.draw(drawn);
  reply_["slider"] = {{"drawing", encoded(drawn, track_.width, track_.height(drawn) + 1)},
                      {"notch", track_.notch()},
                      {"notches", drawing::StepTrack::notches},
                      {"text", "η = " + number_text(size)}};
}

void Engine::tell_plots() {
  const Figure figure = lab_->figure();
  drawing::Sheet drawn = sheet(styling());
  const double width = std::max(screen_.plots_width, 200.0);
  figure_ = draw_figure(drawn, figure, width, screen_.plots_height);
  Json handles = Json::array();
  for (const DrawnFigure::Handle& handle : figure_.handles)
    handles.push_back({handle.place.x, handle.place.y});
  std::string titles;
  for (const Panel& panel : figure.panels)
    titles += (titles.empty() ? "Plots: " : "; ") + panel.title;
  reply_["plots"] = {{"drawing", encoded(drawn, width, figure_.height)},
                     {"handles", handles},
                     {"description", titles},
                     {"caption", figure.caption},
                     {"step", lab_->step()}};
}

void Engine::tell_link() {
  constexpr std::chrono::milliseconds gap(400);  // browsers limit how often an address may change
  if (!lab_->changes.link || lab_->preparing()) return;
  const std::string place =
      fmt::format("{} {} {}", static_cast<int>(lab_->mode()), lab_->source(),
                  lab_->tutor.lesson()
                      ? fmt::format("{} {}", lab_->tutor.lesson()->name, lab_->tutor.position())
                      : "");
  if (place == place_ && Strand::Clock::now() < link_told_ + gap) return;
  lab_->changes.link = false;
  link_told_ = Strand::Clock::now();
  reply_["link"] = {{"pairs", pairs_of(lab_->link())},
                    {"moved", !place_.empty() && place != place_}};
  place_ = place;
}

void Engine::tell_picture(const std::string& format) {
  constexpr double width = 960, height = 520;
  drawing::Sheet drawn = sheet(drawing::Styling::print());
  drawn.styling.font_size = 13;
  drawn.live = false;
  drawn.detail = 0.25;
  const double needed = draw_figure(drawn, lab_figure(lab_->scene()), width, height).height;
  drawn.marks.insert(drawn.marks.begin(),
                     drawing::Patch{{0, 0, width, needed}, drawn.styling.paper});
  reply_["picture"] = {
      {"drawing", encoded(drawn, width, needed)},
      {"name", (lab_->source().empty() ? "experiment" : lab_->source()) + '.' + format},
      {"recipe", recipe_text(encode_session(lab_->recipe()))}};
}

}  // namespace pinnscope::web
