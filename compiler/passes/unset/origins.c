#include "compiler/passes/unset/origins.h"

#include "compiler/abi/checks.h"
#include "compiler/ir/build.h"
#include "compiler/passes/unset/marks.h"

#include <string.h>

struct origin {
    unsigned number;
    struct weft_unset_origin entry;
    const char *name, *file;
};

static struct origin describe_source(LLVMValueRef description)
{
    size_t size;
    const char *bytes = LLVMGetAsString(LLVMGetInitializer(description), &size);
    struct marks_variable *variable = memcpy(scratch_allocate(size, 1), bytes, size);
    return (struct origin){.entry = {.kind = WEFT_OBJECT_PRIVATE, .line = variable->line},
                           .name = variable->texts,
                           .file = variable->texts + strlen(variable->texts) + 1};
}

// Clang calls a local variable `kernel.name`, and adds a number to a namesake.
static const char *local_name(const char *symbol)
{
    const char *dot = strchr(symbol, '.');
    const char *name = dot && (dot[1] < '0' || dot[1] > '9') ? dot + 1 : symbol;
    return scratch_format("%.*s", (int)strcspn(name, "."), name);
}

static struct origin describe(LLVMValueRef key)
{
    struct origin origin = {.name = "", .file = ""};
    if (LLVMIsAArgument(key)) {
        origin.entry.kind = WEFT_OBJECT_ARGUMENT;
        origin.entry.argument = kernel_parameter_index(key) - PARAMETER_FIRST_ARGUMENT;
    } else if (ir_space(key) == IR_LOCAL) {
        origin.entry.kind = WEFT_OBJECT_LOCAL;
        origin.name = local_name(ir_name(key));
    } else if (LLVMIsNull(LLVMGetInitializer(key))) { // no name and no line
        origin.entry.kind = WEFT_OBJECT_PRIVATE;
    } else {
        origin = describe_source(key);
    }
    return origin;
}

unsigned unset_origin_of(struct unset_origins *origins, LLVMValueRef root)
{
    LLVMValueRef key = root;
    if (LLVMIsAArgument(root))
        key = LLVMGetParam(origins->kernel->function, kernel_parameter_index(root));
    else if (LLVMIsACallInst(root))
        key = LLVMGetOperand(root, 1);
    struct origin *origin = map_get(&origins->by_key, key);
    if (!origin) {
        origin = SCRATCH_NEW(struct origin, 1);
        *origin = describe(key);
        list_add(&origins->all, origin);
        origin->number = origins->all.count;
        map_put(&origins->by_key, key, origin);
    }
    return origin->number;
}

LLVMValueRef unset_origins_build_table(const struct unset_origins *origins)
{
    uint32_t count = origins->all.count + 1;
    size_t texts = sizeof(struct weft_unset_origins) + count * sizeof(struct weft_unset_origin);
    size_t size = texts + 1;
    LIST_EACH (const struct origin *, origin, origins->all)
        size += strlen(origin->name) + strlen(origin->file) + 2;
    struct weft_unset_origins *table = scratch_allocate(size, 1);
    char *start = (char *)table, *end = start + texts + 1;
    table->count = count;
    table->origins[0] = (struct weft_unset_origin){
        .kind = WEFT_OBJECT_UNKNOWN, .name = (uint32_t)texts, .file = (uint32_t)texts};
    LIST_EACH (const struct origin *, origin, origins->all) {
        struct weft_unset_origin *entry = &table->origins[origin->number];
        *entry = origin->entry;
        entry->name = (uint32_t)(end - start);
        end = stpcpy(end, origin->name) + 1;
        entry->file = (uint32_t)(end - start);
        end = stpcpy(end, origin->file) + 1;
    }
    return build_table("weft.unset.origins", table, size);
}
