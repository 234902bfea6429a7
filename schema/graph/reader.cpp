#include "schema/graph/reader.h"

#include <algorithm>
#include <memory_resource>
#include <tuple>
#include <unordered_map>

#include "schema/graph/compatibility.h"
#include "schema/graph/format.h"
#include "schema/tensor/packing.h"

namespace tosaref {
namespace {

using flatbuffers::Offset;
using flatbuffers::String;
using flatbuffers::Vector;

constexpr Rule file_is_whole{Verdict::not_run, "graph_file.whole",
                             "a complete file: copy or export it again"};
constexpr Rule expansion_is_bounded{
    Verdict::not_run, "graph_file.expansion",
    "a file that is at most 64 times as large once its shared parts are written out"};

std::string_view text_of(const String* text) {
  return text == nullptr ? std::string_view() : text->string_view();
}

class GraphReader {
 public:
  explicit GraphReader(Buffer file) : file_(std::move(file)) {}

  Graph read() {
    const tosa::TosaGraph& root = verified_root();
    Graph graph{.version = version_of(*root.version())};
    for (const tosa::TosaRegion* region : or_empty(root.regions())) {
      graph.regions.push_back(read_region(*region, graph.regions.empty()));
    }
    return graph;
  }

 private:
  using Names = std::pmr::unordered_map<std::string_view, ValueId>;

  const tosa::TosaGraph& verified_root() const {
    // A flatbuffer ends within 2 GB. Whatever lies beyond is constants, checked in locate().
    const auto size = std::min<std::size_t>(file_.size(), FLATBUFFERS_MAX_BUFFER_SIZE - 1);
    flatbuffers::Verifier verifier(file_.as<std::uint8_t>(), size,
                                   {.max_tables = static_cast<flatbuffers::uoffset_t>(size)});

    // The version comes first: the rest of another version's file would fail to verify.
    const auto* table = flatbuffers::GetRoot<flatbuffers::Table>(file_.data());
    const auto* root = tosa::GetTosaGraph(file_.data());
    const bool has_version = verifier.VerifyOffset(0) != 0 && table->VerifyTableStart(verifier) &&
                             table->VerifyOffsetRequired(verifier, tosa::TosaGraph::VT_VERSION) &&
                             verifier.VerifyTable(root->version());
    if (has_version) require_readable_version(version_of(*root->version()));
    if (!has_version || !tosa::VerifyTosaGraphBuffer(verifier)) {
      if (has_version && root->version()->_major() == 0)
        fail(layout_is_known, "a TOSA {} file that is damaged, or has an older layout",
             to_string(version_of(*root->version())));
      fail(file_is_whole, "a TOSA flatbuffer of {} bytes that is truncated or damaged",
           file_.size());
    }
    require_known_layout(*root);
    require_known_fields(root, *tosa::TosaGraphTypeTable(), "the graph");
    require_known_fields(root->version(), *tosa::VersionTypeTable(), "the version");
    require_known_fields(root->software_version(), *tosa::SoftwareVersionTypeTable(),
                         "the writer's version");
    require_known_fields(root->compatibility(), *tosa::SerializationCompatibilityTypeTable(),
                         "the compatibility table");
    if (root->compatibility() != nullptr) require_known_features(*root->compatibility());
    return *root;
  }

  /// A flatbuffer may point at one table many times, so a small file can describe a huge graph.
  void charge(std::size_t bytes) {
    budget_ -= static_cast<Index>(bytes);
    if (budget_ < 0) fail(expansion_is_bounded, "parts that are shared too many times");
  }

  std::string copy_of(const String* text) {
    charge(text_of(text).size());
    return std::string(text_of(text));
  }

  Shape copy_of(const Vector<std::int32_t>* list) {
    charge(or_empty(list).size() * sizeof(Index));
    return {or_empty(list).begin(), or_empty(list).end()};
  }

  Region read_region(const tosa::TosaRegion& source, bool is_first) {
    charge(sizeof(Region));
    require_known_fields(&source, *tosa::TosaRegionTypeTable(), "a region");
    Region region{.name = copy_of(source.name())};
    const auto& blocks = or_empty(source.blocks());
    if (blocks.size() == 0) return region;
    const auto main = std::find_if(blocks.begin(), blocks.end(), [&](const auto* block) {
      return is_first && text_of(block->name()) == "main";
    });
    const tosa::TosaBasicBlock& block = main == blocks.end() ? *blocks[0] : **main;

    require_known_fields(&block, *tosa::TosaBasicBlockTypeTable(), "a block");
    const std::size_t value_count =
        or_empty(block.tensors()).size() + or_empty(block.shapes()).size();
    const std::size_t node_count = or_empty(block.operators()).size();
    charge(value_count * sizeof(Value) + node_count * sizeof(Node));
    region.values.reserve(value_count);
    region.nodes.reserve(node_count);
    std::pmr::monotonic_buffer_resource pool;
    Names names(value_count, &pool);

    // A name that is declared twice resolves to the first. The graph check reports the second.
    const auto declare = [&](const String* name, Value value) {
      value.name = copy_of(name);
      value.is_duplicate = !names.emplace(text_of(name), region.values.size()).second;
      region.values.push_back(std::move(value));
    };
    for (const auto* tensor : or_empty(block.tensors())) declare(tensor->name(), read(*tensor));
    for (const auto* shape : or_empty(block.shapes())) declare(shape->name(), read(*shape));

    const auto resolve = [&](const Vector<Offset<String>>* list) {
      std::vector<ValueId> ids;
      ids.reserve(or_empty(list).size());
      for (const String* name : or_empty(list)) {
        charge(sizeof(ValueId) + name->size());
        auto found = names.find(text_of(name));
        if (found == names.end()) {
          declare(name, {.is_declared = false});
          found = names.find(text_of(name));
        }
        ids.push_back(found->second);
      }
      return ids;
    };
    region.inputs = resolve(block.inputs());
    region.outputs = resolve(block.outputs());
    for (const tosa::TosaOperator* op : or_empty(block.operators())) {
      Node& node = region.nodes.emplace_back(read(*op));
      node.inputs = resolve(op->inputs());
      node.outputs = resolve(op->outputs());
      // Some writers list a VARIABLE's tensor as its output.
      if (node.op == Op::VARIABLE && node.inputs.empty()) node.inputs.swap(node.outputs);
      // ExecuTorch gives every shape operator a result, even this one.
      if (node.op == Op::ASSERT_EQUAL_SHAPE && node.outputs.size() == 1 &&
          region.values[node.outputs.front()].type.dtype == DType::Size)
        node.outputs.clear();
    }
    return region;
  }

  Buffer slice_of(const Vector<std::uint8_t>* bytes) const {
    if (bytes == nullptr || bytes->size() == 0) return {};
    return file_.slice(bytes->data() - file_.as<std::uint8_t>(), bytes->size());
  }

  /// Inside the flatbuffer, or else at an offset in the file.
  Buffer locate(const tosa::TosaTensor& tensor, const Vector<std::uint8_t>* inside,
                std::uint64_t offset, std::uint64_t size) const {
    if (or_empty(inside).size() > 0 || size == 0) return slice_of(inside);
    const auto file_size = static_cast<std::uint64_t>(file_.size());
    if (offset > file_size || size > file_size - offset) {
      fail(file_is_whole, "{} has {} bytes at offset {}, but the file ends at {}",
           quote(text_of(tensor.name())), size, offset, file_size);
    }
    return file_.slice(static_cast<Index>(offset), static_cast<Index>(size));
  }

  Buffer elements_of(DType dtype, const Buffer& packed) {
    if (packed.empty() || !is_supported(dtype)) return packed;
    Buffer elements = unpack(dtype, packed);
    if (elements.data() != packed.data() || dtype == DType::Bool) charge(elements.size());
    return elements;
  }

  static DType dtype_of(const tosa::TosaTensor& tensor) {
    const auto values =
        tensor.type() <= tosa::DType::MAX ? static_cast<DType>(tensor.type()) : DType::Unknown;
    if (tensor.scale_type() == tosa::DType::UNKNOWN &&
        tensor.block_shape() == tosa::BlockShape::UNKNOWN)
      return values;
    const bool is_mx = tensor.scale_type() == tosa::DType::FP8UE8M0 &&
                       tensor.block_shape() == tosa::BlockShape::BLOCK_SHAPE_32;
    return is_mx ? block_scaled_type(values) : DType::Unknown;
  }

  void read_data(const tosa::TosaTensor& tensor, Value& value) {
    const DType dtype = value.type.dtype;
    const Buffer values = locate(tensor, tensor.data(), tensor.offset(), tensor.size());
    if (!is_supported(dtype) || !is_packed_in_graphs(dtype)) {
      value.data = elements_of(dtype, values);
      return;
    }
    const Buffer scales =
        is_block_scaled(dtype)
            ? locate(tensor, tensor.scale_data(), tensor.scale_offset(), tensor.scale_size())
            : Buffer{};
    if (values.empty() && scales.empty()) return;
    Index count = std::min(8 * values.size() / bit_width(dtype),
                           value.type.shape.checked_count().value_or(INT64_MAX));
    if (is_block_scaled(dtype)) count = std::min(count, scales.size() * block_size);

    // The check reads the small ones, such as zero points.
    constexpr Index most_expanded_at_once = 256;
    const auto expanded = [=](Range elements) { return expand(dtype, values, scales, elements); };
    if (count > 0 && count <= most_expanded_at_once) {
      charge(count * element_size(dtype));
      value.data = expanded(range(count));
    } else {
      value.packed = std::make_shared<const PackedData>(values, scales, count, expanded);
    }
  }

  Value read(const tosa::TosaTensor& tensor) {
    require_known_fields(&tensor, *tosa::TosaTensorTypeTable(), "a tensor");
    Shape shape = tensor.is_unranked() ? Shape{} : copy_of(tensor.shape());
    for (Index& size : shape) size = std::max<Index>(size, -1);
    Value value{.type = {dtype_of(tensor), std::move(shape)},
                .is_variable = tensor.variable(),
                .is_unranked = tensor.is_unranked(),
                .variable_name = copy_of(tensor.variable_name())};
    read_data(tensor, value);
    return value;
  }

  Value read(const tosa::TosaShape& shape) {
    require_known_fields(&shape, *tosa::TosaShapeTypeTable(), "a shape");
    return {.type = {DType::Size, {Index{shape.rank()}}},
            .data = elements_of(DType::Size, slice_of(shape.data()))};
  }

  Node read(const tosa::TosaOperator& source) {
    Node node;
    node.op = static_cast<Op>(source.op());
    require_known_fields(&source, *tosa::TosaOperatorTypeTable(), "an operator");
    require_known_fields(source.location(), *tosa::OpLocationTypeTable(), "a location");
    if (source.location() != nullptr) node.location = copy_of(source.location()->text());
    const auto* table = static_cast<const flatbuffers::Table*>(source.attribute());
    const auto owner = static_cast<Op>(source.attribute_type());
    // An operator that is unknown itself is the graph check's to report.
    if (table != nullptr && owner != Op::UNKNOWN && !has_attribute_table(owner) &&
        has_attribute_table(node.op))
      fail(fields_are_known, "{} with attributes of a newer kind, number {}", node.op,
           static_cast<std::uint32_t>(owner));
    if (table == nullptr || !has_attribute_table(owner)) return node;
    require_known_fields(table, attribute_table_of(owner), to_string(owner));

    node.attribute_table = owner;
    if (attribute_table_of(owner).num_elems == 0) return node;
    charge(sizeof(Attributes) / 4);
    Attributes attributes;
    for_each_attribute_field(owner, attributes, [&]<class T>(auto field, T& member) {
      if constexpr (std::is_same_v<T, std::string>) {
        member = copy_of(table->GetPointer<const String*>(field));
      } else if constexpr (std::is_same_v<T, Shape>) {
        member = copy_of(table->GetPointer<const Vector<std::int32_t>*>(field));
      } else if constexpr (std::is_same_v<T, Bytes>) {
        const auto bytes = slice_of(table->GetPointer<const Vector<std::uint8_t>*>(field)).bytes();
        charge(bytes.size());
        member.assign(bytes.begin(), bytes.end());
      } else {
        member = static_cast<T>(table->GetField<WireScalar<T>>(field, 0));
      }
    });
    node.set_attributes(std::move(attributes));
    return node;
  }

  Buffer file_;
  Index budget_ = 64 * file_.size() + (1 << 20);
};

}  // namespace

Graph read_flatbuffer(Buffer file) { return GraphReader(std::move(file)).read(); }

}  // namespace tosaref
