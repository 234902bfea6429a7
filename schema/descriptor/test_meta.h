#pragma once

// What a descriptor says about a conformance test, beyond its files.

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/accuracy.h"
#include "core/features.h"
#include "core/op.h"
#include "core/tensor.h"
#include "schema/descriptor/descriptor.h"

namespace tosaref {

/// An entry of meta.compliance.tensors.
struct Compliance {
  Accuracy accuracy;
  DType dtype = DType::Unknown;
  std::optional<Shape> shape;
  /// Set for values in blocks: the entry of their scales. `dtype` is that of the values.
  std::string scale_tensor_name;
  bool has_blocks = false;  ///< only written, as block_size
};

/// An entry of meta.data_gen.tensors: how to make an input that has no file.
struct DataGen {
  std::string generator;
  TensorType type;
  Op op = Op::UNKNOWN;
  Index input_pos = 0;
  bool unsigned_data = false;
  DType block_scaled_type = DType::Unknown;  ///< of the tensor that this is one plane of

  // PSEUDO_RANDOM
  std::uint64_t rng_seed = 0;
  std::vector<double> range;
  bool round = false;

  // DOT_PRODUCT
  Index s = 0;
  Index ks = 0;
  DType out_type = DType::Unknown;
  DType other_data_type = DType::Unknown;
  Shape kernel;
  Index axis = 0;

  Index start_val = 0;  ///< FULL_RANGE
  // SPECIAL, which also has a seed
  Index start_idx = 0;
  std::string special_test_set;

  std::vector<double> data;  ///< FIXED_DATA
};

struct TestMeta {
  bool expected_failure = false;
  std::string expected_failure_desc;
  std::vector<std::string> tags;

  /// From test_requirements: any one of its profiles, and all of its extensions.
  std::optional<Features> needs;
  /// Extensions that neither TOSA 1.0.2 nor the draft has.
  std::vector<std::string> unknown_extensions;
  /// Arm's earlier suites have one name for all the MX extensions, so only the graph tells which it
  /// needs.
  bool has_old_mx_name = false;

  std::string operator_name;        ///< from test_details
  std::vector<TensorType> outputs;  ///< only written, to test_details

  std::map<std::string, Compliance> compliance;
  std::map<std::string, DataGen> data_gen;  ///< only read
};

TestMeta read_test_meta(const Path& descriptor_path);

/// The entry of one tensor, from the text of the object meta.compliance.
Compliance parse_compliance(std::string_view json, const std::string& tensor);
/// All the entries in the text of meta.data_gen, of which `tensor` must be one.
std::map<std::string, DataGen> parse_data_gen(std::string_view json, const std::string& tensor);

/// From a mode's name, and a JSON object with its parameters and nothing else.
Accuracy parse_accuracy(const std::string& mode, const std::string& parameters);

/// A descriptor that is valid by version 1.2 of Arm's schema.
std::string test_descriptor_json(const Descriptor& files, const TestMeta& meta);

/// The text of a descriptor with other files, and all its other keys as they are.
std::string descriptor_with_files(const Path& descriptor_path, const Descriptor& files);

}  // namespace tosaref
