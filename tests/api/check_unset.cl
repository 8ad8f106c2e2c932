// Kernels for check_unset.c. A line that uses an unset value says how, and where that came from.
// No other line may be reported. Each kernel runs as two groups of 64. `in` holds 0, 1, 2 and so on,
// nothing has written `fresh` or `out`, and `shared` has 64 elements.
#define KERNEL(name)                                                                               \
    kernel void name(global int *out, global const int *in, global int *fresh, local int *shared)
#define ID get_global_id(0)
#define LID get_local_id(0)
#define MEET barrier(CLK_LOCAL_MEM_FENCE)

#ifdef __SPIRV__ // clang writes invalid SPIR-V for it
#define any(vector) 1
#endif

// ---- The three uses

KERNEL(stored)
{
    int x;
    if (in[ID] != 77)
        x = 1;
    out[ID] = x; //! store: private variable x
}

KERNEL(set_on_every_path_that_uses_it)
{
    int x;
    if (in[ID] & 1)
        x = in[ID];
    if (in[ID] % 2 == 1)
        out[ID] = x;
}

KERNEL(branch_that_llvm_would_remove)
{
    int x, y = 2;
    if (in[ID] != 77)
        x = 1;
    if (x > 0) //! branch: private variable x
        y = 1;
    out[ID] = 0;
}

KERNEL(switched)
{
    int x;
    if (in[ID] != 77)
        x = in[ID];
    switch (x) { //! branch: private variable x
    case 1: out[ID] = 4; break;
    case 2: out[ID] = 9; break;
    }
}

KERNEL(loop_bound)
{
    int count;
    if (in[ID] != 77)
        count = 3;
    for (int i = 0; i < count; i++) //! branch: private variable count
        out[ID] = i;
}

KERNEL(index)
{
    int i;
    if (in[ID] != 77)
        i = 3;
    out[ID] = in[i]; //! address: private variable i
}

KERNEL(index_of_a_stray_write)
{
    int i;
    if (in[ID] != 77)
        i = ID - 1000;
    out[i + 1000] = 1; //! address: private variable i
}

KERNEL(address_that_is_only_computed)
{
    int i;
    if (in[ID] < 9)
        i = 3;
    global const int *p = in + i;
    out[ID] = in[ID] < 9 ? *p : 0;
}

// ---- Values

KERNEL(accumulator)
{
    float sum;
    for (int i = 0; i < in[4]; i++)
        sum += in[i];
    out[ID] = sum; //! store: private variable sum
}

KERNEL(fresh_in_each_iteration)
{
    for (int i = 0; i < in[2]; i++) {
        int x;
        if (!i)
            x = 1;
#ifdef __SPIRV__ // whose variables last for the whole function
        int y;
        x += y;
#endif
        out[ID] = x; //! store: private variable x
    }
}

KERNEL(second_of_two)
{
    int a, b;
    if (in[ID] >= 0)
        a = 1;
    if (in[ID] != 77)
        b = 1;
    out[ID] = a + b; //! store: private variable b
}

int twice(int x) { return 2 * x; }
void set_unless(int *x, bool skips) { if (!skips) *x = 1; }

KERNEL(through_calls)
{
    int x, y;
    set_unless(&x, in[ID] == 77);
    set_unless(&y, in[ID] < 0);
    out[ID] = twice(y);
    fresh[ID] = twice(x); //! store: private variable x
}

KERNEL(masked_away)
{
    int x, zero = in[0];
    out[ID] = (x & 0) + (x & zero) + (x | ~zero) + x * zero + ((x << 8) & 255) + ((uint)x >> 24 >> 8) +
              bitselect(x, 5, ~zero) + ((x | 1) == 0) + ((x & 15) < 16);
}

KERNEL(divided_away)
{
    uint x;
    out[ID] = (x << 8) % 256 + (x & 255) / 256;
    fresh[ID] = (x << 8) % 512; //! store: private variable x
}

KERNEL(one_bit_left)
{
    int x;
    out[ID] = (x << 8) & 511; //! store: private variable x
}

KERNEL(packed_field_by_field)
{
    uint word;
    word = (word & ~0xfu) | (in[ID] & 0xf);
    out[ID] = word & 0xf;
    fresh[ID] = word & 0x1f; //! store: private variable word
}

KERNEL(not_selected)
{
    int x, copy = x;
    out[ID] = select(copy, in[ID], in[ID] >= 0) + (in[ID] < 0 ? x : 1);
    fresh[ID] = select(copy, in[ID], in[ID] != 77); //! store: private variable x
}

KERNEL(selected_by_it)
{
    int x;
    out[ID] = select(in[1], in[1], x);
    fresh[ID] = select(in[1], in[2], x); //! store: private variable x
}

KERNEL(unused_lanes)
{
    float4 v;
    v.xy = in[ID];
    float4 w = sin(v) * tgamma(v) + fmod(v, 3.0f) + lgamma(v);
    out[ID] = w.x + w.y + any((int4)(-1, convert_int3(v.yzw)));
    fresh[ID] = w.z; //! store: private variable v
}

KERNEL(vector_with_a_gap)
{
    int4 v;
    v.xyz = in[ID];
    if (ID < 32)
        vstore4(v, ID, out); //! store: private variable v
}

KERNEL(vectors_of_three)
{
    int3 v, row[2];
    v.x = v.y = v.z = in[ID];
    row[in[1]].xy = v.xy;
    row[in[1]].z = 1;
    if (ID < 32) {
        ((global int3 *)out)[ID] = v + row[in[1]];
        ((global int3 *)fresh)[ID] = row[in[1]];
    }
}

KERNEL(components_of_a_buffer)
{
    if (ID < 32) {
        ((global int4 *)fresh)[ID].y = 1;
        ((global int4 *)fresh)[ID].zw = 2;
        out[ID] = fresh[4 * ID + 1] + fresh[4 * ID + 3];
        out[ID + 32] = fresh[4 * ID]; //! store: argument 2 (fresh)
    }
}

// ---- Private memory

struct padded { char tag; int value, spare; };

KERNEL(struct_copies)
{
    struct padded one, other;
    one.tag = 1;
    one.value = in[ID];
    other = one;
    global struct padded *all = (global struct padded *)fresh;
    if (ID < 32) {
        all[ID] = other;
        out[ID] = all[ID].tag + all[ID].value;
        out[ID + 32] = all[ID].spare; //! store: argument 2 (fresh)
    }
}

struct large { int count, items[99]; };

KERNEL(large_copies)
{
    if (ID)
        return;
    struct large one, other;
    one.items[in[5]] = 1;
    *(global struct large *)fresh = one;
    other = *(global struct large *)fresh;
    out[0] = other.items[in[5]];
    out[1] = other.items[in[6]]; //! store: argument 2 (fresh)
}

KERNEL(array)
{
    int row[40];
    for (int i = 0; i < in[39]; i++)
        row[i] = i;
    out[ID] = row[ID % 39];
    fresh[ID] = row[ID % 40]; //! store: private variable row
}

KERNEL(carried_by_an_array)
{
    int x, row[40];
    for (int i = 0; i < 40; i++)
        row[i] = i;
    row[in[7]] = x;
    out[ID] = row[in[8]];
    fresh[ID] = row[in[7]]; //! store: private variable x
}

KERNEL(written_through_a_stored_pointer)
{
    int a, b, *both[2] = {&a, &b};
    *both[in[0]] = 1;
    *both[in[1]] = 2;
    out[ID] = a + b;
}

// ---- Local memory

KERNEL(tile)
{
    local int tile[65];
    tile[LID] = in[ID];
    MEET;
    out[ID] = tile[63 - LID];
    fresh[ID] = tile[LID + 1]; //! store: local variable tile
}

KERNEL(left_by_another_group)
{
    local int tile[64];
    if (!get_group_id(0))
        tile[LID] = 1;
    MEET;
    out[ID] = tile[LID]; //! store: local variable tile
}

KERNEL(local_argument)
{
    if (LID < 63)
        shared[LID] = 1;
    MEET;
    out[ID] = shared[LID / 2];
    fresh[ID] = shared[LID] + 1; //! store: argument 3 (shared)
}

KERNEL(swapped_tiles)
{
    local int tile[64];
    local int *from = tile, *to = shared;
    from[LID] = in[ID];
    for (int i = 0; i < in[3]; i++) {
        MEET;
        to[LID] = from[63 - LID];
        local int *old = from;
        from = to;
        to = old;
    }
    out[ID] = from[LID];
}

KERNEL(carried_by_a_tile)
{
    local int tile[64];
    tile[LID] = LID < 32 ? in[ID] : fresh[ID];
    MEET;
    out[ID] = tile[LID / 2];
    out[ID] += tile[63 - LID]; //! store: argument 2 (fresh)
}

KERNEL(histograms)
{
    local int cleared[8], dirty[8];
    if (LID < 8)
        atomic_xchg(&cleared[LID], 0);
    MEET;
    atomic_inc(&cleared[in[ID] & 7]);
    atomic_inc(&dirty[in[ID] & 7]);
    MEET;
    out[ID] = cleared[LID & 7];
    fresh[ID] = dirty[LID & 7]; //! store: local variable dirty
}

KERNEL(asynchronous_copies)
{
    global int *own = fresh + 64 * get_group_id(0);
    event_t none; // clang writes invalid SPIR-V for 0
    event_t event = async_work_group_copy(shared, in, 32, none);
    wait_group_events(1, &event);
    event = async_work_group_copy(own, shared, 64, none);
    wait_group_events(1, &event);
    barrier(CLK_GLOBAL_MEM_FENCE);
    out[ID] = own[LID / 2];
    out[ID] += own[LID]; //! store: argument 2 (fresh)
}

KERNEL(between_work_items)
{
    int x;
    if (LID != 1)
        x = 1;
    out[ID] = work_group_broadcast(x, 0) + sub_group_broadcast(x, 0);
    out[ID] = sub_group_broadcast(x, 1);      //! store: private variable x
    out[ID] = sub_group_reduce_add((float)x); //! store: private variable x
    out[ID] = work_group_reduce_add(x);       //! store: private variable x
}

// ---- Global memory

KERNEL(new_buffer)
{
    if (fresh[ID]) //! branch: argument 2 (fresh)
        out[ID] = 1;
}

KERNEL(written_first)
{
    fresh[ID] = in[ID];
    barrier(CLK_GLOBAL_MEM_FENCE);
    out[ID] = fresh[ID ^ 1];
}

// The second group sees unset bytes while it waits, and throws them away.
KERNEL(waits_for_another_group)
{
    volatile global int *message = fresh, *flag = (global int *)in;
    if (ID == 0) {
        *message = 5;
        mem_fence(CLK_GLOBAL_MEM_FENCE);
        *flag = 1;
    } else if (ID == 64) {
        int is_sent, value;
        do {
            is_sent = *flag;
            value = *message;
        } while (!is_sent);
        out[0] = value;
    }
}

KERNEL(single_bytes)
{
    global uchar *bytes = (global uchar *)fresh;
    if (ID != 77)
        bytes[ID] = 1;
    barrier(CLK_GLOBAL_MEM_FENCE);
    out[ID] = bytes[ID == 77 ? 76 : ID] + (ID == 70 ? vload3(0, bytes + 74).z : 0);
    out[ID] += bytes[ID]; //! store: argument 2 (fresh)
}

KERNEL(chosen_buffer)
{
    global int *own = in[ID] & 1 ? out : fresh;
    own[ID] = 1;
    if (own[ID] + (in[ID] & 1 ? out[ID] : fresh[ID]) == 7)
        own[ID] = 2;
    if (in[ID] & 1)
        out[ID] = fresh[ID] + 1; //! store: argument 2 (fresh)
}

KERNEL(written_through_an_integer)
{
    *(global int *)((ulong)fresh + 4 * ID + in[0]) = 1;
    out[ID] = fresh[ID];
}

KERNEL(counter)
{
    atomic_xchg(&out[ID], 0);
    atomic_inc(&out[ID]);
    atomic_inc(fresh); //! store: argument 2 (fresh)
}
