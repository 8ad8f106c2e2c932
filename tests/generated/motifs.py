"""Short, clean pieces of kernels, each with the faults that can be planted in it.

A motif adds to the `uint v` that its kernel stores at the end. It may use the local id `l`, the
global id `g`, and the sizes `L` and `N`. `in` has `N` distinct words from 1 to 250, `$work` has
4 * N words of zeros and `$fresh` has N that nothing has set. A `$` makes a name the motif's own.

A fault replaces a piece of the text. It must show in every launch and with every schedule.
"""

from collections.abc import Callable
from dataclasses import dataclass
from random import Random

RACE = "data race"
UNSET = "uninitialised"

LOCAL = "barrier(CLK_LOCAL_MEM_FENCE);"
GLOBAL = "barrier(CLK_GLOBAL_MEM_FENCE);"


@dataclass(frozen=True)
class Fault:
    name: str
    verdict: str
    old: str  # its last occurrence is replaced
    new: str


Motif = tuple[str, list[Fault]]
MOTIFS: dict[str, Callable[[Random], Motif]] = {}


def motif(function: Callable[[Random], Motif]) -> Callable[[Random], Motif]:
    MOTIFS[function.__name__] = function
    return function


def element(random: Random) -> tuple[str, str]:
    """A type, and what makes a scalar of it."""
    name = random.choice(["uchar", "ushort", "uint", "ulong", "float", "uint2", "ushort4"])
    return name, ".y" if name[-1].isdigit() else ""


def neighbour(random: Random) -> str:
    return random.choice(["(l + 1) % L", "L - 1 - l", "l ^ 1", "(l + L / 2) % L", "in[g] % L"])


def chosen(random: Random) -> str:
    """A local id that every group has."""
    return random.choice(["0", "1", "3", "L - 1"])


def use(random: Random, value: str) -> str:
    """A statement that makes a value decide a branch or an address, or reach global memory."""
    return random.choice(
        [
            f"v += {value};",
            f"v = v * 3 ^ (uint){value};",
            f"if ((uint){value} > 9) $work[3 * N + g] = 1;",
            f"v += in[(uint){value} & 7];",
            f"$work[3 * N + g] = {value};",
        ]
    )


def barrier_faults(own: str, other: str) -> list[Fault]:
    return [Fault("barrier removed", RACE, own, ""), Fault("wrong fence", RACE, own, other)]


# ---- Local memory


@motif
def exchange(random: Random) -> Motif:
    kind, part = element(random)
    source = random.choice(["(l + 1) % L", "L - 1 - l", "l ^ 1", "(l + L / 2) % L"])
    text = f"""
        local {kind} $t[L];
        $t[l] = ({kind})in[g];
        {LOCAL}
        {use(random, f"$t[{source}]{part}")}"""
    return text, [
        *barrier_faults(LOCAL, GLOBAL),
        Fault("index shifted", RACE, "$t[l] =", "$t[l ? l - 1 : 0] ="),
        Fault("store skipped", UNSET, "$t[l] =", f"if (l != {chosen(random)}) $t[l] ="),
    ]


@motif
def rounds(random: Random) -> Motif:
    text = f"""
        local uint $t[L];
        for (uint $i = 0; $i < {random.choice(["2", "3", "2 + in[0] % 2"])}; $i++) {{
            $t[l] = in[g] + $i;
            {LOCAL}
            v += $t[{neighbour(random)}] + $t[(l + 1) % L];
            {LOCAL}
        }}"""
    return text, barrier_faults(LOCAL, GLOBAL)


@motif
def tree(random: Random) -> Motif:
    kind = random.choice(["uint", "ulong", "float"])
    text = f"""
        local {kind} $t[2 * L];
        $t[l] = in[g];
        $t[L + l] = l + 1;
        {LOCAL}
        for (uint $s = L; $s > 0; $s /= 2) {{
            if (l < $s && $s + l < 2 * L)
                $t[l] += $t[l + $s];
            {LOCAL}
        }}
        {use(random, "$t[0]")}"""
    return text, [
        *barrier_faults(LOCAL, GLOBAL),
        Fault("index shifted", RACE, "$t[l + $s]", "$t[l + $s - 1]"),
        Fault("initialiser dropped", UNSET, "$t[L + l] = l + 1;", ""),
    ]


@motif
def scan(random: Random) -> Motif:
    between = "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);"
    text = f"""
        local uint $t[L];
        $t[l] = in[g];
        for (uint $d = 1; $d < L; $d *= 2) {{
            {LOCAL}
            uint $x = 0;
            if (l >= $d)
                $x = $t[l - $d];
            {between}
            $t[l] += $x;
        }}
        {use(random, "$t[l]")}"""
    return text, [
        *barrier_faults(between, GLOBAL),
        Fault("initialiser dropped", UNSET, "$x = 0;", "$x;"),
    ]


@motif
def halo(random: Random) -> Motif:
    text = f"""
        local uint $t[L + 2];
        $t[l + 1] = in[g];
        if (l < 2)
            $t[l * (L + 1)] = 0;
        {LOCAL}
        {use(random, "($t[l] + $t[l + 2])")}"""
    return text, [
        *barrier_faults(LOCAL, GLOBAL),
        Fault("index shifted", RACE, "l * (L + 1)", "l * L"),
        Fault("store skipped", UNSET, "l < 2", "l < 1"),
    ]


@motif
def leader(random: Random) -> Motif:
    guard = f"if (l == {chosen(random)})"
    text = f"""
        local uint $x;
        {guard}
            $x = in[g];
        {LOCAL}
        {use(random, "$x")}"""
    return text, [
        *barrier_faults(LOCAL, GLOBAL),
        Fault("guard widened", RACE, guard, "if (l < 2)"),
        Fault("initialiser dropped", UNSET, guard, "if (l == in[0] + L)"),
    ]


@motif
def local_counter(random: Random) -> Motif:
    update = random.choice(["atomic_add(&$n, l + 1);", "atomic_inc(&$n);", "atomic_sub(&$n, 2);"])
    text = f"""
        local uint $n;
        if (l == 0) $n = 1;
        {LOCAL}
        {update}
        {LOCAL}
        {use(random, "$n")}"""
    return text, [
        Fault("barrier removed", RACE, LOCAL, ""),
        Fault(
            "atomic made plain", RACE, update, f"if (l == {chosen(random)}) $n += 5; else {update}"
        ),
        Fault("initialiser dropped", UNSET, "if (l == 0) $n = 1;", ""),
    ]


@motif
def copy_in(random: Random) -> Motif:
    wait, read = "wait_group_events(1, &$e);", f"v += $t[{neighbour(random)}];"
    text = f"""
        local uint $t[L];
        event_t $e = async_work_group_copy($t, in + (g - l), L, 0);
        {wait}
        {read}
        v += $t[L - 1];"""
    return text, [
        Fault("wait moved", RACE, f"{wait}\n        {read}", f"{read}\n        {wait}"),
        Fault("copy shortened", UNSET, "L, 0)", "L - 1, 0)"),
    ]


# ---- Global memory


@motif
def global_exchange(random: Random) -> Motif:
    source = f"g - l + ({random.choice(['(l + 1) % L', 'L - 1 - l', 'l ^ 1'])})"
    text = f"""
        $work[g] = in[g];
        {GLOBAL}
        v += $work[{source}];"""
    return text, [
        *barrier_faults(GLOBAL, LOCAL),
        Fault("index shifted", RACE, source, "(g + 1) % N"),
    ]


@motif
def own_elements(random: Random) -> Motif:
    kind = random.choice(["uchar", "ushort", "uint"])
    text = f"""
        global {kind} *$p = (global {kind} *)$work;
        $p[2 * g] = in[g];
        $p[2 * g + 1] = 255;
        v += $p[g * 2];"""
    return text, [
        Fault("index shifted", RACE, "2 * g + 1", "2 * g + 2"),
        Fault("index shifted", RACE, "g * 2", "g * 2 + 2"),
        Fault("index shifted", RACE, "$p[2 * g] =", "$p[2 * l] ="),
    ]


@motif
def straddle(random: Random) -> Motif:
    count = random.choice([2, 3, 4, 8])
    text = f"""
        vstore{count}((uchar{count})in[g], 0, (global uchar *)$work + g * {count});"""
    return text, [Fault("index shifted", RACE, f"g * {count}", f"g * {count - 1}")]


@motif
def group_result(random: Random) -> Motif:
    text = f"""
        if (l == {chosen(random)})
            $work[get_group_id(0)] = in[g];"""
    return text, [Fault("index shifted", RACE, "get_group_id(0)", "get_group_id(0) / 2")]


@motif
def same_value(random: Random) -> Motif:
    text = f"""
        if (g % {random.choice([2, 3, "L"])} == 0)
            $work[1] = 77;"""
    return text, [Fault("values differ", RACE, "77", "in[g]")]


@motif
def histogram(random: Random) -> Motif:
    update = f"atomic_{random.choice(['add', 'max', 'or', 'xchg'])}($work + g % 3, in[g]);"
    return f"\n        {update}", [
        Fault("atomic made plain", RACE, update, "$work[g % 3] += in[g];"),
        Fault(
            "plain read added", RACE, update, f"{update} if (g == {chosen(random)}) v += $work[2];"
        ),
    ]


@motif
def fresh_buffer(random: Random) -> Motif:
    text = f"""
        $fresh[g] = in[g];
        {GLOBAL}
        {use(random, "$fresh[g ^ 1]")}"""
    return text, [
        Fault("initialiser dropped", UNSET, "$fresh[g] = in[g];", ""),
        Fault("store skipped", UNSET, "$fresh[g] =", f"if (g != {chosen(random)}) $fresh[g] ="),
    ]


# ---- Private memory


@motif
def scalar(random: Random) -> Motif:
    kind, part = element(random)
    text = f"""
        {kind} $x = 5;
        if (l != {chosen(random)})
            $x = ({kind})in[g];
        {use(random, f"$x{part}")}"""
    return text, [Fault("initialiser dropped", UNSET, "$x = 5;", "$x;")]


@motif
def accumulator(random: Random) -> Motif:
    text = f"""
        {random.choice(["uint", "float", "ulong"])} $sum = 0;
        for (uint $i = 0; $i <= l % 3; $i++)
            $sum += in[$i];
        {random.choice(["", LOCAL])}
        {use(random, "$sum")}"""
    return text, [Fault("initialiser dropped", UNSET, "$sum = 0;", "$sum;")]


@motif
def array(random: Random) -> Motif:
    count = random.choice([2, 4, 8, 24])
    text = f"""
        uint $a[{count}];
        for (uint $i = 0; $i < {count}; $i++)
            $a[$i] = in[$i % 8];
        {use(random, f"$a[{count - 1} - l % {count}]")}"""
    return text, [Fault("loop shortened", UNSET, f"$i < {count}", f"$i < {count - 1}")]


@motif
def padding(random: Random) -> Motif:
    text = f"""
        struct $pair {{ uchar tag; uint word; }} $a, $b;
        $a.tag = l;
        $a.word = in[g];
        $b = $a;
        {random.choice(["", "((global struct $pair *)$work)[g] = $b;"])}
        {use(random, "($b.tag + $b.word)")}"""
    return text, [
        Fault("initialiser dropped", UNSET, "$a.tag = l;", ""),
        Fault("initialiser dropped", UNSET, "$a.word = in[g];", ""),
    ]


@motif
def not_selected(random: Random) -> Motif:
    choice = random.choice(["(l > 2 ? $y : 1)", "select(1u, $y, (uint)(l > 2))"])
    text = f"""
        uint $x;
        if (l >= 3)
            $x = in[g];
        uint $y = $x;
        {use(random, choice)}"""
    return text, [Fault("guard widened", UNSET, "l > 2", "l > 1")]


@motif
def components(random: Random) -> Motif:
    text = f"""
        uint4 $q;
        $q.xz = (uint2)(in[g], l);
        uint4 $r = {random.choice(["$q", "$q + 1", "$q.zyxw"])};
        {use(random, "$r.z")}"""
    return text, [Fault("index shifted", UNSET, "$r.z", "$r.w")]


@motif
def cases(random: Random) -> Motif:
    text = f"""
        uint $x;
        switch (l % 3) {{
        case 0: $x = in[g]; break;
        case 1: $x = 4; break;
        default: $x = l;
        }}
        {use(random, "$x")}"""
    return text, [Fault("initialiser dropped", UNSET, "$x = 4;", "")]
