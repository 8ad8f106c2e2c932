#include "backend/code/verdicts.h"

#include "backend/build/cache.h"
#include "support/cpu.h"

#include <stdlib.h>
#include <string.h>

#define VERDICT_SUFFIX ".verdict"

static struct digest key_of(const struct code_object *incumbent)
{
    uint32_t model = cpu_get()->model;
    return digest_extend(code_object_key(incumbent->kernel, &incumbent->variant), &model,
                         sizeof model);
}

bool verdicts_read(const struct code_object *incumbent, struct verdict *verdict)
{
    struct wire_writer entry = {0};
    bool is_whole = cache_read(key_of(incumbent), VERDICT_SUFFIX, &entry) &&
                    wire_written(&entry).size == sizeof *verdict;
    if (is_whole)
        memcpy(verdict, entry.data, sizeof *verdict);
    free(entry.data);
    return is_whole && verdict->leader < WEFT_PLAN_COUNT;
}

void verdicts_write(const struct code_object *incumbent, struct verdict verdict)
{
    cache_write(key_of(incumbent), VERDICT_SUFFIX,
                (struct bytes){(const char *)&verdict, sizeof verdict});
}
