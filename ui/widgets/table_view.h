// A table of numbers and words, to read.
#pragma once

#include "core/study/result.h"

class QString;
class QTableView;

namespace pinnscope {

[[nodiscard]] QTableView* new_table(const QString& name, const QString& help);
// The view has to be from new_table.
void fill(QTableView& view, Table table);

}  // namespace pinnscope
