#include "mlir/spelling.h"

#include <algorithm>
#include <array>

#include "core/text.h"

namespace tosaref::mlir {
namespace {

struct TypeName {
  DType dtype;
  std::string_view name;
};

// Of two names, the first is written.
constexpr auto type_names = std::to_array<TypeName>({
    {DType::Bool, "i1"},
    {DType::Int4, "i4"},
    {DType::Int8, "i8"},
    {DType::Int16, "i16"},
    {DType::Int32, "i32"},
    {DType::Int48, "i48"},
    {DType::Int64, "i64"},
    {DType::Size, "index"},
    {DType::Fp32, "f32"},
    {DType::Fp16, "f16"},
    {DType::Bf16, "bf16"},
    {DType::Fp8E4M3, "f8E4M3FN"},
    {DType::Fp8E5M2, "f8E5M2"},
    {DType::Fp6E2M3, "f6E2M3FN"},
    {DType::Fp6E3M2, "f6E3M2FN"},
    {DType::Fp4E2M1, "f4E2M1FN"},
    {DType::Fp8UE8M0, "f8E8M0FNU"},
    {DType::MxInt8, "!tosa.mxint8"},
    {DType::MxInt8, "mxi8"},
});

constexpr std::string_view dialect = "tosa.";

}  // namespace

std::string name_in_mlir(Op op) { return std::string(dialect) + lower_case(to_string(op)); }

Op operator_called(std::string_view name) {
  const bool is_tosa = name.starts_with(dialect) && name == lower_case(name);
  return is_tosa ? parse_op(upper_case(name.substr(dialect.size()))) : Op::UNKNOWN;
}

std::string element_type_text(DType dtype) {
  const auto* found = std::ranges::find(type_names, value_type(dtype), &TypeName::dtype);
  if (found == type_names.end()) return "";
  return is_block_scaled(dtype)
             ? fmt::format("!tosa.block_scaled<BLOCK_SHAPE_32:f8E8M0FNU:{}>", found->name)
             : std::string(found->name);
}

DType element_type_called(std::string_view name) {
  const auto* found = std::ranges::find(type_names, name, &TypeName::name);
  return found == type_names.end() ? DType::Unknown : found->dtype;
}

std::string tensor_type_text(const TensorType& type, std::string_view scales) {
  std::string text = "tensor<";
  for (const Index size : type.shape) text += (size < 0 ? "?" : std::to_string(size)) + "x";
  text += element_type_text(type.dtype);
  if (!scales.empty()) text.insert(text.size() - 1, fmt::format(", {{{}}}", scales));
  return text + ">";
}

std::string type_text(const Value& value) {
  if (value.type.dtype == DType::Size)
    return fmt::format("!tosa.shape<{}>", value.type.shape.count());
  return value.is_unranked ? fmt::format("tensor<*x{}>", element_type_text(value.type.dtype))
                           : tensor_type_text(value.type);
}

}  // namespace tosaref::mlir
