// The `linkcheck` command. It hides the loader's variables from the real program, which must start however broken the
// libraries that they name are, and which still models them.

#include "host/saved_variables.hpp"

#include <unistd.h>

#include <array>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string_view>

namespace {

char* with_prefix(std::string_view prefix, std::string_view text) {
    auto* joined = static_cast<char*>(std::calloc(prefix.size() + text.size() + 1, 1));
    if (joined == nullptr) std::abort();
    prefix.copy(joined, prefix.size());
    text.copy(joined + prefix.size(), text.size());
    return joined;
}

}  // namespace

int main(int /*count*/, char** arguments) {
    for (char** variable = environ; *variable != nullptr; ++variable)
        if (const std::string_view text = *variable; text.starts_with("LD_") || text.starts_with("GLIBC_TUNABLES="))
            *variable = with_prefix(linkcheck::host::saved_variable_prefix, text);

    std::array<char, PATH_MAX> self{};
    if (readlink("/proc/self/exe", self.data(), self.size() - 1) > 0 ||
        realpath(arguments[0], self.data()) != nullptr) {
        const std::string_view directory(self.data(), std::strrchr(self.data(), '/'));
        for (const char* program :
             {"/lib/linkcheck/linkcheck-main", "/../libexec/linkcheck/linkcheck-main"})  // built, installed
            execv(with_prefix(directory, program), arguments);
    }
    std::perror("linkcheck: cannot start libexec/linkcheck/linkcheck-main; link to this program, do not copy it");
    return 2;
}
