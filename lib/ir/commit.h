/* The steps of commit(), in their order. For lib/ir only. */
#ifndef SPVL_COMMIT_H
#define SPVL_COMMIT_H

#include "ir/edits.h"

/* Records that `id` is gone. The caller removes its definition. */
void set_substitute(Module *m, Id id, Id substitute);

/* Leaves no substitute that has a substitute itself. */
void resolve_substitutes(Module *m);

/* These two make further edits. */
void edit_annotations(Module *m);
void edit_interfaces(Module *m);

/* These two change the new instructions, and the old ones in `owned_words`. */
void rename_split_predecessors(Module *m);
void substitute_uses(Module *m);

/* On the next version, makes the edits that declare each global once and before its users. */
void settle_globals(Module *m);

#endif
