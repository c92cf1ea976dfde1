/* What the library knows of its rules, for people and as JSON. */
#ifndef SPVL_RULE_FACTS_H
#define SPVL_RULE_FACTS_H

#include "arguments.h"

#include <stdio.h>

/* As in "wrong results or a crash on intel-cpu, pocl". Of the drivers that have the bug, it names
 * those among the targets, if any is. */
void print_harm(FILE *stream, const Arguments *a, const char *rule);

/* The members "effects" and "drivers" of a JSON object, on standard output. */
void print_harm_members(const char *rule);

void list_rules(const Arguments *a);
void explain_rule(const Arguments *a, const char *rule);

#endif
