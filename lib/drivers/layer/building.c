/* clBuildProgram and clCompileProgram. Whatever goes wrong on the way to a twin, the driver then
 * gets the call as it was made, so every error is its own. */
#include "log.h"
#include "objects.h"
#include "twin.h"

typedef struct Call {
    cl_program program;
    cl_uint device_count;
    const cl_device_id *devices;
    const char *options;
    Notify notify;
    void *user_data;
} Call;

/* There is one twin for all devices, so the plan has those that were built earlier too. Returns
 * whether there are any that this call does not name. */
static bool open_plan_for(Plan *plan, const Call *call)
{
    cl_context context = NULL;
    Text all = {0};
    next->clGetProgramInfo(call->program, CL_PROGRAM_CONTEXT, sizeof(cl_context), &context, NULL);
    READ_INFO(&all, clGetProgramInfo, call->program, CL_PROGRAM_DEVICES);
    Text devices = {.has_failed = all.has_failed};
    bool has_others = false;
    for (cl_uint i = 0; i < HANDLE_COUNT(&all); i++) {
        cl_device_id device = HANDLES(cl_device_id, &all)[i];
        bool is_named = is_listed(device, call->device_count, call->devices);
        if (is_named || is_built_for(call->program, device)) {
            text_add(&devices, &device, sizeof(cl_device_id));
            has_others |= !is_named;
        }
    }
    text_free(&all);
    open_plan(plan, context, devices);
    if (!call->notify && call->user_data)
        plan->idle_because = "the call is not valid";
    return has_others;
}

/* A call that the driver turns away leaves the last build as it was. */
static void settle(Program *record, Build *last, cl_int status)
{
    if (status == CL_INVALID_OPERATION || status == CL_INVALID_VALUE || status == CL_INVALID_DEVICE)
        swap_build(record, last);
    clear_build(last);
}

static void try_twin(Plan *plan, const Call *call, const Text *objects, Build *build)
{
    Text options = harmless_options(plan, call->options);
    const char *text = !call->options && !options.size ? NULL : options.data;
    if (options.has_failed ||
        next->clBuildProgram(call->program, call->device_count, call->devices, text, NULL, NULL))
        plan->problem = "the driver did not build it unoptimized";
    else
        make_twin(plan, call->program, objects, build);

    /* Once the source does not compile, Intel's CPU runtime keeps that build's options and log. */
    build->is_unoptimized = optimizes_in_builds(plan);
    text_free(&options);
}

static void compare_with_last(Program *record, Build *build, bool has_others, Plan *plan)
{
    pthread_mutex_lock(&record->lock);
    const Build *last = &record->build;
    build->is_mixed = has_others && (last->is_mixed || strcmp(text_string(&last->options),
                                                              text_string(&build->options)) != 0);
    if (build->is_mixed && (last->twin || is_going_on(plan)))
        plan->problem = "its devices were built with different options";
    plan->is_logged &= !plan->problem;
    pthread_mutex_unlock(&record->lock);
}

static cl_int build_source(Program *record, const Call *call)
{
    Plan plan;
    bool has_others = open_plan_for(&plan, call);
    Text objects = compile_object(&plan, call->program, call->options, (Headers){0});
    decide(&plan, &objects);

    Build build = {0};
    text_print(&build.options, "%s", call->options ? call->options : "");
    compare_with_last(record, &build, has_others, &plan);
    if (is_going_on(&plan))
        try_twin(&plan, call, &objects, &build);
    release_objects(&objects);

    /* A callback may use the program, or release it. */
    bool has_twin = build.twin;
    cl_int status = CL_SUCCESS;
    swap_build(record, &build);
    if (!has_twin)
        status = next->clBuildProgram(call->program, call->device_count, call->devices,
                                      call->options, call->notify, call->user_data);
    settle(record, &build, status);
    report(&plan, call->notify ? NULL : call->program, status);
    close_plan(&plan);
    if (has_twin && call->notify)
        call->notify(call->program, call->user_data);
    return status;
}

static cl_int CL_API_CALL build_program(cl_program program, cl_uint device_count,
                                        const cl_device_id *devices, const char *options,
                                        Notify notify, void *user_data)
{
    Program *record = borrow_record(PROGRAMS, program);
    Call call = {program, device_count, devices, options, notify, user_data};
    bool is_binary = record && record->origin == FROM_BINARY;
    if (is_binary && notify) /* which may release the program */
        log_untouched(program, "binary", record->hash, BINARY_REASON);
    cl_int status =
        record && record->origin == FROM_SOURCE
            ? build_source(record, &call)
            : next->clBuildProgram(program, device_count, devices, options, notify, user_data);
    if (is_binary && !notify)
        log_untouched(program, "binary", record->hash, BINARY_REASON);
    give_back_record(record, false);
    return status;
}

/* No driver optimizes before the link, so that is when we decide. */
static cl_int CL_API_CALL compile_program(cl_program program, cl_uint device_count,
                                          const cl_device_id *devices, const char *options,
                                          cl_uint header_count, const cl_program *headers,
                                          const char **header_names, Notify notify, void *user_data)
{
    Program *record = borrow_record(PROGRAMS, program);
    bool is_source = record && record->origin == FROM_SOURCE;
    Build build = {0};
    if (is_source) {
        Plan plan;
        open_plan_for(&plan, &(Call){program, device_count, devices, options, notify, user_data});
        build.objects =
            compile_object(&plan, program, options, (Headers){header_count, headers, header_names});
        close_plan(&plan);
        swap_build(record, &build);
    }
    cl_int status = next->clCompileProgram(program, device_count, devices, options, header_count,
                                           headers, header_names, notify, user_data);
    if (is_source)
        settle(record, &build, status);
    give_back_record(record, false);
    return status;
}

void hook_building(cl_icd_dispatch *hooks)
{
    hooks->clBuildProgram = build_program;
    hooks->clCompileProgram = compile_program;
}
