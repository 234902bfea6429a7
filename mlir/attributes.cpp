#include "mlir/attributes.h"

#include <fmt/format.h>

#include <algorithm>

#include "mlir/constant_reader.h"
#include "mlir/constant_writer.h"
#include "ops/operator.h"

namespace tosaref::mlir {
namespace {

/// They were attributes before TOSA 1.0. To pass over one would change the result.
constexpr auto former_attributes = std::to_array<std::string_view>(
    {"border",    "double_round", "max_fp",    "max_int", "min_fp",    "min_int",
     "multiples", "multiplier",   "new_shape", "offset",  "out_shape", "quantization_info",
     "input_zp",  "output_zp",    "weight_zp", "scale",   "shift",     "size",
     "start",     "value"});

constexpr std::string_view block_size_prefix = "BLOCK_SIZE_";

template <class Mode>
std::string_view case_name(Mode mode) {
  const std::string_view name = name_of_mode(mode);
  return name == "NEAREST" ? "NEAREST_NEIGHBOR" : name;
}

bool has_default(const AttributeUse& use) {
  return use.name == "nan_mode" || use.name == "local_bound" || use.versions.is_draft();
}

struct AttributeReader {
  [[noreturn]] void refuse(std::string_view expected) const {
    source.fail_at(given.at, well_formed, "{} is not {}", use.name, expected);
  }

  [[nodiscard]] std::int32_t integer(const Attribute& attribute) const {
    if (attribute.kind != Attribute::number)
      refuse("a whole number, or a list of them, as the operator has it");
    Index value = 0;
    store_literal(source, attribute.at, attribute.text, DType::Int64,
                  reinterpret_cast<std::byte*>(&value));
    if (value < INT32_MIN || value > INT32_MAX) refuse("within int32");
    return static_cast<std::int32_t>(value);
  }

  void operator()(std::int32_t& member) const {
    const bool is_case = use.name == "block_size" && given.text.starts_with(block_size_prefix);
    member = integer(is_case ? Attribute{Attribute::number, given.at,
                                         given.text.substr(block_size_prefix.size())}
                             : given);
  }

  void operator()(bool& member) const {
    store_literal(source, given.at, given.text, DType::Bool, reinterpret_cast<std::byte*>(&member));
  }

  void operator()(Shape& member) const {
    if (given.kind != Attribute::list) refuse("a list");
    for (const Entry& item : given.items) member.push_back(integer(*item.value));
  }

  void operator()(DType& member) const {
    member = given.kind == Attribute::type ? given.of_type->dtype : element_type_called(given.text);
    if (member == DType::Unknown) refuse("one of TOSA's element types");
  }

  void operator()(std::string& member) const {
    if (given.kind != Attribute::string) refuse("a string");
    member = unescaped(given.text);
  }

  void operator()(Bytes& member) const {
    if (use.column.empty()) {
      std::string text;
      (*this)(text);
      member.assign(reinterpret_cast<const std::byte*>(text.data()),
                    reinterpret_cast<const std::byte*>(text.data() + text.size()));
    } else if (is_supported(element) && !is_block_scaled(element)) {
      if (given.of_type != nullptr && given.of_type->dtype != element)
        refuse(fmt::format("of the input's type, {}", element));
      member.resize(element_size(element));
      store_literal(source, given.at, given.text, element, member.data());
    }
  }

  template <class Mode>
  void operator()(Mode& member) const {
    std::vector<std::string_view> names;
    for (Index number : range(1, std::ssize(names_of_mode<Mode>))) {
      member = static_cast<Mode>(number);
      if (names.emplace_back(case_name(member)) == given.text) return;
    }
    refuse(fmt::format("one of {}", fmt::join(names, ", ")));
  }

  const Source& source;
  const AttributeUse& use;
  const Attribute& given;
  DType element;
};

/// Each gives an empty value for what the node lacks.
struct AttributeWriter {
  [[nodiscard]] WrittenAttribute plain(std::string value) const {
    return {use.name, std::move(value)};
  }

  [[nodiscard]] WrittenAttribute enumerated(std::string_view name) const {
    const std::string_view kind = use.name == "mode" ? "resize_mode" : use.name;
    return {use.name,
            syntax == Syntax::generic ? fmt::format("#tosa.{}<{}>", kind, name) : std::string(name),
            true};
  }

  WrittenAttribute operator()(std::int32_t value) const {
    if (use.name == "block_size") return enumerated(fmt::format("{}{}", block_size_prefix, value));
    return plain(fmt::format("{}{}", value, syntax == Syntax::llvm24 ? "" : " : i32"));
  }

  WrittenAttribute operator()(bool value) const { return plain(value ? "true" : "false"); }

  WrittenAttribute operator()(const Shape& list) const {
    const std::string entries = fmt::to_string(fmt::join(list, ", "));
    if (syntax == Syntax::llvm24) return plain("[" + entries + "]");
    return plain(fmt::format("array<{}{}{}>", use.name == "perms" ? "i32" : "i64",
                             list.empty() ? "" : ": ", entries));
  }

  WrittenAttribute operator()(DType dtype) const { return plain(element_type_text(dtype)); }

  WrittenAttribute operator()(const std::string& text) const { return plain(string_literal(text)); }

  WrittenAttribute operator()(const Bytes& bytes) const {
    if (use.column.empty())
      return plain(string_literal({reinterpret_cast<const char*>(bytes.data()), bytes.size()}));
    if (!is_supported(element) || is_block_scaled(element) ||
        std::ssize(bytes) < element_size(element))
      return plain("");
    const std::string literal = literal_text(bytes.data(), element, 0);
    return plain(element == DType::Bool ? literal : literal + " : " + element_type_text(element));
  }

  template <class Mode>
  WrittenAttribute operator()(const Mode& mode) const {
    return enumerated(case_name(mode));
  }

  const AttributeUse& use;
  DType element;
  Syntax syntax;
};

}  // namespace

Attributes read_attributes(const Source& source, const Statement& statement, Op op, DType element) {
  const Operator& definition = *find_operator(op);
  // On any other operator, such a name is only an annotation.
  const bool has_parameters = definition.is(Family::constant) || !definition.attributes.empty() ||
                              std::ranges::any_of(definition.inputs, &Argument::is_constant);
  for (const Entry& entry : statement.attributes) {
    if (definition.has_attribute(entry.key) ||
        (definition.is(Family::constant) && entry.key == "values"))
      continue;
    if (has_parameters && std::ranges::count(former_attributes, entry.key) > 0)
      source.fail_at(entry.value->at, operators_are_current,
                     "{} with the attribute {}, which is older", statement.name, entry.key);
    if (entry.is_property)
      source.fail_at(entry.value->at, well_formed, "{} has no attribute {}", statement.name,
                     quote(entry.key));
  }
  Attributes attributes{.nan_mode = NanMode::PROPAGATE};
  if (definition.is(Family::control)) return attributes;
  for (const AttributeUse& use : definition.attributes) {
    if (const Attribute* given = find(statement.attributes, use.name)) {
      visit_attribute(attributes, use.name, AttributeReader{source, use, *given, element});
    } else if (!has_default(use)) {
      source.fail_at(statement.at, well_formed, "{} without its attribute {}", statement.name,
                     use.name);
    }
  }
  return attributes;
}

WrittenAttributes write_attributes(const Node& node, DType element, Syntax syntax) {
  const Operator& definition = *find_operator(node.op);
  WrittenAttributes written;
  if (definition.is(Family::control)) return written;
  const bool has_table = node.attribute_table == node.op;
  const Attributes none;
  for (const AttributeUse& use : definition.attributes) {
    visit_attribute(has_table ? node.attributes() : none, use.name, [&](const auto& member) {
      WrittenAttribute one = AttributeWriter{use, element, syntax}(member);
      // LLVM 22 does not know the draft's attributes.
      const bool is_idle =
          use.versions.is_draft() && one.value == "false" && syntax != Syntax::llvm24;
      if (is_idle || (one.value == "PROPAGATE" && syntax != Syntax::generic)) return;
      // An unset case is written as such, or it would take the default.
      const bool is_present =
          !one.value.empty() && (has_table || one.is_case || use.versions.is_draft());
      if (is_present) written.all.push_back(std::move(one));
      written.is_complete &= is_present;
    });
  }
  return written;
}

}  // namespace tosaref::mlir
