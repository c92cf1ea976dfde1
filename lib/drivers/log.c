#include "log.h"

#include "scan.h"
#include "settings.h"

#include <inttypes.h>
#include <stdio.h>

bool spvl__is_logging(void)
{
    return setting("SPV_LEGALIZE_LOG") && !setting_is("SPV_LEGALIZE_LOG", "0");
}

/* Text from a module, a source or a driver may go to a terminal. */
static void print_plain(const char *before, const char *text, size_t length)
{
    fputs(before, stderr);
    while (length) {
        char plain[256];
        size_t count = length < sizeof plain ? length : sizeof plain;
        for (size_t i = 0; i < count; i++)
            plain[i] = (char)(text[i] >= ' ' && text[i] <= '~' ? text[i] : '?');
        fwrite(plain, 1, count, stderr);
        text += count;
        length -= count;
    }
}

static void print_rules(const spvl_result *result)
{
    const char *last = NULL;
    for (size_t i = 0; i < spvl_finding_count(result); i++) {
        if (!spvl_finding_left_because(result, i) && spvl_finding_rule(result, i) != last)
            fprintf(stderr, " %s", last = spvl_finding_rule(result, i));
    }
}

static void print_kernels(const LogLine *line)
{
    fputs("; kernels:", stderr);
    if (is_spirv(line->module, line->module_size)) {
        for (Scan scan = {.module = line->module, .module_size = line->module_size};
             scan_next(&scan);) {
            if (scan_kernel_name(&scan))
                print_plain(" ", scan_kernel_name(&scan), strlen(scan_kernel_name(&scan)));
        }
        return;
    }
    const char *name = line->kernels ? line->kernels : "(unknown)";
    for (size_t length; *name; name += length + (name[length] == ';'))
        print_plain(" ", name, length = strcspn(name, ";"));
}

void spvl__log(const LogLine *line)
{
    if (!spvl__is_logging())
        return;
    char head[64];
    snprintf(head, sizeof head, "spv-legalize: %s %016" PRIx64, line->kind, line->hash);
    flockfile(stderr);
    fprintf(stderr, "%s: %s", head, line->outcome);
    if (line->is_rewritten)
        print_rules(line->result);
    if (line->reason)
        fprintf(stderr, ": %s", line->reason);
    if (line->detail && *line->detail)
        print_plain(": ", line->detail, strcspn(line->detail, "\n"));
    print_plain("; driver: ", line->driver, strlen(line->driver));
    print_kernels(line);
    putc('\n', stderr);
    for (size_t i = 0; i < spvl_finding_count(line->result); i++) {
        const char *because = spvl_finding_left_because(line->result, i);
        if (because)
            fprintf(stderr, "%s: warning: %s: left unfixed: %s\n", head,
                    spvl_finding_rule(line->result, i), because);
    }
    funlockfile(stderr);
}
