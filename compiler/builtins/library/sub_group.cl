// The sub-group functions that have one type: ids, votes, ballots and block transfers. A sub-group
// has at most 32 work-items, so a ballot's first component holds all its bits.
#include "compiler/builtins/library/image.h"
#include "compiler/builtins/primitives.h"

uint __weft_lanes_ballot(int predicate) __attribute__((convergent));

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

HELPER uint all_lanes(void)
{
    return UINT_MAX >> (32 - lanes());
}

HELPER uint below(void)
{
    return (1U << lane()) - 1;
}

HELPER uint up_to(void)
{
    return (2U << lane()) - 1;
}

#define MASK(relation, bits)                                                                       \
    BUILTIN uint4 get_sub_group_##relation##_mask(void)                                            \
    {                                                                                              \
        return (uint4)(bits, 0, 0, 0);                                                             \
    }
MASK(eq, 1U << lane())
MASK(lt, below())
MASK(le, up_to())
MASK(gt, all_lanes() & ~up_to())
MASK(ge, all_lanes() & ~below())

BUILTIN uint4 sub_group_ballot(int predicate)
{
    return (uint4)(__weft_lanes_ballot(predicate), 0, 0, 0);
}

BUILTIN int sub_group_inverse_ballot(uint4 value)
{
    return value.x >> lane() & 1;
}

BUILTIN int sub_group_ballot_bit_extract(uint4 value, uint index)
{
    return value.x >> index & 1;
}

BUILTIN uint sub_group_ballot_bit_count(uint4 value)
{
    return popcount(value.x & all_lanes());
}

BUILTIN uint sub_group_ballot_inclusive_scan(uint4 value)
{
    return popcount(value.x & up_to());
}

BUILTIN uint sub_group_ballot_exclusive_scan(uint4 value)
{
    return popcount(value.x & below());
}

BUILTIN uint sub_group_ballot_find_lsb(uint4 value)
{
    return ctz(value.x & all_lanes());
}

BUILTIN uint sub_group_ballot_find_msb(uint4 value)
{
    return 31 - clz(value.x & all_lanes());
}

// ---- Blocks

typedef const constant struct weft_image_argument *description;
typedef uint loose_uint __attribute__((aligned(1)));

HELPER uint pixel_shift(description image)
{
    return weft_format_get(image->format, WEFT_FORMAT_PIXEL_SHIFT);
}

HELPER bool is_within_row(description image, long start, long bytes)
{
    return start >= 0 && start + bytes <= (long)image->width << pixel_shift(image);
}

// Beyond an edge, the pixel at the edge repeats.
HELPER uint read_word(description image, int2 at, int row)
{
    long start = at.x + 4L * lane();
    const global uchar *bytes = (const global uchar *)image->address +
                                clamp((long)at.y + row, 0L, image->height - 1L) * image->row_pitch;
    if (!RARELY(!is_within_row(image, start, 4)))
        return *(const global loose_uint *)(bytes + start);
    uint word = 0, shift = pixel_shift(image);
    for (int i = 0; i < 4; i++) {
        long pixel = clamp((start + i) >> shift, 0L, image->width - 1L);
        word |= (uint)bytes[(pixel << shift) + ((start + i) & ((1 << shift) - 1))] << 8 * i;
    }
    return word;
}

HELPER void write_word(description image, int2 at, int row, uint word)
{
    long start = at.x + 4L * lane(), y = (long)at.y + row;
    if (y < 0 || y >= image->height)
        return;
    global uchar *bytes = (global uchar *)image->address + y * image->row_pitch;
    if (!RARELY(!is_within_row(image, start, 4))) {
        *(global loose_uint *)(bytes + start) = word;
        return;
    }
    for (int i = 0; i < 4; i++)
        if (is_within_row(image, start + i, 1))
            bytes[start + i] = word >> 8 * i;
}

OPAQUE_AS_POINTER(read_only image2d_t);
OPAQUE_AS_POINTER(write_only image2d_t);
OPAQUE_AS_POINTER(read_write image2d_t);

#define WORDS(width)                                                                               \
    union {                                                                                        \
        uint##width all;                                                                           \
        uint each[sizeof(uint##width) / sizeof(uint)];                                             \
    }
#define EACH_WORD(i, words) _Pragma("unroll") for (uint i = 0; i < sizeof words / sizeof(uint); i++)

#define IMAGE_READ(width, access)                                                                  \
    BUILTIN uint##width intel_sub_group_block_read##width(access image2d_t image, int2 at)         \
    {                                                                                              \
        WORDS(width) words;                                                                        \
        EACH_WORD(i, words)                                                                        \
        words.each[i] = read_word((description)__weft_opaque(image), at, i);                       \
        return words.all;                                                                          \
    }

#define IMAGE_WRITE(width, access)                                                                 \
    BUILTIN void intel_sub_group_block_write##width(access image2d_t image, int2 at,               \
                                                    uint##width data)                              \
    {                                                                                              \
        WORDS(width) words = {data};                                                               \
        EACH_WORD(i, words)                                                                        \
        write_word((description)__weft_opaque(image), at, i, words.each[i]);                       \
    }

#define BLOCKS(width)                                                                              \
    BUILTIN uint##width intel_sub_group_block_read##width(const global uint *block)                \
    {                                                                                              \
        WORDS(width) words;                                                                        \
        EACH_WORD(i, words)                                                                        \
        words.each[i] = block[lane() + i * lanes()];                                               \
        return words.all;                                                                          \
    }                                                                                              \
    BUILTIN void intel_sub_group_block_write##width(global uint *block, uint##width data)          \
    {                                                                                              \
        WORDS(width) words = {data};                                                               \
        EACH_WORD(i, words)                                                                        \
        block[lane() + i * lanes()] = words.each[i];                                               \
    }                                                                                              \
    IMAGE_READ(width, read_only)                                                                   \
    IMAGE_READ(width, read_write)                                                                  \
    IMAGE_WRITE(width, write_only)                                                                 \
    IMAGE_WRITE(width, read_write)
BLOCKS()
BLOCKS(2)
BLOCKS(4)
BLOCKS(8)
