#include "cli/model_flags.h"
#include "cli/outcome.h"
#include "cli/tosaref/commands.h"
#include "reference_model/files/test_files.h"
#include "schema/tensor/hex.h"

namespace tosaref::cli {
namespace {

constexpr const char* hex_help = R"(Usage: tosaref hex DESCRIPTOR --output_dir DIR

Runs a test, and writes its inputs and outputs as DIR/NAME.hex for Verilog's $readmemh.

  tosaref hex desc.json --output_dir vectors
  tosaref hex desc.json --output_dir vectors --ofm_name weights,layer_3 --per_line 16
)";

}  // namespace

int hex_command(const Words& words) {
  const FlagGroup own{
      "Result",
      {{"output_dir", "DIR", "Where the files go"},
       {"ofm_name", "LIST", "The tensors to write besides the inputs, constants too"},
       {"per_line", "N", "Elements in each word, the first in its lowest bits (default 1)"}}};
  const Flags flags(
      hex_help,
      {own, device_flags(), datapath_flags(), engine_flags(), graph_flags(), limit_flags()}, words);
  if (flags.answer_help()) return 0;

  const Path descriptor = descriptor_if_folder(flags.operands(1, 1, "one test descriptor").front());
  const Path folder = flags.required("output_dir");
  const Index per_line = flags.number("per_line", 1, 1, most_on_a_hex_line);
  const Options options = options_from(flags);
  TestFiles files = TestFiles::read(descriptor, options.limits);
  if (flags.has("ofm_name")) files.descriptor.ofm_name = flags.list("ofm_name");

  const Model model = files.load_model(options);
  warn(model.warnings());
  std::vector<Tensor> tensors = files.read_inputs(model);
  warn(files.input_warnings(model));
  Session session(model);
  const std::vector<Tensor> outputs =
      concerning_file(files.graph_path(), [&] { return session.run(tensors); });
  warn(session.overflows().warnings());
  tensors.insert(tensors.end(), outputs.begin(), outputs.end());

  OutputFiles written;
  FileNames names;
  std::string listing;
  auto tensor = tensors.begin();
  for (const std::vector<const Value*>& values : {model.inputs(), model.outputs()}) {
    for (const Value* value : values) {
      const Path path = folder / (names.claim(value->name) + ".hex");
      written.add(path, {as_bytes(hex_text(*tensor++, per_line))});
      listing += fmt::format("{}  {}\n", printable(path.string()), value->type);
    }
  }
  written.commit();
  fmt::print("{}", listing);
  return 0;
}

}  // namespace tosaref::cli
