// The preview is the page itself, drawn at whatever resolution fills the space.
#include "ui/export/export_dialog.h"

#include <QCheckBox>
#include <QComboBox>
#include <QDialogButtonBox>
#include <QFormLayout>
#include <QListWidget>
#include <QPainter>
#include <QPushButton>
#include <QSpinBox>

#include "core/support/error.h"
#include "ui/export/data_export.h"
#include "ui/export/page.h"
#include "ui/plots/remark.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/path_dialog.h"

namespace pinnscope {
namespace {

constexpr double cm_per_inch = 2.54;

class Preview : public QWidget {
 public:
  Preview() {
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

}  // namespace

struct ExportDialog::Parts {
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
    const auto presets = export_presets();
    const auto match = std::ranges::find_if(presets, [&](const ExportPreset& known) {
      return known.options.width == options.width && known.options.height == options.height &&
             known.options.font_size == options.font_size;
    });
    preset->setCurrentIndex(static_cast<int>(match - presets.begin()));
    draw_preview();
    show_lengths();
  }

  void draw_preview() {
    std::optional<Page> page;
    try {
      if (options.panels.empty()) throw InputError("Tick at least one panel.");
      page.emplace(figure, options);
      const QSizeF points = page->points();
      const QSize pixels = (points * options.dpi / 72).toSize();
      fitted_height = std::max(points.height() / points_per_cm, ExportOptions::least_side);
      if (page->crowded()) {
        status->say(tr("The text leaves little room for the data. Make the figure larger, or "
                       "choose fewer panels."),
                    &Theme::caution);
      } else {
        status->say(tr("As a PNG it has %1 × %2 pixels. A PNG or SVG also carries what is needed "
                       "to make the figure again.")
                        .arg(pixels.width())
                        .arg(pixels.height()));
      }
    } catch (const InputError& error) {
      status->say(error.what(), &Theme::bad);
    }
    for (QPushButton* button : {save, copy, data}) button->setEnabled(page.has_value());
    preview->show_page(std::move(page), grey->isChecked());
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
    if (index >= std::ssize(presets)) return;
    ExportOptions chosen = presets[static_cast<std::size_t>(index)].options;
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
    auto* rows = new QFormLayout(widget);
    rows->setContentsMargins({});
    rows->addRow(tr("&Preset"), preset);
    rows->addRow(tr("&Units"), units);
    rows->addRow(tr("&Width"), width);
    rows->addRow(tr("&Height"), height);
    rows->addRow(QString(), fit);
    rows->addRow(tr("&Font size"), font);
    rows->addRow(tr("&Resolution"), dpi);
    rows->addRow(tr("Colu&mns"), columns);
    rows->addRow(tr("Pa&nels"), panels);
    for (QCheckBox* box : {title, caption, letters, grey}) rows->addRow(QString(), box);
    widget->setFixedWidth(widget->fontMetrics().horizontalAdvance('0') * 40);
    return widget;
  }

  Figure figure;
  ExportOptions options;
  double fitted_height = 10;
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
  QCheckBox* caption = described(new QCheckBox(tr("C&aption")), tr("Caption"),
                                 tr("Put the figure's caption below it."));
  QCheckBox* letters = described(new QCheckBox(tr("&Letters (a), (b), …")), tr("Letters"),
                                 tr("Start each panel's title with a letter."));
  QCheckBox* grey =
      described(new QCheckBox(tr("Preview in &greyscale")), tr("Preview in greyscale"),
                tr("See how it prints without colour. The file keeps its colours."));
  QPushButton* save =
      described(new QPushButton(tr("&Save…")), tr("Save"), tr("Save as PNG, SVG or PDF."));
  QPushButton* copy =
      described(new QPushButton(tr("&Copy")), tr("Copy"), tr("Copy the picture to the clipboard."));
  QPushButton* data =
      described(new QPushButton(tr("Export &data…")), tr("Export data"),
                tr("Save the numbers as CSV, with a matplotlib script that draws them."));
  Preview* preview = new Preview;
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
  resize(980, 620);

  const auto on = [&](auto* control, auto signal, auto change) {
    connect(control, signal, this, [=](auto value) {
      change(value);
      parts->refresh();
    });
  };
  ExportOptions* chosen = &parts->options;
  on(parts->preset, &QComboBox::activated, [=](int index) { parts->take_preset(index); });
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

bool ExportDialog::save_as(const QString& path) {
  const bool written = parts_->status->attempt([&] {
    if (path.endsWith(".csv", Qt::CaseInsensitive)) {
      save_figure_data(chosen_part(parts_->figure, parts_->options), path.toStdU16String());
    } else {
      save_figure(parts_->figure, path.toStdU16String(), parts_->options);
    }
  });
  if (written) {
    emit saved(path);
    accept();
  }
  return written;
}

}  // namespace pinnscope
