// The passes, in the order in which the pipeline runs them. Each file says what its pass needs and
// what it leaves. A pass that fails sets the kernel's `error`.
#pragma once

#include "compiler/kernel/kernel.h"

void pass_define(struct kernel *kernel);
void pass_fill_unset(struct kernel *kernel);
void pass_normalise(struct kernel *kernel);
void pass_build_item_function(struct kernel *kernel);
void pass_mark_flushes(struct kernel *kernel);
void pass_inline(struct kernel *kernel);
void pass_specialise_images(struct kernel *kernel);
void pass_check_bounds(struct kernel *kernel);
void pass_lower_primitives(struct kernel *kernel);
void pass_note_variables(struct kernel *kernel);
void pass_name_address_spaces(struct kernel *kernel);
void pass_find_ordering(struct kernel *kernel);
void pass_simplify(struct kernel *kernel);
void pass_drop_flushes(struct kernel *kernel);
void pass_expand_copies(struct kernel *kernel);
void pass_merge_checks(struct kernel *kernel);
void pass_drop_fills(struct kernel *kernel);
void pass_promote_small_arrays(struct kernel *kernel);
void pass_select_variable_indices(struct kernel *kernel);
void pass_carry_recurrences(struct kernel *kernel);
void pass_mark_private_atomics(struct kernel *kernel);
void pass_split_vectors(struct kernel *kernel);
void pass_place_memory(struct kernel *kernel);
void pass_split_regions(struct kernel *kernel);
void pass_build_groups(struct kernel *kernel);
void pass_lower_checks(struct kernel *kernel);
void pass_relax_local_atomics(struct kernel *kernel);
void pass_privatise_atomics(struct kernel *kernel);
void pass_test_atomics_first(struct kernel *kernel);
void pass_clean_up(struct kernel *kernel);
void pass_restore_gather_bases(struct kernel *kernel);
void pass_describe_variables(struct kernel *kernel);
void pass_lower_conversions(struct kernel *kernel);
void pass_widen_halves(struct kernel *kernel);
void pass_widen_masks(struct kernel *kernel);
void pass_lower_lone_stores(struct kernel *kernel);
void pass_select_masked_steps(struct kernel *kernel);
void pass_pad_masks(struct kernel *kernel);
void pass_list_applied(struct kernel *kernel);

// What some of the passes remove, for the contracts to look for.
bool copies_is_hint(LLVMValueRef instruction);
bool copies_is_small(LLVMValueRef instruction);
bool lone_stores_matches(LLVMValueRef instruction);
bool masked_steps_matches(LLVMValueRef instruction);
bool pad_masks_matches(LLVMValueRef instruction);
