// GNU ld and gold go through the inputs once, and take from each what is wanted at that point.
#include "model/link/group_agenda.hpp"
#include "model/link/liveness.hpp"
#include "model/link/passes.hpp"
#include "model/link/resolver.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

namespace linkcheck::link {
namespace {

class InOrder {
public:
    explicit InOrder(Resolver& resolver) : resolver_(resolver), link_(resolver.link), job_(resolver.job) {}

    void run() {
        resolver_.force_command_line_symbols();
        for (const Input& input : link_.inputs)
            if (input.kind == Input::Kind::definition && job_.uses(Flavour::gold))
                to_be_passed_over_.push_back(input.name);
        std::vector<Group> open_groups;
        const auto count = static_cast<std::uint32_t>(link_.inputs.size());
        for (std::uint32_t input = 0; input < count; ++input) {
            const Input::Kind kind = link_.inputs[input].kind;
            if (kind == Input::Kind::group_start) open_groups.push_back({input, resolver_.opened});
            if (kind == Input::Kind::group_end && !open_groups.empty()) {
                rescan_until_stable(open_groups.back(), input);
                open_groups.pop_back();
            }
            visit(input);
        }
        if (!open_groups.empty()) rescan_until_stable(open_groups.front(), count);
        resolver_.has_optimised = link_.is_optimised();
        if (resolver_.has_optimised && job_.uses(Flavour::gnu)) rescan_after_optimising(count);
    }

private:
    struct Group {
        std::uint32_t start = 0;
        std::size_t opened = 0;  // before it
    };

    // GNU ld goes once more through what follows it. It takes the place of the first LTO object or, if that is a
    // member, follows the last file before it that is none, even a library that --as-needed dropped.
    std::uint32_t place_of_optimised_code() const {
        const auto first = std::ranges::find_if(link_.units, &Unit::is_lto);
        if (first->member.empty()) return first->input;
        std::uint32_t place = 0;
        for (const Unit& unit : link_.units)
            if (unit.member.empty() && unit.input < first->input) place = std::max(place, unit.input + 1);
        for (std::uint32_t input = place; input < first->input; ++input)
            if (link_.inputs[input].kind == Input::Kind::shared) place = input + 1;
        return place;
    }

    // The optimiser has deleted what nothing had mentioned, so a member that comes now cannot have it.
    void rescan_after_optimising(std::uint32_t end) {
        std::vector<SymbolId> deleted;
        for (SymbolId id = 0; id < resolver_.symbols.size(); ++id)
            if (const Symbol& symbol = resolver_.symbols[id];
                symbol.definition && symbol.owner != none && link_.units[symbol.owner].is_lto &&
                !symbol.is_mentioned_by_unit && !symbol.is_forced && !is_exported(resolver_, symbol))
                deleted.push_back(id);
        rescan(place_of_optimised_code(), end);
        for (const SymbolId id : deleted)
            if (Symbol& symbol = resolver_.symbols[id]; symbol.first_unit != none && symbol.definition &&
                                                        link_.units[symbol.owner].is_lto &&
                                                        !resolver_.in_active_library(symbol.key)) {
                symbol.state = Symbol::State::undefined;
                symbol.owner = none;
                symbol.definition = nullptr;
            }
    }

    void take_whole_archive(std::uint32_t index) {
        const Input& input = link_.inputs[index];
        const bool stops_at_lost_member = job_.uses(Flavour::gnu) && !job_.linker.is_at_least("2.32");
        for (std::uint32_t member = 0; member < input.archive->members.size(); ++member) {
            if (stops_at_lost_member &&
                !resolver_.shelf.member_bytes(resolver_.machine, input.path, *input.archive, member))
                return resolver_.report(index, input.archive->members[member].name,
                                        {.kind = Fault::Kind::missing_member, .is_fatal = false});
            resolver_.add_references(resolver_.add_member(index, member));
        }
    }

    void visit(std::uint32_t index) {
        const Input& input = link_.inputs[index];
        switch (input.kind) {
        case Input::Kind::object:
            return input.mode.is_lazy ? extract_lazy_objects(index)
                                      : resolver_.add_references(resolver_.add_object(index));
        case Input::Kind::unknown: follows_source_ = true; return;
        case Input::Kind::shared: return offer_library(index);
        case Input::Kind::archive: return input.mode.whole_archive ? take_whole_archive(index) : extract(index);
        case Input::Kind::definition:
            if (job_.uses(Flavour::gnu)) resolver_.assign(input.name);
            [[fallthrough]];
        case Input::Kind::reference: resolver_.add_statement(input); return;
        default: return;
        }
    }

    bool is_lazy_object(std::uint32_t index) const {
        return index < link_.inputs.size() && link_.inputs[index].kind == Input::Kind::object &&
               link_.inputs[index].mode.is_lazy;
    }

    // A run of them is one archive, which is searched at its end.
    void extract_lazy_objects(std::uint32_t last) {
        if (is_lazy_object(last + 1)) return;
        std::uint32_t first = last;
        while (first > 0 && is_lazy_object(first - 1)) --first;
        for (std::size_t before = SIZE_MAX; std::exchange(before, link_.units.size()) != link_.units.size();)
            rescan(first, last + 1);
    }

    void rescan(std::uint32_t first, std::uint32_t end) {
        for (std::uint32_t index = first; index < end; ++index) {
            if (link_.inputs[index].kind == Input::Kind::archive || is_lazy_object(index)) extract(index);
            if (link_.inputs[index].kind == Input::Kind::shared) offer_library(index);
        }
    }

    void rescan_until_stable(Group group, std::uint32_t end) {
        const auto has_grown = [&] { return std::exchange(group.opened, resolver_.opened) != resolver_.opened; };
        // Most groups settle before an agenda would pay.
        constexpr int plain_passes = 3;
        for (int pass = 0; pass < plain_passes; ++pass) {
            if (!has_grown()) return;
            rescan(group.start, end);
        }
        GroupAgenda agenda(resolver_, group.start, end);
        while (has_grown())
            for (auto input = agenda.next(group.start); input; input = agenda.next(*input + 1))
                rescan(*input, *input + 1);
    }

    bool is_wanted(std::uint32_t input, const elf::Archive::IndexEntry& entry) const {
        const Symbol* symbol = resolver_.find_for_archive(entry.symbol);
        if (!symbol) return false;
        if (symbol->state == Symbol::State::common)
            return job_.uses(Flavour::gnu) && resolver_.defines_data(input, entry.member, entry.symbol);
        // gold binds even a hidden reference to a library, and complains only at the end.
        if (job_.uses(Flavour::gold) && symbol->is_hidden && resolver_.in_active_library(symbol->key)) return false;
        if (std::ranges::contains(to_be_passed_over_, symbol->key.name)) return false;
        if (job_.uses(Flavour::gold) && symbol->stays_weak() && !symbol->was_strong_first) return false;
        return symbol->is_wanted();
    }

    // A member may want an earlier one of the same archive, so the index is read until nothing more is taken.
    void extract(std::uint32_t input) {
        const auto progress = [&] { return job_.uses(Flavour::gnu) ? resolver_.opened : link_.units.size(); };
        bool is_repeat = false;
        for (std::size_t before = SIZE_MAX; std::exchange(before, progress()) != progress(); is_repeat = true)
            for (const elf::Archive::IndexEntry& entry : resolver_.contents_of(input))
                if (is_wanted(input, entry) && !(is_repeat && was_passed_for_good(entry)))
                    resolver_.add_references(resolver_.add_member(input, entry.member));
    }

    // GNU ld does not come back to a symbol that a library had, though a hidden reference then cannot use that.
    bool was_passed_for_good(const elf::Archive::IndexEntry& entry) const {
        const Symbol& symbol = *resolver_.find_for_archive(entry.symbol);
        return job_.uses(Flavour::gnu) && symbol.is_hidden && resolver_.in_active_library(symbol.key);
    }

    // Whether a library that the output needs lists this name in its DT_NEEDED, directly or through later ones.
    bool is_needed_indirectly(const std::string& name) const {
        std::vector<std::string_view> names{name};
        for (const Library& library : link_.libraries | std::views::reverse) {
            if (std::ranges::none_of(names, [&](std::string_view each) { return library.file->dynamic.needs(each); }))
                continue;
            if (library.is_needed) return true;
            names.push_back(library.name);
        }
        return false;
    }

    // After an LTO object, GNU ld from 2.45 remembers a dropped library's versioned definition, and takes no member
    // for that symbol, even if the reference is hidden and so cannot use it.
    void shadow_hidden_symbols(const elf::File& dropped) {
        if (!job_.linker.is_at_least("2.45") || !link_.is_optimised()) return;
        for (const Symbol& symbol : resolver_.symbols) {
            if (!symbol.is_hidden || !symbol.is_undefined()) continue;
            const auto definition = definition_in(dropped, elf::HashedName(symbol.key.name), {});
            if (definition && definition->version > 1) to_be_passed_over_.push_back(symbol.key.name);
        }
    }

    // --as-needed keeps a library that an object uses, or that another library uses without listing it. From 2.47,
    // -u is a use too.
    bool earns_its_place(std::uint32_t library) {
        const auto offers = resolver_.offers_of(library);
        const elf::File& file = *link_.libraries[library].file;
        // Until it has optimised, GNU ld overlooks an LTO object's use of a symbol that -u named first. Before 2.45 it
        // overlooks that of a versioned one too, and before 2.36 that of any.
        const auto serves_unit = [&](SymbolId id) {
            const Symbol& symbol = resolver_.symbols[id];
            if (symbol.is_forced && job_.linker.is_at_least("2.47")) return true;
            if (symbol.first_unit == none || symbol.is_used_by_code || resolver_.has_optimised)
                return symbol.first_unit != none;
            if (symbol.is_forced || !job_.linker.is_at_least("2.36")) return false;
            return job_.linker.is_at_least("2.45") ||
                   definition_in(file, elf::HashedName(symbol.key.name), symbol.key.version)->version <= 1;
        };
        const auto serves_library = [&](SymbolId id) { return resolver_.symbols[id].first_library != none; };
        return std::ranges::any_of(offers, serves_unit) || !resolver_.commons_replaced_by(library).empty() ||
               (std::ranges::any_of(offers, serves_library) && !is_needed_indirectly(link_.libraries[library].name));
    }

    // GNU ld forgets a library that is not needed when it reaches it. gold decides at the end.
    void offer_library(std::uint32_t input) {
        const std::uint32_t library = resolver_.library_for(input);
        const Input& source = link_.inputs[input];
        const bool is_forced = !source.mode.as_needed || follows_source_;
        Library& entry = link_.libraries[library];
        entry.is_needed |= is_forced;
        if (resolver_.is_active(library)) return;
        if (job_.uses(Flavour::gnu)) {
            // Of several files with one soname, the first that is kept counts; failing that, the first of all.
            const Library first = std::exchange(entry, {source.path, entry.name, source.file, input});
            if (!is_forced && !earns_its_place(library)) {
                entry = first;
                return shadow_hidden_symbols(*source.file);
            }
            entry.is_needed = true;
        }
        resolver_.activate(library);
        resolver_.add_imports(library);
    }

    Resolver& resolver_;
    Link& link_;
    const Job& job_;
    std::vector<std::string_view> to_be_passed_over_;  // no member is taken for these
    bool follows_source_ = false;                      // which may use any library
};

}  // namespace

void resolve_in_order(Resolver& resolver) {
    InOrder(resolver).run();
}

}  // namespace linkcheck::link
