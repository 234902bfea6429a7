#include "schema/graph/writer.h"

#include <algorithm>
#include <limits>

#include "core/planes.h"
#include "schema/graph/format.h"
#include "schema/tensor/packing.h"

namespace tosaref {
namespace {

using flatbuffers::Offset;

constexpr Rule number_fits_format{Verdict::not_run, "graph_file.number",
                                  "sizes and attributes that fit int32, as the file format needs"};

/// The schema promises this alignment for constants, so that readers can use them in place.
constexpr Index data_alignment = 8;

class GraphWriter {
 public:
  /// With a `first_offset` other than 0, constants go outside the flatbuffer, from there on.
  explicit GraphWriter(Index first_offset) : next_offset_(first_offset) {}

  void write(const Graph& graph) {
    std::vector<Offset<tosa::TosaRegion>> regions;
    regions.reserve(graph.regions.size());
    for (const Region& region : graph.regions) regions.push_back(write(region, regions.empty()));
    const Version& version = graph.version;
    const auto written_version =
        tosa::CreateVersion(builder_, version.major, version.minor, version.patch, version.draft);
    const Offset<tosa::SerializationCompatibility> compatibility = write_compatibility(graph);
    // Arm's reader heeds the features only in a file that says what has written it.
    const Offset<tosa::SoftwareVersion> writer = compatibility.IsNull() ? 0 : write_newest_reader();
    tosa::FinishTosaGraphBuffer(
        builder_,
        tosa::CreateTosaGraphDirect(builder_, written_version, &regions, writer, compatibility));
  }

  [[nodiscard]] Index flatbuffer_size() const { return builder_.GetSize(); }

  [[nodiscard]] Buffer file() const {
    Buffer file = Buffer::allocate(std::max(flatbuffer_size(), next_offset_));
    std::fill_n(file.data(), file.size(), std::byte{});
    std::copy_n(builder_.GetBufferPointer(), flatbuffer_size(), file.as<std::uint8_t>());
    for (const auto& [offset, bytes] : outside_) {
      std::copy_n(bytes.data(), bytes.size(), file.data() + offset);
    }
    return file;
  }

 private:
  auto write(const std::string& text) { return builder_.CreateSharedString(text); }

  auto write(const Shape& list) {
    std::vector<std::int32_t> narrow(list.begin(), list.end());
    if (!std::equal(list.begin(), list.end(), narrow.begin())) fail(number_fits_format, "{}", list);
    return builder_.CreateVector(narrow);
  }

  auto write(std::span<const std::byte> bytes) {
    builder_.ForceVectorAlignment(bytes.size(), 1, data_alignment);
    return builder_.CreateVector(reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size());
  }

  Offset<tosa::SoftwareVersion> write_newest_reader() {
    const auto [year, month, patch] = newest_reader;
    return tosa::CreateSoftwareVersion(builder_, year, month, patch, write(std::string()));
  }

  /// Only for a graph that an older reader would get wrong.
  Offset<tosa::SerializationCompatibility> write_compatibility(const Graph& graph) {
    const auto bit = [](tosa::CompatibilityFeature feature) {
      return 1U << static_cast<int>(feature);
    };
    bool is_new = false;
    std::uint64_t features = 0;
    for (const Region& region : graph.regions) {
      for (const Node& node : region.nodes) {
        const bool casts_unsigned = node.op == Op::CAST && node.attributes().input_unsigned;
        if (casts_unsigned) features |= bit(tosa::CompatibilityFeature::CAST_INPUT_UNSIGNED);
        is_new |= casts_unsigned || node.op == Op::ARGMIN;
      }
      for (const Value& value : region.values) {
        if (is_block_scaled(value.type.dtype)) features |= bit(tosa::CompatibilityFeature::MXFP);
      }
    }
    return is_new
               ? tosa::CreateSerializationCompatibility(builder_, write_newest_reader(), features)
               : 0;
  }

  auto write_names(const Region& region, const std::vector<ValueId>& ids) {
    std::vector<Offset<flatbuffers::String>> names;
    names.reserve(ids.size());
    for (const ValueId id : ids) names.push_back(write(region.values[id].name));
    return builder_.CreateVector(names);
  }

  struct Placed {
    Buffer inside;
    Index offset = 0;
    Index size = 0;
  };

  Placed place(Buffer bytes) {
    if (next_offset_ == 0 || bytes.empty()) return {std::move(bytes)};
    const Placed placed{{}, next_offset_, bytes.size()};
    next_offset_ = round_up(placed.offset + placed.size, data_alignment);
    outside_.emplace_back(placed.offset, std::move(bytes));
    return placed;
  }

  Offset<tosa::TosaTensor> write_tensor(const Value& value) {
    const DType dtype = value.type.dtype;
    const bool has_scales = is_block_scaled(dtype);
    const Planes planes =
        has_scales ? split_planes({{dtype, {value.data.size() / element_size(dtype)}}, value.data})
                   : Planes{{.data = value.data}};
    const Placed values =
        place(value.packed ? value.packed->values : pack(value_type(dtype), planes.values.data));
    const Placed scales = place(value.packed ? value.packed->scales : planes.scales.data);
    // One statement each: the order of a call's arguments would depend on the compiler.
    const auto name = write(value.name);
    const auto shape = write(value.type.shape);
    const auto data = write(values.inside.bytes());
    const auto variable_name = write(value.variable_name);
    const auto scale_data = has_scales ? write(scales.inside.bytes()) : 0;
    return tosa::CreateTosaTensor(
        builder_, name, shape, static_cast<tosa::DType>(value_type(dtype)), data, value.is_variable,
        value.is_unranked, variable_name, values.offset, values.size,
        has_scales ? tosa::DType::FP8UE8M0 : tosa::DType::UNKNOWN, scale_data,
        has_scales ? tosa::BlockShape::BLOCK_SHAPE_32 : tosa::BlockShape::UNKNOWN, scales.offset,
        scales.size);
  }

  Offset<tosa::TosaShape> write_shape(const Value& value) {
    const auto name = write(value.name);
    const auto rank = static_cast<std::uint32_t>(value.type.shape.count());
    return tosa::CreateTosaShape(builder_, name, rank, write(value.data.bytes()));
  }

  Offset<void> write_attributes(const Node& node) {
    if (!has_attribute_table(node.attribute_table)) return 0;
    // A table's strings and lists must be finished before the table is started.
    std::vector<std::pair<flatbuffers::voffset_t, Offset<void>>> parts;
    const auto for_each_field = [&](auto visit) {
      for_each_attribute_field(node.attribute_table, node.attributes(), visit);
    };
    for_each_field([&]<class T>(auto field, const T& member) {
      if constexpr (!std::is_scalar_v<T>) parts.emplace_back(field, write(member).Union());
    });
    const flatbuffers::uoffset_t start = builder_.StartTable();
    for (const auto& [field, part] : parts) builder_.AddOffset(field, part);
    for_each_field([&]<class T>(auto field, const T& member) {
      if constexpr (std::is_scalar_v<T>) {
        builder_.AddElement<WireScalar<T>>(field, static_cast<WireScalar<T>>(member), 0);
      }
    });
    return builder_.EndTable(start);
  }

  Offset<tosa::TosaOperator> write(const Region& region, const Node& node) {
    const auto attributes = write_attributes(node);
    const auto inputs = write_names(region, node.inputs);
    const auto outputs = write_names(region, node.outputs);
    Offset<tosa::OpLocation> location;
    if (!node.location.empty()) location = tosa::CreateOpLocation(builder_, write(node.location));
    return tosa::CreateTosaOperator(builder_, static_cast<tosa::Op>(node.op),
                                    static_cast<tosa::Attribute>(node.attribute_table), attributes,
                                    inputs, outputs, location);
  }

  Offset<tosa::TosaRegion> write(const Region& region, bool is_first) {
    std::vector<Offset<tosa::TosaTensor>> tensors;
    std::vector<Offset<tosa::TosaShape>> shapes;
    for (const Value& value : region.values) {
      if (!value.is_declared) continue;
      if (value.type.dtype == DType::Size) {
        shapes.push_back(write_shape(value));
      } else {
        tensors.push_back(write_tensor(value));
      }
    }
    std::vector<Offset<tosa::TosaOperator>> nodes;
    nodes.reserve(region.nodes.size());
    for (const Node& node : region.nodes) nodes.push_back(write(region, node));

    const auto name = write(region.name);
    const auto node_list = builder_.CreateVector(nodes);
    const auto tensor_list = builder_.CreateVector(tensors);
    const auto inputs = write_names(region, region.inputs);
    const auto outputs = write_names(region, region.outputs);
    const auto shape_list = builder_.CreateVector(shapes);
    // Arm's model starts at a block of this name.
    const auto block_name = is_first ? write(std::string("main")) : name;
    const auto block = tosa::CreateTosaBasicBlock(builder_, block_name, node_list, tensor_list,
                                                  inputs, outputs, shape_list);
    return tosa::CreateTosaRegion(builder_, name, builder_.CreateVector(&block, 1));
  }

  flatbuffers::FlatBufferBuilder builder_;
  Index next_offset_;
  std::vector<std::pair<Index, Buffer>> outside_;
};

Index constant_bytes(const Graph& graph) {
  Index total = 0;
  for (const Region& region : graph.regions) {
    for (const Value& value : region.values)
      total += value.packed ? value.packed->values.size() + value.packed->scales.size()
                            : value.data.size();
  }
  return total;
}

}  // namespace

Buffer serialize_graph(const Graph& graph, ConstantPlacement placement) {
  constexpr Index most_inside = Index{3} << 29;  // leaves 512 MB for the rest of the graph
  Index first_offset = 0;
  if (placement == ConstantPlacement::outside || constant_bytes(graph) > most_inside) {
    // The flatbuffer's size does not depend on the offsets in it, so a trial finds where it ends.
    GraphWriter trial(data_alignment);
    trial.write(graph);
    first_offset = round_up(trial.flatbuffer_size(), data_alignment);
  }
  GraphWriter writer(first_offset);
  writer.write(graph);
  return writer.file();
}

}  // namespace tosaref
