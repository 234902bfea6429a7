#include "ops/type_row.h"

#include <algorithm>

namespace tosaref {

Rows operator+(Rows rows, const Rows& more) {
  // Rows from sets repeat only rows that are written out, so the search can skip the hundreds of
  // others.
  const auto is_written_out = [](const TypeRow& each) { return !each.is_from_sets; };
  const Index written_out = std::ranges::count_if(rows, is_written_out);
  for (const TypeRow& each : more) {
    const auto last = rows.begin() + written_out;
    if (std::ranges::find(rows.begin(), last, each.types, &TypeRow::types) == last)
      rows.push_back(each);
  }
  return rows;
}

Rows combinations(const TypeRow& pattern, std::initializer_list<TypeSet> columns) {
  Shape counts;
  for (const TypeSet& column : columns) counts.push_back(column.count);
  Rows rows;
  Shape choice(counts.size());
  do {
    TypeRow& row = rows.emplace_back(pattern);
    row.is_from_sets = true;
    Features extensions;
    bool has_float = false;
    for (Index i : range(counts.rank())) {
      row.types[i] = columns.begin()[i].types[choice[i]];
      extensions = extensions | extensions_of(row.types[i]);
      has_float = has_float || is_floating_point(row.types[i]);
    }
    const Features profiles = has_float ? pro_fp : any_profile;
    const bool implies_profile = !(implied_by(extensions) & any_profile).empty();
    row.versions = since_1_1;
    row.needs = extensions | (implies_profile ? Features{} : profiles);
  } while (counts.advance(choice));
  return rows;
}

}  // namespace tosaref
