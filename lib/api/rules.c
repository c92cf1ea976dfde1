#include "api/rules.h"

#include <string.h>

const Rule *const pipeline[RULE_COUNT] = {PIPELINE};

size_t rule_index(const char *name, size_t length)
{
    size_t i = 0;
    while (i < RULE_COUNT && !is_text_of(pipeline[i]->name, name, length))
        i++;
    return i;
}

static const Rule *find_rule(const char *name)
{
    static const Rule unknown;
    size_t index = name ? rule_index(name, strlen(name)) : RULE_COUNT;
    return index < RULE_COUNT ? pipeline[index] : &unknown;
}

size_t spvl_rule_count(void)
{
    return RULE_COUNT;
}

const char *spvl_rule_name(size_t index)
{
    return index < RULE_COUNT ? pipeline[index]->name : NULL;
}

const char *spvl_rule_summary(const char *rule)
{
    return find_rule(rule)->summary;
}

const char *spvl_rule_explanation(const char *rule)
{
    return find_rule(rule)->explanation;
}

const char *spvl_rule_loses(const char *rule)
{
    return find_rule(rule)->loses;
}

const char *spvl_rule_needless_with(const char *rule)
{
    return find_rule(rule)->needless_with;
}

unsigned spvl_rule_effects(const char *rule)
{
    return find_rule(rule)->effects;
}

const char *spvl_rule_symptom(const char *rule)
{
    return find_rule(rule)->symptom;
}

const char *spvl_rule_advice(const char *rule)
{
    return find_rule(rule)->advice;
}

int spvl_rule_affects_source(const char *rule)
{
    static const bool affects_source[RULE_COUNT + 1] = {AFFECTS_SOURCE};
    return rule && affects_source[rule_index(rule, strlen(rule))];
}

/* Counts only the families that need the rule. */
static const Need *find_need(const Rule *rule, size_t index)
{
    for (Family family = 0; family < FAMILY_COUNT; family++) {
        if (rule->needs[family].evidence && !index--)
            return &rule->needs[family];
    }
    return NULL;
}

const char *spvl_rule_driver(const char *rule, size_t index)
{
    const Rule *found = find_rule(rule);
    const Need *need = find_need(found, index);
    return need ? family_name((Family)(need - found->needs)) : NULL;
}

const char *spvl_rule_evidence(const char *rule, size_t index)
{
    const Need *need = find_need(find_rule(rule), index);
    return need ? need->evidence : NULL;
}

const char *spvl_rule_link(const char *rule, size_t index)
{
    const Need *need = find_need(find_rule(rule), index);
    if (!need)
        return NULL;
    return need->link ? need->link : find_rule(rule)->manual;
}
