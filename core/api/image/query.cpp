// Queries of images.
#include "core/api/image/checks.hpp"
#include "core/api/image/image.hpp"
#include "core/api/object/object.hpp"

namespace clstress {
namespace {

// In the order of ImageQuestion.
constexpr std::array image_query_rows{
    CLSTRESS_SYMBOL(CL_IMAGE_FORMAT),     CLSTRESS_SYMBOL(CL_IMAGE_ELEMENT_SIZE),
    CLSTRESS_SYMBOL(CL_IMAGE_ROW_PITCH),  CLSTRESS_SYMBOL(CL_IMAGE_SLICE_PITCH),
    CLSTRESS_SYMBOL(CL_IMAGE_WIDTH),      CLSTRESS_SYMBOL(CL_IMAGE_HEIGHT),
    CLSTRESS_SYMBOL(CL_IMAGE_DEPTH),      CLSTRESS_SYMBOL(CL_IMAGE_ARRAY_SIZE),
    CLSTRESS_SYMBOL(CL_IMAGE_BUFFER),     CLSTRESS_SYMBOL(CL_IMAGE_NUM_MIP_LEVELS),
    CLSTRESS_SYMBOL(CL_IMAGE_NUM_SAMPLES)};
constexpr Symbols image_queries{image_query_rows};

Arg answer_to(Model& m, const Image& image, ImageQuestion question) {
  const ImageType& type = image.type();
  const auto extent = [&](u32 axis) {
    return axis < type.axes && !type.is_layer_axis(axis) ? image.extent[axis] : 0;
  };
  switch (question) {
    case ImageQuestion::format:
      return static_cast<u64>(image.format.channel().symbol.value << 32 |
                              image.format.order().symbol.value);
    case ImageQuestion::element_size:
      return image.pixel_size();
    case ImageQuestion::row_pitch:
      return image.row_pitch;
    case ImageQuestion::slice_pitch:
      return image.slice_pitch;
    case ImageQuestion::width:
      return extent(0);
    case ImageQuestion::height:
      return extent(1);
    case ImageQuestion::depth:
      return extent(2);
    case ImageQuestion::array_size:
      return type.is_array ? image.extent[type.axes - 1] : 0;
    case ImageQuestion::buffer:
      Model::require(m.find<Image>(image.parent) == nullptr,
                     "it is unclear what the buffer of an image over an image is");
      return {Arg::slot, image.parent != 0 ? m.find<Memory>(image.parent)->slot : 0};
    default:
      return 0;
  }
}

void lower_query_image(Model& m, const Op& op) {
  const Image& image = m.get<Image>(op.id(field::image));
  const auto question = op.as<ImageQuestion>(field::image_question);
  const bool of_pitch =
      question == ImageQuestion::row_pitch || question == ImageQuestion::slice_pitch;
  // Earlier versions let a driver answer with pitches of its own.
  if (of_pitch) m.need(need::version, 30);
  if (image.parent != 0) m.facts.relations |= on_sub_buffer;
  Queries{CLSTRESS_API(clGetImageInfo), CLSTRESS_CHECK(expect_image_answer), image_queries}.expect(
      m, image, static_cast<u32>(image_query_rows[op[field::image_question]].value),
      question >= ImageQuestion::mip_levels ? sizeof(cl_uint) : sizeof(size_t),
      answer_to(m, image, question));
  // The conformance tests do not hold a 1D image buffer to its row pitch.
  m.plan.steps.back().advisory = m.flawless() && question == ImageQuestion::row_pitch &&
                                 image.geometry == Geometry::line_buffer;
}

constexpr auto query_image_fields = field_list(field::image, field::image_question, field::invalid);

}  // namespace

void query_image_memory(Model& m, const Op& op, Handle& object) {
  const auto& image = static_cast<const Image&>(object);
  const auto question = op.as<Question>(field::what);
  // Inherited flags and host pointers are specified for sub-buffers alone.
  Model::require(question != Question::size &&
                     (image.parent == 0 ||
                      (question != Question::flags && question != Question::host_pointer)),
                 "the answer is the driver's choice");
  if (question == Question::parent && image.parent != 0) m.need(need::version, 20);
  if (question == Question::type) {
    expect_memory_answer(m, image, CL_MEM_TYPE, sizeof(cl_uint),
                         {static_cast<u64>(image.type().symbol.value), symbols::image_type});
  } else if (question == Question::offset) {
    expect_memory_answer(m, image, CL_MEM_OFFSET, sizeof(size_t), 0);
  } else {
    query_buffer(m, op, object);
  }
}

constinit const OpKind op::query_image =
    checked({"query-image", 8200, query_image_fields, lower_query_image});

}  // namespace clstress
