/* What the loader calls. */
#include "layer.h"
#include "records.h"

#include <CL/cl_layer.h>
#include <stddef.h>

const cl_icd_dispatch *next;

cl_int answer(const void *data, size_t size, size_t room, void *value, size_t *size_ret)
{
    if (value && room < size)
        return CL_INVALID_VALUE;
    if (value)
        memcpy(value, data, size);
    if (size_ret)
        *size_ret = size;
    return CL_SUCCESS;
}

/* Newer loaders look for these two, which older headers lack. */
SPVL_API cl_int CL_API_CALL clInitLayerWithProperties(cl_uint entries,
                                                      const cl_icd_dispatch *target,
                                                      cl_uint *entries_ret,
                                                      const cl_icd_dispatch **dispatch_ret,
                                                      const cl_properties *properties);
SPVL_API cl_int CL_API_CALL clDeinitLayer(void);

SPVL_API cl_int CL_API_CALL clGetLayerInfo(cl_layer_info param_name, size_t param_value_size,
                                           void *param_value, size_t *param_value_size_ret)
{
    static const cl_layer_api_version version = CL_LAYER_API_VERSION_100;
    static const char name[] = "spv-legalize " SPVL_VERSION;
    if (param_name == CL_LAYER_API_VERSION)
        return answer(&version, sizeof version, param_value_size, param_value,
                      param_value_size_ret);
    if (param_name == CL_LAYER_NAME)
        return answer(name, sizeof name, param_value_size, param_value, param_value_size_ret);
    return CL_INVALID_VALUE;
}

SPVL_API cl_int CL_API_CALL clInitLayer(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
                                        cl_uint *num_entries_ret,
                                        const cl_icd_dispatch **layer_dispatch_ret)
{
    /* The loader fills each gap from the next table, so other calls never pass through here. */
    static cl_icd_dispatch hooks;
    const cl_uint needed = offsetof(cl_icd_dispatch, clCreateProgramWithIL) / sizeof(void *) + 1;
    if (num_entries < needed || !target_dispatch || !num_entries_ret || !layer_dispatch_ret)
        return CL_INVALID_VALUE;
    next = target_dispatch;
    hook_creation(&hooks);
    hook_references(&hooks);
    hook_building(&hooks);
    hook_linking(&hooks);
    hook_kernels(&hooks);
    hook_queries(&hooks);
    *num_entries_ret = sizeof hooks / sizeof(void *);
    *layer_dispatch_ret = &hooks;
    return CL_SUCCESS;
}

cl_int CL_API_CALL clInitLayerWithProperties(cl_uint entries, const cl_icd_dispatch *target,
                                             cl_uint *entries_ret,
                                             const cl_icd_dispatch **dispatch_ret,
                                             const cl_properties *properties)
{
    (void)properties;
    return clInitLayer(entries, target, entries_ret, dispatch_ret);
}

cl_int CL_API_CALL clDeinitLayer(void)
{
    drop_records();
    return CL_SUCCESS;
}
