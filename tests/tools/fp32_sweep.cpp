// Usage: fp32_sweep [OPERATOR...]
//
// Runs all 2^32 inputs of each unary maths function, through its kernel and its plain loops. It
// prints the worst error, and how many results are not correctly rounded. The host's fp64 function
// settles most inputs, and MPFR those that come near a tie. A function that its description calls
// monotone must be so, since `tosaref prove` counts on it.

#include <cmath>
#include <map>
#include <mutex>
#include <numeric>

#include "conformance/catalogue/sketch.h"
#include "platform/threads.h"
#include "tests/support/oracle.h"

namespace {

using namespace tosaref;
using namespace tosaref::testing;

using Estimate = double (*)(double);

constexpr Rule accurate{Verdict::error, "sweep.accuracy", "half an ULP and a hair, or 2 for RSQRT"};
constexpr Rule monotone{Verdict::error, "sweep.monotone",
                        "results that only rise or only fall, on each side of zero"};
constexpr Rule name_known{Verdict::not_run, "sweep.name", "a unary maths function, such as EXP"};

constexpr Index block_length = Index{1} << 18;

struct Tally {
  Index by_mpfr = 0;
  Index wrong = 0;
  /// For positive and for negative inputs: whether a neighbour has a larger result, or a smaller.
  std::array<bool, 2> rises{};
  std::array<bool, 2> falls{};
  double worst = 0;  ///< in ULPs
  float worst_input = 0;
};

bool is_identical(float a, float b) {
  return std::isnan(a) ? std::isnan(b) : a == b && std::signbit(a) == std::signbit(b);
}

void judge(float x, float found, Estimate estimate, Function exact, Tally& tally) {
  // The margin is some hundred times the host's error.
  const double near = estimate(x);
  auto right = static_cast<float>(near * (1 - 0x1p-44));
  if (!is_identical(right, static_cast<float>(near * (1 + 0x1p-44)))) {
    right = static_cast<float>(rounded_by_mpfr(exact, x, DType::Fp32));
    ++tally.by_mpfr;
  }
  if (is_identical(found, right)) return;
  ++tally.wrong;
  const double error = std::ldexp(std::fabs(found - near), 23 - std::max(std::ilogb(near), -126));
  if (error <= tally.worst) return;
  tally.worst = std::isnan(error) ? INFINITY : error;
  tally.worst_input = x;
}

void sweep(Op op, Estimate estimate) {
  const Function exact = std::ranges::find(unary_functions, op, &UnaryFunction::op)->function;
  const TensorType type{DType::Fp32, {block_length + 1}};
  LoneOperator sketch(op, {Tensor::allocate(type)}, {type}, {});
  sketch.inputs.front().source = LoneOperator::Slot::ordinary;
  const Model model(sketch.test_case().graph, {.engine = Engine::check, .threads = 1});
  std::vector<Tally> tallies(platform::usable_cores());
  platform::for_each_in_parallel(
      (Index{1} << 32) / block_length, 0, [&](Index block, Index worker) {
        const Tensor input = Tensor::allocate(type);
        std::iota(input.data.as<std::uint32_t>(), input.data.as<std::uint32_t>() + block_length + 1,
                  static_cast<std::uint32_t>(block * block_length));
        const Tensor output = Session(model).run({&input, 1}).front();
        const float* xs = input.data.as<float>();
        const float* ys = output.data.as<float>();
        Tally& tally = tallies[worker];
        for (Index i : range(block_length)) {
          judge(xs[i], ys[i], estimate, exact, tally);
          tally.rises[std::signbit(xs[i])] |= ys[i + 1] > ys[i];
          tally.falls[std::signbit(xs[i])] |= ys[i + 1] < ys[i];
        }
      });

  Tally all = std::ranges::max(tallies, {}, &Tally::worst);
  all.by_mpfr = all.wrong = 0;
  for (const Tally& each : tallies) {
    all.by_mpfr += each.by_mpfr;
    all.wrong += each.wrong;
  }
  fmt::print("{:10} {} not correctly rounded; MPFR decided {}", to_string(op), all.wrong,
             all.by_mpfr);
  if (all.wrong > 0) fmt::print("; the worst is {:.10f} ULP, at {:a}", all.worst, all.worst_input);
  fmt::print("\n");
  std::fflush(stdout);
  for (const int side : {0, 1}) {
    if (find_operator(op)->is_monotone &&
        std::ranges::any_of(tallies, [&](const Tally& each) { return each.rises[side]; }) &&
        std::ranges::any_of(tallies, [&](const Tally& each) { return each.falls[side]; }))
      fail(monotone, "{} both rises and falls", op);
  }
  if (all.worst > (op == Op::RSQRT ? 2 : 0.500001)) fail(accurate, "{} ULP in {}", all.worst, op);
}

}  // namespace

int main(int argc, char** argv) {
  const std::map<Op, Estimate> estimates{
      {Op::COS, std::cos},
      {Op::ERF, std::erf},
      {Op::EXP, std::exp},
      {Op::LOG, std::log},
      {Op::RECIPROCAL, [](double x) { return 1 / x; }},
      {Op::RSQRT, [](double x) { return 1 / std::sqrt(x); }},
      {Op::SIGMOID, [](double x) { return 1 / (1 + std::exp(-x)); }},
      {Op::SIN, std::sin},
      {Op::TANH, std::tanh}};
  const auto faults = attempt([&] {
    for (const std::string_view name : std::span(argv + 1, argv + argc)) {
      if (!estimates.contains(parse_op(name))) fail(name_known, "{}", quote(name));
    }
    for (const auto& [op, estimate] : estimates) {
      if (argc == 1 || std::count(argv + 1, argv + argc, to_string(op)) > 0) sweep(op, estimate);
    }
  });
  for (const Diagnostic& each : faults) fmt::print(stderr, "{}", to_string(each));
  return faults.empty() ? 0 : 1;
}
