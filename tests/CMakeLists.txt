option(LINKCHECK_PARSER_TESTS_ONLY "Build only the tests that feed the parsers" OFF)
find_package(Catch2 3 REQUIRED)

file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS *.cpp)
list(FILTER test_sources EXCLUDE REGEX "/tests/fuzz/[^/]*$")
if(LINKCHECK_PARSER_TESTS_ONLY)
    list(FILTER test_sources EXCLUDE REGEX "/tests/(checks|cli|commands|cure|fix|gate|host|report|run)/[^/]*$")
    list(FILTER test_sources EXCLUDE REGEX "/(bindings|differential|directives|from_a_build|long_searches|privileges|releases|scenarios|snapshot|wheel_tags)\\.cpp$")
endif()
add_executable(linkcheck-tests ${test_sources})
unity_by_folder(linkcheck-tests)
target_include_directories(linkcheck-tests PRIVATE .)
target_link_libraries(linkcheck-tests PRIVATE linkcheck_core Catch2::Catch2WithMain LIEF::LIEF nlohmann_json::nlohmann_json)
target_precompile_headers(linkcheck-tests PRIVATE ${common_headers} <catch2/catch_test_macros.hpp>)
target_compile_options(linkcheck-tests PRIVATE -O0)  # the tests wait for compilers; optimising them only slows the build
target_link_options(linkcheck-tests PRIVATE LINKER:--disable-new-dtags)
set_property(SOURCE support/sandbox.cpp PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)
set_property(SOURCE support/sandbox.cpp PROPERTY COMPILE_DEFINITIONS
    LINKCHECK_PROGRAM="$<TARGET_FILE:linkcheck>" LINKCHECK_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
add_dependencies(linkcheck-tests linkcheck)

# Each fixture is a test. Linking again when their list changes makes CTest discover them again.
file(GLOB fixtures CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/fixtures/*/*.sh")
file(CONFIGURE OUTPUT fixtures.txt CONTENT "${fixtures}")
set_property(TARGET linkcheck-tests PROPERTY LINK_DEPENDS "${CMAKE_CURRENT_BINARY_DIR}/fixtures.txt")

include(Catch)
catch_discover_tests(linkcheck-tests DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 600)
if(LINKCHECK_PARSER_TESTS_ONLY)
    return()
endif()

add_test(NAME load/same-files-as-ldd
    COMMAND "${PROJECT_SOURCE_DIR}/scripts/compare-with-ldd" --every 12 --linkcheck "$<TARGET_FILE:linkcheck>" /usr/bin)
add_test(NAME docs/examples
    COMMAND "${PROJECT_SOURCE_DIR}/scripts/update-docs" --check --linkcheck "$<TARGET_FILE:linkcheck>")

# These install the release build as it is; pip builds it again, out of ccache.
if(LINKCHECK_SELF_CONTAINED AND PROJECT_BINARY_DIR STREQUAL "${PROJECT_SOURCE_DIR}/build/release")
    foreach(route cmake-install conda pip-install tarball wheel)
        add_test(NAME packaging/${route} COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/packaging/${route}.sh")
        set_tests_properties(packaging/${route} PROPERTIES RESOURCE_LOCK packaging_environment TIMEOUT 1500)
    endforeach()
endif()
