#include "pocl/survey.h"
#include "analysis/calls.h"
#include "analysis/dominance.h"
#include "analysis/effects.h"
#include "analysis/loops.h"
#include "analysis/uniformity.h"
#include "pocl/steering.h"

typedef struct Surveyor {
    Module *m;
    Survey *surveys; /* by function */
    Cfg *cfg;
    const LoopTree *loops;
    bool *is_trusted, *is_mistrusted; /* by block */
    Numbers work;
} Surveyor;

static void trust(Surveyor *s, uint32_t block)
{
    if (block < s->cfg->count && !s->is_trusted[block]) {
        s->is_trusted[block] = true;
        PUSH(&s->m->scratch, s->work, block);
    }
}

/* The optimizer repeats an early exit test in front of its loop, where it may be uniform. It may
 * also fold any branch away, and beside an irreducible loop a barrier that we missed would crash.
 */
static bool looks_divergent(const Surveyor *s, uint32_t block)
{
    bool is_early_exit = is_exiting(s->cfg, block) && s->loops->innermost[block]->latch != block;
    return !is_early_exit && !s->loops->irreducible &&
           is_visibly_divergent(s->m, test_of(&s->cfg->items[block]));
}

/* PoCL's trust passes along branches that look uniform, and to a successor that is certain. The
 * optimizer may make the join of any branch such a successor. */
static void find_trusted_blocks(Surveyor *s)
{
    s->is_trusted = NEW(&s->m->scratch, bool, s->cfg->count);
    trust(s, 0);
    while (s->work.count) {
        uint32_t number = POP(s->work);
        const Block *block = &s->cfg->items[number];
        if (ends_trust(s->m, s->cfg, block))
            continue;
        if (forks(block) && looks_divergent(s, number)) {
            trust(s, join_of(s->m, s->cfg, number));
            continue;
        }
        FOR_EACH (uint32_t, next, block->successors)
            trust(s, *next);
    }
}

/* By header. Unrolling and folding may leave any loop as an innermost one with a single exit, and
 * any block of a cycle with several entries as the header of one. */
static const bool *find_loops_that_get_barriers(const Surveyor *s)
{
    bool *gets_barriers = NEW(&s->m->scratch, bool, s->cfg->count);
    for (uint32_t block = 0; block < s->cfg->count; block++)
        gets_barriers[block] = s->is_trusted[block] && is_loop_header(s->loops, block);
    for (uint32_t block = 0; block < s->cfg->count; block++) {
        const Loop *loop = s->loops->innermost[block];
        if (loop && gets_barriers[loop->header] && is_exiting(s->cfg, block) &&
            is_visibly_divergent(s->m, test_of(&s->cfg->items[block])))
            gets_barriers[loop->header] = false;
    }
    for (uint32_t block = 0; s->loops->irreducible && block < s->cfg->count; block++)
        gets_barriers[block] |= s->is_trusted[block] && s->loops->irreducible[block];
    return gets_barriers;
}

static Shape one_barrier(const Inst *inst)
{
    return (Shape){.last_barrier = inst, .ending = AFTER_BARRIER};
}

/* A callee with no survey is an import, or calls its caller. Neither is inlined here, and each
 * counts as one plain barrier if it may have any. */
static Survey survey_callee(const Surveyor *s, const Function *callee)
{
    const Survey *survey = &s->surveys[function_index(s->m, callee)];
    if (survey->blocks)
        return *survey;
    Shape shape = id_get(waiting_functions(s->m), callee->begin->id) ? one_barrier(callee->begin)
                                                                     : (Shape){0};
    return (Survey){.written = shape, .compiled = shape};
}

static void note_mistrust(const Surveyor *s, Survey *whole, uint32_t block, const Inst *label)
{
    s->is_mistrusted[block] = true;
    if (!whole->mistrusted)
        whole->mistrusted = label;
}

static void survey_block(const Surveyor *s, uint32_t block, Survey *whole, Shape *written,
                         Shape *compiled)
{
    Module *m = s->m;
    bool is_trusted = s->is_trusted[block];
    FOR_EACH_IN_BLOCK (inst, &s->cfg->items[block]) {
        if (op(inst) == SpvOpFunctionCall) {
            Survey callee = survey_callee(s, function_named(m, word(inst, FUNCTION_CALL_FUNCTION)));
            append_shape(written, callee.written, inst);
            append_shape(compiled, is_trusted ? callee.compiled : callee.written, inst);
            whole->adds_barriers |= is_trusted && callee.adds_barriers;
            if (is_trusted && callee.mistrusted)
                note_mistrust(s, whole, block, callee.mistrusted);
        } else if (is_a(inst, OP_SYNCHRONISING)) {
            append_shape(written, one_barrier(inst), inst);
            append_shape(compiled, one_barrier(inst), inst);
        }
    }
}

static Survey survey_body(Surveyor *s, const Function *function)
{
    Module *m = s->m;
    Cfg *cfg = s->cfg = cfg_of(m, function);
    s->loops = loop_tree(m, cfg);
    find_trusted_blocks(s);
    const bool *gets_barriers = find_loops_that_get_barriers(s);

    Shape *written = NEW(&m->scratch, Shape, cfg->count);
    Shape *compiled = NEW(&m->version_arena, Shape, cfg->count);
    s->is_mistrusted = NEW(&m->version_arena, bool, cfg->count);
    Survey survey = {.falls_back = has_fallback_loop(m, cfg),
                     .blocks = compiled,
                     .is_mistrusted = s->is_mistrusted};
    for (uint32_t block = 0; block < cfg->count; block++) {
        const Inst *label = cfg->items[block].label;
        survey.adds_barriers |= gets_barriers[block];
        if (gets_barriers[block])
            compiled[block] = one_barrier(label);
        if (is_reached(dominator_tree(m, cfg, FORWARDS), block))
            survey_block(s, block, &survey, &written[block], &compiled[block]);
        if (s->is_trusted[block] && !is_empty_block(m, &cfg->items[block]) &&
            may_diverge(m, label_id(&cfg->items[block])))
            note_mistrust(s, &survey, block, label);
    }
    survey.written = shape_of_function(m, cfg, written);
    survey.compiled = shape_of_function(m, cfg, compiled);
    return survey;
}

/* The functions with a loop or a barrier, those that call them, and all that these call. */
static IdMap find_functions_of_interest(Module *m)
{
    IdMap marked = id_map(m, &m->scratch);
    FOR_EACH_FUNCTION (function, m) {
        if (may_run(m, function) &&
            (may_loop(m, function) || id_get(waiting_functions(m), function->begin->id)))
            id_set(&marked, function->begin->id, true);
    }
    mark_callers(m, &marked);
    mark_callees(m, &marked);
    return marked;
}

static Survey *survey_module(Module *m)
{
    Surveyor s = {m, .surveys = NEW(&m->version_arena, Survey, m->functions.count)};
    IdMap of_interest = find_functions_of_interest(m);
    if (is_empty_map(&of_interest))
        return s.surveys;
    Numbers order = callees_first(m);
    FOR_EACH (uint32_t, index, order) {
        const Function *function = &m->functions.items[*index];
        if (function->entry && id_get(&of_interest, function->begin->id))
            s.surveys[*index] = survey_body(&s, function);
    }
    return s.surveys;
}

const Survey *survey_of(Module *m, const Function *function)
{
    static const char key;
    if (!*cache_slot(m, &key)) {
        Survey *surveys = survey_module(m);
        *cache_slot(m, &key) = surveys;
    }
    return (const Survey *)*cache_slot(m, &key) + function_index(m, function);
}

bool is_root(Module *m, const Function *function)
{
    return function->entry && has_role(m, function, KERNEL | UNSEEN_CALLERS) &&
           !has_role(m, function, WRAPPER);
}
