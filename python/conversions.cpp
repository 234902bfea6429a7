#include "python/conversions.h"

#include "core/diagnostic.h"
#include "core/stopwatch.h"
#include "quant/element.h"
#include "schema/tensor/packing.h"

namespace tosaref::python {
namespace {

constexpr Rule input_count{Verdict::not_run, "run.inputs", "one array for each input"};
constexpr Rule input_size{Verdict::not_run, "run.inputs", "as many bytes as the input has"};

constexpr Rule values_fit{Verdict::not_run, "run.input_values",
                          "values in the range of their type; fp4 and fp6 have one to a byte"};
constexpr Rule path_is_text{Verdict::not_run, "file.name", "a path without a NUL character"};

nb::object checked(PyObject* result) {
  if (result == nullptr) throw nb::python_error();
  return nb::steal(result);
}

}  // namespace

nb::str to_python(std::string_view text) {
  return nb::borrow<nb::str>(
      nb::bytes(text.data(), text.size()).attr("decode")("utf-8", "surrogateescape"));
}

std::string text_of(nb::handle text) {
  const auto bytes = nb::borrow<nb::bytes>(
      checked(PyUnicode_AsEncodedString(text.ptr(), "utf-8", "surrogateescape")));
  return {bytes.c_str(), bytes.size()};
}

std::string path_of(nb::handle text) {
  std::string path = text_of(text);
  if (path.find('\0') != std::string::npos) fail(path_is_text, "{}", quote(path));
  return path;
}

Buffer copy_of(nb::handle object) {
  Py_buffer view;
  if (PyObject_GetBuffer(object.ptr(), &view, PyBUF_SIMPLE) != 0) throw nb::python_error();
  const std::unique_ptr<Py_buffer, void (*)(Py_buffer*)> release(&view, PyBuffer_Release);
  const auto* bytes = static_cast<const std::byte*>(view.buf);
  return Buffer::copy_of({bytes, bytes + view.len});
}

Settings settings_of(const nb::dict& values) {
  Settings settings;
  for (const auto& [name, value] : values) settings.add(text_of(name), text_of(value));
  return settings;
}

nb::tuple to_python(const TensorType& type, nb::handle bytes) {
  return nb::make_tuple(to_python(to_string(type.dtype)), std::vector<Index>(type.shape), bytes);
}

nb::tuple to_python(const Tensor& tensor) {
  // A copy, because our large buffers are padded to whole huge pages.
  return to_python(tensor.type, nb::bytearray(tensor.data.data(), tensor.type.size_in_bytes()));
}

nb::list to_python(const std::vector<Tensor>& tensors) {
  nb::list list;
  for (const Tensor& each : tensors) list.append(to_python(each));
  return list;
}

nb::tuple to_python(const Judgement& judgement) {
  nb::list worst;
  for (const Judgement::Element& each : judgement.worst) {
    worst.append(nb::make_tuple(std::vector<Index>(judgement.type.shape.index_of(each.offset)),
                                each.result, each.reference, each.error, each.bound));
  }
  return nb::make_tuple(judgement.passes(), judgement.failing, worst,
                        judgement.passes() ? "" : to_string(judgement));
}

Shape shape_of(nb::handle sizes) {
  const auto list = nb::cast<std::vector<Index>>(sizes);
  return {list.begin(), list.end()};
}

Tensor tensor_of(nb::handle triple) {
  Tensor tensor{{parse_dtype(text_of(triple[0])), shape_of(triple[1])}, copy_of(triple[2])};
  if (tensor.data.size() != tensor.type.size_in_bytes())
    fail(input_size, "{} bytes for {}", tensor.data.size(), tensor.type);
  if (auto fault = find_illegal_element(values_fit, tensor.data.data(), tensor.type))
    throw Failure(*std::move(fault));
  return tensor;
}

nb::list describe(const std::vector<const Value*>& values, bool as_declared) {
  nb::list list;
  for (const Value* each : values) {
    const DType dtype = as_declared ? each->declared_dtype() : each->type.dtype;
    list.append(nb::make_tuple(
        to_python(to_string(dtype)),
        each->is_unranked ? nb::none() : nb::cast(std::vector<Index>(each->type.shape)),
        to_python(each->name)));
  }
  return list;
}

std::vector<Tensor> inputs_of(const std::vector<const Value*>& inputs, const nb::list& arrays) {
  if (arrays.size() != inputs.size()) {
    fail(input_count, "{} for the inputs {}", counted(std::ssize(arrays), "array"),
         quote_list(names_of(inputs)));
  }
  std::vector<Tensor> tensors;
  for (const Value* input : inputs) {
    Tensor tensor{input->declared_type(), copy_of(arrays[tensors.size()])};
    if (input->is_dynamic()) tensor.type.shape = shape_of(arrays[tensors.size()].attr("shape"));
    // Arm's module takes fp4 and fp6 as its files hold them.
    if (is_packed_in_rows(tensor.type.dtype) && tensor.data.size() < tensor.type.size_in_bytes() &&
        tensor.data.size() == packed_shape(tensor.type).count())
      tensor = unpack_rows(tensor.type, tensor.data);
    if (tensor.data.size() != tensor.type.size_in_bytes()) {
      fail(input_size, "{} bytes for {}, which is {} and has {}", tensor.data.size(),
           quote(input->name), tensor.type, tensor.type.size_in_bytes());
    }
    tensors.push_back(std::move(tensor));
  }
  return tensors;
}

std::function<void()> signal_watchdog() {
  return [since_last = Stopwatch()]() mutable {
    // Taking the GIL can mean waiting 5 ms for another thread.
    if (since_last.seconds() < 0.1) return;
    const WithGil gil;
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
    since_last = {};
  };
}

}  // namespace tosaref::python
