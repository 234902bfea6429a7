#pragma once

// Every computed tensor of a run, as a folder of .npy files with an index.

#include <unordered_map>

#include "core/selection.h"
#include "reference_model/files/test_files.h"
#include "reference_model/run/observer.h"
#include "schema/json.h"

namespace tosaref {

inline constexpr std::string_view dump_index_file = "index.json";

/// The names of a dump's files, without their suffix. They depend on the graph alone.
class DumpNames {
 public:
  explicit DumpNames(const Graph& graph);
  [[nodiscard]] std::string stem(const Region& region, ValueId id, Index iteration) const;

 private:
  const Graph& graph_;
  std::vector<std::vector<std::string>> stems_;  ///< by region, and by ValueId
};

/// Collects the files out of sight, until commit().
class Dump {
 public:
  /// The selection's names are those of tensors.
  Dump(const Graph& graph, const TestFiles& test, Path folder, Selection selection);

  /// For a model with Options::single_step.
  void add(const FinishedStep& step);

  /// Replaces an earlier dump in the folder, and nothing else.
  void commit(Verdict verdict);

 private:
  /// The dump's files that the descriptor itself names for the same tensor.
  [[nodiscard]] std::set<Path> result_files() const;

  const TestFiles& test_;
  Path folder_;
  Selection selection_;
  DumpNames names_;
  TemporaryFolder unfinished_;
  std::unordered_map<const Value*, Index> writes_;
  Json tensors_ = Json::array();
};

}  // namespace tosaref
