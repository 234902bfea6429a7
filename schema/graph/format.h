#pragma once

// What the graph reader, the writer and the JSON form share.

#include <flatbuffers/flatbuffers.h>

#include <string_view>
#include <tuple>

#include "core/attributes.h"
#include "core/diagnostic.h"
#include "schema/tosa_generated.h"

namespace tosaref {

inline constexpr Rule graph_file_format{
    Verdict::not_run, "graph_file.format",
    "a TOSA flatbuffer (.tosa), the JSON that flatc makes of one, or MLIR text"};

inline constexpr Rule fields_are_known{
    Verdict::not_run, "graph_file.features",
    "a file that tosa-tools 2026.11.0 can read. This one is newer than this reader: update "
    "tosaref, or export it without the newer features"};

/// The release of tosa-tools whose schema is that of tosa.fbs.
inline constexpr std::tuple newest_reader{2026, 11, 0};

/// Refuses a version of TOSA whose files we would misread.
void require_readable_version(const Version& version);

/// Refuses a file that is no TOSA graph, and says what it seems to be.
[[noreturn]] void refuse_foreign_file(std::string_view contents);

template <class T>
const flatbuffers::Vector<T>& or_empty(const flatbuffers::Vector<T>* list) {
  static constexpr flatbuffers::uoffset_t zero_length = 0;
  return list != nullptr ? *list : *reinterpret_cast<const flatbuffers::Vector<T>*>(&zero_length);
}

inline Version version_of(const tosa::Version& version) {
  return {version._major(), version._minor(), version._patch(), version._draft()};
}

inline bool has_attribute_table(Op op) {
  return op != Op::UNKNOWN && op <= static_cast<Op>(tosa::Attribute::MAX);
}

inline const flatbuffers::TypeTable& attribute_table_of(Op op) {
  return *tosa::AttributeTypeTable()->type_refs[static_cast<int>(op) - 1]();
}

/// Calls `visit(field, member)` for each field of the operator's attribute table, with the member
/// of `attributes` that has the field's name.
template <class MaybeConstAttributes, class Visitor>
void for_each_attribute_field(Op op, MaybeConstAttributes& attributes, Visitor visit) {
  const flatbuffers::TypeTable& table = attribute_table_of(op);
  for (std::size_t i = 0; i < table.num_elems; ++i) {
    const auto field = flatbuffers::FieldIndexToOffset(static_cast<flatbuffers::voffset_t>(i));
    visit_attribute(attributes, table.names[i], [&](auto& member) { visit(field, member); });
  }
}

/// How a flatbuffer stores a scalar attribute.
template <class T>
using WireScalar = std::conditional_t<std::is_same_v<T, bool>, std::uint8_t, std::uint32_t>;

}  // namespace tosaref
