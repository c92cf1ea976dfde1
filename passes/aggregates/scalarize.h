/* Removes the struct and array values from functions, by splitting each into parts (parts.h). */
#ifndef SPVL_SCALARIZE_H
#define SPVL_SCALARIZE_H

#include "aggregates/parts.h"

enum { MAX_PARAMETERS = 255 }; /* the specification's universal limit */

typedef struct Scalarizer {
    Module *m;
    IdMap splits_signature; /* the functions that take parts, and return through a pointer */

    IdMap uses;    /* of each aggregate value: see `enum Use` */
    IdMap numbers; /* into `splits`, from 1 */
    VECTOR(struct Split) splits;
    Numbers unsplit;

    const Function *function;
    Id result_pointer;
} Scalarizer;

Scalarizer scalarizer_create(Module *m);

/* The first instruction that scalarizing would improve, or null. Call it once for a function,
 * before scalarize(). */
const Inst *survey_aggregates(Scalarizer *s, const Function *function);
void scalarize(Scalarizer *s, const Function *function);

/* Scalarizes each function whose id is set in `functions`, leaving all signatures alone. */
void scalarize_bodies(Module *m, const IdMap *functions);

/* ---- Shared by the scalarizer's own files ---- */

typedef enum Use { USED_WHOLE = 1, USED_IN_PARTS = 2, USED_AGAIN = 4 } Use;

/* Whether the scalarizer rewrites the instruction, so that it takes and gives parts. */
bool works_on_parts(Scalarizer *s, const Inst *inst);

/* The parts of any value of `type`. They can be had before the code that defines them is written,
 * so blocks may come in any order. */
const Id *parts_of(Scalarizer *s, const Id *value, Id type);

static inline const Id *result_parts(Scalarizer *s, const Inst *inst)
{
    return parts_of(s, &inst->id, inst->type);
}

static inline void store_value(Scalarizer *s, Id pointer, Access access, const Id *value, Id type)
{
    store_parts(s->m, type, pointer, access, parts_of(s, value, type));
}

void rewrite_call(Scalarizer *s, const Inst *call);
void rewrite_signature(Scalarizer *s);

/* Follows the indices of an insert or extract from arg[first] on, down to a leaf at most. */
typedef struct Path {
    Id type;             /* of what was reached */
    uint32_t next_arg;   /* the first index not followed, which selects a vector's lane */
    uint32_t first_part; /* within a small aggregate */
} Path;
Path follow_indices(Scalarizer *s, const Inst *inst, uint32_t first, Id type);

#endif
