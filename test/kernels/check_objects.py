#!/usr/bin/env python3
"""Check the compiled kernels for faults that running them would not show.

`shared` finds inline functions that the linker may share with code for another CPU.
`spills` finds loops of Arm products that use the stack.
"""

import argparse
import re
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

PRODUCT = re.compile(r"::(multiply_\w+|TileTable)<")
MULTIPLIES = re.compile(r"(fmla|smlal2?|sdot|smmla)\s+v")
USES_STACK = re.compile(r"\bsp\b")
BRANCH = re.compile(r"(b|b\.\w+|cbn?z|tbn?z)\s.*?\b([0-9a-f]+) <")
# A loop with a call in it is no inner loop, so calls end a path too.
ENDS_PATH = re.compile(r"(b|br|bl|blr|ret)(\s|$)")

Graph = dict[int, list[int]]


@dataclass
class Function:
    name: str
    code: dict[int, str]


def output_of(*command: str) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def shared_functions(nm: str, library: str) -> list[str]:
    symbols = re.findall(r"^\w+ (\w) (.+)", output_of(nm, "-C", "--defined-only", library), re.M)
    if not symbols:
        sys.exit(f"{library} has no symbols")
    return [name for kind, name in symbols if kind == "W"]


def functions(objdump: str, library: str) -> Iterator[Function]:
    listing = output_of(objdump, "-dC", "--no-show-raw-insn", library)
    for name, body in re.findall(r"^\w+ <(.+)>:\n((?:.+\n)+)", listing, re.M):
        lines = re.findall(r"^ *(\w+):\t(.+)", body, re.M)
        yield Function(name, {int(address, 16): text for address, text in lines})


def reachable(graph: Graph, start: int) -> set[int]:
    """All that lies one or more steps from `start`."""
    found: set[int] = set()
    waiting = list(graph[start])
    while waiting:
        if (address := waiting.pop()) not in found:
            found.add(address)
            waiting += graph[address]
    return found


def multiplying_loops(function: Function) -> Iterator[list[str]]:
    after: Graph = defaultdict(list)
    before: Graph = defaultdict(list)
    for address, text in function.code.items():
        targets = [] if ENDS_PATH.match(text) else [address + 4]
        if branch := BRANCH.match(text):
            targets.append(int(branch[2], 16))
        after[address] = targets
        for target in targets:
            before[target].append(address)

    seen: set[int] = set()
    for head in [a for a in function.code if any(source >= a for source in before[a])]:
        if head not in seen:
            loop = reachable(after, head) & reachable(before, head)
            seen |= loop
            code = [function.code[address] for address in sorted(loop)]
            if any(MULTIPLIES.match(text) for text in code):
                yield code


def spilling_loops(objdump: str, library: str) -> list[str]:
    loops = [
        (function.name, [text for text in code if USES_STACK.search(text)])
        for function in functions(objdump, library)
        if PRODUCT.search(function.name)
        for code in multiplying_loops(function)
    ]
    if not loops:
        sys.exit(f"{library} has no loop of a product")
    print(f"{library}: {len(loops)} loops")
    return [f"{len(uses)} uses of the stack in {name}" for name, uses in loops if uses]


def main() -> int:
    checks = {"shared": shared_functions, "spills": spilling_loops}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("check", choices=checks)
    parser.add_argument("tool", help="nm for `shared`, objdump for `spills`")
    parser.add_argument("faulty", help="a library in which the check must find a fault")
    parser.add_argument("libraries", nargs="+")
    arguments = parser.parse_args()

    check = checks[arguments.check]
    if not check(arguments.tool, arguments.faulty):
        sys.exit(f"the check misses the fault in {arguments.faulty}")
    faults = [
        f"{library}: {fault}"
        for library in arguments.libraries
        for fault in check(arguments.tool, library)
    ]
    print("\n".join(faults) or "no faults")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
