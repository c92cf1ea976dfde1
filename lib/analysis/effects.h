/* What an instruction does besides computing its result. */
#ifndef SPVL_EFFECTS_H
#define SPVL_EFFECTS_H

#include "analysis/cfg.h"

typedef enum {
    PRIVATE_MEMORY = 1,
    LOCAL_MEMORY = 2,
    GLOBAL_MEMORY = 4,
    ANY_MEMORY = 7, /* that a pointer can reach */
    IMAGES = 8
} Memory;

/* The writable memory that a pointer may point into. */
Memory memory_behind(Module *m, Id pointer);

Memory find_memory_written(Module *m, const Inst *inst);

/* A call counts as writing any, and the end of a lifetime as writing its variable. */
static inline Memory memory_written(Module *m, const Inst *inst)
{
    return is_a(inst, OP_WRITING) ? find_memory_written(m, inst) : 0;
}

/* The functions in which work-items may wait for each other, or in a callee, by id. An import is
 * one unless it is known not to be. */
const IdMap *waiting_functions(Module *m);

/* Those of them that may run, and all that they call. In scratch memory. */
IdMap functions_near_barriers(Module *m);

/* Whether work-items may wait for each other at an instruction. */
static inline bool may_wait(Module *m, const Inst *inst)
{
    return op(inst) == SpvOpFunctionCall
               ? id_get(waiting_functions(m), word(inst, FUNCTION_CALL_FUNCTION))
               : is_a(inst, OP_SYNCHRONISING);
}

static inline bool may_wait_in(Module *m, const Block *block)
{
    FOR_EACH_IN_BLOCK (inst, block) {
        if (may_wait(m, inst))
            return true;
    }
    return false;
}

/* The functions that have a conditional branch, themselves or in a callee, by id. */
const IdMap *branching_functions(Module *m);

#endif
