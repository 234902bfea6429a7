// The expected values follow from MLIR's language reference and TOSA's specification.
#include "mlir/reader.h"

#include "tests/support/testing.h"

namespace tosaref::testing {
namespace {

using enum DType;

/// T stands for a tensor of two int32.
Graph graph_in(const std::string& text, const std::string& function = "") {
  return mlir::read("!T = tensor<2xi32> " + text, "m.mlir", function);
}

std::string refusal_of(const std::string& text, const std::vector<Tensor>& inputs = {}) {
  const std::vector<Diagnostic> faults = attempt([&] { run(graph_in(text), inputs); });
  REQUIRE_MESSAGE(!faults.empty(), text);
  return to_string(faults.front());
}

std::string returning(const std::string& constant, const std::string& type) {
  return fmt::format(
      "func.func @f() -> {1} {{ %0 = tosa.const values({0}) : () -> {1} return %0 : {1} }}",
      constant, type);
}

Exactly constant(const std::string& literal, const std::string& type) {
  return run(graph_in(returning(fmt::format("dense<{}> : {}", literal, type), type))).front();
}

TEST_CASE("mlir: the three syntaxes mean the same") {
  for (
      const char* operation :
      {"tosa.reduce_max %x axis(0) nan_mode<IGNORE>",
       "tosa.reduce_max %x {axis = 0 : i32, nan_mode = IGNORE}",
       R"("tosa.reduce_max"(%x) <{axis = 0 : i32, nan_mode = #tosa.nan_mode<IGNORE>}> {note = affine_map<(a) -> (a)>})"}) {
    const Graph graph =
        graph_in(fmt::format("func.func @f(%x: tensor<2xf32>) -> tensor<1xf32> {{ %y = {} : "
                             "(tensor<2xf32>) -> tensor<1xf32> return %y : tensor<1xf32> }}",
                             operation));
    CHECK(are({3}) == run(graph, {list(Fp32, {nan, 3})}).front());
  }
}

TEST_CASE("mlir: constants in each notation") {
  CHECK(constant("[200, -3]", "tensor<2xi8>") == are({-56, -3}));
  CHECK(constant("[1.5, 0xFF800000, -0.0]", "tensor<3xf32>") == are({1.5, -inf, -0.0}));
  CHECK(constant("0x3C00", "tensor<2xf16>") == are({1, 1}));
  CHECK(constant(R"("0x803F")", "tensor<3xbf16>") == are({1, 1, 1}));
  CHECK(constant(R"("0x0F07")", "tensor<2xi4>") == are({-1, 7}));
  CHECK(constant(R"("0xFFFFFFFFFFFF020000000000")", "tensor<2xi48>") == are({-1, 2}));
  CHECK(constant(R"("0x05")", "tensor<3xi1>") == are({1, 0, 1}));
  CHECK(constant(R"("0x010001")", "tensor<3xi1>") == are({1, 0, 1}));
  CHECK(constant(R"("0xFF")", "tensor<9xi1>") == are(Numbers(9, 1)));
  CHECK(are({0.5, -1}) ==
        run(graph_in(returning("dense<tensor<2xmxi8> : [32 : i8, -64 : i8]>", "tensor<2xmxi8>")))
            .front());
  const std::string blocks = "tensor<32x!tosa.block_scaled<BLOCK_SHAPE_32:f8E8M0FNU:f4E2M1FN";
  CHECK(are(Numbers(32, 6)) ==
        run(graph_in(returning("dense<" + blocks + ", {4.0}>> : 1.5 : f4E2M1FN>", blocks + ">>")))
            .front());
  for (const char* literal :
       {"[1, 2, 3]", "[[1, 2]]", "[1]", "256", "1.5", R"("0x010203")", R"("0x01GG")"})
    CHECK(contains(
        refusal_of(returning(fmt::format("dense<{}> : tensor<2xi8>", literal), "tensor<2xi8>")),
        "m.mlir:1:"));
}

TEST_CASE("mlir: the rarer ways to write a thing") {
  CHECK(constant(R"(["0x20", "0xC0"])", "tensor<2x!tosa.mxint8>") == are({0.5, -1}));
  CHECK(constant(R"("0x0200FF80")", "tensor<4xi1>") == are({1, 0, 1, 1}));
  CHECK(constant("0.0", "tensor<1xf8E8M0FNU>") == are({0x1p-127}));
  CHECK(constant("-3", "tensor<1x!quant<uniform<i8:f32, 0.5>>>") == are({-3}));
  const Graph graph = graph_in(R"(
    #set = affine_set<(d) : (d >= 0)>
    func.func @f(%x: tensor<2xf32>) -> tensor<1xf32> {
      %a = tosa.abs %x {scale = 0.5} : (tensor<2xf32>) -> tensor<2xf32>
      %y = "tosa.reduce_max"(%a) {axis = 0 : i32, "nan\5Fmode" = #tosa<nan_mode<IGNORE>>} : (tensor<2xf32>) -> tensor<1xf32>
      return %y : tensor<1xf32>
    })");
  CHECK(are({3}) == run(graph, {list(Fp32, {nan, -3})}).front());
}

TEST_CASE("mlir: a SLICE's size of -1 is the rest of the axis, whatever the result declares") {
  CHECK(contains(refusal_of(R"(
    func.func @f() -> !T {
      %x = arith.constant dense<1> : tensor<5xi32>
      %start = tosa.const_shape values(dense<1> : tensor<1xindex>) : () -> !tosa.shape<1>
      %size = tosa.const_shape values(dense<-1> : tensor<1xindex>) : () -> !tosa.shape<1>
      %y = tosa.slice %x, %start, %size : (tensor<5xi32>, !tosa.shape<1>, !tosa.shape<1>) -> !T
      return %y : !T
    })"),
                 "SLICE.output_shape"));
}

TEST_CASE("mlir: a loop and a branch may use the values around them") {
  const Graph graph = graph_in(R"(
    func.func @main(%x: !T, %step: !T, %n: tensor<i32>) -> !T {
      %one = arith.constant dense<1> : tensor<i32>
      %r:2 = tosa.while_loop (%i = %n, %sum = %x) : (tensor<i32>, !T) -> (tensor<i32>, !T) {
        %go = tosa.greater_equal %i, %one : (tensor<i32>, tensor<i32>) -> tensor<i1>
        tosa.yield %go : tensor<i1>
      } do {
      ^bb0(%i: tensor<i32>, %sum: !T):
        %first = tosa.equal %i, %n : (tensor<i32>, tensor<i32>) -> tensor<i1>
        %next = tosa.cond_if %first : tensor<i1> -> !T {
          tosa.yield %step : !T
        } else {
          %0 = tosa.add %sum, %x : (!T, !T) -> !T
          tosa.yield %0 : !T
        }
        %j = tosa.sub %i, %one : (tensor<i32>, tensor<i32>) -> tensor<i32>
        tosa.yield %j, %next : tensor<i32>, !T
      }
      return %r#1 : !T
    })");
  CHECK(are({102, 204}) ==
        run(graph, {list(Int32, {1, 2}), list(Int32, {100, 200}), tensor_of({Int32, {}}, {3})})
            .front());
}

TEST_CASE("mlir: the function is main, the only public one, or the one that is asked for") {
  const std::string others = R"(
    func.func private @twice(%x: !T) -> !T { %0 = tosa.add %x, %x : (!T, !T) -> !T  return %0 : !T }
    func.func private @lowered(%x: !T) -> !T { %0 = linalg.generic {} ins(%x) { ^bb0: } }
    func.func @four_times(%x: !T) -> !T {
      %0 = call @twice(%x) : (!T) -> !T
      %1 = func.call @twice(%0) : (!T) -> !T
      return %1 : !T
    })";
  const auto result = [](const Graph& graph) {
    return Exactly(run(graph, {list(Int32, {1, 2})}).front());
  };
  CHECK(result(graph_in(others)) == are({4, 8}));
  CHECK(result(graph_in(others, "twice")) == are({2, 4}));
  CHECK(result(graph_in(others + "func.func @main(%x: !T) -> !T { return %x : !T }")) ==
        are({1, 2}));
  CHECK(contains(refusal_of(others + "func.func @other() { return }"), "--function"));
}

TEST_CASE("mlir: names come from the front end's notes, or else from the text") {
  const Model model(graph_in(R"(
    func.func @main(%a: !T {tosa.tensor_name = "in/0"}, %b: !T) -> (!T {iree.abi.name = "sum"}, !T, !T) {
      %0 = tosa.add %a, %b : (!T, !T) -> !T
      %gap = tosa.sub %a, %b : (!T, !T) -> !T
      return %0, %gap, %0 : !T, !T, !T
    })"));
  CHECK(names_of(model.inputs()) == std::vector<std::string>{"in/0", "b"});
  CHECK(names_of(model.outputs()) == std::vector<std::string>{"sum", "gap", "result-2"});
}

TEST_CASE("mlir: a size of -1 is what is left, for any input") {
  const Graph graph = graph_in(R"(
    func.func @main(%x: tensor<?x4xi32>) -> tensor<?x1xi32> {
      %shape = tosa.const_shape values(dense<[-1, 2]> : tensor<2xindex>) : () -> !tosa.shape<2>
      %start = tosa.const_shape values(dense<1> : tensor<2xindex>) : () -> !tosa.shape<2>
      %size = tosa.const_shape values(dense<-1> : tensor<2xindex>) : () -> !tosa.shape<2>
      %0 = tosa.reshape %x, %shape : (tensor<?x4xi32>, !tosa.shape<2>) -> tensor<?x2xi32>
      %1 = tosa.slice %0, %start, %size : (tensor<?x2xi32>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<?x1xi32>
      return %1 : tensor<?x1xi32>
    })");
  CHECK(are({3, 5, 7}) ==
        run(graph, {tensor_of({Int32, {2, 4}}, {0, 1, 2, 3, 4, 5, 6, 7})}).front());
}

TEST_CASE("mlir: an unsigned type is never taken as signed") {
  const auto applying = [](const char* name, const char* type) {
    return fmt::format(
        "func.func @f(%x: tensor<1xui8>) -> {1} {{ %0 = tosa.{0} %x : (tensor<1xui8>) -> {1} "
        "return %0 : {1} }}",
        name, type);
  };
  CHECK(are({200}) ==
        run(graph_in(applying("cast", "tensor<1xf32>")), {scalar(Int8, -56)}).front());
  CHECK(contains(refusal_of(applying("abs", "tensor<1xui8>")), "mlir.unsigned"));
}

TEST_CASE("mlir: each diagnostic shows its line, and names the remedy") {
  const auto with_line = [](const std::string& line) {
    return refusal_of("func.func @main(%x: !T) -> !T {\r\n  " + line +
                          "\r\n  return %y : !T\r\n}\r\n#l = loc(\"net.py\":7:1)",
                      {list(Int32, {0x1p30, 0})});
  };
  const std::string sum = "%y = tosa.add %x, %x : (!T, !T) -> !T loc(#l)";
  for (const std::string& part : {std::string("m.mlir:2:8"), sum + "\n", std::string("no_overflow"),
                                  std::string("net.py:7:1")})
    CHECK(contains(with_line(sum), part));
  CHECK(contains(with_line("%y = tosa.add %x, %z : (!T, !T) -> !T"), "m.mlir:2:21"));
  CHECK(contains(with_line("%y = tosa.reverse %x : (!T) -> !T"), "without its attribute axis"));
  CHECK(contains(with_line("%y = tosa.mul %x, %x {shift = 1 : i8} : (!T, !T) -> !T"),
                 "newer converter"));
  CHECK(contains(with_line("%y = tosa.abs %x wraps(true) : (!T) -> !T"), "no attribute 'wraps'"));
  CHECK(contains(with_line("%y = math.absi %x : !T"), "another dialect"));
  CHECK(contains(with_line("%y = arith.constant dense_resource<__elided__> : !T"), "--mlir-elide"));
  CHECK(contains(refusal_of("func.func @f(%x: tensor<0xi8>) { return }"), "m.mlir:1:33"));
}

TEST_CASE("mlir: nesting, calls and splats have limits") {
  const auto rule_for = [](const std::string& text) {
    return rules_broken_by([&] { graph_in(text); });
  };
  CHECK(rule_for("#a = " + std::string(100'000, '[')) == "mlir.nesting");
  CHECK(rule_for("func.func @main() { call @main() : () -> () return }") == "mlir.dialect");
  CHECK(rule_for(returning("dense<0> : tensor<99999999x99999999xi8>", "tensor<*xi8>")) ==
        "mlir.memory");
  std::string doubling =
      "func.func private @f40() { return } func.func @main() { call @f0() : () -> () return }";
  for (Index i : range(40))
    doubling += fmt::format(
        "func.func private @f{0}() {{ call @f{1}() : () -> () call @f{1}() : () -> () return }}", i,
        i + 1);
  CHECK(rule_for(doubling) == "mlir.expansion");
}

}  // namespace

}  // namespace tosaref::testing
