// Each operation is first done in float, between extensions of its operands and a truncation of its
// result. Then every extension of one of those truncations is given the float itself. A truncation
// that the program wrote stays as it is.
#include "compiler/program/half.h"

#include "compiler/builtins/builtins.h"
#include "compiler/ir/scratch.h"
#include "compiler/program/names.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

#define MAX_OPERANDS 3

struct widener {
    LLVMModuleRef module;
    LLVMBuilderRef builder;
    struct list truncations;
};

// With a float for each half. A type that has none, or has them in a struct, stays the same.
static LLVMTypeRef widened(LLVMTypeRef type)
{
    switch (LLVMGetTypeKind(type)) {
    case LLVMHalfTypeKind:
        return LLVMFloatTypeInContext(LLVMGetTypeContext(type));
    case LLVMVectorTypeKind:
        return LLVMVectorType(widened(LLVMGetElementType(type)), LLVMGetVectorSize(type));
    case LLVMArrayTypeKind:
        return LLVMArrayType2(widened(LLVMGetElementType(type)), LLVMGetArrayLength2(type));
    default:
        return type;
    }
}

static bool is_half(LLVMValueRef value)
{
    LLVMTypeRef type = LLVMTypeOf(value);
    return LLVMGetTypeKind(type) != LLVMArrayTypeKind && widened(type) != type;
}

static void build_before(struct widener *widener, LLVMValueRef instruction)
{
    LLVMPositionBuilderBefore(widener->builder, instruction);
    LLVMSetCurrentDebugLocation2(widener->builder, LLVMInstructionGetDebugLoc(instruction));
}

static LLVMValueRef extend(struct widener *widener, LLVMValueRef value)
{
    return is_half(value) ? LLVMBuildFPExt(widener->builder, value, widened(LLVMTypeOf(value)), "")
                          : value;
}

static void replace(struct widener *widener, LLVMValueRef old, LLVMValueRef wide)
{
    LLVMValueRef result = wide;
    if (is_half(old)) {
        result = LLVMBuildFPTrunc(widener->builder, wide, LLVMTypeOf(old), "");
        if (LLVMIsAInstruction(result))
            list_add(&widener->truncations, result);
    }
    LLVMReplaceAllUsesWith(old, result);
    LLVMInstructionEraseFromParent(old);
}

static struct list users_of(LLVMValueRef value)
{
    struct list users = {0};
    for (LLVMUseRef use = LLVMGetFirstUse(value); use; use = LLVMGetNextUse(use))
        list_add(&users, LLVMGetUser(use));
    return users;
}

static struct list instructions_of(LLVMModuleRef module)
{
    struct list all = {0};
    for (LLVMValueRef function = LLVMGetFirstFunction(module); function;
         function = LLVMGetNextFunction(function))
        for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block;
             block = LLVMGetNextBasicBlock(block))
            for (LLVMValueRef each = LLVMGetFirstInstruction(block); each;
                 each = LLVMGetNextInstruction(each))
                list_add(&all, each);
    return all;
}

// ---- Variables

static bool calls(LLVMValueRef instruction, const char *prefix)
{
    return LLVMIsACallInst(instruction) &&
           names_start(LLVMGetCalledValue(instruction), (const char *const[]){prefix, NULL});
}

// Whether nothing can tell how the memory is laid out: it is only ever reached as halves.
static bool holds_only_halves(LLVMValueRef address)
{
    struct list users = users_of(address);
    LIST_EACH (LLVMValueRef, user, users) {
        bool fits;
        if (LLVMIsALoadInst(user) || LLVMIsAStoreInst(user)) {
            fits = is_half(LLVMIsALoadInst(user) ? user : LLVMGetOperand(user, 0)) &&
                   !LLVMGetVolatile(user);
        } else if (LLVMIsAGetElementPtrInst(user)) {
            LLVMTypeRef type = LLVMGetGEPSourceElementType(user);
            fits = widened(type) != type && holds_only_halves(user);
        } else {
            fits = calls(user, "llvm.lifetime") ||
                   (calls(user, "llvm.memset") && LLVMIsNull(LLVMGetOperand(user, 1)));
        }
        if (!fits)
            return false;
    }
    return true;
}

static LLVMValueRef widen_address(struct widener *widener, LLVMValueRef old, LLVMValueRef base)
{
    unsigned count = (unsigned)LLVMGetNumOperands(old) - 1;
    LLVMValueRef *indices = SCRATCH_NEW(LLVMValueRef, count);
    for (unsigned i = 0; i < count; i++)
        indices[i] = LLVMGetOperand(old, i + 1);
    return LLVMBuildGEPWithNoWrapFlags(widener->builder, widened(LLVMGetGEPSourceElementType(old)),
                                       base, indices, count, "", LLVMGEPGetNoWrapFlags(old));
}

static void move_accesses(struct widener *widener, LLVMValueRef old, LLVMValueRef wide)
{
    LLVMBuilderRef builder = widener->builder;
    struct list users = users_of(old);
    LIST_EACH (LLVMValueRef, user, users) {
        build_before(widener, user);
        if (LLVMIsALoadInst(user)) {
            LLVMValueRef load = LLVMBuildLoad2(builder, widened(LLVMTypeOf(user)), wide, "");
            LLVMSetAlignment(load, 2 * LLVMGetAlignment(user));
            replace(widener, user, load);
        } else if (LLVMIsAStoreInst(user)) {
            LLVMSetOperand(user, 0, extend(widener, LLVMGetOperand(user, 0)));
            LLVMSetOperand(user, 1, wide);
            LLVMSetAlignment(user, 2 * LLVMGetAlignment(user));
        } else if (LLVMIsAGetElementPtrInst(user)) {
            move_accesses(widener, user, widen_address(widener, user, wide));
        } else {
            LLVMSetOperand(user, 0, wide);
            LLVMValueRef size = calls(user, "llvm.memset") ? LLVMGetOperand(user, 2) : NULL;
            if (size)
                LLVMSetOperand(user, 2, LLVMBuildAdd(builder, size, size, ""));
        }
    }
    LLVMInstructionEraseFromParent(old);
}

// Clang takes components of an expression through memory. A variable of the program's own that has
// the same name would have lifetime markers too.
static bool is_temporary(LLVMValueRef variable)
{
    const char *name = names_symbol(variable);
    struct list users = users_of(variable);
    return !strncmp(name, "tmp", 3) && !strchr(name, '.') && users.count == 2;
}

static void widen_variables(struct widener *widener, enum half_mode mode)
{
    struct list instructions = instructions_of(widener->module);
    struct list variables = {0};
    LIST_EACH (LLVMValueRef, each, instructions)
        if (LLVMIsAAllocaInst(each) && (mode == HALF_ACCUMULATE || is_temporary(each)) &&
            widened(LLVMGetAllocatedType(each)) != LLVMGetAllocatedType(each) &&
            holds_only_halves(each))
            list_add(&variables, each);
    LIST_EACH (LLVMValueRef, old, variables) {
        const char *name = scratch_format("%s", names_symbol(old));
        build_before(widener, old);
        LLVMValueRef wide =
            LLVMBuildAlloca(widener->builder, widened(LLVMGetAllocatedType(old)), "");
        LLVMSetAlignment(wide, 2 * LLVMGetAlignment(old));
        move_accesses(widener, old, wide);
        LLVMSetValueName2(wide, name, strlen(name));
    }
}

// ---- Expressions

// The float form of a built-in from halves to halves, unless it depends on their format.
static const char *float_symbol(LLVMValueRef call)
{
    static const char *const exact[] = {"nextafter",  "bitselect", "convert_", "work_group_",
                                        "sub_group_", "intel_",    NULL};
    LLVMValueRef function = LLVMIsAFunction(LLVMGetCalledValue(call));
    unsigned count = LLVMGetNumArgOperands(call);
    if (!function || !LLVMIsDeclaration(function) || !count || count > MAX_OPERANDS ||
        names_start(function, exact))
        return NULL;
    for (unsigned i = 0; i < count; i++)
        if (!is_half(LLVMGetOperand(call, i)))
            return NULL;
    char *symbol = scratch_format("%s", names_symbol(function));
    if (calls(call, "llvm.fmuladd"))
        return scratch_format("%.*s32", (int)strlen(symbol) - 2, symbol);
    for (char *code; (code = strstr(symbol, "Dh"));) {
        *code = 'f';
        memmove(code + 1, code + 2, strlen(code + 1));
    }
    return builtins_provides(symbol) ? symbol : NULL;
}

static LLVMValueRef build_call(struct widener *widener, LLVMValueRef old, LLVMValueRef *operands)
{
    const char *symbol = float_symbol(old);
    unsigned count = LLVMGetNumArgOperands(old);
    LLVMTypeRef types[MAX_OPERANDS];
    for (unsigned i = 0; i < count; i++)
        types[i] = LLVMTypeOf(operands[i]);
    LLVMTypeRef type = LLVMFunctionType(widened(LLVMTypeOf(old)), types, count, false);
    LLVMValueRef function = LLVMGetNamedFunction(widener->module, symbol);
    if (!function) {
        function = LLVMAddFunction(widener->module, symbol, type);
        LLVMSetFunctionCallConv(function, LLVMGetInstructionCallConv(old));
    }
    LLVMValueRef call = LLVMBuildCall2(widener->builder, type, function, operands, count, "");
    LLVMSetInstructionCallConv(call, LLVMGetInstructionCallConv(old));
    return call;
}

static LLVMValueRef build_shuffle(struct widener *widener, LLVMValueRef old, LLVMValueRef *operands)
{
    LLVMTypeRef index = LLVMInt32TypeInContext(LLVMGetModuleContext(widener->module));
    unsigned count = LLVMGetNumMaskElements(old);
    LLVMValueRef *mask = SCRATCH_NEW(LLVMValueRef, count);
    for (unsigned i = 0; i < count; i++) {
        int chosen = LLVMGetMaskValue(old, i);
        mask[i] = chosen < 0 ? LLVMGetPoison(index) : LLVMConstInt(index, (unsigned)chosen, false);
    }
    return LLVMBuildShuffleVector(widener->builder, operands[0], operands[1],
                                  LLVMConstVector(mask, count), "");
}

static LLVMValueRef build_like(struct widener *widener, LLVMValueRef old, LLVMValueRef *operands)
{
    LLVMBuilderRef builder = widener->builder;
    LLVMOpcode opcode = LLVMGetInstructionOpcode(old);
    switch (opcode) {
    case LLVMFNeg:
        return LLVMBuildFNeg(builder, operands[0], "");
    case LLVMFCmp:
        return LLVMBuildFCmp(builder, LLVMGetFCmpPredicate(old), operands[0], operands[1], "");
    case LLVMFPToSI:
    case LLVMFPToUI:
        return LLVMBuildCast(builder, opcode, operands[0], LLVMTypeOf(old), "");
    case LLVMSelect:
        return LLVMBuildSelect(builder, operands[0], operands[1], operands[2], "");
    case LLVMExtractElement:
        return LLVMBuildExtractElement(builder, operands[0], operands[1], "");
    case LLVMInsertElement:
        return LLVMBuildInsertElement(builder, operands[0], operands[1], operands[2], "");
    case LLVMShuffleVector:
        return build_shuffle(widener, old, operands);
    case LLVMCall:
        return build_call(widener, old, operands);
    default:
        return LLVMBuildBinOp(builder, opcode, operands[0], operands[1], "");
    }
}

static bool is_half_operation(LLVMValueRef instruction)
{
    if (LLVMIsAFCmpInst(instruction) || LLVMIsAFPToSIInst(instruction) ||
        LLVMIsAFPToUIInst(instruction))
        return is_half(LLVMGetOperand(instruction, 0));
    return is_half(instruction) &&
           (LLVMIsABinaryOperator(instruction) || LLVMIsAUnaryOperator(instruction) ||
            LLVMIsASelectInst(instruction) || LLVMIsAExtractElementInst(instruction) ||
            LLVMIsAInsertElementInst(instruction) || LLVMIsAShuffleVectorInst(instruction) ||
            (LLVMIsACallInst(instruction) && float_symbol(instruction)));
}

static void widen_operation(struct widener *widener, LLVMValueRef old)
{
    build_before(widener, old);
    LLVMValueRef operands[MAX_OPERANDS] = {0};
    for (int i = 0; i < LLVMGetNumOperands(old) && i < MAX_OPERANDS; i++)
        operands[i] = extend(widener, LLVMGetOperand(old, i));
    LLVMValueRef wide = build_like(widener, old, operands);
    if (LLVMIsAInstruction(wide) && LLVMCanValueUseFastMathFlags(old))
        LLVMSetFastMathFlags(wide, LLVMGetFastMathFlags(old));
    replace(widener, old, wide);
}

// Where the two ways of a ?: meet.
static void widen_phi(struct widener *widener, LLVMValueRef old)
{
    build_before(widener, old);
    LLVMValueRef wide = LLVMBuildPhi(widener->builder, widened(LLVMTypeOf(old)), "");
    struct map extended = {0};
    for (unsigned i = 0; i < LLVMCountIncoming(old); i++) {
        LLVMBasicBlockRef block = LLVMGetIncomingBlock(old, i);
        build_before(widener, LLVMGetBasicBlockTerminator(block));
        if (!map_get(&extended, block))
            map_put(&extended, block, extend(widener, LLVMGetIncomingValue(old, i)));
        LLVMValueRef value = map_get(&extended, block);
        LLVMAddIncoming(wide, &value, &block, 1);
    }
    LLVMValueRef after = old;
    while (LLVMIsAPHINode(after))
        after = LLVMGetNextInstruction(after);
    build_before(widener, after);
    replace(widener, old, wide);
}

static void skip_rounding(struct widener *widener, LLVMValueRef truncation)
{
    struct list users = users_of(truncation);
    LIST_EACH (LLVMValueRef, user, users) {
        if (!LLVMIsAFPExtInst(user))
            continue;
        build_before(widener, user);
        replace(
            widener, user,
            LLVMBuildFPExt(widener->builder, LLVMGetOperand(truncation, 0), LLVMTypeOf(user), ""));
    }
    if (!LLVMGetFirstUse(truncation))
        LLVMInstructionEraseFromParent(truncation);
}

void half_widen(LLVMModuleRef module, enum half_mode mode)
{
    if (mode == HALF_STRICT)
        return;
    struct widener widener = {.module = module,
                              .builder = LLVMCreateBuilderInContext(LLVMGetModuleContext(module))};
    widen_variables(&widener, mode);
    struct list instructions = instructions_of(module);
    LIST_EACH (LLVMValueRef, instruction, instructions) {
        if (LLVMIsAPHINode(instruction) && is_half(instruction))
            widen_phi(&widener, instruction);
        else if (is_half_operation(instruction))
            widen_operation(&widener, instruction);
    }
    LIST_EACH (LLVMValueRef, truncation, widener.truncations)
        skip_rounding(&widener, truncation);
    LLVMDisposeBuilder(widener.builder);
    scratch_release();
}
