#include "probe_report.h"
#include "print.h"

static const char *const outcome_names[] = {"right", "wrong", "refused", "crash", "hang"};

static const char *family_of(const Device *device)
{
    return spvl_options_add_device(NULL, device->vendor, device->type, device->version);
}

static bool has_role(const Build *build, Role role)
{
    for (size_t i = 0; i < spvl_rule_count(); i++) {
        if (build->roles[i] == role)
            return true;
    }
    return false;
}

static void print_rules(FILE *stream, const Build *build, Role role, const char *quote)
{
    for (size_t i = 0, count = 0; i < spvl_rule_count(); i++) {
        if (build->roles[i] == role)
            fprintf(stream, "%s%s%s%s", count++ ? ", " : "", quote, spvl_rule_name(i), quote);
    }
}

/* ---- The table ---- */

static void print_line(FILE *stream, const char *key, const char *value)
{
    fprintf(stream, "%s: ", key);
    print_name(stream, value ? value : "unknown");
    putc('\n', stream);
}

static void print_device(FILE *stream, const Device *device)
{
    print_line(stream, "device", device->name);
    print_line(stream, "platform", device->platform);
    print_line(stream, "driver_version", device->version);
    print_line(stream, "family", family_of(device));
}

static void begin_table(const Device *device, bool has_modules)
{
    if (device->index)
        putchar('\n');
    print_device(stdout, device);
    if (!device->takes_spirv)
        puts("  skipped: the driver takes no SPIR-V");
    else if (!has_modules)
        printf("  %-20s %-18s %-12s %s\n", "RULE", "BUG", "CURED", "OUR TABLE");
}

static void print_row(size_t index, const Verdict *v)
{
    (void)index;
    bool is_present = v->before != RIGHT;
    printf("  %-20s ", v->rule);
    if (v->is_too_new) {
        puts("NOT TRIED: needs a build of spv-legalize with a newer SPIRV-Tools");
        return;
    }
    if (is_present)
        printf("present:  %-8s ", outcome_names[v->before]);
    else
        printf("%-18s ", "absent");

    if (v->after != RIGHT)
        printf("NO: %-8s ", outcome_names[v->after]);
    else
        printf("%-12s ", is_present ? "yes" : "-");

    if (is_present == v->is_in_table)
        puts("agrees");
    else
        puts(is_present ? "LACKS THIS RULE" : "has the rule on");
}

static void print_rule_line(FILE *stream, const char *key, const Build *build, Role role)
{
    if (has_role(build, role)) {
        fprintf(stream, "    %s: ", key);
        print_rules(stream, build, role, "");
        putc('\n', stream);
    }
}

static void print_outcomes(FILE *stream, const Build *b)
{
    static const char *const phrases[] = {[RIGHT] = "builds",
                                          [REFUSED] = "is refused",
                                          [CRASHED] = "crashes or ends the process",
                                          [HUNG] = "runs out of time"};
    fputs("  ", stream);
    print_name(stream, b->path);
    fprintf(stream, "\n    as it is: %s\n    legalized: %s\n", phrases[b->before],
            phrases[b->after]);
    print_rule_line(stream, b->after == RIGHT ? "needs" : "would build with only these rules on", b,
                    NEEDED);
    print_rule_line(stream, has_role(b, NEEDED) ? "also rewritten by" : "rewritten by", b, APPLIED);
    if (b->saved_in)
        print_line(stream, "    for a bug report", b->saved_in);
}

static void print_build(size_t index, const Build *build)
{
    (void)index;
    print_outcomes(stdout, build);
}

const ProbeReport probe_table = {begin_table, print_row, print_build, "", "", ""};

Bytes describe_build(const Device *device, const Build *build, const char *build_options)
{
    Bytes text = {0};
    FILE *stream = open_memstream(&text.data, &text.size);
    if (!stream)
        die("out of memory");
    print_line(stream, "spv-legalize", spvl_version());
    print_device(stream, device);
    print_line(stream, "platform_version", device->platform_version);
    print_line(stream, "il_version", device->il_version);
    print_line(stream, "build_options", build_options);
    print_outcomes(stream, build);
    fclose(stream);
    return text;
}

/* ---- JSON ---- */

static void begin_object(const Device *device, bool has_modules)
{
    printf("%s\n  {\"device\": ", device->index ? "," : "");
    print_json(stdout, device->name);
    print_member("platform", device->platform);
    print_member("driver_version", device->version);
    print_member("family", family_of(device));
    print_flag("takes_spirv", device->takes_spirv);
    printf(", \"%s\": [", has_modules ? "modules" : "bugs");
}

static void print_bug(size_t index, const Verdict *v)
{
    bool is_present = v->before != RIGHT;
    printf("%s\n    {\"rule\": \"%s\"", index ? "," : "", v->rule);
    print_flag("tried", !v->is_too_new);
    if (v->is_too_new) {
        static const char *const keys[] = {"before", "after",    "present",
                                           "cured",  "in_table", "table_agrees"};
        for (size_t i = 0; i < COUNT_OF(keys); i++)
            print_member(keys[i], NULL);
        putchar('}');
        return;
    }
    print_member("before", outcome_names[v->before]);
    print_member("after", outcome_names[v->after]);
    print_flag("present", is_present);
    if (is_present)
        print_flag("cured", v->after == RIGHT);
    else
        print_member("cured", NULL);
    print_flag("in_table", v->is_in_table);
    print_flag("table_agrees", is_present == v->is_in_table);
    putchar('}');
}

static void print_module(size_t index, const Build *b)
{
    printf("%s\n    {\"path\": ", index ? "," : "");
    print_json(stdout, b->path);
    print_member("before", b->before == RIGHT ? "builds" : outcome_names[b->before]);
    print_member("after", b->after == RIGHT ? "builds" : outcome_names[b->after]);
    fputs(", \"needs\": [", stdout);
    print_rules(stdout, b, NEEDED, "\"");
    fputs("], \"other_rewrites\": [", stdout);
    print_rules(stdout, b, APPLIED, "\"");
    putchar(']');
    print_member("bug_report", b->saved_in);
    putchar('}');
}

const ProbeReport probe_json = {begin_object, print_bug,
                                print_module, "{\"version\": \"" SPVL_VERSION "\", \"devices\": [",
                                "]}",         "\n]}\n"};
