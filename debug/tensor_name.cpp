#include "debug/tensor_name.h"

#include <algorithm>

namespace tosaref {
namespace {

constexpr Rule tensor_exists{
    Verdict::not_run, "debug.tensor_name",
    "a tensor that the run computes, without MLIR's %. tosaref info --tensors lists those of the "
    "main region, and the index.json of --dump_dir all"};

}  // namespace

void TensorName::require_in(const Graph& graph) const {
  const auto found = region.empty() ? graph.regions.begin()
                                    : std::ranges::find(graph.regions, region, &Region::name);
  if (found == graph.regions.end()) fail(tensor_exists, "no region is called {}", quote(region));
  const auto has_it = [&](const Region& each) {
    return std::ranges::count(each.values, name, &Value::name) > 0;
  };
  if (has_it(*found)) return;
  for (const Value& value : found->values) {
    if (FileNames().claim(value.name) == name)
      fail(tensor_exists, "{} is the name of a file; its tensor is {}", quote(name),
           quote(value.name));
  }
  const auto other = std::ranges::find_if(graph.regions, has_it);
  fail(tensor_exists, "region {} has no tensor {}{}", quote(found->name), quote(name),
       other == graph.regions.end() ? "" : ", but region " + quote(other->name) + " has");
}

std::optional<Index> TensorName::output_of(const Event& event, const Graph& graph) const {
  if (region.empty() ? event.region != graph.regions.data() : event.region->name != region)
    return std::nullopt;
  for (Index i : range(std::ssize(event.outputs))) {
    if (event.output(i).name == name && event.iterations[i] == iteration) return i;
  }
  return std::nullopt;
}

void TensorName::refuse_as_not_computed() const {
  fail(tensor_exists, "no operator of this run computes {}{}", quote(name),
       iteration > 0 ? fmt::format(" in iteration {}", iteration) : "");
}

}  // namespace tosaref
