#include <algorithm>
#include <unordered_set>
#include <vector>

#include "tests/faults/image_shape.hpp"

namespace clstress::faults {
namespace {

// Handles come back. Each copy to an image resets its own entry, and other types are left alone.
void add_image_upload_type(Registry& faults) {
  const auto linear = make_guarded<std::unordered_set<cl_event>>();
  faults.add(
      {"image-1d-upload-event-type", Kind::WrongStatus, 2,
       "The event of a copy from a buffer to a 1D image, at origin 0, reports the command type of "
       "a copy between buffers",
       /*held_out=*/true},
      [linear](CopyBufferToImage call, Next<CopyBufferToImage> next) {
        const cl_int status = next(call);
        if (status != CL_SUCCESS || !call.event) return status;
        const bool wrong =
            object_type_of(call.image) == CL_MEM_OBJECT_IMAGE1D && call.origin[0] == 0;
        linear->with([&](auto& events) {
          events.erase(*call.event);
          if (wrong) events.insert(*call.event);
        });
        return status;
      },
      [linear](GetEventInfo call, Next<GetEventInfo> next) {
        return edit_answer<cl_command_type>(
            call, next, CL_EVENT_COMMAND_TYPE, [&](cl_command_type type) -> cl_command_type {
              const bool wrong =
                  type == CL_COMMAND_COPY_BUFFER_TO_IMAGE &&
                  linear->with([&](auto& events) { return events.contains(call.event); });
              return wrong ? CL_COMMAND_COPY_BUFFER : type;
            });
      });
}

bool stores_to_buffer(cl_event event) {
  const cl_command_type type = type_of(event);
  return type == CL_COMMAND_WRITE_BUFFER || type == CL_COMMAND_FILL_BUFFER ||
         type == CL_COMMAND_COPY_BUFFER;
}

}  // namespace

void add_image_control_faults(Registry& faults) {
  add_image_upload_type(faults);

  // A default slice pitch from the image's height, not the region's, overruns the host's data.
  faults.add(
      {"image-write-default-pitches-crash", Kind::Crash, 4,
       "A write of several slices, of only part of the image's height, with a row pitch of 0 "
       "and a slice pitch of 0, raises SIGSEGV",
       /*held_out=*/true},
      [](WriteImage call, Next<WriteImage> next) {
        const ImageShape shape = shape_of(call.image);
        const bool fatal = shape.contains(call.origin, call.region) && call.region[2] > 1 &&
                           call.region[1] < shape.extent[1] && call.row_pitch == 0 &&
                           call.slice_pitch == 0;
        const cl_int status = next(call);
        if (fatal && status == CL_SUCCESS) crash();
        return status;
      });

  faults.add({"image-fill-past-last-slice-accepted", Kind::WrongStatus, 3,
              "A fill of a 3D image that starts at an existing slice > 0, and has no more slices "
              "than the image, is accepted although it runs past the last one",
              /*held_out=*/true},
             [](FillImage call, Next<FillImage> next) {
               const ImageShape shape = shape_of(call.image);
               const size_t slices = shape.extent[2];
               if (shape.type != CL_MEM_OBJECT_IMAGE3D || !call.origin || !call.region ||
                   call.origin[2] >= slices || call.region[2] > slices) {
                 return next(call);
               }
               Pixels region = pixels_at(call.region);
               region[2] = std::min(region[2], slices - call.origin[2]);
               call.region = region.data();
               return next(call);
             });

  faults.add({"image-1d-array-height-as-layers", Kind::WrongStatus, 3,
              "CL_IMAGE_HEIGHT of a 1D array of several layers is the number of layers, not 0",
              /*held_out=*/true},
             [](GetImageInfo call, Next<GetImageInfo> next) {
               return edit_answer<size_t>(call, next, CL_IMAGE_HEIGHT, [&](size_t height) {
                 const ImageShape shape = shape_of(call.image);
                 const bool wrong =
                     shape.type == CL_MEM_OBJECT_IMAGE1D_ARRAY && shape.extent[1] > 1;
                 return wrong ? shape.extent[1] : height;
               });
             });

  faults.add({"image-upload-skips-buffer-producer", Kind::WrongOrder, 3,
              "A copy of several rows from a buffer to an image does not wait for a buffer write, "
              "fill or copy from another queue",
              /*held_out=*/true},
             [](CopyBufferToImage call, Next<CopyBufferToImage> next) {
               const auto events = awaited(call);
               const ImageShape shape = shape_of(call.image);
               if (events.empty() || !shape.has_rows() ||
                   !shape.contains(call.origin, call.region) || call.region[1] == 1 ||
                   !in_context_of(call.queue, events)) {
                 return next(call);
               }
               std::vector<cl_event> kept(events.begin(), events.end());
               std::erase_if(kept, [&](cl_event event) {
                 return stores_to_buffer(event) && queue_of(event) != call.queue;
               });
               return next(waiting_for(call, kept));
             });
}

}  // namespace clstress::faults
