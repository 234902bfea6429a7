#pragma once

// Connects a model to the files that a test descriptor names.

#include <vector>

#include "reference_model/session.h"
#include "schema/descriptor/descriptor.h"

namespace tosaref {

/// A test's folder stands for its descriptor.
Path descriptor_if_folder(const Path& given);

/// Where the bounds of a precise result go.
Path bounds_path(const Path& result);

/// A descriptor, and the folders that its file names are relative to.
struct TestFiles {
  /// Both folders start as the descriptor's own.
  static TestFiles read(const Path& descriptor_path, const Limits& limits);

  /// Reads and checks the graph. The outputs are those that ofm_name lists. Dynamic shapes come
  /// from the inputs' files, unless those are not to be read.
  [[nodiscard]] Model load_model(Options options, bool reads_inputs = true) const;

  /// Gives each dynamic input the shape of its file.
  void resolve_input_shapes(Graph& graph) const;

  [[nodiscard]] std::vector<Path> files_of(const std::vector<const Value*>& inputs) const;
  /// In the order of Model::inputs().
  [[nodiscard]] std::vector<Tensor> read_inputs(const Model& model) const;
  /// Of inputs that read_inputs() has accepted.
  [[nodiscard]] std::vector<Diagnostic> input_warnings(const Model& model) const;
  void load_variables(const Model& model, Session& session) const;

  /// Refuses, before the run, lists for which add_results() could not keep every result.
  void check_result_lists(const Model& model) const;
  /// Names each output whose file is that of an input.
  [[nodiscard]] std::vector<Diagnostic> overwrite_warnings() const;
  /// Adds the outputs, any bounds, and the listed variables.
  void add_results(const Session::Reference& results, const Session& session,
                   OutputFiles& files) const;

  /// Adds the listed variables where load_variables() reads them, unless add_results() writes there
  /// too.
  void add_state(const Session& session, OutputFiles& files) const;

  /// All that a run reads or writes.
  [[nodiscard]] FileSet used_files() const;

  [[nodiscard]] Path graph_path() const { return input_dir / descriptor.tosa_file; }

  Descriptor descriptor;
  Path descriptor_path;  ///< empty where flags replace the descriptor
  Path input_dir;
  Path output_dir;
};

}  // namespace tosaref
