// The passes that make the item function of the front end's module.
#pragma once

#include "compiler/kernel/kernel.h"

void pass_name_address_spaces(struct kernel *kernel);
void pass_answer_space_queries(struct kernel *kernel);
void pass_drop_loop_flags(struct kernel *kernel);
void pass_note_variables(struct kernel *kernel);
void pass_describe_variables(struct kernel *kernel);
void pass_define(struct kernel *kernel);
void pass_store_components(struct kernel *kernel);
void pass_load_components(struct kernel *kernel);
void pass_mark_flushes(struct kernel *kernel);
void pass_drop_flushes(struct kernel *kernel);
void pass_specialise_images(struct kernel *kernel);
void pass_inline(struct kernel *kernel);
void pass_build_item_function(struct kernel *kernel);
void pass_normalise(struct kernel *kernel);
void pass_find_ordering(struct kernel *kernel);
void pass_lower_primitives(struct kernel *kernel);
