#pragma once

// The calls of Arm's TosaReference::IModelRunner, over libtosaref. See docs/replacing-arm.md.
//
// The names are Arm's, so that a program written for that class compiles.

#include <cstdio>
#include <cstring>
#include <optional>

#include "tosaref.hpp"

enum class GraphStatus : int { TOSA_VALID = 0, TOSA_UNPREDICTABLE = 1, TOSA_ERROR = 2 };

namespace TosaReference {
/// Both mean one thread for each core.
enum class ThreadingPolicy { Automatic, Inherit };
}  // namespace TosaReference

struct func_config_t {
  enum Level { EIGHTK, NONE };

  std::uint32_t eval = 1;
  std::uint32_t validate_only = 0;
  std::uint32_t precise_mode = 0;
  std::string custom_op_lib_path;
  Level tosa_level = EIGHTK;
  TosaReference::ThreadingPolicy threading_policy = TosaReference::ThreadingPolicy::Automatic;
};

struct func_debug_t {
  std::FILE* func_debug_file = stderr;  ///< gets the reason for each failure; may be null
};

namespace TosaReference {
inline namespace over_tosaref_v1 {

template <class T, class Scale>
struct ScaledTensorData {
  std::vector<T> values;
  std::vector<Scale> scales;
};

/// A call that fails gives 1, an empty vector or a status other than valid. None throws.
class IModelRunner {
 public:
  IModelRunner() = default;
  IModelRunner(func_config_t config, const func_debug_t& debug)
      : config_(std::move(config)), debug_(debug) {}

  /// Before initialize().
  void setFuncConfig(const func_config_t& config) { config_ = config; }
  void setFuncDebug(const func_debug_t& debug) { debug_ = debug; }

  /// Takes the contents of a graph's file, which it copies.
  GraphStatus initialize(const void* graph, std::size_t size) {
    loaded_.reset();
    return status_ = status_of([&] {
             if (size == 0) throw std::invalid_argument("IModelRunner: the graph is empty\n");
             tosaref::Options options{
                 {},
                 {{"tosa_level", config_.tosa_level == func_config_t::NONE ? "NONE" : "EIGHTK"},
                  {"precise_mode", config_.precise_mode != 0 ? "1" : "0"}}};
             if (!config_.custom_op_lib_path.empty())
               options.settings["custom_op_lib_path"] = config_.custom_op_lib_path;
             const auto model = tosaref::Model::parse(graph, size, options);
             loaded_.emplace(Loaded{model.inputs(), model.outputs(), tosaref::Session(model)});
           });
  }
  GraphStatus initialize(const std::vector<std::uint8_t>& graph) {
    return initialize(graph.data(), graph.size());
  }

  GraphStatus run() {
    if (status_ != GraphStatus::TOSA_VALID) return status_;
    return status_of([&] {
      tosaref::Session& session = loaded().session;
      if (config_.validate_only == 0 && config_.eval != 0) session.run();
    });
  }

  template <class T>
  int setInput(const std::string& name, const std::vector<T>& values) {
    return code_of([&] {
      const tosaref::TensorInfo& input = find(loaded().inputs, name);
      set(input, to_bytes(input, values));
    });
  }
  /// `size` counts bytes.
  int setInput(const std::string& name, const std::uint8_t* data, std::size_t size) {
    return code_of([&] { set(find(loaded().inputs, name), {data, data + size}); });
  }

  /// For a block-scaled tensor: a byte for each value, and one for each block's scale.
  int setInput(const std::string& name, const std::uint8_t* values, std::size_t size,
               const std::uint8_t* scales, std::size_t scale_size) {
    return code_of([&] {
      const tosaref::TensorInfo& input = find(loaded().inputs, name);
      require(has_scales(input) && size == block_size * scale_size, input,
              "does not take these values and scales");
      Bytes pairs;
      for (std::size_t i = 0; i < size; ++i)
        pairs.insert(pairs.end(), {values[i], scales[i / block_size]});
      set(input, pairs);
    });
  }
  template <class T, class Scale>
  int setInput(const std::string& name, const std::vector<T>& values,
               const std::vector<Scale>& scales) {
    static_assert(sizeof(T) == 1 && sizeof(Scale) == 1);
    return setInput(name, reinterpret_cast<const std::uint8_t*>(values.data()), values.size(),
                    reinterpret_cast<const std::uint8_t*>(scales.data()), scales.size());
  }

  template <class T>
  std::vector<T> getOutput(const std::string& name) {
    std::vector<T> values;
    code_of([&] {
      const tosaref::TensorInfo& output = find(loaded().outputs, name);
      values = from_bytes<T>(output, get(output));
    });
    return values;
  }
  int getOutput(const std::string& name, std::uint8_t* data, std::size_t size) {
    return code_of([&] {
      const tosaref::TensorInfo& output = find(loaded().outputs, name);
      const Bytes bytes = get(output);
      require_bytes(output, size);
      std::copy(bytes.begin(), bytes.end(), data);
    });
  }
  template <class T, class Scale>
  ScaledTensorData<T, Scale> getOutput(const std::string& name) {
    static_assert(sizeof(T) == 1 && sizeof(Scale) == 1);
    ScaledTensorData<T, Scale> planes;
    code_of([&] {
      const tosaref::TensorInfo& output = find(loaded().outputs, name);
      require(has_scales(output), output, "has no scales");
      const Bytes pairs = get(output);
      for (std::size_t i = 0; i < output.element_count; ++i) {
        planes.values.push_back(bits_as<T>(&pairs[2 * i]));
        if (i % block_size == 0) planes.scales.push_back(bits_as<Scale>(&pairs[2 * i + 1]));
      }
    });
    return planes;
  }

 private:
  using Bytes = std::vector<std::uint8_t>;
  using Tensors = std::vector<tosaref::TensorInfo>;
  struct Loaded {
    Tensors inputs;
    Tensors outputs;
    tosaref::Session session;
  };
  static constexpr std::size_t block_size = 32;

  template <class Work>
  GraphStatus status_of(Work work) const {
    try {
      work();
      return GraphStatus::TOSA_VALID;
    } catch (const std::exception& error) {
      if (debug_.func_debug_file != nullptr) std::fputs(error.what(), debug_.func_debug_file);
      const auto* ours = dynamic_cast<const tosaref::Error*>(&error);
      return ours != nullptr && ours->verdict == TOSAREF_UNPREDICTABLE
                 ? GraphStatus::TOSA_UNPREDICTABLE
                 : GraphStatus::TOSA_ERROR;
    }
  }
  template <class Work>
  int code_of(Work work) const {
    return status_of(work) == GraphStatus::TOSA_VALID ? 0 : 1;
  }

  Loaded& loaded() {
    if (!loaded_) throw std::invalid_argument("IModelRunner: initialize() it with a valid graph\n");
    return *loaded_;
  }

  static void require(bool holds, const tosaref::TensorInfo& tensor, const std::string& otherwise) {
    if (!holds)
      throw std::invalid_argument("IModelRunner: '" + tensor.name + "' " + otherwise + "\n");
  }

  static void require_bytes(const tosaref::TensorInfo& tensor, std::size_t size) {
    const std::size_t wanted = tensor.element_count * tensor.element_size;
    require(size == wanted, tensor,
            "has " + std::to_string(wanted) + " bytes, not " + std::to_string(size));
  }

  static const tosaref::TensorInfo& find(const Tensors& tensors, const std::string& name) {
    std::string names;
    for (const tosaref::TensorInfo& each : tensors) {
      if (each.name == name) return each;
      names += " '" + each.name + "'";
    }
    throw std::invalid_argument("IModelRunner: '" + name + "' is none of" + names + "\n");
  }

  void set(const tosaref::TensorInfo& input, const Bytes& bytes) {
    require_bytes(input, bytes.size());
    tosaref::detail::check(tosaref_session_set_input(loaded().session.handle(), input.name.c_str(),
                                                     input.dtype, bytes.data(),
                                                     input.element_count));
  }

  Bytes get(const tosaref::TensorInfo& output) {
    Bytes bytes(output.element_count * output.element_size);
    tosaref::detail::check(tosaref_session_get_output(loaded().session.handle(),
                                                      output.name.c_str(), output.dtype,
                                                      bytes.data(), output.element_count));
    return bytes;
  }

  static bool has_scales(const tosaref::TensorInfo& tensor) {
    return tensor.dtype >= TOSAREF_BS32_FP8E4M3 && tensor.dtype <= TOSAREF_BS32_MXINT8;
  }

  /// Whether elements of the tensor travel as a T by their values, and not by their bits.
  template <class T>
  static bool goes_by_value(const tosaref::TensorInfo& tensor) {
    return std::is_integral_v<T> &&
           (tensor.dtype <= TOSAREF_INT48 || tensor.dtype == TOSAREF_SHAPE ||
            tensor.dtype == TOSAREF_INT64);
  }

  template <class T>
  static void require_bits_fit(const tosaref::TensorInfo& tensor) {
    // A class such as half_float::half is taken on trust.
    const bool is_native = tensor.dtype == TOSAREF_FP32 || tensor.dtype == TOSAREF_FP64;
    require(sizeof(T) == tensor.element_size && std::is_floating_point_v<T> == is_native &&
                !std::is_same_v<T, bool>,
            tensor,
            "has tosaref_dtype " + std::to_string(tensor.dtype) + ", which these elements of " +
                std::to_string(sizeof(T)) + " bytes do not suit");
  }

  template <class T>
  static T bits_as(const std::uint8_t* bytes) {
    T value;
    std::memcpy(static_cast<void*>(&value), bytes, sizeof(T));
    return value;
  }

  /// A float stands for an fp16 too. The model's own CAST converts it.
  template <class To, class From>
  static std::vector<To> cast(const std::vector<From>& values) {
    const std::string sizes = "tensor<" + std::to_string(values.size());
    const std::string from = sizes + (sizeof(From) == 4 ? "xf32>" : "xf16>");
    const std::string to = sizes + (sizeof(To) == 4 ? "xf32>" : "xf16>");
    const std::string text = "func.func @main(%x: " + from + ") -> " + to +
                             " { %y = tosa.cast %x : (" + from + ") -> " + to +
                             "\n return %y : " + to + " }";
    const auto model = tosaref::Model::parse(text.data(), text.size());
    tosaref::Session session(model);
    session.set_input(model.inputs().front().name, values);
    session.run();
    return session.output<To>(model.outputs().front().name);
  }

  template <class T>
  static Bytes to_bytes(const tosaref::TensorInfo& input, const std::vector<T>& values) {
    require(values.size() == input.element_count, input,
            "has " + std::to_string(input.element_count) + " elements, not " +
                std::to_string(values.size()));
    if constexpr (std::is_same_v<T, float>) {
      if (input.dtype == TOSAREF_FP16) return to_bytes(input, cast<std::uint16_t>(values));
    }
    if (!goes_by_value<T>(input)) require_bits_fit<T>(input);
    Bytes bytes(values.size() * input.element_size);
    for (std::size_t i = 0; i < values.size(); ++i) {
      std::uint8_t* element = &bytes[i * input.element_size];
      if constexpr (std::is_integral_v<T>) {
        const std::int64_t value = input.dtype == TOSAREF_BOOL ? values[i] != 0 : values[i];
        // Signed or unsigned, since a RESCALE may read it as either.
        const std::int64_t high_bits = value >> (8 * input.element_size - 1);
        require(high_bits >= -1 && high_bits <= 1, input, "cannot hold one of these values");
        std::memcpy(element, &value, input.element_size);
      } else {
        std::memcpy(element, &values[i], sizeof(T));
      }
    }
    return bytes;
  }

  template <class T>
  static std::vector<T> from_bytes(const tosaref::TensorInfo& output, const Bytes& bytes) {
    if constexpr (std::is_same_v<T, float>) {
      if (output.dtype == TOSAREF_FP16)
        return cast<float>(from_bytes<std::uint16_t>(output, bytes));
    }
    const std::size_t size = output.element_size;
    const bool is_too_narrow =
        std::is_same_v<T, bool> ? output.dtype != TOSAREF_BOOL : sizeof(T) < size;
    if (!goes_by_value<T>(output) || is_too_narrow) require_bits_fit<T>(output);
    std::vector<T> values;
    values.reserve(output.element_count);
    for (std::size_t at = 0; at < bytes.size(); at += size) {
      // A wider integer gets the element's sign.
      std::array<std::uint8_t, sizeof(T)> wide{};
      wide.fill(bytes[at + size - 1] < 128 ? 0 : 255);
      std::copy_n(&bytes[at], size, wide.begin());
      values.push_back(bits_as<T>(wide.data()));
    }
    return values;
  }

  func_config_t config_;
  func_debug_t debug_;
  GraphStatus status_ = GraphStatus::TOSA_VALID;  ///< of initialize()
  std::optional<Loaded> loaded_;
};

}  // namespace over_tosaref_v1
}  // namespace TosaReference
