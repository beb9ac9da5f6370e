cmake_minimum_required(VERSION 3.25)
project(linkcheck VERSION 0.1.0 LANGUAGES CXX)

option(LINKCHECK_TESTS "Build the tests (needs Catch2)" OFF)
option(LINKCHECK_SELF_CONTAINED "Install private copies of the libraries, and open the rarely used ones late" OFF)
option(LINKCHECK_FUZZ "Build the libFuzzer targets (needs Clang)" OFF)
set(LINKCHECK_PREBIND "" CACHE FILEPATH "For a cross build: the prebind program of a native one")
set(LINKCHECK_SANITIZERS "" CACHE STRING "A value for -fsanitize=")

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)

find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(LibArchive REQUIRED)
find_package(LIEF 0.17 REQUIRED)
find_package(libzip REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)
find_package(RapidJSON REQUIRED)
find_package(Threads REQUIRED)
list(APPEND CMAKE_MODULE_PATH "${PROJECT_SOURCE_DIR}/cmake")
find_package(ISAL REQUIRED)
include(DelayLibraries)
include(EmbedText)
include(ListProducts)
include(PrivateLibraries)
include(UnityByFolder)

# A unity build includes each source, so GCC takes its private types for a header's.
add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
# Designated initialisers leave the other members at their defaults on purpose.
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers)
# The tests run on x86-64, and on AArch64 a `char` would otherwise be unsigned.
add_compile_options(-fsigned-char)

file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS src/*.cpp)
list(FILTER core_sources EXCLUDE REGEX "/src/(cli|launcher)/[^/]*$")
add_library(linkcheck_core STATIC ${core_sources})
target_include_directories(linkcheck_core PUBLIC src)
target_include_directories(linkcheck_core SYSTEM PRIVATE ${RapidJSON_INCLUDE_DIRS})
target_link_libraries(linkcheck_core
    PUBLIC fmt::fmt Threads::Threads
    PRIVATE LibArchive::LibArchive LIEF::LIEF libzip::zip nlohmann_json::nlohmann_json OpenSSL::Crypto ISAL::ISAL)
target_compile_definitions(linkcheck_core PUBLIC LINKCHECK_VERSION="${PROJECT_VERSION}")
set(common_headers
    <algorithm> <array> <expected> <functional> <map> <memory> <mutex> <optional> <ranges> <set> <span> <string>
    <unordered_map> <unordered_set> <variant> <vector> <fmt/format.h>)
target_precompile_headers(linkcheck_core PRIVATE ${common_headers})
unity_by_folder(linkcheck_core)
list_products(linkcheck_core)
embed_text(linkcheck_core finding_codes_page docs/finding-codes.md)
embed_text(linkcheck_core html_style src/report/html.css)
embed_text(linkcheck_core html_script src/report/html.js)
if(LINKCHECK_SANITIZERS)
    target_compile_options(linkcheck_core PUBLIC -fsanitize=${LINKCHECK_SANITIZERS} -fno-sanitize-recover=all)
    target_link_options(linkcheck_core PUBLIC -fsanitize=${LINKCHECK_SANITIZERS})
endif()

file(GLOB cli_sources CONFIGURE_DEPENDS src/cli/*.cpp)
add_executable(linkcheck-main ${cli_sources})
target_link_libraries(linkcheck-main PRIVATE linkcheck_core CLI11::CLI11)
target_link_options(linkcheck-main PRIVATE LINKER:--as-needed LINKER:--disable-new-dtags)
# To make room for another RPATH at install time, CMake would pad the built program's with empty entries. The loader
# takes those for the working directory, which is where the broken libraries are.
set_target_properties(linkcheck-main PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/linkcheck" BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH_USE_LINK_PATH ON)
if(LINKCHECK_SELF_CONTAINED)
    delay_library(linkcheck-main ARCHIVE LibArchive::LibArchive)
    delay_library(linkcheck-main CRYPTO OpenSSL::Crypto)
    delay_library(linkcheck-main ISAL ISAL::ISAL)
    delay_library(linkcheck-main ZIP libzip::zip)
    # The loader seeks each symbol in this order, and these two have most of them.
    target_link_options(linkcheck-main BEFORE PRIVATE "SHELL:-Wl,--no-as-needed -lstdc++ $<TARGET_FILE:LIEF::LIEF>")
    private_libraries(linkcheck-main $<TARGET_FILE:fmt::fmt> $<TARGET_FILE:LIEF::LIEF>)
endif()

# Static, so that no broken library on the user's machine can keep it from starting.
add_executable(linkcheck src/launcher/launcher.cpp)
target_include_directories(linkcheck PRIVATE src)
target_link_options(linkcheck PRIVATE -static)
set_property(TARGET linkcheck PROPERTY BUILD_WITH_INSTALL_RPATH ON)
add_dependencies(linkcheck linkcheck-main)

include(Install)

if(LINKCHECK_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
if(LINKCHECK_FUZZ)
    add_subdirectory(tests/fuzz)
endif()
