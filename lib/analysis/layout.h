/* How types lie in memory, by the rules of OpenCL C. */
#ifndef SPVL_LAYOUT_H
#define SPVL_LAYOUT_H

#include "ir/module.h"

typedef struct Layout {
    uint64_t size;
    uint32_t align;
    /* Else only the driver knows the size, and `align` is a lower bound: for what is opaque, for
     * odd integer widths, and where an Offset or ArrayStride differs from the natural one. */
    bool is_known;
    bool is_opaque;    /* it holds a specializable length, or more than numbers and pointers */
    bool is_irregular; /* it holds a packed struct, or such an Offset or ArrayStride */
    bool has_array;
    bool wraps_bytes; /* an array of bytes, or something that holds nothing but those */
    uint32_t leaves;  /* scalars, vectors and pointers in it; this and the next two saturate */
    uint32_t nodes;   /* the leaves, and the aggregates around them */
    uint32_t depth;
    const uint64_t *offsets; /* of a struct's members */
} Layout;

/* For a type that the module had when the pass began. */
Layout layout_of(Module *m, Id type);

/* Whether any type, pointers too, has an Offset or ArrayStride that differs from the natural one.
 * Two ways to compute an address may then disagree. */
bool has_explicit_layout(Module *m);

/* What is known of the alignment of member `index` of an aggregate aligned to `align`. */
uint32_t member_alignment(Module *m, Id type, uint32_t index, uint32_t align);

#endif
