// REDUCE_ALL: whether every element along the axis is true.

#include "ops/common/axis.h"

namespace tosaref::ops::REDUCE_ALL {
namespace {

constexpr auto loops = []<class T>(Call& op) {
  for_each_line<T>(op, [](Line<T> line) {
    T all = true;
    for (Index i : range(line.size)) all = all && line[i];
    return all;
  });
};

}  // namespace

Operator define() {
  return {
      .family = Family::reduction,
      .inputs = {{"input", "in_out_t", rank_from(1)}},
      .attributes = {"axis"},
      .outputs = {{"output", "in_out_t", rank_from(1)}},
      .columns = {"in_out_t"},
      .rows = {row<Bool>(loops, any_profile)},
      .rules = {axis_in_range},
      .check = reduced_shape,
  };
}

}  // namespace tosaref::ops::REDUCE_ALL
