#include "ui/export/web_page.h"

#include <QCoreApplication>
#include <QFileInfo>

#include "core/files/files.h"
#include "core/support/limits.h"

namespace pinnscope {
namespace {

// Beside an installed program, or in the build tree.
std::string built_site() {
  const QString programs = QCoreApplication::applicationDirPath();
  QStringList places{programs + "/../share/pinnscope/index.html",
                     programs + "/../../web/index.html"};
  if (qEnvironmentVariableIsSet("PINNSCOPE_SITE"))
    places = {qEnvironmentVariable("PINNSCOPE_SITE")};
  for (const QString& place : places) {
    if (QFileInfo(place).isFile())
      return read_file(place.toStdU16String(), limits::text_file_bytes);
  }
  throw InputError(
      "A web page needs the browser's engine, which has not been built. Run ./scripts/web --build "
      "in pinnscope's source folder");
}

}  // namespace

void save_web_page(const PageContent& content, const std::filesystem::path& file) {
  write_file(file, page_with(built_site(), content));
}

}  // namespace pinnscope
