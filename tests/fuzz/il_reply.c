// What weftc says of a SPIR-V module, which the driver reads from it and from the cache, and then
// trusts to say where to write specialisation constants.
#include "backend/build/cache.h"
#include "backend/build/il.h"
#include "backend/build/weftc_client.h"
#include "tests/fuzz/fuzz.h"

static struct bytes input;

struct digest weftc_client_identity(void)
{
    return (struct digest){0};
}

bool cache_read(struct digest key, const char *suffix, struct wire_writer *contents)
{
    (void)key, (void)suffix, (void)contents;
    return false;
}

bool cache_write(struct digest key, const char *suffix, struct bytes contents)
{
    (void)key, (void)suffix;
    return contents.size;
}

bool weftc_client_ask(enum weft_request kind, const char *subject, const struct bytes *parts,
                      size_t count, struct wire_writer *reply)
{
    (void)kind, (void)subject, (void)parts, (void)count;
    wire_put_raw(reply, input.data, input.size);
    return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char words[64];
    input = (struct bytes){(const char *)data, size};
    struct il_result result = il_load((struct bytes){words, sizeof words});
    for (size_t i = 0; result.module && i < result.module->constant_count; i++) {
        const struct il_constant *constant = &result.module->constants[i];
        fuzz_require(il_find(result.module, constant->id), "each constant can be found");
        il_specialise(result.module, constant->id, constant->size, &(uint64_t){UINT64_MAX});
    }
    free(result.module);
    free(result.log);
    return 0;
}
