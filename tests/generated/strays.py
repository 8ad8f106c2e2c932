"""Accesses that may be outside their arrays, or that only just are not.

Each statement has arrays of its own, which are cut to fit its indices exactly, or to miss by a
little. What work-items store in shared ones depends on the address alone, so there is no race.
"""

from dataclasses import dataclass

from family import Family, statement
from indices import TYPES
from walks import Walk, choose_walk

MOST_PARAMETERS = 10
MOST_ELEMENTS = {"global": 3000, "constant": 300, "local": 500, "private": 90}

# Weft inlines until a kernel has some 24,000 instructions. Dead code makes a function seem large,
# and dead calls make the kernel seem too large to take it in. OWN() keeps apart the names of
# kernels that share a C file.
DEFINITIONS = """\
#ifndef OWN
#define PASTE(left, right) left##right
#define EXPAND_AND_PASTE(left, right) PASTE(left, right)
#define OWN(name) EXPAND_AND_PASTE(test, _##name)
#ifdef __OPENCL_VERSION__
#define TIMES_4(code) code code code code
#define TIMES_64(code) TIMES_4(TIMES_4(TIMES_4(code)))
#define DEAD(code) { uint never = 0; if (never) { TIMES_64(code;) } }
#else
#define DEAD(code)
#endif
#define BALLAST DEAD(never = ((never * never + 1) * never + 2) * never + 3; never *= never ^ 5)
#endif"""


@dataclass(frozen=True)
class Access:
    """What is moved at each index."""

    kind: str  # of an element
    form: str  # scalar, atomic, vload, vector, struct, or record: a struct that cannot straddle
    count: int  # of elements
    writes: bool

    @property
    def step(self) -> int:
        """The elements from one index to the next."""
        return self.count if self.form in ("vector", "record") else 1

    @property
    def alignment(self) -> int:
        return self.element_size * (self.count if self.form == "vector" else 1)

    @property
    def whole(self) -> str:
        """The type of several elements."""
        vector = f"{self.kind}{self.count}"
        return f"struct row_{vector}" if self.form in ("struct", "record") else vector

    @property
    def element_size(self) -> int:
        return TYPES[self.kind][0] // 8

    @property
    def unit(self) -> str:
        """What its pointer points to."""
        return self.whole if self.step > 1 else self.kind


@dataclass(frozen=True)
class Array:
    name: str
    size: int  # in bytes
    before: str = ""  # sets it
    after: str = ""  # adds it to the sum


class Strays(Family):
    def prepare(self) -> None:
        self.generator.definitions.append(DEFINITIONS)
        self.generator.parameters["int drift"] = "int(0)"
        self.launches = [each for each in self.generator.launches if not each.values[2]]
        # One stray hides the others in a launch that fails, so most kernels need `drift` to miss.
        self.sloppiness = self.pick([0, 0, 0.2, 0.5])

    def has_room(self) -> bool:
        return len(self.generator.parameters) < MOST_PARAMETERS

    def argument(self, space: str, access: Access, size: int) -> Array:
        name = self.generator.fresh("edge")
        fits_at_end = size % access.alignment == 0 and self.chance(0.7)
        const = "const " * (space == "global" and not access.writes)
        parameter = f"{space} {const}{access.kind} *{name}"
        self.generator.parameters[parameter] = f"{'bytes' if fits_at_end else 'aligned'}({size})"
        return Array(name, size)

    def table(self, access: Access, length: int) -> Array:
        name = f"OWN({self.generator.fresh('table')})"
        values = ", ".join(str(1 + self.number(255)) for _ in range(length))
        declaration = f"constant {access.kind} {name}[{length}]{self.alignment(access)}"
        self.generator.definitions.append(f"{declaration} = {{{values}}};")
        return Array(name, length * access.element_size)

    def alignment(self, access: Access) -> str:
        return f" __attribute__((aligned({access.alignment})))" * (access.form == "vector")

    def variable(self, space: str, access: Access, length: int) -> Array:
        name, size = self.generator.fresh("cells"), length * access.element_size
        may_be_lent = space == "local" and size % 4 == 0 and access.form != "vector"
        if may_be_lent and self.has_room() and self.chance(0.4):
            self.generator.parameters[f"local {access.kind} *{name}"] = f"local({size // 4})"
        else:
            qualifier = "__local " * (space == "local")
            self.declare(f"{qualifier}{access.kind} {name}[{length}]{self.alignment(access)};")
        first, step = ("mine", "count") if space == "local" else ("0", "1")
        loop = f"for (int j = {first}; j < {length}; j += {step})"
        fill = f"{loop} {name}[j] = j * 5 + {'n' if space == 'local' else 'id'} + 1;"
        return Array(name, size, fill, f"{loop} {self.keep(f'{name}[j]')}" * access.writes)

    def array(self, space: str, access: Access, length: int) -> Array:
        if access.form == "record":
            length = max(length // access.count, 1) * access.count
        if space in ("local", "private"):
            return self.variable(space, access, length)
        if space == "constant" and (self.chance(0.5) or not self.has_room()):
            return self.table(access, length)
        # A buffer may end in the middle of an element.
        odd = self.pick([0] * 20 + [-1, 1]) * (access.form != "record")
        return self.argument(space, access, max(length * access.element_size + odd, 1))

    def choose_access(self, space: str, writes: bool) -> Access:
        atomics = ["atomic"] * 2 * (writes and space != "private")
        struct = self.pick(["struct", "struct", "record"])
        form = self.pick(["scalar"] * 7 + ["vload"] * 3 + ["vector", struct, *atomics])
        kind = self.pick(["uint"] * 4 + ["uchar", "uchar", "ushort", "ulong"])
        counts = {"vload": [2, 3, 4, 4, 8], "vector": [2, 4], struct: [2, 3, 5]}.get(form, [1])
        access = Access("uint" if form == "atomic" else kind, form, self.pick(counts), writes)
        if form == struct:
            guard, members = f"HAS_{kind}{access.count}", f"{{ {kind} s[{access.count}]; }}"
            definition = f"#ifndef {guard}\n#define {guard}\n{access.whole} {members};\n#endif"
            self.generator.definitions.append(definition)
        return access

    def aim(self, walk: Walk, access: Access) -> tuple[int, int]:
        """What to add to each index, and how many elements the array then has."""
        low, high = self.pick([walk.reach()] * 4 + [walk.reaches[0]])
        misses = [(0, 1), (0, 1), (0, 1), (1, 0), (1, 0), (2, 3), (-2, -5)]
        lost_below, lost_above = self.pick(misses) if self.chance(self.sloppiness) else (0, 0)
        length = (high - low - lost_below) * access.step + access.count - lost_above
        return -low - lost_below, max(length, 1)

    def move(self, space: str, access: Access, pointer: str, index: str) -> str:
        """Reads into `sum` or writes. Two accesses of one address have equal indices."""
        kind, count, whole = access.kind, access.count, access.whole
        mark = "may_write" if access.writes else "may_read"
        at = f"{mark}({pointer}, {count // access.step})"
        values = [f"({kind})(((uint){index} * {access.step} + {i}) * 7)" for i in range(count)]
        listed = f"{{{', '.join(values)}}}"
        const = "const " * (space != "constant" and not access.writes)
        if access.form == "atomic":
            return f"atomic_{self.pick(['add', 'add', 'xor', 'max'])}({at}, {index});"
        if access.form == "scalar" and access.writes:
            return f"*{at} {self.pick(['=', '+=']) if space == 'private' else '='} {values[0]};"
        if access.form == "scalar":
            return self.keep(f"*{at}")
        if access.form in ("struct", "record"):
            place, parts = f"*({space} {const}{whole} *){at}", "s[{}]"
        else:
            parts = "s{}"
            place = f"*{at}" if access.form == "vector" else f"vload{count}(0, {at})"
        if not access.writes:
            total = " + ".join(f"{2 * i + 1} * got.{parts.format(i)}" for i in range(count))
            return f"{{ {whole} got = {place}; {self.keep(total)} }}"
        put = f"vstore{count}(put, 0, {at})" if access.form == "vload" else f"{place} = put"
        return f"{{ {whole} put = {listed}; {put}; }}"

    def through_call(self, space: str, access: Access, pointer_type: str, kind: str) -> str:
        """Defines a function that stays a call, and makes the access at `at + index`."""
        name = f"OWN({self.generator.fresh('visit')})"
        signature = f"({pointer_type}at, {kind} index, uint key, uint sum)"
        body = f"BALLAST {self.move(space, access, 'at + index', 'key')} return sum;"
        self.generator.definitions.append(f"uint {name}{signature} {{ {body} }}")
        if self.chance(0.3):
            inner, name = name, f"OWN({self.generator.fresh('pass_on')})"
            calls = [f"{inner}(at + index, 0, key, sum)", f"{inner}(at + 1, index - 1, key, sum)"]
            body = f"BALLAST return sum & 1 || !index ? {calls[0]} : {calls[1]};"
            self.generator.definitions.append(f"uint {name}{signature} {{ {body} }}")
        self.declare(f"DEAD({name}(0, 0, 0, 0))")
        return name

    def visit(self, space: str, access: Access, walk: Walk, shift: int, pointer_type: str) -> str:
        """Makes the access at index `i + shift` from `base`."""
        indices = walk.indices
        index = indices.join(indices.variable("i"), "+", shift).text if shift else "i"
        moved = self.pick(["0"] * 5 + ["drift", "drift * 1048576L"])
        if moved == "0" and self.chance(0.35):
            index = f"({index} + {indices.cast('drift')})"
        if abs(shift) < 2**20 and indices.kind != "uint" and self.chance(0.2):
            # The pointer leaves its array, and the index brings it back.
            index, moved = "i", f"{shift} + {moved}"
        start = "base" if moved == "0" else f"(base + ({moved}))"
        if self.chance(0.15):
            name = self.through_call(space, access, pointer_type, indices.kind)
            return f"sum = {name}({start}, {index}, {index}, sum);"
        byte = pointer_type.replace(access.unit, "char")
        scaled = f"(long){index} * {access.step * access.element_size}"
        pointer = self.pick(
            [f"{start} + {index}"] * 5 + [f"({pointer_type})(({byte}){start} + {scaled})"]
        )
        moves = self.move(space, access, pointer, index)
        if access.form != "atomic" and self.chance(self.sloppiness):
            # A neighbour, which may share the first one's check.
            apart = self.pick([1, 1, -1, 2])
            moves += " " + self.move(space, access, f"{pointer} + {apart}", f"({index} + {apart})")
        return moves

    def stray(self, space: str, writes: bool) -> str:
        if space == "global" and not self.has_room():
            space = "private"
        access = self.choose_access(space, writes)
        walk = choose_walk(
            self.generator.random, self.launches, MOST_ELEMENTS[space] // access.step
        )
        shift, length = self.aim(walk, access)
        arrays = [self.array(space, access, length)]
        base, size = arrays[0].name, str(arrays[0].size)
        const = "const " * (space != "constant" and not writes)
        pointer_type = f"{space} {const}{access.unit} *"
        start = f"{pointer_type}base = ({pointer_type}){base};"
        step = self.visit(space, access, walk, shift, pointer_type)
        if self.chance(0.25):
            # The pointer may lead into a second array, or that is only there to be overrun.
            arrays.append(
                self.array(space, access, max(length + self.pick([0, 0, 0, 1, 7, -1]), 1))
            )
            other = f"({pointer_type}){arrays[1].name}"
            size = f"(base == {other} ? {arrays[1].size} : {size})"
            start += self.maybe(f" if ({self.condition(0)}) base = {other};", 0.7)
            step += self.maybe(f" base = base == {other} ? ({pointer_type}){base} : {other};", 0.3)
        sync = " SYNC; " if space == "local" else " "
        steps = [" ".join(array.before for array in arrays)]
        steps += [f"{{ {start} {walk.around(f'within(base, {size}); {step}')} }}"]
        steps += [" ".join(array.after for array in arrays)]
        return (sync.join(steps) + sync).strip()

    @statement(3)
    def global_read(self) -> str:
        return self.stray("global", writes=False)

    @statement(3)
    def global_write(self) -> str:
        return self.stray("global", writes=True)

    @statement()
    def constant_read(self) -> str:
        return self.stray("constant", writes=False)

    @statement(4, together=True)
    def local_access(self) -> str:
        return self.stray("local", writes=self.chance(0.5))

    @statement(2)
    def private_access(self) -> str:
        return self.stray("private", writes=self.chance(0.5))

    @statement()
    def moving_pointer(self) -> str:
        """The loop counts with the pointer itself, along a row for each work-item."""
        if not self.has_room():
            return self.private_access()
        access, trips = Access("uint", "scalar", 1, self.chance(0.5)), self.pick([3, 4, 8])
        length = trips * self.generator.items + self.pick([0, 0, 0, -1])
        array = self.argument("global", access, 4 * length)
        start = f"{array.name} + (id * {trips} + (long){self.pick(['0', 'drift'])})"
        rows = f"global {'const ' * (not access.writes)}uint *row = {start}, *at = row"
        count = self.pick([str(trips), self.trips(trips), self.trips(trips + 1)])
        loop = self.pick([
            f"for ({rows}; at {self.pick(['<', '!='])} row + {count}; at++)",
            f"for ({rows} + {count}; at-- != row;)",
        ])  # fmt: skip
        move = self.move("global", access, "at", f"(at - row + id * {trips})")
        return f"{loop} {{ within({array.name}, {array.size}); {move} }}"
