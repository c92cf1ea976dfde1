/* A drop-in for clCreateProgramWithIL. Link with `pkg-config --libs spv-legalize-opencl`.
 * SPDX-License-Identifier: MIT */
#ifndef SPV_LEGALIZE_OPENCL_H
#define SPV_LEGALIZE_OPENCL_H

#include <CL/cl.h>
#include <spv_legalize.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Applies the rules that the context's devices need, and calls clCreateProgramWithIL. A driver that
 * we know nothing about, or a module that we cannot read, gets the original bytes, so every error
 * is the driver's own. `il` is not kept. Thread-safe. */
SPVL_API cl_program CL_API_CALL spvl_clCreateProgramWithIL(cl_context context, const void *il,
                                                           size_t length, cl_int *errcode_ret);

#ifdef __cplusplus
}
#endif

#endif
