/* Removes the struct and array values from functions, by splitting each into parts. Each layer
 * knows only those before it: parts, survey, values, signatures, and this. */
#ifndef SPVL_SCALARIZE_H
#define SPVL_SCALARIZE_H

#include "aggregates/values.h"

/* Rewrites the survey's current function. */
void scalarize(Values *v);

/* Scalarizes each function whose id is set in `functions`, leaving all signatures alone. */
void scalarize_bodies(Module *m, const IdMap *functions);

#endif
