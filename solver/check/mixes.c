#include "solver/check/mixes.h"

double checked_mix_predict(const struct machine *machine, const struct checked_mix *mix,
                           struct prediction *prediction)
{
    struct loop_instruction instructions[CHECK_MIX_SIZE] = {{0}};
    for (size_t i = 0; i < CHECK_MIX_SIZE; i++)
        instructions[i].form = mix->forms[i];
    struct loop_body body = {instructions, CHECK_MIX_SIZE, mix->helpers, .is_unordered = true};
    machine_predict(machine, &body, DETAIL_CYCLES, prediction);
    return prediction->cycles;
}
