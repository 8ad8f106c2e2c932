#include "compiler/spirv/validate.h"

#include "compiler/abi/spirv.h"
#include "compiler/ir/scratch.h"
#include "compiler/spirv/instructions.h"
#include "compiler/spirv/newer.h"
#include "compiler/spirv/spirv.h"
#include "compiler/spirv/tools.h"

#include <spirv/unified1/OpenCL.std.h>

// From the specification's universal limits.
#define HIGHEST_BOUND 4194303

bool spirv_check_header(const uint32_t *words, size_t count, FILE *log)
{
    if (count < SPIRV_HEADER_WORDS || words[0] != SpvMagicNumber) {
        bool is_swapped = count && words[0] == __builtin_bswap32(SpvMagicNumber);
        fputs(is_swapped ? "error: the SPIR-V module is not in this machine's byte order\n"
                         : "error: this is not SPIR-V: it does not start with that header\n",
              log);
        return false;
    }
    unsigned major = words[1] >> 16;
    unsigned minor = (words[1] >> 8) & 0xff;
    if (major != 1 || minor > WEFT_SPIRV_LAST_MINOR) {
        fprintf(log, "error: the module is SPIR-V %u.%u, and this device reads 1.0 to 1.%d\n",
                major, minor, WEFT_SPIRV_LAST_MINOR);
        return false;
    }
    if (words[3] > HIGHEST_BOUND)
        fprintf(log, "error: the SPIR-V module has %u ids, and the limit is %d\n", words[3],
                HIGHEST_BOUND);
    return words[3] <= HIGHEST_BOUND;
}

// SPIRV-Tools gives out the name only as part of a listing.
const char *spirv_capability_name(uint32_t capability)
{
    const uint32_t words[] = {
        SpvMagicNumber, 0x10000, 0, 1, 0, 2 << SpvWordCountShift | SpvOpCapability, capability};
    spv_context context = spvContextCreate(SPV_ENV_UNIVERSAL_1_6);
    spv_text text = NULL;
    spvBinaryToText(context, words, sizeof words / sizeof *words,
                    SPV_BINARY_TO_TEXT_OPTION_NO_HEADER, &text, NULL);
    const char *name = text ? text->str + strlen("OpCapability ") : NULL;
    name = name ? scratch_format("%.*s", (int)strcspn(name, "\n"), name) : NULL;
    spvTextDestroy(text);
    spvContextDestroy(context);
    return name;
}

// The validator refuses much that compilers write and that does no harm, so it is shown a copy of
// the module in which those things are left out or put another way.

static bool is_hidden(const struct spirv_module *module, const struct spirv_instruction *each)
{
    const uint32_t *words = each->words;
    switch (each->opcode) {
    case SpvOpCapability:
        return each->count == 1 && words[0] > SpvCapabilityShaderLayer &&
               !spirv_capability_name(words[0]);
    case SpvOpEntryPoint: // whose interface is often incomplete
    case SpvOpExecutionMode:
    case SpvOpExecutionModeId:
        return true;
    case SpvOpExtInstImport:
        return spirv_is_debug_set(each);
    case SpvOpName:
        return each->count && words[0] < module->bound &&
               (!spirv_definition(module, words[0]) ||
                spirv_is_debug_set(spirv_definition(module, words[0])));
    case SpvOpDecorate:
    case SpvOpDecorateId:
    case SpvOpDecorateString:
        return each->count > 1 && (words[1] >= SPIRV_DECORATION_FIRST_VENDOR ||
                                   (words[1] == SpvDecorationFuncParamAttr && each->count == 3 &&
                                    words[2] > SpvFunctionParameterAttributeNoReadWrite));
    case SpvOpMemberDecorate:
    case SpvOpMemberDecorateString:
        return each->count > 2 && words[2] >= SPIRV_DECORATION_FIRST_VENDOR;
    default:
        return false;
    }
}

// Khronos's translator names a parent once for each edge, as LLVM does.
static unsigned drop_repeated_parents(const struct spirv_module *module, uint32_t *words,
                                      unsigned count)
{
    struct map seen = {0};
    unsigned kept = 0;
    for (unsigned i = 0; i + 1 < count; i += 2) {
        const void *parent = &module->entries[words[i + 1] < module->bound ? words[i + 1] : 0];
        const uint32_t *earlier = map_get(&seen, parent);
        if (earlier && earlier[0] == words[i] && earlier[1] == words[i + 1])
            continue;
        map_put(&seen, parent, &words[kept]);
        words[kept++] = words[i];
        words[kept++] = words[i + 1];
    }
    return count % 2 ? count : kept;
}

static unsigned drop_alias_scopes(const uint32_t *words, unsigned count, unsigned first_mask)
{
    bool has_scopes = first_mask < count && words[first_mask] & SPIRV_ALIAS_MASKS;
    return has_scopes ? first_mask : count;
}

static bool is_word_type(const struct spirv_module *module, uint32_t id)
{
    const struct spirv_instruction *type = spirv_definition(module, id);
    return type && type->opcode == SpvOpTypeInt && type->count && type->words[0] == 32;
}

// Changes the copy of an instruction, whose operands are `words`. They have room for one more.
static void restate(const struct spirv_module *module, struct spirv_instruction *copy,
                    uint32_t *words)
{
    unsigned count = copy->count;
    switch ((unsigned)copy->opcode) {
    case SpvOpConstantNull: // clang has one as the index of a member
        if (!count && is_word_type(module, copy->type))
            *copy = (struct spirv_instruction){SpvOpConstant, copy->type, copy->result, 1, words};
        break;
    case SpvOpExtInst: // the format may be a whole array, or in any memory
        if (count > 2 && words[1] == OpenCLstd_Printf)
            *copy = (struct spirv_instruction){SpvOpUndef, copy->type, copy->result, 0, words};
        break;
    case SpvOpAtomicCompareExchange: // SYCL may ask for release semantics when it fails
    case SpvOpAtomicCompareExchangeWeak:
        if (count == 6) {
            words[3] = words[4];
            *copy =
                (struct spirv_instruction){SpvOpAtomicExchange, copy->type, copy->result, 4, words};
        }
        break;
    case SPIRV_OP_ARITHMETIC_FENCE:
        copy->opcode = SpvOpCopyObject;
        break;
    case SpvOpPhi:
        copy->count = drop_repeated_parents(module, words, count);
        break;
    case SpvOpFunction:
        words[0] &= ~(uint32_t)SpvFunctionControlOptNoneINTELMask;
        break;
    case SpvOpDecorate:
        if (count == 3 && words[1] == SpvDecorationFPFastMathMode)
            words[2] &= UINT16_MAX;
        break;
    case SpvOpLoad:
        copy->count = drop_alias_scopes(words, count, 1);
        break;
    case SpvOpStore:
    case SpvOpCopyMemory:
        copy->count = drop_alias_scopes(words, count, 2);
        break;
    case SpvOpCopyMemorySized:
        copy->count = drop_alias_scopes(words, count, 3);
        break;
    default:
        break;
    }
}

static spv_const_binary_t copy_for_validator(const struct spirv_module *module)
{
    size_t size = SPIRV_HEADER_WORDS + 2;
    for (size_t i = 0; i < module->count; i++)
        size += 4 + module->instructions[i].count;
    uint32_t *words = SCRATCH_NEW(uint32_t, size), *next = words + SPIRV_HEADER_WORDS;
    memcpy(words, module->words, SPIRV_HEADER_WORDS * sizeof *words);
    // Only a library may have no entry point.
    *next++ = 2 << SpvWordCountShift | SpvOpCapability;
    *next++ = SpvCapabilityLinkage;
    for (size_t i = 0; i < module->count; i++) {
        struct spirv_instruction copy = module->instructions[i];
        if (is_hidden(module, &copy))
            continue;
        uint32_t *start = next++;
        if (copy.type)
            *next++ = copy.type;
        if (copy.result)
            *next++ = copy.result;
        memcpy(next, copy.words, copy.count * sizeof *next);
        next[copy.count] = 0;
        restate(module, &copy, next);
        next += copy.count;
        *start = (uint32_t)(next - start) << SpvWordCountShift | copy.opcode;
    }
    return (spv_const_binary_t){words, (size_t)(next - words)};
}

bool spirv_validate(const struct spirv_module *module, FILE *log)
{
    // Its OpenCL environments stop at SPIR-V 1.2, and know none of the extensions.
    spv_context context = spvContextCreate(SPV_ENV_UNIVERSAL_1_6);
    spv_const_binary_t binary = copy_for_validator(module);
    spv_diagnostic diagnostic = NULL;
    bool is_valid = spvValidate(context, &binary, &diagnostic) == SPV_SUCCESS;
    if (!is_valid) {
        const char *message = diagnostic ? diagnostic->error : "the validator gave no reason";
        fprintf(log, "error: invalid SPIR-V: %s%s", message,
                *message && message[strlen(message) - 1] == '\n' ? "" : "\n");
    }
    spvDiagnosticDestroy(diagnostic);
    spvContextDestroy(context);
    return is_valid;
}
