// The badges only ever grow during a run, so that the plots do not jump with every verdict.
#include "ui/editors/outcome_badges.h"

#include <QPainter>
#include <QVBoxLayout>
#include <algorithm>

#include <QHBoxLayout>
#include "core/lab/sentences.h"
#include "ui/session/lab.h"
#include "ui/widgets/chip.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/flow_layout.h"

namespace pinnscope {

class OutcomeBadges::Badge : public Chip {
 public:
  Badge() { setCheckable(true); }

  void show_sentence(const Sentence& sentence, const Theme& theme, bool uncut) {
    const QString whole = to_qt(sentence.text()), word = to_qt(sentence.badge(uncut));
    if (whole != accessibleDescription()) {
      describe(*this, tr("%1's outcome").arg(to_qt(label(sentence.method))), whole);
    }
    const Tone tone = sentence.tone();
    if (word == text() && to_qt(sentence.name) == name_ && tone == tone_ && theme == theme_) return;
    if (sentence.method != method || theme != theme_) width_ = 0;
    method = sentence.method;
    name_ = to_qt(sentence.name);
    theme_ = theme;
    tone_ = tone;
    width_ = std::max(width_, needed(word));
    setText(word);
    updateGeometry();
    update();
  }

  void shrink() {
    width_ = needed(text());
    updateGeometry();
  }
  [[nodiscard]] QSize sizeHint() const override {
    return {std::max(width_, needed(text())), fontMetrics().height() + 5};
  }

  Method method = Method::gd;

 protected:
  void paintEvent(QPaintEvent* /*event*/) override {
    const QColor tone = std::array{theme_.faint_ink, theme_.good, theme_.caution, theme_.bad}.at(
        static_cast<std::size_t>(tone_));
    const QColor fill = mixed(theme_.paper, tone, theme_.is_dark ? 0.16F : 0.1F);
    QPainter painter(this);
    paint_ground(painter, fill, isChecked() ? tone : fill);

    const int em = theme_.font_size;
    painter.setPen(theme_.pen(Style::of(method)));
    painter.drawLine(QLineF(0.8 * em, height() / 2.0, 1.8 * em, height() / 2.0));
    painter.setFont(bold());
    painter.setPen(theme_.ink);
    painter.drawText(rect().adjusted(9 * em / 4, 0, 0, 0), Qt::AlignVCenter, name_);
    painter.setFont(font());
    painter.setPen(tone);
    painter.drawText(rect().adjusted(word_left(), 0, 0, 0), Qt::AlignVCenter, text());
  }

 private:
  [[nodiscard]] QFont bold() const {
    QFont heavy = font();
    heavy.setBold(true);
    return heavy;
  }
  [[nodiscard]] int word_left() const {
    return 11 * theme_.font_size / 4 + QFontMetrics(bold()).horizontalAdvance(name_);
  }
  [[nodiscard]] int needed(const QString& word) const {
    return word_left() + fontMetrics().horizontalAdvance(word) + theme_.font_size;
  }

  Theme theme_ = Theme::light();
  QString name_;
  Tone tone_ = Tone::neutral;
  int width_ = 0;
};

OutcomeBadges::OutcomeBadges(Lab& lab, QWidget* parent)
    : QWidget(parent),
      lab_(lab),
      row_(new QWidget),
      sentence_(plain_label()),
      all_lanes_(described(
          new Chip(tr("All lanes"), Chip::Kind::outlined), tr("All lanes"),
          tr("Gives the slider a lane for each method, and not only for the one in focus."))) {
  all_lanes_->setCheckable(true);
  setObjectName("Predictions and outcomes");
  setAccessibleName(tr("Predictions and outcomes"));
  new FlowLayout(row_, {6, 1});
  sentence_->setObjectName("Sentence");
  sentence_->setAlignment(Qt::AlignTop);
  sentence_->setContentsMargins(8, 0, 0, 0);
  sentence_->setIndent(0);
  sentence_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins({});
  column->setSpacing(2);
  auto* top = new QHBoxLayout;
  top->addWidget(row_, 1);
  top->addWidget(all_lanes_, 0, Qt::AlignTop);
  column->addLayout(top);
  column->addWidget(sentence_);
  on_any(lab, {&Lab::settings_changed, &Lab::progressed, &Lab::view_changed}, this,
         [this] { refresh(); });
  connect(&lab, &Lab::started, this, [this] {
    refresh();
    std::ranges::for_each(badges_, &Badge::shrink);
  });
}

void OutcomeBadges::set_theme(const Theme& theme) {
  theme_ = theme;
  if (lab_.ready()) refresh();
}

void OutcomeBadges::set_withheld(bool withheld) {
  if (std::exchange(withheld_, withheld) != withheld && lab_.ready()) refresh();
}

void OutcomeBadges::show_sentence(bool shown) { sentence_->setVisible(shown); }

void OutcomeBadges::refresh() {
  std::vector<Sentence> all = sentences(lab_.scene(), lab_.settings());
  while (badges_.size() < all.size()) {
    Badge* badge = badges_.emplace_back(new Badge);
    row_->layout()->addWidget(badge);
    connect(badge, &Badge::clicked, this, [this, badge] {
      LabView view = lab_.scene().view;
      view.method = badge->method;
      lab_.set_view(view);
      refresh();
    });
  }
  int wanted = 0;
  for (Sentence& sentence : all) {
    if (withheld_ || lab_.replacing()) sentence = sentence.without_verdict(withheld_);
    wanted += fontMetrics().horizontalAdvance(to_qt(sentence.name + sentence.badge(true))) +
              5 * theme_.font_size;
  }
  const Training& training = lab_.scene().experiment().training;
  const std::size_t focus = shown_method(training, lab_.scene().view);
  QStringList spoken;
  for (std::size_t index = 0; index < badges_.size(); ++index) {
    badges_[index]->setVisible(index < all.size());
    if (index >= all.size()) continue;
    badges_[index]->show_sentence(all[index], theme_, wanted <= row_->width());
    badges_[index]->setChecked(index == focus && all.size() > 1);
    spoken << to_qt(all[index].text());
  }
  setAccessibleDescription(spoken.join(' '));
  all_lanes_->setVisible(all_lanes_->isEnabled() && methods_with_lanes(training).size() > 1);

  // Its height depends only on the width, so that no sentence moves the plots.
  const QFontMetrics metrics = fontMetrics();
  const int room = std::max(width() - 16, 1),
            lines = room < 105 * metrics.horizontalAdvance('n') ? 2 : 1;
  sentence_->setFixedHeight(lines * metrics.lineSpacing() + 1);
  sentence_->setText(metrics.elidedText(to_qt(all[focus].story()), Qt::ElideRight,
                                        lines == 1 ? room : 9 * room / 5));
  sentence_->setToolTip("<p>" + to_qt(all[focus].text()).toHtmlEscaped());
}

void OutcomeBadges::resizeEvent(QResizeEvent* /*event*/) {
  if (lab_.ready()) refresh();
}

}  // namespace pinnscope
