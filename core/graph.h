#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "core/attributes.h"
#include "core/op.h"
#include "core/packed_data.h"
#include "core/tensor.h"

namespace tosaref {

/// Positions in a region's lists.
using ValueId = std::int32_t;
using NodeId = std::int32_t;

/// Where a graph that is text defines something.
struct SourceLine {
  std::string file;
  Index line;
  Index column;
  std::string text;  ///< of a long line, the part around the column
};

/// "file:line:column".
std::string to_string(const SourceLine& source);

/// A tensor or a shape_t that flows between operators. A shape_t of n entries has the type
/// {DType::Size, [n]}.
struct Value {
  std::string name;
  TensorType type;
  Buffer data;  ///< a constant's elements or a variable's first ones, laid out as in a Tensor
  bool is_variable = false;   ///< keeps its contents between runs, and is shared by `name`
  bool is_declared = true;    ///< false for a name that the file uses and never describes
  bool is_duplicate = false;  ///< an earlier value of the region has the same name
  bool is_unranked = false;
  std::string variable_name;  ///< the exporter's own name for a variable

  DType widened_from = DType::Unknown;       ///< set where precise mode has made it fp64
  std::shared_ptr<const PackedData> packed;  ///< in place of `data`
  std::shared_ptr<const SourceLine> source;

  [[nodiscard]] bool has_data() const { return !data.empty() || packed; }
  /// `data`, or what `packed` expands to.
  [[nodiscard]] const Buffer& elements() const { return packed ? packed->expanded() : data; }
  [[nodiscard]] Index elements_present() const {
    return packed ? packed->count : data.size() / element_size(type.dtype);
  }

  /// Whether it has a dynamic shape: the file does not give its rank, or gives some size as -1.
  [[nodiscard]] bool is_dynamic() const;
  /// Whether the shape agrees with the rank and the sizes that are given.
  [[nodiscard]] bool allows(const Shape& shape) const;

  void resolve(const Shape& shape) {
    type.shape = shape;
    is_unranked = false;
  }

  /// The element type that the file gives.
  [[nodiscard]] DType declared_dtype() const {
    return widened_from == DType::Unknown ? type.dtype : widened_from;
  }
  [[nodiscard]] TensorType declared_type() const { return {declared_dtype(), type.shape}; }
};

/// Such as "fp32[-1, 3]", or "fp32[...]" for a dynamic rank.
std::string declaration_text(const Value& value);

/// One use of an operator.
class Node {
 public:
  Op op = Op::UNKNOWN;
  std::vector<ValueId> inputs;
  std::vector<ValueId> outputs;
  std::string location;  ///< in the exporter's source, in the exporter's words
  std::shared_ptr<const SourceLine> source;

  /// The operator whose attribute table the file gives the node: normally `op`. UNKNOWN for none.
  Op attribute_table = Op::UNKNOWN;

  [[nodiscard]] const Attributes& attributes() const;
  void set_attributes(Attributes attributes);

 private:
  // Out of line because most nodes, the constants above all, have none.
  std::shared_ptr<const Attributes> attributes_;
};

/// Both of a node's places, as far as they are known.
std::string location_text(const std::shared_ptr<const SourceLine>& source,
                          const std::string& location);

/// The specification's tosa_graph_t: the main graph, a branch, or a loop's condition or body.
struct Region {
  std::string name;
  std::vector<Value> values;
  std::vector<Node> nodes;  ///< in file order, which need not be an order that can run
  std::vector<ValueId> inputs;
  std::vector<ValueId> outputs;
};

std::vector<const Value*> values_of(const Region& region, const std::vector<ValueId>& ids);
std::vector<std::string> names_of(const std::vector<const Value*>& values);

struct Version {
  int major = 1;
  int minor = 0;
  int patch = 2;
  bool draft = false;
};

inline constexpr Version draft_version{1, 1, 0, true};

std::string to_string(const Version& version);

/// What a graph file says, right or wrong. Model checks it.
struct Graph {
  Version version;
  std::vector<Region> regions;  ///< the first is the one that runs
};

}  // namespace tosaref
