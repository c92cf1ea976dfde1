#include "probe_report.h"
#include "print.h"

static const char *const outcome_names[] = {"right", "wrong", "refused", "crash", "hang"};

static const char *family_of(const Device *device)
{
    return spvl_options_add_device(NULL, device->vendor, device->type, device->version);
}

/* ---- The table ---- */

static void print_line(const char *key, const char *value)
{
    printf("%s: ", key);
    print_name(stdout, value ? value : "unknown");
    putchar('\n');
}

static void begin_table(size_t index, const Device *device)
{
    if (index)
        putchar('\n');
    print_line("device", device->name);
    print_line("platform", device->platform);
    print_line("driver_version", device->version);
    print_line("family", family_of(device));
    if (device->takes_spirv)
        printf("  %-20s %-18s %-12s %s\n", "RULE", "BUG", "CURED", "OUR TABLE");
    else
        puts("  skipped: the driver takes no SPIR-V");
}

static void print_row(size_t index, const Verdict *v)
{
    (void)index;
    bool is_present = v->before != RIGHT;
    printf("  %-20s ", v->rule);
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

const ProbeReport probe_table = {begin_table, print_row, "", "", ""};

/* ---- JSON ---- */

static void begin_object(size_t index, const Device *device)
{
    printf("%s\n  {\"device\": ", index ? "," : "");
    print_json(stdout, device->name);
    print_member("platform", device->platform);
    print_member("driver_version", device->version);
    print_member("family", family_of(device));
    print_flag("takes_spirv", device->takes_spirv);
    fputs(", \"bugs\": [", stdout);
}

static void print_bug(size_t index, const Verdict *v)
{
    bool is_present = v->before != RIGHT;
    printf("%s\n    {\"rule\": \"%s\"", index ? "," : "", v->rule);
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

const ProbeReport probe_json = {
    begin_object, print_bug, "{\"version\": \"" SPVL_VERSION "\", \"devices\": [", "]}", "\n]}\n"};
