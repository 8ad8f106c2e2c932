// The sub-group functions that have one type: ids, votes, ballots and block transfers. A sub-group
// has at most 64 work-items, so a ballot's first two components hold all its bits.
#include "compiler/builtins/library/image.h"
#include "compiler/builtins/primitives.h"

ulong __weft_lanes_ballot(int predicate) __attribute__((convergent));

HELPER uint lanes(void)
{
    return __weft_item(ITEM_SUB_GROUP_SIZE);
}

HELPER uint linear_id(void)
{
    return __weft_item(ITEM_LOCAL_LINEAR_ID);
}

HELPER uint lane(void)
{
    return linear_id() & (lanes() - 1);
}

BUILTIN uint get_max_sub_group_size(void)
{
    return lanes();
}

BUILTIN uint get_sub_group_local_id(void)
{
    return lane();
}

BUILTIN uint get_sub_group_id(void)
{
    return linear_id() / lanes();
}

BUILTIN uint get_num_sub_groups(void)
{
    return (group_size() + lanes() - 1) / lanes();
}

BUILTIN uint get_enqueued_num_sub_groups(void)
{
    uint size =
        get_enqueued_local_size(0) * get_enqueued_local_size(1) * get_enqueued_local_size(2);
    return (size + lanes() - 1) / lanes();
}

// The first test folds away with a known local size, which leaves a constant.
BUILTIN uint get_sub_group_size(void)
{
    uint left = group_size() - (linear_id() & -lanes());
    return group_size() % lanes() == 0 ? lanes() : min(left, lanes());
}

// ---- Votes

#define VOTES(prefix)                                                                              \
    BUILTIN int prefix##any(int predicate)                                                         \
    {                                                                                              \
        return __weft_lanes_ballot(predicate) != 0;                                                \
    }                                                                                              \
    BUILTIN int prefix##all(int predicate)                                                         \
    {                                                                                              \
        return __weft_lanes_ballot(!predicate) == 0;                                               \
    }
VOTES(sub_group_)
VOTES(sub_group_non_uniform_)

BUILTIN int sub_group_elect(void)
{
    return lane() == ctz(__weft_lanes_ballot(1));
}

// ---- Ballots

HELPER uint4 ballot_of(ulong bits)
{
    return (uint4)((uint)bits, (uint)(bits >> 32), 0, 0);
}

HELPER ulong bits_of(uint4 ballot)
{
    return lanes() > 32 ? upsample(ballot.y, ballot.x) : ballot.x;
}

HELPER ulong all_lanes(void)
{
    return ULONG_MAX >> (64 - lanes());
}

HELPER ulong below(void)
{
    return (1UL << lane()) - 1;
}

HELPER ulong up_to(void)
{
    return (2UL << lane()) - 1;
}

#define MASK(relation, bits)                                                                       \
    BUILTIN uint4 get_sub_group_##relation##_mask(void)                                            \
    {                                                                                              \
        return ballot_of(bits);                                                                    \
    }
MASK(eq, 1UL << lane())
MASK(lt, below())
MASK(le, up_to())
MASK(gt, all_lanes() & ~up_to())
MASK(ge, all_lanes() & ~below())

BUILTIN uint4 sub_group_ballot(int predicate)
{
    return ballot_of(__weft_lanes_ballot(predicate));
}

BUILTIN int sub_group_inverse_ballot(uint4 value)
{
    return bits_of(value) >> lane() & 1;
}

BUILTIN int sub_group_ballot_bit_extract(uint4 value, uint index)
{
    return bits_of(value) >> index & 1;
}

BUILTIN uint sub_group_ballot_bit_count(uint4 value)
{
    return popcount(bits_of(value) & all_lanes());
}

BUILTIN uint sub_group_ballot_inclusive_scan(uint4 value)
{
    return popcount(bits_of(value) & up_to());
}

BUILTIN uint sub_group_ballot_exclusive_scan(uint4 value)
{
    return popcount(bits_of(value) & below());
}

BUILTIN uint sub_group_ballot_find_lsb(uint4 value)
{
    return ctz(bits_of(value) & all_lanes());
}

BUILTIN uint sub_group_ballot_find_msb(uint4 value)
{
    return 63 - clz(bits_of(value) & all_lanes());
}

// ---- Blocks

typedef const constant struct weft_image_argument *description;

HELPER uint pixel_shift(description image)
{
    return weft_format_get(image->format, WEFT_FORMAT_PIXEL_SHIFT);
}

HELPER bool is_within_row(description image, long start, long bytes)
{
    return start >= 0 && start + bytes <= (long)image->width << pixel_shift(image);
}

typedef ushort loose_ushort __attribute__((aligned(1)));
typedef uint loose_uint __attribute__((aligned(1)));
typedef ulong loose_ulong __attribute__((aligned(1)));

HELPER ulong load_word(const global uchar *bytes, int size)
{
    if (size <= 2)
        return size == 1 ? *bytes : *(const global loose_ushort *)bytes;
    return size == 4 ? *(const global loose_uint *)bytes : *(const global loose_ulong *)bytes;
}

HELPER void store_word(global uchar *bytes, int size, ulong word)
{
    if (size == 1)
        *bytes = word;
    else if (size == 2)
        *(global loose_ushort *)bytes = word;
    else if (size == 4)
        *(global loose_uint *)bytes = word;
    else
        *(global loose_ulong *)bytes = word;
}

// Beyond an edge, the pixel at the edge repeats.
HELPER ulong read_word(description image, int2 at, int row, int size)
{
    long start = at.x + (long)size * lane();
    const global uchar *bytes = (const global uchar *)image->address +
                                clamp((long)at.y + row, 0L, image->height - 1L) * image->row_pitch;
    if (!RARELY(!is_within_row(image, start, size)))
        return load_word(bytes + start, size);
    ulong word = 0;
    uint shift = pixel_shift(image);
    for (int i = 0; i < size; i++) {
        long pixel = clamp((start + i) >> shift, 0L, image->width - 1L);
        word |= (ulong)bytes[(pixel << shift) + ((start + i) & ((1 << shift) - 1))] << 8 * i;
    }
    return word;
}

HELPER void write_word(description image, int2 at, int row, int size, ulong word)
{
    long start = at.x + (long)size * lane(), y = (long)at.y + row;
    if (y < 0 || y >= image->height)
        return;
    global uchar *bytes = (global uchar *)image->address + y * image->row_pitch;
    if (!RARELY(!is_within_row(image, start, size))) {
        store_word(bytes + start, size, word);
        return;
    }
    for (int i = 0; i < size; i++)
        if (is_within_row(image, start + i, 1))
            bytes[start + i] = word >> 8 * i;
}

OPAQUE_AS_POINTER(read_only image2d_t);
OPAQUE_AS_POINTER(write_only image2d_t);
OPAQUE_AS_POINTER(read_write image2d_t);

#define WORDS(type, whole)                                                                         \
    union {                                                                                        \
        whole all;                                                                                 \
        type each[sizeof(whole) / sizeof(type)];                                                   \
    }
#define EACH_WORD(i, words)                                                                        \
    _Pragma("unroll") for (uint i = 0; i < sizeof words / sizeof *words.each; i++)

#define IMAGE_READ(name, type, whole, access)                                                      \
    BUILTIN whole intel_sub_group_block_read##name(access image2d_t image, int2 at)                \
    {                                                                                              \
        WORDS(type, whole) words;                                                                  \
        EACH_WORD(i, words)                                                                        \
        words.each[i] = read_word((description)__weft_opaque(image), at, i, sizeof(type));         \
        return words.all;                                                                          \
    }

#define IMAGE_WRITE(name, type, whole, access)                                                     \
    BUILTIN void intel_sub_group_block_write##name(access image2d_t image, int2 at, whole data)    \
    {                                                                                              \
        WORDS(type, whole) words = {data};                                                         \
        EACH_WORD(i, words)                                                                        \
        write_word((description)__weft_opaque(image), at, i, sizeof(type), words.each[i]);         \
    }

#define BLOCK(name, type, whole)                                                                   \
    BUILTIN whole intel_sub_group_block_read##name(const global type *block)                       \
    {                                                                                              \
        WORDS(type, whole) words;                                                                  \
        EACH_WORD(i, words)                                                                        \
        words.each[i] = block[lane() + i * lanes()];                                               \
        return words.all;                                                                          \
    }                                                                                              \
    BUILTIN void intel_sub_group_block_write##name(global type *block, whole data)                 \
    {                                                                                              \
        WORDS(type, whole) words = {data};                                                         \
        EACH_WORD(i, words)                                                                        \
        block[lane() + i * lanes()] = words.each[i];                                               \
    }                                                                                              \
    IMAGE_READ(name, type, whole, read_only)                                                       \
    IMAGE_READ(name, type, whole, read_write)                                                      \
    IMAGE_WRITE(name, type, whole, write_only)                                                     \
    IMAGE_WRITE(name, type, whole, read_write)

#define BLOCKS(name, type)                                                                         \
    BLOCK(name, type, type)                                                                        \
    BLOCK(name##2, type, type##2)                                                                  \
    BLOCK(name##4, type, type##4)                                                                  \
    BLOCK(name##8, type, type##8)
BLOCKS(, uint)
BLOCKS(_ui, uint)
BLOCKS(_ul, ulong)
BLOCKS(_uc, uchar)
BLOCKS(_us, ushort)
BLOCK(_uc16, uchar, uchar16)
BLOCK(_us16, ushort, ushort16)
