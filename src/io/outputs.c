/* A set of output files that appear together or not at all. */
#include <etalon/image_files.h>

#include "base/fail.h"
#include "io/array.h"
#include "io/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* What writing to a path would really write to. */
typedef struct destination {
    char path[PATH_MAX]; /* after following symbolic links */
    size_t name_offset;  /* of the part after the last slash */
    int descriptor;      /* for /dev/stdout and its like; else -1 */
    bool exists;
    bool is_stream;    /* written in place: a device, a pipe or a descriptor */
    struct stat facts; /* of the file; of its folder if it does not exist */
} destination;

/* Opening such a path anew would lose the descriptor's position, and replacing its file would orphan it. */
static int named_descriptor(const char *path)
{
    static const char *const folders[] = {"/dev/fd/", "/proc/self/fd/"};
    for (size_t i = 0; i < ET_COUNT_OF(folders); i++) {
        if (strncmp(path, folders[i], strlen(folders[i])) != 0)
            continue;
        const char *digits = path + strlen(folders[i]);
        char *end;
        const long number = strtol(digits, &end, 10);
        if (end != digits && !*end && number >= 0 && number <= INT_MAX)
            return (int)number;
    }
    return -1;
}

static bool fail_with(int code)
{
    errno = code;
    return false;
}

/* Unlike realpath, it follows a link to a file that does not exist yet. */
static bool follow_links(const char *path, destination *target)
{
    enum {
        MAX_LINKS = 40
    };
    char link[PATH_MAX];
    size_t kept = 0;
    for (int followed = 0; followed <= MAX_LINKS; followed++) {
        if (kept + strlen(path) >= PATH_MAX)
            return fail_with(ENAMETOOLONG);
        memcpy(target->path + kept, path, strlen(path) + 1);
        const char *slash = strrchr(target->path, '/');
        target->name_offset = slash ? (size_t)(slash + 1 - target->path) : 0;
        target->descriptor = named_descriptor(target->path);
        const ssize_t length = target->descriptor < 0 ? readlink(target->path, link, sizeof link - 1) : -1;
        if (length < 0)
            return true;
        link[length] = '\0';
        path = link;
        kept = link[0] == '/' ? 0 : target->name_offset;
    }
    return fail_with(ELOOP);
}

static bool may(const char *path, int access)
{
    return faccessat(AT_FDCWD, path, access, AT_EACCESS) == 0;
}

static bool inspect(destination *target)
{
    if (target->descriptor >= 0) {
        target->exists = target->is_stream = true;
        if ((fcntl(target->descriptor, F_GETFL) & O_ACCMODE) == O_RDONLY)
            return fail_with(EBADF);
        return fstat(target->descriptor, &target->facts) == 0;
    }
    target->exists = stat(target->path, &target->facts) == 0;
    if (!target->exists && (errno != ENOENT || !target->path[target->name_offset]))
        return false;
    if (target->exists && S_ISDIR(target->facts.st_mode))
        return fail_with(EISDIR);
    target->is_stream = target->exists && !S_ISREG(target->facts.st_mode);
    if (target->exists && !may(target->path, W_OK))
        return false;
    if (target->is_stream)
        return true;
    char folder[PATH_MAX + 1];
    (void)snprintf(folder, sizeof folder, "%.*s.", (int)target->name_offset, target->path);
    return may(folder, W_OK | X_OK) && (target->exists || stat(folder, &target->facts) == 0);
}

/* Fails unless the target can be written. */
static et_status find_target(const char *path, destination *target, et_error *error)
{
    if (!path[0])
        return ET_FAIL(error, ET_ERROR_ARGUMENT, "the path of an output is empty");
    return follow_links(path, target) && inspect(target) ? ET_OK : et_file_fail(path, "write", error);
}

bool et_path_is_stream(const char *path)
{
    destination target = {0};
    return find_target(path, &target, NULL) == ET_OK && target.is_stream;
}

static bool write_to_end(int descriptor, et_span bytes)
{
    while (bytes.size > 0) {
        const ssize_t count = write(descriptor, bytes.data, bytes.size);
        if (count >= 0)
            bytes = (et_span){bytes.data + count, bytes.size - (size_t)count};
        else if (errno == EAGAIN) /* an inherited descriptor may not block */
            (void)poll(&(struct pollfd){descriptor, POLLOUT, 0}, 1, -1);
        else if (errno != EINTR)
            return false;
    }
    return true;
}

/* Writes everything, or fails with errno set. A closed pipe or a limit on file size raises no signal. */
static bool write_all(int descriptor, et_span bytes)
{
    sigset_t signals, previous;
    sigemptyset(&signals);
    sigaddset(&signals, SIGPIPE);
    sigaddset(&signals, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &signals, &previous);
    const bool written = write_to_end(descriptor, bytes);
    const int code = errno;
    if (!written && (code == EPIPE || code == EFBIG))
        (void)sigtimedwait(&signals, NULL, &(struct timespec){0, 0});
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    return written || fail_with(code);
}

typedef enum file_role {
    ROLE_INPUT,
    ROLE_RESERVED,
    ROLE_FILLED,
    ROLE_CLOSED /* committed, or never added in full */
} file_role;

enum {
    SIDE_NAME_BYTES = 64,
    MAX_NAME_TRIES = 1000
};

typedef struct entry {
    file_role role;
    struct stat facts; /* as in destination */
    bool exists, is_stream;
    int descriptor;
    et_bytes pending;         /* of a stream, until the commit */
    char *temporary, *backup; /* in the target's folder; empty while there is no such file */
    char *target;
    size_t name_offset;
    char path[]; /* as it was given; the three names above follow it */
} entry;

struct et_outputs {
    et_array entries;          /* of pointers, in the order of their adding */
    et_names by_file, by_path; /* the last entry of a file's key, and the last output of a path as given */
};

/* NULL past the end. */
static entry *entry_at(const et_outputs *outputs, size_t place)
{
    return place < outputs->entries.count ? ET_ITEMS(entry *, outputs->entries)[place] : NULL;
}

et_status et_outputs_create(et_outputs **outputs, et_error *error)
{
    ET_REQUIRE(error, outputs);
    *outputs = calloc(1, sizeof **outputs);
    return *outputs ? ET_OK : ET_OUT_OF_MEMORY(error);
}

static void remove_side_file(char *name)
{
    if (name[0])
        (void)unlink(name);
    name[0] = '\0';
}

void et_outputs_destroy(et_outputs *outputs)
{
    if (!outputs)
        return;
    entry *file;
    for (size_t i = 0; (file = entry_at(outputs, i)); i++) {
        remove_side_file(file->temporary);
        et_bytes_release(&file->pending);
        free(file);
    }
    et_block_release(&outputs->entries.block);
    et_names_release(&outputs->by_file);
    et_names_release(&outputs->by_path);
    free(outputs);
}

/* Equal for two paths of one file. One that does not exist yet is known by its folder and its name. */
typedef struct file_key {
    char text[PATH_MAX + 40];
    size_t length;
} file_key;

static void find_key(const destination *target, file_key *key)
{
    key->length = (size_t)snprintf(key->text, sizeof key->text, "%jx:%jx/%s", (uintmax_t)target->facts.st_dev,
                                   (uintmax_t)target->facts.st_ino,
                                   target->exists ? "" : target->path + target->name_offset);
}

static entry *append_entry(et_outputs *outputs, const char *path, const destination *target, file_role role)
{
    const size_t path_bytes = strlen(path) + 1, target_bytes = strlen(target->path) + 1;
    const size_t side_bytes = target->name_offset + SIDE_NAME_BYTES;
    entry *file = calloc(1, sizeof *file + path_bytes + target_bytes + 2 * side_bytes);
    if (!file)
        return NULL;
    *file = (entry){.role = role,
                    .facts = target->facts,
                    .exists = target->exists,
                    .is_stream = target->is_stream,
                    .descriptor = target->descriptor,
                    .name_offset = target->name_offset};
    memcpy(file->path, path, path_bytes);
    file->target = memcpy(file->path + path_bytes, target->path, target_bytes);
    file->temporary = file->target + target_bytes;
    file->backup = file->temporary + side_bytes;
    const size_t place = outputs->entries.count;
    if (et_array_append(&outputs->entries, (const void *)&file, sizeof(entry *), NULL) != ET_OK) {
        free(file);
        return NULL;
    }
    file_key key;
    find_key(target, &key);
    if (et_names_set(&outputs->by_file, key.text, key.length, place, NULL) == ET_OK &&
        (role == ROLE_INPUT || et_names_set(&outputs->by_path, path, strlen(path), place, NULL) == ET_OK))
        return file;
    file->role = ROLE_CLOSED;
    return NULL;
}

/* A device, such as /dev/null, takes any number of outputs. */
static entry *find_same_file(const et_outputs *outputs, const destination *target)
{
    file_key key;
    find_key(target, &key);
    entry *file = entry_at(outputs, et_names_find(&outputs->by_file, key.text, key.length));
    return file && file->role != ROLE_CLOSED && !S_ISCHR(target->facts.st_mode) ? file : NULL;
}

static et_status fail_on_input(const char *output, const char *input, et_error *error)
{
    return ET_FAIL(error, ET_ERROR_ARGUMENT, "%.400s: the output would overwrite the input %.400s", output,
                   input);
}

et_status et_outputs_protect(et_outputs *outputs, const char *path, et_error *error)
{
    ET_REQUIRE(error, outputs, path);
    destination input = {.exists = true};
    if (stat(path, &input.facts) != 0 || !S_ISREG(input.facts.st_mode))
        return ET_OK; /* nothing there can be lost */
    const entry *same = find_same_file(outputs, &input);
    if (same)
        return same->role == ROLE_INPUT ? ET_OK : fail_on_input(same->path, path, error);
    return append_entry(outputs, path, &input, ROLE_INPUT) ? ET_OK : ET_OUT_OF_MEMORY(error);
}

static et_status reserve(et_outputs *outputs, const char *path, entry **file, et_error *error)
{
    destination target = {0};
    ET_TRY(find_target(path, &target, error));
    const entry *same = find_same_file(outputs, &target);
    if (same && same->role == ROLE_INPUT)
        return fail_on_input(path, same->path, error);
    if (same)
        return ET_FAIL(error, ET_ERROR_ARGUMENT,
                       "%.400s: two outputs would go to this file (the other as %.400s)", path, same->path);
    *file = append_entry(outputs, path, &target, ROLE_RESERVED);
    return *file ? ET_OK : ET_OUT_OF_MEMORY(error);
}

et_status et_outputs_reserve(et_outputs *outputs, const char *path, et_error *error)
{
    ET_REQUIRE(error, outputs, path);
    entry *file;
    return reserve(outputs, path, &file, error);
}

/* The entry's address tells the files of one process apart. A killed process may have left the name behind.
 */
static void name_side_file(const entry *file, int attempt, const char *extension, char *name)
{
    (void)snprintf(name, file->name_offset + SIDE_NAME_BYTES, "%.*s.etalon-%x-%x-%d.%s",
                   (int)file->name_offset, file->target, (unsigned)getpid(), (unsigned)(uintptr_t)file,
                   attempt, extension);
}

/* Closes the descriptor, since some file systems report a full disk only then. */
static bool write_and_close(int descriptor, et_span bytes)
{
    const bool written = write_all(descriptor, bytes);
    const int code = errno;
    const bool closed = close(descriptor) == 0;
    if (!written)
        errno = code;
    return written && closed;
}

static bool write_temporary(entry *file, et_span bytes)
{
    const mode_t mode = file->exists ? file->facts.st_mode & ACCESSPERMS : DEFFILEMODE;
    int descriptor, attempt = 0;
    do {
        name_side_file(file, attempt, "new", file->temporary);
        descriptor = open(file->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    } while (descriptor < 0 && errno == EEXIST && ++attempt < MAX_NAME_TRIES);
    if (descriptor < 0) {
        file->temporary[0] = '\0';
        return false;
    }
    if (file->exists) {
        /* Only root can give a file away; others may still keep its group. Neither is worth failing for. */
        if (fchown(descriptor, file->facts.st_uid, file->facts.st_gid) != 0)
            (void)!fchown(descriptor, (uid_t)-1, file->facts.st_gid);
        (void)fchmod(descriptor, mode);
    }
    return write_and_close(descriptor, bytes);
}

et_status et_outputs_add_bytes(et_outputs *outputs, const char *path, const void *bytes, size_t size,
                               et_error *error)
{
    ET_REQUIRE(error, outputs, path);
    if (size)
        ET_REQUIRE(error, bytes);
    entry *file = entry_at(outputs, et_names_find(&outputs->by_path, path, strlen(path)));
    if (!file || file->role != ROLE_RESERVED)
        ET_TRY(reserve(outputs, path, &file, error));
    if (file->is_stream) {
        ET_TRY(et_bytes_append(&file->pending, bytes, size, error));
    } else if (!write_temporary(file, (et_span){bytes, size})) {
        const et_status status = et_file_fail(path, "write", error);
        remove_side_file(file->temporary);
        return status;
    }
    file->role = ROLE_FILLED;
    return ET_OK;
}

static bool write_stream(const entry *file)
{
    if (file->descriptor >= 0)
        return write_all(file->descriptor, et_bytes_span(&file->pending));
    const int descriptor = open(file->target, O_WRONLY | O_NOCTTY | O_CLOEXEC);
    return descriptor >= 0 && write_and_close(descriptor, et_bytes_span(&file->pending));
}

static bool awaits_rename(const entry *file)
{
    return file->role == ROLE_FILLED && !file->is_stream;
}

/* A second link keeps the old file until every rename has succeeded, where the file system has links. */
static bool replace(entry *file)
{
    if (file->exists) {
        name_side_file(file, 0, "old", file->backup);
        if (link(file->target, file->backup) != 0)
            file->backup[0] = '\0';
    }
    if (rename(file->temporary, file->target) != 0)
        return false;
    file->temporary[0] = '\0';
    return true;
}

static void undo_replace(entry *file)
{
    if (!file->exists)
        (void)unlink(file->target);
    else if (file->backup[0])
        (void)rename(file->backup, file->target);
    file->backup[0] = '\0'; /* if that failed, it is the only copy */
}

et_status et_outputs_commit(et_outputs *outputs, et_error *error)
{
    ET_REQUIRE(error, outputs);
    /* Streams first: they are the likeliest to fail. */
    entry *file;
    for (size_t i = 0; (file = entry_at(outputs, i)); i++)
        if (file->role == ROLE_FILLED && file->is_stream && !write_stream(file))
            return et_file_fail(file->path, "write", error);

    size_t done = 0;
    while ((file = entry_at(outputs, done)) && (!awaits_rename(file) || replace(file)))
        done++;
    const et_status status = file ? et_file_fail(file->path, "write", error) : ET_OK;
    for (size_t i = 0; status != ET_OK && i < done; i++)
        if (awaits_rename(entry_at(outputs, i)))
            undo_replace(entry_at(outputs, i));
    for (size_t i = 0; (file = entry_at(outputs, i)); i++) {
        remove_side_file(file->backup);
        if (file->role == ROLE_FILLED)
            file->role = ROLE_CLOSED;
    }
    return status;
}
