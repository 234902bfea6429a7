// A region while it is being read. In MLIR it may use the values around it; in TOSA it must be
// given them.
#pragma once

#include <unordered_map>
#include <unordered_set>

#include "core/region_builder.h"

namespace tosaref::mlir {

/// Tensor names that are distinct in a whole graph.
class TensorNames {
 public:
  std::string claim(const std::string& wanted);

 private:
  std::unordered_set<std::string> taken_;
  Index renamed_ = 0;
};

class OpenRegion : public RegionBuilder {
 public:
  OpenRegion(std::string name, OpenRegion* outer, TensorNames& names)
      : RegionBuilder(std::move(name)), outer_(outer), names_(names) {}

  ValueId add_value(Value value);
  /// The region's own declaration of a variable.
  ValueId variable_like(const Value& declaration);
  /// What stands here for a value of this region or of one around it. A constant or a shape_t is
  /// made again. Any other becomes an argument, and is listed in `captured`.
  ValueId local(OpenRegion& owner, ValueId id);
  /// Gives the nodes from `first` on their line. A result without one also gets a distinct name.
  void finish_nodes(NodeId first, const std::shared_ptr<const SourceLine>& line);

  std::vector<ValueId> captured;  ///< of the region around it

 private:
  ValueId take_in(ValueId outer_id);

  OpenRegion* outer_;
  TensorNames& names_;
  std::unordered_map<ValueId, ValueId> inner_of_;
  std::unordered_map<ValueId, NodeId> remade_by_;  ///< the constants and shapes
  std::unordered_map<std::string, ValueId> variables_;
};

}  // namespace tosaref::mlir
