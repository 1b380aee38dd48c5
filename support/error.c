#include "support/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

bool error_set(struct error *error, const char *format, ...)
{
    struct error written;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(written.message, sizeof written.message, format, arguments);
    va_end(arguments);
    *error = written;
    return false;
}

const char *error_remedy(int number)
{
    switch (number) {
    case EMFILE:
        return "; raise `ulimit -n`";
    case ENFILE:
        return "; close some programs, or raise fs.file-max";
    case EFBIG:
        return "; raise `ulimit -f`";
    case ENOMEM:
        return "; free some memory, or raise `ulimit -v` or `-d`";
    case EAGAIN:
        return "; raise `ulimit -u`, `-v` or `-d`, or free some memory";
    case EDQUOT:
        return "; check that the disk has room within your quota";
    default:
        return "";
    }
}

bool error_set_errno(struct error *error, const char *format, ...)
{
    int cause = errno;
    struct error context;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(context.message, sizeof context.message, format, arguments);
    va_end(arguments);
    return error_set(error, "%s: %s%s", context.message, strerror(cause), error_remedy(cause));
}
