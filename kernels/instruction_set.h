#pragma once

#include <array>
#include <string_view>

namespace tosaref {

enum class InstructionSet {
  portable,  ///< what every processor of the architecture has: SSE2, or NEON
  avx2,
  avx512,   ///< with VNNI
  dotprod,  ///< NEON with the dot-product instructions
};

/// From slowest to fastest.
inline constexpr std::array instruction_sets{InstructionSet::portable, InstructionSet::avx2,
                                             InstructionSet::avx512, InstructionSet::dotprod};

std::string_view to_string(InstructionSet set);
bool is_available(InstructionSet set);
InstructionSet best_instruction_set();

}  // namespace tosaref
