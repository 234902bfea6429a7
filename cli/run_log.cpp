#include "cli/run_log.h"

#include <fmt/printf.h>

#include <cerrno>
#include <system_error>

#include "ops/node.h"
#include "quant/element.h"

namespace tosaref::cli {
namespace {

/// Such as "0.5" or "-12.8": what printf allows between % and f, with small numbers.
bool is_float_format(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of("+- 0"), text.size()));
  const auto is_small_number = [](std::string_view digits) {
    return digits.size() <= 2 && digits.find_first_not_of("0123456789") == std::string_view::npos;
  };
  const std::size_t point = std::min(text.find('.'), text.size());
  return is_small_number(text.substr(0, point)) &&
         is_small_number(text.substr(std::min(point + 1, text.size())));
}

std::string arm_list(const Shape& entries) {
  std::string text = "[";
  for (Index entry : entries) text += fmt::format("{}, ", entry);
  return text + "]";
}

std::string arm_description(const Value& value, const std::byte* data) {
  const auto& [dtype, shape] = value.type;
  const std::string type_name = upper_case(to_string(dtype));
  std::string text = fmt::format("Name: {} DType={} isValid=1 Rank={} Shape={}",
                                 printable(value.name), type_name, shape.rank(), arm_list(shape));
  if (dtype != DType::Size) return text;
  const auto* entries = reinterpret_cast<const Index*>(data);
  return text + " ShapeValue=" + arm_list({entries, entries + shape.count()});
}

}  // namespace

FlagGroup log_flags() {
  return {
      "Log",
      {{"dump_intermediates", "", "Print every operator's results"},
       {"fp_format", "FORMAT", "For floats in that dump: printf's width.precision (default 0.5)"},
       {"d,debugmask", "LIST",
        "CONFIG prints the settings; GT or OP, a line for each operator; ALL, both"},
       {"l,loglevel", "LEVEL", "NONE silences --debugmask; INFO, IFACE, LOW, MED and HIGH do not"},
       {"o,logfile", "FILE", "Where all this goes (default: standard error)"}}};
}

RunLog::RunLog(const Settings& flags)
    : file_(stderr, std::fflush),
      dumps_(flags.is_on("dump_intermediates")),
      float_format_(flags.text("fp_format", "0.5")) {
  if (!is_float_format(float_format_))
    flags.refuse("fp_format", "a width and a precision, such as 0.5 or 12.8");
  integer_format_ = " %" + float_format_.substr(0, float_format_.find('.')) + "d ";
  float_format_ = " %" + float_format_ + "f ";

  const bool is_silent =
      flags.choice("loglevel", {"NONE", "INFO", "IFACE", "LOW", "MED", "HIGH"}, 1) == 0;
  for (const std::string& mask : flags.list("debugmask")) {
    const bool describes = mask == "CONFIG" || mask == "ALL";
    const bool traces = mask == "GT" || mask == "OP" || mask == "ALL";
    if (!describes && !traces && mask != "NONE")
      flags.refuse("debugmask", "a list of CONFIG, GT, OP, ALL");
    describes_ |= describes && !is_silent;
    traces_ |= traces && !is_silent;
  }

  const std::string path = flags.text("logfile");
  if (path.empty()) return;
  concerning_file(path, [&] {
    std::FILE* file = std::fopen(path.c_str(), "w");
    if (file == nullptr) fail(file_writable, "{}", std::generic_category().message(errno));
    file_ = {file, std::fclose};
    if (flags.is_on("unbuffered")) std::setvbuf(file, nullptr, _IONBF, 0);
  });
}

void RunLog::describe(const Options& options) const {
  if (!describes_) return;
  fmt::print(file_.get(), "level {}, instruction set {}\n", options.level.name,
             to_string(options.instruction_set));
}

void RunLog::describe(const TestFiles& files) const {
  if (!describes_) return;
  fmt::print(file_.get(), "graph {}\n", quote(files.graph_path().string()));
  Descriptor::for_each_list(files.descriptor, [&](std::string_view key, const auto& list) {
    fmt::print(file_.get(), "{}: {}\n", key, quote_list(list));
  });
}

Observer RunLog::observer() {
  if (!follows_each_node()) return {};
  return [this](const FinishedStep& step) {
    if (traces_) trace(step);
    if (dumps_) dump(step);
  };
}

void RunLog::trace(const FinishedStep& step) const {
  const Node& node = step.region.nodes[step.nodes.front()];
  fmt::print(file_.get(), "{}: {} -> {}\n",
             to_string(Site{node.op, step.nodes.front(), step.region.name}),
             quote_list(names_of(values_of(step.region, node.inputs))),
             quote_list(names_of(values_of(step.region, node.outputs))));
}

void RunLog::dump(const FinishedStep& step) const {
  const Node& node = step.region.nodes[step.nodes.front()];
  const auto description = [&](ValueId id) {
    return arm_description(step.region.values[id], step.addresses[id]);
  };
  fmt::print(file_.get(),
             "Node type: {} ID: {} Eval Count: 1 On next node list: 0 Evaluated: 1 Is marked: 0\n",
             is_constant_node(node.op) ? "CONST" : to_string(node.op), step.nodes.front());
  for (Index i : range(std::ssize(node.inputs)))
    fmt::print(file_.get(), "    Input[{}]  {}\n", i, description(node.inputs[i]));
  for (Index i : range(std::ssize(node.outputs)))
    fmt::print(file_.get(), "   Output[{}]  {}\n", i, description(node.outputs[i]));
  for (const ValueId id : node.outputs) {
    fmt::print(file_.get(), "{}\n", description(id));
    dump_elements(step.region.values[id].type, step.addresses[id]);
    fmt::print(file_.get(), "\n");
  }
}

void RunLog::dump_elements(const TensorType& type, const std::byte* data) const {
  const Shape shape = type.shape.empty() ? Shape{1} : type.shape;
  Shape index(shape.size());
  std::string text(shape.size(), '[');
  for (Index offset : range(shape.count())) {
    text += is_floating_point(type.dtype)
                ? fmt::sprintf(float_format_, number_at(data, type.dtype, offset))
                : fmt::sprintf(integer_format_, integer_at(data, type.dtype, offset));
    const bool continues = shape.advance(index);
    const auto closed =
        std::find_if(index.rbegin(), index.rend(), [](Index i) { return i != 0; }) - index.rbegin();
    for (Index i = 0; i < closed; ++i) text += "]\n";
    text.append(continues ? closed : 0, '[');
    if (text.size() > BUFSIZ || !continues) fmt::print(file_.get(), "{}", std::exchange(text, {}));
  }
}

}  // namespace tosaref::cli
