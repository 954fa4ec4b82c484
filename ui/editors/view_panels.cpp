// The controls for what is looked at: which plots, which slice, which step and how fast.
#include <QBoxLayout>
#include <QCheckBox>
#include <QComboBox>
#include <QLineEdit>
#include <QMenu>
#include <QSlider>
#include <QToolTip>
#include <algorithm>
#include <cmath>

#include <QPainter>
#include "core/lab/inspect.h"
#include "core/lab/plots/cut.h"
#include "core/lab/plots/plot_list.h"
#include "core/lab/sentences.h"
#include "core/support/number_text.h"
#include "ui/editors/lab_panels.h"
#include "ui/plots/figure_view.h"
#include "ui/session/lab.h"
#include "ui/widgets/chip.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/flow_layout.h"

namespace pinnscope {
namespace {

using QtEntries = QList<std::pair<QString, QString>>;

constexpr int slice_notches = 100;

int speed_index(int speed) {
  const auto* last = speeds.end() - 1;
  const auto* found =
      speed == unlimited_speed ? last : std::lower_bound(speeds.begin(), last, speed);
  return static_cast<int>(found - speeds.begin());
}

void change_view(Lab& lab, const std::function<void(LabView&)>& change) {
  LabView view = lab.scene().view;
  change(view);
  lab.set_view(view);
}

QHBoxLayout* row_in(QWidget* widget) {
  auto* row = new QHBoxLayout(widget);
  row->setContentsMargins(0, 0, 0, 0);
  return row;
}

QComboBox* fitting_combo(const char* name, const char* explanation) {
  auto* combo = described(new QComboBox, QObject::tr(name), QObject::tr(explanation));
  combo->setSizeAdjustPolicy(QComboBox::AdjustToContents);
  return combo;
}

// Shown where there is a choice to make: for a system, or once the plot of one unknown is changed.
QComboBox* quantity_list(Lab& lab) {
  auto* list = described(new QComboBox, QObject::tr("Plotted quantity"),
                         QObject::tr("An unknown, or type a formula of them, such as v_x - u_y."));
  list->setEditable(true);
  describe(*list->lineEdit(), QObject::tr("Plotted formula"), list->toolTip());
  list->setInsertPolicy(QComboBox::NoInsert);
  list->setCompleter(nullptr);
  list->setSizeAdjustPolicy(QComboBox::AdjustToContents);
  const auto fields = [&lab] { return fields_of(lab.scene().moment().setup.objective()); };
  QObject::connect(&lab, &Lab::view_changed, list, [=, &lab] {
    const std::string& quantity = lab.scene().view.quantity;
    const bool usable =
        fields() != nullptr && !quantity.empty() && quantity_fault(*fields(), quantity).empty();
    list->setVisible(usable || (fields() != nullptr && fields()->unknowns().size() > 1));
    if (list->isHidden()) return;
    QtEntries entries;
    for (const std::string& each : usual_quantities(*fields()))
      entries.emplace_back(to_qt(each), to_qt(each));
    const QString current = usable ? to_qt(quantity) : entries.front().first;
    if (!entries.contains({current, current})) entries.emplace_back(current, current);
    set_entries(*list, entries, current);
  });
  const auto choose = [=, &lab] {
    const std::string typed = list->currentText().trimmed().toStdString();
    const std::string fault =
        fields() == nullptr || typed.empty() ? "" : quantity_fault(*fields(), typed);
    if (fault.empty()) return change_view(lab, [&](LabView& view) { view.quantity = typed; });
    QToolTip::showText(list->mapToGlobal(list->rect().bottomLeft()),
                       "<qt>" + to_qt(fault).toHtmlEscaped(), list);
  };
  QObject::connect(list, &QComboBox::activated, list, choose);
  QObject::connect(list->lineEdit(), &QLineEdit::returnPressed, list, choose);
  return list;
}

// The coordinates that the solution is plotted over, and a slider for one of the others.
class SliceControls : public QWidget {
 public:
  explicit SliceControls(Lab& lab) : lab_(lab) {
    describe(*slider_, tr("Slice"), tr("Where that coordinate is held, such as the time."));
    slider_->setRange(0, slice_notches);
    slider_->setMinimumWidth(90);
    slider_->setMaximumWidth(220);
    QHBoxLayout* row = row_in(this);
    for (QWidget* part : std::initializer_list<QWidget*>{axes_, held_, value_, slider_}) {
      row->addWidget(part);
    }

    connect(&lab, &Lab::view_changed, this, &SliceControls::refresh);
    connect(held_, &QComboBox::activated, this, &SliceControls::refresh);
    connect(axes_, &QComboBox::activated, this, [this] {
      change_view(lab_, [this](LabView& view) {
        view.axes.clear();
        for (const QString& name : axes_->currentData().toString().split(' ')) {
          view.axes.push_back(name.toStdString());
        }
      });
    });
    connect(slider_, &QSlider::valueChanged, this, [this](int notch) {
      const std::string name = held_->currentData().toString().toStdString();
      change_view(lab_, [&](LabView& view) { view.slice[name] = 1.0 * notch / slice_notches; });
    });
  }

 private:
  void refresh() {
    const Scene& scene = lab_.scene();
    setVisible(shows_slice(scene));
    if (isHidden()) return;

    const Fields* pinn = fields_of(scene.moment().setup.objective());
    const std::span<const Interval> domain = pinn->whole_domain();
    const std::vector<std::size_t> plotted = plotted_axes(scene.moment().setup, scene.view);

    QtEntries held;
    for (std::size_t first = 0; first < domain.size(); ++first) {
      const QString name = to_qt(domain[first].name);
      if (std::ranges::count(plotted, first) == 0) held.emplace_back(name, name);
    }
    set_entries(*axes_, axes_entries(scene));

    held_->setVisible(held.size() > 1);
    value_->setVisible(!held.empty());
    slider_->setVisible(!held.empty());
    if (held.empty()) return;
    const QString chosen = held_->currentData().toString();
    const QString name = held.contains({chosen, chosen}) ? chosen : held.back().first;
    set_entries(*held_, held, name);
    const Interval& interval = *std::ranges::find(domain, name.toStdString(), &Interval::name);
    const double share =
        held_share(*pinn, scene.view, static_cast<std::size_t>(&interval - domain.data()));
    value_->setText((held.size() > 1 ? "= " : name + " = ") +
                    to_qt(number_text(std::lerp(interval.low, interval.high, share), 3)));
    value_->setMinimumWidth(fontMetrics().horizontalAdvance("x = -0.0000"));
    const QSignalBlocker quiet(slider_);
    slider_->setValue(static_cast<int>(std::lround(share * slice_notches)));
  }

  Lab& lab_;
  QComboBox* axes_ = fitting_combo("Plot over", "The coordinates of the solution's plots.");
  QComboBox* held_ = fitting_combo("Held coordinate", "The coordinate that the slider moves.");
  QLabel* value_ = new QLabel;
  QSlider* slider_ = new QSlider(Qt::Horizontal);
};

class GlossaryLine : public QWidget {
 public:
  explicit GlossaryLine(Lab& lab) {
    setObjectName("Glossary");
    setMinimumHeight(fontMetrics().height());
    connect(&lab, &Lab::started, this, [this, &lab] {
      entries_.clear();
      for (const std::string& entry : glossary(lab.scene())) entries_ << to_qt(entry);
      setAccessibleDescription(entries_.join(". "));
      update();
    });
  }

 protected:
  void paintEvent(QPaintEvent* /*event*/) override {
    QPainter painter(this);
    painter.setPen(palette().placeholderText().color());
    int left = 12;
    for (const QString& entry : isEnabled() ? entries_ : QStringList()) {
      const int wide = fontMetrics().horizontalAdvance(entry);
      if (left + wide > width()) return;
      painter.drawText(rect().adjusted(left, 0, 0, 0), Qt::AlignVCenter, entry);
      left += wide + fontMetrics().height();
    }
  }

 private:
  QStringList entries_;
};

Chip* arrangement_chip(Lab& lab, const Arrangement& arrangement) {
  const QString name = to_qt(arrangement.name);
  auto* chip =
      described(new Chip(name), QObject::tr("%1 view").arg(name), to_qt(arrangement.explanation));
  chip->setCheckable(true);
  const auto show = [chip, &lab, &arrangement] {
    const Scene& scene = lab.scene();
    chip->setChecked(std::ranges::is_permutation(scene.view.plots, arrangement.plots));
    chip->setVisible(arrangement.plots.front() != "network" ||
                     scene.experiment().kind == ModelKind::pinn);
  };
  QObject::connect(&lab, &Lab::view_changed, chip, show);
  QObject::connect(chip, &Chip::clicked, &lab, [&lab, &arrangement, show] {
    lab.set_view(arranged(lab.scene().view, arrangement));
    show();
  });
  return chip;
}

void fill_plot_menu(QMenu& menu, Lab& lab) {
  const std::vector<std::string> shown = shown_plots(lab.scene());
  const std::vector<Plot> offered = offered_plots(lab.scene());
  for (const Plot& plot : offered) {
    const std::string &id = plot.id, &name = plot.name;
    QAction* action = menu.addAction(
        to_qt(name).replace("&", "&&"), &lab,
        [&lab, id = id](bool wanted) { lab.set_view(with_plot(lab.scene(), id, wanted)); });
    action->setCheckable(true);
    action->setChecked(std::ranges::count(shown, id) > 0);
  }
  menu.addSeparator();
  QMenu* large = menu.addMenu(QObject::tr("The large one"));
  for (const Plot& plot : offered) {
    const std::string &id = plot.id, &name = plot.name;
    QAction* action = large->addAction(to_qt(name).replace("&", "&&"), &lab, [&lab, id = id] {
      lab.set_view(with_large_plot(lab.scene(), id));
    });
    action->setCheckable(true);
    action->setChecked(id == large_plot(lab.scene()));
  }
  QMenu* methods = menu.addMenu(QObject::tr("Shown method"));
  const Training& training = lab.scene().experiment().training;
  for (const Method method : training.methods) {
    QAction* action = methods->addAction(to_qt(label(method)), &lab, [&lab, method] {
      change_view(lab, [method](LabView& view) { view.method = method; });
    });
    action->setCheckable(true);
    action->setChecked(method == training.methods[shown_method(training, lab.scene().view)]);
  }
}

QCheckBox* direction_box(Lab& lab) {
  auto* box = described(
      new QCheckBox(QObject::tr("Sharpest direction")), QObject::tr("Sharpest direction"),
      QObject::tr("Marks the weights and biases that the Hessian's top eigenvector moves."));
  QObject::connect(&lab, &Lab::view_changed, box, [box, &lab] {
    box->setChecked(lab.scene().view.sharpest_direction);
    box->setVisible(std::ranges::count(shown_plots(lab.scene()), "network") > 0);
  });
  QObject::connect(box, &QCheckBox::clicked, &lab, [&lab](bool wanted) {
    change_view(lab, [wanted](LabView& view) { view.sharpest_direction = wanted; });
  });
  return box;
}

QComboBox* method_list(Lab& lab) {
  QComboBox* methods =
      fitting_combo("Shown method",
                    "The method in the plots that have room for one. Its first run is the one "
                    "whose weights are exported or taken as the start.");
  QObject::connect(&lab, &Lab::view_changed, methods, [&lab, methods] {
    const Training& training = lab.scene().experiment().training;
    QtEntries entries;
    for (const Method method : training.methods) {
      entries.emplace_back(QObject::tr("show %1").arg(to_qt(label(method))),
                           QString::number(static_cast<int>(method)));
    }
    set_entries(*methods, entries,
                entries[static_cast<qsizetype>(shown_method(training, lab.scene().view))].second);
    const auto of_one = [&](const std::string& id) {
      const auto panel = std::ranges::find(lab.scene().now.solution, id, &Panel::id);
      if (panel != lab.scene().now.solution.end()) return panel->map.has_value();
      return id == "network" || id == "residual" || id.starts_with("term-");
    };
    methods->setVisible(entries.size() > 1 &&
                        std::ranges::any_of(shown_plots(lab.scene()), of_one));
  });
  QObject::connect(methods, &QComboBox::activated, &lab, [&lab, methods] {
    const auto method = static_cast<Method>(methods->currentData().toInt());
    change_view(lab, [method](LabView& view) { view.method = method; });
  });
  return methods;
}

}  // namespace

QWidget* plot_chooser(Lab& lab, const FigureView& figure) {
  auto* chip = described(new Chip({}, Chip::Kind::outlined), QObject::tr("Plots"),
                         QObject::tr("Shows or hides any plot, and counts those with no room. A "
                                     "click on a plot's title makes it the large one."));
  const auto show = [chip, &figure] {
    chip->setText(figure.left_out() == 0 ? QObject::tr("Plots…")
                                         : QObject::tr("%1 more…").arg(figure.left_out()));
  };
  show();
  QObject::connect(&figure, &FigureView::left_out_changed, chip, show, Qt::QueuedConnection);
  QObject::connect(chip, &Chip::clicked, &lab, [chip, &lab] {
    auto* menu = new QMenu(chip);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    fill_plot_menu(*menu, lab);
    menu->popup(chip->mapToGlobal(QPoint(0, -menu->sizeHint().height())));
  });
  return chip;
}

QWidget* view_bar(Lab& lab, const FigureView& figure) {
  auto* bar = new QWidget;
  auto* row = new FlowLayout(bar, {4, 2});
  for (const Arrangement& arrangement : arrangements())
    row->addWidget(arrangement_chip(lab, arrangement));
  row->addWidget(plot_chooser(lab, figure));
  row->add_stretch();
  row->addWidget(direction_box(lab));
  row->addWidget(quantity_list(lab));
  row->addWidget(new SliceControls(lab));
  row->addWidget(method_list(lab));
  return bar;
}

QWidget* glossary_line(Lab& lab) { return new GlossaryLine(lab); }

QWidget* speed_box(Lab& lab) {
  QComboBox* box =
      fitting_combo("Speed", "How fast the run is played ([ and ]). It changes no result.");
  for (const int speed : speeds) box->addItem(to_qt(speed_text(speed)));
  QObject::connect(&lab, &Lab::controls_changed, box,
                   [&lab, box] { box->setCurrentIndex(speed_index(lab.controls().speed)); });
  QObject::connect(box, &QComboBox::activated, &lab, [&lab](int index) {
    lab.set_speed(speeds.at(static_cast<std::size_t>(index)));
  });
  return box;
}

void change_speed(Lab& lab, int notches) {
  const int index =
      std::clamp<int>(speed_index(lab.controls().speed) + notches, 0, speeds.size() - 1);
  lab.set_speed(speeds.at(static_cast<std::size_t>(index)));
}

QWidget* timeline(Lab& lab) {
  auto* widget = new QWidget;
  auto* slider =
      described(new QSlider(Qt::Horizontal), QObject::tr("Timeline"),
                QObject::tr("Goes back through the run, and all plots follow. Change the "
                            "step size there and play, to go on differently."));
  slider->setMinimumWidth(50);
  auto* counter = new QLabel;
  counter->setObjectName("Step counter");
  QHBoxLayout* row = row_in(widget);
  row->setContentsMargins(8, 0, 4, 0);
  row->addWidget(slider, 1);
  row->addWidget(counter);
  widget->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Preferred);

  const auto steps_per_notch = [&lab] { return lab.furthest_step() / 1'000'000'000 + 1; };
  // A way back that is over within a few frames needs no word.
  auto* patience = new QTimer(widget);
  patience->setSingleShot(true);
  patience->setInterval(150);
  QObject::connect(&lab, &Lab::seeking, patience, [patience] {
    if (!patience->isActive()) patience->start();
  });
  QObject::connect(patience, &QTimer::timeout, counter, [=, &lab] {
    if (!lab.sought_step()) return;

    counter->setText(QObject::tr("going to %1…").arg(to_qt(count_text(*lab.sought_step()))));
    patience->start();
  });
  on_any(lab, {&Lab::progressed, &Lab::came_to_rest}, widget, [=, &lab] {
    if (lab.sought_step()) return;
    const QString total = to_qt(count_text(lab.scene().experiment().training.steps));
    const QString text = QObject::tr("step %1 of %2");
    counter->setText(text.arg(to_qt(count_text(lab.step())), total));
    counter->setFixedWidth(counter->fontMetrics().horizontalAdvance(text.arg(total, total)) + 4);
    if (slider->isSliderDown()) return;
    const QSignalBlocker quiet(slider);
    const std::int64_t end = lab.scene().scrubbed ? lab.furthest_step() : lab.step();
    slider->setMaximum(static_cast<int>(end / steps_per_notch()));
    slider->setPageStep(std::max(slider->maximum() / 20, 1));
    slider->setValue(static_cast<int>(lab.step() / steps_per_notch()));
  });
  QObject::connect(slider, &QSlider::sliderPressed, &lab, [&lab] { lab.pause(); });
  QObject::connect(slider, &QSlider::valueChanged, &lab,
                   [=, &lab](int notch) { lab.go_to(notch * steps_per_notch()); });
  return widget;
}

}  // namespace pinnscope
