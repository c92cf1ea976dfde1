/* The whole public call. Beyond crashes: valid input gives valid output, and a second run on that
 * changes nothing. An odd generator word in the header picks rules to switch off. */
#include "support.h"

#include <spirv-tools/libspirv.h>
#include <spv_legalize.h>
#include <stdbool.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static bool is_valid(const void *bytes, size_t size, bool explains)
{
    static spv_context context;
    if (!context)
        context = spvContextCreate(SPV_ENV_UNIVERSAL_1_6);
    spv_diagnostic diagnostic = NULL;
    bool valid = spvValidateBinary(context, bytes, size / 4, &diagnostic) == SPV_SUCCESS;
    if (diagnostic && explains)
        fprintf(stderr, "%s\n", diagnostic->error);
    spvDiagnosticDestroy(diagnostic);
    return valid;
}

static spvl_options *options_from_header(const uint8_t *data, size_t size)
{
    uint32_t generator = 0;
    if (size >= 12)
        memcpy(&generator, data + 8, sizeof generator);
    spvl_options *options = spvl_options_create();
    for (size_t i = 0; generator & 1 && i < spvl_rule_count(); i++) {
        if (generator >> (i + 1) & 1)
            spvl_options_disable(options, spvl_rule_name(i));
    }
    return options;
}

static void check_report(const spvl_result *result)
{
    bool has_rewrite = false;
    for (size_t i = 0; i < spvl_finding_count(result); i++) {
        const char *function = spvl_finding_function(result, i);
        CHECK(spvl_rule_summary(spvl_finding_rule(result, i)) && (!function || strlen(function)));
        has_rewrite |= !spvl_finding_left_because(result, i);
    }
    CHECK(has_rewrite == spvl_result_changed(result));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    spvl_options *options = options_from_header(data, size);
    spvl_result *first, *second;
    spvl_status status = spvl_legalize(data, size, options, &first);
    CHECK((status == SPVL_OK) == !spvl_result_error(first));
    check_report(first);
    if (spvl_result_changed(first)) {
        const void *output = spvl_result_bytes(first);
        status = spvl_legalize(output, spvl_result_size(first), options, &second);
        if (is_valid(data, size, false)) {
            CHECK(is_valid(output, spvl_result_size(first), true));
            CHECK(status == SPVL_OK && !spvl_result_changed(second));
        }
        spvl_result_destroy(second);
    } else {
        CHECK(spvl_result_bytes(first) == data);
    }
    spvl_result_destroy(first);
    spvl_options_destroy(options);
    return 0;
}
