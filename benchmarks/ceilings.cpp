// The most products a second that one core can add up, with every operand in a register, and how
// long a result takes to reach another core.

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <thread>
#include <vector>

#include "core/shape.h"
#include "core/stopwatch.h"
#include "kernels/instruction_set.h"
#include "platform/threads.h"

namespace {

using namespace tosaref;

// Twelve independent sums hide every latency. Registers 12 to 15 hold the operands and a product.
#define TWELVE_TIMES(STEP) ".irp sum,0,1,2,3,4,5,6,7,8,9,10,11\n" STEP "\n.endr\n"
#define LOOP(STEP)                                                                                 \
  [](Index rounds) {                                                                               \
    asm volatile("vzeroall\n1:\n" TWELVE_TIMES(STEP) "dec %0\njnz 1b\nvzeroupper"                  \
                 : "+r"(rounds)                                                                    \
                 :                                                                                 \
                 : "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", "xmm9", \
                   "xmm10", "xmm11", "xmm12", "xmm13", "xmm14", "xmm15");                          \
  }

void measure(InstructionSet set, const char* name, Index products_in_a_step, void (*loop)(Index)) {
  if (!is_available(set)) return;
  constexpr Index rounds = 5'000'000;
  double best = 1e9;
  for (Index trial = 0; trial < 10; ++trial) {
    const Stopwatch watch;
    loop(rounds);
    best = std::min(best, watch.seconds());
  }
  fmt::print("{:8} {:5} {:6.1f} GMAC/s\n", to_string(set), name,
             static_cast<double>(12 * products_in_a_step * rounds) / best / 1e9);
}

double nanoseconds_between_cores() {
  constexpr Index turns = 200'000;
  alignas(128) std::atomic<Index> turn = 0;
  const auto take_turns = [&](Index first) {
    for (Index mine = first; mine < turns; mine += 2) {
      while (turn != mine) {
      }
      turn = mine + 1;
    }
  };
  const Stopwatch watch;
  std::thread other(take_turns, 1);
  take_turns(0);
  other.join();
  return 1e9 * watch.seconds() / turns;
}

/// A virtual machine's cores move about on their host, most of all after a pause.
void measure_handover() {
  if (platform::usable_cores() < 2) return;
  std::vector<double> times(20);
  for (double& time : times) {
    platform::sleep_for(0.1);
    time = nanoseconds_between_cores();
  }
  std::ranges::sort(times);
  fmt::print("A cache line reaches another core in {:.0f} to {:.0f} ns, median {:.0f}\n",
             times.front(), times.back(), times[times.size() / 2]);
}

}  // namespace

int main() {
  using enum InstructionSet;
  measure(avx512, "int8", 64, LOOP("vpdpbusd %%zmm12, %%zmm13, %%zmm\\sum"));
  measure(avx512bw, "int8", 32,
          LOOP("vpmaddwd %%zmm12, %%zmm13, %%zmm14\nvpaddd %%zmm14, %%zmm\\sum, %%zmm\\sum"));
  measure(avxvnni, "int8", 32, LOOP("%{vex%} vpdpbusd %%ymm12, %%ymm13, %%ymm\\sum"));
  measure(avx512bw, "fp32", 16,
          LOOP("vmulps %%zmm12, %%zmm13, %%zmm14\nvaddps %%zmm14, %%zmm\\sum, %%zmm\\sum"));
  measure(avx2, "int8", 16,
          LOOP("vpmaddwd %%ymm12, %%ymm13, %%ymm14\nvpaddd %%ymm14, %%ymm\\sum, %%ymm\\sum"));
  measure(avx2, "fp32", 8,
          LOOP("vmulps %%ymm12, %%ymm13, %%ymm14\nvaddps %%ymm14, %%ymm\\sum, %%ymm\\sum"));
  measure_handover();
}
