#include "core/dtype.h"

#include <algorithm>
#include <array>

#include "core/text.h"
#include "core/versions.h"

namespace tosaref {
namespace {

struct Facts {
  DType dtype = DType::Unknown;
  std::string_view name = "unknown";
  int bits = 0;
  int bytes = 1;
  bool floating_point = false;
  Versions versions;
  DType values = DType::Unknown;  ///< of a block-scaled type
};

using enum DType;

constexpr auto all_facts = std::to_array<Facts>({
    {Bool, "bool", 8, 1},
    {Int4, "int4", 4, 1},
    {Int8, "int8", 8, 1},
    {Int16, "int16", 16, 2},
    {Int32, "int32", 32, 4},
    {Int48, "int48", 48, 8},
    {Int64, "int64", 64, 8, false, since_1_1},
    {Size, "shape", 64, 8},
    {Fp4E2M1, "fp4e2m1", 4, 1, true, since_1_1},
    {Fp6E2M3, "fp6e2m3", 6, 1, true, since_1_1},
    {Fp6E3M2, "fp6e3m2", 6, 1, true, since_1_1},
    {Fp8E4M3, "fp8e4m3", 8, 1, true},
    {Fp8E5M2, "fp8e5m2", 8, 1, true},
    {Fp8UE8M0, "fp8ue8m0", 8, 1, true, since_1_1},
    {MxInt8, "mxint8", 8, 1, true, since_1_1},
    {Fp16, "fp16", 16, 2, true},
    {Bf16, "bf16", 16, 2, true},
    {Fp32, "fp32", 32, 4, true},
    {Fp64, "fp64", 64, 8, true},
    {BlockFp4E2M1, "bs32_fp8ue8m0_fp4e2m1", 4, 2, true, since_1_1, Fp4E2M1},
    {BlockFp6E2M3, "bs32_fp8ue8m0_fp6e2m3", 6, 2, true, since_1_1, Fp6E2M3},
    {BlockFp6E3M2, "bs32_fp8ue8m0_fp6e3m2", 6, 2, true, since_1_1, Fp6E3M2},
    {BlockFp8E4M3, "bs32_fp8ue8m0_fp8e4m3", 8, 2, true, since_1_1, Fp8E4M3},
    {BlockFp8E5M2, "bs32_fp8ue8m0_fp8e5m2", 8, 2, true, since_1_1, Fp8E5M2},
    {BlockMxInt8, "bs32_fp8ue8m0_mxint8", 8, 2, true, since_1_1, MxInt8},
    {BlockFp64, "bs32_fp64_fp64", 64, 16, true, since_1_1, Fp64},
});

const Facts& facts(DType dtype) {
  static constexpr auto positions = [] {
    std::array<std::uint8_t, 256> by_number{};
    by_number.fill(all_facts.size());
    for (std::size_t i = 0; i < all_facts.size(); ++i)
      by_number[static_cast<std::size_t>(all_facts[i].dtype)] = static_cast<std::uint8_t>(i);
    return by_number;
  }();
  static constexpr Facts unknown{};
  const auto number = static_cast<std::size_t>(dtype);
  const std::size_t position = positions[number < positions.size() ? number : 0];
  return position < all_facts.size() ? all_facts[position] : unknown;
}

}  // namespace

std::string_view to_string(DType dtype) { return facts(dtype).name; }

DType parse_dtype(std::string_view name) {
  const auto* found = std::ranges::find(all_facts, lower_case(name), &Facts::name);
  return found == all_facts.end() ? Unknown : found->dtype;
}

int bit_width(DType dtype) { return facts(dtype).bits; }

Index element_size(DType dtype) { return facts(dtype).bytes; }

bool is_floating_point(DType dtype) { return facts(dtype).floating_point; }

bool is_supported(DType dtype) { return bit_width(dtype) > 0 && value_type(dtype) != Fp64; }

bool is_draft(DType dtype) { return facts(dtype).versions.is_draft(); }

bool is_block_scaled(DType dtype) { return facts(dtype).values != Unknown; }

DType value_type(DType dtype) { return is_block_scaled(dtype) ? facts(dtype).values : dtype; }

DType block_scaled_type(DType values) {
  const auto* found = std::ranges::find(all_facts, values, &Facts::values);
  return values == Unknown || found == all_facts.end() ? Unknown : found->dtype;
}

DType precise_type(DType dtype) {
  if (is_block_scaled(dtype)) return BlockFp64;
  return is_floating_point(dtype) ? Fp64 : dtype;
}

}  // namespace tosaref
