/* An OpenCL layer that says on standard error how long each build, compilation and link took. That
 * is processor time, with that of child processes, so other work on the machine matters little. */
#include <CL/cl_layer.h>
#include <stdio.h>
#include <sys/resource.h>

typedef void(CL_CALLBACK *Notify)(cl_program, void *);

static const cl_icd_dispatch *next;

static double seconds_of(int who)
{
    struct rusage usage;
    getrusage(who, &usage);
    return (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
           1e-6 * (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec);
}

static double seconds(void)
{
    return seconds_of(RUSAGE_SELF) + seconds_of(RUSAGE_CHILDREN);
}

static void report_since(double start)
{
    fprintf(stderr, "timer-layer: %f\n", seconds() - start);
}

static cl_int CL_API_CALL build(cl_program program, cl_uint count, const cl_device_id *devices,
                                const char *options, Notify notify, void *data)
{
    double start = seconds();
    cl_int status = next->clBuildProgram(program, count, devices, options, notify, data);
    report_since(start);
    return status;
}

static cl_int CL_API_CALL compile(cl_program program, cl_uint count, const cl_device_id *devices,
                                  const char *options, cl_uint header_count,
                                  const cl_program *headers, const char **names, Notify notify,
                                  void *data)
{
    double start = seconds();
    cl_int status = next->clCompileProgram(program, count, devices, options, header_count, headers,
                                           names, notify, data);
    report_since(start);
    return status;
}

static cl_program CL_API_CALL link_up(cl_context context, cl_uint count,
                                      const cl_device_id *devices, const char *options,
                                      cl_uint input_count, const cl_program *inputs, Notify notify,
                                      void *data, cl_int *status)
{
    double start = seconds();
    cl_program program = next->clLinkProgram(context, count, devices, options, input_count, inputs,
                                             notify, data, status);
    report_since(start);
    return program;
}

cl_int CL_API_CALL clGetLayerInfo(cl_layer_info param_name, size_t param_value_size,
                                  void *param_value, size_t *param_value_size_ret)
{
    if (param_name != CL_LAYER_API_VERSION || param_value_size < sizeof(cl_layer_api_version))
        return CL_INVALID_VALUE;
    *(cl_layer_api_version *)param_value = CL_LAYER_API_VERSION_100;
    if (param_value_size_ret)
        *param_value_size_ret = sizeof(cl_layer_api_version);
    return CL_SUCCESS;
}

cl_int CL_API_CALL clInitLayer(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
                               cl_uint *num_entries_ret, const cl_icd_dispatch **layer_dispatch_ret)
{
    static const cl_icd_dispatch hooks = {
        .clBuildProgram = build, .clCompileProgram = compile, .clLinkProgram = link_up};
    (void)num_entries;
    next = target_dispatch;
    *num_entries_ret = sizeof hooks / sizeof(void *);
    *layer_dispatch_ret = &hooks;
    return CL_SUCCESS;
}
