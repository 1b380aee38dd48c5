#include "collector/perf/ring.h"

#include "collector/perf/system.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

int ring_open(struct ring *ring, int descriptor, size_t pages)
{
    size_t page = (size_t)getpagesize();
    uint8_t *start = perf_system->map(descriptor, (1 + pages) * page);
    if (start == MAP_FAILED)
        return errno;
    *ring = (struct ring){.control = (struct perf_event_mmap_page *)start,
                          .data = start + page,
                          .size = pages * page};
    /* Take the page faults now, when they spoil no sample. */
    ring->control->data_tail = 0;
    for (size_t offset = 0; offset < ring->size; offset += page)
        (void)*(const volatile uint8_t *)(ring->data + offset);
    return 0;
}

static void copy_out(const struct ring *ring, uint64_t position, void *target, size_t size)
{
    size_t offset = position & (ring->size - 1);
    size_t before_wrap = MIN(size, ring->size - offset);
    memcpy(target, ring->data + offset, before_wrap);
    memcpy((uint8_t *)target + before_wrap, ring->data, size - before_wrap);
}

static bool next_record(struct ring *ring, struct ring_record *record)
{
    uint64_t head = __atomic_load_n(&ring->control->data_head, __ATOMIC_ACQUIRE);
    uint64_t tail = ring->control->data_tail;
    if (head == tail)
        return false;
    copy_out(ring, tail, &record->header, sizeof record->header);
    size_t size = record->header.size;
    bool is_whole = head - tail <= ring->size && size >= sizeof record->header &&
                    size <= MIN(head - tail, sizeof *record);
    if (is_whole)
        copy_out(ring, tail, record, size);
    else
        ring->lost++;
    __atomic_store_n(&ring->control->data_tail, is_whole ? tail + size : head, __ATOMIC_RELEASE);
    return is_whole;
}

bool ring_next_sample(struct ring *ring, struct ring_record *record)
{
    while (next_record(ring, record)) {
        if (record->header.type == PERF_RECORD_SAMPLE)
            return true;
        if (record->header.type == PERF_RECORD_LOST)
            ring->lost += record->words[1]; /* after the event's id */
        else if (record->header.type == PERF_RECORD_LOST_SAMPLES)
            ring->lost += record->words[0];
    }
    return false;
}

void ring_close(struct ring *ring)
{
    size_t page = (size_t)getpagesize();
    if (ring->control)
        perf_system->unmap(ring->control, page + ring->size);
    *ring = (struct ring){0};
}
