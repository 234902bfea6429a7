// Writes the files of the examples into the folder that is its argument.

#include "core/random.h"
#include "core/region_builder.h"
#include "quant/tensor_values.h"
#include "reference_model/files/graph_file.h"
#include "schema/descriptor/test_meta.h"
#include "schema/tensor/npy.h"

namespace {

using namespace tosaref;
using enum DType;

void write_example(const Path& folder, const RegionBuilder& main,
                   const std::vector<Tensor>& inputs) {
  const Region& region = main.region;
  Descriptor descriptor{.tosa_file = "graph.tosa",
                        .ifm_name = names_of(values_of(region, region.inputs)),
                        .ofm_name = names_of(values_of(region, region.outputs)),
                        .ofm_file = {"output.npy"}};
  OutputFiles files;
  for (Index i : range(std::ssize(inputs))) {
    add_npy(files, folder / descriptor.ifm_file.emplace_back(descriptor.ifm_name[i] + ".npy"),
            inputs[i]);
  }
  files.commit();
  write_graph(folder / descriptor.tosa_file, {.regions = {region}});
  write_file(folder / "desc.json", as_bytes(test_descriptor_json(descriptor, {})));
}

/// A quantized network that scores the edges in a picture: horizontal, vertical, and two diagonals.
void write_edges(const Path& folder) {
  RegionBuilder net;
  const auto scalar = [&](DType dtype, double value) {
    return net.constant(tensor_of({dtype, {1}}, {value}));
  };
  const ValueId zero = scalar(Int8, 0);
  const ValueId picture = net.input({Int8, {1, 16, 16, 1}}, "picture");
  const ValueId filters =
      net.constant(tensor_of({Int8, {4, 3, 3, 1}},
                             {
                                 // clang-format off
      -1, -2, -1,   0,  0,  0,   1,  2,  1,
      -1,  0,  1,  -2,  0,  2,  -1,  0,  1,
      -2, -1,  0,  -1,  0,  1,   0,  1,  2,
       0, -1, -2,   1,  0, -1,   2,  1,  0,
                                 // clang-format on
                             }),
                   "filters");

  const Shape maps{1, 14, 14, 4};
  const ValueId gradients =
      net.add(Op::CONV2D, {picture, filters, scalar(Int32, 0), zero, zero}, {Int32, maps},
              {.stride = {1, 1}, .pad = {0, 0, 0, 0}, .dilation = {1, 1}, .acc_type = Int32});
  net.region.values[gradients].name = "gradients";
  const ValueId strengths = net.add(Op::ABS, {gradients}, {Int32, maps});
  const ValueId narrowed = net.add(
      Op::RESCALE, {strengths, scalar(Int32, 1 << 30), scalar(Int8, 33), scalar(Int32, 0), zero},
      {Int8, maps}, {.scale32 = true, .rounding_mode = Rounding::SINGLE_ROUND});
  const ValueId means =
      net.add(Op::AVG_POOL2D, {narrowed, zero, zero}, {Int8, {1, 1, 1, 4}},
              {.kernel = {14, 14}, .stride = {1, 1}, .pad = {0, 0, 0, 0}, .acc_type = Int32});
  net.output(net.add(Op::RESHAPE, {means, net.shape({4})}, {Int8, {4}}), "scores");

  // Vertical stripes, four pixels wide.
  write_example(folder, net,
                {tensor_of(net.type(picture), {-100, -100, -100, -100, 100, 100, 100, 100})});
}

void write_dynamic_stitch(const Path& folder) {
  RegionBuilder net;
  const std::vector inputs{net.input({Int32, {2}}, "even"), net.input({Int32, {2}}, "odd"),
                           net.input({Fp32, {2, 2}}, "even_rows"),
                           net.input({Fp32, {2, 2}}, "odd_rows")};
  net.output(net.add(Op::CUSTOM, inputs, {Fp32, {4, 2}},
                     {.operator_name = "DynamicStitch", .domain_name = "tosaref.example"}),
             "merged");
  write_example(folder, net,
                {tensor_of({Int32, {2}}, {0, 2}), tensor_of({Int32, {2}}, {1, 3}),
                 tensor_of({Fp32, {2, 2}}, {0, 1, 4, 5}), tensor_of({Fp32, {2, 2}}, {2, 3, 6, 7})});
}

/// Two quantized layers and a pool, with random weights.
void write_debugging(const Path& folder) {
  RegionBuilder net;
  Random random(1);
  const auto drawn = [&](const TensorType& type, Index least, Index most) {
    Tensor tensor = Tensor::allocate(type);
    fill_with(tensor, [&](Index /*offset*/) { return random.between(least, most); });
    return tensor;
  };
  const auto scalar = [&](DType dtype, double value) {
    return net.constant(tensor_of({dtype, {1}}, {value}));
  };
  const auto layer = [&](const std::string& name, ValueId input, Index kernel, bool per_channel) {
    const Shape maps{1, 12, 12, 8};
    const Index scales = per_channel ? 8 : 1;
    const Index pad = kernel / 2;
    const ValueId sum = net.declare({Int32, maps}, name + "/sum");
    const ValueId result = net.declare({Int8, maps}, name + "/out");
    net.connect(
        Op::CONV2D,
        {input, net.constant(drawn({Int8, {8, kernel, kernel, net.type(input).shape[3]}}, -9, 9)),
         net.constant(drawn({Int32, {8}}, -99, 99)), scalar(Int8, -3), scalar(Int8, 0)},
        {sum},
        {.stride = {1, 1}, .pad = {pad, pad, pad, pad}, .dilation = {1, 1}, .acc_type = Int32});
    net.connect(
        Op::RESCALE,
        {sum, net.constant(drawn({Int32, {scales}}, 1 << 30, INT32_MAX), name + "/multiplier"),
         net.constant(tensor_of({Int8, {scales}}, {35}), name + "/shift"), scalar(Int32, 0),
         scalar(Int8, -3)},
        {result},
        {.scale32 = true, .rounding_mode = Rounding::SINGLE_ROUND, .per_channel = per_channel});
    return result;
  };

  const ValueId picture = net.input({Int8, {1, 12, 12, 3}}, "picture");
  const ValueId first = layer("conv1", picture, 3, false);
  const ValueId last = layer("conv3", layer("conv2", first, 1, true), 3, false);
  net.output(net.add(Op::MAX_POOL2D, {last}, {Int8, {1, 6, 6, 8}},
                     {.kernel = {2, 2},
                      .stride = {2, 2},
                      .pad = {0, 0, 0, 0},
                      .nan_mode = NanMode::PROPAGATE}),
             "features");
  write_example(folder, net, {drawn(net.type(picture), -20, 20)});
}

/// A RESCALE whose multipliers and shifts are inputs, so that a testbench can vary them.
void write_testbench(const Path& folder) {
  RegionBuilder net;
  const TensorType words{Int32, {8}};
  const TensorType bytes{Int8, {8}};
  net.output(
      net.add(
          Op::RESCALE,
          {net.input(words, "value"), net.input(words, "multiplier"), net.input(bytes, "shift"),
           net.constant(tensor_of({Int32, {1}}, {0})), net.constant(tensor_of({Int8, {1}}, {-3}))},
          bytes, {.scale32 = true, .rounding_mode = Rounding::SINGLE_ROUND, .per_channel = true}),
      "result");
  // A quarter of each value: ties, and both ends of the range.
  write_example(folder, net,
                {tensor_of(words, {0, 2, -2, 6, -6, 521, 522, -503}), tensor_of(words, {1 << 30}),
                 tensor_of(bytes, {32})});
}

/// The second row's sum fits int32, and a step on the way to it does not.
void write_overflow(const Path& folder) {
  RegionBuilder net;
  const ValueId counts = net.input({Int32, {2, 3}}, "counts");
  net.output(net.add(Op::REDUCE_SUM, {counts}, {Int32, {2, 1}}, {.axis = 1}), "totals");
  write_example(folder, net, {tensor_of(net.type(counts), {1, 2, 3, 2e9, 2e9, -2e9})});
}

}  // namespace

int main(int argc, char** argv) {
  const Path folder = argc > 1 ? argv[1] : ".";
  write_edges(folder / "edges");
  write_overflow(folder / "overflow");
  write_debugging(folder / "debugging");
  write_testbench(folder / "testbench");
  write_dynamic_stitch(folder / "dynamic_stitch");
}
