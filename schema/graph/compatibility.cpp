#include "schema/graph/compatibility.h"

#include "core/text.h"

namespace tosaref {

void require_known_layout(const tosa::TosaGraph& graph) {
  if (graph.version()->_major() > 0) return;
  // Today each operator has an attribute table with its own number. Earlier layouts had none, or
  // shared ones.
  Index operators = 0;
  Index with_own_table = 0;
  Index with_other_table = 0;
  for (const tosa::TosaRegion* region : or_empty(graph.regions())) {
    for (const tosa::TosaBasicBlock* block : or_empty(region->blocks())) {
      for (const tosa::TosaOperator* each : or_empty(block->operators())) {
        const auto op = static_cast<Op>(each->op());
        const auto owner = static_cast<Op>(each->attribute_type());
        const bool accesses_variable =
            op == Op::IDENTITY && (owner == Op::VARIABLE_READ || owner == Op::VARIABLE_WRITE);
        ++operators;
        if (owner != Op::UNKNOWN)
          ++(owner == op || accesses_variable ? with_own_table : with_other_table);
      }
    }
  }
  if (with_other_table > 0 || (operators > 0 && with_own_table == 0))
    fail(layout_is_known, "a TOSA {} file with an older layout",
         to_string(version_of(*graph.version())));
}

void require_known_features(const tosa::SerializationCompatibility& needs) {
  if (const tosa::SoftwareVersion* reader = needs.min_reader_version()) {
    require_known_fields(reader, *tosa::SoftwareVersionTypeTable(), "the reader's version");
    // A patch release keeps the format.
    if (std::tuple(reader->_major(), reader->_minor(), 0) > newest_reader) {
      fail(fields_are_known, "a file that needs the format of tosa-tools {}.{}.{}",
           reader->_major(), reader->_minor(), reader->_micro());
    }
  }
  if (needs.features() >> (static_cast<int>(tosa::CompatibilityFeature::MAX) + 1) != 0) {
    fail(fields_are_known, "the feature mask {:#x}", needs.features());
  }
}

void require_known_fields(const void* table, const flatbuffers::TypeTable& known,
                          std::string_view what) {
  if (table == nullptr) return;
  // A vtable has its own size and the table's, and then an offset for each field: 0 if it is
  // absent.
  const auto* vtable = reinterpret_cast<const flatbuffers::voffset_t*>(
      static_cast<const flatbuffers::Table*>(table)->GetVTable());
  for (std::size_t field = known.num_elems; field + 2 < vtable[0] / sizeof(*vtable); ++field) {
    if (vtable[field + 2] != 0)
      fail(fields_are_known,
           "a field of a newer schema in {}: number {}, where this reader knows {}", what,
           field + 1, known.num_elems);
  }
}

}  // namespace tosaref
