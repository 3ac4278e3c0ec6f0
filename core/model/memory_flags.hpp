#pragma once

#include <CL/cl.h>

#include "core/schema/field.hpp"

// The flags that every kind of memory object is created and mapped with.
namespace clstress {

enum class Alloc : u8 { copy, none, use, alloc, alloc_copy };
inline constexpr u64 alloc_count = 5;
inline constexpr auto alloc_choices = std::to_array<FlagChoice>({
    {"copy", CL_MEM_COPY_HOST_PTR},
    {"none", 0},
    {"use", CL_MEM_USE_HOST_PTR},
    {"alloc", CL_MEM_ALLOC_HOST_PTR},
    {"alloc-copy", CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR},
    {"use-copy", CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR, false},
    {"use-alloc", CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR, false},
});
inline constexpr u64 alloc_bits =
    CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR;

enum class KernelAccess : u8 { unset, read_write, read_only, write_only };
inline constexpr auto access_choices = std::to_array<FlagChoice>({
    {"default", 0},
    {"read-write", CL_MEM_READ_WRITE},
    {"read-only", CL_MEM_READ_ONLY},
    {"write-only", CL_MEM_WRITE_ONLY},
    {"read-only-write-only", CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY, false},
    {"read-write-read-only", CL_MEM_READ_WRITE | CL_MEM_READ_ONLY, false},
});

enum class HostAccess : u8 { unset, read_only, write_only, no_access };
inline constexpr auto host_choices = std::to_array<FlagChoice>({
    {"default", 0},
    {"read-only", CL_MEM_HOST_READ_ONLY},
    {"write-only", CL_MEM_HOST_WRITE_ONLY},
    {"no-access", CL_MEM_HOST_NO_ACCESS},
    {"read-only-write-only", CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_WRITE_ONLY, false},
    {"read-only-no-access", CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS, false},
});

enum class MapMode : u8 { read, write, read_write, invalidate };
inline constexpr auto map_choices = std::to_array<FlagChoice>({
    {"read", CL_MAP_READ},
    {"write", CL_MAP_WRITE},
    {"read-write", CL_MAP_READ | CL_MAP_WRITE},
    {"invalidate", CL_MAP_WRITE_INVALIDATE_REGION},
    {"invalidate-read", CL_MAP_WRITE_INVALIDATE_REGION | CL_MAP_READ, false},
    {"invalidate-write", CL_MAP_WRITE_INVALIDATE_REGION | CL_MAP_WRITE, false},
});

inline constexpr cl_mem_flags kernel_bits =
    CL_MEM_READ_WRITE | CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY;
inline constexpr cl_mem_flags host_bits =
    CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS;

namespace choices {
inline constexpr auto alloc = names_of(alloc_choices);
inline constexpr auto access = names_of(access_choices);
inline constexpr auto host = names_of(host_choices);
inline constexpr auto map = names_of(map_choices);
}  // namespace choices

}  // namespace clstress
