#include "debug/reduce/bug_report.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "debug/excerpt.h"
#include "mlir/constant_writer.h"
#include "reference_model/files/graph_file.h"

namespace tosaref {
namespace {

Json facts_of(const std::vector<Tensor>& tensors) {
  Json list = Json::array();
  for (const Tensor& tensor : tensors) {
    std::string dense;
    mlir::append_constant(dense, {.type = tensor.type, .data = tensor.data}, INT64_MAX);
    list.push_back({{"elements", elements_text(tensor)}, {"dense", dense}});
  }
  return list;
}

/// lit runs a test only if it finds such a file beside or above it.
constexpr std::string_view lit_configuration = R"(import lit.formats

config.name = "tosaref"
config.suffixes = [".mlir"]
config.test_format = lit.formats.ShTest()
)";

/// What an adapter needs for a lit test.
Json evidence_of(const Failing& failing) {
  const Examination& failure = failing.failure;
  const DeviceOutcome::Kind kind = failure.outcome.kind;
  Json evidence{
      {"has_compiled", kind == DeviceOutcome::ran || kind == DeviceOutcome::error ||
                           kind == DeviceOutcome::crash || kind == DeviceOutcome::timeout},
      {"inputs", facts_of(failing.test.inputs)},
      {"outputs", facts_of(failure.ours)},
      {"output", failure.wrong_output},
      {"wrong", nullptr}};
  if (!failure.is_wrong() || failure.judgement.worst.empty()) return evidence;

  const Judgement::Element& worst = failure.judgement.worst.front();
  const Tensor& ours = failure.ours[failure.wrong_output];
  // The bound is around the precise result, and the test shows the rounded one.
  const double rounding = std::fabs(number_at(ours, worst.offset) - worst.reference);
  const double bound = worst.bound + rounding;
  // For a tool with one tolerance for all elements.
  double widest = std::isfinite(bound) ? bound : 0;
  for (const Judgement::Element& each : failure.judgement.profile) {
    if (each.passes && 4 * each.bound < worst.error) widest = std::max(widest, 2 * each.bound);
  }
  evidence["wrong"] = {{"index", std::vector<Index>(ours.type.shape.index_of(worst.offset))},
                       {"expected", decimal_text(ours.data.data(), ours.type.dtype, worst.offset)},
                       {"number", number_at(ours, worst.offset)},
                       {"bound", std::isfinite(bound) ? bound : 0},
                       {"widest_bound", widest},
                       {"is_sign_of_zero", worst.result == 0 && worst.reference == 0}};
  return evidence;
}

std::string listed(std::string_view title, const std::vector<const Value*>& values,
                   const std::vector<Tensor>& tensors) {
  std::string text;
  for (Index i : range(std::ssize(tensors)))
    text += fmt::format("{:9}{} {}: {}\n", title, printable(values[i]->name), tensors[i].type,
                        elements_text(tensors[i]));
  return text;
}

std::string account_of(const Failing& failing, const Device& device, const RuleText& rule_of) {
  const auto& [test, failure] = failing;
  const Region& main = test.graph.regions.front();
  std::string text = fmt::format(
      "This graph is valid TOSA, and its result is defined. The device {}.\nDevice: {}\n\n",
      failure.description(), device.name());
  std::set<Op> seen;
  for (const Node& node : main.nodes) {
    if (!is_constant_node(node.op) && seen.insert(node.op).second)
      text += fmt::format("{}: {}\n\n", node.op, rule_of(node.op));
  }
  const std::vector<const Value*> outputs = values_of(main, main.outputs);
  text += listed("input", values_of(main, main.inputs), test.inputs) +
          listed("expected", outputs, failure.ours) + listed("found", outputs, failure.results);
  if (failure.is_wrong()) return text + "\n" + to_string(failure.judgement);
  return text + indented(failure.outcome.output, "| ");
}

/// Whatever the text holds, it stays in the comment.
std::string as_comment(std::string text) {
  std::ranges::replace_if(
      text, [](unsigned char letter) { return letter < ' ' && letter != '\n'; }, ' ');
  text = indented(text, "// ");
  for (std::size_t at = 0; (at = text.find(" \n", at)) != std::string::npos;) text.erase(at, 1);
  return text;
}

}  // namespace

void write_bug_report(const Path& folder, const Failing& failing, Examiner& examiner,
                      const RuleText& rule_of) {
  const Device& device = examiner.settings.device;
  write_excerpt(folder, failing.test, examiner.settings.form);
  std::string account = account_of(failing, device, rule_of);
  LitTest lit;
  if (device.is_target() && !examiner.settings.patience.stop) {
    const DeviceJob job = examiner.examine(failing.test).job;
    const Examination& failure = failing.failure;
    keep_repeatable(job, failure.ours, failure.results, folder / "repeat");
    // lit cannot check a statistic.
    if (!failure.is_wrong() || !failure.judgement.worst.empty())
      lit = device.lit_test(job, evidence_of(failing), examiner.settings.patience);
    if (const Path script = folder / "repeat" / "repeat.sh";
        lit.commands.empty() && std::filesystem::exists(script))
      account += "\nIn the folder repeat/:\n" + indented(as_text(map_file(script)), "  ");
  } else if (!device.is_target() && !device.is_none()) {
    account += "\nThe device is that command, on the desc.json in this folder.\n";
  }

  std::string text;
  for (const std::string& command : lit.commands) text += "// RUN: " + command + "\n";
  // lit looks no further, so no name or message below can be taken for a command.
  if (!text.empty()) text += "// END.\n//\n";
  if (!lit.commands.empty()) write_file(folder / "lit.cfg.py", as_bytes(lit_configuration));
  if (lit.text.empty())
    lit.text =
        graph_to_mlir(failing.test.graph, {examiner.settings.form.syntax.value_or(mlir::Syntax{})});
  write_file(folder / bug_report_file, as_bytes(text + as_comment(account) + "\n" + lit.text));
}

}  // namespace tosaref
