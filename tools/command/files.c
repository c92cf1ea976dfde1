#include "files.h"
#include "print.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_INPUT_SIZE = 256 << 20, MAX_LINKS = 40 };

int read_all(int file, Bytes *bytes)
{
    struct stat status;
    if (fstat(file, &status))
        return errno;
    if (status.st_size > MAX_INPUT_SIZE)
        return EFBIG;
    for (size_t capacity = 0;;) {
        if (bytes->size == capacity) {
            capacity = capacity ? capacity * 2 : (size_t)status.st_size + 4096;
            char *larger = realloc(bytes->data, capacity);
            if (!larger)
                return ENOMEM;
            bytes->data = larger;
        }
        ssize_t count = read(file, bytes->data + bytes->size, capacity - bytes->size);
        if (count <= 0)
            return count ? errno : 0;
        bytes->size += (size_t)count;
        if (bytes->size > MAX_INPUT_SIZE)
            return EFBIG;
    }
}

char *read_file(const char *path, Bytes *bytes)
{
    bool is_stream = !strcmp(path, "-");
    int file = is_stream ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
    int error = file < 0 ? errno : read_all(file, bytes);
    if (file >= 0 && !is_stream)
        close(file);
    if (error == EFBIG)
        return format("the input is over the size limit of %d MiB", MAX_INPUT_SIZE >> 20);
    return error ? format("cannot read: %s", strerror(error)) : NULL;
}

static int write_all(int file, const char *data, size_t size)
{
    while (size) {
        ssize_t count = write(file, data, size);
        if (count < 0)
            return errno;
        data += count;
        size -= (size_t)count;
    }
    return 0;
}

static int folder_length(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? (int)(slash - path) + 1 : 0;
}

/* Follows links to the name to replace, which need not exist. Null for a pipe or a device, and for
 * a link such as /dev/stdout that stands for an open file and not for its name. */
static char *name_to_replace(const char *path)
{
    char *name = format("%s", path);
    struct stat status, proc;
    for (int links = 0; links < MAX_LINKS; links++) {
        if (lstat(name, &status) || S_ISREG(status.st_mode))
            return name;
        char target[PATH_MAX] = "";
        if (readlink(name, target, sizeof target - 1) < 0 ||
            (!lstat("/proc/self", &proc) && proc.st_dev == status.st_dev))
            break;
        char *next = format("%.*s%s", *target == '/' ? 0 : folder_length(name), name, target);
        free(name);
        name = next;
    }
    free(name);
    return NULL;
}

static int inherit_permissions(int file, const char *name)
{
    struct stat old;
    if (stat(name, &old)) {
        mode_t mask = umask(0);
        umask(mask);
        return fchmod(file, 0666 & ~mask) ? errno : 0;
    }
    /* Only root may give a file away, so the new file may have to stay ours. */
    if (access(name, W_OK) ||
        (fchown(file, old.st_uid, old.st_gid) && errno != EPERM && errno != EINVAL))
        return errno;
    return fchmod(file, old.st_mode & 0777) ? errno : 0;
}

static int replace(const char *name, const void *data, size_t size, bool is_only_copy)
{
    /* An interrupt waits, so that it leaves no temporary file. */
    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);

    char *temporary = format("%.*s.spv-legalize-XXXXXX", folder_length(name), name);
    int file = mkstemp(temporary);
    int error = file < 0 ? errno : inherit_permissions(file, name);
    if (!error)
        error = write_all(file, data, size);
    if (!error && is_only_copy && fsync(file))
        error = errno;
    if (file >= 0 && close(file) && !error)
        error = errno;
    if (!error && rename(temporary, name))
        error = errno;
    if (error && file >= 0)
        unlink(temporary);
    free(temporary);

    sigprocmask(SIG_SETMASK, &before, NULL);
    return error;
}

static int write_through(const char *path, const void *data, size_t size)
{
    int file = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
    if (file < 0)
        return errno;
    int error = write_all(file, data, size);
    return close(file) && !error ? errno : error;
}

char *write_file(const char *path, const void *data, size_t size, bool is_only_copy)
{
    if (!strcmp(path, "-")) {
        int error = write_all(STDOUT_FILENO, data, size);
        return error ? format("cannot write to standard output: %s", strerror(error)) : NULL;
    }
    char *name = name_to_replace(path);
    int error = name ? replace(name, data, size, is_only_copy) : write_through(path, data, size);
    free(name);
    return error ? format("cannot write %s: %s", path, strerror(error)) : NULL;
}

char *make_parents(const char *path)
{
    char *error = NULL;
    for (const char *slash = path; !error && (slash = strchr(slash + 1, '/'));) {
        char *folder = format("%.*s", (int)(slash - path), path);
        if (mkdir(folder, 0777) && errno != EEXIST)
            error = format("cannot create %s: %s", folder, strerror(errno));
        free(folder);
    }
    return error;
}

bool is_folder(const char *path)
{
    struct stat status;
    return strcmp(path, "-") != 0 && !stat(path, &status) && S_ISDIR(status.st_mode);
}

bool is_same_file(const char *a, const char *b)
{
    struct stat first, second;
    return !stat(a, &first) && !stat(b, &second) && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

bool has_suffix(const char *path, const char *suffix)
{
    size_t length = strlen(path);
    return length >= strlen(suffix) && !strcasecmp(path + length - strlen(suffix), suffix);
}
