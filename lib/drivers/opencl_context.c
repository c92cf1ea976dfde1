#include "opencl_context.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { DEVICE_SPIRV_EXTENSIONS = 0x12BA }; /* of cl_khr_spirv_queries, which older headers lack */

/* From malloc and followed by a zero byte, or null with a size of 0. */
static void *device_info(const cl_icd_dispatch *cl, cl_device_id device, cl_device_info name,
                         size_t *size)
{
    void *value = cl->clGetDeviceInfo(device, name, 0, NULL, size) ? NULL : calloc(*size + 1, 1);
    if (value && !cl->clGetDeviceInfo(device, name, *size, value, NULL))
        return value;
    free(value);
    *size = 0;
    return NULL;
}

/* Those of OpenCL, then those of SPIR-V. From malloc, or null. */
static char *device_extensions(const cl_icd_dispatch *cl, cl_device_id device)
{
    size_t size;
    char *list = device_info(cl, device, CL_DEVICE_EXTENSIONS, &size);
    if (!list || !strstr(list, "cl_khr_spirv_queries"))
        return list;
    const char **names = (const char **)device_info(cl, device, DEVICE_SPIRV_EXTENSIONS, &size);
    for (size_t i = 0; i < size / sizeof *names; i++) {
        char *longer;
        if (asprintf(&longer, "%s %s", list, names[i]) < 0)
            break;
        free(list);
        list = longer;
    }
    free((void *)names);
    return list;
}

/* The platform's vendor names the driver. The device's may be whoever made the chip. */
const char *spvl__add_opencl_device(const cl_icd_dispatch *cl, cl_device_id device,
                                    spvl_options *options)
{
    char vendor[256] = "", version[256] = "";
    cl_platform_id platform = NULL;
    cl_device_type type = 0;
    cl->clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform, NULL);
    cl->clGetDeviceInfo(device, CL_DEVICE_TYPE, sizeof type, &type, NULL);
    cl->clGetDeviceInfo(device, CL_DRIVER_VERSION, sizeof version - 1, version, NULL);
    cl->clGetPlatformInfo(platform, CL_PLATFORM_VENDOR, sizeof vendor - 1, vendor, NULL);
    char *extensions = device_extensions(cl, device);
    const char *family =
        spvl_options_add_device_with_extensions(options, vendor, type, version, extensions);
    free(extensions);
    return family;
}
