#pragma once

#include <optional>
#include <vector>

#include "ops/context.h"
#include "reference_model/check/variables.h"

namespace tosaref {

/// A session's variables, by their positions in Variables::all. A run's changes can be taken back,
/// at a cost that follows what it has written.
class VariableStore {
 public:
  explicit VariableStore(const Variables& declared);

  /// Zeros until it is written. A write moves it.
  [[nodiscard]] const Buffer& contents(Index i) const { return variables_[i].contents; }
  [[nodiscard]] const VariableStatus& status(Index i) const { return variables_[i].status; }

  // Between runs.
  void reset(const Variables& declared);
  void set(Index i, const std::byte* contents);
  void copy_from(const VariableStore& other);
  void mark_all_written();

  // During a run, which ends with one of the last two.
  void begin_run(const Variables& declared);
  VariableStatus& status_to_change(Index i);
  /// Memory in which to make the next contents.
  std::byte* room(Index i);
  /// `next` is the room, the contents themselves, or anything else, which is then copied.
  void write(Index i, const std::byte* next);
  /// Keeps these bytes of the contents, which are about to change in place.
  void save(Index i, Range bytes);
  void commit();
  void roll_back();

 private:
  struct Saved {
    Index offset;
    std::vector<std::byte> bytes;
  };
  struct Undo {
    VariableStatus status;
    /// From before the first whole write. The saved bytes go back into these.
    std::optional<Buffer> contents;
    std::vector<Saved> saved;
    Index saved_bytes = 0;
  };
  struct Variable {
    Buffer contents;
    VariableStatus status;
    Buffer room;
    std::optional<Undo> undo;
  };

  Undo& undo_of(Index i);

  std::vector<Variable> variables_;
};

}  // namespace tosaref
