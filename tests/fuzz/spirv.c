// SPIR-V modules. The reader must refuse one, or give LLVM something that it can write out.
#include "compiler/spirv/spirv.h"
#include "tests/fuzz/fuzz.h"

#include <llvm-c/BitWriter.h>
#include <string.h>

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
    if (!is_valid(bytes))
        return 0;
    LLVMContextRef context = LLVMContextCreate();
    LLVMModuleRef module = spirv_read(context, bytes, &(struct options){0}, fuzz_log());
    if (module)
        LLVMDisposeMemoryBuffer(LLVMWriteBitcodeToMemoryBuffer(module));
    LLVMContextDispose(context);
    return 0;
}

// A change to bytes seldom leaves a valid module. This changes words, mostly to others that are
// near or in use, and so gets past the validator far more often.
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed)
{
    (void)room;
    size_t count = size / sizeof(uint32_t);
    if (!count)
        return size;
    uint8_t *place = data + (size_t)rand_r(&seed) % count * sizeof(uint32_t);
    uint32_t word;
    memcpy(&word, place, sizeof word);
    int choice = rand_r(&seed) % 8;
    if (choice < 3)
        memcpy(&word, data + (size_t)rand_r(&seed) % count * sizeof word, sizeof word);
    else if (choice < 6)
        word += (uint32_t)rand_r(&seed) % 9 - 4;
    else if (choice < 7)
        word = (word & ~(uint32_t)UINT16_MAX) | (uint32_t)rand_r(&seed) % 404;
    else
        word ^= 1U << rand_r(&seed) % 32;
    memcpy(place, &word, sizeof word);
    return size;
}
