#include "backend/build/il.h"

#include "backend/build/cache.h"
#include "backend/build/weftc_client.h"

#include <spirv/unified1/spirv.h>
#include <stdlib.h>
#include <string.h>

#define REPLY_SUFFIX ".il"

static size_t bytes_changed(const struct il_constant *constant)
{
    return constant->is_boolean ? sizeof(uint16_t) : constant->size;
}

static struct il_module *read_module(struct wire_reader *reader, struct bytes bytes)
{
    size_t count = wire_get_count(reader);
    struct il_module *module =
        malloc(sizeof *module + count * sizeof *module->constants + bytes.size);
    if (!module)
        return NULL;
    module->bytes = memcpy(module->constants + count, bytes.data, bytes.size);
    module->size = bytes.size;
    module->constant_count = count;
    for (size_t i = 0; i < count; i++) {
        struct il_constant *constant = &module->constants[i];
        constant->id = (uint32_t)wire_get_bounded(reader, UINT32_MAX);
        constant->is_boolean = wire_get_number(reader);
        constant->size = (uint32_t)wire_get_bounded(reader, sizeof(uint64_t));
        constant->offset = (uint32_t)wire_get_bounded(reader, bytes.size);
        reader->failed |= constant->offset + bytes_changed(constant) > bytes.size;
    }
    if (!reader->failed)
        return module;
    free(module);
    return NULL;
}

static struct il_result read_reply(struct bytes reply, struct bytes bytes)
{
    struct wire_reader reader = {.rest = reply};
    struct il_result result = {.status =
                                   (enum weft_status)wire_get_bounded(&reader, WEFT_STATUS_FAILED)};
    result.log = strdup(wire_get_text(&reader));
    bool is_valid = result.status == WEFT_STATUS_DONE && wire_get_number(&reader);
    if (result.log && is_valid)
        result.module = read_module(&reader, bytes);
    if (!result.log || (is_valid && !result.module))
        result.status = WEFT_STATUS_NO_MEMORY;
    return result;
}

struct il_result il_load(struct bytes bytes)
{
    struct digest key = digest_extend(weftc_client_identity(), bytes.data, bytes.size);
    struct wire_writer reply = {0};
    struct wire_writer request = {0};
    struct il_result result = {.status = WEFT_STATUS_NO_MEMORY};
    if (cache_read(key, REPLY_SUFFIX, &reply)) {
        result = read_reply(wire_written(&reply), bytes);
    } else {
        reply.size = 0;
        wire_put_bytes(&request, bytes);
        struct bytes body = wire_written(&request);
        if (!request.failed &&
            weftc_client_ask(WEFT_REQUEST_SPIRV, "a SPIR-V module", &body, 1, &reply))
            result = read_reply(wire_written(&reply), bytes);
        if (result.module)
            cache_write(key, REPLY_SUFFIX, wire_written(&reply));
    }
    free(request.data);
    free(reply.data);
    return result;
}

const struct il_constant *il_find(const struct il_module *module, uint32_t id)
{
    for (size_t i = 0; i < module->constant_count; i++)
        if (module->constants[i].id == id)
            return &module->constants[i];
    return NULL;
}

void il_specialise(struct il_module *module, uint32_t id, size_t size, const void *value)
{
    uint16_t opcode = *(const char *)value ? SpvOpSpecConstantTrue : SpvOpSpecConstantFalse;
    for (size_t i = 0; i < module->constant_count; i++) {
        const struct il_constant *constant = &module->constants[i];
        if (constant->id == id && constant->size == size)
            memcpy(module->bytes + constant->offset, constant->is_boolean ? &opcode : value,
                   bytes_changed(constant));
    }
}
