#include "schema/sample.h"

const char *rejection_reason(enum rejection rejection)
{
    static const char *const reasons[REJECTION_COUNT] = {
        [REJECTED_CONTEXT_SWITCH] = "context switch", [REJECTED_PAGE_FAULT] = "page fault",
        [REJECTED_BUSY_SIBLING] = "busy sibling",     [REJECTED_CLOCK_DRIFT] = "clock drift",
        [REJECTED_NOT_POSITIVE] = "interrupted",
    };
    return reasons[rejection];
}
