/* The instruction set, declared once for the interpreter, the verifier and the assembler.
 *
 * An instruction is its number and then its operands, each of 32 bits. A result comes first.
 *
 *   c  a cell: a slot, a register or a constant      n  a plain number
 *   *  a count, and so many cells                    j  where an instruction starts
 *   r  an action rule                                p  a point that coverage counts
 *   u  a function of UNARIES                         b  a function of BINARIES
 *
 * An IF jumps when its test comes to the truth value `n`. An instruction that ends in _AT has a
 * LOAD built in. */
#pragma once

/* clang-format off */
#define INSTRUCTIONS(X)                                                                            \
    /* The course of play */                                                                       \
    X(GIVE_UP, "") X(HALT, "") X(JUMP, "j") X(CALL, "j") X(RETURN, "") X(RESUME, "c")              \
    X(END_TURN, "cc") X(ARGUMENTS, "*") X(UNPACK, "c*") X(OFFER, "r*") X(OFFER_CARDS, "rc")        \
    X(REACH, "p")                                                                                  \
    /* Tests and loops */                                                                          \
    X(IF_TRUE, "cnj") X(IF_ITEMS, "cnj") X(IF_LESS, "ccnj") X(IF_BEFORE, "ccnj")                   \
    X(IF_SAME, "ccnj") X(IF_EQUAL, "ccnj") X(IF_MEET, "ccnj") X(IF_HAS, "ccnj")                    \
    X(IF_CONTAINS, "ccnj") X(NEXT_ITEM, "ccj") X(NEXT_CARD, "ccj") X(NEXT_WITH, "ccjnc")           \
    /* Budgets */                                                                                  \
    X(CHARGE, "n") X(CHARGE_ITEMS, "cn") X(CHARGE_CARDS, "cn") X(CHARGE_DEEP, "cn") X(DEEPER, "")  \
    /* Values */                                                                                   \
    X(COPY, "cc") X(LOAD, "ccn") X(STORE, "cnc") X(NEED, "c") X(BOUNDED, "c") X(ADD, "ccc")        \
    X(SUB, "ccc") X(MUL, "ccc") X(DIV, "ccc") X(MIN, "ccc") X(MAX, "ccc") X(UNARY, "ucc")          \
    X(BINARY, "bccc") X(RECALL, "cnn*j") X(REMEMBER, "cnn*")                                       \
    /* Lists. One that a loop makes is gathered on the stack. */                                   \
    X(LIST_OF, "c*") X(LENGTH, "cc") X(NTH, "ccc") X(NTH_AT, "cccn") X(FIELD, "ccc")                \
    X(ITEM, "ccc") X(WITH_ITEM, "cccc")                                                            \
    X(HEIGHT, "c") X(PUSH, "*") X(POP, "*") X(PUSH_ALL, "c") X(COLLECT, "cc") X(BEST, "ccn")       \
    /* Sets of cards */                                                                            \
    X(UNION, "ccc") X(INTER, "ccc") X(MINUS, "ccc") X(SINGLE, "cc") X(COUNT, "ccc")                \
    X(COUNT_AT, "ccnc") X(WEIGH, "ccc") X(MATCHING, "cccc") X(BEYOND, "ccccn")                     \
    /* Zones and chance */                                                                         \
    X(ZONE_OF, "cc") X(MOVE, "ccn") X(MOVE_SET, "ccn") X(MOVE_ALL, "ccn") X(EXCHANGE, "ccn")       \
    X(TRADE, "c") X(NEW_GROUP, "ccc") X(SHUFFLE, "c") X(SWEEP, "") X(DRAW, "cc") X(PICK, "cc")     \
    X(GROUP_OF, "ccc")

/* Most of these have the name of an operation of the IR, and do what it does. */
#define UNARIES(X)                                                                                 \
    X(abs) X(all_bounded) X(small) X(total) X(first) X(last) X(largest) X(smallest) X(distinct)    \
    X(digits) X(members) X(gather) X(merge) X(owner) X(in_order) X(by_place) X(bag) X(next_card)   \
    X(first_card) X(one_of_each) X(unlike) X(winners_by_scores) X(in_seat_order) X(all_cards_in)

#define BINARIES(X)                                                                                \
    X(mod) X(span) X(concat) X(without) X(common) X(subsets) X(last_items)                         \
    X(arranged) X(joined) X(sets_of) X(seat) X(clockwise) X(others) X(left_of) X(shifted) X(ray)   \
    X(lines) X(top_cards) X(first_copy)
/* clang-format on */

#define AS_OPCODE(name, operands) OP_##name,
#define AS_ONE(name) +1
enum { INSTRUCTIONS(AS_OPCODE) OPCODE_COUNT };
enum { UNARY_COUNT = 0 UNARIES(AS_ONE), BINARY_COUNT = 0 BINARIES(AS_ONE) };

/* Where in a zone a card arrives. */
typedef enum { USUAL_END, TOP_END, BOTTOM_END, NEXT_END, AT_POSITION } End;
