// What the tests share.
#pragma once

#include <QFile>
#include <QTest>
#include <cmath>
#include <string>
#include <vector>

#include "core/support/error.h"

namespace pinnscope::testing {

using Overrides = std::vector<std::string>;

// The message of the InputError that `action` throws; empty if it throws none.
template <class Action>
QString refusal(const Action& action) {
  try {
    action();
  } catch (const InputError& error) {
    return QString::fromUtf8(error.what());
  }
  return {};
}

// Empty if the file cannot be read.
inline QByteArray content_of(const QString& path) {
  QFile file(path);
  return file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
}

}  // namespace pinnscope::testing

#define VERIFY_NEAR(actual, expected, tolerance)               \
  do {                                                         \
    const double got_ = (actual), wanted_ = (expected);        \
    QVERIFY2(std::abs(got_ - wanted_) <= (tolerance),          \
             qPrintable(QString(#actual " is %1, expected %2") \
                            .arg(got_, 0, 'g', 17)             \
                            .arg(wanted_, 0, 'g', 17)));       \
  } while (false)

#define VERIFY_CONTAINS(text, part)                                                                \
  do {                                                                                             \
    const QString& whole_ = (text);                                                                \
    QVERIFY2(whole_.contains(part), qPrintable(QString("\"%1\" lacks \"%2\"").arg(whole_, part))); \
  } while (false)
