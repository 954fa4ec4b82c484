// The controls for how the network is trained.
#include <QCheckBox>
#include <QComboBox>
#include <QFormLayout>
#include <QPushButton>
#include <algorithm>

#include "core/dynamics/method_kind.h"
#include "core/experiment/keys.h"
#include "core/support/number_text.h"
#include "ui/editors/lab_panels.h"
#include "ui/session/lab.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/flow_layout.h"

namespace pinnscope {
namespace {

using Kind = NumberField::Kind;

QString tr(const char* text) { return QObject::tr(text); }

template <class Number>
Number narrowed(double value) {
  if constexpr (std::is_same_v<Number, int>) value = std::clamp(value, -2e9, 2e9);
  return static_cast<Number>(value);
}

// Rows of a form, each bound to one entry of the training settings.
class SettingRows {
 public:
  SettingRows(Lab& lab, QFormLayout* form) : lab_(lab), form_(form) {}

  // For a setting that changes the run as it goes.
  void live(const char* name, Kind kind, const std::function<double()>& get,
            const std::function<void(double)>& set, const char* explanation) {
    auto* field = described(new NumberField(kind), tr(name), tr(explanation));
    form_->addRow(tr(name), field);
    QObject::connect(&lab_, &Lab::settings_changed, field,
                     [field, get] { field->show_value(get()); });
    QObject::connect(field, &NumberField::entered, &lab_, set);
  }

  // For one that starts it again. `Owner` is Training or its StepRule.
  template <class Owner, class Number>
  void number(const char* name, Number Owner::* member, const std::string& key,
              Kind kind = std::is_integral_v<Number> ? Kind::whole : Kind::real) {
    Lab& lab = lab_;
    live(
        name, kind,
        [&lab, member] { return static_cast<double>(owner<Owner>(lab.experiment()).*member); },
        [&lab, member](double value) {
          lab.edit(
              [&](Experiment& edited) { owner<Owner>(edited).*member = narrowed<Number>(value); });
        },
        (experiment_key("training." + key).help + '.').c_str());
  }

  void beta(const char* name, std::optional<double> StepRule::* member, double Betas::* shown,
            const std::string& key) {
    Lab& lab = lab_;
    live(
        name, Kind::real, [&lab, shown] { return shown_betas(lab.experiment().training).*shown; },
        [&lab, member](double value) {
          lab.edit([&](Experiment& edited) { edited.training.rule.*member = value; });
        },
        (experiment_key("training." + key).help + '.').c_str());
  }

  template <class Owner, class Choice>
  void choice(const char* name, Choice Owner::* member, const std::string& key,
              std::type_identity_t<bool (*)(Choice)> offered = nullptr) {
    Lab& lab = lab_;
    const ExperimentKey& about = experiment_key("training." + key);
    const std::span<const std::string> names = about.choices;
    auto* list = described(narrow_combo(), tr(name), to_qt(about.help + '.'));
    for (std::size_t i = 0; i < names.size(); ++i) {
      if (offered == nullptr || offered(static_cast<Choice>(i)))
        list->addItem(to_qt(names[i]), static_cast<int>(i));
    }
    form_->addRow(tr(name), list);
    QObject::connect(&lab, &Lab::settings_changed, list, [&lab, list, member] {
      list->setCurrentIndex(
          list->findData(static_cast<int>(owner<Owner>(lab.experiment()).*member)));
    });
    QObject::connect(list, &QComboBox::activated, &lab, [&lab, list, member] {
      lab.edit([&](Experiment& edited) {
        owner<Owner>(edited).*member = static_cast<Choice>(list->currentData().toInt());
      });
    });
  }

 private:
  template <class Owner>
  static auto& owner(auto& experiment) {
    if constexpr (std::is_same_v<Owner, StepRule>) {
      return experiment.training.rule;
    } else {
      return experiment.training;
    }
  }

  Lab& lab_;
  QFormLayout* form_;
};

QCheckBox* method_box(Lab& lab, Method method) {
  auto* box = described(new QCheckBox(to_qt(label(method))), to_qt(label(method)),
                        to_qt(kind_of(method).help));
  const bool diagonal_only = kind_of(method).diagonal_only;
  box->setHidden(diagonal_only);
  QObject::connect(&lab, &Lab::settings_changed, box, [&lab, box, method, diagonal_only] {
    const Experiment& experiment = lab.experiment();
    box->setChecked(std::ranges::count(experiment.training.methods, method) > 0);
    box->setHidden(diagonal_only && !box->isChecked() && experiment.kind == ModelKind::pinn);
  });
  QObject::connect(box, &QCheckBox::clicked, &lab, [&lab, method](bool wanted) {
    lab.edit([&](Experiment& experiment) { choose_method(experiment.training, method, wanted); });
  });
  return box;
}

}  // namespace

QWidget* training_panel(Lab& lab) {
  auto* panel = new QWidget;
  QFormLayout* form = tight_form(panel);
  auto* group = new QWidget;
  group->setObjectName("Methods");
  auto* boxes = new FlowLayout(group, {8, 3});
  for (int index = 0; index < std::ssize(method_names); ++index)
    boxes->addWidget(method_box(lab, static_cast<Method>(index)));
  form->addRow(group);

  SettingRows rows(lab, form);
  rows.live(
      "Batch size", Kind::whole_or_all, [&lab] { return lab.settings().rule.batch; },
      [&lab](double value) { lab.set_batch(narrowed<int>(value)); },
      "n, the points that each step of SGD draws, or \"all\". Fewer give more noise, and lower "
      "limits. It changes the run as it goes.");
  rows.number("Runs per method", &Training::members, "members");
  return panel;
}

QWidget* more_settings_panel(Lab& lab) {
  auto* panel = new QWidget;
  SettingRows rows(lab, tight_form(panel));
  rows.live(
      "Steps", Kind::whole, [&lab] { return static_cast<double>(lab.experiment().training.steps); },
      [&lab](double value) { lab.set_steps(narrowed<std::int64_t>(value)); },
      "Where the run ends. Play goes on past it.");
  rows.number("Seed", &Training::seed, "seed");
  rows.choice("Precision", &Training::precision, "precision");
  rows.number("Nudge size", &Training::nudge, "nudge");
  rows.number("Boundary batch", &StepRule::boundary_batch, "boundary_batch", Kind::whole_or_all);
  rows.number("Injected noise ε", &StepRule::noise, "noise");
  rows.choice("Noise scaling", &StepRule::noise_scaling, "noise_scaling");
  rows.number("Regularizer δ", &StepRule::regularization, "regularization");
  rows.number("Its power s", &StepRule::regularization_power, "regularization_power");
  rows.number("Momentum μ", &StepRule::momentum, "momentum");
  rows.beta("Decay β₁", &StepRule::beta1, &Betas::first, "beta1");
  rows.beta("Decay β₂", &StepRule::beta2, &Betas::second, "beta2");
  rows.number("Least divisor ε", &StepRule::epsilon, "epsilon");
  rows.choice("Balance terms", &Training::balance, "balance");
  rows.number("Balance every", &Training::balance_every, "balance_every");
  rows.choice("Schedule", &StepRule::schedule, "schedule");
  rows.number("Warm-up steps", &StepRule::warmup, "warmup");
  rows.number("Decay factor", &StepRule::decay, "decay");
  rows.number("Decay period", &StepRule::decay_steps, "decay_steps");
  rows.number("Gradient clip", &StepRule::clip, "clip");
  rows.number("SDE substeps", &StepRule::substeps, "substeps");
  rows.number("Polish iterations", &Training::polish, "polish");
  rows.choice("Polish with", &Training::polish_method, "polish_method",
              [](Method method) { return !has_step_size(method); });
  return panel;
}

QWidget* noise_panel(Lab& lab) {
  auto* panel = new QWidget;
  panel->setObjectName("Noise floor and target");
  auto* floor = described(plain_label(), tr("Predicted noise floor"),
                          tr("L(θ*) + tr(ηΣ + vI)/4, where SGD's noise keeps the loss in the long "
                             "run. It holds for small steps near a minimizer."));
  auto* target = described(new NumberField, tr("Target loss"),
                           tr("Gives the largest step size, and the smallest batch, whose noise "
                              "floor is no higher than this."));
  auto* use_step = described(new QPushButton, tr("Use the largest step size"),
                             tr("At the present batch size, and at most GD's limit."));
  auto* use_batch =
      described(new QPushButton, tr("Use the smallest batch"), tr("At the present step size."));
  QFormLayout* form = tight_form(panel);
  form->addRow(floor);
  form->addRow(tr("Target loss"), target);
  form->addRow(use_step);
  form->addRow(use_batch);

  const auto answers = [&lab] {
    const std::optional<NoiseModel>& noise = lab.scene().noise;
    const std::optional<double> wanted = lab.controls().target_loss;
    if (!noise || !wanted) return std::pair<std::optional<double>, std::optional<int>>{};
    return std::pair{noise->largest_step_size(lab.settings(), *wanted),
                     noise->smallest_batch(lab.settings(), *wanted)};
  };
  on_any(lab, {&Lab::settings_changed, &Lab::geometry_changed, &Lab::controls_changed}, panel,
         [=, &lab] {
           floor->setText(to_qt(floor_text(lab.scene(), lab.settings())));
           target->show_value(lab.controls().target_loss.value_or(not_measured), 6);
           const auto [step_size, batch] = answers();
           use_step->setText(step_size
                                 ? tr("Use the largest η, %1").arg(to_qt(number_text(*step_size)))
                                 : tr("No step size reaches it"));
           use_batch->setText(batch ? tr("Use the smallest batch, %1").arg(*batch)
                                    : tr("No batch size reaches it"));
           use_step->setEnabled(step_size.has_value());
           use_batch->setEnabled(batch.has_value());
           for (QPushButton* button : {use_step, use_batch}) {
             button->setVisible(lab.scene().noise && lab.controls().target_loss);
           }
         });
  const auto aim_at = [&lab](std::optional<double> loss) {
    Controls controls = lab.controls();
    controls.target_loss = loss;
    lab.set_controls(controls);
  };
  QObject::connect(target, &NumberField::entered, &lab, aim_at);
  QObject::connect(target, &NumberField::cleared, &lab, [aim_at] { aim_at({}); });
  QObject::connect(use_step, &QPushButton::clicked, &lab, [&lab, answers] {
    if (const auto step_size = answers().first) lab.set_step_size(*step_size);
  });
  QObject::connect(use_batch, &QPushButton::clicked, &lab, [&lab, answers] {
    if (const auto batch = answers().second) lab.set_batch(*batch);
  });
  return panel;
}

}  // namespace pinnscope
