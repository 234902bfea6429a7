#include <algorithm>
#include <cmath>
#include <cstring>

#include "debug/reduce/simplifications.h"
#include "quant/tensor_values.h"

namespace tosaref {
namespace {

/// Each is nearer to 0 in some entry, and further in none.
std::vector<Shape> plainer_lists(const Shape& list) {
  std::vector<Shape> lists;
  for (const Index plain : {0, 1}) {
    for (Index& entry : lists.emplace_back(list)) entry = std::clamp(entry, -plain, plain);
  }
  for (Index i : range(list.rank())) {
    const Index sign = list[i] < 0 ? -1 : 1;
    for (const Index entry : {Index{0}, sign, 2 * sign, list[i] / 2, list[i] - sign}) {
      if (std::abs(entry) < std::abs(list[i])) lists.emplace_back(list)[i] = entry;
    }
  }
  std::erase(lists, list);
  return lists;
}

std::vector<Attributes> plainer_attributes(const Node& node) {
  std::vector<Attributes> all;
  for (const AttributeUse& use : find_operator(node.op)->attributes) {
    Attributes changed = node.attributes();
    visit_attribute(changed, use.name, [&]<class T>(T& member) {
      const auto add = [&](const T& value) {
        if (std::exchange(member, value) != value) all.push_back(changed);
      };
      if constexpr (std::is_same_v<T, Shape>) {
        std::ranges::for_each(plainer_lists(member), add);
      } else if constexpr (std::is_same_v<T, bool>) {
        add(false);
      } else if constexpr (std::is_same_v<T, NanMode> || std::is_same_v<T, Rounding>) {
        add(T{1});
      }
    });
  }
  return all;
}

/// How long a number takes to read.
std::pair<std::size_t, double> effort_of(const Tensor& tensor, Index offset) {
  const double value = number_at(tensor, offset);
  return {decimal_text(tensor.data.data(), tensor.type.dtype, offset).size(),
          std::isnan(value) ? INFINITY : std::fabs(value)};
}

std::vector<double> rounder_numbers(double value) {
  std::vector<double> numbers{0, 1, -1};
  if (!std::isnormal(value)) return numbers;
  const double decade = std::pow(10, std::floor(std::log10(std::fabs(value))));
  numbers.insert(numbers.end(), {std::copysign(2, value), std::copysign(decade, value),
                                 std::round(value / decade) * decade, std::trunc(value)});
  return numbers;
}

}  // namespace

bool simplify_wiring(const Candidate& test, const Offer& offer) {
  const Region& main = test.main();
  for (Index i : range(main.outputs.size() > 1 ? std::ssize(main.outputs) : 0)) {
    Candidate fewer = test;
    fewer.main().outputs = {main.outputs[i]};
    if (offer(std::move(fewer))) return true;
  }
  for (const Node& node : main.nodes) {
    if (node.inputs.empty() || std::ranges::count(main.outputs, node.outputs.front()) > 0) continue;
    Candidate shorter = test;
    for (Node& user : shorter.main().nodes)
      std::ranges::replace(user.inputs, node.outputs.front(), node.inputs.front());
    if (offer(std::move(shorter))) return true;
  }
  return false;
}

bool simplify_attributes(const Candidate& test, const Offer& offer) {
  for (Index id : range(std::ssize(test.main().nodes))) {
    const Node& node = test.main().nodes[id];
    for (const Attributes& attributes : plainer_attributes(node)) {
      Candidate plainer = test;
      plainer.main().nodes[id].set_attributes(attributes);
      if (offer(std::move(plainer))) return true;
    }
    for (const ValueId input : node.inputs) {
      if (!test.is_leaf(input) || test.tensor(input).type.dtype != DType::Size) continue;
      // A new shape follows from the input's, but for axes of size 1.
      const bool is_new_shape = test.operand(node, Role::new_shape) == input;
      for (const Shape& entries : is_new_shape
                                      ? std::vector<Shape>{test.entries(input).without_ones()}
                                      : plainer_lists(test.entries(input))) {
        Candidate plainer = test;
        plainer.set(input, shape_of(entries));
        if (offer(std::move(plainer))) return true;
      }
    }
  }
  return false;
}

bool simplify_values(const Candidate& test, ValueId leaf, const Offer& offer) {
  const Tensor tensor = test.tensor(leaf);
  if (tensor.type.dtype == DType::Size || is_block_scaled(tensor.type.dtype)) return false;
  const Index count = tensor.type.shape.count();
  const auto offer_with = [&](Index first, Index last, double value) {
    const Tensor changed = tensor.copy();
    bool is_simpler = false;
    for (Index i : range(first, last)) {
      store_number(changed, i, value);
      if (effort_of(tensor, i) < effort_of(changed, i)) return false;
      is_simpler |= effort_of(changed, i) < effort_of(tensor, i);
    }
    Candidate simpler = test;
    simpler.set(leaf, changed);
    return is_simpler && offer(std::move(simpler));
  };
  if (offer_with(0, count, 0) || offer_with(0, count, 1)) return true;

  constexpr Index most_parts = 8;
  for (Index parts = 2; parts <= most_parts && parts < count; parts *= 2) {
    for (Index part : range(parts)) {
      if (offer_with(count * part / parts, count * (part + 1) / parts, 0)) return true;
    }
  }
  for (Index i : range(count <= 2 * most_parts ? count : 0)) {
    for (const double value : rounder_numbers(number_at(tensor, i))) {
      if (offer_with(i, i + 1, value)) return true;
    }
  }
  return false;
}

}  // namespace tosaref
