// A picture in linear light that kernels share with OpenGL, bottom row first: an image, or a buffer of float4 on a
// device whose images are slow or missing.

// A pixel of a texture that OpenGL drew, shared as a buffer of floats or, with `halves`, of half floats.
float4 read_drawn(global const float4 *drawn, uint halves, uint pixel)
{
    return halves ? vload_half4(pixel, (global const half *)drawn) : drawn[pixel];
}

#if !USE_IMAGES
#define CANVAS_IN global const float4 *
#define CANVAS_OUT global float4 *
float4 read_canvas(CANVAS_IN canvas, uint width, uint x, uint y) { return canvas[y * width + x]; }
void write_canvas(CANVAS_OUT canvas, uint width, uint x, uint y, float4 value) { canvas[y * width + x] = value; }
#else
#define CANVAS_IN read_only image2d_t
#define CANVAS_OUT write_only image2d_t
float4 read_canvas(CANVAS_IN canvas, uint width, uint x, uint y) { return read_imagef(canvas, (int2)(x, y)); }
void write_canvas(CANVAS_OUT canvas, uint width, uint x, uint y, float4 value) { write_imagef(canvas, (int2)(x, y), value); }
#endif
