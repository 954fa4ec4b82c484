// The preview is the page itself, drawn at whatever resolution fills the space.
#include "ui/export/export_dialog.h"

#include <QCheckBox>
#include <QComboBox>
#include <QDialogButtonBox>
#include <QFormLayout>
#include <QListWidget>
#include <QPainter>
#include <QPushButton>
#include <QScreen>
#include <QScrollArea>
#include <QSpinBox>

#include "core/files/files.h"
#include "core/support/error.h"
#include "core/support/text.h"
#include "ui/export/data_export.h"
#include "ui/export/gif_writer.h"
#include "ui/export/page.h"
#include "ui/plots/remark.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/path_dialog.h"

namespace pinnscope {
namespace {

constexpr double cm_per_inch = 2.54;

}  // namespace

class PagePreview : public QWidget {
 public:
  PagePreview() {
    setMinimumSize(360, 280);
    setAccessibleName(tr("Preview"));
  }

  void show_page(std::optional<Page> page, bool grey) {
    page_ = std::move(page);
    grey_ = grey;
    image_ = {};
    update();
  }

 protected:
  void paintEvent(QPaintEvent* /*event*/) override {
    QPainter painter(this);
    painter.fillRect(rect(), palette().color(QPalette::Mid));
    if (!page_) return;
    const QSizeF shown = page_->points().scaled(size() - QSize(24, 24), Qt::KeepAspectRatio);
    if (image_.isNull() || drawn_for_ != shown) {
      image_ = page_->image(72 * devicePixelRatioF() * shown.width() / page_->points().width());
      if (grey_) image_.convertTo(QImage::Format_Grayscale8);
      image_.setDevicePixelRatio(devicePixelRatioF());
      drawn_for_ = shown;
    }
    painter.drawImage(
        rect().center() - QPoint(qRound(shown.width() / 2), qRound(shown.height() / 2)), image_);
  }

 private:
  std::optional<Page> page_;
  bool grey_ = false;
  QImage image_;
  QSizeF drawn_for_;
};

struct ExportDialog::Parts {
  [[nodiscard]] Kind kind() const { return static_cast<Kind>(std::max(kinds->currentIndex(), 0)); }
  [[nodiscard]] bool is_page() const { return kind() == Kind::page || kind() == Kind::lesson_page; }
  [[nodiscard]] Animation animation() const {
    return {std::llround(first->value()), std::llround(last->value()), speed->value()};
  }
  [[nodiscard]] double unit() const { return units->currentIndex() == 0 ? 1 : cm_per_inch; }

  void show_lengths() {
    const QSignalBlocker no_width(width), no_height(height);
    for (QDoubleSpinBox* box : {width, height}) {
      box->setRange(0, ExportOptions::greatest_side / unit());
      box->setSuffix(units->currentIndex() == 0 ? tr(" cm") : tr(" in"));
    }
    width->setValue(options.width / unit());
    height->setValue((options.height > 0 ? options.height : fitted_height) / unit());
    height->setEnabled(options.height > 0);
  }

  // The options are the truth, and the controls only show them: inches must not round a preset.
  void refresh() {
    const QSignalBlocker blockers[] = {QSignalBlocker(fit), QSignalBlocker(dpi),
                                       QSignalBlocker(font), QSignalBlocker(columns)};
    fit->setChecked(options.height == 0);
    dpi->setValue(options.dpi);
    font->setValue(options.font_size);
    columns->setValue(options.columns);
    title->setChecked(options.title);
    caption->setChecked(options.caption);
    letters->setChecked(options.letters);
    slider->setChecked(options.slider);
    const auto presets = export_presets();
    const auto match = std::ranges::find_if(presets, [&](const ExportPreset& known) {
      return known.options.width == options.width && known.options.height == options.height &&
             known.options.font_size == options.font_size;
    });
    preset->setCurrentIndex(static_cast<int>(match - presets.begin()));
    show_rows();
    draw_preview();
    show_lengths();
  }

  void show_rows() const {
    const auto show = [this](bool shown, std::initializer_list<QWidget*> controls) {
      for (QWidget* control : controls) rows->setRowVisible(control, shown);
    };
    show(kinds->count() > 0, {kinds});
    show(kind() == Kind::animation, {first, last, speed});
    show(kind() == Kind::picture, {preset, units, grey});
    show(!is_page(), {width, height, fit, font, dpi, columns, title, caption, letters});
    show(!is_page() && options.run, {slider});
    show(kind() != Kind::lesson_page, {panels});
    for (QPushButton* button : {copy, data}) button->setVisible(kind() == Kind::picture);
  }

  [[nodiscard]] QString about(QSize pixels) const {
    switch (kind()) {
      case Kind::animation:
        return tr("%1 × %2 pixels, for about %3 s. The preview shows the present step.")
            .arg(pixels.width())
            .arg(pixels.height())
            .arg((last->value() - first->value()) / speed->value(), 0, 'f', 1);
      case Kind::page:
        return tr(
            "One file with the live lab, which opens at this experiment and these plots. It works "
            "offline, on a phone too.");
      case Kind::lesson_page:
        return tr(
            "One file with the live lab, which opens at this lesson. It works offline, on a phone "
            "too, and saves an answer file to hand in.");
      default:
        return tr("As a PNG it has %1 × %2 pixels. A PNG or SVG also carries what is needed to "
                  "make "
                  "the figure again.")
            .arg(pixels.width())
            .arg(pixels.height());
    }
  }

  void draw_preview() {
    std::optional<Page> page;
    try {
      if (options.panels.empty()) throw InputError("Tick at least one panel.");
      page.emplace(figure, options);
      const QSizeF points = page->points();
      const QSize pixels = (points * options.dpi / 72).toSize();
      fitted_height = std::max(points.height() / points_per_cm, ExportOptions::least_side);
      if (page->crowded() && !is_page()) {
        status->say(tr("The text leaves little room for the data. Make the figure larger, or "
                       "choose fewer panels."),
                    &Theme::caution);
      } else {
        status->say(about(pixels));
      }
    } catch (const InputError& error) {
      status->say(error.what(), &Theme::bad);
    }
    for (QPushButton* button : {save, copy, data}) button->setEnabled(page.has_value());
    preview->show_page(std::move(page), kind() == Kind::picture && grey->isChecked());
  }

  void take_panels() {
    options.panels.clear();
    for (int row = 0; row < panels->count(); ++row) {
      if (panels->item(row)->checkState() != Qt::Checked) continue;
      options.panels.push_back(figure.panels[static_cast<std::size_t>(row)].id);
    }
  }

  void take_preset(int index) {
    const auto presets = export_presets();
    if (index < std::ssize(presets)) take_look(presets[static_cast<std::size_t>(index)].options);
  }

  void take_kind() {
    take_look(kind() == Kind::picture ? ExportOptions{} : GifWriter::default_options());
  }

  void take_look(ExportOptions chosen) {
    chosen.run = std::move(options.run);
    chosen.panels = std::move(options.panels);
    chosen.recipe = std::move(options.recipe);
    options = std::move(chosen);
  }

  void fill_controls() {
    for (const ExportPreset& known : export_presets()) preset->addItem(to_qt(known.label));
    preset->addItem(tr("Custom"));
    units->addItems({tr("Centimetres"), tr("Inches")});
    for (QDoubleSpinBox* box : {width, height, font}) {
      box->setKeyboardTracking(false);
      box->setSingleStep(0.5);
    }
    font->setRange(ExportOptions::least_font_size, ExportOptions::greatest_font_size);
    font->setDecimals(1);
    font->setSuffix(tr(" pt"));
    dpi->setRange(ExportOptions::least_dpi, ExportOptions::greatest_dpi);
    dpi->setKeyboardTracking(false);
    dpi->setSingleStep(50);
    dpi->setSuffix(tr(" dpi"));
    for (QDoubleSpinBox* box : {first, last, speed}) {
      box->setDecimals(0);
      box->setKeyboardTracking(false);
    }
    speed->setRange(1, 1e9);
    speed->setSuffix(tr(" steps/s"));
    columns->setRange(0, static_cast<int>(figure.panels.size()));
    columns->setSpecialValueText(tr("Automatic"));
    for (const Panel& panel : figure.panels) {
      auto* item = new QListWidgetItem(to_qt(panel.title.empty() ? panel.id : panel.title), panels);
      const bool chosen =
          options.panels.empty() || std::ranges::count(options.panels, panel.id) > 0;
      item->setCheckState(chosen ? Qt::Checked : Qt::Unchecked);
    }
    panels->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    take_panels();
    title->setEnabled(!figure.title.empty());
    caption->setEnabled(!figure.caption.empty());
    status->setObjectName("Status");
  }

  [[nodiscard]] QWidget* form() const {
    auto* widget = new QWidget;
    widget->setLayout(rows);
    rows->setContentsMargins(0, 0, 6, 0);
    rows->addRow(tr("Save &as"), kinds);
    rows->addRow(tr("Fr&om step"), first);
    rows->addRow(tr("To st&ep"), last);
    rows->addRow(tr("Spee&d"), speed);
    rows->addRow(tr("&Preset"), preset);
    rows->addRow(tr("&Units"), units);
    rows->addRow(tr("&Width"), width);
    rows->addRow(tr("&Height"), height);
    rows->addRow(QString(), fit);
    rows->addRow(tr("&Font size"), font);
    rows->addRow(tr("&Resolution"), dpi);
    rows->addRow(tr("Colu&mns"), columns);
    rows->addRow(tr("Pa&nels"), panels);
    for (QCheckBox* box : {slider, title, caption, letters, grey}) rows->addRow(QString(), box);
    auto* area = new QScrollArea;
    area->setWidget(widget);
    area->setWidgetResizable(true);
    area->setFrameShape(QFrame::NoFrame);
    area->setFocusPolicy(Qt::NoFocus);
    area->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    area->setFixedWidth(widget->fontMetrics().horizontalAdvance('0') * 44);
    return area;
  }

  Figure figure;
  ExportOptions options;
  RunExports exports;
  double fitted_height = 10;

  QFormLayout* rows = new QFormLayout;
  QComboBox* kinds = described(narrow_combo(), tr("Save as"), tr("What kind of file to make."));
  QDoubleSpinBox* first =
      described(new QDoubleSpinBox, tr("From step"), tr("The animation's first step."));
  QDoubleSpinBox* last =
      described(new QDoubleSpinBox, tr("To step"), tr("The animation's last step."));
  QDoubleSpinBox* speed =
      described(new QDoubleSpinBox, tr("Animation speed"), tr("How many steps pass in a second."));
  QCheckBox* slider =
      described(new QCheckBox(tr("Step size slider")), tr("With the slider"),
                tr("Put the coloured slider under the plots, at this run's step size."));
  QComboBox* preset =
      described(new QComboBox, tr("Preset"), tr("Sizes that journals and slides commonly take."));
  QComboBox* units = described(new QComboBox, tr("Units"), tr("For the width and the height."));
  QDoubleSpinBox* width =
      described(new QDoubleSpinBox, tr("Width"), tr("The width at which it will be printed."));
  QDoubleSpinBox* height =
      described(new QDoubleSpinBox, tr("Height"), tr("The height at which it will be printed."));
  QCheckBox* fit = described(new QCheckBox(tr("As high as &it needs")), tr("As high as it needs"),
                             tr("Let the panels and the text decide the height."));
  QDoubleSpinBox* font =
      described(new QDoubleSpinBox, tr("Font size"),
                tr("The size of the text at the printed size. Journals ask for at least 8 pt."));
  QSpinBox* dpi = described(new QSpinBox, tr("Resolution"),
                            tr("Pixels per inch of a PNG. SVG and PDF are vectors."));
  QSpinBox* columns =
      described(new QSpinBox, tr("Columns"), tr("How many panels stand side by side."));
  QListWidget* panels = described(new QListWidget, tr("Panels"), tr("Tick the panels to export."));
  QCheckBox* title =
      described(new QCheckBox(tr("&Title")), tr("Title"), tr("Put the figure's title above it."));
  QCheckBox* caption = described(new QCheckBox(tr("Caption")), tr("Caption"),
                                 tr("Put the figure's caption below it."));
  QCheckBox* letters = described(new QCheckBox(tr("&Letters (a), (b), …")), tr("Letters"),
                                 tr("Start each panel's title with a letter."));
  QCheckBox* grey =
      described(new QCheckBox(tr("Preview in &greyscale")), tr("Preview in greyscale"),
                tr("See how it prints without colour. The file keeps its colours."));
  QPushButton* save =
      described(new QPushButton(tr("&Save…")), tr("Save"),
                tr("Asks for the file's name. A picture may be a PNG, SVG or PDF."));
  QPushButton* copy =
      described(new QPushButton(tr("&Copy")), tr("Copy"), tr("Copy the picture to the clipboard."));
  QPushButton* data =
      described(new QPushButton(tr("Export &data…")), tr("Export data"),
                tr("Save the numbers as CSV, with a matplotlib script that draws them."));
  PagePreview* preview = new PagePreview;
  Remark* status = new Remark;
};

ExportDialog::ExportDialog(Figure figure, const ExportOptions& options,
                           const QString& suggested_name, QWidget* parent)
    : QDialog(parent), parts_(std::make_unique<Parts>(std::move(figure), options)) {
  Parts* parts = parts_.get();
  setWindowTitle(tr("Export figure"));
  parts->fill_controls();
  auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
  buttons->addButton(parts->save, QDialogButtonBox::AcceptRole);
  buttons->addButton(parts->copy, QDialogButtonBox::ActionRole);
  buttons->addButton(parts->data, QDialogButtonBox::ActionRole);
  auto* grid = new QGridLayout(this);
  grid->addWidget(parts->form(), 0, 0, 2, 1);
  grid->addWidget(parts->preview, 0, 1);
  grid->addWidget(parts->status, 1, 1);
  grid->addWidget(buttons, 2, 0, 1, 2);
  grid->setRowStretch(0, 1);
  parts->save->setDefault(true);
  resize(QSize(980, 620).boundedTo(parent != nullptr ? parent->window()->size()
                                                     : screen()->availableSize()));

  const auto on = [&](auto* control, auto signal, auto change) {
    connect(control, signal, this, [=](auto value) {
      change(value);
      parts->refresh();
    });
  };
  ExportOptions* chosen = &parts->options;
  on(parts->preset, &QComboBox::activated, [=](int index) { parts->take_preset(index); });
  on(parts->kinds, &QComboBox::activated, [=](int) { parts->take_kind(); });
  on(parts->first, &QDoubleSpinBox::valueChanged,
     [=](double step) { parts->last->setMinimum(step); });
  on(parts->last, &QDoubleSpinBox::valueChanged,
     [=](double step) { parts->first->setMaximum(step); });
  on(parts->speed, &QDoubleSpinBox::valueChanged, [](double) {});
  on(parts->slider, &QCheckBox::clicked, [=](bool shown) { chosen->slider = shown; });
  on(parts->width, &QDoubleSpinBox::valueChanged,
     [=](double value) { chosen->width = value * parts->unit(); });
  on(parts->height, &QDoubleSpinBox::valueChanged,
     [=](double value) { chosen->height = value * parts->unit(); });
  on(parts->fit, &QCheckBox::clicked,
     [=](bool fit) { chosen->height = fit ? 0 : parts->fitted_height; });
  on(parts->font, &QDoubleSpinBox::valueChanged, [=](double value) { chosen->font_size = value; });
  on(parts->dpi, &QSpinBox::valueChanged, [=](int value) { chosen->dpi = value; });
  on(parts->columns, &QSpinBox::valueChanged, [=](int value) { chosen->columns = value; });
  on(parts->title, &QCheckBox::clicked, [=](bool shown) { chosen->title = shown; });
  on(parts->caption, &QCheckBox::clicked, [=](bool shown) { chosen->caption = shown; });
  on(parts->letters, &QCheckBox::clicked, [=](bool shown) { chosen->letters = shown; });
  on(parts->panels, &QListWidget::itemChanged, [=](QListWidgetItem*) { parts->take_panels(); });
  connect(parts->units, &QComboBox::currentIndexChanged, this, [=] { parts->show_lengths(); });
  connect(parts->grey, &QCheckBox::toggled, this, [=] { parts->draw_preview(); });

  const auto ask = [this, suggested_name](const QString& kinds, const char* ending) {
    const QString path = ask_to_save(this, windowTitle(), kinds, suggested_name + ending);
    if (!path.isEmpty()) save_as(path);
  };
  connect(parts->save, &QPushButton::clicked, this, [=] {
    if (parts->is_page()) return ask(tr("Web page (*.html)"), ".html");
    if (parts->kind() == Kind::animation) return ask(tr("Animated GIF (*.gif)"), ".gif");
    ask(tr("PNG picture (*.png);;SVG drawing (*.svg);;PDF document (*.pdf)"), ".png");
  });
  connect(parts->data, &QPushButton::clicked, this, [=] { ask(tr("CSV table (*.csv)"), ".csv"); });
  connect(parts->copy, &QPushButton::clicked, this, [=] {
    if (parts->status->attempt([=] { copy_figure(parts->figure, *chosen); })) {
      parts->status->say(tr("The picture is on the clipboard."), &Theme::good);
    }
  });
  connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
  parts->refresh();
}

ExportDialog::~ExportDialog() = default;

ExportOptions ExportDialog::options() const { return parts_->options; }

void ExportDialog::offer(RunExports exports, Kind chosen) {
  Parts& parts = *parts_;
  parts.exports = std::move(exports);
  parts.kinds->addItems({tr("Picture"), tr("Animation (GIF)"), tr("Web page")});
  if (parts.exports.lesson) parts.kinds->addItem(tr("Web page of the lesson"));
  parts.kinds->setCurrentIndex(static_cast<int>(chosen));
  const auto steps = static_cast<double>(parts.exports.steps);
  for (QDoubleSpinBox* box : {parts.first, parts.last}) box->setRange(0, steps);
  parts.last->setValue(steps);
  parts.speed->setValue(std::max(steps / Animation::usual_seconds, 5.0));
  if (chosen != Kind::picture) parts.take_kind();
  parts.refresh();
}

bool ExportDialog::save_as(const QString& path) {
  const Parts& parts = *parts_;
  const std::filesystem::path file = path.toStdU16String();

  QString written = path;
  const bool done = parts.status->attempt([&] {
    if (parts.kind() == Kind::lesson_page) {
      save_web_page(*parts.exports.lesson, file);
    } else if (parts.kind() == Kind::page) {
      Session session = parts.exports.page;
      if (!parts.options.panels.empty()) session.view->plots = parts.options.panels;
      save_web_page(std::move(session), file);
    } else if (parts.kind() == Kind::animation) {
      parts.exports.animate(path, parts.options, parts.animation());
    } else if (lowered(file.extension().string()) == ".csv") {
      written = both_names(path, save_figure_data(chosen_part(parts.figure, parts.options), file));
    } else {
      save_figure(parts.figure, file, parts.options);
    }
  });
  if (!done) return false;
  // An animation is still being recorded.
  if (parts.kind() != Kind::animation) emit saved(written);
  accept();
  return true;
}

}  // namespace pinnscope
