#include "reference_model/run/plugin.h"

#include <algorithm>
#include <array>

#include "ops/call.h"
#include "ops/custom/custom.h"
#include "quant/element.h"

namespace tosaref {
namespace {

constexpr const char* entry_point = "tosaref_get_plugin";

constexpr Rule plugin_loads{Verdict::not_run, "plugin.loads",
                            "a shared library that implements tosaref_plugin.h"};
constexpr Rule plugin_is_ours{
    Verdict::not_run, "plugin.interface",
    "a plug-in for tosaref's C interface. Arm's is made of its own C++ classes, so it cannot be "
    "loaded; docs/custom-operators.md shows how to port one"};

constexpr Rule plugin_returns{Verdict::not_run, "plugin.returns",
                              "a function that returns its verdict, as the C interface asks"};

/// What a plug-in's function says of a node. Empty for a valid one.
std::optional<Diagnostic> ask(int (*function)(const tosaref_custom_call*), const Arguments& op,
                              bool with_data) {
  std::vector<tosaref_operand> operands;
  for (const std::span<const Operand> list : {op.inputs, op.outputs}) {
    for (const Operand& each : list) {
      operands.push_back({static_cast<std::int32_t>(each.dtype()),
                          static_cast<std::int32_t>(element_size(each.dtype())), each.rank(),
                          each.shape().data(), with_data ? each.bytes() : nullptr});
    }
  }
  const Bytes& attributes = op.attributes.implementation_attrs;
  std::array<char, 512> message{};
  const tosaref_custom_call call{
      .input_count = std::ssize(op.inputs),
      .inputs = operands.data(),
      .output_count = std::ssize(op.outputs),
      .outputs = operands.data() + op.inputs.size(),
      .attribute_size = std::ssize(attributes),
      .attributes = reinterpret_cast<const std::uint8_t*>(attributes.data()),
      .message_size = message.size() - 1,
      .message = message.data()};
  int verdict = TOSAREF_VALID;
  try {
    verdict = function(&call);
  } catch (...) {
    fail(plugin_returns, "{} throws an exception", printable(op.attributes.operator_name));
  }
  if (verdict == TOSAREF_VALID) return std::nullopt;
  return diagnose(
      verdict == TOSAREF_UNPREDICTABLE ? plugin_accepts_values : plugin_accepts_arguments, "{}: {}",
      printable(op.attributes.operator_name), printable(message.data()));
}

/// The operators after this one rely on it.
void require_in_range(Call& op, const Operand& output) {
  std::optional<Diagnostic> fault =
      find_illegal_element(plugin_accepts_values, output.bytes(), output.type());
  if (!fault) return;
  fault->found = fmt::format("{} gives {}", printable(op.attributes.operator_name), fault->found);
  fault->tensor = output.value().name;
  throw Failure(*std::move(fault));
}

}  // namespace

Plugin::Plugin(const Path& path) {
  concerning_file(path.string(), [&] {
    // A plug-in for Arm's model would fail to load with a missing symbol, which explains nothing.
    const Buffer file = map_file(path);
    const auto mentions = [&](const char* symbol) {
      return as_text(file).find(symbol) != std::string_view::npos;
    };
    if (mentions("getCustomOpCreationFuncs") && !mentions(entry_point)) {
      fail(plugin_is_ours, "a plug-in for Arm's reference model");
    }
    library_ = platform::SharedLibrary(path);
    if (!library_.error().empty()) fail(plugin_loads, "{}", printable(library_.error()));
    auto* get_plugin = reinterpret_cast<decltype(&tosaref_get_plugin)>(library_.find(entry_point));
    if (get_plugin == nullptr) fail(plugin_loads, "a library without the function {}", entry_point);
    add_entries(get_plugin());
  });
}

Plugin::Plugin(const tosaref_plugin& table) { add_entries(&table); }

void Plugin::add_entries(const tosaref_plugin* table) {
  if (table == nullptr) fail(plugin_loads, "{} returns null", entry_point);
  if (table->version != TOSAREF_PLUGIN_VERSION) {
    fail(plugin_loads, "version {} of the interface, where this program has version {}",
         table->version, int{TOSAREF_PLUGIN_VERSION});
  }
  for (Index i : range(table->operator_count)) {
    const tosaref_custom_operator& each = table->operators[i];
    if (each.domain_name == nullptr || each.operator_name == nullptr || each.run == nullptr) {
      fail(plugin_loads, "operator {} lacks a name or a run function", i);
    }
    entries_.emplace_back(each);
  }
}

const CustomOperator* Plugin::find(std::string_view domain, std::string_view name) const {
  const auto found = std::find_if(entries_.begin(), entries_.end(), [&](const Entry& entry) {
    return entry.functions.domain_name == domain && entry.functions.operator_name == name;
  });
  return found == entries_.end() ? nullptr : &*found;
}

void Plugin::Entry::check(Check& op) const {
  if (functions.check == nullptr) return;
  if (auto refusal = ask(functions.check, op, false)) op.diagnostics.push_back(*std::move(refusal));
}

void Plugin::Entry::run(Call& op) const {
  for (const Operand& output : op.outputs) {
    std::fill_n(output.bytes(), output.type().size_in_bytes(), std::byte{});
  }
  if (auto refusal = ask(functions.run, op, true)) throw Failure(*std::move(refusal));
  for (const Operand& output : op.outputs) require_in_range(op, output);
}

}  // namespace tosaref
