/* One function for each rule. A pass records edits and findings; its caller commits them. */
#ifndef SPVL_PASSES_H
#define SPVL_PASSES_H

#include "ir/module.h"

void strip_non_semantic(Module *m);
void lower_version(Module *m);
void merge_repeated_built_ins(Module *m);
void wrap_byval_arguments(Module *m);
void lower_copy_memory(Module *m);
void lower_copy_logical(Module *m);
void lower_pointer_arithmetic(Module *m);
void lower_float_remainder(Module *m);
void match_operand_widths(Module *m);
void expand_wide_arithmetic(Module *m);
void scalarize_aggregates(Module *m);
void lower_composite_construct(Module *m);
void flatten_inserts(Module *m);
void split_vector_extracts(Module *m);
void bypass_unit_arrays(Module *m);
void retype_byte_chains(Module *m);
void flatten_byte_chains(Module *m);
void hide_overflow_tests(Module *m);
void wrap_int16_results(Module *m);
void hide_wrapped_id_guards(Module *m);
void pin_invariant_choices(Module *m);
void funnel_barrier_tails(Module *m);
void split_repeated_edges(Module *m);
void disguise_uniform_loops(Module *m);
void fork_before_parted_loops(Module *m);
void shorten_divergent_joins(Module *m);
void start_table_lifetimes(Module *m);
void compute_global_ids(Module *m);
void pin_loads_across_barriers(Module *m);
void hide_negations(Module *m);

#endif
