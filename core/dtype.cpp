#include "core/dtype.h"

#include <algorithm>
#include <array>
#include <bit>

#include "core/text.h"

namespace tosaref {
namespace {

struct Facts {
  std::string_view name;
  int bits;
  bool floating_point;
};

// In the order of DType.
constexpr std::array<Facts, 19> all_facts{{
    {"unknown", 0, false}, {"bool", 8, false},   {"int4", 4, false},   {"int8", 8, false},
    {"int16", 16, false},  {"int32", 32, false}, {"int48", 48, false}, {"fp32", 32, true},
    {"fp16", 16, true},    {"bf16", 16, true},   {"shape", 64, false}, {"fp8e4m3", 8, true},
    {"fp8e5m2", 8, true},  {"fp6e2m3", 6, true}, {"fp6e3m2", 6, true}, {"fp4e2m1", 4, true},
    {"fp8ue8m0", 8, true}, {"int64", 64, false}, {"mxint8", 8, true},
}};

const Facts& facts(DType dtype) {
  static constexpr Facts fp64{"fp64", 64, true};
  if (dtype == DType::Fp64) return fp64;
  const auto number = static_cast<std::size_t>(dtype);
  return all_facts[number < all_facts.size() ? number : 0];
}

}  // namespace

std::string_view to_string(DType dtype) { return facts(dtype).name; }

DType parse_dtype(std::string_view name) {
  const auto* found = std::ranges::find(all_facts, lower_case(name), &Facts::name);
  return found == all_facts.end() ? DType::Unknown : static_cast<DType>(found - all_facts.begin());
}

int bit_width(DType dtype) { return facts(dtype).bits; }

Index element_size(DType dtype) {
  return std::bit_ceil(static_cast<unsigned>(divide_up(bit_width(dtype), 8)));
}

bool is_floating_point(DType dtype) { return facts(dtype).floating_point; }

bool is_supported(DType dtype) { return dtype >= DType::Bool && dtype <= DType::Fp8E5M2; }

}  // namespace tosaref
