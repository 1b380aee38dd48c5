/* Edits of the statements that give writes their figures. */
#include "reports/patch/draft.h"

#include <string.h>

/* The arguments of X86WriteRes, and of every model's own multiclasses. */
enum argument {
    WRITE,
    RESOURCES,
    LATENCY,
    CYCLES,
    UOPS,
};

enum part {
    PART_LATENCY,
    PART_UOPS,
    PART_HOLDS,
    PART_COUNT,
};

struct voter {
    const struct sched_opcode *opcode;
    const struct wish *wish;
};

/* A write that a statement of the model's own file gives figures. */
struct editable {
    const struct sched_write *write;
    struct span statement;
    struct cost stock;
    struct cost derived; /* what it would be after the edits of what its statement refers to */
    ARRAY(struct voter) voters;
};

typedef ARRAY(struct editable) editable_list;

static struct cost *cost_of(const struct draft *draft, const struct sched_write *write)
{
    return &draft->costs[write - draft->schedule->writes.items];
}

static int by_line(const void *left, const void *right)
{
    const struct sched_write *one = ((const struct editable *)left)->write;
    const struct sched_write *other = ((const struct editable *)right)->write;
    int lines = one->location.line - other->location.line;
    return lines ? lines : (other->folded == one) - (one->folded == other);
}

/* In the order of the file, and so after what they refer to. A pair's plain write comes first. */
static void list_editable(const struct draft *draft, editable_list *list)
{
    ARRAY_EACH(write, &draft->schedule->writes) {
        if (write->parts.count > 0 || write->is_unsupported || !write->location.file ||
            !text_equal(write->location.file, draft->schedule->location.file))
            continue;
        struct span statement = td_statement(&draft->source, write->location.line);
        if (statement.end)
            *ARRAY_PUSH(list) =
                (struct editable){write, statement, *cost_of(draft, write), *cost_of(draft, write)};
    }
    if (list->count > 0)
        qsort(list->items, list->count, sizeof *list->items, by_line);
}

static void add_voters(const struct draft *draft, const editable_list *list)
{
    struct editable **of_write =
        memory_allocate(draft->schedule->writes.count + 1, sizeof(struct editable *));
    ARRAY_EACH(editable, list)
        of_write[editable->write - draft->schedule->writes.items] = editable;
    ARRAY_EACH(opcode, &draft->schedule->opcodes) {
        const struct request *request = &draft->requests[opcode - draft->schedule->opcodes.items];
        ARRAY_EACH(wish, &request->wishes) {
            const struct sched_write *write = wish->write;
            while (write->is_alias && write->parts.count == 1)
                write = write->parts.items[0];
            struct editable *editable = of_write[write - draft->schedule->writes.items];
            bool is_first = true;
            for (const struct wish *other = request->wishes.items; other < wish; other++)
                is_first &= other->write != wish->write;
            if (editable && is_first && !request->is_follower)
                *ARRAY_PUSH(&editable->voters) = (struct voter){opcode, wish};
        }
    }
    free(of_write);
}

static void take_part(struct cost *cost, const struct cost *other, enum part part)
{
    struct cost taken = part == PART_HOLDS ? *other : *cost;
    taken.latency = part == PART_LATENCY ? other->latency : cost->latency;
    taken.uops = part == PART_UOPS ? other->uops : cost->uops;
    *cost = taken;
}

/* The write as the voter would have it, beside the opcode's other writes. */
static struct cost choice_of(const struct draft *draft, const struct voter *voter,
                             const struct cost *now)
{
    struct timing timing = draft_timing(draft, schedule_list(voter->opcode), voter->wish->write);
    struct cost others = timing.cost;
    cost_add(&others, now, -1);
    wish_fit(voter->wish, &draft->setting, &timing);
    cost_add(&timing.cost, &others, -1);
    return timing.cost;
}

/* An opcode that real code uses counts for more: twice, if it is one in a thousand instructions. */
static double count_content(const struct draft *draft, const struct editable *editable,
                            enum part part)
{
    const struct cost *now = cost_of(draft, editable->write);
    double count = 0;
    ARRAY_EACH(voter, &editable->voters) {
        struct cost choice = choice_of(draft, voter, now);
        struct cost taken = *now;
        take_part(&taken, &choice, part);
        count += cost_equal(&taken, now) ? 1 + 1000 * voter->wish->share : 0;
    }
    return count;
}

static void vote(const struct draft *draft, const struct editable *editable, enum part part)
{
    struct cost *cost = cost_of(draft, editable->write);
    ARRAY(struct cost) candidates = {0};
    *ARRAY_PUSH(&candidates) = *cost;
    ARRAY_EACH(voter, &editable->voters) {
        struct cost choice = choice_of(draft, voter, cost);
        struct cost candidate = *cost;
        take_part(&candidate, &choice, part);
        bool is_new = candidate.uops >= 0;
        ARRAY_EACH(known, &candidates)
            is_new &= !cost_equal(known, &candidate);
        if (is_new)
            *ARRAY_PUSH(&candidates) = candidate;
    }
    size_t best = 0;
    double most = 0;
    for (size_t i = 0; i < candidates.count && candidates.count > 1; i++) {
        *cost = candidates.items[i];
        double content = count_content(draft, editable, part);
        best = content > most ? i : best;
        most = content > most ? content : most;
    }
    *cost = candidates.items[best];
    free(candidates.items);
}

static bool is_multiclass(const struct draft *draft, const struct editable *editable)
{
    return text_starts_with(buffer_text(&draft->source.text) + editable->statement.start, "defm");
}

static struct span value_of(const struct draft *draft, const struct editable *editable,
                            enum argument argument, const char *field)
{
    return is_multiclass(draft, editable)
               ? td_argument(&draft->source, editable->statement, argument)
               : td_field(&draft->source, editable->statement, field);
}

/* A figure may be a sum that holds another write's, as in `!add(LoadLatency, Other.Latency)`. */
static void follow_references(const struct draft *draft, const editable_list *list,
                              struct editable *editable)
{
    const struct td *source = &draft->source;
    struct span latency = value_of(draft, editable, LATENCY, "Latency");
    struct span uops = value_of(draft, editable, UOPS, "NumMicroOps");
    for (const struct editable *other = list->items; other < editable; other++) {
        const struct cost *now = cost_of(draft, other->write);
        if (now->latency == other->stock.latency && now->uops == other->stock.uops)
            continue;
        struct buffer name = {0};
        td_append_span(&name, source, td_statement_name(source, other->statement));
        if (td_find_word(source, latency, buffer_text(&name)).end)
            editable->derived.latency += now->latency - other->stock.latency;
        if (td_find_word(source, uops, buffer_text(&name)).end)
            editable->derived.uops += now->uops - other->stock.uops;
        buffer_free(&name);
    }
}

static void decide(struct draft *draft, const struct editable *editable)
{
    *cost_of(draft, editable->write) = editable->derived;
    for (enum part part = 0; part < PART_COUNT; part++)
        vote(draft, editable, part);
}

/* A write's figures as TableGen has them. */
struct lists {
    struct buffer resources, cycles;
    bool has_same_resources, has_same_holds;
};

static struct lists make_lists(struct draft *draft, const struct editable *editable)
{
    const struct cost *cost = cost_of(draft, editable->write);
    struct lists lists = {.has_same_holds = cost_has_same_holds(cost, &editable->stock)};
    lists.has_same_resources = resources_append_lists(
        &draft->resources, &lists.resources, &lists.cycles, cost, editable->write->resources);
    return lists;
}

static void free_lists(struct lists *lists)
{
    buffer_free(&lists->resources);
    buffer_free(&lists->cycles);
}

/* A field that the record lacks goes into `missing`. */
static void set_number(struct draft *draft, const struct editable *editable, const char *field,
                       int was, int now, struct buffer *missing)
{
    struct span value = td_field(&draft->source, editable->statement, field);
    if (was != now && value.end)
        td_change_number(&draft->source, value, now - was, now);
    else if (was != now)
        buffer_printf(missing, "  let %s = %d;\n", field, now);
}

static bool holds_any_longer(const struct cost *cost)
{
    for (size_t i = 0; i < cost->hold_count; i++)
        if (cost->holds[i].cycles > 1)
            return true;
    return false;
}

static void edit_record(struct draft *draft, const struct editable *editable)
{
    struct td *source = &draft->source;
    struct span statement = editable->statement;
    const struct cost *cost = cost_of(draft, editable->write);
    struct lists lists = make_lists(draft, editable);
    struct buffer missing = {0};
    set_number(draft, editable, "Latency", editable->derived.latency, cost->latency, &missing);
    struct span cycles = td_field(source, statement, draft->cycles_field);
    if (!lists.has_same_holds && !lists.has_same_resources)
        td_replace(source, td_argument(source, statement, editable->write->is_shared), "%s",
                   buffer_text(&lists.resources));
    if (!lists.has_same_holds && cycles.end)
        td_replace(source, cycles, "%s", buffer_text(&lists.cycles));
    else if (!lists.has_same_holds && holds_any_longer(cost))
        buffer_printf(&missing, "  let %s = %s;\n", draft->cycles_field,
                      buffer_text(&lists.cycles));
    set_number(draft, editable, "NumMicroOps", editable->derived.uops, cost->uops, &missing);
    const char *end = buffer_text(&source->text) + statement.end;
    if (missing.size > 0)
        td_replace(source, (struct span){statement.end - 1, statement.end}, "%s%s}",
                   end[-1] == ';'    ? " {\n"
                   : end[-2] == '\n' ? ""
                                     : "\n",
                   buffer_text(&missing));
    buffer_free(&missing);
    free_lists(&lists);
}

/* Arguments that were left to their defaults are written out. */
static void edit_arguments(struct draft *draft, const struct editable *editable)
{
    struct td *source = &draft->source;
    const struct cost *cost = cost_of(draft, editable->write);
    struct lists lists = make_lists(draft, editable);
    struct span spans[UOPS + 1];
    size_t given = 0;
    for (enum argument i = WRITE; i <= UOPS; i++)
        given += (spans[i] = td_argument(source, editable->statement, i)).end > 0;
    bool rewrites_lists = !lists.has_same_holds || given <= CYCLES;
    if (rewrites_lists && !lists.has_same_resources)
        td_replace(source, spans[RESOURCES], "%s", buffer_text(&lists.resources));
    if (given > LATENCY && cost->latency != editable->derived.latency)
        td_change_number(source, spans[LATENCY], cost->latency - editable->derived.latency,
                         cost->latency);
    if (given > CYCLES && rewrites_lists)
        td_replace(source, spans[CYCLES], "%s", buffer_text(&lists.cycles));
    if (given > UOPS && cost->uops != editable->derived.uops)
        td_replace(source, spans[UOPS], "%d", cost->uops);
    struct span end = {spans[given - 1].end, spans[given - 1].end};
    bool needs_uops = given <= UOPS && cost->uops != editable->derived.uops;
    if (given <= LATENCY)
        td_replace(source, end, ", %d", cost->latency);
    if (given <= CYCLES && (needs_uops || !lists.has_same_holds || !lists.has_same_resources))
        td_replace(source, end, ", %s", buffer_text(&lists.cycles));
    if (needs_uops)
        td_replace(source, end, ", %d", cost->uops);
    free_lists(&lists);
}

static void append_alone(struct buffer *text, struct draft *draft, const struct editable *editable)
{
    const struct cost *cost = cost_of(draft, editable->write);
    struct lists lists = make_lists(draft, editable);
    buffer_printf(text, "%sdefm : X86WriteRes<%s, %s, %d, %s, %d>;", text->size > 0 ? "\n" : "",
                  editable->write->name, buffer_text(&lists.resources), cost->latency,
                  buffer_text(&lists.cycles), cost->uops);
    free_lists(&lists);
}

/* Atom's multiclass takes a second list of resources where the others take a latency. */
static bool has_usual_arguments(const struct draft *draft, const struct editable *editable)
{
    const char *text = buffer_text(&draft->source.text);
    struct span resources = td_argument(&draft->source, editable->statement, RESOURCES);
    struct span latency = td_argument(&draft->source, editable->statement, LATENCY);
    return resources.end && text[resources.start] == '[' &&
           (!latency.end || text[latency.start] != '[');
}

/* A pair's multiclass adds a load to the plain write. If that does not suit, the pair is parted. */
static void edit_multiclass(struct draft *draft, const struct editable *plain,
                            struct editable *folded)
{
    const struct cost *cost = cost_of(draft, plain->write);
    bool is_changed = !cost_equal(cost, &plain->derived);
    bool is_parted = is_changed && !has_usual_arguments(draft, plain);
    if (folded) {
        cost_add(&folded->derived, cost, 1);
        cost_add(&folded->derived, &plain->stock, -1);
        folded->derived.latency += cost->latency - plain->stock.latency;
        decide(draft, folded);
        is_parted |= !cost_equal(cost_of(draft, folded->write), &folded->derived);
    }
    struct buffer text = {0};
    if (is_parted)
        append_alone(&text, draft, plain);
    if (is_parted && folded)
        append_alone(&text, draft, folded);
    if (is_parted)
        td_replace(&draft->source, plain->statement, "%s", buffer_text(&text));
    else if (is_changed)
        edit_arguments(draft, plain);
    buffer_free(&text);
}

/* Any other statement of several writes, as in a `foreach`, is left alone. */
void draft_edit_writes(struct draft *draft)
{
    editable_list list = {0};
    list_editable(draft, &list);
    add_voters(draft, &list);
    for (size_t i = 0, count = 0; i < list.count; i += count) {
        struct editable *first = &list.items[i];
        count = 1;
        while (i + count < list.count && first[count].statement.start == first->statement.start)
            count++;
        bool is_pair =
            count == 2 && first->write->folded == first[1].write && is_multiclass(draft, first);
        if (count > 1 && !is_pair)
            continue;
        follow_references(draft, &list, first);
        decide(draft, first);
        if (is_multiclass(draft, first))
            edit_multiclass(draft, first, is_pair ? first + 1 : NULL);
        else if (!cost_equal(cost_of(draft, first->write), &first->derived))
            edit_record(draft, first);
    }
    ARRAY_EACH(editable, &list)
        free(editable->voters.items);
    free(list.items);
}
