#include "findings.h"
#include "demangle.h"
#include "groups.h"
#include "print.h"
#include "rule_facts.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static void print_subject(FILE *stream, const char *path)
{
    print_name(stream, strcmp(path, "-") ? path : "(standard input)");
    fputs(": ", stream);
}

/* As in "3 places, first at wave.cl:12". With no source line, a callee's name is the next best. */
static void print_places(FILE *stream, const spvl_result *result, const Group *group)
{
    const char *file = spvl_finding_file(result, group->first),
               *function = spvl_finding_function(result, group->first),
               *first = group->count > 1 ? ", first" : "";
    fprintf(stream, "%zu place%s", group->count, group->count > 1 ? "s" : "");
    if (file) {
        fprintf(stream, "%s at ", first);
        print_name(stream, file);
        fprintf(stream, ":%" PRIu32, spvl_finding_line(result, group->first));
    } else if (function && compare_text(function, group->kernel)) {
        fprintf(stream, "%s in ", first);
        print_demangled(stream, function);
    }
}

static void print_rewrites(const Arguments *a, const char *path, const spvl_result *result,
                           Groups groups)
{
    const Group *last = NULL;
    for (const Group *group = groups.items; group < groups.items + groups.count; group++) {
        if (group->left_because)
            continue;
        if (!last || compare_text(last->kernel, group->kernel)) {
            print_subject(stdout, path);
            fputs(group->kernel ? "kernel " : "outside any one kernel", stdout);
            print_demangled(stdout, group->kernel ? group->kernel : "");
            putchar('\n');
        }
        last = group;
        printf("  %s: ", group->rule);
        print_harm(stdout, a, group->rule);
        fputs("; ", stdout);
        print_places(stdout, result, group);
        if (group->slow_because) {
            fputs("\n    may be slower: ", stdout);
            print_name(stdout, group->slow_because);
        }
        putchar('\n');
    }
    if (last)
        fflush(stdout); /* before the warnings, where both go to one log */
}

static void print_heading(const char *path, const char *level, const char *outcome,
                          const spvl_result *result, const Group *group)
{
    print_subject(stderr, path);
    fprintf(stderr, "%s: %s: %s", level, group->rule, outcome);
    if (group->kernel) {
        fputs(" in kernel ", stderr);
        print_demangled(stderr, group->kernel);
    }
    fputs("; ", stderr);
    print_places(stderr, result, group);
    fputs("\n  why: ", stderr);
    print_name(stderr, group->left_because ? group->left_because : group->slow_because);
    putc('\n', stderr);
}

static void print_warning(const Arguments *a, const char *path, const spvl_result *result,
                          const Group *group)
{
    print_heading(path, "warning", "left unfixed", result, group);
    fputs("  risk: ", stderr);
    print_harm(stderr, a, group->rule);
    if (spvl_rule_advice(group->rule))
        fprintf(stderr, "\n  to avoid it: %s", spvl_rule_advice(group->rule));
    putc('\n', stderr);
}

static void print_summary(const char *path, const spvl_result *result, Groups groups)
{
    print_subject(stderr, path);
    if (spvl_result_skipped(result))
        fprintf(stderr, "unchanged: %s", spvl_result_skipped(result));
    else if (!spvl_result_changed(result))
        fputs("unchanged: nothing to rewrite", stderr);
    const char *separator = "rewrote ";
    for (size_t i = 0; i < spvl_rule_count(); i++) {
        size_t count = 0;
        for (const Group *group = groups.items; group < groups.items + groups.count; group++) {
            if (!group->left_because && !strcmp(group->rule, spvl_rule_name(i)))
                count += group->count;
        }
        if (count) {
            fprintf(stderr, "%s%s (%zu)", separator, spvl_rule_name(i), count);
            separator = ", ";
        }
    }
    putc('\n', stderr);
}

static void print_json_input(const char *path, const spvl_result *result, const char *error)
{
    static bool has_begun;
    printf("%s\n  {\"path\": ",
           has_begun ? "," : "{\"version\": \"" SPVL_VERSION "\", \"files\": [");
    has_begun = true;
    print_json(stdout, path);
    print_member("error", error);
    print_member("skipped", spvl_result_skipped(result));
    print_flag("changed", spvl_result_changed(result));
    fputs(", \"findings\": [", stdout);
    for (size_t i = 0; i < spvl_finding_count(result); i++) {
        printf("%s\n    {\"rule\": \"%s\"", i ? "," : "", spvl_finding_rule(result, i));
        print_member("kernel", spvl_finding_kernel(result, i));
        print_member("function", spvl_finding_function(result, i));
        print_member("file", spvl_finding_file(result, i));
        if (spvl_finding_file(result, i))
            printf(", \"line\": %" PRIu32, spvl_finding_line(result, i));
        else
            print_member("line", NULL);
        print_member("left_because", spvl_finding_left_because(result, i));
        print_member("slow_because", spvl_finding_slow_because(result, i));
        print_harm_members(spvl_finding_rule(result, i));
        putchar('}');
    }
    fputs("]}", stdout);
}

ExitCode report_error(const char *path, const char *error)
{
    print_subject(stderr, path);
    fputs("error: ", stderr);
    print_name(stderr, error);
    putc('\n', stderr);
    return EXIT_ERROR;
}

ExitCode report_input(const Arguments *a, const char *path, const spvl_result *result,
                      const char *error)
{
    if (a->json)
        print_json_input(path, error ? NULL : result, error);
    if (error)
        return report_error(path, error);

    Groups groups = group_findings(result);
    bool has_left = false, is_talking = !a->quiet && !a->json;
    if (a->check && is_talking)
        print_rewrites(a, path, result, groups);
    for (const Group *group = groups.items; group < groups.items + groups.count; group++) {
        has_left |= group->left_because != NULL;
        if (group->left_because)
            print_warning(a, path, result, group);
        else if (group->slow_because && is_talking && !a->check)
            print_heading(path, "note", "may be slower", result, group);
    }
    if (is_talking && (a->output || a->in_place || !spvl_result_changed(result)))
        print_summary(path, result, groups);
    free(groups.items);
    return (a->check && spvl_result_changed(result)) || (a->strict && has_left) ? EXIT_FINDINGS
                                                                                : EXIT_CLEAN;
}

void end_report(const Arguments *a)
{
    if (a->json)
        puts("\n]}");
}
