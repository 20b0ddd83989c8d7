# The programs find their files relative to themselves (probes/process/installation.hpp), so these folders are fixed.

install(TARGETS backlash backlash-bench DESTINATION bin)
install(TARGETS backlash-worker backlash-onednn backlash-probe DESTINATION libexec/backlash)
set_target_properties(backlash-worker PROPERTIES INSTALL_RPATH $ORIGIN)
set_target_properties(backlash-bench PROPERTIES INSTALL_RPATH $ORIGIN/../libexec/backlash)
if(BACKLASH_ONEDNN)
    set_target_properties(backlash-worker backlash-bench backlash-onednn PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
endif()
install(DIRECTORY suites DESTINATION share/backlash)
foreach(file base/names.hpp cases/layer_kind.hpp cases/shapes.hpp cases/primitives/op_desc.hpp)
    cmake_path(GET file PARENT_PATH folder)
    install(FILES ${file} DESTINATION share/backlash/source/${folder})
endforeach()
install(DIRECTORY kernels/adapter DESTINATION share/backlash/source/kernels)
install(DIRECTORY probes/python DESTINATION share/backlash/source/probes PATTERN __pycache__ EXCLUDE)
install(DIRECTORY cmake DESTINATION share/backlash/source USE_SOURCE_PERMISSIONS)
install(FILES README.md CHANGELOG.md DESTINATION share/doc/backlash)
install(DIRECTORY docs examples DESTINATION share/doc/backlash USE_SOURCE_PERMISSIONS)

add_custom_command(OUTPUT backlash.1 backlash.bash
    COMMAND backlash --man-page > backlash.1
    COMMAND backlash --bash-completion > backlash.bash
    DEPENDS backlash VERBATIM)
add_custom_target(manual ALL DEPENDS backlash.1 backlash.bash)
install(FILES ${PROJECT_BINARY_DIR}/backlash.1 DESTINATION share/man/man1)
install(FILES ${PROJECT_BINARY_DIR}/backlash.bash DESTINATION share/bash-completion/completions RENAME backlash)

include(CMakePackageConfigHelpers)
install(DIRECTORY include/backlash DESTINATION include)
install(TARGETS backlash_worker EXPORT backlash)
install(EXPORT backlash NAMESPACE backlash:: FILE backlash-config.cmake DESTINATION share/cmake/backlash)
# What was written against one release builds against any later one.
write_basic_package_version_file(backlash-config-version.cmake COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)
install(FILES ${PROJECT_BINARY_DIR}/backlash-config-version.cmake DESTINATION share/cmake/backlash)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The backlash project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "finds and explains performance problems in CPU training")
set(CPACK_PACKAGE_DESCRIPTION "On oneDNN kernels, it flags slow backward passes, regressions between commits
and drift in long jobs, and proves each cause by experiment.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# Beyond the libraries: what it takes to build revisions, and an adapter for another oneDNN.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "git, ccache, cmake (>= 3.25), g++, make")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS dataset-fashion-mnist)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS slurm-client)
include(CPack)
