#include "findings.h"
#include "print.h"

#include <inttypes.h>
#include <string.h>

static void print_subject(FILE *stream, const char *path)
{
    print_name(stream, strcmp(path, "-") ? path : "(standard input)");
    fputs(": ", stream);
}

static void print_finding(FILE *stream, const char *path, const spvl_result *result, size_t i)
{
    const char *rule = spvl_finding_rule(result, i), *left = spvl_finding_left_because(result, i);
    print_subject(stream, path);
    if (spvl_finding_file(result, i)) {
        print_name(stream, spvl_finding_file(result, i));
        fprintf(stream, ":%" PRIu32 ": ", spvl_finding_line(result, i));
    }
    fprintf(stream, "%s%s", left ? "warning: " : "", rule);
    if (spvl_finding_function(result, i)) {
        fputs(" in ", stream);
        print_name(stream, spvl_finding_function(result, i));
    }
    fprintf(stream, left ? ": left unfixed: %s (affects " : ": %s (affects ",
            left ? left : spvl_rule_summary(rule));
    print_drivers(stream, rule, "");
    fputs(")\n", stream);
}

static size_t count_rewrites(const spvl_result *result, const char *rule)
{
    size_t count = 0;
    for (size_t i = 0; i < spvl_finding_count(result); i++)
        count +=
            !spvl_finding_left_because(result, i) && !strcmp(spvl_finding_rule(result, i), rule);
    return count;
}

static void print_summary(const char *path, const spvl_result *result)
{
    print_subject(stderr, path);
    if (spvl_result_skipped(result))
        fprintf(stderr, "unchanged: %s", spvl_result_skipped(result));
    else if (!spvl_result_changed(result))
        fputs("unchanged: nothing to rewrite", stderr);
    const char *separator = "rewrote ";
    for (size_t i = 0; i < spvl_rule_count(); i++) {
        size_t count = count_rewrites(result, spvl_rule_name(i));
        if (count) {
            fprintf(stderr, "%s%s (%zu)", separator, spvl_rule_name(i), count);
            separator = ", ";
        }
    }
    putc('\n', stderr);
}

static void print_json_input(const char *path, const spvl_result *result, const char *error)
{
    static const char *separator = "";
    printf("%s\n  {\"path\": ", separator);
    separator = ",";
    print_json(stdout, path);
    print_member("error", error);
    print_member("skipped", spvl_result_skipped(result));
    print_flag("changed", spvl_result_changed(result));
    fputs(", \"findings\": [", stdout);
    for (size_t i = 0; i < spvl_finding_count(result); i++) {
        printf("%s\n    {\"rule\": \"%s\"", i ? "," : "", spvl_finding_rule(result, i));
        print_member("function", spvl_finding_function(result, i));
        print_member("file", spvl_finding_file(result, i));
        if (spvl_finding_file(result, i))
            printf(", \"line\": %" PRIu32, spvl_finding_line(result, i));
        else
            print_member("line", NULL);
        print_member("left_because", spvl_finding_left_because(result, i));
        fputs(", \"drivers\": [", stdout);
        print_drivers(stdout, spvl_finding_rule(result, i), "\"");
        fputs("]}", stdout);
    }
    fputs("]}", stdout);
}

void begin_report(const Arguments *a)
{
    if (a->json)
        printf("{\"version\": \"%s\", \"files\": [", spvl_version());
}

ExitCode report_input(const Arguments *a, const char *path, const spvl_result *result,
                      const char *error)
{
    if (a->json)
        print_json_input(path, error ? NULL : result, error);
    if (error) {
        print_subject(stderr, path);
        fputs("error: ", stderr);
        print_name(stderr, error);
        putc('\n', stderr);
        return EXIT_ERROR;
    }

    bool has_left = false, is_talking = !a->quiet && !a->json;
    for (size_t i = 0; i < spvl_finding_count(result); i++) {
        bool is_left = spvl_finding_left_because(result, i);
        has_left |= is_left;
        if (is_left || (a->check && is_talking))
            print_finding(is_left ? stderr : stdout, path, result, i);
    }
    if (is_talking && (a->output || a->in_place || !spvl_result_changed(result)))
        print_summary(path, result);
    return (a->check && spvl_result_changed(result)) || (a->strict && has_left) ? EXIT_FINDINGS
                                                                                : EXIT_CLEAN;
}

void end_report(const Arguments *a)
{
    if (a->json)
        puts("\n]}");
}
