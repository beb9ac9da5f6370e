# private_libraries(TARGET LIBRARY...): copies the libraries, and all that they need but glibc, into the target's
# folder, where it then finds them. Its build tree so starts as fast as an installed one.
function(private_libraries target)
    if(NOT LINKCHECK_PREBIND)
        add_executable(prebind packaging/prebind.cpp)
        target_link_options(prebind PRIVATE -static)
        set(LINKCHECK_PREBIND prebind)
    endif()
    get_target_property(folder ${target} RUNTIME_OUTPUT_DIRECTORY)
    set(script "${PROJECT_SOURCE_DIR}/cmake/CopyLibraries.cmake")
    add_custom_command(OUTPUT private_libraries.stamp
        COMMAND "${CMAKE_COMMAND}" "-Dlibraries=${ARGN}" "-Ddelayed=${delayed_libraries}" "-Dfolder=${folder}"
            "-Dprebind=$<IF:$<TARGET_EXISTS:prebind>,${PROJECT_BINARY_DIR}/prebind,${LINKCHECK_PREBIND}>"
            "-Dstrip=${CMAKE_STRIP}" "-DCMAKE_OBJDUMP=${CMAKE_OBJDUMP}" -P "${script}" > /dev/null
        COMMAND "${CMAKE_COMMAND}" -E touch private_libraries.stamp
        DEPENDS ${ARGN} ${delayed_libraries} "${LINKCHECK_PREBIND}" "${script}"
        COMMENT "Copying the private libraries" VERBATIM)
    add_custom_target(private_libraries DEPENDS private_libraries.stamp)
    add_dependencies(${target} private_libraries)
    set_target_properties(${target} PROPERTIES INSTALL_RPATH "$ORIGIN" INSTALL_RPATH_USE_LINK_PATH OFF)
    add_custom_command(TARGET ${target} POST_BUILD VERBATIM COMMAND "${CMAKE_COMMAND}"
        "-Dfile=$<TARGET_FILE:${target}>" -P "${PROJECT_SOURCE_DIR}/cmake/SetRunPath.cmake" > /dev/null)
    install(DIRECTORY "${folder}/" DESTINATION libexec/linkcheck FILES_MATCHING PATTERN "*.so*")
endfunction()
