// What a module declares that it needs, and the instructions that leave no code.
#include "compiler/abi/spirv.h"
#include "compiler/spirv/newer.h"
#include "compiler/spirv/reader.h"
#include "compiler/spirv/validate.h"

#define CAPABILITY_ROW(name, needs) {SpvCapability##name, needs},
#define NUMBERED_ROW(number, needs) {number, needs},
#define EXTENSION_ROW(name, needs) {#name, needs},

static LLVMValueRef check_capability(const struct spirv_step *step)
{
    static const struct {
        uint32_t capability;
        const char *needs;
    } rows[] = {WEFT_SPIRV_CAPABILITIES(CAPABILITY_ROW)
                    WEFT_SPIRV_NEWER_CAPABILITIES(NUMBERED_ROW)};
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++)
        if (rows[i].capability == spirv_word(step, 0) && weft_spirv_is_offered(rows[i].needs))
            return NULL;
    const char *name = spirv_capability_name(spirv_word(step, 0));
    if (name)
        spirv_fail(step->reader, "this device does not have the capability %s", name);
    // Whatever it allows, and that is more than a hint, fails where it is used.

    fprintf(step->reader->log, "warning: this device does not know the capability %u\n",
            spirv_word(step, 0));
    return NULL;
}

static LLVMValueRef check_extension(const struct spirv_step *step)
{
    static const struct {
        const char *name;
        const char *needs;
    } rows[] = {WEFT_SPIRV_EXTENSIONS(EXTENSION_ROW)};
    const char *name = (const char *)step->instruction->words;
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++)
        if (!strcmp(rows[i].name, name) && weft_spirv_is_offered(rows[i].needs))
            return NULL;
    fprintf(step->reader->log, "warning: this device does not have the extension %s\n", name);
    return NULL;
}

// Kernels share functions, so one that forbids contraction does so for all, as does a library.
// Every entry point comes before any execution mode.
static LLVMValueRef note_entry_point(const struct spirv_step *step)
{
    step->reader->may_contract = true;
    return NULL;
}

static LLVMValueRef note_mode(const struct spirv_step *step)
{
    if (spirv_word(step, 1) == SpvExecutionModeContractionOff ||
        spirv_word(step, 1) == SPIRV_MODE_FAST_MATH_DEFAULT)
        step->reader->may_contract = false;
    return NULL;
}

// A vendor's decoration may change what code means, so only those that are known pass.
static LLVMValueRef check_decoration(const struct spirv_step *step)
{
    static const uint32_t known[] = {
        SpvDecorationUserSemantic,           SpvDecorationAliasScopeINTEL,
        SpvDecorationNoAliasINTEL,           SpvDecorationBufferLocationINTEL,
        SPIRV_DECORATION_EARLY_HOST_ACCESS,  SPIRV_DECORATION_EARLY_INIT_MODE,
        SPIRV_DECORATION_IMPLEMENT_IN_CSR,   SPIRV_DECORATION_HOST_ACCESS,
        SPIRV_DECORATION_INIT_MODE,          SPIRV_DECORATION_CACHE_CONTROL_LOAD,
        SPIRV_DECORATION_CACHE_CONTROL_STORE};
    uint32_t kind = spirv_word(step, 1);
    bool is_known = kind < SPIRV_DECORATION_FIRST_VENDOR;
    for (size_t i = 0; i < sizeof known / sizeof *known; i++)
        is_known |= known[i] == kind;
    if (!is_known)
        spirv_fail(step->reader, "this device does not have the decoration %u", kind);
    return NULL;
}

static LLVMValueRef skip(const struct spirv_step *step)
{
    (void)step;
    return NULL;
}

const struct spirv_rule spirv_preamble_rules[] = {
    {SpvOpCapability, .translate = check_capability},
    {SpvOpExtension, .translate = check_extension},
    {SpvOpEntryPoint, .translate = note_entry_point},
    {SpvOpExecutionMode, .translate = note_mode},
    {SpvOpExecutionModeId, .translate = note_mode},
    {SpvOpDecorate, .translate = check_decoration},
    {SpvOpDecorateId, .translate = check_decoration},
    // These are looked up by what they describe.
    {SpvOpDecorationGroup, .translate = skip},
    {SpvOpExtInstImport, .translate = skip},
    {SpvOpGroupDecorate, .translate = skip},
    {SpvOpMemoryModel, .translate = skip},
    {SpvOpName, .translate = skip},
    {SpvOpSampledImage, .translate = skip},
    {SpvOpString, .translate = skip},
    // These are remarks and hints. Lanes take both ways of a branch, however likely each is, and an
    // assumption need not hold in a lane that is off.
    {SpvOpAssumeTrueKHR, .translate = skip},
    {SpvOpDecorateString, .translate = skip},
    {SpvOpGroupMemberDecorate, .translate = skip},
    {SpvOpMemberDecorate, .translate = skip},
    {SpvOpMemberDecorateString, .translate = skip},
    {SpvOpMemberName, .translate = skip},
    {SpvOpModuleProcessed, .translate = skip},
    {SpvOpNop, .translate = skip},
    {SpvOpSource, .translate = skip},
    {SpvOpSourceContinued, .translate = skip},
    {SpvOpSourceExtension, .translate = skip},
    {0},
};
