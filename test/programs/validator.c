/* The validator of a checked build: the linked SPIRV-Tools, or a newer one whose shared library
 * SPVL_VALIDATOR names. */
#include "api/step.h"
#include "support.h"

/* The header defines this constant, and the command includes it too. */
#define kDefaultMaxIdBound validator_max_id_bound

#include <dlfcn.h>
#include <spirv-tools/libspirv.h>

static spv_context context;
static spv_result_t (*validate)(spv_const_context, const uint32_t *, size_t,
                                spv_diagnostic *) = spvValidateBinary;
static void (*destroy_diagnostic)(spv_diagnostic) = spvDiagnosticDestroy;

static void load_validator(void)
{
    spv_context (*create_context)(spv_target_env) = spvContextCreate;
    const char *path = getenv("SPVL_VALIDATOR");
    if (path) {
        void *library = dlopen(path, RTLD_NOW);
        CHECK(library);
        CHECK((*(void **)&create_context = dlsym(library, "spvContextCreate")));
        CHECK((*(void **)&validate = dlsym(library, "spvValidateBinary")));
        CHECK((*(void **)&destroy_diagnostic = dlsym(library, "spvDiagnosticDestroy")));
    }
    context = create_context(SPV_ENV_UNIVERSAL_1_6);
}

bool spvl_is_valid(const uint32_t *words, size_t count, bool explains)
{
    if (!context)
        load_validator();
    spv_diagnostic diagnostic = NULL;
    bool is_valid = validate(context, words, count, &diagnostic) == SPV_SUCCESS;
    if (diagnostic && explains && !is_valid)
        fprintf(stderr, "%s\n", diagnostic->error);
    destroy_diagnostic(diagnostic);
    return is_valid;
}
