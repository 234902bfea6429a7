#include <algorithm>
#include <array>
#include <cstring>

#include "core/limits.h"
#include "core/text.h"
#include "library/arm/boundary.h"
#include "schema/descriptor/test_meta.h"
#include "verif/judgement.h"

using namespace tosaref;

namespace {

constexpr Rule tensor_matches{Verdict::not_run, "verify.tensor",
                              "the shape of `ref`, and the entry's data_type; fp64 for the floats "
                              "of `ref` and `ref_bnd`"};
constexpr Rule has_no_scales{Verdict::not_run, "verify.scales",
                             "a tensor without scales. tosa_verify judges those with them"};

/// Arm's Python goes by numpy's types, so there one type stands for others that have its size.
bool stands_for(int given, DType dtype) {
  using enum DType;
  constexpr std::array numbered{Bf16,  Bool,    Fp16,    Fp32,    Int16,    Int32,   Int48,
                                Int4,  Int8,    Int16,   Int8,    Size,     Fp8E4M3, Fp8E5M2,
                                Int64, Fp6E2M3, Fp6E3M2, Fp4E2M1, Fp8UE8M0, MxInt8};
  if (given == tosa_datatype_fp64_t) return dtype == Fp64;
  if (given < 0 || given >= std::ssize(numbered)) return false;
  return numbered[given] == dtype || (given == tosa_datatype_uint8_t && element_size(dtype) == 1) ||
         (given == tosa_datatype_int48_t && dtype == Int64) ||
         (given == tosa_datatype_fp8e4m3_t && dtype == Fp8UE8M0);
}

Shape shape_given(const tosa_tensor_t& tensor) {
  if (tensor.num_dims <= 0) return {};
  return {required(tensor.shape, "shape"), tensor.shape + tensor.num_dims};
}

Tensor tensor_given(const tosa_tensor_t* tensor, const char* role, const TensorType& type) {
  const Shape shape = shape_given(*required(tensor, role));
  int given = 0;  // a C caller may store any number in the enum
  std::memcpy(&given, &tensor->data_type, sizeof(given));
  if (shape != type.shape || !stands_for(given, type.dtype) || !Limits().allows(type))
    fail(tensor_matches, "`{}` has type number {} and shape {}, for {}", role, given, shape, type);
  const auto* bytes = reinterpret_cast<const std::byte*>(required(tensor->data, "data"));
  return {type, Buffer::copy_of({bytes, bytes + type.size_in_bytes()})};
}

}  // namespace

bool tvf_verify_data(const tosa_tensor_t* ref, const tosa_tensor_t* ref_bnd,
                     const tosa_tensor_t* imp, const char* config_json) {
  return answer_of([&] {
    const char* name = required(required(ref, "ref")->name, "ref->name");
    const Compliance compliance = parse_compliance(required(config_json, "config_json"), name);
    if (!compliance.scale_tensor_name.empty()) fail(has_no_scales, "{} has scales", quote(name));
    const Accuracy accuracy = compliance.accuracy.given_bounds(ref_bnd != nullptr);
    const TensorType type{compliance.dtype, shape_given(*ref)};
    const TensorType precise{precise_type(type.dtype), type.shape};

    const Tensor reference = tensor_given(ref, "ref", precise);
    const Tensor result = tensor_given(imp, "imp", type);
    const Tensor bounds =
        accuracy.needs_bounds() ? tensor_given(ref_bnd, "ref_bnd", precise) : Tensor{};
    const Judgement judgement = judge(result, reference, bounds, accuracy);
    if (!judgement.passes()) std::fputs(to_string(judgement).c_str(), stderr);
    return judgement.passes();
  });
}
