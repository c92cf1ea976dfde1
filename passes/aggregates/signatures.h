/* A function whose signature is split takes parts, and returns an aggregate through a pointer. */
#ifndef SPVL_SIGNATURES_H
#define SPVL_SIGNATURES_H

#include "aggregates/values.h"

enum { MAX_PARAMETERS = 255 }; /* the specification's universal limit */

void rewrite_call(Values *v, const Inst *call);

/* Returns the parameter that points at the result, or 0. */
Id rewrite_signature(Values *v);

#endif
