#include <fmt/format.h>

#include "cli/flags.h"
#include "cli/outcome.h"
#include "core/planes.h"
#include "core/text.h"
#include "reference_model/files/test_files.h"
#include "schema/descriptor/test_meta.h"
#include "schema/tensor/npy.h"
#include "schema/tensor/npy_rules.h"
#include "verif/judgement.h"

namespace tosaref::cli {
namespace {

constexpr const char* introduction =
    R"(Judges a device's result by the accuracy that a test's descriptor asks for.

  tosa_reference_model --test_desc t/desc.json --precise_mode=1 --output_dir precise
  tosa_verify --test_desc t/desc.json --imp_result_file device/result-0.npy \
              --ref_result_file precise/result-0.npy --bnd_result_file precise/bounds_result-0.npy

Exit codes: 0 compliant, 1 a bad flag or an unreadable file, 2 not compliant.
To run and judge whole suites, use tosaref conform.
)";

constexpr int unreadable = 1;
constexpr int not_compliant = 2;

constexpr Rule has_compliance{
    Verdict::not_run, "verify.compliance",
    "the name of a tensor under meta.compliance.tensors in the descriptor"};
constexpr Rule has_bounds{Verdict::not_run, "verify.bounds",
                          "--bnd_result_file, with the bounds_ file that --precise_mode=1 writes"};

/// Values with scales are given as VALUES,SCALES, or have their scales beside them.
Tensor read_result(const std::string& files, const TensorType& type) {
  const std::size_t comma = files.find(',');
  if (comma == std::string::npos || std::filesystem::exists(files))
    return read_npy(files, type, FloatWidth::same);
  if (!is_block_scaled(type.dtype)) return read_npy(files.substr(0, comma), type, FloatWidth::same);
  return join_planes({read_npy(files.substr(0, comma), value_plane(type), FloatWidth::same),
                      read_npy(files.substr(comma + 1), scale_plane(type), FloatWidth::same)});
}

Judgement verify(const Flags& flags) {
  std::ignore = flags.operands(0, 0, "only flags");
  const Path descriptor = descriptor_if_folder(flags.required("test_desc"));
  const std::string result_files = flags.required("imp_result_file");
  const std::string reference_files = flags.required("ref_result_file");

  const std::vector<std::string> outputs = read_descriptor(descriptor).ofm_name;
  const std::string name = flags.text("ofm_name", outputs.empty() ? "" : outputs.front());
  const TestMeta meta = read_test_meta(descriptor);
  const Compliance compliance = concerning_file(descriptor, [&] {
    const auto found = meta.compliance.find(name);
    if (found == meta.compliance.end()) fail(has_compliance, "nothing for {}", quote(name));
    if (!is_supported(found->second.dtype))
      fail(has_compliance, "{} is {}, which TOSA lacks", quote(name), found->second.dtype);
    return found->second;
  });

  const Accuracy accuracy = compliance.accuracy.given_bounds(flags.has("bnd_result_file"));
  const Path first_file = std::filesystem::exists(reference_files)
                              ? reference_files
                              : reference_files.substr(0, reference_files.find(','));
  const TensorType type{
      compliance.scale_tensor_name.empty() ? compliance.dtype : block_scaled_type(compliance.dtype),
      compliance.shape ? *compliance.shape : read_npy_shape(first_file, DType::Fp64)};
  if (is_block_scaled(type.dtype) && (type.shape.empty() || type.shape.back() % block_size != 0))
    fail(has_compliance, "{} is {}, which has no whole blocks", quote(name), type);
  const TensorType precise{precise_type(type.dtype), type.shape};
  const Tensor result = read_result(result_files, type);
  const Tensor reference = read_result(reference_files, precise);
  Tensor bounds;
  if (accuracy.needs_bounds()) {
    if (!flags.has("bnd_result_file"))
      fail(has_bounds, "no bounds for mode {}", Accuracy::mode_names[accuracy.mode]);
    bounds = read_npy(flags.text("bnd_result_file"), precise, FloatWidth::same);
  }
  return judge(result, reference, bounds, accuracy);
}

int verify_command(const Words& words) {
  const FlagGroup files{
      "File",
      {{"test_desc", "FILE", "The test descriptor, or its folder"},
       {"ofm_name", "NAME", "The output to judge (default: the descriptor's first)"},
       {"imp_result_file", "FILE", "The device's result; with scales, VALUES,SCALES"},
       {"ref_result_file", "FILE", "The result of a precise run"},
       {"bnd_result_file", "FILE", "Its bounds, for the modes that need them"}}};
  bool is_help = false;
  Judgement judgement;
  const std::vector<Diagnostic> diagnostics = attempt([&] {
    const Flags flags(introduction, {files}, words);
    is_help = flags.answer_help();
    if (!is_help) judgement = verify(flags);
  });
  if (is_help) return 0;

  conclude(diagnostics);
  if (diagnostics.empty()) {
    if (!judgement.passes()) fmt::print("{}", to_string(judgement));
  } else {
    // As in Arm's program, a readable tensor of the wrong kind is a failure of the test.
    const Diagnostic& fault = diagnostics.front();
    if (!is_npy_mismatch(fault) && !fault.breaks(has_bounds)) return unreadable;
  }
  const bool passes = diagnostics.empty() && judgement.passes();
  fmt::print("Test results: {}\n", passes ? "Pass - compliant" : "Failure - non-compliant");
  return passes ? 0 : not_compliant;
}

}  // namespace
}  // namespace tosaref::cli

int main(int argc, char** argv) {
  return tosaref::cli::run_program(tosaref::cli::verify_command, argc, argv);
}
