#include "pocl/unset_variables.h"
#include "analysis/dominance.h"
#include "analysis/layout.h"
#include "analysis/pointers.h"
#include "ir/operands.h"
#include "ir/types.h"

enum {
    MAX_PROMOTED_SIZE = 128, /* a larger variable is taken to stay in memory */
    NEVER_WRITTEN = MAX_MODULE_WORDS
};

typedef struct Search {
    Module *m;
    IdMap writes; /* by variable that is still in question: the offset of its first whole write */
    IdMap is_into_variable; /* by pointer */
    Numbers unset;
} Search;

static bool may_be_promoted(Module *m, const Inst *inst)
{
    if (!is_private_variable(m, inst) || initializer_of(inst))
        return false;
    Layout layout = layout_of(m, variable_type(m, inst));
    return layout.is_known && layout.size && layout.size <= MAX_PROMOTED_SIZE;
}

static uint64_t bytes_written(Module *m, const Inst *inst)
{
    uint64_t size = 0;
    if (op(inst) == SpvOpStore)
        size = layout_of(m, type_of(m, word(inst, STORE_OBJECT))).size;
    else if (op(inst) == SpvOpCopyMemorySized)
        literal_bits(m, word(inst, COPY_MEMORY_SIZED_SIZE), &size);
    return size;
}

static bool comes_before(Module *m, uint32_t write, const Inst *reader)
{
    if (write == NEVER_WRITTEN || !is_inside(function_of(m, reader), inst_at(m, write)))
        return false;
    Cfg *cfg = cfg_of(m, function_of(m, reader));
    uint32_t first = block_of(cfg, inst_at(m, write)), second = block_of(cfg, reader);
    return !first || first == second || dominates(dominator_tree(m, cfg, FORWARDS), first, second);
}

/* The walk meets each pointer before its uses. */
static void note_use(void *context, const Inst *user, uint32_t index)
{
    Search *s = context;
    Module *m = s->m;
    Id variable = pointer_origin(m, word(user, index));
    uint32_t write = id_get(&s->writes, variable);
    if (!write || is_a(user, OP_LIFETIME) || is_volatile_load(user) || is_inert(m, user))
        return;
    if (has_typed_result(user) && pointer_origin(m, user->id) == variable) {
        id_set(&s->is_into_variable, user->id, true);
    } else if (index == STORE_POINTER && (op(user) == SpvOpStore || is_a(user, OP_COPY))) {
        if (write == NEVER_WRITTEN &&
            bytes_written(m, user) >= layout_of(m, variable_type(m, def(m, variable))).size)
            id_set(&s->writes, variable, offset_of(m, user));
    } else if (!comes_before(m, write, user)) {
        id_set(&s->writes, variable, 0);
        PUSH(&m->scratch, s->unset, variable);
    }
}

Numbers find_unset_variables(Module *m)
{
    IdMap empty = id_map(m, &m->scratch), has_variables = empty;
    Search s = {m, .writes = empty, .is_into_variable = empty};
    FOR_EACH_IN_CLASS (variable, m, OP_VARIABLE) {
        if (may_be_promoted(m, variable)) {
            id_set(&s.writes, variable->id, NEVER_WRITTEN);
            id_set(&s.is_into_variable, variable->id, true);
            id_set(&has_variables, function_of(m, variable)->begin->id, true);
        }
    }
    FOR_EACH_FUNCTION (function, m) {
        if (id_get(&has_variables, function->begin->id))
            visit_uses(m, function, &s.is_into_variable, note_use, &s);
    }
    return s.unset;
}
