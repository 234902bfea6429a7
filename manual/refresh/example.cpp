// docs/operators/README.md describes the notation of the examples.

#include <sstream>

#include "conformance/catalogue/draw.h"
#include "manual/refresh/sections.h"
#include "ops/node.h"
#include "reference_model/check/dataflow.h"

namespace tosaref::manual {
namespace {

constexpr Rule example_valid{Verdict::not_run, "manual.example",
                             "the notation of the other examples"};

struct Line {
  explicit Line(std::string text) : is_result(text.starts_with("->")) {
    std::ranges::replace_if(
        text, [](char each) { return each == '[' || each == ','; }, ' ');
    std::istringstream stream(text.substr(is_result ? 2 : 0));
    std::string equals;
    stream >> name >> equals;
    for (std::string word; stream >> word;) words.push_back(word);
  }

  /// Of a tensor, whose shape ends at the word with the bracket.
  [[nodiscard]] TensorType type() const {
    TensorType type{parse_dtype(words.at(0))};
    for (Index i = 1; !words.at(i - 1).ends_with(']'); ++i)
      type.shape.push_back(std::stol(words.at(i)));
    return type;
  }

  [[nodiscard]] std::vector<double> numbers(Index first) const {
    std::vector<double> values;
    for (const std::string& word : std::span(words).subspan(first)) {
      if (word != "...") values.push_back(std::stod(word));
    }
    return values;
  }

  [[nodiscard]] Tensor tensor() const {
    const TensorType given = type();
    const std::vector<double> values = numbers(1 + given.shape.rank());
    if (std::ssize(values) != given.shape.count() && words.back() != "...")
      fail(example_valid, "{} values for {}", values.size(), given);
    return tensor_of(given, values);
  }

  bool is_result;
  std::string name;
  std::vector<std::string> words;
};

void set_attribute(Attributes& attributes, const Line& line, DType element) {
  const std::string& word = line.words.at(0);
  visit_attribute(attributes, line.name, [&]<class T>(T& member) {
    if constexpr (std::is_same_v<T, Shape>) {
      for (const std::string& each : line.words) member.push_back(std::stol(each));
    } else if constexpr (std::is_same_v<T, Bytes>) {
      member = element_bytes(element, line.numbers(0).front());
    } else if constexpr (std::is_same_v<T, std::string>) {
      member = word;
    } else if constexpr (std::is_same_v<T, DType>) {
      member = parse_dtype(word);
    } else if constexpr (std::is_same_v<T, bool>) {
      member = word == "true";
    } else if constexpr (std::is_enum_v<T>) {
      member = static_cast<T>(std::ranges::find(names_of_mode<T>, word) - names_of_mode<T>.begin());
    } else {
      member = std::stoi(word);
    }
  });
}

/// An input that the example leaves out is a zero, of the type that its column has elsewhere.
Tensor zero_for(const Argument& argument, const Operator& definition,
                const std::vector<Line>& lines) {
  DType dtype = argument.type.fixed;
  for (const auto* list : {&definition.inputs, &definition.outputs}) {
    for (const Argument& other : *list) {
      const auto line = std::ranges::find(lines, other.name, &Line::name);
      if (dtype == DType::Unknown && line != lines.end() &&
          other.type.column == argument.type.column)
        dtype = type_in(argument.type, line->type().dtype);
    }
  }
  return tensor_of({dtype, {1}}, {0});
}

/// A block has many elements, and the examples repeat two.
std::string short_text(const Tensor& tensor) {
  const std::vector<double> numbers = numbers_of(tensor);
  const bool repeats = std::ssize(numbers) >= block_size &&
                       std::equal(numbers.begin() + 2, numbers.end(), numbers.begin());
  return repeats ? elements_text({{tensor.type.dtype, {2}}, tensor.data}) + " ..."
                 : elements_text(tensor);
}

std::vector<Tensor> results_of(Op op, const std::vector<Line>& lines) {
  const Operator& definition = *find_operator(op);
  // These give their value as it is, and no graph can return a shape or a declaration.
  if (definition.is(Family::constant)) return {lines.front().tensor()};

  std::vector<Tensor> inputs;
  for (const Argument& argument : definition.inputs) {
    const std::size_t before = inputs.size();
    for (const Line& line : lines) {
      if (line.name == argument.name && !line.is_result) inputs.push_back(line.tensor());
    }
    if (inputs.size() == before && !argument.is_optional)
      inputs.push_back(zero_for(argument, definition, lines));
  }
  Attributes attributes;
  std::vector<TensorType> outputs;
  for (const Line& line : lines) {
    if (line.is_result && !definition.is(Operation::declare)) outputs.push_back(line.type());
    if (definition.has_attribute(line.name))
      set_attribute(attributes, line, inputs.front().type.dtype);
  }

  LoneOperator lone(op, inputs, outputs, attributes);
  if (is_control_flow(op)) {
    lone.subgraphs = {adding_region("add_one", outputs, 1),
                      adding_region("subtract_one", outputs, -1),
                      below_region("first_below_five", outputs, 5)};
  }
  if (outputs.empty() || outputs.front().dtype != DType::Size) return lone.run();
  TestCase test = lone.test_case();
  const Region& main = test.graph.regions.front();
  test.options.outputs = {
      main.values[std::ranges::find(main.nodes, op, &Node::op)->outputs.front()].name};
  return Session(Model(test.graph, test.options)).run(test.inputs);
}

}  // namespace

std::vector<std::string> worked_example(Op op, std::vector<std::string> lines) {
  const std::vector<Line> parsed(lines.begin(), lines.end());
  const std::vector<Tensor> results = results_of(op, parsed);
  auto result = results.begin();
  for (std::string& line : lines) {
    if (line.starts_with("->"))
      line = line.substr(0, line.find(']') + 1) + " " + short_text(*result++);
  }
  return lines;
}

}  // namespace tosaref::manual
