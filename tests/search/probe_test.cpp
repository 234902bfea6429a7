#include "search/probe/probe.h"

#include "conformance/catalogue/draw.h"
#include "conformance/catalogue/fill.h"
#include "conformance/catalogue/keep_legal.h"
#include "tests/support/datapaths.h"
#include "tests/support/testing.h"
#include "verif/judgement.h"

namespace tosaref::testing {
namespace {

using enum DType;

BlackBox box_with(const std::shared_ptr<const Datapath>& datapath) {
  return [datapath](const TestCase& test) {
    return run(test.graph, test.inputs, {.datapath = datapath, .threads = 1}).front();
  };
}

/// Its first row of 1.0.2 with that input type, or its last.
const TypeRow& row_for(Op op, DType input, bool is_last = true) {
  const TypeRow* found = nullptr;
  for (const TypeRow& row : find_operator(op)->rows) {
    if (row.types.front() == input && !row.versions.is_draft() && (is_last || found == nullptr))
      found = &row;
  }
  return *found;
}

/// The inferred datapath must give the hidden one's bits on data that the prober has not chosen.
void check_recovery(const std::shared_ptr<const Datapath>& hidden, Op op, const TypeRow& row) {
  INFO(row_name(op, row), " ", one_line(json_of(*hidden)["sums"]));
  const ProbedRow probed = probe_row(box_with(hidden), op, row, {}, 1);
  const bool has_fit = probed.outcome == ProbedRow::fits || probed.outcome == ProbedRow::as_usual;
  CHECK(has_fit);
  const BlackBox inferred =
      box_with(probed.outcome == ProbedRow::fits ? datapath_with(probed.sums.path) : nullptr);
  Random random(2);
  for (const Pattern pattern : {Pattern::random, Pattern::spread, Pattern::special}) {
    Sketch sketch = draw(
        op, row,
        {.rank = 3, .smallest = 2, .largest = 7, .least_outputs = 300, .has_many_channels = true},
        random);
    fill(sketch, pattern, random);
    keep_predictable(sketch);
    const TestCase test = sketch.test_case();
    if (has_fit)
      CHECK_MESSAGE(compare_bits(*inferred(test), *box_with(hidden)(test)).failing == 0,
                    text_of(probed.sums.path));
  }
}

TEST_CASE("probe: each preset is recovered") {
  for (const std::string& name : datapath_presets()) {
    const auto preset = std::make_shared<const Datapath>(read_datapath(name));
    for (const Datapath::Sums& sums : preset->sums) {
      const DType dtype = sums.rows.input.empty() ? Fp32 : sums.rows.input.back();
      check_recovery(preset, Op::CONV2D, row_for(Op::CONV2D, dtype));
    }
  }
}

TEST_CASE("probe: 50 random datapaths are recovered, or ones with the same bits") {
  for (Index trial : range(50 * trials())) {
    INFO("trial ", trial);
    Random random(trial, "probe");
    const bool is_integer = trial % 10 == 9;
    const Op op = random.pick({Op::CONV2D, Op::CONV2D, Op::MATMUL, Op::MATMUL, Op::DEPTHWISE_CONV2D,
                               Op::TRANSPOSE_CONV2D, Op::CONV3D, Op::REDUCE_SUM});
    const DType dtype = !is_integer            ? random.pick({Fp32, Bf16, Fp16})
                        : op == Op::REDUCE_SUM ? Int32
                                               : Int8;
    check_recovery(datapath_with(random_path(random, is_integer)), op,
                   row_for(op, dtype, !is_integer));
  }
}

TEST_CASE("probe: a lane for each block is told from many lanes") {
  for (const Index lanes : {SumPath::lane_for_each_term, Index{16}}) {
    const SumPath hidden{
        .lanes = lanes, .products = SumPath::Products::aligned, .block = {.size = 32}};
    CHECK(probe_row(box_with(datapath_with(hidden)), Op::MATMUL, row_for(Op::MATMUL, Fp32), {}, 1)
              .sums.path.lanes == lanes);
  }
}

TEST_CASE("probe: tosaref's own arithmetic is known for what it is") {
  for (const Op op : {Op::MATMUL, Op::AVG_POOL2D}) {
    for (const DType dtype : {Int8, Fp16})
      CHECK(probe_row(box_with(nullptr), op, row_for(op, dtype, false), {}, 1).outcome ==
            ProbedRow::as_usual);
  }
}

TEST_CASE("probe: it says so when no datapath fits") {
  // It sums from the last term to the first.
  const BlackBox backwards = [](const TestCase& test) {
    const Tensor& input = test.inputs.front();
    const Tensor mirrored =
        LoneOperator(Op::REVERSE, {input}, {input.type}, {.axis = 1}).run().front();
    return run(test.graph, {mirrored}).front();
  };
  CHECK(probe_row(backwards, Op::REDUCE_SUM, row_for(Op::REDUCE_SUM, Fp32), {}, 1).outcome ==
        ProbedRow::none_fits);
}

}  // namespace
}  // namespace tosaref::testing
