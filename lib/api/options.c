#include "api/rules.h"
#include "digest.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_QUOTED = 64, ERROR_SIZE = MESSAGE_SIZE + sizeof RULE_NAMES };

typedef enum { AS_TARGETS_NEED, SWITCHED_ON, SWITCHED_OFF } Switch;

struct spvl_options {
    bool has_targets;
    Plan for_targets;
    Switch switches[RULE_COUNT];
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

Plan plan_of(const spvl_options *options)
{
    Plan plan = options ? options->for_targets : (Plan){0};
    for (size_t i = 0; i < RULE_COUNT; i++) {
        if (options && options->switches[i] == SWITCHED_OFF) {
            plan.rewrites[i] = false;
            plan.incurable_because[i] = NULL;
        } else if (options && options->switches[i] == SWITCHED_ON) {
            plan.rewrites[i] = true;
        } else if (!options || !options->has_targets) {
            plan.rewrites[i] = !pipeline[i]->loses;
        }
    }
    return plan;
}

int spvl_options_is_enabled(const spvl_options *options, const char *rule)
{
    size_t index = rule ? rule_index(rule, strlen(rule)) : RULE_COUNT;
    Plan plan = plan_of(options);
    return index < RULE_COUNT && (plan.rewrites[index] || plan.incurable_because[index]);
}

uint64_t spvl_options_cache_key(const spvl_options *options)
{
    Plan plan = plan_of(options);
    uint64_t key = SOURCE_DIGEST;
    for (size_t i = 0; i < RULE_COUNT; i++)
        key = scramble(key + 1 + plan.rewrites[i]);
    return key;
}

static spvl_status unknown_rule(spvl_options *options, const char *name, size_t length)
{
    snprintf(options->error, ERROR_SIZE, "unknown rule '%.*s'; the rules are all, " RULE_NAMES,
             (int)MIN(length, MAX_QUOTED), name);
    return SPVL_BAD_ARGUMENT;
}

static spvl_status switch_rules(spvl_options *options, const char *list, Switch to)
{
    static const char separators[] = ", \t\r\n";
    if (!options)
        return SPVL_BAD_ARGUMENT;
    if (!list)
        return unknown_rule(options, "", 0);

    bool is_named[RULE_COUNT] = {0}, has_all = false;
    for (size_t length; *(list += strspn(list, separators)); list += length) {
        length = strcspn(list, separators);
        size_t index = rule_index(list, length);
        if (index < RULE_COUNT)
            is_named[index] = true;
        else if (is_text_of("all", list, length))
            has_all = true;
        else
            return unknown_rule(options, list, length);
    }
    for (size_t i = 0; i < RULE_COUNT; i++) {
        if (has_all || is_named[i])
            options->switches[i] = to;
    }
    return SPVL_OK;
}

spvl_status spvl_options_enable(spvl_options *options, const char *rules)
{
    return switch_rules(options, rules, SWITCHED_ON);
}

spvl_status spvl_options_disable(spvl_options *options, const char *rules)
{
    return switch_rules(options, rules, SWITCHED_OFF);
}

static void add_driver(spvl_options *options, Family family, const char *version,
                       const char *extensions)
{
    options->has_targets = true;
    if (family < FAMILY_COUNT)
        plan_for_driver(&options->for_targets, family, version, extensions);
}

spvl_status spvl_options_add_target(spvl_options *options, const char *target)
{
    if (!options)
        return SPVL_BAD_ARGUMENT;
    target = target ? target : "";
    size_t length = strcspn(target, ":");
    Family family = family_named(target, length);
    if (family == FAMILY_COUNT) {
        snprintf(options->error, ERROR_SIZE,
                 "unknown target '%.*s'; the targets are intel-cpu, intel-gpu, pocl and rusticl",
                 (int)MIN(length, MAX_QUOTED), target);
        return SPVL_BAD_ARGUMENT;
    }
    add_driver(options, family, target[length] ? target + length + 1 : NULL, NULL);
    return SPVL_OK;
}

const char *spvl_options_add_device(spvl_options *options, const char *vendor, uint64_t type,
                                    const char *version)
{
    return spvl_options_add_device_with_extensions(options, vendor, type, version, NULL);
}

const char *spvl_options_add_device_with_extensions(spvl_options *options, const char *vendor,
                                                    uint64_t type, const char *version,
                                                    const char *extensions)
{
    Family family = vendor ? family_of_device(vendor, type) : FAMILY_COUNT;
    if (options)
        add_driver(options, family, version, extensions);
    /* PoCL's Level Zero device hands the module on to IGC. */
    if (options && family == POCL && type & SPVL_DEVICE_GPU)
        add_driver(options, INTEL_GPU, NULL, extensions);
    return family_name(family);
}
