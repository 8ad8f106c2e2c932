// Follows each address back through offsets, casts, phis and selects to its *roots*. Beside a
// pointer it builds the same computation on integers.
#include "compiler/passes/checks/pointer_origins.h"

#include "compiler/ir/build.h"
#include "compiler/ir/pointers.h"
#include "compiler/passes/checks/callees.h"

#include <string.h>

enum { MAX_SHIFT = 12, NULL_PAGE = 4096 };

// ---- The analysis

static unsigned lower_shift(unsigned shift, int64_t multiple)
{
    return (unsigned)__builtin_ctzll((uint64_t)multiple | 1ULL << shift);
}

static void discover(struct origins *origins, LLVMValueRef pointer)
{
    if (map_get(&origins->by_pointer, pointer))
        return;
    struct origin *origin = SCRATCH_NEW(struct origin, 1);
    map_put(&origins->by_pointer, pointer, origin);
    origin->shift = MAX_SHIFT;
    struct list sources = pointers_sources(pointer);
    LIST_EACH (LLVMValueRef, source, sources)
        discover(origins, source);
    list_add(&origins->pointers, pointer);
    if (!sources.count) {
        origin->object = objects_of(origins->objects, pointer);
        origin->is_chosen = !origin->object;
        origin->is_looked_up = !origin->object && !LLVMIsAArgument(pointer);
        origin->shift = origin->object && !bounds_may_start_earlier(origins->kernel, origin->object)
                            ? lower_shift(MAX_SHIFT, objects_start_of(pointer))
                            : 0;
    } else if (ir_operation(pointer) == LLVMGetElementPtr) {
        struct ir_offsets step = ir_gep_offsets(pointer);
        origin->shift = lower_shift(origin->shift, step.offset);
        for (unsigned i = 0; i < step.count; i++)
            origin->shift = lower_shift(origin->shift, step.terms[i].scale);
    }
}

// Returns whether anything changed.
static bool inherit(struct origin *origin, const struct origin *source)
{
    struct origin before = *origin;
    origin->is_looked_up |= source->is_looked_up;
    origin->is_chosen |=
        source->is_chosen || (origin->object && source->object && origin->object != source->object);
    origin->object = origin->is_chosen ? NULL : origin->object ? origin->object : source->object;
    origin->shift = source->shift < origin->shift ? source->shift : origin->shift;
    return before.object != origin->object || before.is_chosen != origin->is_chosen ||
           before.is_looked_up != origin->is_looked_up || before.shift != origin->shift;
}

struct origins *origins_find(struct objects *objects, const struct list *addresses)
{
    struct origins *origins = SCRATCH_NEW(struct origins, 1);
    *origins = (struct origins){.kernel = objects->kernel, .objects = objects};
    LIST_EACH (LLVMValueRef, address, *addresses)
        discover(origins, address);
    for (bool changed = true; changed;) {
        changed = false;
        LIST_EACH (LLVMValueRef, pointer, origins->pointers) {
            struct list sources = pointers_sources(pointer);
            LIST_EACH (LLVMValueRef, source, sources)
                changed |=
                    inherit(map_get(&origins->by_pointer, pointer), origins_of(origins, source));
        }
    }
    return origins;
}

const struct origin *origins_of(const struct origins *origins, LLVMValueRef pointer)
{
    return map_get(&origins->by_pointer, pointer);
}

// ---- Look-ups

// Any buffer may be meant, since an earlier kernel may have stored its address.
static void find_candidates(struct origins *origins)
{
    const struct kernel *kernel = origins->kernel;
    origins->has_candidates = true;
    for (unsigned i = 0; i < LLVMCountParams(kernel->function); i++)
        if (objects_is_argument(kernel, i))
            list_add(&origins->candidates, LLVMGetParam(kernel->function, i));
    LIST_EACH (const struct local_variable *, local, kernel->locals)
        if (pointers_uses(local->variable).is_captured)
            list_add(&origins->candidates, local->variable);
    EACH_INSTRUCTION (variable, LLVMGetEntryBasicBlock(kernel->function))
        if (LLVMIsAAllocaInst(variable) && objects_of(origins->objects, variable) &&
            pointers_uses(variable).is_captured)
            list_add(&origins->candidates, variable);
}

static LLVMValueRef size_of(const struct origins *origins, const struct bounds_object *object)
{
    return bounds_build_size(origins->kernel, object,
                             LLVMGetParam(origins->kernel->function, PARAMETER_ARGUMENT_BLOCK));
}

static bool may_share_space(LLVMValueRef pointer, LLVMValueRef root)
{
    unsigned space = LLVMGetPointerAddressSpace(LLVMTypeOf(pointer));
    unsigned own = LLVMGetPointerAddressSpace(LLVMTypeOf(root));
    return space == own || space == IR_GENERIC;
}

// From the start of a root's object.
static LLVMValueRef offset_in(const struct origins *origins, LLVMValueRef root,
                              LLVMValueRef pointer)
{
    const struct kernel *kernel = origins->kernel;
    LLVMValueRef distance = build_binary(LLVMSub, build_cast(LLVMPtrToInt, pointer, ir.i64),
                                         build_cast(LLVMPtrToInt, root, ir.i64));
    return build_advance(
        distance, bounds_build_before(kernel, objects_of(origins->objects, root),
                                      LLVMGetParam(kernel->function, PARAMETER_ARGUMENT_BLOCK)));
}

// A pointer into nothing that is known may be shared virtual memory, and goes unchecked.
static void look_up(struct origins *origins, LLVMValueRef pointer, struct origin *origin)
{
    if (!origins->has_candidates)
        find_candidates(origins);
    origin->index = build_cast(LLVMPtrToInt, pointer, ir.i64);
    origin->description = bounds_describe_object(origins->objects->null);
    origin->size = build_select(build_compare_constant(LLVMIntULT, origin->index, NULL_PAGE),
                                build_i64(0), size_of(origins, origins->objects->unchecked));
    LIST_EACH (LLVMValueRef, root, origins->candidates) {
        if (!may_share_space(pointer, root))
            continue;
        const struct bounds_object *object = objects_of(origins->objects, root);
        LLVMValueRef offset = offset_in(origins, root, pointer), size = size_of(origins, object);
        LLVMValueRef holds = build_compare(LLVMIntULT, offset, size);
        // A member pointer may be to its allocation's end.
        if (object->kind == WEFT_OBJECT_ARGUMENT &&
            object->argument >= origins->kernel->info->given_count)
            holds = build_binary(LLVMOr, holds,
                                 build_compare(LLVMIntEQ, build_cast(LLVMPtrToInt, pointer, ir.i64),
                                               build_cast(LLVMPtrToInt, root, ir.i64)));
        holds = build_binary(LLVMAnd, holds, bounds_build_is_known(size));
        origin->index = build_select(holds, offset, origin->index);
        origin->description =
            build_select(holds, bounds_describe_object(object), origin->description);
        origin->size = build_select(holds, size, origin->size);
    }
}

LLVMValueRef origins_build_is_inside_any(struct origins *origins, LLVMValueRef pointer,
                                         LLVMValueRef bytes)
{
    LLVMValueRef is_inside = LLVMConstNull(ir.i1);
    LIST_EACH (LLVMValueRef, root, origins->candidates) {
        if (!may_share_space(pointer, root))
            continue;
        LLVMValueRef size = size_of(origins, objects_of(origins->objects, root));
        LLVMValueRef holds = build_compare(LLVMIntULT, offset_in(origins, root, pointer),
                                           bounds_build_limit(size, bytes, 0));
        is_inside = build_binary(LLVMOr, is_inside,
                                 build_binary(LLVMAnd, holds, bounds_build_is_known(size)));
    }
    return is_inside;
}

// ---- The computation on integers

static LLVMValueRef scaled(LLVMValueRef index, int64_t factor)
{
    return factor == 1 ? index : build_binary_constant(LLVMMul, index, factor);
}

// A source's values, as `origin` counts them, at the builder's position.
static struct origin converted(const struct origins *origins, const struct origin *source,
                               const struct origin *origin)
{
    struct origin values = *source;
    values.index = scaled(source->index, (int64_t)1 << (source->shift - origin->shift));
    if (origin->is_chosen && !source->is_chosen) {
        const struct bounds_object *object =
            source->object ? source->object : origins->objects->null;
        values.description = bounds_describe_object(object);
        values.size = size_of(origins, object);
    }
    return values;
}

static void build_phis(LLVMValueRef phi, struct origin *origin)
{
    build_before(phi);
    origin->index = LLVMBuildPhi(ir.builder, ir.i64, "");
    if (origin->is_chosen) {
        origin->description = LLVMBuildPhi(ir.builder, ir.pointer, "");
        origin->size = LLVMBuildPhi(ir.builder, ir.i64, "");
    }
}

static void connect_phis(struct origins *origins, LLVMValueRef phi, const struct origin *origin)
{
    struct map by_block = {0}; // a block that comes twice must bring the same values
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
        LLVMBasicBlockRef from = LLVMGetIncomingBlock(phi, i);
        struct origin *values = map_get(&by_block, from);
        if (!values) {
            const struct origin *source = origins_build(origins, LLVMGetIncomingValue(phi, i));
            build_before(LLVMGetBasicBlockTerminator(from));
            values = SCRATCH_NEW(struct origin, 1);
            *values = converted(origins, source, origin);
            map_put(&by_block, from, values);
        }
        LLVMAddIncoming(origin->index, &values->index, &from, 1);
        if (origin->is_chosen) {
            LLVMAddIncoming(origin->description, &values->description, &from, 1);
            LLVMAddIncoming(origin->size, &values->size, &from, 1);
        }
    }
}

static void add_steps(LLVMValueRef gep, struct origin *origin)
{
    struct ir_offsets step = ir_gep_offsets(gep);
    for (unsigned i = 0; i < step.count; i++) {
        LLVMValueRef term = scaled(build_resize(step.terms[i].index, ir.i64, true),
                                   step.terms[i].scale >> origin->shift);
        origin->index = LLVMIsNull(origin->index) ? term : build_advance(origin->index, term);
    }
    origin->index = build_advance_constant(origin->index, step.offset >> origin->shift);
}

static void derive(struct origins *origins, LLVMValueRef pointer, const struct list *sources,
                   struct origin *origin)
{
    struct origin values = converted(origins, origins_of(origins, sources->items[0]), origin);
    if (ir_operation(pointer) == LLVMSelect) {
        struct origin other = converted(origins, origins_of(origins, sources->items[1]), origin);
        LLVMValueRef condition = LLVMGetOperand(pointer, 0);
        values.index = build_select(condition, values.index, other.index);
        if (origin->is_chosen) {
            values.description = build_select(condition, values.description, other.description);
            values.size = build_select(condition, values.size, other.size);
        }
    }
    origin->index = values.index;
    origin->description = values.description;
    origin->size = values.size;
    if (ir_operation(pointer) == LLVMGetElementPtr)
        add_steps(pointer, origin);
}

static void take_from_caller(LLVMValueRef parameter, struct origin *origin)
{
    LLVMValueRef function = LLVMGetParamParent(parameter);
    unsigned first = callees_bounds_parameter(function, kernel_parameter_index(parameter));
    origin->index = LLVMGetParam(function, first + CALLEE_OFFSET);
    origin->size = LLVMGetParam(function, first + CALLEE_SIZE);
    origin->description = LLVMGetParam(function, first + CALLEE_OBJECT);
}

static LLVMValueRef build_root_index(const struct origins *origins, LLVMValueRef root,
                                     const struct origin *origin)
{
    const struct kernel *kernel = origins->kernel;
    if (origin->object->kind != WEFT_OBJECT_ARGUMENT &&
        origin->object != origins->objects->unchecked)
        return build_i64(-objects_start_of(root) >> origin->shift);
    if (origin->object->kind == WEFT_OBJECT_ARGUMENT)
        build_at_entry(kernel->function);
    LLVMValueRef before = bounds_build_before(
        kernel, origin->object, LLVMGetParam(kernel->function, PARAMETER_ARGUMENT_BLOCK));
    return origin->shift ? build_binary_constant(LLVMAShr, before, origin->shift) : before;
}

const struct origin *origins_build(struct origins *origins, LLVMValueRef pointer)
{
    struct origin *origin = map_get(&origins->by_pointer, pointer);
    if (origin->index)
        return origin;
    struct list sources = pointers_sources(pointer);
    if (sources.count && LLVMIsAPHINode(pointer)) {
        build_phis(pointer, origin);
        connect_phis(origins, pointer, origin);
        return origin;
    }
    LIST_EACH (LLVMValueRef, source, sources)
        origins_build(origins, source);
    if (origin->index) // a loop led back here
        return origin;
    if (LLVMIsAInstruction(pointer)) // the values of a constant are constants
        build_after(pointer);
    if (sources.count)
        derive(origins, pointer, &sources, origin);
    else if (origin->is_looked_up)
        look_up(origins, pointer, origin);
    else if (origin->is_chosen)
        take_from_caller(pointer, origin);
    else
        origin->index = build_root_index(origins, pointer, origin);
    return origin;
}

struct origin origins_build_chosen(struct origins *origins, LLVMValueRef pointer, LLVMValueRef user)
{
    const struct origin *origin = origins_build(origins, pointer);
    build_before(user);
    return converted(origins, origin, &(struct origin){.is_chosen = true});
}
