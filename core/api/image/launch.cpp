// Kernels that use images. They turn colours back into a pixel's bytes, or bytes into colours, so
// that to the model each is a copy.
#include <bit>

#include "core/api/image/checks.hpp"
#include "core/api/image/programs.hpp"
#include "core/api/kernel/report.hpp"
#include "core/api/kernel/stock_kernel.hpp"

namespace clstress {
namespace {

// One size for all, since some drivers compile a kernel anew for each.
constexpr u64 pixels_per_group = 16;

constexpr Requirement reads_and_writes{&capability::read_write_images, Requirement::at_least,
                                       "it has no read_write images"};

constexpr std::array int4_members{CLSTRESS_MEMBER(cl_int4, s[0], Layout::integer),
                                  CLSTRESS_MEMBER(cl_int4, s[1], Layout::integer),
                                  CLSTRESS_MEMBER(cl_int4, s[2], Layout::integer),
                                  CLSTRESS_MEMBER(cl_int4, s[3], Layout::integer)};
constexpr Layout int4_layout{"cl_int4", int4_members};

// Sets a kernel's arguments in order, and launches it.
class ImageLaunch {
 public:
  // `forbidding` are the flags that go against the qualifier of its image.
  ImageLaunch(Model& m, const Op& op, const Program& program, const Image& image,
              cl_mem_flags forbidding)
      : m_(m) {
    Model::require(!image.format.is_srgb() || &program == &program::describe_image,
                   "a kernel's conversions of sRGB are not exact");
    find_or_create(image_kernel(m, program, image));
    m.need(need::group, pixels_per_group);
    m.need(need::local[0], pixels_per_group);
    const bool forbidden = (image.flags & forbidding) != 0;
    // No error is listed for a read_write qualifier.
    Model::require(!forbidden || std::has_single_bit(forbidding),
                   "a read_write image must allow kernels both");
    m.flaw(mistake::image_access, forbidden);
    Model::require(!forbidden || op[field::event] == 0, "this call ends at clSetKernelArg");
    set(sizeof(cl_mem), m.slots({image.slot}), forbidden ? m.mistake() : mistake::none);
    if (forbidden) keep_kernel();
  }

  void set(u64 size, Arg value, const Mistake& made = mistake::none) {
    m_.call(CLSTRESS_API(clSetKernelArg), {{Arg::slot, kernel_}, next_++, size, value}, 0, made);
  }
  void set(std::initializer_list<u64> four) { set(sizeof(cl_int4), m_.record(int4_layout, four)); }
  // The three that follow the image in every kernel that moves pixels. See pixels.cl.
  void set_region(const Triple& origin, const Triple& region, Format format,
                  bool checks_alpha = true, u64 sampling = 0) {
    items_ = region[0] * region[1] * region[2];
    Model::require(items_ <= max_work_items, "it has more than the limit of 2^26 work-items");
    set({origin[0], origin[1], origin[2], 0});
    set({region[0], region[1], region[2], items_});
    set({format.pixel_size(), static_cast<u64>(format.channel().encoding), checks_alpha ? 1U : 0U,
         sampling});
  }
  void set_bytes(const Region& bytes, Format format) {
    set(sizeof(cl_mem), m_.slots({bytes.memory->slot}));
    set(sizeof(cl_ulong), m_.sizes({bytes.rect.begin()}));
    const std::array parts{format.component(0), format.component(1), format.component(2),
                           format.component(3)};
    set({parts[0].shift, parts[1].shift, parts[2].shift, parts[3].shift});
    set({parts[0].bits, parts[1].bits, parts[2].bits, parts[3].bits});
  }
  bool enqueue(Command& command) {
    m_.plan.work += items_ * 256;
    m_.plan.work_items += items_ * 16;
    const u64 group = items_ == 0 ? 1 : pixels_per_group;
    const bool valid =
        command.enqueue(CLSTRESS_API(clEnqueueNDRangeKernel),
                        {{Arg::slot, kernel_},
                         1,
                         Arg::null,
                         m_.sizes({std::max((items_ + group - 1) / group * group, group)}),
                         m_.sizes({group})});
    keep_kernel();
    return valid;
  }

 private:
  // A kernel object serves one case only. Otherwise what a driver remembers of an image or a
  // sampler would fail a later case, which is costly to trace.
  void find_or_create(KernelId wanted) {
    id_ = wanted;
    const StockKernel* earlier = StockKernel::find(m_, id_);
    kernel_ = earlier != nullptr ? earlier->slot : m_.slot(object::kernel);
    if (earlier == nullptr) m_.emit(step::GetKernel{kernel_, id_, true, pixels_per_group});
  }

  void keep_kernel() { StockKernel::keep(m_, id_, kernel_, true); }

  Model& m_;
  KernelId id_;
  Slot kernel_ = 0;
  u64 next_ = 0;
  u64 items_ = 0;  // 0: it has one, and moves no pixels
};

void require_in_bounds(const Model& m) {
  Model::require(m.flawless(), "a kernel may not reach outside its image or its buffer");
}

Region packed_bytes(Model& m, const Op& op, const Image& image, const Region& pixels,
                    cl_mem_flags forbidding) {
  const Buffer& buffer = m.get<Buffer>(op.id(field::buffer));
  const Region bytes = judge_packed(m, op, buffer, pixels);
  require_in_bounds(m);
  Model::require(buffer.storage != image.storage,
                 "a kernel may not be given an image and a buffer of one allocation");
  Model::require((buffer.flags & forbidding) == 0,
                 "the buffer's flags forbid what the kernel does");
  return bytes;
}

// The pixels that a sampler gives for a region that may reach outside the image.
struct Window {
  const Image* image;
  std::array<std::int64_t, 3> start;
  Triple pixels;
  bool has_border;  // or else it repeats the edge

  void operator()(Model& m, u64 row, u64 to, std::vector<Piece>& out) const {
    Triple at{0, row % pixels[1], row / pixels[1]};
    bool inside = true;
    for (u32 axis = 1; axis < 3; ++axis) {
      const std::int64_t wanted = start[axis] + static_cast<std::int64_t>(at[axis]);
      at[axis] = nearest(wanted, axis);
      // A layer is always clamped.
      inside &= std::cmp_equal(at[axis], wanted) || image->type().is_layer_axis(axis);
    }
    const u64 size = image->pixel_size();
    for (u64 x = 0; x < pixels[0];) {
      const std::int64_t wanted = start[0] + static_cast<std::int64_t>(x);
      at[0] = nearest(wanted, 0);
      const bool in_row = std::cmp_equal(at[0], wanted);
      const u64 count = in_row ? std::min(pixels[0] - x, image->extent[0] - at[0]) : 1;
      if (has_border && !(inside && in_row)) {
        // Whatever the format holds of the border colour is zero.
        out.push_back({to + x * size, count * size, Content::data(Style::zeros, 0)});
      } else {
        m.read(*image, image->region(at, {1, 1, 1}).rect.begin(), count * size, to + x * size, out);
      }
      x += count;
    }
  }

  [[nodiscard]] u64 nearest(std::int64_t wanted, u32 axis) const {
    return std::min(static_cast<u64>(std::max<std::int64_t>(wanted, 0)), image->extent[axis] - 1);
  }
};

// Addressing::unknown if it has no sampler.
Addressing addressing_of(Model& m, const Op& op) {
  const u64 constant = op[field::constant_sampler];
  if (op[field::sampler] == 0) {
    Model::require(constant != 0 || op[field::float_coordinates] == 0,
                   "float coordinates need a sampler");
    return constant == 0 ? Addressing::unknown : static_cast<Addressing>(constant - 1);
  }
  const Sampler& sampler = m.get<Sampler>(op.id(field::sampler));
  Model::require(constant == 0, "it has two samplers");
  Model::require(sampler.is_exact(),
                 "only a sampler that neither filters, repeats nor normalises gives exact results");
  return sampler.addressing;
}

void lower_kernel_read_image(Model& m, const Op& op) {
  Command command(m, op, CL_COMMAND_NDRANGE_KERNEL);
  const Image& image = m.get<Image>(op.id(field::image));
  const Addressing addressing = addressing_of(m, op);
  const bool clamps = addressing == Addressing::clamp || addressing == Addressing::clamp_to_edge;
  const Triple pixels = triple_of(op, field::region);
  Triple origin = triple_of(op, field::origin);
  Window window{&image, {}, pixels, addressing == Addressing::clamp};
  bool leaves = false;
  for (u32 axis = 0; axis < 3; ++axis) {
    const bool used = clamps && axis < image.type().axes;
    const u64 back = used ? op[field::back] : 0;
    Model::require(pixels[axis] > 0 &&
                       plus(origin[axis], pixels[axis]) <=
                           image.extent[axis] + back + (used ? field::back.max : 0) &&
                       (clamps || op[field::back] == 0),
                   "only a sampler that clamps may reach outside the image, and only by 8 pixels");
    leaves |= origin[axis] < back || origin[axis] + pixels[axis] > image.extent[axis] + back;
    window.start[axis] = static_cast<std::int64_t>(origin[axis] -= back);
  }
  const Region bytes = packed_bytes(m, op, image, image.region({}, pixels), CL_MEM_READ_ONLY);
  Model::require(bytes.rect.rows() <= max_rows,
                 "the region has more than the limit of 131072 rows");
  Effect effect =
      Effect::copy(leaves ? image.region({}, image.extent) : image.region(origin, pixels), bytes);
  if (leaves) effect.gather = window;
  command.does(effect);

  const bool by_host = op[field::sampler] != 0;
  ImageLaunch launch(m, op,
                     by_host                             ? program::sample_pixels
                     : addressing == Addressing::unknown ? program::read_pixels
                                                         : program::sample_pixels_constantly,
                     image, CL_MEM_WRITE_ONLY);
  if (!m.flawless()) return;
  // The border's alpha is stated only as a float.
  const bool checks_alpha = !(leaves && window.has_border && image.format.is_integer());
  launch.set_region(origin, pixels, image.format, checks_alpha,
                    static_cast<u64>(addressing) * 2 + op[field::float_coordinates]);
  launch.set_bytes(bytes, image.format);
  if (by_host)
    launch.set(sizeof(cl_sampler), m.slots({m.find<Sampler>(op.id(field::sampler))->slot}));
  launch.enqueue(command);
}

void lower_kernel_write_image(Model& m, const Op& op) {
  Command command(m, op, CL_COMMAND_NDRANGE_KERNEL);
  const Image& image = m.get<Image>(op.id(field::image));
  const Region pixels = judge_region(m, op, image, field::origin);
  const Region bytes = packed_bytes(m, op, image, pixels, CL_MEM_WRITE_ONLY);
  command.does(Effect::copy(bytes, pixels));
  ImageLaunch launch(m, op, program::write_pixels, image, CL_MEM_READ_ONLY);
  if (!m.flawless()) return;
  launch.set_region(triple_of(op, field::origin), triple_of(op, field::region), image.format);
  launch.set_bytes(bytes, image.format);
  launch.enqueue(command);
}

void lower_kernel_move_pixels(Model& m, const Op& op) {
  Command command(m, op, CL_COMMAND_NDRANGE_KERNEL);
  const Image& image = m.get<Image>(op.id(field::image));
  const Region from = judge_region(m, op, image, field::src_origin);
  const Region to = judge_region(m, op, image, field::dst_origin);
  require_in_bounds(m);
  Model::require(!share_bytes(from.rect, 0, to.rect, 0),
                 "a kernel may not write the pixels that it reads");
  m.need(reads_and_writes);
  m.need(need::listed_format,
         Listing{image.geometry, Usage::kernel_read_and_write, image.format}.member());
  command.does(Effect::copy(from, to));
  ImageLaunch launch(m, op, program::move_pixels, image, CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY);
  launch.set_region(triple_of(op, field::dst_origin), triple_of(op, field::region), image.format);
  const Triple source = triple_of(op, field::src_origin);
  launch.set({source[0], source[1], source[2], 0});
  launch.enqueue(command);
}

// What the kernel `describe` must answer.
std::array<u64, described_words> description_of(const Image& image) {
  const ImageType& type = image.type();
  const u32 axes = type.axes - (type.is_array ? 1 : 0);
  const auto [width, height, depth] = image.extent;
  const auto only = [](bool has, auto value) { return has ? static_cast<u64>(value) : 0; };
  return {width,
          only(axes > 1, height),
          only(axes > 2, depth),
          only(type.is_array, image.extent[type.axes - 1]),
          only(image.format.order().in_opencl_1, image.format.order().symbol.value),
          only(image.format.channel().packed[3] == 0, image.format.channel().symbol.value),
          only(axes > 1, width),
          only(axes > 1, height),
          only(axes > 2, depth)};
}

void lower_kernel_query_image(Model& m, const Op& op) {
  Command command(m, op, CL_COMMAND_NDRANGE_KERNEL);
  const Image& image = m.get<Image>(op.id(field::image));
  command.reads(image.region({}, image.extent));
  ImageLaunch launch(m, op, program::describe_image, image, CL_MEM_WRITE_ONLY);
  if (!m.flawless()) return;
  constexpr u64 size = described_words * sizeof(cl_uint);
  const Slot report = create_report(m, size);
  launch.set(sizeof(cl_mem), m.slots({report}));
  keep_report(m, report, size, launch.enqueue(command),
              [expected = description_of(image)](Model& at_end, Arg answers) {
                at_end.check(CLSTRESS_CHECK(expect_described),
                             {answers, at_end.array(Arg::sizes, expected)});
              });
}

template <typename... Fields>
constexpr auto with_buffer(const Fields&... own) {
  return command_fields(field::image, field::buffer, field::offset, field::x, field::y, field::z,
                        field::width, field::height, field::depth, own...);
}

constexpr auto kernel_read_fields =
    with_buffer(field::sampler, field::constant_sampler, field::float_coordinates, field::back);
constexpr auto kernel_write_fields = with_buffer();
constexpr auto kernel_move_fields = command_fields(
    field::image, field::src_side.x, field::src_side.y, field::src_side.z, field::dst_side.x,
    field::dst_side.y, field::dst_side.z, field::width, field::height, field::depth);
constexpr auto kernel_query_fields = command_fields(field::image);

}  // namespace

constinit const OpKind op::kernel_read_image = checked({.name = "kernel-read-image",
                                                        .rank = 2300,
                                                        .fields = kernel_read_fields,
                                                        .lower = lower_kernel_read_image,
                                                        .source = {&field::image, &field::x},
                                                        .target = {&field::buffer, &field::offset},
                                                        .size = &field::width,
                                                        .reach = Reach::ranges});
constinit const OpKind op::kernel_write_image = checked({.name = "kernel-write-image",
                                                         .rank = 2310,
                                                         .fields = kernel_write_fields,
                                                         .lower = lower_kernel_write_image,
                                                         .source = {&field::buffer, &field::offset},
                                                         .target = {&field::image, &field::x},
                                                         .size = &field::width,
                                                         .reach = Reach::ranges});
constinit const OpKind op::kernel_move_pixels =
    checked({.name = "kernel-move-pixels",
             .rank = 2320,
             .fields = kernel_move_fields,
             .lower = lower_kernel_move_pixels,
             .target = {&field::image, &field::dst_side.x},
             .size = &field::width,
             .reach = Reach::ranges});
constinit const OpKind op::kernel_query_image = checked({.name = "kernel-query-image",
                                                         .rank = 2330,
                                                         .fields = kernel_query_fields,
                                                         .lower = lower_kernel_query_image,
                                                         .source = {&field::image}});

}  // namespace clstress
