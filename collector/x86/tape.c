#include "collector/x86/tape.h"

#include "isa/x86/state.h"

void tape_write(struct tape *tape, uint64_t trips, uint64_t long_trips)
{
    const uint64_t spreading_step = 13;
    const struct texture noise = {.mask = UINT32_MAX};
    static uint64_t draws;
    for (uint64_t i = 0; i < trips; i++) {
        uint64_t place = texture_word(&noise, draws++, 0) % (i + 1);
        tape->choices[i] = tape->choices[place];
        tape->choices[place] = (uint8_t)(i * spreading_step % STATE_TRIP_JITTERS +
                                         (i < long_trips ? STATE_TRIP_JITTERS : 0));
    }
}
