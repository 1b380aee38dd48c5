/* Wall-clock time, for progress and waiting. Measurements do not use it. */
#pragma once

#include <time.h>

/* Seconds from an arbitrary start; never goes back. */
double timer_now(void);
/* May end early on a signal. */
void timer_sleep(double seconds);
/* So many seconds from now, as the timed waits of pthreads take it. */
struct timespec timer_deadline(double seconds);
