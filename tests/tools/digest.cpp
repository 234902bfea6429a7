// Usage: digest [--every N] [DESCRIPTOR...]
//
// Prints one digest of the quick suite's graphs, inputs, verdicts and outputs, and of the outputs
// of the given tests. It fails unless every way of running them here gives that same digest, so
// two builds have the same bits if they print the same line.

#include <cfenv>

#include "conformance/catalogue/catalogue.h"
#include "platform/threads.h"
#include "reference_model/files/graph_file.h"
#include "reference_model/files/test_files.h"

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

namespace {

using namespace tosaref;

constexpr Rule same_bits{Verdict::not_run, "digest.same_bits", "the bits of the first setting"};

/// FNV-1a.
struct Digest {
  void add(std::span<const std::byte> bytes) {
    for (const std::byte each : bytes) value = (value ^ std::uint64_t(each)) * 0x100000001B3;
  }
  void add(const std::vector<Tensor>& tensors) {
    for (const Tensor& each : tensors) add(each.data.bytes().first(each.type.size_in_bytes()));
  }
  std::uint64_t value = 0xCBF29CE484222325;
};

void flush_subnormals() {
#ifdef __x86_64__
  _mm_setcsr(_mm_getcsr() | 0x8040);
#else
  std::uint64_t control = 0;
  asm volatile("mrs %0, fpcr" : "=r"(control));
  asm volatile("msr fpcr, %0" : : "r"(control | 1U << 24));
#endif
}

struct Setting {
  std::string name;
  Engine engine = Engine::fast;
  InstructionSet instruction_set = best_instruction_set();
  int threads = 1;
  int rounding = FE_TONEAREST;
  bool flushes = false;
};

std::vector<Setting> all_settings() {
  std::vector<Setting> settings;
  for (const InstructionSet set : instruction_sets) {
    if (is_available(set)) settings.push_back({std::string(to_string(set)), Engine::fast, set});
  }
  // The helpers' threads inherit the caller's modes, so the two kinds of setting go together.
  constexpr std::array roundings{FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO, FE_TONEAREST};
  for (int threads = 2; threads <= 8; ++threads) {
    settings.push_back({.name = fmt::format("{} threads", threads),
                        .threads = threads,
                        .rounding = roundings[threads % 4],
                        .flushes = threads > 4});
  }
  settings.push_back({.name = "the plain loops",
                      .engine = Engine::reference,
                      .rounding = FE_UPWARD,
                      .flushes = true});
  return settings;
}

std::uint64_t digest_of(const TestCase& test, const Setting& setting) {
  Options options = test.options;
  options.engine = setting.engine;
  options.instruction_set = setting.instruction_set;
  options.threads = setting.threads;
  Digest digest;
  std::fesetround(setting.rounding);
  if (setting.flushes) flush_subnormals();
  const auto faults =
      attempt([&] { digest.add(Session(Model(test.graph, options)).run(test.inputs)); });
  std::fesetenv(FE_DFL_ENV);
  for (const Diagnostic& each : faults) digest.add(as_bytes(each.rule));
  return digest.value;
}

std::uint64_t digest_of(const std::string& name, const TestCase& test,
                        std::span<const Setting> settings) {
  const std::uint64_t first = digest_of(test, settings.front());
  for (const Setting& setting : settings.subspan(1)) {
    if (digest_of(test, setting) != first) fail(same_bits, "{} with {}", name, setting.name);
  }
  Digest digest{first};
  digest.add(serialize_graph(test.graph).bytes());
  digest.add(test.inputs);
  return digest.value;
}

void print_digest(std::span<char*> words) {
  const bool samples = words.size() >= 2 && std::string_view(words[0]) == "--every";
  const Index step = samples ? std::stoi(words[1]) : 1;
  const std::span descriptors = words.subspan(samples ? 2 : 0);
  std::vector<Recipe> recipes = catalogue(SuiteSize::quick);
  Index position = 0;
  std::erase_if(recipes, [&](const Recipe& each) {
    return !each.suits_any_device || position++ % step != 0;
  });

  const std::vector<Setting> settings = all_settings();
  std::vector<std::uint64_t> digests(descriptors.size() + recipes.size());
  platform::for_each_in_parallel(std::ssize(digests), 0, [&](Index i, Index /*worker*/) {
    if (i >= std::ssize(descriptors)) {
      const Recipe& recipe = recipes[i - descriptors.size()];
      digests[i] = digest_of(recipe.name, recipe.with_seed(1), settings);
      return;
    }
    const TestFiles files = TestFiles::read(descriptors[i], {});
    const Model model = files.load_model({.level = level_none});
    // The plain loops take too long on a network.
    digests[i] =
        digest_of(descriptors[i], {model.graph(), files.read_inputs(model), {}, model.options()},
                  std::span(settings).first(settings.size() - 1));
  });
  Digest all;
  all.add(std::as_bytes(std::span(digests)));
  fmt::print("{:016x} from {} tests\n", all.value, digests.size());
}

}  // namespace

int main(int argc, char** argv) {
  const auto faults = attempt([&] { print_digest({argv + 1, argv + argc}); });
  for (const Diagnostic& each : faults) fmt::print(stderr, "{}", to_string(each));
  return faults.empty() ? 0 : 1;
}
