# The header for users' workers. It needs nothing but the standard library, so this folder can be added to
# another project by itself.
add_library(backlash_worker INTERFACE)
add_library(backlash::worker ALIAS backlash_worker)
set_target_properties(backlash_worker PROPERTIES EXPORT_NAME worker)
target_include_directories(backlash_worker INTERFACE
    $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}> $<INSTALL_INTERFACE:include>)
target_compile_features(backlash_worker INTERFACE cxx_std_17)
