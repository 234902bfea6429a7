#include "manual/refresh/sections.h"

#include <fmt/format.h>

#include <sstream>

#include "core/text.h"
#include "ops/operator.h"

namespace tosaref::manual {
namespace {

std::string type_text(const ElementType& type) {
  if (type.fixed != DType::Unknown) return std::string(to_string(type.fixed));
  if (type.is_unscaled) return fmt::format("{}; fp32 if that is block-scaled", type.column);
  return type.column.empty() ? "any" : std::string(type.column);
}

std::string shape_text(const Argument& argument) {
  const auto [least, most] = argument.ranks;
  if (argument.is_scalar) return "[1]";
  if (least == most) return fmt::format("rank {}", least);
  if (argument.ranks_in_1_0)
    return fmt::format("rank {}; in 1.1, {} or more", argument.ranks_in_1_0->least, least);
  return least > 0 ? fmt::format("rank {} or more", least) : "any rank";
}

std::string kind_text(const Argument& argument, const std::string& side) {
  if (argument.role == Role::variable) return "variable";
  if (argument.is_list) return side + " list";
  if (argument.is_optional) return side + ", in rows with scale_t";
  return argument.is_constant ? "constant" : side;
}

std::string versions_text(const Versions& versions) {
  if (versions.is_removed())
    return fmt::format("The {} draft had it, and has removed it. tosaref still runs it.\n\n",
                       to_string(versions.removed));
  return versions.is_draft() ? fmt::format("It is new in TOSA {}.\n\n", to_string(versions.added))
                             : "";
}

/// Rows that the specification gives as sets: each column has a list of types.
using RowSet = std::array<std::vector<DType>, std::tuple_size_v<TypeColumns>>;

/// Joins sets that differ in one column, from the last column to the first.
std::vector<RowSet> join_rows(std::vector<RowSet> sets) {
  for (Index column = std::tuple_size_v<TypeColumns> - 1; column >= 0; --column) {
    std::vector<RowSet> joined;
    for (const RowSet& each : sets) {
      const auto differs_only_there = [&](RowSet other) {
        other[column] = each[column];
        return other == each;
      };
      if (const auto found = std::ranges::find_if(joined, differs_only_there);
          found != joined.end()) {
        (*found)[column].insert((*found)[column].end(), each[column].begin(), each[column].end());
      } else {
        joined.push_back(each);
      }
    }
    sets = std::move(joined);
  }
  return sets;
}

std::string set_text(std::vector<DType> types) {
  std::ranges::sort(types);
  std::vector<std::string_view> names;
  const bool has_all_blocks =
      std::ranges::count_if(types, is_block_scaled) == block_scaled_types.count;
  for (const DType dtype : types) {
    if (!has_all_blocks || !is_block_scaled(dtype)) names.push_back(to_string(dtype));
  }
  if (has_all_blocks) names.emplace_back("block-scaled");
  return fmt::to_string(fmt::join(names, ", "));
}

/// Empty if the operator has no such rows.
std::string row_sets_text(const Operator& definition, bool is_removed,
                          std::string_view introduction) {
  std::vector<RowSet> sets;
  for (const TypeRow& row : definition.rows) {
    if (!row.is_from_sets || row.versions.is_removed() != is_removed) continue;
    RowSet& set = sets.emplace_back();
    for (std::size_t i = 0; i < set.size(); ++i) set[i] = {row.types[i]};
  }
  if (sets.empty()) return "";
  std::vector<std::vector<std::string>> rows{
      {definition.columns.begin(), definition.columns.end()}};
  for (const RowSet& set : join_rows(sets)) {
    std::vector<std::string>& cells = rows.emplace_back();
    for (const auto& types : std::span(set).first(definition.columns.size()))
      cells.push_back(set_text(types));
  }
  return fmt::format("\n{}\n\n{}", introduction, table(rows));
}

std::string attribute_values(const AttributeUse& use) {
  std::string text;
  const Attributes attributes;
  visit_attribute(attributes, use.name, [&]<class T>(const T& /*member*/) {
    if constexpr (std::is_same_v<T, Shape>) text = "integers";
    if constexpr (std::is_same_v<T, std::int32_t>) text = "integer";
    if constexpr (std::is_same_v<T, bool>) text = "true or false";
    if constexpr (std::is_same_v<T, DType>) text = "acc_t";
    if constexpr (std::is_same_v<T, std::string>) text = "name";
    if constexpr (std::is_same_v<T, Bytes>) text = use.column.empty() ? "bytes" : use.column;
    if constexpr (std::is_enum_v<T> && !std::is_same_v<T, DType>) {
      for (const std::string_view name : std::span(names_of_mode<T>).subspan(1))
        text += fmt::format("{}{}", text.empty() ? "" : ", ", name);
    }
  });
  return text;
}

}  // namespace

std::string table(const std::vector<std::vector<std::string>>& rows) {
  std::vector<std::size_t> widths(rows.front().size());
  for (const auto& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  std::string text;
  for (const auto& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) text += fmt::format("| {:{}} ", row[i], widths[i]);
    text += "|\n";
    if (&row != rows.data()) continue;
    for (const std::size_t width : widths) text += "|" + std::string(width + 2, '-');
    text += "|\n";
  }
  return text;
}

std::string item(const std::string& text) {
  std::string lines = "-";
  std::size_t line_start = 0;
  std::istringstream words(text);
  for (std::string word; words >> word;) {
    // A line that starts with an operator's sign would be taken for a list or a quotation.
    if (lines.size() - line_start + word.size() >= 100 && word.find_first_of("+->") != 0) {
      line_start = lines.size() + 1;
      lines += "\n ";
    }
    lines += " " + word;
  }
  return lines + "\n";
}

std::string arguments_section(Op op) {
  const Operator& definition = *find_operator(op);
  std::vector<std::vector<std::string>> rows{{"Name", "Kind", "Role", "Type", "Shape"}};
  std::string legal;
  const auto add = [&](const std::vector<Argument>& arguments, const std::string& side) {
    for (const Argument& each : arguments) {
      rows.push_back({fmt::format("`{}`", each.name), kind_text(each, side),
                      std::string(to_string(each.role)), type_text(each.type), shape_text(each)});
      if (each.legal != nullptr)
        legal += item(fmt::format("`{}`: {}.", each.name, each.legal->text));
    }
  };
  add(definition.inputs, "input");
  for (const AttributeUse& each : definition.attributes) {
    rows.push_back({fmt::format("`{}`", each.name),
                    each.versions.is_draft() ? "attribute, new in 1.1" : "attribute", "",
                    attribute_values(each),
                    each.length > 0 ? fmt::format("[{}]", each.length) : ""});
  }
  add(definition.outputs, "output");
  return versions_text(definition.versions) + table(rows) +
         (legal.empty() ? "" : "\nLegal values:\n\n" + legal);
}

std::string types_section(Op op) {
  const Operator& definition = *find_operator(op);
  std::vector<std::vector<std::string>> rows{
      {definition.columns.begin(), definition.columns.end()}};
  rows.front().emplace_back("Needs");
  for (const TypeRow& row : definition.rows) {
    if (row.is_from_sets) continue;
    std::vector<std::string>& cells = rows.emplace_back();
    for (const DType dtype : std::span(row.types).first(definition.columns.size()))
      cells.emplace_back(dtype == DType::Unknown ? "none" : to_string(dtype));
    cells.push_back(to_string(row.needs));
    if (!row.draft_profile.empty()) cells.back() += "; or " + to_string(row.draft_profile | draft);
  }
  const std::string text =
      (rows.size() > 1 ? table(rows) : "") +
      row_sets_text(definition, false,
                    "With TOSA 1.1, each of these combinations, given [the "
                    "extensions of its types](../draft.md#types):") +
      row_sets_text(definition, true, "The draft has removed these. tosaref still runs them:");
  return text.substr(text.starts_with('\n') ? 1 : 0);
}

std::string rule_item(const Rule& rule, const std::string& name) {
  const std::string text =
      item(fmt::format("`{}`, else {}: {}.", name, to_string(rule.verdict), rule.expected));
  return rule.kind.empty() ? text : text + fmt::format("  `{}({})`\n", rule.kind, rule.condition);
}

std::string rules_section(Op op) {
  std::string text;
  for (const Rule& rule : find_operator(op)->rules)
    text += rule_item(rule, full_name(rule.name, op));
  return text.empty()
             ? "Only [those that all operators share](README.md#rules-that-all-operators-share).\n"
             : "Besides [those that all operators "
               "share](README.md#rules-that-all-operators-share):\n\n" +
                   text;
}

}  // namespace tosaref::manual
