/* Reading and writing whole files. A function that can fail returns null, or a new string with the
 * cause. "-" is a standard stream. */
#ifndef SPVL_FILES_H
#define SPVL_FILES_H

#include <stdbool.h>
#include <stddef.h>

typedef struct Bytes {
    char *data; /* from malloc */
    size_t size;
} Bytes;

char *read_file(const char *path, Bytes *bytes);
/* The rest of an open file. Returns 0 or an errno. */
int read_all(int file, Bytes *bytes);

/* A regular file is replaced at once or not at all, and a link to it stays a link. With
 * `is_only_copy` the new contents reach the disk before the old ones go. */
char *write_file(const char *path, const void *data, size_t size, bool is_only_copy);

/* Creates the missing folders on the way to a file. */
char *make_parents(const char *path);

bool is_folder(const char *path);
bool is_same_file(const char *a, const char *b);
bool has_suffix(const char *path, const char *suffix);

#endif
