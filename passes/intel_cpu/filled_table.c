/* The vectorizer of Intel's CPU runtime interleaves the work-items' copies of a private table, and
 * then drops a memset that fills it. It leaves a variable alone that has a lifetime. */
#include "analysis/layout.h"
#include "analysis/pointers.h"
#include "analysis/sources.h"
#include "rule.h"
#include "transform/lower.h"

/* The optimizer makes a memset of constants that are stored or copied in, here or in a callee. */
static bool may_be_filled(Module *m, const Inst *variable)
{
    Numbers sources = {0};
    find_sources(m, id_node(m, variable->id), &sources);
    FOR_EACH (Node, source, sources) {
        const Inst *value = node_inst(m, *source);
        if (*source == STRAY_STORES || is_a(value, OP_VARIABLE) ||
            (has_typed_result(value) && is_constant(m, value->id)))
            return true;
    }
    return false;
}

/* An initializer would count as a store before the start. */
static void start_lifetime(Module *m, const Inst *variable)
{
    cursor_at_prologue(m, function_of(m, variable));
    Id type = variable_type(m, variable), typed = cast_pointer(m, variable->id, type);
    EMIT_STATEMENT(m, SpvOpLifetimeStart, typed, 0);
    if (initializer_of(variable)) {
        emit_copy(m, type, typed, constant_variable(m, initializer_of(variable)), NULL, 0);
        set_args(m, variable, variable->arg, arg_count(variable) - 1);
    }
    report_rewrite(m, variable);
}

static void start_table_lifetimes(Module *m)
{
    IdMap has_lifetime = id_map(m, &m->scratch);
    Numbers tables = {0};
    if (!has_op(m, SpvOpTypeArray))
        return;
    FOR_EACH_IN_CLASS (marker, m, OP_LIFETIME) {
        if (is_defined(m, word(marker, LIFETIME_START_POINTER)))
            id_set(&has_lifetime, pointer_origin(m, word(marker, LIFETIME_START_POINTER)), true);
    }
    FOR_EACH_IN_CLASS (variable, m, OP_VARIABLE) {
        if (is_private_variable(m, variable) && !id_get(&has_lifetime, variable->id) &&
            layout_of(m, variable_type(m, variable)).has_array)
            PUSH(&m->scratch, tables, variable->id);
    }
    FOR_EACH (Id, table, tables) {
        if (id_get(variables_in_memory(m), *table) && may_be_filled(m, def(m, *table)))
            start_lifetime(m, def(m, *table));
    }
}

const Rule filled_table_rule = {
    NAMED("filled-table"),
    .run = start_table_lifetimes,
    .summary = "give a private table of constants a lifetime",
    .explanation = "Intel's CPU runtime can lose the constants that fill a private table, such as "
                   "its zeros, if the table is indexed at run time. It does not if the variable "
                   "has an OpLifetimeStart, so one is added.",
    .effects = SPVL_WRONG_RESULTS,
    .symptom = "a private array that is indexed at run time has lost its initial values",
    .needs[INTEL_CPU] = {.evidence = "wrong results on 2026.2.0"},
};
