"""MLIR's runner calls a function that takes nothing. These are such functions, around `main`."""

from collections.abc import Iterator, Mapping
from typing import Any

from ._tensors import Tensor
from ._test import Test

ENTRY = "run_test"


def with_caller(module: str, body: list[str], declarations: str = "") -> str:
    graph, closing = module.rstrip().rsplit("\n", 1)
    lines = "".join(f"    {line}\n" for line in body)
    return f"{graph}\n{declarations}  func.func @{ENTRY}() {{\n{lines}    return\n  }}\n{closing}\n"


def call_of_main(test: Test) -> str:
    def listed(prefix: str, tensors: list[Tensor]) -> tuple[str, str]:
        names = ", ".join(f"%{prefix}{number}" for number in range(len(tensors)))
        return names, ", ".join(f"tensor<{each.spelled()}>" for each in tensors)

    arguments, takes = listed("x", test.inputs)
    results, gives = listed("y", test.outputs)
    return f"{results} = func.call @main({arguments}) : ({takes}) -> ({gives})"


def transfer(function: str, stream: str, name: str, tensor: Tensor) -> Iterator[str]:
    memory = f"memref<{tensor.spelled()}>"
    yield f"{name}_at = memref.extract_aligned_pointer_as_index {name}_memory : {memory} -> index"
    yield f"{name}_address = arith.index_cast {name}_at : index to i64"
    yield f"{name}_pointer = llvm.inttoptr {name}_address : i64 to !llvm.ptr"
    yield f"{name}_size = arith.constant {tensor.size * tensor.dtype.itemsize} : i64"
    yield (
        f"llvm.call @{function}({stream}, {name}_pointer, {name}_size)"
        " : (i32, !llvm.ptr, i64) -> i64"
    )


def with_raw_files(module: str, test: Test) -> str:
    """The inputs' bytes come from standard input, and the outputs' go to standard output."""
    body = ["%stdin = arith.constant 0 : i32", "%stdout = arith.constant 1 : i32"]
    for number, tensor in enumerate(test.inputs):
        name, kind = f"%x{number}", tensor.spelled()
        body.append(f"{name}_memory = memref.alloc() : memref<{kind}>")
        body += transfer("read", "%stdin", name, tensor)
        body.append(
            f"{name} = bufferization.to_tensor {name}_memory restrict writable"
            f" : memref<{kind}> to tensor<{kind}>"
        )
    body.append(call_of_main(test))
    for number, tensor in enumerate(test.outputs):
        name, kind = f"%y{number}", tensor.spelled()
        body.append(f"{name}_memory = memref.alloc() : memref<{kind}>")
        body.append(
            f"bufferization.materialize_in_destination {name} in writable {name}_memory"
            f" : (tensor<{kind}>, memref<{kind}>) -> ()"
        )
        body += transfer("write", "%stdout", name, tensor)
    functions = [f"  llvm.func @{each}(i32, !llvm.ptr, i64) -> i64\n" for each in ("read", "write")]
    return with_caller(module, body, "".join(functions))


def check_of(name: str, element: str, wrong: Mapping[str, Any]) -> Iterator[str]:
    """Prints the value, for FileCheck. A float with a tolerance is compared first."""
    if element.startswith("i"):
        yield f"vector.print {name} : {element}"
        yield f"// CHECK: {{{{^}}}}{wrong['expected']}{{{{$}}}}"
        return
    yield f"{name}_wide = arith.extf {name} : {element} to f64"
    yield f"vector.print {name}_wide : f64"
    if wrong["is_sign_of_zero"] or wrong["expected"] in ("nan", "inf", "-inf"):
        sign = "-?" if wrong["expected"] == "nan" else ""
        yield f"// CHECK: {{{{^{sign}}}}}{wrong['expected']}{{{{$}}}}"
        return
    yield f"{name}_right = arith.constant {wrong['number']:.17e} : f64"
    yield f"{name}_bound = arith.constant {wrong['bound']:.6e} : f64"
    yield f"{name}_off = arith.subf {name}_wide, {name}_right : f64"
    yield f"{name}_error = math.absf {name}_off : f64"
    yield f"{name}_passes = arith.cmpf ole, {name}_error, {name}_bound : f64"
    yield 'vector.print str "passes: "'
    yield f"vector.print {name}_passes : i1"
    yield "// CHECK: passes: 1"


def with_check(module: str, test: Test, evidence: Mapping[str, Any], prefix: str) -> str:
    """The inputs are constants, and the worst element is checked."""
    body = [f"%x{i} = arith.constant {each['dense']}" for i, each in enumerate(evidence["inputs"])]
    body.append(call_of_main(test))
    if wrong := evidence["wrong"]:
        output = test.outputs[evidence["output"]]
        body += [f"%i{axis} = arith.constant {i} : index" for axis, i in enumerate(wrong["index"])]
        index = ", ".join(f"%i{axis}" for axis in range(len(output.shape)))
        kind = f"tensor<{output.spelled()}>"
        body.append(f"%value = tensor.extract %y{evidence['output']}[{index}] : {kind}")
        checks = check_of("%value", output.mlir_element, wrong)
        body += [line.replace("CHECK", prefix) for line in checks]
    return with_caller(module, body)
