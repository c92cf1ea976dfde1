/* rusticl has no variables of program scope in global memory. It does have constant ones, and keeps
 * those in global memory, so an address of one serves as a global pointer. */
#include "analysis/calls.h"
#include "analysis/pointers.h"
#include "analysis/symbols.h"
#include "ir/operands.h"
#include "rule.h"
#include "transform/hide.h"
#include "transform/lower.h"

typedef struct Variables {
    Module *m;
    IdLists users;
    IdMap may_be_written; /* by pointer */
    IdMap alignments, constants;
} Variables;

static bool is_program_variable(Module *m, const Inst *inst)
{
    return storage_class(m, inst->type) == SpvStorageClassCrossWorkgroup &&
           built_in_of(m, inst->id) == NO_BUILT_IN && linkage_of(m, inst->id) != LINK_OTHER;
}

/* ---- What is only read ---- */

static bool only_reads(const Module *m, const Inst *user, Id pointer)
{
    switch (opencl_op(m, user)) {
    case OpenCLstd_Vloadn:
    case OpenCLstd_Vload_half:
    case OpenCLstd_Vload_halfn:
    case OpenCLstd_Vloada_halfn:
    case OpenCLstd_Prefetch:
        return true;
    default:
        return op(user) == SpvOpLoad || is_inert(m, user) ||
               (is_a(user, OP_PURE) && is_bool(m, user->type)) ||
               (is_a(user, OP_COPY) && word(user, COPY_MEMORY_TARGET) != pointer);
    }
}

/* Notes that the pointers that `user` makes of `pointer` depend on it. False if it does more. */
static bool passes_on(Module *m, const Inst *user, Id pointer, IdLists *sources)
{
    if ((is_a(user, OP_PURE) || op(user) == SpvOpPhi) && is_pointer(m, user->type)) {
        list_add(sources, user->id, pointer);
        return true;
    }
    return op(user) == SpvOpFunctionCall && function_named(m, user->arg[0])->entry;
}

static void note_arguments(Module *m, const Inst *parameter, IdLists *sources)
{
    uint32_t position = parameter_position(m, parameter) + 1;
    FOR_EACH_LISTED (offset, callers(m), function_of(m, parameter)->begin->id) {
        const Inst *call = inst_at(m, offset);
        if (position < arg_count(call) && is_defined(m, call->arg[position]))
            list_add(sources, parameter->id, call->arg[position]);
    }
}

static void find_written(Variables *v)
{
    Module *m = v->m;
    IdLists sources = {.heads = id_map(m, &m->scratch)};
    Numbers work = {0};
    for (Id id = 1; id < m->first_new_id; id++) {
        if (!is_pointer(m, type_of(m, id)))
            continue;
        if (op(def(m, id)) == SpvOpFunctionParameter)
            note_arguments(m, def(m, id), &sources);
        FOR_EACH_LISTED (offset, &v->users, id) {
            if (!only_reads(m, inst_at(m, offset), id) &&
                !passes_on(m, inst_at(m, offset), id, &sources))
                PUSH(&m->scratch, work, id);
        }
    }
    while (work.count) {
        Id pointer = POP(work);
        if (id_get(&v->may_be_written, pointer))
            continue;
        id_set(&v->may_be_written, pointer, true);
        FOR_EACH_LISTED (source, &sources, pointer)
            PUSH(&m->scratch, work, source);
    }
}

/* ---- Moving a variable ---- */

/* Mesa's optimizer never finishes on a plain cast between the two storage classes. */
static Id global_pointer(Module *m, const Function *function, Id table, Id type)
{
    cursor_at_prologue(m, function);
    Id address = EMIT(m, SpvOpConvertPtrToU, int_type(m, m->pointer_width), table);
    Id zero = resize_unsigned(m, opaque_zero(m), m->pointer_width);
    return EMIT(m, SpvOpConvertUToPtr, type, binary(m, SpvOpIAdd, address, zero));
}

static void make_constant(Variables *v, const Inst *variable)
{
    Module *m = v->m;
    Id type = variable_type(m, variable);
    Id value = initializer_of(variable) ? initializer_of(variable) : null_constant(m, type);
    Id table = new_constant_variable(m, value), pointer = 0;
    const Function *last = NULL;
    FOR_EACH_LISTED (offset, &v->users, variable->id) {
        const Inst *user = inst_at(m, offset);
        if (function_of(m, user) != last)
            pointer = global_pointer(m, last = function_of(m, user), table, variable->type);
        for (uint32_t i = first_operand(user); i < word_count(user); i++) {
            if (word(user, i) == variable->id && word_kind(m, user, i) == WORD_ID)
                edit_operands(m, user)[i] = pointer;
        }
    }
    if (id_get(&v->alignments, variable->id))
        *add_decoration(m, table, SpvDecorationAlignment, 1) =
            decoration_operand(m, &v->alignments, variable->id, 1);
}

static const char *why_it_must_stay(Variables *v, const Inst *variable)
{
    Module *m = v->m;
    FOR_EACH_LISTED (offset, &v->users, variable->id) {
        const Inst *user = inst_at(m, offset);
        if (!find_function(m, user) || is_a(user, OP_VARIABLE) || !is_known_opcode(op(user)))
            return "a constant, debug information or an unknown instruction has the variable's "
                   "address";
    }
    if (id_get(&v->may_be_written, variable->id) && !id_get(&v->constants, variable->id))
        return "the variable may be written, and rusticl has no writable variable of program scope";
    return NULL;
}

static void remove_program_variables(Module *m)
{
    Numbers variables = {0};
    FOR_EACH_IN_CLASS (variable, m, OP_VARIABLE) {
        if (is_program_variable(m, variable))
            PUSH(&m->scratch, variables, variable->id);
    }
    if (!variables.count)
        return;
    Variables v = {m, find_users(m, NULL), id_map(m, &m->scratch),
                   find_decorated(m, &m->scratch, SpvDecorationAlignment, ANY_VALUE),
                   find_decorated(m, &m->scratch, SpvDecorationConstant, ANY_VALUE)};
    find_written(&v);
    FOR_EACH (Id, id, variables) {
        const Inst *variable = def(m, *id);
        const char *reason = why_it_must_stay(&v, variable);
        if (reason) {
            report_left(m, variable, "%s", reason);
            continue;
        }
        if (id_get(&v.users.heads, *id))
            make_constant(&v, variable);
        retire_inst(m, variable);
        report_rewrite(m, variable);
    }
}

const Rule program_variables_rule = {
    NAMED("program-variables"),
    .run = remove_program_variables,
    .summary = "make global variables that are only read constant, and remove unused ones",
    .explanation = "rusticl has no variables of program scope in global memory. One that is never "
                   "written becomes a constant variable, and one that is never used is removed.",
    .effects = SPVL_CRASH | SPVL_REFUSAL,
    .symptom = "`spirv_to_nir failed`, or `Unsupported intrinsic` with `load_global_base_ptr`",
    .advice = "pass the data in a buffer argument",
    .loses = "access to those variables from the host and other modules",
    .needs[RUSTICL] = {.evidence = "crashes 25.0; refused by 26.1"},
};
