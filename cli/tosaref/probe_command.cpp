#include "cli/model_flags.h"
#include "cli/tosaref/commands.h"
#include "cli/tosaref/common_flags.h"
#include "cli/tosaref/device_flags.h"
#include "cli/tosaref/progress.h"
#include "harness/device_trial.h"
#include "schema/datapath/datapath_file.h"
#include "search/probe/probe.h"

namespace tosaref::cli {
namespace {

constexpr const char* probe_help = R"(Usage: tosaref probe [FILE] --sut COMMAND | --target NAME

Runs designed dot products on a device, infers its datapath, checks that on fresh random data, and
writes it to FILE (default datapath.json) for --datapath.

  tosaref probe npu.json --sut './device {desc} {output_dir}' --operator MATMUL,CONV2D
  tosaref probe --target iree --name matmul_fp32

Exit codes: 0 a datapath fits each row that the device has run, 1 for some row none fits, 3 not run.
)";

constexpr Rule some_row_runs{Verdict::not_run, "probe.rows",
                             "filters that leave a row of a convolution, a matrix product, "
                             "AVG_POOL2D or REDUCE_SUM, which the device runs"};

std::string finding_text(const ProbedRow& probed, const std::string& complaint) {
  switch (probed.outcome) {
    case ProbedRow::as_usual:
      return fmt::format("tosaref's own arithmetic, checked on {} results", probed.checked);
    case ProbedRow::fits:
      return fmt::format("{}, checked on {} results",
                         one_line(json_of({.sums = {{{}, probed.sums.path}}})["sums"].front()),
                         probed.checked);
    case ProbedRow::none_fits: return "NO DATAPATH FITS";
    case ProbedRow::no_answer: break;
  }
  return "not probed, since the device " + complaint;
}

}  // namespace

int probe_command(const Words& words) {
  const FlagGroup rows{
      "Row",
      {{"operator", "LIST", "Only these operators. MUL stands for the elementwise ones"},
       {"name", "LIST", "Only rows whose names contain one of these, such as matmul_bf16"},
       {"profile", "LIST", "Only PRO-INT or PRO-FP, with no extension but those of --extension"},
       {"extension", "LIST", "Only rows that need no other extensions, such as EXT-BF16; or none"},
       {"tosa_version", "VERSION", "1.0 (the default) or 1.1"},
       seed_flag("other experiments")}};
  const Flags flags(probe_help,
                    {tested_flags({mlir_flag("Give a --sut MLIR: llvm24, llvm22 or generic")}),
                     rows, output_file_flags()},
                    words);
  if (flags.answer_help()) return 0;
  const Words operands = flags.operands(0, 1, "at most the file to write");
  const Path file = operands.empty() ? "datapath.json" : operands.front();
  if (std::filesystem::exists(file))
    fail(flags_valid, "{}, which exists; name a new file", quote(file.string()));
  if (!flags.has("sut") && !flags.has("target")) fail(flags_valid, "neither --sut nor --target");
  const Device device = device_from(flags);
  const GraphForm form{syntax_from(flags)};

  const TemporaryFolder work;
  std::string complaint;
  bool is_first_complaint = true;
  const BlackBox box = [&](const TestCase& test) -> std::optional<Tensor> {
    const DeviceAnswer answer = run_on(device, test, work.path / "run", patience_from(flags), form);
    stop_if_interrupted();
    if (!answer.results.empty()) return answer.results.front();
    complaint = answer.faults.empty() ? answer.outcome.ending : "left no usable output";
    if (std::exchange(is_first_complaint, false) && !answer.outcome.output.empty())
      complaint += "\n" + indented(answer.outcome.output, "  | ");
    return {};
  };
  const Features offered = offered_from(flags);
  std::array<Index, 4> counts{};
  Progress progress;
  const Datapath datapath =
      probe(box, {.selection = {flags.has("tosa_version") ? offered : offered.without(draft),
                                operators_from(flags, "operator"), flags.list("name")},
                  .seed = seed_from(flags),
                  .watchdog = stop_if_interrupted,
                  .on_row = [&](const ProbedRow& probed, Index total) {
                    ++counts[probed.outcome];
                    progress.print(fmt::format("{}: {}\n", row_name(probed.op, *probed.row),
                                               finding_text(probed, complaint)));
                    progress.advance(total, counts[ProbedRow::none_fits]);
                  }});
  const Index fitted = counts[ProbedRow::as_usual] + counts[ProbedRow::fits];
  const Index unfitted = counts[ProbedRow::none_fits];
  if (fitted + unfitted == 0)
    fail(some_row_runs, "{}, and none that has run", counted(counts[ProbedRow::no_answer], "row"));
  if (fitted > 0) write_file(file, as_bytes(indented_json(json_of(datapath))));
  progress.print(fmt::format(
      "A datapath fits {} of {}{}\n", fitted, counted(fitted + unfitted, "row"),
      fitted > 0 ? ". It is in " + printable(file.string()) : ", so no file is written."));
  return unfitted > 0 ? 1 : 0;
}

}  // namespace tosaref::cli
