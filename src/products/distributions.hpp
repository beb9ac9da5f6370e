#pragma once

#include "elf/file.hpp"

#include <span>
#include <string_view>

// What the Linux distributions give a program that brings nothing along. docs/compatibility.md has the sources.
namespace linkcheck::products {

struct Distribution {
    std::string_view names;  // for `--target`, between spaces: its own, then those of its rebuilds and its code name
    std::string_view title;
    elf::Libc libc = elf::Libc::glibc;
    std::string_view libc_release;
    std::string_view gcc;  // the release that its libstdc++ and libgcc_s come from
    int isa_level = 1;     // of the oldest x86-64 processor that it runs on

    std::string_view name() const { return names.substr(0, names.find(' ')); }
};
std::span<const Distribution> distributions();

// The newest version of a family (`GLIBCXX`, `CXXABI`, `GCC`) in the runtime of this release of GCC: "3.4.25".
std::string_view newest_in_gcc(std::string_view family, std::string_view gcc);

// conda-forge's name for the processor, `linux-64`, and its newest sysroot that is no newer than this glibc. Empty if
// it has none.
std::string_view conda_platform(const elf::Target& target);
std::string_view conda_sysroot_for(std::string_view glibc, const elf::Target& target);

// A library of glibc or musl, or their loader. This and those below take a needed name or a path.
bool is_part_of_libc(std::string_view library);

// A part of glibc that a machine may lack, since some distributions give it a package of its own.
bool is_packaged_apart(std::string_view library);

// One that comes with a graphics or compute driver, and must be the machine's own: `libcuda.so.1`, `libGL.so.1`.
bool comes_with_a_driver(std::string_view library);

}  // namespace linkcheck::products
