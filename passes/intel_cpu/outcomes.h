/* What becomes of the result of a choice in a loop. The vectorizer errs only in merging values that
 * are uniform on every side. */
#ifndef SPVL_OUTCOMES_H
#define SPVL_OUTCOMES_H

#include "analysis/cfg.h"

typedef struct Outcomes {
    Module *m;
    const Function *function; /* the last one that was asked about */
    IdMap is_from_choice;
    IdMap is_exposed; /* by value: something that lasts may be uniform if it is */
} Outcomes;

Outcomes outcomes_create(Module *m);

/* If the block starts an `if` whose sides only compute: where they meet. Needs the loop tree. */
const Block *join_of_plain_if(Module *m, const Cfg *cfg, uint32_t block);

/* Whether a select, or such an `if`, chooses among values that diverge whichever
 * way the loop is unswitched, or gives its results only to arithmetic with such a value. */
bool only_feeds_divergent_values(Outcomes *outcomes, const Function *function, uint32_t block,
                                 const Inst *choice);

#endif
