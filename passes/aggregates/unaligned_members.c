/* LLVM turns a member of a loaded aggregate into a load of its own, and gives that the alignment of
 * the member's type, whatever the aggregate had. */
#include "aggregates/scalarize.h"
#include "analysis/layout.h"
#include "analysis/pointers.h"
#include "rule.h"
#include "transform/report.h"

static bool may_have_misaligned_member(Module *m, const Inst *load)
{
    Layout layout = layout_of(m, load->type);
    return layout.is_irregular ||
           (optional_word(load, LOAD_MEMORY_ACCESS) & SpvMemoryAccessAlignedMask &&
            optional_word(load, LOAD_MEMORY_ACCESS + 1) < layout.align);
}

/* The optimizer keeps a private aggregate in registers. */
static void load_members_apart(Module *m)
{
    if (!has_op(m, SpvOpTypeStruct) && !has_op(m, SpvOpTypeArray))
        return;
    Survey s = survey_create(m);
    IdMap functions = id_map(m, &m->scratch);
    FOR_EACH_OP (load, m, SpvOpLoad) {
        if (is_aggregate(m, load->type) && may_have_misaligned_member(m, load) &&
            real_storage_class(m, word(load, LOAD_POINTER)) != SpvStorageClassFunction &&
            works_on_parts(&s, load)) {
            id_set(&functions, function_of(m, load)->begin->id, true);
            report_rewrite(m, load);
        }
    }
    if (!is_empty_map(&functions))
        scalarize_bodies(m, &functions);
}

const Rule unaligned_members_rule = {
    NAMED("unaligned-members"),
    .run = load_members_apart,
    .summary = "load a packed or misaligned aggregate member by member",
    .explanation = "PoCL reads a member of such a value as if it were aligned, and crashes on a "
                   "vector. The aggregate values of the function are split into their members.",
    .effects = SPVL_CRASH,
    .symptom = "a segmentation fault on `movaps`, with a vector in a packed struct",
    .needs[POCL] = {.evidence = "crashes 5.0 to 7.1"},
};
