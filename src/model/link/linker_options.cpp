#include "model/link/driver.hpp"
#include "model/link/questions.hpp"
#include "util/text.hpp"
#include "util/word_list.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <fmt/format.h>

namespace linkcheck::link {
namespace {

using util::in_word_list;
using ItemKind = Item::Kind;
using Value = const std::string&;

struct Reading {
    Job& job;
    Mode mode;
    std::vector<Mode> saved;
    const host::Machine& machine;
    bool takes_raw_data = false;

    void add(ItemKind kind, std::string name = {}) { job.items.push_back({kind, std::move(name), mode}); }
};

// Options that change neither which files are read nor whether the link succeeds. Names go without their dashes.
constexpr std::string_view harmless_flags =
    "s S x X g q M t v V n N d dc dp EL EB strip-all strip-debug discard-* emit-relocs print-* no-print-* trace "
    "verbose stats cref build-id eh-frame-hdr no-eh-frame-hdr relax no-relax sort-common warn-common no-warn-* "
    "warn-once warn-execstack warn-rwx-segments warn-section-align warn-shared-textrel warn-textrel warn-backrefs "
    "demangle no-demangle color-diagnostics no-color-diagnostics no-keep-memory "
    "reduce-memory-overheads gdb-index no-gdb-index threads no-threads fix-cortex-* no-fix-cortex-* rosegment "
    "no-rosegment lto-* thinlto-* no-lto-* default-symver fork no-fork "
    "check-sections no-check-sections apply-dynamic-relocs no-apply-dynamic-relocs no-omagic nmagic omagic "
    "no-ld-generated-unwind-info traditional-format no-call-graph-profile-sort gnu-unique no-gnu-unique "
    "no-mmap-output-file no-as-needed-warning package-metadata enable-linker-version fuse-ld no-icf "
    "disable-linker-version ld-generated-unwind-info force-group-allocation map-whole-files no-map-whole-files Qy "
    "strip-discarded no-strip-discarded strip-debug-* strip-lto-sections unique no-stats no-cref no-build-id "
    "warn-constructors warn-multiple-gp warn-alternate-em warn-execstack-objects warn-ifunc-textrel "
    "warn-symbol-ordering warn-search-mismatch warn-drop-version no-error-execstack no-error-rwx-segments "
    "ctf-variables no-ctf-variables gnu-tls-tag no-gnu-tls-tag gnu2-tls-tag no-gnu2-tls-tag plugin-save-temps "
    "save-temps time-trace repro perf detach no-detach quick-exit no-quick-exit separate-debug-file "
    "no-separate-debug-file shuffle-sections reverse-sections mmap-output-file keep-files-mapped no-keep-files-mapped "
    "posix-fallocate no-posix-fallocate preread-archive-symbols detect-odr-violations no-detect-odr-violations "
    "ctors-in-init-array no-ctors-in-init-array text-reorder no-text-reorder no-incremental no-nmagic define-common "
    "ignore-data-address-equality ignore-function-address-equality call-graph-profile-sort debug-names no-debug-names "
    "branch-to-branch no-branch-to-branch optimize-bb-jumps no-optimize-bb-jumps bp-compression-sort-startup-functions "
    "opt-remarks-with-hotness vs-diagnostics execute-only no-execute-only xosegment no-xosegment dependent-libraries "
    "no-dependent-libraries no-fat-lto-objects use-android-relr-tags no-use-android-relr-tags pic-veneer be8 long-plt "
    "merge-exidx-entries no-merge-exidx-entries target1-* toc-optimize no-toc-optimize pcrel-optimize "
    "no-pcrel-optimize power10-stubs no-power10-stubs secure-plt relax-gp no-relax-gp dynamic-list-cpp-*";
constexpr std::string_view harmless_with_value =
    "h soname O G y trace-symbol Map hash-style hash-size plugin-opt sort-section init fini icf "
    "compress-debug-sections dependency-file thread-count Ttext Tdata Tbss Ttext-segment Trodata-segment image-base "
    "section-start pack-dyn-relocs error-limit mllvm spare-dynamic-tags f auxiliary F filter audit depaudit P "
    "why-extract orphan-handling max-cache-size out-implib Tldata-segment gpsize ctf-share-types keep-unique "
    "icf-iterations thread-count-* hash-bucket-empty-fraction rosegment-gap stub-group-size split-stack-adjust-size "
    "build-id-chunk-size-for-treehash build-id-min-file-size-for-treehash optimize target2 compress-sections "
    "reproduce why-live warn-backrefs-exclude time-trace-granularity opt-remarks-filename opt-remarks-format "
    "opt-remarks-passes opt-remarks-hotness-threshold bp-compression-sort bp-startup-sort randomize-section-padding "
    "spare-program-headers rsp-quoting error-handling-script";

// The linker is not asked about these: every one has them, or they hold state that a question would lack.
constexpr std::string_view usual_options =
    "l L o m e u T R I b h s E ( ) library library-path output entry undefined script format defsym wrap plugin "
    "plugin-opt eh-frame-hdr as-needed no-as-needed push-state pop-state start-group end-group end-lib sysroot "
    "whole-archive no-whole-archive gc-sections export-dynamic no-undefined version-script dynamic-list sort-common "
    "soname rpath rpath-link dynamic-linker enable-new-dtags disable-new-dtags allow-shlib-undefined Bstatic Bdynamic "
    "static shared pie r flto* fno-lto fuse-ld fatal-warnings linkcheck-*";
constexpr std::string_view usual_spellings =
    "--build-id --hash-style=gnu --hash-style=both -O1 -O2 -zrelro -znow -zdefs -znoexecstack -ztext -zorigin";

// Their values name no file, so the linker can be asked about those too.
constexpr std::string_view with_plain_value =
    "z O f F auxiliary filter hash-style build-id icf compress-debug-sections pack-dyn-relocs sort-section "
    "orphan-handling image-base Ttext Ttext-segment Tdata Tbss threads thread-count unresolved-symbols "
    "color-diagnostics";

void set_keyword(Reading& state, Value keyword) {
    Job& job = state.job;
    if (keyword == "defs" || keyword == "undefs") job.allows_undefined = keyword == "undefs";
    if (keyword == "execstack" || keyword == "noexecstack") job.warns_of_executable_stack = false;
    if (keyword == "muldefs") job.allows_duplicates = true;
    if (in_word_list("text notext textoff", keyword)) job.allows_text_relocations = keyword != "text";
    if (keyword == "noreloc-overflow") job.unknown_options.push_back("-z " + keyword);
}

void set_unresolved_policy(Reading& state, Value policy) {
    state.job.allows_undefined = state.job.policy_ignores_undefined =
        in_word_list("ignore-all ignore-in-object-files", policy);
    state.job.allows_undefined_in_libraries = in_word_list("ignore-all ignore-in-shared-libs", policy);
}

template <bool is_allowed>
void allow_undefined_in_libraries(Reading& state, Value /*unused*/) {
    state.job.allows_undefined_in_libraries = state.job.allows_undefined_in_libraries_by_name = is_allowed;
}

void set_loader(Reading& state, Value path) {
    state.job.decides_on_loader = true;
    state.job.loader = path;
}

void set_format(Reading& state, Value format) {
    state.takes_raw_data = format == "binary";
}

// Under `-b binary` any file is data, with three symbols that are named after its path.
void add_file(Reading& state, Value path) {
    if (!state.takes_raw_data) return state.add(ItemKind::file, path);
    state.job.other_files.push_back(path);
    std::string stem = "_binary_" + path;
    std::ranges::replace_if(stem, [](unsigned char letter) { return std::isalnum(letter) == 0; }, '_');
    for (const char* end : {"_start=0", "_end=0", "_size=0"}) state.add(ItemKind::definition, stem + end);
}

void set_static(Reading& state, Value /*unused*/) {
    state.mode.static_only = true;
    if (state.job.items.empty()) state.job.is_static = true;
}

void restore_mode(Reading& state, Value /*unused*/) {
    if (state.saved.empty()) return;
    state.saved.back().is_lazy = state.mode.is_lazy;
    state.mode = state.saved.back();
    state.saved.pop_back();
}

// `-R` with a file takes that file's symbols; with anything else it is `-rpath`.
void add_rpath_or_symbols(Reading& state, Value path) {
    if (state.machine.is_file(path))
        state.job.unknown_options.push_back("-R " + path);
    else
        state.job.rpath.push_back(path);
}

void exclude_libraries(Reading& state, Value list) {
    for (const std::string_view name : util::split(list, ",:")) state.job.excluded_libraries.emplace_back(name);
}

// Without the plugin, collect2 optimises by itself, and links twice.
void note_lto_without_plugin(Reading& state, Value /*unused*/) {
    if (state.job.plugin.empty()) state.job.unknown_options.emplace_back("-fno-use-linker-plugin");
}

void forbid_all_undefined(Reading& state, Value /*unused*/) {
    state.job.allows_undefined = state.job.allows_undefined_in_libraries = false;
}

void bind_nothing_locally(Reading& state, Value /*unused*/) {
    state.job.binds_symbols_locally = state.job.binds_functions_locally = false;
}

template <Output kind>
void set_output(Reading& state, Value /*unused*/) {
    state.job.output_kind = kind;
    constexpr std::array spellings{"", "-pie", "-shared", "-r"};
    if (kind == Output::program) std::erase(state.job.output_options, "-pie");
    if (kind != Output::program) util::add_once(state.job.output_options, spellings.at(static_cast<std::size_t>(kind)));
}

template <auto member, auto value>
void set(Reading& state, Value /*unused*/) {
    state.job.*member = value;
}

template <bool Mode::* member, bool value>
void set_mode(Reading& state, Value /*unused*/) {
    state.mode.*member = value;
}

template <auto member>
void store(Reading& state, Value value) {
    state.job.*member = value;
}

template <Words Job::* member>
void collect(Reading& state, Value value) {
    (state.job.*member).push_back(value);
}

template <ItemKind kind>
void add_item(Reading& state, Value value) {
    state.add(kind, kind == ItemKind::library ? "-l" + value : value);
}

void ignore(Reading& /*unused*/, Value /*unused*/) {}

struct Rule {
    std::string_view names;
    void (*apply)(Reading&, Value);
};

constexpr auto valued_rules = std::to_array<Rule>({
    {"l library", add_item<ItemKind::library>},
    {"L library-path", collect<&Job::directories>},
    {"linkcheck-source", add_item<ItemKind::source>},
    {"T script dT default-script", add_item<ItemKind::script>},
    {"defsym", add_item<ItemKind::definition>},
    {"o output", store<&Job::output>},
    {"m", store<&Job::emulation>},
    {"e entry", store<&Job::entry>},
    {"sysroot", store<&Job::sysroot>},
    {"plugin", store<&Job::plugin>},
    {"rpath", collect<&Job::rpath>},
    {"rpath-link", collect<&Job::rpath_link>},
    {"R just-symbols", add_rpath_or_symbols},
    {"u undefined", collect<&Job::undefined>},
    {"undefined-glob", collect<&Job::undefined_patterns>},
    {"require-defined", collect<&Job::required>},
    {"ignore-unresolved-symbol", collect<&Job::ignored>},
    {"wrap", collect<&Job::wrapped>},
    {"version-script", collect<&Job::version_scripts>},
    {"dynamic-list", collect<&Job::symbol_lists>},
    {"retain-symbols-file symbol-ordering-file section-ordering-file call-graph-ordering-file irpgo-profile "
     "export-dynamic-symbol-list",
     collect<&Job::other_files>},
    {"exclude-libs", exclude_libraries},
    {"unresolved-symbols", set_unresolved_policy},
    {"z", set_keyword},
    {"b format", set_format},
    {"I dynamic-linker", set_loader},
    {"export-dynamic-symbol", ignore},
    {harmless_with_value, ignore},
});

constexpr auto flag_rules = std::to_array<Rule>({
    {"as-needed", set_mode<&Mode::as_needed, true>},
    {"no-as-needed", set_mode<&Mode::as_needed, false>},
    {"whole-archive", set_mode<&Mode::whole_archive, true>},
    {"no-whole-archive", set_mode<&Mode::whole_archive, false>},
    {"copy-dt-needed-entries add-needed", set_mode<&Mode::copy_dt_needed, true>},
    {"no-copy-dt-needed-entries no-add-needed", set_mode<&Mode::copy_dt_needed, false>},
    {"Bstatic static dn non_shared", set_static},
    {"Bdynamic dy call_shared", set_mode<&Mode::static_only, false>},
    {"push-state", [](Reading& state, Value) { state.saved.push_back(state.mode); }},
    {"pop-state", restore_mode},
    {"( start-group", add_item<ItemKind::group_start>},
    {") end-group", add_item<ItemKind::group_end>},
    {"start-lib", set_mode<&Mode::is_lazy, true>},
    {"end-lib", set_mode<&Mode::is_lazy, false>},
    {"linkcheck-device-link", add_item<ItemKind::device_link>},
    {"shared Bshareable", set_output<Output::shared>},
    {"pie pic-executable", set_output<Output::pie>},
    {"no-pie no-pic-executable", set_output<Output::program>},
    {"r i Ur relocatable", set_output<Output::relocatable>},
    {"no-undefined", set<&Job::allows_undefined, false>},
    {"allow-shlib-undefined", allow_undefined_in_libraries<true>},
    {"no-allow-shlib-undefined", allow_undefined_in_libraries<false>},
    {"warn-unresolved-symbols", set<&Job::only_warns_of_undefined, true>},
    {"error-unresolved-symbols", set<&Job::only_warns_of_undefined, false>},
    {"allow-multiple-definition", set<&Job::allows_duplicates, true>},
    {"no-allow-multiple-definition", set<&Job::allows_duplicates, false>},
    {"undefined-version", set<&Job::allows_undefined_exports, true>},
    {"no-undefined-version", set<&Job::allows_undefined_exports, false>},
    {"no-warn-execstack", set<&Job::warns_of_executable_stack, false>},
    {"Bgroup", forbid_all_undefined},
    {"Bno-symbolic", bind_nothing_locally},
    {"gc-sections", set<&Job::collects_garbage, true>},
    {"no-gc-sections", set<&Job::collects_garbage, false>},
    {"E export-dynamic gc-keep-exported", set<&Job::exports_all, true>},
    {"no-export-dynamic", set<&Job::exports_all, false>},
    {"Bsymbolic Bsymbolic-non-weak", set<&Job::binds_symbols_locally, true>},
    {"Bsymbolic-functions Bsymbolic-non-weak-functions dynamic-list-data", set<&Job::binds_functions_locally, true>},
    {"enable-new-dtags", set<&Job::new_dtags, true>},
    {"disable-new-dtags", set<&Job::new_dtags, false>},
    {"nostdlib", set<&Job::searches_built_in_directories, false>},
    {"flto", note_lto_without_plugin},
    {"fatal-warnings", set<&Job::has_fatal_warnings, true>},
    {"no-fatal-warnings w no-warnings", set<&Job::has_fatal_warnings, false>},
    {"no-dynamic-linker", set<&Job::decides_on_loader, true>},
    {"fno-lto flto-partition", ignore},
    {harmless_flags, ignore},
});

const Rule* rule_for(std::span<const Rule> rules, std::string_view name) {
    const auto rule = std::ranges::find_if(rules, [&](const Rule& known) { return in_word_list(known.names, name); });
    return rule == rules.end() ? nullptr : &*rule;
}

// `value` is what follows the name in `words`, if anything does.
void note_if_unusual(Job& job, std::string_view name, Words words, std::string_view value, bool is_known = true) {
    if (in_word_list(usual_options, name) || in_word_list(usual_spellings, util::join(words, ""))) return;
    Words asked = words;
    if (!value.empty() && !in_word_list(with_plain_value, name))
        asked.back().replace(asked.back().size() - value.size(), value.size(), impossible_value);
    if (name == "start-lib") asked.emplace_back("--end-lib");
    // An unknown option may take the next word, which must then be none that matters.
    if (!is_known && value.empty()) asked.push_back(fmt::format("-L{}", impossible_value));
    if (!std::ranges::contains(job.unusual_options, words, &UnusualOption::words))
        job.unusual_options.push_back({std::move(words), std::move(asked)});
}

// Returns how many words the option takes. A long option has one dash or two, and its value after `=` or as the next
// word; failing that, one dash and a letter is a short option with its value attached.
std::size_t read_option(Reading& state, const std::string& word, const std::string* next) {
    const bool has_two_dashes = word.starts_with("--");
    const std::string text = word.substr(has_two_dashes ? 2 : 1);
    const bool is_always_short = !has_two_dashes && std::string_view("lLo").contains(text.front());
    const std::string name = text.substr(0, is_always_short ? 1 : text.find('='));
    const std::string attached = name == text ? "" : text.substr(name.size() + 1);
    const bool is_attached_short = name.size() == 1 && text.size() > 1;
    if (const Rule* rule = is_attached_short ? nullptr : rule_for(valued_rules, name)) {
        if (name == text && !next) return 1;
        const std::string& value = name == text ? *next : attached;
        rule->apply(state, value);
        note_if_unusual(state.job, name, name == text ? Words{word, value} : Words{word}, value);
        return name == text ? 2 : 1;
    }
    if (const Rule* rule = is_attached_short ? nullptr : rule_for(flag_rules, name)) {
        rule->apply(state, {});
        note_if_unusual(state.job, name, {word}, attached);
        return 1;
    }
    if (const Rule* rule = has_two_dashes ? nullptr : rule_for(valued_rules, text.substr(0, 1))) {
        rule->apply(state, text.substr(1));
        note_if_unusual(state.job, text.substr(0, 1), {word}, text.substr(1));
        return 1;
    }
    state.job.unknown_options.push_back(word);
    if (has_two_dashes) note_if_unusual(state.job, name, {word}, attached, false);
    // The next word may be its value. Unless that is a file, it is not reported as a missing one.
    return name == text && next && !next->starts_with('-') && !state.machine.is_file(*next) ? 2 : 1;
}

}  // namespace

void read_linker_options(const Words& arguments, const host::Machine& machine, Job& job) {
    Reading state{.job = job, .machine = machine};
    for (std::size_t index = 0; index < arguments.size();) {
        const std::string& word = arguments[index];
        if (word.size() > 1 && word.starts_with('-') && word != "--") {
            index += read_option(state, word, index + 1 < arguments.size() ? &arguments[index + 1] : nullptr);
        } else {
            add_file(state, word);
            ++index;
        }
    }
}

}  // namespace linkcheck::link
