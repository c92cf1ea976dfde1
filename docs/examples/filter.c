/* Legalizes the module on standard input for Intel's CPU runtime, and lists the findings. */
#include <spv_legalize.h>
#include <stdio.h>

int main(void)
{
    static unsigned char module[1 << 24];
    size_t size = fread(module, 1, sizeof module, stdin);

    spvl_options *options = spvl_options_create();
    spvl_options_add_target(options, "intel-cpu");
    spvl_result *result;
    spvl_status status = spvl_legalize(module, size, options, &result);
    if (status == SPVL_OK)
        fwrite(spvl_result_bytes(result), 1, spvl_result_size(result), stdout);
    else
        fprintf(stderr, "%s\n", spvl_result_error(result));

    for (size_t i = 0; i < spvl_finding_count(result); i++) {
        const char *left = spvl_finding_left_because(result, i);
        fprintf(stderr, "%s: %s\n", spvl_finding_rule(result, i), left ? left : "rewritten");
    }
    spvl_result_destroy(result);
    spvl_options_destroy(options);
    return status != SPVL_OK;
}
