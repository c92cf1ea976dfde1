/* A lifetime marker takes a pointer of the Function class. Producers also mark casts to Generic. */
#include "analysis/pointers.h"
#include "rule.h"
#include "transform/lower.h"

static Id marked_pointer(const Inst *marker)
{
    return word(marker, LIFETIME_START_POINTER);
}

/* A stop without its start would end the variable's life for good, so all of its markers go. For a
 * pointer of unknown origin, those are all in the function. */
static void remove_invalid_markers(Module *m)
{
    IdMap is_unmarked = id_map(m, &m->scratch); /* by variable and by function */
    FOR_EACH_IN_CLASS (marker, m, OP_LIFETIME) {
        if (pointer_storage(m, marked_pointer(marker)) == SpvStorageClassFunction)
            continue;
        const Inst *origin = def(m, pointer_origin(m, marked_pointer(marker)));
        id_set(&is_unmarked,
               is_a(origin, OP_VARIABLE) ? origin->id : function_of(m, marker)->begin->id, true);
        report_rewrite(m, marker);
    }
    if (is_empty_map(&is_unmarked))
        return;
    FOR_EACH_IN_CLASS (marker, m, OP_LIFETIME) {
        if (id_get(&is_unmarked, pointer_origin(m, marked_pointer(marker))) ||
            id_get(&is_unmarked, function_of(m, marker)->begin->id))
            remove_inst(m, marker);
    }
}

const Rule lifetimes_rule = {
    NAMED("lifetimes"),
    .run = remove_invalid_markers,
    .summary = "remove lifetime markers on pointers that are not private",
    .explanation = "A lifetime marker on a Generic pointer is invalid. All markers of that "
                   "variable are removed, so it lives as long as its function.",
    .effects = SPVL_REFUSAL,
    .symptom = "`OpLifetimeStart pointer operand must be in the Function storage class`",
    .needs[POCL] = {.evidence = "refused by 7.1 on LLVM 21"},
    .needs[RUSTICL] = {.evidence = "refused by 26.1"},
};
