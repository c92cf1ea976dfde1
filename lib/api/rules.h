/* The rules in order, and which of them a driver needs. */
#ifndef SPVL_RULES_H
#define SPVL_RULES_H

#include "rule.h"

extern const Rule *const pipeline[RULE_COUNT];

/* RULE_COUNT if no rule has the name. */
size_t rule_index(const char *name, size_t length);

/* What to do about each rule's shapes, by its index. */
typedef struct Plan {
    bool rewrites[RULE_COUNT];
    const char *incurable_because[RULE_COUNT]; /* on one of the targets; or null */
} Plan;

/* Null options mean every rule that loses nothing. */
Plan plan_of(const spvl_options *options);

const char *family_name(Family family);

/* These return FAMILY_COUNT for one that is unknown. */
Family family_named(const char *name, size_t length);
Family family_of_device(const char *vendor, uint64_t type);

/* `version` and `extensions` may be null. */
void plan_for_driver(Plan *plan, Family family, const char *version, const char *extensions);

#endif
