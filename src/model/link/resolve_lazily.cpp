// lld goes through the inputs in order too, but remembers what each archive offers for later references.
#include "model/link/passes.hpp"
#include "model/link/resolver.hpp"

#include <algorithm>

namespace linkcheck::link {
namespace {

class Lazily {
public:
    explicit Lazily(Resolver& resolver) : resolver_(resolver), link_(resolver.link), job_(resolver.job) {}

    void run() {
        resolver_.force_command_line_symbols();
        for (std::uint32_t input = 0; input < link_.inputs.size(); ++input) visit(input);
        for (const Input& input : link_.inputs)
            if (input.kind == Input::Kind::definition || input.kind == Input::Kind::reference)
                for (const SymbolId id : resolver_.add_statement(input)) follow(extract_for(id));
        blame_unreadable_members();
    }

private:
    struct Offer {
        std::uint32_t input = 0;
        std::uint32_t member = 0;
    };

    void visit(std::uint32_t index) {
        const Input& input = link_.inputs[index];
        if (input.kind == Input::Kind::object && input.mode.is_lazy) return add_archive(index);
        if (input.kind == Input::Kind::object) follow(resolver_.add_object(index));
        if (input.kind == Input::Kind::shared) add_library(index);
        if (input.kind != Input::Kind::archive) return;
        if (!input.mode.whole_archive) return add_archive(index);
        for (std::uint32_t member = 0; member < input.archive->members.size(); ++member)
            follow(resolver_.add_member(index, member));
    }

    void add_library(std::uint32_t input) {
        const std::uint32_t library = resolver_.library_for(input);
        link_.libraries[library].is_needed |= !link_.inputs[input].mode.as_needed;
        if (resolver_.is_active(library)) return;
        // A library's references come before its definitions in its symbol table.
        for (const SymbolId id : resolver_.add_imports(library)) follow(extract_for(id));
        resolver_.activate(library);
    }

    void add_archive(std::uint32_t input) {
        for (const auto& [name, member] : resolver_.contents_of(input)) {
            if (is_unreadable({input, member})) {
                last_resorts_.emplace_back(name, Offer{input, member});
                continue;
            }
            const Symbol* symbol = resolver_.find_for_archive(name);
            if (symbol &&
                ((symbol->is_wanted() && !symbol->stays_weak()) || displaces_common(*symbol, {input, member}))) {
                follow(resolver_.add_member(input, member));
                continue;
            }
            const SymbolName key = SymbolName::parse(name);
            offers_.try_emplace(name.contains("@@") ? SymbolName{key.name, {}} : key, input, member);
        }
    }

    // From release 15, lld reads the members and not the index, and so sees nothing in GCC's LTO code.
    bool is_unreadable(const Offer& offer) const {
        return job_.linker.is_at_least("15") && resolver_.holds_only_gcc_lto(link_.inputs[offer.input], offer.member);
    }

    // Taking such a member makes a fault, which explains a symbol that stays undefined.
    void blame_unreadable_members() {
        for (const auto& [name, offer] : last_resorts_)
            if (const Symbol* symbol = resolver_.find_for_archive(name);
                symbol && symbol->is_wanted() && !symbol->stays_weak())
                follow(resolver_.add_member(offer.input, offer.member));
    }

    bool displaces_common(const Symbol& symbol, const Offer& offer) const {
        return symbol.state == Symbol::State::common && !job_.linker.is_at_least("15") &&
               resolver_.defines_data(offer.input, offer.member, symbol.key.name);
    }

    std::optional<std::uint32_t> extract_for(SymbolId id, bool is_thread_local = false) {
        const Symbol& symbol = resolver_.symbols[id];
        const auto offer = symbol.is_wanted() ? offers_.find(symbol.key) : offers_.end();
        // A library's definition takes the place of an offer, though a hidden reference then cannot use it.
        if (offer == offers_.end() || (symbol.is_hidden && resolver_.in_active_library(symbol.key)))
            return std::nullopt;
        const auto unit = resolver_.add_member(offer->second.input, offer->second.member);
        // Before release 15, lld takes the index at its word when the member turns out to lack the symbol, and
        // gives it the address 0, which no thread-local access can reach.
        if (symbol.is_undefined() && !is_thread_local && !job_.linker.is_at_least("15"))
            resolver_.assign(symbol.key.name);
        return unit;
    }

    // Depth first: a member's own references are met before the next one of the unit that wanted it.
    void follow(std::optional<std::uint32_t> first) {
        std::vector<std::pair<std::uint32_t, std::size_t>> stack;
        if (first) stack.emplace_back(*first, 0);
        while (!stack.empty()) {
            const auto [unit, index] = stack.back();
            if (stack.back().second++ == link_.units[unit].symbols.size()) {
                stack.pop_back();
            } else if (const auto id = resolver_.add_reference(unit, index)) {
                // lld wraps last, so the original name takes a member too.
                const elf::ObjectSymbol entry = link_.units[unit].symbols[index];
                if (const auto member = extract_for(*id, entry.is_thread_local)) stack.emplace_back(*member, 0);
                if (entry.is_weak || !std::ranges::contains(job_.wrapped, entry.name)) continue;
                if (const auto member = extract_for(resolver_.want(entry.name))) stack.emplace_back(*member, 0);
            }
        }
    }

    Resolver& resolver_;
    Link& link_;
    const Job& job_;
    std::unordered_map<SymbolName, Offer, SymbolName::Hash> offers_;
    std::vector<std::pair<std::string_view, Offer>> last_resorts_;
};

}  // namespace

void resolve_lazily(Resolver& resolver) {
    Lazily(resolver).run();
}

}  // namespace linkcheck::link
