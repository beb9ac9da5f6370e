#include "products/distributions.hpp"

#include "products/catalog.hpp"
#include "util/path.hpp"
#include "util/text.hpp"
#include "util/word_list.hpp"

#include <elf.h>

#include <array>

namespace linkcheck::products {
namespace {

struct GccRuntime {
    std::string_view gcc;
    std::string_view glibcxx;
    std::string_view cxxabi;
    std::string_view libgcc;
};

// clang-format off
constexpr auto gcc_runtimes = std::to_array<GccRuntime>({
    {"4.8", "3.4.19", "1.3.7", "4.8.0"},   {"5", "3.4.21", "1.3.9", "4.8.0"},     {"6", "3.4.22", "1.3.10", "4.8.0"},
    {"7", "3.4.24", "1.3.11", "7.0.0"},    {"8", "3.4.25", "1.3.11", "7.0.0"},    {"10", "3.4.28", "1.3.12", "7.0.0"},
    {"11", "3.4.29", "1.3.13", "11.0"},    {"12", "3.4.30", "1.3.13", "12.0.0"},  {"13", "3.4.32", "1.3.14", "13.0.0"},
    {"14", "3.4.33", "1.3.15", "14.0.0"},  {"15", "3.4.34", "1.3.15", "15.0.0"},
});

constexpr auto known_distributions = std::to_array<Distribution>({
    {"rhel-7 centos-7 oraclelinux-7", "RHEL 7, CentOS 7", elf::Libc::glibc, "2.17", "4.8"},
    {"rhel-8 almalinux-8 rocky-8 rockylinux-8 centos-8 oraclelinux-8", "RHEL, Alma, Rocky 8", elf::Libc::glibc, "2.28", "8"},
    {"rhel-9 almalinux-9 rocky-9 rockylinux-9 centos-9 oraclelinux-9", "RHEL, Alma, Rocky 9", elf::Libc::glibc, "2.34", "11", 2},
    {"rhel-10 almalinux-10 rocky-10 rockylinux-10 centos-10 oraclelinux-10", "RHEL, Alma, Rocky 10", elf::Libc::glibc, "2.39", "14", 3},
    {"ubuntu-16.04 xenial", "Ubuntu 16.04", elf::Libc::glibc, "2.23", "5"},
    {"ubuntu-18.04 bionic", "Ubuntu 18.04", elf::Libc::glibc, "2.27", "8"},
    {"ubuntu-20.04 focal", "Ubuntu 20.04", elf::Libc::glibc, "2.31", "10"},
    {"ubuntu-22.04 jammy", "Ubuntu 22.04", elf::Libc::glibc, "2.35", "12"},
    {"ubuntu-24.04 noble", "Ubuntu 24.04", elf::Libc::glibc, "2.39", "14"},
    {"ubuntu-26.04 resolute", "Ubuntu 26.04", elf::Libc::glibc, "2.43", "15"},
    {"debian-9 stretch", "Debian 9", elf::Libc::glibc, "2.24", "6"},
    {"debian-10 buster", "Debian 10", elf::Libc::glibc, "2.28", "8"},
    {"debian-11 bullseye", "Debian 11", elf::Libc::glibc, "2.31", "10"},
    {"debian-12 bookworm", "Debian 12", elf::Libc::glibc, "2.36", "12"},
    {"debian-13 trixie", "Debian 13", elf::Libc::glibc, "2.41", "14"},
    {"sles-15 sles-15.1 sles-15.2 opensuse-15.1 opensuse-15.2", "SLES 15 to SP2", elf::Libc::glibc, "2.26", "7"},
    {"sles-15.3 sles-15.4 opensuse-15.3 opensuse-15.4", "SLES 15 SP3, SP4", elf::Libc::glibc, "2.31", "10"},
    {"sles-15.5 opensuse-15.5", "SLES 15 SP5", elf::Libc::glibc, "2.31", "13"},
    {"sles-15.6 sles-15.7 opensuse-15.6", "SLES 15 SP6, SP7", elf::Libc::glibc, "2.38", "14"},
    {"sles-16 opensuse-16.0", "SLES 16", elf::Libc::glibc, "2.40", "15", 2},
    {"amazonlinux-2 amazon-2 al2", "Amazon Linux 2", elf::Libc::glibc, "2.26", "7"},
    {"amazonlinux-2023 amazon-2023 al2023", "Amazon Linux 2023", elf::Libc::glibc, "2.34", "14", 2},
    {"alpine-3.17", "Alpine 3.17", elf::Libc::musl, "1.2.3"},
    {"alpine-3.18 alpine-3.19", "Alpine 3.18, 3.19", elf::Libc::musl, "1.2.4"},
    {"alpine-3.20 alpine-3.21 alpine-3.22 alpine-3.23", "Alpine 3.20 to 3.23", elf::Libc::musl, "1.2.5"},
});
// clang-format on

}  // namespace

std::span<const Distribution> distributions() {
    return known_distributions;
}

std::string_view newest_in_gcc(std::string_view family, std::string_view gcc) {
    const auto* runtime = std::ranges::find(gcc_runtimes, gcc, &GccRuntime::gcc);
    if (runtime == gcc_runtimes.end()) return {};
    if (family == "GLIBCXX") return runtime->glibcxx;
    if (family == "CXXABI") return runtime->cxxabi;
    return family == "GCC" ? runtime->libgcc : std::string_view{};
}

std::string_view conda_platform(const elf::Target& target) {
    if (!target.is_64_bit || target.big_endian) return {};
    if (target.machine == EM_X86_64) return "linux-64";
    if (target.machine == EM_AARCH64) return "linux-aarch64";
    return target.machine == EM_PPC64 ? "linux-ppc64le" : "";
}

std::string_view conda_sysroot_for(std::string_view glibc, const elf::Target& target) {
    if (conda_platform(target).empty()) return {};
    for (const std::string_view release : {"2.39", "2.34", "2.28", "2.17"})
        if (!util::version_less(glibc, release)) return release;
    return target.machine == EM_X86_64 && !util::version_less(glibc, "2.12") ? "2.12" : "";
}

bool is_part_of_libc(std::string_view library) {
    return util::in_word_list("libc.so.6 libm.so.6 libdl.so.2 librt.so.1 libpthread.so.0 libutil.so.1 libresolv.so.2 "
                              "libanl.so.1 libmvec.so.1 libnsl.so.1 libthread_db.so.1 libBrokenLocale.so.1 "
                              "libc_malloc_debug.so.0 libnss_files.so.2 libnss_dns.so.2 libnss_compat.so.2 "
                              "ld-linux* ld64.so.* ld.so.1 libc.so libc.musl-* ld-musl-*",
                              util::base_name(library));
}

bool is_packaged_apart(std::string_view library) {
    return util::base_name(library) == "libnsl.so.1";
}

bool comes_with_a_driver(std::string_view library) {
    return is_driver_library(library) ||
           util::in_word_list("GL EGL GLX OpenGL GLdispatch GLESv2 GLESv1_CM GLX_* EGL_* GLESv2_* GLESv1_CM_* glapi "
                              "vulkan_* gbm drm drm_* dxcore",
                              short_name(library));
}

}  // namespace linkcheck::products
