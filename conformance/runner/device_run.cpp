#include "conformance/runner/device_run.h"

#include <algorithm>
#include <chrono>
#include <set>

#include "core/text.h"
#include "reference_model/files/graph_file.h"
#include "schema/tensor/npy.h"

namespace tosaref {
namespace {

namespace fs = std::filesystem;

/// A variable's file has this time until the device writes it.
fs::file_time_type long_ago() {
  using namespace std::chrono;
  return file_clock::from_sys(sys_seconds(sys_days(2000y / 1 / 1)));
}

}  // namespace

DeviceRun::DeviceRun(const StoredTest& test, const std::vector<Tensor>& inputs, const Path& folder)
    : descriptor(test.files.descriptor_path),
      output_dir(folder / "output"),
      test_(test),
      staged_(test.files.descriptor) {
  const Descriptor& original = test.files.descriptor;
  fs::remove_all(folder);
  fs::create_directories(output_dir);
  for (Index i : range(std::ssize(staged_.ofm_file))) staged_.ofm_file[i] = test.output_name(i);
  const Buffer contents = map_file(test.graph_path());
  const Buffer binary =
      is_mlir(contents) ? serialize_graph(parse_graph(contents)) : flatbuffer_of(contents);
  const auto is_ready = [&](const std::string& name) {
    return Path(name).extension() != ".json" && fs::exists(test.files.input_dir / name);
  };
  if (binary.data() != contents.data() || !is_ready(original.tosa_file) ||
      staged_.ofm_file != original.ofm_file || !std::ranges::all_of(original.ifm_file, is_ready) ||
      !original.variable_file.empty())
    write_copy(binary, inputs, folder / "test");
}

void DeviceRun::write_copy(const Buffer& graph, const std::vector<Tensor>& inputs,
                           const Path& folder) {
  OutputFiles written;
  written.add(folder / (staged_.tosa_file = "test.tosa"), {graph.bytes()});
  std::set<std::string> taken{"", ".", "..", "test.tosa", "desc.json"};
  taken.insert(staged_.ofm_file.begin(), staged_.ofm_file.end());
  for (Index i : range(std::ssize(inputs))) {
    taken.insert(staged_.ifm_file[i] = fmt::format("input-{}.npy", i));
    if (inputs[i].type.dtype != DType::Unknown)
      add_npy(written, folder / staged_.ifm_file[i], inputs[i]);
  }
  std::vector<Path> states;
  for (std::string& file : staged_.variable_file) {
    const Path stored = test_.files.input_dir / file;
    file = Path(file).filename();
    while (!taken.insert(file).second) file.insert(0, "variable-");
    if (fs::is_regular_file(stored))
      written.add(states.emplace_back(folder / file), {map_file(stored).bytes()});
  }
  written.add(descriptor = folder / "desc.json",
              {as_bytes(descriptor_with_files(test_.files.descriptor_path, staged_))});
  written.commit();
  for (const Path& state : states) fs::last_write_time(state, long_ago());
}

/// Arm's model saves a variable beside the descriptor.
Path DeviceRun::file_of_variable(Index variable) const {
  const Path with_outputs = output_dir / staged_.variable_file[variable];
  const Path beside = descriptor.parent_path() / staged_.variable_file[variable];
  return !fs::exists(with_outputs) && fs::exists(beside) &&
                 fs::last_write_time(beside) != long_ago()
             ? beside
             : with_outputs;
}

std::vector<Tensor> DeviceRun::results(const std::vector<Tensor>& ours) const {
  const Index outputs = std::ssize(staged_.ofm_file);
  std::vector<Tensor> tensors;
  for (Index i : range(std::ssize(ours))) {
    const Path file =
        i < outputs ? output_dir / staged_.ofm_file[i] : file_of_variable(i - outputs);
    // A copy, because a file that is mapped can still be cut short.
    tensors.push_back(read_npy(file, ours[i].type, FloatWidth::same).copy());
  }
  return tensors;
}

}  // namespace tosaref
