// One step of a Clifford attractor.
kernel void jump(global float2 *points)
{
    const float2 rate = (float2)(-1.4f, 1.6f), weight = (float2)(1.0f, 0.7f);
    const float2 point = points[get_global_id(0)];
    points[get_global_id(0)] = sin(rate * point.yx) + weight * cos(rate * point);
}
