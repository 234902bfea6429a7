// Follows a run, and notes for each tensor what lets a legal device differ there.
#pragma once

#include <map>

#include "verif/trial.h"

namespace tosaref {

struct Lineage {
  [[nodiscard]] bool is_exact() const { return !is_rounded && !is_tipped; }
  void merge(const Lineage& other);

  bool is_rounded =
      false;  ///< it comes from an inexact float, with no operator between that can tip
  bool is_tipped = false;  ///< it comes from an operator that can tip
  bool is_chosen = false;  ///< that operator gives an index or a bool, so a value between two legal
                           ///< ones is not legal
  bool is_mixed = false;   ///< several elements that can tip have met in one
  bool has_free_zeros = false;  ///< it comes from an operator that may give either zero
};

class Lineages {
 public:
  explicit Lineages(const Graph& graph) : main_(graph.regions.front().name) {}

  /// Returns whether the operator can tip here.
  bool follow(const TrialStep& step);

  [[nodiscard]] Lineage of_inputs(const TrialStep& step) const;
  [[nodiscard]] Lineage of(const Region& region, const Value& value) const;
  [[nodiscard]] Lineage of_variable(const std::string& name) const;

 private:
  /// By the names of the region and the tensor. A variable has no region.
  std::map<std::pair<std::string, std::string>, Lineage> known_;
  /// Of all tensors so far. It stands for those that control flow passes in and out.
  Lineage any_;
  std::string main_;
};

}  // namespace tosaref
