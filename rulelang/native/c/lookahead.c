/* Looking to the end of an action of several steps, as lab/lookahead.py does. */
#include "lookahead.h"

enum { PATIENCE = 5, ENCOURAGED = 8, DOGGED = 20, MOST_CHANGES = 200, EFFORT = 120, ANSWERS = 8 };
enum { UNKNOWN, NO_CONTEST, CONTEST };

#define COUNT(actions) ((uint32_t)PyTuple_GET_SIZE(actions))
#define NTH PyTuple_GET_ITEM

static bool is_unfinished(Look *look, Glance *state) {
    int32_t question = header_in(state)->question;
    return (question >= 0 && look->contests[question] == CONTEST) || is_under_way(look, state) ||
           is_chance_in(state);
}

static PyObject *usual(Look *look, Glance *state) {
    PyObject *actions = actions_in(look, state);
    for (uint32_t i = COUNT(actions) - 1; i > 0; i--) {
        PyObject *action = NTH(actions, i);
        if (!has_values(action) && !(look->has_amounts && seat_in(state) >= 0 &&
                                     asks_amount(look, after(look, state, action), seat_in(state))))
            return action;
    }
    return NTH(actions, 0);
}

bool is_contest(Look *look, Glance *state) {
    const Header *header = header_in(state);
    char *known = look->contests + header->question;
    PyObject *actions = actions_in(look, state);
    if (*known || COUNT(actions) < (look->has_amounts ? 2U : 3U) || !look->has_standing)
        return *known == CONTEST;
    PyObject *way_out = usual(look, state);
    Glance *next = after(look, state, NTH(actions, NTH(actions, 0) == way_out));
    bool is_wide = COUNT(actions) > 2;
    for (int i = 0; i < LONGEST && asks_amount(look, next, header->seat); i++, is_wide = true)
        next = after(look, next, NTH(actions_in(look, next), 0));
    bool is_passed_on =
        header_in(next)->question == header->question && seat_in(next) != header->seat;
    if (is_passed_on && !header->is_mid_action)
        is_passed_on = !has_values(way_out) && same(slot_in(next, TURNS), slot_in(state, TURNS)) &&
                       worth(look, next, header->seat) == worth(look, state, header->seat);
    if (is_wide)
        *known = is_passed_on ? CONTEST : NO_CONTEST;
    return *known == CONTEST;
}

/* Unless it is to be whole, it stops at a seat other than this one and the active one. */
static Glance *settled(Look *look, Glance *state, int seat, bool is_whole) {
    for (int i = 0; i < LONGEST; i++) {
        look->effort--;
        int asked = seat_in(state);
        if (!is_unfinished(look, state) ||
            (!is_whole && asked >= 0 && asked != seat && asked != look->active))
            break;
        state = after(look, state, usual(look, state));
    }
    return state;
}

typedef struct {
    PyObject *actions[1 + ANSWERS];
    double values[1 + ANSWERS];
    int count, best;
} Outcomes;

static Outcomes outcomes(Look *look, Glance *state, bool is_whole) {
    PyObject *actions = actions_in(look, state);
    Outcomes some = {.actions = {usual(look, state)}, .count = 1};
    for (uint32_t i = 0; i < COUNT(actions); i += (COUNT(actions) + ANSWERS - 1) / ANSWERS)
        if (NTH(actions, i) != some.actions[0])
            some.actions[some.count++] = NTH(actions, i);
    size_t mark = look->passing.size;
    for (int i = 0, seat = seat_in(state); i < some.count; i++) {
        some.values[i] =
            worth(look, settled(look, after(look, state, some.actions[i]), seat, is_whole), seat);
        if (some.values[i] > some.values[some.best])
            some.best = i;
        let_go(&look->passing, mark);
    }
    return some;
}

PyObject *bid(Look *look, Glance *state) {
    Outcomes some = outcomes(look, state, true);
    double twice_enough = some.values[some.best] + some.values[0];
    int chosen = some.best;
    for (int i = some.count - 1; some.best && i >= 0; i--)
        if (2 * some.values[i] >= twice_enough && some.values[i] <= some.values[chosen])
            chosen = i;
    return some.actions[chosen];
}

static Line finish(Look *look, Glance *state, const Plan *plan, uint64_t used, int room);

static Line either(Look *look, Glance *state, const Plan *plan, uint64_t used, int room) {
    PyObject *actions = actions_in(look, state), *first = usual(look, state);
    Line taken = finish(look, after(look, state, first), plan, used, room);
    Line left =
        finish(look, after(look, state, NTH(actions, NTH(actions, 0) == first)), plan, used, room);
    int seat = seat_in(state);
    if (seat == look->seat) {
        Line better = left.value > taken.value ? left : taken;
        better.hope = Py_MAX(taken.hope, left.hope);
        return better;
    }
    double margin = worth(look, taken.end, seat);
    margin -= worth(look, left.end, seat);
    Line line = margin < 0 ? left : taken;
    double won_over = (margin < 0 ? taken : left).hope - fabs(margin) * 9 / 8 - 1;
    line.hope = Py_MAX(line.hope, won_over);
    line.involves_others = true;
    return line;
}

static PyObject *unplanned(Look *look, Glance *state, bool is_random) {
    bool is_own = seat_in(state) == look->seat;
    if (is_own && is_random) {
        PyObject *actions = actions_in(look, state);
        return NTH(actions, below(&look->generator, COUNT(actions)));
    }
    if (is_own || look->effort <= 0)
        return usual(look, state);
    Outcomes some = outcomes(look, state, false);
    return some.actions[some.best];
}

/* The one of some actions that has this text, or NULL. */
static PyObject *with_text(PyObject *actions, PyObject *text) {
    Py_hash_t hash = PyObject_Hash(text);
    for (uint32_t i = 0; i < COUNT(actions); i++)
        if (NTH(actions, i) == text)
            return text;
    for (uint32_t i = 0; i < COUNT(actions); i++)
        if (PyObject_Hash(NTH(actions, i)) == hash && !PyUnicode_Compare(NTH(actions, i), text))
            return NTH(actions, i);
    return NULL;
}

static Line planned(Look *look, Glance *state, const Plan *plan, uint64_t used, int room) {
    PyObject *actions = hold(look, &look->lasting, Py_NewRef(actions_in(look, state)));
    Choice choice = {seat_in(state), question_in(look, state), NULL};
    for (int i = 0; plan && !choice.action && i < plan->length; i++) {
        const Choice *meant = plan->choices + i;
        if (!(used >> i & 1) && meant->seat == choice.seat && meant->question == choice.question &&
            (choice.action = with_text(actions, meant->action)))
            used |= 1ULL << i;
    }
    if (!choice.action)
        choice.action = unplanned(look, state, !plan);
    Line line = finish(look, after(look, state, choice.action), plan, used, room);
    bool is_own = choice.seat == look->seat;
    int *first = is_own ? &line.plan : &line.answers;
    look->links = with_room(look, look->links, look->link_count, &look->link_room, sizeof(Step));
    look->links[look->link_count] = (Step){choice, actions, *first};
    *first = (int)look->link_count++;
    line.length += is_own;
    line.involves_others |= !is_own;
    return line;
}

static Line ending_at(Look *look, Glance *state) {
    double value = worth(look, state, look->seat);
    return (Line){state, value, value, false, NO_STEP, NO_STEP, 0};
}

static PyObject *chance_outcome(Look *look, Glance *state) {
    PyObject *tickets = hold(look, &look->passing,
                             PyObject_CallOneArg(look->chance_tickets, state_of(look, state)));
    uint32_t drawn = below(&look->generator, (uint32_t)PySequence_Size(tickets));
    return hold(look, &look->passing, PySequence_GetItem(tickets, drawn));
}

static Line finish(Look *look, Glance *state, const Plan *plan, uint64_t used, int room) {
    if (!room-- || !is_unfinished(look, state))
        return ending_at(look, state);
    PyObject *actions = actions_in(look, state), *action = NTH(actions, 0);
    int seat = seat_in(state);
    bool is_own = seat == look->seat, may_think = --look->effort > 0;
    if (seat < 0) {
        action = chance_outcome(look, state);
    } else if (may_think && is_contest(look, state)) {
        action = bid(look, state);
        is_own = false;
    } else if (look->contests[header_in(state)->question] == CONTEST) {
        action = usual(look, state);
    } else if (!is_own && look->active != seat && look->active != look->seat) {
        if (look->is_brief)
            return ending_at(look, state);
        action = usual(look, state);
        is_own = true;
    } else if (COUNT(actions) > 1) {
        return (COUNT(actions) == 2 && may_think ? either : planned)(look, state, plan, used, room);
    }
    Line line = finish(look, after(look, state, action), plan, used, room);
    line.involves_others |= !is_own;
    return line;
}

/* With no plan, the seat's choices are random. Only the line's end outlives the call. */
Line follow(Look *look, Glance *state, PyObject *action, const Plan *plan) {
    size_t mark = look->passing.size;
    if (PyErr_CheckSignals())
        fail(look);
    look->seat = seat_in(state);
    look->active = (int)whole(slot_in(state, ACTIVE));
    look->effort = EFFORT;
    Line line = finish(look, after(look, state, action), plan, 0, LONGEST);
    Py_INCREF(line.end);
    let_go(&look->passing, mark);
    hold(look, &look->passing, line.end);
    return line;
}

void add_choices(const Look *look, int link, Plan *plan) {
    for (; link != NO_STEP; link = look->links[link].next)
        plan->choices[plan->length++] = look->links[link].choice;
}

/* A plan, and the changes to it that have not been tried. */
typedef struct {
    Plan plan;
    struct Change {
        int place;
        PyObject *action;
    } *untried;
    uint32_t count;
} Changes;

static void list_changes(Look *look, Line guide, Changes *changes) {
    size_t most = 0;
    for (int link = guide.plan; link != NO_STEP; link = look->links[link].next)
        most += COUNT(look->links[link].actions);
    changes->untried = scratch(look, most * sizeof *changes->untried);
    changes->count = 0;
    changes->plan.length = 0;
    add_choices(look, guide.plan, &changes->plan);
    for (int link = guide.plan, place = 0; link != NO_STEP;
         link = look->links[link].next, place++) {
        Step step = look->links[link];
        for (uint32_t i = 0; i < COUNT(step.actions); i++)
            if (NTH(step.actions, i) != step.choice.action)
                changes->untried[changes->count++] = (struct Change){place, NTH(step.actions, i)};
    }
}

Line improved(Look *look, Glance *state, PyObject *action, Line guide, const double *to_beat) {
    if (!guide.length)
        return guide;
    Line best = guide;
    Changes changes;
    list_changes(look, guide, &changes);
    int patience = to_beat ? DOGGED : PATIENCE;
    for (int tried = 0; tried < MOST_CHANGES; tried++) {
        if (!patience-- || !changes.count || (to_beat && best.value > *to_beat))
            break;
        struct Change *entry = changes.untried + below(&look->generator, changes.count),
                      change = *entry;
        *entry = changes.untried[--changes.count];
        Choice *choice = changes.plan.choices + change.place;
        PyObject *before = choice->action;
        choice->action = change.action;
        size_t mark = look->passing.size;
        Line line = follow(look, state, action, &changes.plan);
        choice->action = before;
        if (line.value > best.value || (line.value == best.value && line.length < best.length))
            best = line;
        else
            let_go(&look->passing, mark);
        if (line.hope > guide.hope) {
            list_changes(look, guide = line, &changes);
            patience = to_beat ? DOGGED : ENCOURAGED;
        }
    }
    return best;
}

Line best_line(Look *look, Glance *state, PyObject *action, double now) {
    Line line = follow(look, state, action, NULL);
    if (line.length && line.hope == now && (line = follow(look, state, action, NULL)).hope == now)
        return line;
    return improved(look, state, action, line, line.value == now ? &now : NULL);
}
