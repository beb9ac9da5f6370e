#include "checks/cures/load_cures.hpp"
#include "checks/cures/rebuilding.hpp"
#include "checks/cures/relinking.hpp"
#include "checks/files/file_findings.hpp"
#include "checks/load_steps.hpp"
#include "checks/symbols/definers.hpp"
#include "checks/symbols/kin.hpp"
#include "checks/symbols/name_reading.hpp"
#include "checks/symbols/symbol_causes.hpp"
#include "checks/symbols/unbuilt_source.hpp"
#include "checks/symptoms/clues.hpp"
#include "model/python/python.hpp"
#include "products/catalog.hpp"
#include "products/distributions.hpp"
#include "products/symbols.hpp"
#include "util/demangle.hpp"
#include "util/path.hpp"
#include "util/prose.hpp"
#include "util/shell.hpp"
#include "util/text.hpp"
#include "util/word_list.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace linkcheck::checks {
namespace {

using load::Reference;
using Kind = SymbolCause::Kind;

// The symbol's family, if files are known to be linked without it.
const products::Family* known_symbol(std::string_view symbol) {
    const products::Family* family = products::family_of(symbol);
    return family != nullptr && !family->cure.empty() ? family : nullptr;
}

SymbolSearch search_around(const LoadCase& load, std::size_t requester) {
    SymbolSearch search{.near = load.process.run_path_of(requester),
                        .searched = load.process.default_directories,
                        .target = load.file(0).headers->target};
    std::vector<std::size_t> neighbours = load.direct_dependencies(requester);
    neighbours.insert(neighbours.begin(), {requester, 0});
    for (const std::size_t object : neighbours)
        if (!load.process.is_system(object)) util::add_once(search.near, util::directory_name(load.path(object)));
    return search;
}

// A library that defines the symbol and that nothing loads: its well-known home, or else what the look-up finds.
std::optional<std::string> unlinked_provider(const LoadCase& load, const Reference& reference) {
    constexpr std::size_t shortest_system_name = 7;  // no header ties a loaded file to a library, as it does a link
    const auto provides = [&](const std::string& path) {
        const elf::File* file = load.context.file(path);
        return file != nullptr && file->symbols.defines(reference.symbol.name) && is_usable(load, path) &&
               !load.process.find_loaded(file->dynamic.soname);
    };
    const auto by_soname = [&](const std::string& path) {
        const std::string named = util::join_path(util::directory_name(path), load.context.file(path)->dynamic.soname);
        return load.context.machine.same_file(named, path) ? named : path;
    };
    const products::Family* known = known_symbol(reference.symbol.name);
    if (known != nullptr && !known->libraries.empty()) {
        std::vector<std::string> paths = files_near(load, reference.requester, [&](std::string_view name) {
            return name.contains(".so") && util::in_word_list(known->libraries, products::short_name(name));
        });
        std::ranges::stable_partition(
            paths, [&](const std::string& path) { return products::short_name(path) == known->likeliest_library(); });
        if (const auto path = std::ranges::find_if(paths, provides); path != paths.end()) return by_soname(*path);
    }
    const std::array names{std::string(reference.symbol.name)};
    const bool may_be_far = known == nullptr && names.front().size() >= shortest_system_name;
    for (const Definer& library : find_definers(load.context, search_around(load, reference.requester), names))
        if (library.is_convincing() && (may_be_far || library.source == environment::Source::project) &&
            provides(library.path))
            return by_soname(library.path);
    return std::nullopt;
}

// --as-needed drops a library whose symbols all differ from those that are wanted, so nothing loads it.
bool explain_by_unloaded_twin(const LoadCase& load, const Reference& reference, Finding& finding) {
    const std::string name(reference.symbol.name);
    const auto twin = find_telling_twin(load.context, search_around(load, reference.requester), name);
    if (!twin || twin->is_archive()) return false;
    std::vector<std::string_view> used, defined;
    for (const elf::Symbol& symbol : load.file(reference.requester).symbols.imports()) used.push_back(symbol.name);
    for (const elf::Symbol& symbol : twin->file->symbols.exports()) defined.push_back(symbol.name);
    explain_near_miss({load.path(reference.requester), twin->path, name, twin->definitions.front().symbol,
                       confirmed(twin->difference, used, defined)},
                      finding);
    finding.evidence.push_back(
        fmt::format("nothing loads `{}`: `--as-needed` drops a library that gives a link nothing", twin->path));
    return true;
}

void explain_unknown(const LoadCase& load, const Reference& reference, Finding& finding) {
    const std::string user = load.name(reference.requester);
    const products::Family* known = known_symbol(reference.symbol.name);
    if (known != nullptr) finding.fixes.push_back(relinking_with_runtime(*known, std::string(known->cure)));
    if (python::is_python_symbol(reference.symbol.name) && reference.requester != 0)
        finding.evidence.push_back(
            fmt::format("it is loaded by `{}`; `--host` names another interpreter", load.path(0)));
    if (const auto provider = unlinked_provider(load, reference)) {
        finding.evidence.push_back(
            fmt::format("`{}` defines it, but nothing in the process needs that library", *provider));
        if (known == nullptr)
            finding.fixes.push_back(relinking_with_library(
                load.context.machine, *provider, fmt::format("link `{}` with `{}`", user, util::base_name(*provider))));
        finding.fixes.push_back(add_to_preloads(load, *provider));
        return;
    }
    if (known == nullptr && explain_by_unloaded_twin(load, reference, finding)) return;
    if (known == nullptr &&
        explain_by_source(load.context, finding.subjects, load.path(reference.requester), {}, finding))
        return;
    std::vector<NamedLibrary> needed;
    for (const std::size_t library : load.direct_dependencies(reference.requester))
        if (!products::is_part_of_libc(load.name(library))) needed.push_back({load.path(library), &load.file(library)});
    const products::Family* family = products::family_of(reference.symbol.name);
    if (known == nullptr && family != nullptr && !family->mismatch.advice.empty())
        messages::offer_hint(family->mismatch, finding);
    if (known == nullptr && explain_by_kin(reference.symbol.name, needed, finding)) return;
    std::vector<std::string> libraries;
    for (const std::size_t library : load.direct_dependencies(reference.requester))
        if (!load.process.is_system(library)) libraries.push_back(load.path(library));
    if (!libraries.empty())
        finding.evidence.push_back(
            fmt::format("besides the system's libraries it loads {}", util::listed_code(libraries, 3)));
    if (libraries.size() == 1) name_owner(load.context, libraries.front(), finding);
    if (known == nullptr && !explain_by_form(reference.symbol.name, finding) &&
        !offer_addon_rebuild(load.path(reference.requester), finding))
        finding.fixes.push_back(fix::advice(fmt::format("use the libraries that `{}` was built with, or rebuild it "
                                                        "with these; `-Wl,-z,defs` makes the linker catch this",
                                                        user)));
}

// Where two of pip's packages hold one path, the file is that of whichever was installed last.
void offer_one_owner(const Context& context, const std::string& library, Finding& finding) {
    std::vector<std::string> names;
    if (context.investigate)
        for (const environment::Owner& owner : context.owners->of(context.machine, library))
            if (owner.manager == environment::Manager::pip) names.push_back(owner.name);
    if (names.size() < 2) return;
    finding.fixes.push_back(
        fix::restoring("one has overwritten the other's file: uninstall both, then install only the "
                       "one that its user requires",
                       "pip uninstall -y " + util::shell_join(names)));
}

void explain_cause(const LoadCase& load, const SymbolCause& cause, Finding& finding) {
    const std::size_t user = cause.reference->requester;
    const std::string library = cause.library ? load.name(*cause.library) : "";
    if (cause.library) {
        name_owner(load.context, load.path(*cause.library), finding);
        offer_one_owner(load.context, load.path(*cause.library), finding);
    }
    switch (cause.kind) {
    case Kind::other_copy:
    case Kind::near_symbol:
    case Kind::named_library:
    case Kind::hidden_version:
        if (cause.kind == Kind::hidden_version)
            finding.evidence.push_back(fmt::format("`{}` has it only under another version", library));
        offer_other_copy(load, *cause.library, user, cause.copies, finding);
        if (!cause.copies.empty()) finding.evidence.push_back(fmt::format("`{}` defines it", cause.copies.front()));
        if (cause.copies.empty() && cause.near.empty())
            finding.fixes.push_back(fix::advice(fmt::format(
                "install the `{}` that `{}` was built with, or rebuild it with this one", library, load.name(user))));
        break;
    case Kind::out_of_scope:
        finding.evidence.push_back(fmt::format(
            "`{}` defines it, but was opened with `RTLD_LOCAL`, the default, which hides its symbols from later loads",
            load.path(*cause.library)));
        finding.fixes.push_back(fix::advice(
            fmt::format("link `{}` with `{}`, or open that with `RTLD_GLOBAL`, which `--after global:LIB` checks",
                        load.name(user), library)));
        if (!python::is_python_module(library, load.file(*cause.library)))
            finding.fixes.push_back(add_to_preloads(load, load.path(*cause.library)));
        break;
    case Kind::not_exported:
        finding.evidence.push_back(fmt::format("`{}` holds it, but does not export it", library));
        finding.fixes.push_back(
            cause.library == 0
                ? relinking_with_option("-rdynamic",
                                        fmt::format("link `{}` with `-rdynamic` (`-Wl,--export-dynamic`)", library))
                : fix::advice(fmt::format("export it from `{}`: it is static, hidden, or local in the version script",
                                          library)));
        break;
    case Kind::unknown:
        if (load.context.investigate) explain_unknown(load, *cause.reference, finding);
        break;
    }
}

Finding undefined_symbols(const LoadCase& load, std::span<const Reference> references, const SymbolCause& cause) {
    const Reference& first = *cause.reference;
    const bool blames_library =
        cause.is_mismatch() || cause.kind == Kind::near_symbol || cause.kind == Kind::hidden_version;
    Finding finding{.code = Code::undefined_symbol,
                    .file = load.path(blames_library ? *cause.library : first.requester),
                    .subjects = {std::string(first.symbol.name)},
                    .needed_by = load.path(first.requester)};
    std::vector<std::string> others;
    for (const Reference& reference : references) {
        if (&reference == &first) continue;
        finding.subjects.emplace_back(reference.symbol.name);
        others.push_back(others.size() < 3 ? util::readable_symbol(reference.symbol.name) : "");
    }
    const std::string shown = fmt::format("`{}`{}", util::readable_symbol(first.symbol.name),
                                          first.version.empty() ? "" : fmt::format(" (version `{}`)", first.version));
    finding.summary =
        blames_library
            ? fmt::format("`{}` does not define {}, which `{}` needs", finding.file, shown, load.name(first.requester))
            : fmt::format("`{}` needs {}, which nothing in its scope defines", finding.file, shown);
    if (!cause.near.empty())
        explain_near_miss({finding.needed_by, finding.file, first.symbol.name, cause.near, cause.difference}, finding);
    if (first.symbol.name.starts_with("_Z"))
        finding.evidence.push_back(fmt::format("the loader calls it `{}`", first.symbol.name));
    if (!others.empty()) finding.evidence.push_back(fmt::format("also undefined: {}", util::listed_code(others, 3)));
    // Python, and most plug-in hosts, open with RTLD_NOW.
    if (std::ranges::all_of(references, &Reference::lazy) && load.process.objects[first.requester].stage == 0)
        finding.evidence.emplace_back("it is bound lazily: the file loads, and fails at the first call");
    name_owner(load.context, finding.needed_by, finding);
    explain_cause(load, cause, finding);
    return finding;
}

// The product of which the finding's file is one layer, and its symbol from another; else null.
const products::Product* product_lacking_a_layer(const Finding& finding) {
    const products::Product* product = products::product_of(finding.file);
    const bool lacks_one =
        product != nullptr && product->has_layers && product == products::owner_of(finding.subjects.front());
    return lacks_one ? product : nullptr;
}

// One finding for a library, however many files miss something in it, and one for a product that lacks a layer.
void add_or_merge(Findings& findings, Finding finding) {
    const products::Product* layered = product_lacking_a_layer(finding);
    const auto same = std::ranges::find_if(findings, [&](const Finding& other) {
        return other.file == finding.file || other.subjects.front() == finding.subjects.front() ||
               (layered != nullptr && layered == product_lacking_a_layer(other));
    });
    if (same == findings.end()) {
        findings.push_back(std::move(finding));
        return;
    }
    constexpr std::size_t most_notes = 12;
    if (same->evidence.size() < most_notes)
        same->evidence.push_back(fmt::format("`{}` lacks `{}` too", util::base_name(finding.needed_by),
                                             util::readable_symbol(finding.subjects.front())));
    same->subjects.insert(same->subjects.end(), finding.subjects.begin(), finding.subjects.end());
}

Finding left_to_the_host(const LoadCase& load, std::span<const Reference> references) {
    Finding finding{
        .code = Code::undefined_symbol, .severity = Severity::note, .file = load.path(references.front().requester)};
    std::vector<std::string> users;
    std::vector<std::string> examples;
    for (const Reference& reference : references) {
        util::add_once(users, load.name(reference.requester));
        finding.subjects.emplace_back(reference.symbol.name);
        if (examples.size() < 2) examples.push_back(util::readable_symbol(reference.symbol.name));
    }
    const bool is_python = std::ranges::all_of(finding.subjects, python::is_python_symbol);
    finding.summary = fmt::format("{} {} {} to {}", util::listed_code(users, 3), users.size() == 1 ? "leaves" : "leave",
                                  util::counted(references.size(), "symbol"),
                                  is_python ? "the Python interpreter" : "the program that loads it");
    finding.evidence.push_back(fmt::format("{} {}; `--host PROGRAM` checks {}, as does `linkcheck run -- COMMAND`",
                                           references.size() > 2 ? "among them are" : "that is",
                                           util::listed_code(examples), references.size() == 1 ? "it" : "them"));
    return finding;
}

}  // namespace

// Undefined symbols are errors in a whole process. In a bare library it takes evidence of a mismatch.
Findings check_symbols(const LoadCase& load) {
    std::map<std::size_t, std::vector<Reference>> by_requester;
    std::vector<Reference> for_the_host;
    for (const Reference& reference : load.process.unresolved)
        (!load.process.has_program && python::is_python_symbol(reference.symbol.name)
             ? for_the_host
             : by_requester[reference.requester])
            .push_back(reference);

    constexpr std::size_t most_explained = 8;
    const Context quick = load.context.verdict_only();
    Findings findings;
    std::size_t explained = 0;
    SymbolCause first_cause;
    for (auto& [requester, references] : by_requester) {
        // Rival runtimes share most names; the others tell which one is missing.
        std::ranges::stable_partition(
            references, [](const Reference& reference) { return products::tells_rivals_apart(reference.symbol.name); });
        if (auto finding = libc_mismatch(
                load, requester,
                fmt::format("it needs `{}`, which this C library lacks", references.front().symbol.name))) {
            finding->subjects = {std::string(references.front().symbol.name)};
            add_or_merge(findings, std::move(*finding));
            continue;
        }
        // A cause that is known already only adds a line to its finding.
        const auto shared = shared_cause(load, first_cause, references);
        const LoadCase view{!shared && ++explained <= most_explained ? load.context : quick, load.process};
        const SymbolCause cause = shared ? *shared : find_symbol_cause(view, references);
        if (first_cause.kind != Kind::other_copy) first_cause = cause;
        if (load.process.has_program || cause.is_mismatch())
            add_or_merge(findings, undefined_symbols(view, references, cause));
        else
            for_the_host.insert(for_the_host.end(), references.begin(), references.end());
    }
    if (findings.empty() && !for_the_host.empty()) findings.push_back(left_to_the_host(load, for_the_host));
    return findings;
}

}  // namespace linkcheck::checks
