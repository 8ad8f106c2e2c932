#include "compiler/passes/checks/objects.h"

#include "compiler/builtins/primitives.h"

#include <string.h>

enum { MAX_DEPTH = 6 };

static const struct bounds_object *add_object(const struct objects *objects,
                                              struct bounds_object description)
{
    struct bounds_object *object = SCRATCH_NEW(struct bounds_object, 1);
    *object = description;
    object->number = objects->kernel->bounds->object_count++;
    return object;
}

struct objects *objects_start(const struct kernel *kernel)
{
    struct objects *objects = SCRATCH_NEW(struct objects, 1);
    objects->kernel = kernel;
    objects->null = add_object(objects, (struct bounds_object){.kind = WEFT_OBJECT_UNKNOWN});
    objects->unchecked = add_object(
        objects, (struct bounds_object){.kind = WEFT_OBJECT_UNKNOWN, .size = BOUNDS_UNKNOWN_SIZE});
    return objects;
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

int64_t objects_start_of(LLVMValueRef root)
{
    LLVMValueRef fields[3];
    return read_variable(root, fields) ? LLVMConstIntGetSExtValue(fields[0]) : 0;
}

bool objects_is_argument(const struct kernel *kernel, unsigned parameter)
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

// The type of a struct that is passed by value, of which the function has its own copy. Else NULL.
static LLVMTypeRef copied_type(LLVMValueRef parameter)
{
    LLVMAttributeRef attribute = LLVMGetEnumAttributeAtIndex(
        LLVMGetParamParent(parameter), kernel_parameter_index(parameter) + 1,
        LLVMGetEnumAttributeKindForName("byval", strlen("byval")));
    return attribute ? LLVMGetTypeAttributeValue(attribute) : NULL;
}

static bool describe_root(const struct kernel *kernel, LLVMValueRef root,
                          struct bounds_object *object)
{
    LLVMValueRef fields[3];
    LLVMTypeRef copied = LLVMIsAArgument(root) ? copied_type(root) : NULL;
    if (copied) {
        object->kind = WEFT_OBJECT_PRIVATE;
        object->size = ir_size(copied);
    } else if (LLVMIsAArgument(root) && LLVMGetParamParent(root) == kernel->function &&
               objects_is_argument(kernel, kernel_parameter_index(root))) {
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

// A look-up compares a pointer with every object. The default spares that for pointers that the
// application stored in a buffer, which seldom lead into an argument.
static bool is_looked_up(const struct kernel *kernel, LLVMValueRef root)
{
    if (!LLVMIsAInstruction(root) || is_from_driver(kernel, root, 0) ||
        LLVMGetBasicBlockParent(LLVMGetInstructionParent(root)) != kernel->function)
        return false;
    if (kernel->variant->bounds != WEFT_BOUNDS_GUARD || !LLVMIsALoadInst(root))
        return true;
    LLVMValueRef source = ir_pointer_root(ir_address(root));
    return ir_space(source) != IR_GLOBAL && ir_space(source) != IR_CONSTANT;
}

const struct bounds_object *objects_of(struct objects *objects, LLVMValueRef root)
{
    const struct kernel *kernel = objects->kernel;
    const struct bounds_object *object = map_get(&objects->by_root, root);
    struct bounds_object description = {0};
    if (object)
        return object;
    if (describe_root(kernel, root, &description))
        object = add_object(objects, description);
    else if (LLVMIsNull(root) || LLVMIsUndef(root))
        object = objects->null;
    else if (LLVMIsAArgument(root) ? LLVMGetParamParent(root) == kernel->function
                                   : !is_looked_up(kernel, root))
        object = objects->unchecked;
    map_put(&objects->by_root, root, (void *)object);
    return object;
}

bool objects_is_fixed_access(struct objects *objects, LLVMValueRef address, uint64_t bytes,
                             bool *is_inside)
{
    uint64_t offset = 0;
    for (; ir_operation(address) == LLVMGetElementPtr || ir_operation(address) == LLVMAddrSpaceCast;
         address = LLVMGetOperand(address, 0)) {
        if (ir_operation(address) == LLVMAddrSpaceCast)
            continue;
        struct ir_offsets step = ir_gep_offsets(address);
        if (step.count)
            return false;
        offset += (uint64_t)step.offset;
    }
    const struct bounds_object *object =
        pointers_sources(address).count ? NULL : objects_of(objects, address);
    if (!bytes || !object || object->kind == WEFT_OBJECT_ARGUMENT ||
        object->kind == WEFT_OBJECT_UNKNOWN)
        return false;
    offset -= (uint64_t)objects_start_of(address);
    *is_inside = bytes <= object->size && offset <= object->size - bytes;
    return true;
}
