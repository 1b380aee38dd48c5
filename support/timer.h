/* Wall-clock time, for progress and waiting. Measurements do not use it. */
#pragma once

/* Seconds from an arbitrary start; never goes back. */
double timer_now(void);
/* May end early on a signal. */
void timer_sleep(double seconds);
