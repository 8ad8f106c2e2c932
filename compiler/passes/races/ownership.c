// The accesses must have the same scales, and so differ only within a *slot* of some bytes. Their
// variables are then like the digits of a number, if each scale is at least the slot and all that
// the smaller ones can add. No two choices of digits have slots that overlap.
#include "compiler/passes/races/ownership.h"

#include "compiler/builtins/primitives.h"
#include "compiler/ir/build.h"

enum { MOST_ACCESSES = 64 };
#define WHOLE_RANGE (INT64_C(1) << 32) // of a form

// What all the accesses have in common.
struct pattern {
    struct form form;
    LLVMValueRef limits[FORM_VARIABLE_COUNT];
    LLVMValueRef start, end; // of the slot, from the form's constant
    LLVMValueRef holds;      // that the scales agree
};

struct digit {
    LLVMValueRef scale, limit, reach; // i64
};

static LLVMValueRef or_zero(LLVMValueRef scale)
{
    return scale ?: build_i32(0);
}

// An access outside a loop is as one in its first trip.
static bool merge_variable(struct pattern *pattern, unsigned variable, LLVMValueRef scale,
                           LLVMValueRef limit)
{
    LLVMValueRef *common = &pattern->form.scales[variable], *most = &pattern->limits[variable];
    if (variable >= FORM_TRIP && (!scale || !limit))
        return !scale;
    if (variable >= FORM_TRIP && !*common)
        *common = scale;
    if (scale != *common)
        pattern->holds =
            build_both(pattern->holds, build_compare(LLVMIntEQ, or_zero(scale), or_zero(*common)));
    *most = *most ? build_operation("llvm.umax", *most, limit) : limit;
    return true;
}

static bool merge_access(struct forms *forms, struct pattern *pattern, const struct action *access)
{
    const struct form *form = forms_of(forms, access->address);
    if (!form || !access->site.bytes || access->site.traits & WEFT_RACE_COPIES ||
        bounds_is_stray_read(access->instruction) || !cfg_block_of(forms->cfg, access->instruction))
        return false;
    if (!pattern->form.root)
        *pattern = (struct pattern){*form, .start = build_i64(0), .end = build_i64(0)};
    LLVMValueRef limits[FORM_VARIABLE_COUNT];
    forms_build_limits(forms, access->instruction, form, limits);
    for (unsigned i = 0; i < FORM_VARIABLE_COUNT; i++)
        if (!merge_variable(pattern, i, form->scales[i], limits[i]))
            return false;
    LLVMValueRef start =
        build_resize(build_binary(LLVMSub, form->constant, pattern->form.constant), ir.i64, true);
    pattern->start = build_operation("llvm.smin", pattern->start, start);
    pattern->end = build_operation("llvm.smax", pattern->end,
                                   build_advance_constant(start, access->site.bytes));
    return form->root == pattern->form.root;
}

static void add_digit(struct list *digits, LLVMValueRef scale, LLVMValueRef limit)
{
    struct digit *digit = SCRATCH_NEW(struct digit, 1);
    digit->scale = build_operation("llvm.abs", build_resize(or_zero(scale), ir.i64, true),
                                   LLVMConstNull(ir.i1));
    digit->limit = limit;
    digit->reach = build_operation(
        "llvm.umin", build_binary(LLVMMul, digit->scale, build_advance_constant(limit, -1)),
        build_i64(WHOLE_RANGE));
    list_add(digits, digit);
}

// A work-item is told from the others by its global id, or else by its local id and its group's.
static struct list find_digits(const struct pattern *pattern, enum weft_race_space space)
{
    struct list digits = {0};
    for (int d = 0; d < 3; d++) {
        const LLVMValueRef *scales = pattern->form.scales + d, *limits = pattern->limits + d;
        LLVMValueRef global = or_zero(scales[FORM_GLOBAL_ID]);
        if (space == WEFT_RACE_GLOBAL && !scales[FORM_LOCAL_ID] && !scales[FORM_GROUP_ID]) {
            add_digit(&digits, global, limits[FORM_GLOBAL_ID]);
            continue;
        }
        add_digit(&digits, build_advance(global, or_zero(scales[FORM_LOCAL_ID])),
                  limits[FORM_LOCAL_ID]);
        if (space == WEFT_RACE_LOCAL)
            continue;
        LLVMValueRef size =
            build_resize(forms_build_query(ITEM_ENQUEUED_LOCAL_SIZE + d), ir.i32, false);
        add_digit(
            &digits,
            build_advance(build_binary(LLVMMul, global, size), or_zero(scales[FORM_GROUP_ID])),
            limits[FORM_GROUP_ID]);
    }
    for (unsigned i = FORM_TRIP; i < FORM_VARIABLE_COUNT; i++)
        if (pattern->form.scales[i])
            add_digit(&digits, pattern->form.scales[i], pattern->limits[i]);
    return digits;
}

static LLVMValueRef build_stands_clear(const struct digit *digit, const struct list *digits,
                                       LLVMValueRef slot)
{
    LLVMValueRef below = slot;
    LIST_EACH (const struct digit *, other, *digits)
        if (other != digit)
            below = build_advance(
                below, build_select(build_compare(LLVMIntULE, other->scale, digit->scale),
                                    other->reach, build_i64(0)));
    return build_binary(LLVMOr, build_compare_constant(LLVMIntEQ, digit->limit, 1),
                        build_compare(LLVMIntUGE, digit->scale, below));
}

LLVMValueRef ownership_build_proof(struct forms *forms, enum weft_race_space space,
                                   const struct list *accesses)
{
    struct pattern pattern = {0};
    if (accesses->count > MOST_ACCESSES)
        return NULL;
    LIST_EACH (const struct action *, access, *accesses)
        if (!merge_access(forms, &pattern, access))
            return NULL;
    struct list digits = find_digits(&pattern, space);
    LLVMValueRef slot = build_binary(LLVMSub, pattern.end, pattern.start), whole = slot;
    LLVMValueRef holds = pattern.holds;
    LIST_EACH (const struct digit *, digit, digits) {
        holds = build_both(holds, build_stands_clear(digit, &digits, slot));
        whole = build_advance(whole, digit->reach);
    }
    return build_both(holds, build_compare_constant(LLVMIntULE, whole, WHOLE_RANGE));
}
