// The groups of controls around the plots. Each shows the lab's state, and hands it what the user
// asks for; none keeps a setting of its own, so none can fall out of step.
#pragma once

#include <QWidget>
#include <functional>

namespace pinnscope {

class Lab;
class LabTasks;

// The PDE: a list of the built-in ones, its equation, and a slider for each of its constants.
[[nodiscard]] QWidget* problem_panel(Lab& lab, std::function<void(const QString&)> choose,
                                     std::function<void()> edit);

// The minimizer, its sharpness, and the nudge away from it.
[[nodiscard]] QWidget* start_panel(Lab& lab, LabTasks& tasks);

// The methods, the batch size and the number of runs.
[[nodiscard]] QWidget* training_panel(Lab& lab);

// Steps, seed, precision, injected noise, the regularizer and the schedule.
[[nodiscard]] QWidget* more_settings_panel(Lab& lab);

// The predicted noise floor, and what it takes to reach a target loss.
[[nodiscard]] QWidget* noise_panel(Lab& lab);

// What the second row of plots shows, with the slice and the time.
[[nodiscard]] QWidget* view_bar(Lab& lab);

// The speed, and the slider that goes back through the run.
[[nodiscard]] QWidget* speed_box(Lab& lab);
[[nodiscard]] QWidget* timeline(Lab& lab);
void change_speed(Lab& lab, int notches);

}  // namespace pinnscope
