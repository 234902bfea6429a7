#include "mlir/functions.h"

#include <ranges>

namespace tosaref::mlir {
namespace {

/// Arm's tools, IREE, TensorFlow and onnx-mlir each have a key of their own.
constexpr std::array name_keys{"tosa.tensor_name", "iree.abi.name", "ml_program.identifier",
                               "tf_saved_model.index_path", "onnx.name"};

std::string noted_name(const Attribute& annotations) {
  for (const char* key : name_keys) {
    const Attribute* name = find(annotations.items, key);
    if (name != nullptr && name->items.size() == 1) name = name->items.front().value;
    if (name != nullptr && name->kind == Attribute::string) return unescaped(name->text);
  }
  return "";
}

std::vector<std::string> noted_names(const Statement& function, Index count,
                                     std::string_view list_key, std::string_view entry_key) {
  std::vector<std::string> names;
  // The TFLite converter joins them with commas.
  const Attribute* entry = find(function.attributes, "tf.entry_function");
  if (const Attribute* joined = entry == nullptr ? nullptr : find(entry->items, entry_key)) {
    for (const auto part : std::views::split(joined->text, ','))
      names.push_back(unescaped({part.begin(), part.end()}));
  }
  if (std::ssize(names) != count) names.assign(count, "");
  const Attribute* list = find(function.attributes, list_key);
  for (Index i : range(list == nullptr ? 0 : std::min<Index>(count, std::ssize(list->items)))) {
    if (std::string name = noted_name(*list->items[i].value); !name.empty())
      names[i] = std::move(name);
  }
  return names;
}

}  // namespace

std::string text_attribute(const Statement& statement, std::string_view key) {
  const Attribute* found = find(statement.attributes, key);
  return found != nullptr && found->kind == Attribute::string ? unescaped(found->text) : "";
}

Functions::Functions(const Parser& parser) : source_(parser.source) {
  for (const Statement& each : parser.declarations) {
    if (each.name == "func.func") by_name_.emplace(text_attribute(each, "sym_name"), &each);
  }
}

const Statement* Functions::find_function(const std::string& name) const {
  const auto [first, end] = by_name_.equal_range(name);
  if (first == end) return nullptr;
  if (std::next(first) != end)
    source_.fail_at(std::next(first)->second->at, symbol_distinct, "a second function {}",
                    quote(name));
  return first->second;
}

const Statement& Functions::chosen(const std::string& name) const {
  if (const Statement* named =
          find_function(name.empty() ? "main" : name.substr(name.starts_with('@') ? 1 : 0)))
    return *named;
  std::vector<std::string> all;
  std::vector<std::string> visible;
  for (const auto& [own_name, function] : by_name_) {
    if (!function->body) continue;
    all.push_back(own_name);
    if (text_attribute(*function, "sym_visibility") != "private") visible.push_back(own_name);
  }
  if (name.empty() && (visible.size() == 1 || all.size() == 1))
    return *find_function(visible.empty() ? all.front() : visible.front());
  source_.fail_at(by_name_.empty() ? Scanner(source_).here() : by_name_.begin()->second->at,
                  function_chosen, "no function {}; the file has {}",
                  quote(name.empty() ? "main" : name), quote_list(all));
}

const Statement& Functions::called_by(const Statement& call) const {
  const std::string name = text_attribute(call, "callee");
  if (const Statement* callee = find_function(name)) return *callee;
  source_.fail_at(call.at, well_formed, "no function is called {}", quote(name));
}

const Type& Functions::signature_of(const Statement& function) const {
  const Attribute* type = find(function.attributes, "function_type");
  if (type == nullptr || type->kind != Attribute::type || type->of_type->kind != Type::function)
    source_.fail_at(function.at, well_formed, "a function without its function_type");
  return *type->of_type;
}

std::vector<std::string> input_names(const Statement& function, Index count) {
  return noted_names(function, count, "arg_attrs", "inputs");
}

std::vector<std::string> output_names(const Statement& function, Index count) {
  return noted_names(function, count, "res_attrs", "outputs");
}

}  // namespace tosaref::mlir
