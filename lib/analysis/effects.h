/* What an instruction does besides computing its result. */
#ifndef SPVL_EFFECTS_H
#define SPVL_EFFECTS_H

#include "ir/module.h"

typedef enum { PRIVATE_MEMORY = 1, LOCAL_MEMORY = 2, GLOBAL_MEMORY = 4, ANY_MEMORY = 7 } Memory;

/* The writable memory that a pointer may point into. */
Memory memory_behind(Module *m, Id pointer);

/* A call counts as writing any. */
Memory memory_written(Module *m, const Inst *inst);

/* Arithmetic, conversion, comparison or shuffling, from the core specification. */
bool is_pure_operation(const Inst *inst);

/* The functions that reach a synchronisation point, themselves or in a callee, by id. */
IdMap find_waiting_functions(Module *m);

/* Whether work-items may wait for each other at an instruction, given those functions. */
static inline bool is_wait(const IdMap *waiting, const Inst *inst)
{
    return op(inst) == SpvOpFunctionCall ? id_get(waiting, inst->arg[0]) : opcode_info(op(inst))->synchronises;
}

#endif
