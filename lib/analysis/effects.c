#include "analysis/effects.h"
#include "analysis/calls.h"
#include "analysis/pointers.h"
#include "analysis/symbols.h"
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
           instruction == OpenCLstd_Vstoren || instruction == OpenCLstd_Vstore_half ||
           instruction == OpenCLstd_Vstore_half_r || instruction == OpenCLstd_Vstore_halfn ||
           instruction == OpenCLstd_Vstore_halfn_r || instruction == OpenCLstd_Vstorea_halfn ||
           instruction == OpenCLstd_Vstorea_halfn_r;
}

static bool is_without_effects(Module *m, const Inst *function)
{
    return word(function, FUNCTION_FUNCTION_CONTROL) &
               (SpvFunctionControlPureMask | SpvFunctionControlConstMask) ||
           built_in_of(m, function->id) != NO_BUILT_IN;
}

Memory find_memory_written(Module *m, const Inst *inst)
{
    switch (op(inst)) {
    case SpvOpStore:
    case SpvOpCopyMemory:
    case SpvOpCopyMemorySized:
        return memory_behind(m, word(inst, STORE_POINTER));
    case SpvOpFunctionCall:
        return is_without_effects(m, def(m, word(inst, FUNCTION_CALL_FUNCTION))) ? 0 : ANY_MEMORY;
    case SpvOpImageWrite:
        return IMAGES;
    case SpvOpExtInst:
        if (inst->arg[0] == m->opencl_set ? !opencl_may_write(opencl_op(m, inst))
                                          : is_inert(m, inst))
            return opencl_op(m, inst) == OpenCLstd_Printf ? GLOBAL_MEMORY : 0;
        break;
    default:
        break;
    }
    Memory written = 0;
    for (uint32_t i = first_operand(inst); i < word_count(inst); i++) {
        if (is_pointer(m, type_of(m, word(inst, i))) && word_kind(m, inst, i) != WORD_LITERAL)
            written |= memory_behind(m, word(inst, i));
    }
    return written;
}

static void mark_functions_with(Module *m, IdMap *marked, uint32_t class)
{
    FOR_EACH_IN_CLASS (inst, m, class) {
        const Function *function = find_function(m, inst);
        if (function)
            id_set(marked, function->begin->id, true);
    }
}

const IdMap *waiting_functions(Module *m)
{
    if (m->cache.waiting)
        return m->cache.waiting;
    IdMap *marked = cached_id_map(m, &m->cache.waiting);
    mark_functions_with(m, marked, OP_SYNCHRONISING);
    FOR_EACH_FUNCTION (function, m) {
        if (!function->entry && !is_without_effects(m, function->begin))
            id_set(marked, function->begin->id, true);
    }
    mark_callers(m, marked);
    return marked;
}

IdMap functions_near_barriers(Module *m)
{
    IdMap marked = id_map(m, &m->scratch);
    const IdMap *waiting = waiting_functions(m);
    FOR_EACH_FUNCTION (function, m) {
        if (id_get(waiting, function->begin->id) && may_run(m, function))
            id_set(&marked, function->begin->id, true);
    }
    mark_callees(m, &marked);
    return marked;
}

const IdMap *branching_functions(Module *m)
{
    if (m->cache.branching)
        return m->cache.branching;
    IdMap *marked = cached_id_map(m, &m->cache.branching);
    mark_functions_with(m, marked, OP_CONDITIONAL_BRANCH);
    mark_callers(m, marked);
    return marked;
}
