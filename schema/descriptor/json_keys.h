#pragma once

// Moves values between the keys of a descriptor and C++ members.

#include "core/text.h"
#include "schema/json.h"

namespace tosaref {

inline constexpr Rule meta_valid{Verdict::not_run, "descriptor.meta",
                                 "keys and values as Arm's descriptor schema has them"};

/// Reads the keys of one object. A key that is absent or null leaves its member as it is.
class KeyReader {
 public:
  /// A wrong key breaks `rule`.
  KeyReader(const Json* object, std::string where, const Rule& rule = meta_valid)
      : object_(object), where_(std::move(where)), rule_(rule) {
    if (object_ != nullptr && !object_->is_object()) fail(rule_, "{} is not an object", where_);
  }

  [[nodiscard]] bool exists() const { return object_ != nullptr; }
  KeyReader operator[](const std::string& key) const { return {find(key), where_of(key), rule_}; }

  template <class T>
  void operator()(const std::string& key, T& member) const {
    if (const Json* value = find(key)) {
      try {
        convert(*value, member, key);
      } catch (const Json::exception&) {
        refuse(key);
      }
    }
  }

  template <class T>
  void required(const std::string& key, T& member) const {
    if (find(key) == nullptr) fail(rule_, "{} is missing", where_of(key));
    (*this)(key, member);
  }

  template <class Visitor>
  void for_each_object(Visitor visit) const {
    if (!exists()) return;
    for (const auto& [key, value] : object_->items())
      visit(key, KeyReader(&value, where_of(key), rule_));
  }

  [[noreturn]] void refuse(const std::string& key) const {
    fail(rule_, "{} is {}", where_of(key), printable(find(key)->dump()));
  }

 private:
  [[nodiscard]] std::string where_of(const std::string& key) const {
    return where_.empty() ? printable(key) : where_ + "." + printable(key);
  }

  [[nodiscard]] const Json* find(const std::string& key) const {
    if (object_ == nullptr) return nullptr;
    const auto found = object_->find(key);
    return found == object_->end() || found->is_null() ? nullptr : &*found;
  }

  template <class T>
  void convert(const Json& value, T& member, const std::string& key) const {
    if constexpr (std::is_same_v<T, DType>) {
      member = parse_dtype(value.get<std::string>());
      if (member == DType::Unknown) refuse(key);
    } else if constexpr (std::is_same_v<T, Shape>) {
      member = shape_from(value);
    } else if constexpr (std::is_integral_v<T> && !std::is_same_v<T, bool>) {
      member = static_cast<T>(integer_from(value));
    } else if constexpr (std::is_same_v<T, std::vector<std::string>>) {
      member = value.is_string() ? T{value.get<std::string>()} : value.get<T>();
    } else if constexpr (requires { member.emplace(); }) {
      convert(value, member.emplace(), key);
    } else {
      value.get_to(member);
    }
  }

  const Json* object_;
  std::string where_;
  const Rule& rule_;
};

/// Writes keys as KeyReader reads them.
struct KeyWriter {
  template <class T>
  void operator()(const std::string& key, const T& member) const {
    if constexpr (requires { member.has_value(); }) {
      if (member) object[key] = *member;
    } else {
      object[key] = member;
    }
  }
  template <class T>
  void required(const std::string& key, const T& member) const {
    (*this)(key, member);
  }
  Json& object;
};

}  // namespace tosaref
