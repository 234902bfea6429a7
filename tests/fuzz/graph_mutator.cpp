// Changed bytes mostly make a file that the verifier refuses. These changes keep it a graph, so
// that they reach the rules, the planner and the kernels.

#include <algorithm>
#include <cstring>

#include "conformance/catalogue/random_graph.h"
#include "reference_model/files/graph_file.h"
#include "tests/fuzz/fuzzing.h"

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t most);

namespace tosaref::testing {
namespace {

class Mutator {
 public:
  Mutator(Graph& graph, Random& random)
      : graph_(graph), random_(random), region_(any(graph.regions)) {}

  void mutate() {
    if (region_.values.empty() || region_.nodes.empty()) return;
    Node& node = any(region_.nodes);
    Value& value = any(region_.values);
    switch (random_.between(0, 15)) {
      case 0: node.op = node.attribute_table = random_.pick(all_operators()); break;
      case 1: rewire(random_.one_in(4) ? node.outputs : node.inputs); break;
      case 2: rewire(random_.one_in(2) ? region_.outputs : region_.inputs); break;
      case 3: std::swap(node, any(region_.nodes)); break;
      case 4: value.is_variable = !value.is_variable; break;
      case 5: retype(value.type.dtype, any_type()); break;
      case 6: resize_all(value.type.shape.empty() ? 1 : any(value.type.shape)); break;
      case 7:
      case 8:
        change(value.type.shape);
        // A file gives a shape_t only a length.
        if (value.type.dtype == DType::Size) value.type.shape = {random_.between(0, 9)};
        refill(value);
        break;
      case 9:
      case 10:
      case 11: change_element(value); break;
      default: change_attribute(node);
    }
    // The shapes of the results then follow from the change.
    if (!random_.one_in(3)) open_results();
  }

 private:
  template <class List>
  typename List::value_type& any(List& list) {
    return list[random_.between(0, std::ssize(list) - 1)];
  }

  Index number(Index near) {
    if (random_.one_in(2)) return random_.between(-1, 9);
    if (random_.one_in(2)) return near / 2 + random_.between(-2, 70);
    const Index power = Index{1} << random_.pick<Index>({7, 8, 13, 15, 16, 30, 31, 31, 32, 62});
    return random_.one_in(8) ? random_.pick({INT64_MIN, INT64_MAX})
                             : (random_.one_in(4) ? -power : power - random_.between(0, 1));
  }

  DType any_type() { return random_.pick(find_operator(Op::CONST)->rows).types.front(); }

  void change(Shape& list) {
    if (list.empty() || random_.one_in(10)) {
      list.push_back(number(1));
    } else if (random_.one_in(10)) {
      list.pop_back();
    } else {
      Index& entry = any(list);
      entry = number(entry);
    }
  }

  void rewire(std::vector<ValueId>& ids) {
    const auto id = static_cast<ValueId>(random_.between(0, std::ssize(region_.values) - 1));
    if (ids.empty() || random_.one_in(4)) {
      ids.push_back(id);
    } else if (random_.one_in(6)) {
      ids.pop_back();
    } else {
      any(ids) = id;
    }
  }

  /// Gives a constant as many bytes as its type now needs.
  static void refill(Value& value) {
    if (value.data.empty()) return;
    const Buffer old = std::exchange(value.data, {});
    if (value.type.shape.checked_count().value_or(INT64_MAX) > 4096) return;
    value.data = Buffer::allocate(value.type.size_in_bytes());
    for (Index i : range(value.data.size())) value.data.data()[i] = old.data()[i % old.size()];
  }

  void retype(DType from, DType to) {
    for (Value& value : region_.values) {
      if (value.type.dtype != from) continue;
      value.type.dtype = to;
      refill(value);
    }
  }

  /// Sizes that were equal stay equal.
  void resize_all(Index from) {
    const Index to = number(8);
    for (Value& value : region_.values) {
      if (value.type.dtype == DType::Size) continue;
      std::ranges::replace(value.type.shape, from, to);
      refill(value);
    }
  }

  void change_element(Value& value) {
    const Index size = element_size(value.type.dtype);
    if (size == 0 || size > 8 || value.data.size() < size) return;
    value.data = Buffer::copy_of(value.data.bytes());
    const Index bits = number(0);
    std::memcpy(value.data.data() + size * random_.between(0, value.data.size() / size - 1), &bits,
                size);
  }

  void change_attribute(Node& node) {
    const Operator* definition = find_operator(node.op);
    if (definition == nullptr || definition->attributes.empty()) return;
    Attributes attributes = node.attributes();
    visit_attribute(attributes, random_.pick(definition->attributes).name, [&]<class T>(T& member) {
      if constexpr (std::is_same_v<T, Shape>) {
        change(member);
      } else if constexpr (std::is_same_v<T, std::string>) {
        member = any(graph_.regions).name;
      } else if constexpr (std::is_same_v<T, Bytes>) {
        if (!member.empty()) any(member) = static_cast<std::byte>(random_.next());
      } else if constexpr (std::is_same_v<T, bool>) {
        member = !member;
      } else {
        member = static_cast<T>(number(0));
      }
    });
    node.set_attributes(attributes);
  }

  void open_results() {
    for (const Node& node : region_.nodes) {
      for (const ValueId id : node.outputs) {
        Value& value = region_.values[id];
        if (node.inputs.empty() || value.is_variable || value.type.dtype == DType::Size) continue;
        value.is_unranked = true;
        value.type.shape = {};
      }
    }
  }

  Graph& graph_;
  Random& random_;
  Region& region_;
};

/// Empty if the file holds no graph.
Buffer mutated(const Buffer& file, Random& random) {
  Buffer result;
  attempt([&] {
    Graph graph =
        random.one_in(100) ? random_graph(random, random.between(1, 4)).graph : parse_graph(file);
    if (graph.regions.empty()) return;
    Mutator(graph, random).mutate();
    result = serialize_graph(graph);
  });
  return result;
}

}  // namespace
}  // namespace tosaref::testing

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                               std::size_t most, unsigned seed) {
  using namespace tosaref;
  Random random(seed);
  const Buffer file =
      random.one_in(4) ? Buffer() : testing::mutated(testing::buffer_of(data, size), random);
  if (file.empty() || std::cmp_greater(file.size(), most))
    return LLVMFuzzerMutate(data, size, most);
  std::memcpy(data, file.data(), file.size());
  return file.size();
}
