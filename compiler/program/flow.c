// A value has depth 0 when it may be derived from the root, and depth n + 1 when it may point to
// private memory that holds a value of depth n. The order of instructions and the fields of a
// variable are ignored, which can only add accesses.
#include "compiler/program/flow.h"

#include "compiler/abi/kernel.h"
#include "compiler/builtins/primitives.h"
#include "compiler/ir/scratch.h"
#include "compiler/ir/types.h"
#include "compiler/program/names.h"

// A value at a depth is one pointer, with the depth in the low bits of the value's address.
#define DEEPEST 7

static void *at_depth(LLVMValueRef value, unsigned depth)
{
    return (char *)value + depth;
}

struct walk {
    struct list reached; // values, each at a depth
    struct list calls;   // through which the walk has entered a function
    struct map is_reached, is_called;
    struct map returned; // the set of functions, each at every depth that it may return
    struct flow flow;
    bool from_global;
};

static void reach(struct walk *walk, LLVMValueRef value, unsigned depth)
{
    if (depth > DEEPEST)
        walk->flow.escapes = true;
    else
        list_add_once(&walk->reached, &walk->is_reached, at_depth(value, depth));
}

static bool can_hold_address(LLVMTypeRef type)
{
    switch (LLVMGetTypeKind(type)) {
    case LLVMPointerTypeKind:
    case LLVMStructTypeKind:
        return true;
    case LLVMIntegerTypeKind:
        return LLVMGetIntTypeWidth(type) >= 64;
    case LLVMArrayTypeKind:
    case LLVMVectorTypeKind:
        return can_hold_address(LLVMGetElementType(type));
    default:
        return false;
    }
}

// `value` is read from memory that holds a value of this depth. A narrow one is not followed, as it
// is nearly always another field of the same struct.
static void read_from(struct walk *walk, LLVMValueRef value, unsigned depth)
{
    if (can_hold_address(LLVMTypeOf(value)))
        reach(walk, value, depth);
    else
        walk->flow.exposed = true;
}

// The memory at `address` now holds a value of this depth.
static void keep_in(struct walk *walk, LLVMValueRef address, unsigned depth)
{
    while (LLVMIsAGetElementPtrInst(address) || LLVMIsAAddrSpaceCastInst(address))
        address = LLVMGetOperand(address, 0);
    if (LLVMIsAAllocaInst(address))
        reach(walk, address, depth + 1);
    else
        walk->flow.escapes = true;
}

unsigned flow_builtin_access(LLVMValueRef function, unsigned index)
{
    static const char *const readers[] = {
        "vload", "printf", PRIMITIVE_FAIL_ASSERTION, "atomic_load", "intel_sub_group_block_read",
        NULL};
    static const char *const writers[] = {"vstore",
                                          "atomic_store",
                                          "atomic_init",
                                          "atomic_flag_clear",
                                          "fract",
                                          "frexp",
                                          "lgamma_r",
                                          "modf",
                                          "remquo",
                                          "sincos",
                                          "intel_sub_group_block_write",
                                          "llvm.memset",
                                          NULL};
    static const char *const copiers[] = {"async_work_group_", "llvm.memcpy", "llvm.memmove", NULL};
    static const char *const idlers[] = {"prefetch",      "get_fence",    "__to_",
                                         "llvm.lifetime", "llvm.ptrmask", NULL};
    if (names_start(function, copiers))
        return index == 0 ? WEFT_ACCESS_WRITE : WEFT_ACCESS_READ;
    if (names_start(function, readers))
        return WEFT_ACCESS_READ;
    if (names_start(function, writers))
        return WEFT_ACCESS_WRITE;
    return names_start(function, idlers) ? 0 : WEFT_ACCESS_READ | WEFT_ACCESS_WRITE;
}

static void follow_into_builtin(struct walk *walk, LLVMValueRef call, unsigned index,
                                unsigned depth)
{
    static const char *const copiers[] = {"llvm.memcpy", "llvm.memmove", NULL};
    LLVMValueRef function = LLVMGetCalledValue(call);
    if (!ir_is_pointer(LLVMTypeOf(LLVMGetOperand(call, index)))) {
        // An address as a number: a function that also takes a pointer might store it.
        static const char *const storers[] = {"atom", "vstore", NULL};
        walk->flow.escapes |= names_start(function, storers);
        walk->flow.exposed = true;
        reach(walk, call, depth);
        return;
    }
    unsigned access = flow_builtin_access(function, index);
    if (ir_is_pointer(LLVMTypeOf(call)))
        reach(walk, call, depth);
    if (depth == 0)
        walk->flow.access |= access;
    else if (index == 1 && names_start(function, copiers))
        keep_in(walk, LLVMGetOperand(call, 0), depth - 1);
    else if (access & WEFT_ACCESS_READ)
        read_from(walk, call, depth - 1);
}

static void follow_into_call(struct walk *walk, LLVMValueRef call, unsigned index, unsigned depth)
{
    LLVMValueRef function = LLVMIsAFunction(LLVMGetCalledValue(call));
    if (function && LLVMIsDeclaration(function)) {
        follow_into_builtin(walk, call, index, depth);
        return;
    }
    if (!function || index >= LLVMCountParams(function) ||
        LLVMGlobalGetValueType(function) != LLVMGetCalledFunctionType(call)) {
        walk->flow.escapes = true;
        return;
    }
    reach(walk, LLVMGetParam(function, index), depth);
    unsigned by_value = LLVMGetEnumAttributeKindForName("byval", 5);
    if (depth == 0 && LLVMGetCallSiteEnumAttribute(call, index + 1, by_value))
        walk->flow.access |= WEFT_ACCESS_READ;
    list_add_once(&walk->calls, &walk->is_called, call);
    for (unsigned i = 0; i <= DEEPEST; i++)
        if (map_get(&walk->returned, at_depth(function, i)))
            reach(walk, call, i);
}

// An argument returns only to the calls that passed it in, which keeps other kernels out of the
// walk. A global may return to any caller.
static void follow_return(struct walk *walk, LLVMValueRef instruction, unsigned depth)
{
    LLVMValueRef function = LLVMGetBasicBlockParent(LLVMGetInstructionParent(instruction));
    map_mark(&walk->returned, at_depth(function, depth));
    LIST_EACH (LLVMValueRef, call, walk->calls)
        if (LLVMGetCalledValue(call) == function)
            reach(walk, call, depth);
    for (LLVMUseRef use = LLVMGetFirstUse(function); use && walk->from_global;
         use = LLVMGetNextUse(use))
        reach(walk, LLVMGetUser(use), depth);
}

static void follow_operand(struct walk *walk, LLVMValueRef user, unsigned index, unsigned depth)
{
    switch (LLVMGetInstructionOpcode(user)) {
    case LLVMLoad:
        if (depth == 0)
            walk->flow.access |= WEFT_ACCESS_READ;
        else
            read_from(walk, user, depth - 1);
        break;
    case LLVMStore:
        if (index == 0)
            keep_in(walk, LLVMGetOperand(user, 1), depth);
        else if (depth == 0)
            walk->flow.access |= WEFT_ACCESS_WRITE;
        break;
    case LLVMAtomicRMW:
    case LLVMAtomicCmpXchg:
        walk->flow.access |= WEFT_ACCESS_READ | WEFT_ACCESS_WRITE;
        walk->flow.escapes |= index != 0 || depth != 0;
        break;
    case LLVMCall:
        follow_into_call(walk, user, index, depth);
        break;
    case LLVMRet:
        follow_return(walk, user, depth);
        break;
    case LLVMGetElementPtr:
        if (index == 0)
            reach(walk, user, depth);
        else
            walk->flow.exposed = true;
        break;
    case LLVMICmp:
        break;
    default:
        reach(walk, user, depth);
    }
}

static void follow_use(struct walk *walk, LLVMValueRef user, LLVMValueRef value, unsigned depth)
{
    if (LLVMIsAInstruction(user)) {
        for (int i = 0; i < LLVMGetNumOperands(user); i++)
            if (LLVMGetOperand(user, i) == value)
                follow_operand(walk, user, i, depth);
    } else if (LLVMIsAGlobalValue(user)) {
        walk->flow.escapes = true;
    } else {
        reach(walk, user, depth);
    }
}

struct flow flow_follow(LLVMValueRef root)
{
    struct scratch_level level = scratch_level();
    struct walk walk = {.from_global = LLVMIsAGlobalValue(root) != NULL};
    reach(&walk, root, 0);
    LIST_EACH (char *, reached, walk.reached) {
        unsigned depth = (uintptr_t)reached & DEEPEST;
        LLVMValueRef value = (LLVMValueRef)(reached - depth);
        for (LLVMUseRef use = LLVMGetFirstUse(value); use; use = LLVMGetNextUse(use))
            follow_use(&walk, LLVMGetUser(use), value, depth);
    }
    scratch_release_to(level);
    return walk.flow;
}
