// Reads a TOML file the way people type it, and collects every mistake with its line.
// Keys and choices match in any letter case, 1 and 1.0 are the same, and one value may stand for a
// list of one. A key that nobody asked for by the time of finish() is a mistake.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/files/resources.h"
#include "core/support/error.h"

namespace pinnscope {

struct Place {
  std::string file;
  int line = 0;
};

// Where each dotted key was given, for mistakes that are found after reading.
struct Origin {
  std::string file;
  std::map<std::string, Place> places;

  [[nodiscard]] Diagnostic diagnose(const std::string& key, std::string message,
                                    int column = 0) const;
};

enum class ValueKind : std::uint8_t { missing, number, text, flag, list, table, other };

class Document;

// A table of a Document, which has to outlive it. A getter returns nothing for a key that is
// missing, and for one of the wrong type, which it also reports.
class Section {
 public:
  [[nodiscard]] ValueKind kind(std::string_view key) const;
  [[nodiscard]] bool has(std::string_view key) const { return kind(key) != ValueKind::missing; }
  [[nodiscard]] std::vector<std::string> keys() const;  // as spelled in the file

  [[nodiscard]] std::optional<double> number(std::string_view key) const;
  [[nodiscard]] std::optional<std::int64_t> integer(std::string_view key) const;
  [[nodiscard]] std::optional<bool> flag(std::string_view key) const;
  [[nodiscard]] std::optional<std::string> text(std::string_view key) const;
  [[nodiscard]] std::optional<std::string> formula(std::string_view key) const;  // text or number
  [[nodiscard]] std::optional<std::vector<double>> numbers(std::string_view key) const;
  [[nodiscard]] std::optional<std::vector<std::int64_t>> integers(std::string_view key) const;
  [[nodiscard]] std::optional<std::vector<std::string>> texts(std::string_view key) const;
  [[nodiscard]] std::optional<std::vector<std::string>> formulas(std::string_view key) const;

  // A list of lists, such as points. A plain list is one row.
  [[nodiscard]] std::optional<std::vector<std::vector<std::string>>> formula_rows(
      std::string_view key) const;
  // Positions in `names`.
  [[nodiscard]] std::optional<std::size_t> choice(std::string_view key,
                                                  std::span<const std::string> names) const;
  [[nodiscard]] std::optional<std::vector<std::size_t>> choices(
      std::string_view key, std::span<const std::string> names) const;

  [[nodiscard]] Section table(std::string_view key) const;  // empty if it is missing
  [[nodiscard]] std::vector<Section> tables(std::string_view key) const;

  // Everything below `key` as "dotted.key=value" overrides, for a table that another reader owns.
  [[nodiscard]] std::vector<std::string> as_overrides(std::string_view key) const;

  [[nodiscard]] std::string path(std::string_view key) const;  // "training.step_size"

  // Reports a mistake; `message` reads on from the key.
  void fail(std::string_view key, const std::string& message) const;

  struct Data;

 private:
  friend class Document;
  explicit Section(std::shared_ptr<Data> data) : data_(std::move(data)) {}
  std::shared_ptr<Data> data_;
};

class Document {
 public:
  explicit Document(const Source& source);  // throws InputError if it is not TOML
  ~Document();
  Document(const Document&) = delete;
  Document& operator=(const Document&) = delete;

  // Applies "dotted.key=value", where the value is TOML or else a bare string, and returns the key
  // in lower case. Call set and erase before root.
  std::string set(const std::string& assignment);
  void erase(const std::string& dotted_key);

  [[nodiscard]] Section root();

  // Reads the key `format`, and throws at once for a version above `newest`.
  void check_format(int newest);

  [[nodiscard]] const Origin& origin() const;

  // The mistakes so far, unknown keys included.
  [[nodiscard]] std::vector<Diagnostic> mistakes() const;
  void finish() const;  // throws InputError if there are any

  struct Data;

 private:
  std::unique_ptr<Data> data_;
};

// The items of a TOML list, each as TOML on one line. Any other value is a list of one.
[[nodiscard]] std::vector<std::string> toml_items(std::string_view list);

// TOML literals that read back exactly.
[[nodiscard]] std::string toml_text(std::string_view text);
[[nodiscard]] std::string toml_number(double value);

}  // namespace pinnscope
