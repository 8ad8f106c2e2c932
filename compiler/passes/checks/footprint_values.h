// Describes a function's integers and addresses as the steps of compiler/abi/footprint.h. An
// address is described by its offset from the start of its object.
#pragma once

#include "compiler/abi/footprint.h"
#include "compiler/ir/cfg.h"
#include "compiler/kernel/kernel.h"

// Room for the last steps, which are about whole arguments.
enum { DESCRIBER_SPARE_STEPS = 4096 };

struct describer {
    const struct kernel *kernel;
    const struct cfg *cfg;
    struct map relevant; // the comparisons that may bound an address, and all that both are made of
    struct weft_footprint_program *program;
    unsigned capacity;
    bool is_full;      // steps have been left out, so no later access may be claimed
    bool is_finishing; // it may use the spare steps

    struct map steps;      // from a value to an array by component, of its step plus 1
    struct list described; // those entries, in the order in which they were set
};

// Returns its index.
uint16_t describe_step(struct describer *describer, struct weft_step step);
uint16_t describe_binary(struct describer *describer, enum weft_step_kind kind, uint16_t left,
                         uint16_t right, unsigned bits);
uint16_t describe_constant(struct describer *describer, int64_t number);

// A scalar integer or pointer. A loop's phi is unknown unless its step has been given.
uint16_t describe_value(struct describer *describer, LLVMValueRef value);
uint16_t describe_true_value(struct describer *describer, LLVMValueRef value, bool is_signed);
void describe_as(struct describer *describer, LLVMValueRef value, uint16_t step);

// What is learnt between these two is forgotten afterwards, descriptions too.
struct describer_scope {
    uint16_t mark;
    unsigned described;
};
struct describer_scope describe_scope(struct describer *describer);
// `end` is a step that forgets what was assumed.
void describe_end_scope(struct describer *describer, struct describer_scope scope,
                        struct weft_step end);

// Makes an UNROLL or a SKIP reach to here.
void describe_end_span(struct describer *describer, uint16_t step);

// Lists the comparisons that hold where `from` branches to `to`, as steps that are not yet taken.
// Returns whether it always branches there if they hold.
bool describe_edge(struct describer *describer, const struct cfg_block *from,
                   const struct cfg_block *to, struct list *assumptions);
void describe_assumptions(struct describer *describer, const struct list *assumptions);
// Says that something unknown decides too. That bounds nothing, but the search for races between
// commands is then not sure of what follows.
void describe_doubt(struct describer *describer);

// Whether it reads the argument block at a fixed offset, or asks about the work-item.
bool describe_is_input(const struct kernel *kernel, LLVMValueRef value);
