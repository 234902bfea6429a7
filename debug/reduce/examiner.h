// Runs tests on a device, and says in what way it fails them.
#pragma once

#include "harness/device_trial.h"
#include "verif/judgement.h"

namespace tosaref {

struct Examination : DeviceAnswer {
  [[nodiscard]] bool passes() const { return symptom.empty(); }
  [[nodiscard]] bool is_wrong() const { return wrong_output >= 0; }
  /// The symptom with its detail.
  [[nodiscard]] std::string description() const;

  std::string symptom;  ///< such as "gives wrong results"
  /// What sets it apart from other faults with that symptom: the gist of an error, or the kind of
  /// the wrong values.
  std::string detail;
  std::vector<Tensor> ours;
  Index wrong_output = -1;  ///< the first that fails
  Judgement judgement;      ///< of that
};

class Examiner {
 public:
  struct Settings {
    Device device;
    Patience patience;
    GraphForm form;  ///< of each test that a command gets
    bool is_bit_exact = false;
    /// The tolerance for several inexact operators is an estimate. With this, only an error far
    /// beyond it counts.
    bool wants_certainty = false;
  };

  explicit Examiner(Settings settings) : settings(std::move(settings)) {}

  /// Throws a Failure if the test has no valid result. The job's files last until the next call.
  Examination examine(const TestCase& test);

  const Settings settings;
  Index runs = 0;
  double device_seconds = 0;
  bool has_ever_passed = false;

 private:
  DeviceAnswer answer_to(const TestCase& test);

  TemporaryFolder work_;
};

}  // namespace tosaref
