// Runs pinnscope-cli as a script would.
#pragma once

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QProcess>

#include "tests/support.h"

namespace pinnscope::testing {

inline QString program() { return qEnvironmentVariable("PINNSCOPE_BIN") + "/pinnscope-cli"; }

struct Ending {
  int status;
  QByteArray output;
  QString errors;

  // "runs.0.loss"
  [[nodiscard]] QJsonValue operator[](const QString& path) const {
    QJsonValue value = QJsonDocument::fromJson(output).object();
    for (const QString& key : path.split('.'))
      value = value.isArray() ? value.toArray().at(key.toInt()) : value.toObject().value(key);
    return value;
  }
};

inline Ending wait_for(QProcess& process) {
  process.waitForFinished(-1);
  return {process.exitCode(), process.readAllStandardOutput(), process.readAllStandardError()};
}

inline Ending execute(const QString& name, const QStringList& arguments) {
  QProcess process;
  process.start(name, arguments);
  return wait_for(process);
}

inline Ending cli(const QStringList& arguments) { return execute(program(), arguments); }

}  // namespace pinnscope::testing
