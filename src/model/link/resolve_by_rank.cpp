// mold reads everything first, gives each symbol to its best-ranked definition, and keeps the files that are reached.
#include "model/link/liveness.hpp"
#include "model/link/passes.hpp"
#include "model/link/resolver.hpp"

#include <algorithm>
#include <elf.h>
#include <utility>

namespace linkcheck::link {
namespace {

using Kind = elf::ObjectSymbol::Kind;

enum class Rank { strong, weak, optional_strong, optional_weak, common, optional_common, nothing };

// An object, a member or a library. Its place in the list breaks ties between equal ranks.
struct File {
    std::uint32_t input = 0;
    std::uint32_t member = none;
    std::uint32_t library = none;
    std::span<const elf::ObjectSymbol> symbols;
    bool is_kept = false;
};

struct Claim {
    Rank rank = Rank::nothing;
    std::size_t file = 0;

    auto operator<=>(const Claim&) const = default;
};

bool checks_libraries(const Job& job) {
    return job.linker.is_at_least("2.37") && !job.lets_libraries_leave_symbols();
}

class ByRank {
public:
    explicit ByRank(Resolver& resolver) : resolver_(resolver), link_(resolver.link), job_(resolver.job) {}

    void run() {
        for (std::uint32_t input = 0; input < link_.inputs.size(); ++input) list_files(input);
        for (std::size_t file = 0; file < files_.size(); ++file) {
            claim_symbols(file);
            if (files_[file].is_kept) queue_.push_back(file);
        }
        // No file is kept for a symbol that is assigned, which a partial link does not do.
        for (const Input& input : link_.inputs)
            if (input.kind == Input::Kind::definition && job_.output_kind != Output::relocatable)
                settled_[input.name] = {};
        for (const SymbolId id : resolver_.force_command_line_symbols()) reach(resolver_.symbols[id].key.name, true);
        for (const Input& input : link_.inputs)
            if (input.kind == Input::Kind::definition || input.kind == Input::Kind::reference)
                for (const SymbolId id : resolver_.add_statement(input)) reach(resolver_.symbols[id].key.name, true);
        while (!queue_.empty()) {
            const std::size_t file = queue_.back();
            queue_.pop_back();
            follow(files_[file]);
        }
        load_kept_files();
        // A symbol that is assigned may be defined any number of times.
        std::erase_if(link_.duplicates, [&](const Duplicate& duplicate) {
            return std::ranges::any_of(link_.inputs, [&](const Input& input) {
                return input.kind == Input::Kind::definition && input.name == duplicate.name;
            });
        });
    }

private:
    void list_files(std::uint32_t index) {
        const Input& input = link_.inputs[index];
        // A library is read only the first time that its name is given to -l. From 2.37 it is not even sought again.
        if (!job_.linker.is_at_least("2.37") && input.name.starts_with("-l") && !seen_.insert(input.name).second)
            return;
        if (input.kind == Input::Kind::object)
            files_.push_back({.input = index,
                              .symbols = visible_symbols(job_, *resolver_.shelf.object(input.file->bytes)),
                              .is_kept = !input.mode.is_lazy});
        if (input.kind == Input::Kind::shared) {
            const std::size_t known = link_.libraries.size();
            const std::uint32_t library = resolver_.library_for(index);
            if (library < known) return;
            library_files_.push_back(files_.size());
            files_.push_back({.input = index, .library = library, .is_kept = !input.mode.as_needed});
        }
        for (std::uint32_t member = 0; input.archive && member < input.archive->members.size(); ++member) {
            const elf::Object* object = resolver_.shelf.member(resolver_.machine, input.path, *input.archive, member);
            if (object)
                files_.push_back({index, member, none, visible_symbols(job_, *object), input.mode.whole_archive});
        }
    }

    void claim_symbols(std::size_t file) {
        // From 2.38 to 2.40 an object has no precedence here, so an earlier archive's member is taken beside it.
        const bool is_kept =
            files_[file].is_kept && (!job_.linker.is_at_least("2.38") || job_.linker.is_at_least("2.41"));
        for (const elf::ObjectSymbol& symbol : files_[file].symbols) {
            if (symbol.kind == Kind::undefined) continue;
            const Rank rank = symbol.kind == Kind::common ? (is_kept ? Rank::common : Rank::optional_common)
                              : symbol.is_weak            ? (is_kept ? Rank::weak : Rank::optional_weak)
                                                          : (is_kept ? Rank::strong : Rank::optional_strong);
            Claim& best = claims_[symbol.name.substr(0, symbol.name.find("@@"))];
            best = std::min(best, {rank, file});
        }
    }

    Claim best_claim(std::string_view name) {
        const auto [settled, is_new] = settled_.try_emplace(name);
        if (!is_new) return settled->second;
        const auto claim = claims_.find(name);
        Claim best = claim == claims_.end() ? Claim{} : claim->second;
        const SymbolName key = SymbolName::parse(name);
        const elf::HashedName hashed(key.name);
        for (const std::size_t file : library_files_)
            if (const auto symbol = definition_in(*link_.libraries[files_[file].library].file, hashed, key.version))
                best = std::min(best, {symbol->is_weak() ? Rank::optional_weak : Rank::optional_strong, file});
        return settled->second = best;
    }

    void reach(std::string_view name, bool may_keep_library, Rank worst = Rank::optional_common) {
        const Claim claim = best_claim(name);
        if (claim.rank <= worst && (may_keep_library || files_[claim.file].library == none)) keep(claim.file);
    }

    void keep(std::size_t file) {
        if (!std::exchange(files_[file].is_kept, true)) queue_.push_back(file);
    }

    // From 2.37, a hidden reference that a library has won is resolved again without the libraries.
    void reach_past_libraries(std::string_view name) {
        const auto claim = claims_.find(name);
        if (claim != claims_.end() && job_.linker.is_at_least("2.37")) keep(claim->second.file);
    }

    // From 2.2, an object's weak reference keeps a library, though no member.
    void reach_weakly(std::string_view name) {
        const Claim claim = best_claim(name);
        if (claim.rank != Rank::nothing && files_[claim.file].library != none && job_.linker.is_at_least("2.2"))
            reach(name, true);
    }

    void follow(const File& file) {
        for (const elf::ObjectSymbol& symbol : file.symbols) {
            if (symbol.kind == Kind::undefined && !symbol.is_weak) reach(resolver_.after_wrapping(symbol.name), true);
            if (symbol.kind == Kind::undefined && symbol.is_weak) reach_weakly(resolver_.after_wrapping(symbol.name));
            if (symbol.kind == Kind::undefined && !symbol.is_weak && symbol.visibility == STV_HIDDEN)
                reach_past_libraries(resolver_.after_wrapping(symbol.name));
            if (symbol.kind == Kind::common) reach(symbol.name, true, Rank::optional_weak);
        }
        if (file.library == none) return;
        // Before mold 2, even a library's weak reference takes a member. Only 2.0 and 2.1 keep one library for another.
        const bool is_recent = job_.linker.is_at_least("2.0");
        const bool keeps_libraries = (is_recent && !job_.linker.is_at_least("2.2")) || checks_libraries(job_);
        const bool heeds_versions = job_.linker.is_at_least("2.41");
        const elf::File& library = *link_.libraries[file.library].file;
        for (const elf::Symbol& import : library.symbols.imports()) {
            if (import.is_weak() && is_recent) continue;
            const elf::VersionNeed* need = heeds_versions ? library.version_need(import.version) : nullptr;
            std::string_view name = import.name;
            if (need) name = link_.names.emplace_back(std::string(name) + "@" + need->version);
            reach(name, keeps_libraries);
        }
    }

    void load_kept_files() {
        for (const File& file : files_) {
            if (!file.is_kept) continue;
            if (file.library == none) {
                resolver_.add_references(file.member == none ? resolver_.add_object(file.input)
                                                             : resolver_.add_member(file.input, file.member));
                continue;
            }
            link_.libraries[file.library].is_needed = link_.libraries[file.library].is_reached = true;
            resolver_.activate(file.library);
            resolver_.add_imports(file.library);
        }
        for (Symbol& symbol : resolver_.symbols) give_to_best_library(symbol);
    }

    // A later library's strong definition beats an earlier one's weak definition, and either beats a common symbol.
    void give_to_best_library(Symbol& symbol) {
        const bool is_common = symbol.state == Symbol::State::common;
        if ((symbol.state != Symbol::State::shared && !is_common) || symbol.is_hidden) return;
        const auto claim = symbol.key.version.empty() ? settled_.find(symbol.key.name) : settled_.end();
        if (claim == settled_.end() || claim->second.rank == Rank::nothing) return;
        const File& best = files_[claim->second.file];
        if (best.library == none || !best.is_kept) return;
        symbol.state = Symbol::State::shared;
        symbol.owner = best.library;
        symbol.definition = nullptr;
        symbol.is_mentioned_by_unit |= is_common;
    }

    Resolver& resolver_;
    Link& link_;
    const Job& job_;
    std::vector<File> files_;
    std::vector<std::size_t> library_files_;
    std::vector<std::size_t> queue_;
    std::unordered_set<std::string_view> seen_;
    std::unordered_map<std::string_view, Claim> claims_;   // by objects and members
    std::unordered_map<std::string_view, Claim> settled_;  // with the libraries' claims too
};

bool counts_only_live_uses(const Link& link) {
    return link.job.collects_garbage && link.job.linker.is_at_least("2.41") && !link.is_optimised();
}

void drop_as_needed_libraries(Link& link) {
    for (Library& library : link.libraries) library.is_needed &= !link.inputs[library.input].mode.as_needed;
}

void keep_owner(Link& link, const Symbol* symbol) {
    if (symbol && symbol->state == Symbol::State::shared && symbol->is_mentioned_by_unit)
        link.libraries[symbol->owner].is_needed = true;
}

}  // namespace

void resolve_by_rank(Resolver& resolver) {
    ByRank(resolver).run();
}

void drop_libraries_without_live_uses(Resolver& resolver) {
    Link& link = resolver.link;
    if (!counts_only_live_uses(link) || link.has_unknown_input()) return;
    drop_as_needed_libraries(link);
    visit_relocations(resolver, true, [&](std::uint32_t unit, const elf::Section&, const elf::Relocation& use) {
        keep_owner(link, global_of(resolver, link.units[unit], use.symbol));
    });
    // -u is a use too.
    for (const Symbol& symbol : resolver.symbols)
        if (symbol.is_forced && symbol.state == Symbol::State::shared) link.libraries[symbol.owner].is_needed = true;
}

void drop_indirect_libraries(Resolver& resolver) {
    Link& link = resolver.link;
    if (!checks_libraries(link.job) || counts_only_live_uses(link) || link.has_unknown_input()) return;
    if (link.job.linker.is_at_least("2.38"))
        drop_as_needed_libraries(link);
    else  // 2.37 drops the others too
        for (Library& library : link.libraries) library.is_needed = false;
    for (const Symbol& symbol : resolver.symbols) keep_owner(link, &symbol);
}

}  // namespace linkcheck::link
