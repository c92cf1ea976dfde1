#include "analysis/effects.h"
#include "analysis/calls.h"
#include "analysis/pointers.h"
#include "ir/operands.h"
#include "ir/types.h"

Memory memory_behind(Module *m, Id pointer)
{
    switch (real_storage_class(m, pointer)) {
    case SpvStorageClassFunction:
        return PRIVATE_MEMORY;
    case SpvStorageClassWorkgroup:
        return LOCAL_MEMORY;
    case SpvStorageClassUniformConstant:
    case SpvStorageClassInput:
    case SpvStorageClassMax:
        return 0;
    case SpvStorageClassGeneric:
        return ANY_MEMORY;
    default:
        return GLOBAL_MEMORY;
    }
}

bool is_pure_operation(const Inst *inst)
{
    uint32_t opcode = op(inst);
    return (opcode >= SpvOpAccessChain && opcode <= SpvOpInBoundsPtrAccessChain) ||
           (opcode >= SpvOpVectorExtractDynamic && opcode <= SpvOpTranspose) ||
           (opcode >= SpvOpConvertFToU && opcode <= SpvOpBitCount) ||
           (opcode >= SpvOpCopyLogical && opcode <= SpvOpPtrDiff);
}

static bool is_vector_load(int instruction)
{
    return instruction == OpenCLstd_Vloadn || instruction == OpenCLstd_Vload_half ||
           instruction == OpenCLstd_Vload_halfn || instruction == OpenCLstd_Vloada_halfn;
}

Memory memory_written(Module *m, const Inst *inst)
{
    switch (op(inst)) {
    case SpvOpStore:
    case SpvOpCopyMemory:
    case SpvOpCopyMemorySized:
        return memory_behind(m, word(inst, 1));
    case SpvOpFunctionCall:
        return ANY_MEMORY;
    case SpvOpImageWrite:
        return GLOBAL_MEMORY;
    default:
        break;
    }
    if (op(inst) == SpvOpExtInst && (is_remark(m, inst) || is_vector_load(opencl_op(m, inst))))
        return 0;
    bool may_write = op(inst) == SpvOpExtInst ||
                     (op(inst) >= SpvOpAtomicStore && op(inst) <= SpvOpAtomicXor) ||
                     (op(inst) >= SpvOpGroupAsyncCopy && op(inst) != SpvOpNoLine && !is_pure_operation(inst));

    /* Atomics, vstore, sincos, asynchronous copies and the like write what they point at. */
    Memory written = opencl_op(m, inst) == OpenCLstd_Printf ? GLOBAL_MEMORY : 0;
    for (uint32_t i = first_operand(inst); may_write && i < word_count(inst); i++) {
        if (is_pointer(m, type_of(m, word(inst, i))) && word_kind(m, inst, i) != WORD_LITERAL)
            written |= memory_behind(m, word(inst, i));
    }
    return written;
}

static void mark_waiting(Module *m, IdMap *marked, uint32_t opcode)
{
    FOR_EACH_OP (inst, m, opcode) {
        const Function *function = opcode_info(op(inst))->synchronises ? find_function(m, inst) : NULL;
        if (function)
            id_set(marked, function->begin->id, true);
    }
}

IdMap find_waiting_functions(Module *m)
{
    /* Where the core specification has its barriers and group instructions. */
    static const uint32_t ranges[][2] = {
        {SpvOpControlBarrier, SpvOpControlBarrier},
        {SpvOpGroupAsyncCopy, SpvOpGroupCommitWritePipe},
        {SpvOpMemoryNamedBarrier, SpvOpGroupNonUniformQuadSwap},
        {VENDOR_OPS, VENDOR_OPS},
    };
    IdMap marked = id_map(m, &m->scratch);
    for (size_t i = 0; i < COUNT_OF(ranges); i++) {
        for (uint32_t opcode = ranges[i][0]; opcode <= ranges[i][1]; opcode++)
            mark_waiting(m, &marked, opcode);
    }
    /* What is linked in later may synchronise. */
    FOR_EACH_FUNCTION (function, m) {
        if (!entry_label(function))
            id_set(&marked, function->begin->id, true);
    }
    mark_callers(m, &marked);
    return marked;
}
