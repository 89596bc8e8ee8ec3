// The tree: a binary one over the bodies in Morton order, stored depth first. So a node's first child comes right
// after it, its bodies lie in a row, and a walk needs no stack.

// Bodies in one cell of the keys' lattice can't be told apart. So many of them would take all pairs to sum, so they
// count as one point, and don't pull on each other.
#define MOST_IN_A_CELL 1024
#define BLURRED -1.0f

typedef struct __attribute__((aligned(16))) {
    float reach_squared; // from farther than this it counts as one body; or BLURRED
    uint after;          // the next node that isn't inside this one
    uint first, end;     // its bodies
} Branch;

typedef struct {
    float4 body; // its centre of mass, and its mass
    Branch branch;
} Node;
