#include "kernels/instruction_set.h"

#include <sys/auxv.h>

#include <algorithm>

namespace tosaref {

std::string_view to_string(InstructionSet set) {
  constexpr std::array names{"portable", "avx2", "avx512", "dotprod"};
  return names[static_cast<int>(set)];
}

bool is_available(InstructionSet set) {
#ifdef __x86_64__
  // Every processor with these three has F16C as well.
  const bool has_avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
                        __builtin_cpu_supports("bmi2");
  if (set == InstructionSet::avx2) return has_avx2;
  if (set == InstructionSet::avx512) {
    return has_avx2 && __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
           __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512vnni");
  }
#elif defined(__aarch64__)
  if (set == InstructionSet::dotprod) return (getauxval(AT_HWCAP) & HWCAP_ASIMDDP) != 0;
#endif
  return set == InstructionSet::portable;
}

InstructionSet best_instruction_set() {
  return *std::find_if(instruction_sets.rbegin(), instruction_sets.rend(), is_available);
}

}  // namespace tosaref
