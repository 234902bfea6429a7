#include "ops/signature.h"

#include <algorithm>

namespace tosaref {
namespace {

using namespace signature_rules;

bool has_list(const std::vector<Argument>& arguments) {
  return !arguments.empty() && arguments.back().is_list;
}

template <class Visitor>
void for_each_operand(const std::vector<Argument>& arguments, std::span<const Operand> operands,
                      Visitor visit) {
  const Index count = std::ssize(operands);
  for (Index i : range(count)) visit(argument_at(arguments, i, count), operands[i]);
}

template <class Visitor>
void for_each_operand(const Arguments& op, Visitor visit) {
  for_each_operand(op.definition.inputs, op.inputs, visit);
  for_each_operand(op.definition.outputs, op.outputs, visit);
}

void check_count(Check& op, const Rule& rule, const std::vector<Argument>& arguments, Index found) {
  const Index single = std::ssize(arguments) - (has_list(arguments) ? 1 : 0);
  const Index least = single - std::ranges::count(arguments, true, &Argument::is_optional);
  if (found < least || (found > single && !has_list(arguments))) {
    std::string names;
    for (const Argument& each : arguments) {
      names += fmt::format("{}{}", names.empty() ? ": " : ", ", each.name);
    }
    op.fail(rule, "{}, where {} has {}{}", found, op.node.op, arguments.size(), names);
  } else if (found - single > op.level.max_tensor_list_size) {
    op.fail(list_within_level, "{} has {} tensors, and level {} allows {}", arguments.back().name,
            found - single, op.level.name, op.level.max_tensor_list_size);
  }
}

void check_rank(Check& op, const Argument& argument, const Operand& operand) {
  if (operand.value().is_unranked) return;
  const auto [least, most] = argument.ranks;
  if (!argument.ranks.allow(operand.rank())) {
    Diagnostic& breach = op.fail(rank_in_range, "{} has shape {}", argument.name, operand.shape());
    breach.expected = fmt::format("rank {}{}", least, least == most ? "" : " or more");
    breach.tensor = operand.value().name;
  } else if (argument.is_scalar && !operand.value().allows({1})) {
    op.fail(scalar_has_one_element, "{} has shape {}", argument.name, operand.shape()).tensor =
        operand.value().name;
  }
}

bool is_draft_attribute(const AttributeUse& use) { return use.versions.is_draft(); }

/// Whether the node uses an attribute or a rank that only the draft has.
bool uses_draft_arguments(const Arguments& op) {
  bool found = false;
  for (const AttributeUse& use : op.definition.attributes) {
    visit_attribute(op.attributes, use.name, [&]<class T>(const T& value) {
      found |= is_draft_attribute(use) && value != T{};
    });
  }
  for_each_operand(op, [&](const Argument& argument, const Operand& operand) {
    found |= argument.ranks_in_1_0 && !operand.value().is_unranked &&
             !argument.ranks_in_1_0->allow(operand.rank());
  });
  return found;
}

void check_attributes(Check& op) {
  if (op.definition.attributes.empty()) return;
  if (std::ranges::all_of(op.definition.attributes, is_draft_attribute) &&
      !uses_draft_arguments(op))
    return;
  if (op.node.attribute_table != op.node.op) {
    const Op owner = op.node.attribute_table;
    op.fail(attributes_complete, "{}",
            owner == Op::UNKNOWN ? "no attributes" : fmt::format("the attributes of {}", owner));
    return;
  }
  for (const AttributeUse& use : op.definition.attributes) {
    const auto check_enumerator = [&](auto value, auto last) {
      if (value == decltype(value){} || value > last) {
        op.fail(attributes_complete, "{} is unset or unknown", use.name);
      }
    };
    visit_attribute(op.attributes, use.name, [&]<class T>(const T& value) {
      if constexpr (std::is_same_v<T, Shape>) {
        if (use.length != 0 && value.rank() != use.length) {
          op.fail(attributes_complete, "{} is {}, and should have {} entries", use.name, value,
                  use.length);
        }
      }
      if constexpr (std::is_same_v<T, DType>) check_enumerator(value, DType::MxInt8);
      if constexpr (std::is_same_v<T, NanMode>) check_enumerator(value, NanMode::IGNORE);
      if constexpr (std::is_same_v<T, ResizeMode>) check_enumerator(value, ResizeMode::BILINEAR);
      if constexpr (std::is_same_v<T, Rounding>) check_enumerator(value, Rounding::DOUBLE_ROUND);
    });
  }
}

/// "(int8, int32)", without the columns that `shown` leaves unknown.
std::string row_text(const TypeColumns& types, const TypeColumns& shown) {
  std::string text;
  for (std::size_t i = 0; i < types.size(); ++i) {
    if (shown[i] != DType::Unknown) text += fmt::format("{}{}", text.empty() ? "" : ", ", types[i]);
  }
  return text.find(',') == std::string::npos ? text : "(" + text + ")";
}

void report_missing_row(Check& op, const TypeColumns& found) {
  std::string columns;
  for (Index i : range(std::ssize(op.definition.columns))) {
    if (found[i] == DType::Unknown) continue;
    columns +=
        fmt::format("{}{} is {}", columns.empty() ? "" : ", ", op.definition.columns[i], found[i]);
  }
  constexpr Index most_listed = 24;
  std::string rows;
  Index listed = 0;
  for (const TypeRow& each : op.definition.rows) {
    if (listed == most_listed || (listed > 0 && each.is_from_sets)) break;
    rows += (listed++ == 0 ? "" : ", ") + row_text(each.types, found);
  }
  if (const Index rest = std::ssize(op.definition.rows) - listed; rest > 0)
    rows += fmt::format(", or of {} more that `tosaref op {}` lists", rest, op.node.op);
  op.fail(types_supported, "{}", columns).expected = "one of " + rows;
}

const TypeRow* find_row(Check& op) {
  const auto& columns = op.definition.columns;
  const auto position = [&](std::string_view column) {
    return std::find(columns.begin(), columns.end(), column) - columns.begin();
  };
  TypeColumns found{};
  std::array<std::string_view, std::tuple_size_v<TypeColumns>> first_user;
  bool is_consistent = true;
  for_each_operand(op, [&](const Argument& argument, const Operand& operand) {
    const auto refuse = [&](const std::string& expected) {
      Diagnostic& breach = op.fail(types_supported, "{} is {}", argument.name, operand.dtype());
      breach.expected = expected;
      breach.tensor = operand.value().name;
      is_consistent = false;
    };
    if (argument.type.fixed != DType::Unknown) {
      if (operand.dtype() != argument.type.fixed) refuse(fmt::format("{}", argument.type.fixed));
    } else if (argument.type.column.empty()) {
      if (operand.dtype() == DType::Size) refuse("a tensor");
    } else if (const Index i = position(argument.type.column); found[i] == DType::Unknown) {
      found[i] = operand.dtype();
      first_user[i] = argument.name;
    } else if (const DType wanted = type_in(argument.type, found[i]); wanted != operand.dtype()) {
      refuse(wanted == found[i]
                 ? fmt::format("the type of {}, which is {}", first_user[i], wanted)
                 : fmt::format("{}, because {} is block-scaled", wanted, first_user[i]));
    }
  });
  if (!is_consistent) return nullptr;
  for (const AttributeUse& use : op.definition.attributes) {
    if (use.name == "acc_type") found[position("acc_t")] = op.attributes.acc_type;
  }

  // A column that no argument can fill, such as REDUCE_SUM's acc_t, follows from the others.
  const bool may_infer = std::ranges::none_of(op.definition.inputs, &Argument::is_optional);
  const auto agrees = [&](DType given, DType listed) {
    return given == listed || (given == DType::Unknown && may_infer);
  };
  for (const TypeRow& each : op.definition.rows) {
    if (std::equal(found.begin(), found.end(), each.types.begin(), agrees)) return &each;
  }
  report_missing_row(op, found);
  return nullptr;
}

}  // namespace

const TypeRow* check_signature(Check& op) {
  check_count(op, input_count, op.definition.inputs, std::ssize(op.inputs));
  check_count(op, output_count, op.definition.outputs, std::ssize(op.outputs));
  if (op.has_error()) return nullptr;
  for_each_operand(op, [&](const Argument& argument, const Operand& operand) {
    check_rank(op, argument, operand);
  });
  check_attributes(op);
  const TypeRow* found = find_row(op);
  if (op.has_error()) return nullptr;
  op.needs = found->needs | (uses_draft_arguments(op) ? draft : Features{});
  if (op.definition.needs != nullptr) op.needs = op.needs | op.definition.needs(op.attributes);
  for_each_operand(op.definition.inputs, op.inputs, [&](const auto& argument, const auto& operand) {
    if (argument.is_constant && !operand.is_compile_time_constant())
      op.needs = op.needs | ext_dynamic;
  });
  return found;
}

Shapes check_rules(Check& op) {
  const auto is_awaited_shape = [](const Operand& input) {
    return input.dtype() == DType::Size && !input.is_known();
  };
  if (std::any_of(op.inputs.begin(), op.inputs.end(), is_awaited_shape)) return {};
  Shapes shapes = op.definition.check(op);
  if (op.has_error()) return {};
  for (Index i : range(std::ssize(shapes))) {
    const Value& output = op.outputs[i].value();
    if (output.allows(shapes[i])) continue;
    Diagnostic& breach = op.fail(output_shape, "the output is declared as {}",
                                 output.is_unranked ? "unranked" : to_string(output.type.shape));
    breach.expected = fmt::format("{}, which follows from the inputs and attributes", shapes[i]);
    if (!shapes[i].checked_count()) breach.expected += ", and which no tensor can have";
    breach.tensor = output.name;
  }
  return op.has_error() ? Shapes{} : shapes;
}

void check_offered(Check& op, const TypeRow& row, Features offered) {
  const Features missing =
      unmet(op.needs | ((offered & draft).empty() ? Features{} : row.draft_profile), offered);
  if (!missing.without(ext_dynamic).empty()) {
    op.fail(offered_by_device, "this use of {} needs {}", op.node.op,
            to_string(missing.without(ext_dynamic)));
  }
  if ((missing & ext_dynamic).empty()) return;
  for_each_operand(op.definition.inputs, op.inputs, [&](const auto& argument, const auto& operand) {
    if (argument.is_constant && !operand.is_compile_time_constant()) {
      op.fail(compile_time_constant, "{} is an input or is computed", argument.name).tensor =
          operand.value().name;
    }
  });
}

bool has_run_time_constants(const Arguments& op) {
  bool found = false;
  for_each_operand(op.definition.inputs, op.inputs, [&](const auto& argument, const auto& operand) {
    found = found || (argument.is_constant && !operand.is_known());
  });
  return found;
}

Rules rules_of(const Operator& definition) {
  const auto any_argument = [&](auto holds) {
    return std::any_of(definition.inputs.begin(), definition.inputs.end(), holds) ||
           std::any_of(definition.outputs.begin(), definition.outputs.end(), holds);
  };
  const auto takes_any_count = [](const auto& list) { return list.size() == 1 && has_list(list); };
  const auto is_optional = [](const TypeRow& each) { return each.needs != any_profile; };
  const bool has_derived_shape =
      !definition.inputs.empty() && !definition.outputs.empty() && !has_list(definition.outputs) &&
      !any_argument([](const Argument& each) { return each.role == Role::variable; });
  Rules rules;
  const auto add_if = [&](bool applies, const Rule& rule) {
    if (applies) rules.emplace_back(rule);
  };
  add_if(!takes_any_count(definition.inputs), input_count);
  add_if(!takes_any_count(definition.outputs), output_count);
  add_if(true, types_supported);
  add_if(any_argument([](const Argument& each) { return each.ranks.least > 0; }), rank_in_range);
  add_if(any_argument([](const Argument& each) { return each.is_scalar; }), scalar_has_one_element);
  add_if(!std::ranges::all_of(definition.attributes, is_draft_attribute), attributes_complete);
  add_if(has_derived_shape, output_shape);
  add_if(has_list(definition.inputs) || has_list(definition.outputs), list_within_level);
  add_if(std::ranges::any_of(definition.rows, is_optional), offered_by_device);
  add_if(any_argument([](const Argument& each) { return each.is_constant; }),
         compile_time_constant);
  rules.insert(rules.end(), definition.rules.begin(), definition.rules.end());
  return rules;
}

}  // namespace tosaref
