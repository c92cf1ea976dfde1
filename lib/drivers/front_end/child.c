#include "child.h"

#include "../settings.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { DEFAULT_SECONDS = 30, MAX_SECONDS = 86400 };

/* A program may have closed its standard streams, whose numbers the child's must be free to take.
 */
static int above_standard_streams(int descriptor)
{
    if (descriptor < 0 || descriptor > STDERR_FILENO)
        return descriptor;
    int moved = fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close(descriptor);
    return moved;
}

int child_file(Child *child, const void *bytes, size_t size)
{
    int file = above_standard_streams(memfd_create("spv-legalize", MFD_CLOEXEC));
    if (file >= 0 && pwrite(file, bytes, size, 0) == (ssize_t)size)
        text_add(&child->files, &file, sizeof file);
    else
        child->files.has_failed = true;
    if (child->files.has_failed && file >= 0)
        close(file);
    return file;
}

static int file_at(const Child *child, size_t offset)
{
    int file;
    memcpy(&file, child->files.data + offset, sizeof file);
    return file;
}

/* The environment is empty because the program's may hold include paths or preloaded libraries. */
static bool spawn(const Child *child, const int streams[3], pid_t *process)
{
    Text arguments = {0};
    char *end = child->words.data + child->words.size;
    for (char *word = child->words.data; word < end; word += strlen(word) + 1)
        text_add(&arguments, &word, sizeof word);
    text_add(&arguments, &(char *){NULL}, sizeof(char *));

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    int error = arguments.has_failed;
    for (int stream = 0; stream < 3; stream++)
        error |= posix_spawn_file_actions_adddup2(&actions, streams[stream], stream);
    for (size_t at = 0; at < child->files.size; at += sizeof(int))
        error |= posix_spawn_file_actions_adddup2(&actions, file_at(child, at), file_at(child, at));
    if (!error)
        error = posix_spawn(process, child->words.data, &actions, NULL, (void *)arguments.data,
                            (char *[]){NULL});
    posix_spawn_file_actions_destroy(&actions);
    text_free(&arguments);
    return !error;
}

static int64_t milliseconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static int64_t deadline_from_now(void)
{
    const char *text = setting("SPV_LEGALIZE_CLANG_SECONDS");
    long seconds = text ? strtol(text, NULL, 10) : 0;
    if (seconds <= 0)
        seconds = DEFAULT_SECONDS;
    return milliseconds_now() + 1000 * (int64_t)(seconds < MAX_SECONDS ? seconds : MAX_SECONDS);
}

static bool read_to_end(int descriptor, Text *text, int64_t deadline)
{
    for (int64_t left; !text->has_failed && (left = deadline - milliseconds_now()) > 0;) {
        char chunk[4096];
        if (poll(&(struct pollfd){.fd = descriptor, .events = POLLIN}, 1, (int)left) <= 0)
            continue;
        ssize_t size = read(descriptor, chunk, sizeof chunk);
        if (size > 0)
            text_add(text, chunk, (size_t)size);
        else if (!size || errno != EINTR)
            return !size;
    }
    return false;
}

/* A program that ignores SIGCHLD, or reaps every child, leaves us no status. The tools write
 * nothing if they fail. */
static const char *finish(pid_t process, int pipe, Text *output, const char *failure)
{
    bool is_done = read_to_end(pipe, output, deadline_from_now());
    if (!is_done)
        kill(process, SIGKILL);
    int status = 0;
    while (waitpid(process, &status, 0) < 0 && errno == EINTR)
        continue;
    if (!is_done)
        return output->has_failed ? OUT_OF_MEMORY : "the front end passed its time limit";
    return status || !output->size ? failure : NULL;
}

const char *child_run(Child *child, const void *input, size_t input_size, Text *output,
                      Text *diagnostics, const char *failure)
{
    const char *problem = "the front end could not be started";
    int ends[2], streams[3] = {child_file(child, input, input_size), -1, child_file(child, "", 0)};
    if (!child->words.has_failed && !child->files.has_failed && !pipe2(ends, O_CLOEXEC)) {
        pid_t process;
        streams[STDOUT_FILENO] = above_standard_streams(ends[1]);
        bool has_started = spawn(child, streams, &process);
        close(streams[STDOUT_FILENO]);
        if (has_started)
            problem = finish(process, ends[0], output, failure);
        close(ends[0]);
        lseek(streams[STDERR_FILENO], 0, SEEK_SET);
        read_to_end(streams[STDERR_FILENO], diagnostics, deadline_from_now());
    }
    for (size_t at = 0; at < child->files.size; at += sizeof(int))
        close(file_at(child, at));
    text_free(&child->words);
    text_free(&child->files);
    return problem;
}
