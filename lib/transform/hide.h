/* Every driver runs LLVM's optimizer after us, which folds an obvious rewrite back into the bad
 * shape. It cannot see through a volatile load. */
#ifndef SPVL_HIDE_H
#define SPVL_HIDE_H

#include "analysis/cfg.h"
#include "ir/builder.h"

/* `literal`, loaded at the cursor from a variable that holds it. */
Id load_hidden(Module *m, Id literal);

/* The same, loaded once at the start of `function`. */
Id hidden_constant(Module *m, const Function *function, Id literal);

/* The same bits as a number or boolean, of which the optimizer knows nothing. */
Id hide(Module *m, const Function *function, Id value);

Id is_not_zero(Module *m, Id number);
Id flip_unless_zero(Module *m, Id condition, Id number);

/* False, from a load at the cursor, so that it seems to change on each turn of a loop. */
Id hidden_false_anew(Module *m);

static inline uint32_t arg_bit(uint32_t index)
{
    return 1U << (3 + index);
}

/* Makes `inst` use a hidden form of each of its words whose bit is set in `words`. */
void hide_operands(Module *m, const Inst *inst, uint32_t words);

static inline bool is_hidden(const Module *m, Id value)
{
    const Inst *load = def(m, value);
    return is_volatile_load(load) &&
           pointer_storage(m, load->arg[0]) == SpvStorageClassUniformConstant;
}

/* As the blocks do that a rule adds. */
static inline bool starts_with_hidden_load(const Module *m, const Block *block)
{
    const Inst *first = next_inst(block->label);
    return op(first) == SpvOpLoad && is_hidden(m, first->id);
}

/* `value` with the bits of `mask` flipped, where the mask is hidden. For integers and floats. */
Id flip_hidden_bits(Module *m, const Function *function, Id value, uint64_t mask);

#endif
