/* A struct or array value as the plain values that stand in for it, its parts. A small one is its
 * leaves, in order. Any other lives in a private variable, and its one part points there. */
#ifndef SPVL_PARTS_H
#define SPVL_PARTS_H

#include "ir/builder.h"

enum { MAX_LEAVES = 64 };

typedef struct Access {
    uint32_t flags; /* Volatile and Nontemporal */
    uint32_t align;
} Access;

bool lives_in_memory(Module *m, Id type);

/* These take any type: one that is no aggregate is its own only part. */
uint32_t part_count(Module *m, Id type);
uint32_t part_types(Module *m, Id type, Id types[MAX_LEAVES]);
/* Where the parts of member `index` start among those of a small aggregate. */
uint32_t first_part_of_member(Module *m, Id type, uint32_t index);

Access natural_access(Module *m, Id type);
/* From the memory operands of `inst`, which start at word `mask_at` if it has any. */
Access read_access(Module *m, const Inst *inst, uint32_t mask_at, Id type);

/* Between memory and parts. Loading defines the leaves, or fills the variable. */
void load_parts(Module *m, Id type, Id pointer, Access access, const Id *parts);
void store_parts(Module *m, Id type, Id pointer, Access access, const Id *parts);

/* From the variable of one large value to that of another whose type differs only in layout. */
bool can_copy_logically(Module *m, Id to_type, Id from_type);
void copy_logically(Module *m, Id to_type, Id to, Id from_type, Id from);

/* Between a whole value and parts, for what has to stay whole. These too define `parts` or `id`. */
void take_apart(Module *m, Id type, Id value, const Id *parts);
void put_together(Module *m, Id type, Id id, const Id *parts);

#endif
