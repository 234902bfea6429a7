#include "debug/reduce/reduce.h"

#include <set>

#include "debug/excerpt.h"

namespace tosaref {
namespace {

constexpr Rule failure_carries_over{
    Verdict::not_run, "reduce.failure",
    "a failure that depends on the operators, and not on variables or the names of files"};
constexpr Rule adapter_works{Verdict::not_run, "target.adapter",
                             "a test that the target supports, and an adapter that can run it"};

using Events = std::vector<Index>;

class Reducer {
 public:
  Reducer(const Subject& subject, Examiner& examiner,
          const std::function<void(const Reduction&)>& on_failure)
      : subject_(subject), examiner_(examiner), on_failure_(on_failure) {
    walk(subject, [&](const Moment& moment) {
      if (moment.failure != nullptr) throw Failure(*moment.failure);
      if (moment.region != subject.graph().regions.data()) {
        recording_.add_without_tensors(moment);
        return true;
      }
      recording_.add(moment);
      if (moment.computes()) all_.push_back(moment.number);
      return true;
    });
  }

  std::optional<Reduction> run() {
    if (!keeps(all_)) {
      if (!is_stopped()) require_original_passes();
      return std::nullopt;
    }
    if (const DeviceOutcome& outcome = best_->failure.outcome;
        outcome.kind == DeviceOutcome::adapter_fault ||
        (outcome.kind == DeviceOutcome::unsupported && examiner_.settings.device.is_target()))
      fail(adapter_works, "the device {}\n{}", outcome.ending,
           indented(outcome.output, "            | "));
    if (best_->failure.is_wrong()) try_what_leads_to(outputs_of(all_)[best_->failure.wrong_output]);
    narrow();
    return best_;
  }

 private:
  [[nodiscard]] bool is_stopped() const { return examiner_.settings.patience.stop; }

  void require_original_passes() {
    const Examination original = examiner_.examine(plain_test(subject_.trial()));
    if (!original.passes())
      fail(failure_carries_over, "the device {} on the test, and passes a copy of its operators",
           original.symptom);
  }

  /// Makes the events the best so far, if the device fails on them in the same way.
  bool keeps(const Events& events) {
    if (is_stopped() || !tried_.insert(events).second || outputs_of(events).empty()) return false;
    Reduction found{{excerpt_of(subject_, recording_, events, outputs_of(events))}};
    const Examination& failure = found.failure = examiner_.examine(found.test);
    if (failure.passes() || is_stopped()) return false;
    // A wrong value changes its kind on the way through later operators.
    if (best_ && (failure.symptom != best_->failure.symptom ||
                  (!failure.is_wrong() && failure.detail != best_->failure.detail)))
      return false;
    for (const Index number : events) found.operators.push_back(recording_.events.at(number));
    events_ = events;
    best_ = std::move(found);
    if (on_failure_) on_failure_(*best_);
    return true;
  }

  void try_what_leads_to(const Link& output) {
    if (!keeps({output.event})) keeps(leading_to(recording_, 0, output.event));
  }

  /// Zeller's delta debugging: keep one part, else drop one, else cut finer.
  void narrow() {
    for (Index parts = 2; events_.size() > 1 && !is_stopped();) {
      const Index size = std::ssize(events_);
      const auto part = [&](Index i, bool is_inverted) {
        const auto first = events_.begin() + size * i / parts;
        const auto last = events_.begin() + size * (i + 1) / parts;
        Events chosen(is_inverted ? events_.begin() : first, is_inverted ? first : last);
        if (is_inverted) chosen.insert(chosen.end(), last, events_.end());
        return chosen;
      };
      bool has_shrunk = false;
      for (Index trial = 0; trial < 2 * parts && !has_shrunk; ++trial) {
        const bool is_inverted = trial >= parts;
        has_shrunk = keeps(part(trial % parts, is_inverted));
        if (has_shrunk) parts = is_inverted ? std::max<Index>(parts - 1, 2) : 2;
      }
      if (!has_shrunk && parts == size) break;
      parts = std::min<Index>(has_shrunk ? parts : 2 * parts, std::ssize(events_));
    }
  }

  /// Each result that leaves these events, or that none of them reads.
  [[nodiscard]] std::vector<Link> outputs_of(const Events& events) const {
    std::set<Link> read_inside;
    std::set<Link> read_outside;
    for (const Index number : all_) {
      const bool is_inside = std::ranges::binary_search(events, number);
      for (const std::optional<Link>& source : recording_.events.at(number).sources) {
        if (source) (is_inside ? read_inside : read_outside).insert(*source);
      }
    }
    const std::vector<const Value*> listed = subject_.model.outputs();
    const std::set<const Value*> wanted(listed.begin(), listed.end());
    std::vector<Link> outputs;
    for (const Index number : events) {
      const Recorded& event = recording_.events.at(number);
      for (Index i : range(std::ssize(event.outputs))) {
        const Link link{number, i};
        // A device cannot return a shape.
        if (event.output(i).type.dtype == DType::Size) continue;
        if (read_outside.contains(link) || !read_inside.contains(link) ||
            wanted.contains(&event.output(i))) {
          outputs.push_back(link);
        }
      }
    }
    return outputs;
  }

  const Subject& subject_;
  Examiner& examiner_;
  const std::function<void(const Reduction&)>& on_failure_;
  Recording recording_;
  Events all_;
  std::set<Events> tried_;
  Events events_;  ///< of the best
  std::optional<Reduction> best_;
};

}  // namespace

std::optional<Reduction> fewest_operators(const Subject& subject, Examiner& examiner,
                                          const std::function<void(const Reduction&)>& on_failure) {
  return Reducer(subject, examiner, on_failure).run();
}

}  // namespace tosaref
