# The install tree, from which every package is made. The launcher finds the program at ../libexec/linkcheck,
# and not in ../lib, which `pip install --target` leaves out.
include(CMakePackageConfigHelpers)

install(TARGETS linkcheck DESTINATION bin)
install(TARGETS linkcheck-main DESTINATION libexec/linkcheck)

configure_file(packaging/linkcheck.1.in linkcheck.1 @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/linkcheck.1" DESTINATION share/man/man1)
install(FILES packaging/completions/linkcheck.bash DESTINATION share/bash-completion/completions RENAME linkcheck)
install(FILES packaging/completions/linkcheck.zsh DESTINATION share/zsh/site-functions RENAME _linkcheck)
install(FILES packaging/completions/linkcheck.fish DESTINATION share/fish/vendor_completions.d)
install(DIRECTORY docs/ DESTINATION share/doc/linkcheck)

write_basic_package_version_file(linkcheck-config-version.cmake COMPATIBILITY SameMajorVersion ARCH_INDEPENDENT)
install(FILES packaging/linkcheck-config.cmake "${PROJECT_BINARY_DIR}/linkcheck-config-version.cmake"
    DESTINATION share/cmake/linkcheck)
