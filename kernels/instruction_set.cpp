#include "kernels/instruction_set.h"

#include <algorithm>

#include "platform/processor.h"

namespace tosaref {

std::string_view to_string(InstructionSet set) {
  constexpr std::array names{"portable", "avx2", "avxvnni", "avx512bw", "avx512", "dotprod"};
  return names[static_cast<int>(set)];
}

bool is_available(InstructionSet set) {
  switch (set) {
    case InstructionSet::avx2: return platform::has_avx2();
    case InstructionSet::avxvnni: return platform::has_avx_vnni();
    case InstructionSet::avx512bw: return platform::has_avx512();
    case InstructionSet::avx512: return platform::has_avx512_vnni();
    case InstructionSet::dotprod: return platform::has_dot_product();
    case InstructionSet::portable: break;
  }
  return true;
}

InstructionSet best_instruction_set() {
  return *std::find_if(instruction_sets.rbegin(), instruction_sets.rend(), is_available);
}

}  // namespace tosaref
