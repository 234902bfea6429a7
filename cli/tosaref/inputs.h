// The inputs of a graph that has no descriptor: files that are named, or random values.
#pragma once

#include "cli/flags.h"
#include "harness/input_maker.h"
#include "reference_model/files/data_set.h"

namespace tosaref::cli {

/// --seed and --dynamic_size, after a command's own flags.
FlagGroup input_flags(std::vector<Flag> own = {});
InputMaker input_maker_from(const Flags& flags, const Model& model);

/// A word is NAME=PATH or, if the graph has one input, a plain path.
std::vector<std::vector<Path>> paths_from(const std::vector<const Value*>& inputs,
                                          std::span<const std::string> words);
std::vector<SampleSource> sources_from(const std::vector<const Value*>& inputs,
                                       std::span<const std::string> words);

/// The graph of a file, of a descriptor, of a test's folder or of a pipe; "-" is standard input.
struct GivenGraph {
  GivenGraph(const std::string& given, const Options& options);

  Path path;        ///< of the graph itself
  Path descriptor;  ///< empty if there is none
  bool is_mlir = false;
  Graph graph;
};

/// For a command that takes a descriptor, or a graph in its place.
class GivenTest {
 public:
  static FlagGroup flags();
  /// The only operand of such a command.
  static Path operand(const Flags& flags);

  /// A graph gets a descriptor that lasts as long as this.
  GivenTest(const Path& given, const Flags& flags);

  Path descriptor;
  bool has_random_inputs = false;

 private:
  std::optional<TemporaryFolder> folder_;
};

}  // namespace tosaref::cli
