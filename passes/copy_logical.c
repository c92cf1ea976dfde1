/* Older readers lack OpCopyLogical. Once its operand is in parts there is nothing left to copy. */
#include "passes.h"
#include "transform/report.h"
#include "transform/scalarize.h"

void lower_copy_logical(Module *m)
{
    if (!has_op(m, SpvOpCopyLogical))
        return;
    Scalarizer s = scalarizer_create(m);
    IdMap functions = id_map(m, &m->scratch);
    FOR_EACH_OP (copy, m, SpvOpCopyLogical) {
        if (works_on_parts(&s, copy)) {
            id_set(&functions, function_of(m, copy)->begin->id, true);
            report_rewrite(m, copy);
        } else {
            report_left(
                m, copy,
                "the types differ in packing, and have too many members to copy one by one");
        }
    }
    scalarize_bodies(m, &functions);
}
