#include "api/step.h"
#include "ir/edits.h"
#include "transform/report.h"

#ifdef SPVL_CHECKED
#include <stdio.h>
#include <stdlib.h>

/* Of the version that was validated last, or 0 if the input is invalid. A rule may commit on its
 * own, so only the words tell whether it changed anything. */
static _Thread_local uint64_t valid_digest;

static uint64_t digest(const Module *m)
{
    uint64_t sum = 0;
    for (uint32_t i = 0; i < m->size; i++)
        sum = scramble(sum + m->words[i]);
    return sum | 1;
}

void begin_steps(const Module *m)
{
    spvl_checked_rule = NULL;
    valid_digest = spvl_is_valid(m->words, m->size, false) ? digest(m) : 0;
}

static void begin_checks(const Rule *rule)
{
    spvl_checked_rule = valid_digest ? rule->name : NULL;
}

static void end_checks(const Module *m)
{
    if (spvl_checked_rule && digest(m) != valid_digest) {
        if (!spvl_is_valid(m->words, m->size, true)) {
            fprintf(stderr, "rule %s made the module invalid\n", spvl_checked_rule);
            abort();
        }
        valid_digest = digest(m);
    }
    spvl_checked_rule = NULL;
}
#else
void begin_steps(const Module *m)
{
    (void)m;
}

#define begin_checks(rule) ((void)0)
#define end_checks(m) ((void)0)
#endif

void run_rule(Module *m, const Rule *rule, bool rewrites, const char *incurable_because)
{
    m->report->rule = rule->name;
    m->report->incurable_because = incurable_because;
    begin_checks(rule);
    rule->run(m);
    if (rewrites)
        commit(m);
    else
        discard_edits(m);
    arena_clear(&m->scratch);
    end_checks(m);
}
