file(GLOB quoted RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS api/*/*.cl api/*/checks.hpp)
clstress_embed(${quoted} plan/checks.hpp plan/data.h)

add_library(clstress_settings INTERFACE)
target_compile_definitions(clstress_settings INTERFACE
  CL_TARGET_OPENCL_VERSION=300 CL_HPP_TARGET_OPENCL_VERSION=300 CL_HPP_MINIMUM_OPENCL_VERSION=110
  CL_USE_DEPRECATED_OPENCL_1_1_APIS CL_USE_DEPRECATED_OPENCL_1_2_APIS
  CLSTRESS_VERSION="${PROJECT_VERSION}")
target_link_libraries(clstress_settings INTERFACE OpenCL::OpenCL)

# What a case means. The parser's fuzz target compiles these again, with sanitizers.
file(GLOB model_sources CONFIGURE_DEPENDS
     schema/*.cpp case/*.cpp plan/*.cpp model/*.cpp api/*.cpp api/*/*.cpp)
set(CLSTRESS_MODEL_SOURCES ${model_sources} PARENT_SCOPE)

# Linked statically, like the C++ runtime: a driver may need newer versions of these compressors.
foreach(name dw elf z lzma bz2)
  find_library(CLSTRESS_LIB_${name} lib${name}.a REQUIRED)
  list(APPEND unwinder ${CLSTRESS_LIB_${name}})
endforeach()
# elfutils has needed this one since 0.189.
find_library(CLSTRESS_LIB_zstd libzstd.a)
if(CLSTRESS_LIB_zstd)
  list(APPEND unwinder ${CLSTRESS_LIB_zstd})
endif()

file(GLOB running_sources CONFIGURE_DEPENDS exec/*.cpp worker/*.cpp reduce/*.cpp)
add_library(clstress_core STATIC ${model_sources} ${running_sources})
target_link_libraries(clstress_core PUBLIC clstress_settings nlohmann_json::nlohmann_json
                                           Threads::Threads ${CMAKE_DL_LIBS} ${unwinder})
