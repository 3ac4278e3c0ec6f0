#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <map>
#include <utility>
#include <vector>

#include "tests/faults/image_shape.hpp"

namespace clstress::faults {
namespace {

// The driver is only ever told to use less of the host's memory, so it stays within it.
void add_image_pitch_faults(Registry& faults) {
  faults.add({"image-create-slice-padding-ignored", Kind::WrongData, 4,
              "A 3D image or 2D array of several slices, created with COPY_HOST_PTR, an explicit "
              "row pitch and padded slices, takes its contents as if the slices had no padding",
              /*held_out=*/true},
             [](CreateImage call, Next<CreateImage> next) {
               if (!call.desc || !(call.flags & CL_MEM_COPY_HOST_PTR)) return next(call);
               cl_image_desc desc = *call.desc;
               const bool several_slices =
                   (desc.image_type == CL_MEM_OBJECT_IMAGE3D && desc.image_depth > 1) ||
                   (desc.image_type == CL_MEM_OBJECT_IMAGE2D_ARRAY && desc.image_array_size > 1);
               if (several_slices && desc.image_row_pitch > 0 &&
                   desc.image_slice_pitch % desc.image_row_pitch == 0 &&
                   desc.image_slice_pitch / desc.image_row_pitch > desc.image_height) {
                 desc.image_slice_pitch = desc.image_row_pitch * desc.image_height;
                 call.desc = &desc;
               }
               return next(call);
             });

  faults.add({"image-read-full-rows-packed", Kind::WrongData, 5,
              "A non-blocking read of a 2D image, of several rows, of the full width, into padded "
              "host rows, stores the rows without the padding",
              /*held_out=*/true},
             [](ReadImage call, Next<ReadImage> next) {
               const ImageShape shape = shape_of(call.image);
               if (!call.blocking && shape.type == CL_MEM_OBJECT_IMAGE2D &&
                   shape.contains(call.origin, call.region) && call.region[1] > 1 &&
                   call.region[0] == shape.extent[0] &&
                   call.row_pitch > call.region[0] * shape.pixel_size) {
                 call.row_pitch = 0;
               }
               return next(call);
             });

  faults.add({"image-write-slice-pitch-from-region", Kind::WrongData, 4,
              "A write of several slices, at a z origin > 0, of only part of the image's height, "
              "from padded host slices, steps through them as if they had no padding",
              /*held_out=*/true},
             [](WriteImage call, Next<WriteImage> next) {
               const ImageShape shape = shape_of(call.image);
               if (!shape.contains(call.origin, call.region) || call.region[2] == 1 ||
                   call.origin[2] == 0 || call.region[1] == shape.extent[1]) {
                 return next(call);
               }
               const size_t row = std::max(call.row_pitch, call.region[0] * shape.pixel_size);
               if (call.slice_pitch / row >= call.region[1])
                 call.slice_pitch = row * call.region[1];
               return next(call);
             });
}

void add_image_origin_faults(Registry& faults) {
  faults.add({"image-over-buffer-write-origin-in-bytes", Kind::WrongData, 4,
              "A write to a 1D image buffer that is smaller than its buffer, with pixels of "
              "several bytes, at an origin > 0, takes the origin as a count of bytes",
              /*held_out=*/true},
             [](WriteImage call, Next<WriteImage> next) {
               const ImageShape shape = shape_of(call.image);
               if (shape.type != CL_MEM_OBJECT_IMAGE1D_BUFFER ||
                   !shape.contains(call.origin, call.region) ||
                   shape.extent[0] * shape.pixel_size >= size_of(parent_of(call.image))) {
                 return next(call);
               }
               const Pixels origin{call.origin[0] / shape.pixel_size, 0, 0};
               call.origin = origin.data();
               return next(call);
             });

  faults.add({"image-copy-to-2d-source-slice-lost", Kind::WrongData, 4,
              "A copy of several rows, from a 3D image or 2D array, at a z origin > 0, to a 2D "
              "image, reads slice 0",
              /*held_out=*/true},
             [](CopyImage call, Next<CopyImage> next) {
               const ImageShape src = shape_of(call.src);
               if (!src.has_slices() || object_type_of(call.dst) != CL_MEM_OBJECT_IMAGE2D ||
                   !src.contains(call.src_origin, call.region) || call.region[1] == 1) {
                 return next(call);
               }
               const Pixels origin{call.src_origin[0], call.src_origin[1], 0};
               call.src_origin = origin.data();
               return next(call);
             });

  faults.add(
      {"image-1d-array-to-buffer-one-layer", Kind::WrongData, 4,
       "A copy from a 1D array to a buffer, of several layers, of only part of the width, "
       "at a buffer offset > 0, copies only the first of those layers",
       /*held_out=*/true},
      [](CopyImageToBuffer call, Next<CopyImageToBuffer> next) {
        const ImageShape shape = shape_of(call.image);
        if (shape.type != CL_MEM_OBJECT_IMAGE1D_ARRAY || call.offset == 0 ||
            !shape.contains(call.origin, call.region) || call.region[0] == shape.extent[0] ||
            !holds(call.buffer, call.offset, call.region[0] * call.region[1] * shape.pixel_size)) {
          return next(call);
        }
        const Pixels region{call.region[0], 1, 1};
        call.region = region.data();
        return next(call);
      });
}

// Keeps the bits that fit the channel, where the specification asks for saturation.
cl_int wrap_to_channel(cl_int value, cl_channel_type type) {
  switch (type) {
    case CL_SIGNED_INT8:
      return static_cast<int8_t>(value);
    case CL_SIGNED_INT16:
      return static_cast<int16_t>(value);
    case CL_UNSIGNED_INT8:
      return static_cast<uint8_t>(value);
    case CL_UNSIGNED_INT16:
      return static_cast<uint16_t>(value);
    default:
      return value;
  }
}

void add_image_clear_wraps(Registry& faults) {
  faults.add({"image-fill-whole-color-wraps", Kind::WrongData, 3,
              "A fill of a whole image, with 8-bit or 16-bit integer channels, wraps a component "
              "that is out of range instead of saturating it",
              /*held_out=*/true},
             [](FillImage call, Next<FillImage> next) {
               const ImageShape shape = shape_of(call.image);
               if (!call.color || !shape.contains(call.origin, call.region) ||
                   pixels_at(call.region) != shape.extent) {
                 return next(call);
               }
               const auto format =
                   query<cl_image_format>(driver.clGetImageInfo, call.image, CL_IMAGE_FORMAT);
               // The color of a depth image has one component, not four.
               if (format.image_channel_order == CL_DEPTH) return next(call);
               alignas(cl_int4) std::array<cl_int, 4> color{};
               std::memcpy(color.data(), call.color, sizeof color);
               for (cl_int& part : color)
                 part = wrap_to_channel(part, format.image_channel_data_type);
               call.color = color.data();
               return next(call);
             });
}

struct MappedRow {
  char* address;
  std::vector<char> original;
};

using MappedRows = std::map<std::pair<cl_mem, void*>, MappedRow>;

// Undoing the host's stores also works on drivers that map their storage directly.
void add_image_last_row_lost(Registry& faults) {
  const auto rows = make_guarded<MappedRows>();
  faults.add(
      {"image-unmap-last-row-lost", Kind::WrongData, 6,
       "After a blocking map, for writing, of several rows, of one slice, at an x origin > 0, of "
       "an image without USE_HOST_PTR, stores to the last row are lost",
       /*held_out=*/true},
      [rows](MapImage call, Next<MapImage> next) {
        void* host = next(call);
        if (!host) return host;
        // Clears any entry left by an earlier image that was released while mapped.
        rows->with([&](MappedRows& open) { open.erase({call.image, host}); });
        const ImageShape shape = shape_of(call.image);
        if (call.blocking && (call.flags & (CL_MAP_WRITE | CL_MAP_WRITE_INVALIDATE_REGION)) &&
            call.row_pitch && shape.has_rows() && shape.contains(call.origin, call.region) &&
            call.region[1] > 1 && call.region[2] == 1 && call.origin[0] > 0 &&
            !has_flag(call.image, CL_MEM_USE_HOST_PTR)) {
          char* row = static_cast<char*>(host) + (call.region[1] - 1) * *call.row_pitch;
          rows->with([&](MappedRows& open) {
            open[{call.image, host}] = {row, {row, row + call.region[0] * shape.pixel_size}};
          });
        }
        return host;
      },
      [rows](Unmap call, Next<Unmap> next) {
        if (!shape_of(call.buffer).has_rows()) return next(call);
        const auto entry =
            rows->with([&](MappedRows& open) { return open.extract({call.buffer, call.host}); });
        if (!entry) return next(call);
        // The unmap may start at once, so the row is undone first and put back on a refusal.
        auto& [address, bytes] = entry.mapped();
        std::swap_ranges(bytes.begin(), bytes.end(), address);
        const cl_int status = next(call);
        if (status != CL_SUCCESS) std::ranges::copy(bytes, address);
        return status;
      });
}

void add_image_map_pitch(Registry& faults) {
  faults.add({"image-map-slice-pitch-from-region", Kind::WrongData, 4,
              "A map, for reading only, of several slices, of only part of the height, of a 3D "
              "image, reports the slice pitch of an image as high as the region",
              /*held_out=*/true},
             [](MapImage call, Next<MapImage> next) {
               void* host = next(call);
               if (!host || call.flags != CL_MAP_READ || !call.row_pitch || !call.slice_pitch) {
                 return host;
               }
               const ImageShape shape = shape_of(call.image);
               if (shape.type == CL_MEM_OBJECT_IMAGE3D &&
                   shape.contains(call.origin, call.region) && call.region[2] > 1 &&
                   call.region[1] < shape.extent[1]) {
                 *call.slice_pitch = *call.row_pitch * call.region[1];
               }
               return host;
             });
}

}  // namespace

void add_image_transfer_faults(Registry& faults) {
  add_image_pitch_faults(faults);
  add_image_origin_faults(faults);
  add_image_clear_wraps(faults);
  add_image_last_row_lost(faults);
  add_image_map_pitch(faults);
}

}  // namespace clstress::faults
