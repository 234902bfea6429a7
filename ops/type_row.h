#pragma once

// The specification's tables of supported data types.

#include <array>
#include <vector>

#include "core/features.h"
#include "core/versions.h"
#include "quant/types.h"

namespace tosaref {

class Call;

using Loops = void (*)(Call& op);
using TypeColumns = std::array<DType, 4>;

struct TypeRow {
  [[nodiscard]] TypeRow during(Versions span) const {
    TypeRow dated = *this;
    dated.versions = span;
    return dated;
  }

  /// For a row of 1.0.2 that the draft opens to another profile.
  [[nodiscard]] TypeRow in_draft_also(Features profile) const {
    TypeRow wider = *this;
    wider.draft_profile = profile;
    return wider;
  }

  TypeColumns types;
  Features needs;
  Loops loops;
  Loops precise_loops;  ///< the same, with fp64 for every float
  Versions versions;    ///< stated only where its operator and its extensions do not imply them
  Features draft_profile;
  bool is_from_sets = false;  ///< every_row() has made it
};

/// Whether the specification has the row, in the latest version that is offered.
inline bool is_in_version(const TypeRow& row, Features offered) {
  return !row.versions.is_removed() && (row.needs & draft).without(offered).empty();
}

using Rows = std::vector<TypeRow>;

/// Leaves out each row whose types are listed already.
Rows operator+(Rows rows, const Rows& more);

template <class GenericLoops, class... Types>
void instance(Call& op) {
  GenericLoops{}.template operator()<Types...>(op);
}

/// Makes a row. `loops` is a lambda that is a template on the row's types, or a plain function
/// where an element's size is all that matters.
template <class... Types, class GenericLoops>
TypeRow row(GenericLoops loops, Features needs) {
  if constexpr (std::is_same_v<GenericLoops, Loops>) {
    return {{dtype_of<Types>...}, needs, loops, loops};
  } else {
    return {{dtype_of<Types>...},
            needs,
            instance<GenericLoops, Types...>,
            instance<GenericLoops, Precise<Types>...>};
  }
}

/// A few types, of which a column may have any.
struct TypeSet {
  constexpr TypeSet(std::initializer_list<DType> list) {
    for (const DType dtype : list) types[count++] = dtype;
  }
  constexpr TypeSet operator|(const TypeSet& other) const {
    TypeSet both = *this;
    for (const DType dtype : other) both.types[both.count++] = dtype;
    return both;
  }
  [[nodiscard]] constexpr const DType* begin() const { return types.data(); }
  [[nodiscard]] constexpr const DType* end() const { return begin() + count; }

  std::array<DType, 16> types{};
  int count = 0;
};

inline constexpr TypeSet fp8_types{DType::Fp8E4M3, DType::Fp8E5M2};
inline constexpr TypeSet block_scaled_types{DType::BlockFp8E4M3, DType::BlockFp8E5M2,
                                            DType::BlockFp6E3M2, DType::BlockFp6E2M3,
                                            DType::BlockFp4E2M1, DType::BlockMxInt8};
inline constexpr TypeSet narrowest_floats = fp8_types | block_scaled_types;

Rows combinations(const TypeRow& pattern, std::initializer_list<TypeSet> columns);

/// The draft's row for each combination of the columns' types. All share the loops for `Types`,
/// and each needs the extensions of its own types.
template <class... Types, class GenericLoops>
Rows every_row(GenericLoops loops, std::initializer_list<TypeSet> columns) {
  return combinations(row<Types...>(loops, {}), columns);
}

}  // namespace tosaref
