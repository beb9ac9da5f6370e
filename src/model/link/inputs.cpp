#include "model/link/passes.hpp"
#include "model/link/questions.hpp"
#include "model/link/search.hpp"
#include "model/link/targets.hpp"
#include "util/text.hpp"

#include <algorithm>

namespace linkcheck::link {
namespace {

using Origin = SearchDirectory::Origin;
using Statement = Script::Statement;

constexpr std::size_t most_scripts = 10'000;
constexpr std::size_t deepest_script = 100;
constexpr std::size_t most_statements = 1'000'000;
constexpr std::size_t largest_script = std::size_t{32} << 20U;

class Gatherer {
public:
    Gatherer(const host::Machine& machine, const Shelf& shelf, const Scope& scope, Link& link)
        : machine_(machine), shelf_(shelf), scope_(scope), link_(link), job_(link.job),
          search_(machine, shelf, scope, link) {}

    void run() {
        link_.target = target_named(job_.emulation);
        link_.sysroot = job_.sysroot.value_or(job_.linker.sysroot);
        while (link_.sysroot.ends_with('/')) link_.sysroot.pop_back();
        for (const std::string& path : job_.directories)
            link_.directories.push_back({search_.with_sysroot(path), origin_of(path)});
        if (job_.searches_built_in_directories && !replaces_default_script()) add_built_in_directories();
        read_lists(job_.version_scripts, &link_.exports, "--version-script");
        read_lists(job_.symbol_lists, &link_.dynamic_list, "--dynamic-list");
        for (const std::string& name : job_.other_files) find_script({.name = name, .argument = name});
        for (const Item& item : job_.items) add_item(item);
        if (const auto complaint = link_.has_fatal_fault() ? std::nullopt : complaint_about(machine_, job_, to_ask_))
            report({.name = complaint->path, .argument = complaint->path, .path = complaint->path},
                   {.kind = Fault::Kind::bad_script, .detail = complaint->text});
    }

private:
    Origin origin_of(const std::string& directory) const {
        return job_.typed_directories.contains(directory) ? Origin::command : Origin::driver;
    }

    // GNU ld's built-in directories are part of its default script.
    bool replaces_default_script() const {
        return job_.uses(Flavour::gnu) && std::ranges::any_of(job_.items, [&](const Item& item) {
                   if (item.kind != Item::Kind::script) return false;
                   const auto text = machine_.read_text(item.name);
                   return text && !parse_script(*text).extends_default;
               });
    }

    void add_built_in_directories() {
        for (const std::string& path : job_.linker.directories)
            link_.directories.push_back(
                {path.starts_with('=') ? link_.sysroot + path.substr(1) : path, Origin::linker});
    }

    void report(const Input& input, Fault fault) {
        fault.name = input.name;
        fault.argument = input.argument;
        if (fault.path.empty()) fault.path = input.path;
        fault.script = open_scripts_.empty() ? "" : open_scripts_.back();
        fault.mode = input.mode;
        link_.faults.push_back(std::move(fault));
    }

    // Scripts that options name are sought in the working directory, then along -L.
    std::optional<std::string> find_script(const Input& input) {
        if (machine_.exists(input.name) || search_.is_unbuilt(input.name)) return input.name;
        if (const auto path = search_.find("-l:" + input.name, {}, {})) return *path;
        report(input, {.kind = Fault::Kind::file_not_found, .path = input.name});
        return std::nullopt;
    }

    void read_lists(const Words& names, ExportList* list, const std::string& option) {
        for (const std::string& name : names) {
            const auto path = find_script({.name = name, .argument = name});
            const auto text = path ? machine_.read_text(*path) : std::nullopt;
            list->add(text.value_or(""));
            if (text && machine_.is_file(*path))
                to_ask_.insert(to_ask_.end(), {option, *path});
            else
                list->is_whole = false;
        }
    }

    void add(Input input, Input::Kind kind) {
        input.kind = kind;
        link_.inputs.push_back(std::move(input));
    }

    void add_item(const Item& item) {
        Input input{.name = item.name, .argument = item.name, .mode = item.mode};
        switch (item.kind) {
        case Item::Kind::library:
            // From 2.37, mold passes over a name that it has met.
            if (job_.uses(Flavour::mold) && job_.linker.is_at_least("2.37") && !named_.insert(item.name).second) return;
            [[fallthrough]];
        case Item::Kind::file: return add_named(input);
        case Item::Kind::script: return add_script(input);
        case Item::Kind::group_start: return add(input, Input::Kind::group_start);
        case Item::Kind::group_end: return add(input, Input::Kind::group_end);
        case Item::Kind::device_link: return add(input, Input::Kind::device_link);
        case Item::Kind::definition:
            input.name = util::trim(std::string_view(item.name).substr(0, item.name.find('=')));
            input.path = item.name.substr(item.name.find('=') + 1);
            return add(input, Input::Kind::definition);
        case Item::Kind::source:
            input.path = item.name;
            if (item.name != "-" && !machine_.exists(item.name) && !search_.is_unbuilt(item.name))
                return report(input, {.kind = Fault::Kind::file_not_found});
            return add(input, Input::Kind::unknown);
        }
    }

    void add_script(Input input) {
        const auto path = find_script(input);
        if (!path) return;
        input.path = *path;
        if (open_scripts_.empty() && machine_.is_file(*path)) to_ask_.insert(to_ask_.end(), {"-T", *path});
        open(input);
    }

    void add_named(Input input) {
        // A build writes its response files just before it links.
        if (scope_.not_built_yet && input.name.starts_with('@')) return add(input, Input::Kind::unknown);
        const auto path = search_.find(input.name, input.mode, open_scripts_.empty() ? "" : open_scripts_.back());
        if (!path) return report(input, path.error());
        input.path = *path;
        open(input);
    }

    void open(Input input) {
        if (search_.is_unbuilt(input.path)) return add(input, Input::Kind::unknown);
        const auto file = shelf_.reader().read(machine_, input.path);
        if (!file) {
            if (machine_.same_file(input.path, "/dev/null")) return;
            return report(input, {.kind = Fault::Kind::unreadable, .detail = host::describe(file.error())});
        }
        input.file = *file;
        switch (input.file->identity.format) {
        case elf::Format::archive:
        case elf::Format::thin_archive: return add_archive(input);
        case elf::Format::elf:
        case elf::Format::llvm_bitcode: return add_binary(input);
        case elf::Format::zeros: return report(input, {.kind = Fault::Kind::truncated});
        case elf::Format::empty:
            // lld, and GNU ld after 2.31, take an empty file for an empty script.
            return report(input, {.kind = Fault::Kind::truncated,
                                  .is_fatal = job_.uses(Flavour::gnu) ? !job_.linker.is_at_least("2.32")
                                                                      : !job_.uses(Flavour::lld)});
        default: return open_script(input);
        }
    }

    void add_binary(const Input& input) {
        const elf::File& file = *input.file;
        if (!link_.target && file.headers) link_.target = file.headers->target;
        if (!file.headers || file.headers->type == ET_REL) {
            const auto fault = object_fault(link_, file.bytes, shelf_.object(file.bytes));
            if (fault) report(input, *fault);
            if (!fault || !fault->is_fatal) add(input, Input::Kind::object);
            return;
        }
        if (file.damage) {
            const bool is_noticed = !file.damage->zero_filled || job_.is_order_sensitive();
            return report(input, {.kind = Fault::Kind::truncated, .is_fatal = is_noticed});
        }
        if (file.headers->target != *link_.target)
            return report(input, {.kind = Fault::Kind::wrong_target, .target = file.headers->target});
        if (file.headers->type != ET_DYN ||
            (file.is_pie() && job_.uses(Flavour::gnu) && job_.linker.is_at_least("2.36")))
            return report(input, {.kind = Fault::Kind::program_as_input});
        // A linker finds a library's symbols through its sections, where the loader needs none.
        if (file.headers->section_table.count == 0)
            return report(input, {.kind = Fault::Kind::no_sections,
                                  .is_fatal = job_.uses(Flavour::gold) ||
                                              (job_.uses(Flavour::gnu) && job_.linker.is_at_least("2.41"))});
        // On x86, GNU ld holds a static program to its word, whatever -Bdynamic comes later.
        const bool lacks_loader = job_.uses(Flavour::gnu) && job_.linker.is_at_least("2.35") && is_x86(*link_.target) &&
                                  job_.is_static && job_.makes_program() && !job_.decides_on_loader;
        const bool is_refused = job_.uses(Flavour::gold) ? job_.is_static : input.mode.static_only || lacks_loader;
        const bool is_partial = job_.output_kind == Output::relocatable;
        if (job_.uses(Flavour::mold) ? is_refused && job_.linker.is_at_least("2.41") : is_refused || is_partial)
            return report(input, {.kind = Fault::Kind::shared_in_static_link});
        add(input, Input::Kind::shared);
    }

    bool needs_index() const {
        if (job_.uses(Flavour::gnu)) return !job_.linker.is_at_least("2.47");
        return job_.uses(Flavour::gold) || (job_.uses(Flavour::lld) && !job_.linker.is_at_least("14"));
    }

    void add_archive(Input input) {
        const elf::Archive& archive = shelf_.archive(*input.file);
        input.archive = &archive;
        input.is_reindexed = std::ranges::any_of(machine_.overlay().indexed_archives, [&](const std::string& path) {
            return machine_.same_file(path, input.path);
        });
        const bool lacks_index =
            !archive.has_index && !input.is_reindexed && !archive.members.empty() && !input.mode.whole_archive;
        if (archive.flaw != elf::Archive::Flaw::none) {
            const bool is_fatal = scope_.not_built_yet || notices_flaw(input);
            const bool is_cut = archive.flaw == elf::Archive::Flaw::cut;
            report(input, {.kind = is_cut ? Fault::Kind::truncated : Fault::Kind::bad_archive, .is_fatal = is_fatal});
        } else if (lacks_index && needs_index()) {
            return report(input, {.kind = Fault::Kind::no_index});
        }
        const bool opens_thin_members = archive.is_thin && job_.uses(Flavour::lld) && job_.linker.is_at_least("15");
        if (scope_.not_built_yet || job_.uses(Flavour::mold) || opens_thin_members) check_members(input);
        add(input, Input::Kind::archive);
    }

    // A linker reads an archive's tables at once, and notices later damage only when it needs a member that is lost.
    // mold, and lld from release 15, read every member.
    bool notices_flaw(const Input& input) const {
        constexpr std::uint64_t header_size = 60;
        const elf::Archive& archive = *input.archive;
        const auto is_cut_object = [](const elf::Archive::Member& member) {
            return member.is_cut && member.bytes.starts_with("\177ELF");
        };
        if (job_.uses(Flavour::mold))
            return job_.linker.is_at_least("2.41") && std::ranges::any_of(archive.members, is_cut_object);
        if (job_.uses(Flavour::lld) && job_.linker.is_at_least("15")) return true;
        if (!archive.has_index || input.mode.whole_archive) return true;
        if (!archive.members.empty()) {
            // GNU ld after 2.31 shows the plugin the first member of an archive that -l finds, and it reads the
            // sections.
            const elf::Archive::Member& first = archive.members.front();
            return job_.uses(Flavour::gnu) && job_.linker.is_at_least("2.32") && !job_.plugin.empty() &&
                   !job_.plugin.contains("LLVMgold") && input.name.starts_with("-l") && first.is_cut &&
                   elf::read_headers(first.bytes);
        }
        if (job_.uses(Flavour::gnu)) return archive.flaw_offset + header_size <= input.file->bytes.size();
        return job_.uses(Flavour::lld) || !archive.has_name_table;
    }

    // mold opens every member. Before a build it is not known which will be needed, so the first stands for all.
    void check_members(const Input& input) {
        const elf::Archive& archive = *input.archive;
        for (std::size_t index = 0; index < archive.members.size(); ++index) {
            const std::string member(archive.members[index].name);
            const auto bytes = shelf_.member_bytes(machine_, input.path, archive, index);
            if (!bytes) return report(input, {.kind = Fault::Kind::missing_member, .member = member});
            const auto headers = elf::read_headers(*bytes);
            if (headers && link_.target && headers->target != *link_.target)
                return report(input, {.kind = Fault::Kind::wrong_target, .member = member, .target = headers->target});
            if (!job_.uses(Flavour::mold) && !archive.is_thin) return;
        }
    }

    // mold tells the target of a script that -l finds by the first name in it.
    bool trips_mold(const Input& input, const Script& script) const {
        if (!job_.uses(Flavour::mold) || !job_.linker.is_at_least("2.37") || job_.linker.is_at_least("2.41"))
            return false;
        const auto first = std::ranges::find_if(script.statements, [](const Statement& statement) {
            return statement.kind != Statement::Kind::group_start;
        });
        return input.name.starts_with("-l") && script.output_format.empty() && first != script.statements.end() &&
               first->kind == Statement::Kind::input_as_needed;
    }

    void open_script(const Input& input) {
        const std::string_view text = input.file->bytes;
        if (text.size() > largest_script || text.contains('\0'))
            return report(input, {.kind = Fault::Kind::not_an_input});
        if (gave_up_) return;
        const bool is_open = std::ranges::any_of(
            open_scripts_, [&](const std::string& path) { return machine_.same_file(path, input.path); });
        if (is_open || open_scripts_.size() >= deepest_script || ++script_count_ > most_scripts ||
            statement_count_ > most_statements) {
            gave_up_ = true;
            return report(input, {.kind = Fault::Kind::endless_script, .detail = is_open ? "" : "limit"});
        }
        const Script script = parse_script(text);
        if (!script.error.empty()) return report(input, {.kind = Fault::Kind::not_an_input, .detail = script.error});
        if (trips_mold(input, script))
            return report(input, {.kind = Fault::Kind::not_an_input,
                                  .detail = "this mold takes a leading `AS_NEEDED` for the name of a file"});
        statement_count_ += script.statements.size();
        link_.has_own_layout |= script.has_layout || script.has_versions;
        util::add_once(link_.scripts, input.path);
        open_scripts_.push_back(input.path);
        for (const Statement& statement : script.statements) follow(statement, input);
        open_scripts_.pop_back();
    }

    void follow(const Statement& statement, const Input& script) {
        Input input{.name = std::string(statement.name), .argument = script.argument, .mode = script.mode};
        switch (statement.kind) {
        case Statement::Kind::input_as_needed: input.mode.as_needed = true; [[fallthrough]];
        case Statement::Kind::input: return add_named(input);
        case Statement::Kind::include: return add_script(input);
        case Statement::Kind::group_start: return add(input, Input::Kind::group_start);
        case Statement::Kind::group_end: return add(input, Input::Kind::group_end);
        case Statement::Kind::undefined: return add(input, Input::Kind::reference);
        case Statement::Kind::define: return add(input, Input::Kind::definition);
        case Statement::Kind::provide: return add(input, Input::Kind::provision);
        case Statement::Kind::search_directory:
            if (job_.uses(Flavour::mold))
                return report(script, {.kind = Fault::Kind::not_an_input, .detail = "mold does not know `SEARCH_DIR`"});
            if (!job_.uses(Flavour::gold))
                link_.directories.push_back({search_.with_sysroot(input.name), Origin::linker});
        }
    }

    const host::Machine& machine_;
    const Shelf& shelf_;
    const Scope& scope_;
    Link& link_;
    const Job& job_;
    Search search_;
    Words open_scripts_;
    std::set<std::string> named_;
    Words to_ask_;  // the scripts whose syntax the linker is asked about, each after its option
    std::size_t script_count_ = 0;
    std::size_t statement_count_ = 0;
    bool gave_up_ = false;
};

}  // namespace

void gather_inputs(const host::Machine& machine, const Shelf& shelf, const Scope& scope, Link& link) {
    Gatherer(machine, shelf, scope, link).run();
}

}  // namespace linkcheck::link
