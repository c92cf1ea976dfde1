/* Which instructions the scalarizer rewrites, and whether a function needs it at all. */
#ifndef SPVL_AGGREGATES_SURVEY_H
#define SPVL_AGGREGATES_SURVEY_H

#include "aggregates/parts.h"

typedef enum Use { USED_WHOLE = 1, USED_IN_PARTS = 2, USED_AGAIN = 4 } Use;

typedef struct Survey {
    Module *m;
    IdMap splits_signature; /* the functions that take parts, and return through a pointer */
    IdMap uses;             /* of each aggregate value */
    const Function *function;
} Survey;

Survey survey_create(Module *m);

/* Makes `function` the current one, once for each. Returns the first instruction that scalarizing
 * would improve, or null. */
const Inst *survey_aggregates(Survey *s, const Function *function);

/* Whether the scalarizer rewrites the instruction, so that it takes and gives parts. */
bool works_on_parts(const Survey *s, const Inst *inst);

#endif
