// One pass of a stable radix sort, by a digit of up to eight bits. The keys are cut into chunks of `span`, one for each
// work-group. `places` has a row for each digit and a column for each chunk: first counts, then their running sums.
#include "compute/group_scan.h"

#define DIGITS 256
#define EACH_DIGIT(digit) for (uint digit = get_local_id(0); digit < DIGITS; digit += get_local_size(0))
#define PASS_PARAMETERS uint count, uint span, uint shift, uint mask, global uint *places
#define CHUNK_START (get_group_id(0) * span)
#define CHUNK_END (CHUNK_START + min(span, count - (uint)CHUNK_START))
#define PLACE(digit) places[(digit) * get_num_groups(0) + get_group_id(0)]

kernel void sort_count(global const uint *keys, PASS_PARAMETERS)
{
    local uint tally[DIGITS];
    EACH_DIGIT(digit) tally[digit] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    const uint end = CHUNK_END;
    for (uint index = CHUNK_START + get_local_id(0); index < end; index += get_local_size(0))
#if ON_CPU
        tally[keys[index] >> shift & mask]++;
#else
        atomic_inc(&tally[keys[index] >> shift & mask]);
#endif
    barrier(CLK_LOCAL_MEM_FENCE);
    EACH_DIGIT(digit) PLACE(digit) = tally[digit];
}

#if ON_CPU

// On a CPU a work-group is a single item, which goes through its share in order.
kernel void sort_sum(global uint *places, uint chunks, global uint *totals)
{
    global uint *row = places + get_group_id(0) * chunks;
    uint total = 0;
    for (uint chunk = 0; chunk < chunks; chunk++) {
        const uint own = row[chunk];
        row[chunk] = total;
        total += own;
    }
    totals[get_group_id(0)] = total;
}

kernel void sort_move(global const uint *keys, global const uint *values, PASS_PARAMETERS, global const uint *totals,
                      global uint *moved_keys, global uint *moved_values)
{
    uint next[DIGITS];
    for (uint digit = 0, before = 0; digit < DIGITS; before += totals[digit++])
        next[digit] = before + PLACE(digit);
    const uint end = CHUNK_END;
    for (uint index = CHUNK_START; index < end; index++) {
        const uint key = keys[index], place = next[key >> shift & mask]++;
        moved_keys[place] = key;
        moved_values[place] = values[index];
    }
}

#else

#define TILE (GROUP_SIZE * ITEMS)
#define NIBBLES 16
#define PADDED(counter) ((counter) + (counter) / NIBBLES * 2) // so that neighbouring items rake different banks
#define EACH_SLOT(slot, end) for (uint slot = get_local_id(0); slot < (end); slot += GROUP_SIZE)

// Running sums of `row` into `running`, and their end into `total`. A macro, since it serves two address spaces.
#define SCAN_ROW(running, row, length, sums, total)                          \
    for (uint first = 0; first < (length); first += GROUP_SIZE) {            \
        const uint at = first + get_local_id(0);                             \
        const uint before = group_scan(at < (length) ? (row)[at] : 0, sums); \
        if (at < (length))                                                   \
            (running)[at] = total + before;                                  \
        total += sums[GROUP_SIZE - 1];                                       \
        barrier(CLK_LOCAL_MEM_FENCE);                                        \
    }

kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1)))
void sort_sum(global uint *places, uint chunks, global uint *totals)
{
    local uint sums[GROUP_SIZE];
    global uint *row = places + get_group_id(0) * chunks;
    uint total = 0;
    SCAN_ROW(row, row, chunks, sums, total)
    if (get_local_id(0) == 0)
        totals[get_group_id(0)] = total;
}

// Orders a tile's entries by four of their bits. Each item counts its own run of them, so no order is left to chance.
void split_tile(local uint *entries, uint shift, local ushort *counters, local uint *sums)
{
    const uint item = get_local_id(0);
    uint own[ITEMS], rank[ITEMS];
    for (uint nibble = 0; nibble < NIBBLES; nibble++)
        counters[PADDED(nibble * GROUP_SIZE + item)] = 0;
    for (uint index = 0; index < ITEMS; index++) {
        own[index] = entries[item * ITEMS + index];
        rank[index] = counters[PADDED((own[index] >> shift) % NIBBLES * GROUP_SIZE + item)]++;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    local ushort *raked = counters + PADDED(item * NIBBLES);
    uint total = 0;
    for (uint index = 0; index < NIBBLES; index++)
        total += raked[index];
    uint before = group_scan(total, sums);
    for (uint index = 0; index < NIBBLES; index++) {
        const uint counted = raked[index];
        raked[index] = before;
        before += counted;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint index = 0; index < ITEMS; index++)
        entries[counters[PADDED((own[index] >> shift) % NIBBLES * GROUP_SIZE + item)] + rank[index]] = own[index];
    barrier(CLK_LOCAL_MEM_FENCE);
}

// Each tile is sorted in local memory first, so that neighbouring items write to neighbouring places.
kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1)))
void sort_move(global const uint *keys, global const uint *values, PASS_PARAMETERS, global const uint *totals,
               global uint *moved_keys, global uint *moved_values)
{
    local uint entries[TILE]; // a key's slot in the tile × DIGITS + its digit
    local uint next[DIGITS], sums[GROUP_SIZE];
    local ushort counters[PADDED(NIBBLES * GROUP_SIZE)];
    uint total = 0;
    SCAN_ROW(next, totals, DIGITS, sums, total)
    EACH_DIGIT(digit) next[digit] += PLACE(digit);
    const uint end = CHUNK_END;
    for (uint start = CHUNK_START; start < end; start += TILE) {
        const uint filled = min((uint)TILE, end - start);
        EACH_SLOT(slot, TILE) entries[slot] = slot * DIGITS + (slot < filled ? keys[start + slot] >> shift & mask : DIGITS - 1);
        barrier(CLK_LOCAL_MEM_FENCE);
        split_tile(entries, 0, counters, sums);
        split_tile(entries, 4, counters, sums);
        EACH_SLOT(slot, filled)
            if (slot == 0 || entries[slot - 1] % DIGITS != entries[slot] % DIGITS)
                next[entries[slot] % DIGITS] -= slot;
        barrier(CLK_LOCAL_MEM_FENCE);
        EACH_SLOT(slot, filled) {
            const uint source = start + entries[slot] / DIGITS, place = next[entries[slot] % DIGITS] + slot;
            moved_keys[place] = keys[source];
            moved_values[place] = values[source];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        EACH_SLOT(slot, filled)
            if (slot == filled - 1 || entries[slot + 1] % DIGITS != entries[slot] % DIGITS)
                next[entries[slot] % DIGITS] += slot + 1;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}

#endif
