#pragma once

#include <set>

#include "schema/json.h"

namespace tosaref {

/// Like read_json(), but refuses a key that appears twice in an object.
Json read_strict_json(const Path& path);

/// Reads one object of a datapath's file. A key that nobody asks for is refused, since a misspelt
/// one would silently change the bits. Only "comment" is free.
class StrictObject {
 public:
  using Words = std::span<const std::string_view>;

  /// `object` may be null, and then has no keys.
  StrictObject(const Json* object, std::string where);

  const Json* find(const std::string& key);
  StrictObject object(const std::string& key) { return {find(key), path_of(key)}; }
  std::vector<StrictObject> objects(const std::string& key);
  /// A list that is not empty, or one text alone.
  std::vector<std::string> texts(const std::string& key);
  /// It must be there.
  Index number(const std::string& key, Index least, Index most, std::string_view besides = "");

  /// Sets the member to the position of the key's value among the names, if the key is there.
  template <class Member>
  void choose(const std::string& key, Words names, Member& member) {
    if (find(key) != nullptr) member = static_cast<Member>(position(key, names));
  }

  /// Refuses any key that has not been asked for. `context` says what has decided that.
  void finish(std::string_view context = "") const;
  [[noreturn]] void refuse(const std::string& key, std::string_view legal);

  static std::string listed(Words names);

 private:
  [[nodiscard]] std::string path_of(const std::string& key) const;
  Index position(const std::string& key, Words names);

  const Json* object_;
  std::string where_;
  std::set<std::string, std::less<>> asked_{"comment"};
};

}  // namespace tosaref
