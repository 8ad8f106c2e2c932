// The passes, in the order in which the pipeline runs them. Each file says what its pass needs and
// what it leaves. A pass that fails sets the kernel's `error`.
#pragma once

#include "compiler/passes/item.h"

void pass_define(struct item_kernel *kernel);
void pass_fill_unset(struct item_kernel *kernel);
void pass_normalise(struct item_kernel *kernel);
void pass_wrap(struct item_kernel *kernel);
void pass_mark_flushes(struct item_kernel *kernel);
void pass_inline(struct item_kernel *kernel);
void pass_specialise(struct item_kernel *kernel);
void pass_check_bounds(struct item_kernel *kernel);
void pass_lower_primitives(struct item_kernel *kernel);
void pass_note_variables(struct item_kernel *kernel);
void pass_name_address_spaces(struct item_kernel *kernel);
void pass_find_ordering(struct item_kernel *kernel);
void pass_simplify(struct item_kernel *kernel);
void pass_drop_flushes(struct item_kernel *kernel);
void pass_expand_copies(struct item_kernel *kernel);
void pass_merge_checks(struct item_kernel *kernel);
void pass_drop_fills(struct item_kernel *kernel);
void pass_promote_small_arrays(struct item_kernel *kernel);
void pass_select_chosen_elements(struct item_kernel *kernel);
void pass_carry_recurrences(struct item_kernel *kernel);
void pass_mark_deferred_atomics(struct item_kernel *kernel);
void pass_split_vectors(struct item_kernel *kernel);
void pass_place_memory(struct item_kernel *kernel);
void pass_split_regions(struct item_kernel *kernel);
void pass_build_groups(struct item_kernel *kernel);
void pass_lower_checks(struct item_kernel *kernel);
void pass_relax_local_atomics(struct item_kernel *kernel);
void pass_defer_atomics(struct item_kernel *kernel);
void pass_skip_idle_atomics(struct item_kernel *kernel);
void pass_clean_up(struct item_kernel *kernel);
void pass_restore_gather_bases(struct item_kernel *kernel);
void pass_describe_variables(struct item_kernel *kernel);
void pass_lower_conversions(struct item_kernel *kernel);
void pass_widen_halves(struct item_kernel *kernel);
void pass_widen_masks(struct item_kernel *kernel);
void pass_lower_lone_stores(struct item_kernel *kernel);
void pass_select_masked_steps(struct item_kernel *kernel);
void pass_pad_masks(struct item_kernel *kernel);
void pass_list_applied(struct item_kernel *kernel);

// What some of the passes remove, for the contracts to look for.
bool copies_is_hint(LLVMValueRef instruction);
bool copies_is_small(LLVMValueRef instruction);
bool lone_stores_matches(LLVMValueRef instruction);
bool masked_steps_matches(LLVMValueRef instruction);
bool pad_masks_matches(LLVMValueRef instruction);
