// Qt reads the Markdown, and this gives it the spacing and the picture sizes that it lacks.
#include "ui/window/manual.h"

#include <QDir>
#include <QGridLayout>
#include <QLineEdit>
#include <QListWidget>
#include <QTextBlock>
#include <QTextBrowser>
#include <QTextTable>

#include "ui/widgets/controls.h"

namespace pinnscope {
namespace {

class PageView : public QTextBrowser {
 public:
  QVariant loadResource(int type, const QUrl& name) override {
    QVariant found = QTextBrowser::loadResource(type, name);
    if (type != QTextDocument::ImageResource) return found;
    const QImage picture = QImage::fromData(found.toByteArray());
    const int room = viewport()->width() - 60;
    return picture.width() > room ? picture.scaledToWidth(room, Qt::SmoothTransformation) : picture;
  }

 protected:
  void doSetSource(const QUrl& name, QTextDocument::ResourceType type) override {
    QTextBrowser::doSetSource(name, type);
    QTextCursor cursor(document());
    cursor.beginEditBlock();
    for (QTextBlock block = document()->begin(); block.isValid(); block = block.next()) {
      cursor.setPosition(block.position());
      QTextBlockFormat format = block.blockFormat();

      const bool code = format.hasProperty(QTextFormat::BlockCodeLanguage);
      if (cursor.currentTable() == nullptr && !code) {
        format.setTopMargin(format.headingLevel() > 1 ? 18 : block.textList() == nullptr ? 9 : 3);
        format.setBottomMargin(block.textList() == nullptr ? 9 : 3);
      }
      format.setNonBreakableLines(false);
      cursor.setBlockFormat(format);
    }
    for (QTextFrame* frame : document()->rootFrame()->childFrames()) {
      auto* table = qobject_cast<QTextTable*>(frame);
      if (table == nullptr) continue;
      QTextTableFormat format = table->format();
      format.setBorderCollapse(true);
      format.setBorderBrush(palette().mid());
      format.setCellPadding(4);
      table->setFormat(format);
    }
    cursor.endEditBlock();
  }
};

QString title_of(const QString& path) {
  QFile file(path);
  return file.open(QIODevice::ReadOnly) ? QString::fromUtf8(file.readLine()).remove('#').trimmed()
                                        : path;
}

}  // namespace

Manual::Manual(QWidget* parent) : QDialog(parent), pages_(new QListWidget), text_(new PageView) {
  setWindowTitle(tr("pinnscope's manual"));
  pages_->setAccessibleName(tr("Pages"));
  pages_->setFixedWidth(190);
  pages_->setWordWrap(true);
  pages_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  text_->setAccessibleName(tr("Page"));
  text_->setOpenExternalLinks(true);
  text_->document()->setDocumentMargin(16);
  auto* search =
      described(new QLineEdit, tr("Find"), tr("Enter goes to the next place on this page."));
  search->setPlaceholderText(tr("Find on this page"));
  search->setFixedWidth(pages_->width());

  QStringList files{"tutorial.md", "window.md",      "glossary.md", "lessons.md",
                    "science.md",  "experiments.md", "studies.md"};
  files << QDir(":/docs").entryList({"*.md"});
  files.removeDuplicates();
  for (const QString& file : files) {
    (new QListWidgetItem(title_of(":/docs/" + file), pages_))->setData(Qt::UserRole, file);
  }

  auto* grid = new QGridLayout(this);
  grid->addWidget(search, 0, 0);
  grid->addWidget(pages_, 1, 0);
  grid->addWidget(text_, 0, 1, 2, 1);
  resize((parent->size() * 0.92).boundedTo({1000, 800}));

  connect(pages_, &QListWidget::currentItemChanged, this, [this](const QListWidgetItem* item) {
    if (item != nullptr) text_->setSource(QUrl("qrc:/docs/" + item->data(Qt::UserRole).toString()));
  });
  connect(text_, &QTextBrowser::sourceChanged, this, [this, files](const QUrl& source) {
    const QSignalBlocker quiet(pages_);
    pages_->setCurrentRow(static_cast<int>(files.indexOf(source.fileName())));
  });
  connect(search, &QLineEdit::returnPressed, this, [this, search] {
    if (text_->find(search->text())) return;
    text_->moveCursor(QTextCursor::Start);
    text_->find(search->text());
  });
}

void Manual::open_at(const QString& page) {
  show();
  raise();
  text_->setSource(QUrl("qrc:/docs/" + page));
  text_->setFocus();
}

}  // namespace pinnscope
