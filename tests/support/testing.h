#pragma once

// What most tests need, so that each takes a few lines.

#include <doctest/doctest.h>

#include <cmath>
#include <functional>
#include <string>
#include <vector>

#include "conformance/catalogue/catalogue.h"
#include "core/region_builder.h"
#include "core/text.h"
#include "quant/tensor_values.h"
#include "reference_model/session.h"
#include "schema/files.h"

namespace tosaref::testing {

using Numbers = std::vector<double>;

inline constexpr double inf = std::numeric_limits<double>::infinity();
inline constexpr double nan = std::numeric_limits<double>::quiet_NaN();

/// Numbers to compare exactly: a NaN equals a NaN, and -0 differs from +0.
struct Exactly {
  Exactly(Numbers numbers) : numbers(std::move(numbers)) {}
  Exactly(const Tensor& tensor) : numbers(numbers_of(tensor)) {}
  bool operator==(const Exactly& other) const;
  Numbers numbers;
};

doctest::String toString(const Exactly& values);

inline Exactly are(Numbers numbers) { return {std::move(numbers)}; }

/// A tensor of rank 1.
inline Tensor list(DType dtype, const Numbers& values) {
  return tensor_of({dtype, {std::ssize(values)}}, values);
}
inline Tensor scalar(DType dtype, double value) { return list(dtype, {value}); }

std::vector<Tensor> run(const Graph& graph, const std::vector<Tensor>& inputs = {},
                        Options options = {});

inline Graph graph_of(const RegionBuilder& main) { return {.regions = {main.region}}; }

/// Runs one operator on constants. The loops and the kernel must agree.
Exactly apply(Op op, const std::vector<Tensor>& inputs, const TensorType& output,
              const Attributes& attributes = {});

/// The rules that `work` breaks, with a space between them.
std::string rules_broken_by(const std::function<void()>& work);

bool contains(std::string_view text, std::string_view part);

/// How many times its usual number of random cases a test takes: TOSAREF_TRIALS, or 1.
Index trials();

/// With the example plug-in loaded.
Options with_plugin(Options options = {});

class Folder : public TemporaryFolder {
 public:
  Path operator/(const Path& name) const { return path / name; }
  void write(const Path& name, std::string_view text) const;
  void write(const Path& name, const Tensor& tensor) const;
  [[nodiscard]] std::string read(const Path& name) const;
  [[nodiscard]] Exactly read(const Path& name, const TensorType& type) const;
  [[nodiscard]] bool has(const Path& name) const { return std::filesystem::exists(path / name); }

  struct Outcome {
    int exit_code;
    std::string text;  ///< standard output and standard error
  };
  /// Runs a shell command in the folder, with our programs on its path.
  [[nodiscard]] Outcome run(const std::string& command) const;
};

}  // namespace tosaref::testing
