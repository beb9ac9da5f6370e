// libarchive, libzip, OpenSSL and ISA-L serve only archives and hashes, and loading them would slow every start.
// These definitions take the place of their functions and open each library at its first call, so the linker
// (--as-needed) drops it from the program's DT_NEEDED. A call that is not listed here brings it back, and no more.
#ifdef LINKCHECK_DELAY_LIBRARIES

#include <archive.h>
#include <archive_entry.h>
#include <dlfcn.h>
#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>
#include <openssl/crypto.h>
#include <openssl/evp.h>
#include <unistd.h>
#include <zip.h>

#include <cstdio>

namespace {

void* find_function(const char* soname, const char* name) {
    void* library = dlopen(soname, RTLD_NOW);
    if (void* function = library != nullptr ? dlsym(library, name) : nullptr) return function;
    std::fprintf(stderr, "linkcheck: its installation is incomplete: %s\n", dlerror());
    _exit(2);
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses): the parameters and arguments come with their own
#define FORWARD(library, name, parameters, arguments)                                                                  \
    extern "C" auto name parameters->decltype(name arguments) {                                                        \
        static auto* const real = reinterpret_cast<decltype(name)*>(find_function(library##_SONAME, #name));           \
        return real arguments;                                                                                         \
    }
// NOLINTEND(bugprone-macro-parentheses)

// clang-format off
FORWARD(ARCHIVE, archive_entry_filetype, (archive_entry* entry), (entry))
FORWARD(ARCHIVE, archive_entry_hardlink, (archive_entry* entry), (entry))
FORWARD(ARCHIVE, archive_entry_pathname, (archive_entry* entry), (entry))
FORWARD(ARCHIVE, archive_entry_perm, (archive_entry* entry), (entry))
FORWARD(ARCHIVE, archive_entry_size, (archive_entry* entry), (entry))
FORWARD(ARCHIVE, archive_entry_symlink, (archive_entry* entry), (entry))
FORWARD(ARCHIVE, archive_error_string, (archive* handle), (handle))
FORWARD(ARCHIVE, archive_filter_bytes, (archive* handle, int filter), (handle, filter))
FORWARD(ARCHIVE, archive_read_data_block, (archive* handle, const void** data, size_t* size, la_int64_t* offset),
        (handle, data, size, offset))
FORWARD(ARCHIVE, archive_read_free, (archive* handle), (handle))
FORWARD(ARCHIVE, archive_read_new, (), ())
FORWARD(ARCHIVE, archive_read_next_header, (archive* handle, archive_entry** entry), (handle, entry))
FORWARD(ARCHIVE, archive_read_open_filename, (archive* handle, const char* path, size_t block), (handle, path, block))
FORWARD(ARCHIVE, archive_read_support_filter_bzip2, (archive* handle), (handle))
FORWARD(ARCHIVE, archive_read_support_filter_compress, (archive* handle), (handle))
FORWARD(ARCHIVE, archive_read_support_filter_gzip, (archive* handle), (handle))
FORWARD(ARCHIVE, archive_read_support_filter_lz4, (archive* handle), (handle))
FORWARD(ARCHIVE, archive_read_support_filter_lzip, (archive* handle), (handle))
FORWARD(ARCHIVE, archive_read_support_filter_lzma, (archive* handle), (handle))
FORWARD(ARCHIVE, archive_read_support_filter_rpm, (archive* handle), (handle))
FORWARD(ARCHIVE, archive_read_support_filter_xz, (archive* handle), (handle))
FORWARD(ARCHIVE, archive_read_support_filter_zstd, (archive* handle), (handle))
FORWARD(ARCHIVE, archive_read_support_format_ar, (archive* handle), (handle))
FORWARD(ARCHIVE, archive_read_support_format_cpio, (archive* handle), (handle))
FORWARD(ARCHIVE, archive_read_support_format_tar, (archive* handle), (handle))
FORWARD(ARCHIVE, archive_read_support_format_zip_seekable, (archive* handle), (handle))

FORWARD(ISAL, crc32_gzip_refl, (uint32_t crc, const unsigned char* data, uint64_t size), (crc, data, size))
FORWARD(ISAL, isal_deflate_stateless, (isal_zstream* stream), (stream))
FORWARD(ISAL, isal_deflate_stateless_init, (isal_zstream* stream), (stream))
FORWARD(ISAL, isal_inflate, (inflate_state* state), (state))
FORWARD(ISAL, isal_inflate_init, (inflate_state* state), (state))

FORWARD(CRYPTO, EVP_DecodeBlock, (unsigned char* to, const unsigned char* from, int size), (to, from, size))
FORWARD(CRYPTO, EVP_DigestFinal_ex, (EVP_MD_CTX* context, unsigned char* to, unsigned* size), (context, to, size))
FORWARD(CRYPTO, EVP_DigestInit_ex, (EVP_MD_CTX* context, const EVP_MD* type, ENGINE* engine), (context, type, engine))
FORWARD(CRYPTO, EVP_DigestUpdate, (EVP_MD_CTX* context, const void* data, size_t size), (context, data, size))
FORWARD(CRYPTO, EVP_EncodeBlock, (unsigned char* to, const unsigned char* from, int size), (to, from, size))
FORWARD(CRYPTO, EVP_MD_CTX_free, (EVP_MD_CTX* context), (context))
FORWARD(CRYPTO, EVP_MD_CTX_new, (), ())
FORWARD(CRYPTO, EVP_sha256, (), ())
FORWARD(CRYPTO, OPENSSL_hexstr2buf_ex, (unsigned char* to, size_t room, size_t* size, const char* text, char separator),
        (to, room, size, text, separator))
FORWARD(CRYPTO, OPENSSL_init_crypto, (uint64_t options, const OPENSSL_INIT_SETTINGS* settings), (options, settings))

FORWARD(ZIP, zip_discard, (zip_t* archive), (archive))
FORWARD(ZIP, zip_error_fini, (zip_error_t* error), (error))
FORWARD(ZIP, zip_error_init, (zip_error_t* error), (error))
FORWARD(ZIP, zip_error_strerror, (zip_error_t* error), (error))
FORWARD(ZIP, zip_fclose, (zip_file_t* file), (file))
FORWARD(ZIP, zip_file_strerror, (zip_file_t* file), (file))
FORWARD(ZIP, zip_fopen_index, (zip_t* archive, zip_uint64_t index, zip_flags_t flags), (archive, index, flags))
FORWARD(ZIP, zip_fread, (zip_file_t* file, void* to, zip_uint64_t size), (file, to, size))
FORWARD(ZIP, zip_get_num_entries, (zip_t* archive, zip_flags_t flags), (archive, flags))
FORWARD(ZIP, zip_open_from_source, (zip_source_t* source, int flags, zip_error_t* error), (source, flags, error))
FORWARD(ZIP, zip_source_buffer_create, (const void* data, zip_uint64_t size, int frees, zip_error_t* error),
        (data, size, frees, error))
FORWARD(ZIP, zip_source_free, (zip_source_t* source), (source))
FORWARD(ZIP, zip_stat_index, (zip_t* archive, zip_uint64_t index, zip_flags_t flags, zip_stat_t* status),
        (archive, index, flags, status))
FORWARD(ZIP, zip_strerror, (zip_t* archive), (archive))

FORWARD(ZIP, zip_close, (zip_t* archive), (archive))
FORWARD(ZIP, zip_file_add, (zip_t* archive, const char* name, zip_source_t* source, zip_flags_t flags),
        (archive, name, source, flags))
FORWARD(ZIP, zip_file_get_external_attributes,
        (zip_t* archive, zip_uint64_t index, zip_flags_t flags, zip_uint8_t* system, zip_uint32_t* attributes),
        (archive, index, flags, system, attributes))
FORWARD(ZIP, zip_file_set_dostime,
        (zip_t* archive, zip_uint64_t index, zip_uint16_t clock, zip_uint16_t date, zip_flags_t flags),
        (archive, index, clock, date, flags))
FORWARD(ZIP, zip_file_set_external_attributes,
        (zip_t* archive, zip_uint64_t index, zip_flags_t flags, zip_uint8_t system, zip_uint32_t attributes),
        (archive, index, flags, system, attributes))
FORWARD(ZIP, zip_file_set_mtime, (zip_t* archive, zip_uint64_t index, time_t time, zip_flags_t flags),
        (archive, index, time, flags))
FORWARD(ZIP, zip_name_locate, (zip_t* archive, const char* name, zip_flags_t flags), (archive, name, flags))
FORWARD(ZIP, zip_open, (const char* path, int flags, int* error), (path, flags, error))
FORWARD(ZIP, zip_register_progress_callback_with_state,
        (zip_t* archive, double step, zip_progress_callback tell, void (*release)(void*), void* state),
        (archive, step, tell, release, state))
FORWARD(ZIP, zip_set_file_compression, (zip_t* archive, zip_uint64_t index, zip_int32_t method, zip_uint32_t level),
        (archive, index, method, level))
FORWARD(ZIP, zip_source_function, (zip_t* archive, zip_source_callback answer, void* source), (archive, answer, source))
FORWARD(ZIP, zip_source_zip_file,
        (zip_t* to, zip_t* from, zip_uint64_t index, zip_flags_t flags, zip_uint64_t start, zip_int64_t size,
         const char* password), (to, from, index, flags, start, size, password))
// clang-format on

#endif
