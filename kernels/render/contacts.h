// Which sides of a sphere its neighbours touch. Spheres are found through a hash table of cells one diameter wide,

#define CONTACT_REACH 1.6f // diameters, within which a neighbour darkens a sphere
#define FARTHEST_CELL 1e6f

typedef struct {
    float4 sides; // how much of the light neighbours take from its right, left, top and bottom
    float lamp;   // the share of the lamp's light that gets past them
} Contact;

// A row's cells lie side by side in the table, so that a sphere's 27 cells take only 9 fetches from memory.
uint row_hash(int3 cell) { return hash((uint)cell.y * GOLDEN_STEP + (uint)cell.z); }

// The entries' top byte tells apart the rows that share a place in the table. The others are the place in the cell.
uint row_tag(uint row) { return row >> 24 | 1; }

bool has_cell(Contacts contacts, float3 place) { return contacts.strength > 0.0f && dot3(place, place) < FARTHEST_CELL * FARTHEST_CELL; }

uint entry_of(float3 place)
{
    const float3 corner = floor(place);
    const uint3 part = convert_uint3(255.0f * (place - corner) + 0.5f);
    return row_tag(row_hash(convert_int3(corner))) << 24 | part.x << 16 | part.y << 8 | part.z;
}

void enter_sphere(Contacts contacts, global uint *table, float3 position)
{
    const float3 place = position / contacts.diameter;
    if (!has_cell(contacts, place))
        return;
    const int3 cell = convert_int3(floor(place));
    atomic_max(table + (row_hash(cell) + (uint)cell.x & contacts.mask), entry_of(place));
}

Contact contact_at(Contacts contacts, global const uint *table, Lens view, float3 to_lamp, float3 position)
{
    Contact contact = {(float4)(0.0f), 1.0f};
    const float3 place = position / contacts.diameter;
    if (!has_cell(contacts, place))
        return contact;
    const int3 own = convert_int3(floor(place));
    for (int index = 0; index < 9; ++index) {
        int3 cell = own + (int3)(-1, index % 3 - 1, index / 3 - 1);
        const uint row = row_hash(cell);
        for (; cell.x <= own.x + 1; ++cell.x) {
            const uint entry = table[row + (uint)cell.x & contacts.mask];
            if (entry >> 24 != row_tag(row))
                continue;
            const float3 way = convert_float3(cell) - place + (float3)(entry >> 16 & 255, entry >> 8 & 255, entry & 255) / 255.0f;
            const float gap = length3(way);
            if (gap < 0.05f) // the sphere itself
                continue;
            const float nearness = contacts.strength * saturate((CONTACT_REACH - gap) / (CONTACT_REACH - 1.0f));
            const float3 seen = in_view_axes(view, way / gap);
            // A neighbour behind the sphere shades only what can't be seen.
            contact.sides += nearness * fmax(0.8f * (float4)(seen.x, -seen.x, seen.y, -seen.y) - 0.6f * seen.z - 0.3f, 0.0f);
            contact.lamp *= 1.0f - 0.6f * nearness * saturate(3.0f * dot3(way, to_lamp) / gap - 1.9f);
        }
    }
    return contact;
}

// Six bits for each side, which a float holds exactly.
float packed_sides(float4 sides)
{
    const uint4 levels = convert_uint4(63.0f * fmin(sides, 1.0f));
    return (float)(levels.x | levels.y << 6 | levels.z << 12 | levels.w << 18);
}
