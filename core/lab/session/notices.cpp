#include "core/lab/session/notices.h"

#include "core/lab/session/laboratory.h"
#include "core/lab/step_marks.h"
#include "core/support/number_text.h"

namespace pinnscope {

std::optional<Notice> moved_limit_notice(Laboratory& lab) {
  const double ratio = lab.step_size_in_use() / gd_limit_of(lab.scene()).step_size;
  if (!lab.scene().geometry->binding || !(ratio > 1.5 || ratio < 0.5)) return {};
  return Notice{.text = "η is as it was, but the limit has moved: here η is " + ratio_text(ratio) +
                        " × GD's limit.",
                .offer = "Run just below the new limit",
                .accept = [&lab] {
                  lab.edit([](Experiment& experiment) { experiment.training.step_ratio = 0.9; });
                  lab.play();
                }};
}

std::string warnings_text(const Scene& scene) {
  std::string lines;
  for (const Warning& warning : with_those_of_runs(scene.warnings, scene.judgements.value))
    lines += (lines.empty() ? "" : "\n") + warning.message;
  return lines;
}

}  // namespace pinnscope
