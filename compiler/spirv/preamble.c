// What a module declares that it needs, and the instructions that leave no code.
#include "compiler/abi/spirv.h"
#include "compiler/spirv/reader.h"
#include "compiler/spirv/tools.h"

#define CAPABILITY_ROW(name, needs) {SpvCapability##name, needs},
#define EXTENSION_ROW(name, needs) {#name, needs},

// The name of a capability, which SPIRV-Tools gives out only as part of a listing.
static const char *capability_name(uint32_t capability)
{
    const uint32_t words[] = {
        SpvMagicNumber, 0x10000, 0, 1, 0, 2 << SpvWordCountShift | SpvOpCapability, capability};
    spv_context context = spvContextCreate(SPV_ENV_UNIVERSAL_1_4);
    spv_text text = NULL;
    spvBinaryToText(context, words, sizeof words / sizeof *words,
                    SPV_BINARY_TO_TEXT_OPTION_NO_HEADER, &text, NULL);
    const char *name = text ? text->str + strlen("OpCapability ") : "";
    name = scratch_format("%.*s", (int)strcspn(name, "\n"), name);
    spvTextDestroy(text);
    spvContextDestroy(context);
    return name;
}

static LLVMValueRef check_capability(const struct spirv_step *step)
{
    static const struct {
        SpvCapability capability;
        const char *needs;
    } rows[] = {WEFT_SPIRV_CAPABILITIES(CAPABILITY_ROW)};
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++)
        if (rows[i].capability == spirv_word(step, 0) && weft_spirv_is_offered(rows[i].needs))
            return NULL;
    spirv_fail(step->reader, "this device does not have the capability %s",
               capability_name(spirv_word(step, 0)));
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
    spirv_fail(step->reader, "this device does not have the extension %s", name);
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
    if (spirv_word(step, 1) == SpvExecutionModeContractionOff)
        step->reader->may_contract = false;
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
    // These are looked up by what they describe.
    {SpvOpDecorate, .translate = skip},
    {SpvOpDecorateId, .translate = skip},
    {SpvOpDecorationGroup, .translate = skip},
    {SpvOpExecutionModeId, .translate = skip},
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
    {SpvOpLoopMerge, .translate = skip},
    {SpvOpMemberDecorate, .translate = skip},
    {SpvOpMemberDecorateString, .translate = skip},
    {SpvOpMemberName, .translate = skip},
    {SpvOpModuleProcessed, .translate = skip},
    {SpvOpNop, .translate = skip},
    {SpvOpSelectionMerge, .translate = skip},
    {SpvOpSource, .translate = skip},
    {SpvOpSourceContinued, .translate = skip},
    {SpvOpSourceExtension, .translate = skip},
    {0},
};
