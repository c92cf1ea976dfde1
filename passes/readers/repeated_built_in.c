/* spirv-link keeps each module's own variable for a built-in. Readers go by a variable's name,
 * which LLVM makes unique, and so take all but the first for a missing symbol. */
#include "analysis/symbols.h"
#include "ir/operands.h"
#include "rule.h"
#include "transform/lower.h"

/* The variables that other globals name. Literals may add some, which is safe. */
static IdMap find_named_by_globals(Module *m, const Inst *first)
{
    IdMap named = id_map(m, &m->scratch);
    for (const Inst *inst = first; offset_of(m, inst) < m->size && op(inst) != SpvOpFunction;
         inst = next_inst(inst)) {
        for (uint32_t i = 4; i < word_count(inst); i++) {
            if (op(def(m, word(inst, i))) == SpvOpVariable)
                id_set(&named, word(inst, i), true);
        }
    }
    return named;
}

static void merge(Module *m, const Inst *repeat, Id first, const IdMap *named_by_globals)
{
    if (type_of(m, first) != repeat->type) {
        report_left(m, repeat, "the two variables differ in type");
    } else if (id_get(named_by_globals, repeat->id) || has_unreadable_mention(m, repeat->id)) {
        report_left(m, repeat, "another global or an unknown instruction uses the variable");
    } else {
        replace_inst(m, repeat, first);
        list_in_interfaces(m, first);
        report_rewrite(m, repeat);
    }
}

static void merge_repeated_built_ins(Module *m)
{
    HashMap firsts = {0};
    VECTOR(const Inst *) repeats = {0};
    FOR_EACH_OP (variable, m, SpvOpVariable) {
        if (variable->arg[0] == SpvStorageClassFunction)
            break;
        uint32_t built_in = built_in_of(m, variable->id);
        if (hash_get(&firsts, built_in))
            PUSH(&m->scratch, repeats, variable);
        else if (built_in != SpvBuiltInMax)
            hash_set(&m->scratch, &firsts, built_in, variable->id);
    }
    if (!repeats.count)
        return;
    IdMap named = find_named_by_globals(m, repeats.items[0]);
    for (uint32_t i = 0; i < repeats.count; i++) {
        const Inst *repeat = repeats.items[i];
        merge(m, repeat, hash_get(&firsts, built_in_of(m, repeat->id)), &named);
    }
}

const Rule repeated_built_in_rule = {
    NAMED("repeated-built-in"),
    .run = merge_repeated_built_ins,
    .summary = "use one variable for each built-in",
    .explanation = "After spirv-link a module can have several variables for one built-in. Drivers "
                   "recognise only the first, and fail to link. All uses go to that one.",
    .needs[INTEL_CPU] = {.evidence = "refused by 2024.2.1 to 2026.2.0"},
    .needs[INTEL_GPU] = {.evidence = "refused by IGC 1.0.17791 and 2.40"},
    .needs[POCL] = {.evidence = "refused by 7.1"},
};
