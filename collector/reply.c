#include "collector/reply.h"

#include "isa/x86/listing.h"

#include <ctype.h>
#include <math.h>
#include <signal.h>
#include <string.h>

static bool is_plausible(const struct sample *sample)
{
    const double huge = 1e12;
    return sample->rejection < REJECTION_COUNT && !(fabs(sample->cycles) > huge) &&
           (sample->rejection != SAMPLE_ACCEPTED || sample->cycles > 0);
}

/* An interrupted reference loop can give any ratio; the sample is rejected, but must be stored. */
static double bounded(double value)
{
    const double limit = 1e6;
    return isnan(value) ? limit : fmax(fmin(value, limit), -limit);
}

static bool take_samples(const struct runner_reply *reply, struct claimed_job *job)
{
    if (reply->sample_count == 0 || reply->sample_count > SAMPLES_PER_ATTEMPT)
        return false;
    for (size_t i = 0; i < reply->sample_count; i++) {
        if (!is_plausible(&reply->samples[i]))
            return false;
        job->samples[i] = reply->samples[i];
        job->samples[i].drift = bounded(job->samples[i].drift);
        job->samples[i].probe = bounded(job->samples[i].probe);
    }
    job->sample_count = reply->sample_count;
    return true;
}

static void append_signal(struct buffer *text, int signal)
{
    const char *name = sigabbrev_np(signal);
    buffer_printf(text, "SIG%s", name ? name : "?");
}

static void append_place(struct buffer *text, const struct fault *fault,
                         const struct job_code *code)
{
    struct bytes part = fault->part == PART_SETUP    ? code->setup
                        : fault->part == PART_BODY   ? code->body
                        : fault->part == PART_REWIND ? code->rewind
                                                     : (struct bytes){0};
    if (fault->offset >= part.size) {
        buffer_printf(text, " at 0x%llx, outside the snippet",
                      (unsigned long long)fault->instruction_address);
        return;
    }
    buffer_append_text(text, " at `");
    listing_append_instruction(
        text, (struct bytes){part.data + fault->offset, part.size - fault->offset}, fault->offset);
    buffer_printf(text, "` (byte %u of the %s)", fault->offset,
                  fault->part == PART_SETUP ? "set-up code" : "loop");
}

static void describe_fault(struct buffer *text, const struct fault *fault,
                           const struct job_code *code)
{
    if (fault->signal == SIGPROF)
        buffer_printf(text, "hang: stopped after %d s", JOB_TIME_LIMIT_SECONDS);
    else
        append_signal(text, fault->signal);
    append_place(text, fault, code);
    if (fault->signal != SIGSEGV && fault->signal != SIGBUS)
        return;
    if (fault->code == SI_KERNEL)
        buffer_append_text(text, ": a privileged instruction, or a misaligned or non-canonical "
                                 "address");
    else
        buffer_printf(text, ", address 0x%llx", (unsigned long long)fault->data_address);
}

static void append_printable(struct buffer *text, const char *source, size_t limit)
{
    for (size_t i = 0; i < limit && isprint((unsigned char)source[i]); i++)
        buffer_append_byte(text, (uint8_t)source[i]);
}

void reply_apply(const struct runner_reply *reply, struct claimed_job *job)
{
    struct buffer text = {0};
    switch (reply->outcome) {
    case OUTCOME_MEASURED:
        if (take_samples(reply, job))
            return;
        buffer_append_text(&text, "the snippet overwrote its own results");
        break;
    case OUTCOME_FAULTED:
        describe_fault(&text, &reply->fault, &job->code);
        break;
    case OUTCOME_REFUSED:
        buffer_append_text(&text, "cannot be set up: ");
        append_printable(&text, reply->problem, sizeof reply->problem);
        break;
    case OUTCOME_KILLED:
        buffer_append_text(&text, "killed by ");
        append_signal(&text, reply->fault.signal);
        job->is_transient = true;
        break;
    default:
        buffer_printf(&text, "the snippet ended its process early, with exit status %d",
                      reply->exit_status);
    }
    job->error = (char *)text.data;
}
