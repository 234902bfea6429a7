// Reads a descriptor, makes the data that it describes, and judges by its compliance modes. The
// same text is also read as the results of a run.

#include "conformance/data/generate.h"
#include "conformance/report/results.h"
#include "quant/special_values.h"
#include "quant/tensor_values.h"
#include "tests/fuzz/fuzzing.h"
#include "verif/judgement.h"

namespace tosaref::testing {
namespace {

void try_compliance(const Compliance& entry) {
  if (!is_supported(entry.dtype) || is_block_scaled(entry.dtype)) return;
  const std::vector<double> values = special_values(entry.dtype);
  const Shape shape{std::ssize(values)};
  const Tensor result = tensor_of({entry.dtype, shape}, {1, 0});
  const Tensor reference = tensor_of({precise_type(entry.dtype), shape}, values);
  to_string(judge(result, reference, reference, entry.accuracy));
}

void try_descriptor(const Path& path) {
  const TestMeta meta = read_test_meta(path);
  descriptor_with_files(path, read_descriptor(path));
  for (const auto& [name, entry] : meta.data_gen) {
    if (entry.type.shape.checked_count().value_or(0) <= 512)
      refusals_of([&entry = entry] { generate(entry); });
  }
  for (const auto& [name, entry] : meta.compliance)
    refusals_of([&entry = entry] { try_compliance(entry); });
}

}  // namespace
}  // namespace tosaref::testing

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace tosaref;
  using namespace tosaref::testing;
  const Path path = file_with(buffer_of(data, size));
  refusals_of([&] { try_descriptor(path); });
  refusals_of([&] { results_json(merge({read_results(path)})); });
  refusals_of([&] { results_json(read_journal(path)); });
  return 0;
}
