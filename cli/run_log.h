#pragma once

#include <cstdio>
#include <memory>

#include "cli/flags.h"
#include "reference_model/files/test_files.h"

namespace tosaref::cli {

FlagGroup log_flags();

/// What --dump_intermediates and --debugmask print while a graph runs.
class RunLog {
 public:
  explicit RunLog(const Settings& flags);

  [[nodiscard]] bool follows_each_node() const { return dumps_ || traces_; }
  void describe(const Options& options) const;
  void describe(const TestFiles& files) const;
  /// Empty if there is nothing to print.
  Observer observer();

 private:
  void trace(const FinishedStep& step) const;
  void dump(const FinishedStep& step) const;
  void dump_elements(const TensorType& type, const std::byte* data) const;

  std::shared_ptr<std::FILE> file_;
  bool dumps_ = false;
  bool traces_ = false;
  bool describes_ = false;
  std::string float_format_;
  std::string integer_format_;
};

}  // namespace tosaref::cli
