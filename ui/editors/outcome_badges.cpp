// The badges only ever grow during a run, so that the plots do not jump with every verdict.
#include "ui/editors/outcome_badges.h"

#include <QPainter>
#include <QVBoxLayout>
#include <algorithm>

#include "core/lab/sentences.h"
#include "ui/session/lab.h"
#include "ui/widgets/chip.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/flow_layout.h"

namespace pinnscope {

class OutcomeBadges::Badge : public Chip {
 public:
  Badge() { setCheckable(true); }

  void show_sentence(const Sentence& sentence, const Theme& theme) {
    const QString whole = to_qt(sentence.text()), word = to_qt(sentence.badge());
    if (whole != accessibleDescription()) {
      describe(*this, tr("%1's outcome").arg(to_qt(label(sentence.method))), whole);
    }
    const Tone tone = sentence.outcome ? tone_of(*sentence.outcome) : tone_of(sentence.forecast);
    if (word == text() && sentence.method == method && tone == tone_ && theme == theme_) return;
    if (sentence.method != method || theme != theme_) width_ = 0;
    method = sentence.method;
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
    const QString name = to_qt(label(method));
    painter.setPen(theme_.look(Style::of(method)).pen);
    painter.drawLine(QLineF(0.8 * em, height() / 2.0, 1.8 * em, height() / 2.0));
    painter.setFont(bold());
    painter.setPen(theme_.ink);
    painter.drawText(rect().adjusted(9 * em / 4, 0, 0, 0), Qt::AlignVCenter, name);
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
    return 11 * theme_.font_size / 4 + QFontMetrics(bold()).horizontalAdvance(to_qt(label(method)));
  }
  [[nodiscard]] int needed(const QString& word) const {
    return word_left() + fontMetrics().horizontalAdvance(word) + theme_.font_size;
  }

  Theme theme_ = Theme::light();
  Tone tone_ = Tone::neutral;
  int width_ = 0;
};

OutcomeBadges::OutcomeBadges(Lab& lab, QWidget* parent)
    : QWidget(parent), lab_(lab), row_(new QWidget), sentence_(plain_label()) {
  setObjectName("Predictions and outcomes");
  setAccessibleName(tr("Predictions and outcomes"));
  new FlowLayout(row_, {6, 1});
  sentence_->setObjectName("Sentence");
  sentence_->setAlignment(Qt::AlignTop);
  sentence_->setIndent(8);
  sentence_->hide();
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins({});
  column->setSpacing(3);
  column->addWidget(row_);
  column->addWidget(sentence_);
  on_any(lab, {&Lab::settings_changed, &Lab::progressed}, this, [this] { refresh(); });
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

void OutcomeBadges::refresh() {
  std::vector<Sentence> all = sentences(lab_.scene(), lab_.settings());
  while (badges_.size() < all.size()) {
    Badge* badge = badges_.emplace_back(new Badge);
    row_->layout()->addWidget(badge);
    connect(badge, &Badge::clicked, this, [this, badge](bool wanted) {
      explained_ = wanted ? std::optional(badge->method) : std::nullopt;
      sentence_->setMinimumHeight(0);
      refresh();
    });
  }
  QStringList spoken;
  QString explanation;
  for (std::size_t index = 0; index < badges_.size(); ++index) {
    badges_[index]->setVisible(index < all.size());
    if (index >= all.size()) continue;
    Sentence& sentence = all[index];
    if (withheld_) sentence = {.method = sentence.method, .prediction = "is for you to predict."};
    badges_[index]->show_sentence(sentence, theme_);
    badges_[index]->setChecked(explained_ == sentence.method);
    spoken << to_qt(sentence.text());
    if (explained_ == sentence.method) explanation = spoken.back();
  }
  setAccessibleDescription(spoken.join(' '));
  sentence_->setText(explanation);
  sentence_->setHidden(explanation.isEmpty());
  if (!explanation.isEmpty())
    sentence_->setMinimumHeight(
        std::max(sentence_->minimumHeight(), sentence_->heightForWidth(width())));
}

}  // namespace pinnscope
