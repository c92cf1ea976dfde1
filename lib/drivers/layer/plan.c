#include "plan.h"

#include "front_end/overflow.h"
#include "front_end/tools.h"
#include "log.h"
#include "objects.h"
#include "settings.h"

#include <stdatomic.h>
#include <stdio.h>

SourceMode source_mode(void)
{
    return setting_is("SPV_LEGALIZE_SOURCE", "0")        ? SOURCE_OFF
           : setting_is("SPV_LEGALIZE_SOURCE", "always") ? SOURCE_ALWAYS
                                                         : SOURCE_WHERE_NEEDED;
}

void open_plan(Plan *plan, cl_context context, Text devices)
{
    *plan = (Plan){.context = context, .devices = devices};
    plan->driver =
        spvl__driver_of_devices(next, HANDLES(cl_device_id, &devices), HANDLE_COUNT(&devices));
    bool is_forced = source_mode() == SOURCE_ALWAYS && plan->driver.family;
    if (source_mode() == SOURCE_OFF)
        plan->idle_because = "SPV_LEGALIZE_SOURCE is 0";
    else if (devices.has_failed || !plan->driver.options)
        plan->problem = OUT_OF_MEMORY;
    else if (!devices.size || !(is_forced || spvl__has_rules(&plan->driver, true)))
        plan->idle_because = "no rule is on for what this driver builds from source";
}

void close_plan(Plan *plan)
{
    spvl_result_destroy(plan->result);
    spvl_options_destroy(plan->driver.options);
    text_free(&plan->spirv);
    text_free(&plan->diagnostics);
    text_free(&plan->devices);
}

bool is_listed(cl_device_id device, cl_uint count, const cl_device_id *list)
{
    for (cl_uint i = 0; list && i < count; i++) {
        if (list[i] == device)
            return true;
    }
    return !list;
}

/* The driver's own compiler would keep the intrinsics that wide-arithmetic is for. */
static bool has_expanded_overflow(const Plan *plan)
{
    return spvl_options_is_enabled(plan->driver.options, "wide-arithmetic") &&
           memmem(plan->spirv.data, plan->spirv.size, OVERFLOW_HELPER, strlen(OVERFLOW_HELPER));
}

/* A bug that only SPIR-V has is no reason for a twin. If it has no cure, it rules one out. */
static void weigh_findings(Plan *plan)
{
    bool has_cure = source_mode() == SOURCE_ALWAYS || has_expanded_overflow(plan);
    const char *obstacle = NULL;
    for (size_t i = 0; i < spvl_finding_count(plan->result); i++) {
        const char *left_because = spvl_finding_left_because(plan->result, i);
        if (spvl_rule_affects_source(spvl_finding_rule(plan->result, i)))
            has_cure |= !left_because;
        else if (left_because)
            obstacle = left_because;
    }
    if (!has_cure) {
        plan->idle_because = "no rule had a cure to make";
    } else if (obstacle) {
        plan->problem = "the driver would mishandle its SPIR-V";
        text_print(&plan->diagnostics, "%s", obstacle);
    }
}

void warn_unprotected(const char *problem)
{
    static atomic_flag has_warned = ATOMIC_FLAG_INIT;
    if (!atomic_flag_test_and_set(&has_warned))
        fprintf(stderr,
                "spv-legalize: warning: a program built from source is not protected: %s "
                "(SPV_LEGALIZE_LOG=1 has a line for each program)\n",
                problem);
}

static void log_with_kernels(LogLine line, cl_program program)
{
    Text kernels = {0};
    if (program && !line.module)
        READ_INFO(&kernels, clGetProgramInfo, program, CL_PROGRAM_KERNEL_NAMES);
    line.kernels = kernels.data;
    spvl__log(&line);
    text_free(&kernels);
}

static void log_plan(const Plan *plan, cl_program program, cl_int status)
{
    LogLine line = {
        .kind = "source",
        .hash = plan->hash,
        .driver = plan->driver.name,
        .outcome = "unchanged",
        .reason = plan->idle_because,
        .result = plan->result,
        .module = plan->spirv.data,
        .module_size = plan->spirv.size,
    };
    if (status != CL_SUCCESS) {
        line.reason = "the driver refused it";
        line.result = NULL;
    } else if (plan->problem) {
        line.outcome = "not protected";
        line.reason = plan->problem;
        line.detail = text_string(&plan->diagnostics);
    } else if (!plan->idle_because) {
        line.is_rewritten = spvl_result_changed(plan->result);
        line.outcome = line.is_rewritten ? "built a twin, and rewrote" : "built a twin";
    }
    log_with_kernels(line, status == CL_SUCCESS ? program : NULL);
}

void decide(Plan *plan, const Text *objects)
{
    if (is_going_on(plan) && !find_tools() && !spvl__is_logging())
        warn_unprotected(NO_TOOLS);
    if (is_going_on(plan))
        plan->problem = objects_to_spirv(objects, &plan->spirv, &plan->diagnostics);
    if (!is_going_on(plan))
        return;
    text_free(&plan->diagnostics);
    const void *bytes = plan->spirv.data;
    size_t size = plan->spirv.size;
    plan->result = spvl__legalize_for(&plan->driver, &bytes, &size);
    plan->problem = spvl_result_error(plan->result);
    if (!plan->problem)
        weigh_findings(plan);
    if (plan->idle_because) {
        log_plan(plan, NULL, CL_SUCCESS);
        plan->is_logged = true;
    }
}

void report(const Plan *plan, cl_program program, cl_int status)
{
    if (spvl__is_logging() && !plan->is_logged)
        log_plan(plan, program, status);
    else if (plan->problem && status == CL_SUCCESS)
        warn_unprotected(plan->problem);
}

void log_untouched(cl_program program, const char *kind, uint64_t hash, const char *reason)
{
    if (!spvl__is_logging())
        return;
    cl_context context = NULL;
    next->clGetProgramInfo(program, CL_PROGRAM_CONTEXT, sizeof(cl_context), &context, NULL);
    Driver driver = spvl__driver_of_context(next, context);
    LogLine line = {.kind = kind,
                    .hash = hash,
                    .driver = driver.name,
                    .outcome = "unchanged",
                    .reason = reason};
    log_with_kernels(line, program);
    spvl_options_destroy(driver.options);
}
