#pragma once

#include <nlohmann/json.hpp>

#include "core/text.h"
#include "reference_model/files/graph_file.h"
#include "tests/support/testing.h"

namespace tosaref::testing {

inline constexpr const char* model =
    "tosa_reference_model --test_desc {desc} --output_dir {output_dir}";

/// Four tests of ABS, in suite/t0 to suite/t3.
struct Suite : Folder {
  Suite() {
    for (const char* name : {"t0", "t1", "t2", "t3"}) add(name);
  }

  void add(const Path& name, const std::string& data_gen = "{}") const {
    using enum DType;
    RegionBuilder main;
    main.output(main.add(Op::ABS, {main.input({Fp16, {3}}, "x")}, {Fp16, {3}}), "y");
    const Path folder = "suite" / name;
    write_graph(path / folder / "g.tosa", graph_of(main));
    write(folder / "x.npy", list(Fp16, {-1, 2, -inf}));
    write(
        folder / "desc.json",
        R"({"tosa_file": "g.tosa", "ifm_name": ["x"], "ifm_file": ["x.npy"], "ofm_name": ["y"], "ofm_file": ["y.npy"],
              "meta": {"compliance": {"tensors": {"y": {"mode": "EXACT", "data_type": "FP16"}}},
                       "data_gen": {"tensors": )" +
            data_gen + "}}}");
  }

  [[nodiscard]] Outcome conform(const std::string& device, const std::string& flags = "") const {
    return run(fmt::format("tosaref conform suite --sut {} {}",
                           shell_word(device + " # {desc} {output_dir}"), flags));
  }
};

}  // namespace tosaref::testing
