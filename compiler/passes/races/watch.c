// Needs an inlined kernel with its bounds checks, which is not yet simplified, so that every access
// of the source is there. In a variant that checks, leaves a watch before each access that may
// race, and at all that may order two of them. Leaves no primitive of an asynchronous copy in any.
//
//     out[i] = in[i]; barrier(CLK_GLOBAL_MEM_FENCE); x = out[j];
//     // becomes
//     v = in[i]; watch(site 1, phase, item, &out[i], v); out[i] = v;
//     barrier(); phase += 1 << 32; watch(site 2, phase, item, &out[j]); x = out[j];
#include "compiler/analysis/waiting.h"
#include "compiler/builtins/primitives.h"
#include "compiler/ir/build.h"
#include "compiler/ir/edit.h"
#include "compiler/passes/races/passes.h"
#include "compiler/passes/races/suspects.h"
#include "compiler/passes/races/watcher.h"

enum { ORDERING_TRAITS = WEFT_RACE_RELEASES | WEFT_RACE_ACQUIRES | WEFT_RACE_LEGACY };

// ---- Accesses

// Whole words where there are some, so that a struct takes few vectors.
static LLVMTypeRef type_for_bytes(unsigned bytes)
{
    return bytes % 4 ? ir_vector_type(ir.i8, bytes) : ir_vector_type(ir.i32, bytes / 4);
}

static LLVMValueRef as_integers(LLVMValueRef value, unsigned bytes)
{
    LLVMTypeRef type = LLVMTypeOf(value), element = ir_element_type(type);
    if (ir_is_pointer(element))
        return build_cast(LLVMPtrToInt, value, ir_integers_like(type, 64));
    unsigned bits = ir_is_aggregate(type) ? 0 : ir_bits(element);
    if (bits && bits <= 64 && bits == 8 * ir_size(element))
        return build_cast(LLVMBitCast, value, ir_integers_like(type, bits));
    LLVMValueRef variable = build_variable(type);
    build_write(variable, value);
    return build_load(type_for_bytes(bytes), variable, 1);
}

// What a plain write of at most WEFT_RACE_MOST_VALUE_BYTES stores.
static LLVMValueRef build_short_value(LLVMValueRef write, unsigned bytes)
{
    if (LLVMIsAStoreInst(write))
        return as_integers(LLVMGetOperand(write, 0), bytes);
    LLVMValueRef source = LLVMGetOperand(write, 1);
    if (ir_is_pointer(LLVMTypeOf(source)))
        return build_load(type_for_bytes(bytes), source, 1);
    return bytes > 1 ? build_cast(LLVMBitCast, build_splat(source, bytes), type_for_bytes(bytes))
                     : source;
}

// The driver must not make a move, whose source it might overwrite.
static LLVMValueRef build_long_value(LLVMValueRef write)
{
    if (ir_calls_intrinsic(write, "llvm.memset"))
        return LLVMGetOperand(write, 1);
    if (!ir_calls_intrinsic(write, "llvm.memcpy"))
        return NULL;
    return LLVMBuildPointerCast(ir.builder, LLVMGetOperand(write, 1), ir.pointer, "");
}

// Null unless the whole read is inside its object.
static LLVMValueRef build_stray_address(LLVMValueRef read, unsigned bytes)
{
    LLVMValueRef offset = LLVMGetOperand(read, STRAY_OFFSET);
    LLVMValueRef limit = bounds_build_limit(LLVMGetOperand(read, STRAY_SIZE), build_i64(bytes), 0);
    return build_select(build_compare(LLVMIntULT, offset, limit),
                        build_advance(LLVMGetOperand(read, STRAY_START), offset),
                        LLVMConstNull(ir.pointer));
}

static void watch_access(struct watcher *watcher, const struct action *action)
{
    LLVMValueRef access = action->instruction, operands[WATCH_VALUE + 1];
    struct weft_race_site site = action->site;
    site.traits &= WEFT_RACE_COPIES;
    watcher_describe(watcher, access, site,
                     bounds_is_stray_read(access) ? build_stray_address(access, site.bytes)
                                                  : action->address,
                     ir_is_memory_copy(access) ? LLVMGetOperand(access, 2) : NULL, operands);
    bool has_value = site.action == WEFT_RACE_WRITE;
    bool is_short = site.bytes && site.bytes <= WEFT_RACE_MOST_VALUE_BYTES &&
                    !ir_calls_intrinsic(access, "llvm.memmove");
    if (has_value && !is_short) {
        operands[WATCH_VALUE] = build_long_value(access);
        races_build_long_watch(operands);
        return;
    }
    if (has_value)
        operands[WATCH_VALUE] = build_short_value(access, site.bytes);
    races_build_watch(operands);
}

static void watch_suspect(struct watcher *watcher, const struct action *action,
                          LLVMValueRef is_unproved)
{
    build_before(action->instruction);
    if (LLVMIsAConstant(is_unproved)) {
        watch_access(watcher, action);
        return;
    }
    edit_split_before(action->instruction);
    struct build_choice choice = build_if(is_unproved, BUILD_HARDLY);
    watch_access(watcher, action);
    build_end_if(&choice);
    LLVMBuildBr(ir.builder, LLVMGetInstructionParent(action->instruction));
}

// ---- Order

static void watch_as(struct watcher *watcher, const struct action *action,
                     enum weft_race_action what, LLVMValueRef address, LLVMValueRef bytes)
{
    LLVMValueRef operands[WATCH_VALUE + 1];
    struct weft_race_site site = action->site;
    site.action = what;
    watcher_describe(watcher, action->instruction, site, address, bytes, operands);
    races_build_watch(operands);
}

// The driver hears of a release before any work-item can see it, and of an acquire afterwards.
static void watch_order_of_atomic(struct watcher *watcher, const struct action *action)
{
    LLVMValueRef atomic = action->instruction;
    build_before(atomic);
    if (action->site.action & WEFT_RACE_WRITE)
        watch_as(watcher, action, WEFT_RACE_RELEASE, action->address, NULL);
    build_after(atomic);
    build_locate(atomic);
    if (!LLVMIsAStoreInst(atomic))
        watch_as(watcher, action, WEFT_RACE_ACQUIRE, action->address, NULL);
}

// A copy that is given no event gets its own number as one.
static void watch_start_of_copy(struct watcher *watcher, const struct action *action,
                                LLVMValueRef counter)
{
    LLVMValueRef call = action->instruction, given = LLVMGetOperand(call, 0);
    LLVMValueRef number = build_advance_constant(build_read(counter), 1);
    build_write(counter, number);
    LLVMValueRef event = build_select(LLVMBuildIsNull(ir.builder, given, ""),
                                      build_cast(LLVMIntToPtr, number, LLVMTypeOf(given)), given);
    watch_as(watcher, action, WEFT_RACE_START_COPY, event, number);
    LLVMSetOperand(call, 0, event);
}

static void watch_order(struct watcher *watcher, const struct action *action,
                        LLVMValueRef copy_counter)
{
    LLVMValueRef instruction = action->instruction;
    build_before(instruction);
    if (action->site.action == WEFT_RACE_START_COPY)
        watch_start_of_copy(watcher, action, copy_counter);
    else if (action->site.action == WEFT_RACE_WAIT)
        watch_as(watcher, action, WEFT_RACE_WAIT, LLVMGetOperand(instruction, 1),
                 LLVMGetOperand(instruction, 0));
    else
        watch_as(watcher, action, action->site.action, NULL, NULL);
}

// ---- The kernel

static struct list find_all_actions(void)
{
    struct list all = {0};
    EACH_FUNCTION (function) {
        struct list own = actions_find(function);
        LIST_EACH (struct action *, action, own)
            list_add(&all, action);
    }
    return all;
}

// The atomics of OpenCL C 1 order nothing unless the kernel has a fence or waits for one of them.
static unsigned find_traits(const struct kernel *kernel, const struct list *actions,
                            const struct map *suspects)
{
    unsigned traits = 0;
    LIST_EACH (const struct action *, action, *actions) {
        traits |= action->site.traits;
        if (map_get(suspects, action) && action->site.spaces >> WEFT_RACE_LOCAL & 1)
            traits |= WEFT_RACE_GROUPS;
    }
    if (!(traits & (WEFT_RACE_RELEASES | WEFT_RACE_ACQUIRES)) &&
        !waiting_has_poll(kernel->function))
        traits &= ~WEFT_RACE_LEGACY;
    if (traits & (ORDERING_TRAITS | WEFT_RACE_COPIES | WEFT_RACE_SUB_GROUP_BARRIERS))
        traits |= WEFT_RACE_GROUPS;
    return traits;
}

static void watch_kernel(struct kernel *kernel)
{
    struct list actions = find_all_actions();
    struct map suspects = suspects_find(kernel, &actions);
    if (!suspects.count)
        return;
    struct watcher watcher = watcher_start(kernel, find_traits(kernel, &actions, &suspects));
    build_at_entry(kernel->function);
    LLVMValueRef copy_counter = build_zeroed_variable(ir.i64);
    LIST_EACH (const struct action *, action, actions) {
        if (map_get(&suspects, action))
            watch_suspect(&watcher, action, map_get(&suspects, action));
        if (!actions_is_access(action))
            watch_order(&watcher, action, copy_counter);
        else if (action->site.action & WEFT_RACE_ATOMIC && watcher.traits & ORDERING_TRAITS)
            watch_order_of_atomic(&watcher, action);
    }
    watcher_finish(&watcher);
}

static void remove_primitive(const char *name)
{
    LLVMValueRef primitive = LLVMGetNamedFunction(ir.module, name);
    struct list calls = primitive ? ir_users(primitive) : (struct list){0};
    LIST_EACH (LLVMValueRef, call, calls) {
        if (LLVMTypeOf(call) != ir.none)
            LLVMReplaceAllUsesWith(call, LLVMGetOperand(call, 0));
        LLVMInstructionEraseFromParent(call);
    }
}

void pass_watch_races(struct kernel *kernel)
{
    if (kernel->variant->checks)
        watch_kernel(kernel);
    ir_remove_attribute(kernel->function, IR_FUNCTION, KERNEL_NO_SPECULATION);
    remove_primitive(PRIMITIVE_START_COPY);
    remove_primitive(PRIMITIVE_AWAIT);
}
