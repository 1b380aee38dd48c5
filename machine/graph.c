/* What waits for what: through registers, flags and memory, within a pass and from earlier ones. */
#include "machine/accesses.h"
#include "machine/latency.h"

#include <math.h>
#include <string.h>

/* Until the whole pass is known, an edge may name a register, or an instruction for its store. */
enum {
    FROM_REGISTER = 1 << 28,
    FROM_STORE = 1 << 29,
    FROM_STORE_ADDRESS = 1 << 30,
};

struct builder {
    struct workspace *workspace;
    uint32_t writers[LOOP_REGISTERS]; /* the node that last wrote each */
    uint32_t *stores;                 /* each instruction's NODE_STORE, which follows its address */
    uint32_t index;
    const struct loop_instruction *instruction;
    struct instruction_cost *cost;
    uint32_t load; /* its node, or NO_NODE */
};

static double latency_of(struct builder *builder, const struct end_name *source,
                         enum input_role role, const struct end_name *destination)
{
    return latency_between(builder->workspace, builder->index, source, role, destination);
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
    node->latency = node->latency < cycles ? node->latency : cycles;
}

static void add_register_edge(struct builder *builder, unsigned number, double cycles)
{
    uint32_t writer = builder->writers[number];
    add_edge(builder, writer == NO_NODE ? FROM_REGISTER + number : writer, writer == NO_NODE,
             cycles);
}

static void add_input_edges(struct builder *builder, enum input_role role, double cycles)
{
    for (size_t i = 0; i < builder->instruction->input_count; i++)
        if (builder->instruction->inputs[i].role == role)
            add_register_edge(builder, builder->instruction->inputs[i].number, cycles);
}

/* From a store's data to where a load from the cache would have it. The rows of a store that can
 * be renamed say nothing of the other case. */
static double forwarding_cycles(struct builder *builder, const struct loop_instruction *store)
{
    const struct workspace *workspace = builder->workspace;
    double cycles = workspace->machine->facts[FACT_STORE_FORWARDING];
    for (size_t i = 0; i < store->input_count && store->form && store->is_vector; i++) {
        const struct form_latency *row = machine_form_latency(store->form, &store->inputs[i].end,
                                                              &store->store.end, DATA_ORDINARY);
        if (store->inputs[i].role == INPUT_VALUE && row && !isnan(row->cycles))
            cycles = row->cycles + workspace->load_latency;
    }
    return latency_in_whole_cycles(isnan(cycles) ? workspace->load_latency : cycles);
}

static void add_forwarding(struct builder *builder, struct forwarding found)
{
    struct workspace *workspace = builder->workspace;
    const double *facts = workspace->machine->facts;
    double cycles = forwarding_cycles(builder, &workspace->body->instructions[found.store]);
    if (found.meeting == MEETING_RENAMED) {
        cycles = fmax(0, facts[FACT_STORE_FORWARDING_SAME_ADDRESS]);
    } else if (found.meeting == MEETING_FORWARDED && builder->instruction->is_update) {
        cycles = fmin(cycles, facts[FACT_STORE_FORWARDING_UPDATE] - 1);
    } else if (found.meeting == MEETING_ALIAS) {
        cycles = workspace->load_latency + facts[FACT_PAGE_ALIASING_PENALTY];
    } else if (found.meeting == MEETING_FAILED) {
        cycles = fmax(cycles, facts[FACT_STORE_FORWARDING_FAILURE]);
        workspace->failed_loads += 1.0 / (found.passes > 1 ? found.passes : 1);
    }
    const struct access *load = &builder->instruction->load;
    if (found.meeting == MEETING_FORWARDED && load->spelling && load->stride != 0)
        workspace->may_be_renamed = (int)builder->index;
    if (isnan(facts[FACT_STORE_FORWARDING]))
        assumption_add(&workspace->prediction->assumptions, ASSUMED_FACT, (int)builder->index,
                       "store forwarding was not measured: it %s; `opsweep core` measures it",
                       found.meeting == MEETING_RENAMED ? "takes no time" : "is as fast as a load");
    cycles = latency_in_whole_cycles(cycles);
    add_edge(builder, FROM_STORE + found.store, found.passes, cycles);
    if (found.meeting != MEETING_RENAMED)
        add_edge(builder, FROM_STORE_ADDRESS + found.store, found.passes, cycles);
}

static double extra_load_latency(const struct builder *builder)
{
    const struct access *load = &builder->instruction->load;
    const struct workspace *workspace = builder->workspace;
    double across =
        workspace->machine->facts[FACT_LOAD_LATENCY_ACROSS_LINE] - workspace->load_latency;
    return load->extra_latency + (across > 0 ? across * access_crossing_share(load, LINE_SIZE) : 0);
}

static void add_load(struct builder *builder)
{
    struct workspace *workspace = builder->workspace;
    builder->load = add_node(builder, NODE_LOAD, THROUGH_MEMORY);
    struct forwarding found = forwarding_find(workspace, builder->index);
    builder->cost->is_forwarded = found.meeting >= MEETING_RENAMED;
    builder->cost->is_renamed = found.meeting == MEETING_RENAMED;
    double latency =
        builder->cost->is_renamed ? 0 : workspace->load_latency + extra_load_latency(builder);
    if (!builder->cost->is_renamed)
        add_input_edges(builder, INPUT_ADDRESS, latency);
    if (found.meeting != MEETING_NONE)
        add_forwarding(builder, found);
    workspace->nodes.items[builder->load].latency = latency;
}

static void add_result_edges(struct builder *builder, const struct end_name *destination)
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
    if (builder->load == NO_NODE)
        return;
    double cycles = latency_of(builder, &instruction->load.address_end, INPUT_ADDRESS, destination);
    builder->cost->latency = fmax(builder->cost->latency, cycles + instruction->load.extra_latency);
    /* A pointer that steps on does not wait for what it pointed to. */
    if (cycles < builder->workspace->load_latency / 2)
        add_input_edges(builder, INPUT_ADDRESS, cycles);
    else if (!isnan(cycles))
        add_edge(builder, builder->load, 0, fmax(0, cycles - builder->workspace->load_latency));
}

/* An instruction without a register to write, such as a branch, still waits for its inputs. */
static void add_bare_operation(struct builder *builder)
{
    double cycles =
        builder->instruction->store.size > 0 && !builder->instruction->is_update ? 0 : 1;
    add_node(builder, NODE_OPERATION, THROUGH_MEMORY);
    add_input_edges(builder, INPUT_VALUE, cycles);
    if (builder->load != NO_NODE)
        add_edge(builder, builder->load, 0, cycles);
}

/* The time of a plain store is part of the forwarding. */
static void add_store(struct builder *builder, uint32_t operation)
{
    const struct loop_instruction *instruction = builder->instruction;
    add_node(builder, NODE_STORE_ADDRESS, THROUGH_MEMORY);
    add_input_edges(builder, INPUT_ADDRESS, 0);
    builder->stores[builder->index] = add_node(builder, NODE_STORE, THROUGH_MEMORY);
    if (instruction->output_count == 0 || builder->load != NO_NODE)
        add_edge(builder, operation, 0, 0);
    else
        add_input_edges(builder, INPUT_VALUE, 0);
}

static void add_instruction(struct builder *builder)
{
    const struct loop_instruction *instruction = builder->instruction;
    if (instruction->synchronises) {
        uint32_t node = add_node(builder, NODE_SYNCHRONISATION, instruction->synchronised);
        add_register_edge(builder, instruction->synchronised, 1);
        builder->writers[instruction->synchronised] = node;
    }
    builder->load = NO_NODE;
    if (instruction->load.size > 0)
        add_load(builder);
    uint32_t first = (uint32_t)builder->workspace->nodes.count;
    for (size_t i = 0; i < instruction->output_count; i++) {
        add_node(builder, i == 0 ? NODE_OPERATION : NODE_RESULT, instruction->outputs[i].number);
        add_result_edges(builder, &instruction->outputs[i].end);
    }
    if (instruction->output_count == 0)
        add_bare_operation(builder);
    if (instruction->store.size > 0)
        add_store(builder, first);
    for (uint32_t i = 0; i < instruction->output_count; i++)
        builder->writers[instruction->outputs[i].number] = first + i;
}

/* Drops the edges from registers that the loop never writes. */
static void resolve(const struct builder *builder, struct node *node)
{
    struct edge *edges = builder->workspace->edges.items;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < node->edge_count; i++) {
        struct edge edge = edges[node->first_edge + i];
        if (edge.from >= FROM_STORE_ADDRESS)
            edge.from = builder->stores[edge.from - FROM_STORE_ADDRESS] - 1;
        else if (edge.from >= FROM_STORE)
            edge.from = builder->stores[edge.from - FROM_STORE];
        else if (edge.from >= FROM_REGISTER)
            edge.from = builder->writers[edge.from - FROM_REGISTER];
        if (edge.from != NO_NODE)
            edges[node->first_edge + kept++] = edge;
    }
    node->edge_count = kept;
    if (isnan(node->latency))
        node->latency =
            node->kind <= NODE_RESULT &&
            builder->workspace->prediction->costs.items[node->instruction].use_count > 0;
}

uint32_t graph_origin(const struct workspace *workspace, uint32_t node)
{
    enum {
        MOST_MOVES = 8
    };
    for (int moves = 0; moves < MOST_MOVES; moves++) {
        const struct node *own = &workspace->nodes.items[node];
        if (own->edge_count != 1 ||
            !workspace->prediction->costs.items[own->instruction].is_eliminated)
            break;
        node = workspace->edges.items[own->first_edge].from;
    }
    return node;
}

static void add_bypasses(struct workspace *workspace, const struct node *node)
{
    const struct loop_instruction *instructions = workspace->body->instructions;
    enum domain domain = instructions[node->instruction].domain;
    for (uint32_t i = 0; i < node->edge_count && domain != DOMAIN_NONE; i++) {
        struct edge *edge = &workspace->edges.items[node->first_edge + i];
        const struct node *origin = &workspace->nodes.items[graph_origin(workspace, edge->from)];
        if (origin->kind == NODE_OPERATION)
            edge->cycles += latency_of_bypass(workspace->machine,
                                              instructions[origin->instruction].domain, domain);
    }
}

void graph_build(struct workspace *workspace)
{
    const struct loop_body *body = workspace->body;
    struct builder builder = {
        workspace, .stores = workspace_scratch(workspace, body->count * sizeof(uint32_t))};
    memset(builder.writers, 0xff, sizeof builder.writers);
    workspace->nodes.count = workspace->edges.count = 0;
    workspace->failed_loads = 0;
    workspace->may_be_renamed = WHOLE_LOOP;
    workspace->load_latency = latency_in_whole_cycles(workspace->machine->load_latency);
    for (; builder.index < body->count; builder.index++) {
        builder.instruction = &body->instructions[builder.index];
        builder.cost = &workspace->prediction->costs.items[builder.index];
        builder.cost->latency = NAN;
        add_instruction(&builder);
    }
    ARRAY_EACH(node, &workspace->nodes)
        resolve(&builder, node);
    ARRAY_EACH(node, &workspace->nodes)
        add_bypasses(workspace, node);
}
