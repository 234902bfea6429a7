// TABLE: a look-up.
//
// An int8 picks one of 256 entries. An int16 picks two neighbours among 513 with its top nine bits
// and interpolates with the other seven, so the result has seven fraction bits.

#include "ops/common/elementwise.h"
#include "ops/common/view.h"
#include "quant/convert.h"

namespace tosaref::ops::TABLE {
namespace {

constexpr Rule table_length{"table_length", REQUIRE{"length(table) == TABLE_SIZE", Hazard::none},
                            "256 entries for int8, and 513 for int16"};
constexpr Rule slope_fits{
    "slope_fits",
    REQUIRE{"minimum<int16_t> <= slope && slope <= maximum<int16_t>", Hazard::steep_table},
    "the two entries that are interpolated differ by an int16"};

Shapes check(Check& op) {
  const Operand& table = op.input("table");
  if (table.count() != (table.dtype() == DType::Int8 ? 256 : 513)) {
    op.fail(table_length, "an {} table of {} entries", table.dtype(), table.count());
  }
  return same_shape(op);
}

Int8 look_up(const View<Int8, 1>& table, Int8 value) { return table(value + 128); }

Int32 look_up(const View<Int16, 1>& table, Int16 value) {
  const Index index = shift_right(value + 32768, 7);
  const Int32 fraction = value & 0x7F;
  const Int32 base = table(index);
  const std::int64_t slope = wide_sub(table(index + 1), base);
  if (!fits<Int16>(slope)) {
    fail(slope_fits, "input {} falls between entries {} and {}, which are {} and {}", value, index,
         index + 1, base, base + slope);
  }
  const std::int64_t start = shift_left(base, 7);
  return static_cast<Int32>(wide_add(start, wide_mul(slope, fraction)));
}

constexpr auto loops = []<class In, class Entry, class Out>(Call& op) {
  const auto table = view<Entry, 1>(op.input("table"));
  elementwise(op, [&](In value) -> Out { return look_up(table, value); });
};

}  // namespace

Operator define() {
  return {
      .family = Family::elementwise,
      .operation = Operation::look_up,
      .inputs = {{"input1", "in_t"}, constant_vector("table", "table_t", Role::table)},
      .outputs = {{"output", "out_t"}},
      .columns = {"in_t", "table_t", "out_t"},
      .rows =
          {
              row<Int8, Int8, Int8>(loops, pro_int),
              row<Int16, Int16, Int32>(loops, ext_int16),
          },
      .rules = {table_length, slope_fits},
      .check = check,
  };
}

}  // namespace tosaref::ops::TABLE
