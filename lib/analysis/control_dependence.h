/* Which branches decide whether a block runs. */
#ifndef SPVL_CONTROL_DEPENDENCE_H
#define SPVL_CONTROL_DEPENDENCE_H

#include "analysis/cfg.h"

typedef struct ControlDependence {
    /* By block: each block with one edge from which it is certain, and one from which it is not. */
    IdLists deciders;
    bool is_complete; /* the lists can grow quadratically, and the search stops long before that */
} ControlDependence;

const ControlDependence *control_dependence(Module *m, Cfg *cfg);

/* Whether the lists tell all. They also say nothing of a block from which no path returns. */
bool are_deciders_known(Module *m, Cfg *cfg, uint32_t block);

/* Marks and returns the deciders of the blocks, and theirs. Uses `blocks` up. */
Numbers mark_all_deciders(Module *m, Cfg *cfg, Numbers blocks, bool *marks);

#endif
