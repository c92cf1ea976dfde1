#include "inputs.h"
#include "files.h"
#include "module_file.h"
#include "print.h"

#include <errno.h>
#include <fts.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

typedef struct Task {
    char *input, *output, *error;
    struct Task *next;
} Task;

/* All tasks are listed before any runs, so no output is taken for an input or overwrites one. */
typedef struct Plan {
    const Arguments *arguments;
    bool has_output_folder;
    Task *first, **end;
    void *outputs, *inputs; /* trees of paths; those of the inputs are resolved */
} Plan;

static int compare_paths(const void *a, const void *b)
{
    return strcmp(a, b);
}

/* False if the tree has the path already. */
static bool remember(void **tree, char *path)
{
    char **entry = tsearch(path, tree, compare_paths);
    if (!entry)
        die("out of memory");
    bool is_new = *entry == path;
    if (!is_new)
        free(path);
    return is_new;
}

/* `name` is the input's path inside an output folder. */
static void add_task(Plan *plan, const char *input, const char *name, char *error)
{
    const Arguments *a = plan->arguments;
    Task *task = *plan->end = allocate(1, sizeof *task);
    plan->end = &task->next;
    task->input = format("%s", input);
    task->error = error;
    if (error || (!a->in_place && !a->output))
        return;

    if (!plan->has_output_folder) {
        task->output = format("%s", a->in_place ? input : a->output);
        return;
    }
    task->output = format("%s/%s", a->output, name);
    if (is_source(input)) {
        char *source = task->output;
        task->output = format("%.*s.spv", (int)(strlen(source) - strlen(".cl")), source);
        free(source);
    }
    char *resolved = realpath(input, NULL);
    if (resolved)
        remember(&plan->inputs, resolved);
    if (!strcmp(input, "-"))
        task->error = format("it has no name to take in an output folder");
    else if (!remember(&plan->outputs, format("%s", task->output)))
        task->error = format("another input is written to %s", task->output);
}

static int compare_entries(const FTSENT **a, const FTSENT **b)
{
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

static void add_folder(Plan *plan, char *folder)
{
    Task **start = plan->end;
    FTS *walk = fts_open((char *[]){folder, NULL}, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR,
                         compare_entries);
    for (FTSENT *entry; walk && (entry = fts_read(walk));) {
        const char *path = entry->fts_path, *name = path + strlen(folder);
        if (entry->fts_info == FTS_DNR || entry->fts_info == FTS_ERR || entry->fts_info == FTS_NS)
            add_task(plan, path, NULL, format("cannot read: %s", strerror(entry->fts_errno)));
        else if (entry->fts_info == FTS_D && entry->fts_level && plan->has_output_folder &&
                 is_same_file(path, plan->arguments->output))
            fts_set(walk, entry, FTS_SKIP);
        else if ((entry->fts_info == FTS_F || entry->fts_info == FTS_SL) &&
                 (has_suffix(path, ".spv") || has_suffix(path, ".spvasm")))
            add_task(plan, path, name + strspn(name, "/"), NULL);
    }
    if (start == plan->end)
        add_task(plan, folder, NULL,
                 format("%s", walk ? "the folder holds no .spv or .spvasm file" : strerror(errno)));
    if (walk)
        fts_close(walk);
}

static bool has_output_folder(const Arguments *a)
{
    if (!a->output)
        return false;
    bool has_many = a->input_count > 1 || is_folder(a->inputs[0]);
    if (has_many && !is_folder(a->output) &&
        (!strcmp(a->output, "-") || has_suffix(a->output, ".spv") ||
         has_suffix(a->output, ".spvasm")))
        die("with several inputs, -o takes a folder");
    return has_many || is_folder(a->output) || has_suffix(a->output, "/");
}

static char *prepare_output(const Plan *plan, const Task *task)
{
    char *resolved = realpath(task->output, NULL);
    bool is_other_input = resolved && tfind(resolved, &plan->inputs, compare_paths) &&
                          !is_same_file(task->input, task->output);
    free(resolved);
    return is_other_input ? format("its output %s is another input", task->output)
                          : make_parents(task->output);
}

ExitCode visit_inputs(const Arguments *a, Visit *visit, void *context)
{
    Plan plan = {.arguments = a, .has_output_folder = has_output_folder(a), .end = &plan.first};
    for (int i = 0; i < a->input_count; i++) {
        const char *slash = strrchr(a->inputs[i], '/');
        if (is_folder(a->inputs[i]))
            add_folder(&plan, a->inputs[i]);
        else
            add_task(&plan, a->inputs[i], slash ? slash + 1 : a->inputs[i], NULL);
    }

    ExitCode worst = EXIT_CLEAN;
    for (Task *task = plan.first, *next; task; task = next) {
        if (!task->error && plan.has_output_folder)
            task->error = prepare_output(&plan, task);
        worst = worse(worst, visit(context, task->input, task->output, task->error));
        next = task->next;
        free(task->input);
        free(task->output);
        free(task->error);
        free(task);
    }
    tdestroy(plan.inputs, free);
    tdestroy(plan.outputs, free);
    return worst;
}
