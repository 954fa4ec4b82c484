// A problem as a few texts to type over. It is validated as a file would be.
#pragma once

#include <functional>
#include "core/experiment/experiment.h"

namespace pinnscope::web {

class ProblemFields {
 public:
  struct Field {
    std::string name, label, help;
    std::string key;  // the mistakes of all keys that begin so are shown under it
    std::string text{}, error{};
  };

  explicit ProblemFields(Experiment base);

  void type(const std::string& name, std::string text);

  [[nodiscard]] const std::vector<Field>& fields() const { return fields_; }
  [[nodiscard]] const Experiment& draft() const { return draft_; }
  [[nodiscard]] bool valid() const;
  [[nodiscard]] bool edited() const { return edited_; }

 private:
  Field& field(const std::string& name);
  void read();
  void read_conditions();
  void read_pairs(const std::string& name, const char* example,
                  const std::function<bool(const std::string&, const std::string&)>& take);
  void show(const std::vector<Diagnostic>& mistakes);

  Experiment base_, draft_;
  std::vector<Field> fields_;
  bool edited_ = false;
};

}  // namespace pinnscope::web
