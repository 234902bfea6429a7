#include "analysis/reached_sums.h"
#include "conformance/catalogue/draw.h"
#include "conformance/catalogue/fill.h"
#include "reference_model/files/graph_file.h"
#include "schema/json.h"
#include "tests/analysis/graphs.h"

namespace tosaref::testing {
namespace {

using enum DType;
using enum Op;

/// What the operator's own loops hold on the way to each element.
Interval traced_sums(const Sketch& sketch) {
  const TestCase test = sketch.test_case();
  const Model model(test.graph, {.level = level_none, .engine = Engine::reference});
  Interval sums{0, 0};
  for (Index element : range(sketch.outputs[0].type.shape.count())) {
    const Trace trace(element, 0);
    Session(model).run(test.inputs);
    Trace::reach(-1);
    for (const Trace::Step& step : trace.steps) {
      if (step.address != nullptr) continue;
      if (std::string_view(step.name) == "divide") break;  // a mean's scaling starts here
      if (std::string_view(step.name) == "add")
        sums |= Interval::only(
            number_at(reinterpret_cast<const std::byte*>(&step.result.bits), step.result.dtype, 0));
    }
  }
  return sums;
}

TEST_CASE("exact: the partial sums that stats measures are those of the operator's own loops") {
  Index compared = 0;
  for (const Op op : {CONV2D, CONV3D, DEPTHWISE_CONV2D, TRANSPOSE_CONV2D, MATMUL, MATMUL_T,
                      AVG_POOL2D, REDUCE_SUM}) {
    for (const TypeRow& row : find_operator(op)->rows) {
      for (Index trial = 0; trial < 10 && !is_floating_point(row.types.front()); ++trial) {
        Random random(trial, row_name(op, row));
        Sketch sketch =
            draw(op, row, {.rank = 3, .largest = 2 + trial, .broadcasts = true}, random);
        if (sketch.outputs[0].type.shape.count() > 400) continue;
        fill(sketch, Pattern::random, random);
        for (const Sketch::Slot& slot : sketch.inputs) {
          if (bit_width(slot.type.dtype) > 16)
            fill_with(slot, [&](Index /*at*/) { return random.between(-9999, 9999); });
        }
        const Interval reached =
            sketch.ask([](const Arguments& arguments) { return reached_sums(arguments).range; });
        CHECK_MESSAGE(to_string(reached) == to_string(traced_sums(sketch)), row_name(op, row), " ",
                      trial);
        ++compared;
      }
    }
  }
  CHECK(compared > 80);
}

struct Analysed : Folder {
  [[nodiscard]] Json json(const std::string& command, int exit_code = 0) const {
    const Outcome outcome = run(command + " --json >out.json");
    REQUIRE_MESSAGE(outcome.exit_code == exit_code, outcome.text);
    return Json::parse(read("out.json"));
  }

  /// Two channels from two: x0 + 2 x1 + 1, and -3 x0. They are then doubled, less 10, into an int8.
  void write_small_network() const {
    Layers net;
    const ValueId x = net.input({Int8, {1, 1, 2, 2}}, "x");
    const ValueId sums =
        net.convolve(x, tensor_of({Int8, {2, 1, 1, 2}}, {1, 2, -3, 0}), list(Int32, {1, 0}));
    const ValueId result = net.rescale(sums, Int8, 0x1p30, 29, -10);
    net.region.values[sums].name = "sums";
    net.region.values[result].name = "</script>\n";
    write_graph(path / "net.tosa", net.giving(result));
    write("all.npy", tensor_of({Int8, {2, 1, 2, 2}}, {0, 0, 100, -60, 1, 1, -2, 100}));
  }
};

TEST_CASE_FIXTURE(Analysed,
                  "tosaref stats: each figure of a network that is small enough to work out") {
  write_small_network();
  const Json stats = json("tosaref stats net.tosa all.npy --html page.html --overlay overlay.json");
  CHECK(stats["samples"] == 2);
  CHECK(stats["macs"] == 8);
  CHECK(stats["weight_bytes"] == 4 + 8);
  CHECK(stats["peak_live_bytes"] == 4 + 16);

  // The sums are 1, 0, -19, -300 and 4, -3, 199, 6.
  const Json& sums = stats["layers"][0];
  CHECK(sums["range"] == Json{{"least", -300}, {"most", 199}, {"nan", false}});
  CHECK(sums["reached_bits"] == 10);
  CHECK(sums["sums"] == Json{{"least", -384}, {"most", 384}, {"nan", false}});
  CHECK(sums["histogram"]["least"] == -512);
  std::vector<int> counts(64);
  for (const int sum : {1, 0, -19, -300, 4, -3, 199, 6}) ++counts[(sum + 512) / 16];
  CHECK(sums["histogram"]["counts"] == counts);
  CHECK(stats["layers"][1]["zeros"] == 1.0 / 8);
  CHECK(stats["layers"][1]["saturated"] == 2.0 / 8);

  CHECK(contains(read("page.html"), R"(\u003c/script>)"));
  CHECK(Json::parse(read("overlay.json"))["main"]["results"].size() == 2);
  CHECK(contains(run("tosaref stats net.tosa all.npy").text, R"(</script>\x0a)"));
  CHECK(run("tosaref stats net.tosa all.npy --html net.tosa").exit_code == 3);
}

/// Four convolutions with ReLU. In the int8 form, one RESCALE multiplies by `error` too.
Graph ladder(bool is_float, Index spoilt = -1, double error = 1, Index largest_bias = 20'000) {
  constexpr double weight_scale = 1.0 / 1024;
  constexpr double usual_scale = 1.0 / 64;
  Random random(5);
  Layers net;
  ValueId x = net.input({is_float ? Fp32 : Int8, {1, 12, 12, 16}}, "x");
  for (Index layer : range(4)) {
    const Tensor weights = random_integers({Int8, {16, 3, 3, 16}}, -127, 127, random);
    const Tensor bias = random_integers({Int32, {16}}, -largest_bias, largest_bias, random);
    const auto scaled = [](const Tensor& integers, DType dtype, double factor) {
      Numbers numbers = numbers_of(integers);
      for (double& each : numbers) each *= factor;
      return tensor_of({dtype, integers.type.shape}, numbers);
    };
    if (is_float) {
      x = net.convolve(x, scaled(weights, Fp32, weight_scale),
                       scaled(bias, Fp32, weight_scale * usual_scale), 1);
      x = net.clamp(x, 0, inf);
    } else {
      x = net.convolve(x, weights, bias, 1, layer == 0 ? 0 : -128);
      x = net.rescale(x, Int8, 0x1p20 * (layer == spoilt ? error : 1), 20 - std::log2(weight_scale),
                      -128);
    }
    net.region.values[x].name = fmt::format("{}-{}", is_float ? "relu" : "layer", layer);
  }
  return net.giving(x);
}

TEST_CASE_FIXTURE(Analysed, "tosaref stats: the layer with a spoilt scale stands out") {
  write_graph(path / "fp32.tosa", ladder(true));
  write_graph(path / "good.tosa", ladder(false));
  const Json good = json("tosaref stats good.tosa --random 2 --against fp32.tosa");
  CHECK(good["against"]["inputs"][0]["scale"].get<double>() ==
        doctest::Approx(1.0 / 64).epsilon(0.001).scale(0.1));
  CHECK(good["against"]["unpaired"].empty());
  CHECK(good["layers"][3]["counterpart"] == "relu-1");
  CHECK(good["layers"][7]["snr_db"] > 30);

  for (const auto& [layer, error] : {std::pair{0, 8.0}, {1, 0.5}, {2, 1.25}}) {
    write_graph(path / "bad.tosa", ladder(false, layer, error));
    const Json bad = json("tosaref stats bad.tosa --random 2 --against fp32.tosa");
    CHECK(bad["against"]["worst"] == fmt::format("layer-{}", layer));
    CHECK(bad["layers"][2 * layer + 1]["loss_db"] > 12);
  }
}

TEST_CASE_FIXTURE(Analysed, "tosaref stats: where the biases imply no scale, it is fitted") {
  write_graph(path / "fp32.tosa", ladder(true, -1, 1, 199));
  write_graph(path / "int8.tosa", ladder(false, -1, 1, 199));
  const Json fitted = json("tosaref stats int8.tosa --against fp32.tosa");
  CHECK(fitted["against"]["inputs"][0]["scale_is"] == "fitted");
  CHECK(fitted["layers"][7]["snr_db"] > 30);
  const Json given = json("tosaref stats int8.tosa --against fp32.tosa --input_scale 0.015625");
  CHECK(given["layers"][3]["scale_is_fitted"] == true);
  CHECK(std::fabs(64 * given["layers"][3]["scale"].get<double>() - 1) < 0.01);
}

TEST_CASE_FIXTURE(Analysed, "tosaref stats: what cannot be paired or run is named") {
  write_small_network();
  Layers other;
  const ValueId x = other.input({Fp32, {1, 1, 2, 2}});
  write_graph(path / "other.tosa", other.giving(other.add(EXP, {x}, other.type(x))));
  CHECK(json("tosaref stats net.tosa all.npy --against other.tosa")["against"]["unpaired"] ==
        Json{"</script>\n"});
  write_graph(path / "fp32.tosa", ladder(true));
  CHECK(contains(run("tosaref stats net.tosa all.npy --against fp32.tosa").text,
                 "stats.float_inputs"));

  Layers wide;
  const ValueId y = wide.input({Int32, {1}});
  write_graph(path / "wide.tosa", wide.giving(wide.binary(ADD, y, y)));
  write("many.npy", tensor_of({Int32, {3, 1}}, {1, 2e9, 3}));
  const Outcome failed = run("tosaref stats wide.tosa many.npy --html page.html");
  CHECK(failed.exit_code == 1);
  CHECK(contains(failed.text, "in sample 1"));
  CHECK(!has("page.html"));
}

TEST_CASE_FIXTURE(Analysed, "tosaref prove: each verdict has its exit code") {
  write_small_network();
  const Json proven = json("tosaref prove net.tosa all.npy --output_dir d --html page.html");
  CHECK(proven["verdict"] == "proven");
  CHECK(proven["layers"][0]["bits"] == 10);
  CHECK(proven["layers"][0]["reached_sums"]["most"] == 199);
  CHECK(!has("d"));
  CHECK(json("tosaref prove net.tosa --range -80:80 --accumulator_bits 9")["layers"][0]["bits"] ==
        9);
  CHECK(json("tosaref prove net.tosa --accumulator_bits 9", 1)["layers"][0]["status"] == "broken");

  Layers net;
  const ValueId x = net.input({Int32, {9}}, "x");
  write_graph(path / "sum.tosa", net.giving(net.with(ADD, x, 5)));
  CHECK(json("tosaref prove sum.tosa --output_dir d", 1)["counterexample"]["test"] ==
        "d/desc.json");
  CHECK(run("tosa_reference_model --test_desc d/desc.json").exit_code == 1);
  CHECK(run("tosaref prove sum.tosa --output_dir d").exit_code == 3);
  CHECK(json("tosaref prove sum.tosa --seconds 0", 4)["layers"][0]["conditions"][0]["margin"] ==
        -5);

  for (const char* range :
       {"y=0:1", "x=1:0", "x=0.5:1", "x=0:1e10", "x=0-9", "x=0:1,x=0:2", "x=nan:nan"})
    CHECK_MESSAGE(run(fmt::format("tosaref prove sum.tosa --range {}", range)).exit_code == 3,
                  range);

  net.region.values[x].type.dtype = Int8;
  write_graph(path / "wrong.tosa", graph_of(net));
  CHECK(run("tosaref prove wrong.tosa").exit_code == 2);
}

TEST_CASE_FIXTURE(Folder, "tosaref prove: the suspect from a sequence has what was fed back") {
  write("g.mlir", R"(
    func.func @main(%x: tensor<1x2xi32>, %h: tensor<1x2xi32>) -> (tensor<1x1xi32>, tensor<1x2xi32>) {
      %sum = tosa.reduce_sum %h {axis = 1 : i32} : (tensor<1x2xi32>) -> tensor<1x1xi32>
      %next = tosa.identity %x : (tensor<1x2xi32>) -> tensor<1x2xi32>
      return %sum, %next : tensor<1x1xi32>, tensor<1x2xi32>
    })");
  write("x.npy", tensor_of({DType::Int32, {3, 1, 2}}, {3000, 5, 1, 1, 2, 2}));
  CHECK(run("tosaref prove g.mlir x=x.npy --feed next=h --accumulator_bits 12 --seconds 0 "
            "--output_dir d")
            .exit_code == 1);
  CHECK(read("d/h.npy", {DType::Int32, {1, 2}}) == are({3000, 5}));
}

TEST_CASE_FIXTURE(Analysed, "tosaref prove: a dynamic shape needs its size") {
  Layers net;
  const ValueId x = net.cast(net.input({Int16, {-1}}), Int32);
  Graph graph = net.giving(net.add(REDUCE_SUM, {x}, {Int32, {1}}));
  graph.version = draft_version;
  write_graph(path / "net.tosa", graph);
  CHECK(contains(run("tosaref prove net.tosa").text, "prove.static_shapes"));
  CHECK(run("tosaref prove net.tosa --dynamic_size 65536").exit_code == 0);
  CHECK(run("tosaref prove net.tosa --dynamic_size 65537 --output_dir d").exit_code == 1);
  CHECK(run("tosa_reference_model --test_desc d/desc.json").exit_code == 1);
}

}  // namespace
}  // namespace tosaref::testing
