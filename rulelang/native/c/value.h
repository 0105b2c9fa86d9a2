/* A value is one cell of WORDS machine words.
 *
 * A number and a set of cards are the same whole number as in Python, sign and all. Anything else
 * has a tag in its top byte. A list or a text holds the place and the length of its items. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "the interpreter needs a little-endian machine"
#endif

#ifndef WORDS
#define WORDS 2
#endif
#define TOP (WORDS - 1)
#define MOST_CARDS (64 * WORDS - 8)
#define UNLIKELY(test) __builtin_expect(!!(test), 0)

typedef uint64_t Value __attribute__((vector_size(8 * WORDS), aligned(8)));

/* An OBJECT is an index into the program's Python objects, such as the function of a frame. */
typedef enum { POSITIVE, TRUTH, NONE, OBJECT, LIST, TEXT, NEGATIVE = 255 } Tag;

static inline Value with_top(uint64_t word, uint64_t top) {
    Value value = {word};
    value[TOP] = top;
    return value;
}

static inline Value tagged(Tag tag, uint64_t word) { return with_top(word, (uint64_t)tag << 56); }

static inline Value number(int64_t n) {
    Value value = (Value){0} + (uint64_t)(n >> 63);
    value[0] = (uint64_t)n;
    return value;
}

static inline Value natural(uint64_t n) { return (Value){n}; }
static inline Value none(void) { return tagged(NONE, 0); }
static inline Value list_at(uint32_t at, uint32_t length) {
    return tagged(LIST, (uint64_t)at << 32 | length);
}

static inline Tag tag_of(Value value) { return (Tag)(value[TOP] >> 56); }
static inline int64_t whole(Value value) { return (int64_t)value[0]; }
static inline bool has_items(Value value) { return value[TOP] >> 57 == LIST >> 1; }
static inline uint32_t length_of(Value list) { return (uint32_t)list[0]; }
static inline uint32_t start_of(Value list) { return (uint32_t)(list[0] >> 32); }

static inline bool any_bit(Value cards) {
    uint64_t bits = 0;
    for (int i = 0; i < WORDS; i++)
        bits |= cards[i];
    return bits;
}

static inline bool same(Value one, Value other) { return !any_bit(one ^ other); }

/* A hash with one more value in it. Its high bits are the good ones. */
static inline uint64_t mixed(uint64_t hash, Value value) {
    for (int i = 0; i < WORDS; i++)
        hash = (hash ^ hash >> 32 ^ value[i]) * 0x9E3779B97F4A7C15;
    return hash;
}

static inline uint32_t count_bits(Value cards) {
    int count = 0;
    for (int i = 0; i < WORDS; i++)
        count += __builtin_popcountll(cards[i]);
    return (uint32_t)count;
}

/* The lowest card of a set, or -1. */
static inline int lowest_bit(Value cards) {
    for (int i = 0; i < WORDS; i++)
        if (cards[i])
            return 64 * i + __builtin_ctzll(cards[i]);
    return -1;
}

#define EACH_CARD(card, set)                                                                       \
    for (uint64_t word_ = 0, bits_, card; word_ < WORDS; word_++)                                  \
        for (bits_ = (set)[word_];                                                                 \
             bits_ && (card = 64 * word_ + (uint64_t)__builtin_ctzll(bits_), true);                \
             bits_ &= bits_ - 1)
