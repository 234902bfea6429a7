// Each custom form is a shorter way to write a statement of the generic form.
#include "mlir/parser.h"
#include "mlir/spelling.h"

namespace tosaref::mlir {

void Parser::read_custom(Scanner& in, Statement& statement) {
  const std::string_view name = statement.name;
  if (name == "builtin.module") return read_module(in, statement);
  if (name == "func.func") return read_function(in, statement);
  if (name == "func.call") return read_call(in, statement);
  if (name == "func.return" || name == "tosa.yield") return read_return(in, statement);
  if (name == "arith.constant") return read_constant(in, statement);
  if (is_retyping(name)) return read_cast(in, statement);
  switch (operator_called(name)) {
    case Op::UNKNOWN: refuse_operation(source, statement);
    case Op::COND_IF: return read_branch(in, statement);
    case Op::WHILE_LOOP: return read_loop(in, statement);
    case Op::VARIABLE: return read_variable(in, statement);
    case Op::VARIABLE_READ:
    case Op::VARIABLE_WRITE: return read_variable_access(in, statement);
    default: return read_operator(in, statement);
  }
}

// module @name attributes {...} { ... }
void Parser::read_module(Scanner& in, Statement& statement) {
  if (in.peek() == '@') read_symbol(in, statement, "sym_name");
  if (in.accept_word("attributes")) read_attributes(in, statement);
  statement.regions.push_back(read_block(in));
}

// func.func private @name(%a: type {...}) -> (type {...}) attributes {...} { ... }
void Parser::read_function(Scanner& in, Statement& statement) {
  if (!in.next_word().empty())
    statement.attributes.push_back(
        {"sym_visibility", terms_.keep({Attribute::string, in.here(), in.word()})});
  read_symbol(in, statement, "sym_name");
  Type signature{.kind = Type::function};
  Attribute of_arguments{Attribute::list};
  Attribute of_results{Attribute::list};
  const auto read_one = [&](std::vector<const Type*>& types, Attribute& annotations) {
    Attribute own{Attribute::dictionary};
    const Parameter parameter = read_parameter(in, own.items);
    types.push_back(parameter.type);
    annotations.items.push_back({"", terms_.keep(std::move(own))});
    return parameter;
  };
  Block& block = statement.regions.emplace_back();
  in.expect("(");
  in.list_until(")", [&] { block.parameters.push_back(read_one(signature.inputs, of_arguments)); });
  if (in.accept("->")) {
    if (in.accept("(")) {
      in.list_until(")", [&] { read_one(signature.results, of_results); });
    } else {
      signature.results = {terms_.type(in)};
    }
  }
  statement.attributes.insert(statement.attributes.end(),
                              {{"function_type", terms_.keep({Attribute::type, statement.at, "",
                                                              terms_.keep(std::move(signature))})},
                               {"arg_attrs", terms_.keep(std::move(of_arguments))},
                               {"res_attrs", terms_.keep(std::move(of_results))}});
  if (in.accept_word("attributes")) read_attributes(in, statement);
  if (in.peek() != '{' || in.sees("{-#")) return;
  statement.body = in.here();
  in.skip_group();
}

// call @name(%a) : (type) -> type
void Parser::read_call(Scanner& in, Statement& statement) {
  read_symbol(in, statement, "callee");
  read_generic(in, statement);
}

// return %a, %b : type, type
void Parser::read_return(Scanner& in, Statement& statement) {
  read_attributes(in, statement);
  read_operands(in, statement);
  if (statement.operands.empty()) return;
  read_attributes(in, statement);
  in.expect(":");
  do {
    statement.operand_types.push_back(terms_.type(in));
  } while (in.accept(","));
}

// arith.constant dense<1> : type
void Parser::read_constant(Scanner& in, Statement& statement) {
  read_attributes(in, statement);
  const Attribute* value = terms_.attribute(in);
  if (value->of_type == nullptr)
    source.fail_at(value->at, type_is_tosa, "a constant that is no tensor");
  statement.attributes.push_back({"value", value});
  statement.result_types = {value->of_type};
}

// tensor.cast %a : type to type
void Parser::read_cast(Scanner& in, Statement& statement) {
  statement.operands = {read_use(in)};
  read_attributes(in, statement);
  in.expect(":");
  statement.operand_types = {terms_.type(in)};
  in.expect("to");
  statement.result_types = {terms_.type(in)};
  read_attributes(in, statement);
}

// LLVM 22: tosa.argmax %a {axis = 1 : i32, nan_mode = IGNORE} : (type) -> type
// LLVM 24: tosa.argmax %a axis(1) nan_mode<IGNORE> : (type) -> type
void Parser::read_operator(Scanner& in, Statement& statement) {
  read_operands(in, statement);
  while (!in.next_word().empty()) {
    const std::string_view key = in.word();
    const bool is_case = in.accept("<");
    if (!is_case) in.expect("(");
    statement.attributes.push_back({key, terms_.attribute(in), /*is_property=*/true});
    in.expect(is_case ? ">" : ")");
  }
  read_attributes(in, statement);
  in.expect(":");
  read_signature(in, statement);
}

/// "(%inner = %outer, ...)", if that comes next.
std::vector<Parameter> Parser::read_assignments(Scanner& in, Statement& statement) {
  std::vector<Parameter> parameters;
  if (!in.accept("(")) return parameters;
  in.list_until(")", [&] {
    parameters.push_back({read_name(in)});
    in.expect("=");
    statement.operands.push_back(read_use(in));
  });
  return parameters;
}

// tosa.cond_if %c (%a = %x) : type (type) -> type { ^bb0(%a: type): ... } else { ... }
// tosa.cond_if %c : type -> type { ... } else { ... }
void Parser::read_branch(Scanner& in, Statement& statement) {
  statement.operands = {read_use(in)};
  read_assignments(in, statement);
  if (in.accept(":")) statement.operand_types = {terms_.type(in)};
  if (in.peek() == '(') {
    read_signature(in, statement);
  } else if (in.accept("->")) {
    statement.result_types = terms_.result_types(in);
  }
  statement.regions.push_back(read_block(in));
  statement.regions.push_back(in.accept_word("else") ? read_block(in) : Block{});
  read_attributes(in, statement);
}

// tosa.while_loop (%a = %x) : (type) -> type { ... } do { ^bb0(%a: type): ... }
void Parser::read_loop(Scanner& in, Statement& statement) {
  std::vector<Parameter> parameters = read_assignments(in, statement);
  in.expect(":");
  read_signature(in, statement);
  if (parameters.size() != statement.operand_types.size())
    source.fail_at(statement.at, well_formed, "{} for {}",
                   counted(std::ssize(statement.operand_types), "type"),
                   counted(std::ssize(parameters), "operand"));
  for (Index i : range(std::ssize(parameters))) parameters[i].type = statement.operand_types[i];
  statement.regions.push_back(read_block(in, std::move(parameters)));
  in.expect("do");
  statement.regions.push_back(read_block(in));
  if (in.accept_word("attributes")) read_attributes(in, statement);
}

// tosa.variable @name = dense<1> : type
// tosa.variable @name : type
void Parser::read_variable(Scanner& in, Statement& statement) {
  if (!in.next_word().empty()) in.word();  // its visibility
  read_symbol(in, statement, "sym_name");
  read_attributes(in, statement);
  if (in.accept("="))
    return statement.attributes.push_back({"initial_value", terms_.attribute(in)});
  in.expect(":");
  statement.attributes.push_back(
      {"type", terms_.keep({Attribute::type, in.here(), "", terms_.type(in)})});
}

// tosa.variable_read @name : type
// tosa.variable_write @name, %a : type
void Parser::read_variable_access(Scanner& in, Statement& statement) {
  read_symbol(in, statement, "name");
  read_attributes(in, statement);
  if (in.accept(",")) statement.operands = {read_use(in)};
  in.expect(":");
  auto& types = statement.operands.empty() ? statement.result_types : statement.operand_types;
  types = {terms_.type(in)};
}

}  // namespace tosaref::mlir
