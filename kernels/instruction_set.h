#pragma once

#include <array>
#include <string_view>

namespace tosaref {

enum class InstructionSet {
  portable,  ///< what every processor of the architecture has: SSE2, or NEON
  avx2,
  avxvnni,   ///< AVX2 with AVX-VNNI
  avx512bw,  ///< AVX-512 without VNNI
  avx512,    ///< with VNNI
  dotprod,   ///< NEON with the dot-product instructions
};

/// From slowest to fastest.
inline constexpr std::array instruction_sets{InstructionSet::portable, InstructionSet::avx2,
                                             InstructionSet::avxvnni,  InstructionSet::avx512bw,
                                             InstructionSet::avx512,   InstructionSet::dotprod};

std::string_view to_string(InstructionSet set);
bool is_available(InstructionSet set);
InstructionSet best_instruction_set();

}  // namespace tosaref
