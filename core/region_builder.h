#pragma once

#include <string>
#include <vector>

#include "core/graph.h"

namespace tosaref {

/// Makes a region in memory. It checks nothing, so it builds broken graphs as readily as good ones.
/// A value without a name gets one: input-0, value-3 and so on.
class RegionBuilder {
 public:
  explicit RegionBuilder(std::string name = "main");

  ValueId input(TensorType type, std::string name = "");
  ValueId constant(const Tensor& tensor, std::string name = "");
  ValueId shape(const Shape& entries);
  /// An empty `initial` leaves the variable unwritten.
  ValueId variable(std::string name, TensorType type, Buffer initial = {});
  /// A value that no node writes yet.
  ValueId declare(TensorType type, std::string name = "");

  /// Adds a node with one new output.
  ValueId add(Op op, std::vector<ValueId> inputs, TensorType output, Attributes attributes = {});
  /// Adds a node that writes values that exist.
  Node& connect(Op op, std::vector<ValueId> inputs, std::vector<ValueId> outputs,
                Attributes attributes = {});

  /// Makes the value an output of the region, and renames it if a name is given.
  void output(ValueId value, std::string name = "");

  [[nodiscard]] const TensorType& type(ValueId value) const { return region.values[value].type; }

  Region region;
};

}  // namespace tosaref
