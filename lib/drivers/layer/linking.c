/* clLinkProgram. Programs from source are linked again by the front end, into one module. */
#include "log.h"
#include "objects.h"
#include "twin.h"

typedef struct Call {
    cl_context context;
    cl_uint device_count;
    const cl_device_id *devices;
    const char *options;
    cl_uint input_count;
    const cl_program *inputs;
} Call;

static cl_program link_as(const Call *call, Notify notify, void *user_data, cl_int *status)
{
    return next->clLinkProgram(call->context, call->device_count, call->devices, call->options,
                               call->input_count, call->inputs, notify, user_data, status);
}

typedef struct Inputs {
    Text objects;
    bool has_other; /* some input brings no object */
} Inputs;

static Inputs read_inputs(const Call *call)
{
    Inputs inputs = {0};
    for (cl_uint i = 0; call->inputs && i < call->input_count; i++) {
        Program *record = borrow_record(PROGRAMS, call->inputs[i]);
        size_t size_before = inputs.objects.size;
        if (record) {
            pthread_mutex_lock(&record->lock);
            share_objects(&inputs.objects, &record->build.objects);
            pthread_mutex_unlock(&record->lock);
        }
        if (record && record->origin == FROM_BINARY)
            log_untouched(call->inputs[i], "binary", record->hash, BINARY_REASON);
        inputs.has_other |= inputs.objects.size == size_before;
        give_back_record(record, false);
    }
    return inputs;
}

static void release_programs(Text *programs)
{
    for (cl_uint i = 0; i < HANDLE_COUNT(programs); i++)
        next->clReleaseProgram(HANDLES(cl_program, programs)[i]);
    text_free(programs);
}

/* Returns it, or null once the list has failed. */
static cl_program add_program(Text *programs, cl_context context, const Text *source)
{
    const char *string = text_string(source);
    cl_program program = next->clCreateProgramWithSource(context, 1, &string, &source->size, NULL);
    if (program)
        text_add(programs, &program, sizeof(cl_program));
    if (program && programs->has_failed)
        next->clReleaseProgram(program);
    programs->has_failed |= !program;
    return programs->has_failed ? NULL : program;
}

/* A link takes no option that stops the optimizer, so the source is compiled again with one. */
static void add_harmless_copy(Text *copies, const Plan *plan, const Call *call,
                              const Object *object)
{
    Text headers = {0}, names = {0};
    Text options = harmless_options(plan, text_string(&object->option_text));
    for (size_t i = 0; i < object->header_count; i++) {
        add_program(&headers, call->context, &object->headers[i].text);
        text_add(&names, &object->headers[i].name.data, sizeof(char *));
    }
    cl_program copy = add_program(copies, call->context, &object->source);
    copies->has_failed |= headers.has_failed || names.has_failed || options.has_failed;
    if (!copies->has_failed)
        copies->has_failed = next->clCompileProgram(
            copy, call->device_count, call->devices, options.data, HANDLE_COUNT(&headers),
            HANDLES(cl_program, &headers), HANDLES(const char *, &names), NULL, NULL);
    release_programs(&headers);
    text_free(&names);
    text_free(&options);
}

static cl_program link_harmlessly(const Plan *plan, Call call, const Text *objects, cl_int *status)
{
    if (!optimizes_in_builds(plan))
        return link_as(&call, NULL, NULL, status);
    Text copies = {0};
    for (cl_uint i = 0; i < HANDLE_COUNT(objects); i++)
        add_harmless_copy(&copies, plan, &call, HANDLES(Object *, objects)[i]);
    call.input_count = HANDLE_COUNT(&copies);
    call.inputs = HANDLES(cl_program, &copies);
    cl_program program = copies.has_failed ? NULL : link_as(&call, NULL, NULL, status);
    release_programs(&copies);
    return program;
}

/* Takes the build. Returns false if memory ran out. */
static bool keep_linked(cl_program program, Build build)
{
    keep_program(program, FROM_LINK, 0);
    Program *record = borrow_record(PROGRAMS, program);
    if (record)
        swap_build(record, &build);
    give_back_record(record, false);
    clear_build(&build);
    return record;
}

static cl_program link_with_twin(Plan *plan, const Call *call, const Text *objects)
{
    cl_int status = CL_SUCCESS;
    cl_program program = link_harmlessly(plan, *call, objects, &status);
    Build build = {0};
    if (!program || status != CL_SUCCESS)
        plan->problem = "the driver did not link it unoptimized";
    else
        make_twin(plan, program, objects, &build);
    if (build.twin && !keep_linked(program, build))
        plan->problem = OUT_OF_MEMORY;
    if (program && plan->problem)
        next->clReleaseProgram(program);
    return plan->problem ? NULL : program;
}

static void open_plan_for(Plan *plan, const Call *call, const Inputs *inputs)
{
    Text all = {0};
    READ_INFO(&all, clGetContextInfo, call->context, CL_CONTEXT_DEVICES);
    Text devices = {.has_failed = all.has_failed};
    for (cl_uint i = 0; i < HANDLE_COUNT(&all); i++) {
        if (is_listed(HANDLES(cl_device_id, &all)[i], call->device_count, call->devices))
            text_add(&devices, &HANDLES(cl_device_id, &all)[i], sizeof(cl_device_id));
    }
    text_free(&all);
    open_plan(plan, call->context, devices);
    const Text *first = &HANDLES(Object *, &inputs->objects)[0]->source;
    plan->hash = spvl__content_hash(first->data, first->size);
    if (is_going_on(plan) && inputs->has_other)
        plan->problem = "it is linked with a binary or with SPIR-V";
}

static cl_program CL_API_CALL link_program(cl_context context, cl_uint device_count,
                                           const cl_device_id *devices, const char *options,
                                           cl_uint input_count, const cl_program *input_programs,
                                           Notify notify, void *user_data, cl_int *errcode_ret)
{
    const Call call = {context, device_count, devices, options, input_count, input_programs};
    Inputs inputs = read_inputs(&call);
    bool is_library = options && strstr(options, "-create-library");
    bool has_plan = inputs.objects.size && !is_library && (notify || !user_data);
    Plan plan;
    cl_program program = NULL;
    if (has_plan) {
        open_plan_for(&plan, &call, &inputs);
        decide(&plan, &inputs.objects);
        if (is_going_on(&plan))
            program = link_with_twin(&plan, &call, &inputs.objects);
    }

    bool has_twin = program;
    cl_int status = CL_SUCCESS;
    if (!has_twin) {
        program = link_as(&call, notify, user_data, &status);
        Build library = {0};
        if (is_library && !inputs.has_other)
            share_objects(&library.objects, &inputs.objects);
        if (library.objects.size)
            keep_linked(program, library);
        else
            forget_program(program);
    }
    if (has_plan) {
        report(&plan, notify ? NULL : program, status);
        close_plan(&plan);
    }
    release_objects(&inputs.objects);
    if (errcode_ret)
        *errcode_ret = status;
    if (has_twin && notify)
        notify(program, user_data);
    return program;
}

void hook_linking(cl_icd_dispatch *hooks)
{
    hooks->clLinkProgram = link_program;
}
