/* What an instruction does besides computing its result. */
#ifndef SPVL_EFFECTS_H
#define SPVL_EFFECTS_H

#include "ir/module.h"

typedef enum {
    PRIVATE_MEMORY = 1,
    LOCAL_MEMORY = 2,
    GLOBAL_MEMORY = 4,
    ANY_MEMORY = 7, /* that a pointer can reach */
    IMAGES = 8
} Memory;

/* The writable memory that a pointer may point into. */
Memory memory_behind(Module *m, Id pointer);

/* Arithmetic, conversion, comparison or shuffling, from the core specification. */
static inline bool is_pure_operation(const Inst *inst)
{
    uint32_t opcode = op(inst);
    return (opcode >= SpvOpConvertFToU && opcode <= SpvOpBitCount) ||
           (opcode >= SpvOpAccessChain && opcode <= SpvOpInBoundsPtrAccessChain) ||
           (opcode >= SpvOpVectorExtractDynamic && opcode <= SpvOpTranspose) ||
           (opcode >= SpvOpCopyLogical && opcode <= SpvOpPtrDiff);
}

static inline bool may_write_memory(uint32_t opcode)
{
    if (opcode < SpvOpAtomicStore) {
        return opcode == SpvOpExtInst || opcode == SpvOpFunctionCall || opcode == SpvOpImageWrite ||
               (opcode >= SpvOpStore && opcode <= SpvOpCopyMemorySized);
    }
    return opcode <= SpvOpAtomicXor || opcode >= SpvOpLifetimeStop;
}

Memory find_memory_written(Module *m, const Inst *inst);

/* A call counts as writing any, and the end of a lifetime as writing its variable. */
static inline Memory memory_written(Module *m, const Inst *inst)
{
    return may_write_memory(op(inst)) ? find_memory_written(m, inst) : 0;
}

/* The functions that reach a synchronisation point, themselves or in a callee, by id. */
const IdMap *waiting_functions(Module *m);

/* Whether work-items may wait for each other at an instruction, given those functions. */
static inline bool is_wait(const IdMap *waiting, const Inst *inst)
{
    return op(inst) == SpvOpFunctionCall ? id_get(waiting, inst->arg[0])
                                         : is_a(inst, OP_SYNCHRONISING);
}

#endif
