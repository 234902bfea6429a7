#include "mlir/writer.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "mlir/attributes.h"
#include "mlir/constant_writer.h"
#include "mlir/open_region.h"
#include "ops/node.h"
#include "quant/float_environment.h"

namespace tosaref::mlir {
namespace {

struct Typed {
  std::string name;  ///< with its %
  std::string type;
};
using TypedList = std::vector<Typed>;

template <class List, class Text>
std::string joined(const List& list, Text text_of) {
  std::string text;
  for (const auto& each : list) text += (text.empty() ? "" : ", ") + std::invoke(text_of, each);
  return text;
}

std::string names_in(const TypedList& list) { return joined(list, &Typed::name); }
std::string types_in(const TypedList& list) { return joined(list, &Typed::type); }
std::string declarations_in(const TypedList& list) {
  return joined(list, [](const Typed& each) { return each.name + ": " + each.type; });
}

std::string signature_text(const TypedList& inputs, const TypedList& results) {
  return fmt::format(fmt::runtime(results.size() == 1 ? "({}) -> {}" : "({}) -> ({})"),
                     types_in(inputs), types_in(results));
}

std::string name_annotation(const std::string& name) {
  return fmt::format("{{tosa.tensor_name = {}}}", string_literal(name));
}

std::string dictionary_entries(const std::vector<WrittenAttribute>& attributes) {
  return joined(attributes, [](const WrittenAttribute& each) {
    return fmt::format("{} = {}", each.name, each.value);
  });
}

bool has_right_count(const std::vector<Argument>& arguments, std::size_t count) {
  const bool is_open = std::ranges::any_of(
      arguments, [](const Argument& each) { return each.is_list || each.is_optional; });
  return is_open ? count + 1 >= arguments.size() : count == arguments.size();
}

/// One use of a region. A region that several operators run is written out for each.
struct Written {
  explicit Written(const Region& region)
      : region(region), names(region.values.size()), is_defined(region.values.size()) {
    for (const ValueId id : region.inputs) is_defined[id] = true;
    for (const Node& node : region.nodes) {
      for (const ValueId id : node.outputs)
        is_defined[id] = is_defined[id] || !is_constant_node(node.op);
    }
  }

  const Region& region;
  std::vector<std::string> names;
  std::vector<bool> is_defined;  ///< false for a constant that is yet to be written
};

class Writer {
 public:
  Writer(const Graph& graph, const Style& style) : graph_(graph), style_(style) {
    for (const Region& region : graph.regions) {
      regions_.emplace(region.name, &region);
      budget_ += 64 * std::ssize(region.nodes);
    }
  }

  std::string write() {
    if (graph_.regions.empty()) fail(graph_expressible, "a graph without a region");
    const Version& version = graph_.version;
    const std::string attributes =
        fmt::format("{{tosa.fbs_version = \"{}.{}.{}{}\"}}", version.major, version.minor,
                    version.patch, version.draft ? "d" : "");
    line(is_generic() ? "\"builtin.module\"() ({" : "module attributes " + attributes + " {");
    ++depth_;
    write_variables();
    write_function();
    --depth_;
    line(is_generic() ? "}) " + attributes + " : () -> ()" : "}");
    return std::move(text_);
  }

 private:
  [[nodiscard]] bool is_generic() const { return style_.syntax == Syntax::generic; }

  void start_line() { text_.append(2 * depth_, ' '); }
  void line(const std::string& content) {
    start_line();
    text_.append(content).append("\n");
  }

  static std::string checked_type(const Value& value) {
    if (!value.is_declared || !is_supported(value.type.dtype))
      fail(graph_expressible, "{} has no type that TOSA knows", quote(value.name));
    return type_text(value);
  }

  std::string fresh_name(std::string wanted) {
    const bool is_number =
        !wanted.empty() && wanted.find_first_not_of("0123456789") == std::string::npos;
    if (is_number && wanted.size() < 10 && numbers_.insert(wanted).second) return "%" + wanted;
    std::ranges::replace_if(wanted, std::not_fn(is_name_letter), '_');
    if (wanted.empty() || (wanted.front() >= '0' && wanted.front() <= '9')) wanted.insert(0, "_");
    return "%" + names_.claim(wanted);
  }

  /// Each read and write of a variable is a value of its own.
  Typed named(Written& scope, ValueId id) {
    const Value& value = scope.region.values[id];
    if (scope.names[id].empty() || value.is_variable) scope.names[id] = fresh_name(value.name);
    return {scope.names[id], checked_type(value)};
  }

  TypedList named(Written& scope, const std::vector<ValueId>& ids) {
    TypedList list;
    for (const ValueId id : ids) list.push_back(named(scope, id));
    return list;
  }

  /// Writes what must come before their use: constants, and the reads of variables.
  TypedList operands(Written& scope, const std::vector<ValueId>& ids) {
    TypedList list;
    for (const ValueId id : ids) {
      const Value& value = scope.region.values[id];
      const Typed& operand = list.emplace_back(named(scope, id));
      if (value.is_variable) {
        write_read(value, operand);
      } else if (!scope.is_defined[id] && value.has_data()) {
        write_constant(scope, id);
      }
    }
    return list;
  }

  void write_variables() {
    std::map<std::string_view, const Value*> variables;
    std::vector<std::string_view> order;
    for (const Region& region : graph_.regions) {
      for (const Value& value : region.values) {
        if (!value.is_variable) continue;
        const Value*& chosen = variables[value.name];
        if (chosen == nullptr) order.push_back(value.name);
        if (chosen == nullptr || (!chosen->has_data() && chosen->type == value.type))
          chosen = &value;
      }
    }
    for (const std::string_view name : order) write_variable(*variables[name]);
  }

  void write_variable(const Value& variable) {
    const std::string type = checked_type(variable);
    const std::string name = string_literal(variable.name);
    start_line();
    text_ += is_generic() ? "\"tosa.variable\"() <{" : "tosa.variable @" + name;
    if (variable.has_data()) {
      text_ += is_generic() ? "initial_value = " : " = ";
      append_constant(text_, variable, style_.most_elements);
    }
    if (is_generic()) {
      const Shape& shape = variable.type.shape;
      text_ += fmt::format(
          "{}sym_name = {}, type = {}, var_shape = dense<[{}]> : tensor<{}xindex>}}> : () -> ()",
          variable.has_data() ? ", " : "", name, element_type_text(variable.type.dtype),
          fmt::join(shape, ", "), shape.rank());
    } else if (!variable.has_data()) {
      text_ += " : " + type;
    }
    text_ += '\n';
  }

  void write_read(const Value& variable, const Typed& result) {
    line(fmt::format(
        fmt::runtime(is_generic() ? "{} = \"tosa.variable_read\"() <{{name = {}}}> : () -> {}"
                                  : "{} = tosa.variable_read @{} : {}"),
        result.name, string_literal(variable.name), result.type));
  }

  void write_write(const Value& variable, const Typed& operand) {
    line(fmt::format(
        fmt::runtime(is_generic() ? "\"tosa.variable_write\"({0}) <{{name = {1}}}> : ({2}) -> ()"
                                  : "tosa.variable_write @{1}, {0} : {2}"),
        operand.name, string_literal(variable.name), operand.type));
  }

  void write_function() {
    Written main(graph_.regions.front());
    const Region& region = main.region;
    const TypedList parameters = named(main, region.inputs);
    TypedList results;
    for (const Value* output : values_of(region, region.outputs))
      results.push_back({"", checked_type(*output)});
    const auto annotation = [&](ValueId id) { return name_annotation(region.values[id].name); };
    if (is_generic()) {
      line(
          fmt::format("\"func.func\"() <{{arg_attrs = [{}], function_type = {}, res_attrs = [{}], "
                      "sym_name = {}}}> ({{",
                      joined(region.inputs, annotation), signature_text(parameters, results),
                      joined(region.outputs, annotation), string_literal(style_.function)));
      write_label(parameters);
    } else {
      auto parameter = parameters.begin();
      const auto input = [&](ValueId id) {
        return declarations_in({*parameter++}) + " " + annotation(id);
      };
      const auto output = [&](ValueId id) {
        return type_text(region.values[id]) + " " + annotation(id);
      };
      line(fmt::format("func.func @{}({}) -> ({}) {{",
                       style_.function == "main" ? "main" : string_literal(style_.function),
                       joined(region.inputs, input), joined(region.outputs, output)));
    }
    write_body(main, parameters, "func.return");
    line(is_generic() ? "}) : () -> ()" : "}");
  }

  void write_label(const TypedList& parameters) {
    if (!parameters.empty()) line(fmt::format("^bb0({}):", declarations_in(parameters)));
  }

  void write_body(Written& scope, const TypedList& parameters, std::string_view ending) {
    const Region& region = scope.region;
    if (!open_.insert(&region).second)
      fail(graph_expressible, "{} is run from inside itself", quote(region.name));
    if (++depth_ > deepest_nesting) fail(nesting_bounded, "control flow that is nested deeper");
    for (Index i : range(std::ssize(parameters))) {
      if (const Value& input = region.values[region.inputs[i]]; input.is_variable)
        write_write(input, parameters[i]);
    }
    for (const Node& node : region.nodes) write_node(scope, node);
    const TypedList results = operands(scope, region.outputs);
    if (is_generic()) {
      line(fmt::format("\"{}\"({}) : ({}) -> ()", ending, names_in(results), types_in(results)));
    } else {
      line(results.empty()
               ? std::string(ending)
               : fmt::format("{} {} : {}", ending, names_in(results), types_in(results)));
    }
    --depth_;
    open_.erase(&region);
  }

  /// An SSA name cannot hold every name.
  static std::string annotation_of(const Value& value, const Typed& result) {
    return value.is_variable || result.name.substr(1) == value.name ? ""
                                                                    : name_annotation(value.name);
  }

  void write_constant(Written& scope, ValueId id, Op op = Op::UNKNOWN) {
    const Value& value = scope.region.values[id];
    const Typed result = named(scope, id);
    scope.is_defined[id] = true;
    if (op == Op::UNKNOWN) op = value.type.dtype == DType::Size ? Op::CONST_SHAPE : Op::CONST;
    const bool is_custom = style_.syntax == Syntax::llvm24;
    start_line();
    text_ += fmt::format(fmt::runtime(is_custom ? "{} = {} values(" : "{} = \"{}\"() <{{values = "),
                         result.name, name_in_mlir(op));
    append_constant(text_, value, style_.most_elements);
    const std::string annotation = annotation_of(value, result);
    text_ += fmt::format("{} {}: () -> {}\n", is_custom ? ")" : "}>",
                         annotation.empty() ? "" : annotation + " ", result.type);
  }

  /// False unless the node only declares a variable, or moves a value to or from one.
  bool write_access(Written& scope, const Node& node) {
    const std::vector<Value>& values = scope.region.values;
    if (node.inputs.size() != 1) return false;
    const Value& from = values[node.inputs.front()];
    if (is_of(node.op, Operation::declare) && from.is_variable && node.outputs.empty()) return true;
    if ((node.op != Op::IDENTITY && !is_of(node.op, Family::variable)) || node.outputs.size() != 1)
      return false;
    const Value& to = values[node.outputs.front()];
    if (to.is_variable) {
      write_write(to, operands(scope, node.inputs).front());
    } else if (from.is_variable) {
      write_read(from, named(scope, node.outputs.front()));
    }
    return to.is_variable || from.is_variable;
  }

  void write_node(Written& scope, const Node& node) {
    if (--budget_ < 0) fail(expansion_bounded, "more");
    const Operator* definition = find_operator(node.op);
    if (definition == nullptr)
      fail(graph_expressible, "the unknown operator number {}",
           static_cast<std::uint32_t>(node.op));
    const std::vector<Value>& values = scope.region.values;
    if (definition->is(Family::constant) && node.inputs.empty() && node.outputs.size() == 1) {
      // An input or a variable has its value from elsewhere.
      const ValueId id = node.outputs.front();
      if (!values[id].is_variable && !scope.is_defined[id]) write_constant(scope, id, node.op);
      return;
    }
    if (write_access(scope, node)) return;

    const TypedList inputs = operands(scope, node.inputs);
    const TypedList results = named(scope, node.outputs);
    const std::string assignment = results.empty() ? "" : names_in(results) + " = ";
    if (definition->is(Family::control)) {
      write_control_flow(node, assignment, inputs, results);
    } else {
      const std::string annotation =
          results.size() == 1 ? annotation_of(values[node.outputs.front()], results.front()) : "";
      const DType element =
          node.inputs.empty() ? DType::Unknown : values[node.inputs.front()].type.dtype;
      line(fmt::format("{}{} : {}{}", assignment, operator_text(node, inputs, element, annotation),
                       signature_text(inputs, results),
                       node.location.empty() ? "" : " loc(" + string_literal(node.location) + ")"));
    }
    for (Index i : range(std::ssize(results))) {
      if (values[node.outputs[i]].is_variable) write_write(values[node.outputs[i]], results[i]);
    }
  }

  /// All between the results and the types.
  [[nodiscard]] std::string operator_text(const Node& node, const TypedList& inputs, DType element,
                                          const std::string& annotation) const {
    const Operator& definition = *find_operator(node.op);
    const WrittenAttributes attributes = write_attributes(node, element, style_.syntax);
    const std::string name = name_in_mlir(node.op);
    const std::string tail = annotation.empty() ? "" : " " + annotation;
    if (is_generic() || !attributes.is_complete || definition.is(Family::variable) ||
        definition.is(Family::constant) ||
        !has_right_count(definition.inputs, node.inputs.size()) ||
        !has_right_count(definition.outputs, node.outputs.size())) {
      const std::string entries =
          dictionary_entries(write_attributes(node, element, Syntax::generic).all);
      return fmt::format("\"{}\"({}){}{}", name, names_in(inputs),
                         entries.empty() ? "" : " <{" + entries + "}>", tail);
    }
    std::string text = inputs.empty() ? name : name + " " + names_in(inputs);
    if (style_.syntax == Syntax::llvm22 && !attributes.all.empty())
      return fmt::format("{} {{{}{}", text, dictionary_entries(attributes.all),
                         annotation.empty() ? "}" : ", " + annotation.substr(1));
    for (const WrittenAttribute& each : attributes.all)
      text +=
          fmt::format(fmt::runtime(each.is_case ? " {}<{}>" : " {}({})"), each.name, each.value);
    return text + tail;
  }

  void write_control_flow(const Node& node, const std::string& assignment, const TypedList& inputs,
                          const TypedList& results) {
    const bool is_branch = is_of(node.op, Operation::branch);
    const TypedList list(inputs.begin() + (is_branch && !inputs.empty() ? 1 : 0), inputs.end());
    std::vector<Written> subgraphs;
    std::vector<TypedList> parameters;
    for (const std::string_view name : regions_run_by(node)) {
      if (!regions_.contains(name))
        fail(graph_expressible, "{} runs {}, which is no region", node.op, quote(name));
      Written& subgraph = subgraphs.emplace_back(*regions_.at(name));
      parameters.push_back(named(subgraph, subgraph.region.inputs));
    }
    if (subgraphs.size() != 2) fail(graph_expressible, "{} without its two regions", node.op);

    const bool is_custom =
        !is_generic() && !inputs.empty() && types_in(parameters.front()) == types_in(list);
    const std::string name = name_in_mlir(node.op);
    auto argument = list.begin();
    const auto assigned = [&](const Typed& parameter) {
      return parameter.name + " = " + argument++->name;
    };
    if (!is_custom) {
      line(fmt::format("{}\"{}\"({}) ({{", assignment, name, names_in(inputs)));
    } else if (!is_branch) {
      line(fmt::format("{}{} ({}) : {} {{", assignment, name, joined(parameters.front(), assigned),
                       signature_text(list, results)));
    } else if (list.empty()) {
      line(fmt::format("{}{} {} : {} -> ({}) {{", assignment, name, inputs.front().name,
                       inputs.front().type, types_in(results)));
    } else {
      line(fmt::format("{}{} {} ({}) : {} {} {{", assignment, name, inputs.front().name,
                       joined(parameters.front(), assigned), inputs.front().type,
                       signature_text(list, results)));
    }
    if (!is_custom || is_branch) write_label(parameters.front());
    write_body(subgraphs.front(), parameters.front(), "tosa.yield");
    line(!is_custom ? "}, {" : is_branch ? "} else {" : "} do {");
    write_label(parameters.back());
    write_body(subgraphs.back(), parameters.back(), "tosa.yield");
    line(is_custom ? "}" : "}) : " + signature_text(inputs, results));
  }

  const Graph& graph_;
  const Style& style_;
  std::map<std::string_view, const Region*> regions_;
  std::set<const Region*> open_;
  TensorNames names_;
  std::set<std::string> numbers_;
  std::string text_;
  Index depth_ = 0;
  Index budget_ = 1'000'000;
};

}  // namespace

std::string write(const Graph& graph, const Style& style) {
  const DefaultFloatEnvironment rounding;
  return Writer(graph, style).write();
}

}  // namespace tosaref::mlir
