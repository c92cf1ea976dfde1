/* Every driver runs LLVM's optimizer after us, which folds an obvious rewrite back into the bad
 * shape. It does not know the number of dimensions, so values are hidden behind that. */
#ifndef SPVL_HIDE_H
#define SPVL_HIDE_H

#include "ir/builder.h"

/* `literal`, by a volatile load at the cursor. No optimizer can move or remove that, but a
 * vectorizer repeats it for each lane. */
Id load_hidden(Module *m, Id literal);

/* Returns the words of the new load, for more edits. */
uint32_t *make_load_volatile(Module *m, const Inst *load);

/* `literal`, in a form that is computed once at the start of `function`. */
Id hidden_constant(Module *m, const Function *function, Id literal);

/* The same bits as a number or boolean, of which the optimizer knows nothing. */
Id hide(Module *m, const Function *function, Id value);

/* The same for a type that passes is_opencl_number(): the unsigned minimum of its bits and all
 * ones. An optimizer sees a call, and a processor one instruction. */
Id through_minimum(Module *m, const Function *function, Id number);
bool is_opaque_ones(Module *m, Id value);

/* A 32-bit zero, made at the cursor. It can leave a loop, and does not hinder vectorization. IGC
 * sees through it, so there it costs nothing and hides nothing. */
Id opaque_zero(Module *m);

/* The same, but it seems to differ among work-items. */
Id divergent_zero(Module *m);
bool can_make_divergent_zero(Module *m);
#define NO_LOCAL_ID "the local id is not declared as three size_t"

/* Gives a branch or a switch a test that seems to diverge, and reports that or why it cannot. */
void make_look_divergent(Module *m, const Inst *branch);

Id is_not_zero(Module *m, Id number);

/* A boolean or an integer, which would be another if the 32-bit `zero` were not one. */
Id flip_by(Module *m, Id value, Id zero);

static inline uint32_t arg_bit(uint32_t index)
{
    return 1U << (3 + index);
}

/* Makes `inst` use a hidden form of each of its words whose bit is set in `words`. */
void hide_operands(Module *m, const Inst *inst, uint32_t words);

/* `value` with the bits of `mask` flipped, where the mask is hidden. For integers and floats. */
Id flip_hidden_bits(Module *m, const Function *function, Id value, uint64_t mask);

#endif
