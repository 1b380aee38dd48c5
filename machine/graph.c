/* What waits for what: through registers, flags and memory, within a pass and from earlier ones. */
#include "machine/forwarding.h"
#include "machine/workspace.h"

#include <math.h>
#include <string.h>

/* Until the whole pass is known, an edge may name a register, or an instruction for its store. */
enum {
    FROM_REGISTER = 1 << 29,
    FROM_STORE = 1 << 30,
};

struct builder {
    struct workspace *workspace;
    uint32_t writers[LOOP_REGISTERS]; /* the node that last wrote each */
    uint32_t *stores;                 /* each instruction's NODE_STORE */
    uint32_t index;
    const struct loop_instruction *instruction;
    struct instruction_cost *cost;
    uint32_t load;       /* its node, or NO_NODE */
    double load_latency; /* from the address to that node */
};

/* A core counts whole cycles, so what is this near to a whole number is the meter's noise. */
static double in_whole_cycles(double cycles)
{
    double whole = (double)(int64_t)(cycles + 0.5);
    return fabs(cycles - whole) < 0.2 ? whole : cycles;
}

/* For a pair without a figure: the slowest of the form's other pairs that are of its kind. */
static double guess_latency(struct builder *builder, bool is_from_address)
{
    const struct machine_form *form = builder->instruction->form;
    double cycles = NAN;
    for (size_t i = 0; form && i < form->latencies.count; i++) {
        const struct form_latency *row = &form->latencies.items[i];
        if (row->data <= DATA_SMALL && !row->is_upper_bound &&
            (strchr(row->source.text, '.') != NULL) == is_from_address)
            cycles = fmax(cycles, row->cycles);
    }
    if (!isnan(cycles))
        return cycles;
    if (form)
        assumption_add(&builder->workspace->prediction->assumptions, ASSUMED_FIGURE,
                       (int)builder->index, "a latency of `%s` is unknown: one cycle", form->name);
    return is_from_address ? fmax(0, builder->workspace->machine->facts[FACT_L1_LATENCY]) + 1 : 1;
}

/* NAN if the destination does not wait for the source. */
static double latency_of(struct builder *builder, const struct end_name *source,
                         enum input_role role, const struct end_name *destination)
{
    const struct loop_instruction *instruction = builder->instruction;
    const struct form_latency *row =
        instruction->form
            ? machine_form_latency(instruction->form, source, destination,
                                   role == INPUT_OLD ? DATA_FALSE_DEPENDENCY : instruction->data)
            : NULL;
    if (row && row->is_independent)
        return NAN;
    if (row && !isnan(row->cycles))
        return row->is_eliminated ? 0 : in_whole_cycles(row->cycles);
    return role == INPUT_OLD ? NAN : in_whole_cycles(guess_latency(builder, role == INPUT_ADDRESS));
}

static uint32_t add_node(struct builder *builder, enum node_kind kind, int result)
{
    struct workspace *workspace = builder->workspace;
    *ARRAY_PUSH(&workspace->nodes) =
        (struct node){kind, builder->index, (uint32_t)workspace->edges.count, 0, result, NAN};
    return (uint32_t)workspace->nodes.count - 1;
}

/* To the newest node. */
static void add_edge(struct builder *builder, uint32_t from, uint32_t passes, double cycles)
{
    struct workspace *workspace = builder->workspace;
    if (isnan(cycles))
        return;
    struct node *node = &workspace->nodes.items[workspace->nodes.count - 1];
    *ARRAY_PUSH(&workspace->edges) = (struct edge){from, passes, cycles};
    node->edge_count++;
    node->latency = fmin(node->latency, cycles);
}

static void add_register_edge(struct builder *builder, unsigned number, double cycles)
{
    uint32_t writer = builder->writers[number];
    add_edge(builder, writer == NO_NODE ? FROM_REGISTER | number : writer, writer == NO_NODE,
             cycles);
}

static void add_address_edges(struct builder *builder, double cycles)
{
    for (size_t i = 0; i < builder->instruction->input_count; i++)
        if (builder->instruction->inputs[i].role == INPUT_ADDRESS)
            add_register_edge(builder, builder->instruction->inputs[i].number, cycles);
}

static double latency_from_address(struct builder *builder, const struct access *access,
                                   const struct end_name *destination)
{
    return latency_of(builder, &access->address_end, INPUT_ADDRESS, destination);
}

static void add_load(struct builder *builder)
{
    const struct loop_instruction *instruction = builder->instruction;
    struct workspace *workspace = builder->workspace;
    builder->load_latency = fmax(0, in_whole_cycles(workspace->machine->facts[FACT_L1_LATENCY]));
    builder->load = add_node(builder, NODE_LOAD, THROUGH_MEMORY);
    struct forwarding forwarding;
    bool is_forwarded = forwarding_find(workspace, builder->index, &forwarding);
    builder->cost->is_forwarded = is_forwarded;
    builder->cost->is_renamed = is_forwarded && forwarding.is_renamed;
    double latency = builder->load_latency + instruction->load.extra_latency;
    if (!builder->cost->is_renamed)
        add_address_edges(builder, latency);
    if (is_forwarded)
        add_edge(builder, FROM_STORE | forwarding.store, forwarding.passes,
                 in_whole_cycles(forwarding.cycles));
    workspace->nodes.items[builder->load].latency = builder->cost->is_renamed ? 0 : latency;
}

static void add_value_edges(struct builder *builder, const struct end_name *destination)
{
    const struct loop_instruction *instruction = builder->instruction;
    for (size_t i = 0; i < instruction->input_count; i++) {
        const struct register_use *input = &instruction->inputs[i];
        if (input->role == INPUT_ADDRESS)
            continue;
        double cycles = latency_of(builder, &input->end, input->role, destination);
        builder->cost->latency = fmax(builder->cost->latency, cycles);
        add_register_edge(builder, input->number, cycles);
    }
}

static void add_result_edges(struct builder *builder, const struct register_use *output)
{
    const struct loop_instruction *instruction = builder->instruction;
    add_value_edges(builder, &output->end);
    if (builder->load == NO_NODE)
        return;
    double cycles = latency_from_address(builder, &instruction->load, &output->end);
    builder->cost->latency = fmax(builder->cost->latency, cycles + instruction->load.extra_latency);
    if (!isnan(cycles))
        add_edge(builder, builder->load, 0, fmax(0, cycles - builder->load_latency));
}

/* An instruction without a register to write, such as a branch, still waits for its inputs. */
static void add_bare_operation(struct builder *builder)
{
    const struct loop_instruction *instruction = builder->instruction;
    add_node(builder, NODE_OPERATION, THROUGH_MEMORY);
    for (size_t i = 0; i < instruction->input_count; i++)
        if (instruction->inputs[i].role == INPUT_VALUE)
            add_register_edge(builder, instruction->inputs[i].number, 1);
    if (builder->load != NO_NODE)
        add_edge(builder, builder->load, 0, 1);
}

/* The time of a plain store is part of the forwarding, so only what the form adds to it counts. */
static void add_store(struct builder *builder, uint32_t operation)
{
    const struct loop_instruction *instruction = builder->instruction;
    builder->stores[builder->index] = add_node(builder, NODE_STORE, THROUGH_MEMORY);
    if (builder->load != NO_NODE) {
        add_edge(builder, operation, 0, 0);
        return;
    }
    for (size_t i = 0; i < instruction->input_count; i++)
        if (instruction->inputs[i].role == INPUT_VALUE)
            add_register_edge(builder, instruction->inputs[i].number, 0);
}

static void add_instruction(struct builder *builder)
{
    const struct loop_instruction *instruction = builder->instruction;
    builder->load = NO_NODE;
    if (instruction->load.size > 0)
        add_load(builder);
    uint32_t first = (uint32_t)builder->workspace->nodes.count;
    for (size_t i = 0; i < instruction->output_count; i++) {
        add_node(builder, i == 0 ? NODE_OPERATION : NODE_RESULT, instruction->outputs[i].number);
        add_result_edges(builder, &instruction->outputs[i]);
    }
    if (instruction->output_count == 0)
        add_bare_operation(builder);
    if (instruction->store.size > 0)
        add_store(builder, first);
    for (uint32_t i = 0; i < instruction->output_count; i++)
        builder->writers[instruction->outputs[i].number] = first + i;
}

/* Drops the edges from registers that the loop never writes. */
static void resolve(struct builder *builder)
{
    ARRAY_EACH(node, &builder->workspace->nodes) {
        struct edge *edges = builder->workspace->edges.items;
        uint32_t kept = 0;
        for (uint32_t i = 0; i < node->edge_count; i++) {
            struct edge edge = edges[node->first_edge + i];
            if (edge.from & FROM_REGISTER)
                edge.from = builder->writers[edge.from - FROM_REGISTER];
            else if (edge.from & FROM_STORE)
                edge.from = builder->stores[edge.from - FROM_STORE];
            if (edge.from != NO_NODE)
                edges[node->first_edge + kept++] = edge;
        }
        node->edge_count = kept;
        if (isnan(node->latency))
            node->latency =
                builder->workspace->prediction->costs.items[node->instruction].use_count > 0;
    }
}

void graph_build(struct workspace *workspace)
{
    const struct loop_body *body = workspace->body;
    struct builder builder = {
        workspace, .stores = workspace_scratch(workspace, body->count * sizeof(uint32_t))};
    memset(builder.writers, 0xff, sizeof builder.writers);
    workspace->nodes.count = workspace->edges.count = 0;
    for (; builder.index < body->count; builder.index++) {
        builder.instruction = &body->instructions[builder.index];
        builder.cost = &workspace->prediction->costs.items[builder.index];
        add_instruction(&builder);
    }
    resolve(&builder);
}
