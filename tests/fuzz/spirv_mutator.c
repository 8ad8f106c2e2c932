// A change to bytes seldom leaves a valid module. This changes whole instructions, and mostly a new
// copy of one, which nothing uses yet. So it gets past the validator far more often.
#define SPV_ENABLE_UTILITY_CODE
#include "compiler/spirv/reader.h"
#include "compiler/spirv/validate.h"
#include "tests/fuzz/fuzz.h"

#include <string.h>

enum { MOST_WORDS = 4096, LONGEST_COPY = 32, BOUND_WORD = 3, TRIES = 64 };

static struct {
    uint32_t words[MOST_WORDS];
    size_t size, room;
    size_t starts[MOST_WORDS]; // of the instructions
    size_t count;
    size_t first_function; // an index into `starts`
    unsigned seed;
} module;

struct parts {
    SpvOp opcode;
    size_t length;
    uint32_t *type, *result; // NULL when there is none
    size_t first_operand;
};

static uint32_t below(size_t limit)
{
    return (uint32_t)rand_r(&module.seed) % limit;
}

static struct parts parts_at(size_t start)
{
    uint32_t *words = module.words + start;
    struct parts parts = {.opcode = words[0] & SpvOpCodeMask,
                          .length = words[0] >> SpvWordCountShift};
    bool has_result, has_type;
    SpvHasResultAndType(parts.opcode, &has_result, &has_type);
    parts.first_operand = 1 + has_type + has_result;
    if (parts.first_operand <= parts.length) {
        parts.type = has_type ? words + 1 : NULL;
        parts.result = has_result ? words + 1 + has_type : NULL;
    }
    return parts;
}

static bool find_instructions(void)
{
    module.count = module.first_function = 0;
    for (size_t at = SPIRV_HEADER_WORDS, length; at < module.size; at += length) {
        length = module.words[at] >> SpvWordCountShift;
        if (!length || length > module.size - at)
            break;
        if (!module.first_function && parts_at(at).opcode == SpvOpFunction)
            module.first_function = module.count;
        module.starts[module.count++] = at;
    }
    return module.first_function;
}

// Replaces `removed` words by `added` others.
static bool splice(size_t at, size_t removed, const uint32_t *words, size_t added)
{
    if (module.size - removed + added > module.room)
        return false;
    memmove(module.words + at + added, module.words + at + removed,
            (module.size - at - removed) * sizeof *words);
    memcpy(module.words + at, words, added * sizeof *words);
    module.size += added - removed;
    return true;
}

// The id of a type or of a value that is defined before `end`. With a `type`, likely one of those.
static uint32_t pick_id(size_t end, bool is_value, uint32_t type)
{
    uint32_t id = 1;
    size_t count = 1;
    while (count < module.count && module.starts[count] < end)
        count++;
    for (int i = 0; i < TRIES; i++) {
        struct parts parts = parts_at(module.starts[below(count)]);
        if (!parts.result || !!parts.type != is_value)
            continue;
        id = *parts.result;
        if (!type || *parts.type == type)
            break;
    }
    return id;
}

// Another id of the same sort, or any number if the word is no id.
static uint32_t pick_like(uint32_t word, size_t end)
{
    for (size_t i = 0; i < module.count; i++) {
        struct parts parts = parts_at(module.starts[i]);
        if (parts.result && *parts.result == word)
            return pick_id(end, parts.type, parts.type && below(2) ? *parts.type : 0);
    }
    return below(256);
}

static uint32_t pick_number(uint32_t word)
{
    static const uint32_t edges[] = {0,  1,      2,       3,         16,       17,
                                     64, 0xffff, 0x10000, INT32_MAX, 1U << 31, UINT32_MAX};
    switch (below(4)) {
    case 0:
        return edges[below(sizeof edges / sizeof *edges)];
    case 1:
        return word ^ 1U << below(32);
    case 2:
        return below(206); // the instructions of OpenCL.std, and most enumerations
    default:
        return word + below(9) - 4;
    }
}

// One that the reader knows, mostly from the same part of it.
static SpvOp pick_opcode(SpvOp opcode)
{
    static const struct spirv_rule *const families[] = {
        spirv_arithmetic_rules, spirv_atomic_rules,     spirv_composite_rules, spirv_constant_rules,
        spirv_control_rules,    spirv_conversion_rules, spirv_group_rules,     spirv_image_rules,
        spirv_memory_rules,     spirv_preamble_rules,   spirv_type_rules};
    enum { FAMILIES = sizeof families / sizeof *families };
    const struct spirv_rule *chosen = families[below(FAMILIES)];
    for (size_t i = below(4) ? 0 : FAMILIES; i < FAMILIES; i++)
        for (const struct spirv_rule *rule = families[i]; rule->translate; rule++)
            if (rule->opcode == opcode)
                chosen = families[i];
    size_t count = 1;
    while (chosen[count].translate)
        count++;
    return chosen[below(count)].opcode;
}

static void change(size_t start)
{
    struct parts parts = parts_at(start);
    uint32_t *words = module.words + start;
    size_t operands = parts.length > parts.first_operand ? parts.length - parts.first_operand : 0;
    uint32_t *operand = operands ? words + parts.first_operand + below(operands) : NULL;
    uint32_t choice = below(16);
    if (choice < 6 && operand) {
        *operand = pick_like(*operand, start);
    } else if (choice < 9 && operand) {
        *operand = pick_number(*operand);
    } else if (choice < 11 && parts.type) {
        *parts.type = pick_id(start, false, 0);
    } else if (choice < 14) {
        words[0] = parts.length << SpvWordCountShift | pick_opcode(parts.opcode);
    } else if (choice < 15 && operand) {
        splice(operand - module.words, 1, words, 0);
        words[0] -= 1 << SpvWordCountShift;
    } else if (splice(start + parts.length, 0,
                      &(uint32_t){below(2) ? pick_id(start, true, 0) : below(4)}, 1)) {
        words[0] += 1 << SpvWordCountShift;
    }
    find_instructions();
}

// Returns where the copy is.
static size_t duplicate(size_t start)
{
    struct parts parts = parts_at(start);
    uint32_t copy[LONGEST_COPY];
    if (parts.length > LONGEST_COPY)
        return start;
    memcpy(copy, module.words + start, parts.length * sizeof *copy);
    if (parts.result)
        copy[parts.first_operand - 1] = module.words[BOUND_WORD]++;
    bool is_added = splice(start + parts.length, 0, copy, parts.length);
    find_instructions();
    return is_added ? start + parts.length : start;
}

// The validator does not look at the operands of OpSpecConstantOp.
static void add_constant_operation(size_t start)
{
    struct parts parts = parts_at(start);
    if (!parts.type || parts.length >= LONGEST_COPY)
        return;
    size_t end = module.starts[module.first_function];
    uint32_t words[LONGEST_COPY] = {(parts.length + 1) << SpvWordCountShift | SpvOpSpecConstantOp,
                                    below(2) ? *parts.type : pick_id(end, false, 0),
                                    module.words[BOUND_WORD]++, parts.opcode};
    for (size_t i = parts.first_operand; i < parts.length; i++) {
        uint32_t word = module.words[start + i];
        words[i + 1] = word < 4 ? word : pick_like(word, end);
    }
    splice(end, 0, words, parts.length + 1);
}

static void mutate(void)
{
    size_t first = below(3) ? module.first_function : 0;
    size_t start = module.starts[first + below(module.count - first)];
    uint32_t choice = below(16);
    if (choice < 2) {
        splice(start, parts_at(start).length, &choice, 0);
    } else if (choice < 4) {
        add_constant_operation(start);
    } else {
        start = choice < 9 ? start : duplicate(start);
        do
            change(start);
        while (module.first_function && !below(3));
    }
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed)
{
    module.seed = seed;
    module.room = room / sizeof(uint32_t) < MOST_WORDS ? room / sizeof(uint32_t) : MOST_WORDS;
    module.size = size / sizeof(uint32_t);
    if (!module.size || module.size > module.room)
        return size;
    memcpy(module.words, data, module.size * sizeof(uint32_t));
    if (below(64) && find_instructions()) {
        mutate();
    } else {
        uint32_t *word = &module.words[below(module.size)];
        *word = pick_number(*word);
    }
    memcpy(data, module.words, module.size * sizeof(uint32_t));
    return module.size * sizeof(uint32_t);
}
