/* spirv-link keeps each module's own variable for a built-in. Readers go by a variable's name,
 * which LLVM makes unique, and so take all but the first for a missing symbol. */
#include "analysis/symbols.h"
#include "rule.h"
#include "transform/lower.h"

static void merge(Module *m, const Inst *repeat, const Inst *first)
{
    if (first->type != repeat->type || variable_type(m, first) != variable_type(m, repeat))
        report_left(m, repeat, "the two variables differ in type");
    else if (!replace_global(m, repeat->id, first->id))
        report_left(m, repeat, "debug information or an unknown instruction may use the variable");
    else
        report_rewrite(m, repeat);
}

static void merge_repeated_built_ins(Module *m)
{
    HashMap firsts = {0};
    FOR_EACH_IN_CLASS (variable, m, OP_VARIABLE) {
        uint32_t built_in =
            is_private_variable(m, variable) ? NO_BUILT_IN : built_in_of(m, variable->id);
        if (built_in == NO_BUILT_IN)
            continue;
        if (hash_get(&firsts, built_in))
            merge(m, variable, def(m, hash_get(&firsts, built_in)));
        else
            hash_set(&m->scratch, &firsts, built_in, variable->id);
    }
}

const Rule repeated_built_in_rule = {
    NAMED("repeated-built-in"),
    .run = merge_repeated_built_ins,
    .summary = "use one variable for each built-in",
    .explanation = "After spirv-link a module can have several variables for one built-in. Drivers "
                   "recognise only the first, and fail to link. All uses go to that one.",
    .effects = SPVL_REFUSAL,
    .symptom = "after spirv-link, `Symbols not found: [ __spirv_BuiltIn...2 ]` or `Global is "
               "external, but doesn't have external or weak linkage`",
    .advice = "compile the linked modules with one producer and without -g",
    .needs[INTEL_CPU] = {.evidence = "refused by 2024.2.1 to 2026.2.0"},
    .needs[INTEL_GPU] = {.evidence = "refused by IGC 1.0.17791 and 2.40"},
    .needs[POCL] = {.evidence = "refused by 7.1"},
};
