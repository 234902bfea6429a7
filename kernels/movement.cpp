// The data-layout operators, each as one or more strided copies.

#include <algorithm>
#include <cstring>

#include "kernels/machine.h"
#include "kernels/makers.h"

namespace tosaref::kernels {
namespace {

/// In elements, until Movement turns the strides into bytes.
struct Loop {
  Index size;
  Index from_stride;
  Index to_stride;
};

struct Copy {
  ValueId source;
  Index from = 0;
  Index to = 0;
  std::vector<Loop> loops;  ///< outermost first
  Index run = 1;            ///< what the innermost step copies
};

/// A block of the input's shape, at the start of both tensors.
Copy block(const RegionView& view, const Node& node, int input, const Shape& size) {
  const Shape from = view.input(node, input).shape.strides();
  const Shape to = view.output(node).shape.strides();
  Copy copy{node.inputs[input]};
  for (Index axis : range(size.rank())) copy.loops.push_back({size[axis], from[axis], to[axis]});
  return copy;
}

std::vector<Copy> pad_copies(const RegionView& view, const Node& node) {
  const Shape padding = view.entries(node, Role::padding);
  Copy inside = block(view, node, 0, view.input(node, 0).shape);
  for (Index axis : range(std::ssize(inside.loops)))
    inside.to += padding[2 * axis] * inside.loops[axis].to_stride;
  return {{.source = view.input_with(node, Role::pad_value),
           .loops = {{view.output(node).shape.count(), 0, 1}}},
          inside};
}

std::vector<Copy> concat_copies(const RegionView& view, const Node& node) {
  const Index axis = node.attributes().axis;
  std::vector<Copy> copies;
  Index start = 0;
  for (int i = 0; i < std::ssize(node.inputs); ++i) {
    Copy& copy = copies.emplace_back(block(view, node, i, view.input(node, i).shape));
    copy.to = start * copy.loops[axis].to_stride;
    start += copy.loops[axis].size;
  }
  return copies;
}

Copy single_copy(const RegionView& view, const Node& node) {
  const Shape& input = view.input(node, 0).shape;
  Copy copy = block(view, node, 0, view.output(node).shape);
  const std::vector<Loop> plain = copy.loops;
  if (node.op == Op::SLICE) copy.from = input.offset_of(view.entries(node, Role::start));
  if (node.op == Op::REVERSE) {
    Loop& loop = copy.loops[node.attributes().axis];
    copy.from = (loop.size - 1) * loop.from_stride;
    loop.from_stride = -loop.from_stride;
  }
  if (node.op == Op::TILE) copy.loops.clear();
  for (Index axis : range(input.rank())) {
    const auto [size, from_stride, to_stride] = plain[axis];
    if (node.op == Op::TRANSPOSE)
      copy.loops[axis].from_stride = plain[node.attributes().perms[axis]].from_stride;
    if (node.op == Op::TILE) {
      copy.loops.push_back({size / input[axis], 0, input[axis] * to_stride});
      copy.loops.push_back({input[axis], from_stride, to_stride});
    }
  }
  return copy;
}

/// Merges loops that continue each other, and leaves at least two, in bytes.
void simplify(Copy& copy, Index element_bytes) {
  std::vector<Loop> loops;
  for (const Loop& loop : copy.loops) {
    if (loop.size == 1) continue;
    const Loop inner{loop.size, loop.from_stride * element_bytes, loop.to_stride * element_bytes};
    const bool continues = !loops.empty() &&
                           loops.back().from_stride == inner.size * inner.from_stride &&
                           loops.back().to_stride == inner.size * inner.to_stride;
    if (continues) {
      loops.back() = {loops.back().size * inner.size, inner.from_stride, inner.to_stride};
    } else {
      loops.push_back(inner);
    }
  }
  copy.from *= element_bytes;
  copy.to *= element_bytes;
  copy.run = element_bytes;
  if (!loops.empty() && loops.back().from_stride == element_bytes &&
      loops.back().to_stride == element_bytes) {
    copy.run *= loops.back().size;
    loops.pop_back();
  }
  while (loops.size() < 2) loops.insert(loops.begin(), {1, 0, 0});
  // In a transposition, the loop that walks the source goes next to the one that walks the target.
  const auto walks_source = std::find_if(loops.begin(), loops.end() - 1, [&](const Loop& loop) {
    return loop.from_stride == copy.run;
  });
  if (walks_source != loops.end() - 1) std::rotate(walks_source, walks_source + 1, loops.end() - 1);
  copy.loops = loops;
}

/// The two innermost loops. A `KnownRun` other than 0 turns memcpy into one move.
template <Index KnownRun>
void copy_plane(const std::byte* from, std::byte* to, const Loop outer, const Loop inner,
                Index run) {
  // In strips, so that a transposition uses each cache line of the source fully.
  constexpr Index strip = 64;
  for (Index first = 0; first < inner.size; first += strip) {
    const Index count = std::min(strip, inner.size - first);
    for (Index i : range(outer.size)) {
      const std::byte* source = from + i * outer.from_stride + first * inner.from_stride;
      std::byte* target = to + i * outer.to_stride + first * inner.to_stride;
#pragma GCC unroll 4
      for (Index j = 0; j < count; ++j) {
        std::memcpy(target + j * inner.to_stride, source + j * inner.from_stride,
                    KnownRun > 0 ? KnownRun : run);
      }
    }
  }
}

/// Doubles what is already there.
void fill(const std::byte* element, Index element_bytes, std::byte* to, Index bytes) {
  std::memcpy(to, element, element_bytes);
  for (Index done = element_bytes; done < bytes;) {
    const Index more = std::min({done, bytes - done, Index{4096}});
    std::memcpy(to + done, to, more);
    done += more;
  }
}

void carry_out(const std::byte* from, std::byte* to, std::span<const Loop> loops, Index run,
               const simd::Routines& routines) {
  Loop outer = loops.front();
  Loop inner = loops.back();
  if (loops.size() > 2) {
    for (Index i : range(outer.size)) {
      carry_out(from + i * outer.from_stride, to + i * outer.to_stride, loops.subspan(1), run,
                routines);
    }
  } else if (outer.size == 1 && inner.from_stride == 0 && inner.to_stride == run &&
             4096 % run == 0) {
    fill(from, run, to, inner.size * run);
  } else if (4 % run == 0 && outer.from_stride == run && inner.to_stride == run &&
             outer.size * run >= 16 &&
             (inner.size * run >= 16 || (inner.size == 3 && outer.to_stride == 3 * run))) {
    routines.transpose({run, inner.size, outer.size, from, inner.from_stride, to, outer.to_stride});
  } else {
    if (inner.size < 8 && outer.size > inner.size) std::swap(outer, inner);
    const auto plane = run == 1   ? copy_plane<1>
                       : run == 2 ? copy_plane<2>
                       : run == 4 ? copy_plane<4>
                                  : copy_plane<0>;
    plane(from, to, outer, inner, run);
  }
}

/// Threads share the outermost loop that has several steps.
bool carry_out(const Copy& copy, const std::byte* from, std::byte* to, Machine& machine) {
  Index bytes = copy.run;
  for (const Loop& loop : copy.loops) bytes *= loop.size;
  const auto shared = std::ranges::find_if(copy.loops, [](Loop loop) { return loop.size > 1; });
  const Index parts =
      shared == copy.loops.end() ? 1 : std::min(machine.parts_for(bytes / 8), shared->size);
  if (parts == 1) {
    carry_out(from, to, copy.loops, copy.run, machine.routines);
    return true;
  }
  return machine.run(parts, 0, [&](Index part, std::byte* /*scratch*/) {
    const auto [first, last] = share_of(shared->size, 1, part, parts);
    std::vector<Loop> loops = copy.loops;
    loops[shared - copy.loops.begin()].size = last - first;
    carry_out(from + first * shared->from_stride, to + first * shared->to_stride, loops, copy.run,
              machine.routines);
    return true;
  });
}

class Movement final : public Kernel {
 public:
  Movement(std::vector<Copy> copies, ValueId output, Index element_bytes)
      : copies_(std::move(copies)), output_(output) {
    for (Copy& copy : copies_) simplify(copy, element_bytes);
  }

  [[nodiscard]] bool run(Addresses addresses, Machine& machine) const override {
    return std::ranges::all_of(copies_, [&](const Copy& copy) {
      return carry_out(copy, addresses[copy.source] + copy.from, addresses[output_] + copy.to,
                       machine);
    });
  }

 private:
  std::vector<Copy> copies_;
  ValueId output_;
};

}  // namespace

std::unique_ptr<const Kernel> make_movement(const RegionView& view, const Node& node) {
  std::vector<Copy> copies;
  switch (node.op) {
    case Op::CONCAT: copies = concat_copies(view, node); break;
    case Op::PAD: copies = pad_copies(view, node); break;
    case Op::REVERSE:
    case Op::SLICE:
    case Op::TILE:
    case Op::TRANSPOSE: copies = {single_copy(view, node)}; break;
    default: return nullptr;
  }
  return std::make_unique<Movement>(std::move(copies), node.outputs.front(),
                                    element_size(view.output(node).dtype));
}

}  // namespace tosaref::kernels
