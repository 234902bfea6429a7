#include "python/graph_view.h"

#include "ops/node.h"
#include "quant/tensor_values.h"

namespace tosaref::python {
namespace {

template <class Numbers>
nb::tuple tuple_of(const Numbers& numbers) {
  nb::list list;
  for (const auto each : numbers) list.append(each);
  return nb::tuple(list);
}

template <class T>
nb::object attribute_of(const T& member, const AttributeUse& use, DType element) {
  if constexpr (std::is_same_v<T, Shape>) {
    return tuple_of(member);
  } else if constexpr (std::is_same_v<T, Bytes>) {
    if (use.column.empty()) return nb::bytes(member.data(), member.size());
    return is_floating_point(element) ? nb::cast(number_at(member.data(), element, 0))
                                      : nb::cast(integer_at(member.data(), element, 0));
  } else if constexpr (std::is_same_v<T, std::string>) {
    return to_python(member);
  } else if constexpr (std::is_same_v<T, DType>) {
    return to_python(to_string(member));
  } else if constexpr (std::is_enum_v<T>) {
    return to_python(name_of_mode(member));
  } else {
    return nb::cast(member);
  }
}

nb::tuple describe_node(const Region& region, const Node& node) {
  const DType element =
      node.inputs.empty() ? DType::Unknown : region.values[node.inputs.front()].declared_dtype();
  return nb::make_tuple(to_python(to_string(node.op)), tuple_of(node.inputs),
                        tuple_of(node.outputs), attributes_of(node, element),
                        to_python(location_text(node.source, node.location)));
}

}  // namespace

nb::dict attributes_of(const Node& node, DType element) {
  nb::dict attributes;
  for (const AttributeUse& use : find_operator(node.op)->attributes) {
    visit_attribute(node.attributes(), use.name, [&](const auto& member) {
      attributes[to_python(use.name)] = attribute_of(member, use, element);
    });
  }
  return attributes;
}

nb::list describe(const Graph& graph) {
  nb::list regions;
  for (const Region& region : graph.regions) {
    std::vector<bool> is_computed(region.values.size());
    nb::list nodes;
    for (const Node& node : region.nodes) {
      nodes.append(describe_node(region, node));
      for (const ValueId id : node.outputs) is_computed[id] = !is_constant_node(node.op);
    }
    for (const ValueId id : region.inputs) is_computed[id] = true;
    std::vector<const Value*> values;
    std::vector<std::size_t> constants;
    for (const Value& value : region.values) {
      const bool is_whole =
          value.elements_present() >= value.type.shape.checked_count().value_or(INT64_MAX);
      if (is_whole && is_supported(value.type.dtype) && !value.is_variable &&
          !is_computed[values.size()])
        constants.push_back(values.size());
      values.push_back(&value);
    }
    regions.append(nb::make_tuple(to_python(region.name), describe(values, /*as_declared=*/true),
                                  tuple_of(region.inputs), tuple_of(region.outputs), nodes,
                                  tuple_of(constants)));
  }
  return regions;
}

nb::tuple constant_of(const Value& value) {
  const Tensor tensor{value.type, value.elements()};
  return to_python(value.widened_from == DType::Unknown
                       ? tensor.copy()
                       : tensor_of(value.declared_type(), numbers_of(tensor)));
}

}  // namespace tosaref::python
