// A class's marks, and how it split over each question.
#pragma once

#include <QDialog>

#include "core/lab/lessons/marks.h"

namespace pinnscope {

class MarksDialog : public QDialog {
 public:
  MarksDialog(Marks marks, QWidget* parent);

 private:
  Marks marks_;
};

}  // namespace pinnscope
