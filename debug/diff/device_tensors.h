#pragma once

// Finds and reads the tensors that a device has left in a folder.

#include <map>
#include <set>

#include "debug/diff/layout.h"
#include "debug/walk.h"
#include "reference_model/files/dump.h"

namespace tosaref {

class DeviceTensors {
 public:
  /// `map` may be empty.
  DeviceTensors(const Subject& subject, const Path& folder, const Path& map);

  struct Found {
    Path file;
    Tensor tensor;  ///< in the graph's own layout
    /// Set if the file's shape shows another layout, which no map has announced.
    std::string unannounced_layout;
  };

  /// Throws a Failure if a file cannot be this tensor, or two disagree.
  std::optional<Found> read(const Event& event, Index output);

  /// The tensor files that read() has never returned.
  [[nodiscard]] std::vector<std::string> unused_files() const;

 private:
  struct Entry {
    Path file;
    std::optional<Layout> layout;
    bool is_explicit = false;  ///< from a --map, which overrules any other file
  };
  using Key = std::tuple<std::string, std::string, Index>;  ///< region, tensor, iteration

  void read_map(const Path& path, bool is_explicit);
  /// Reserves the files that the descriptor names for the last value of their tensors.
  void reserve_results();
  [[nodiscard]] std::vector<Entry> find(const Event& event, Index output) const;
  [[nodiscard]] Found read(const Entry& entry, const Value& value) const;

  const Subject& subject_;
  Path folder_;
  DumpNames names_;
  std::multimap<std::string, Path> files_;  ///< by their place in the folder, without the suffix
  std::map<Key, Entry> listed_;
  std::set<Path> listed_files_;
  std::multimap<std::pair<const Value*, Index>, Path> results_;  ///< by tensor and iteration
  std::optional<Layout> usual_layout_;
  std::set<Path> used_;
};

}  // namespace tosaref
