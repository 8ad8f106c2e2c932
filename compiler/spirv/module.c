#include "compiler/spirv/module.h"

#include "compiler/abi/protocol.h"
#include "compiler/ir/scratch.h"
#include "compiler/spirv/spirv.h"
#include "compiler/spirv/tools.h"
#include "compiler/spirv/validate.h"

#include <string.h>

struct indexer {
    struct spirv_module *module;
    const uint32_t *next;
    const char *problem;
};

static void decorate(struct spirv_module *module, uint32_t id, const uint32_t *words,
                     uint32_t group)
{
    struct spirv_decoration *decoration = SCRATCH_NEW(struct spirv_decoration, 1);
    *decoration = (struct spirv_decoration){words, group, module->entries[id].decorations};
    module->entries[id].decorations = decoration;
}

static void note(struct indexer *indexer, const struct spirv_instruction *instruction)
{
    struct spirv_module *module = indexer->module;
    const uint32_t *words = instruction->words;
    switch (instruction->opcode) {
    case SpvOpName:
        module->entries[words[0]].name = (const char *)(words + 1);
        break;
    case SpvOpDecorate:
    case SpvOpDecorateId:
        decorate(module, words[0], words + 1, 0);
        break;
    case SpvOpGroupDecorate:
        for (unsigned i = 1; i < instruction->count; i++)
            decorate(module, words[i], NULL, words[0]);
        break;
    case SpvOpExecutionMode:
    case SpvOpExecutionModeId:
        list_add(&module->entries[words[0]].modes, (void *)instruction);
        break;
    case SpvOpMemoryModel:
        if (words[1] != SpvMemoryModelOpenCL)
            indexer->problem = "its memory model is not OpenCL";
        else if (words[0] != SpvAddressingModelPhysical64)
            indexer->problem = "its addressing model is not Physical64";
        break;
    case SpvOpEntryPoint:
        if (words[0] != SpvExecutionModelKernel)
            indexer->problem = "it has an entry point that is not a kernel";
        break;
    default:
        break;
    }
}

static bool names_only_ids_in_bound(const spv_parsed_instruction_t *parsed, uint32_t bound)
{
    for (unsigned i = 0; i < parsed->num_operands; i++) {
        spv_operand_type_t type = parsed->operands[i].type;
        if (type >= SPV_OPERAND_TYPE_ID && type <= SPV_OPERAND_TYPE_SCOPE_ID &&
            parsed->words[parsed->operands[i].offset] >= bound)
            return false;
    }
    return true;
}

static spv_result_t add_instruction(void *argument, const spv_parsed_instruction_t *parsed)
{
    struct indexer *indexer = argument;
    struct spirv_module *module = indexer->module;
    if (!names_only_ids_in_bound(parsed, module->bound))
        return SPV_ERROR_INVALID_ID;
    unsigned skipped = 1 + (parsed->type_id != 0) + (parsed->result_id != 0);
    struct spirv_instruction *instruction = &module->instructions[module->count++];
    *instruction = (struct spirv_instruction){parsed->opcode, parsed->type_id, parsed->result_id,
                                              parsed->num_words - skipped, indexer->next + skipped};
    indexer->next += parsed->num_words;
    if (parsed->result_id)
        module->entries[parsed->result_id].definition = instruction;
    note(indexer, instruction);
    return SPV_SUCCESS;
}

static bool index_module(struct spirv_module *module, size_t word_count, FILE *log)
{
    size_t count = 0;
    for (size_t at = SPIRV_HEADER_WORDS; at < word_count; count++)
        at += module->words[at] >> SpvWordCountShift;
    // A last OpNop ends any look ahead.
    module->instructions = SCRATCH_NEW(struct spirv_instruction, count + 1);
    module->bound = module->words[3];
    module->entries = SCRATCH_NEW(struct spirv_entry, module->bound);
    struct indexer indexer = {module, module->words + SPIRV_HEADER_WORDS, NULL};
    spv_context context = spvContextCreate(SPV_ENV_UNIVERSAL_1_4);
    if (spvBinaryParse(context, &indexer, module->words, word_count, NULL, add_instruction, NULL))
        indexer.problem = "it has a malformed instruction";
    spvContextDestroy(context);
    if (indexer.problem)
        fprintf(log, "error: the SPIR-V module is not for this device: %s\n", indexer.problem);
    return !indexer.problem;
}

bool spirv_module_load(struct spirv_module *module, struct bytes bytes, FILE *log)
{
    if (bytes.size > WEFT_MAX_SOURCE_BYTES) {
        fprintf(log, "error: the SPIR-V module takes %zu bytes, and the limit is %d\n", bytes.size,
                WEFT_MAX_SOURCE_BYTES);
        return false;
    }
    if (bytes.size % sizeof(uint32_t) && spirv_is_tagged(bytes)) {
        fprintf(log, "error: invalid SPIR-V: %zu bytes are not a whole number of words\n",
                bytes.size);
        return false;
    }
    size_t count = bytes.size / sizeof(uint32_t);
    uint32_t *aligned = SCRATCH_NEW(uint32_t, count + 1);
    memcpy(aligned, bytes.data, count * sizeof(uint32_t));
    *module = (struct spirv_module){.words = aligned};
    return spirv_validate(aligned, count, log) && index_module(module, count, log);
}

// With a `first` operand, only a decoration that starts with it counts.
static const uint32_t *find(const struct spirv_module *module, uint32_t id, SpvDecoration kind,
                            const uint32_t *first)
{
    for (const struct spirv_decoration *each = module->entries[id].decorations; each;
         each = each->next) {
        const uint32_t *found = NULL;
        if (each->words && each->words[0] == kind && (!first || each->words[1] == *first))
            found = each->words + 1;
        else if (!each->words && module->entries[id].definition->opcode != SpvOpDecorationGroup)
            found = find(module, each->group, kind, first);
        if (found)
            return found;
    }
    return NULL;
}

const uint32_t *spirv_decoration(const struct spirv_module *module, uint32_t id, SpvDecoration kind)
{
    return find(module, id, kind, NULL);
}

bool spirv_has_attribute(const struct spirv_module *module, uint32_t id,
                         SpvFunctionParameterAttribute attribute)
{
    return find(module, id, SpvDecorationFuncParamAttr, &(uint32_t){attribute}) != NULL;
}

bool spirv_is_tagged(struct bytes bytes)
{
    uint32_t first = 0;
    if (bytes.size >= sizeof first)
        memcpy(&first, bytes.data, sizeof first);
    return first == SpvMagicNumber || first == __builtin_bswap32(SpvMagicNumber);
}
