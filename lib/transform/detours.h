/* New blocks on the edges of a branch, and the phis that must then name them. */
#ifndef SPVL_DETOURS_H
#define SPVL_DETOURS_H

#include "analysis/cfg.h"

typedef struct Detours {
    Module *m;
    HashMap labels;      /* by those of the source and the target */
    IdLists new_sources; /* by target */
    IdMap is_target;
    Numbers targets;
} Detours;

Detours detours_create(Module *m);

/* The label of the detour from a block to `target`, or 0. */
Id find_detour(const Detours *d, const Block *source, Id target);

/* Starts such a block, and puts the cursor in it. The caller ends it with a branch to `target`. */
Id begin_detour(Detours *d, const Block *source, Id target);

/* Sends the block's edges through the detours that it has. */
void take_detours(Detours *d, const Block *source);

/* Notes one more edge from a detour, which is never taken. */
void add_dead_edge(Detours *d, Id detour, Id target);

/* Makes a branch or a phi name another block. */
void rename_block(Module *m, const Inst *inst, const Block *old, Id new_label);

/* What a phi gets on an edge after which nothing uses it. */
Id unused_value(Module *m, Id type);

/* Once, after all of the above. */
void repair_phis(Detours *d);

#endif
