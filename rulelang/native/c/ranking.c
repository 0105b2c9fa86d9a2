/* Putting a seat's actions in order, and playing on greedily, as lab/ranking.py does. */
#include "lookahead.h"

enum { SAMPLES = 6, ENOUGH = 3, SHORTLIST = 4, REVISED = 5, FURTHEST = 200 };
typedef enum { IDLE_EXTRA, ONWARD, GAINFUL_EXTRA, WIN } Tier;

typedef struct {
    PyObject *action;
    Line line;
    double total, value;
    uint32_t lot, index;
    Tier tier;
    bool is_revised;
} Option;

/* `order` points into `all`, from the best to the worst. */
typedef struct {
    Option *all, **order;
    uint32_t count;
    double now;
} Options;

static const Plan NO_CHOICES;

static void find_lines(Look *look, Glance *world, const Plan *plan, Options *options) {
    Option *all = options->all, *end = all + options->count;
    if (!(plan->length || look->is_brief) || !is_under_way(look, world)) {
        for (Option *each = all; each < end; each++)
            each->line = best_line(look, world, each->action, options->now);
        return;
    }
    Plan rest = {.length = 0};
    for (int i = 0; i < plan->length; i++)
        if (rest.length < i || plan->choices[i].question != question_in(look, world))
            rest.choices[rest.length++] = plan->choices[i];
    for (Option *each = all; each < end; each++) {
        each->line = follow(look, world, each->action, &rest);
        each->is_revised = false;
    }
    uint32_t revised = !look->is_brief ? 1 : rest.length == plan->length ? REVISED : 0;
    for (uint32_t n = 0; n < revised && n < options->count; n++) {
        Option *next = NULL;
        for (Option *each = all; each < end; each++)
            if (!each->is_revised && (!next || each->line.hope > next->line.hope))
                next = each;
        next->line = improved(look, world, next->action, next->line, NULL);
        next->is_revised = true;
    }
}

static int compare(const void *first, const void *second) {
    const Option *one = *(Option *const *)first, *other = *(Option *const *)second;
    if (one->tier != other->tier)
        return one->tier > other->tier ? -1 : 1;
    if (one->value != other->value)
        return one->value > other->value ? -1 : 1;
    return (one->lot != other->lot ? one->lot < other->lot : one->index < other->index) ? -1 : 1;
}

static void sort(Look *look, Glance *world, Options *options) {
    for (uint32_t i = 0; i < options->count; i++) {
        Option *option = options->order[i];
        Glance *end = option->line.end;
        bool gains = option->value > options->now;
        option->index = i;
        option->tier = ONWARD;
        if (header_in(end)->is_over && gains)
            option->tier = WIN;
        else if (look->has_standing && asks_again(look, world, end))
            option->tier = gains ? GAINFUL_EXTRA : uses_chance(world, end) ? ONWARD : IDLE_EXTRA;
    }
    qsort(options->order, options->count, sizeof *options->order, compare);
}

static Options options_in(Look *look, Glance *world, const Plan *plan) {
    PyObject *actions = actions_in(look, world);
    size_t count = (size_t)PyTuple_GET_SIZE(actions);
    Option *all = scratch(look, count * (sizeof(Option) + sizeof(Option *)));
    Options options = {all, (Option **)(all + count), (uint32_t)count,
                       worth(look, world, seat_in(world))};
    look->is_brief = seat_in(world) != whole(slot_in(world, ACTIVE));
    for (size_t i = 0; i < count; i++) {
        all[i].action = PyTuple_GET_ITEM(actions, i);
        look->is_brief &= has_values(all[i].action);
    }
    find_lines(look, world, plan, &options);
    bool are_all_equal = look->is_brief;
    for (size_t i = 1; i < count; i++)
        are_all_equal &= all[i].line.value == all[0].line.value;
    if (are_all_equal) {
        look->is_brief = false;
        find_lines(look, world, plan, &options);
    }
    for (size_t i = 0; i < count; i++) {
        all[i].total = all[i].value = all[i].line.value;
        all[i].lot = below(&look->generator, 1 << 30);
        options.order[i] = all + i;
    }
    sort(look, world, &options);
    return options;
}

static bool is_doubtful(const Look *look, Glance *world, Line line) {
    return (line.involves_others && look->has_secrets) || uses_chance(world, line.end) ||
           header_in(line.end)->is_over;
}

static void try_elsewhere(Look *look, Glance *world, Options *options, PyObject *deals) {
    Option *doubtful[SHORTLIST], *leader = options->order[0];
    uint32_t onward = 0, doubts = 0;
    for (uint32_t i = 0; i < options->count; i++)
        onward += options->all[i].tier == ONWARD;
    for (uint32_t i = 0; i < SHORTLIST && i < options->count; i++)
        if (is_doubtful(look, world, options->order[i]->line) &&
            (onward > 1 || options->order[i]->tier != ONWARD))
            doubtful[doubts++] = options->order[i];
    bool is_steady = true;
    for (int count = 2; doubts && options->count > 1 && count <= SAMPLES; count++) {
        Glance *other =
            glance_at(look, hold(look, &look->passing, PyObject_CallFunction(deals, "i", count)));
        double luck = worth(look, other, seat_in(world)) - options->now;
        for (Option **each = doubtful; each < doubtful + doubts; each++) {
            Plan plan;
            plan.length = 0;
            add_choices(look, (*each)->line.plan, &plan);
            add_choices(look, (*each)->line.answers, &plan);
            (*each)->total += follow(look, other, (*each)->action, &plan).value - luck;
            (*each)->value = (*each)->total / count;
        }
        sort(look, world, options);
        is_steady &= options->order[0] == leader;
        if (is_steady && count == ENOUGH)
            break;
    }
}

static void read_plan(Look *look, PyObject *tuple, Plan *plan) {
    if (PyTuple_GET_SIZE(tuple) > LONGEST)
        fail(look);
    plan->length = (int)PyTuple_GET_SIZE(tuple);
    for (int i = 0; i < plan->length; i++) {
        Choice *choice = plan->choices + i;
        if (!PyArg_ParseTuple(PyTuple_GET_ITEM(tuple, i), "iOU", &choice->seat, &choice->question,
                              &choice->action))
            fail(look);
    }
}

static PyObject *with_plan(Look *look, PyObject *action, int link) {
    Plan plan;
    plan.length = 0;
    add_choices(look, link, &plan);
    PyObject *tuple = hold(look, &look->lasting, PyTuple_New(plan.length));
    for (int i = 0; i < plan.length; i++) {
        Choice choice = plan.choices[i];
        PyObject *item = Py_BuildValue("iOO", choice.seat, choice.question, choice.action);
        PyTuple_SET_ITEM(tuple, i, Py_NewRef(hold(look, &look->lasting, item)));
    }
    return hold(look, &look->lasting, PyTuple_Pack(2, action, tuple));
}

/* The arguments of `ranked`, with its deals and `most`, or of `play_on`, with its action and turns.
 */
typedef struct {
    PyObject *helpers, *traits, *world, *plan, *deals, *action, *seed;
    int most, turns;
} Request;

static PyObject *rank(Look *look, const Request *request, const Plan *plan) {
    Glance *world = glance_at(look, request->world);
    if (is_contest(look, world))
        return Py_BuildValue("[O]", with_plan(look, bid(look, world), NO_STEP));
    Options options = options_in(look, world, plan);
    try_elsewhere(look, world, &options, request->deals);
    PyObject *found = hold(look, &look->lasting, PyList_New(0));
    for (int i = 0; i < request->most && (uint32_t)i < options.count; i++)
        if (PyList_Append(found,
                          with_plan(look, options.order[i]->action, options.order[i]->line.plan)))
            return NULL;
    return Py_NewRef(found);
}

static PyObject *play(Look *look, const Request *request, const Plan *plan) {
    Glance *state = glance_at(look, request->world);
    int64_t first_turn = whole(slot_in(state, TURNS));
    state = follow(look, state, request->action, plan).end;
    for (int i = 0; i < FURTHEST && seat_in(state) >= 0; i++) {
        int64_t turns = whole(slot_in(state, TURNS)) - first_turn;
        if (turns < 0 || turns >= request->turns)
            break;
        PyObject *reached = Py_NewRef(state_of(look, state));
        let_go(&look->passing, 0);
        let_go(&look->lasting, 0);
        look->link_count = 0;
        state = glance_at(look, hold(look, &look->passing, reached));
        if (is_contest(look, state)) {
            look->is_brief = false;
            state = follow(look, state, bid(look, state), &NO_CHOICES).end;
        } else {
            state = options_in(look, state, &NO_CHOICES).order[0]->line.end;
        }
    }
    return Py_BuildValue("OL", state_of(look, state), look->steps);
}

typedef PyObject *Task(Look *look, const Request *request, const Plan *plan);

/* Not inlined, so that the jump leaves its caller's `Look` as it was last written. */
__attribute__((noinline)) static PyObject *guarded(Look *look, const Request *request, Task *task) {
    Plan plan;
    if (_setjmp(look->way_out))
        return NULL;
    read_plan(look, request->plan, &plan);
    return task(look, request, &plan);
}

static PyObject *answer(const Request *request, Task *task) {
    Look look = {0};
    bool is_open =
        open_look(&look, request->helpers, request->traits, request->world, request->seed);
    /* The states that are made form no circles, and all but one are soon freed. */
    bool was_collecting = PyGC_Disable();
    PyObject *result = is_open ? guarded(&look, request, task) : NULL;
    close_look(&look);
    if (was_collecting)
        PyGC_Enable();
    return result || PyErr_Occurred() ? result : Py_NewRef(Py_None);
}

PyObject *ranked(PyObject *module, PyObject *args) {
    (void)module;
    Request r = {0};
    if (!PyArg_ParseTuple(args, "O!O!OO!OiO", &PyTuple_Type, &r.helpers, &PyTuple_Type, &r.traits,
                          &r.world, &PyTuple_Type, &r.plan, &r.deals, &r.most, &r.seed))
        return NULL;
    return answer(&r, rank);
}

PyObject *play_on(PyObject *module, PyObject *args) {
    (void)module;
    Request r = {0};
    if (!PyArg_ParseTuple(args, "O!O!OUO!iO", &PyTuple_Type, &r.helpers, &PyTuple_Type, &r.traits,
                          &r.world, &r.action, &PyTuple_Type, &r.plan, &r.turns, &r.seed))
        return NULL;
    return answer(&r, play);
}
