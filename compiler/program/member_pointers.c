#include "compiler/program/member_pointers.h"

#include "compiler/ir/build.h"
#include "compiler/ir/edit.h"
#include "compiler/program/notes.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

#define NOTE "weft.member_pointers"
enum { NOTE_HOLDER, NOTE_OFFSET, NOTE_IS_ALSO_STORED, NOTE_FIELDS };

// Further ones, and those in longer arrays, stay stored pointers. Each adds to the cost of a
// launch, and of every check that has to look its pointer up.
enum { MOST_MEMBERS = 32, LONGEST_ARRAY = 8, POINTER_BYTES = sizeof(uint64_t) };

struct member {
    uint64_t offset;
    unsigned space;
    struct list loads;
    bool is_copied, is_written;
};

struct holder {
    struct member members[MOST_MEMBERS];
    unsigned count;
    struct list calls; // that hand the struct on, each before those in its callee
};

// Where in the struct an address leads: to `first`, or else somewhere in first <= byte < end.
struct place {
    uint64_t first, end;
    bool is_exact;
};
static const struct place anywhere = {0, UINT64_MAX, false};

static LLVMTypeRef type_by_value(LLVMValueRef function, unsigned index)
{
    LLVMAttributeRef attribute = LLVMGetEnumAttributeAtIndex(
        function, index + 1, LLVMGetEnumAttributeKindForName("byval", strlen("byval")));
    return attribute ? LLVMGetTypeAttributeValue(attribute) : NULL;
}

static void find_members(struct holder *holder, LLVMTypeRef type, uint64_t offset)
{
    if (ir_is_pointer(type)) {
        unsigned space = LLVMGetPointerAddressSpace(type);
        if (space != IR_PRIVATE && space != IR_LOCAL && holder->count < MOST_MEMBERS)
            holder->members[holder->count++] =
                (struct member){offset, .space = space == IR_GENERIC ? IR_GLOBAL : space};
        return;
    }
    bool is_array = LLVMGetTypeKind(type) == LLVMArrayTypeKind;
    if (is_array && LLVMGetArrayLength2(type) > LONGEST_ARRAY)
        return;
    for (unsigned i = 0; ir_is_aggregate(type) && i < ir_member_count(type); i++) {
        LLVMTypeRef part = ir_member_type(type, i);
        unsigned before = holder->count;
        find_members(holder, part,
                     offset +
                         (is_array ? i * ir_size(part) : LLVMOffsetOfElement(ir.layout, type, i)));
        if (is_array && holder->count == before)
            break;
    }
}

// ---- What the kernel does with the struct

// A variable index stays within its array.
static struct place place_of_element(LLVMValueRef element, struct place place)
{
    LLVMTypeRef type = LLVMGetGEPSourceElementType(element);
    for (int i = 1; i < LLVMGetNumOperands(element); i++) {
        int64_t index;
        bool is_known = ir_constant(LLVMGetOperand(element, i), &index);
        if (i == 1 && !(is_known && (place.is_exact || !index)))
            return anywhere;
        if (!place.is_exact)
            return place;
        if (!is_known)
            return (struct place){place.first, place.first + ir_size(type), false};
        if (i > 1 && LLVMGetTypeKind(type) == LLVMStructTypeKind) {
            place.first += LLVMOffsetOfElement(ir.layout, type, (unsigned)index);
            type = LLVMStructGetTypeAtIndex(type, (unsigned)index);
        } else {
            type = i > 1 ? LLVMGetElementType(type) : type;
            place.first += (uint64_t)index * ir_size(type);
        }
    }
    return place;
}

static void note_access(struct holder *holder, struct place place, uint64_t bytes,
                        LLVMValueRef load, bool writes)
{
    uint64_t end = place.is_exact ? place.first + bytes : place.end;
    bool is_word = load && (ir_is_pointer(LLVMTypeOf(load)) || LLVMTypeOf(load) == ir.i64);
    for (struct member *member = holder->members; member < holder->members + holder->count;
         member++) {
        if (member->offset >= end || place.first >= member->offset + POINTER_BYTES)
            continue;
        if (is_word && place.is_exact && place.first == member->offset)
            list_add(&member->loads, load);
        else
            member->is_copied = true;
        member->is_written |= writes;
    }
}

static void follow(struct holder *holder, LLVMValueRef address, struct place place);

// Both front ends make a kernel that only calls the function with its code.
static bool can_extend(LLVMValueRef call)
{
    LLVMValueRef callee = ir_callee(call);
    return !LLVMIsDeclaration(callee) && !LLVMGetNextUse(LLVMGetFirstUse(callee)) &&
           LLVMGetCalledFunctionType(call) == LLVMGlobalGetValueType(callee) &&
           LLVMGetFunctionCallConv(callee) != LLVMSPIRKERNELCallConv;
}

static void follow_call(struct holder *holder, LLVMValueRef call, unsigned index,
                        struct place place)
{
    LLVMValueRef callee = ir_callee(call);
    LLVMTypeRef copied = callee ? type_by_value(callee, index) : NULL;
    int64_t bytes;
    if (copied && can_extend(call) && !list_has(&holder->calls, call)) {
        list_add(&holder->calls, call);
        follow(holder, LLVMGetParam(callee, index), place);
    } else if (copied) {
        note_access(holder, place, ir_size(copied), NULL, false);
    } else if (ir_is_memory_copy(call) && ir_constant(LLVMGetOperand(call, 2), &bytes)) {
        note_access(holder, place, (uint64_t)bytes, NULL, index == 0);
    } else if (!ir_calls_intrinsic(call, "llvm.lifetime")) {
        note_access(holder, anywhere, 0, NULL, true);
    }
}

static void follow_operand(struct holder *holder, LLVMValueRef user, unsigned index,
                           struct place place)
{
    LLVMOpcode opcode = ir_opcode(user);
    if (opcode == LLVMBitCast || opcode == LLVMAddrSpaceCast)
        follow(holder, user, place);
    else if (opcode == LLVMGetElementPtr && ir_is_pointer(LLVMTypeOf(user)))
        follow(holder, user, place_of_element(user, place));
    else if (opcode == LLVMLoad)
        note_access(holder, place, ir_size(LLVMTypeOf(user)), user, false);
    else if (opcode == LLVMStore && index == 1)
        note_access(holder, place, ir_size(ir_access_type(user)), NULL, true);
    else if (opcode == LLVMCall)
        follow_call(holder, user, index, place);
    else
        note_access(holder, anywhere, 0, NULL, true);
}

static void follow(struct holder *holder, LLVMValueRef address, struct place place)
{
    struct list users = ir_users(address);
    LIST_EACH (LLVMValueRef, user, users)
        for (int i = 0; i < LLVMGetNumOperands(user); i++)
            if (LLVMGetOperand(user, i) == address)
                follow_operand(holder, user, i, place);
}

// ---- Adding arguments

static void copy_description(LLVMValueRef from, LLVMValueRef to)
{
    LLVMSetLinkage(to, LLVMGetLinkage(from));
    LLVMSetFunctionCallConv(to, LLVMGetFunctionCallConv(from));
    edit_copy_attributes(from, to, IR_FUNCTION);
    for (unsigned i = 0; i <= LLVMCountParams(from); i++)
        edit_copy_attributes(from, to, i);
    size_t count;
    LLVMValueMetadataEntry *entries = LLVMGlobalCopyAllMetadata(from, &count);
    for (unsigned i = 0; i < count; i++)
        LLVMGlobalSetMetadata(to, LLVMValueMetadataEntriesGetKind(entries, i),
                              LLVMValueMetadataEntriesGetMetadata(entries, i));
    LLVMDisposeValueMetadataEntries(entries);
}

static void take_name(LLVMValueRef from, LLVMValueRef to)
{
    const char *name = scratch_format("%s", ir_name(from));
    LLVMSetValueName2(from, "", 0);
    LLVMSetValueName2(to, name, strlen(name));
}

// Moves the code to a function with one more parameter for each member, and leaves `old` empty.
static LLVMValueRef extend(LLVMValueRef old, const struct holder *holder)
{
    unsigned given = LLVMCountParams(old);
    LLVMTypeRef type = LLVMGlobalGetValueType(old),
                *types = SCRATCH_NEW(LLVMTypeRef, given + holder->count);
    LLVMGetParamTypes(type, types);
    for (unsigned i = 0; i < holder->count; i++)
        types[given + i] = LLVMPointerTypeInContext(ir.context, holder->members[i].space);
    LLVMValueRef function = LLVMAddFunction(
        ir.module, "",
        LLVMFunctionType(LLVMGetReturnType(type), types, given + holder->count, false));
    copy_description(old, function);
    take_name(old, function);
    for (LLVMBasicBlockRef block; (block = LLVMGetFirstBasicBlock(old));) {
        LLVMRemoveBasicBlockFromParent(block);
        LLVMAppendExistingBasicBlock(function, block);
    }
    for (unsigned i = 0; i < given; i++) {
        take_name(LLVMGetParam(old, i), LLVMGetParam(function, i));
        LLVMReplaceAllUsesWith(LLVMGetParam(old, i), LLVMGetParam(function, i));
    }
    return function;
}

static LLVMValueRef parameter_for(const struct holder *holder, unsigned member,
                                  LLVMValueRef instruction)
{
    LLVMValueRef function = LLVMGetBasicBlockParent(LLVMGetInstructionParent(instruction));
    return LLVMGetParam(function, LLVMCountParams(function) - holder->count + member);
}

static void extend_call(LLVMValueRef call, const struct holder *holder)
{
    LLVMValueRef old = ir_callee(call), callee = extend(old, holder);
    unsigned given = LLVMCountParams(old), count = LLVMCountParams(callee);
    LLVMValueRef *arguments = SCRATCH_NEW(LLVMValueRef, count);
    for (unsigned i = 0; i < count; i++)
        arguments[i] = i < given ? LLVMGetOperand(call, i) : parameter_for(holder, i - given, call);
    LLVMPositionBuilderBefore(ir.builder, call);
    LLVMSetCurrentDebugLocation2(ir.builder, LLVMInstructionGetDebugLoc(call));
    LLVMValueRef extended = build_call(callee, arguments);
    LLVMSetInstructionCallConv(extended, LLVMGetInstructionCallConv(call));
    for (unsigned index = 0; index <= given; index++) {
        unsigned attribute_count = LLVMGetCallSiteAttributeCount(call, index);
        LLVMAttributeRef attributes[attribute_count + 1];
        LLVMGetCallSiteAttributes(call, index, attributes);
        for (unsigned i = 0; i < attribute_count; i++)
            LLVMAddCallSiteAttribute(extended, index, attributes[i]);
    }
    edit_replace(call, extended);
    LLVMDeleteFunction(old);
}

// DPC++ often loads a pointer as a number, and makes a pointer of that.
static void replace_load(LLVMValueRef load, LLVMValueRef pointer)
{
    struct list reads = ir_users(load);
    list_add(&reads, load);
    LIST_EACH (LLVMValueRef, read, reads) {
        if (read != load && ir_opcode(read) != LLVMIntToPtr)
            continue;
        LLVMPositionBuilderBefore(ir.builder, read);
        LLVMSetCurrentDebugLocation2(ir.builder, LLVMInstructionGetDebugLoc(read));
        if (LLVMGetFirstUse(read))
            LLVMReplaceAllUsesWith(read,
                                   LLVMBuildPointerCast(ir.builder, pointer, LLVMTypeOf(read), ""));
        LLVMInstructionEraseFromParent(read);
    }
}

static void drop_unused(struct holder *holder)
{
    unsigned kept = 0;
    for (unsigned i = 0; i < holder->count; i++)
        if (holder->members[i].loads.count || holder->members[i].is_copied)
            holder->members[kept++] = holder->members[i];
    holder->count = kept;
}

static LLVMValueRef lift_from(LLVMValueRef old, unsigned index)
{
    struct holder holder = {0};
    find_members(&holder, type_by_value(old, index), 0);
    if (holder.count)
        follow(&holder, LLVMGetParam(old, index), (struct place){.is_exact = true});
    drop_unused(&holder);
    if (!holder.count)
        return old;
    LLVMValueRef kernel = extend(old, &holder);
    LLVMDeleteFunction(old);
    LIST_EACH (LLVMValueRef, call, holder.calls)
        extend_call(call, &holder);
    for (unsigned i = 0; i < holder.count; i++) {
        const struct member *member = &holder.members[i];
        notes_add_number(kernel, NOTE, index);
        notes_add_number(kernel, NOTE, (uint32_t)member->offset);
        notes_add_number(kernel, NOTE, member->is_copied);
        LIST_EACH (LLVMValueRef, load, member->loads)
            if (!member->is_written)
                replace_load(load, parameter_for(&holder, i, load));
    }
    return kernel;
}

LLVMValueRef member_pointers_lift(LLVMValueRef kernel)
{
    ir_begin(LLVMGetGlobalParent(kernel));
    for (unsigned i = 0, given = LLVMCountParams(kernel); i < given; i++)
        if (type_by_value(kernel, i) && !LLVMGetFirstUse(kernel))
            kernel = lift_from(kernel, i);
    ir_end();
    return kernel;
}

uint32_t member_pointers_count(LLVMValueRef kernel)
{
    uint32_t count = 0;
    while (notes_get(kernel, NOTE, count * NOTE_FIELDS))
        count++;
    return count;
}

struct member_pointer member_pointers_get(LLVMValueRef kernel, uint32_t index)
{
    unsigned first = index * NOTE_FIELDS;
    return (struct member_pointer){notes_number(kernel, NOTE, first + NOTE_HOLDER),
                                   notes_number(kernel, NOTE, first + NOTE_OFFSET),
                                   notes_number(kernel, NOTE, first + NOTE_IS_ALSO_STORED)};
}
