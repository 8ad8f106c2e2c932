// Each kernel but `keep` gets a second pointer to `cell` in its own way, and leaves 42 in
// cell->after. Code that takes the two pointers for different objects leaves 40.

struct cell {
    global struct cell *self;
    uint value, after;
};

struct holder {
    int before;
    global struct cell *cells[2];
};

#define KERNEL(name) kernel void name(global struct cell *cell, ulong address, struct holder holder)

static void add_through(global struct cell *cell, global struct cell *other)
{
    cell->value = 40;
    other->value += 2;
    cell->after = cell->value;
}

KERNEL(from_a_buffer)
{
    add_through(cell, cell->self);
}

KERNEL(from_an_integer)
{
    add_through(cell, (global struct cell *)address);
}

KERNEL(from_a_struct_argument)
{
    add_through(cell, holder.cells[1]);
}

KERNEL(from_a_copy_of_a_struct_argument)
{
    struct holder copy = holder;
    add_through(cell, copy.cells[address & 1]);
}

KERNEL(through_a_union)
{
    union {
        global struct cell *pointer;
        uint halves[2];
    } both;
    both.halves[0] = address;
    both.halves[1] = address >> 32;
    add_through(cell, both.pointer);
}

KERNEL(as_a_number)
{
    global struct cell *other = 0;
    *(private ulong *)&other = address;
    add_through(cell, other);
}

static void unpack(private uchar *bytes, ulong bits)
{
    for (int i = 0; i < 8; i++)
        bytes[i] = bits >> 8 * i;
}

KERNEL(byte_by_byte_in_a_function)
{
    global struct cell *other = 0;
    unpack((private uchar *)&other, address);
    add_through(cell, other);
}

#ifndef __SPIRV__ // clang would make the variable as small as the `uint` that it is written as
KERNEL(by_a_builtin)
{
    global struct cell *other;
    vstore2(as_uint2(address), 0, (private uint *)&other);
    add_through(cell, other);
}
#endif

KERNEL(by_a_copy_of_another_type)
{
    struct words {
        uint low, high;
    } words = {address, address >> 32};
    global struct cell *other = 0;
    *(private struct words *)&other = words;
    add_through(cell, other);
}

KERNEL(through_local_memory)
{
    local ulong slot[1];
    slot[get_local_id(0)] = address;
    add_through(cell, *(global struct cell *local *)slot);
}

global ulong kept;

kernel void keep(ulong address)
{
    kept = address;
}

KERNEL(from_a_program_variable)
{
    add_through(cell, *(global struct cell *global *)&kept);
}
