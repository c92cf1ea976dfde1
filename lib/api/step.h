/* One rule's step of the pipeline. */
#ifndef SPVL_STEP_H
#define SPVL_STEP_H

#include "rule.h"

/* Before the first step. */
void begin_steps(const Module *m);

/* Keeps the rule's findings, and its edits too if it `rewrites`. */
void run_rule(Module *m, const Rule *rule, bool rewrites, const char *incurable_because);

/* A program that links a build with SPVL_CHECKED defines this. That build aborts after any step
 * that makes a valid module invalid. If it `explains`, the validator prints what is wrong. */
bool spvl_is_valid(const uint32_t *words, size_t count, bool explains);

#endif
