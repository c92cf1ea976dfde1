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

/* Those with a pointer operand that they write through. */
static bool opencl_may_write(int instruction)
{
    return instruction == OpenCLstd_Fract || instruction == OpenCLstd_Frexp ||
           instruction == OpenCLstd_Lgamma_r || instruction == OpenCLstd_Modf ||
           instruction == OpenCLstd_Remquo || instruction == OpenCLstd_Sincos ||
           instruction == OpenCLstd_Vstoren ||
           (instruction >= OpenCLstd_Vstore_half && instruction <= OpenCLstd_Vstore_halfn_r) ||
           instruction == OpenCLstd_Vstorea_halfn || instruction == OpenCLstd_Vstorea_halfn_r;
}

Memory find_memory_written(Module *m, const Inst *inst)
{
    switch (op(inst)) {
    case SpvOpStore:
    case SpvOpCopyMemory:
    case SpvOpCopyMemorySized:
        return memory_behind(m, word(inst, 1));
    case SpvOpFunctionCall:
        return ANY_MEMORY;
    case SpvOpImageWrite:
        return IMAGES;
    case SpvOpExtInst:
        if (inst->arg[0] == m->opencl_set ? !opencl_may_write(opencl_op(m, inst))
                                          : is_inert(m, inst))
            return opencl_op(m, inst) == OpenCLstd_Printf ? GLOBAL_MEMORY : 0;
        break;
    default:
        if (is_pure_operation(inst))
            return 0;
    }
    Memory written = 0;
    for (uint32_t i = first_operand(inst); i < word_count(inst); i++) {
        if (is_pointer(m, type_of(m, word(inst, i))) && word_kind(m, inst, i) != WORD_LITERAL)
            written |= memory_behind(m, word(inst, i));
    }
    return written;
}

static void mark_waiting(Module *m, IdMap *marked, uint32_t opcode)
{
    FOR_EACH_OP (inst, m, opcode) {
        const Function *function = is_a(inst, OP_SYNCHRONISING) ? find_function(m, inst) : NULL;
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
    mark_callers(m, marked, true);
    return marked;
}
