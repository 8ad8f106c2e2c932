// Follows each address back through offsets, casts, phis and selects to its *roots*. Beside a
// pointer it builds the same computation on integers.
#include "compiler/passes/checks/pointer_origins.h"

#include "compiler/builtins/primitives.h"
#include "compiler/ir/build.h"
#include "compiler/ir/pointers.h"

#include <string.h>

enum { MAX_SHIFT = 12, NULL_PAGE = 4096, MAX_DEPTH = 6 };

// ---- Objects

static const struct bounds_object *add_object(const struct origins *origins,
                                              struct bounds_object description)
{
    struct bounds_object *object = SCRATCH_NEW(struct bounds_object, 1);
    *object = description;
    object->number = origins->kernel->bounds->objects.count;
    list_add(&origins->kernel->bounds->objects, object);
    return object;
}

// Clang puts the function's name before that of a static or local variable.
static const char *source_name(const char *name, bool is_static)
{
    if (!strncmp(name, "__const.", strlen("__const.")))
        name += strlen("__const.");
    const char *dot = strchr(name, '.');
    if (is_static && dot && (dot[1] < '0' || dot[1] > '9'))
        name = dot + 1;
    int length = (int)strcspn(name, ".");
    return length ? scratch_format("%.*s", length, name) : NULL;
}

// The fields of PRIMITIVE_VARIABLE_NOTE, or false when the root is no program-scope variable.
static bool read_variable(LLVMValueRef root, LLVMValueRef fields[3])
{
    LLVMValueRef note = ir_calls(root, PRIMITIVE_VARIABLES)
                            ? LLVMGetMetadata(root, ir_metadata_kind(PRIMITIVE_VARIABLE_NOTE))
                            : NULL;
    if (note)
        LLVMGetMDNodeOperands(note, fields);
    return note;
}

// How far the object's start is from its root.
static int64_t start_of(LLVMValueRef root)
{
    LLVMValueRef fields[3];
    return read_variable(root, fields) ? LLVMConstIntGetSExtValue(fields[0]) : 0;
}

static bool is_buffer(const struct kernel *kernel, unsigned parameter)
{
    unsigned index = parameter - PARAMETER_FIRST_ARGUMENT;
    if (index >= kernel->facts.argument_count)
        return false;
    unsigned kind = kernel->arguments[index].kind;
    return kind == WEFT_ARGUMENT_GLOBAL || kind == WEFT_ARGUMENT_CONSTANT ||
           kind == WEFT_ARGUMENT_LOCAL;
}

static bool is_in_image(const struct kernel *kernel, LLVMValueRef address)
{
    int64_t offset = 0;
    for (; ir_opcode(address) == LLVMGetElementPtr || ir_opcode(address) == LLVMAddrSpaceCast;
         address = LLVMGetOperand(address, 0))
        offset += ir_opcode(address) == LLVMGetElementPtr ? ir_gep_offsets(address).offset : 0;
    if (address != LLVMGetParam(kernel->function, PARAMETER_ARGUMENT_BLOCK))
        return false;
    for (unsigned i = 0; i < kernel->facts.argument_count; i++) {
        const struct kernel_argument *argument = &kernel->arguments[i];
        if ((uint64_t)offset - argument->offset < argument->size)
            return argument->kind == WEFT_ARGUMENT_IMAGE;
    }
    return false;
}

// Whether the driver, and not the user, made this address: an image's, or the worker's.
static bool is_from_driver(const struct kernel *kernel, LLVMValueRef value, unsigned depth)
{
    LLVMOpcode opcode = depth < MAX_DEPTH ? ir_opcode(value) : 0;
    if (opcode == LLVMLoad)
        return is_in_image(kernel, ir_address(value));
    if (ir_calls(value, PRIMITIVE_ITEM))
        return LLVMConstIntGetZExtValue(LLVMGetOperand(value, 0)) == ITEM_WORKER;
    bool passes_on = opcode == LLVMIntToPtr || opcode == LLVMPtrToInt || opcode == LLVMAdd;
    return passes_on && is_from_driver(kernel, LLVMGetOperand(value, 0), depth + 1);
}

static bool describe_root(const struct kernel *kernel, LLVMValueRef root,
                          struct bounds_object *object)
{
    LLVMValueRef fields[3];
    if (LLVMIsAArgument(root) && is_buffer(kernel, kernel_parameter_index(root))) {
        object->kind = WEFT_OBJECT_ARGUMENT;
        object->argument = kernel_parameter_index(root) - PARAMETER_FIRST_ARGUMENT;
    } else if (LLVMIsAAllocaInst(root) && LLVMIsAConstantInt(LLVMGetOperand(root, 0))) {
        object->kind = WEFT_OBJECT_PRIVATE;
        object->name = source_name(ir_name(root), false);
        object->size =
            ir_size(LLVMGetAllocatedType(root)) * LLVMConstIntGetZExtValue(LLVMGetOperand(root, 0));
    } else if (LLVMIsAGlobalVariable(root)) {
        bool is_local = LLVMGetPointerAddressSpace(LLVMTypeOf(root)) == IR_LOCAL;
        object->kind = is_local ? WEFT_OBJECT_LOCAL : WEFT_OBJECT_PROGRAM_SCOPE;
        object->size = ir_size(LLVMGlobalGetValueType(root));
        object->name = source_name(ir_name(root), true);
    } else if (read_variable(root, fields)) {
        unsigned length;
        const char *name = LLVMGetMDString(fields[2], &length);
        object->kind = WEFT_OBJECT_PROGRAM_SCOPE;
        object->size = LLVMConstIntGetZExtValue(fields[1]);
        object->name = source_name(scratch_format("%.*s", (int)length, name), true);
    } else {
        return false;
    }
    return true;
}

// NULL when only a look-up can tell.
static const struct bounds_object *object_of(struct origins *origins, LLVMValueRef root)
{
    const struct bounds_object *object = map_get(&origins->objects, root);
    struct bounds_object description = {0};
    if (object)
        return object;
    if (describe_root(origins->kernel, root, &description))
        object = add_object(origins, description);
    else if (LLVMIsNull(root) || LLVMIsUndef(root))
        object = origins->null;
    else if (!LLVMIsAInstruction(root) || is_from_driver(origins->kernel, root, 0))
        object = origins->unchecked;
    map_put(&origins->objects, root, (void *)object);
    return object;
}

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
        origin->object = object_of(origins, pointer);
        origin->is_chosen = origin->is_looked_up = !origin->object;
        origin->shift = origin->object ? lower_shift(MAX_SHIFT, start_of(pointer)) : 0;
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

struct origins *origins_find(const struct kernel *kernel, const struct list *addresses)
{
    struct origins *origins = SCRATCH_NEW(struct origins, 1);
    origins->kernel = kernel;
    origins->null = add_object(origins, (struct bounds_object){.kind = WEFT_OBJECT_UNKNOWN});
    origins->unchecked = add_object(
        origins, (struct bounds_object){.kind = WEFT_OBJECT_UNKNOWN, .size = BOUNDS_UNKNOWN_SIZE});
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
        if (is_buffer(kernel, i))
            list_add(&origins->candidates, LLVMGetParam(kernel->function, i));
    LIST_EACH (const struct local_variable *, local, kernel->locals)
        if (pointers_uses(local->variable).is_captured)
            list_add(&origins->candidates, local->variable);
    EACH_INSTRUCTION (variable, LLVMGetEntryBasicBlock(kernel->function))
        if (LLVMIsAAllocaInst(variable) && object_of(origins, variable) &&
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

static LLVMValueRef distance_from(LLVMValueRef root, LLVMValueRef pointer)
{
    return build_binary(LLVMSub, build_cast(LLVMPtrToInt, pointer, ir.i64),
                        build_cast(LLVMPtrToInt, root, ir.i64));
}

// A pointer into nothing that is known may be shared virtual memory, and goes unchecked.
static void look_up(struct origins *origins, LLVMValueRef pointer, struct origin *origin)
{
    if (!origins->has_candidates)
        find_candidates(origins);
    origin->index = build_cast(LLVMPtrToInt, pointer, ir.i64);
    origin->number = build_i64(origins->null->number);
    origin->size = build_select(build_compare_constant(LLVMIntULT, origin->index, NULL_PAGE),
                                build_i64(0), size_of(origins, origins->unchecked));
    LIST_EACH (LLVMValueRef, root, origins->candidates) {
        if (!may_share_space(pointer, root))
            continue;
        const struct bounds_object *object = object_of(origins, root);
        LLVMValueRef offset = distance_from(root, pointer), size = size_of(origins, object);
        LLVMValueRef holds = build_binary(LLVMAnd, build_compare(LLVMIntULT, offset, size),
                                          bounds_build_is_known(size));
        origin->index = build_select(holds, offset, origin->index);
        origin->number = build_select(holds, build_i64(object->number), origin->number);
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
        LLVMValueRef size = size_of(origins, object_of(origins, root));
        LLVMValueRef holds = build_compare(LLVMIntULT, distance_from(root, pointer),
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
        const struct bounds_object *object = source->object ? source->object : origins->null;
        values.number = build_i64(object->number);
        values.size = size_of(origins, object);
    }
    return values;
}

static void build_phis(LLVMValueRef phi, struct origin *origin)
{
    build_before(phi);
    origin->index = LLVMBuildPhi(ir.builder, ir.i64, "");
    if (origin->is_chosen) {
        origin->number = LLVMBuildPhi(ir.builder, ir.i64, "");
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
            LLVMAddIncoming(origin->number, &values->number, &from, 1);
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
            values.number = build_select(condition, values.number, other.number);
            values.size = build_select(condition, values.size, other.size);
        }
    }
    origin->index = values.index;
    origin->number = values.number;
    origin->size = values.size;
    if (ir_operation(pointer) == LLVMGetElementPtr)
        add_steps(pointer, origin);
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
    else
        origin->index = build_i64(-start_of(pointer) >> origin->shift);
    return origin;
}
