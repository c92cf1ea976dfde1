#include "features/declarations.h"
#include "ir/features.h"
#include "transform/report.h"

static bool has_just_rewritten(const Report *report)
{
    if (!report->findings.count)
        return false;
    const Finding *last = &report->findings.items[report->findings.count - 1];
    return last->rule == report->rule && !last->left_because;
}

void drop_feature(Module *m, const Feature *feature)
{
    bool was_declared = false;
    for (size_t i = 0; i < COUNT_OF(feature->capabilities) && feature->capabilities[i]; i++) {
        if (has_capability(m, feature->capabilities[i])) {
            drop_capability(m, feature->capabilities[i]);
            was_declared = true;
        }
    }
    for (size_t i = 0; i < COUNT_OF(feature->extensions) && feature->extensions[i]; i++) {
        if (has_extension(m, feature->extensions[i])) {
            drop_extension(m, feature->extensions[i]);
            was_declared = true;
        }
    }
    if (was_declared && !has_just_rewritten(m->report))
        report_rewrite(m, NULL);
}
