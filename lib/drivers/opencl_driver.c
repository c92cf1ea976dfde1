#include "opencl_driver.h"

#include "opencl_context.h"

#include <stdio.h>
#include <stdlib.h>

Driver spvl__driver_of_devices(const cl_icd_dispatch *cl, const cl_device_id *devices, size_t count)
{
    Driver driver = {.options = spvl__device_options(), .name = "unknown"};
    for (size_t i = 0; i < count; i++) {
        const char *family = spvl__add_opencl_device(cl, devices[i], driver.options);
        if (driver.family)
            continue;
        char version[100] = "";
        cl->clGetDeviceInfo(devices[i], CL_DRIVER_VERSION, sizeof version - 1, version, NULL);
        snprintf(driver.name, sizeof driver.name, "%s %s", family ? family : "unknown", version);
        driver.family = family;
    }
    spvl__apply_environment(driver.options);
    return driver;
}

Driver spvl__driver_of_context(const cl_icd_dispatch *cl, cl_context context)
{
    size_t size = 0;
    cl_device_id *devices = NULL;
    if (!cl->clGetContextInfo(context, CL_CONTEXT_DEVICES, 0, NULL, &size) && size)
        devices = malloc(size);
    if (!devices || cl->clGetContextInfo(context, CL_CONTEXT_DEVICES, size, devices, NULL))
        size = 0;
    Driver driver = spvl__driver_of_devices(cl, devices, size / sizeof(cl_device_id));
    free(devices);
    return driver;
}
