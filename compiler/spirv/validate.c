#include "compiler/spirv/validate.h"

#include "compiler/abi/spirv.h"
#include "compiler/ir/scratch.h"
#include "compiler/spirv/tools.h"

#include <spirv/unified1/OpenCL.std.h>

// From the specification's universal limits.
#define HIGHEST_BOUND 4194303

static bool check_header(const uint32_t *words, size_t count, FILE *log)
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

// Clang writes two harmless things that this validator refuses. So it is shown a copy
// of the module in which they are put another way.
enum role { ROLE_NONE, ROLE_INT, ROLE_ARRAY, ROLE_ARRAY_POINTER, ROLE_ARRAY_ADDRESS };

struct roles {
    uint8_t *of;
    uint32_t bound;
};

static enum role role_of(struct roles roles, uint32_t id)
{
    return id < roles.bound ? roles.of[id] : ROLE_NONE;
}

static void note_role(struct roles roles, const uint32_t *words, size_t length)
{
    if (length < 4 || words[1] >= roles.bound)
        return;
    SpvOp opcode = words[0] & SpvOpCodeMask;
    if (opcode == SpvOpTypeInt && words[2] == 32)
        roles.of[words[1]] = ROLE_INT;
    else if (opcode == SpvOpTypeArray)
        roles.of[words[1]] = ROLE_ARRAY;
    else if (opcode == SpvOpTypePointer && role_of(roles, words[3]) == ROLE_ARRAY)
        roles.of[words[1]] = ROLE_ARRAY_POINTER;
    else if (opcode == SpvOpVariable && role_of(roles, words[1]) == ROLE_ARRAY_POINTER &&
             words[2] < roles.bound)
        roles.of[words[2]] = ROLE_ARRAY_ADDRESS;
}

// Returns the instruction's new length. A zero follows it.
static size_t restate(struct roles roles, uint32_t *words, size_t length)
{
    SpvOp opcode = words[0] & SpvOpCodeMask;
    // A null integer as the index of a member.
    if (opcode == SpvOpConstantNull && length == 3 && role_of(roles, words[1]) == ROLE_INT) {
        words[0] = 4 << SpvWordCountShift | SpvOpConstant;
        return 4;
    }
    // A whole array as the format of printf. The reader checks the operands that this hides.
    if (opcode == SpvOpExtInst && length > 5 && words[4] == OpenCLstd_Printf &&
        role_of(roles, words[5]) == ROLE_ARRAY_ADDRESS) {
        memset(words + 3, 0, (length - 3) * sizeof *words);
        words[0] = 3 << SpvWordCountShift | SpvOpUndef;
        return 3;
    }
    return length;
}

static spv_const_binary_t copy_for_validator(const uint32_t *words, size_t count)
{
    struct roles roles = {SCRATCH_NEW(uint8_t, words[3]), words[3]};
    uint32_t *copy = SCRATCH_NEW(uint32_t, count + count / 3);
    memcpy(copy, words, SPIRV_HEADER_WORDS * sizeof *words);
    size_t size = SPIRV_HEADER_WORDS;
    for (size_t at = size, length; at < count; at += length) {
        length = words[at] >> SpvWordCountShift;
        bool is_whole = length && length <= count - at;
        length = is_whole ? length : count - at;
        memcpy(copy + size, words + at, length * sizeof *words);
        note_role(roles, words + at, length);
        size += is_whole ? restate(roles, copy + size, length) : length;
    }
    return (spv_const_binary_t){copy, size};
}

bool spirv_validate(const uint32_t *words, size_t count, FILE *log)
{
    if (!check_header(words, count, log))
        return false;
    // Its OpenCL environments stop at SPIR-V 1.2, and know none of the extensions.
    spv_context context = spvContextCreate(SPV_ENV_UNIVERSAL_1_4);
    spv_const_binary_t binary = copy_for_validator(words, count);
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
