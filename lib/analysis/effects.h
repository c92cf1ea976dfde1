/* What an instruction does besides computing its result. */
#ifndef SPVL_EFFECTS_H
#define SPVL_EFFECTS_H

#include "ir/module.h"

typedef enum { PRIVATE_MEMORY = 1, LOCAL_MEMORY = 2, GLOBAL_MEMORY = 4, ANY_MEMORY = 7 } Memory;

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

/* Atomics, vstore, sincos, asynchronous copies and the like write what they point at. */
Memory memory_written_through_operands(Module *m, const Inst *inst);

/* A call counts as writing any. */
static inline Memory memory_written(Module *m, const Inst *inst)
{
    uint32_t opcode = op(inst);
    if (opcode >= SpvOpStore && opcode <= SpvOpCopyMemorySized)
        return memory_behind(m, word(inst, 1));
    if (opcode == SpvOpExtInst || (opcode >= SpvOpAtomicStore && opcode <= SpvOpAtomicXor) ||
        (opcode >= SpvOpGroupAsyncCopy && !is_pure_operation(inst)))
        return memory_written_through_operands(m, inst);
    return opcode == SpvOpFunctionCall ? ANY_MEMORY : opcode == SpvOpImageWrite ? GLOBAL_MEMORY : 0;
}

/* The functions that reach a synchronisation point, themselves or in a callee, by id. */
const IdMap *waiting_functions(Module *m);

/* Whether work-items may wait for each other at an instruction, given those functions. */
static inline bool is_wait(const IdMap *waiting, const Inst *inst)
{
    return op(inst) == SpvOpFunctionCall ? id_get(waiting, inst->arg[0]) : opcode_info(op(inst))->synchronises;
}

#endif
