/* How a module declares a feature, and the numbers that the oldest headers we build with lack. */
#ifndef SPVL_DECLARATIONS_H
#define SPVL_DECLARATIONS_H

#include "ir/module.h"

enum {
    CAPABILITY_UNTYPED_POINTERS = 4473,
    CAPABILITY_INT4 = 5112,
    CAPABILITY_BFLOAT16 = 5116,
    CAPABILITY_BFLOAT16_DOT_PRODUCT = 5117,
    CAPABILITY_POISON_FREEZE = 5156,
    CAPABILITY_FMA = 6030,
    CAPABILITY_BFLOAT16_CONVERSION = 6115,
    CAPABILITY_BFLOAT16_ARITHMETIC = 6226,
    CAPABILITY_ATOMIC_BFLOAT16_ADD = 6255,
    CAPABILITY_ATOMIC_BFLOAT16_MIN_MAX = 6256,
    CAPABILITY_ATOMIC_INT16_COMPARE_EXCHANGE = 6260,
    CAPABILITY_ATOMIC_INT16 = 6261,
    CAPABILITY_ATOMIC_BFLOAT16_LOAD_STORE = 6262,

    EXECUTION_MODE_ARITHMETIC_POISON = 5157,
    ENCODING_BFLOAT16 = 0
};

/* Each list ends early with a zero. */
typedef struct Feature {
    uint32_t capabilities[7];
    const char *extensions[3];
} Feature;

/* Drivers refuse the declaration too, whether or not anything uses it. */
void drop_feature(Module *m, const Feature *feature);

#endif
