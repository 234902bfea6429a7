#!/usr/bin/env python3
"""Compares every argument, rank, type row and extension with the specification's tosa.xml.

It fails on a difference that spec_differences.txt does not list, and on a listed one that is gone.
"""

import argparse
import itertools
import json
import re
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, parse

SCRIPTS = Path(__file__).resolve().parent
BLOCK = "bs32_fp8ue8m0_"
BLOCK_VALUES = ["fp4e2m1", "fp6e2m3", "fp6e3m2", "fp8e4m3", "fp8e5m2", "mxint8"]

# What is said of an operator, in words that both sides share, such as "input 0 is 'A'".
Facts = set[str]
Types = dict[str, str]  # by column
Device = frozenset[str]  # a profile and extensions


def type_name(spelt: str) -> str:
    name = spelt.removesuffix("_t")
    return "shape" if name == "tensor_size" else re.sub(r"^i(\d+)$", r"int\1", name)


def row_facts(types: Types, added: str, devices: set[Device]) -> Iterator[str]:
    row = "row " + " ".join(f"{name}={dtype}" for name, dtype in sorted(types.items()))
    choices = sorted("+".join(sorted(device)) for device in devices)
    yield f"{row}: since {added}, for {' or '.join(choices)}"


def unscaled(dtype: str) -> str:
    return "fp32" if dtype.startswith(BLOCK) else dtype


def extensions_of(dtype: str) -> set[str]:
    """The specification's table for DEDUCE-EXT."""
    if dtype.startswith(BLOCK):
        return {"EXT-MX-COMMON", "EXT-MX-" + dtype.removeprefix(BLOCK).removeprefix("mx").upper()}
    has_extension = dtype in {"int4", "int16", "int64", "bf16", "fp8e4m3", "fp8e5m2"}
    return {"EXT-" + dtype.upper()} if has_extension else set()


class Specification:
    def __init__(self, path: Path) -> None:
        root = parse(path).getroot()
        self.version = "{major}.{minor}".format(**next(root.iter("version")).attrib)
        self.profiles_of = {
            each.attrib["name"]: {profile.text or "" for profile in each.iter("profile_supported")}
            for each in root.iter("profile_extension")
        }
        self.operators = {each.findtext("name", ""): each for each in root.iter("operator")}

    def devices(self, support: Element, types: Types) -> Iterator[Device]:
        for choice in support.iter("op_profile"):
            names = {value for key, value in choice.attrib.items() if "name" in key}
            if "DEDUCE-EXT" in names:
                names = names.union(*map(extensions_of, types.values())) - {"DEDUCE-EXT"}
            for profile in ("PRO-INT", "PRO-FP"):
                if all(profile in self.profiles_of.get(name, {name}) for name in names):
                    yield frozenset(names | {profile})

    def facts(self, operator: Element) -> Facts:
        arguments = list(operator.iter("argument"))
        facts = set(self.argument_facts(arguments))
        tensors = [each for each in arguments if each.get("category") != "attribute"]
        added: dict[frozenset[tuple[str, str]], str] = {}
        devices: dict[frozenset[tuple[str, str]], set[Device]] = defaultdict(set)
        for support in operator.iter("typesupport"):
            for columns in self.rows(support):
                types = {each.attrib["name"]: self.type_of(each, columns) for each in tensors}
                types |= {key: columns.get(key, "") for key in ("acc_t", "scale_t")}
                row = frozenset((name, dtype) for name, dtype in types.items() if dtype)
                added[row] = min(added.get(row, "9"), support.attrib["version_added"])
                devices[row] |= set(self.devices(support, columns))
        return facts.union(*(row_facts(dict(row), added[row], devices[row]) for row in added))

    @staticmethod
    def type_of(argument: Element, columns: Types) -> str:
        if argument.attrib["type"].startswith("shape"):
            return "shape"
        column = argument.attrib["tensor-element-type"]
        is_fixed = re.fullmatch(r"(bool|i\d+)_t", column)
        return columns.get(column, type_name(column) if is_fixed else "")

    @staticmethod
    def rows(support: Element) -> Iterator[Types]:
        fixed = {key: type_name(value) for key, value in support.attrib.items()
                 if key.endswith("_t") and value != "-"}
        blocks = " ".join(BLOCK + values for values in BLOCK_VALUES)
        sets = {each.attrib["name"]: each.attrib["values"].replace(BLOCK + "set_t", blocks).split()
                for each in support.iter("type_set")}
        binds = [each.attrib for each in support.iter("type_bind")]
        free = [each for each in binds if not each.keys() & {"same_as", "access_elem_type"}]
        for choice in itertools.product(*(sets[each["set"]] for each in free)):
            row = fixed | {each["type"]: type_name(t) for each, t in zip(free, choice, strict=True)}
            for each in binds:
                if "same_as" in each:
                    row[each["type"]] = row[each["same_as"]]
                if "access_elem_type" in each:
                    row[each["type"]] = unscaled(row[each["access_elem_type"]])
            yield row

    @staticmethod
    def argument_facts(arguments: list[Element]) -> Iterator[str]:
        for side in ("input", "output"):
            listed = [each for each in arguments if each.get("category") == side]
            yield f"{side}s are {', '.join(each.attrib['name'] for each in listed) or 'none'}"
            for each in listed:
                name, kind, rank = each.attrib["name"], each.attrib["type"], each.find("rank")
                if not kind.startswith("shape") and rank is not None:
                    yield f"{name} has rank {rank.get('min')} to {rank.get('max')}"
                if kind.endswith("list_t"):
                    yield f"{name} is a list"
                if each.get("shape") == "[1]" and kind == "tensor_t":
                    yield f"{name} has one element"
                if each.find("ctc") is not None:
                    yield f"{name} is a constant"
        for each in arguments:
            if each.get("category") == "attribute":
                length = re.fullmatch(r"\[(\d+)\]", each.attrib["shape"])
                yield f"attribute {each.get('name')}{length[0] if length else ''}"


def own_facts(operator: dict[str, Any], version: str) -> Facts:
    def exists(part: dict[str, Any]) -> bool:
        return bool(part["versions"]["added"] <= version)

    facts = set()
    arguments = []
    for side in ("inputs", "outputs"):
        listed = [each for each in operator[side] if not each["is_optional"]]
        # The specification has values and their optional scales as one list.
        if len(listed) < len(operator[side]):
            listed[0]["is_list"] = True
        facts.add(f"{side} are {', '.join(each['name'] for each in listed) or 'none'}")
        arguments += listed
    for each in arguments:
        name, least, most = each["name"], each["least_rank"], each["most_rank"]
        if version == "1.0" and each["rank_in_1_0"]:
            least = most = each["rank_in_1_0"]
        if each["type"] != "shape" and (each["column"] or not each["is_list"]):
            facts.add(f"{name} has rank {least} to {most or 'MAX_RANK'}")
        flags = {"is_list": "is a list", "is_scalar": "has one element",
                 "is_constant": "is a constant"}
        facts |= {f"{name} {words}" for flag, words in flags.items() if each[flag]}
    for each in filter(exists, operator["attributes"]):
        facts.add(f"attribute {each['name']}" + (f"[{each['length']}]" if each["length"] else ""))
    for row in filter(exists, operator["rows"]):
        columns = row["types"]
        types = {key: columns.get(key, "") for key in ("acc_t", "scale_t")}
        for each in arguments:
            dtype = each["type"] or columns.get(each["column"], "")
            types[each["name"]] = unscaled(dtype) if each["is_unscaled"] else dtype
        devices = row["devices"] + (row["draft_devices"] if version > "1.0" else [])
        facts.update(row_facts({name: dtype for name, dtype in types.items() if dtype},
                               row["versions"]["added"], set(map(frozenset, devices))))
    return facts


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("xml", type=Path, help="the tosa.xml of a version of the specification")
    specification = Specification(parser.parse_args().xml)
    version = specification.version

    subprocess.run([SCRIPTS / "build.sh", "describe_operators"], check=True)
    described = json.loads(subprocess.check_output(SCRIPTS.parent / "build/bin/describe_operators"))
    ours = {f"{name} {fact}" for name, each in described.items()
            if each["versions"]["added"] <= version for fact in own_facts(each, version)}
    theirs = {f"{name} {fact}" for name, each in specification.operators.items()
              for fact in specification.facts(each)}
    differences = [f"{version} ours {fact}" for fact in sorted(ours - theirs)]
    differences += [f"{version} spec {fact}" for fact in sorted(theirs - ours)]

    lines = (SCRIPTS / "spec_differences.txt").read_text(encoding="utf-8").splitlines()
    known = [line for line in lines if line.startswith((version, "*"))]
    faults = [each for each in differences if not any(fnmatchcase(each, k) for k in known)]
    faults += [f"no longer differs: {k}" for k in known
               if not any(fnmatchcase(each, k) for each in differences)]
    for fault in faults:
        print(fault)
    print(f"TOSA {version}: {len(ours & theirs)} facts agree, {len(differences)} are on one side "
          f"only, and {len(faults)} are not as spec_differences.txt says.")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
