#include "compiler/program/variables.h"

#include "compiler/abi/extensions.h"
#include "compiler/builtins/primitives.h"
#include "compiler/ir/scratch.h"
#include "compiler/ir/types.h"
#include "compiler/program/flow.h"
#include "compiler/program/names.h"
#include "compiler/program/notes.h"

#include <llvm-c/Target.h>
#include <stdlib.h>
#include <string.h>

struct mover {
    LLVMModuleRef module;
    LLVMTargetDataRef layout;
    LLVMBuilderRef builder;
    struct variables *variables;
    struct list moved;
    struct map offsets; // from each moved variable to a uint64_t
    bool unsupported;   // an initial value could not be worked out
};

// Whether a constant names a global: any, or with `among`, one of those.
static bool names_global(LLVMValueRef value, const struct map *among)
{
    if (LLVMIsAGlobalValue(value))
        return !among || map_get(among, value);
    if (!LLVMIsAConstant(value))
        return false;
    for (int i = 0; i < LLVMGetNumOperands(value); i++)
        if (names_global(LLVMGetOperand(value, i), among))
            return true;
    return false;
}

static bool must_move(LLVMValueRef global)
{
    unsigned space = LLVMGetPointerAddressSpace(LLVMTypeOf(global));
    if (space == SPACE_LOCAL || LLVMIsDeclaration(global))
        return false;
    if (!LLVMIsGlobalConstant(global) || names_global(LLVMGetInitializer(global), NULL) ||
        notes_get(global, VARIABLES_HOST_NOTE, VARIABLES_HOST_NAME))
        return true;
    struct flow flow = flow_follow(global);
    return flow.escapes || flow.exposed;
}

static bool starts_as_zero(LLVMValueRef global)
{
    return LLVMIsNull(LLVMGetInitializer(global)) || LLVMIsUndef(LLVMGetInitializer(global));
}

static bool place(struct mover *mover, LLVMValueRef global, FILE *log)
{
    uint64_t size = LLVMABISizeOfType(mover->layout, LLVMGlobalGetValueType(global));
    uint64_t alignment = LLVMPreferredAlignmentOfGlobal(mover->layout, global);
    uint64_t offset = (mover->variables->size + alignment - 1) / alignment * alignment;
    if (size > WEFT_MAX_VARIABLE_BLOCK_BYTES || offset + size > WEFT_MAX_VARIABLE_BLOCK_BYTES) {
        fprintf(log, "error: with '%s', the program's variables pass the limit of %llu bytes\n",
                names_symbol(global), WEFT_MAX_VARIABLE_BLOCK_BYTES);
        return false;
    }
    uint64_t *kept = SCRATCH_NEW(uint64_t, 1);
    *kept = offset;
    map_put(&mover->offsets, global, kept);
    list_add(&mover->moved, global);
    mover->variables->size = offset + size;
    if (LLVMGetPointerAddressSpace(LLVMTypeOf(global)) == SPACE_GLOBAL)
        mover->variables->global_bytes += size;
    if (notes_get(global, VARIABLES_HOST_NOTE, VARIABLES_HOST_NAME)) {
        struct wire_writer *shown = &mover->variables->shown;
        wire_put_text(shown, notes_text(global, VARIABLES_HOST_NOTE, VARIABLES_HOST_NAME));
        wire_put_number(shown, offset);
        wire_put_number(shown, size);
        wire_put_number(shown, notes_number(global, VARIABLES_HOST_NOTE, VARIABLES_HOST_ACCESS));
        mover->variables->shown_count++;
    }
    return true;
}

static bool place_all(struct mover *mover, bool zeros, FILE *log)
{
    for (LLVMValueRef global = LLVMGetFirstGlobal(mover->module); global;
         global = LLVMGetNextGlobal(global))
        if (!LLVMIsDeclaration(global) && starts_as_zero(global) == zeros && must_move(global) &&
            !place(mover, global, log))
            return false;
    return true;
}

// ---- Initial values

// A number, plus the block's address `bases` times.
struct address {
    uint64_t number;
    int bases;
};

static uint64_t element_offset(const struct mover *mover, LLVMValueRef expression)
{
    LLVMTypeRef type = LLVMGetGEPSourceElementType(expression);
    uint64_t offset = 0;
    for (int i = 1; i < LLVMGetNumOperands(expression); i++) {
        uint64_t index = (uint64_t)LLVMConstIntGetSExtValue(LLVMGetOperand(expression, i));
        if (i > 1 && LLVMGetTypeKind(type) == LLVMStructTypeKind) {
            offset += LLVMOffsetOfElement(mover->layout, type, (unsigned)index);
            type = LLVMStructGetTypeAtIndex(type, (unsigned)index);
        } else {
            type = i > 1 ? LLVMGetElementType(type) : type;
            offset += index * LLVMABISizeOfType(mover->layout, type);
        }
    }
    return offset;
}

static struct address evaluate(struct mover *mover, LLVMValueRef value)
{
    const uint64_t *offset = map_get(&mover->offsets, value);
    if (offset)
        return (struct address){*offset, 1};
    if (LLVMIsAConstantInt(value))
        return (struct address){LLVMConstIntGetZExtValue(value), 0};
    // A block literal holds its function's address, but the front end calls that directly.
    if (LLVMIsNull(value) || LLVMIsAFunction(value))
        return (struct address){0};
    if (!LLVMIsAConstantExpr(value)) {
        mover->unsupported = true;
        return (struct address){0};
    }
    struct address left = evaluate(mover, LLVMGetOperand(value, 0));
    switch (LLVMGetConstOpcode(value)) {
    case LLVMGetElementPtr:
        return (struct address){left.number + element_offset(mover, value), left.bases};
    case LLVMAdd:
    case LLVMSub: {
        struct address right = evaluate(mover, LLVMGetOperand(value, 1));
        int sign = LLVMGetConstOpcode(value) == LLVMAdd ? 1 : -1;
        return (struct address){left.number + (uint64_t)sign * right.number,
                                left.bases + sign * right.bases};
    }
    default:
        mover->unsupported |= LLVMGetNumOperands(value) != 1; // anything but a cast
        return left;
    }
}

static void write_scalar(struct mover *mover, LLVMValueRef value, uint64_t offset)
{
    uint64_t size = LLVMStoreSizeOfType(mover->layout, LLVMTypeOf(value));
    if (size > sizeof(uint64_t)) {
        mover->unsupported = true;
        return;
    }
    if (LLVMIsAConstantFP(value)) {
        LLVMContextRef context = LLVMGetModuleContext(mover->module);
        value = LLVMConstBitCast(value, LLVMIntTypeInContext(context, (unsigned)size * 8));
    }
    struct address address = evaluate(mover, value);
    if (address.bases == 1 && size == sizeof(void *)) {
        wire_put_number(&mover->variables->relocations, offset);
        wire_put_number(&mover->variables->relocations, address.number);
    } else {
        mover->unsupported |= address.bases != 0;
        memcpy(mover->variables->image.data + offset, &address.number, size);
    }
}

static void write_value(struct mover *mover, LLVMValueRef value, uint64_t offset)
{
    if (LLVMIsNull(value) || LLVMIsUndef(value))
        return;
    LLVMTypeRef type = LLVMTypeOf(value);
    LLVMTypeKind kind = LLVMGetTypeKind(type);
    if (LLVMIsAConstantDataSequential(value)) {
        size_t size;
        const char *data = LLVMGetRawDataValues(value, &size);
        memcpy(mover->variables->image.data + offset, data, size);
    } else if (kind == LLVMStructTypeKind) {
        for (unsigned i = 0; i < LLVMCountStructElementTypes(type); i++)
            write_value(mover, LLVMGetAggregateElement(value, i),
                        offset + LLVMOffsetOfElement(mover->layout, type, i));
    } else if (kind == LLVMArrayTypeKind || kind == LLVMVectorTypeKind) {
        uint64_t stride = LLVMABISizeOfType(mover->layout, LLVMGetElementType(type));
        LLVMValueRef element;
        uint64_t count =
            kind == LLVMArrayTypeKind ? LLVMGetArrayLength2(type) : LLVMGetVectorSize(type);
        for (unsigned i = 0; i < count && (element = LLVMGetAggregateElement(value, i)); i++)
            write_value(mover, element, offset + i * stride);
    } else {
        write_scalar(mover, value, offset);
    }
}

static bool write_initial_values(struct mover *mover, FILE *log)
{
    LIST_EACH (LLVMValueRef, global, mover->moved) {
        const uint64_t *offset = map_get(&mover->offsets, global);
        write_value(mover, LLVMGetInitializer(global), *offset);
        if (mover->unsupported) {
            fprintf(log,
                    "error: the initial value of '%s' names an undefined variable, or is "
                    "not known before the program runs\n",
                    names_symbol(global));
            return false;
        }
    }
    return true;
}

// ---- Uses

// The block's address, with a note that tells bounds checks which variable it is wanted for.
static LLVMValueRef build_base(struct mover *mover, LLVMValueRef global, uint64_t offset)
{
    LLVMContextRef context = LLVMGetModuleContext(mover->module);
    LLVMTypeRef type =
        LLVMFunctionType(LLVMPointerTypeInContext(context, SPACE_GLOBAL), NULL, 0, false);
    LLVMValueRef function = LLVMGetNamedFunction(mover->module, PRIMITIVE_VARIABLES);
    if (!function) {
        function = LLVMAddFunction(mover->module, PRIMITIVE_VARIABLES, type);
        LLVMSetFunctionCallConv(function, LLVMSPIRFUNCCallConv);
    }
    LLVMValueRef base = LLVMBuildCall2(mover->builder, type, function, NULL, 0, "");
    LLVMSetInstructionCallConv(base, LLVMGetFunctionCallConv(function));
    uint64_t size = LLVMABISizeOfType(mover->layout, LLVMGlobalGetValueType(global));
    LLVMMetadataRef fields[] = {
        LLVMValueAsMetadata(LLVMConstInt(LLVMInt64TypeInContext(context), offset, false)),
        LLVMValueAsMetadata(LLVMConstInt(LLVMInt64TypeInContext(context), size, false)),
        LLVMMDStringInContext2(context, names_symbol(global), strlen(names_symbol(global))),
    };
    unsigned kind =
        LLVMGetMDKindIDInContext(context, PRIMITIVE_VARIABLE_NOTE, strlen(PRIMITIVE_VARIABLE_NOTE));
    LLVMSetMetadata(base, kind,
                    LLVMMetadataAsValue(context, LLVMMDNodeInContext2(context, fields, 3)));
    return base;
}

static LLVMValueRef build_address(struct mover *mover, LLVMValueRef global, uint64_t offset)
{
    LLVMContextRef context = LLVMGetModuleContext(mover->module);
    LLVMValueRef base = build_base(mover, global, offset);
    LLVMValueRef index = LLVMConstInt(LLVMInt64TypeInContext(context), offset, false);
    LLVMValueRef address = LLVMBuildInBoundsGEP2(mover->builder, LLVMInt8TypeInContext(context),
                                                 base, &index, 1, names_symbol(global));
    return LLVMBuildPointerCast(mover->builder, address, LLVMTypeOf(global), "");
}

static LLVMValueRef build_like(struct mover *mover, LLVMValueRef constant, LLVMValueRef *operands,
                               unsigned count)
{
    LLVMBuilderRef builder = mover->builder;
    LLVMTypeRef type = LLVMTypeOf(constant);
    if (LLVMIsAConstantExpr(constant)) {
        LLVMOpcode opcode = LLVMGetConstOpcode(constant);
        if (opcode == LLVMGetElementPtr)
            return LLVMBuildGEP2(builder, LLVMGetGEPSourceElementType(constant), operands[0],
                                 operands + 1, count - 1, "");
        return count == 1 ? LLVMBuildCast(builder, opcode, operands[0], type, "")
                          : LLVMBuildBinOp(builder, opcode, operands[0], operands[1], "");
    }
    LLVMTypeRef index_type = LLVMInt32TypeInContext(LLVMGetTypeContext(type));
    LLVMValueRef whole = LLVMGetPoison(type);
    for (unsigned i = 0; i < count; i++)
        whole = ir_is_vector(type) ? LLVMBuildInsertElement(builder, whole, operands[i],
                                                            LLVMConstInt(index_type, i, false), "")
                                   : LLVMBuildInsertValue(builder, whole, operands[i], i, "");
    return whole;
}

// Turns a constant that names a moved variable into instructions.
static LLVMValueRef expand(struct mover *mover, LLVMValueRef value)
{
    if (!names_global(value, &mover->offsets))
        return value;
    const uint64_t *offset = map_get(&mover->offsets, value);
    if (offset)
        return build_address(mover, value, *offset);
    unsigned count = (unsigned)LLVMGetNumOperands(value);
    LLVMValueRef *operands = SCRATCH_NEW(LLVMValueRef, count);
    for (unsigned i = 0; i < count; i++)
        operands[i] = expand(mover, LLVMGetOperand(value, i));
    return build_like(mover, value, operands, count);
}

static void rewrite_function(struct mover *mover, LLVMValueRef function)
{
    LLVMValueRef start = LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(function));
    while (LLVMIsAAllocaInst(start))
        start = LLVMGetNextInstruction(start);
    LLVMPositionBuilderBefore(mover->builder, start);
    // A phi needs the same value each time that it names a block.
    struct map expanded = {0};
    for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block;
         block = LLVMGetNextBasicBlock(block)) {
        for (LLVMValueRef instruction = LLVMGetFirstInstruction(block); instruction;
             instruction = LLVMGetNextInstruction(instruction)) {
            for (int i = 0; i < LLVMGetNumOperands(instruction); i++) {
                LLVMValueRef operand = LLVMGetOperand(instruction, i);
                if (!names_global(operand, &mover->offsets))
                    continue;
                if (!map_get(&expanded, operand))
                    map_put(&expanded, operand, expand(mover, operand));
                LLVMSetOperand(instruction, i, map_get(&expanded, operand));
            }
        }
    }
}

static void rewrite_module(struct mover *mover)
{
    mover->builder = LLVMCreateBuilderInContext(LLVMGetModuleContext(mover->module));
    for (LLVMValueRef function = LLVMGetFirstFunction(mover->module); function;
         function = LLVMGetNextFunction(function))
        if (!LLVMIsDeclaration(function))
            rewrite_function(mover, function);
    LLVMDisposeBuilder(mover->builder);
    LIST_EACH (LLVMValueRef, global, mover->moved) {
        LLVMReplaceAllUsesWith(global, LLVMGetPoison(LLVMTypeOf(global)));
        LLVMDeleteGlobal(global);
    }
}

bool variables_move(LLVMModuleRef module, struct variables *variables, FILE *log)
{
    *variables = (struct variables){0};
    struct mover mover = {
        .module = module, .layout = LLVMGetModuleDataLayout(module), .variables = variables};
    // Variables that start as zero go last, where they need no stored bytes.
    bool moved = place_all(&mover, false, log) && wire_extend(&variables->image, variables->size) &&
                 place_all(&mover, true, log) && write_initial_values(&mover, log);
    variables->count = mover.moved.count;
    if (moved && variables->count)
        rewrite_module(&mover);
    return moved;
}

void variables_free(struct variables *variables)
{
    free(variables->image.data);
    free(variables->relocations.data);
    free(variables->shown.data);
}
