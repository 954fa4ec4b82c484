// Lanes, limits, ticks and the handle, from the top down.
#include "core/lab/drawing/step_track.h"

#include <algorithm>
#include <array>
#include <boost/algorithm/string/replace.hpp>
#include <cmath>
#include <utility>

#include "core/support/number_text.h"
#include "core/support/text.h"

namespace pinnscope::drawing {
namespace {

constexpr double snap_pixels = 5;

std::string name_of(const StepMarks::Lane& lane) {
  return label(lane.method) + (lane.kind.empty() ? "" : ", " + lane.kind);
}

double rounded(double step_size) {
  return parse_number(number_text(step_size)).value_or(step_size);
}

Font small_font(const Sheet& sheet) { return {sheet.styling.font_size - 1}; }
double small_line(const Sheet& sheet) { return std::round(1.17 * small_font(sheet).size); }

}  // namespace

void StepTrack::rescale() {
  std::vector<double> limits;
  limits.reserve(marks.limits.size());
  for (const StepMarks::Limit& limit : marks.limits) {
    if (marks.binding) limits.push_back(limit.step_size);
  }
  std::vector<double> others = marks.in_range;
  others.push_back(step_size);
  scale = StepScale(std::move(limits), others);
}

void StepTrack::show(double size, StepMarks shown, bool holds) {
  const bool resized = shown.lanes.size() != marks.lanes.size(), remarked = shown != marks;
  step_size = size;
  marks = std::move(shown);
  // Lanes that follow the run must not move the scale from under the hand, nor at every frame.
  const double lowest = scale.step_size(0), highest = scale.step_size(1);
  const auto on_scale = [&](double value) {
    return value >= 0.999 * lowest && value <= 1.001 * highest;
  };
  const bool stays =
      !marks.binding && !scale.lens() && !resized &&
      (holds || (std::ranges::all_of(marks.in_range, on_scale) && highest < 2e6 * lowest));
  if ((remarked && !stays) || !on_scale(size)) rescale();
}

int StepTrack::notch() const {
  return static_cast<int>(std::lround(scale.position(step_size) * notches));
}

double StepTrack::at_notch(int notch) const {
  return rounded(scale.step_size(static_cast<double>(notch) / notches));
}

std::optional<double> StepTrack::limit_beyond(bool upwards) const {
  std::optional<double> found;
  for (const StepMarks::Limit& limit : marks.limits) {
    if (upwards ? limit.step_size > step_size && !found : limit.step_size < step_size)
      found = limit.step_size;
  }
  return found;
}

double StepTrack::height(const Sheet& sheet) const {
  return std::floor(lanes(sheet).bottom()) + small_line(sheet) + 5;
}

Box StepTrack::lanes(const Sheet& sheet) const {
  double left = sheet.width_of("SGD", small_font(sheet));
  for (const StepMarks::Lane& lane : marks.lanes)
    left = std::max(left, sheet.width_of(name_of(lane), small_font(sheet)));
  left += 14;
  const auto count = static_cast<double>(std::max<std::size_t>(marks.lanes.size(), 1));
  const double line = small_line(sheet);
  const double spare = (count > 2 ? -1 : count > 1 ? 2 : 7) + (for_touch ? 8 / count : 0);
  return {left, (for_touch ? 2 : 1) * line + (count > 2 ? 5 : 7), width - left - 14,
          count * (line + spare)};
}

Point StepTrack::point_of(const Sheet& sheet, double value) const {
  const Box box = lanes(sheet);
  return {box.left + box.width * scale.position(value), box.centre().y};
}

double StepTrack::dragged_to(const Sheet& sheet, double x) const {
  for (const StepMarks::Limit& limit : marks.limits) {
    if (std::abs(point_of(sheet, limit.step_size).x - x) <= snap_pixels) return limit.step_size;
  }
  const Box box = lanes(sheet);
  return rounded(scale.step_size((x - box.left) / box.width));
}

std::optional<double> StepTrack::limit_named_at(const Sheet& sheet, Point point) const {
  for (std::size_t index = 0; const Label& label : labels(sheet)) {
    if (label.box.contains(point)) return marks.limits[index].step_size;
    ++index;
  }
  return {};
}

// Each as near its limit as the others allow. Where they would not fit side by side, the names get
// shorter, and then the letters smaller.
std::vector<StepTrack::Label> StepTrack::labels(const Sheet& sheet) const {
  const double line = small_line(sheet);
  std::vector<Label> all;
  std::vector<double> wanted, sizes;
  for (int brevity = 0; brevity < 7; ++brevity) {
    all.clear();
    wanted.clear();
    sizes.clear();
    double needed = 0;
    for (const StepMarks::Limit& limit : marks.limits) {
      Label label{limit.name, number_text(limit.step_size), small_font(sheet)};
      if (brevity > 0) boost::replace_all(label.words, "mean-square", "m.s.");
      if (brevity > 1) boost::replace_all(label.words, "Momentum", "Mom.");
      if (brevity > 2) label.font.size *= std::pow(0.92, brevity - 2);
      if (!for_touch) label.words += ' ' + std::exchange(label.number, "");
      wanted.push_back(point_of(sheet, limit.step_size).x);
      needed += sizes.emplace_back(std::max(sheet.width_of(label.words, label.font),
                                            sheet.width_of(label.number, label.font)) +
                                   (brevity > 1 ? 0.5 : 1) * line);
      all.push_back(std::move(label));
    }
    if (needed <= width) break;
  }
  for (std::size_t index = 0; const double centre : spread_out(wanted, sizes, 0, width)) {
    all[index].box = {centre - sizes[index] / 2, 0, sizes[index], (for_touch ? 2 : 1) * line};
    ++index;
  }
  return all;
}

void StepTrack::draw_lanes(Sheet& sheet) const {
  const Styling& styling = sheet.styling;
  const Box box = lanes(sheet);
  if (marks.lanes.empty()) return sheet.add(Patch{box, styling.grid, {}, 4});
  const double height = box.height / static_cast<double>(marks.lanes.size());
  for (double top = box.top; const StepMarks::Lane& lane : marks.lanes) {
    sheet.add(Patch{{box.left, top, box.width, height - 1}, styling.grid, {}, 2});
    sheet.add(Text{name_of(lane),
                   {box.left - 9, top + height / 2},
                   styling.colour(Style::of(lane.method)),
                   1,
                   small_font(sheet)});
    const auto range = [&](double from, double to, Colour colour, const std::string& word) {
      const Box part{from, top, to - from, height - 1};
      sheet.add(Patch{part, mixed(styling.paper, colour, 0.36)});
      draw_word(sheet, part, word);
    };
    const std::array colours{mixed(styling.paper, styling.faint_ink, 0.5), styling.good,
                             Colour{0xffb000}, styling.bad};
    if (colours_hidden) range(box.left, box.right(), styling.faint_ink, "for you to predict");
    for (const auto& [from, to, tone, word] : lane.ranges) {
      if (from >= to || colours_hidden) continue;
      range(from > 0 ? point_of(sheet, from).x : box.left,
            std::isinf(to) ? box.right() : point_of(sheet, to).x,
            colours.at(static_cast<std::size_t>(tone)), word);
    }
    top += height;
  }
}

// In the middle of its range, or else of the wider part of it that the handle leaves free.
void StepTrack::draw_word(Sheet& sheet, const Box& part, const std::string& word) const {
  const double wide = sheet.width_of(word, small_font(sheet)) + 6;
  const double handle = point_of(sheet, step_size).x, reach = 0.5 * sheet.styling.font_size + 3;
  const Point centre = part.centre();
  double from = part.left, to = part.right();
  if (std::abs(handle - centre.x) < wide / 2 + reach)
    handle < centre.x ? from = std::max(from, handle + reach) : to = std::min(to, handle - reach);
  if (to - from >= wide)
    sheet.add(Text{word, {(from + to) / 2, centre.y}, sheet.styling.ink, 0.5, small_font(sheet)});
}

void StepTrack::draw_limits(Sheet& sheet) const {
  const Styling& styling = sheet.styling;
  const Box box = lanes(sheet);
  const std::vector<Label> all = labels(sheet);
  const double line = small_line(sheet);
  if (all.empty() ||
      all.front().box.left > box.left + sheet.width_of(marks.caption, small_font(sheet)) + 8)
    sheet.add(Text{marks.caption,
                   {box.left, (for_touch ? 1.5 : 0.5) * line},
                   styling.faint_ink,
                   0,
                   small_font(sheet)});
  for (std::size_t index = 0; index < all.size(); ++index) {
    const StepMarks::Limit& limit = marks.limits[index];
    const auto& [words, number, font, place] = all[index];
    const double x = point_of(sheet, limit.step_size).x;
    const double height = box.height / static_cast<double>(marks.lanes.size());
    const Point anchor{std::max(std::min(x, place.right() - 8), place.left + 8),
                       place.bottom() + 1};
    sheet.add(Line{{anchor, {x, box.top - 1}, {x, box.top + 2}}, {styling.faint_ink}});
    for (const std::size_t lane : limit.lanes) {
      const double top = box.top + height * static_cast<double>(lane);
      sheet.add(Line{{{x, top}, {x, top + height - 1}}, {styling.ink, 1.6}});
    }
    const Colour ink = std::ranges::count(limit.lanes, 0U) == 0 ? styling.faint_ink : styling.ink;
    sheet.add(Text{words, {place.centre().x, line / 2}, ink, 0.5, font});
    if (!number.empty()) sheet.add(Text{number, {place.centre().x, 1.5 * line}, ink, 0.5, font});
  }
}

// Round values first, so that the finer ones appear only where the lens makes room for them.
void StepTrack::draw_ticks(Sheet& sheet) const {
  const Styling& styling = sheet.styling;
  const Box box = lanes(sheet);
  const double line = small_line(sheet);
  const auto first = static_cast<int>(std::lround(std::log10(scale.step_size(0))));
  const auto last = static_cast<int>(std::lround(std::log10(scale.step_size(1))));
  std::vector<Box> taken;
  if (const auto lens = scale.lens()) {
    const Box band{box.left + lens->first * box.width, box.bottom() + 4,
                   (lens->second - lens->first) * box.width, line + 1};
    sheet.add(Patch{band, mixed(styling.paper, styling.grid, 0.7), {}, 4});
    const Text cue{for_touch ? "stretched" : "stretched scale",
                   {band.left + 6, band.centre().y},
                   styling.faint_ink,
                   0,
                   {small_font(sheet).size, false, true}};
    if (const double wide = sheet.width_of(cue.words, cue.font); wide < band.width / 2) {
      taken.push_back({cue.at.x, band.top, wide, line});
      sheet.add(cue);
    }
  }
  for (const double digit : {1.0, 5.0, 2.0, 3.0, 7.0, 4.0, 6.0, 8.0, 1.5}) {
    for (int decade = first; decade < last + (digit == 1 ? 1 : 0); ++decade) {
      const double value = digit * std::pow(10.0, decade);
      const std::string text = number_text(value, 2);
      const double x = box.left + box.width * scale.position(value);
      const double wide = sheet.width_of(text, small_font(sheet));
      const Box place{std::min(x - wide / 2, width - wide), box.bottom() + 5, wide, line};
      const Box needed = place.grown(digit == 1 ? 8 : 1.6 * line, 0);
      if (std::ranges::any_of(taken, [&](const Box& other) { return other.meets(needed); }))
        continue;
      taken.push_back(place);
      sheet.add(Line{{{x, box.bottom()}, {x, box.bottom() + 4}}, {styling.faint_ink}});
      sheet.add(Text{text, place.centre(), styling.faint_ink, 0.5, small_font(sheet)});
    }
  }
}

void StepTrack::draw(Sheet& sheet, bool focused) const {
  draw_lanes(sheet);
  draw_limits(sheet);
  draw_ticks(sheet);

  const Styling& styling = sheet.styling;
  const Box box = lanes(sheet);
  const double half = (for_touch ? 0.7 : 0.5) * styling.font_size;
  const double x = point_of(sheet, step_size).x;
  sheet.add(Patch{{x - half, box.top - 4, 2 * half, box.height + 7},
                  styling.colour(Style::of(Method::gd)),
                  {focused ? styling.ink : styling.paper, 1.5},
                  half - 1});
  sheet.add(Line{{{x, box.top + 4}, {x, box.bottom() - 5}}, {styling.paper, 1.5}});
}

}  // namespace pinnscope::drawing
