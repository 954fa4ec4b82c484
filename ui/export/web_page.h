// A web page that needs no other file. Its script, in resources/web, knows no plot: it plays back
// what the window's renderer drew.
#pragma once

#include <QJsonObject>
#include <vector>

#include "core/lab/offline_run.h"
#include "core/lab/sentences.h"
#include "ui/widgets/step_track.h"

namespace pinnscope {

inline constexpr std::size_t most_page_bytes = 5'000'000;
// What is left for runs and pictures, beside the script and the texts.
inline constexpr std::size_t page_room = 4'700'000;

// A run at one step, as the window shows it.
struct WebFrame {
  std::int64_t step = 0;
  Figure figure;
  std::vector<Sentence> sentences;
};

[[nodiscard]] WebFrame frame_of(const Scene& scene);
// From step 0 to the end, and closest together at first, where most happens.
[[nodiscard]] std::vector<WebFrame> frames_of(OfflineRun& run, std::int64_t steps, int count);

// Where the handle is, from 0 to 1, on each of the sliders that a run has for different screens.
[[nodiscard]] QJsonArray handle_places(StepTrack slider);

// Compressed JSON in base64: the Drawings, with "sliders", "frames" and the "pause" between two.
// Frames are left out until it fits into `most_bytes`, or has only the first and the last.
[[nodiscard]] QString packed_run(std::vector<WebFrame> frames, const StepTrack& slider,
                                 double seconds, std::size_t most_bytes);

// `data` has the "summary" as HTML, and "starts" or "steps". Throws InputError if it is too large.
[[nodiscard]] std::string web_page(const std::string& title, QJsonObject data);

}  // namespace pinnscope
