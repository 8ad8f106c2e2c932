// The description of an executable, which the driver reads from weftc and from the cache, and the
// variants that it reads from hints.
#include "backend/code/variants.h"
#include "compiler/abi/protocol.h"
#include "tests/fuzz/fuzz.h"

#include <string.h>

// No code is ever loaded here.
static void unload(struct built_kernel *kernel)
{
    fuzz_require(!kernel->first_tier && !kernel->second_tier, "a new kernel has no code");
    fuzz_require(!kernel->precompile_state, "a new kernel is not being precompiled");
}

static void launch_kernel(const struct built_kernel *kernel, const uint8_t *data, size_t size)
{
    void *arguments = calloc(kernel->info.argument_block_size + 1, 1);
    struct weft_launch launch = {
        .global_size = {size, 1, 1}, .local_size = {1, 1, 1}, .arguments = arguments};
    struct weft_variant variant;
    variants_second_tier(kernel, &launch, &variant);
    fuzz_require(variants_is_valid(&variant, &kernel->info) &&
                     variants_hold(&variant, variant.assumptions, &launch),
                 "a launch suits its own variant");
    size_t taken = size < sizeof variant ? size : sizeof variant;
    memcpy(&variant, data + size - taken, taken);
    if (variants_is_valid(&variant, &kernel->info)) {
        variants_narrow(&variant, 0, &launch);
        fuzz_require(variants_hold(&variant, 0, &launch), "a narrowed variant holds");
    }
    free(arguments);
}

static void try_record(struct wire_writer *record, const uint8_t *data, size_t size)
{
    struct built_program *program = built_program_create(record);
    for (size_t i = 0; program && i < program->kernel_count; i++) {
        fuzz_require(built_program_find_kernel(program, program->kernels[i].info.name),
                     "each kernel can be found");
        launch_kernel(&program->kernels[i], data, size);
    }
    built_program_release(program);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    built_program_set_unload_hook(unload);
    struct wire_writer record = {0};
    wire_put_raw(&record, data, size);
    try_record(&record, data, size);

    // The same after a sound start, since no fuzzer guesses the binary's checksum.
    struct wire_writer binary = {0};
    binary_write(&binary, &(struct binary){BINARY_EXECUTABLE, "", {"BC", 2}});
    wire_put_number(&record, WEFT_STATUS_DONE);
    wire_put_text(&record, "");
    wire_put_number(&record, 0);
    wire_put_bytes(&record, wire_written(&binary));
    wire_put_raw(&record, data, size);
    try_record(&record, data, size);
    free(binary.data);
    return 0;
}
