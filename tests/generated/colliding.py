"""Launches kernels with random indices on two queues at once, to test the search for witnesses.

Each launch also runs alone, which shows the words that it really writes. A race that is reported
between two launches with no word in common is a failure. One that is missed is only counted.
"""

import argparse
import json
import os
import sys
import tempfile
from ctypes import byref, c_int, c_size_t, c_uint32, c_void_p
from pathlib import Path
from random import Random

from indices import Indices, TooLongError
from planted_host import Host

WORDS, SIZE, GROUP = 8192, 16, 4
SCALARS = [(5, 2), (9, 3)]  # n and m, in each launch

# One line, since a race is reported once for its lines.
KERNEL = (
    "kernel void {name}(global uint *a, global const uint *in, int n, int m, int shift) {{ "
    "int id = get_global_id(0), x = id, y = 0, mine = get_local_id(0), "
    "width = get_global_size(0), count = get_local_size(0); {body} }}\n"
)


def item_values(item: int, n: int, m: int) -> dict[str, int]:
    local = {"mine": item % GROUP, "count": GROUP, "width": SIZE, "get_local_size(0)": GROUP}
    return {"id": item, "x": item, "y": 0, "n": n, "m": m} | local


def generate_body(random: Random) -> str:
    indices = Indices(random, random.choice(["int", "int", "uint", "long", "ulong"]))
    loop = indices.loop("i") if random.random() < 0.4 else None
    index = indices.term(random.randint(0, 2))
    body = f"a[{WORDS // 2} + shift + {random.randint(1, 3)} * {index.text}] = 1;"
    if random.random() < 0.4:
        body = f"if {indices.comparison(indices.term(1), indices.uniform()).text} {body}"
    if not loop:
        return body
    try:
        for item in range(SIZE):
            for n, m in SCALARS:
                list(loop.trips(item_values(item, n, m)))
    except TooLongError:
        return generate_body(random)
    return f"{loop.opening} {body} {loop.closing}"


def written_words(host: Host, buffer: c_void_p) -> set[int]:
    words = (c_uint32 * WORDS)()
    sizes = c_size_t(0), c_size_t(4 * WORDS)
    host.call("clEnqueueReadBuffer", host.queue, buffer, 1, *sizes, words, 0, None, None)
    return {index for index, word in enumerate(words) if word}


def collides(host: Host, kernel: c_void_p, queues: list[c_void_p], shift: int) -> bool:
    """Runs the two launches on one buffer, and each on a buffer of its own."""
    data, shared = host.buffer(64, list(range(64))), host.buffer(WORDS, [])
    own = [host.buffer(WORDS, []), host.buffer(WORDS, [])]
    for side, queue in enumerate(queues):
        for buffer in shared, own[side]:
            for index, pointer in enumerate([buffer, data]):
                host.call("clSetKernelArg", kernel, index, c_size_t(8), byref(pointer))
            for index, number in enumerate([*SCALARS[side], side * shift], 2):
                host.call("clSetKernelArg", kernel, index, c_size_t(4), byref(c_int(number)))
            host.launch(queue, kernel, SIZE, GROUP)
    for queue in queues:
        host.call("clFinish", queue)
    common = written_words(host, own[0]) & written_words(host, own[1])
    for buffer in data, shared, *own:
        host.call("clReleaseMemObject", buffer)
    return bool(common)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path(__file__).parents[2] / "build")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--count", type=int, default=100)
    arguments = parser.parse_args()
    random = Random(arguments.seed)
    names = [f"k{number}" for number in range(arguments.count)]
    sources = {name: KERNEL.format(name=name, body=generate_body(random)) for name in names}
    with tempfile.NamedTemporaryFile("r") as findings:
        os.environ.pop("OCL_ICD_FILENAMES", None)
        os.environ["OCL_ICD_VENDORS"] = str(arguments.build / "vendors")
        os.environ.update(WEFT_CHECK="1", WEFT_CHECK_JSON=findings.name, WEFT_CACHE_SIZE="0")
        host = Host()
        program = host.build("".join(sources.values()).encode(), "-w")
        queues = [host.queue, host.new_queue()]
        kernels = {name: host.create("clCreateKernel", program, name.encode()) for name in names}
        shifts = [0, 1, 1, 2, 7, 30]
        real = {
            name for name in names if collides(host, kernels[name], queues, random.choice(shifts))
        }
        found = {one["kernel"] for one in json.load(findings) if one["kind"] == "command-race"}
    for name in sorted(found - real):
        print("false alarm:", sources[name], end="")
    print(f"{len(found & real)} of {len(real)} races found, and {len(found - real)} false alarms")
    return int(bool(found - real) or 2 * len(found) < len(real))


if __name__ == "__main__":
    sys.exit(main())
