#include "mlir/term_parser.h"

#include "mlir/spelling.h"

namespace tosaref::mlir {
namespace {

/// Also takes si8, ui8, and a quantized type's u8.
Type element_called(std::string_view name) {
  const bool is_unsigned = name.starts_with('u');
  if (is_unsigned || name.starts_with("si")) name.remove_prefix(1);
  const bool lacks_letter = is_unsigned && !name.starts_with('i');
  return {.kind = Type::element,
          .dtype = element_type_called((lacks_letter ? "i" : "") + std::string(name)),
          .is_unsigned = is_unsigned};
}

bool is_alias(const Scanner& in, std::string_view name) {
  return name.find('.') == std::string_view::npos && in.peek() != '<';
}

template <class Aliases>
auto aliased(const Aliases& aliases, std::string_view name, const Source& source,
             const Position& at) {
  const auto found = aliases.find(name);
  if (found == aliases.end())
    source.fail_at(at, well_formed, "the alias {} is not defined", quote(name));
  return found->second;
}

}  // namespace

const Type* TermParser::type(Scanner& in) {
  const Position start = in.here();
  const Nesting nesting(depth, in.source(), start);
  Type read;
  if (in.peek() == '(') {
    read = {.kind = Type::function, .inputs = result_types(in)};
    in.expect("->");
    read.results = result_types(in);
    read.text = in.since(start);
    return keep(std::move(read));
  }
  if (in.peek() == '!') {
    const std::string_view name = in.name_after('!');
    if (is_alias(in, name)) return aliased(type_aliases_, name, in.source(), start);
    read = dialect_type(in, name);
  } else {
    read = builtin_type(in);
  }
  read.text = in.since(start);
  return &types_.try_emplace(in.since(start), std::move(read)).first->second;
}

std::vector<const Type*> TermParser::result_types(Scanner& in) {
  if (!in.accept("(")) return {type(in)};
  std::vector<const Type*> types;
  in.list_until(")", [&] { types.push_back(type(in)); });
  return types;
}

Type TermParser::builtin_type(Scanner& in) {
  if (in.next_word().empty()) in.fail_expecting("a type");
  const std::string_view name = in.word();
  if (name == "tensor") return tensor_type(in);
  if (in.peek() != '<') return element_called(name);
  in.skip_group();
  return {};
}

Type TermParser::tensor_type(Scanner& in) {
  Type tensor{.kind = Type::tensor};
  in.expect("<");
  tensor.is_unranked = in.accept("*");
  if (tensor.is_unranked) in.expect("x");
  while (!tensor.is_unranked && (in.sees_digit() || in.peek() == '?')) {
    tensor.sizes.push_back(in.accept("?") ? -1 : in.count());
    in.expect("x");
  }
  if (const Type* element = type(in); element->kind == Type::element) {
    tensor.dtype = element->dtype;
    tensor.is_unsigned = element->is_unsigned;
    tensor.scales = element->scales;
  }
  if (in.accept(",")) attribute(in);  // an encoding, which changes no value
  in.expect(">");
  return tensor;
}

Type TermParser::dialect_type(Scanner& in, std::string_view name) {
  if (in.peek() != '<') return element_called("!" + std::string(name));
  Scanner inside = in;
  in.skip_group();
  inside.expect("<");
  if (name.find('.') == std::string_view::npos && !inside.next_word().empty()) {
    // !quant<uniform<...>> is another way to write !quant.uniform<...>.
    const std::string whole = fmt::format("{}.{}", name, inside.word());
    return dialect_type(inside, whole);
  }
  if (name == "tosa.shape") {
    Type shape{.kind = Type::shape, .dtype = DType::Size, .sizes = {inside.count()}};
    inside.expect(">");
    return shape;
  }
  if (name == "quant.uniform")
    return inside.peek() == '!' ? *type(inside) : element_called(inside.word());
  for (const std::string_view part : {"BLOCK_SHAPE_32", ":", "f8E8M0FNU", ":"}) {
    if (name != "tosa.block_scaled" || !inside.accept(part)) return {};
  }
  Type blocks{.kind = Type::element, .dtype = block_scaled_type(type(inside)->dtype)};
  if (inside.accept(",")) blocks.scales = inside.here();
  return blocks;
}

const Type* TermParser::optional_type(Scanner& in) { return in.accept(":") ? type(in) : nullptr; }

const Attribute* TermParser::attribute(Scanner& in) {
  const Position start = in.here();
  const Nesting nesting(depth, in.source(), start);
  Attribute read{.at = start};
  if (in.peek() == '"') {
    read = {Attribute::string, start, in.string(), optional_type(in)};
  } else if (in.peek() == '@') {
    do {
      read = {Attribute::string, start, in.name_after('@')};
    } while (in.accept("::"));
  } else if (in.sees_digit() || in.peek() == '-') {
    read = {Attribute::number, start, in.number(), optional_type(in)};
  } else if (in.accept("[")) {
    read.kind = Attribute::list;
    in.list_until("]", [&] { read.items.push_back({"", attribute(in)}); });
  } else if (in.peek() == '{') {
    read.kind = Attribute::dictionary;
    entries(in, read.items);
  } else if (in.peek() == '#') {
    const std::string_view name = in.name_after('#');
    if (is_alias(in, name)) return aliased(attribute_aliases_, name, in.source(), start);
    read = dialect_attribute(in, name);
    read.at = start;
  } else if (in.peek() == '(' || in.peek() == '!' || in.next_word() == "tensor") {
    read = {Attribute::type, start, "", type(in)};
  } else {
    read = keyword_attribute(in);
  }
  return keep(std::move(read));
}

Attribute TermParser::dialect_attribute(Scanner& in, std::string_view name) {
  if (in.peek() != '<') return {};
  Scanner inside = in;
  in.skip_group();
  inside.expect("<");
  if (name == "tosa" && inside.accept(inside.next_word()))
    return dialect_attribute(inside, "tosa.");
  const std::string_view word = inside.next_word();
  const bool is_case = name.starts_with("tosa.") && inside.accept(word) && inside.accept(">");
  return {is_case ? Attribute::word : Attribute::other, {}, word, optional_type(in)};
}

Attribute TermParser::keyword_attribute(Scanner& in) {
  const Position start = in.here();
  if (in.next_word().empty()) in.fail_expecting("an attribute");
  if (in.next_word() == "loc") return {Attribute::location, start, optional_location(in)};
  Attribute read{Attribute::word, start, in.word()};
  if (read.text == "dense") return dense_attribute(in);
  if (read.text == "dense_resource") {
    in.expect("<");
    read = {Attribute::resource, start, in.peek() == '"' ? in.string() : in.word()};
    in.expect(">");
    in.expect(":");
    read.of_type = type(in);
  } else if (read.text == "array") {
    read.kind = Attribute::list;
    in.expect("<");
    type(in);
    in.accept(":");
    in.list_until(">", [&] { read.items.push_back({"", attribute(in)}); });
  } else if (in.peek() == '<' || in.peek() == '[') {
    while (in.peek() == '<' || in.peek() == '[') in.skip_group();
    read = {Attribute::other, start, read.text, optional_type(in)};
  }
  return read;
}

Attribute TermParser::dense_attribute(Scanner& in) {
  Scanner inside = in;
  inside.expect("<");
  in.skip_group();
  // LLVM 24 may put the type first.
  const bool has_type_inside = inside.next_word() == "tensor" || inside.peek() == '!';
  if (!has_type_inside) in.expect(":");
  const Type* of_type = type(has_type_inside ? inside : in);
  if (has_type_inside) inside.expect(":");
  return {Attribute::dense, inside.here(), "", of_type};
}

void TermParser::entries(Scanner& in, Entries& entries, bool are_properties) {
  in.expect("{");
  in.list_until("}", [&] {
    const Position start = in.here();
    const std::string_view key = in.peek() == '"' ? in.string() : in.word();
    entries.push_back(
        {key, in.accept("=") ? attribute(in) : keep(Attribute{.at = start}), are_properties});
  });
}

std::string_view TermParser::optional_location(Scanner& in) {
  if (!in.accept_word("loc")) return "";
  if (in.peek() != '(') in.fail_expecting("'('");
  Scanner inside = in;
  in.skip_group();
  while (inside.accept("(") || inside.accept("[") || inside.accept_word("callsite") ||
         inside.accept_word("fused")) {
    if (inside.peek() == '<') inside.skip_group();
  }
  if (inside.peek() == '#') {
    const auto found = attribute_aliases_.find(inside.name_after('#'));
    return found != attribute_aliases_.end() && found->second->kind == Attribute::location
               ? found->second->text
               : "";
  }
  if (inside.peek() != '"') return "";
  const Position start = inside.here();
  inside.string();
  while (inside.accept(":") && inside.sees_digit()) inside.count();
  return inside.since(start);
}

void TermParser::alias(Scanner& in) {
  const Position start = in.here();
  const char sigil = in.peek();
  const std::string_view name = in.name_after(sigil);
  in.expect("=");
  const bool is_new = sigil == '!' ? type_aliases_.emplace(name, type(in)).second
                                   : attribute_aliases_.emplace(name, attribute(in)).second;
  if (!is_new) in.source().fail_at(start, symbol_distinct, "a second alias {}", quote(name));
}

}  // namespace tosaref::mlir
