// The page is a few slots, each filled with controls. It shows them, and says which one was used.
#pragma once

#include <functional>

#include "core/lab/choices.h"

namespace pinnscope::web {

struct Control {
  using Set = std::function<void(const std::string& value)>;

  std::string kind;  // app/web/page/controls.ts has an element for each
  std::string name;  // unique in the page
  std::string label;
  std::string help{};
  std::string value{};
  std::vector<Entry> entries{};  // of a list
  std::string look{};            // a class of the style sheet
  std::string colour{};          // of a badge's method
  std::string error{};           // under a field
  std::int64_t most = 0;         // of a range
  bool on = false, disabled = false;
  Set set{};

  Control looking(std::string how) && {
    look = std::move(how);
    return std::move(*this);
  }
  Control enabled(bool usable) && {
    disabled = !usable;
    return std::move(*this);
  }
};
using Slot = std::vector<Control>;

inline Control plain(std::string name, std::string text) {
  return {"plain", std::move(name), std::move(text)};
}
// `html` has to come from the lab's own typesetting, which escapes whatever a user wrote.
inline Control rich(std::string name, std::string html) {
  return {"rich", std::move(name), std::move(html)};
}
inline Control heading(const std::string& text) { return {"heading", "heading " + text, text}; }

inline Control button(std::string name, std::string label, std::string help,
                      std::function<void()> act) {
  return {.kind = "button",
          .name = std::move(name),
          .label = std::move(label),
          .help = std::move(help),
          .set = [act = std::move(act)](const std::string&) { act(); }};
}

// A check, or a chip that stays down.
inline Control toggle(std::string kind, std::string name, std::string label, std::string help,
                      bool on, std::function<void(bool)> set) {
  return {.kind = std::move(kind),
          .name = std::move(name),
          .label = std::move(label),
          .help = std::move(help),
          .on = on,
          .set = [set = std::move(set)](const std::string& value) { set(value == "true"); }};
}

inline Control list(std::string name, std::string label, std::string help, Entries entries,
                    Control::Set set) {
  return {.kind = "list",
          .name = std::move(name),
          .label = std::move(label),
          .help = std::move(help),
          .value = std::move(entries.chosen),
          .entries = std::move(entries.all),
          .set = std::move(set)};
}

inline Control number(std::string name, const std::string& label, std::string help, double value,
                      NumberKind kind, std::function<void(double)> set) {
  return {.kind = "field",
          .name = std::move(name),
          .label = label,
          .help = std::move(help),
          .value = field_text(value, kind),
          .set = [label, kind, set = std::move(set)](const std::string& typed) {
            set(field_value(label, typed, kind));
          }};
}

inline Control range(std::string name, const std::string& label, std::string help,
                     std::int64_t value, std::int64_t most, std::function<void(std::int64_t)> set) {
  return {.kind = "range",
          .name = std::move(name),
          .label = label,
          .help = std::move(help),
          .value = std::to_string(value),
          .most = most,
          .set = [label, set = std::move(set)](const std::string& typed) {
            set(static_cast<std::int64_t>(field_value(label, typed, NumberKind::whole)));
          }};
}

}  // namespace pinnscope::web
