#pragma once

// Compares a device's tensors with ours, and finds the operators that add an error.

#include "debug/diff/causes.h"
#include "debug/diff/difference.h"
#include "debug/diff/patterns.h"

namespace tosaref {

struct DiffOptions {
  Path device_dir;
  Path map;
};

/// One tensor that the device has given.
struct DiffRow {
  enum Status {
    equal,      ///< to ours
    inherited,  ///< it differs, and is just what the device's own earlier tensors give
    tolerated,  ///< it adds an error that is allowed
    diverges,
    not_judged,  ///< the device's earlier tensors lead to no defined result here
  };

  Link link;
  Path file;
  Status status = equal;
  Difference total;  ///< from our run
  Difference added;  ///< from what the device's earlier tensors give

  /// For a divergence: the events since the tensors that the device has given, in run order.
  std::vector<Index> suspects;
  /// Set where several inexact operators are suspects, for which the specification has no bound.
  std::optional<double> estimated_allowance;
  /// An earlier row that diverges, and has suspects in common with this one.
  std::optional<Index> overlaps;
  std::vector<Cause> causes;
  /// For a tolerated error: what shows that it is systematic.
  std::vector<std::string> warnings;
  std::string details;
  std::vector<HeatMap> heat_maps;

  Event event;
  [[nodiscard]] const Value& value() const { return event.output(link.output); }
};

struct Diff {
  /// Null if nothing diverges.
  [[nodiscard]] const DiffRow* first() const;
  [[nodiscard]] Index count(DiffRow::Status status) const;

  std::vector<DiffRow> rows;  ///< in run order
  Index computed = 0;         ///< the tensors that our run computes
  std::vector<std::string> unused_files;
  std::vector<Event> events;  ///< of the run that follows the device, if any tensor differs
};

/// The result points into the subject.
Diff diff(const Subject& subject, const DiffOptions& options);

}  // namespace tosaref
