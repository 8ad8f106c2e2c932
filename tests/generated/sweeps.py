"""Kernels that sweep through arrays: by a grid-stride loop, by one that only nearly is, or by rows.

Where the caches are taken to be tiny, the driver widens such a loop, and tests each slice against
what the footprint says of it. These kernels have no prologue, which would use the ids.
"""

from random import Random

ROW, ROWS = 32, 48
COUNT = ROW * ROWS
LOCAL = 16

STARTS = ["get_global_id(0)", "get_group_id(0) * get_local_size(0) + (int)get_local_id(0)"]
STEPS = ["get_global_size(0)", "get_local_size(0) * get_num_groups(0)"]
# Each of these keeps a loop from being widened.
OBSTACLES = [
    "out[i] += get_local_id(0);",
    "out[i] ^= get_global_size(0);",
    "out[i] += carried += in[i];",
    "if (in[i] % 16 == 0) break;",
    "if (i >= 4 * {local}) out[i] += out[i - 4 * {local}];",
]


def moved(random: Random, at: str, limit: int, depth: int) -> str:
    """An index from 0 up to `limit`, which is a multiple of 16, made from another such."""
    if not depth:
        return at
    inner, step = moved(random, at, limit, depth - 1), random.choice([1, 2, 3, 7, 15])
    return random.choice([
        f"min({inner} + {step}, {limit - 1})",
        f"max({inner} - {step}, 0)",
        f"min(max({inner} + (int)(in[0] % 5) - 2, 0), {limit - 1})",
        f"({inner} < {step} ? {random.randrange(4)} : {inner} - {step})",
        f"({inner} + {step} >= {limit} ? {limit - 1} : {inner} < 2 ? 0 : {inner} + {step})",
        f"({inner} / {step} * {step})",
        f"({inner} / 2)",
        f"({inner} & ~3)",
        f"({inner} ^ 1)",
        f"({inner} / 16 * 16 + 15 - {inner} % 16)",
        f"(max({inner} / 16 - 1, 0) * 16 + {inner} % 16)",
        f"(({inner} + {step}) % {limit})",
        f"({limit - 1} - {inner})",
    ])  # fmt: skip


def statement(random: Random, has_rows: bool) -> str:
    depth = random.choice([0, 1, 1, 2])
    index = moved(random, "(int)i", COUNT, depth)
    if has_rows:
        index = f"{moved(random, 'y', ROWS, depth)} * {ROW} + {moved(random, 'x', ROW, 1)}"
    return random.choice([
        f"out[i] += in[{index}];",
        f"if (in[i] & 1) out[i] ^= in[{index}];",
        f"if (i % {ROW} == 0) out[i] += in[{index}];",
        f"if (i < {ROW}) out[i] += in[{COUNT - 1}]; else out[i] -= in[{index}];",
        f"for (int j = 0; j < 3; j++) out[i] = out[i] * 3 + in[min({index} + j * {ROW}, n - 1)];",
    ])  # fmt: skip


def generate_sweep(random: Random, launch_count: int, marks: tuple[str, str]) -> str:
    has_rows = random.random() < 0.3
    body = [statement(random, has_rows) for _ in range(random.choice([1, 2, 3]))]
    if has_rows:
        local = random.choice([f"{LOCAL}, 1", f"{LOCAL}, 4", "4, 2"])
        launches = [f"global({ROW}, {ROWS}) local({local})"] * launch_count
        head = f"{{ int x = get_global_id(0), y = get_global_id(1), i = y * {ROW} + x;"
    else:
        if random.random() < 0.3:
            body.append(random.choice(OBSTACLES).format(local=LOCAL))
        ends = [COUNT, *random.choices([COUNT, COUNT - 5, 700, 40], k=max(launch_count - 1, 1))]
        launches = [f"global({4 * LOCAL}) local({LOCAL}) values({end})" for end in ends]
        counter = f"{random.choice(['int', 'uint', 'long'])} i = {random.choice(STARTS)}"
        head = f"for ({counter}; i < n; i += {random.choice(STEPS)}) {{"
    directives = [f"arguments: zeros({COUNT}) bytes({4 * COUNT}) int({COUNT})"]
    directives += [*(f"launch: {launch}" for launch in launches), "generated"]
    return "\n".join([
        *(f"//! {line}" for line in directives), "// sweeps",
        "kernel void test(global uint *out, global const uint *in, int n)", "{",
        "uint carried = 0;", head, marks[0], *body, marks[1], "}", "}", "",
    ])  # fmt: skip
