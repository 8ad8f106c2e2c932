"""Writes a random kernel test, free of races and undefined behaviour, for each seed.

Each statement is one line, and any may be removed, which is what shrinking relies on.
"""

from dataclasses import dataclass, replace
from random import Random
from typing import Any

from expressions import INPUT_WORDS, INTEGERS, Expressions
from family import Statement
from item_idioms import GenericPointers
from launches import MAX_ITEMS, Launch, choose_launch, vary_launch
from strays import Strays
from sweeps import generate_sweep
from themes import THEMES

BODY_BEGINS = "// The random part begins."
BODY_ENDS = "// The random part ends."
SLOTS = 4
LATER_LAUNCHES = 7

# The oracle compiles many kernels as one file, which has the helpers once.
PROLOGUE = """\
#ifndef SYNC
#define SYNC barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#ifdef __OPENCL_VERSION__
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#define SHIFT_COUNT(count, width) (count)
#else
#define SHIFT_COUNT(count, width) ((count) & (width - 1))
#endif
constant uint primes[16] = {2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47, 53};
struct record { uchar tag; short parts[3]; ulong total; };
int truncated(float value) { return value > -1e6f && value < 1e6f ? (int)value : 5; }
uint bits(float value) { return value == value ? as_uint(value) : 1; }
void stir(private uint *word, uint times) { while (times--) *word = *word * 5 + times; }
void bump(uint *word, uint amount) { *word = *word * 3 + amount; }
#endif
{definitions}
kernel void test(global uint *out, global uint *other, global uint *totals, global const uint *in,
                 global const float *reals, int n, int m, global uint *extra, global uint *second,
                 global uint *bins{more})
{
int x = get_global_id(0) - get_global_offset(0), y = get_global_id(1) - get_global_offset(1);
int z = get_global_id(2) - get_global_offset(2);
int width = get_global_size(0), height = get_global_size(1);
int id = (z * get_global_size(1) + y) * get_global_size(0) + x;
int mine = (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0);
int count = get_local_size(0) * get_local_size(1) * get_local_size(2);
int id_of_group = get_group_id(0) + get_group_id(1) + get_group_id(2);"""  # noqa: E501

# Where a group starts in an array that has a place for each work-item of whole groups.
GROUP_START = (
    "int group_start = ((get_group_id(2) * get_num_groups(1) + get_group_id(1))"
    " * get_num_groups(0) + get_group_id(0)) * {0}(0) * {0}(1) * {0}(2);"
)


@dataclass(frozen=True)
class Place:
    """What a statement may do where it stands."""

    depth: int = 0
    converged: bool = True  # the whole group gets here together, so a barrier may stand here
    in_loop: bool = False
    loop_has_barriers: bool = False
    labels: tuple[str, ...] = ()

    def inside(self, converged: bool = False, **changes: Any) -> "Place":
        return replace(self, depth=self.depth + 1, converged=converged, **changes)


class Generator(Expressions):
    def __init__(self, seed: int, theme: str | None) -> None:
        super().__init__(Random(seed))
        self.lines: list[str] = []
        self.names = 0
        self.head: list[str] = []  # the declarations that families have asked for
        self.definitions: list[str] = []  # the same, outside the kernel
        self.parameters: dict[str, str] = {}  # further ones, each with its argument
        self.terms = ["sum"]  # what they leave for the final store
        self.statements: list[Statement] = []
        self.regions: dict[str, str] = {}
        self.extra_words = 0
        self.choose_theme(theme)
        self.is_uneven = self.chance(0.1)
        self.is_version_3 = self.is_uneven or GenericPointers in self.families or self.chance(0.2)
        self.shape = self.pick(self.theme.shapes)
        self.launch = choose_launch(self.random, self.shape, self.is_uneven)
        self.items = self.launch.room()
        self.launches = [self.launch]
        if Strays in self.families:
            self.launches = vary_launch(self.random, self.launch, self.later_launch())
        self.histogram_update = self.pick(["add", "add", "sub", "max", "or", "xor"])
        layouts = [f"id * {SLOTS} + {{}}", f"id + {{}} * {self.items}"]
        orders = [f"{self.items - 1} - id", "(z * width + x) * height + y"]
        layouts = layouts * 2 + [f"{order} + {{}} * {self.items}" for order in orders]
        self.layout = self.pick(layouts)

    def choose_theme(self, name: str | None) -> None:
        weights = [theme.weight for theme in THEMES.values()]
        self.theme_name = name or self.random.choices(list(THEMES), weights)[0]
        self.theme = THEMES[self.theme_name]
        self.families = self.random.sample(self.theme.families, min(len(self.theme.families), 2))
        self.has_barriers = self.chance(self.theme.barriers)
        # Much else in a kernel would hide a family's patterns from the passes that look for them.
        self.budget = self.pick([0, 0, 1, 3, 5] if self.families else [6, 6, 12, 20, 30])
        rarity = 0.25 if self.families else 1
        # A family's statements need the whole group at their barriers.
        may_return = not (self.families and self.has_barriers)
        self.has_returns = may_return and self.chance(0.25 if self.has_barriers else 0.5)
        self.has_vectors = self.chance(0.3 * rarity)
        self.has_arrays = self.chance(0.4 * rarity)
        self.floats = ["f0", "f1"] if self.chance(0.35 * rarity) else []

    def later_launch(self) -> Launch:
        is_uneven = self.is_uneven and self.chance(0.5)
        return choose_launch(self.random, self.shape, is_uneven, self.items)

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def slot(self, number: int) -> str:
        return self.layout.format(number)

    def own_slot(self) -> str:
        return f"{self.pick(['out', 'other'])}[{self.slot(1 + self.number(3))}]"

    def fresh(self, prefix: str) -> str:
        self.names += 1
        return f"{prefix}{self.names}"

    def declare(self, line: str) -> None:
        if line not in self.head:
            self.head.append(line)

    def region(self, words_each: int, name: str | None = None) -> str:
        """Zeroed global memory for one statement: some words for each work-item, and 16 more."""
        name = name or self.fresh("region")
        if name not in self.regions:
            self.regions[name] = f"extra + {self.extra_words}"
            self.extra_words += words_each * self.items // 16 * 16 + 32
        return self.regions[name]

    def emit(self, place: Place, text: str) -> None:
        self.lines.append("    " * place.depth + text)

    def assignment(self) -> str:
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

    def update_in_place(self) -> str:
        arrays = [("words", 8), ("record.parts", 3), ("grid[1]", 3)] * self.has_arrays
        name, length = self.pick(arrays + [("quad", 4)] * self.has_vectors)
        step = self.pick(["1u", f"(uint){self.word(1)}"])
        return f"{name}[{self.element(length, 1)}] {self.pick('+-|^')}= {step};"

    def recurrence(self) -> str:
        arrays = [(f"{self.pick(['out', 'other'])}[{self.layout}]", SLOTS)]
        cell, length = self.pick(arrays + [("words[{}]", 8)] * self.has_arrays)
        bound = f"(int)({self.pick([self.uniform(), self.word(0)])} % {length})"
        steps = [f"{cell.format('j')} = {cell.format('(j - 1)')} * 3 + {self.word(0)};"]
        steps += [f"{self.own_slot()} ^= j;"] * self.chance(0.3)
        return f"for (int j = 2, last = {bound}; j <= last; j++) {{ {' '.join(steps)} }}"

    def exchange(self) -> str:
        self.declare(f"__local uint shared[{MAX_ITEMS}];")
        self.declare("shared[mine] = id; barrier(CLK_LOCAL_MEM_FENCE);")
        partner = self.pick([f"mine + {self.uniform()}", "count - 1 - mine", self.word(1), "0"])
        store = f"shared[mine] = {self.word(1)};"
        load = f"{self.pick(list(self.integers))} ^= shared[({partner}) % count];"
        return f"{store} barrier(CLK_LOCAL_MEM_FENCE); {load} barrier(CLK_LOCAL_MEM_FENCE);"

    def jump(self, place: Place) -> str:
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

    def branch(self, place: Place) -> None:
        converged = place.converged and self.chance(0.4)
        self.emit(place, f"if ({self.uniform_condition() if converged else self.condition(1)}) {{")
        self.block(place.inside(converged))
        if self.chance(0.5):
            self.emit(place, "} else {")
            self.block(place.inside(converged))
        self.emit(place, "}")

    def loop(self, place: Place) -> None:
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

    def loop_with_two_entries(self, place: Place) -> None:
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

    def switch(self, place: Place) -> None:
        selector = self.pick([self.uniform(), self.word(1), self.word(1)])
        self.emit(place, f"switch ({selector} % 5) {{")
        for label in self.random.sample(["case 0", "case 1", "case 3", "case 4", "default"], 3):
            self.emit(place, f"{label}:;")
            self.block(place.inside())
            if self.chance(0.7):
                self.emit(place.inside(), "break;")
        self.emit(place, "}")

    def labelled_block(self, place: Place) -> None:
        label = self.fresh("after")
        self.emit(place, "{")
        self.block(place.inside(labels=(*place.labels, label)))
        self.emit(place, f"{label}:;")
        self.emit(place, "}")

    def short_condition(self) -> str:
        word = self.pick(["n", "in[n]", "in[m + y]", "id", "in[id]", "in[id]", "(uint)a0"])
        return f"{word} >> {self.number(6)} & {self.pick([1, 1, 3])}"

    def maze(self, place: Place) -> None:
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

    def family_statement(self, place: Place) -> str:
        together = self.has_barriers and place.converged
        allowed = [each for each in self.statements if together or not each.together]
        if not allowed:
            return self.assignment()
        write = self.random.choices(allowed, [each.weight for each in allowed])[0].write
        return f"{write()} // {write.__name__}"

    def offer_barrier(self, place: Place) -> None:
        """Marks a place where a barrier would change nothing."""
        if place.converged and (self.has_barriers or not self.has_returns) and self.chance(0.5):
            self.emit(place, "optional_barrier();")

    def statement(self, place: Place) -> None:
        self.offer_barrier(place)
        self.budget -= 1
        nests = self.budget > 0 and place.depth < 4
        self.one_of(
            8, lambda: self.emit(place, self.assignment()),
            6 * bool(self.statements), lambda: self.emit(place, self.family_statement(place)),
            3 * (place.depth > 0) + 0.3, lambda: self.emit(place, self.jump(place)),
            4 * (self.has_barriers and place.converged), lambda: self.emit(place, self.exchange()),
            4 * nests, lambda: self.branch(place),
            3 * nests, lambda: self.loop(place),
            0.7 * nests, lambda: self.switch(place),
            0.7 * nests, lambda: self.labelled_block(place),
            0.4 * nests, lambda: self.loop_with_two_entries(place),
            0.7 * nests, lambda: self.maze(place),
        )  # fmt: skip

    def block(self, place: Place) -> None:
        for _ in range(self.pick([1, 2, 2, 3])):
            self.statement(place)

    def final_store(self) -> str:
        terms = [f"(uint){name} + (uint)((ulong){name} >> 32)" for name in self.integers]
        terms += self.terms
        terms += [f"bits({name})" for name in self.floats]
        terms += ["quad.x + 3 * quad.y + 5 * quad.z + 7 * quad.w"] * self.has_vectors
        if self.has_arrays:
            terms += [f"words[{i}]" for i in range(8)] + ["grid[id % 2][id % 3]", "record.tag"]
            terms += ["record.parts[id % 3]", "spare.parts[1]", "record.total + spare.total"]
        mixed = " + ".join(f"{2 * i + 1}u * ({term})" for i, term in enumerate(terms))
        return f"out[{self.slot(0)}] = {mixed};"

    def declarations(self) -> list[str]:
        lines = ["int fuel = 12;", "uint sum = 0;"]
        lines.append(GROUP_START.format(f"get{'_enqueued' * self.is_uneven}_local_size"))
        for name in ["a0"] if self.families else ["a0", "a1", "a2", "a3"]:
            self.integers[name] = self.pick(INTEGERS)
            initial = self.pick([self.uniform(), self.affine(), f"in[{self.affine()}]"])
            lines.append(f"{self.integers[name]} {name} = {initial};")
        lines += [f"float {name} = reals[{self.pick(['id', 'n'])}];" for name in self.floats]
        if self.has_vectors:
            lines.append("uint4 quad = (uint4){id, n, in[id], 7};")
        if self.has_arrays:
            lines.append("uint words[8] = {1, id, n}; uchar grid[2][3] = {{1, 2, 3}, {4}};")
            lines.append("struct record record = {id, {1, 2, 3}, m}, spare = {0};")
        return lines

    def directives(self, later_launches: int) -> list[str]:
        words = SLOTS * self.items
        other = "same(0)" if self.chance(0.3) else f"zeros({words})"
        inputs = f"bytes({4 * INPUT_WORDS}) floats({INPUT_WORDS}, -8, 8)"
        scalars = " ".join(f"int({value})" for value in self.launch.values)
        more = f"zeros({self.extra_words + 16}) zeros({MAX_ITEMS}) zeros(64)"
        more += "".join(f" {argument}" for argument in self.parameters.values())
        lines = [f"arguments: zeros({words}) {other} zeros(9) {inputs} {scalars} {more}"]
        # Strays are aimed at the launches that were known from the start.
        later = [self.later_launch() for _ in range(later_launches * (Strays not in self.families))]
        lines += [launch.directive() for launch in self.launches + later]
        lines += ["strays"] * (Strays in self.families)
        lines += ["options: -cl-std=CL3.0"] * self.is_version_3
        lines += ["divergent barriers"] * (self.has_barriers and self.has_returns)
        return [f"//! {line}" for line in [*lines, "generated"]] + [f"// {self.theme_name}"]

    def body(self) -> None:
        top = Place()
        wanted = self.pick([1, 2, 2, 3]) if self.statements else 0
        while self.budget > 0 or wanted:
            if wanted and (self.budget <= 0 or self.chance(0.5)):
                wanted -= 1
                self.offer_barrier(top)
                self.emit(top, self.family_statement(top))
            else:
                self.statement(top)
        self.offer_barrier(top)

    def kernel(self, later_launches: int) -> str:
        if self.theme_name == "sweeps":
            return generate_sweep(self.random, 1 + later_launches, (BODY_BEGINS, BODY_ENDS))
        declarations = self.declarations()
        for family in self.families:
            self.statements += family(self).statements()
        self.body()
        lines = [*declarations, *self.head, BODY_BEGINS, *self.lines, BODY_ENDS, self.final_store()]
        # Even an unused local argument stops the driver from merging groups.
        if any("lent" in line for line in lines):
            self.parameters["local uint *lent"] = f"local({2 * MAX_ITEMS})"
        prologue = PROLOGUE.replace("{more}", "".join(f", {each}" for each in self.parameters))
        prologue = prologue.replace("{definitions}", "\n".join([*self.definitions, ""]))
        return "\n".join([*self.directives(later_launches), prologue, *lines, "}", ""])


def generate(seed: int, theme: str | None = None, many_launches: bool = False) -> str:
    return Generator(seed, theme).kernel(LATER_LAUNCHES * many_launches)
