#include "reference_model/run/variable_store.h"

#include <algorithm>
#include <utility>

namespace tosaref {

VariableStore::VariableStore(const Variables& declared) {
  for (const Value* value : declared.all)
    variables_.push_back({Buffer::allocate(value->type.size_in_bytes())});
  reset(declared);
}

void VariableStore::reset(const Variables& declared) {
  for (Index i : range(std::ssize(variables_))) {
    const Value& value = *declared.all[i];
    if (value.has_data()) {
      set(i, value.elements().data());
    } else {
      std::ranges::fill(contents(i).bytes(), std::byte{});
    }
    variables_[i].status = {.exists = declared.count_declaring_nodes(i) == 0,
                            .is_written = value.has_data()};
  }
}

void VariableStore::set(Index i, const std::byte* contents) {
  Variable& variable = variables_[i];
  std::copy_n(contents, variable.contents.size(), variable.contents.data());
  variable.status.exists = variable.status.is_written = true;
}

void VariableStore::copy_from(const VariableStore& other) {
  for (Index i : range(std::ssize(variables_))) {
    set(i, other.contents(i).data());
    variables_[i].status = other.status(i);
  }
}

void VariableStore::mark_all_written() {
  for (Variable& variable : variables_) variable.status.is_written = true;
}

void VariableStore::begin_run(const Variables& declared) {
  for (Index i : range(std::ssize(variables_)))
    variables_[i].status.is_seen = declared.count_declaring_nodes(i) == 0;
}

VariableStore::Undo& VariableStore::undo_of(Index i) {
  std::optional<Undo>& undo = variables_[i].undo;
  return undo ? *undo : undo.emplace(Undo{status(i)});
}

VariableStatus& VariableStore::status_to_change(Index i) {
  undo_of(i);
  return variables_[i].status;
}

std::byte* VariableStore::room(Index i) {
  Buffer& room = variables_[i].room;
  if (room.empty()) room = Buffer::allocate(contents(i).size());
  return room.data();
}

void VariableStore::write(Index i, const std::byte* next) {
  Variable& variable = variables_[i];
  Undo& undo = undo_of(i);
  if (next != variable.contents.data()) {
    if (next != room(i)) std::copy_n(next, variable.contents.size(), room(i));
    std::swap(variable.contents, variable.room);
    if (!undo.contents) undo.contents = std::exchange(variable.room, {});
  }
  variable.status.exists = variable.status.is_written = true;
}

void VariableStore::save(Index i, Range bytes) {
  Undo& undo = undo_of(i);
  if (undo.contents) return;
  const std::span<std::byte> all = contents(i).bytes();
  // A loop may change the same bytes again and again.
  if (undo.saved_bytes >= std::ssize(all) / 2) {
    std::ranges::copy(all, room(i));
    undo.contents = std::exchange(variables_[i].room, {});
    return;
  }
  undo.saved.push_back({bytes.first, {all.begin() + bytes.first, all.begin() + bytes.last}});
  undo.saved_bytes += bytes.last - bytes.first + Index{sizeof(Saved)};
}

void VariableStore::commit() {
  for (Variable& variable : variables_) {
    if (variable.undo && variable.undo->contents) variable.room = *variable.undo->contents;
    variable.undo.reset();
  }
}

void VariableStore::roll_back() {
  for (Variable& variable : variables_) {
    if (!variable.undo) continue;
    Undo& undo = *variable.undo;
    variable.status = undo.status;
    if (undo.contents) std::swap(variable.contents, *undo.contents);
    for (auto each = undo.saved.rbegin(); each != undo.saved.rend(); ++each)
      std::ranges::copy(each->bytes, variable.contents.data() + each->offset);
  }
  commit();
}

}  // namespace tosaref
