// The image functions of OpenCL C. Each brings its kind of image and coordinate to three axes, and
// leaves the work to image_pixel.cl and image_sample.cl.
#include "compiler/builtins/library/image.h"

typedef const constant struct weft_image_argument *description;

#define DESCRIBE(image) ((description)__weft_opaque(image))
#define BITS_OF(sampler) ((uint)(size_t)__weft_opaque(sampler))
#define PIXELS_OF(image) image->address, image->row_pitch, image->slice_pitch

OPAQUE_AS_POINTER(sampler_t);

// The axes that a kind of image has. Layers are never filtered, and have no border.
struct shape {
    int dimensions;
    bool has_layers;
};

// A coordinate along the image's own three axes.
#define SPREAD(type)                                                                               \
    HELPER type##3 spread(struct shape shape __attribute__((unused)), type at)                     \
    {                                                                                              \
        return (type##3)(at, 0, 0);                                                                \
    }                                                                                              \
    HELPER type##3 spread(struct shape shape, type##2 at)                                          \
    {                                                                                              \
        return shape.has_layers ? (type##3)(at.x, 0, at.y) : (type##3)(at, 0);                     \
    }                                                                                              \
    HELPER type##3 spread(struct shape shape __attribute__((unused)), type##4 at)                  \
    {                                                                                              \
        return at.xyz;                                                                             \
    }
SPREAD(int)
SPREAD(float)

HELPER bool is_beyond(description image, int dimensions, int3 at)
{
    int beyond = is_outside(at.x, image->width);
    beyond |= dimensions > 1 && is_outside(at.y, image->height);
    beyond |= dimensions > 2 && is_outside(at.z, image->depth);
    return beyond;
}

// Programs that stray under CLK_ADDRESS_NONE, as ffmpeg's filters do, look right with the edge.
HELPER int address_index(uint sampler, int index, int size)
{
    return has_border(sampler) ? confine(index, size) : clamp_to_edge(index, size);
}

// Integer coordinates go only with samplers that neither scale, repeat nor filter.
HELPER uint4 read(description image, struct shape shape, uint sampler, int3 at)
{
    int x = address_index(sampler, at.x, image->width);
    int y = shape.dimensions > 1 ? address_index(sampler, at.y, image->height) : 0;
    int z = shape.dimensions > 2 ? address_index(sampler, at.z, image->depth)
            : shape.has_layers   ? clamp_to_edge(at.z, image->depth)
                                 : 0;
    bool is_border = is_beyond(image, shape.dimensions, at);
    return specialised_load(image->format, PIXELS_OF(image), x, y, z,
                            is_border && has_border(sampler));
}

HELPER uint4 read(description image, struct shape shape, uint sampler, float3 at)
{
    int layer = shape.has_layers ? clamp_to_edge(to_index(rint(at.z)), image->depth) : 0;
    return specialised_sample(sampler, image->format, PIXELS_OF(image), image->width, image->height,
                              image->depth, at.x, at.y, at.z, shape.dimensions, layer);
}

HELPER void write(description image, struct shape shape, int3 at, uint4 colour)
{
    int is_lost = is_beyond(image, shape.dimensions, at);
    is_lost |= shape.has_layers && is_outside(at.z, image->depth);
    if (!is_lost)
        specialised_store(image->format, PIXELS_OF(image), at.x, at.y, at.z, colour);
}

// ---- Colours, from and to their bits

#define FROM_float4(bits) as_float4(bits)
#define FROM_int4(bits) as_int4(bits)
#define FROM_uint4(bits) (bits)
#define FROM_half4(bits) convert_half4(as_float4(bits))
#define FROM_float(bits) as_float4(bits).x

#define TO_float4(colour) as_uint4(colour)
#define TO_int4(colour) as_uint4(colour)
#define TO_uint4(colour) (colour)
#define TO_half4(colour) as_uint4(convert_float4(colour))
#define TO_float(colour) as_uint4((float4)(colour))

// Each calls X(the function's last letters, the colour's type, the other arguments).
#define COLOURS(X, ...)                                                                            \
    X(f, float4, __VA_ARGS__)                                                                      \
    X(i, int4, __VA_ARGS__) X(ui, uint4, __VA_ARGS__) X(h, half4, __VA_ARGS__)
#define DEPTHS(X, ...) X(f, float, __VA_ARGS__)

// ---- Reads and writes

#define SAMPLED_READ(suffix, colour_type, image_type, coordinate_type, ...)                        \
    BUILTIN colour_type read_image##suffix(image_type image, sampler_t sampler,                    \
                                           coordinate_type at)                                     \
    {                                                                                              \
        struct shape shape = {__VA_ARGS__};                                                        \
        uint4 bits = read(DESCRIBE(image), shape, BITS_OF(sampler), spread(shape, at));            \
        return FROM_##colour_type(bits);                                                           \
    }

#define PLAIN_READ(suffix, colour_type, image_type, coordinate_type, ...)                          \
    BUILTIN colour_type read_image##suffix(image_type image, coordinate_type at)                   \
    {                                                                                              \
        struct shape shape = {__VA_ARGS__};                                                        \
        uint4 bits = read(DESCRIBE(image), shape, CLK_ADDRESS_NONE, spread(shape, at));            \
        return FROM_##colour_type(bits);                                                           \
    }

#define WRITE(suffix, colour_type, image_type, coordinate_type, ...)                               \
    BUILTIN void write_image##suffix(image_type image, coordinate_type at, colour_type colour)     \
    {                                                                                              \
        struct shape shape = {__VA_ARGS__};                                                        \
        write(DESCRIBE(image), shape, spread(shape, at), TO_##colour_type(colour));                \
    }

// The last arguments are those of a struct shape.
#define UNSAMPLED(EACH, type, width, ...)                                                          \
    OPAQUE_AS_POINTER(read_only type);                                                             \
    OPAQUE_AS_POINTER(write_only type);                                                            \
    OPAQUE_AS_POINTER(read_write type);                                                            \
    EACH(PLAIN_READ, read_only type, int##width, __VA_ARGS__)                                      \
    EACH(PLAIN_READ, read_write type, int##width, __VA_ARGS__)                                     \
    EACH(WRITE, write_only type, int##width, __VA_ARGS__)                                          \
    EACH(WRITE, read_write type, int##width, __VA_ARGS__)

#define ACCESSES(EACH, type, width, ...)                                                           \
    UNSAMPLED(EACH, type, width, __VA_ARGS__)                                                      \
    EACH(SAMPLED_READ, read_only type, int##width, __VA_ARGS__)                                    \
    EACH(SAMPLED_READ, read_only type, float##width, __VA_ARGS__)

UNSAMPLED(COLOURS, image1d_buffer_t, , 1, false)
ACCESSES(COLOURS, image1d_t, , 1, false)
ACCESSES(COLOURS, image1d_array_t, 2, 1, true)
ACCESSES(COLOURS, image2d_t, 2, 2, false)
ACCESSES(COLOURS, image2d_array_t, 4, 2, true)
ACCESSES(COLOURS, image3d_t, 4, 3, false)
ACCESSES(DEPTHS, image2d_depth_t, 2, 2, false)
ACCESSES(DEPTHS, image2d_array_depth_t, 4, 2, true)

// ---- Queries

#define QUERY_ONE(result, name, image_type, answer)                                                \
    BUILTIN result get_image_##name(image_type handle)                                             \
    {                                                                                              \
        description image = DESCRIBE(handle);                                                      \
        return answer;                                                                             \
    }

#define QUERY(result, name, type, answer)                                                          \
    QUERY_ONE(result, name, read_only type, answer)                                                \
    QUERY_ONE(result, name, write_only type, answer)                                               \
    QUERY_ONE(result, name, read_write type, answer)

#define QUERIES_1D(type)                                                                           \
    QUERY(int, width, type, image->width)                                                          \
    QUERY(int, channel_order, type, CLK_R + weft_format_get(image->format, WEFT_FORMAT_ORDER))     \
    QUERY(int, channel_data_type, type,                                                            \
          CLK_SNORM_INT8 + weft_format_get(image->format, WEFT_FORMAT_TYPE))

#define QUERIES_2D(type)                                                                           \
    QUERIES_1D(type)                                                                               \
    QUERY(int, height, type, image->height)                                                        \
    QUERY(int2, dim, type, (int2)(image->width, image->height))

QUERIES_1D(image1d_t)
QUERIES_1D(image1d_buffer_t)
QUERIES_1D(image1d_array_t)
QUERIES_2D(image2d_t)
QUERIES_2D(image2d_depth_t)
QUERIES_2D(image2d_array_t)
QUERIES_2D(image2d_array_depth_t)
QUERY(size_t, array_size, image1d_array_t, image->depth)
QUERY(size_t, array_size, image2d_array_t, image->depth)
QUERY(size_t, array_size, image2d_array_depth_t, image->depth)

QUERIES_1D(image3d_t)
QUERY(int, height, image3d_t, image->height)
QUERY(int, depth, image3d_t, image->depth)
QUERY(int4, dim, image3d_t, (int4)(image->width, image->height, image->depth, 0))
