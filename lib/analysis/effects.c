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

static bool is_vector_load(int instruction)
{
    return instruction == OpenCLstd_Vloadn || instruction == OpenCLstd_Vload_half ||
           instruction == OpenCLstd_Vload_halfn || instruction == OpenCLstd_Vloada_halfn;
}

Memory memory_written_through_operands(Module *m, const Inst *inst)
{
    if (op(inst) == SpvOpExtInst && (is_remark(m, inst) || is_vector_load(opencl_op(m, inst))))
        return 0;
    Memory written = opencl_op(m, inst) == OpenCLstd_Printf ? GLOBAL_MEMORY : 0;
    for (uint32_t i = first_operand(inst); i < word_count(inst); i++) {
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

const IdMap *waiting_functions(Module *m)
{
    /* Where the core specification has its barriers and group instructions. */
    static const uint32_t ranges[][2] = {
        {SpvOpControlBarrier, SpvOpControlBarrier},
        {SpvOpGroupAsyncCopy, SpvOpGroupCommitWritePipe},
        {SpvOpMemoryNamedBarrier, SpvOpGroupNonUniformQuadSwap},
        {VENDOR_OPS, VENDOR_OPS},
    };
    if (m->cache.waiting)
        return m->cache.waiting;
    IdMap *marked = cached_id_map(m, &m->cache.waiting);
    for (size_t i = 0; i < COUNT_OF(ranges); i++) {
        for (uint32_t opcode = ranges[i][0]; opcode <= ranges[i][1]; opcode++) {
            if (has_op(m, opcode))
                mark_waiting(m, marked, opcode);
        }
    }
    /* What is linked in later may synchronise. */
    FOR_EACH_FUNCTION (function, m) {
        if (!function->entry)
            id_set(marked, function->begin->id, true);
    }
    mark_callers(m, marked);
    return marked;
}
