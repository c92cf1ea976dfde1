#include "api/rules.h"
#include "digest.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ERROR_SIZE = 640, MAX_QUOTED = 64 };

struct spvl_options {
    bool has_targets;
    RuleSet for_targets, switched_on, switched_off;
    char error[ERROR_SIZE];
};

spvl_options *spvl_options_create(void)
{
    return calloc(1, sizeof(spvl_options));
}

void spvl_options_destroy(spvl_options *options)
{
    free(options);
}

const char *spvl_options_error(const spvl_options *options)
{
    return options ? options->error : "the options are null";
}

RuleSet enabled_rules(const spvl_options *options)
{
    if (!options)
        return every_rule();
    RuleSet rules = options->has_targets ? options->for_targets : every_rule();
    return (rules | options->switched_on) & ~options->switched_off;
}

int spvl_options_is_enabled(const spvl_options *options, const char *rule)
{
    return rule && enabled_rules(options) & rule_named(rule, strlen(rule));
}

uint64_t spvl_options_cache_key(const spvl_options *options)
{
    return scramble(scramble(enabled_rules(options)) ^ SOURCE_DIGEST);
}

static spvl_status unknown_rule(spvl_options *options, const char *name, size_t length)
{
    int used = snprintf(options->error, ERROR_SIZE, "unknown rule '%.*s'; the rules are all",
                        (int)MIN(length, MAX_QUOTED), name);
    for (size_t i = 0; i < spvl_rule_count() && used < ERROR_SIZE; i++)
        used +=
            snprintf(options->error + used, (size_t)(ERROR_SIZE - used), ", %s", spvl_rule_name(i));
    return SPVL_BAD_ARGUMENT;
}

static spvl_status switch_rules(spvl_options *options, const char *list, bool on)
{
    static const char separators[] = ", \t\r\n";
    if (!options)
        return SPVL_BAD_ARGUMENT;
    if (!list)
        return unknown_rule(options, "", 0);

    RuleSet named = 0;
    for (size_t length; *(list += strspn(list, separators)); list += length) {
        length = strcspn(list, separators);
        RuleSet rules =
            length == 3 && !strncmp(list, "all", 3) ? every_rule() : rule_named(list, length);
        if (!rules)
            return unknown_rule(options, list, length);
        named |= rules;
    }
    options->switched_on = on ? options->switched_on | named : options->switched_on & ~named;
    options->switched_off = on ? options->switched_off & ~named : options->switched_off | named;
    return SPVL_OK;
}

spvl_status spvl_options_enable(spvl_options *options, const char *rules)
{
    return switch_rules(options, rules, true);
}

spvl_status spvl_options_disable(spvl_options *options, const char *rules)
{
    return switch_rules(options, rules, false);
}

static void add_driver(spvl_options *options, const char *family, const char *version)
{
    options->has_targets = true;
    options->for_targets |= rules_for_driver(family, version);
}

spvl_status spvl_options_add_target(spvl_options *options, const char *target)
{
    if (!options)
        return SPVL_BAD_ARGUMENT;
    target = target ? target : "";
    size_t length = strcspn(target, ":");
    const char *family = family_named(target, length);
    if (!family) {
        snprintf(options->error, ERROR_SIZE,
                 "unknown target '%.*s'; the targets are intel-cpu, intel-gpu and pocl",
                 (int)MIN(length, MAX_QUOTED), target);
        return SPVL_BAD_ARGUMENT;
    }
    add_driver(options, family, target[length] ? target + length + 1 : NULL);
    return SPVL_OK;
}

const char *spvl_options_add_device(spvl_options *options, const char *vendor, uint64_t type,
                                    const char *version)
{
    const char *family = vendor ? family_of_device(vendor, type) : NULL;
    if (options)
        add_driver(options, family, version);
    return family;
}
