#pragma once

#include "core/api/program/source.hpp"
#include "props/builder.hpp"

// The programs that cases draw from. A build costs as much as a thousand cases, and some drivers
// keep each on disk. So there is a fixed stock, of which a run uses a few at a time.
namespace clstress {

inline constexpr u64 first_programs = 16;

// A `program` operation, with no id yet.
Op draw_stock_program(Builder& builder);
// The same for a program of any number, which need not be in use.
Op numbered_program(u64 number, const DeviceInfo& device);

// Always the same for one source, since some drivers compile a kernel anew for each.
u64 group_size_for(const ProgramSource& source, const DeviceInfo& device);

}  // namespace clstress
