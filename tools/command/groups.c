#include "groups.h"
#include "print.h"

#include <stdlib.h>
#include <string.h>

int compare_text(const char *a, const char *b)
{
    return a == b ? 0 : !a ? -1 : !b ? 1 : strcmp(a, b);
}

static int compare_keys(const Group *a, const Group *b)
{
    int order = compare_text(a->kernel, b->kernel);
    order = order ? order : strcmp(a->rule, b->rule);
    order = order ? order : compare_text(a->slow_because, b->slow_because);
    return order ? order : compare_text(a->left_because, b->left_because);
}

static int compare_groups(const void *left, const void *right)
{
    const Group *a = left, *b = right;
    int order = compare_keys(a, b);
    return order ? order : (a->first > b->first) - (a->first < b->first);
}

/* Lines of different files have no order, so the file that came first stays. */
static bool has_earlier_line(const spvl_result *result, size_t a, size_t b)
{
    const char *file = spvl_finding_file(result, a), *other = spvl_finding_file(result, b);
    uint32_t line = spvl_finding_line(result, a), other_line = spvl_finding_line(result, b);
    return line && (!other_line || (line < other_line && !compare_text(file, other)));
}

Groups group_findings(const spvl_result *result)
{
    size_t count = spvl_finding_count(result);
    Groups groups = {.items = allocate(count, sizeof(Group))};
    for (size_t i = 0; i < count; i++) {
        groups.items[i] = (Group){spvl_finding_kernel(result, i),
                                  spvl_finding_rule(result, i),
                                  spvl_finding_left_because(result, i),
                                  spvl_finding_slow_because(result, i),
                                  .count = 1,
                                  .first = i};
    }
    qsort(groups.items, count, sizeof(Group), compare_groups);

    Group *last = NULL;
    for (size_t i = 0; i < count; i++) {
        Group next = groups.items[i];
        if (!last || compare_keys(last, &next)) {
            last = &groups.items[groups.count++];
            *last = next;
            continue;
        }
        last->count++;
        if (has_earlier_line(result, next.first, last->first))
            last->first = next.first;
    }
    return groups;
}
