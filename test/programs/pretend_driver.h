/* A mock OpenCL driver. Every program has the same address, and so has every kernel. */
#ifndef SPVL_TEST_PRETEND_DRIVER_H
#define SPVL_TEST_PRETEND_DRIVER_H

#include <CL/cl_icd.h>

typedef struct Pretend {
    unsigned char il[1 << 16];
    size_t il_size;
    cl_int count_status;          /* the answer to a retain or a release */
    void (*during_release)(void); /* what another thread does before the next release returns */
} Pretend;

extern Pretend pretend;
extern const cl_icd_dispatch pretend_driver;

#define THE(type) ((type)(void *)&pretend)

#endif
