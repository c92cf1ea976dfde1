/* The whole public call, on a checked build, which sees to it that valid input stays valid. Beyond
 * that and crashes: a second run changes nothing. An odd generator word in the header picks among
 * all rules, also those that are off by default. */
#include "api/step.h"
#include "support.h"

#include <spv_legalize.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static spvl_options *options_from_header(const uint8_t *data, size_t size)
{
    uint32_t generator = 0;
    if (size >= 12)
        memcpy(&generator, data + 8, sizeof generator);
    spvl_options *options = spvl_options_create();
    if (generator & 1)
        spvl_options_enable(options, "all");
    uint32_t bits = generator;
    for (size_t i = 0; generator & 1 && i < spvl_rule_count(); i++) {
        enum { RULES_PER_WORD = 31 };
        if (i && i % RULES_PER_WORD == 0)
            bits = (uint32_t)scramble(bits);
        if (bits >> (i % RULES_PER_WORD + 1) & 1)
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
        if (spvl_is_valid((const void *)data, size / 4, false))
            CHECK(status == SPVL_OK && !spvl_result_changed(second));
        spvl_result_destroy(second);
    } else {
        CHECK(spvl_result_bytes(first) == data);
    }
    spvl_result_destroy(first);
    spvl_options_destroy(options);
    return 0;
}
