#pragma once

#include <algorithm>
#include <array>
#include <cassert>
#include <cstring>

#include "core/graph.h"
#include "quant/element.h"
#include "quant/trace.h"

namespace tosaref {

/// An input or an output of a node: a value of the graph, and where its elements are right now.
class Operand {
 public:
  Operand(const Value& value, std::byte* data, bool has_constant_node = false)
      : value_(&value), data_(data), has_constant_node_(has_constant_node) {}

  [[nodiscard]] const Value& value() const { return *value_; }
  [[nodiscard]] const TensorType& type() const { return value_->type; }
  [[nodiscard]] DType dtype() const { return type().dtype; }
  [[nodiscard]] const Shape& shape() const { return type().shape; }
  [[nodiscard]] Index rank() const { return shape().rank(); }
  [[nodiscard]] Index count() const { return shape().count(); }

  /// The shape, for a structured binding.
  template <std::size_t Rank>
  [[nodiscard]] std::array<Index, Rank> dims() const {
    assert(shape().size() == Rank);
    std::array<Index, Rank> sizes{};
    std::copy_n(shape().begin(), Rank, sizes.begin());
    return sizes;
  }

  /// Whether the elements can be read. Before a run, only those of constants can.
  [[nodiscard]] bool is_known() const { return data_ != nullptr || count() == 0; }

  /// True for the output of a CONST, even in a test with lazily generated data, where its value
  /// arrives as an input.
  [[nodiscard]] bool is_compile_time_constant() const { return has_constant_node_ || is_known(); }

  template <class T>
  [[nodiscard]] T* elements() const {
    assert(sizeof(T) == element_size(dtype()));
    return reinterpret_cast<T*>(data_);
  }

  /// The only element.
  template <class T>
  [[nodiscard]] T scalar() const {
    return *elements<T>();
  }

  /// For code that is not a template on the element type.
  [[nodiscard]] std::int64_t integer(Index at = 0) const {
    if (Trace::recording != nullptr) noted_access(data_[at * element_size(dtype())]);
    return integer_at(data_, dtype(), at);
  }
  [[nodiscard]] double number(Index at = 0, bool is_unsigned = false) const {
    if (Trace::recording != nullptr) noted_access(data_[at * element_size(dtype())]);
    return number_at(data_, dtype(), at, is_unsigned);
  }

  /// The entries of a shape_t.
  [[nodiscard]] Shape entries() const { return {elements<Index>(), elements<Index>() + count()}; }

  [[nodiscard]] std::byte* bytes() const { return data_; }

  /// Copies all the elements of an operand of the same size.
  void assign(const Operand& source) const {
    // An empty shape_t may have no memory, and memmove must not be given a null pointer.
    const Index size = type().size_in_bytes();
    if (size > 0 && data_ != source.data_) std::memmove(data_, source.data_, size);
  }

 private:
  const Value* value_;
  std::byte* data_;
  bool has_constant_node_;
};

}  // namespace tosaref
