#pragma once

// Small networks, each of which can be built with faults. A faulty one is another graph with the
// same names, so it shares no code with the mistakes that diff tries.

#include <nlohmann/json.hpp>
#include <set>

#include "conformance/catalogue/catalogue.h"
#include "tests/support/testing.h"

namespace tosaref::testing {

using Faults = std::set<std::string>;

/// conv/sum, conv/out, pool, clamp, table, mix/sum, mix/out, wide = conv/out, and sum = wide +
/// mix/out.
TestCase quantized_network(const Faults& faults = {});

/// conv1, relu, conv2, tanh and total, in fp32. The fault "another order" is a legal one.
TestCase float_network(const Faults& faults = {});

/// A loop whose body gives next = count + 1, and doubled = x + x, three times. Then y = -x.
TestCase looping_network(const Faults& faults = {});

class Bench : public Folder {
 public:
  /// Writes the test into test/, and the dump of the faulty graph into device/.
  void prepare(TestCase (*network)(const Faults&), const Faults& faults) const;
  /// Leaves the device only the files of these tensors.
  void keep(const std::set<std::string>& stems) const;
  [[nodiscard]] nlohmann::json diff(const std::string& flags = "") const;
};

}  // namespace tosaref::testing
