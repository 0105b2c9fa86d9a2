/* The bots' inner loops: twins of lab/lookahead.py and lab/ranking.py, which give the reasons.
 *
 * They hold no reference of their own: `Look` holds them all, so a failure can jump straight out.
 */
#pragma once

#include "bridge.h"

enum { LONGEST = 60, NO_STEP = -1 };

/* A state that only the lookahead sees. It is counted as Python's objects are, but is far cheaper
 * to make than a `State`, and gets one only if Python is to see it. */
typedef struct Glance {
    PyObject_HEAD
    /* Where it came from and how, unless it was made from a `State`. */
    struct Glance *parent;
    PyObject *action;
    /* Its latest child that is still in use, and the one before itself. Neither is counted. */
    struct Glance *child, *sibling;
    /* Each is NULL until it is needed. */
    PyObject *state, *actions;
    size_t size, room;
    char packed[];
} Glance;

extern PyTypeObject GlanceType;

typedef struct {
    int seat;
    PyObject *question, *action;
} Choice;

/* A line is at most LONGEST steps long, so a word can tell which of its choices are used up. */
typedef struct {
    Choice choices[LONGEST];
    int length;
} Plan;

/* One link of a line's plan or answers, with all the actions that its player had. */
typedef struct {
    Choice choice;
    PyObject *actions;
    int next;
} Step;

typedef struct {
    Glance *end;
    double value, hope;
    bool involves_others;
    int plan, answers, length;
} Line;

typedef struct {
    PyObject **at;
    size_t size, room;
} Held;

typedef struct {
    PyObject *standing_name, *worth, *is_mid_pick, *asks_amount, *chance_tickets;
    int has_standing, has_amounts, has_picks, has_secrets;
    Interpreter *interpreter;
    /* The look's own desk, and the glance that is unpacked on it, if one is. */
    Desk *desk;
    const Glance *unpacked;
    int64_t standing;
    uint64_t generator;
    long long steps;
    bool is_brief;
    int seat, active, effort;
    /* For each entry: 0 until it is known whether it asks a contest, then 1 + the answer. */
    char *contests;
    /* `passing` is let go after each line, and `lasting` with the links. */
    Held passing, lasting;
    Step *links;
    size_t link_count, link_room;
    jmp_buf way_out;
} Look;

/* looks.c */
bool open_look(Look *look, PyObject *helpers, PyObject *traits, PyObject *world, PyObject *seed);
void close_look(Look *look);
_Noreturn void fail(Look *look);
void *with_room(Look *look, void *items, size_t count, size_t *room, size_t size);
void *hold(Look *look, Held *held, void *object);
void *scratch(Look *look, size_t size);
void let_go(Held *held, size_t from);

/* glances.c */
Glance *glance_at(Look *look, PyObject *state);
PyObject *state_of(Look *look, Glance *glance);
PyObject *actions_in(Look *look, Glance *glance);
Glance *after(Look *look, Glance *glance, PyObject *action);
double worth(Look *look, Glance *glance, int seat);

/* questions.c */
PyObject *question_in(Look *look, Glance *state);
Value slot_in(Glance *state, int address);
bool find_lead(Look *look, Glance *state, int seat, int64_t *lead);
bool is_under_way(Look *look, Glance *state);
bool asks_amount(Look *look, Glance *state, int seat);
bool asks_again(Look *look, Glance *before, Glance *later);
bool uses_chance(Glance *before, Glance *later);

/* lookahead.c */
void add_choices(const Look *look, int link, Plan *plan);
Line follow(Look *look, Glance *state, PyObject *action, const Plan *plan);
Line improved(Look *look, Glance *state, PyObject *action, Line guide, const double *to_beat);
Line best_line(Look *look, Glance *state, PyObject *action, double now);
bool is_contest(Look *look, Glance *state);
PyObject *bid(Look *look, Glance *state);

static inline const Header *header_in(Glance *state) { return (const Header *)state->packed; }

static inline int seat_in(Glance *state) { return header_in(state)->seat; }
static inline bool is_chance_in(Glance *state) {
    return seat_in(state) < 0 && !header_in(state)->is_over;
}
static inline bool has_values(PyObject *action) {
    return PyTuple_GET_SIZE(ATTRIBUTE(action, values)) > 0;
}
