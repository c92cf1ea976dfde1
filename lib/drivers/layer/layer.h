/* An OpenCL layer: with OPENCL_LAYERS set, the loader sends an unmodified program's calls here.
 *
 * SPIR-V is legalized on its way to the driver. Source is compiled by our own front end, and if
 * that shows a bug, the program gets a twin: a second program, made from the legalized SPIR-V. The
 * twin gives the kernels and the binaries. The driver still builds the source, in a way that stays
 * clear of the bug, and that build answers every question about the program and its kernels. */
#ifndef SPVL_LAYER_H
#define SPVL_LAYER_H

#include "front_end/text.h"
#include "opencl_driver.h"

#include <string.h>

/* The next layer, or the loader. */
extern const cl_icd_dispatch *next;

/* Each puts its file's functions in the table. */
void hook_creation(cl_icd_dispatch *hooks);
void hook_references(cl_icd_dispatch *hooks);
void hook_building(cl_icd_dispatch *hooks);
void hook_linking(cl_icd_dispatch *hooks);
void hook_kernels(cl_icd_dispatch *hooks);
void hook_queries(cl_icd_dispatch *hooks);

typedef void(CL_CALLBACK *Notify)(cl_program, void *);

/* Replies to a clGet*Info call. */
cl_int answer(const void *data, size_t size, size_t room, void *value, size_t *size_ret);

/* Makes a clGet*Info call of `next`, into an empty text. Any error leaves it empty and failed. */
#define READ_INFO(text, call, ...)                                                     \
    do {                                                                               \
        size_t needed = 0;                                                             \
        if (next->call(__VA_ARGS__, 0, NULL, &needed) || !text_extend(text, needed) || \
            (needed && next->call(__VA_ARGS__, needed, (text)->data, NULL))) {         \
            text_free(text);                                                           \
            (text)->has_failed = true;                                                 \
        }                                                                              \
    } while (0)

/* A text that holds an array of handles. */
#define HANDLE_COUNT(text) ((cl_uint)((text)->size / sizeof(void *)))
#define HANDLES(type, text) ((type *)(void *)(text)->data)

#endif
