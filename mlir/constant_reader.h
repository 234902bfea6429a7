// The elements of dense<...> and dense_resource<...>, laid out as in a Tensor.
#pragma once

#include "core/limits.h"
#include "mlir/parser.h"

namespace tosaref::mlir {

/// Stores a number, or true or false, as one element of a type without scales.
void store_literal(const Source& source, const Position& at, std::string_view literal, DType dtype,
                   std::byte* element);

class ConstantReader {
 public:
  ConstantReader(const Parser& parser, const Limits& limits) : parser_(parser), limits_(limits) {}

  /// A constant that several statements share is read once.
  const Tensor& read(const Attribute& attribute);

 private:
  void charge(const Attribute& attribute, const TensorType& type);
  [[nodiscard]] Tensor read_resource(const Attribute& attribute, const TensorType& type) const;
  [[nodiscard]] Tensor read_scales(const Attribute& attribute, const TensorType& type) const;

  const Parser& parser_;
  Limits limits_;
  Index bytes_ = 0;
  std::unordered_map<const Attribute*, Tensor> known_;
};

}  // namespace tosaref::mlir
