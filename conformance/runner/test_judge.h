// Chooses the criterion for each result of a valid test, from its descriptor and its stored files.
#pragma once

#include "conformance/report/results.h"
#include "conformance/runner/stored_test.h"
#include "verif/graph_judge.h"

namespace tosaref {

class TestJudge {
 public:
  /// Runs the graph. Throws a Failure unless its verdict is valid.
  TestJudge(const StoredTest& test, const Trial& trial, bool is_bit_exact);

  [[nodiscard]] const std::vector<Tensor>& ours() const { return judge_.ours(); }

  /// Whether the test's stored results, if it has any, are legal ones.
  [[nodiscard]] bool accepts_stored();
  void forget_stored() { stored_.assign(stored_.size(), {}); }

  /// Sets the criterion, and any failure.
  void judge(const std::vector<Tensor>& results, TestResult& verdict);

 private:
  struct Finding {
    Judgement judgement;
    TestResult::Criterion criterion;
    std::string_view against;
  };

  [[nodiscard]] std::vector<Tensor> stored_or_ours() const;
  Finding judge_one(const std::vector<Tensor>& results, Index result);
  Finding judge_by_descriptor(const std::vector<Tensor>& results, Index result,
                              const Compliance& entry);
  [[nodiscard]] const std::string& name_of(Index result) const;

  const StoredTest& test_;
  Trial trial_;
  bool is_bit_exact_;
  GraphJudge judge_;
  std::vector<Tensor> stored_;  ///< by result; without data where the test has none
  std::optional<Session::Reference> precise_;
};

}  // namespace tosaref
