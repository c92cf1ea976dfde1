#include "programs.h"

#include "objects.h"

#include <stdlib.h>

void clear_build(Build *build)
{
    if (build->twin)
        next->clReleaseProgram(build->twin);
    release_objects(&build->objects);
    text_free(&build->options);
    *build = (Build){0};
}

static void clear_program(Record *record)
{
    Program *program = (Program *)record;
    clear_build(&program->build);
    pthread_mutex_destroy(&program->lock);
}

static void keep(cl_program handle, Program fields, const void *bytes)
{
    Program *program = handle ? malloc(sizeof *program + fields.size) : NULL;
    if (!program) {
        forget_program(handle);
        return;
    }
    *program = fields;
    program->record = (Record){.table = PROGRAMS, .handle = handle, .clear = clear_program};
    pthread_mutex_init(&program->lock, NULL);
    memcpy(program->bytes, bytes, fields.size);
    keep_record(&program->record);
}

void keep_program(cl_program program, Origin origin, uint64_t hash)
{
    keep(program, (Program){.origin = origin, .hash = hash}, "");
}

void keep_module(cl_program program, const void *bytes, size_t size, const spvl_result *result)
{
    Program fields = {.origin = FROM_MODULE, .size = size, .legal_size = spvl_result_size(result)};
    if (spvl_result_changed(result))
        keep(program, fields, bytes);
    else
        forget_program(program);
}

void forget_program(cl_program program)
{
    forget_record(PROGRAMS, program);
}

void swap_build(Program *program, Build *build)
{
    pthread_mutex_lock(&program->lock);
    Build old = program->build;
    program->build = *build;
    pthread_mutex_unlock(&program->lock);
    *build = old;
}

Build borrow_twin(cl_program handle)
{
    Build copy = {0};
    Program *program = borrow_record(PROGRAMS, handle);
    if (!program)
        return copy;
    pthread_mutex_lock(&program->lock);
    if (program->build.twin && !next->clRetainProgram(program->build.twin))
        copy.twin = program->build.twin;
    copy.is_unoptimized = program->build.is_unoptimized;
    copy.has_uniform_groups = program->build.has_uniform_groups;
    pthread_mutex_unlock(&program->lock);
    give_back_record(program, false);
    return copy;
}

/* Only what the driver accepts is counted. A release finds its record first, since afterwards
 * another thread may get the same address. */

static cl_int CL_API_CALL retain_program(cl_program program)
{
    cl_int status = next->clRetainProgram(program);
    if (status == CL_SUCCESS)
        retain_record(PROGRAMS, program, 1);
    return status;
}

static cl_int CL_API_CALL release_program(cl_program program)
{
    Program *record = borrow_record(PROGRAMS, program);
    cl_int status = next->clReleaseProgram(program);
    give_back_record(record, status == CL_SUCCESS);
    return status;
}

void hook_references(cl_icd_dispatch *hooks)
{
    hooks->clRetainProgram = retain_program;
    hooks->clReleaseProgram = release_program;
}
