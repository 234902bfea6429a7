#pragma once

// Writes the catalogue as a folder of tests in Arm's descriptor format.

#include <functional>

#include "conformance/catalogue/catalogue.h"
#include "core/selection.h"
#include "harness/test_folder.h"
#include "schema/descriptor/test_meta.h"

namespace tosaref {

/// What our descriptors say under "tag", because Arm's schema has no keys for it.
namespace tags {
inline constexpr std::string_view unpredictable = "unpredictable";
inline constexpr std::string_view draft = "tosa-1.1";
inline constexpr std::string_view rule_prefix = "rule:";
}  // namespace tags

struct SuiteOptions {
  SuiteSize size = SuiteSize::quick;
  std::uint64_t seed = 1;
  Selection selection;
  bool with_expected = false;
  bool has_draft_tolerances = false;  ///< for the rows of 1.0.2 too
  Index jobs = 0;
  /// Called after each test, from any thread. It may throw to stop the work.
  std::function<void(Index total)> on_progress;
};

struct SuiteSummary {
  Index tests = 0;
  Index rows = 0;          ///< type rows with a valid test
  Index removed_rows = 0;  ///< those of them that the draft has removed
  Index rules = 0;         ///< rules that a test breaks
};

inline constexpr std::string_view manifest_file = "suite.json";

/// What that file says of a suite.
struct Manifest {
  std::string size;
  std::uint64_t seed;
  Index tests;
  bool is_filtered;  ///< by name or by operator
};

/// Empty if the folder has no manifest of ours.
std::optional<Manifest> read_manifest(const Path& folder);

/// The folder must be new or empty, and appears whole or not at all.
SuiteSummary write_suite(const Path& folder, const SuiteOptions& options);

}  // namespace tosaref
