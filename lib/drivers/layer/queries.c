/* Questions about programs and devices whose answers the layer changes, or keeps from changing. */
#include "front_end/tools.h"
#include "plan.h"
#include "programs.h"

/* We see no program that a vendor's extension creates, and a linked one only after its callback.
 * Neither has the IL that we gave to an earlier program at its address. Intel's CPU runtime has no
 * answer for a program that only its kernels hold. */
static bool has_replaced_module(const Program *record, cl_program program)
{
    size_t size = 0;
    if (!record || record->origin != FROM_MODULE)
        return false;
    cl_int status = next->clGetProgramInfo(program, CL_PROGRAM_IL, 0, NULL, &size);
    return status == CL_SUCCESS ? size == record->legal_size : status == CL_INVALID_PROGRAM;
}

static cl_int CL_API_CALL get_program_info(cl_program program, cl_program_info name, size_t room,
                                           void *value, size_t *size_ret)
{
    bool is_about_binaries = name == CL_PROGRAM_BINARY_SIZES || name == CL_PROGRAM_BINARIES;
    Build build = is_about_binaries ? borrow_twin(program) : (Build){0};
    Program *record = name == CL_PROGRAM_IL ? borrow_record(PROGRAMS, program) : NULL;
    cl_int status = has_replaced_module(record, program)
                        ? answer(record->bytes, record->size, room, value, size_ret)
                        : next->clGetProgramInfo(build.twin ? build.twin : program, name, room,
                                                 value, size_ret);
    give_back_record(record, false);
    clear_build(&build);
    return status;
}

/* Adds the first `length` bytes of the string, but for the last UNOPTIMIZED in them. */
static void add_without_our_option(Text *text, const char *string, size_t length)
{
    const char *end = string + length, *ours = end;
    for (const char *at = string; (at = strstr(at, UNOPTIMIZED)) && at < end; at++)
        ours = at;
    text_add(text, string, (size_t)(ours - string));
    if (ours != end)
        text_add(text, ours + strlen(UNOPTIMIZED), (size_t)(end - ours) - strlen(UNOPTIMIZED));
}

/* The source's warnings come from the driver's own build. What Intel's CPU runtime then says of
 * the code that it made must come from the twin's. */
static void read_build_info(Text *text, cl_program program, cl_program twin, cl_device_id device,
                            cl_program_build_info name)
{
    static const char back_end[] = "\nDevice build done\n";
    Text own = {0}, twins = {0};
    READ_INFO(&own, clGetProgramBuildInfo, program, device, name);
    if (twin && name == CL_PROGRAM_BUILD_LOG)
        READ_INFO(&twins, clGetProgramBuildInfo, twin, device, name);
    const char *string = text_string(&own), *tail = strstr(text_string(&twins), back_end);
    const char *cut = tail ? strstr(string, back_end) : NULL;
    add_without_our_option(text, string, cut ? (size_t)(cut - string) : strlen(string));
    text_word(text, "%s", cut ? tail : "");
    text->has_failed |= own.has_failed;
    text_free(&own);
    text_free(&twins);
}

static cl_int CL_API_CALL get_build_info(cl_program program, cl_device_id device,
                                         cl_program_build_info name, size_t room, void *value,
                                         size_t *size_ret)
{
    bool is_text = name == CL_PROGRAM_BUILD_LOG || name == CL_PROGRAM_BUILD_OPTIONS;
    Build build = is_text ? borrow_twin(program) : (Build){0};
    Text text = {.has_failed = !build.is_unoptimized};
    if (build.is_unoptimized)
        read_build_info(&text, program, build.twin, device, name);
    cl_int status = text.has_failed
                        ? next->clGetProgramBuildInfo(program, device, name, room, value, size_ret)
                        : answer(text.data, text.size, room, value, size_ret);
    text_free(&text);
    clear_build(&build);
    return status;
}

/* Changes with all that decides what a binary holds. */
static uint64_t cache_key(const Driver *driver)
{
    const Tools *tools = source_mode() != SOURCE_OFF ? find_tools() : NULL;
    uint64_t parts[] = {
        spvl_options_cache_key(driver->options),
        tools ? spvl__content_hash(tools->clang, strlen(tools->clang)) : 0,
        tools ? source_mode() : SOURCE_OFF,
    };
    return spvl__content_hash(parts, sizeof parts);
}

static cl_int CL_API_CALL get_device_info(cl_device_id device, cl_device_info name, size_t room,
                                          void *value, size_t *size_ret)
{
    Text own = {0}, tagged = {0};
    if (name == CL_DRIVER_VERSION)
        READ_INFO(&own, clGetDeviceInfo, device, name);
    if (own.size) {
        Driver driver = spvl__driver_of_devices(next, &device, 1);
        if (driver.options && (driver.family || spvl__has_rules(&driver, false)))
            text_word(&tagged, "%s" CACHE_TAG, own.data, (unsigned long long)cache_key(&driver));
        spvl_options_destroy(driver.options);
    }
    /* A buffer that holds only the driver's own string gets that, and no error. */
    cl_int status = tagged.size && !tagged.has_failed && (!value || room >= tagged.size)
                        ? answer(tagged.data, tagged.size, room, value, size_ret)
                        : next->clGetDeviceInfo(device, name, room, value, size_ret);
    text_free(&own);
    text_free(&tagged);
    return status;
}

void hook_queries(cl_icd_dispatch *hooks)
{
    hooks->clGetProgramInfo = get_program_info;
    hooks->clGetProgramBuildInfo = get_build_info;
    hooks->clGetDeviceInfo = get_device_info;
}
