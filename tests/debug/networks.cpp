#include "tests/debug/networks.h"

#include "conformance/catalogue/draw.h"
#include "conformance/suite.h"

namespace tosaref::testing {
namespace {

using enum DType;
using enum Op;

class Net : public RegionBuilder {
 public:
  explicit Net(const Faults& faults, std::string name = "main")
      : RegionBuilder(std::move(name)), faults_(faults) {}

  [[nodiscard]] bool has(const std::string& fault) const { return faults_.contains(fault); }

  Tensor drawn(const TensorType& type, double least, double most) {
    Tensor tensor = Tensor::allocate(type);
    fill_with(tensor, [&](Index /*offset*/) {
      const double value = random_.uniform(least, most);
      return is_floating_point(type.dtype) ? value : std::floor(value);
    });
    return tensor;
  }

  ValueId one(DType dtype, double value) { return constant(scalar(dtype, value)); }

  ValueId named(const std::string& name, ValueId id) {
    region.values[id].name = name;
    return id;
  }

  ValueId padded(ValueId input, double value) {
    const auto [dtype, size] = type(input);
    return add(PAD, {input, shape({0, 0, 1, 1, 1, 1, 0, 0}), one(dtype, value)},
               {dtype, {1, size[1] + 2, size[2] + 2, size[3]}});
  }

  ValueId convolve(ValueId input, ValueId weight, const Tensor& bias, double zero_point,
                   Index pad) {
    const DType dtype = type(input).dtype;
    return add(CONV2D, {input, weight, constant(bias), one(dtype, zero_point), one(dtype, 0)},
               {bias.type.dtype, {1, 12, 12, 20}},
               {.stride = {1, 1},
                .pad = {pad, pad, pad, pad},
                .dilation = {1, 1},
                .acc_type = bias.type.dtype});
  }

  ValueId rescale(ValueId input, DType dtype, double shift, bool double_round = false) {
    return add(
        RESCALE,
        {input, one(Int32, 1234567890), one(Int8, shift), one(type(input).dtype, 0), one(dtype, 0)},
        {dtype, type(input).shape},
        {.scale32 = true,
         .rounding_mode = double_round ? Rounding::DOUBLE_ROUND : Rounding::SINGLE_ROUND});
  }

 private:
  const Faults& faults_;
  Random random_{1};
};

}  // namespace

TestCase quantized_network(const Faults& faults) {
  Net net(faults);
  const TensorType maps{Int8, {1, 12, 12, 20}};
  const Tensor picture = net.drawn({Int8, {1, 12, 12, 3}}, -60, 60);
  const Tensor weights = net.drawn({Int8, {20, 3, 3, 3}}, -9, 9);
  const Tensor bias = net.drawn({Int32, {20}}, -99, 99);
  const Tensor mix_weights = net.drawn({Int8, {20, 1, 1, 20}}, -3, 4);
  Numbers table = numbers_of(net.drawn({Int8, {256}}, -30, 30));
  if (net.has("channel")) store_number(weights, 17 * 27, 100);
  if (net.has("table")) std::ranges::rotate(table, table.begin() + 128);

  ValueId x = net.input(picture.type, "picture");
  if (net.has("border")) x = net.padded(x, 0);
  x = net.named("conv/sum",
                net.convolve(x, net.constant(weights), net.has("bias") ? scalar(Int32, 0) : bias,
                             net.has("zero point") ? 0 : 7, net.has("border") ? 0 : 1));
  const ValueId first =
      net.named("conv/out", net.has("wraps") ? net.add(CAST, {net.rescale(x, Int32, 33)}, maps)
                                             : net.rescale(x, Int8, 33));
  const Index pad = net.has("counts padding") ? 0 : 1;
  x = net.named(
      "pool",
      net.add(
          AVG_POOL2D, {pad == 0 ? net.padded(first, 0) : first, net.one(Int8, 0), net.one(Int8, 0)},
          maps,
          {.kernel = {3, 3}, .stride = {1, 1}, .pad = {pad, pad, pad, pad}, .acc_type = Int32}));
  x = net.named("clamp", net.add(CLAMP, {x}, maps,
                                 {.min_val = {std::byte{0xF0}},
                                  .max_val = {net.has("no limit") ? std::byte{127} : std::byte{16}},
                                  .nan_mode = NanMode::PROPAGATE}));
  x = net.named("table", net.add(TABLE, {x, net.constant(list(Int8, table))}, maps));
  if (net.has("NCHW")) {
    net.region.values[x].name = "unseen";
    x = net.add(TRANSPOSE, {x}, {Int8, {1, 20, 12, 12}}, {.perms = {0, 3, 1, 2}});
    x = net.named("table", net.add(RESHAPE, {x, net.shape(maps.shape)}, maps));
  }
  x = net.named("mix/sum", net.convolve(x, net.constant(mix_weights), bias, 0, 0));
  x = net.named("mix/out", net.rescale(x, Int32, 33, net.has("rounds twice")));
  const ValueId wide = net.named("wide", net.add(CAST, {first}, {Int32, maps.shape}));
  net.output(net.add(ADD, {wide, x}, {Int32, maps.shape}), "sum");
  return {graph_of(net), {picture}};
}

TestCase float_network(const Faults& faults) {
  Net net(faults);
  const TensorType maps{Fp32, {1, 12, 12, 20}};
  const Tensor picture = net.drawn(maps, -1, 1);
  const auto layer = [&](const std::string& name, ValueId input) {
    ValueId weight = net.constant(net.drawn({Fp32, {20, 3, 3, 20}}, -0.1, 0.1));
    const Tensor bias = net.drawn({Fp32, {20}}, -0.1, 0.1);
    for (ValueId* operand : {&input, &weight}) {
      if (net.has("another order"))
        *operand = net.add(REVERSE, {*operand}, net.type(*operand), {.axis = 3});
    }
    return net.named(name,
                     net.convolve(input, weight, net.has(name) ? scalar(Fp32, 0) : bias, 0, 1));
  };
  ValueId x = layer("conv1", net.input(maps, "picture"));
  x = net.named("relu", net.add(MAXIMUM, {x, net.constant(tensor_of({Fp32, {1, 1, 1, 1}}, {0}))},
                                maps, {.nan_mode = NanMode::PROPAGATE}));
  x = net.named("tanh", net.add(TANH, {layer("conv2", x)}, maps));
  net.output(net.add(REDUCE_SUM, {x}, {Fp32, {1, 1, 12, 20}}, {.axis = 1}), "total");
  return {graph_of(net), {picture}};
}

TestCase looping_network(const Faults& faults) {
  const std::vector<TensorType> types{{Int32, {1}}, {Int32, {4}}};
  Net body(faults, "loop/body");
  const ValueId count = body.input(types[0]);
  const ValueId x = body.input(types[1]);
  body.output(body.add(ADD, {count, body.one(Int32, 1)}, types[0]), "next");
  body.output(body.add(body.has("subtracts") ? SUB : ADD, {x, x}, types[1]), "doubled");

  Net net(faults);
  const std::vector results{net.declare(types[0], "count"), net.declare(types[1], "looped")};
  net.connect(WHILE_LOOP, {net.one(Int32, 0), net.input(types[1], "x")}, results,
              {.cond_graph = "cond", .body_graph = "loop/body"});
  net.output(net.add(NEGATE, {results[1], net.one(Int32, 0), net.one(Int32, 0)}, types[1]), "y");
  return {{.regions = {net.region, below_region("cond", types, 3), body.region}},
          {list(Int32, {1, 2, 3, 4})}};
}

void Bench::prepare(TestCase (*network)(const Faults&), const Faults& faults) const {
  write_test(path / "test", network({}), {});
  write_test(path / "faulty", network(faults), {});
  // The two graphs number their unnamed tensors differently.
  const Outcome outcome =
      run("rm -rf device && tosa_reference_model --test_desc faulty/desc.json --dump_dir device "
          "&& rm -f device/*value-* device/index.json");
  REQUIRE_MESSAGE(outcome.exit_code == 0, outcome.text);
}

void Bench::keep(const std::set<std::string>& stems) const {
  for (const auto& entry : std::filesystem::directory_iterator(path / "device")) {
    if (!stems.contains(entry.path().stem())) std::filesystem::remove(entry.path());
  }
}

nlohmann::json Bench::diff(const std::string& flags) const {
  const Outcome outcome = run("tosaref diff test/desc.json device --json " + flags);
  REQUIRE_MESSAGE(outcome.text.starts_with('{'), outcome.text);
  nlohmann::json result = nlohmann::json::parse(outcome.text);
  CHECK(outcome.exit_code == (result["first"].is_null() ? 0 : 1));
  return result;
}

}  // namespace tosaref::testing
