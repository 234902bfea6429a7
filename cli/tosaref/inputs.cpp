#include "cli/tosaref/inputs.h"

#include <algorithm>
#include <fstream>
#include <sstream>
#include <utility>

#include "cli/tosaref/common_flags.h"
#include "harness/test_folder.h"
#include "reference_model/files/graph_file.h"
#include "reference_model/files/test_files.h"
#include "reference_model/option_names.h"

namespace tosaref::cli {

FlagGroup input_flags(std::vector<Flag> own) {
  own.push_back(seed_flag("other random inputs"));
  own.push_back(
      {"dynamic_size", "N", "The size of each dynamic axis of a random input (default 1)"});
  return {"Input", std::move(own)};
}

InputMaker input_maker_from(const Flags& flags, const Model& model) {
  return {model, seed_from(flags), flags.number("dynamic_size", 1, 1, INT32_MAX)};
}

std::vector<std::vector<Path>> paths_from(const std::vector<const Value*>& inputs,
                                          std::span<const std::string> words) {
  std::vector<std::vector<Path>> paths(inputs.size());
  for (const std::string& word : words) {
    const auto named = std::ranges::find_if(
        inputs, [&](const Value* input) { return word.starts_with(input->name + "="); });
    if (named != inputs.end()) {
      paths[named - inputs.begin()].emplace_back(word.substr((*named)->name.size() + 1));
    } else if (inputs.size() == 1 &&
               (word.find('=') == std::string::npos || std::filesystem::exists(word))) {
      paths.front().emplace_back(word);
    } else {
      fail(flags_valid, "{}, which is not NAME=PATH for any of the inputs: {}", quote(word),
           quote_list(names_of(inputs)));
    }
  }
  return paths;
}

std::vector<SampleSource> sources_from(const std::vector<const Value*>& inputs,
                                       std::span<const std::string> words) {
  const std::vector<std::vector<Path>> paths = paths_from(inputs, words);
  std::vector<SampleSource> sources;
  for (Index i : range(std::ssize(inputs))) sources.emplace_back(*inputs[i], paths[i]);
  return sources;
}

GivenGraph::GivenGraph(const std::string& given, const Options& options) : path(given) {
  Buffer contents;
  if (given == "-" || std::filesystem::is_fifo(path)) {
    std::ostringstream text;
    text << std::ifstream(given == "-" ? "/dev/stdin" : given).rdbuf();
    contents = Buffer::copy_of(as_bytes(text.view()));
  } else {
    path = descriptor_if_folder(path);
    attempt([&] {
      const std::string named =
          holds_graph(path) ? "" : read_descriptor(path, options.limits).tosa_file;
      if (!named.empty()) descriptor = std::exchange(path, path.parent_path() / named);
    });
    contents = concerning_file(path, [&] { return map_file(path); });
  }
  is_mlir = tosaref::is_mlir(contents);
  graph = concerning_file(path, [&] { return parse_graph(contents, options, path); });
}

FlagGroup GivenTest::flags() {
  return input_flags({{"input", "LIST",
                       "For a graph without a descriptor: NAME=FILE for each input. The default is "
                       "random values"}});
}

Path GivenTest::operand(const Flags& flags) {
  return flags.operands(1, 1, "one test descriptor, or one graph and --input for its files")
      .front();
}

GivenTest::GivenTest(const Path& given, const Flags& flags)
    : descriptor(descriptor_if_folder(given)) {
  if (!holds_graph(descriptor)) {
    for (const char* name : {"input", "seed", "dynamic_size"}) {
      if (flags.has(name))
        fail(flags_valid, "--{} with a descriptor, which has inputs of its own", name);
    }
    return;
  }
  const Options options = options_from(flags);
  TestCase test{read_graph(given, options)};
  concerning_file(given, [&] {
    const Model model(test.graph, options);
    test.inputs = flags.has("input")
                      ? sample_of(sources_from(model.inputs(), flags.list("input")), 0)
                      : input_maker_from(flags, model).random();
  });
  has_random_inputs = !flags.has("input") && !test.inputs.empty();
  descriptor = folder_.emplace().path / "desc.json";
  write_test(descriptor.parent_path(), test, {}, /*with_expected=*/false, {.existing_file = given});
}

}  // namespace tosaref::cli
