/* One program's source, compiled by our front end. A list of objects is a text of pointers. */
#ifndef SPVL_OBJECTS_H
#define SPVL_OBJECTS_H

#include "front_end/front_end.h"
#include "plan.h"

#include <stdatomic.h>

/* As clCompileProgram takes them. */
typedef struct Headers {
    cl_uint count;
    const cl_program *programs;
    const char **names;
} Headers;

/* Does not change once it is made. */
typedef struct Object {
    atomic_size_t references;
    Text source, option_text;
    NamedSource *headers;
    size_t header_count;
    BuildOptions options;
    Dialect dialect;

    Text bitcode;
    const char *problem; /* why there is none */
    Text diagnostics;
} Object;

/* Returns a list of one. It compiles at once, as included files may not last until a link. */
Text compile_object(Plan *plan, cl_program program, const char *options, Headers headers);

void share_objects(Text *to, const Text *from);
void release_objects(Text *objects);

/* Returns null, or why there is no module. */
const char *objects_to_spirv(const Text *list, Text *spirv, Text *diagnostics);

#endif
