// A recipe is stored as "VERSION:BASE64", since Qt collapses the newlines of a PNG's text. It is a
// text chunk in a PNG, and an element of the metadata in an SVG, which editors keep. In format 2 a
// long one goes on in further chunks, "pinnscope-2" and so on.
#include "ui/session/recipe.h"

#include <fmt/format.h>

#include <QBuffer>
#include <QImage>
#include <QImageReader>
#include <QXmlStreamReader>
#include <QtEndian>
#include <utility>

#include "core/support/error.h"
#include "core/support/limits.h"
#include "core/support/text.h"

namespace pinnscope {
namespace {

constexpr auto png_key = "pinnscope";
constexpr qsizetype chunk_characters = 500'000;  // Pillow refuses a chunk of over 1 MiB
constexpr auto svg_namespace = "urn:pinnscope";

QString key_of(qsizetype chunk) {
  return chunk == 0 ? QString(png_key) : QString("%1-%2").arg(png_key).arg(chunk + 1);
}

// libpng allocates whatever length a chunk claims, up to 2 GB, before it reads the chunk.
bool chunks_fit(const QByteArray& png) {
  constexpr qsizetype signature = 8, frame = 12;  // a chunk's length, type and checksum
  qsizetype at = signature;
  while (at + frame <= png.size() && png.mid(at + 4, 4) != "IEND") {
    at += frame + qFromBigEndian<quint32>(png.constData() + at);
  }
  return at + frame <= png.size();
}

QString text_in_png(QByteArray bytes, const std::string& name) {
  QBuffer buffer(&bytes);
  QImageReader reader(&buffer, "PNG");
  if (!chunks_fit(bytes) || !reader.size().isValid()) throw InputError(name, "is a damaged PNG");
  QString text;
  for (qsizetype chunk = 0; !reader.text(key_of(chunk)).isEmpty(); ++chunk)
    text += reader.text(key_of(chunk));
  return text;
}

QString text_in_svg(const QByteArray& bytes, const std::string& name) {
  QXmlStreamReader reader(bytes);
  if (!reader.readNextStartElement() || reader.name() != u"svg") {
    throw InputError(name, "is neither a PNG nor an SVG");
  }
  QString text;
  while (text.isEmpty() && !reader.atEnd()) {
    if (reader.readNext() == QXmlStreamReader::StartElement && reader.name() == u"recipe" &&
        reader.namespaceUri() == QLatin1String(svg_namespace)) {
      text = reader.readElementText();
    }
  }
  if (reader.hasError()) {
    throw InputError(name, fmt::format("is a damaged SVG, at line {}", reader.lineNumber()));
  }
  return text;
}

}  // namespace

Opened open_anything(const std::string& name, std::span<const std::string> overrides) {
  const std::string lower = lowered(name);
  if (!lower.ends_with(".png") && !lower.ends_with(".svg")) return open_named(name, overrides);
  const std::string bytes = read_file(path_of(name), limits::binary_file_bytes);
  Opened opened = open_text({name, read_recipe(bytes, name), {}}, {}, overrides);
  if (auto* session = std::get_if<Session>(&opened)) session->speed = unlimited_speed;
  return opened;
}

std::string read_recipe(std::string_view bytes, const std::string& name) {
  const QByteArray data = QByteArrayView(bytes).toByteArray();
  const QString text =
      bytes.starts_with("\x89PNG") ? text_in_png(data, name) : text_in_svg(data, name);
  if (text.isEmpty()) {
    throw InputError(name,
                     "carries no experiment; only a PNG or SVG that pinnscope saved does, and "
                     "other programs may drop it");
  }
  const QByteArray stored = text.toLatin1().simplified().replace(" ", "");
  const qsizetype colon = stored.indexOf(':');
  const int version = colon < 0 ? 0 : stored.left(colon).toInt();
  if (version > recipe_format) {
    throw InputError(name, fmt::format("carries its experiment in format {}, but this version of "
                                       "pinnscope reads only up to {}",
                                       version, recipe_format));
  }
  const auto recipe = QByteArray::fromBase64Encoding(stored.mid(colon + 1),
                                                     QByteArray::AbortOnBase64DecodingErrors);
  if (version < 1 || !recipe || recipe.decoded.isEmpty() ||
      std::cmp_greater(recipe.decoded.size(), most_recipe_bytes)) {
    throw InputError(name, "carries a damaged experiment");
  }
  return recipe.decoded.toStdString();
}

void embed_recipe(QImage& png, std::string_view recipe) {
  if (recipe.empty()) return;
  const QString text = QString::fromStdString(recipe_text(recipe));
  for (qsizetype chunk = 0; chunk * chunk_characters < text.size(); ++chunk)
    png.setText(key_of(chunk), text.mid(chunk * chunk_characters, chunk_characters));
}

void embed_recipe(QByteArray& svg, std::string_view recipe) {
  if (recipe.empty()) return;
  svg.insert(svg.indexOf('>', svg.indexOf("<svg")) + 1,
             QByteArray("\n<metadata><recipe xmlns=\"") + svg_namespace + "\">" +
                 recipe_text(recipe).c_str() + "</recipe></metadata>");
}

}  // namespace pinnscope
