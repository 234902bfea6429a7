// Graphs that leave sizes dynamic, and the limit to TOSA 1.0.2.

#include "reference_model/files/graph_file.h"
#include "tests/support/testing.h"

namespace tosaref::testing {
namespace {

using enum DType;

/// y = x + x, reshaped from [n, 2] to [2 * n].
Graph flattening() {
  RegionBuilder main;
  const ValueId x = main.input({Int32, {-1, 2}}, "x");
  const ValueId twice = main.add(Op::ADD, {x, x}, {Int32, {-1, -1}});
  const ValueId rows = main.add(Op::DIM, {twice}, {Size, {1}}, {.axis = 0});
  const ValueId count = main.add(Op::MUL_SHAPE, {rows, main.shape({2})}, {Size, {1}});
  main.output(main.add(Op::RESHAPE, {twice, count}, {Int32, {-1}}), "y");
  return graph_of(main);
}

TEST_CASE("dynamic shapes: one session takes inputs of any size, and refuses what is not dynamic") {
  Session session{Model(flattening())};
  CHECK(Exactly(session.run({{tensor_of({Int32, {1, 2}}, {1, 2})}})[0]) == are({2, 4}));
  CHECK(session.run({{tensor_of({Int32, {3, 2}}, {1})}})[0].type.shape == Shape{6});
  CHECK(rules_broken_by([&] { session.run({{tensor_of({Int32, {2, 3}}, {1})}}); }) != "");
  CHECK(session.run({{tensor_of({Int32, {2, 2}}, {1})}})[0].type.shape == Shape{4});
}

TEST_CASE("dynamic shapes: a specialised model has every shape, and the level's limits") {
  const Model generic(flattening());
  CHECK(generic.is_generic());
  const Model model = generic.specialised({{"x", {5, 2}}});
  CHECK(model.outputs()[0]->type.shape == Shape{10});
  CHECK(model.specialised({{"x", {7, 2}}}).outputs()[0]->type.shape == Shape{14});
  CHECK(verdict_of(attempt([&] {
          return generic.specialised({{"x", {1 << 29, 2}}});
        })) == Verdict::unpredictable);
}

TEST_CASE("dynamic shapes: they pass into a subgraph, and ASSERT_EQUAL_SHAPE sees them") {
  const TensorType dynamic{Int32, {-1}};
  RegionBuilder branch("branch");
  branch.output(branch.add(Op::TILE, {branch.input(dynamic), branch.shape({2})}, dynamic));
  RegionBuilder main;
  const ValueId y = main.add(Op::COND_IF, {main.constant(scalar(Bool, 1)), main.input(dynamic)},
                             dynamic, {.then_graph = "branch", .else_graph = "branch"});
  main.connect(Op::ASSERT_EQUAL_SHAPE, {main.add(Op::DIM, {y}, {Size, {1}}), main.shape({4})}, {});
  main.output(y);
  const Graph graph{.regions = {main.region, branch.region}};
  CHECK(Exactly(run(graph, {list(Int32, {1, 2})})[0]) == are({1, 2, 1, 2}));
  CHECK(rules_broken_by([&] {
          run(graph, {list(Int32, {1, 2, 3})});
        }) == "ASSERT_EQUAL_SHAPE.entries_agree");
}

TEST_CASE_FIXTURE(Folder, "dynamic shapes: the commands take them from the inputs' files") {
  write_graph(path / "net.tosa", flattening());
  write("x.npy", tensor_of({Int32, {2, 2}}, {1, 2, 3, 4}));
  write("desc.json", R"({"tosa_file": "net.tosa", "ifm_name": ["x"], "ifm_file": ["x.npy"],
                         "ofm_name": ["y"], "ofm_file": ["y.npy"]})");
  CHECK(run("tosa_reference_model --test_desc desc.json --dump_dir dump").exit_code == 0);
  CHECK(read("y.npy", {Int32, {4}}) == are({2, 4, 6, 8}));
  CHECK(run("tosaref diff desc.json dump").exit_code == 0);
  CHECK(run("tosaref extract desc.json --tensor y --output_dir one && tosaref conform one")
            .exit_code == 0);
  CHECK(run("tosaref run net.tosa x.npy --output_dir out && cmp out/y.npy y.npy").exit_code == 0);
}

TEST_CASE_FIXTURE(Folder, "infer-shapes: by words or by Arm's JSON, it writes the resolved graph") {
  write_graph(path / "net.tosa", flattening());
  const auto resolved_shape = [&] {
    return Model(read_graph(path / "resolved_net.tosa")).outputs()[0]->type.shape;
  };
  CHECK(contains(run("tosaref infer-shapes net.tosa").text, "shapes.complete"));
  CHECK(run("tosaref infer-shapes net.tosa x=3,3").exit_code != 0);
  CHECK(contains(run("tosaref infer-shapes net.tosa x=4,2 x=3,2").text, "two shapes for 'x'"));
  CHECK(!has("resolved_net.tosa"));
  CHECK(run("tosaref infer-shapes net.tosa x=3,2").exit_code == 0);
  CHECK(resolved_shape() == Shape{6});
  write("shapes.json", R"({"tosa_file": "net.tosa", "shapes": {"x": [4, 2]}})");
  CHECK(run("infer_shapes shapes.json").exit_code == 0);
  CHECK(resolved_shape() == Shape{8});
}

TEST_CASE_FIXTURE(Folder, "version: the label limits nothing, the flag does, and info tells") {
  for (const DType dtype : {Int32, Int64}) {
    RegionBuilder main;
    main.output(main.add(Op::ABS, {main.input({dtype, {1}}, "x")}, {dtype, {1}}), "y");
    write_graph(path / "net.tosa", graph_of(main));
    write("x.npy", scalar(dtype, 1));
    CHECK(run("rm -rf a b; tosaref run net.tosa x.npy --output_dir a").exit_code == 0);
    CHECK(run("tosaref run net.tosa x.npy --output_dir b --tosa_version 1.0").exit_code ==
          (dtype == Int64 ? 2 : 0));
    CHECK(contains(run("tosaref info net.tosa").text, "1.1") == (dtype == Int64));
  }
}

TEST_CASE("dynamic shapes: they hide neither an extension nor the variables' size") {
  const TensorType dynamic{Int32, {-1}};
  RegionBuilder main;
  const ValueId zero = main.constant(scalar(Int32, 0));
  main.output(main.add(Op::RESCALE,
                       {main.input(dynamic), zero, main.constant(scalar(Int8, 40)), zero, zero},
                       dynamic, {.scale32 = true, .rounding_mode = Rounding::DOUBLE_ROUND}));
  CHECK(rules_broken_by([&] { return Model(graph_of(main), {.offered = pro_int | draft}); }) ==
        "RESCALE.offered_by_device");
  main.output(main.add(Op::IDENTITY, {main.variable("v", {Int8, {4096}})}, {Int8, {-1}}));
  CHECK(verdict_of(attempt([&] {
          return Model(graph_of(main), {.limits = {.memory_bytes = 4096}});
        })) == Verdict::not_run);
}

TEST_CASE("dynamic shapes: the sizes beside a dynamic one cannot overflow") {
  const auto with_input = [](const Shape& shape, bool is_unranked) {
    RegionBuilder main;
    const ValueId x = main.input({Int32, shape});
    main.region.values[x].is_unranked = is_unranked;
    main.output(x);
    return Model(parse_graph(serialize_graph(graph_of(main))));
  };
  CHECK(with_input({INT32_MAX, INT32_MAX, INT32_MAX}, true).inputs()[0]->type.shape.empty());
  CHECK(with_input({INT32_MIN, INT32_MIN, -7}, false).inputs()[0]->type.shape == Shape{-1, -1, -1});
  CHECK(contains(rules_broken_by([&] {
                   with_input({-1, INT32_MAX, INT32_MAX, INT32_MAX}, false);
                 }),
                 "size_within_level"));
}

TEST_CASE("dynamic shapes: a subgraph may come before its caller") {
  const TensorType dynamic{Int32, {-1}};
  const auto call = [&](RegionBuilder& caller, ValueId argument, const std::string& callee) {
    caller.output(caller.add(Op::COND_IF, {caller.constant(scalar(Bool, 1)), argument}, dynamic,
                             {.then_graph = callee, .else_graph = callee}));
  };
  RegionBuilder inner("inner");
  inner.output(inner.add(Op::ABS, {inner.input(dynamic)}, dynamic));
  RegionBuilder outer("outer");
  outer.input(dynamic);
  call(outer, outer.constant(list(Int32, {-1, 2})), "inner");
  RegionBuilder main;
  call(main, main.input(dynamic), "outer");
  CHECK(Exactly(run({.regions = {main.region, inner.region, outer.region}},
                    {scalar(Int32, 0)})[0]) == are({1, 2}));
}

TEST_CASE("dynamic shapes: ASSERT_EQUAL_SHAPE may have the result that ExecuTorch gives it") {
  RegionBuilder main;
  main.add(Op::ASSERT_EQUAL_SHAPE, {main.shape({6}), main.shape({6})}, {Size, {1}});
  main.output(main.constant(scalar(Int32, 7)));
  CHECK(Exactly(run(parse_graph(serialize_graph(graph_of(main))))[0]) == are({7}));
}

}  // namespace
}  // namespace tosaref::testing
