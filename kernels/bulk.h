// Stepping and drawing particles by the million. solvers/bulk.py says when.
//
// At this size a GPU runs out of instructions and of atomics. So each work-item takes several particles in turn, one in
// each round, and their light adds up within the work-group first.
#include "accumulator.h"

#define BULK_KERNEL kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1)))

// The work-item of that number takes every GROUP_SIZEth slot from the first up to the end.
uint first_slot_of(uint item, uint rounds) { return item / GROUP_SIZE * GROUP_SIZE * rounds + item % GROUP_SIZE; }
uint end_slot_of(uint item, uint rounds, Look look) { return min((item / GROUP_SIZE + 1) * GROUP_SIZE * rounds, look.slots); }
