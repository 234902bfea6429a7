#include <algorithm>

#include "conformance/runner/without_graph.h"
#include "core/text.h"
#include "library/arm/boundary.h"
#include "quant/tensor_values.h"
#include "schema/tensor/packing.h"

using namespace tosaref;

namespace {

constexpr Rule buffer_holds_tensor{Verdict::not_run, "library.buffer",
                                   "room for the whole tensor, packed as in a graph file"};

Buffer bytes_for_caller(const Tensor& tensor) {
  if (tensor.type.dtype != DType::Size) return pack(tensor.type.dtype, tensor.data);
  const Tensor narrow = Tensor::allocate({DType::Int32, tensor.type.shape});
  fill_with(narrow, [&](Index i) { return number_at(tensor, i); });
  return narrow.data;
}

}  // namespace

bool tgd_generate_data(const char* config_json, const char* tensor_name, void* data, size_t size) {
  return answer_of([&] {
    const auto entries =
        parse_data_gen(required(config_json, "config_json"), required(tensor_name, "tensor_name"));
    const Buffer bytes = bytes_for_caller(made_without_graph(entries, tensor_name));
    if (std::cmp_less(size, bytes.size())) {
      fail(buffer_holds_tensor, "{} bytes for {}, which takes {}", size, quote(tensor_name),
           bytes.size());
    }
    auto* room = static_cast<std::byte*>(required(data, "data"));
    std::fill(std::ranges::copy(bytes.bytes(), room).out, room + size, std::byte{0});
    return true;
  });
}
