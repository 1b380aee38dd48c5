/* A snippet while it is being built: its code, its rehearsal, and what must be added around it. */
#pragma once

#include "planner/user/x86/rehearsal/walkers.h"
#include "planner/user/x86/template.h"

#define TOO_FAR "its data is more than 2 GiB from its SNIPPET-ADDRESS"

struct stage {
    const struct loop_request *request;
    struct user_snippet *snippet;
    struct start start; /* borrows from the request's */
    uint64_t address;   /* of the job's loop */
    struct survey survey;
    struct flow flow;
    struct template setup, body;
    struct buffer placed_setup, placed_body; /* as they are rehearsed */
    struct rehearsal rehearsal;
    struct walkers walkers;
    struct buffer slots;    /* at SLOTS_ADDRESS */
    struct buffer overlays; /* regions */
};

/* Begins a rehearsal of the set-up and the body, or of one of the flow's loops. */
void stage_open_rehearsal(struct stage *stage, enum snippet_shape shape,
                          const struct flow_loop *loop);
/* Returns the address of so many bytes, which start as `content` or else as zeros. */
uint64_t stage_add_slot(struct stage *stage, const void *content, size_t size);
/* Has the set-up keep the register's value, and returns where. */
uint64_t stage_save_register(struct stage *stage, int gpr);
/* Whether the registers and memory must be restored, with new data, for each iteration. */
bool stage_needs_new_data(const struct stage *stage);
/* Completes the snippet, whose body has been laid out. False if the set-up's data is out of reach.
 */
bool stage_finish(struct stage *stage);
void stage_free(struct stage *stage);
