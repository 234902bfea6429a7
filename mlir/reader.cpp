// The mapping from the tree to a Graph.
#include "mlir/reader.h"

#include <algorithm>
#include <charconv>
#include <set>

#include "mlir/attributes.h"
#include "mlir/constant_reader.h"
#include "mlir/functions.h"
#include "mlir/inferred_sizes.h"
#include "mlir/open_region.h"
#include "ops/node.h"
#include "quant/float_environment.h"

namespace tosaref::mlir {
namespace {

/// What an SSA name stands for.
struct Binding {
  OpenRegion* region;
  ValueId id;
  const Type* type;
};
using Bindings = std::vector<Binding>;

/// The names of one block.
struct Frame {
  OpenRegion& region;
  const Frame* outer;  ///< null in a function, which sees none of its caller's names
  std::unordered_map<std::string_view, Bindings> names;
};

bool is_same_type(const Type& a, const Type& b) {
  return a.dtype == b.dtype && a.sizes == b.sizes && a.is_unranked == b.is_unranked;
}

/// Whether the operator gives the same bits for unsigned elements, or has an attribute for them.
bool suits_unsigned(const Operator& definition) {
  return definition.is(Family::movement) || definition.is(Family::indexed) ||
         definition.is(Family::constant) || definition.is(Family::control) ||
         definition.is(Family::custom) || definition.is(Family::shape) ||
         definition.is(Operation::copy) || definition.is(Operation::measure) ||
         definition.is(Operation::rescale) || definition.is(Operation::test_equality) ||
         definition.takes(Role::condition);
}

/// `"file":3:8` becomes file:3:8.
std::string exporter_location(std::string_view location) {
  constexpr std::size_t longest = 4096;
  if (location.empty()) return "";
  const std::size_t closing = location.rfind('"');
  return unescaped(location.substr(1, std::min(closing - 1, longest))) +
         std::string(location.substr(closing + 1, longest));
}

/// Arm's translator notes it, as in "1.1.0d".
Version version_in(const Source& source, const Entries& module_attributes) {
  Version version;
  const Attribute* noted = find(module_attributes, "tosa.fbs_version");
  if (noted == nullptr) return version;
  if (noted->text.starts_with("1.1")) return draft_version;
  if (!noted->text.starts_with("1.0") && !noted->text.starts_with("0.100"))
    source.fail_at(noted->at, version_is_known, "a TOSA {} file", printable(noted->text));
  if (const std::string_view text = noted->text; text.starts_with("1.0."))
    std::from_chars(text.data() + 4, text.data() + text.size(), version.patch);
  return version;
}

class Reader {
 public:
  Reader(Source source, const Limits& limits)
      : parser_(std::move(source)),
        source_(parser_.source),
        functions_(parser_),
        constants_(parser_, limits) {}

  Graph read(const std::string& function_name) {
    const Statement& function = functions_.chosen(function_name);
    const Type& signature = functions_.signature_of(function);
    graph_ = {version_in(source_, parser_.module_attributes), {Region{}}};
    OpenRegion main("main", nullptr, names_);
    for (const Statement& each : parser_.declarations) {
      if (each.name == "tosa.variable") main.variable_like(declare_variable(each));
    }

    // The noted names come first, so that no other value takes one.
    const Block& body = parser_.body_of(function);
    std::vector<std::string> inputs = input_names(function, std::ssize(body.parameters));
    std::vector<std::string> outputs = output_names(function, std::ssize(signature.results));
    for (std::string& name : inputs) name = name.empty() ? "" : names_.claim(name);
    for (const std::string& name : outputs) {
      if (!name.empty() && names_.claim(name) == name) reserved_.insert(name);
    }
    const Bindings results = read_function(function, main, add_parameters(body, main, inputs));
    for (Index i : range(std::ssize(results)))
      add_output(main, results[i].id, outputs[i], function);
    graph_.regions.front() = std::move(main.region);
    return std::move(graph_);
  }

 private:
  [[nodiscard]] Value value_of(const Type& type, const Position& at) const {
    const bool is_tensor =
        type.kind == Type::tensor && type.dtype != DType::Unknown && type.dtype != DType::Size;
    if (!is_tensor && type.kind != Type::shape)
      source_.fail_at(at, type_is_tosa, "{}", quote(type.text));
    return {.type = {type.dtype, type.sizes}, .is_unranked = type.is_unranked};
  }

  const Value& declare_variable(const Statement& statement) {
    Value variable{.name = text_attribute(statement, "sym_name"),
                   .is_variable = true,
                   .source = source_.line_at(statement.at)};
    const Attribute* type = find(statement.attributes, "type");
    const Attribute* shape = find(statement.attributes, "var_shape");
    if (const Attribute* initial = find(statement.attributes, "initial_value")) {
      const Tensor& tensor = constants_.read(*initial);
      variable.type = tensor.type;
      variable.data = tensor.data;
    } else if (type != nullptr && shape != nullptr &&
               constants_.read(*shape).type.dtype == DType::Size) {
      const Tensor& sizes = constants_.read(*shape);
      variable.type = {
          type->kind == Attribute::type ? type->of_type->dtype : element_type_called(type->text),
          {sizes.data.as<Index>(), sizes.data.as<Index>() + sizes.type.shape.count()}};
    } else if (type != nullptr && type->kind == Attribute::type) {
      const Value declared = value_of(*type->of_type, type->at);
      variable.type = declared.type;
      variable.is_unranked = declared.is_unranked;
    } else {
      source_.fail_at(statement.at, well_formed, "a variable without its type");
    }
    if (variable.name.empty() || names_.claim(variable.name) != variable.name)
      source_.fail_at(statement.at, symbol_distinct, "a variable that cannot be called {}",
                      quote(variable.name));
    return variables_[variable.name] = variable;
  }

  Bindings add_parameters(const Block& block, OpenRegion& region,
                          const std::vector<std::string>& noted = {}) {
    Bindings bindings;
    for (const auto& [name, type] : block.parameters) {
      Value value = value_of(*type, name.at);
      const bool is_noted = !noted.empty() && !noted[bindings.size()].empty();
      value.name = is_noted ? noted[bindings.size()] : names_.claim(std::string(name.text));
      value.source = source_.line_at(name.at);
      bindings.push_back(
          {&region, region.region.inputs.emplace_back(region.add_value(std::move(value))), type});
    }
    return bindings;
  }

  /// A value has one name. So one that is an input or an output already is copied.
  void add_output(OpenRegion& main, ValueId id, std::string name, const Statement& function) {
    const std::string own = main.region.values[id].name;
    const bool is_taken = !outputs_.insert(id).second || is_input(main.region, id);
    if (const std::optional<ValueId> variable = variable_that_is(main.region, id, name))
      return main.output(*variable);
    const bool is_numbered = own.empty() || (own.front() >= '0' && own.front() <= '9');
    if (name == own || (name.empty() && !is_taken && !is_numbered)) return main.output(id);
    if (reserved_.erase(name) == 0)
      name =
          names_.claim(name.empty() ? fmt::format("result-{}", main.region.outputs.size()) : name);
    if (is_taken) {
      const Value& original = main.region.values[id];
      const ValueId copy = main.add_value(
          {.type = original.type, .is_unranked = original.is_unranked, .source = original.source});
      main.connect(Op::IDENTITY, {id}, {copy}).source = source_.line_at(function.at);
      id = copy;
    }
    main.output(id, name);
  }

  static bool is_input(const Region& region, ValueId id) {
    return std::ranges::binary_search(region.inputs, id);
  }

  /// An output that has a variable's name and its last value is that variable.
  [[nodiscard]] std::optional<ValueId> variable_that_is(const Region& region, ValueId id,
                                                        const std::string& name) const {
    if (!variables_.contains(name)) return std::nullopt;
    for (auto node = region.nodes.rbegin(); node != region.nodes.rend(); ++node) {
      if (node->op != Op::IDENTITY || node->inputs.size() != 1 ||
          !region.values[node->inputs[0]].is_variable)
        break;
      if (node->outputs[0] == id && region.values[node->inputs[0]].name == name)
        return node->inputs[0];
    }
    return std::nullopt;
  }

  void require_types(const Bindings& values, const std::vector<const Type*>& types,
                     const Position& at) const {
    if (values.size() != types.size())
      source_.fail_at(at, well_formed, "{} for {}", counted(std::ssize(values), "value"),
                      counted(std::ssize(types), "type"));
    for (Index i : range(std::ssize(values))) {
      if (!is_same_type(*values[i].type, *types[i]))
        source_.fail_at(at, well_formed, "a value of {}, in place of {}",
                        quote(values[i].type->text), quote(types[i]->text));
    }
  }

  Bindings read_function(const Statement& function, OpenRegion& region, const Bindings& arguments) {
    if (!running_.insert(&function).second)
      source_.fail_at(function.at, dialect_is_tosa,
                      "a function that calls itself, which TOSA cannot do");
    const Type& signature = functions_.signature_of(function);
    const Block& body = parser_.body_of(function);
    require_types(arguments, signature.inputs, function.at);
    Bindings results = read_block(body, {region, nullptr}, arguments, function.at);
    require_types(results, signature.results,
                  body.statements.empty() ? function.at : body.statements.back().at);
    running_.erase(&function);
    return results;
  }

  /// Returns what the block returns or yields.
  Bindings read_block(const Block& block, Frame frame, const Bindings& arguments,
                      const Position& at) {
    const Nesting nesting(depth_, source_, at);
    std::vector<const Type*> types;
    types.reserve(block.parameters.size());
    for (const Parameter& parameter : block.parameters) types.push_back(parameter.type);
    require_types(arguments, types, at);
    for (Index i : range(std::ssize(arguments)))
      bind(frame, block.parameters[i].name, {arguments[i]});

    for (const Statement& statement : block.statements) {
      if (++statements_done_ > 64 * parser_.statements_read + 1'000'000)
        source_.fail_at(statement.at, expansion_bounded, "more");
      Bindings operands = operands_of(statement, frame);
      if (statement.name == "func.return" || statement.name == "tosa.yield") {
        if (&statement != &block.statements.back())
          source_.fail_at(statement.at, well_formed, "{} before the end of its block",
                          statement.name);
        return operands;
      }
      require_named_results(statement);
      const Bindings results = read_statement(statement, frame, operands);
      auto next = results.begin();
      for (const Name& name : statement.results) {
        bind(frame, name, {next, next + name.number});
        next += name.number;
      }
    }
    return {};
  }

  void require_named_results(const Statement& statement) const {
    const Index count = std::ssize(statement.result_types);
    Index named = 0;
    for (const Name& name : statement.results) named += std::min(name.number, count + 1);
    if (!statement.results.empty() && named != count)
      source_.fail_at(statement.at, well_formed, "names that do not fit its {}",
                      counted(count, "result"));
  }

  void bind(Frame& frame, const Name& name, Bindings bindings) const {
    if (!frame.names.emplace(name.text, std::move(bindings)).second)
      source_.fail_at(name.at, well_formed, "%{} is defined twice", printable(name.text));
  }

  Bindings operands_of(const Statement& statement, const Frame& frame) const {
    Bindings operands;
    for (const Name& use : statement.operands) {
      const Frame* owner = &frame;
      while (owner != nullptr && !owner->names.contains(use.text)) owner = owner->outer;
      if (owner == nullptr)
        source_.fail_at(use.at, well_formed, "%{} is not defined before this use",
                        printable(use.text));
      const Bindings& named = owner->names.at(use.text);
      if (use.number >= std::ssize(named))
        source_.fail_at(use.at, well_formed, "%{} has only {}", printable(use.text),
                        counted(std::ssize(named), "result"));
      const auto& [region, id, type] = named[use.number];
      operands.push_back({&frame.region, frame.region.local(*region, id), type});
    }
    if (!statement.operand_types.empty())
      require_types(operands, statement.operand_types, statement.at);
    return operands;
  }

  Bindings read_statement(const Statement& statement, Frame& frame, const Bindings& operands) {
    if (statement.name == "func.call") {
      Bindings results = read_function(functions_.called_by(statement), frame.region, operands);
      require_types(results, statement.result_types, statement.at);
      return results;
    }
    const Op op = statement.name == "arith.constant" ? Op::CONST
                  : is_retyping(statement.name)      ? Op::IDENTITY
                                                     : operator_called(statement.name);
    if (op == Op::UNKNOWN) refuse_operation(source_, statement);
    const Operator& definition = *find_operator(op);
    if (std::ssize(statement.regions) != (definition.is(Family::control) ? 2 : 0))
      source_.fail_at(statement.at, well_formed, "{} with {}", statement.name,
                      counted(std::ssize(statement.regions), "region"));

    OpenRegion& region = frame.region;
    const std::shared_ptr<const SourceLine> line = source_.line_at(statement.at);
    Node node;
    node.op = op;
    for (const Binding& operand : operands) node.inputs.push_back(operand.id);
    Bindings results = add_results(statement, region, line);
    for (const Binding& result : results) node.outputs.push_back(result.id);
    if (definition.is(Family::constant)) {
      add_data(statement, region.region, node);
    } else if (definition.is(Family::variable)) {
      if (!access_variable(statement, region, node)) return results;
    } else {
      Attributes attributes = read_attributes(
          source_, statement, op, operands.empty() ? DType::Unknown : operands.front().type->dtype);
      apply_signedness(statement, definition, operands, attributes);
      if (definition.is(Family::control)) add_subgraphs(statement, frame, node, attributes);
      if (!definition.attributes.empty()) node.set_attributes(std::move(attributes));
    }

    const auto first = static_cast<NodeId>(region.region.nodes.size());
    if (!results.empty())
      infer_sizes(region, op, node.inputs, Value(region.region.values[results.front().id]));
    node.attribute_table = node.op;
    node.location = exporter_location(statement.location);
    region.region.nodes.push_back(std::move(node));
    region.finish_nodes(first, line);
    return results;
  }

  Bindings add_results(const Statement& statement, OpenRegion& region,
                       const std::shared_ptr<const SourceLine>& line) {
    std::vector<std::string> names;
    for (const Name& name : statement.results) {
      for (Index i : range(name.number))
        names.push_back(name.number == 1 ? std::string(name.text)
                                         : fmt::format("{}#{}", name.text, i));
    }
    names.resize(statement.result_types.size(), "unused");
    if (std::string noted = text_attribute(statement, "tosa.tensor_name");
        !noted.empty() && names.size() == 1)
      names = {std::move(noted)};
    Bindings results;
    for (const Type* type : statement.result_types) {
      Value value = value_of(*type, statement.at);
      value.name = names_.claim(names[results.size()]);
      value.source = line;
      results.push_back({&region, region.add_value(std::move(value)), type});
    }
    return results;
  }

  void add_data(const Statement& statement, Region& region, const Node& node) {
    const bool is_tosa = statement.name != "arith.constant";
    if (is_tosa) std::ignore = read_attributes(source_, statement, node.op, DType::Unknown);
    const Attribute* attribute = find(statement.attributes, is_tosa ? "values" : "value");
    if (attribute == nullptr || node.outputs.size() != 1)
      source_.fail_at(statement.at, well_formed,
                      "a constant without its values, or without one result");
    const Tensor& tensor = constants_.read(*attribute);
    Value& value = region.values[node.outputs.front()];
    // LLVM lets an empty shape have one entry.
    const bool is_empty_shape = value.type == TensorType{DType::Size, {0}};
    if (tensor.type.dtype != value.type.dtype ||
        (!value.allows(tensor.type.shape) && !is_empty_shape))
      source_.fail_at(statement.at, well_formed, "values of {}, for a result of {}", tensor.type,
                      declaration_text(value));
    if (is_empty_shape) return;
    value.resolve(tensor.type.shape);
    value.data = tensor.data;
  }

  /// Through IDENTITY, which takes any type and which every tool has. False for a declaration.
  bool access_variable(const Statement& statement, OpenRegion& region, Node& node) {
    if (is_of(node.op, Operation::declare)) {
      region.variable_like(declare_variable(statement));
      return false;
    }
    const auto found = variables_.find(text_attribute(statement, "name"));
    if (found == variables_.end())
      source_.fail_at(statement.at, well_formed, "no tosa.variable is called {}",
                      quote(text_attribute(statement, "name")));
    (find_operator(node.op)->takes(Role::variable) ? node.inputs : node.outputs)
        .push_back(region.variable_like(found->second));
    node.op = Op::IDENTITY;
    return true;
  }

  /// LLVM casts an unsigned type by its value. Elsewhere, to take it as signed would be wrong.
  void apply_signedness(const Statement& statement, const Operator& definition,
                        const Bindings& operands, Attributes& attributes) const {
    const auto is_unsigned = [](const Type* type) { return type->is_unsigned; };
    const bool takes_unsigned = std::ranges::any_of(operands, is_unsigned, &Binding::type);
    const bool gives_unsigned = std::ranges::any_of(statement.result_types, is_unsigned);
    if (suits_unsigned(definition) || (!takes_unsigned && !gives_unsigned)) return;
    if (!definition.has_attribute("input_unsigned") || operands.empty() ||
        statement.result_types.empty() ||
        (gives_unsigned && is_floating_point(operands.front().type->dtype)))
      source_.fail_at(statement.at, signedness_explicit, "{} with an unsigned type",
                      statement.name);
    const DType to = statement.result_types.front()->dtype;
    attributes.input_unsigned |=
        takes_unsigned &&
        (is_floating_point(to) || bit_width(to) > bit_width(operands.front().type->dtype));
  }

  /// What either region captures is added to the operator's list, and a loop passes it on.
  void add_subgraphs(const Statement& statement, Frame& frame, Node& node, Attributes& attributes) {
    const Operator& definition = *find_operator(node.op);
    const Index number = ++control_flow_count_;
    std::deque<OpenRegion> subgraphs;
    std::set<ValueId> captured;
    for (const Block& block : statement.regions) {
      const std::string_view key = definition.attributes[subgraphs.size()].name;
      OpenRegion& subgraph = subgraphs.emplace_back(
          fmt::format("{}-{}", key.substr(0, key.find('_')), number), &frame.region, names_);
      visit_attribute(attributes, key, [&]<class T>(T& member) {
        if constexpr (std::is_same_v<T, std::string>) member = subgraph.region.name;
      });
      for (const Binding& result :
           read_block(block, {subgraph, &frame}, add_parameters(block, subgraph), statement.at))
        subgraph.output(result.id);
      captured.insert(subgraph.captured.begin(), subgraph.captured.end());
    }
    for (const ValueId id : captured) {
      node.inputs.push_back(id);
      for (OpenRegion& subgraph : subgraphs)
        subgraph.region.inputs.push_back(subgraph.local(frame.region, id));
      if (!definition.is(Operation::loop)) continue;
      subgraphs.back().output(subgraphs.back().region.inputs.back());
      Value passed = frame.region.region.values[id];
      passed.name = names_.claim(passed.name);
      node.outputs.push_back(frame.region.add_value(std::move(passed)));
    }
    for (OpenRegion& subgraph : subgraphs) graph_.regions.push_back(std::move(subgraph.region));
  }

  Parser parser_;
  const Source& source_;
  Functions functions_;
  ConstantReader constants_;
  Graph graph_;
  TensorNames names_;
  std::set<std::string> reserved_;  ///< for outputs
  std::set<ValueId> outputs_;
  std::map<std::string, Value> variables_;
  std::set<const Statement*> running_;
  Index depth_ = 0;
  Index statements_done_ = 0;
  Index control_flow_count_ = 0;
};

}  // namespace

bool is_text(std::string_view contents) {
  // A flatbuffer has a zero among its first bytes.
  if (contents.substr(0, 64).find('\0') != std::string_view::npos) return false;
  const Source source{contents};
  Scanner in(source);
  const std::string_view word = in.next_word();
  if (word == "module" || word == "func" || word.find('.') != std::string_view::npos ||
      in.sees("{-#"))
    return true;
  const std::size_t offset = in.here().offset;
  return (in.accept("\"") || in.accept("#") || in.accept("!") || in.accept("%")) &&
         in.here().offset == offset + 1 && is_name_letter(in.peek());
}

Graph read(std::string_view text, const std::string& file, const std::string& function,
           const Limits& limits) {
  const DefaultFloatEnvironment rounding;
  return Reader({text, file.empty() ? "<text>" : file}, limits).read(function);
}

}  // namespace tosaref::mlir
