#include "debug/reduce/shrink.h"

#include <algorithm>
#include <set>

#include "core/random.h"
#include "debug/reduce/simplifications.h"
#include "reference_model/check/check.h"
#include "schema/graph/file.h"

namespace tosaref {
namespace {

Index largest_tensor_of(const TestCase& test) {
  Index largest = 0;
  for (const Value& value : test.graph.regions.front().values)
    largest = std::max(largest, value.type.shape.count());
  return largest;
}

std::uint64_t digest_of(const TestCase& test) {
  std::uint64_t digest = Random(0, as_text(serialize_graph(test.graph))).next();
  for (const Tensor& input : test.inputs) digest = Random(digest, as_text(input.data)).next();
  return digest;
}

class Shrinker {
 public:
  Shrinker(Failing failing, Examiner& examiner, Index most_runs)
      : best(std::move(failing)),
        examiner_(examiner),
        last_run_(examiner.runs + most_runs),
        needs_(check_graph(best.test.graph, best.test.options).needs),
        tried_{digest_of(best.test)} {}

  /// Returns whether anything has become simpler.
  bool make_a_round() {
    const Index before = steps_;
    const Offer offer = [this](Candidate candidate) { return is_spent() || takes(candidate); };
    const auto repeat = [&](const std::function<bool(const Candidate&)>& simplify) {
      while (!is_spent() && simplify(Candidate(best.test))) {
      }
    };
    repeat([&](const Candidate& test) { return simplify_wiring(test, offer); });
    repeat([&](const Candidate& test) {
      const Judgement& wrong = best.failure.judgement;
      const bool has_hint = best.failure.is_wrong() && !wrong.worst.empty();
      const Shape hinted = has_hint ? wrong.type.shape : Shape{};
      return simplify_sizes(test, hinted, hinted.index_of(has_hint ? wrong.worst[0].offset : 0),
                            offer);
    });
    repeat([&](const Candidate& test) { return simplify_ranks(test, offer); });
    repeat([&](const Candidate& test) { return simplify_attributes(test, offer); });
    // Values take the most runs, so they wait until the tensors are as small as they get.
    if (steps_ > before) return true;
    for (ValueId id = 0; id < std::ssize(best.test.graph.regions.front().values); ++id)
      repeat([&](const Candidate& test) {
        return test.is_leaf(id) && simplify_values(test, id, offer);
      });
    return steps_ > before;
  }

  Failing best;

 private:
  [[nodiscard]] bool is_spent() const {
    return examiner_.runs >= last_run_ || examiner_.settings.patience.stop;
  }

  bool takes(Candidate& candidate) {
    if (!candidate.settle()) return false;
    Failing found{candidate.test()};
    // A smaller stride gives a larger result.
    constexpr Index small_enough = 4096;
    if (largest_tensor_of(found.test) > std::max(largest_tensor_of(best.test), small_enough) ||
        !tried_.insert(digest_of(found.test)).second)
      return false;
    // A lower rank can be one that only the draft allows.
    if (!check_graph(found.test.graph, found.test.options)
             .needs.without(needs_ | any_profile)
             .empty())
      return false;
    // Other values must not make a loop endless.
    found.test.options.limits.iterations = 100'000;
    if (!attempt([&] { found.failure = examiner_.examine(found.test); }).empty() ||
        found.failure.description() != best.failure.description() ||
        examiner_.settings.patience.stop)
      return false;
    best = std::move(found);
    ++steps_;
    return true;
  }

  Examiner& examiner_;
  Index last_run_;
  Features needs_;
  std::set<std::uint64_t> tried_;
  Index steps_ = 0;
};

}  // namespace

Failing shrink(Failing failing, Examiner& examiner, Index most_runs) {
  Shrinker shrinker(std::move(failing), examiner, most_runs);
  while (shrinker.make_a_round()) {
  }
  return std::move(shrinker.best);
}

}  // namespace tosaref
