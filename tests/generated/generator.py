"""Writes a random kernel test, free of races and undefined behaviour, for each seed.

Each statement is one line, and any may be removed, which is what shrinking relies on.
"""

import math
import random
from dataclasses import dataclass, replace

from expressions import INPUT_WORDS, INTEGERS, Expressions

BODY_BEGINS = "// The random part begins."
BODY_ENDS = "// The random part ends."
MAX_ITEMS = 400
SLOTS = 4

PROLOGUE = """\
struct record { uchar tag; short parts[3]; ulong total; };
int truncated(float value) { return value > -1e6f && value < 1e6f ? (int)value : 5; }
uint bits(float value) { return value == value ? as_uint(value) : 1; }
void stir(private uint *word, uint times) { while (times--) *word = *word * 5 + times; }

kernel void test(global uint *out, global uint *other, global uint *totals, global const uint *in,
                 global const float *reals, int n, int m)
{
int x = get_global_id(0) - get_global_offset(0), y = get_global_id(1) - get_global_offset(1);
int z = get_global_id(2) - get_global_offset(2);
int width = get_global_size(0), height = get_global_size(1);
int id = (z * get_global_size(1) + y) * get_global_size(0) + x;
int mine = (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0);
int count = get_local_size(0) * get_local_size(1) * get_local_size(2);
int id_of_group = get_group_id(0) + get_group_id(1) + get_group_id(2);"""  # noqa: E501


@dataclass(frozen=True)
class Place:
    """What a statement may do where it stands."""

    depth: int = 0
    converged: bool = True  # the whole group gets here together, so a barrier may stand here
    in_loop: bool = False
    loop_has_barriers: bool = False
    labels: tuple[str, ...] = ()

    def inside(self, converged=False, **changes):
        return replace(self, depth=self.depth + 1, converged=converged, **changes)


class Generator(Expressions):
    def __init__(self, seed):
        super().__init__(random.Random(seed))
        self.lines = []
        self.names = 0
        self.budget = self.pick([6, 12, 20, 30])
        self.has_barriers = self.chance(0.4)
        self.has_returns = self.chance(0.25 if self.has_barriers else 0.5)
        self.has_vectors = self.chance(0.3)
        self.has_arrays = self.chance(0.4)
        self.floats = ["f0", "f1"] if self.chance(0.35) else []
        self.choose_launch()
        layouts = [f"id * {SLOTS} + {{}}", f"id + {{}} * {self.items}"]
        orders = [f"{self.items - 1} - id", "(z * width + x) * height + y"]
        layouts = layouts * 2 + [f"{order} + {{}} * {self.items}" for order in orders]
        self.layout = self.pick(layouts)
        self.own_slot = lambda: f"{self.pick(['out', 'other'])}[{self.slot(1 + self.number(3))}]"

    def chance(self, probability):
        return self.random.random() < probability

    def slot(self, number):
        return self.layout.format(number)

    def fresh(self, prefix):
        self.names += 1
        return f"{prefix}{self.names}"

    def choose_launch(self):
        dimensions = self.pick([1, 1, 2, 2, 3])
        self.items = MAX_ITEMS + 1
        while self.items > MAX_ITEMS:
            local = [self.pick([1, 2, 3, 4, 7, 8, 13, 16, 16, 32, 33, 50, 64, 64, 100, 128])]
            local += [self.pick([1, 2, 3, 4, 8]) for _ in range(dimensions - 1)]
            sizes = [size * self.pick([1, 2, 3]) for size in local]
            self.items = math.prod(sizes)
        self.is_uneven = self.chance(0.1)
        if self.is_uneven:
            sizes = [size - self.number(one) for size, one in zip(sizes, local, strict=True)]
        offsets = [0] * 6 + [1, 5, 250, 2**31 - 20]
        terms = {"global": sizes, "local": local, "offset": [self.pick(offsets) for _ in local]}
        self.launch = " ".join(f"{k}({', '.join(map(str, v))})" for k, v in terms.items())

    def emit(self, place, text):
        self.lines.append("    " * place.depth + text)

    def assignment(self):
        name = self.pick(list(self.integers))
        array_place = self.private_place(1)
        return self.one_of(
            4, lambda: f"{name} = {self.integer(2)};",
            4, lambda: f"{name} = (ulong){name} * 3 + (ulong){self.integer(1)};",
            2, lambda: f"{name} = {self.pick([self.uniform(), self.affine()])};",
            4, lambda: f"{self.own_slot()} {self.pick(['=', '+=', '^='])} {self.word(1)};",
            0.5, lambda: f"atomic_add(&totals[{self.element(8, 1)}], {self.word(1)});",
            0.7, self.recurrence,
            0.2, lambda: f"atomic_max(&totals[8], {self.word(1)});",
            4 * bool(self.floats), lambda: f"{self.pick(self.floats)} = {self.real(2)};",
            5 * self.has_arrays, lambda: f"{array_place} = {self.integer(1)};",
            3 * (self.has_arrays or self.has_vectors), self.update_in_place,
            self.has_arrays, lambda: f"stir(&words[{self.element(8, 1)}], {self.word(0)} % 3);",
            self.has_arrays, lambda: "{ struct record old = record; record = spare; spare = old; }",
            3 * self.has_vectors, lambda: f"quad = {self.vector(2)};",
            self.has_vectors, lambda: f"quad.{self.pick(['xz', 'wy'])} = ({self.vector(1)}).lo;",
        )  # fmt: skip

    def update_in_place(self):
        arrays = [("words", 8), ("record.parts", 3), ("grid[1]", 3)] * self.has_arrays
        name, length = self.pick(arrays + [("quad", 4)] * self.has_vectors)
        step = self.pick(["1u", f"(uint){self.word(1)}"])
        return f"{name}[{self.element(length, 1)}] {self.pick('+-|^')}= {step};"

    def recurrence(self):
        arrays = [(f"{self.pick(['out', 'other'])}[{self.layout}]", SLOTS)]
        cell, length = self.pick(arrays + [("words[{}]", 8)] * self.has_arrays)
        bound = f"(int)({self.pick([self.uniform(), self.word(0)])} % {length})"
        steps = [f"{cell.format('j')} = {cell.format('(j - 1)')} * 3 + {self.word(0)};"]
        steps += [f"{self.own_slot()} ^= j;"] * self.chance(0.3)
        return f"for (int j = 2, last = {bound}; j <= last; j++) {{ {' '.join(steps)} }}"

    def exchange(self):
        partner = self.pick([f"mine + {self.uniform()}", "count - 1 - mine", self.word(1), "0"])
        store = f"shared[mine] = {self.word(1)};"
        load = f"{self.pick(list(self.integers))} ^= shared[({partner}) % count];"
        return f"{store} barrier(CLK_LOCAL_MEM_FENCE); {load} barrier(CLK_LOCAL_MEM_FENCE);"

    def jump(self, place):
        in_step = place.converged and place.loop_has_barriers
        condition = self.uniform_condition() if in_step else self.condition(1)
        jumps = [f"goto {label};" for label in place.labels]
        if place.in_loop and (in_step or not place.loop_has_barriers):
            jumps += ["break;", "continue;"]
        if self.has_returns:
            jumps.append(f"{{ {self.final_store()} return; }}")
        if not jumps:
            return self.assignment()
        return f"if ({condition}) {self.pick(jumps)}"

    def branch(self, place):
        converged = place.converged and self.chance(0.4)
        self.emit(place, f"if ({self.uniform_condition() if converged else self.condition(1)}) {{")
        self.block(place.inside(converged))
        if self.chance(0.5):
            self.emit(place, "} else {")
            self.block(place.inside(converged))
        self.emit(place, "}")

    def loop(self, place):
        counter = self.fresh("i")
        is_uniform = self.chance(0.5)
        converged = is_uniform and place.converged and self.has_barriers
        bound = f"{self.uniform()} % 5" if is_uniform else f"(int)({self.word(1)} % 6)"
        start = "0" if is_uniform else self.pick(["0", "0", "mine % 3"])
        if not is_uniform and self.chance(0.3):
            bound += f" && {self.condition(1)}"
        declaration = f"int {counter} = {start}"
        self.emit(place, f"for ({declaration}; {counter} < {bound}; {counter}++) {{")
        scopes = [self.counters, self.uniform_counters] if is_uniform else [self.counters]
        for scope in scopes:
            scope.append(counter)
        self.block(place.inside(converged, in_loop=True, loop_has_barriers=converged))
        for scope in scopes:
            scope.pop()
        self.emit(place, "}")

    def loop_with_two_entries(self, place):
        label = self.fresh("middle")
        inner = place.inside(in_loop=True, loop_has_barriers=False)
        self.emit(place, "{")
        self.emit(inner, f"if ({self.condition(0)}) goto {label};")
        self.emit(inner, "do {")
        self.block(inner.inside())
        self.emit(inner, f"{label}:;")
        self.block(inner.inside())
        self.emit(inner, f"}} while (--fuel > 0 && {self.condition(1)});")
        self.emit(place, "}")

    def switch(self, place):
        selector = self.pick([self.uniform(), self.word(1), self.word(1)])
        self.emit(place, f"switch ({selector} % 5) {{")
        for label in self.random.sample(["case 0", "case 1", "case 3", "case 4", "default"], 3):
            self.emit(place, f"{label}:;")
            self.block(place.inside())
            if self.chance(0.7):
                self.emit(place.inside(), "break;")
        self.emit(place, "}")

    def labelled_block(self, place):
        label = self.fresh("after")
        self.emit(place, "{")
        self.block(place.inside(labels=(*place.labels, label)))
        self.emit(place, f"{label}:;")
        self.emit(place, "}")

    def short_condition(self):
        word = self.pick(["n", "in[n]", "in[m + y]", "id", "in[id]", "in[id]", "(uint)a0"])
        return f"{word} >> {self.number(6)} & {self.pick([1, 1, 3])}"

    def maze(self, place):
        """Blocks that are too short to skip, joined at random by uniform and divergent jumps."""
        rooms = [self.fresh("room") for _ in range(4 + self.number(8))]
        inner = place.inside()
        self.emit(place, "{")
        for index, room in enumerate(rooms[:-1]):
            name, ahead = self.pick(list(self.integers)), rooms[index + 1 :]
            step = self.pick([f"{name} = (ulong){name} * 3 + 1;", f"{self.own_slot()} += 1;"])
            self.emit(inner, f"{room}:;")
            self.emit(inner, step)
            if self.chance(0.1):
                behind = self.pick(rooms[: index + 1])
                self.emit(inner, f"if ({self.short_condition()} && --fuel > 0) goto {behind};")
            elif self.chance(0.1):
                self.emit(inner, self.jump(inner))
            elif self.chance(0.8):
                self.emit(inner, f"if ({self.short_condition()}) goto {self.pick(ahead[:5])};")
            if self.chance(0.3):
                self.emit(inner, f"goto {self.pick(ahead[:4])};")
        self.emit(inner, f"{rooms[-1]}:;")
        self.emit(place, "}")

    def statement(self, place):
        self.budget -= 1
        nests = self.budget > 0 and place.depth < 4
        self.one_of(
            8, lambda: self.emit(place, self.assignment()),
            3 * (place.depth > 0) + 0.3, lambda: self.emit(place, self.jump(place)),
            4 * (self.has_barriers and place.converged), lambda: self.emit(place, self.exchange()),
            4 * nests, lambda: self.branch(place),
            3 * nests, lambda: self.loop(place),
            0.7 * nests, lambda: self.switch(place),
            0.7 * nests, lambda: self.labelled_block(place),
            0.4 * nests, lambda: self.loop_with_two_entries(place),
            0.7 * nests, lambda: self.maze(place),
        )  # fmt: skip

    def block(self, place):
        for _ in range(self.pick([1, 2, 2, 3])):
            self.statement(place)

    def final_store(self):
        terms = [f"(uint){name} + (uint)((ulong){name} >> 32)" for name in self.integers]
        terms += [f"bits({name})" for name in self.floats]
        terms += ["quad.x + 3 * quad.y + 5 * quad.z + 7 * quad.w"] * self.has_vectors
        if self.has_arrays:
            terms += [f"words[{i}]" for i in range(8)] + ["grid[id % 2][id % 3]", "record.tag"]
            terms += ["record.parts[id % 3]", "spare.parts[1]", "record.total + spare.total"]
        mixed = " + ".join(f"{2 * i + 1}u * ({term})" for i, term in enumerate(terms))
        return f"out[{self.slot(0)}] = {mixed};"

    def declarations(self):
        lines = ["int fuel = 12;"]
        for name in ("a0", "a1", "a2", "a3"):
            self.integers[name] = self.pick(INTEGERS)
            initial = self.pick([self.uniform(), self.affine(), f"in[{self.affine()}]"])
            lines.append(f"{self.integers[name]} {name} = {initial};")
        lines += [f"float {name} = reals[{self.pick(['id', 'n'])}];" for name in self.floats]
        if self.has_vectors:
            lines.append("uint4 quad = (uint4){id, n, in[id], 7};")
        if self.has_arrays:
            lines.append("uint words[8] = {1, id, n}; uchar grid[2][3] = {{1, 2, 3}, {4}};")
            lines.append("struct record record = {id, {1, 2, 3}, m}, spare = {0};")
        if self.has_barriers:
            lines.append(f"__local uint shared[{MAX_ITEMS}];")
            lines.append("shared[mine] = id; barrier(CLK_LOCAL_MEM_FENCE);")
        return lines

    def directives(self):
        words = SLOTS * self.items
        other = "same(0)" if self.chance(0.3) else f"zeros({words})"
        inputs = f"bytes({4 * INPUT_WORDS}) floats({INPUT_WORDS}, -8, 8)"
        scalars = f"int({self.number(64)}) int({self.number(8)})"
        lines = [f"arguments: zeros({words}) {other} zeros(9) {inputs} {scalars}"]
        lines.append(f"launch: {self.launch}")
        lines += ["options: -cl-std=CL3.0"] * self.is_uneven
        lines += ["divergent barriers"] * (self.has_barriers and self.has_returns)
        return [f"//! {line}" for line in lines]

    def kernel(self):
        head = [*self.directives(), PROLOGUE, *self.declarations(), BODY_BEGINS]
        while self.budget > 0:
            self.statement(Place())
        return "\n".join([*head, *self.lines, BODY_ENDS, self.final_store(), "}", ""])


def generate(seed):
    return Generator(seed).kernel()
