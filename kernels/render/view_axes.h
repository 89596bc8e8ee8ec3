// It needs render/sprite.h.

// A direction or a velocity, from the world's axes to right, up and forward.
float3 in_view_axes(Lens view, float3 vector)
{
    return (float3)(dot3(view.right.xyz, vector), dot3(view.up.xyz, vector), dot3(view.forward.xyz, vector));
}
