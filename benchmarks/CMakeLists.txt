find_package(benchmark REQUIRED)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_executable(planted_worker planted_worker.cpp)
target_link_libraries(planted_worker PRIVATE backlash_kernels backlash_allocation_counter backlash::worker)

add_library(planted_library MODULE planted_library.cpp)
target_link_libraries(planted_library PRIVATE backlash_settings backlash_onednn ${CMAKE_DL_LIBS})
set_target_properties(planted_library PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_executable(planted_gbench planted_gbench.cpp)
target_link_libraries(planted_gbench PRIVATE backlash_kernels backlash_allocation_counter benchmark::benchmark)

add_executable(probe_cost probe_cost.cpp)
target_link_libraries(probe_cost PRIVATE backlash_kernels backlash_analyzers backlash_allocation_counter)

add_executable(planted_command planted_command.cpp)
add_library(planted_function MODULE planted_command.cpp)
foreach(target planted_command planted_function)
    target_link_libraries(${target} PRIVATE backlash_settings Threads::Threads)
    target_compile_options(${target} PRIVATE -g)
endforeach()
set_target_properties(planted_function PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
