// What the problem editor draws of a problem that is still being typed. No widgets here.
#pragma once

#include "core/experiment/experiment.h"
#include "core/support/types.h"

namespace pinnscope {

// Over the first two coordinates. Points are rows (x, y), and with one coordinate y is 0.
struct RegionSketch {
  struct Edge {
    std::string name;
    Matrix points, normals;  // none for a face that is not in this plane
  };
  struct Held {
    int block;  // counting the conditions, and then the data
    Matrix points;
  };
  static constexpr int cells = 240;

  std::vector<Interval> axes;  // empty while the domain or a shape has a mistake
  bool to_scale = false;       // both are lengths, so a circle should be round
  std::vector<bool> inside;    // cells × cells, row after row from the bottom
  std::vector<Edge> edges;     // the parts that bound the region
  Matrix interior;
  std::vector<Held> held;

  // What only placing the points can find.
  std::vector<Diagnostic> mistakes;
  std::vector<std::string> remarks;
};

[[nodiscard]] RegionSketch sketch_of(const Experiment& draft);

}  // namespace pinnscope
