/* The rules, and which drivers need them. */
#ifndef SPVL_RULES_H
#define SPVL_RULES_H

#include "ir/module.h"

typedef struct Rule {
    const char *name;
    void (*pass)(Module *m);
    const char *summary, *explanation;
} Rule;

/* One bit for each rule, by its index. */
typedef uint64_t RuleSet;

/* In the order in which they run. */
extern const Rule rule_table[];

/* These rules need nothing from each other and at most swap operands in each other's way, so they
 * share a commit. */
bool is_in_last_stage(const Rule *rule);

/* The empty set if no rule has the name. */
RuleSet rule_named(const char *name, size_t length);
RuleSet every_rule(void);

/* Null options mean every rule. */
RuleSet enabled_rules(const spvl_options *options);

/* The canonical name of a driver family, or null. */
const char *family_named(const char *name, size_t length);
const char *family_of_device(const char *vendor, uint64_t type);
RuleSet rules_for_driver(const char *family, const char *version);

#endif
