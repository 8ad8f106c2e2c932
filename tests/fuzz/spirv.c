// SPIR-V modules. The reader must refuse one, or give LLVM something that it can write out.
#include "compiler/spirv/spirv.h"
#include "tests/fuzz/fuzz.h"

#include <llvm-c/BitWriter.h>
#include <spirv/unified1/spirv.h>
#include <string.h>

// Validation takes most of the time, so it is done a second time only where that finds something.
static bool has_specialisations(struct bytes bytes)
{
    uint32_t decoration[3]; // opcode, target, kind
    for (size_t at = 0; at + sizeof decoration <= bytes.size; at += sizeof *decoration) {
        memcpy(decoration, bytes.data + at, sizeof decoration);
        if ((decoration[0] & SpvOpCodeMask) == SpvOpDecorate &&
            decoration[2] == SpvDecorationSpecId)
            return true;
    }
    return false;
}

static bool is_valid(struct bytes bytes)
{
    struct wire_writer answer = {0};
    spirv_describe(bytes, &answer, fuzz_log());
    struct wire_reader reader = {.rest = wire_written(&answer)};
    bool valid = wire_get_number(&reader);
    for (size_t count = wire_get_count(&reader); count; count--) {
        uint64_t constant[4]; // id, Boolean?, size, offset
        wire_get_raw(&reader, constant, sizeof constant);
        fuzz_require(constant[2] && constant[2] + constant[3] <= bytes.size,
                     "a specialisation constant lies within the module");
    }
    free(answer.data);
    return valid;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct bytes bytes = {(const char *)data, size};
    if (has_specialisations(bytes) && !is_valid(bytes))
        return 0;
    LLVMContextRef context = LLVMContextCreate();
    LLVMModuleRef module = spirv_read(context, bytes, &(struct options){0}, fuzz_log());
    if (module)
        LLVMDisposeMemoryBuffer(LLVMWriteBitcodeToMemoryBuffer(module));
    LLVMContextDispose(context);
    return 0;
}
