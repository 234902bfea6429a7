#include "conformance/catalogue/draw.h"
#include "conformance/catalogue/fill.h"
#include "conformance/catalogue/keep_legal.h"
#include "ops/decode.h"
#include "tests/support/datapaths.h"
#include "tests/support/testing.h"

namespace tosaref::testing {
namespace {

struct Ran {
  Tensor output;
  Index overflowed;
  bool by_kernel = false;
};

Ran run_sketch(const Sketch& sketch, Options options) {
  const TestCase test = sketch.test_case();
  options.level = level_none;
  options.threads = 2;
  Session session(Model(test.graph, options));
  Ran ran;
  // The second run has kept weights.
  for (Index run = 0; run < (options.engine == Engine::fast ? 2 : 1); ++run)
    ran.output =
        session.run(test.inputs, [&](const FinishedStep& step) { ran.by_kernel = step.by_kernel; })
            .front();
  ran.overflowed = session.overflows().count();
  return ran;
}

bool have_same_bytes(const Tensor& a, const Tensor& b) {
  return std::equal(a.data.data(), a.data.data() + a.type.size_in_bytes(), b.data.data());
}

/// Calls work(sketch, random) on some uses of each row with sums, but for most of the draft's mixed
/// ones.
template <class Work>
void for_each_sum(Index uses, Work work) {
  for (const Op op : all_operators()) {
    if (!has_dot_products(*find_operator(op)) || find_operator(op)->takes(Role::scale)) continue;
    Index mixed = 0;
    for (const TypeRow& row : find_operator(op)->rows) {
      if (row.types.front() == DType::Int64 || (row.is_from_sets && mixed++ % 40 != 0)) continue;
      for (Index trial : range(row.is_from_sets ? 2 : uses)) {
        Random random(trial, row_name(op, row));
        Sketch sketch =
            draw(op, row,
                 {.rank = 3, .largest = 5, .broadcasts = true, .has_many_channels = trial % 4 == 3},
                 random);
        fill(sketch,
             random.pick({Pattern::random, Pattern::random, Pattern::special, Pattern::spread}),
             random);
        keep_predictable(sketch);
        if (Sketch::Slot* weights = sketch.find(Role::weight); weights != nullptr && trial % 2 == 0)
          weights->source = Sketch::Slot::constant;
        INFO(row_name(op, row), " ", trial);
        work(sketch, random);
      }
    }
  }
}

TEST_CASE("kernels: a datapath's sums have the bits of its loops") {
  Index by_kernel = 0;
  Index overflowed = 0;
  for_each_sum(8 * trials(), [&](const Sketch& sketch, Random& random) {
    SumPath path = random_path(random, !is_floating_point(sketch.dtype()));
    // What the processor's own fp32 can do has kernels of its own.
    if (path.integer_bits == 0 && random.one_in(2)) {
      path = {.order = path.order,
              .lanes = path.lanes,
              .join = path.join,
              .products = random.pick({SumPath::Products::rounded, SumPath::Products::fused}),
              .accumulator = fp32_format,
              .bias = path.bias,
              .multiplies_padding = path.multiplies_padding};
    }
    const auto datapath =
        std::make_shared<const Datapath>(datapath_from(json_of(*datapath_with(path))));
    CHECK(datapath->sums.front().path == path);
    const Ran loops = run_sketch(sketch, {.datapath = datapath, .engine = Engine::reference});
    overflowed += loops.overflowed;
    for (const InstructionSet set : instruction_sets) {
      if (!is_available(set)) continue;
      const Ran fast = run_sketch(sketch, {.datapath = datapath, .instruction_set = set});
      CHECK_MESSAGE(have_same_bytes(fast.output, loops.output), to_string(set), " ", text_of(path));
      CHECK(fast.overflowed == loops.overflowed);
      CHECK(fast.by_kernel ==
            (sketch.dtype() != DType::Int32 && !has_scales(sketch.op, *sketch.row)));
      by_kernel += fast.by_kernel ? 1 : 0;
    }
  });
  CHECK(by_kernel > 400);
  CHECK(overflowed > 500);
}

TEST_CASE("exact: an entry that says nothing is the operator's own loop") {
  for_each_sum(4, [](const Sketch& sketch, Random& /*random*/) {
    SumPath path;
    // These round more often: each operand to the accumulator's type, or each sum to fp32 first.
    if (sketch.row->is_from_sets ||
        (sketch.is(Operation::matrix_product) && sketch.outputs.front().type.dtype == DType::Fp16))
      return;
    if (!is_floating_point(sketch.dtype()))
      path = {.integer_bits = 48, .overflow = SumPath::Overflow::wrap};
    CHECK(have_same_bytes(run_sketch(sketch, {.datapath = datapath_with(path)}).output,
                          run_sketch(sketch, {}).output));
  });
}

TEST_CASE("datapath: fma is a loop of fmaf") {
  Random random(1);
  const TensorType a_type{DType::Fp32, {1, 7, 300}};
  const Tensor a = Tensor::allocate(a_type);
  const Tensor b = Tensor::allocate({DType::Fp32, {1, 300, 70}});
  for (const Tensor& each : {a, b})
    fill_with(each, [&](Index /*at*/) { return random.uniform(-1, 1); });
  Numbers wanted;
  for (Index at : range(7 * 70)) {
    float sum = 0;
    for (Index k : range(300))
      sum = std::fmaf(a.data.as<float>()[at / 70 * 300 + k], b.data.as<float>()[k * 70 + at % 70],
                      sum);
    wanted.push_back(sum);
  }
  const Tensor zero = scalar(DType::Fp32, 0);
  LoneOperator product(Op::MATMUL, {a, b, zero, zero}, {{DType::Fp32, {1, 7, 70}}}, {});
  CHECK(Exactly(product.run().front()) != are(wanted));
  product.options.datapath = std::make_shared<const Datapath>(read_datapath("fma"));
  CHECK(Exactly(product.run().front()) == are(wanted));
}

TEST_CASE("datapath: a pool's count is as wide as its sum") {
  const Tensor zero = scalar(DType::Fp16, 0);
  LoneOperator pool(Op::AVG_POOL2D, {tensor_of({DType::Fp16, {1, 1, 2051, 1}}, {1}), zero, zero},
                    {{DType::Fp16, {1, 1, 1, 1}}}, {});
  pool.attributes.kernel = {1, 2051};
  pool.attributes.stride = {1, 1};
  pool.attributes.pad = {0, 0, 0, 0};
  pool.attributes.acc_type = DType::Fp16;
  pool.options.datapath = std::make_shared<const Datapath>(read_datapath("pairwise"));
  CHECK(Exactly(pool.run().front()) == are({1}));
}

TEST_CASE("datapath: elementwise operators flush where it says") {
  const auto product = [](SumPath::Flush flush, Engine engine) {
    LoneOperator lone(Op::MUL,
                      {list(DType::Bf16, {-0x1p-127, 0x1p-126, 3}), list(DType::Bf16, {4, 0.5, 2}),
                       scalar(DType::Int8, 0)},
                      {{DType::Bf16, {3}}}, {});
    lone.options.engine = engine;
    lone.options.datapath = std::make_shared<const Datapath>(Datapath{
        .elementwise = {{{.input = {DType::Fp16}}, {true, false, false, true}}, {{}, flush}}});
    return Exactly(lone.run().front());
  };
  for (const Engine engine : {Engine::fast, Engine::reference, Engine::check}) {
    CHECK(product({}, engine) == are({-0x1p-125, 0x1p-127, 6}));
    CHECK(product({.inputs = true}, engine) == are({-0.0, 0x1p-127, 6}));
    CHECK(product({.output = true}, engine) == are({-0x1p-125, 0, 6}));
  }
}

}  // namespace
}  // namespace tosaref::testing
