// Plays a sheet with straight alpha from `particles render`, on a quad. The numbers are in the sheet's JSON file.
shader_type spatial;
render_mode unshaded, cull_disabled;

uniform sampler2D color_sheet;
uniform sampler2D motion_sheet;
uniform vec2 grid = vec2(8.0, 8.0); // columns and rows
uniform float frames = 64.0;
uniform float motion_scale = 0.0;   // at 0, it cross-fades
uniform bool looping = false;
uniform float frame = 0.0;          // animate this from 0 to `frames`, over the sheet's `seconds`

vec2 in_sheet(float cell, vec2 place, vec2 cells) {
	float row = floor((cell + 0.5) / cells.x);
	return (vec2(cell - row * cells.x, row) + clamp(place, 0.0, 1.0)) / cells;
}

// By hand, since the hint that asks for it has one name in Godot 3 and another in Godot 4.
vec4 linear(vec4 texel) {
	vec3 curve = pow((texel.rgb + 0.055) / 1.055, vec3(2.4));
	return vec4(mix(texel.rgb / 12.92, curve, step(vec3(0.04045), texel.rgb)), texel.a);
}

void fragment() {
	float cell = min(floor(frame), frames - 1.0);
	float next = looping ? mod(cell + 1.0, frames) : min(cell + 1.0, frames - 1.0);
	float blend = frame - cell;
	vec2 scale = vec2(motion_scale, -motion_scale); // green is up, and V runs down
	vec2 cell_motion = (2.0 * texture(motion_sheet, in_sheet(cell, UV, grid)).rg - 1.0) * scale;
	vec2 next_motion = (2.0 * texture(motion_sheet, in_sheet(next, UV, grid)).rg - 1.0) * scale;
	vec4 earlier = linear(texture(color_sheet, in_sheet(cell, UV - cell_motion * blend, grid)));
	vec4 later = linear(texture(color_sheet, in_sheet(next, UV + next_motion * (1.0 - blend), grid)));
	ALPHA = mix(earlier.a, later.a, blend);
	ALBEDO = mix(earlier.rgb * earlier.a, later.rgb * later.a, blend) / max(ALPHA, 1e-6);
}
