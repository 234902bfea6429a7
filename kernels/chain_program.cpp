#include "kernels/chain_program.h"

#include <algorithm>

namespace tosaref::kernels {

ChainProgram::Result ChainProgram::emit(const simd::Instruction& instruction) {
  instructions.push_back(instruction);
  return static_cast<Result>(instructions.size() - 1);
}

ChainProgram::Result ChainProgram::read(const RegionView& view, ValueId value, const Shape& shape) {
  const TensorType& type = view.region.values[value].type;
  // Only a tensor that is not broadcast reads the same under every shape.
  const bool is_whole = type.shape.count() == shape.count();
  for (const auto& [id, result] : known_) {
    if (id == value) return result;
  }
  const Result result =
      load({value, nullptr}, element_size(type.dtype), type.shape, is_whole ? type.shape : shape);
  if (is_whole) define(value, result);
  return result;
}

ChainProgram::Result ChainProgram::read_channels(std::vector<std::int32_t> list,
                                                 const Shape& shape) {
  const auto* data = reinterpret_cast<const std::byte*>(keep(std::move(list)));
  return load({-1, data}, sizeof(std::int32_t), {1, shape.back()},
              {shape.count() / shape.back(), shape.back()});
}

std::int32_t ChainProgram::source_of(const RegionView& view, ValueId value) {
  const TensorType& type = view.region.values[value].type;
  loads.push_back({element_size(type.dtype), type.shape.count()});
  sources.push_back({value, nullptr});
  return static_cast<std::int32_t>(loads.size() - 1);
}

ChainProgram::Result ChainProgram::load(Source source, Index element_bytes, const Shape& own,
                                        const Shape& shape) {
  simd::Load& walk = loads.emplace_back(simd::Load{element_bytes, own.count()});
  for (Index axis : range(shape.rank())) {
    if (shape[axis] == 1) continue;
    const Index stride = own[axis] == 1 ? 0 : own.count(axis + 1, own.rank());
    const bool continues = walk.rank > 0 && (walk.strides[walk.rank - 1] == 0) == (stride == 0);
    if (!continues) walk.sizes[walk.rank++] = 1;
    walk.sizes[walk.rank - 1] *= shape[axis];
    walk.strides[walk.rank - 1] = stride;
  }
  sources.push_back(source);
  return emit({.code = simd::Code::load, .immediate = static_cast<std::int32_t>(loads.size() - 1)});
}

void ChainProgram::end_with(Result last) {
  std::array<bool, simd::most_instructions> is_needed{};
  is_needed[last] = true;
  for (Index i = last; i >= 0; --i) {
    for (const Result operand : {instructions[i].a, instructions[i].b, instructions[i].c}) {
      if (is_needed[i] && operand >= 0) is_needed[operand] = true;
    }
  }
  std::array<Result, simd::most_instructions> moved{};
  Result count = 0;
  for (Index i : range(last + 1)) {
    if (!is_needed[i]) continue;
    simd::Instruction& each = instructions[moved[i] = count++] = instructions[i];
    for (Result* operand : {&each.a, &each.b, &each.c}) {
      if (*operand >= 0) *operand = moved[*operand];
    }
  }
  instructions.resize(count);
}

Index ChainProgram::assign_slots() {
  std::array<Index, simd::most_instructions> last_use{};
  for (Index i : range(std::ssize(instructions))) {
    for (const Result operand : {instructions[i].a, instructions[i].b, instructions[i].c}) {
      if (operand >= 0) last_use[operand] = i;
    }
  }
  std::vector<Index> busy_until;
  for (Index i : range(std::ssize(instructions))) {
    if (instructions[i].code == simd::Code::constant) continue;
    auto slot =
        std::find_if(busy_until.begin(), busy_until.end(), [&](Index until) { return until < i; });
    if (slot == busy_until.end()) slot = busy_until.emplace(slot);
    *slot = last_use[i];
    instructions[i].slot = static_cast<std::int16_t>(slot - busy_until.begin());
  }
  return std::ssize(busy_until);
}

}  // namespace tosaref::kernels
