/* The tests of an id that Intel's CPU runtime solves wrongly for the id. */
#ifndef SPVL_ID_TESTS_H
#define SPVL_ID_TESTS_H

#include "analysis/flow.h"

typedef struct IdTests {
    Flow wrapping, bounds;
    IdMap never_wraps; /* made on demand */
    bool has_never_wraps;
} IdTests;

void start_id_tests(Module *m, IdTests *tests);

bool is_id(uint32_t built_in);

/* It solves as if nothing wrapped around. */
bool tests_wrapped_id(IdTests *tests, const Inst *branch);

/* It takes an unsigned lower bound for a signed one. These tell what a condition is for the ids
 * from a bound on, if that bound may have its top bit set. */
enum { TRUE_ABOVE = 1, FALSE_ABOVE = 2 };
Facts sides_above_huge_bound(IdTests *tests, Id condition);

#endif
