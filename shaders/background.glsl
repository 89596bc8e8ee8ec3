// The background's two colours, as square roots of linear light: those blend evenly to the eye.

uniform vec3 background_top;
uniform vec3 background_bottom;

vec3 background(float height)
{
    vec3 root = mix(background_bottom, background_top, height);
    return root * root;
}
