// The fourth lane of the attribute `launch`, whose other three keep the velocity that a held particle will leave with.
#include "particles/attributes.h"

#define LAUNCHED 0.0f
#define NEWBORN 1.0f
#define HELD 2.0f
#define HELD_AGELESS 3.0f
