// Turns a node of a graph back into the text of a formula.
#pragma once

#include "core/formula/graph.h"

namespace pinnscope::formula {

// Throws Error if the text is past limits::formula_characters.
[[nodiscard]] std::string text_of(const Graph& graph, Node root,
                                  const std::function<std::string(int slot)>& name_of);

}  // namespace pinnscope::formula
