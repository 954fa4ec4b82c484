// The controls that a lesson can ask for by name, the settings that has them all, and the editor.
#include <fmt/format.h>

#include "app/web/engine/slots.h"
#include "core/dynamics/method_kind.h"
#include "core/experiment/keys.h"
#include "core/lab/plots/plot_list.h"
#include "core/lab/problem_draft.h"
#include "core/support/number_text.h"
#include "core/support/text.h"

namespace pinnscope::web {
namespace {

// One key under [training], which starts the run again.
Control setting(PageLab& lab, const std::string& label, const std::string& key,
                NumberKind kind = NumberKind::real, double unset = 0) {
  const ExperimentKey& about = experiment_key("training." + key);
  std::string now = about.literal(lab.experiment());
  std::erase(now, '"');
  const auto set = [&lab, path = about.path](const std::string& literal) {
    lab.edit([&](Experiment& experiment) { experiment = with_key(experiment, path, literal); });
  };
  if (about.choices.empty()) {
    return number(about.path, label, about.help + '.', parse_number(now).value_or(unset), kind,
                  [set, kind](double value) {
                    set(kind == NumberKind::real                         ? toml_number(value)
                        : value == 0 && kind == NumberKind::whole_or_all ? "'all'"
                                                                         : field_text(value, kind));
                  });
  }
  Entries entries{.chosen = now};
  for (const std::string& choice : about.choices) entries.all.push_back({choice, choice});
  return list(about.path, label, about.help + '.', entries,
              [set](const std::string& choice) { set(toml_text(choice)); });
}

Control problem_list(PageLab& lab) {
  constexpr const char* own_key = "of this page";
  Entries entries = problem_entries(lab.experiment().title, lab.source());
  const Session* own = lab.own_session();
  if (own != nullptr && own->source.empty() && !own->experiment.same_model(lab.experiment()))
    entries.all.push_back(
        {own->experiment.title.empty() ? "This page's problem" : own->experiment.title, own_key});
  return list("problem", "PDE", "The equation that the network is trained to satisfy.", entries,
              [&lab, own](const std::string& key) {
                if (key == own_key && own != nullptr) return lab.open(*own);
                if (!key.empty()) lab.choose_problem(key);
              })
      .looking("wide");
}

Control control_switch(PageLab& lab, const std::string& name, const char* label, const char* help,
                       bool Controls::* member) {
  return toggle("check", name, label, help, lab.controls().*member, [&lab, member](bool on) {
    Controls controls = lab.controls();
    controls.*member = on;
    lab.set_controls(controls);
  });
}

void add_methods(Slot& slot, PageLab& lab) {
  for (int index = 0; index < std::ssize(method_names); ++index) {
    const auto method = static_cast<Method>(index);
    const bool on = std::ranges::count(lab.experiment().training.methods, method) > 0;
    if (kind_of(method).diagonal_only && !on && lab.experiment().kind == ModelKind::pinn) continue;
    slot.push_back(toggle("check", "method " + name(method), label(method), kind_of(method).help,
                          on, [&lab, method](bool wanted) {
                            lab.edit([&](Experiment& experiment) {
                              choose_method(experiment.training, method, wanted);
                            });
                          }));
  }
}

void add_constants(Slot& slot, PageLab& lab) {
  for (const auto& [name, formula] : lab.experiment().problem.define) {
    const std::optional<double> value = parse_number(formula);
    if (!value) continue;
    slot.push_back(number(
        "constant " + name, name, "A constant of the problem. Changing it starts the run again.",
        *value, NumberKind::real,
        [&lab, name = name](double typed) { lab.set_define(name, fmt::format("{}", typed)); }));
  }
}

void add_noise_floor(Slot& slot, PageLab& lab) {
  const std::optional<double> target = lab.controls().target_loss;
  slot.push_back(plain("noise-floor", floor_text(lab.scene(), lab.settings())));
  slot.push_back(number("target", "Target loss",
                        "Gives the largest step size, and the smallest batch, whose noise floor is "
                        "no higher than this.",
                        target.value_or(not_measured), NumberKind::real, [&lab](double loss) {
                          Controls controls = lab.controls();
                          controls.target_loss = loss;
                          lab.set_controls(controls);
                        }));
  const std::optional<NoiseModel>& noise = lab.scene().noise;
  if (!noise || !target) return;
  const std::optional<double> size = noise->largest_step_size(lab.settings(), *target);
  const std::optional<int> batch = noise->smallest_batch(lab.settings(), *target);
  slot.push_back(
      button("use-step",
             size ? "Use the largest η, " + number_text(*size) : "No step size reaches it",
             "At the present batch size, and at most GD's limit.",
             [&lab, size] { lab.set_step_size(*size); })
          .enabled(size.has_value()));
  slot.push_back(
      button("use-batch",
             batch ? fmt::format("Use the smallest batch, {}", *batch) : "No batch size reaches it",
             "At the present step size.", [&lab, batch] { lab.set_batch(*batch); })
          .enabled(batch.has_value()));
}

Control single_control(PageLab& lab, const std::string& name) {
  const Training& training = lab.experiment().training;
  if (name == "problem") return problem_list(lab);
  if (name == "minimizer") {
    return list(name, "Minimizer",
                "Where training starts. The sharpness λ is the largest eigenvalue of the loss's "
                "Hessian there, and GD's step limit is 2/λ.",
                start_entries(lab.experiment(), lab.scene().geometry),
                [&lab](const std::string& key) {
                  if (!key.empty()) lab.choose_start({.name = key});
                })
        .looking("wide");
  }
  if (name == "sharpen") {
    const std::optional<Split> split = split_of(lab.experiment());
    return range(name, "Sharpen",
                 "Splits a neuron into three that add up to it. The solution stays the same, while "
                 "the minimizer gets sharper.",
                 split ? split_notch(split->amount) : 0, split_notches,
                 [&lab](std::int64_t notch) { lab.set_split(split_at(static_cast<int>(notch))); })
        .enabled(split.has_value());
  }
  if (name == "nudge") {
    return list(name, "Nudge", "Exactly at a minimizer nothing moves, so each run is nudged.",
                nudge_entries(training),
                [&lab](const std::string& key) {
                  lab.edit([&](Experiment& experiment) { choose_nudge(experiment.training, key); });
                })
        .looking("wide");
  }
  if (name == "find-minimizer")
    return button(name, "Find a minimizer",
                  "Descends this very loss, and starts the lab at the result.",
                  [&lab] { lab.tasks.find_minimizer(); });
  if (name == "lock")
    return control_switch(
        lab, name, "Lock η",
        "Keeps the step size when the minimizer changes, and not its ratio to GD's limit.",
        &Controls::step_size_locked);
  if (name == "auto-kick")
    return control_switch(lab, name, "Kick past a limit",
                          "Dragging past a limit gives a converged run a small, marked kick.",
                          &Controls::auto_kick);
  if (name == "kick")
    return button(name, "Kick",
                  "Pushes every run along its sharpest direction, to see whether it comes back.",
                  [&lab] { lab.kick(visible_kick); });
  if (name == "advise")
    return button(name, "Advise",
                  "Recommends a step size for the first method, from a race of pilot runs.",
                  [&lab] { lab.tasks.advise(); });
  if (name == "batch") {
    return number(
        name, "Batch size",
        "The points that each step of SGD draws, or \"all\". It changes the run as it goes.",
        lab.settings().rule.batch, NumberKind::whole_or_all,
        [&lab](double size) { lab.set_batch(static_cast<int>(std::min(size, 2e9))); });
  }
  if (name == "steps") {
    return number(name, "Steps", "Where the run ends. Play goes on past it.",
                  static_cast<double>(training.steps), NumberKind::whole,
                  [&lab](double steps) { lab.set_steps(static_cast<std::int64_t>(steps)); });
  }
  if (name == "runs") return setting(lab, "Runs per method", "members", NumberKind::whole);
  if (name == "seed") return setting(lab, "Seed", name, NumberKind::whole);
  if (name == "nudge-size") return setting(lab, "Nudge size", "nudge");
  if (name == "precision") return setting(lab, "Precision", name);
  if (name == "noise") return setting(lab, "Injected noise ε", name);
  if (name == "momentum") return setting(lab, "Momentum μ", name);
  throw std::logic_error("The page has no control named " + name);
}

void add_plot_chooser(Slot& slot, PageLab& lab) {
  const std::vector<std::string> shown = shown_plots(lab.scene());
  for (const Plot& plot : offered_plots(lab.scene())) {
    slot.push_back(
        toggle("check", "plot " + plot.id, plot.name, "", std::ranges::count(shown, plot.id) > 0,
               [&lab, id = plot.id](bool on) { lab.set_view(with_plot(lab.scene(), id, on)); }));
  }
}

Control drawer_closer(PageLab& lab) {
  return button("close", "Close", "Goes back to the plots.",
                [&lab] { lab.drawer = PageLab::Drawer::none; })
      .looking("close");
}

}  // namespace

void add_named_control(Slot& slot, PageLab& lab, const std::string& name) {
  if (name == "methods") return add_methods(slot, lab);
  if (name == "constants") return add_constants(slot, lab);
  if (name == "noise-floor") return add_noise_floor(slot, lab);
  slot.push_back(single_control(lab, name));
}

Slot settings_slot(PageLab& lab) {
  Slot slot{drawer_closer(lab)};
  const auto section = [&](const char* title, std::initializer_list<const char*> names) {
    slot.push_back(heading(title));
    for (const char* name : names) add_named_control(slot, lab, name);
  };
  section("Methods", {"methods"});
  section("Training", {"batch", "runs", "steps", "seed"});
  section("Problem", {"constants"});
  slot.push_back(plain("summary", model_summary(lab.scene())));
  section("Start", {"sharpen", "nudge", "find-minimizer"});
  slot.push_back(
      button("solve", "Solve", "Solves the PDE to many digits within half a minute.", [&lab] {
        lab.tasks.solve();
      }).enabled(lab.experiment().kind == ModelKind::pinn));
  section("Step size", {"lock", "auto-kick", "kick", "advise"});
  slot.push_back(
      button("diagnose", "Diagnose",
             "Says why the first method's run is stuck or spiky, and tries what to change.",
             [&lab] { lab.tasks.diagnose(); }));
  section("Plots", {});
  add_plot_chooser(slot, lab);
  slot.push_back(button("numbers", "Save the numbers",
                        "The limits, and each method's loss at this step, as JSON.",
                        [&lab] { lab.save_numbers(); })
                     .enabled(lab.scene().geometry.has_value()));
  const Betas betas = shown_betas(lab.experiment().training);
  section("More settings", {"precision", "nudge-size", "noise", "momentum"});
  slot.insert(slot.end(),
              {setting(lab, "Boundary batch", "boundary_batch", NumberKind::whole_or_all),
               setting(lab, "Schedule", "schedule"),
               setting(lab, "Warm-up steps", "warmup", NumberKind::whole),
               setting(lab, "Decay factor", "decay"),
               setting(lab, "Decay β₁", "beta1", NumberKind::real, betas.first),
               setting(lab, "Decay β₂", "beta2", NumberKind::real, betas.second),
               setting(lab, "Balance terms", "balance"), setting(lab, "Gradient clip", "clip"),
               setting(lab, "Polish iterations", "polish", NumberKind::whole)});
  section("Noise floor", {"noise-floor"});
  return slot;
}

Slot editor_slot(PageLab& lab) {
  Slot slot{drawer_closer(lab), heading("Your own PDE")};
  Entries starters{.all = {{"Choose…", ""}}};
  for (const Experiment& starter : starter_problems())
    starters.all.push_back({starter.title, starter.title});
  slot.push_back(list("starter", "Start afresh from", "A small example to type over.", starters,
                      [&lab](const std::string& title) {
                        for (Experiment& starter : starter_problems()) {
                          if (starter.title == title) lab.editor.emplace(std::move(starter));
                        }
                      })
                     .looking("wide"));
  for (const ProblemFields::Field& field : lab.editor->fields()) {
    slot.push_back({.kind = "area",
                    .name = "field " + field.name,
                    .label = field.label,
                    .help = field.help,
                    .value = field.text,
                    .error = field.error,
                    .set = [&lab, name = field.name](const std::string& text) {
                      lab.editor->type(name, text);
                    }});
  }
  slot.push_back(button("run-draft", "Run", "Trains on this problem in the live lab.",
                        [&lab] { lab.run_draft(); })
                     .looking("primary last")
                     .enabled(lab.editor->valid()));
  return slot;
}

}  // namespace pinnscope::web
