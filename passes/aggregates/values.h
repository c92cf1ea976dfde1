/* Gives each aggregate value its parts. Loads, phis and calls get new ids for them. Inserts,
 * extracts and copies only rearrange the parts of their operands, and so cost no code. */
#ifndef SPVL_VALUES_H
#define SPVL_VALUES_H

#include "aggregates/survey.h"

/* Those of the survey's current function. */
typedef struct Values {
    Module *m;
    const Survey *survey;
    IdMap numbers; /* into `splits`, from 1 */
    VECTOR(struct Split) splits;
    Numbers unsplit;
} Values;

Values values_create(const Survey *survey);

/* The parts of any value of `type`. They can be had before the code that defines them is written,
 * so blocks may come in any order. */
const Id *parts_of(Values *v, const Id *value, Id type);

static inline const Id *result_parts(Values *v, const Inst *inst)
{
    return parts_of(v, &inst->id, inst->type);
}

static inline void store_value(Values *v, Id pointer, Access access, const Id *value, Id type)
{
    store_parts(v->m, type, pointer, access, parts_of(v, value, type));
}

typedef struct Path {
    Id type;             /* of what was reached */
    uint32_t next_arg;   /* the first index not followed, which selects a vector's lane */
    uint32_t first_part; /* within a small aggregate */
} Path;

/* Follows the indices of an insert or extract from arg[first] on, down to a leaf at most. */
Path follow_indices(Module *m, const Inst *inst, uint32_t first, Id type);

#endif
