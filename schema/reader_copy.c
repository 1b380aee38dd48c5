#include "schema/reader_copy.h"

#include "support/file.h"
#include "support/memory.h"
#include "support/timer.h"

#include <pthread.h>
#include <signal.h>
#include <sys/param.h>
#include <unistd.h>

enum {
    /* A reader that has been suspended cannot notice a writer, so an idle one copies a file of up
     * to this size beforehand. */
    CHEAP_COPY_BYTES = 256 << 20,
    WRITE_VERSION_OFFSET = 18, /* in the file's header */
    WAL_VERSION = 2,
};

static const double watch_seconds = 0.1;
static const double idle_seconds = 1;

struct reader_copy {
    sqlite3_io_methods methods; /* first, so that the file's pointer to them leads here */
    const sqlite3_io_methods *real;
    sqlite3_file *file;
    pthread_t thread;
    pthread_mutex_t mutex; /* for the file and all below */
    pthread_cond_t ending;
    bool is_ending, is_locked, has_tried;
    double last_read;
    int descriptor; /* of the copy while it stands in for the file, else -1 */
    sqlite3_int64 size;
};

static struct reader_copy *enter(sqlite3_file *file)
{
    struct reader_copy *copy = (struct reader_copy *)file->pMethods;
    pthread_mutex_lock(&copy->mutex);
    return copy;
}

static int leave(struct reader_copy *copy, int code)
{
    pthread_mutex_unlock(&copy->mutex);
    return code;
}

static int read_page(sqlite3_file *file, void *data, int size, sqlite3_int64 offset)
{
    struct reader_copy *copy = enter(file);
    copy->last_read = timer_now();
    if (copy->descriptor < 0)
        return leave(copy, copy->real->xRead(file, data, size, offset));
    return leave(copy, pread(copy->descriptor, data, (size_t)size, offset) == size
                           ? SQLITE_OK
                           : SQLITE_IOERR_READ);
}

static int read_size(sqlite3_file *file, sqlite3_int64 *size)
{
    struct reader_copy *copy = enter(file);
    *size = copy->size;
    return leave(copy, copy->descriptor >= 0 ? SQLITE_OK : copy->real->xFileSize(file, size));
}

static int lock(sqlite3_file *file, int level)
{
    struct reader_copy *copy = enter(file);
    int code = copy->real->xLock(file, level);
    copy->is_locked |= code == SQLITE_OK;
    copy->last_read = timer_now();
    return leave(copy, code);
}

static void drop_copy(struct reader_copy *copy)
{
    if (copy->descriptor >= 0)
        close(copy->descriptor);
    copy->descriptor = -1;
}

/* The next transaction reads the file again. */
static int unlock(sqlite3_file *file, int level)
{
    struct reader_copy *copy = enter(file);
    if (level == SQLITE_LOCK_NONE) {
        copy->is_locked = copy->has_tried = false;
        drop_copy(copy);
    }
    return leave(copy, copy->real->xUnlock(file, level));
}

static bool should_copy(struct reader_copy *copy)
{
    const sqlite3_io_methods *real = copy->real;
    uint8_t version = 0;
    int is_awaited = 0;
    if (!copy->is_locked || copy->has_tried ||
        real->xRead(copy->file, &version, 1, WRITE_VERSION_OFFSET) != SQLITE_OK ||
        version == WAL_VERSION || real->xFileSize(copy->file, &copy->size) != SQLITE_OK ||
        real->xCheckReservedLock(copy->file, &is_awaited) != SQLITE_OK)
        return false;
    return is_awaited ||
           (copy->size <= CHEAP_COPY_BYTES && timer_now() - copy->last_read > idle_seconds);
}

/* Without room for the copy, the lock stays. */
static void move_to_copy(struct reader_copy *copy)
{
    copy->has_tried = true;
    copy->descriptor = file_open_temporary((uint64_t)copy->size);
    uint8_t chunk[1 << 16];
    for (sqlite3_int64 at = 0; copy->descriptor >= 0 && at < copy->size; at += (int)sizeof chunk) {
        int size = (int)MIN(copy->size - at, (int)sizeof chunk);
        if (copy->real->xRead(copy->file, chunk, size, at) != SQLITE_OK ||
            !file_send(copy->descriptor, chunk, (size_t)size))
            drop_copy(copy);
    }
    if (copy->descriptor >= 0)
        copy->real->xUnlock(copy->file, SQLITE_LOCK_NONE);
}

static void *watch(void *argument)
{
    struct reader_copy *copy = argument;
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, NULL);
    pthread_mutex_lock(&copy->mutex);
    while (!copy->is_ending) {
        struct timespec deadline = timer_deadline(watch_seconds);
        if (pthread_cond_timedwait(&copy->ending, &copy->mutex, &deadline) && should_copy(copy))
            move_to_copy(copy);
    }
    pthread_mutex_unlock(&copy->mutex);
    return NULL;
}

struct reader_copy *reader_copy_watch(sqlite3 *connection)
{
    sqlite3_file *file = NULL;
    sqlite3_file_control(connection, "main", SQLITE_FCNTL_FILE_POINTER, &file);
    if (!file || !file->pMethods)
        return NULL;
    struct reader_copy *copy = memory_allocate(1, sizeof *copy);
    *copy = (struct reader_copy){.methods = *file->pMethods,
                                 .real = file->pMethods,
                                 .file = file,
                                 .descriptor = -1,
                                 .mutex = PTHREAD_MUTEX_INITIALIZER,
                                 .ending = PTHREAD_COND_INITIALIZER};
    /* From version 3 on, SQLite may map the file and so pass xRead by. */
    copy->methods.iVersion = MIN(copy->methods.iVersion, 2);
    copy->methods.xRead = read_page;
    copy->methods.xFileSize = read_size;
    copy->methods.xLock = lock;
    copy->methods.xUnlock = unlock;
    if (pthread_create(&copy->thread, NULL, watch, copy) != 0) {
        free(copy);
        return NULL;
    }
    file->pMethods = &copy->methods;
    return copy;
}

void reader_copy_end(struct reader_copy *copy)
{
    if (!copy)
        return;
    pthread_mutex_lock(&copy->mutex);
    copy->is_ending = true;
    pthread_cond_signal(&copy->ending);
    pthread_mutex_unlock(&copy->mutex);
    pthread_join(copy->thread, NULL);
    copy->file->pMethods = copy->real;
    drop_copy(copy);
    free(copy);
}
