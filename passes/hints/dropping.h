/* Removing what a driver may ignore, for one that refuses it. */
#ifndef SPVL_DROPPING_H
#define SPVL_DROPPING_H

#include "ir/module.h"

/* The bits of FPFastMathMode that extensions add. */
enum { ALLOW_CONTRACT = 0x10000, ALLOW_REASSOC = 0x20000, ALLOW_TRANSFORM = 0x40000 };

typedef struct Range {
    uint32_t first, last;
} Range;

/* All that one extension adds. Numbers, since the oldest headers that we build against lack most
 * of the names. Unused entries are 0. */
typedef struct Hint {
    uint32_t capability;
    const char *extensions[2];
    Range decorations, modes;
    Range opcodes;          /* one with a typed result gives its first operand */
    uint32_t attribute;     /* a value of FuncParamAttr */
    uint32_t loop_control;  /* the highest bits of that mask */
    uint32_t fast_math;     /* bits of FPFastMathMode */
    uint32_t memory_access; /* the highest bits of a mask of memory operands, each with one id */
} Hint;

/* Drops those that the module declares or uses, and reports each. */
void drop_hints(Module *m, const Hint *hints, size_t count);

typedef bool SetTest(const Module *m, Id set);

bool has_set(const Module *m, SetTest *is_chosen);

/* Removes the chosen extended instruction sets and their instructions, and the extensions that
 * only they needed. Reports each set, as left if debug information uses one of theirs. */
void drop_sets(Module *m, SetTest *is_chosen);

#endif
