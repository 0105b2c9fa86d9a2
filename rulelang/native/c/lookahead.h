/* The bots' inner loops: twins of lab/lookahead.py and lab/ranking.py, which give the reasons.
 *
 * They hold no reference of their own: `Look` holds them all, so a failure can jump straight out.
 */
#pragma once

#include "bridge.h"

enum { LONGEST = 60, NO_STEP = -1 };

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
    PyObject *end;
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

/* glances.c */
bool open_look(Look *look, PyObject *helpers, PyObject *traits, PyObject *world, PyObject *seed);
void close_look(Look *look);
_Noreturn void fail(Look *look);
void *with_room(Look *look, void *items, size_t count, size_t *room, size_t size);
PyObject *hold(Look *look, Held *held, PyObject *object);
void *scratch(Look *look, size_t size);
void let_go(Held *held, size_t from);
PyObject *own_state(Look *look, PyObject *state);
PyObject *actions_in(Look *look, PyObject *state);
PyObject *after(Look *look, PyObject *state, PyObject *action);
PyObject *question_in(Look *look, PyObject *state);
Value slot_in(PyObject *state, int address);
double worth(Look *look, PyObject *state, int seat);
bool is_under_way(Look *look, PyObject *state);
bool asks_amount(Look *look, PyObject *state, int seat);
bool asks_again(Look *look, PyObject *before, PyObject *later);
bool uses_chance(PyObject *before, PyObject *later);

/* lookahead.c */
void add_choices(const Look *look, int link, Plan *plan);
Line follow(Look *look, PyObject *state, PyObject *action, const Plan *plan);
Line improved(Look *look, PyObject *state, PyObject *action, Line guide, const double *to_beat);
Line best_line(Look *look, PyObject *state, PyObject *action, double now);
bool is_contest(Look *look, PyObject *state);
PyObject *bid(Look *look, PyObject *state);

/* For a state that has been through `own_state`. */
static inline const Header *header_in(PyObject *state) {
    return (const Header *)PyBytes_AS_STRING(ATTRIBUTE(state, packed));
}

static inline int seat_in(PyObject *state) { return header_in(state)->seat; }
static inline bool is_chance_in(PyObject *state) {
    return seat_in(state) < 0 && !header_in(state)->is_over;
}
static inline bool has_values(PyObject *action) {
    return PyTuple_GET_SIZE(ATTRIBUTE(action, values)) > 0;
}
