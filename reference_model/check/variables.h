#pragma once

#include <string_view>
#include <unordered_map>
#include <vector>

#include "core/graph.h"

namespace tosaref {

/// A graph's variables. Each region that uses one declares it again, under the same name.
class Variables {
 public:
  explicit Variables(const Graph& graph);

  /// The position in `all` of the variable with this name, or -1.
  [[nodiscard]] Index find(std::string_view name) const;

  /// Whether it is a variable that several regions have.
  [[nodiscard]] bool is_shared(const Value& value) const;

  /// The VARIABLE operators of the one at that position. One without any exists from the start.
  [[nodiscard]] Index count_declaring_nodes(Index variable) const {
    return declaring_nodes_[variable];
  }

  /// One declaration of each: the first that has initial data, if any has.
  std::vector<const Value*> all;

 private:
  struct Named {
    Index index;
    Index declarations = 0;
  };

  std::unordered_map<std::string_view, Named> names_;
  std::vector<Index> declaring_nodes_;
};

}  // namespace tosaref
