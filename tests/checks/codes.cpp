#include "report/help.hpp"
#include "util/text.hpp"

#include <catch2/catch_test_macros.hpp>

namespace linkcheck::test {

TEST_CASE("checks/each code has a definition, a rule, a cure and an example in the manual") {
    for (const std::string_view name : code_names()) {
        INFO(name);
        const auto code = code_named(name);
        REQUIRE(code);
        CHECK(name_of(*code) == name);
        const std::string_view section = report::code_section(*code);
        const std::string_view prose = section.substr(0, std::min(section.find("<!--"), section.find("```")));
        CHECK(util::split(prose, "\n").size() >= 3);
        CHECK(section.contains("[" + std::string(name) + "]: "));
    }
}

}  // namespace linkcheck::test
