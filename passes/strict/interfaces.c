/* From SPIR-V 1.4 on, an entry point must list every global variable that it uses. llvm-spirv
 * misses those behind a constant. */
#include "ir/edits.h"
#include "rule.h"
#include "transform/report.h"

static void list_used_variables(Module *m)
{
    Numbers changed = complete_interfaces(m);
    FOR_EACH (uint32_t, entry, changed)
        report_rewrite(m, def(m, word(inst_at(m, *entry), ENTRY_POINT_ENTRY_POINT)));
}

const Rule interfaces_rule = {
    NAMED("interfaces"),
    .run = list_used_variables,
    .summary = "have each entry point list the global variables that it uses",
    .explanation = "An entry point that does not list a variable that it uses is invalid. The "
                   "missing ones are added, and repeats are removed.",
    .effects = SPVL_REFUSAL,
    .symptom = "`is used by entry point` and `but is not listed as an interface`",
    .needs[RUSTICL] = {.evidence = "refused by 25.0 and 26.1"},
};
