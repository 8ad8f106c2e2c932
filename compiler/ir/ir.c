#include "compiler/ir/ir.h"

#include <string.h>

struct ir_state ir;

void ir_begin(LLVMModuleRef module)
{
    LLVMContextRef context = LLVMGetModuleContext(module);
    ir = (struct ir_state){
        .module = module,
        .context = context,
        .layout = LLVMGetModuleDataLayout(module),
        .builder = LLVMCreateBuilderInContext(context),
        .none = LLVMVoidTypeInContext(context),
        .i1 = LLVMInt1TypeInContext(context),
        .i8 = LLVMInt8TypeInContext(context),
        .i32 = LLVMInt32TypeInContext(context),
        .i64 = LLVMInt64TypeInContext(context),
        .f64 = LLVMDoubleTypeInContext(context),
        .pointer = LLVMPointerTypeInContext(context, IR_PRIVATE),
    };
}

void ir_end(void)
{
    LLVMDisposeBuilder(ir.builder);
    ir = (struct ir_state){0};
    scratch_release();
}

struct list ir_instructions(LLVMValueRef function)
{
    struct list all = {0};
    EACH_BLOCK (block, function)
        EACH_INSTRUCTION (instruction, block)
            list_add(&all, instruction);
    return all;
}

struct list ir_users(LLVMValueRef value)
{
    struct list users = {0};
    struct map seen = {0};
    for (LLVMUseRef use = LLVMGetFirstUse(value); use; use = LLVMGetNextUse(use))
        list_add_once(&users, &seen, LLVMGetUser(use));
    return users;
}

unsigned ir_bits(LLVMTypeRef type)
{
    return type == ir.none ? 0 : (unsigned)LLVMSizeOfTypeInBits(ir.layout, type);
}

uint64_t ir_size(LLVMTypeRef type)
{
    return LLVMABISizeOfType(ir.layout, type);
}

static bool is_struct(LLVMTypeRef type)
{
    return LLVMGetTypeKind(type) == LLVMStructTypeKind;
}

unsigned ir_member_count(LLVMTypeRef type)
{
    if (is_struct(type))
        return LLVMCountStructElementTypes(type);
    return ir_is_vector(type) ? LLVMGetVectorSize(type) : (unsigned)LLVMGetArrayLength2(type);
}

LLVMTypeRef ir_member_type(LLVMTypeRef type, unsigned member)
{
    return is_struct(type) ? LLVMStructGetTypeAtIndex(type, member) : LLVMGetElementType(type);
}

unsigned ir_member_start(LLVMTypeRef type, unsigned member)
{
    if (!is_struct(type))
        return member * ir_component_count(LLVMGetElementType(type));
    unsigned start = 0;
    for (unsigned i = 0; i < member; i++)
        start += ir_component_count(ir_member_type(type, i));
    return start;
}

unsigned ir_component_count(LLVMTypeRef type)
{
    if (ir_is_vector(type) || ir_is_aggregate(type))
        return ir_member_start(type, ir_member_count(type));
    return type != ir.none;
}

static LLVMTypeRef find_component(LLVMTypeRef type, unsigned component, uint64_t *offset)
{
    while (ir_is_vector(type) || ir_is_aggregate(type)) {
        unsigned member = 0;
        while (ir_member_start(type, member + 1) <= component)
            member++;
        component -= ir_member_start(type, member);
        *offset += is_struct(type) ? LLVMOffsetOfElement(ir.layout, type, member)
                                   : member * ir_size(LLVMGetElementType(type));
        type = ir_member_type(type, member);
    }
    return type;
}

LLVMTypeRef ir_component_type(LLVMTypeRef type, unsigned component)
{
    uint64_t offset = 0;
    return ir_is_aggregate(type) ? find_component(type, component, &offset) : ir_element_type(type);
}

uint64_t ir_component_offset(LLVMTypeRef type, unsigned component)
{
    uint64_t offset = 0;
    find_component(type, component, &offset);
    return offset;
}

LLVMOpcode ir_opcode(LLVMValueRef value)
{
    return LLVMGetInstructionOpcode(value);
}

unsigned ir_operand_count(LLVMValueRef instruction)
{
    return ir_callee(instruction) ? LLVMGetNumArgOperands(instruction)
                                  : (unsigned)LLVMGetNumOperands(instruction);
}

const char *ir_name(LLVMValueRef value)
{
    size_t length;
    const char *name = LLVMGetValueName2(value, &length);
    return length ? name : "";
}

bool ir_constant(LLVMValueRef value, int64_t *signed_value)
{
    if (!LLVMIsAConstantInt(value) || !ir_is_integer(LLVMTypeOf(value)) ||
        LLVMGetIntTypeWidth(LLVMTypeOf(value)) > 64)
        return false;
    *signed_value = LLVMConstIntGetSExtValue(value);
    return true;
}

LLVMValueRef ir_callee(LLVMValueRef value)
{
    return ir_opcode(value) == LLVMCall ? LLVMIsAFunction(LLVMGetCalledValue(value)) : NULL;
}

bool ir_calls(LLVMValueRef value, const char *name)
{
    LLVMValueRef callee = ir_callee(value);
    return callee && !strcmp(ir_name(callee), name);
}

bool ir_calls_intrinsic(LLVMValueRef value, const char *name)
{
    LLVMValueRef callee = ir_callee(value);
    size_t length = strlen(name);
    if (!callee || strncmp(ir_name(callee), name, length) != 0)
        return false;
    return ir_name(callee)[length] == '.' || !ir_name(callee)[length];
}

bool ir_calls_any_intrinsic(LLVMValueRef value, const char *const *names)
{
    if (!ir_callee(value))
        return false;
    while (*names && !ir_calls_intrinsic(value, *names))
        names++;
    return *names;
}

bool ir_is_same_operation(LLVMValueRef left, LLVMValueRef right)
{
    if (ir_opcode(left) != ir_opcode(right) ||
        LLVMGetNumOperands(left) != LLVMGetNumOperands(right))
        return false;
    for (unsigned i = 0; i < (unsigned)LLVMGetNumOperands(left); i++)
        if (LLVMGetOperand(left, i) != LLVMGetOperand(right, i))
            return false;
    return ir_opcode(left) != LLVMGetElementPtr ||
           LLVMGetGEPSourceElementType(left) == LLVMGetGEPSourceElementType(right);
}

bool ir_logical_terms(LLVMValueRef value, bool is_and, LLVMValueRef terms[2])
{
    bool is_select = ir_opcode(value) == LLVMSelect;
    unsigned second = is_select && !is_and ? 2 : 1;
    if (is_select ? LLVMGetOperand(value, 3 - second) != LLVMConstInt(ir.i1, !is_and, false)
                  : ir_opcode(value) != (is_and ? LLVMAnd : LLVMOr))
        return false;
    terms[0] = LLVMGetOperand(value, 0);
    terms[1] = LLVMGetOperand(value, second);
    return true;
}

unsigned ir_space(LLVMValueRef pointer)
{
    return LLVMGetPointerAddressSpace(LLVMTypeOf(pointer));
}

LLVMValueRef ir_address(LLVMValueRef instruction)
{
    switch (ir_opcode(instruction)) {
    case LLVMLoad:
    case LLVMAtomicRMW:
    case LLVMAtomicCmpXchg:
        return LLVMGetOperand(instruction, 0);
    case LLVMStore:
        return LLVMGetOperand(instruction, 1);
    default:
        return NULL;
    }
}

LLVMTypeRef ir_access_type(LLVMValueRef instruction)
{
    LLVMOpcode opcode = ir_opcode(instruction);
    return LLVMTypeOf(opcode == LLVMLoad ? instruction
                                         : LLVMGetOperand(instruction, opcode != LLVMStore));
}

bool ir_is_atomic(LLVMValueRef instruction)
{
    return ir_address(instruction) && LLVMIsAtomic(instruction);
}

LLVMValueRef ir_pointer_root(LLVMValueRef pointer)
{
    for (;;) {
        LLVMOpcode opcode =
            LLVMIsAConstantExpr(pointer) ? LLVMGetConstOpcode(pointer) : ir_opcode(pointer);
        if (opcode != LLVMGetElementPtr && opcode != LLVMAddrSpaceCast)
            return pointer;
        pointer = LLVMGetOperand(pointer, 0);
    }
}

static unsigned attribute_kind(const char *name)
{
    return LLVMGetEnumAttributeKindForName(name, strlen(name));
}

bool ir_is_pure_call(LLVMValueRef call)
{
    LLVMValueRef callee = ir_callee(call);
    if (!callee)
        return false;
    LLVMAttributeRef memory =
        LLVMGetEnumAttributeAtIndex(callee, IR_FUNCTION, attribute_kind("memory"));
    return memory && !LLVMGetEnumAttributeValue(memory) && LLVMTypeOf(call) != ir.none;
}

bool ir_has_effects(LLVMValueRef instruction)
{
    switch (ir_opcode(instruction)) {
    case LLVMStore:
    case LLVMAtomicRMW:
    case LLVMAtomicCmpXchg:
    case LLVMFence:
        return true;
    case LLVMCall:
        return !ir_is_pure_call(instruction);
    default:
        return false;
    }
}

bool ir_is_arithmetic(LLVMValueRef value)
{
    switch (ir_opcode(value)) {
    case LLVMCall:
        return ir_is_pure_call(value) && (LLVMGetIntrinsicID(ir_callee(value)) ||
                                          !strncmp(ir_name(ir_callee(value)), IR_ARITHMETIC_PREFIX,
                                                   sizeof IR_ARITHMETIC_PREFIX - 1));
    case LLVMPHI:
    case LLVMLoad:
    case LLVMAlloca:
        return false;
    default:
        return LLVMIsAInstruction(value) && !ir_has_effects(value) && !LLVMIsATerminatorInst(value);
    }
}

bool ir_is_division(LLVMValueRef value)
{
    LLVMOpcode opcode = ir_opcode(value);
    return opcode == LLVMUDiv || opcode == LLVMSDiv || opcode == LLVMURem || opcode == LLVMSRem;
}

struct ir_offsets ir_gep_offsets(LLVMValueRef gep)
{
    unsigned count = (unsigned)LLVMGetNumOperands(gep);
    struct ir_offsets offsets = {.terms = SCRATCH_NEW(struct ir_term, count)};
    LLVMTypeRef type = LLVMGetGEPSourceElementType(gep);
    uint64_t offset = 0;
    for (unsigned i = 1; i < count; i++) {
        LLVMValueRef index = LLVMGetOperand(gep, i);
        int64_t constant = 0;
        bool is_constant = ir_constant(index, &constant);
        if (i > 1 && is_struct(type)) {
            offset += LLVMOffsetOfElement(ir.layout, type, (unsigned)constant);
            type = ir_member_type(type, (unsigned)constant);
            continue;
        }
        if (i > 1)
            type = LLVMGetElementType(type);
        if (is_constant)
            offset += (uint64_t)constant * ir_size(type);
        else
            offsets.terms[offsets.count++] = (struct ir_term){index, (int64_t)ir_size(type)};
    }
    offsets.offset = (int64_t)offset;
    return offsets;
}

struct ir_order ir_order_of(LLVMValueRef comparison, unsigned side, bool holds)
{
    LLVMIntPredicate predicate = LLVMGetICmpPredicate(comparison);
    if (predicate == LLVMIntEQ || predicate == LLVMIntNE)
        return (struct ir_order){(predicate == LLVMIntEQ) == holds ? IR_EQUAL : IR_UNEQUAL, false};
    // In each family the order is >, >=, <, <=.
    unsigned relation = (predicate - LLVMIntUGT) % 4;
    bool is_below = ((relation >= 2) != side) == holds, is_inclusive = relation % 2 == holds;
    return (struct ir_order){(is_below ? IR_BELOW : IR_ABOVE) + is_inclusive,
                             predicate >= LLVMIntSGT};
}

double ir_stated_odds(LLVMValueRef branch, unsigned side)
{
    LLVMValueRef profile = LLVMGetMetadata(branch, ir_metadata_kind("prof"));
    unsigned count = profile ? LLVMGetMDNodeNumOperands(profile) : 0;
    if (count < 3 || count > 4)
        return 0.5;
    LLVMValueRef fields[4];
    LLVMGetMDNodeOperands(profile, fields);
    double weights[] = {(double)LLVMConstIntGetZExtValue(fields[count - 2]),
                        (double)LLVMConstIntGetZExtValue(fields[count - 1])};
    return (weights[side] + 1) / (weights[0] + weights[1] + 2);
}

bool ir_precedes(LLVMValueRef first, LLVMValueRef second)
{
    while (first && first != second)
        first = LLVMGetNextInstruction(first);
    return first;
}

LLVMValueRef ir_incoming(LLVMValueRef phi, LLVMBasicBlockRef from)
{
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++)
        if (LLVMGetIncomingBlock(phi, i) == from)
            return LLVMGetIncomingValue(phi, i);
    return NULL;
}

bool ir_has_attribute(LLVMValueRef function, LLVMAttributeIndex index, const char *name)
{
    return LLVMGetEnumAttributeAtIndex(function, index, attribute_kind(name));
}

LLVMAttributeRef ir_attribute(const char *name, uint64_t value)
{
    return LLVMCreateEnumAttribute(ir.context, attribute_kind(name), value);
}

void ir_add_attribute(LLVMValueRef function, LLVMAttributeIndex index, const char *name,
                      uint64_t value)
{
    LLVMAddAttributeAtIndex(function, index, ir_attribute(name, value));
}

void ir_remove_attribute(LLVMValueRef function, LLVMAttributeIndex index, const char *name)
{
    LLVMRemoveEnumAttributeAtIndex(function, index, attribute_kind(name));
}

void ir_remove_value_attributes(LLVMValueRef holder, LLVMAttributeIndex index)
{
    static const char *const claims[] = {"noundef", "nonnull", "nofpclass", "range",
                                         "dereferenceable"};
    bool is_call = LLVMIsACallInst(holder);
    if (!(is_call ? LLVMGetCallSiteAttributeCount : LLVMGetAttributeCountAtIndex)(holder, index))
        return;
    for (unsigned i = 0; i < sizeof claims / sizeof *claims; i++)
        (is_call ? LLVMRemoveCallSiteEnumAttribute
                 : LLVMRemoveEnumAttributeAtIndex)(holder, index, attribute_kind(claims[i]));
}

unsigned ir_metadata_kind(const char *name)
{
    return LLVMGetMDKindIDInContext(ir.context, name, (unsigned)strlen(name));
}

bool ir_is_safe_divisor(LLVMValueRef division, LLVMValueRef divisor)
{
    bool is_signed = ir_opcode(division) == LLVMSDiv || ir_opcode(division) == LLVMSRem;
    if (!LLVMIsAConstant(divisor) || LLVMIsAConstantExpr(divisor))
        return false;
    for (unsigned i = 0; i < ir_component_count(LLVMTypeOf(divisor)); i++) {
        LLVMValueRef element =
            ir_is_vector(LLVMTypeOf(divisor)) ? LLVMGetAggregateElement(divisor, i) : divisor;
        int64_t value;
        if (!ir_constant(element, &value) || !value || (is_signed && value == -1))
            return false;
    }
    return true;
}

bool ir_names_local_variable(LLVMValueRef value)
{
    if (LLVMIsAGlobalValue(value))
        return ir_space(value) == IR_LOCAL;
    for (unsigned i = 0; i < (unsigned)LLVMGetNumOperands(value); i++)
        if (LLVMIsAConstant(LLVMGetOperand(value, i)) &&
            ir_names_local_variable(LLVMGetOperand(value, i)))
            return true;
    return false;
}

LLVMOpcode ir_operation(LLVMValueRef value)
{
    return LLVMIsAConstantExpr(value) ? LLVMGetConstOpcode(value) : ir_opcode(value);
}

bool ir_is_memory_copy(LLVMValueRef instruction)
{
    static const char *const copies[] = {"llvm.memcpy", "llvm.memmove", "llvm.memset", NULL};
    return ir_calls_any_intrinsic(instruction, copies);
}

unsigned ir_stated_alignment(LLVMValueRef call, unsigned operand)
{
    unsigned kind = LLVMGetEnumAttributeKind(ir_attribute("align", 1));
    LLVMAttributeRef attribute = LLVMGetCallSiteEnumAttribute(call, operand + 1, kind);
    return attribute ? (unsigned)LLVMGetEnumAttributeValue(attribute) : 1;
}

bool ir_has_tag(LLVMValueRef instruction, const char *name)
{
    return LLVMHasMetadata(instruction) && LLVMGetMetadata(instruction, ir_metadata_kind(name));
}

void ir_add_tag(LLVMValueRef instruction, const char *name)
{
    LLVMSetMetadata(instruction, ir_metadata_kind(name),
                    LLVMMetadataAsValue(ir.context, LLVMMDNodeInContext2(ir.context, NULL, 0)));
}
