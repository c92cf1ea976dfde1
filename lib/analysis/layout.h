/* How types lie in memory, by the rules of OpenCL C. */
#ifndef SPVL_LAYOUT_H
#define SPVL_LAYOUT_H

#include "ir/module.h"

typedef struct Layout {
    uint64_t size;
    uint32_t align;
    bool is_known;   /* false for opaque types and specializable lengths: only the driver knows */
    bool has_packed; /* it is or holds a packed struct */
    bool has_array;
    bool wraps_bytes; /* an array of bytes, or something that holds nothing but those */
    uint32_t leaves;  /* scalars, vectors and pointers in it; this and the next two saturate */
    uint32_t nodes;   /* the leaves, and the aggregates around them */
    uint32_t depth;
    const uint64_t *offsets; /* of a struct's members */
} Layout;

/* For a type that the module had when the pass began. */
Layout layout_of(Module *m, Id type);

/* What is known of the alignment of member `index` of an aggregate aligned to `align`. */
uint32_t member_alignment(Module *m, Id type, uint32_t index, uint32_t align);

#endif
