#include "compiler/passes/unset/instrument.h"

#include "compiler/builtins/primitives.h"
#include "compiler/ir/build.h"
#include "compiler/ir/edit.h"
#include "compiler/kernel/check_calls.h"
#include "compiler/kernel/sub_groups.h"
#include "compiler/passes/unset/bits.h"
#include "compiler/passes/unset/driver_calls.h"
#include "compiler/passes/unset/marks.h"
#include "compiler/passes/unset/memory.h"

// An operand of the call that stands in for a write that is dropped.
enum { STRAY_NOTE_OFFSET = 3 };

struct watcher {
    const struct taint *taint;
    struct places places;
    struct map shadows; // from the values that may be unset
    struct list phis;   // whose shadows have no inputs yet
};

// ---- Values

static struct shadow shadow_of(struct watcher *watcher, LLVMValueRef value);

static LLVMValueRef bits_of(void *watcher, LLVMValueRef value)
{
    return shadow_of(watcher, value).bits;
}

// Every operand's shadow has been built.
static LLVMValueRef choose_origin(struct watcher *watcher, LLVMValueRef instruction)
{
    bool is_choice =
        LLVMIsASelectInst(instruction) && LLVMTypeOf(LLVMGetOperand(instruction, 0)) == ir.i1;
    LLVMValueRef origin = NULL;
    for (unsigned i = ir_operand_count(instruction); i-- > 0;) {
        LLVMValueRef operand = LLVMGetOperand(instruction, i);
        if (taint_origin(watcher->taint, operand) == ORIGIN_NONE)
            continue;
        struct shadow own = shadow_of(watcher, operand);
        if (!origin)
            origin = own.origin;
        else
            origin =
                build_select(is_choice && i ? LLVMGetOperand(instruction, 0) : bits_any(own.bits),
                             own.origin, origin);
    }
    if (!sub_groups_is_primitive(instruction) || ir_calls(instruction, PRIMITIVE_BALLOT))
        return origin;
    LLVMValueRef is_unset = bits_any(bits_of(watcher, LLVMGetOperand(instruction, 0)));
    return bits_exchange(instruction, build_select(is_unset, origin, build_i32(0)),
                         OPERATION_UNSIGNED_MAX);
}

static struct place place_of(struct watcher *watcher, LLVMValueRef access)
{
    return places_find(&watcher->places, access, ir_address(access), LLVMGetAlignment(access));
}

// A store notes its write first, and a load looks afterwards, so that a work-item which sees the
// value of another group also sees that it is set.
static struct shadow read_shadow(struct watcher *watcher, LLVMValueRef access)
{
    struct place place = place_of(watcher, access);
    LLVMValueRef next = LLVMIsALoadInst(access) ? LLVMGetNextInstruction(access) : access;
    build_before(next);
    build_locate(access);
    struct shadow shadow = shadow_read(&place, ir_access_type(access), next);
    if (ir_opcode(access) == LLVMAtomicCmpXchg)
        shadow.bits = bits_spread(shadow.bits, bits_type(LLVMTypeOf(access)));
    return shadow;
}

static struct shadow build_shadow(struct watcher *watcher, LLVMValueRef instruction,
                                  unsigned origin)
{
    struct shadow shadow = {0};
    if (LLVMIsAPHINode(instruction)) {
        list_add(&watcher->phis, instruction);
        build_before(instruction);
        shadow.bits = LLVMBuildPhi(ir.builder, bits_type(LLVMTypeOf(instruction)), "");
        shadow.origin = origin == ORIGIN_ANY ? LLVMBuildPhi(ir.builder, ir.i32, "") : NULL;
    } else if (ir_address(instruction)) {
        shadow = read_shadow(watcher, instruction);
    } else {
        for (unsigned i = 0; i < ir_operand_count(instruction); i++)
            shadow_of(watcher, LLVMGetOperand(instruction, i));
        shadow.bits = bits_compute(instruction, bits_of, watcher);
        shadow.origin = origin == ORIGIN_ANY ? choose_origin(watcher, instruction) : NULL;
    }
    if (origin != ORIGIN_ANY)
        shadow.origin = build_i32(origin);
    return shadow;
}

// This moves the builder, the first time that it is asked for a value.
static struct shadow shadow_of(struct watcher *watcher, LLVMValueRef value)
{
    unsigned origin = taint_origin(watcher->taint, value);
    if (origin == ORIGIN_NONE)
        return (struct shadow){LLVMConstNull(bits_type(LLVMTypeOf(value))), build_i32(0)};
    struct shadow *shadow = map_get(&watcher->shadows, value);
    if (!shadow) {
        shadow = SCRATCH_NEW(struct shadow, 1);
        *shadow = build_shadow(watcher, value, origin);
        map_put(&watcher->shadows, value, shadow);
    }
    return *shadow;
}

static void complete_phi(struct watcher *watcher, LLVMValueRef phi)
{
    struct shadow own = shadow_of(watcher, phi);
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
        struct shadow input = shadow_of(watcher, LLVMGetIncomingValue(phi, i));
        LLVMBasicBlockRef from = LLVMGetIncomingBlock(phi, i);
        LLVMAddIncoming(own.bits, &input.bits, &from, 1);
        if (LLVMIsAPHINode(own.origin))
            LLVMAddIncoming(own.origin, &input.origin, &from, 1);
    }
}

// ---- Uses

static void report_if(LLVMValueRef condition, LLVMValueRef origin, LLVMValueRef use,
                      enum weft_unset_use kind)
{
    if (LLVMIsNull(condition))
        return;
    edit_split_before(use);
    struct build_choice choice = build_if(condition, BUILD_HARDLY);
    driver_calls_report(use, kind, origin);
    build_end_if(&choice);
    edit_rejoin(use);
}

static void require(struct watcher *watcher, LLVMValueRef value, LLVMValueRef use,
                    enum weft_unset_use kind)
{
    struct shadow shadow = shadow_of(watcher, value);
    build_before(use);
    report_if(bits_any(shadow.bits), shadow.origin, use, kind);
}

// Optimised SPIR-V copies a small struct as one number, and a vector of three as one of four. So a
// value that is stored just as it was loaded may have gaps.
static void require_stored(struct watcher *watcher, LLVMValueRef store)
{
    LLVMValueRef value = LLVMGetOperand(store, 0);
    if (!LLVMIsALoadInst(value) ||
        families_of(watcher->taint->families, ir_address(value))->kind == FAMILY_PRIVATE) {
        require(watcher, value, store, WEFT_UNSET_STORE);
        return;
    }
    struct shadow shadow = shadow_of(watcher, value);
    build_before(store);
    LLVMValueRef has_set_bit = bits_any(LLVMBuildNot(ir.builder, shadow.bits, ""));
    report_if(LLVMBuildNot(ir.builder, has_set_bit, ""), shadow.origin, store, WEFT_UNSET_STORE);
}

// The library looks up its argument in tables, for a result that may never be used.
static void require_address(struct watcher *watcher, LLVMValueRef address, LLVMValueRef access)
{
    if (address && !taint_is_librarys(ir_pointer_root(address)))
        require(watcher, address, access, WEFT_UNSET_ADDRESS);
}

static bool is_global(const struct watcher *watcher, LLVMValueRef address)
{
    enum family_kind kind = families_of(watcher->taint->families, address)->kind;
    return kind == FAMILY_BUFFER || kind == FAMILY_SET ||
           ir_space(ir_pointer_root(address)) == IR_GLOBAL;
}

// ---- Writes

static void write_shadow(struct watcher *watcher, LLVMValueRef access, LLVMValueRef value)
{
    struct shadow shadow = shadow_of(watcher, value);
    struct place place = place_of(watcher, access);
    shadow_write(&place, shadow, access);
}

// What has been reported counts as set, so that one fault is one finding.
static void write_as_set(struct watcher *watcher, LLVMValueRef access)
{
    write_shadow(watcher, access, LLVMConstNull(ir_access_type(access)));
}

static void watch_store(struct watcher *watcher, LLVMValueRef store)
{
    if (ir_has_tag(store, MARKS_STORE) && is_global(watcher, ir_address(store))) {
        require_stored(watcher, store);
        write_as_set(watcher, store);
    } else {
        write_shadow(watcher, store, LLVMGetOperand(store, 0));
    }
}

static bool overwrites(LLVMValueRef atomic, LLVMValueRef operand)
{
    if (ir_opcode(atomic) != LLVMAtomicRMW)
        return false;
    LLVMAtomicRMWBinOp operation = LLVMGetAtomicRMWBinOp(atomic);
    return operation == LLVMAtomicRMWBinOpXchg ||
           (operation == LLVMAtomicRMWBinOpAnd && LLVMIsNull(operand)) ||
           (operation == LLVMAtomicRMWBinOpOr && operand == LLVMConstAllOnes(LLVMTypeOf(operand)));
}

// An update stores what it makes of the old value, so an unset one stays unset.
static void watch_atomic(struct watcher *watcher, LLVMValueRef atomic)
{
    LLVMValueRef operand = LLVMGetOperand(atomic, ir_operand_count(atomic) - 1);
    if (is_global(watcher, ir_address(atomic))) {
        require(watcher, operand, atomic, WEFT_UNSET_STORE);
        if (!overwrites(atomic, operand))
            require(watcher, atomic, atomic, WEFT_UNSET_STORE);
        write_as_set(watcher, atomic);
    } else if (overwrites(atomic, operand)) {
        write_shadow(watcher, atomic, operand);
    } else if (taint_origin(watcher->taint, operand) != ORIGIN_NONE) {
        struct shadow shadow = shadow_of(watcher, operand);
        struct place place = place_of(watcher, atomic);
        edit_split_before(atomic);
        struct build_choice choice = build_if(bits_any(shadow.bits), BUILD_HARDLY);
        shadow_write(&place, shadow, NULL);
        build_end_if(&choice);
        edit_rejoin(atomic);
    }
}

static void watch_copy(struct watcher *watcher, LLVMValueRef copy)
{
    LLVMValueRef source = families_read_address(copy);
    bool is_fill = !source && ir_is_memory_copy(copy);
    struct shadow byte =
        shadow_of(watcher, is_fill ? LLVMGetOperand(copy, 1) : LLVMConstNull(ir.i8));
    struct place from = {0};
    if (source)
        from = places_find(&watcher->places, copy, source, ir_stated_alignment(copy, 1));
    struct place to = places_find(&watcher->places, copy, families_written_address(copy),
                                  ir_stated_alignment(copy, 0));
    LLVMValueRef bytes = build_resize(families_copied_bytes(copy), ir.i64, false);
    if (source)
        shadow_copy(&to, &from, bytes, copy);
    else
        shadow_fill(&to, byte, bytes, copy);
}

// An unset index is reported before a bounds check can take the access away.
static void watch_instruction(struct watcher *watcher, LLVMValueRef instruction)
{
    LLVMValueRef read = families_read_address(instruction);
    LLVMValueRef written = families_written_address(instruction);
    require_address(watcher, read, instruction);
    require_address(watcher, written != read ? written : NULL, instruction);
    if (taint_origin(watcher->taint, instruction) != ORIGIN_NONE)
        shadow_of(watcher, instruction);
    if (ir_calls_intrinsic(instruction, MARKS_BRANCH))
        require(watcher, LLVMGetOperand(instruction, 0), instruction, WEFT_UNSET_BRANCH);
    else if (bounds_is_check(instruction))
        require(watcher, LLVMGetOperand(instruction, 0), instruction, WEFT_UNSET_ADDRESS);
    else if (bounds_is_stray_read(instruction))
        require(watcher, LLVMGetOperand(instruction, STRAY_OFFSET), instruction,
                WEFT_UNSET_ADDRESS);
    else if (ir_calls(instruction, BOUNDS_STRAY_NOTE))
        require(watcher, LLVMGetOperand(instruction, STRAY_NOTE_OFFSET), instruction,
                WEFT_UNSET_ADDRESS);
    else if (LLVMIsAStoreInst(instruction))
        watch_store(watcher, instruction);
    else if (written && ir_address(instruction))
        watch_atomic(watcher, instruction);
    else if (written)
        watch_copy(watcher, instruction);
}

void unset_instrument(LLVMValueRef function, const struct taint *taint,
                      struct local_shadows *locals)
{
    struct watcher watcher = {.taint = taint,
                              .places = {.taint = taint, .locals = locals, .function = function}};
    struct list instructions = ir_instructions(function);
    LIST_EACH (LLVMValueRef, instruction, instructions)
        watch_instruction(&watcher, instruction);
    LIST_EACH (LLVMValueRef, phi, watcher.phis)
        complete_phi(&watcher, phi);
}
