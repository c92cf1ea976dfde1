/* The optimizer of Intel's CPU runtime assumes that a local array with no stated alignment starts
 * at a multiple of 16 bytes, and reads it with aligned instructions. The runtime packs it closer.
 */
#include "analysis/layout.h"
#include "analysis/symbols.h"
#include "ir/globals.h"
#include "rule.h"
#include "transform/report.h"

static void state_local_alignments(Module *m)
{
    Numbers locals = {0};
    FOR_EACH_OP (variable, m, SpvOpVariable) {
        if (storage_class(m, variable->type) == SpvStorageClassWorkgroup)
            PUSH(&m->scratch, locals, variable->id);
    }
    if (!locals.count)
        return;
    IdMap is_aligned = find_decorated(m, &m->scratch, SpvDecorationAlignment, ANY_VALUE);
    FOR_EACH_OP (decoration, m, SpvOpDecorateId) {
        Id target = word(decoration, DECORATE_TARGET);
        if (word(decoration, DECORATE_DECORATION) == SpvDecorationAlignmentId &&
            is_defined(m, target))
            id_set(&is_aligned, target, true);
    }
    FOR_EACH (uint32_t, id, locals) {
        if (id_get(&is_aligned, *id))
            continue;
        const Inst *variable = def(m, *id);
        Id element = variable_type(m, variable);
        if (op(def(m, element)) == SpvOpTypeArray)
            element = member_type(m, element, 0);
        Layout layout = layout_of(m, element);
        if (!layout.is_known) {
            report_left(m, variable, "only the driver knows the layout of its type");
            continue;
        }
        *add_decoration(m, *id, SpvDecorationAlignment, 1) = layout.align;
        report_rewrite(m, variable);
    }
}

const Rule local_alignment_rule = {
    NAMED("local-alignment"),
    .run = state_local_alignments,
    .summary = "state the alignment of each local variable",
    .explanation = "Intel's CPU runtime can read a local array that has no Alignment with "
                   "instructions that need more than it has. It gets the alignment of its type.",
    .effects = SPVL_CRASH,
    .symptom = "a segmentation fault in a kernel that has several local arrays",
    .advice = "give the variable an Alignment decoration",
    .needs[INTEL_CPU] = {.evidence = "crashes 2025.3.2"},
};
