// The groups of controls around the plots. Each shows the lab's state, and hands it what the user
// asks for; none keeps a setting of its own, so none can fall out of step.
#pragma once

#include <QWidget>
#include <functional>

namespace pinnscope {

class FigureView;
class Lab;
class LabTasks;

// The PDE's title. It opens the gallery, and its arrow keys `choose` the next built-in one.
[[nodiscard]] QWidget* problem_list(Lab& lab, std::function<void(const QString&)> choose,
                                    std::function<void()> open_gallery);
[[nodiscard]] QWidget* minimizer_list(Lab& lab);
// η, and its ratio to GD's limit.
[[nodiscard]] QWidget* step_size_fields(Lab& lab);

// The equation and its exact solution, with a slider for each of its constants.
[[nodiscard]] QWidget* problem_panel(Lab& lab, std::function<void()> edit);

// The minimizer's sharpness, and the nudge away from it.
[[nodiscard]] QWidget* start_panel(Lab& lab, LabTasks& tasks);

// The lock, the kicks and the advice.
[[nodiscard]] QWidget* step_size_panel(Lab& lab, LabTasks& tasks);

// The methods, the batch size and the number of runs.
[[nodiscard]] QWidget* training_panel(Lab& lab);

// Steps, seed, precision, injected noise, the regularizer and the schedule.
[[nodiscard]] QWidget* more_settings_panel(Lab& lab);

// The predicted noise floor, and what it takes to reach a target loss.
[[nodiscard]] QWidget* noise_panel(Lab& lab);

// The list of all plots. It says how many of the chosen ones `figure` has no room for.
[[nodiscard]] QWidget* plot_chooser(Lab& lab, const FigureView& figure);
// That list with the usual arrangements, the slice and the time.
[[nodiscard]] QWidget* view_bar(Lab& lab, const FigureView& figure);

// One line with as much of the glossary as fits. It is blank while it is disabled.
[[nodiscard]] QWidget* glossary_line(Lab& lab);

// The speed, and the slider that goes back through the run.
[[nodiscard]] QWidget* speed_box(Lab& lab);
[[nodiscard]] QWidget* timeline(Lab& lab);
void change_speed(Lab& lab, int notches);

}  // namespace pinnscope
