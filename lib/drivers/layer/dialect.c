/* A device lists its extensions, and that is enough to compile most sources. But which of them are
 * macros, and what other macros there are, only its compiler knows. So that is asked. */
#include "dialect.h"

#include "macros.h"

static void add_features(Text *names, cl_device_id device)
{
    Text features = {0};
    READ_INFO(&features, clGetDeviceInfo, device, CL_DEVICE_OPENCL_C_FEATURES);
    for (size_t i = 0; i < features.size / sizeof(cl_name_version); i++)
        text_print(names, " %.*s", CL_NAME_VERSION_MAX_NAME_SIZE,
                   HANDLES(cl_name_version, &features)[i].name);
    text_free(&features);
}

static Text read_extensions(cl_device_id device)
{
    Text list = {0}, names = {0};
    READ_INFO(&list, clGetDeviceInfo, device, CL_DEVICE_EXTENSIONS);
    text_print(&names, "%s", text_string(&list));
    names.has_failed |= list.has_failed;
    text_free(&list);
    add_features(&names, device);
    return names;
}

static bool are_alike(const Plan *plan, const Text *extensions)
{
    bool are_alike = true;
    for (cl_uint i = 1; are_alike && i < HANDLE_COUNT(&plan->devices); i++) {
        Text others = read_extensions(HANDLES(cl_device_id, &plan->devices)[i]);
        are_alike = !strcmp(text_string(&others), text_string(extensions));
        text_free(&others);
    }
    return are_alike;
}

/* OpenCL has the newest 1.x by default. PoCL takes 3.0 if it can. */
static unsigned default_version(const Plan *plan, const Text *extensions)
{
    return is_pocl(plan) && strstr(text_string(extensions), "__opencl_c_") ? 300 : 120;
}

/* clang declares an extension's functions if its macro is defined. */
static void define_extensions(Dialect *dialect)
{
    const char *name = text_string(&dialect->extensions);
    for (int length; (length = next_name(&name)); name += length) {
        if (*name != '_' || dialect->version == 300)
            text_print(&dialect->prelude, "#ifndef %.*s\n#define %.*s 1\n#endif\n", length, name,
                       length, name);
    }
}

static bool may_see_macros(const Object *object, const Text *names)
{
    bool may_see =
        mentions_any(&object->source, names) || mentions_any(&object->option_text, names);
    for (size_t i = 0; !may_see && i < object->header_count; i++)
        may_see = mentions_any(&object->headers[i].text, names);
    return may_see;
}

const char *find_dialect(const Plan *plan, Object *object)
{
    Dialect *dialect = &object->dialect;
    cl_device_id device = HANDLES(cl_device_id, &plan->devices)[0];
    next->clGetDeviceInfo(device, CL_DEVICE_ADDRESS_BITS, sizeof dialect->address_bits,
                          &dialect->address_bits, NULL);
    dialect->extensions = read_extensions(device);
    if (!are_alike(plan, &dialect->extensions))
        return "its devices have different extensions";
    unsigned chosen = object->options.version;
    dialect->version = chosen ? chosen : default_version(plan, &dialect->extensions);

    const char *problem = NULL;
    Text names = macro_names(&dialect->extensions);
    if (may_see_macros(object, &names))
        problem = ask_for_macros(plan, &names, &object->options, dialect);
    else
        define_extensions(dialect);
    if (names.has_failed || dialect->extensions.has_failed || dialect->prelude.has_failed)
        problem = OUT_OF_MEMORY;
    text_free(&names);
    return problem;
}
