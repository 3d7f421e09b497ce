/* Uniformly random games of three classics, on bit boards, written plainly by hand. They are the limit for rulekit.
 *
 *     playouts GAME GAMES      prints the moves that were made, and the CPU seconds that they took
 */

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

typedef uint64_t Board;

#define NOT_WEST 0xfefefefefefefefeULL
#define NOT_EAST 0x7f7f7f7f7f7f7f7fULL

static uint64_t stream = 1;

/* SplitMix64, as in rulekit, scaled to 0..count - 1. */
static inline int below(int count) {
    uint64_t word = stream += 0x9e3779b97f4a7c15ULL;
    word = (word ^ word >> 30) * 0xbf58476d1ce4e5b9ULL;
    word = (word ^ word >> 27) * 0x94d049bb133111ebULL;
    return (int)(((word ^ word >> 31) >> 32) * count >> 32);
}

static inline int size(Board cells) { return __builtin_popcountll(cells); }

static unsigned char in_byte[256][8]; /* the places of each byte's bits */

/* Cell number n of some cells, found in the quickest way for this processor, as rulekit does. */
static inline Board nth(Board cells, int n) {
#if defined __BMI2__ && !defined __znver1__ && !defined __znver2__
    return __builtin_ia32_pdep_di(1ULL << n, cells);
#else
    const Board each = 0x0101010101010101ULL;
    Board totals = cells - (cells >> 1 & 0x55 * each);
    totals = (totals & 0x33 * each) + (totals >> 2 & 0x33 * each);
    totals = ((totals + (totals >> 4)) & 0x0f * each) * each;
    int start = 8 * size(((n * each | 0x80 * each) - totals) & 0x80 * each);
    return 1ULL << (start + in_byte[cells >> start & 255][(n - (totals << 8 >> start)) & 7]);
#endif
}

/* A column takes seven bits, of which the highest stays empty. */
static int connect_four(void) {
    const Board bottom = 0x40810204081ULL, cells = bottom * 63;
    Board mover = 0, taken = 0;
    for (int moves = 1;; moves++) {
        Board open = (taken + bottom) & cells;
        Board disc = nth(open, below(size(open)));
        mover |= disc;
        taken |= disc;
        Board fours = 0;
        for (int way = 0; way < 4; way++) {
            int step = (int[]){1, 6, 7, 8}[way];
            Board pairs = mover & mover >> step;
            fours |= pairs & pairs >> 2 * step;
        }
        if (fours || moves == 42) return moves;
        mover ^= taken;
    }
}

static inline Board shifted(Board cells, int way) {
    static const int steps[] = {1, 9, 8, 7, -1, -9, -8, -7};
    static const Board kept[] = {NOT_WEST, NOT_WEST, ~0ULL, NOT_EAST, NOT_EAST, NOT_EAST, ~0ULL, NOT_WEST};
    return (steps[way] > 0 ? cells << steps[way] : cells >> -steps[way]) & kept[way];
}

/* The enemy's discs in an unbroken line from some cells. */
static inline Board run(Board from, Board enemy, int way) {
    Board line = shifted(from, way) & enemy;
    for (int n = 0; n < 5; n++) line |= shifted(line, way) & enemy;
    return line;
}

static inline Board placings(Board mover, Board enemy) {
    Board ends = 0;
#pragma GCC unroll 8
    for (int way = 0; way < 8; way++) ends |= shifted(run(mover, enemy, way), way);
    return ends & ~(mover | enemy);
}

/* A pass counts as a move. */
static int othello(void) {
    Board mover = 1ULL << 28 | 1ULL << 35, enemy = 1ULL << 27 | 1ULL << 36;
    for (int moves = 0;; moves++) {
        Board open = placings(mover, enemy), disc = 0, flipped = 0;
        if (!open && !placings(enemy, mover)) return moves;
        if (open) disc = nth(open, below(size(open)));
#pragma GCC unroll 8
        for (int way = 0; way < 8; way++) {
            Board line = run(disc, enemy, way);
            if (shifted(line, way) & mover) flipped |= line;
        }
        Board next = enemy ^ flipped;
        enemy = mover | disc | flipped;
        mover = next;
    }
}

/* The board is turned over after each move, so the mover always goes up. */
static int breakthrough(void) {
    Board mover = 0xffffULL, enemy = 0xffffULL << 48;
    for (int moves = 1;; moves++) {
        Board goals[] = {mover << 7 & NOT_EAST & ~mover, mover << 8 & ~(mover | enemy), mover << 9 & NOT_WEST & ~mover};
        int n = below(size(goals[0]) + size(goals[1]) + size(goals[2])), way = 0;
        while (n >= size(goals[way])) n -= size(goals[way++]);
        Board goal = nth(goals[way], n);
        mover ^= goal | goal >> (7 + way);
        enemy &= ~goal;
        if (goal >> 56 || !enemy) return moves;
        Board next = __builtin_bswap64(enemy);
        enemy = __builtin_bswap64(mover);
        mover = next;
    }
}

int main(int count, char **words) {
    if (count != 3) return 2;
    int (*play)(void) = !strcmp(words[1], "connect-four") ? connect_four
                        : !strcmp(words[1], "othello")    ? othello
                                                          : breakthrough;
    for (int byte = 0; byte < 256; byte++)
        for (int place = 0, n = 0; place < 8; place++)
            if (byte >> place & 1) in_byte[byte][n++] = place;
    long moves = 0;
    clock_t start = clock();
    for (long game = atol(words[2]); game > 0; game--) moves += play();
    printf("%ld %f\n", moves, (double)(clock() - start) / CLOCKS_PER_SEC);
    return 0;
}
