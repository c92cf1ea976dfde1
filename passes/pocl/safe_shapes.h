/* The control flow around barriers that PoCL's fast method gets right.
 *
 * That method cuts a kernel into regions at its barriers, and makes each a loop over the
 * work-items. It copies all that follows a conditional barrier, once for each edge that leaves it,
 * and expects all work-items to take the same copy. That is safe if each branch that decides on a
 * barrier is uniform, and is
 *  - the only exit of a loop, tested in each iteration, or
 *  - an `if` whose arms have no other way in, and no branch after their last barrier. */
#ifndef SPVL_SAFE_SHAPES_H
#define SPVL_SAFE_SHAPES_H

#include "analysis/cfg.h"

/* What came last in a stretch of code. */
typedef enum { AFTER_NOTHING, AFTER_BARRIER, AFTER_BRANCH } Ending;

/* An arm of a barrier's `if` that ends after a branch. A barrier at its end would make it safe. */
typedef struct OpenArm {
    uint32_t branch, start; /* block numbers */
    bool always_waits;      /* work-items that enter it are sure to meet a barrier in it */
} OpenArm;

/* A block or a function, with the functions that it calls. */
typedef struct Shape {
    const Inst *last_barrier; /* or call to one; null if it has none */
    bool has_several;
    bool is_conditional;     /* some path may go round a barrier */
    bool is_skipped_in_loop; /* an iteration may */
    bool is_irreducible;     /* PoCL's copying never ends on such a loop after a barrier */
    bool is_in_irreducible;  /* a barrier is */
    Ending ending;

    const Inst *culprit; /* null if the shape is safe */
    const char *flaw;
    VECTOR(OpenArm) open_arms; /* a function's own, and none if it has a flaw of another kind */

    /* With either method PoCL adds barriers to a loop that has one. That is wrong if the iterations
     * skip this one, and work-items do not all run the same. */
    const Inst *skipped_in_divergent_loop;
} Shape;

/* Adds what comes next in a block. `at` is the barrier or the call. */
void append_shape(Shape *shape, Shape next, const Inst *at);

/* `blocks` has the shape of each block without its terminator. */
Shape shape_of_function(Module *m, Cfg *cfg, const Shape *blocks);

#endif
