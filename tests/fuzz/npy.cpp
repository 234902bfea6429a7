// Reads a tensor file as each type. Whatever is accepted must be a legal tensor.

#include "schema/tensor/npy.h"

#include "ops/operator.h"
#include "quant/element.h"
#include "schema/tensor/json_tensor.h"
#include "schema/tensor/npy_header.h"
#include "tests/fuzz/fuzzing.h"

namespace tosaref::testing {
namespace {

void require_legal(const Tensor& tensor) {
  if (tensor.data.size() < tensor.type.size_in_bytes()) report_finding("too few bytes");
  constexpr Rule is_legal{Verdict::not_run, "npy.value", "elements of the type"};
  if (const auto fault = find_illegal_element(is_legal, tensor.copy().data.data(), tensor.type))
    report_finding(fault->found);
}

bool is_small(const Shape& shape) {
  const Index count = shape.checked_count().value_or(0);
  return count > 0 && count <= 4096;
}

void try_file(const Buffer& file) {
  const Path path = file_with(file);
  const std::vector<TypeRow>& rows = find_operator(Op::CONST)->rows;
  const DType one = value_type(rows[file.size() % rows.size()].types.front());
  refusals_of([&] { require_legal(read_json_tensor(path, {one, {2, 4}})); });
  refusals_of([&] { parse_npy(file, {one, {2, 4}}); });
  refusals_of([&] {
    const Shape shape = read_npy_shape(path, one);
    if (!is_small(shape)) return;
    for (const TypeRow& row : rows) {
      if (const DType dtype = row.types.front(); !is_block_scaled(dtype))
        refusals_of([&] { require_legal(parse_npy(file, {dtype, shape})); });
    }
    if (shape.empty()) return;
    const NpyArrayReader samples(path, {one, Shape(shape.begin() + 1, shape.end())}, shape[0]);
    require_legal(samples.read(shape[0] - 1));
  });
}

}  // namespace
}  // namespace tosaref::testing

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  tosaref::testing::try_file(tosaref::testing::buffer_of(data, size));
  return 0;
}
