#pragma once

#include <optional>
#include <vector>

#include "reference_model/files/test_files.h"
#include "schema/descriptor/test_meta.h"

namespace tosaref {

/// A test of a suite, in any of its forms: binary, JSON, or with data that is yet to be made.
class StoredTest {
 public:
  explicit StoredTest(const Path& descriptor_path);

  /// Takes the names that the descriptor leaves out from the graph, and checks the lists. Call it
  /// before inputs(), position_of(), in_graph_order() and stored_result().
  void complete_lists(const Graph& graph);

  [[nodiscard]] bool has_tag(std::string_view tag) const;
  /// The rule that the test says it breaks; empty if it does not say.
  [[nodiscard]] std::string broken_rule() const;

  /// For each of ifm_name: from its .npy file, else from the .json beside it, else from
  /// meta.data_gen. In a test that must fail, an input that cannot be had is left without data.
  [[nodiscard]] std::vector<Tensor> inputs(const Graph& graph) const;

  /// In ifm_name, or -1.
  [[nodiscard]] Index position_of(const std::string& input) const;
  [[nodiscard]] std::vector<Tensor> in_graph_order(const Graph& graph,
                                                   const std::vector<Tensor>& inputs) const;

  /// Changes with any file that the descriptor leads to. It needs no complete_lists().
  [[nodiscard]] std::string fingerprint() const;

  /// The name under which a device writes an output.
  [[nodiscard]] Path output_name(Index output) const {
    return Path(files.descriptor.ofm_file[output]).filename();
  }

  [[nodiscard]] std::optional<Tensor> stored_result(Index output, const TensorType& type) const;

  /// The file that tosa_file names or, in a suite in JSON form, the .json beside it.
  [[nodiscard]] Path graph_path() const;

  TestFiles files;
  TestMeta meta;

 private:
  std::map<std::string, Index> positions_;  ///< in ifm_name
};

}  // namespace tosaref
