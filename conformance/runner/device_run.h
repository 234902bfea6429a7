// One run of a device on a test: the files that it is given, and those that it leaves.
#pragma once

#include "conformance/runner/stored_test.h"

namespace tosaref {

class DeviceRun {
 public:
  /// The device gets the test itself if that has a binary graph, all its .npy files and no variable
  /// files. Otherwise it gets a copy in `folder`.
  DeviceRun(const StoredTest& test, const std::vector<Tensor>& inputs, const Path& folder);

  /// The outputs and then the variables, with the types of `ours`. Throws a Failure if one is
  /// missing or unusable.
  [[nodiscard]] std::vector<Tensor> results(const std::vector<Tensor>& ours) const;

  Path descriptor;
  const Path output_dir;

 private:
  void write_copy(const Buffer& graph, const std::vector<Tensor>& inputs, const Path& folder);
  [[nodiscard]] Path file_of_variable(Index variable) const;

  const StoredTest& test_;
  Descriptor staged_;
};

}  // namespace tosaref
