#include "objects.h"

#include "dialect.h"

#include <stdlib.h>

static bool read_source(Text *source, cl_program program)
{
    READ_INFO(source, clGetProgramInfo, program, CL_PROGRAM_SOURCE);
    source->size -= source->size && !source->data[source->size - 1];
    return !source->has_failed;
}

static bool read_headers(Object *object, Headers headers)
{
    if (!headers.count)
        return true;
    object->headers = calloc(headers.count, sizeof *object->headers);
    bool is_read = object->headers && headers.programs && headers.names;
    for (cl_uint i = 0; is_read && i < headers.count; i++) {
        NamedSource *header = &object->headers[object->header_count++];
        text_print(&header->name, "%s", headers.names[i] ? headers.names[i] : "");
        is_read = read_source(&header->text, headers.programs[i]) && !header->name.has_failed;
    }
    return is_read;
}

static const char *compile(Object *object, const Plan *plan, const char *options, Headers headers)
{
    text_print(&object->option_text, "%s", options ? options : "");
    if (object->source.has_failed || object->option_text.has_failed ||
        !read_headers(object, headers))
        return "its source could not be read";
    const char *problem = parse_build_options(options, &object->options, &object->diagnostics);
    if (!problem)
        problem = find_dialect(plan, object);
    Translation translation = {
        .dialect = &object->dialect,
        .options = &object->options,
        .source = &object->source,
        .headers = object->headers,
        .header_count = object->header_count,
    };
    return problem ? problem
                   : source_to_bitcode(&translation, &object->bitcode, &object->diagnostics);
}

Text compile_object(Plan *plan, cl_program program, const char *options, Headers headers)
{
    Text objects = {0};
    Object *object = calloc(1, sizeof *object);
    if (object)
        text_add(&objects, &object, sizeof(Object *));
    if (!objects.size) {
        free(object);
        return (Text){.has_failed = true};
    }
    object->references = 1;
    read_source(&object->source, program);
    plan->hash = spvl__content_hash(object->source.data, object->source.size);
    object->problem = is_going_on(plan) ? compile(object, plan, options, headers)
                                        : "a part of it was compiled without the front end";
    return objects;
}

void share_objects(Text *to, const Text *from)
{
    text_add(to, from->data, from->size);
    for (cl_uint i = 0; !to->has_failed && i < HANDLE_COUNT(from); i++)
        HANDLES(Object *, from)[i]->references++;
}

static void destroy(Object *object)
{
    for (size_t i = 0; i < object->header_count; i++) {
        text_free(&object->headers[i].name);
        text_free(&object->headers[i].text);
    }
    free(object->headers);
    text_free(&object->source);
    text_free(&object->option_text);
    free_build_options(&object->options);
    text_free(&object->dialect.extensions);
    text_free(&object->dialect.prelude);
    text_free(&object->bitcode);
    text_free(&object->diagnostics);
    free(object);
}

void release_objects(Text *objects)
{
    for (cl_uint i = 0; i < HANDLE_COUNT(objects); i++) {
        if (!--HANDLES(Object *, objects)[i]->references)
            destroy(HANDLES(Object *, objects)[i]);
    }
    text_free(objects);
}

/* clang links, into an empty source, so that no third tool is needed. */
static const char *link_to_spirv(Object *const *objects, cl_uint count, Text *spirv,
                                 Text *diagnostics)
{
    Text parts = {0}, whole = {0};
    for (cl_uint i = 0; i < count; i++)
        text_add(&parts, &(const Text *){&objects[i]->bitcode}, sizeof(Text *));
    Translation translation = {
        .dialect = &objects[0]->dialect,
        .options = &objects[0]->options,
        .linked = HANDLES(const Text *, &parts),
        .linked_count = count,
    };
    const char *problem =
        parts.has_failed ? OUT_OF_MEMORY : source_to_bitcode(&translation, &whole, diagnostics);
    if (!problem)
        problem = bitcode_to_spirv(&whole, spirv, diagnostics);
    text_free(&whole);
    text_free(&parts);
    return problem;
}

const char *objects_to_spirv(const Text *list, Text *spirv, Text *diagnostics)
{
    Object *const *objects = HANDLES(Object *, list);
    cl_uint count = HANDLE_COUNT(list);
    if (list->has_failed || !count)
        return OUT_OF_MEMORY;
    for (cl_uint i = 0; i < count; i++) {
        if (objects[i]->problem) {
            text_print(diagnostics, "%s", text_string(&objects[i]->diagnostics));
            return objects[i]->problem;
        }
    }
    return count == 1 ? bitcode_to_spirv(&objects[0]->bitcode, spirv, diagnostics)
                      : link_to_spirv(objects, count, spirv, diagnostics);
}
