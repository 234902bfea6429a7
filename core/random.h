#pragma once

#include <cstdint>
#include <initializer_list>
#include <string_view>

#include "core/shape.h"

namespace tosaref {

/// SplitMix64, with distributions of our own: the standard library's differ between hosts.
///
/// Draw at most once in the arguments of a call, because their order is the compiler's choice.
class Random {
 public:
  /// Each name has its own sequence, so one test's data does not depend on which others are made.
  explicit Random(std::uint64_t seed, std::string_view name = "") : state_(seed) {
    for (const char letter : name) state_ = next() ^ static_cast<unsigned char>(letter);
  }

  std::uint64_t next() {
    std::uint64_t bits = state_ += 0x9E3779B97F4A7C15;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
    return bits ^ bits >> 31;
  }

  /// Both ends are included.
  Index between(Index least, Index most) {
    const std::uint64_t count = static_cast<std::uint64_t>(most) - least + 1;
    return static_cast<Index>(count == 0 ? next() : next() % count + least);
  }

  double uniform(double least, double most) {
    return least + (most - least) * (static_cast<double>(next() >> 11) * 0x1p-53);
  }

  bool one_in(Index count) { return between(1, count) == 1; }

  template <class List>
  auto pick(const List& list) {
    return std::data(list)[between(0, std::ssize(list) - 1)];
  }

  template <class T>
  T pick(std::initializer_list<T> list) {
    return list.begin()[between(0, std::ssize(list) - 1)];
  }

  /// The numbers from 0 to count - 1, shuffled.
  Shape permutation(Index count) {
    Shape order(count);
    for (Index i : range(count)) {
      const Index other = between(0, i);
      order[i] = order[other];
      order[other] = i;
    }
    return order;
  }

 private:
  std::uint64_t state_;
};

}  // namespace tosaref
