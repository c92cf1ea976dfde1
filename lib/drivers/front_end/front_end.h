/* From OpenCL C to SPIR-V, through clang and llvm-spirv in child processes. The SPIR-V is not
 * optimized: it is what a driver's own front end would give its optimizer.
 *
 * Each call returns null, or a static phrase that says what went wrong. It adds what the tools
 * said, which may quote the source, to `diagnostics`. The caller frees each text. Thread-safe. */
#ifndef SPVL_FRONT_END_H
#define SPVL_FRONT_END_H

#include "build_options.h"

/* What a device's compiler sees. */
typedef struct Dialect {
    unsigned version; /* as __OPENCL_C_VERSION__ */
    unsigned address_bits;
    Text extensions; /* and features, between spaces; all that clang knows if there are none */
    Text prelude;    /* lines to read after OpenCL's own header */
} Dialect;

typedef struct NamedSource {
    Text name, text;
} NamedSource;

typedef struct Translation {
    const Dialect *dialect;
    const BuildOptions *options;
    const char *path;   /* of the source, whose lines the module then has; or else */
    const Text *source; /* the source itself */
    const NamedSource *headers;
    size_t header_count;
    const Text *const *linked; /* bitcode to link in */
    size_t linked_count;
} Translation;

const char *source_to_bitcode(const Translation *translation, Text *bitcode, Text *diagnostics);

/* For a whole program. */
const char *bitcode_to_spirv(const Text *bitcode, Text *spirv, Text *diagnostics);

/* Both steps, for a 64-bit device with every extension. `build_options` may be null. */
const char *source_file_to_spirv(const char *path, const char *build_options, Text *spirv,
                                 Text *diagnostics);

#endif
