// Image reads, writes and queries.
#include "compiler/spirv/reader.h"

// The first of OpenCL C's CLK_* numbers of each kind, where SPIR-V counts from 0.
enum { FIRST_CHANNEL_ORDER = 0x10B0, FIRST_CHANNEL_TYPE = 0x10D0 };

struct image {
    LLVMValueRef value;
    unsigned dimensions; // without the layer
    bool is_array;
    bool is_depth;
};

static struct image describe(const struct spirv_step *step, uint32_t id)
{
    LLVMValueRef value = spirv_value(step->reader, id);
    uint32_t type_id = spirv_entry(step->reader, id)->definition->type;
    const struct spirv_instruction *type = spirv_entry(step->reader, type_id)->definition;
    spirv_require(step, type->opcode == SpvOpTypeImage);
    unsigned dimensions = type->words[1] == SpvDim3D ? 3 : type->words[1] == SpvDim2D ? 2 : 1;
    return (struct image){value, dimensions, type->words[3], type->words[2] == 1};
}

// The ids of the image and the sampler in the first operand.
static const uint32_t *paired_ids(const struct spirv_step *step)
{
    const struct spirv_instruction *pair =
        spirv_entry(step->reader, spirv_word(step, 0))->definition;
    if (pair->opcode != SpvOpSampledImage)
        spirv_fail(step->reader, "a sampled image must come straight from OpSampledImage");
    return pair->words;
}

// Drops components, or adds zeros.
static LLVMValueRef resize(const struct spirv_step *step, LLVMValueRef value, unsigned width)
{
    LLVMTypeRef type = LLVMTypeOf(value);
    if (ir_element_count(type) == width)
        return value;
    LLVMValueRef components[SPIRV_MAX_COMPONENTS];
    for (unsigned i = 0; i < width; i++)
        components[i] = i < ir_element_count(type) ? spirv_component(step, value, i)
                                                   : LLVMConstNull(ir_element_type(type));
    return spirv_join(step, components, width);
}

static LLVMValueRef coordinates(const struct spirv_step *step, struct image image)
{
    unsigned width = image.dimensions + image.is_array;
    return resize(step, spirv_operand(step, 1), width == 3 ? 4 : width);
}

// The image operands at `index` may say that integers are unsigned.
static const char *texel_suffix(const struct spirv_step *step, LLVMTypeRef texel, unsigned index)
{
    uint32_t mask = index < step->instruction->count ? spirv_word(step, index) : 0;
    if (mask & ~(SpvImageOperandsLodMask | SpvImageOperandsSignExtendMask |
                 SpvImageOperandsZeroExtendMask | SpvImageOperandsNontemporalMask))
        spirv_fail(step->reader, "this device does not have those image operands");
    if (ir_is_floating(texel))
        return ir_element_bits(texel) == 16 ? "h" : "f";
    return mask & SpvImageOperandsZeroExtendMask ? "ui" : "i";
}

static LLVMValueRef build_read(const struct spirv_step *step, struct image image,
                               LLVMValueRef sampler)
{
    LLVMValueRef where = coordinates(step, image);
    struct spirv_call call = {
        scratch_format("read_image%s", texel_suffix(step, step->type, 2)),
        sampler ? "sss" : "ss",
        {image.value, sampler ? sampler : where, where},
        .result = ir_vector_type(ir_element_type(step->type), image.is_depth ? 1 : 4)};
    return resize(step, spirv_call(step, call), ir_element_count(step->type));
}

static LLVMValueRef read_sampled(const struct spirv_step *step)
{
    const uint32_t *ids = paired_ids(step);
    return build_read(step, describe(step, ids[0]), spirv_value(step->reader, ids[1]));
}

static LLVMValueRef read_unsampled(const struct spirv_step *step)
{
    return build_read(step, describe(step, spirv_word(step, 0)), NULL);
}

static LLVMValueRef write_texel(const struct spirv_step *step)
{
    struct image image = describe(step, spirv_word(step, 0));
    LLVMValueRef texel = resize(step, spirv_operand(step, 2), image.is_depth ? 1 : 4);
    const char *suffix = texel_suffix(step, LLVMTypeOf(texel), 3);
    return spirv_call(
        step, (struct spirv_call){scratch_format("write_image%s", suffix),
                                  suffix[0] == 'u' ? "ssu" : "sss",
                                  .arguments = {image.value, coordinates(step, image), texel}});
}

static LLVMValueRef unpair(const struct spirv_step *step)
{
    return spirv_value(step->reader, paired_ids(step)[0]);
}

static LLVMValueRef build_query(const struct spirv_step *step, const char *name, unsigned bits)
{
    struct spirv_call call = {name,
                              "s",
                              {describe(step, spirv_word(step, 0)).value},
                              .result = LLVMIntTypeInContext(step->reader->context, bits)};
    return LLVMBuildIntCast2(step->builder, spirv_call(step, call), ir_element_type(step->type),
                             false, "");
}

static LLVMValueRef query_size(const struct spirv_step *step)
{
    static const char *const names[] = {"get_image_width", "get_image_height", "get_image_depth"};
    struct image image = describe(step, spirv_word(step, 0));
    LLVMValueRef sizes[4];
    for (unsigned i = 0; i < image.dimensions; i++)
        sizes[i] = build_query(step, names[i], 32);
    if (image.is_array)
        sizes[image.dimensions] = build_query(step, "get_image_array_size", 64);
    return spirv_join(step, sizes, image.dimensions + image.is_array);
}

static LLVMValueRef query_format(const struct spirv_step *step)
{
    LLVMValueRef number = build_query(step, step->rule->name, 32);
    return LLVMBuildSub(step->builder, number,
                        LLVMConstInt(LLVMTypeOf(number), step->rule->detail, false), "");
}

const struct spirv_rule spirv_image_rules[] = {
    {SpvOpImageSampleExplicitLod, .translate = read_sampled},
    {SpvOpImageRead, .translate = read_unsampled},
    {SpvOpImageWrite, .translate = write_texel},
    {SpvOpImage, .translate = unpair},
    {SpvOpImageQuerySize, .translate = query_size},
    {SpvOpImageQuerySizeLod, .translate = query_size},
    {SpvOpImageQueryFormat, query_format, FIRST_CHANNEL_TYPE,
     .name = "get_image_channel_data_type"},
    {SpvOpImageQueryOrder, query_format, FIRST_CHANNEL_ORDER, .name = "get_image_channel_order"},
    {0},
};
