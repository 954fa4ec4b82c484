// Marks a class: reads a folder of answer files, and runs each exercise again.
#pragma once

#include <filesystem>

#include "core/files/companion_file.h"
#include "core/lab/lessons/lesson.h"
#include "core/study/result.h"
#include "core/support/parallel.h"

namespace pinnscope {

// How the class split over one question. Its texts are plain.
struct Poll {
  std::string lesson, step, question;
  std::vector<std::string> choices;
  std::vector<int> votes;  // for each choice
  std::size_t expected = 0;

  [[nodiscard]] int voters() const;
  [[nodiscard]] double share(std::size_t choice) const;  // NaN if nobody predicted
};

struct Marks {
  std::vector<std::string> lessons;  // each one's title, and where it came from
  Table students;                    // a row each, by name
  std::vector<Poll> polls;
  std::vector<std::string> notes;  // each file that was skipped, and why
};

struct MarkingOptions {
  std::optional<Lesson> only;  // the one lesson to mark
  // Otherwise all that were answered, from among the lesson files at the top of the folder, these
  // and the built-in ones.
  std::vector<Lesson> at_hand;
  std::optional<Lesson> preferred;  // to any other with its title
  Progress progress;
};

// Looks for answers in subfolders too. Throws InputError if no file can be marked, or if two
// lessons that differ could be the lecturer's. May throw Cancelled.
[[nodiscard]] Marks mark_folder(const std::filesystem::path& folder,
                                const MarkingOptions& options = {});

// Throws InputError unless it is a .csv that can be written.
void check_marks_path(const std::filesystem::path& csv);
// Writes the students' rows, and beside them the polls: marks.csv gets marks_predictions.csv.
CompanionFile save_marks(const Marks& marks, const std::filesystem::path& csv);

}  // namespace pinnscope
