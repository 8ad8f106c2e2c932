#define SPV_ENABLE_UTILITY_CODE

#include "compiler/spirv/instructions.h"

#include "compiler/spirv/newer.h"
#include "compiler/spirv/spirv.h"

#include <string.h>

// The header has only an inline definition.
extern inline void SpvHasResultAndType(SpvOp opcode, bool *hasResult, bool *hasResultType);

const char *spirv_string(const struct spirv_instruction *instruction, unsigned operand)
{
    const uint32_t *start = instruction->words + operand;
    bool ends = operand < instruction->count &&
                memchr(start, 0, (instruction->count - operand) * sizeof *start);
    return ends ? (const char *)start : NULL;
}

const struct spirv_instruction *spirv_definition(const struct spirv_module *module, uint32_t id)
{
    return id < module->bound ? module->entries[id].definition : NULL;
}

bool spirv_is_debug_set(const struct spirv_instruction *import)
{
    const char *name =
        import && import->opcode == SpvOpExtInstImport ? spirv_string(import, 0) : NULL;
    return name &&
           (!strncmp(name, "NonSemantic.", strlen("NonSemantic.")) || !strcmp(name, "DebugInfo") ||
            !strcmp(name, "OpenCL.DebugInfo.100") || !strcmp(name, "SPIRV.debug"));
}

static bool is_remark(const struct spirv_module *module, const struct spirv_instruction *each)
{
    switch ((unsigned)each->opcode) {
    case SpvOpExtInst:
    case SPIRV_OP_EXT_INST_WITH_FORWARD_REFS:
        return each->count && spirv_is_debug_set(spirv_definition(module, each->words[0]));
    case SpvOpLoopMerge:
    case SpvOpSelectionMerge:
    case SpvOpLoopControlINTEL:
    case SpvOpAliasDomainDeclINTEL:
    case SpvOpAliasScopeDeclINTEL:
    case SpvOpAliasScopeListDeclINTEL:
        return true;
    default:
        return false;
    }
}

static bool are_ids(const struct spirv_module *module, const struct spirv_instruction *each,
                    unsigned first, unsigned end)
{
    for (unsigned i = first; i < end; i++)
        if (i >= each->count || !each->words[i] || each->words[i] >= module->bound)
            return false;
    return true;
}

// The validator never sees a remark. One that is too long may have swallowed real instructions.
static bool is_whole_remark(const struct spirv_module *module, const struct spirv_instruction *each)
{
    const uint32_t *words = each->words;
    // Each loop control above the first three has an operand, and a vendor's may have any number.
    switch ((unsigned)each->opcode) {
    case SpvOpSelectionMerge:
        return each->count == 2 && are_ids(module, each, 0, 1) && words[1] <= 3;
    case SpvOpLoopMerge:
        return each->count >= 3 && are_ids(module, each, 0, 2) &&
               (words[2] > UINT16_MAX ||
                each->count == 3U + (unsigned)__builtin_popcount(words[2] >> 3));
    case SpvOpLoopControlINTEL:
        return each->count >= 1 &&
               (words[0] > UINT16_MAX ||
                each->count == 1U + (unsigned)__builtin_popcount(words[0] >> 3));
    case SpvOpExtInst:
    case SPIRV_OP_EXT_INST_WITH_FORWARD_REFS: // the older debug sets have literals too
        return strncmp(spirv_string(spirv_definition(module, words[0]), 0), "NonSemantic.",
                       strlen("NonSemantic.")) != 0 ||
               are_ids(module, each, 2, each->count);
    default:
        return are_ids(module, each, 0, each->count);
    }
}

// Returns NULL, or what is wrong with it.
static const char *cut_one(const struct spirv_module *module, const uint32_t *words, size_t left,
                           struct spirv_instruction *instruction)
{
    SpvOp opcode = words[0] & SpvOpCodeMask;
    unsigned length = words[0] >> SpvWordCountShift;
    bool has_result, has_type;
    SpvHasResultAndType(opcode, &has_result, &has_type);
    if ((unsigned)opcode == SPIRV_OP_EXT_INST_WITH_FORWARD_REFS ||
        (unsigned)opcode == SPIRV_OP_ARITHMETIC_FENCE)
        has_result = has_type = true;
    unsigned skipped = 1U + has_type + has_result;
    if (length < skipped || length > left)
        return length > left ? "runs past the module's end" : "has too few words";
    *instruction = (struct spirv_instruction){opcode, has_type ? words[1] : 0,
                                              has_result ? words[skipped - 1] : 0, length - skipped,
                                              words + skipped};
    if ((has_type && !instruction->type) || (has_result && !instruction->result) ||
        instruction->type >= module->bound || instruction->result >= module->bound)
        return "has an id that is zero or past the bound";
    bool is_damaged = is_remark(module, instruction) && !is_whole_remark(module, instruction);
    return is_damaged ? "has the wrong operands" : NULL;
}

static void note_definitions(struct spirv_module *module, const struct spirv_instruction *first,
                             const struct spirv_instruction *end)
{
    for (; first < end; first++)
        if (first->result)
            module->entries[first->result].definition = first;
}

// ---- The order of blocks

struct block {
    const struct spirv_instruction *first, *end;
    bool is_reached, is_passed;
};

struct layout {
    const struct spirv_module *module;
    struct map blocks; // by label
    struct list placed;
};

// A block that was passed over is placed as soon as one that leads to it is.
static void reach(struct layout *layout, uint32_t label)
{
    const struct spirv_instruction *definition = spirv_definition(layout->module, label);
    struct block *block = definition ? map_get(&layout->blocks, definition) : NULL;
    if (!block || block->is_reached)
        return;
    block->is_reached = true;
    if (block->is_passed)
        list_add(&layout->placed, block);
}

static void reach_successors(struct layout *layout, const struct block *block)
{
    const struct spirv_instruction *last = block->end - 1;
    while (last->opcode == SpvOpLine || last->opcode == SpvOpNoLine)
        last--;
    if (last->opcode < SpvOpBranch || last->opcode > SpvOpSwitch || !last->count)
        return;
    const struct spirv_instruction *tested = spirv_definition(layout->module, last->words[0]);
    const struct spirv_instruction *type =
        tested ? spirv_definition(layout->module, tested->type) : NULL;
    bool is_long = type && type->count && type->words[0] > 32;
    unsigned step = last->opcode == SpvOpSwitch ? 2U + is_long : 1;
    unsigned end = last->opcode == SpvOpSwitch || last->count < 3 ? last->count : 3;
    for (unsigned i = last->opcode != SpvOpBranch; i < end; i += step)
        reach(layout, last->words[i]);
}

// Any order in which a block follows one of its predecessors has its dominators before it.
static void order_blocks(struct spirv_module *module, struct spirv_instruction *first,
                         struct spirv_instruction *end)
{
    struct layout layout = {.module = module};
    struct list written = {0};
    for (const struct spirv_instruction *each = first; each < end; each++) {
        if (each->opcode == SpvOpLabel) {
            struct block *block = SCRATCH_NEW(struct block, 1);
            *block = (struct block){.first = each, .is_reached = each == first};
            map_put(&layout.blocks, each, block);
            list_add(&written, block);
        }
        ((struct block *)written.items[written.count - 1])->end = each + 1;
    }
    unsigned followed = 0;
    LIST_EACH (struct block *, block, written) {
        block->is_passed = true;
        if (block->is_reached)
            list_add(&layout.placed, block);
        while (followed < layout.placed.count)
            reach_successors(&layout, layout.placed.items[followed++]);
    }
    LIST_EACH (struct block *, block, written)
        if (!block->is_reached)
            list_add(&layout.placed, block);
    if (!memcmp((void *)written.items, (void *)layout.placed.items, written.count * sizeof(void *)))
        return;
    struct spirv_instruction *copy = SCRATCH_NEW(struct spirv_instruction, (size_t)(end - first));
    size_t count = 0;
    LIST_EACH (const struct block *, block, layout.placed)
        for (const struct spirv_instruction *each = block->first; each < block->end; each++)
            copy[count++] = *each;
    memcpy(first, copy, count * sizeof *copy);
    note_definitions(module, first, end);
}

static void order_all_blocks(struct spirv_module *module)
{
    struct spirv_instruction *first = NULL, *end = module->instructions + module->count;
    for (struct spirv_instruction *each = module->instructions; each < end; each++) {
        if (each->opcode == SpvOpLabel && !first)
            first = each;
        if (each->opcode == SpvOpFunctionEnd && first)
            order_blocks(module, first, each);
        if (each->opcode == SpvOpFunctionEnd || each->opcode == SpvOpFunction)
            first = NULL;
    }
}

bool spirv_cut_instructions(struct spirv_module *module, size_t word_count, FILE *log)
{
    size_t most = 0;
    for (size_t at = SPIRV_HEADER_WORDS, length = 1; at < word_count && length;
         at += length, most++)
        length = module->words[at] >> SpvWordCountShift;
    // A last OpNop ends any look ahead.
    module->instructions = SCRATCH_NEW(struct spirv_instruction, most + 1);
    module->bound = module->words[3];
    module->entries = SCRATCH_NEW(struct spirv_entry, module->bound);
    for (size_t at = SPIRV_HEADER_WORDS; at < word_count;
         at += module->words[at] >> SpvWordCountShift) {
        struct spirv_instruction instruction;
        const char *problem = cut_one(module, module->words + at, word_count - at, &instruction);
        if (problem) {
            fprintf(log, "error: invalid SPIR-V: the instruction at word %zu %s\n", at, problem);
            return false;
        }
        if (is_remark(module, &instruction))
            continue;
        struct spirv_instruction *kept = &module->instructions[module->count++];
        *kept = instruction;
        note_definitions(module, kept, kept + 1);
    }
    order_all_blocks(module);
    return true;
}
