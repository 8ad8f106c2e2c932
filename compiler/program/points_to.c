// Steensgaard's points-to analysis, with struct fields, on unoptimised IR. Each pointer has one
// location that it points to, and locations that one pointer may share are unified.
//
// location  a scalar, pointer or struct in memory; the elements of an array share one
// object    a variable's location with those of its fields, and all that is unified with any
// opaque    an object whose pointers cannot be traced: memory that is not private, and private
//           memory that is also used as another type, as by a union or a copy of its bytes
// outside   the location that every pointer in an opaque object points to
#include "compiler/program/points_to.h"

#include "compiler/abi/kernel.h"
#include "compiler/builtins/primitives.h"
#include "compiler/ir/scratch.h"
#include "compiler/ir/types.h"
#include "compiler/program/flow.h"
#include "compiler/program/names.h"

#include <string.h>

struct location {
    struct location *same;   // towards the one that stands for all that are unified with it
    struct location *object; // towards the one that stands for its object, and has its flags
    LLVMTypeRef type;        // NULL until it is used
    struct location **parts; // a struct's fields or a pointer's target, each made when needed
    struct location *next;
    bool is_opaque;
    bool is_written;
};

struct points_to {
    struct map locations; // of each pointer, and of what each function returns
    struct location *all;
    struct location *outside;
};

// ---- Locations

static struct location *create(struct points_to *analysis)
{
    struct location *location = SCRATCH_NEW(struct location, 1);
    location->same = location->object = location;
    location->next = analysis->all;
    return analysis->all = location;
}

static struct location *representative(struct location *location)
{
    while (location->same != location)
        location = location->same = location->same->same;
    return location;
}

static struct location *object_of(struct location *location)
{
    while (location->object != location)
        location = location->object = location->object->object;
    return location;
}

static unsigned part_count(LLVMTypeRef type)
{
    return LLVMGetTypeKind(type) == LLVMStructTypeKind ? LLVMCountStructElementTypes(type)
                                                       : ir_is_pointer(type);
}

static void unify(struct location *kept, struct location *merged)
{
    kept = representative(kept);
    merged = representative(merged);
    if (kept == merged)
        return;
    if (!kept->type && merged->type) {
        unify(merged, kept);
        return;
    }
    merged->same = kept;
    struct location *object = object_of(kept);
    struct location *other = object_of(merged);
    other->object = object;
    object->is_opaque |= other->is_opaque || (merged->type && merged->type != kept->type);
    object->is_written |= other->is_written;
    unsigned count = merged->type && merged->type == kept->type ? part_count(kept->type) : 0;
    // All parts move over first, since unifying one may merge `kept` itself into another.
    for (unsigned i = 0; i < count; i++)
        kept->parts[i] = kept->parts[i] ? kept->parts[i] : merged->parts[i];
    for (unsigned i = 0; i < count; i++)
        if (merged->parts[i])
            unify(kept->parts[i], merged->parts[i]);
}

static LLVMTypeRef without_arrays(LLVMTypeRef type)
{
    while (LLVMGetTypeKind(type) == LLVMArrayTypeKind)
        type = LLVMGetElementType(type);
    return type;
}

// Returns false, and makes its object opaque, if the location has another type.
static bool use_as(struct location *location, LLVMTypeRef type)
{
    location = representative(location);
    type = without_arrays(type);
    if (!location->type) {
        location->type = type;
        if (part_count(type))
            location->parts = SCRATCH_NEW(struct location *, part_count(type));
    }
    object_of(location)->is_opaque |= location->type != type;
    return location->type == type;
}

// A field of the struct at `location`, or the target of the pointer there.
static struct location *part_of(struct points_to *analysis, struct location *location,
                                LLVMTypeRef type, unsigned index)
{
    if (!use_as(location, type))
        return ir_is_pointer(type) ? analysis->outside : location;
    struct location **part = &representative(location)->parts[index];
    if (!*part) {
        *part = create(analysis);
        if (!ir_is_pointer(type))
            (*part)->object = location;
    }
    return *part;
}

// A constant may be a part of a variable, or any address, so its fields are not followed.
static struct location *location_of(struct points_to *analysis, LLVMValueRef value)
{
    if (LLVMIsAConstantPointerNull(value) || LLVMIsUndef(value))
        return create(analysis);
    struct location *location = map_get(&analysis->locations, value);
    if (location)
        return location;
    location = create(analysis);
    location->is_opaque = LLVMIsAConstant(value) && !LLVMIsAFunction(value);
    map_put(&analysis->locations, value, location);
    return location;
}

// ---- Instructions

static bool has_pointer(LLVMTypeRef type, bool must_be_shared)
{
    switch (LLVMGetTypeKind(type)) {
    case LLVMPointerTypeKind: {
        unsigned space = LLVMGetPointerAddressSpace(type);
        return !must_be_shared || (space != SPACE_PRIVATE && space != SPACE_LOCAL);
    }
    case LLVMArrayTypeKind:
    case LLVMVectorTypeKind:
        return has_pointer(LLVMGetElementType(type), must_be_shared);
    case LLVMStructTypeKind:
        for (unsigned i = 0; i < LLVMCountStructElementTypes(type); i++)
            if (has_pointer(LLVMStructGetTypeAtIndex(type, i), must_be_shared))
                return true;
        return false;
    default:
        return false;
    }
}

static void unify_values(struct points_to *analysis, LLVMValueRef left, LLVMValueRef right)
{
    unify(location_of(analysis, left), location_of(analysis, right));
}

static void lose_track(struct points_to *analysis, LLVMValueRef value)
{
    if (ir_is_pointer(LLVMTypeOf(value)))
        unify(analysis->outside, location_of(analysis, value));
}

static void note_unknown(struct points_to *analysis, LLVMValueRef instruction)
{
    lose_track(analysis, instruction);
    for (int i = 0; i < LLVMGetNumOperands(instruction); i++)
        lose_track(analysis, LLVMGetOperand(instruction, i));
}

static void note_access(struct points_to *analysis, LLVMValueRef address, LLVMValueRef value,
                        bool writes)
{
    struct location *location = location_of(analysis, address);
    LLVMTypeRef type = LLVMTypeOf(value);
    object_of(location)->is_written |= writes;
    if (ir_is_pointer(type))
        unify(part_of(analysis, location, type, 0), location_of(analysis, value));
    else if (use_as(location, type) && has_pointer(type, false))
        object_of(location)->is_opaque = true;
}

static void note_element(struct points_to *analysis, LLVMValueRef element)
{
    struct location *location = location_of(analysis, LLVMGetOperand(element, 0));
    LLVMTypeRef type = LLVMGetGEPSourceElementType(element);
    use_as(location, type);
    for (int i = 2; i < LLVMGetNumOperands(element); i++) {
        if (LLVMGetTypeKind(type) != LLVMStructTypeKind) {
            type = LLVMGetElementType(type);
            continue;
        }
        unsigned field = (unsigned)LLVMConstIntGetZExtValue(LLVMGetOperand(element, i));
        location = part_of(analysis, location, type, field);
        type = LLVMStructGetTypeAtIndex(type, field);
        use_as(location, type);
    }
    unify(location, location_of(analysis, element));
}

// The function that a call names, unless it is called as another type than it has.
static LLVMValueRef callee_of(LLVMValueRef call)
{
    LLVMValueRef function = LLVMIsAFunction(LLVMGetCalledValue(call));
    return function && LLVMGlobalGetValueType(function) == LLVMGetCalledFunctionType(call)
               ? function
               : NULL;
}

static bool returns_its_operand(LLVMValueRef builtin)
{
    static const char *const names[] = {"__to_", "llvm.ptrmask", "llvm.ptr.annotation", NULL};
    return names_start(builtin, names);
}

// Whether a memcpy or memset leaves each pointer that it touches as another pointer, or null.
static bool keeps_pointers_whole(LLVMValueRef call)
{
    LLVMValueRef source = LLVMGetOperand(call, 1);
    LLVMValueRef size = LLVMGetOperand(call, 2);
    return (ir_is_pointer(LLVMTypeOf(source)) || (LLVMIsAConstant(source) && LLVMIsNull(source))) &&
           LLVMIsAConstantInt(size) && LLVMConstIntGetZExtValue(size) % sizeof(uint64_t) == 0;
}

static void note_builtin(struct points_to *analysis, LLVMValueRef call, LLVMValueRef builtin)
{
    static const char *const movers[] = {"llvm.memcpy", "llvm.memmove", "llvm.memset", NULL};
    if (returns_its_operand(builtin)) {
        unify_values(analysis, call, LLVMGetOperand(call, 0));
        return;
    }
    bool is_traced = names_start(builtin, movers) && keeps_pointers_whole(call);
    if (is_traced && ir_is_pointer(LLVMTypeOf(LLVMGetOperand(call, 1))))
        unify_values(analysis, LLVMGetOperand(call, 0), LLVMGetOperand(call, 1));
    for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++) {
        if (!ir_is_pointer(LLVMTypeOf(LLVMGetOperand(call, i))))
            continue;
        unsigned access = flow_builtin_access(builtin, i);
        struct location *object = object_of(location_of(analysis, LLVMGetOperand(call, i)));
        object->is_opaque |= access && !is_traced;
        object->is_written |= (access & WEFT_ACCESS_WRITE) != 0;
    }
    if (!strcmp(names_symbol(builtin), PRIMITIVE_VARIABLES))
        object_of(location_of(analysis, call))->is_opaque = true;
    else
        lose_track(analysis, call);
}

static void note_call(struct points_to *analysis, LLVMValueRef call)
{
    LLVMValueRef function = callee_of(call);
    if (function && LLVMIsDeclaration(function)) {
        note_builtin(analysis, call, function);
        return;
    }
    if (!function || LLVMGetNumArgOperands(call) != LLVMCountParams(function)) {
        note_unknown(analysis, call);
        return;
    }
    for (unsigned i = 0; i < LLVMCountParams(function); i++)
        if (ir_is_pointer(LLVMTypeOf(LLVMGetParam(function, i))))
            unify_values(analysis, LLVMGetParam(function, i), LLVMGetOperand(call, i));
    if (ir_is_pointer(LLVMTypeOf(call)))
        unify_values(analysis, function, call);
}

// Each pointer among the operands may become `result`.
static void note_choice(struct points_to *analysis, LLVMValueRef instruction, LLVMValueRef result)
{
    for (int i = 0; i < LLVMGetNumOperands(instruction); i++)
        if (ir_is_pointer(LLVMTypeOf(LLVMGetOperand(instruction, i))))
            unify_values(analysis, result, LLVMGetOperand(instruction, i));
}

// Whether the result is one of the operands, or an address near it.
static bool passes_pointer_on(LLVMValueRef instruction)
{
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    return ir_is_pointer(LLVMTypeOf(instruction)) &&
           (opcode == LLVMGetElementPtr || opcode == LLVMAddrSpaceCast || opcode == LLVMBitCast ||
            opcode == LLVMPHI || opcode == LLVMSelect || opcode == LLVMFreeze);
}

static void note_instruction(struct points_to *analysis, LLVMValueRef function,
                             LLVMValueRef instruction)
{
    switch (LLVMGetInstructionOpcode(instruction)) {
    case LLVMAlloca:
        use_as(location_of(analysis, instruction), LLVMGetAllocatedType(instruction));
        break;
    case LLVMLoad:
        note_access(analysis, LLVMGetOperand(instruction, 0), instruction, false);
        break;
    case LLVMStore:
        note_access(analysis, LLVMGetOperand(instruction, 1), LLVMGetOperand(instruction, 0), true);
        break;
    case LLVMAtomicRMW:
    case LLVMAtomicCmpXchg:
        note_unknown(analysis, instruction);
        object_of(analysis->outside)->is_written = true;
        break;
    case LLVMCall:
        note_call(analysis, instruction);
        break;
    case LLVMRet:
        note_choice(analysis, instruction, function);
        break;
    case LLVMICmp:
        break;
    default:
        if (!passes_pointer_on(instruction))
            note_unknown(analysis, instruction);
        else if (LLVMIsAGetElementPtrInst(instruction))
            note_element(analysis, instruction);
        else
            note_choice(analysis, instruction, instruction);
    }
}

// ---- The module

static bool has_unknown_callers(LLVMValueRef function)
{
    for (LLVMUseRef use = LLVMGetFirstUse(function); use; use = LLVMGetNextUse(use)) {
        LLVMValueRef user = LLVMGetUser(use);
        if (!LLVMIsACallInst(user) || callee_of(user) != function)
            return true;
    }
    return false;
}

static void note_function(struct points_to *analysis, LLVMValueRef function)
{
    bool is_open = has_unknown_callers(function);
    if (is_open)
        lose_track(analysis, function);
    for (LLVMValueRef parameter = LLVMGetFirstParam(function); parameter;
         parameter = LLVMGetNextParam(parameter)) {
        if (is_open)
            lose_track(analysis, parameter);
        else if (names_is_kernel(function) && ir_is_pointer(LLVMTypeOf(parameter)))
            object_of(location_of(analysis, parameter))->is_opaque = true;
    }
    for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block;
         block = LLVMGetNextBasicBlock(block))
        for (LLVMValueRef instruction = LLVMGetFirstInstruction(block); instruction;
             instruction = LLVMGetNextInstruction(instruction))
            note_instruction(analysis, function, instruction);
}

// Returns whether that changed anything.
static bool send_opaque_pointers_outside(struct points_to *analysis)
{
    bool changed = false;
    for (struct location *location = analysis->all; location; location = location->next) {
        if (!location->type || !ir_is_pointer(location->type) || !location->parts[0] ||
            !object_of(location)->is_opaque)
            continue;
        changed |= representative(location->parts[0]) != representative(analysis->outside);
        unify(analysis->outside, location->parts[0]);
    }
    return changed;
}

struct points_to *points_to_analyse(LLVMModuleRef module)
{
    struct points_to *analysis = SCRATCH_NEW(struct points_to, 1);
    analysis->outside = create(analysis);
    analysis->outside->is_opaque = true;
    for (LLVMValueRef function = LLVMGetFirstFunction(module); function;
         function = LLVMGetNextFunction(function))
        if (!LLVMIsDeclaration(function))
            note_function(analysis, function);
    while (send_opaque_pointers_outside(analysis))
        continue;
    return analysis;
}

// ---- Questions

// Whether a constant has a pointer that is made from a number, as `(global int *)0x1000` is.
static bool has_literal_address(LLVMValueRef value)
{
    if (!LLVMIsAConstant(value) || LLVMIsAGlobalValue(value))
        return false;
    if (LLVMIsAConstantExpr(value) && LLVMGetConstOpcode(value) == LLVMIntToPtr)
        return has_pointer(LLVMTypeOf(value), true);
    for (int i = 0; i < LLVMGetNumOperands(value); i++)
        if (has_literal_address(LLVMGetOperand(value, i)))
            return true;
    return false;
}

static bool call_fetches_pointer(LLVMValueRef call)
{
    LLVMValueRef function = callee_of(call);
    return !function || (LLVMIsDeclaration(function) && has_pointer(LLVMTypeOf(call), true) &&
                         !returns_its_operand(function) &&
                         strcmp(names_symbol(function), PRIMITIVE_VARIABLES) != 0);
}

bool points_to_fetches_pointer(struct points_to *analysis, LLVMValueRef instruction)
{
    for (int i = 0; i < LLVMGetNumOperands(instruction); i++)
        if (has_literal_address(LLVMGetOperand(instruction, i)))
            return true;
    if (LLVMIsACallInst(instruction))
        return call_fetches_pointer(instruction);
    if (!has_pointer(LLVMTypeOf(instruction), true))
        return false;
    if (LLVMIsALoadInst(instruction))
        return object_of(location_of(analysis, LLVMGetOperand(instruction, 0)))->is_opaque;
    // An offset from null is another way to write a cast.
    return !passes_pointer_on(instruction) ||
           (LLVMIsAGetElementPtrInst(instruction) &&
            LLVMIsAConstantPointerNull(LLVMGetOperand(instruction, 0)));
}

bool points_to_is_written(struct points_to *analysis, LLVMValueRef parameter)
{
    return object_of(location_of(analysis, parameter))->is_written;
}

bool points_to_is_stored_written(struct points_to *analysis)
{
    return object_of(analysis->outside)->is_written;
}
