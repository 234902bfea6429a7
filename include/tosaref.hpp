#pragma once

// The C++17 interface of tosaref. See docs/c-and-cpp.md.
//
// It is all inline, over the C interface, so it suits any compiler and standard library.

#include <algorithm>
#include <array>
#include <cstdint>
#include <iterator>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "tosaref.h"

namespace tosaref {
inline namespace v1 {

/// One breach of one rule. A field that does not apply is empty.
struct Diagnostic {
  std::string verdict;
  std::string rule;  ///< a stable name, such as "ADD.no_overflow"
  std::string found;
  std::string expected;
  std::string file;
  std::string op;
  std::string node;
  std::string region;
  std::string location;
  std::string tensor;
  std::string element;
};

/// The one exception. what() is all the diagnostics, as the commands print them.
class Error : public std::runtime_error {
 public:
  explicit Error(const tosaref_error* error)
      : std::runtime_error(tosaref_error_text(error)),
        verdict(static_cast<tosaref_verdict>(tosaref_error_verdict(error))) {
    for (std::int64_t i = 0; i < tosaref_error_diagnostic_count(error); ++i) {
      const auto field = [&](const char* name) { return tosaref_error_field(error, i, name); };
      diagnostics.push_back({field("verdict"), field("rule"), field("found"), field("expected"),
                             field("file"), field("operator"), field("node"), field("region"),
                             field("location"), field("tensor"), field("element")});
    }
  }

  tosaref_verdict verdict;
  std::vector<Diagnostic> diagnostics;
};

struct TensorInfo {
  std::string name;
  tosaref_dtype dtype;
  std::vector<std::int64_t> shape;  ///< -1 for a dynamic size
  std::size_t element_count;        ///< 0 while the shape is dynamic
  std::size_t element_size;
};

struct Options {
  /// Any tensors of the main region. Empty means the graph's own outputs.
  std::vector<std::string> outputs;
  /// By the names and values of the commands' flags, such as {"threads", "1"}.
  std::map<std::string, std::string> settings;
};

namespace detail {

inline void check(tosaref_error* error) {
  const std::unique_ptr<tosaref_error, void (*)(tosaref_error*)> owner(error, tosaref_error_free);
  if (error != nullptr) throw Error(error);
}

inline std::shared_ptr<tosaref_options> handle_for(const Options& options) {
  tosaref_options* handle = nullptr;
  check(tosaref_options_new(&handle));
  std::shared_ptr<tosaref_options> owner(handle, tosaref_options_free);
  for (const std::string& name : options.outputs)
    check(tosaref_options_add_output(handle, name.c_str()));
  for (const auto& [name, value] : options.settings)
    check(tosaref_options_set(handle, name.c_str(), value.c_str()));
  return owner;
}

/// The element type that a T stands for in a tensor of type `wanted`. The types that C++ lacks
/// travel as integers.
template <class T>
constexpr tosaref_dtype dtype_of(tosaref_dtype wanted) {
  const auto one_of = [&](tosaref_dtype usual, auto... others) {
    return ((wanted == others) || ...) ? wanted : usual;
  };
  if constexpr (std::is_same_v<T, std::int8_t>) {
    return one_of(TOSAREF_INT8, TOSAREF_INT4, TOSAREF_MXINT8);
  } else if constexpr (std::is_same_v<T, std::int16_t>) {
    return TOSAREF_INT16;
  } else if constexpr (std::is_same_v<T, std::int32_t>) {
    return TOSAREF_INT32;
  } else if constexpr (std::is_same_v<T, std::int64_t>) {
    return one_of(TOSAREF_INT64, TOSAREF_INT48, TOSAREF_SHAPE);
  } else if constexpr (std::is_same_v<T, std::uint8_t>) {
    return one_of(TOSAREF_BOOL, TOSAREF_FP8E4M3, TOSAREF_FP8E5M2, TOSAREF_FP6E2M3, TOSAREF_FP6E3M2,
                  TOSAREF_FP4E2M1, TOSAREF_FP8UE8M0);
  } else if constexpr (std::is_same_v<T, std::uint16_t>) {
    return one_of(TOSAREF_FP16, TOSAREF_BF16, TOSAREF_BS32_FP8E4M3, TOSAREF_BS32_FP8E5M2,
                  TOSAREF_BS32_FP6E2M3, TOSAREF_BS32_FP6E3M2, TOSAREF_BS32_FP4E2M1,
                  TOSAREF_BS32_MXINT8);
  } else if constexpr (std::is_same_v<T, std::array<double, 2>>) {
    return TOSAREF_BS32_FP64;
  } else if constexpr (std::is_same_v<T, float>) {
    return TOSAREF_FP32;
  } else {
    static_assert(std::is_same_v<T, double>, "docs/c-and-cpp.md lists the element types");
    return TOSAREF_FP64;
  }
}

}  // namespace detail

/// A graph that has passed every static check. It never changes, so threads can share it, and
/// copies are cheap.
class Model {
 public:
  static Model load(const std::string& path, const Options& options = {}) {
    tosaref_model* handle = nullptr;
    detail::check(tosaref_model_load(path.c_str(), detail::handle_for(options).get(), &handle));
    return Model(handle);
  }

  static Model parse(const void* bytes, std::size_t size, const Options& options = {}) {
    tosaref_model* handle = nullptr;
    detail::check(tosaref_model_parse(bytes, size, detail::handle_for(options).get(), &handle));
    return Model(handle);
  }

  /// For a graph that leaves an input's shape dynamic. The new model shares the constants.
  [[nodiscard]] Model specialised(const std::string& input,
                                  const std::vector<std::int64_t>& shape) const {
    tosaref_model* handle = nullptr;
    detail::check(tosaref_model_specialise(handle_.get(), input.c_str(), shape.data(), shape.size(),
                                           &handle));
    return Model(handle);
  }

  [[nodiscard]] std::vector<TensorInfo> inputs() const { return list(TOSAREF_INPUTS); }
  [[nodiscard]] std::vector<TensorInfo> outputs() const { return list(TOSAREF_OUTPUTS); }
  [[nodiscard]] std::vector<TensorInfo> variables() const { return list(TOSAREF_VARIABLES); }

 private:
  friend class Session;

  explicit Model(tosaref_model* handle) : handle_(handle, tosaref_model_free) {}

  [[nodiscard]] std::vector<TensorInfo> list(tosaref_role role) const {
    std::vector<TensorInfo> tensors;
    for (std::int64_t i = 0; i < tosaref_model_tensor_count(handle_.get(), role); ++i) {
      const tosaref_tensor* each = tosaref_model_tensor(handle_.get(), role, i);
      tensors.push_back(
          {tosaref_tensor_name(each),
           static_cast<tosaref_dtype>(tosaref_tensor_dtype(each)),
           {},
           static_cast<std::size_t>(std::max<std::int64_t>(tosaref_tensor_element_count(each), 0)),
           static_cast<std::size_t>(tosaref_tensor_element_size(each))});
      for (std::int64_t axis = 0; axis < tosaref_tensor_rank(each); ++axis)
        tensors.back().shape.push_back(tosaref_tensor_dimension(each, axis));
    }
    return tensors;
  }

  std::shared_ptr<tosaref_model> handle_;
};

/// Runs a model, and holds its inputs, outputs and variables. One thread at a time may use it.
/// `Elements` is anything with std::data() and std::size(), in row-major order.
class Session {
 public:
  explicit Session(const Model& model)
      : inputs_(model.inputs()), outputs_(model.outputs()), variables_(model.variables()) {
    tosaref_session* handle = nullptr;
    detail::check(tosaref_session_new(model.handle_.get(), &handle));
    handle_.reset(handle);
  }

  /// An input keeps its value until it is set again.
  template <class Elements>
  void set_input(const std::string& name, const Elements& elements) {
    set(tosaref_session_set_input, inputs_, name, std::data(elements), std::size(elements));
  }

  /// After a failure there are no outputs, and the variables are as they were.
  void run() { detail::check(tosaref_session_run(handle_.get())); }

  /// With the option "datapath": how many integer sums of the last run have wrapped or saturated.
  [[nodiscard]] std::int64_t overflowed_sums() const {
    std::int64_t count = 0;
    detail::check(tosaref_session_get_overflowed_sums(handle_.get(), &count));
    return count;
  }

  template <class T>
  [[nodiscard]] std::vector<T> output(const std::string& name) const {
    return get<T>(tosaref_session_get_output, outputs_, name);
  }

  template <class T>
  [[nodiscard]] std::vector<T> variable(const std::string& name) const {
    return get<T>(tosaref_session_get_variable, variables_, name);
  }

  template <class Elements>
  void set_variable(const std::string& name, const Elements& elements) {
    set(tosaref_session_set_variable, variables_, name, std::data(elements), std::size(elements));
  }

  /// Back to what the graph starts them with.
  void reset_variables() { detail::check(tosaref_session_reset_variables(handle_.get())); }

  /// For the functions of tosaref.h. The session still owns it.
  [[nodiscard]] tosaref_session* handle() const { return handle_.get(); }

 private:
  using Tensors = std::vector<TensorInfo>;

  /// An unknown name is left for the library to explain.
  static TensorInfo find(const Tensors& tensors, const std::string& name) {
    for (const TensorInfo& each : tensors) {
      if (each.name == name) return each;
    }
    return {name, TOSAREF_INT8, {}, 0, 0};
  }

  template <class T, class Function>
  void set(Function function, const Tensors& tensors, const std::string& name, const T* data,
           std::size_t count) {
    const tosaref_dtype dtype = detail::dtype_of<T>(find(tensors, name).dtype);
    detail::check(function(handle_.get(), name.c_str(), dtype, data, count));
  }

  template <class T, class Function>
  std::vector<T> get(Function function, const Tensors& tensors, const std::string& name) const {
    const TensorInfo info = find(tensors, name);
    std::vector<T> elements(info.element_count);
    detail::check(function(handle_.get(), name.c_str(), detail::dtype_of<T>(info.dtype),
                           elements.data(), elements.size()));
    return elements;
  }

  Tensors inputs_;
  Tensors outputs_;
  Tensors variables_;
  std::unique_ptr<tosaref_session, void (*)(tosaref_session*)> handle_{nullptr,
                                                                       tosaref_session_free};
};

}  // namespace v1
}  // namespace tosaref
