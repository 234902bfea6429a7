#include "mlir/parser.h"

#include <algorithm>

#include "mlir/spelling.h"

namespace tosaref::mlir {
namespace {

/// The custom form leaves out the dialect of the operation around it.
std::string_view full_name_of(std::string_view name) {
  if (name == "module") return "builtin.module";
  if (name == "unrealized_conversion_cast") return "builtin.unrealized_conversion_cast";
  if (name == "return") return "func.return";
  return name == "call" ? "func.call" : name;
}

}  // namespace

void refuse_operation(const Source& source, const Statement& statement) {
  const std::string_view name = statement.name;
  if (name == "func" || name == "tosa.int_div" || name == "tosa.div" ||
      name == "tosa.fully_connected" || name == "tosa.reduce_prod" ||
      name.starts_with("tosa.variable."))
    source.fail_at(statement.at, operators_are_current, "{}, which is older", quote(name));
  source.fail_at(
      statement.at, dialect_is_tosa, "{}, which is {}", quote(name),
      name.starts_with("tosa.") ? "no operator of the specification" : "of another dialect");
}

Parser::Parser(Source text) : source(std::move(text)) {
  Scanner in(source);
  while (!in.at_end()) {
    if (in.peek() == '#' || in.peek() == '!') {
      terms_.alias(in);
    } else if (in.accept("{-#")) {
      in.list_until("#-}", [&] { read_resources(in, ""); });
    } else {
      declare(read_statement(in));
    }
  }
}

void Parser::declare(Statement statement) {
  if (statement.name == "func.func" || statement.name == "tosa.variable") {
    declarations.push_back(std::move(statement));
  } else if (statement.name == "builtin.module") {
    module_attributes.insert(module_attributes.end(), statement.attributes.begin(),
                             statement.attributes.end());
    for (Block& block : statement.regions) {
      for (Statement& inner : block.statements) declare(std::move(inner));
    }
  } else if (operator_called(statement.name) != Op::UNKNOWN) {
    source.fail_at(statement.at, function_chosen, "{}, outside any func.func",
                   quote(statement.name));
  } else {
    refuse_operation(source, statement);
  }
}

void Parser::read_resources(Scanner& in, std::string_view group) {
  const Nesting nesting(terms_.depth, source, in.here());
  const std::string_view key = in.peek() == '"' ? in.string() : in.word();
  in.expect(":");
  if (in.accept("{")) return in.list_until("}", [&] { read_resources(in, key); });
  const Attribute* value = terms_.attribute(in);
  if (group == "builtin" && !resources.emplace(unescaped(key), value).second)
    source.fail_at(value->at, symbol_distinct, "a second resource {}", quote(key));
}

const Block& Parser::body_of(const Statement& function) {
  if (const auto found = bodies_.find(&function); found != bodies_.end()) return found->second;
  if (!function.body) source.fail_at(function.at, function_chosen, "a function without a body");
  Scanner in(source, *function.body);
  return bodies_[&function] = read_block(in, function.regions.front().parameters);
}

Block Parser::read_block(Scanner& in, std::vector<Parameter> parameters) {
  const Nesting nesting(terms_.depth, source, in.here());
  Block block{std::move(parameters)};
  in.expect("{");
  if (in.peek() == '^') {
    in.name_after('^');
    Entries unused;
    if (in.accept("("))
      in.list_until(")", [&] { block.parameters.push_back(read_parameter(in, unused)); });
    in.expect(":");
  }
  while (!in.accept("}")) {
    if (in.peek() == '^')
      source.fail_at(in.here(), dialect_is_tosa,
                     "a second block, as control flow has once it is lowered");
    block.statements.push_back(read_statement(in));
  }
  return block;
}

/// A function without a body may leave out the name.
Parameter Parser::read_parameter(Scanner& in, Entries& attributes) {
  Parameter parameter{{.at = in.here()}};
  if (in.peek() == '%') {
    parameter.name = read_name(in);
    in.expect(":");
  }
  parameter.type = terms_.type(in);
  if (in.peek() == '{') terms_.entries(in, attributes);
  terms_.optional_location(in);
  return parameter;
}

Statement Parser::read_statement(Scanner& in) {
  ++statements_read;
  Statement statement;
  if (in.peek() == '%') {
    in.list_until("=", [&] {
      Name& result = statement.results.emplace_back(read_name(in));
      result.number = in.accept(":") ? in.count() : 1;
    });
  }
  statement.at = in.here();
  if (in.peek() == '"') {
    statement.name = in.string();
    read_generic(in, statement);
  } else {
    if (in.next_word().empty()) in.fail_expecting("an operation");
    statement.name = full_name_of(in.word());
    read_custom(in, statement);
  }
  statement.location = terms_.optional_location(in);
  return statement;
}

Name Parser::read_name(Scanner& in) {
  const Position start = in.here();
  return {in.name_after('%'), start};
}

Name Parser::read_use(Scanner& in) {
  Name use = read_name(in);
  if (in.accept("#")) use.number = in.count();
  return use;
}

void Parser::read_operands(Scanner& in, Statement& statement) {
  if (in.peek() != '%') return;
  do {
    statement.operands.push_back(read_use(in));
  } while (in.accept(","));
}

void Parser::read_signature(Scanner& in, Statement& statement) {
  if (in.peek() != '(') in.fail_expecting("'(operand types) -> result types'");
  for (const Type* type : terms_.result_types(in)) statement.operand_types.push_back(type);
  in.expect("->");
  statement.result_types = terms_.result_types(in);
}

void Parser::read_attributes(Scanner& in, Statement& statement) {
  if (in.peek() == '{') terms_.entries(in, statement.attributes);
}

void Parser::read_symbol(Scanner& in, Statement& statement, std::string_view key) {
  if (in.peek() != '@') in.fail_expecting("a name with '@'");
  statement.attributes.push_back({key, terms_.attribute(in)});
}

void Parser::read_generic(Scanner& in, Statement& statement) {
  in.expect("(");
  read_operands(in, statement);
  in.expect(")");
  if (in.peek() == '[') refuse_operation(source, statement);
  if (in.accept("<")) {
    terms_.entries(in, statement.attributes, /*are_properties=*/true);
    in.expect(">");
  }
  if (in.accept("(")) {
    in.list_until(")", [&] {
      if (statement.name != "func.func") return statement.regions.push_back(read_block(in));
      Scanner inside = in;
      inside.expect("{");
      if (inside.peek() != '}') statement.body = in.here();
      statement.regions.emplace_back();
      in.skip_group();
    });
  }
  read_attributes(in, statement);
  in.expect(":");
  read_signature(in, statement);
}

}  // namespace tosaref::mlir
