#include "conformance/catalogue/draw.h"
#include "core/region_builder.h"

namespace tosaref {
namespace {

ValueId scalar_like(RegionBuilder& region, const TensorType& type, double value) {
  return region.constant(tensor_of({type.dtype, Shape(type.shape.size(), 1)}, {value}));
}

}  // namespace

Region adding_region(std::string name, const std::vector<TensorType>& types, double step) {
  RegionBuilder region(std::move(name));
  for (const TensorType& type : types) {
    const ValueId input = region.input(type);
    if (type.dtype == DType::Int32 || (type.dtype == DType::Fp32 && &type == types.data())) {
      const ValueId addend = scalar_like(region, type, step);
      region.output(region.add(Op::ADD, {input, addend}, type));
    } else {
      region.output(region.add(Op::IDENTITY, {input}, type));
    }
  }
  return region.region;
}

Region below_region(std::string name, const std::vector<TensorType>& types, double limit) {
  RegionBuilder region(std::move(name));
  for (const TensorType& type : types) region.input(type);
  const ValueId end = scalar_like(region, types.front(), limit);
  region.output(region.add(Op::GREATER, {end, region.region.inputs.front()},
                           {DType::Bool, types.front().shape}));
  return region.region;
}

void fit_subgraphs(Sketch& sketch, double iterations) {
  const bool is_loop = sketch.is(Operation::loop);
  std::vector<TensorType> types;
  sketch.outputs.clear();
  for (const Sketch::Slot& input : std::span(sketch.inputs).subspan(is_loop ? 0 : 1)) {
    types.push_back(input.type);
    sketch.outputs.push_back({{input.type}});
  }
  Attributes& names = sketch.attributes;
  if (is_loop) {
    const double limit = number_at(sketch.inputs.front(), 0) + iterations;
    sketch.subgraphs = {below_region(names.cond_graph = "cond", types, limit),
                        adding_region(names.body_graph = "body", types, 1)};
  } else {
    sketch.subgraphs = {adding_region(names.then_graph = "then", types, 1),
                        adding_region(names.else_graph = "else", types, -1)};
  }
}

}  // namespace tosaref
