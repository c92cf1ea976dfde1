/* Replaces some types of numbers throughout a module, or else leaves all of it and says why. */
#ifndef SPVL_RETYPE_H
#define SPVL_RETYPE_H

#include "transform/lower.h"

typedef struct Retyping {
    uint32_t opcode; /* that declares the scalars */

    /* These two take scalars and vectors. */
    bool (*is_old)(const Module *m, Id type);
    Id (*new_type)(Module *m, Id type);

    /* Then a vector in an array or a struct would move, so none may be in memory. */
    bool changes_vector_layout;

    /* Gets each instruction that makes or reads a value of an old type, with the cursor in front of
     * it. Returns false if it cannot keep the meaning. */
    bool (*rewrite)(Module *m, const Inst *inst);
} Retyping;

/* Commits. Returns whether the module is now free of the old types. */
bool retype(Module *m, const Retyping *retyping);

/* Whether an instruction passes values on without looking at their bits. */
bool only_moves(const Inst *inst);

/* As replace_inst(), for a value that has the new type already. */
void replace_retyped(Module *m, const Inst *inst, Id value);

/* Whether the result of a conversion has one of the decorations that change it. */
bool is_saturated(Module *m, const Inst *conversion);
uint32_t rounding_mode(Module *m, const Inst *conversion, uint32_t otherwise);

/* Commits the edits, then removes each cast between two types that have become one. */
void commit_merged_types(Module *m);

#endif
